/* A reorder buffer: a ring of rows that a nest of loops reads in another order, and that keeps a
 * row only while a later step needs it. rtl/qord_reorder.sv. reorder_addressing.h has the ways to
 * keep less than the whole ring.
 *
 * Elements move in grains: runs that stay together. A step reads one grain for each of its taps. */
#ifndef QORD_HARDWARE_REORDER_H
#define QORD_HARDWARE_REORDER_H

#include "base/index_nest.h"
#include "hardware/link.h"

/* Of each entry in the tables of rtl/qord_reorder.sv. */
enum { REORDER_ENTRY_BITS = 32 };

/* Turns of a loop that rtl/qord_walk.sv makes from one entry of its tables. */
typedef struct {
    IndexRun run;
    int64_t dwell; /* the turns that each of its offsets lasts */
    int64_t keep;
    bool follows, holds;
} Stretch;

typedef struct {
    bool is_across; /* its offsets count grains within a row, and not rows */
    int64_t extent, longest_stretch, longest_dwell;
    const Stretch *stretches;
    int64_t stretch_count;
    /* Where pages must know it of a loop that repeats: whether each turn is its offset's last. */
    const int64_t *finals;
    int64_t tabled_turns;
} ReorderLoop;

struct Reorder {
    int64_t grain;                /* in elements */
    int64_t first_row, kept_rows; /* no step reads a row outside these */
    ReorderLoop loops[NEST_MAX_LOOPS];
    int loop_count;

    /* In grains, from the start of the step's first row. Evenly spaced taps list only the first. */
    int64_t taps, tap_stride, tap_entries;
    const int64_t *tap_offsets;
    int64_t span_rows;

    /* For each step, from `first_row`: the first row that it reads, and the first that is kept. */
    const int32_t *step_rows, *oldest_rows;
    int64_t least_rows; /* that the ring must hold at once */

    /* The rest is for an order that reads every kept element, in runs of `run` elements, which is 0
     * for any other. In a transpose or a flip the kept rows are blocks of `block` elements.
     * Each is a matrix of runs with that many columns, or with none is read last run first. */
    int64_t run, block, columns;
    Polyline final_steps;    /* those that read their elements for the last time */
    int64_t least_held_rows; /* of elements yet to be read; otherwise the same as `least_rows` */
};

/* Sets all the link's lanes and its row_words, given its from_lanes. */
void reorder_choose_lanes(Link *link, const Operand *operand, Lanes reader_lanes);
static inline int64_t reorder_row_grains(const Operand *operand) {
    return operand->value.stream.length / operand->reorder->grain;
}

/* Of a position: the bits that choose among a word's cells. */
static inline int reorder_way_bits(const Link *link) {
    return link->is_wired ? 0 : ceil_log2(link_ways(link));
}

/* For each step: the last row that it waits for, and the oldest that it keeps, from `first_row`. */
void reorder_rows(const Operand *operand, Polyline *awaited, Polyline *oldest);

/* All but the memories. */
void tally_reorder(Tally *tally, const Link *link, const Operand *operand);
Path reorder_output_path(const Clock *clock, const Link *link, const Operand *operand);
Path reorder_path(const Link *link, const Operand *operand);
void reorder_parameters(Parameters *parameters, const Link *link, const Operand *operand);

#endif
