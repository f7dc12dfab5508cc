/* How much freed memory the C library keeps. Both do nothing but with glibc. */
#ifndef QORD_SUPPORT_HEAP_H
#define QORD_SUPPORT_HEAP_H

/* Keeps a few MiB for each thread, so that a job does not fault in again what the last one freed.
 */
void heap_keep_warm(void);
/* Returns all that is free, even between blocks in use. */
void heap_give_back(void);

#endif
