#include <stdio.h>

#include "routes/route.h"

const Reply *handle_health(const Call *call) {
    (void)call;
    char body[256];
    int length =
        snprintf(body, sizeof body,
                 "{\"status\":\"ok\",\"version\":\"%.64s\",\"estimator_version\":\"%.96s\"}\n",
                 qord_version(), qord_estimator_version());
    return reply_new((Reply){MHD_HTTP_OK, MEDIA_JSON, {body, (size_t)length}});
}

/* A daemon that is stopping has turned the request away before it gets here. One that cannot write
 * stays ready, since it still estimates. */
const Reply *handle_readiness(const Call *call) {
    if (pool_load(call->services->pool).is_full)
        return problem_busy("the queue of jobs is full");
    char body[64];
    int length = snprintf(body, sizeof body, "{\"status\":\"ready\",\"store\":\"%s\"}\n",
                          store_health(call->services->store).is_failing ? "failing" : "ok");
    return reply_new((Reply){MHD_HTTP_OK, MEDIA_JSON, {body, (size_t)length}});
}
