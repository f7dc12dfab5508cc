/* The listening socket. It is opened here rather than by libmicrohttpd, to say why that fails. */
#ifndef QORD_HTTP_LISTENER_H
#define QORD_HTTP_LISTENER_H

#include <stdbool.h>

enum { LISTENER_HOST_SIZE = 256 };

typedef struct {
    int socket;
    bool is_loopback;
    char url[LISTENER_HOST_SIZE + 32]; /* with the port that was bound */
} Listener;

/* `address` is HOST:PORT, with an IPv6 host in brackets. Nobody can connect until the second call,
 * so a daemon that refuses to start was never reachable. Both log why they fail. */
bool listener_bind(Listener *listener, const char *address);
bool listener_listen(Listener *listener);
void listener_close(Listener *listener);

#endif
