#include "http/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/log.h"

/* Returns the port's text, or NULL. */
static const char *split_address(const char *address, char host[LISTENER_HOST_SIZE]) {
    const char *colon = strrchr(address, ':');
    if (!colon)
        return NULL;
    const char *port = colon + 1;
    if (!*port || port[strspn(port, "0123456789")] || strtol(port, NULL, 10) > UINT16_MAX)
        return NULL;
    bool is_bracketed = address[0] == '[' && colon[-1] == ']';
    const char *first = address + is_bracketed;
    size_t length = (size_t)(colon - is_bracketed - first);
    if (length == 0 || length >= LISTENER_HOST_SIZE)
        return NULL;
    memcpy(host, first, length);
    host[length] = '\0';
    return is_bracketed || !strchr(host, ':') ? port : NULL;
}

/* Returns the socket, or -1 with errno set. */
static int bind_at(const struct addrinfo *place) {
    int descriptor = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -1;
    /* So that a restart need not wait for the last run's connections to time out. */
    const int on = 1;
    if (setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(descriptor, place->ai_addr, place->ai_addrlen) == 0)
        return descriptor;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

static bool is_loopback(const struct sockaddr_storage *bound) {
    enum { LOOPBACK_NET = 127, MAPPED_AT = 12 };
    if (bound->ss_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)bound)->sin_addr.s_addr) >> 24 == LOOPBACK_NET;
    const struct in6_addr *address = &((const struct sockaddr_in6 *)bound)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(address) ||
           (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[MAPPED_AT] == LOOPBACK_NET);
}

static bool describe(Listener *listener, const char *address) {
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char port[8];
    if (getsockname(listener->socket, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, NULL, 0, port, sizeof port, NI_NUMERICSERV))
        return false;
    listener->is_loopback = is_loopback(&bound);
    snprintf(listener->url, sizeof listener->url, "http://%.*s:%s",
             (int)(strrchr(address, ':') - address), address, port);
    return true;
}

bool listener_bind(Listener *listener, const char *address) {
    listener->socket = -1;
    char host[LISTENER_HOST_SIZE];
    const char *port = split_address(address, host);
    if (!port) {
        log_error("--listen takes HOST:PORT, such as 127.0.0.1:8080 or [::1]:8080, not \"%s\"",
                  address);
        return false;
    }
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *places;
    int status = getaddrinfo(host, port, &hints, &places);
    if (status != 0) {
        log_error("cannot listen on %s: %s", address, gai_strerror(status));
        return false;
    }
    /* A name may have an address that this machine lacks. A port in use is not passed over, or
     * two daemons would share one name. */
    for (const struct addrinfo *place = places; place; place = place->ai_next) {
        listener->socket = bind_at(place);
        if (listener->socket >= 0 || errno == EADDRINUSE)
            break;
    }
    bool is_open = listener->socket >= 0 && describe(listener, address);
    if (!is_open) {
        log_error("cannot listen on %s: %s", address, strerror(errno));
        listener_close(listener);
    }
    freeaddrinfo(places);
    return is_open;
}

bool listener_listen(Listener *listener) {
    if (listen(listener->socket, SOMAXCONN) == 0)
        return true;
    log_error("cannot listen on %s: %s", listener->url, strerror(errno));
    return false;
}

void listener_close(Listener *listener) {
    if (listener->socket >= 0)
        close(listener->socket);
    listener->socket = -1;
}
