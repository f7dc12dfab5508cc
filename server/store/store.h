/* The SQLite file. The other headers of this folder each keep one kind of record in it.
 *
 * Any thread may call in. Writes take turns on one connection, and return
 * after their commit. Reads run beside them on read-only connections. Failures are logged. */
#ifndef QORD_STORE_STORE_H
#define QORD_STORE_STORE_H

#include "support/buffer.h"

typedef struct Store Store;

/* Creates or upgrades the file. NULL, with the file untouched, if it is damaged, not a qord
 * database, a newer one, or open in another daemon. */
Store *store_open(const char *path);
/* Once no call is in progress. */
void store_close(Store *store);

typedef struct {
    bool is_failing; /* the last write failed */
    int64_t failed_write_count;
} StoreHealth;

/* Never waits. */
StoreHealth store_health(Store *store);

#endif
