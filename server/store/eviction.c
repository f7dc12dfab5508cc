#include "store/eviction.h"

#include <pthread.h>
#include <search.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/clock.h"

enum {
    MOST_USES = 65536,
    /* Each round makes room for a while, without holding the writer for long. */
    SLACK_SHARE = 16,
    MOST_SLACK_BYTES = 2 << 20
};

typedef struct Use {
    char report_id[QORD_REPORT_ID_CHARS + 1]; /* first, for compare_ids */
    int64_t at_us;
    struct Use *next;
} Use;

struct Eviction {
    int64_t most_bytes;
    _Atomic int64_t cache_bytes, evicted_count;         /* as committed */
    int64_t pending_cache_bytes, pending_evicted_count; /* the writer's, in its transaction */

    pthread_mutex_t lock; /* guards the rest */
    void *index;          /* a tsearch tree of the uses */
    Use *uses;
    size_t use_count;
};

static int compare_ids(const void *left, const void *right) {
    return strcmp(left, right);
}

Eviction *eviction_new(void) {
    Eviction *eviction = calloc(1, sizeof *eviction);
    if (eviction) {
        eviction->most_bytes = INT64_MAX;
        pthread_mutex_init(&eviction->lock, NULL);
    }
    return eviction;
}

static Use *add_use(Eviction *eviction, const char *report_id) {
    Use *use = eviction->use_count < MOST_USES ? calloc(1, sizeof *use) : NULL;
    if (use)
        snprintf(use->report_id, sizeof use->report_id, "%s", report_id);
    if (!use || !tsearch(use, &eviction->index, compare_ids)) {
        free(use);
        return NULL;
    }
    use->next = eviction->uses;
    eviction->uses = use;
    eviction->use_count++;
    return use;
}

void store_note_use(Store *store, const char *report_id) {
    Eviction *eviction = store_eviction(store);
    pthread_mutex_lock(&eviction->lock);
    Use **found = tfind(report_id, &eviction->index, compare_ids);
    Use *use = found ? *found : add_use(eviction, report_id);
    if (use)
        use->at_us = clock_date_us();
    pthread_mutex_unlock(&eviction->lock);
}

/* Forgets them even where it cannot write them. */
static bool write_uses(Eviction *eviction, Connection *writer, size_t least_count) {
    pthread_mutex_lock(&eviction->lock);
    Use *uses = eviction->use_count >= least_count ? eviction->uses : NULL;
    for (const Use *use = uses; use; use = use->next)
        tdelete(use, &eviction->index, compare_ids);
    if (uses) {
        eviction->uses = NULL;
        eviction->use_count = 0;
    }
    pthread_mutex_unlock(&eviction->lock);

    bool is_written = writer != NULL;
    for (Use *use = uses, *next; use; use = next) {
        next = use->next;
        is_written =
            is_written &&
            connection_run(
                writer, "UPDATE reports SET used_at_us = ? WHERE id = ? AND used_at_us IS NOT NULL",
                SQL_VALUES(SQL_INTEGER(use->at_us), SQL_TEXT(use->report_id)));
        free(use);
    }
    return is_written;
}

static bool measure(Eviction *eviction, Connection *writer) {
    Buffer text = {0};
    bool is_read = connection_query(
                       writer, (Query){"SELECT bytes FROM cache_size", NULL, &text, 1}) == QORD_OK;
    if (is_read)
        eviction->pending_cache_bytes = strtoll(buffer_text(&text).bytes, NULL, 10);
    buffer_free(&text);
    return is_read;
}

/* The newest report stays whatever its size, since its reply may be about to name it. */
static const char evict_sql[] =
    "DELETE FROM reports WHERE number ="
    " (SELECT number FROM reports INDEXED BY reports_by_use WHERE used_at_us IS NOT NULL"
    "  AND number < (SELECT max(number) FROM reports) ORDER BY used_at_us LIMIT 1)";

bool eviction_trim(Eviction *eviction, Connection *writer) {
    eviction->pending_evicted_count = 0;
    if (!measure(eviction, writer))
        return false;
    bool is_over = eviction->pending_cache_bytes > eviction->most_bytes;
    if (!write_uses(eviction, writer, is_over ? 1 : MOST_USES / 16))
        return false;
    int64_t slack = eviction->most_bytes / SLACK_SHARE;
    int64_t goal = eviction->most_bytes - (slack < MOST_SLACK_BYTES ? slack : MOST_SLACK_BYTES);
    while (is_over && eviction->pending_cache_bytes > goal) {
        if (!connection_run(writer, evict_sql, NULL))
            return false;
        if (sqlite3_changes(connection_handle(writer)) == 0)
            break;
        eviction->pending_evicted_count++;
        if (!measure(eviction, writer))
            return false;
    }
    return true;
}

void eviction_publish(Eviction *eviction) {
    eviction->cache_bytes = eviction->pending_cache_bytes;
    eviction->evicted_count += eviction->pending_evicted_count;
}

static bool shrink_file(Connection *writer, void *context) {
    (void)context;
    return sqlite3_exec(connection_handle(writer), "PRAGMA incremental_vacuum", NULL, NULL, NULL) ==
           SQLITE_OK;
}

static bool write_nothing(Connection *writer, void *context) {
    (void)writer;
    (void)context;
    return true;
}

void store_limit_cache(Store *store, int64_t most_bytes) {
    Eviction *eviction = store_eviction(store);
    eviction->most_bytes = most_bytes;
    /* Every transaction ends with a trim. */
    if (store_write(store, STORE_AS_CACHE, write_nothing, NULL) && eviction->evicted_count > 0)
        store_write(store, STORE_AS_CACHE, shrink_file, NULL);
}

int64_t store_cache_bytes(Store *store) {
    return store_eviction(store)->cache_bytes;
}

int64_t store_evicted_count(Store *store) {
    return store_eviction(store)->evicted_count;
}

void eviction_free(Eviction *eviction, Connection *writer) {
    if (!eviction)
        return;
    bool has_begun = writer && eviction->uses && connection_run(writer, "BEGIN IMMEDIATE", NULL);
    if (write_uses(eviction, has_begun ? writer : NULL, 1))
        connection_run(writer, "COMMIT", NULL);
    pthread_mutex_destroy(&eviction->lock);
    free(eviction);
}
