#include "check/baseline.h"

#include <string.h>

#include "codec/codec.h"
#include "codec/writer.h"

/* With the target of the replay `moved_to`, unless that is NULL. The caller releases the result. */
static json_t *estimate_again(Job *job, QordSource source, QordText recorded,
                              const QordText *moved_to, QordMeasure *measure) {
    json_t *replay = read_own_json(job, recorded);
    if (replay && moved_to) {
        json_t *other = read_own_json(job, *moved_to);
        put(job, replay, "target", json_incref(json_object_get(other, "target")));
        json_decref(other);
    }
    source.parameter_count = 0;
    QordRequest *request =
        job_failed(job) ? NULL : read_request(job, replay, &source, REQUEST_TO_ESTIMATE);
    json_decref(replay);
    return request ? measure_request(job, &source, request, measure) : NULL;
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

static bool says(const json_t *report, const char *key, const char *text) {
    return text_of(report, key) && strcmp(text_of(report, key), text) == 0;
}

static bool make_comparable(Job *job, const QordSource *source, const QordCheck *check,
                            QordText replay, json_t *notes, Baseline *baseline) {
    json_t *recorded = baseline->report;
    bool has_moved = !says(recorded, "target_name", check->target_name);
    if (!has_moved && says(recorded, "estimator_version", qord_estimator_version()))
        return true;
    QordMeasure *measure = JOB_NEW(job, QordMeasure, 1);
    if (!measure)
        return false;
    json_t *report =
        estimate_again(job, *source, replay, has_moved ? &check->measure.replay : NULL, measure);
    if (!report)
        return fall_back(job, notes);
    push(job, notes,
         json_sprintf("The baseline was recorded %s %s, and has been estimated again",
                      has_moved ? "for" : "by estimator",
                      text_of(recorded, has_moved ? "target_name" : "estimator_version")));
    json_decref(recorded);
    baseline->report = report;
    baseline->reestimate = measure;
    return true;
}

static json_t *describe(Job *job, const json_t *check, const Baseline *baseline) {
    const json_t *report = baseline->report;
    json_t *about =
        json_pack("{s:s, s:s, s:s, s:s, s:b}", "id", text_of(check, "id"), "commit",
                  text_of(check, "commit"), "branch", text_of(check, "branch"), "report_id",
                  text_of(report, "id"), "reestimated", baseline->reestimate != NULL);
    for (const Figure *figure = qord_check_figures; figure->name; figure++)
        put(job, about, figure->used, json_incref(json_object_get(report, figure->used)));
    return about;
}

bool baseline_read(Job *job, const QordSource *source, const QordCheck *check,
                   const QordBaseline *stored, json_t *notes, Baseline *baseline) {
    if (!stored) {
        push(job, notes,
             json_sprintf("There is no baseline: this design has no %spassing check on %s",
                          strcmp(check->baseline_branch, check->branch) == 0 ? "earlier " : "",
                          check->baseline_branch));
        return !job_failed(job);
    }
    json_t *verdict = read_own_json(job, stored->verdict);
    baseline->report = read_own_json(job, stored->report);
    if (!job_failed(job) && make_comparable(job, source, check, stored->replay, notes, baseline))
        baseline->about = describe(job, verdict, baseline);
    json_decref(verdict);
    return !job_failed(job);
}

void baseline_free(Baseline *baseline) {
    json_decref(baseline->about);
    json_decref(baseline->report);
}
