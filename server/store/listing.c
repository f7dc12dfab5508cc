#include "store/listing.h"

#include "store/sql.h"

/* A page of reports as JSON. It reads one row more than it gives, to know whether another follows.
 */
#define LIST_SQL(filter)                                                                           \
    ("WITH found AS (SELECT number, id, kind, graph_hash, sku, graph_name, created_at"             \
     "               FROM reports WHERE number < CAST(?1 AS INTEGER)" filter                       \
     "               ORDER BY number DESC LIMIT ?2 + 1),"                                          \
     "     page AS (SELECT * FROM found ORDER BY number DESC LIMIT ?2 + 0)"                        \
     " SELECT json_object('reports', json_group_array(json_object('id', id, 'kind', kind,"         \
     "   'graph_hash', graph_hash, 'sku', sku, 'graph_name', graph_name, 'created_at',"            \
     "   strftime('%Y-%m-%dT%H:%M:%SZ', created_at, 'unixepoch'))), 'next_cursor',"                \
     "   iif((SELECT count(*) FROM found) > ?2 + 0, CAST(min(number) AS TEXT), NULL)) FROM page")

bool store_list_reports(Store *store, const ReportPage *page, Buffer *json) {
    const Value *values = SQL_VALUES(SQL_TEXT(page->cursor), SQL_TEXT(page->limit),
                                     page->kind ? SQL_TEXT(page->kind) : (Value){VALUE_END});
    const char *sql = page->kind ? LIST_SQL(" AND kind = ?3") : LIST_SQL("");
    return store_read(store, (Query){sql, values, json, 1}) == QORD_OK;
}
