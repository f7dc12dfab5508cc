#include "support/heap.h"

#include <malloc.h>

void heap_keep_warm(void) {
#ifdef __GLIBC__
    /* Larger blocks are mapped, or growing bodies would leave holes in the heap. */
    enum { KEPT_BYTES = 8 << 20, LARGEST_BLOCK_BYTES = 1 << 20 };
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK_BYTES);
#endif
}

void heap_give_back(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
