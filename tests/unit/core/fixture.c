#include "fixture.h"

#include <string.h>

int begin_job(void **state) {
    *state = qord_job_new(NULL);
    return *state == NULL;
}

int end_job(void **state) {
    qord_job_free(*state);
    return 0;
}

Job *renew_job(void **state) {
    end_job(state);
    assert_int_equal(begin_job(state), 0);
    return *state;
}

QordSource source_of(Job *job, const char *text) {
    char *json = job_copy_string(job, text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return (QordSource){json, strlen(text)};
}

static Request *read_formatted(Job *job, const char *format, va_list list) {
    QordSource source = source_of(job, job_vformat(job, format, list));
    return qord_read_request(job, &source);
}

Request *request_of(Job *job, const char *format, ...) {
    va_list list;
    va_start(list, format);
    Request *request = read_formatted(job, format, list);
    va_end(list);
    return request;
}

Estimate *estimate_of(Job *job, const char *format, ...) {
    va_list list;
    va_start(list, format);
    Request *request = read_formatted(job, format, list);
    va_end(list);
    Estimate *estimate = request ? qord_estimate(job, request) : NULL;
    assert_string_equal(job->error.detail, "");
    return estimate;
}

const NodeFigures *figures_of(const Estimate *estimate, const char *id) {
    return &estimate->report.nodes[graph_find(&estimate->request->graph, id)->index];
}

/* Knuth's MMIX generator. */
int draw(uint64_t *seed, int least, int most) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return least + (int)((*seed >> 33) % (uint64_t)(most - least + 1));
}
