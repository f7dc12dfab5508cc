#include "hardware/units/reorder_reuse.h"

/* Of a loop that comes back to its offsets, for which the hardware has a bit each. */
enum { MOST_TABLED_TURNS = 1 << 13 };

static bool has_stride(const IndexLoop *loop, int64_t stride) {
    return loop->run_count == 1 && loop->runs->stride == stride;
}

/* Notes it if these loops, of runs, transpose or flip one block after another. */
static void describe_blocks(Reorder *reorder, const IndexLoop *loops, int count, int64_t length) {
    const IndexLoop *down = &loops[count - 1];
    int64_t run = reorder->run, block = down->count * run, columns = 0;
    int outer = count - 1;
    if (!has_stride(down, -run)) {
        if (!outer-- || !has_stride(&loops[outer], run))
            return;
        columns = loops[outer].count;
        block *= columns;
    }
    /* A block within a row takes less than any ring, which the planner does not allow for. */
    if ((columns && !has_stride(down, columns * run)) || outer > 1 ||
        (outer && !has_stride(loops, block)) || block < reorder->least_rows * length)
        return;
    reorder->block = block;
    reorder->columns = columns;
}

/* The count of a loop's different offsets, or 0 if they are too few to be evenly spaced. Unless
 * `finals` is NULL, it says of each turn whether no later one has its offset. */
static int64_t different_offsets(Job *job, const IndexLoop *loop, int64_t *finals) {
    int64_t unit = loop->extent ? loop_divisor(loop, loop->extent) : 1, count = 0;
    int64_t places = loop->extent / unit + 1;
    if (places > loop->count || (loop->run_count == 1 && !finals))
        return places > loop->count ? 0 : places;
    const int64_t *offsets = loop_offsets(job, loop);
    bool *is_seen = offsets ? JOB_NEW(job, bool, places) : NULL;
    for (int64_t i = loop->count - 1; is_seen && i >= 0; i--) {
        bool *own = &is_seen[offsets[i] / unit];
        if (finals)
            finals[i] = !*own;
        count += !*own;
        *own = true;
    }
    return count;
}

/* Whether its offsets are the first multiples of `unit`, in any order and each once or more. */
static bool is_digit(Job *job, const IndexLoop *loop, int64_t unit) {
    return loop->extent >= unit && loop_divisor(loop, unit) == unit &&
           different_offsets(job, loop, NULL) == loop->extent / unit + 1;
}

static bool never_falls(const IndexLoop *loop) {
    for (const IndexRun *run = loop->runs; run < loop->runs + loop->run_count; run++)
        if (run->stride < 0 ||
            (run > loop->runs && run->start < run_at(run[-1], run[-1].count - 1)))
            return false;
    return true;
}

/* The elements that the nest reads, where its loops, taken in some order, are the digits of their
 * index; else 0. It is in order if they are taken as they stand, and none falls. */
static int64_t elements_covered(Job *job, const IndexNest *nest, bool *is_in_order) {
    int64_t unit = 1;
    for (int before = nest->count;;) {
        int k = nest->count - 1;
        while (k >= 0 && !is_digit(job, &nest->loops[k], unit))
            k--;
        if (k < 0)
            return nest_largest(nest) - nest->start == unit - 1 ? unit : 0;
        *is_in_order &= k < before && never_falls(&nest->loops[k]);
        before = k;
        unit += nest->loops[k].extent;
    }
}

/* Sets each loop's `finals`, and gives the count of the steps in which all loops are at one. */
static int64_t describe_finals(Job *job, Reorder *reorder, const IndexNest *steps) {
    int64_t count = 1, tabled = 0;
    for (int k = 0; k < steps->count; k++) {
        const IndexLoop *loop = &steps->loops[k];
        int64_t different = different_offsets(job, loop, NULL), *finals = NULL;
        if (different < loop->count && ((tabled += loop->count) > MOST_TABLED_TURNS ||
                                        !(finals = JOB_RAW(job, int64_t, loop->count))))
            return 0;
        if (finals)
            different_offsets(job, loop, finals);
        reorder->loops[k].finals = finals;
        reorder->loops[k].tabled_turns = finals ? loop->count : 0;
        count *= different;
    }
    return count;
}

static bool is_final(const Reorder *reorder, const IndexNest *steps, int64_t step) {
    for (int k = steps->count - 1; k >= 0; step /= steps->loops[k--].count)
        if (reorder->loops[k].finals && !reorder->loops[k].finals[step % steps->loops[k].count])
            return false;
    return true;
}

void describe_reuse(Job *job, Reorder *reorder, const IndexNest *nest, const IndexNest *steps,
                    int64_t length) {
    bool has_run = nest->count && has_stride(&nest->loops[nest->count - 1], 1), is_in_order = true;
    int count = nest->count - has_run;
    int64_t each = reorder->taps * reorder->grain, held = 1, freed = 0;
    int64_t covered = elements_covered(job, nest, &is_in_order);
    bool repeats = covered < nest_count(nest);
    reorder->least_held_rows = reorder->least_rows;
    /* A ring does as well with repeats that are in order. Those within a step cannot be told. */
    if (count < 1 || !covered || nest->start % length || covered % length ||
        (repeats && (is_in_order || describe_finals(job, reorder, steps) * each != covered)))
        return;
    reorder->run = has_run ? nest->loops[count].count : 1;
    reorder->final_steps = (Polyline){job};
    for (int64_t i = 0, all = nest_count(steps); i < all && job_alive_after(job, 1); i++) {
        held = max_i64(held, reorder->step_rows[i] + reorder->span_rows - ceil_div(freed, length));
        if (repeats && !is_final(reorder, steps, i))
            continue;
        freed += each;
        polyline_push(&reorder->final_steps, 1, i, 0);
    }
    reorder->least_held_rows = min_i64(held, reorder->least_rows);
    if (!repeats)
        describe_blocks(reorder, nest->loops, count, length);
}
