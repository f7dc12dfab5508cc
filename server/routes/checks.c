#include <nettle/base16.h>
#include <sys/random.h>

#include "checks/check.h"
#include "routes/call.h"
#include "store/checks.h"

static const Reply *reply_with_check(const Call *call, const char *id, ReplyOrigin origin) {
    Buffer body = {0};
    QordStatus status = store_get_check(call->store, id, true, &body);
    const Reply *reply =
        status == QORD_OK ? reply_new((Reply){MHD_HTTP_OK, MEDIA_JSON, buffer_text(&body), origin})
        : status == QORD_NOT_FOUND
            ? problem_new(MHD_HTTP_NOT_FOUND, "no check has the id \"%s\"", id)
            : call_store_failure();
    buffer_free(&body);
    return reply;
}

const Reply *handle_check(const Call *call) {
    return reply_with_check(call, call->request->capture, REPLY_FROM_STORE);
}

const Reply *handle_new_check(const Call *call) {
    uint8_t random[CHECK_ID_CHARS / 2];
    char id[CHECK_ID_CHARS + 1] = {0};
    if (getentropy(random, sizeof random) != 0)
        return problem_new(MHD_HTTP_INTERNAL_SERVER_ERROR, "the system gave no random bytes");
    base16_encode_update(id, sizeof random, random);

    QordSource source = call_source(call);
    CheckOutcome outcome = check_run(call->job, call->store, &source, id);
    if (outcome == CHECK_UNSTORED)
        return problem_busy("the check could not be stored; the daemon's log has the cause");
    return outcome == CHECK_RECORDED ? reply_with_check(call, id, REPLY_UNSTORED)
                                     : problem_of_job(call->job);
}
