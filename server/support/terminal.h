/* Text on its way to a terminal or a log, where a user's bytes must not act as commands. */
#ifndef QORD_SUPPORT_TERMINAL_H
#define QORD_SUPPORT_TERMINAL_H

#include <stdio.h>

/* Writes `text` on one line as valid UTF-8: control characters, marks that reorder text and stray
 * bytes are spelt as escapes. Returns the columns taken. With a NULL stream it only measures. */
int terminal_write(FILE *stream, const char *text);

#endif
