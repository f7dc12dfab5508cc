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

/* A shape-only constant gets arbitrary words with `invents`, and is otherwise refused. */
bool evaluator_begin(Evaluator *evaluator, Job *job, const Graph *graph, bool invents);
/* Fills an input or a constant with arbitrary words of its type, the same on every run. */
void evaluator_invent(Evaluator *evaluator, const Node *node);
bool evaluator_step(Evaluator *evaluator);

/* Unless the type is tiny, none is zero or a power of two, which would need no multiplier. */
void invent_words(int64_t *words, int64_t count, Type type, uint32_t seed);

#endif
