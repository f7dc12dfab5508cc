/* The queue of webhook events, and the latest finished ones, by which repeats are known. Times are
 * milliseconds since 1970. */
#ifndef QORD_STORE_EVENTS_H
#define QORD_STORE_EVENTS_H

#include "store/store.h"

/* A commit to check. */
typedef struct {
    const char *forge, *digest;
    const char *repository; /* its full name, which is the project's */
    const char *branch, *commit, *baseline_branch;
    /* What the forge's API calls the repositories that hold the files and take the status, and the
     * commit's branch in the second. */
    const char *files_at, *status_at, *status_ref;
} Event;

typedef enum { EVENT_QUEUED, EVENT_REPEATED, EVENT_QUEUE_FULL, EVENT_UNSTORED } EventAdmission;

/* On the disk when it returns. An event with the digest or the `delivery` (which may be NULL) of an
 * earlier one is a repeat, unless that one failed. */
EventAdmission store_put_event(Store *store, const Event *event, const char *delivery,
                               int64_t most_waiting);

enum { EVENT_COLUMNS = 12 };

typedef struct {
    Event event;
    int64_t number, attempts, due_at_ms;
    Buffer columns[EVENT_COLUMNS]; /* hold the event's text */
} QueuedEvent;

/* The event that is due first. Those of one branch come in the order in which they arrived. Returns
 * as store_get does; free it in any case. */
QordStatus store_next_event(Store *store, const char *forge, QueuedEvent *next);
void queued_event_free(QueuedEvent *queued);

bool store_defer_event(Store *store, int64_t number, int64_t attempts, int64_t due_at_ms);
bool store_finish_event(Store *store, int64_t number, bool has_failed);

/* Until when the forge has asked for no requests; 0 if it never has. */
int64_t store_get_pause(Store *store, const char *forge);
bool store_put_pause(Store *store, const char *forge, int64_t until_ms);

#endif
