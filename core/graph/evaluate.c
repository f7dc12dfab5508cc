#include "graph/evaluate.h"

#include <nettle/knuth-lfib.h>

#include "ops/op.h"

enum { GENERATOR_BITS = 30, LEAST_PICKY_BITS = 5 };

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

static int64_t invent_word(struct knuth_lfib_ctx *generator, Type type) {
    uint64_t word = 0;
    for (int filled = 0; filled < type.bits; filled += GENERATOR_BITS)
        word = word << GENERATOR_BITS | knuth_lfib_get(generator);
    word <<= 64 - type.bits;
    return type.is_signed ? (int64_t)word >> (64 - type.bits) : (int64_t)(word >> (64 - type.bits));
}

void invent_words(int64_t *words, int64_t count, Type type, uint32_t seed) {
    struct knuth_lfib_ctx generator;
    knuth_lfib_init(&generator, seed);
    for (int64_t i = 0; i < count;) {
        words[i] = invent_word(&generator, type);
        Int128 raw = type_raw(type, words[i]), size = raw < 0 ? -raw : raw;
        i += type.bits < LEAST_PICKY_BITS || (size & (size - 1)) != 0;
    }
}

/* Every other frame of an input is small, so that not every sum saturates. */
void evaluator_invent(Evaluator *evaluator, const Node *node) {
    Type type = node->type;
    type.bits = evaluator->frames_done % 2 ? (type.bits + 1) / 2 : type.bits;
    invent_words(evaluator->tensors[node->index], node_words(node), type,
                 (uint32_t)(node->index + 7919 * evaluator->frames_done));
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
