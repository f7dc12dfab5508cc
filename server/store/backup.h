#ifndef QORD_STORE_BACKUP_H
#define QORD_STORE_BACKUP_H

#include <stdbool.h>

/* Copies a database as it is at one moment, whether or not a daemon is writing it. The copy appears
 * whole or not at all, and never in the place of another file. Logs why it fails. */
bool store_back_up(const char *path, const char *copy_path);

#endif
