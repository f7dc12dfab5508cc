/* Bytes that arrive in pieces. */
#ifndef QORD_SUPPORT_BUFFER_H
#define QORD_SUPPORT_BUFFER_H

#include "qord.h"

/* Empty when zeroed. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} Buffer;

/* False when out of memory. */
bool buffer_append(Buffer *buffer, const void *bytes, size_t length);
/* Valid until the buffer changes. */
QordText buffer_text(const Buffer *buffer);
/* Leaves it empty. */
void buffer_free(Buffer *buffer);

#endif
