/* The SQLite file. The other headers of this folder each keep one kind of record in it.
 *
 * Any thread may call in. Writes take turns on one connection, which also checkpoints, and return
 * after their commit. Reads run beside them on read-only connections. Failures are logged. */
#ifndef QORD_STORE_STORE_H
#define QORD_STORE_STORE_H

#include "support/buffer.h"

typedef struct Store Store;

/* Creates or upgrades the file. NULL if it is not a qord database, or is a newer one. */
Store *store_open(const char *path);
/* Once no call is in progress. */
void store_close(Store *store);

#endif
