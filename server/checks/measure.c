#include "checks/measure.h"

bool refuse_store(Job *job) {
    return job_fail(job, QORD_INTERNAL,
                    "the database could not be read; the daemon's log has the cause");
}

json_t *measure_load(const Checker *checker, StoreItem item, const char *report_id) {
    Buffer text = {0};
    json_t *json = store_get(checker->store, item, report_id, &text) == QORD_OK
                       ? json_loadb(text.bytes, text.length, 0, NULL)
                       : NULL;
    buffer_free(&text);
    if (!json)
        refuse_store(checker->job);
    return json;
}

static QordFigures figures_of(const json_t *report) {
    return (QordFigures){
        .fits = json_is_true(json_object_get(report, "fits")),
        .lut = json_integer_value(json_object_get(report, "lut_estimated")),
        .ff = json_integer_value(json_object_get(report, "ff_estimated")),
        .dsp = json_integer_value(json_object_get(report, "dsp_estimated")),
        .uram = json_integer_value(json_object_get(report, "uram_estimated")),
        .latency_cycles = json_integer_value(json_object_get(report, "latency_cycles")),
        .interval_cycles = json_integer_value(json_object_get(report, "interval_cycles")),
        .bram_36k = number_of(report, "bram_36k_estimated"),
    };
}

static bool find_body(const Checker *checker, QordRequest *request, QordText *body) {
    Buffer stored = {0};
    if (store_get(checker->store, STORE_REPORT, qord_request_key(request)->report_id, &stored) ==
        QORD_OK) {
        *body =
            (QordText){job_copy_string(checker->job, buffer_text(&stored).bytes), stored.length};
        buffer_free(&stored);
        return body->bytes != NULL;
    }
    buffer_free(&stored);
    QordEstimate *estimate = qord_estimate(checker->job, request);
    return estimate && qord_write_report(checker->job, estimate, body);
}

bool measure_request(const Checker *checker, QordRequest *request, Measure *measure) {
    StoredReport *row = &measure->row;
    *row = (StoredReport){"estimate", qord_request_key(request), qord_estimator_version()};
    if (!qord_request_graph(checker->job, request, &row->graph) ||
        !qord_request_replay(checker->job, request, &row->replay) ||
        !find_body(checker, request, &row->body))
        return false;
    measure->report = json_loadb(row->body.bytes, row->body.length, 0, NULL);
    row->figures = figures_of(measure->report);
    return measure->report || refuse_store(checker->job);
}
