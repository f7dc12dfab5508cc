#include "routes/call.h"

#define MEDIA_SV "text/plain; charset=utf-8"

const Reply *handle_sv(const Call *call) {
    const char *id = call->request->capture;
    const Reply *stored = call_stored(call, STORE_SV, id, MEDIA_SV);
    if (stored)
        return stored;

    const Reply *problem;
    QordEstimate *estimate = call_replay(call, &problem);
    if (!estimate)
        return problem;
    QordText sv;
    if (!qord_write_sv(call->job, estimate, &sv))
        return problem_of_job(call->job);
    ReplyOrigin origin = store_put_sv(call->store, id, sv) ? REPLY_COMPUTED : REPLY_UNSTORED;
    return call_reply_on(id, (Reply){MHD_HTTP_OK, MEDIA_SV, sv, origin});
}
