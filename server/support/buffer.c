#include "support/buffer.h"

#include <stdlib.h>
#include <string.h>

bool buffer_append(Buffer *buffer, const void *bytes, size_t length) {
    size_t needed;
    if (__builtin_add_overflow(buffer->length + 1, length, &needed))
        return false;
    if (needed > buffer->capacity) {
        size_t capacity = needed > 2 * buffer->capacity ? needed : 2 * buffer->capacity;
        char *grown = realloc(buffer->bytes, capacity);
        if (!grown)
            return false;
        buffer->bytes = grown;
        buffer->capacity = capacity;
    }
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
    return true;
}

QordText buffer_text(const Buffer *buffer) {
    return (QordText){buffer->bytes ? buffer->bytes : "", buffer->length};
}

void buffer_free(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){0};
}
