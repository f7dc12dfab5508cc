#include "checks/check.h"

#include <time.h>

#include "checks/baseline.h"
#include "codec/codec.h"
#include "codec/writer.h"

typedef struct {
    CheckSubject subject;
    const char *baseline_branch;
    json_t *rules; /* the document's; may be NULL */
    QordRequest *request;
} Order;

/* With a NULL fallback the field is required. */
static const char *read_text(Job *job, json_t *document, const char *key, const char *fallback) {
    Field field = field_of(document, NULL, key);
    return !field.json && fallback ? fallback : read_name(job, &field);
}

static bool read_order(const Checker *checker, json_t *document, Order *order) {
    static const char *const keys[] = {"project", "design", "branch",          "commit",
                                       "request", "rules",  "baseline_branch", NULL};
    Job *job = checker->job;
    Field rules = field_of(document, NULL, "rules"), request = field_of(document, NULL, "request");
    if (!json_is_object(document))
        return job_refuse(job, NULL,
                          "a check is an object with `project`, `branch`, `commit` and `request`");
    check_keys(job, document, NULL, keys, NULL);
    order->subject.project = read_text(job, document, "project", NULL);
    order->subject.branch = read_text(job, document, "branch", NULL);
    order->subject.commit = read_text(job, document, "commit", NULL);
    order->baseline_branch = read_text(job, document, "baseline_branch", "main");
    order->rules = rules.json;
    if (job_failed(job) || !rules_verify(job, &rules))
        return false;
    if (!json_is_object(request.json))
        return refuse_field(job, &request, "a body for /estimate");
    order->request = read_request(job, request.json, &checker->source, REQUEST_TO_ESTIMATE);
    if (!order->request) {
        nest_error(job, "request");
        return false;
    }
    order->subject.design =
        read_text(job, document, "design", qord_request_key(order->request)->graph_name);
    return !job_failed(job);
}

static json_t *now_json(void) {
    char text[sizeof "2000-01-01T00:00:00Z"] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){time(NULL)}, &parts))
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return json_string(text);
}

static json_t *describe(const Order *order, const char *id, const json_t *report) {
    const CheckSubject *subject = &order->subject;
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:o, s:s, s:s, s:s, s:o, s:[]}", "id", id,
                     "project", subject->project, "design", subject->design, "branch",
                     subject->branch, "commit", subject->commit, "created_at", now_json(),
                     "report_id", text_of(report, "id"), "target", text_of(report, "target_name"),
                     "baseline_branch", order->baseline_branch, "rules",
                     order->rules ? json_incref(order->rules) : json_object(), "notes");
}

static CheckOutcome record(const Checker *checker, const Order *order, const Measure *current,
                           const Baseline *baseline, json_t *check) {
    QordText body;
    put(checker->job, check, "baseline",
        baseline->about ? json_incref(baseline->about) : json_null());
    rules_apply(checker->job, order->rules, current->report, baseline->measure.report, check);
    if (!write_document(checker->job, json_incref(check), SHORT_REALS | JSON_COMPACT, &body))
        return CHECK_REFUSED;
    StoredCheck row = {
        .id = text_of(check, "id"),
        .subject = order->subject,
        .target = text_of(check, "target"),
        .status = text_of(check, "status"),
        .created_at = text_of(check, "created_at"),
        .body = body.bytes,
        .report = &current->row,
        .baseline_report_id = text_of(baseline->about, "report_id"),
        .baseline_report = baseline->is_reestimated ? &baseline->measure.row : NULL,
    };
    return store_put_check(checker->store, &row) ? CHECK_RECORDED : CHECK_UNSTORED;
}

CheckOutcome check_run(const Checker *checker, json_t *document, const char *id) {
    Order order = {0};
    Measure current = {0};
    Baseline baseline = {0};
    CheckOutcome outcome = CHECK_REFUSED;
    if (!read_order(checker, document, &order))
        return outcome;
    if (!measure_request(checker, order.request, &current)) {
        nest_error(checker->job, "request");
        return outcome;
    }
    json_t *check = describe(&order, id, current.report);
    if (baseline_find(checker, &order.subject, order.baseline_branch, &current,
                      json_object_get(check, "notes"), &baseline))
        outcome = record(checker, &order, &current, &baseline, check);
    json_decref(check);
    baseline_free(&baseline);
    json_decref(current.report);
    return outcome;
}
