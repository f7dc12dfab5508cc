#include "graph/evaluate.h"

#include "ops/op.h"

bool evaluator_begin(Evaluator *evaluator, Job *job, const Graph *graph) {
    int64_t **tensors = JOB_NEW(job, int64_t *, graph->node_count);
    int64_t **states = JOB_NEW(job, int64_t *, graph->node_count);
    int most_inputs = 0;
    for (int i = 0; i < graph->node_count && !job_failed(job); i++) {
        const Node *node = graph->nodes[i];
        if (!node->used && node->op != &op_input)
            continue;
        if (node->op == &op_constant && !node->raw)
            return node_refuse(job, node, NULL,
                               "the graph cannot be evaluated while this constant has only a "
                               "shape; give it `values`, `raw` or `data`");
        tensors[i] = node->op == &op_constant ? node->raw : JOB_NEW(job, int64_t, node_words(node));
        if (node->op->state_words)
            states[i] = JOB_NEW(job, int64_t, node->op->state_words(node));
        most_inputs = max_int(most_inputs, node->input_count);
    }
    *evaluator =
        (Evaluator){job, graph, tensors, states, JOB_NEW(job, const int64_t *, most_inputs), 0};
    return !job_failed(job);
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
