#include "http/dispatcher.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

#include "routes/call.h"
#include "store/eviction.h"
#include "support/current_job.h"
#include "support/heap.h"
#include "support/log.h"

struct Dispatcher {
    const Services *services;

    pthread_mutex_t lock; /* guards the rest, and each flight's `waiting` and `pool` */
    Cache *cache;
    int64_t evicted_count; /* the store's, when the cache was last emptied */
    /* The flights that are still wanted, as a tsearch tree and as a list. */
    void *flights;
    LIST_HEAD(FlightList, Flight) listed;
};

/* A job that is queued or running, and the tickets that wait for it. */
typedef struct Flight {
    CacheKey key; /* first, for cache_key_compare */
    Dispatcher *dispatcher;
    Pool *pool;
    /* The ticket that started it. Its request is safe to borrow: libmicrohttpd leaves a suspended
     * connection alone, even when the client has gone. */
    const Ticket *first;
    int64_t evicted_count; /* the store's, when the job was queued */
    Ticket *waiting;
    atomic_bool is_abandoned;
    LIST_ENTRY(Flight) in_list;
    const Reply *reply; /* the worker's; NULL from a read that needs a job */
} Flight;

/* Such a job holds JSON in millions of small blocks, which glibc would keep for its thread. */
enum { LARGE_BODY_BYTES = 1 << 20, LARGE_JOB_BYTES = 32 << 20 };

static void finish_flight(void *context);

static void note_storing(Flight *flight, bool is_stored) {
    if (is_stored)
        return;
    Reply unstored = *flight->reply;
    unstored.origin = REPLY_UNSTORED;
    const Reply *replacement = reply_new(unstored);
    reply_release(flight->reply);
    flight->reply = replacement;
}

static void end_batched_flight(void *context, bool is_stored) {
    Flight *flight = context;
    note_storing(flight, is_stored);
    pool_end_task(flight->pool, (PoolTask){.finish = finish_flight, .context = flight});
}

/* Among other jobs, the worker leaves the row to a batch and goes on. It then returns false, and
 * the flight may be gone. */
static bool store_row(Flight *flight, const StoredReport *row) {
    const Services *services = flight->dispatcher->services;
    PoolLoad load = pool_load(flight->pool);
    if (load.running + load.queued > 1 &&
        batcher_add(services->batcher, row, load.queued,
                    (BatchClient){end_batched_flight, flight, flight->first->id}))
        return false;
    note_storing(flight, store_put_report(services->store, row));
    return true;
}

/* To a handler, a read or a copy that the job's limits cut short looks like a fault of ours. */
static const Reply *with_true_cause(const Reply *reply, const QordJob *job) {
    QordStatus cause = qord_job_error(job)->status;
    if (!reply || reply->status != MHD_HTTP_INTERNAL_SERVER_ERROR || cause == QORD_OK ||
        cause == QORD_INTERNAL)
        return reply;
    reply_release(reply);
    return problem_of_job(job);
}

static bool run_flight(void *context, const atomic_bool *shutdown) {
    Flight *flight = context;
    const Services *services = flight->dispatcher->services;
    QordLimits limits = settings_job_limits(services->settings);
    limits.cancel = &flight->is_abandoned;
    limits.shutdown = shutdown;
    QordJob *job = *shutdown ? NULL : qord_job_new(&limits);
    if (!job) {
        flight->reply = *shutdown ? problem_stopping() : &reply_out_of_memory;
        return true;
    }
    StoredReport row = {0};
    Call call = {&flight->first->request,
                 services->store,
                 job,
                 services,
                 &row,
                 .limits = &limits,
                 .is_reading = flight->pool == services->reading_pool};
    log_set_request(flight->first->id);
    current_job_set(job);
    flight->reply = with_true_cause(call_handle(&call, flight->first->route->handle), job);
    bool is_large = call.request->body.length >= LARGE_BODY_BYTES ||
                    qord_job_peak_bytes(job) >= LARGE_JOB_BYTES;
    current_job_set(NULL);
    bool has_ended = !row.kind || store_row(flight, &row);
    log_set_request(NULL);
    qord_job_free(job);
    if (is_large)
        heap_give_back();
    return has_ended;
}

/* Returns the refusal, or NULL. */
static const Reply *submit(Flight *flight, Pool *pool) {
    flight->pool = pool;
    PoolAdmission admission = pool_submit(pool, (PoolTask){run_flight, finish_flight, flight});
    return admission == POOL_ACCEPTED ? NULL
           : admission == POOL_FULL   ? problem_busy("the queue of jobs is full")
                                      : problem_stopping();
}

/* From then on no request can join it. */
static void unlist(Dispatcher *dispatcher, Flight *flight) {
    tdelete(flight, &dispatcher->flights, cache_key_compare);
    LIST_REMOVE(flight, in_list);
}

static void note_use(const Dispatcher *dispatcher, const Reply *reply) {
    if (reply->report_id[0])
        store_note_use(dispatcher->services->store, reply->report_id);
}

/* No reply may outlive the report that it names. Evictions come in rounds, so this is seldom. */
static void forget_evicted(Dispatcher *dispatcher) {
    int64_t count = store_evicted_count(dispatcher->services->store);
    if (count != dispatcher->evicted_count)
        cache_clear(dispatcher->cache);
    dispatcher->evicted_count = count;
}

static void finish_flight(void *context) {
    Flight *flight = context;
    Dispatcher *dispatcher = flight->dispatcher;
    const Reply *reply = flight->reply;

    pthread_mutex_lock(&dispatcher->lock);
    if (!reply)
        reply = submit(flight, dispatcher->services->pool);
    if (!reply) {
        pthread_mutex_unlock(&dispatcher->lock);
        return;
    }
    if (!flight->is_abandoned)
        unlist(dispatcher, flight);
    forget_evicted(dispatcher);
    if (reply->status == MHD_HTTP_OK && reply->origin != REPLY_UNSTORED &&
        !flight->first->route->is_live && flight->evicted_count == dispatcher->evicted_count)
        cache_put(dispatcher->cache, &flight->key, reply);
    pthread_mutex_unlock(&dispatcher->lock);
    if (reply->origin == REPLY_FROM_STORE)
        note_use(dispatcher, reply);

    /* A ticket may be freed as soon as its connection resumes. */
    for (Ticket *ticket = flight->waiting, *next; ticket; ticket = next) {
        next = ticket->next_waiting;
        ticket->reply = reply_retain(reply);
        ticket->is_hit = ticket != flight->first || reply->origin == REPLY_FROM_STORE;
        MHD_resume_connection(ticket->request.connection);
    }
    reply_release(reply);
    free(flight);
}

static Pool *first_pool(const Services *services, const Route *route) {
    return route->is_urgent                                  ? services->urgent_pool
           : strcmp(route->method, MHD_HTTP_METHOD_GET) == 0 ? services->reading_pool
                                                             : services->pool;
}

/* Otherwise returns NULL, with a refusal in the ticket. */
static Flight *start_flight(Dispatcher *dispatcher, Ticket *ticket) {
    Flight *flight = malloc(sizeof *flight);
    if (flight)
        *flight = (Flight){ticket->key, dispatcher, NULL, ticket, dispatcher->evicted_count};
    if (!flight || !tsearch(flight, &dispatcher->flights, cache_key_compare)) {
        free(flight);
        ticket->reply = &reply_out_of_memory;
        return NULL;
    }
    LIST_INSERT_HEAD(&dispatcher->listed, flight, in_list);
    ticket->reply = submit(flight, first_pool(dispatcher->services, ticket->route));
    if (!ticket->reply)
        return flight;
    unlist(dispatcher, flight);
    free(flight);
    return NULL;
}

bool dispatcher_answer(Dispatcher *dispatcher, Ticket *ticket) {
    Flight *flight = NULL;
    pthread_mutex_lock(&dispatcher->lock);
    forget_evicted(dispatcher);
    ticket->reply = cache_get(dispatcher->cache, &ticket->key);
    ticket->is_hit = ticket->reply != NULL;
    if (ticket->is_hit) {
        note_use(dispatcher, ticket->reply);
    } else if (!ticket->was_put_off) {
        /* A connection that is suspended in the turn that read it is read again when it resumes.
         * libmicrohttpd would then drop a client that has closed its sending side. */
        ticket->was_put_off = true;
    } else {
        Flight **found = tfind(&ticket->key, &dispatcher->flights, cache_key_compare);
        flight = found ? *found : start_flight(dispatcher, ticket);
    }
    /* The job may be running already, but it needs the lock before it can resume anyone. */
    if (flight) {
        ticket->next_waiting = flight->waiting;
        flight->waiting = ticket;
        MHD_suspend_connection(ticket->request.connection);
    }
    bool is_answered = ticket->reply != NULL;
    pthread_mutex_unlock(&dispatcher->lock);
    return is_answered;
}

/* A forge never sends an event again, so it is taken even if the forge has stopped waiting. */
static bool is_wanted(Flight *flight) {
    bool has_client = flight->first->route->is_urgent;
    for (Ticket *ticket = flight->waiting; ticket; ticket = ticket->next_waiting)
        has_client |= !waiting_client_has_left(&ticket->client);
    return has_client;
}

void dispatcher_notice_leavers(Dispatcher *dispatcher) {
    struct FlightList withdrawn = LIST_HEAD_INITIALIZER(withdrawn);
    pthread_mutex_lock(&dispatcher->lock);
    for (Flight *flight = LIST_FIRST(&dispatcher->listed), *next; flight; flight = next) {
        next = LIST_NEXT(flight, in_list);
        if (is_wanted(flight))
            continue;
        unlist(dispatcher, flight);
        flight->is_abandoned = true;
        if (pool_withdraw(flight->pool, flight))
            LIST_INSERT_HEAD(&withdrawn, flight, in_list);
    }
    pthread_mutex_unlock(&dispatcher->lock);
    for (Flight *flight = LIST_FIRST(&withdrawn), *next; flight; flight = next) {
        next = LIST_NEXT(flight, in_list);
        flight->reply = problem_cancelled();
        finish_flight(flight);
    }
}

Dispatcher *dispatcher_new(const Services *services) {
    Dispatcher *dispatcher = malloc(sizeof *dispatcher);
    int64_t cache_bytes =
        MIN(services->settings->cache_bytes, settings_budget_share_bytes(services->settings));
    Cache *cache = dispatcher ? cache_new((size_t)cache_bytes) : NULL;
    if (!cache) {
        free(dispatcher);
        return NULL;
    }
    *dispatcher = (Dispatcher){services, .cache = cache};
    pthread_mutex_init(&dispatcher->lock, NULL);
    return dispatcher;
}

void dispatcher_free(Dispatcher *dispatcher) {
    if (!dispatcher)
        return;
    cache_free(dispatcher->cache);
    pthread_mutex_destroy(&dispatcher->lock);
    free(dispatcher);
}
