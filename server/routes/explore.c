#include "routes/call.h"

const Reply *handle_explore(const Call *call) {
    QordSource source = call_source(call);
    QordExploration *exploration = qord_read_exploration(call->job, &source);
    if (!exploration)
        return problem_of_job(call->job);
    const QordKey *key = qord_exploration_key(exploration);
    const Reply *stored = call_stored(call, STORE_REPORT, key->report_id, MEDIA_JSON);
    if (stored)
        return stored;
    StoredReport report;
    if (!call_start_report(call, "explore", key, qord_exploration_request(exploration), &report) ||
        !qord_write_exploration(exploration, &report.body))
        return problem_of_job(call->job);
    return call_keep(call, &report);
}
