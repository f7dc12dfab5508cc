/* Times as users write them. */
#ifndef QORD_SUPPORT_TIMESTAMP_H
#define QORD_SUPPORT_TIMESTAMP_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t seconds; /* since 1970, rounded down */
    bool has_fraction;
} Timestamp;

/* Reads an RFC 3339 time, or a date alone as its first moment in UTC. */
bool timestamp_read(const char *text, Timestamp *time);

#endif
