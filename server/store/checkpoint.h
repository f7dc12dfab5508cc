/* Copies the write-ahead log into the file beside the writer, so that commits seldom wait for the
 * disk. For store.c. */
#ifndef QORD_STORE_CHECKPOINT_H
#define QORD_STORE_CHECKPOINT_H

#include "store/sql.h"

typedef struct Checkpointer Checkpointer;

/* Takes over the writer's checkpoints. `file` is a descriptor of the database. NULL on failure. */
Checkpointer *checkpointer_new(Connection *writer, int file);
/* On the writer, between transactions. True if the next one can write from the log's start. */
bool checkpointer_empty_log(Checkpointer *checkpointer);
/* Before the writer closes. */
void checkpointer_free(Checkpointer *checkpointer);

#endif
