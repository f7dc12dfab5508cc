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
