/* Bearer tokens, from a file with a line `read TOKEN` or `write TOKEN` for each. */
#ifndef QORD_HTTP_TOKENS_H
#define QORD_HTTP_TOKENS_H

#include "support/buffer.h"

typedef enum { RIGHT_NONE, RIGHT_READ, RIGHT_WRITE } Right;

/* Only their digests are kept. Empty when zeroed. */
typedef struct {
    Buffer entries;
} Tokens;

/* Logs why it fails, and never a token. */
bool tokens_load(Tokens *tokens, const char *path);
/* Takes the same time whichever token is close to the one given. */
Right tokens_right(const Tokens *tokens, QordText given);
void tokens_free(Tokens *tokens);

#endif
