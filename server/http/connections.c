#include "http/connections.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "http/reply.h"
#include "support/clock.h"

typedef struct Peer {
    struct MHD_Connection *connection;
    bool is_waiting;
    int64_t since_ms;
    TAILQ_ENTRY(Peer) in_line;
} Peer;

void connections_init(Connections *connections, int64_t patience_ms) {
    *connections = (Connections){.patience_ms = patience_ms};
    TAILQ_INIT(&connections->waiting);
}

static void set_waiting(Connections *connections, Peer *peer, bool is_waiting) {
    if (!peer)
        return;
    if (peer->is_waiting)
        TAILQ_REMOVE(&connections->waiting, peer, in_line);
    peer->is_waiting = is_waiting;
    if (is_waiting) {
        peer->since_ms = clock_now_ms();
        TAILQ_INSERT_TAIL(&connections->waiting, peer, in_line);
    }
}

void connections_set_waiting(Connections *connections, struct MHD_Connection *connection,
                             bool is_waiting) {
    set_waiting(
        connections,
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context,
        is_waiting);
}

static int socket_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

void connection_time_out(struct MHD_Connection *connection) {
    static const char body[] = "{\"status\":408,\"title\":\"Request Timeout\",\"detail\":"
                               "\"the request arrived too slowly; see --upload-timeout-ms\"}\n";
    char reply[512];
    int length =
        snprintf(reply, sizeof reply,
                 "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Type: " MEDIA_PROBLEM
                 "\r\nContent-Length: %zu\r\n\r\n%s",
                 sizeof body - 1, body);
    send(socket_of(connection), reply, (size_t)length, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void turn_out_slow_peers(Connections *connections) {
    int64_t limit_ms = clock_now_ms() - connections->patience_ms;
    for (Peer *peer; (peer = TAILQ_FIRST(&connections->waiting)) && peer->since_ms < limit_ms;) {
        set_waiting(connections, peer, false);
        connection_time_out(peer->connection);
        shutdown(socket_of(peer->connection), SHUT_RDWR);
    }
}

void connections_notify(void *context, struct MHD_Connection *connection, void **state,
                        enum MHD_ConnectionNotificationCode event) {
    Connections *connections = context;
    bool is_new = event == MHD_CONNECTION_NOTIFY_STARTED;
    connections->count += is_new ? 1 : -1;
    if (!is_new) {
        set_waiting(connections, *state, false);
        free(*state);
        *state = NULL;
        return;
    }
    turn_out_slow_peers(connections);
    Peer *peer = *state = malloc(sizeof *peer);
    if (peer)
        *peer = (Peer){connection};
    set_waiting(connections, peer, true);
}
