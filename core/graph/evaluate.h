/* Runs a typed graph one frame at a time, bit for bit as its hardware does. */
#ifndef QORD_GRAPH_EVALUATE_H
#define QORD_GRAPH_EVALUATE_H

#include "graph/graph.h"

typedef struct {
    Job *job;
    const Graph *graph;
    int64_t **tensors; /* by node index: fill the inputs' before a step, read any after it */
    int64_t **states;
    const int64_t **operands;
    int64_t frames_done;
} Evaluator;

/* Fails where a constant that matters has no values. */
bool evaluator_begin(Evaluator *evaluator, Job *job, const Graph *graph);
bool evaluator_step(Evaluator *evaluator);

#endif
