#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct ArenaChunk {
    ArenaChunk *older;
    size_t capacity_bytes;
    alignas(max_align_t) unsigned char bytes[];
};

/* Under AddressSanitizer each allocation is a chunk of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum { CHUNK_BYTES = 0, ALIGNMENT = 1 };
#else
enum { CHUNK_BYTES = 64 * 1024, ALIGNMENT = alignof(max_align_t) };
#endif

void *arena_alloc(Arena *arena, size_t bytes) {
    if (bytes > arena->limit_bytes)
        return NULL;
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || bytes > arena->newest->capacity_bytes - arena->used_bytes) {
        size_t capacity = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        if (capacity > arena->limit_bytes - arena->held_bytes)
            return NULL;
        ArenaChunk *chunk = malloc(sizeof *chunk + capacity);
        if (!chunk)
            return NULL;
        chunk->older = arena->newest;
        chunk->capacity_bytes = capacity;
        arena->newest = chunk;
        arena->used_bytes = 0;
        arena->held_bytes += capacity;
    }
    void *memory = arena->newest->bytes + arena->used_bytes;
    arena->used_bytes += bytes;
    return memset(memory, 0, bytes);
}

ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->newest, arena->used_bytes};
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    while (arena->newest != mark.chunk) {
        ArenaChunk *chunk = arena->newest;
        arena->newest = chunk->older;
        arena->held_bytes -= chunk->capacity_bytes;
        free(chunk);
    }
    arena->used_bytes = mark.used_bytes;
}
