#include "http/cache.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

typedef struct Entry {
    CacheKey key; /* first, for cache_key_compare */
    const Reply *reply;
    TAILQ_ENTRY(Entry) by_use;
} Entry;

struct Cache {
    void *index; /* a tsearch tree: clients choose the keys, and cannot unbalance it */
    TAILQ_HEAD(, Entry) by_use; /* the least recently used first */
    size_t used_bytes, capacity_bytes;
};

int cache_key_compare(const void *left, const void *right) {
    return memcmp(left, right, sizeof(CacheKey));
}

static size_t charge_bytes(const Reply *reply) {
    return reply->body.length + CACHE_ENTRY_OVERHEAD_BYTES;
}

static void shrink_to(Cache *cache, size_t bytes) {
    Entry *entry = TAILQ_FIRST(&cache->by_use);
    while (entry && cache->used_bytes > bytes) {
        Entry *next = TAILQ_NEXT(entry, by_use);
        TAILQ_REMOVE(&cache->by_use, entry, by_use);
        tdelete(entry, &cache->index, cache_key_compare);
        cache->used_bytes -= charge_bytes(entry->reply);
        reply_release(entry->reply);
        free(entry);
        entry = next;
    }
}

Cache *cache_new(size_t capacity_bytes) {
    Cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    TAILQ_INIT(&cache->by_use);
    cache->capacity_bytes = capacity_bytes;
    return cache;
}

void cache_clear(Cache *cache) {
    shrink_to(cache, 0);
}

void cache_free(Cache *cache) {
    if (!cache)
        return;
    shrink_to(cache, 0);
    free(cache);
}

const Reply *cache_get(Cache *cache, const CacheKey *key) {
    Entry **found = tfind(key, &cache->index, cache_key_compare);
    if (!found)
        return NULL;
    Entry *entry = *found;
    TAILQ_REMOVE(&cache->by_use, entry, by_use);
    TAILQ_INSERT_TAIL(&cache->by_use, entry, by_use);
    return reply_retain(entry->reply);
}

void cache_put(Cache *cache, const CacheKey *key, const Reply *reply) {
    if (charge_bytes(reply) > cache->capacity_bytes / CACHE_LARGEST_SHARE)
        return;
    Entry *entry = malloc(sizeof *entry);
    if (!entry)
        return;
    entry->key = *key;
    Entry **slot = tsearch(entry, &cache->index, cache_key_compare);
    if (!slot || *slot != entry) {
        free(entry);
        return;
    }
    entry->reply = reply_retain(reply);
    TAILQ_INSERT_TAIL(&cache->by_use, entry, by_use);
    cache->used_bytes += charge_bytes(reply);
    shrink_to(cache, cache->capacity_bytes);
}
