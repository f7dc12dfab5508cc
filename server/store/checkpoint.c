#include "store/checkpoint.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/log.h"
#include "support/pool.h"

enum { MOST_PAGES = 8000 };

struct Checkpointer {
    sqlite3 *writer;
    int file;
    Pool *pool;
    Connection *connection; /* the pool's */
    int pages_at_last_step; /* the writer's */
};

static bool copy_log(void *context, const atomic_bool *cancel) {
    (void)cancel;
    Checkpointer *checkpointer = context;
    connection_run(checkpointer->connection, "PRAGMA wal_checkpoint(PASSIVE)", NULL);
    /* SQLite syncs only when it has caught up, which would leave it all to the writer. */
    fdatasync(checkpointer->file);
    return true;
}

/* The log starts again only after a checkpoint that no commit overtook. Under steady load that
 * has to be the writer's own. Each step before it goes half the way, so that it has little to do.
 */
static int after_commit(void *context, sqlite3 *writer, const char *name, int pages) {
    Checkpointer *checkpointer = context;
    if (pages < checkpointer->pages_at_last_step)
        checkpointer->pages_at_last_step = 0;
    if (pages >= MOST_PAGES)
        sqlite3_wal_checkpoint(writer, name);
    else if (pages >= (checkpointer->pages_at_last_step + MOST_PAGES) / 2 &&
             pool_submit(checkpointer->pool, (PoolTask){copy_log, .context = checkpointer}) ==
                 POOL_ACCEPTED)
        checkpointer->pages_at_last_step = pages;
    return SQLITE_OK;
}

Checkpointer *checkpointer_new(Connection *writer, int file) {
    Checkpointer *checkpointer = malloc(sizeof *checkpointer);
    sqlite3 *db = connection_handle(writer);
    if (checkpointer)
        *checkpointer =
            (Checkpointer){db, file, pool_new(1, 0, POOL_IN_FOREGROUND),
                           connection_open(sqlite3_db_filename(db, "main"), SQLITE_OPEN_READWRITE)};
    if (!checkpointer || !checkpointer->pool || !checkpointer->connection) {
        log_error("cannot start: the system is short of memory or threads");
        checkpointer_free(checkpointer);
        return NULL;
    }
    sqlite3_wal_hook(db, after_commit, checkpointer);
    return checkpointer;
}

void checkpointer_free(Checkpointer *checkpointer) {
    if (!checkpointer)
        return;
    sqlite3_wal_hook(checkpointer->writer, NULL, NULL);
    pool_free(checkpointer->pool);
    connection_close(checkpointer->connection);
    free(checkpointer);
}
