#include "base/index_nest.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

/* Longer patterns are not looked for, which keeps the search linear. */
enum { LONGEST_PATTERN = 256 };

static int64_t run_end(const IndexRun *run) {
    return run->start + (run->count - 1) * run->stride;
}

/* Joins two evenly spaced loops where the outer one carries on as the inner one ends. */
static void merge_innermost(IndexNest *nest, IndexRun *inner) {
    IndexLoop *outer = &nest->loops[nest->count - 2];
    if (outer->run_count > 1 || outer->runs->stride != inner->count * inner->stride)
        return;
    inner->count *= outer->count;
    inner->start += outer->runs->start;
    *outer = (IndexLoop){inner, 1, inner->count, outer->extent + outer[1].extent};
    nest->count--;
}

void nest_push_runs(Job *job, IndexNest *nest, const IndexRun *runs, int64_t run_count) {
    IndexRun *kept = job_failed(job) ? NULL : JOB_RAW(job, IndexRun, run_count);
    IndexLoop loop = {kept, run_count};
    int64_t least = INT64_MAX;
    if (!kept)
        return;
    for (int64_t i = 0; i < run_count; i++)
        least = min_i64(least, min_i64(runs[i].start, run_end(&runs[i])));
    for (int64_t i = 0; i < run_count; i++) {
        kept[i] = (IndexRun){runs[i].count, runs[i].start - least,
                             runs[i].count > 1 ? runs[i].stride : 0};
        loop.count += kept[i].count;
        loop.extent = max_i64(loop.extent, max_i64(kept[i].start, run_end(&kept[i])));
    }
    nest->start += least;
    if (loop.count == 1)
        return;
    nest->loops[nest->count++] = loop;
    if (nest->count > 1 && run_count == 1)
        merge_innermost(nest, kept);
}

void nest_push(Job *job, IndexNest *nest, int64_t count, int64_t stride) {
    nest_push_runs(job, nest, &(IndexRun){count, 0, stride}, 1);
}

/* Whether every block of that many offsets has the shape of the first. */
static bool has_pattern(Job *job, const int64_t *offsets, int64_t count, int64_t length) {
    int64_t i = length;
    while (i < count && offsets[i] - offsets[i - i % length] == offsets[i % length] - offsets[0])
        i++;
    return job_alive_after(job, i) && i == count;
}

/* As few runs as hold the offsets, each as long as it can be. */
static int64_t find_runs(const int64_t *offsets, int64_t count, IndexRun *runs) {
    int64_t found = 0;
    for (int64_t first = 0, end; first < count; first = end, found++) {
        int64_t stride = first + 1 < count ? offsets[first + 1] - offsets[first] : 0;
        for (end = first + 1; end < count && offsets[end] - offsets[end - 1] == stride;)
            end++;
        if (runs)
            runs[found] = (IndexRun){end - first, offsets[first], stride};
    }
    return found;
}

static void push_pattern(Job *job, IndexNest *nest, const int64_t *offsets, int64_t count,
                         int64_t length) {
    int64_t *firsts = JOB_RAW(job, int64_t, count / length);
    for (int64_t i = 0; firsts && i < count / length; i++)
        firsts[i] = offsets[i * length] - offsets[0];
    nest_push_offsets(job, nest, firsts, count / length);
    nest_push_offsets(job, nest, offsets, length);
}

void nest_push_offsets(Job *job, IndexNest *nest, const int64_t *offsets, int64_t count) {
    if (job_failed(job))
        return;
    int64_t run_count = find_runs(offsets, count, NULL);
    for (int64_t length = 2; run_count > 1 && length <= min_i64(count / 2, LONGEST_PATTERN);
         length++) {
        if (count % length == 0 && has_pattern(job, offsets, count, length)) {
            push_pattern(job, nest, offsets, count, length);
            return;
        }
    }
    IndexRun *runs = JOB_RAW(job, IndexRun, run_count);
    if (runs)
        nest_push_runs(job, nest, runs, find_runs(offsets, count, runs));
}

int64_t nest_count(const IndexNest *nest) {
    int64_t count = 1;
    for (int i = 0; i < nest->count; i++)
        count *= nest->loops[i].count;
    return count;
}

int64_t nest_run_count(const IndexNest *nest) {
    int64_t count = 0;
    for (int k = 0; k < nest->count; k++)
        count += nest->loops[k].run_count;
    return count;
}

int64_t nest_largest(const IndexNest *nest) {
    int64_t largest = nest->start;
    for (int i = 0; i < nest->count; i++)
        largest += nest->loops[i].extent;
    return largest;
}

int64_t nest_at(const IndexNest *nest, int64_t at) {
    int64_t index = nest->start;
    for (int k = nest->count - 1; k >= 0; at = div_i64(at, nest->loops[k--].count)) {
        const IndexRun *run = nest->loops[k].runs;
        int64_t turn = mod_i64(at, nest->loops[k].count);
        for (; turn >= run->count; run++)
            turn -= run->count;
        index += run->start + turn * run->stride;
    }
    return index;
}

bool nest_is_plain(const IndexNest *nest, int64_t count) {
    const IndexLoop *loop = nest->loops;
    return nest->start == 0 && nest_count(nest) == count &&
           (nest->count == 0 ||
            (nest->count == 1 && loop->run_count == 1 && loop->runs->stride == 1));
}

typedef struct {
    Job *job;
    const IndexNest *nest;
    const char *from; /* NULL for the indices themselves */
    size_t size;
    char *to;
} Gathering;

static void gather_from(Gathering *gathering, int depth, int64_t index) {
    size_t size = gathering->size;
    if (depth == gathering->nest->count) {
        memcpy(gathering->to,
               gathering->from ? gathering->from + (size_t)index * size : (const char *)&index,
               size);
        gathering->to += size;
        return;
    }
    const IndexLoop *loop = &gathering->nest->loops[depth];
    for (const IndexRun *run = loop->runs; run < loop->runs + loop->run_count; run++)
        for (int64_t i = 0; i < run->count && job_alive_after(gathering->job, 1); i++)
            gather_from(gathering, depth + 1, index + run->start + i * run->stride);
}

void nest_gather(Job *job, const IndexNest *nest, const void *from, size_t size, void *to) {
    gather_from(&(Gathering){job, nest, from, size, to}, 0, nest->start);
}

int64_t *nest_indices(Job *job, const IndexNest *nest) {
    int64_t *indices = job_failed(job) ? NULL : JOB_RAW(job, int64_t, nest_count(nest));
    if (indices)
        nest_gather(job, nest, NULL, sizeof *indices, indices);
    return job_failed(job) ? NULL : indices;
}

IndexLoop loop_even(Job *job, int64_t count, int64_t stride) {
    IndexNest alone = {0};
    nest_push(job, &alone, count, stride);
    return alone.count ? alone.loops[0] : (IndexLoop){.count = 1};
}

IndexLoop loop_scaled(Job *job, const IndexLoop *loop, int64_t times, int64_t over) {
    IndexRun *runs = JOB_RAW(job, IndexRun, loop->run_count);
    for (int64_t i = 0; runs && i < loop->run_count; i++)
        runs[i] = (IndexRun){loop->runs[i].count, loop->runs[i].start * times / over,
                             loop->runs[i].stride * times / over};
    return runs ? (IndexLoop){runs, loop->run_count, loop->count, loop->extent * times / over}
                : (IndexLoop){.count = 1};
}

int64_t *loop_offsets(Job *job, const IndexLoop *loop) {
    return nest_indices(job, &(IndexNest){0, 1, {*loop}});
}

int64_t loop_divisor(const IndexLoop *loop, int64_t whole) {
    for (const IndexRun *run = loop->runs; run < loop->runs + loop->run_count; run++)
        whole = gcd_i64(gcd_i64(whole, run->start), llabs(run->stride));
    return whole;
}
