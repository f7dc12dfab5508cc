/* Only the last beat of each row has a known time. So each word is taken to be written as early,
 * and freed as late, as that time allows. A FIFO is too shallow if, just before it frees a word,
 * the word that is its depth further on can have been written. */
#include "hardware/depth.h"

#include "hardware/corner_turn.h"
#include "hardware/link_timing.h"
#include "hardware/reorder_addressing.h"

/* The spacing of beats that may be any distance apart. */
#define UNKNOWN_SPACING ((int64_t)1 << 31)

enum { WORK_FOR_A_RUN = 16 };

typedef struct {
    Link *link;
    Lanes reader_lanes;
    Job *job;
    PolylineCursor rows, rows_before; /* the ends of the producer's steps */
    PolylineCursor steps;             /* and of the reader's */
    int64_t delay;   /* from the end of its step to the row's last word in the FIFO */
    int64_t spacing; /* the most cycles between two words of a row */
    /* Of each `period_rows` rows, the FIFO's first bank takes `held_rows`, from `first_row` on. */
    int64_t period_rows, held_rows, first_row;
    bool takes_any_depth; /* and not only a power of two, as line buffers and queues do */
} Watcher;

/* Narrows `count` indices from `*first` to those at which a line is 0 or less. */
static void keep_where_reached(IndexRun line, int64_t *first, int64_t *count) {
    bool starts_above = line.start > 0, ends_above = run_at(line, line.count - 1) > 0;
    if (starts_above && ends_above)
        *count = 0;
    else if (ends_above)
        *count = min_i64(*count, -line.start / line.stride + 1);
    else if (starts_above)
        *first = max_i64(*first, ceil_div(line.start, -line.stride));
}

/* The producer's rows for these of the FIFO, for as long as they are evenly spaced. */
static IndexRun rows_written(const Watcher *watcher, IndexRun held) {
    int64_t banks = watcher->link->banks;
    if (held.start < 0 || (watcher->held_rows == watcher->period_rows && banks == 1))
        return held;
    int64_t periods = div_i64(held.start, watcher->held_rows);
    int64_t within = held.start - periods * watcher->held_rows;
    return (IndexRun){
        held.stride > 0 ? min_i64(held.count, ceil_div(watcher->held_rows - within, held.stride))
                        : held.count,
        periods * watcher->period_rows + watcher->first_row + within * banks, held.stride * banks};
}

/* For how many of these cycles, from the first, the FIFO is surely deep enough; 0 if at one of them
 * it is not. At each it has freed the rows before that of `freed`, and `more_words`. */
static int64_t count_with_room(Watcher *watcher, IndexRun cycles, IndexRun freed,
                               int64_t more_words) {
    int64_t row_words = watcher->link->row_words, ahead = watcher->link->depth + more_words;
    int64_t whole_rows = div_i64(ahead, row_words), head_start;
    if (!multiply_within((whole_rows + 1) * row_words - 1 - ahead, watcher->spacing,
                         POLYLINE_FAR / 2, &head_start))
        head_start = POLYLINE_FAR / 2;
    IndexRun rows =
        rows_written(watcher, (IndexRun){cycles.count, freed.start + whole_rows, freed.stride});
    IndexRun ends = polyline_read_at(&watcher->rows, rows);
    IndexRun early = {ends.count, ends.start + watcher->delay - head_start - cycles.start,
                      ends.stride - cycles.stride};
    if (early.start > 0 && run_at(early, early.count - 1) > 0)
        return early.count;
    /* A row begins only after the one before has ended. */
    IndexRun before = polyline_read_at(&watcher->rows_before,
                                       (IndexRun){ends.count, rows.start - 1, rows.stride});
    int64_t first = 0, end = early.count = before.count;
    keep_where_reached(early, &first, &end);
    keep_where_reached((IndexRun){before.count, before.start + watcher->delay - cycles.start,
                                  before.stride - cycles.stride},
                       &first, &end);
    return first < end ? 0 : before.count;
}

/* For a FIFO that is too shallow at one of these cycles: doubles it, or finds the least depth that
 * has room. That is most often near, so the steps grow from there. */
static void grow(Watcher *watcher, IndexRun cycles, IndexRun freed, int64_t more_words) {
    int64_t *depth = &watcher->link->depth, low = *depth + 1, high = POLYLINE_FAR, first = low;
    if (!watcher->takes_any_depth)
        low = high = 2 * *depth;
    while (low < high && job_alive_after(watcher->job, WORK_FOR_A_RUN)) {
        *depth = low + min_i64((high - low) / 2, low - first);
        if (count_with_room(watcher, cycles, freed, more_words))
            high = *depth;
        else
            low = *depth + 1;
    }
    *depth = low;
}

/* For the reader's steps from `step` on, that far apart, one for each of `freed`. They free more in
 * a burst of one word a cycle, which ends with the step. */
static void make_room(Watcher *watcher, int64_t step, int64_t apart, IndexRun freed,
                      int64_t more_words, int64_t burst_words) {
    while (freed.count > 0 && job_alive_after(watcher->job, WORK_FOR_A_RUN)) {
        IndexRun cycles = polyline_read_at(&watcher->steps, (IndexRun){freed.count, step, apart});
        cycles.start -= burst_words;
        int64_t count = count_with_room(watcher, cycles, freed, more_words);
        if (!count)
            grow(watcher, cycles, freed, more_words);
        freed = (IndexRun){freed.count - count, run_at(freed, count), freed.stride};
        step += count * apart;
    }
}

/* A ring lets go of rows only as its reader moves on. */
static void deepen_ring(Watcher *watcher, const Polyline *oldest_rows) {
    for (int64_t i = 0, step = 0; i < oldest_rows->run_count; step += oldest_rows->runs[i++].count)
        make_room(watcher, step, 1, oldest_rows->runs[i], 0, 0);
}

/* Here each word of these steps makes room, after so many others that did. Every few steps have
 * read a whole number of rows. */
static void deepen_for_steps(Watcher *watcher, const Operand *operand, IndexRun steps,
                             int64_t before) {
    const Unit *reader = operand->reader;
    int64_t row_words = watcher->link->row_words, row = operand->value.stream.length;
    int64_t length = reader->result.length, apart = row / gcd_i64(row, length);
    int64_t burst =
        min_i64(ceil_div(length * row_words, row), unit_step_cycles(reader, watcher->reader_lanes));
    for (int64_t i = 0; i < min_i64(apart, steps.count) && !job_failed(watcher->job); i++) {
        int64_t freed = (before + i) * length;
        make_room(watcher, run_at(steps, i), apart * steps.stride,
                  (IndexRun){ceil_div(steps.count - i, apart), freed / row, apart * length / row},
                  freed % row * row_words / row, burst);
    }
}

static void deepen_for_reuse(Watcher *watcher, const Operand *operand) {
    const Polyline *steps = &operand->reorder->final_steps;
    for (int64_t i = 0, before = 0; i < steps->run_count; before += steps->runs[i++].count)
        deepen_for_steps(watcher, operand, steps->runs[i], before);
}

static void deepen_reorder(Watcher *watcher, const Operand *operand, const Polyline *oldest_rows) {
    const Reorder *reorder = operand->reorder;
    Link *link = watcher->link;
    link->depth = max_i64(link->ring_words, addressing_least_ring(link, reorder));
    deepen_ring(watcher, oldest_rows);
    link->ring_words = link->depth;
    if (addressing_may_reuse_words(link, reorder) || corner_turn_suits(link, operand)) {
        link->depth = max_i64(link->held_words, addressing_least_held(link, reorder));
        deepen_for_reuse(watcher, operand);
        link->held_words = link->depth;
    }
    addressing_choose(link, operand, watcher->reader_lanes);
}

static void deepen_for_pieces(Watcher *watcher, const Operand *operand) {
    const Link *link = watcher->link;
    int64_t length = operand->reader->result.length, pieces = operand->value.stream.length / length;
    for (int64_t row = 0; row < operand->value.stream.rows && !job_failed(watcher->job); row++) {
        for (int64_t piece = 1, freed = 0; piece <= pieces && job_alive_after(watcher->job, 1);
             piece++) {
            int64_t done = piece == pieces ? link->row_words : piece * length / link->fifo_lanes;
            if (done > freed)
                make_room(watcher, row * pieces + piece - 1, 1, (IndexRun){1, row}, freed,
                          done - freed);
            freed = done;
        }
    }
}

/* In each round the reader either takes some rows, one a step, or goes over them again and again.
 */
static void deepen_for_rounds(Watcher *watcher, const Operand *operand) {
    const Link *link = watcher->link;
    int64_t rounds = link_rounds(operand), rows = operand->value.stream.rows / rounds;
    int64_t steps = operand->reader->result.rows / rounds;
    int64_t first = link_steps_before(operand);
    watcher->period_rows = rows;
    watcher->held_rows = ceil_div(rows, link->banks);
    for (int64_t round = 0; round < rounds && !job_failed(watcher->job); round++) {
        if (link_replays_rounds(operand))
            make_room(watcher, (round + 1) * steps - 1, 1,
                      (IndexRun){1, round * watcher->held_rows}, 0,
                      link_reads_columns(operand) ? 0 : link->run_words);
        else
            make_room(watcher, round * steps + first, 1,
                      (IndexRun){rows, round * rows - operand->lag_rows, 1}, 0, link->row_words);
    }
}

/* Addresses wrap by themselves at a power of two, and fewer blocks may need a multiplexer. So the
 * least depth is taken only where it costs less, and no speed. */
static void choose_depth(Link *link, const Operand *operand, Lanes reader_lanes) {
    Link least = *link;
    int64_t step = link_reads_columns(operand) ? link->row_words : 1;
    least.depth = ceil_div(link->ring_words, step) * step;
    link->depth = (int64_t)1 << ceil_log2(link->ring_words);
    if (link->depth - least.depth >= LEAST_SAVED_WORDS &&
        link_is_better(&least, link, operand, reader_lanes))
        *link = least;
}

static void deepen_fifo(Watcher *watcher, const Operand *operand) {
    Link *link = watcher->link;
    link->depth = link->ring_words ? link->ring_words : link->depth;
    (operand->access == ACCESS_SPLIT ? deepen_for_pieces : deepen_for_rounds)(watcher, operand);
    link->ring_words = link->depth;
    choose_depth(link, operand, watcher->reader_lanes);
}

static void deepen(Watcher *watcher, const Operand *operand, const Polyline *oldest_rows) {
    watcher->period_rows = operand->value.stream.rows;
    watcher->held_rows = operand->reorder ? operand->reorder->kept_rows : watcher->period_rows;
    watcher->first_row = operand->reorder ? operand->reorder->first_row : 0;
    watcher->takes_any_depth = !operand->window && !watcher->link->is_queue;
    if (operand->reorder)
        deepen_reorder(watcher, operand, oldest_rows);
    else if (operand->window)
        deepen_ring(watcher, oldest_rows);
    else
        deepen_fifo(watcher, operand);
}

/* `spacings` has, for each unit so far, the most cycles between two beats of a row. */
static Watcher watcher_of(const Operand *operand, const Fold *folds, const Polyline *times,
                          int64_t period, const int64_t *spacings, Schedule *schedule) {
    const Unit *source = operand->value.source;
    Link *link = &schedule->links[operand->link];
    PolylineCursor rows = {&times[source->index], period};
    return (Watcher){link,
                     folds[operand->reader->index].lanes,
                     source->design->job,
                     rows,
                     rows,
                     {&times[operand->reader->index]},
                     unit_latency(source, folds[source->index].lanes) + link->converter_cycles +
                         link_frees_early_cycles(link),
                     spacings[source->index] * ceil_div(link->to_lanes, link->from_lanes)};
}

bool deepen_fifos(const Design *design, const Fold *folds, const Polyline *times, int64_t period,
                  Schedule *schedule) {
    int64_t *spacings = JOB_NEW(design->job, int64_t, design->units.count);
    for (int i = 0; spacings && i < design->units.count; i++) {
        const Unit *unit = design_unit(design, i);
        spacings[i] = unit_in_steps(unit, folds[i].lanes);
        for (int k = 0; k < unit->operand_count; k++) {
            const Operand *operand = &unit->operands[k];
            if (!operand->value.source || operand->access == ACCESS_FRAME || operand->lag_rows)
                continue;
            Watcher watcher = watcher_of(operand, folds, times, period, spacings, schedule);
            if (watcher.link->depth)
                deepen(&watcher, operand, &schedule->rows[operand->link].oldest);
            else if (operand->access == ACCESS_MERGE)
                spacings[i] = UNKNOWN_SPACING;
            else
                spacings[i] = min_i64(max_i64(spacings[i], watcher.spacing), UNKNOWN_SPACING);
        }
    }
    for (int i = 0; spacings && i < design->delays.count; i++) {
        Watcher watcher =
            watcher_of(design->delays.items[i], folds, times, period, spacings, schedule);
        deepen(&watcher, design->delays.items[i], &(Polyline){0});
    }
    return !job_failed(design->job);
}
