/* The cyclic partitions of a kernel's arrays. An axis's knob is a count of banks, or 0 for as many
 * as give each unrolled access a bank that never moves. */
#ifndef QORD_EXPLORE_PARTITION_H
#define QORD_EXPLORE_PARTITION_H

#include "explore/knobs.h"
#include "kernel/kernel.h"

/* Arrays are numbered through all functions. What is passed to a call is one memory with the
 * callee's argument, and the first of those owns the knobs. */
typedef struct {
    int *first_array; /* by function */
    int *owner;       /* by array */
    int *first_knob;  /* by owner: that of axis 0, or -1 where it cannot be partitioned */
    int array_count;
    int knob_start, knob_end;
} Partitions;

bool partitions_add_knobs(Knobs *knobs, const Kernel *kernel, Partitions *partitions);
/* To a kernel with the same arrays and other loops. Returns the most banks of an array. */
int64_t partitions_apply(Job *job, const Partitions *partitions, const int64_t *values,
                         Kernel *kernel);

#endif
