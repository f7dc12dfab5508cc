/* Tokens and secrets, which come in files so that no list of processes shows them. */
#ifndef QORD_SUPPORT_SECRET_H
#define QORD_SUPPORT_SECRET_H

#include <stdbool.h>

enum { SECRET_SIZE = 1024 };

/* Each takes one line, without the spaces around it. They log why they fail, and never the text.
 * `origin` says where the text is from. */
bool secret_take(const char *text, const char *origin, char secret[SECRET_SIZE]);
bool secret_read(const char *path, char secret[SECRET_SIZE]);

#endif
