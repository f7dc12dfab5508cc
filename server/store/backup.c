#include "store/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/migrate.h"
#include "store/sql.h"
#include "support/log.h"

static bool refuse(const char *copy_path) {
    log_error("cannot write %s: %s", copy_path, strerror(errno));
    return false;
}

static bool copy(Connection *source, const char *copy_path) {
    char partial[PATH_MAX];
    snprintf(partial, sizeof partial, "%s.XXXXXX", copy_path);
    int file = mkstemp(partial);
    if (file < 0)
        return refuse(copy_path);
    /* VACUUM INTO reads one snapshot, but does not sync. link, unlike rename, replaces nothing. */
    bool is_copied = connection_run(source, "VACUUM INTO ?", SQL_VALUES(SQL_TEXT(partial))) &&
                     ((fsync(file) == 0 && link(partial, copy_path) == 0) || refuse(copy_path));
    close(file);
    unlink(partial);
    return is_copied;
}

bool store_back_up(const char *path, const char *copy_path) {
    if (access(copy_path, F_OK) == 0) {
        errno = EEXIST;
        return refuse(copy_path);
    }
    Connection *source = connection_open(path, SQLITE_OPEN_READONLY);
    bool is_copied =
        source && migrate_recognises(connection_handle(source), path) && copy(source, copy_path);
    connection_close(source);
    return is_copied;
}
