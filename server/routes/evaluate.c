#include "routes/call.h"

const Reply *handle_evaluate(const Call *call) {
    QordSource source = call_source(call);
    QordText outputs;
    if (!qord_evaluate(call->job, &source, &outputs))
        return problem_of_job(call->job);
    return reply_new((Reply){MHD_HTTP_OK, MEDIA_JSON, outputs});
}
