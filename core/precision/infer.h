/* Gives a type to each node that has none, by interval arithmetic. */
#ifndef QORD_PRECISION_INFER_H
#define QORD_PRECISION_INFER_H

#include "graph/graph.h"

/* What an input with neither a type nor a range is taken to span, unless the request says. */
#define ASSUMED_INPUT_RANGE ((Range){-8, 8})

/* The signed type of `word_length` bits with the finest scale that holds the range. */
Type type_for_range(Range range, int word_length);
/* Whether the node is an input whose range has to be supplied or assumed. */
bool needs_input_range(const Node *node);
bool infer_types(Job *job, const Graph *graph, int word_length, Range input_range);

#endif
