/* Finds out whether a reorder buffer may reuse each word as it is read for the last time. */
#ifndef QORD_HARDWARE_UNITS_REORDER_REUSE_H
#define QORD_HARDWARE_UNITS_REORDER_REUSE_H

#include "hardware/reorder.h"

/* It may if the nest reads every element of whole rows of that length. `steps` are the loops of the
 * reorder, whose other fields must have been set. */
void describe_reuse(Job *job, Reorder *reorder, const IndexNest *nest, const IndexNest *steps,
                    int64_t length);

#endif
