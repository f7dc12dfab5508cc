/* Gets a request its reply without blocking the HTTP thread: from memory, by joining the job of an
 * identical request, or from a new job in the pool. */
#ifndef QORD_HTTP_DISPATCHER_H
#define QORD_HTTP_DISPATCHER_H

#include "http/cache.h"
#include "http/waiting_client.h"
#include "routes/route.h"

#define HEADER_REQUEST_ID "X-Request-Id"
enum { REQUEST_ID_SIZE = 72 };

typedef struct Dispatcher Dispatcher;

/* One connection's claim on a reply. While the connection is suspended, a worker owns this. */
typedef struct Ticket {
    char id[REQUEST_ID_SIZE];
    const Route *route;
    Request request;
    WaitingClient client; /* under the dispatcher's lock */
    bool was_put_off;     /* dispatcher_answer has been called once, and is to be called again */
    CacheKey key;         /* a digest of the route and the request */

    const Reply *reply; /* a reference, once there is an answer */
    bool is_hit;        /* nothing was computed for this ticket */
    struct Ticket *next_waiting;
} Ticket;

/* The services must outlive it. NULL when out of memory. */
Dispatcher *dispatcher_new(const Services *services);

/* Call inside libmicrohttpd's handler. Returns true with the ticket's reply set. Otherwise it has
 * either put the ticket off until the handler's next call, or suspended the connection, which it
 * will resume once, after setting the reply. */
bool dispatcher_answer(Dispatcher *dispatcher, Ticket *ticket);

/* Call this often, from any thread. It cancels each job whose clients have all left. */
void dispatcher_notice_leavers(Dispatcher *dispatcher);

/* Once the services have stopped. */
void dispatcher_free(Dispatcher *dispatcher);

#endif
