#include "store/migrate.h"

#include <limits.h>
#include <stdlib.h>

#include "support/log.h"

enum { APPLICATION_ID = 0x716f7264 /* "qord" */ };

static bool refuse_corrupt(const char *path) {
    log_error("%s is corrupt, and was left as it is: restore a backup, or move it away to start "
              "afresh",
              path);
    return false;
}

static bool fail(sqlite3 *db, const char *path) {
    if (sqlite3_errcode(db) == SQLITE_CORRUPT)
        return refuse_corrupt(path);
    /* This is all that SQLite says when the log's index finds no room. */
    bool may_be_full = sqlite3_extended_errcode(db) == SQLITE_IOERR_SHMSIZE;
    log_error("%s: %s%s", path, sqlite3_errmsg(db), may_be_full ? "; is the disk full?" : "");
    return false;
}

static bool query_number(sqlite3 *db, const char *sql, int *number) {
    sqlite3_stmt *statement;
    bool found = sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK &&
                 sqlite3_step(statement) == SQLITE_ROW;
    if (found)
        *number = sqlite3_column_int(statement, 0);
    sqlite3_finalize(statement);
    return found;
}

static bool read_version(sqlite3 *db, const char *path, int newest, int *version) {
    int application, objects;
    if (!query_number(db, "PRAGMA user_version", version) ||
        !query_number(db, "PRAGMA application_id", &application) ||
        !query_number(db, "SELECT count(*) FROM sqlite_schema", &objects))
        return fail(db, path);
    bool is_new = application == 0 && objects == 0 && *version == 0;
    if (!is_new && (application != APPLICATION_ID || *version < 0)) {
        log_error("%s is not a qord database", path);
        return false;
    }
    if (*version > newest) {
        log_error("%s was made by a newer qord: its schema is version %d, and this one knows %d",
                  path, *version, newest);
        return false;
    }
    return true;
}

/* Reads the whole file, which the cache's size limit keeps to seconds. */
static bool check_pages(sqlite3 *db, const char *path) {
    int is_sound;
    if (!query_number(db, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", &is_sound))
        return fail(db, path);
    return is_sound || refuse_corrupt(path);
}

static bool enter_wal_mode(sqlite3 *db, const char *path, bool is_new) {
    /* auto_vacuum is silently ignored once the file is in WAL mode. */
    if (is_new && sqlite3_exec(db, "PRAGMA auto_vacuum = INCREMENTAL", NULL, NULL, NULL))
        return fail(db, path);
    int is_wal;
    if (sqlite3_exec(db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL) ||
        !query_number(db, "SELECT journal_mode = 'wal' FROM pragma_journal_mode", &is_wal))
        return fail(db, path);
    if (!is_wal)
        log_error("\"%s\" cannot use write-ahead logging: name a file on a local disk", path);
    return is_wal;
}

static bool apply(sqlite3 *db, const char *path, const EmbeddedFile *migration, int version) {
    if (strtol(migration->path, NULL, 10) != version) {
        log_error("migration %s is out of sequence: %d comes next", migration->path, version);
        return false;
    }
    char *script = sqlite3_mprintf(
        "BEGIN IMMEDIATE; %s\n; PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
        migration->bytes, APPLICATION_ID, version);
    bool applied = script && sqlite3_exec(db, script, NULL, NULL, NULL) == SQLITE_OK;
    sqlite3_free(script);
    if (!applied) {
        log_error("%s: migration %s failed: %s", path, migration->path, sqlite3_errmsg(db));
        sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    }
    return applied;
}

bool migrate_recognises(sqlite3 *db, const char *path) {
    int version;
    return read_version(db, path, INT_MAX, &version);
}

bool migrate(sqlite3 *db, const char *path, const EmbeddedFile *migrations) {
    int newest = 0, version;
    while (migrations[newest].path)
        newest++;
    if (!read_version(db, path, newest, &version) || !check_pages(db, path) ||
        !enter_wal_mode(db, path, version == 0))
        return false;
    for (; version < newest; version++)
        if (!apply(db, path, &migrations[version], version + 1))
            return false;
    return true;
}
