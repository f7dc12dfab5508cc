#include "support/heap.h"

#include <malloc.h>

void heap_keep_warm(void) {
#ifdef __GLIBC__
    enum { KEPT_BYTES = 8 << 20 };
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES / 2);
#endif
}

void heap_give_back(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
