/* Bytes that other threads are still producing. One reader; no call waits. */
#ifndef QORD_SUPPORT_STREAM_H
#define QORD_SUPPORT_STREAM_H

#include <sys/types.h>

/* How a reader sleeps. Both are called under the stream's lock, so no wake-up is lost. */
typedef struct {
    void (*prepare)(void *context); /* on the reader's thread; may be NULL */
    void (*wake)(void *context);    /* once, later, on any thread */
    void *context;
} Waiter;

enum { STREAM_END = -1 };

typedef struct Stream {
    /* Returns the count of bytes, STREAM_END, or 0 after preparing the waiter. */
    ssize_t (*read)(struct Stream *stream, char *bytes, size_t room, Waiter waiter);
    /* Stops the producers. Not while the reader sleeps. */
    void (*close)(struct Stream *stream);
} Stream;

#endif
