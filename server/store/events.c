#include "store/events.h"

#include <stdlib.h>

#include "store/sql.h"
#include "support/clock.h"

/* A finished event is forgotten once this many have come after it. */
enum { REMEMBERED_EVENTS = 10000 };

typedef struct {
    const Event *event;
    const char *delivery;
    int64_t most_waiting;
    EventAdmission admission;
} Arrival;

#define SAME_EVENT                                                                                 \
    "number IN (SELECT number FROM webhook_events WHERE forge = ?1 AND digest = ?2 UNION ALL"      \
    "           SELECT number FROM webhook_events WHERE forge = ?1 AND delivery = ?3)"

static bool insert_event(Connection *writer, const Arrival *arrival, const Value *identity) {
    const Event *event = arrival->event;
    return connection_run(writer, "DELETE FROM webhook_events WHERE " SAME_EVENT, identity) &&
           connection_run(writer,
                          "INSERT INTO webhook_events (forge, digest, delivery, repository, branch,"
                          " commit_name, baseline_branch, files_at, status_at, status_ref)"
                          " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                          SQL_VALUES(identity[0], identity[1], identity[2],
                                     SQL_TEXT(event->repository), SQL_TEXT(event->branch),
                                     SQL_TEXT(event->commit), SQL_TEXT(event->baseline_branch),
                                     SQL_TEXT(event->files_at), SQL_TEXT(event->status_at),
                                     SQL_TEXT(event->status_ref))) &&
           connection_run(writer,
                          "DELETE FROM webhook_events"
                          " WHERE number <= last_insert_rowid() - ? AND state != 'waiting'",
                          SQL_VALUES(SQL_INTEGER(REMEMBERED_EVENTS)));
}

static bool admit_event(Connection *writer, void *context) {
    Arrival *arrival = context;
    const Event *event = arrival->event;
    const Value *identity =
        SQL_VALUES(SQL_TEXT(event->forge), SQL_TEXT(event->digest), SQL_TEXT(arrival->delivery));
    arrival->admission = EVENT_REPEATED;
    QordStatus found = connection_query(
        writer,
        (Query){"SELECT 1 FROM webhook_events WHERE state != 'failed' AND " SAME_EVENT, identity});
    if (found != QORD_NOT_FOUND)
        return found == QORD_OK;
    arrival->admission = EVENT_QUEUE_FULL;
    found = connection_query(writer,
                             (Query){"SELECT 1 FROM webhook_events INDEXED BY waiting_events"
                                     " WHERE forge = ? AND state = 'waiting' LIMIT 1 OFFSET ? - 1",
                                     SQL_VALUES(identity[0], SQL_INTEGER(arrival->most_waiting))});
    if (found != QORD_NOT_FOUND)
        return found == QORD_OK;
    arrival->admission = EVENT_QUEUED;
    return insert_event(writer, arrival, identity);
}

EventAdmission store_put_event(Store *store, const Event *event, const char *delivery,
                               int64_t most_waiting) {
    Arrival arrival = {event, delivery, most_waiting};
    return store_write(store, STORE_DURABLY, admit_event, &arrival) ? arrival.admission
                                                                    : EVENT_UNSTORED;
}

static int64_t integer_of(const Buffer *column) {
    return strtoll(buffer_text(column).bytes, NULL, 10);
}

QordStatus store_next_event(Store *store, const char *forge, QueuedEvent *next) {
    const char *sql =
        "SELECT forge, digest, repository, branch, commit_name, baseline_branch, files_at,"
        " status_at, status_ref, number, attempts, due_at_ms FROM webhook_events"
        " WHERE number IN (SELECT min(number) FROM webhook_events INDEXED BY waiting_events"
        "                  WHERE forge = ? AND state = 'waiting' GROUP BY repository, branch)"
        " ORDER BY max(due_at_ms, ?), number LIMIT 1";
    *next = (QueuedEvent){0};
    const Buffer *column = next->columns;
    QordStatus status = store_read(
        store, (Query){sql, SQL_VALUES(SQL_TEXT(forge), SQL_INTEGER(clock_date_us() / 1000)),
                       next->columns, EVENT_COLUMNS});
    Event *event = &next->event;
    const char **texts[] = {&event->forge,    &event->digest,    &event->repository,
                            &event->branch,   &event->commit,    &event->baseline_branch,
                            &event->files_at, &event->status_at, &event->status_ref};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        *texts[i] = buffer_text(column++).bytes;
    next->number = integer_of(column++);
    next->attempts = integer_of(column++);
    next->due_at_ms = integer_of(column);
    return status;
}

void queued_event_free(QueuedEvent *queued) {
    for (int i = 0; i < EVENT_COLUMNS; i++)
        buffer_free(&queued->columns[i]);
}

static bool run_query(Connection *writer, void *query) {
    return connection_query(writer, *(Query *)query) != QORD_INTERNAL;
}

/* To lose one of these writes only repeats some work. */
static bool write_progress(Store *store, const char *sql, const Value *values) {
    return store_write(store, STORE_AS_CACHE, run_query, &(Query){sql, values});
}

bool store_defer_event(Store *store, int64_t number, int64_t attempts, int64_t due_at_ms) {
    return write_progress(
        store, "UPDATE webhook_events SET attempts = ?, due_at_ms = ? WHERE number = ?",
        SQL_VALUES(SQL_INTEGER(attempts), SQL_INTEGER(due_at_ms), SQL_INTEGER(number)));
}

bool store_finish_event(Store *store, int64_t number, bool has_failed) {
    return write_progress(
        store, "UPDATE webhook_events SET state = ? WHERE number = ?",
        SQL_VALUES(SQL_TEXT(has_failed ? "failed" : "done"), SQL_INTEGER(number)));
}

int64_t store_get_pause(Store *store, const char *forge) {
    Buffer column = {0};
    store_read(store, (Query){"SELECT until_ms FROM forge_pauses WHERE forge = ?",
                              SQL_VALUES(SQL_TEXT(forge)), &column, 1});
    int64_t until_ms = integer_of(&column);
    buffer_free(&column);
    return until_ms;
}

bool store_put_pause(Store *store, const char *forge, int64_t until_ms) {
    return write_progress(store, "REPLACE INTO forge_pauses (forge, until_ms) VALUES (?, ?)",
                          SQL_VALUES(SQL_TEXT(forge), SQL_INTEGER(until_ms)));
}
