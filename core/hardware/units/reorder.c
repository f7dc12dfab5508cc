/* A buffer keeps the least where whole words enter it, and each leaves whole and once. So a large
 * one may stand between two small ones. The first drops what is never read, and sorts each row's
 * elements in the order that they are read. The last interleaves a few neighbouring runs.
 * Or the first moves only near elements, and leaves the large one a plain transpose. */
#include "hardware/units/reorder.h"

#include <stdlib.h>

#include "hardware/units/regroup.h"
#include "hardware/units/reorder_walk.h"

enum { MOST_STAGES = 3 };
/* A buffer's logic is about as scarce as half a block RAM, and each entry of its tables as a LUT.
 */
enum { BITS_FOR_A_BUFFER = 16 << 10, BITS_FOR_A_RUN = BITS_FOR_A_BUFFER / LUTS_PER_HALF_BLOCK };

typedef struct {
    ReorderWalk walks[MOST_STAGES];
    int count;
    Stream result;
    int64_t price; /* in bits */
} Buffers;

/* Adds a buffer, if that order needs one. */
static void add_buffer(Job *job, Buffers *buffers, const IndexNest *nest, int64_t length) {
    Stream x = buffers->result;
    if (job_failed(job) || nest_is_plain(nest, x.rows * x.length))
        return;
    ReorderWalk walk = buffers->walks[buffers->count++] = reorder_walk(job, x, nest, length);
    if (job_failed(job))
        return;
    const Reorder *reorder = walk.reorder;
    bool reuses_words = reorder->columns || reorder->run >= min_i64(walk.row_length, length);
    /* A ring takes the next rows in while it keeps the last. */
    int64_t rows = reuses_words ? reorder->least_held_rows : 2 * reorder->least_rows;
    buffers->price += BITS_FOR_A_BUFFER + nest_run_count(nest) * BITS_FOR_A_RUN +
                      rows * walk.row_length * x.type.bits;
    buffers->result = (Stream){nest_count(nest) / length, length, x.type};
}

/* A loop of a RowNest, in elements, and what the first buffer makes of it. */
typedef struct {
    IndexLoop loop;
    bool is_down, is_across;
    int64_t *kept; /* of a loop down: its different offsets, rising */
    int64_t kept_count;
    int64_t spacing; /* in the first buffer's result: between two of those, or two turns across */
} Axis;

typedef struct {
    Axis axes[NEST_MAX_LOOPS + 1];
    int count;
} Axes;

static Axis axis_of(Job *job, IndexLoop loop, bool is_down) {
    Axis axis = {loop, is_down, !is_down && loop.extent > 0};
    axis.kept = is_down ? loop_offsets(job, &loop) : NULL;
    if (!axis.kept)
        return axis;
    qsort(axis.kept, (size_t)loop.count, sizeof *axis.kept, compare_i64);
    for (int64_t i = 0; i < loop.count; i++)
        if (!i || axis.kept[i] != axis.kept[axis.kept_count - 1])
            axis.kept[axis.kept_count++] = axis.kept[i];
    return axis;
}

static Axes axes_of(Job *job, const RowNest *cut) {
    Axes all = {0};
    for (const IndexLoop *loop = cut->nest.loops; loop < cut->nest.loops + cut->nest.count; loop++)
        all.axes[all.count++] =
            axis_of(job, loop_scaled(job, loop, cut->grain, 1), loop_moves_down(loop, cut->row));
    if (cut->grain > 1)
        all.axes[all.count++] = axis_of(job, loop_even(job, cut->grain, 1), false);
    return all;
}

/* The first buffer's nest, whose rows have `length` elements. False where loops down overlap, as
 * those of a sliding window do. */
static bool sift(Job *job, Axes *all, IndexNest *nest, int64_t *length) {
    Axis *downs[NEST_MAX_LOOPS];
    int64_t spacing = 1, inside = 0;
    int count = 0;
    for (Axis *axis = all->axes + all->count; axis-- > all->axes;) {
        axis->spacing = axis->is_across ? spacing : 0;
        spacing *= axis->is_across ? axis->loop.count : 1;
        if (!axis->is_down)
            continue;
        int at = count++;
        for (; at > 0 && downs[at - 1]->loop.extent > axis->loop.extent; at--)
            downs[at] = downs[at - 1];
        downs[at] = axis;
    }
    *length = spacing;
    for (int k = 0; k < count; k++) {
        for (int64_t i = 1; i < downs[k]->kept_count; i++)
            if (downs[k]->kept[i] - downs[k]->kept[i - 1] <= inside)
                return false;
        inside += downs[k]->kept[downs[k]->kept_count - 1];
        downs[k]->spacing = spacing;
        spacing *= downs[k]->kept_count;
    }
    while (count--)
        nest_push_offsets(job, nest, downs[count]->kept, downs[count]->kept_count);
    for (const Axis *axis = all->axes; axis < all->axes + all->count; axis++)
        if (axis->is_across)
            nest_push_runs(job, nest, axis->loop.runs, axis->loop.run_count);
    return !job_failed(job);
}

/* Adds the loops from `first` up to `end`, over the first buffer's result. */
static void push_sifted(Job *job, IndexNest *nest, const Axis *first, const Axis *end) {
    for (const Axis *axis = first; axis < end; axis++) {
        int64_t *offsets = axis->is_down ? loop_offsets(job, &axis->loop) : NULL;
        for (int64_t i = 0; offsets && i < axis->loop.count; i++) {
            const int64_t *kept = bsearch(&offsets[i], axis->kept, (size_t)axis->kept_count,
                                          sizeof *kept, compare_i64);
            offsets[i] = (kept - axis->kept) * axis->spacing;
        }
        if (offsets)
            nest_push_offsets(job, nest, offsets, axis->loop.count);
        else
            nest_push(job, nest, axis->loop.count, axis->spacing);
    }
}

/* Reads the innermost loops across as whole runs, and leaves the loops within them to a last
 * buffer. False where there are none within. */
static bool add_interleaving(Job *job, Buffers *buffers, const Axes *all, int64_t length) {
    const Axis *end = all->axes + all->count, *within = end, *across;
    int64_t runs = 1, run = 1;
    for (; within > all->axes && !within[-1].is_across; within--)
        runs *= within[-1].loop.count;
    for (across = within; across > all->axes && across[-1].is_across; across--)
        run *= across[-1].loop.count;
    if (runs == 1 || run == 1)
        return false;
    IndexNest whole = {0}, woven = {0};
    push_sifted(job, &whole, all->axes, across);
    push_sifted(job, &whole, within, end);
    push_sifted(job, &whole, across, within);
    add_buffer(job, buffers, &whole, runs * run);
    nest_push(job, &woven, nest_count(&whole) / (runs * run), runs * run);
    nest_push(job, &woven, run, 1);
    nest_push(job, &woven, runs, run);
    add_buffer(job, buffers, &woven, length);
    return true;
}

static Buffers cheaper(Buffers a, Buffers b) {
    return b.count && b.price < a.price ? b : a;
}

/* Of the loops from `first` on. */
static int furthest_loop(const IndexNest *nest, int first) {
    int furthest = first;
    for (int k = first; k < nest->count; k++)
        furthest = nest->loops[k].extent > nest->loops[furthest].extent ? k : furthest;
    return furthest;
}

/* Moves the loop that reaches furthest outwards, so that a first buffer holds only one of its
 * turns, and then moves it back by a transpose, which works in place. There are no buffers where
 * the rows between the two would be so short that they cost speed. */
static Buffers transposed_last(Job *job, Stream x, const IndexNest *nest, int64_t length) {
    Buffers buffers = {.result = x};
    int first = 0;
    while (first < nest->count && furthest_loop(nest, first) == first)
        first++;
    if (first == nest->count)
        return buffers;
    int moved = furthest_loop(nest, first);
    int64_t columns = 1, run = 1, rows = nest->loops[moved].count;
    IndexNest local = {nest->start}, transpose = {0};
    for (int k = 0; k < nest->count; k++) {
        const IndexLoop *loop = &nest->loops[k < first || k > moved ? k
                                             : k == first           ? moved
                                                                    : k - 1];
        nest_push_runs(job, &local, loop->runs, loop->run_count);
        if (k > first)
            *(k > moved ? &run : &columns) *= loop->count;
    }
    int64_t row_length = run > 1 ? gcd_i64(run, length) : nest->loops[moved - 1].count;
    if (row_length < min_i64(x.length, length))
        return buffers;
    add_buffer(job, &buffers, &local, row_length);
    nest_push(job, &transpose, nest_count(nest) / (rows * columns * run), rows * columns * run);
    nest_push(job, &transpose, columns, run);
    nest_push(job, &transpose, rows, columns * run);
    nest_push(job, &transpose, run, 1);
    add_buffer(job, &buffers, &transpose, length);
    buffers.price += BITS_FOR_A_BUFFER; /* for the pointers into its banks */
    return buffers;
}

static Buffers cheapest_buffers(Job *job, Stream x, const IndexNest *nest, int64_t length) {
    Buffers best = {.result = x}, sifted = best;
    add_buffer(job, &best, nest, length);
    if (job_failed(job) || best.price < 2 * BITS_FOR_A_BUFFER)
        return best;
    best = cheaper(best, transposed_last(job, x, nest, length));
    RowNest cut = nest_by_rows(job, nest, x.length, length);
    Axes all = axes_of(job, &cut);
    IndexNest first = {cut.nest.start * cut.grain}, rest = {0};
    int64_t row_length;
    if (job_failed(job) || !sift(job, &all, &first, &row_length))
        return best;
    add_buffer(job, &sifted, &first, row_length);
    Buffers interleaved = sifted;
    if (add_interleaving(job, &interleaved, &all, length))
        best = cheaper(best, interleaved);
    if (!sifted.count)
        return best;
    push_sifted(job, &rest, all.axes, all.axes + all.count);
    add_buffer(job, &sifted, &rest, length);
    return cheaper(best, sifted);
}

Value reordered(Design *design, const Node *node, Value x, const IndexNest *nest, int64_t length) {
    x = design_streamed(design, x);
    Buffers buffers = cheapest_buffers(design->job, x.stream, nest, length);
    for (const ReorderWalk *walk = buffers.walks; walk < buffers.walks + buffers.count; walk++) {
        x = regrouped(design, node, x, walk->row_length);
        if (job_failed(design->job))
            return NO_VALUE;
        x = read_in_order(design, node, x, walk->reorder, walk->steps);
    }
    return regrouped(design, node, x, length);
}
