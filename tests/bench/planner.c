/* Times the requests in the files that it is given. For each it prints its name, the microseconds
 * of the plan alone, those from the request's bytes to the report's, and the arena's peak bytes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/job.h"

enum { LEAST_RUNS = 5 };
#define LEAST_TOTAL_US 3e5

typedef struct {
    double plan_us, whole_us;
    size_t peak_bytes;
} Cost;

static double processor_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static _Noreturn void give_up(const char *path, const char *cause) {
    fprintf(stderr, "%s: %s\n", path, cause);
    exit(EXIT_FAILURE);
}

static Cost run_once(const char *path, const QordSource *source) {
    double start = processor_us();
    QordJob *job = qord_job_new(NULL);
    if (!job)
        give_up(path, "out of memory");
    QordRequest *request = qord_read_request(job, source);
    double read = processor_us();
    QordEstimate *estimate = request ? qord_estimate(job, request) : NULL;
    double planned = processor_us();
    if (!estimate || !qord_write_report(job, estimate, &(QordText){0}))
        give_up(path, qord_job_error(job)->detail);
    size_t peak_bytes = job->arena.peak_bytes;
    qord_job_free(job);
    return (Cost){planned - read, processor_us() - start, peak_bytes};
}

static Cost measure(const char *path) {
    FILE *file = fopen(path, "r");
    char *body = NULL;
    /* JSON has no NUL, so this reads it all. */
    ssize_t length = file ? getdelim(&body, &(size_t){0}, '\0', file) : -1;
    if (length < 0)
        give_up(path, "cannot be read");
    fclose(file);
    Cost least = {INFINITY, INFINITY};
    double start = processor_us();
    for (int runs = 0; runs < LEAST_RUNS || processor_us() - start < LEAST_TOTAL_US; runs++) {
        Cost cost = run_once(path, &(QordSource){body, (size_t)length});
        least = (Cost){fmin(least.plan_us, cost.plan_us), fmin(least.whole_us, cost.whole_us),
                       cost.peak_bytes};
    }
    free(body);
    return least;
}

int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        Cost cost = measure(paths[i]);
        printf("%s\t%.1f\t%.1f\t%zu\n", paths[i], cost.plan_us, cost.whole_us, cost.peak_bytes);
    }
    return EXIT_SUCCESS;
}
