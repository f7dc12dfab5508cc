/* Finds the known name that a misspelt one most likely meant. */
#ifndef QORD_BASE_NEAREST_H
#define QORD_BASE_NEAREST_H

typedef struct {
    const char *given;
    const char *name; /* the best offer so far; NULL before the first */
    int distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *name);
/* `names` ends with NULL. */
void nearest_offer_all(Nearest *nearest, const char *const *names);

#endif
