/* The open connections, and those of them that have yet to send a request's head. libmicrohttpd
 * times only silence, so a head that trickles in would hold its place for ever. The HTTP thread's.
 */
#ifndef QORD_HTTP_CONNECTIONS_H
#define QORD_HTTP_CONNECTIONS_H

#include <microhttpd.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct {
    int64_t count;
    int64_t patience_ms;
    TAILQ_HEAD(, Peer) waiting; /* the longest first */
} Connections;

void connections_init(Connections *connections, int64_t patience_ms);
/* For MHD_OPTION_NOTIFY_CONNECTION. A new connection turns out those that have waited too long. */
void connections_notify(void *connections, struct MHD_Connection *connection, void **state,
                        enum MHD_ConnectionNotificationCode event);
/* False from a request's head to its end. */
void connections_set_waiting(Connections *connections, struct MHD_Connection *connection,
                             bool is_waiting);

/* Sends a 408 past libmicrohttpd, which cannot reply in the middle of a request. */
void connection_time_out(struct MHD_Connection *connection);

#endif
