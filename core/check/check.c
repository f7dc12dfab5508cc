/* A body of POST /checks, and its verdict. */
#include "check/baseline.h"
#include "codec/codec.h"
#include "codec/writer.h"

/* With a NULL fallback the field is required. */
static const char *read_text(Job *job, json_t *document, const char *key, const char *fallback) {
    Field field = field_of(document, NULL, key);
    return !field.json && fallback ? fallback : read_name(job, &field);
}

/* All but the design, which may be named by the request. */
static bool read_fields(Job *job, json_t *document, QordCheck *check) {
    static const char *const keys[] = {"project", "design", "branch",          "commit",
                                       "request", "rules",  "baseline_branch", NULL};
    Field rules = field_of(document, NULL, "rules"), request = field_of(document, NULL, "request");
    if (!json_is_object(document))
        return job_refuse(job, NULL,
                          "a check is an object with `project`, `branch`, `commit` and `request`");
    check_keys(job, document, NULL, keys, NULL);
    check->project = read_text(job, document, "project", NULL);
    check->branch = read_text(job, document, "branch", NULL);
    check->commit = read_text(job, document, "commit", NULL);
    check->baseline_branch = read_text(job, document, "baseline_branch", "main");
    return !job_failed(job) && rules_verify(job, &rules) &&
           (json_is_object(request.json) || refuse_field(job, &request, "a body for /estimate")) &&
           write_document(job, rules.json ? json_incref(rules.json) : json_object(), EXACT_REALS,
                          &check->rules);
}

static QordRequest *read_check(Job *job, const QordSource *source, json_t *document,
                               QordCheck *check) {
    if (!read_fields(job, document, check))
        return NULL;
    QordRequest *request =
        read_request(job, json_object_get(document, "request"), source, REQUEST_TO_ESTIMATE);
    if (!request) {
        nest_error(job, "request");
        return NULL;
    }
    check->design = read_text(job, document, "design", qord_request_key(request)->graph_name);
    return job_failed(job) ? NULL : request;
}

bool qord_start_check(QordJob *job, const QordSource *source, QordCheck *check) {
    json_t *document = read_document(job, source->body, source->body_length);
    QordRequest *request = document ? read_check(job, source, document, check) : NULL;
    json_decref(document);
    if (!request)
        return false;
    json_t *report = measure_request(job, source, request, &check->measure);
    if (report)
        check->target_name = job_format(job, "%s", text_of(report, "target_name"));
    else
        nest_error(job, "request");
    json_decref(report);
    return !job_failed(job);
}

static void decide(Job *job, const QordCheck *check, const Baseline *baseline, json_t *reply,
                   QordVerdict *verdict) {
    json_t *report = read_own_json(job, check->measure.report);
    put(job, reply, "baseline", baseline->about ? json_incref(baseline->about) : json_null());
    if (!job_failed(job))
        rules_apply(job, json_object_get(reply, "rules"), report, baseline->report, reply);
    json_decref(report);
    if (job_failed(job))
        return;
    *verdict = (QordVerdict){.status = job_copy_string(job, text_of(reply, "status")),
                             .reestimate = baseline->reestimate};
    if (baseline->about)
        verdict->baseline_report_id = job_copy_string(job, text_of(baseline->about, "report_id"));
    write_document(job, json_incref(reply), SHORT_REALS | JSON_COMPACT, &verdict->json);
}

bool qord_judge_check(QordJob *job, const QordSource *source, const QordCheck *check,
                      const QordBaseline *stored, const char *id, const char *created_at,
                      QordVerdict *verdict) {
    Baseline baseline = {0};
    json_t *reply = json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s}", "id", id, "project",
                              check->project, "design", check->design, "branch", check->branch,
                              "commit", check->commit, "created_at", created_at, "report_id",
                              check->measure.key->report_id, "target", check->target_name,
                              "baseline_branch", check->baseline_branch);
    put(job, reply, "rules", read_own_json(job, check->rules));
    put(job, reply, "notes", json_array());
    if (!job_failed(job) &&
        baseline_read(job, source, check, stored, json_object_get(reply, "notes"), &baseline))
        decide(job, check, &baseline, reply, verdict);
    baseline_free(&baseline);
    json_decref(reply);
    return !job_failed(job);
}
