#include "http/tokens.h"

#include <errno.h>
#include <nettle/memops.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "support/log.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SEPARATORS " \t\r\n,;:\"'"
/* RFC 6750's b64token. */
#define TOKEN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~+/="

enum { LEAST_TOKEN_CHARS = 16, MOST_LINE_BYTES = 4096 };

typedef struct {
    uint8_t digest[SHA256_DIGEST_SIZE];
    Right right;
} Entry;

static Entry entry_of(QordText token, Right right) {
    Entry entry = {.right = right};
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, token.length, (const uint8_t *)token.bytes);
    sha256_digest(&context, sizeof entry.digest, entry.digest);
    return entry;
}

static Right right_named(const char *word) {
    if (strcasecmp(word, "read") == 0 || strcasecmp(word, "read-only") == 0)
        return RIGHT_READ;
    return strcasecmp(word, "write") == 0 || strcasecmp(word, "read-write") == 0 ? RIGHT_WRITE
                                                                                 : RIGHT_NONE;
}

/* Not at a # inside a word, which would make a shorter token of it. */
static void cut_comment(char *line) {
    char *mark = strchr(line, '#');
    if (mark && (mark == line || strchr(SEPARATORS, mark[-1])))
        *mark = '\0';
}

/* Returns what is wrong with the line, or NULL. */
static const char *add_line(Tokens *tokens, char *line) {
    char *rest;
    const char *end = line + strcspn(line, "\r");
    if (end[strspn(end, " \t\r\n")])
        return "the line ends in a carriage return alone: save the file with LF or CRLF";
    cut_comment(line);
    const char *word = strtok_r(line, SEPARATORS, &rest);
    if (!word)
        return NULL;
    const char *token = strtok_r(NULL, SEPARATORS, &rest);
    if (!token || strtok_r(NULL, SEPARATORS, &rest) || right_named(word) == RIGHT_NONE)
        return "a line is `read TOKEN` or `write TOKEN`, in UTF-8; a comment starts with #";
    if (strlen(token) < LEAST_TOKEN_CHARS || token[strspn(token, TOKEN_CHARACTERS)])
        return "a token is 16 or more letters, digits and -._~+/=, as `openssl rand -hex 32` makes";
    QordText text = {token, strlen(token)};
    if (tokens_right(tokens, text) != RIGHT_NONE)
        return "an earlier line has the same token";
    Entry entry = entry_of(text, right_named(word));
    return buffer_append(&tokens->entries, &entry, sizeof entry) ? NULL : "out of memory";
}

bool tokens_load(Tokens *tokens, const char *path) {
    FILE *file = fopen(path, "r");
    const char *fault = NULL;
    char *line = NULL;
    size_t capacity = 0;
    int number = 0;
    for (ssize_t length; file && !fault && (length = getline(&line, &capacity, file)) > 0;) {
        bool has_mark = ++number == 1 && strncmp(line, BYTE_ORDER_MARK, 3) == 0;
        fault = length > MOST_LINE_BYTES        ? "the line is too long"
                : strlen(line) < (size_t)length ? "this is not text in UTF-8"
                                                : add_line(tokens, has_mark ? line + 3 : line);
    }
    bool is_read = file && !ferror(file);
    if (!is_read)
        log_error("%s: %s", path, strerror(errno));
    else if (fault)
        log_error("%s:%d: %s", path, number, fault);
    else if (tokens->entries.length == 0)
        log_error("%s holds no token: give it a line `read TOKEN` or `write TOKEN`", path);
    free(line);
    if (file)
        fclose(file);
    return is_read && !fault && tokens->entries.length > 0;
}

Right tokens_right(const Tokens *tokens, QordText given) {
    Entry asked = entry_of(given, RIGHT_NONE);
    const Entry *entries = (const Entry *)tokens->entries.bytes;
    for (size_t i = 0; i < tokens->entries.length / sizeof *entries; i++)
        if (memeql_sec(entries[i].digest, asked.digest, sizeof asked.digest))
            asked.right = entries[i].right;
    return asked.right;
}

void tokens_free(Tokens *tokens) {
    buffer_free(&tokens->entries);
}
