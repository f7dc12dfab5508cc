/* A sequence of indices as a nest of loops: each index is `start` plus one offset of every loop.
 * It says where each element of a transposed, sliced, repeated or gathered tensor comes from.
 *
 * A nest is kept in one form. No loop has a single turn, each one's least offset is 0, and evenly
 * spaced loops are merged where they can be. */
#ifndef QORD_BASE_INDEX_NEST_H
#define QORD_BASE_INDEX_NEST_H

#include "base/job.h"

/* A tensor has under 2^31 elements, and a loop at least two turns. */
enum { NEST_MAX_LOOPS = 32 };

/* Evenly spaced offsets. */
typedef struct {
    int64_t count, start, stride;
} IndexRun;

typedef struct {
    const IndexRun *runs; /* one after another */
    int64_t run_count;
    int64_t count, extent; /* its turns, and its largest offset */
} IndexLoop;

/* When zeroed, it is the one index 0. */
typedef struct {
    int64_t start;
    int count;
    IndexLoop loops[NEST_MAX_LOOPS]; /* outermost first */
} IndexNest;

/* Each adds an innermost loop. The caller keeps the number of indices within a tensor's limit. */
void nest_push(Job *job, IndexNest *nest, int64_t count, int64_t stride);
void nest_push_runs(Job *job, IndexNest *nest, const IndexRun *runs, int64_t run_count);
/* Offsets that repeat a pattern at even distances become two loops or more. */
void nest_push_offsets(Job *job, IndexNest *nest, const int64_t *offsets, int64_t count);

int64_t nest_count(const IndexNest *nest);
/* Of all its loops. */
int64_t nest_run_count(const IndexNest *nest);
int64_t nest_largest(const IndexNest *nest);
/* Its index number `at`. */
int64_t nest_at(const IndexNest *nest, int64_t at);
/* Whether it counts from 0 to `count` - 1. */
bool nest_is_plain(const IndexNest *nest, int64_t count);
/* to[i] = from[the nest's index i], for elements of `size` bytes. */
void nest_gather(Job *job, const IndexNest *nest, const void *from, size_t size, void *to);
/* Every index in turn. NULL once the job has failed. */
int64_t *nest_indices(Job *job, const IndexNest *nest);

/* Loops by themselves. Where memory runs out, a loop has one turn, and offsets are NULL. */
IndexLoop loop_even(Job *job, int64_t count, int64_t stride);
/* Each offset `times` as far, and divided by `over`, which must leave it whole. */
IndexLoop loop_scaled(Job *job, const IndexLoop *loop, int64_t times, int64_t over);
int64_t *loop_offsets(Job *job, const IndexLoop *loop);
/* The largest divisor of `whole` that divides every offset. */
int64_t loop_divisor(const IndexLoop *loop, int64_t whole);

#endif
