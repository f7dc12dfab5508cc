#include "checks/baseline.h"

#include <string.h>

#include "codec/codec.h"
#include "codec/writer.h"

static bool differs(const json_t *one, const json_t *other, const char *key) {
    return !json_equal(json_object_get(one, key), json_object_get(other, key));
}

/* With the target of `moved_to`, unless that is NULL. */
static bool estimate_again(const Checker *checker, const char *report_id, const Measure *moved_to,
                           Measure *measure) {
    json_t *replay = measure_load(checker, STORE_REPLAY, report_id);
    if (replay && moved_to) {
        json_t *other = json_loads(moved_to->row.replay.bytes, 0, NULL);
        put(checker->job, replay, "target", json_incref(json_object_get(other, "target")));
        json_decref(other);
    }
    QordSource source = checker->source;
    source.parameter_count = 0;
    QordRequest *request =
        replay ? read_request(checker->job, replay, &source, REQUEST_TO_ESTIMATE) : NULL;
    json_decref(replay);
    return request && measure_request(checker, request, measure);
}

/* A design that today's estimator refuses would otherwise block its branch for good, and to drop
 * the rule would let any growth through. */
static bool fall_back(Job *job, json_t *notes) {
    QordError error = job->error;
    if (error.status != QORD_INVALID && error.status != QORD_TOO_LARGE)
        return false;
    job->error = (QordError){0};
    push(job, notes,
         json_sprintf("The baseline could not be estimated again, so it is compared as it was "
                      "recorded: %s",
                      error.detail));
    return true;
}

static bool make_comparable(const Checker *checker, const Measure *current, json_t *notes,
                            Baseline *baseline) {
    const json_t *recorded = baseline->measure.report;
    bool has_moved = differs(recorded, current->report, "target_name");
    if (!has_moved && !differs(recorded, current->report, "estimator_version"))
        return true;
    /* Should the two estimates not fit one deadline, the next try has only the second to make. */
    store_put_report(checker->store, &current->row);
    Measure again = {0};
    if (!estimate_again(checker, text_of(recorded, "id"), has_moved ? current : NULL, &again))
        return fall_back(checker->job, notes);
    push(checker->job, notes,
         json_sprintf("The baseline was recorded %s %s, and has been estimated again",
                      has_moved ? "for" : "by estimator",
                      text_of(recorded, has_moved ? "target_name" : "estimator_version")));
    json_decref(baseline->measure.report);
    baseline->measure = again;
    baseline->is_reestimated = true;
    return true;
}

static json_t *describe(Job *job, const json_t *check, const Baseline *baseline) {
    const json_t *report = baseline->measure.report;
    json_t *about =
        json_pack("{s:s, s:s, s:s, s:s, s:b}", "id", text_of(check, "id"), "commit",
                  text_of(check, "commit"), "branch", text_of(check, "branch"), "report_id",
                  text_of(report, "id"), "reestimated", baseline->is_reestimated);
    for (const Figure *figure = check_figures; figure->name; figure++)
        put(job, about, figure->used, json_incref(json_object_get(report, figure->used)));
    return about;
}

bool baseline_find(const Checker *checker, const CheckSubject *subject, const char *branch,
                   const Measure *current, json_t *notes, Baseline *baseline) {
    Buffer body = {0};
    QordStatus status = store_find_baseline(checker->store, subject, branch,
                                            text_of(current->report, "target_name"), &body);
    json_t *check = status == QORD_OK ? json_loadb(body.bytes, body.length, 0, NULL) : NULL;
    buffer_free(&body);
    if (status == QORD_NOT_FOUND) {
        push(checker->job, notes,
             json_sprintf("There is no baseline: this design has no %spassing check on %s",
                          strcmp(branch, subject->branch) == 0 ? "earlier " : "", branch));
        return true;
    }
    if (!check)
        return refuse_store(checker->job);
    baseline->measure.report = measure_load(checker, STORE_REPORT, text_of(check, "report_id"));
    if (baseline->measure.report && make_comparable(checker, current, notes, baseline))
        baseline->about = describe(checker->job, check, baseline);
    json_decref(check);
    return !job_failed(checker->job);
}

void baseline_free(Baseline *baseline) {
    json_decref(baseline->about);
    json_decref(baseline->measure.report);
}
