/* Brings a nest of indices to the form that a reorder buffer walks: each loop moves either from row
 * to row or within a row, the innermost ones are a step's taps, and the rest count the steps. */
#ifndef QORD_HARDWARE_UNITS_REORDER_WALK_H
#define QORD_HARDWARE_UNITS_REORDER_WALK_H

#include "hardware/reorder.h"

/* A nest whose loops each move down the rows or across one, or else only repeat. */
typedef struct {
    IndexNest nest; /* in grains */
    int64_t grain;  /* in elements */
    int64_t row;    /* in grains; 1 where the loops would not keep to the rows that arrive */
} RowNest;

/* From rows of `row_length` elements to rows of `length`. */
RowNest nest_by_rows(Job *job, const IndexNest *nest, int64_t row_length, int64_t length);
bool loop_moves_down(const IndexLoop *loop, int64_t row);

typedef struct {
    const Reorder *reorder;
    int64_t row_length; /* in which x must arrive */
    int64_t steps;
} ReorderWalk;

/* Its steps give rows of that length, or equal parts of them. */
ReorderWalk reorder_walk(Job *job, Stream x, const IndexNest *nest, int64_t length);

#endif
