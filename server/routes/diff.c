#include <string.h>

#include "routes/call.h"

/* Returns the refusal, or NULL. */
static const Reply *fetch(const Call *call, const char *id, Buffer *report) {
    QordStatus status = store_get(call->store, STORE_REPORT, id, report);
    if (status == QORD_NOT_FOUND)
        return problem_new(MHD_HTTP_NOT_FOUND, "no report has the id \"%.128s\"", id);
    return status == QORD_OK ? NULL : call_store_failure();
}

const Reply *handle_diff(const Call *call) {
    const Request *request = call->request;
    if (request->parameter_count != 1 || strcmp(request->parameters[0].name, "against") != 0)
        return problem_new(MHD_HTTP_UNPROCESSABLE_CONTENT,
                           "a diff takes one parameter: `against`, the id of the earlier report");
    Buffer before = {0}, after = {0};
    QordText diff;
    const Reply *reply = fetch(call, request->capture, &after);
    if (!reply)
        reply = fetch(call, request->parameters[0].value, &before);
    if (!reply)
        reply = qord_write_diff(call->job, buffer_text(&before), buffer_text(&after), &diff)
                    ? reply_new((Reply){MHD_HTTP_OK, MEDIA_JSON, diff, REPLY_UNSTORED})
                    : problem_of_job(call->job);
    buffer_free(&before);
    buffer_free(&after);
    return reply;
}
