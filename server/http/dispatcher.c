#include "http/dispatcher.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "support/pool.h"

struct Dispatcher {
    const Settings *settings;
    Store *store;
    Pool *pool;

    pthread_mutex_t lock; /* guards the rest, and each flight's `waiting` */
    Cache *cache;
    void *flights; /* a tsearch tree */
};

/* A job that is queued or running, and the tickets that wait for it. */
typedef struct {
    CacheKey key; /* first, for cache_key_compare */
    Dispatcher *dispatcher;
    /* The ticket that started it. Its request is safe to borrow: libmicrohttpd leaves a suspended
     * connection alone, even when the client has gone. */
    const Ticket *first;
    Ticket *waiting;
    const Reply *reply; /* the worker's */
} Flight;

static void run_flight(void *context, const atomic_bool *cancel) {
    Flight *flight = context;
    const Settings *settings = flight->dispatcher->settings;
    if (atomic_load(cancel)) {
        flight->reply = problem_busy("the daemon is stopping");
        return;
    }
    QordLimits limits = {(size_t)settings->job_memory_bytes, settings->job_timeout_ms, cancel};
    Call call = {&flight->first->request, flight->dispatcher->store, qord_job_new(&limits)};
    flight->reply = call.job ? flight->first->route->handle(&call) : &reply_out_of_memory;
    qord_job_free(call.job);
}

static void finish_flight(void *context) {
    Flight *flight = context;
    Dispatcher *dispatcher = flight->dispatcher;
    const Reply *reply = flight->reply;

    pthread_mutex_lock(&dispatcher->lock);
    tdelete(flight, &dispatcher->flights, cache_key_compare);
    if (reply->status == MHD_HTTP_OK && reply->origin != REPLY_UNSTORED)
        cache_put(dispatcher->cache, &flight->key, reply);
    pthread_mutex_unlock(&dispatcher->lock);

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

/* Otherwise returns NULL, with a refusal in the ticket. */
static Flight *start_flight(Dispatcher *dispatcher, Ticket *ticket) {
    Flight *flight = malloc(sizeof *flight);
    if (flight)
        *flight = (Flight){ticket->key, dispatcher, ticket};
    if (!flight || !tsearch(flight, &dispatcher->flights, cache_key_compare)) {
        free(flight);
        ticket->reply = &reply_out_of_memory;
        return NULL;
    }
    PoolAdmission admission =
        pool_submit(dispatcher->pool, (PoolTask){run_flight, finish_flight, flight});
    if (admission == POOL_ACCEPTED)
        return flight;
    tdelete(flight, &dispatcher->flights, cache_key_compare);
    free(flight);
    ticket->reply = problem_busy(admission == POOL_FULL ? "the queue of jobs is full"
                                                        : "the daemon is stopping");
    return NULL;
}

bool dispatcher_answer(Dispatcher *dispatcher, Ticket *ticket) {
    Flight *flight = NULL;
    pthread_mutex_lock(&dispatcher->lock);
    ticket->reply = cache_get(dispatcher->cache, &ticket->key);
    ticket->is_hit = ticket->reply != NULL;
    if (!ticket->is_hit) {
        Flight **found = tfind(&ticket->key, &dispatcher->flights, cache_key_compare);
        flight = found ? *found : start_flight(dispatcher, ticket);
    }
    /* The job may be running already, but it needs the lock before it can resume anyone. */
    if (flight) {
        ticket->next_waiting = flight->waiting;
        flight->waiting = ticket;
        MHD_suspend_connection(ticket->request.connection);
    }
    pthread_mutex_unlock(&dispatcher->lock);
    return !flight;
}

Dispatcher *dispatcher_new(const Settings *settings, Store *store) {
    Dispatcher *dispatcher = malloc(sizeof *dispatcher);
    if (!dispatcher)
        return NULL;
    *dispatcher = (Dispatcher){
        .settings = settings,
        .store = store,
        .pool = pool_new((size_t)settings->workers, (size_t)settings->queue_length),
        .cache = cache_new((size_t)settings->cache_bytes),
    };
    pthread_mutex_init(&dispatcher->lock, NULL);
    if (!dispatcher->pool || !dispatcher->cache) {
        dispatcher_free(dispatcher);
        return NULL;
    }
    return dispatcher;
}

void dispatcher_stop(Dispatcher *dispatcher) {
    pool_stop(dispatcher->pool, dispatcher->settings->stop_grace_ms);
}

void dispatcher_free(Dispatcher *dispatcher) {
    if (!dispatcher)
        return;
    pool_free(dispatcher->pool);
    cache_free(dispatcher->cache);
    pthread_mutex_destroy(&dispatcher->lock);
    free(dispatcher);
}
