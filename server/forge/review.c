#include "forge/review.h"

#include <stdio.h>
#include <string.h>

#include "base/digest.h"
#include "checks/check.h"
#include "checks/manifest.h"
#include "codec/writer.h"
#include "forge/api.h"
#include "routes/call.h"
#include "store/checks.h"

enum {
    MOST_MANIFEST_BYTES = 1 << 20,
    /* An event may arrive before the API has its commit, and that looks like a missing file. */
    ATTEMPTS_AT_MISSING_MANIFEST = 3
};

typedef struct {
    Agent *agent;
    const Event *event;
    Job *job; /* holds the status's text; each design has a job of its own */
    CommitStatus status;
    int design_count, passed_count;
    ReviewResult result; /* REVIEW_DONE until something breaks off the attempt */
} Review;

static void break_off(Review *review, ReviewOutcome outcome, const char *what, const char *cause) {
    review->result.outcome = outcome;
    snprintf(review->result.cause, sizeof review->result.cause, "%s: %s", what, cause);
}

/* The status tells of the first design with the worst verdict. `check_id` may be NULL. */
static void add_verdict(Review *review, Verdict verdict, const char *description,
                        const char *check_id) {
    review->passed_count += verdict == VERDICT_PASS;
    if (review->status.description && verdict <= review->status.verdict)
        return;
    review->status = (CommitStatus){
        verdict, description,
        check_id ? url_of_check(review->job, review->agent->settings->public_url, check_id) : NULL};
}

static void add_check(Review *review, const Buffer *body) {
    json_t *check = json_loadb(body->bytes, body->length, 0, NULL);
    const char *reason = json_string_value(json_array_get(json_object_get(check, "reasons"), 0));
    if (check)
        add_verdict(review, reason ? VERDICT_FAIL : VERDICT_PASS,
                    job_format(review->job, "%s: %s%s", text_of(check, "design"),
                               reason ? reason : "passes on ",
                               reason ? "" : text_of(check, "target")),
                    text_of(check, "id"));
    else
        break_off(review, REVIEW_LATER, "a check", "it could not be read back");
    json_decref(check);
}

/* The repository's own mistakes are its commit's verdict, and ours are tried again. */
static void add_failure(Review *review, const char *path, const Job *job) {
    const QordError *error = qord_job_error(job);
    json_t *text = failure_json(path, error);
    if (!text || error->status == QORD_INTERNAL || error->status == QORD_CANCELLED)
        break_off(review, REVIEW_LATER, path, error->detail);
    else
        add_verdict(review, VERDICT_ERROR, job_copy_string(review->job, json_string_value(text)),
                    NULL);
    json_decref(text);
}

static void add_unfetched(Review *review, const char *path, const ApiReply *reply) {
    if (reply->outcome == API_LATER)
        break_off(review, REVIEW_LATER, path, reply->cause);
    else
        add_verdict(review, VERDICT_ERROR,
                    job_format(review->job, "%s: %s", path,
                               reply->outcome == API_MISSING ? "the commit has no such file"
                                                             : reply->cause),
                    NULL);
}

static Job *start_job(Review *review) {
    QordLimits limits = settings_job_limits(review->agent->settings);
    limits.cancel = &review->agent->is_stopping;
    Job *job = qord_job_new(&limits);
    if (!job)
        break_off(review, REVIEW_LATER, "a job", "out of memory");
    return job;
}

static bool run_check(Review *review, const json_t *manifest, const json_t *design, QordText file,
                      const char *id) {
    const Event *event = review->event;
    Job *job = start_job(review);
    if (!job)
        return false;
    CheckOutcome outcome = CHECK_REFUSED;
    json_t *body = manifest_check(job, manifest, design, file);
    if (body) {
        put(job, body, "project", json_string(event->repository));
        put(job, body, "branch", json_string(event->branch));
        put(job, body, "commit", json_string(event->commit));
        if (!text_of(body, "baseline_branch"))
            put(job, body, "baseline_branch", json_string(event->baseline_branch));
        Store *store = review->agent->store;
        Checker checker = {job, store, call_source(&(Call){&(Request){.body = file}, store})};
        outcome = check_run(&checker, body, id);
    }
    if (outcome == CHECK_REFUSED)
        add_failure(review, text_of(design, "file"), job);
    else if (outcome == CHECK_UNSTORED)
        break_off(review, REVIEW_LATER, text_of(design, "name"), "its check could not be stored");
    json_decref(body);
    qord_job_free(job);
    return outcome == CHECK_RECORDED;
}

static bool fetch_and_check(Review *review, const json_t *manifest, const json_t *design,
                            const char *id) {
    const char *path = text_of(design, "file");
    ApiReply file =
        api_fetch(review->agent, review->event, path, review->agent->settings->max_body_bytes);
    bool is_recorded =
        file.outcome == API_OK && run_check(review, manifest, design, buffer_text(&file.body), id);
    if (file.outcome != API_OK)
        add_unfetched(review, path, &file);
    buffer_free(&file.body);
    return is_recorded;
}

/* The check's id follows from the event, so a later attempt finds what an earlier one recorded. */
static void review_design(Review *review, const json_t *manifest, const json_t *design) {
    char id[QORD_HASH_CHARS + 1];
    Digest digest;
    digest_begin(&digest);
    digest_string(&digest, review->event->digest);
    digest_string(&digest, text_of(design, "name"));
    digest_finish(&digest, id);
    id[CHECK_ID_CHARS] = '\0';

    Buffer body = {0};
    QordStatus status = store_get_check(review->agent->store, id, false, &body);
    if (status == QORD_NOT_FOUND && fetch_and_check(review, manifest, design, id))
        status = store_get_check(review->agent->store, id, false, &body);
    if (status == QORD_OK)
        add_check(review, &body);
    else if (status != QORD_NOT_FOUND)
        break_off(review, REVIEW_LATER, text_of(design, "name"), "the database could not be read");
    buffer_free(&body);
}

static void review_manifest(Review *review, QordText text) {
    Job *job = start_job(review);
    json_t *manifest = job ? read_document(job, text.bytes, text.length) : NULL;
    const json_t *designs = json_object_get(manifest, "designs");
    if (manifest && manifest_verify(job, manifest))
        review->design_count = (int)json_array_size(designs);
    else if (job)
        add_failure(review, MANIFEST_NAME, job);
    qord_job_free(job);
    for (int i = 0; i < review->design_count && review->result.outcome == REVIEW_DONE; i++)
        review_design(review, manifest, json_array_get(designs, (size_t)i));
    json_decref(manifest);
}

static void post_status(Review *review) {
    CommitStatus status = review->status;
    if (review->design_count > 1 && !job_failed(review->job))
        status.description =
            status.verdict == VERDICT_PASS
                ? job_format(review->job, "All %d designs pass", review->design_count)
                : job_format(review->job, "%d of %d pass. %s", review->passed_count,
                             review->design_count, status.description);
    if (job_failed(review->job)) {
        break_off(review, REVIEW_LATER, "its status", qord_job_error(review->job)->detail);
        return;
    }
    ApiReply reply = api_post_status(review->agent, review->event, status);
    if (reply.outcome != API_OK)
        break_off(review, reply.outcome == API_LATER ? REVIEW_LATER : REVIEW_FAILED, "its status",
                  reply.cause);
}

ReviewResult review_commit(Agent *agent, const Event *event, int64_t attempts) {
    Review review = {agent, event, qord_job_new(NULL)};
    if (!review.job)
        return (ReviewResult){REVIEW_LATER, "out of memory"};
    ApiReply manifest = api_fetch(agent, event, MANIFEST_NAME, MOST_MANIFEST_BYTES);
    if (manifest.outcome == API_OK)
        review_manifest(&review, buffer_text(&manifest.body));
    else if (manifest.outcome == API_MISSING)
        break_off(&review, attempts < ATTEMPTS_AT_MISSING_MANIFEST ? REVIEW_LATER : REVIEW_FAILED,
                  MANIFEST_NAME, "there is none, or the token may not read it");
    else
        add_unfetched(&review, MANIFEST_NAME, &manifest);
    if (review.result.outcome == REVIEW_DONE)
        post_status(&review);
    buffer_free(&manifest.body);
    qord_job_free(review.job);
    return review.result;
}

ReviewResult review_give_up(Agent *agent, const Event *event) {
    api_post_status(agent, event,
                    (CommitStatus){VERDICT_ERROR, "The commit could not be checked. The daemon's "
                                                  "log has the cause."});
    return (ReviewResult){REVIEW_FAILED, "giving up; have the forge send the event again"};
}
