#include "graph/evaluate.h"

#include <nettle/knuth-lfib.h>

#include "ops/op.h"

enum { GENERATOR_BITS = 30 };

bool evaluator_begin(Evaluator *evaluator, Job *job, const Graph *graph, bool invents) {
    int64_t **tensors = JOB_NEW(job, int64_t *, graph->node_count);
    int64_t **states = JOB_NEW(job, int64_t *, graph->node_count);
    int most_inputs = 0;
    for (int i = 0; i < graph->node_count && !job_failed(job); i++) {
        const Node *node = graph->nodes[i];
        if (!node->used && node->op != &op_input)
            continue;
        if (node->op == &op_constant && !node->raw && !invents)
            return node_refuse(job, node, NULL,
                               "the graph cannot be evaluated while this constant has only a "
                               "shape; give it `values`, `raw` or `data`");
        tensors[i] = node->raw ? node->raw : JOB_NEW(job, int64_t, node_words(node));
        if (node->op->state_words)
            states[i] = JOB_NEW(job, int64_t, node->op->state_words(node));
        most_inputs = max_int(most_inputs, node->input_count);
    }
    *evaluator =
        (Evaluator){job, graph, tensors, states, JOB_NEW(job, const int64_t *, most_inputs), 0};
    for (int i = 0; i < graph->node_count && !job_failed(job); i++)
        if (graph->nodes[i]->op == &op_constant && tensors[i] && !graph->nodes[i]->raw)
            evaluator_invent(evaluator, graph->nodes[i]);
    return !job_failed(job);
}

/* Every other frame of an input is small, so that not every sum saturates. */
void evaluator_invent(Evaluator *evaluator, const Node *node) {
    struct knuth_lfib_ctx generator;
    knuth_lfib_init(&generator, (uint32_t)(node->index + 7919 * evaluator->frames_done));
    int bits = evaluator->frames_done % 2 ? (node->type.bits + 1) / 2 : node->type.bits;
    for (int64_t i = 0, count = node_words(node); i < count; i++) {
        uint64_t word = 0;
        for (int filled = 0; filled < bits; filled += GENERATOR_BITS)
            word = word << GENERATOR_BITS | knuth_lfib_get(&generator);
        word <<= 64 - bits;
        evaluator->tensors[node->index][i] =
            node->type.is_signed ? (int64_t)word >> (64 - bits) : (int64_t)(word >> (64 - bits));
    }
}

bool evaluator_step(Evaluator *evaluator) {
    Exact exact;
    exact_init(&exact);
    for (int i = 0; i < evaluator->graph->node_count && job_alive(evaluator->job); i++) {
        const Node *node = evaluator->graph->nodes[i];
        if (!node->used || !node->op->evaluate)
            continue;
        for (int k = 0; k < node->input_count; k++)
            evaluator->operands[k] = evaluator->tensors[node->inputs[k]->index];
        node->op->evaluate(&(Frame){node, evaluator->operands, evaluator->tensors[i],
                                    evaluator->states[i], evaluator->frames_done == 0, &exact,
                                    evaluator->job});
    }
    exact_clear(&exact);
    evaluator->frames_done++;
    return !job_failed(evaluator->job);
}
