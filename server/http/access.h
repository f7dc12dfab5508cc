/* Who may ask: bearer tokens, and the checks that keep another site's page from using a browser to
 * reach the daemon. */
#ifndef QORD_HTTP_ACCESS_H
#define QORD_HTTP_ACCESS_H

#include "http/tokens.h"
#include "routes/route.h"

typedef struct {
    const Settings *settings;
    Tokens tokens;
    bool checks_host;
} Access;

/* Refuses, with a message, to leave an address that others can reach unguarded. */
bool access_init(Access *access, const Settings *settings, bool is_loopback);
/* Returns the refusal, or NULL to let the request in. `route` is NULL where there is none. */
const Reply *access_check(const Access *access, const Route *route, const Request *request);
void access_free(Access *access);

#endif
