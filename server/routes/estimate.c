#include "routes/call.h"

static const Reply *estimate_and_store(const Call *call, QordRequest *request) {
    QordJob *job = call->job;
    StoredReport report = {qord_request_key(request), qord_estimator_version()};
    /* Spelling out the weights costs as much as reading them, so it is done once for a graph. */
    bool has_graph =
        store_get(call->store, STORE_GRAPH_PRESENCE, report.key->graph_hash, NULL) == QORD_OK;
    if ((!has_graph && !qord_request_graph(job, request, &report.graph)) ||
        !qord_request_replay(job, request, &report.replay))
        return problem_of_job(job);

    QordEstimate *estimate = qord_estimate(job, request);
    if (!estimate || !qord_write_report(job, estimate, &report.body))
        return problem_of_job(job);
    ReplyOrigin origin = store_put_report(call->store, &report) ? REPLY_COMPUTED : REPLY_UNSTORED;
    return reply_new((Reply){MHD_HTTP_OK, MEDIA_JSON, report.body, origin});
}

const Reply *handle_estimate(const Call *call) {
    QordSource source = call_source(call);
    QordRequest *request = qord_read_request(call->job, &source);
    if (!request)
        return problem_of_job(call->job);
    const Reply *stored =
        call_stored(call, STORE_REPORT, qord_request_key(request)->report_id, MEDIA_JSON);
    return stored ? stored : estimate_and_store(call, request);
}
