#include "hardware/units/reorder_walk.h"

#include <stdlib.h>

#include "hardware/units/reorder_reuse.h"

/* Taps that are not evenly spaced come from a table. */
enum { MOST_TABLED_TAPS = 1024 };

/* Unlike nest_push_runs, these keep loops apart that could be merged. */
static void append(IndexNest *nest, IndexLoop loop) {
    if (loop.count > 1)
        nest->loops[nest->count++] = loop;
}

static bool is_contiguous(const IndexNest *nest, int k) {
    const IndexLoop *loop = &nest->loops[k];
    return k == nest->count - 1 && loop->run_count == 1 && loop->runs->stride == 1;
}

static int64_t grain_of(const IndexNest *nest, int64_t grain) {
    if (!nest->count || !is_contiguous(nest, nest->count - 1))
        return 1;
    for (int k = 0; k < nest->count - 1; k++)
        grain = loop_divisor(&nest->loops[k], grain);
    return gcd_i64(gcd_i64(grain, nest->start), nest->loops[nest->count - 1].count);
}

bool loop_moves_down(const IndexLoop *loop, int64_t row) {
    return loop->extent > 0 && loop_divisor(loop, row) == row;
}

/* In grains, with rows of `row` grains. An even loop that runs on from row to row is cut in two. */
static IndexNest cut_at_rows(Job *job, const IndexNest *nest, int64_t grain, int64_t row) {
    IndexNest cut = {nest->start / grain};
    for (int k = 0; k < nest->count; k++) {
        IndexLoop loop = is_contiguous(nest, k) ? loop_even(job, nest->loops[k].count / grain, 1)
                                                : loop_scaled(job, &nest->loops[k], 1, grain);
        int64_t stride = loop.run_count == 1 ? loop.runs->stride : 0;
        int64_t turns = row / gcd_i64(row, llabs(stride));
        if (stride && loop.count % turns == 0) {
            append(&cut, loop_even(job, loop.count / turns, stride * turns));
            loop = loop_even(job, turns, stride);
        }
        append(&cut, loop);
    }
    return cut;
}

/* Whether the loops that move within a row never leave it. */
static bool keeps_to_rows(const IndexNest *nest, int64_t row) {
    int64_t column = nest->start % row;
    for (int k = 0; k < nest->count; k++)
        column += loop_moves_down(&nest->loops[k], row) ? 0 : nest->loops[k].extent;
    return column < row;
}

RowNest nest_by_rows(Job *job, const IndexNest *nest, int64_t row_length, int64_t length) {
    int64_t grain = grain_of(nest, gcd_i64(row_length, length)), row = row_length / grain;
    IndexNest cut = cut_at_rows(job, nest, grain, row);
    return (RowNest){cut, grain, keeps_to_rows(&cut, row) ? row : 1};
}

/* Moves up to `most` turns of the innermost loops from `steps` to the taps. A step holds every row
 * that it reads, so it reads several only while there would be more than `enough_steps`. */
static IndexNest take_taps(Job *job, IndexNest *steps, int64_t row, int64_t most,
                           int64_t enough_steps) {
    IndexLoop taken[NEST_MAX_LOOPS];
    IndexNest taps = {0};
    int count = 0;
    for (int64_t total = 1; steps->count && !job_failed(job);) {
        IndexLoop loop = steps->loops[steps->count - 1];
        int64_t turns = gcd_i64(most / total, loop.count);
        bool is_even = loop.run_count == 1;
        if (turns == 1 || (turns < loop.count && !is_even) ||
            (total * turns > MOST_TABLED_TAPS && (count || !is_even)) ||
            (loop_moves_down(&loop, row) && nest_count(steps) <= enough_steps))
            break;
        steps->count--;
        if (is_even)
            append(steps, loop_even(job, loop.count / turns, loop.runs->stride * turns));
        taken[count++] = is_even ? loop_even(job, turns, loop.runs->stride) : loop;
        total *= turns;
    }
    while (count)
        append(&taps, taken[--count]);
    return taps;
}

static void describe_taps(Job *job, Reorder *reorder, IndexNest taps, int64_t column, int64_t row) {
    taps.start = column;
    reorder->taps = nest_count(&taps);
    reorder->span_rows = nest_largest(&taps) / row + 1;
    if (taps.count == 1 && taps.loops->run_count == 1) {
        reorder->tap_stride = taps.loops->runs->stride;
        taps = (IndexNest){column + taps.loops->runs->start};
    }
    reorder->tap_entries = nest_count(&taps);
    reorder->tap_offsets = nest_indices(job, &taps);
}

/* One turn of a loop, as rtl/qord_walk.sv gives it. `row` and `keep` are 0 in a loop across. */
typedef struct {
    int64_t offset, row, keep;
    bool holds;
} Turn;

/* `inside` is how many rows further the loops within this one move. */
static Turn *turns_of(Job *job, IndexLoop loop, int64_t row, int64_t inside) {
    bool is_down = loop_moves_down(&loop, row);
    const int64_t *offsets = loop_offsets(job, &loop);
    Turn *turns = offsets ? JOB_RAW(job, Turn, loop.count) : NULL;
    int64_t later = INT64_MAX;
    for (int64_t i = loop.count - 1; turns && i >= 0; i--) {
        int64_t own = is_down ? offsets[i] / row : 0;
        turns[i] =
            (Turn){is_down ? own : offsets[i], own, min_i64(own, later), later < own + inside};
        later = turns[i].keep;
    }
    return turns;
}

static int64_t turns_in(Stretch stretch) {
    return stretch.run.count * stretch.dwell;
}

static int64_t dwell_of(const Turn *turns, int64_t count) {
    int64_t dwell = 1;
    while (dwell < count && turns[dwell].offset == turns->offset)
        dwell++;
    return dwell;
}

/* The longest with that dwell from the first of these turns. Of each offset's turns, all but the
 * last hold anyway, and the loop's last turn never does. */
static Stretch stretch_with(const Turn *turns, int64_t count, int64_t dwell) {
    Stretch stretch = {{1, turns->offset},
                       dwell,
                       turns->keep,
                       turns->keep == turns->offset,
                       turns[dwell - 1].holds};
    bool is_level = true;
    for (int64_t i = dwell; i + dwell <= count && dwell_of(turns + i, dwell) == dwell; i += dwell) {
        int64_t stride = turns[i].offset - turns[i - 1].offset;
        bool follows = stretch.follows && turns[i].keep == turns[i].offset;
        is_level = is_level && turns[i].keep == stretch.keep;
        if ((i > dwell && stride != stretch.run.stride) || !(follows || is_level) ||
            (turns[i + dwell - 1].holds != stretch.holds && i + dwell < count))
            break;
        stretch.run = (IndexRun){stretch.run.count + 1, turns->offset, stride};
        stretch.follows = follows;
    }
    return stretch;
}

static Stretch stretch_of(const Turn *turns, int64_t count) {
    Stretch plain = stretch_with(turns, count, 1);
    Stretch slow = stretch_with(turns, count, dwell_of(turns, count));
    return slow.run.count > 1 && turns_in(slow) > turns_in(plain) ? slow : plain;
}

static void describe_loop(Job *job, ReorderLoop *loop, const Turn *turns, int64_t count) {
    for (int64_t i = 0; i < count; i += turns_in(stretch_of(turns + i, count - i)))
        loop->stretch_count++;
    Stretch *stretches = JOB_RAW(job, Stretch, loop->stretch_count);
    loop->stretches = stretches;
    for (int64_t i = 0; stretches && i < count; i += turns_in(*stretches++)) {
        *stretches = stretch_of(turns + i, count - i);
        loop->longest_stretch = max_i64(loop->longest_stretch, stretches->run.count);
        loop->longest_dwell = max_i64(loop->longest_dwell, stretches->dwell);
    }
}

/* Repeats the `done` steps of the loops inside for each turn of one more, last turn first. */
static void spread_steps(Job *job, const Turn *turns, int64_t count, int64_t done, int32_t *rows,
                         int32_t *oldest) {
    for (int64_t turn = count - 1; turn >= 0 && job_alive_after(job, done); turn--) {
        for (int64_t i = 0; i < done; i++) {
            rows[turn * done + i] = (int32_t)(turns[turn].row + rows[i]);
            oldest[turn * done + i] =
                (int32_t)(turns[turn].keep + (turns[turn].holds ? 0 : oldest[i]));
        }
    }
}

static void describe_steps(Job *job, Reorder *reorder, IndexNest steps, int64_t row) {
    static const IndexRun once = {1};
    int64_t count = nest_count(&steps), done = 1, inside = 0;
    int32_t *rows = JOB_NEW(job, int32_t, count), *oldest = JOB_NEW(job, int32_t, count);
    if (!steps.count)
        steps.loops[steps.count++] = (IndexLoop){&once, 1, 1};
    reorder->loop_count = steps.count;
    for (int k = steps.count - 1; k >= 0; k--) {
        IndexLoop loop = steps.loops[k];
        const Turn *turns = turns_of(job, loop, row, inside);
        if (!turns)
            return;
        bool is_down = loop_moves_down(&loop, row);
        reorder->loops[k] =
            (ReorderLoop){!is_down && loop.extent > 0, is_down ? loop.extent / row : loop.extent};
        describe_loop(job, &reorder->loops[k], turns, loop.count);
        spread_steps(job, turns, loop.count, done, rows, oldest);
        done *= loop.count;
        inside += is_down ? loop.extent / row : 0;
    }
    reorder->step_rows = rows;
    reorder->oldest_rows = oldest;
    reorder->kept_rows = inside + reorder->span_rows;
    /* The last step waits for every row. */
    reorder->least_rows = reorder->kept_rows - oldest[count - 1];
    for (int64_t i = 0; i < count; i++)
        reorder->least_rows =
            max_i64(reorder->least_rows, rows[i] + reorder->span_rows - oldest[i]);
}

ReorderWalk reorder_walk(Job *job, Stream x, const IndexNest *nest, int64_t length) {
    Reorder *reorder = job_failed(job) ? NULL : JOB_NEW(job, Reorder, 1);
    if (!reorder)
        return (ReorderWalk){0};
    RowNest cut = nest_by_rows(job, nest, x.length, length);
    int64_t enough_steps = max_i64(x.rows, nest_count(nest) / length);
    IndexNest taps = take_taps(job, &cut.nest, cut.row, length / cut.grain, enough_steps);
    reorder->grain = cut.grain;
    reorder->first_row = cut.nest.start / cut.row;
    describe_taps(job, reorder, taps, cut.nest.start % cut.row, cut.row);
    describe_steps(job, reorder, cut.nest, cut.row);
    if (!job_failed(job))
        describe_reuse(job, reorder, nest, &cut.nest, cut.row * cut.grain);
    return (ReorderWalk){reorder, cut.row * cut.grain, nest_count(&cut.nest)};
}
