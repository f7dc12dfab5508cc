/* Keeps the cache within its size by removing the least recently used reports, with their
 * SystemVerilog and any graph that no other report has. What `reports_keep` marked is not cache. */
#ifndef QORD_STORE_EVICTION_H
#define QORD_STORE_EVICTION_H

#include "store/sql.h"

/* Before other threads use the store. Evicts at once if need be, and gives the space back. */
void store_limit_cache(Store *store, int64_t most_bytes);
/* Never waits for the database: uses are written when it is time to evict. */
void store_note_use(Store *store, const char *report_id);
int64_t store_cache_bytes(Store *store);
/* When this changes, a reply that was kept in memory may name a report that has gone. */
int64_t store_evicted_count(Store *store);

/* The store's own. */
typedef struct Eviction Eviction;
Eviction *eviction_new(void);
Eviction *store_eviction(Store *store);
/* Ends each transaction. */
bool eviction_trim(Eviction *eviction, Connection *writer);
/* After its commit: until then, readers still see the reports that it evicts. */
void eviction_publish(Eviction *eviction);
/* Writes the uses that are still in memory. `writer` may be NULL. */
void eviction_free(Eviction *eviction, Connection *writer);

#endif
