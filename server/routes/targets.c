#include "routes/route.h"

const Reply *handle_targets(const Call *call) {
    QordText targets;
    if (!qord_write_targets(call->job, &targets))
        return problem_of_job(call->job);
    return reply_new((Reply){MHD_HTTP_OK, MEDIA_JSON, targets});
}
