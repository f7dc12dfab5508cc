/* Works out a node whose inputs are all constants. Its layers are built as for a stream, and each
 * is then run in real numbers. So every op that a stream can take folds too. */
#include "import/onnx/onnx.h"

static const double *as_doubles(Job *job, const Node *node) {
    if (!node->values.are_singles)
        return node->values.data;
    double *values = JOB_RAW(job, double, node_words(node));
    for (int64_t i = 0, count = node_words(node); values && i < count; i++)
        values[i] = real_at(node->values, i);
    return values;
}

/* Leaves the result in its `values`. Nothing will read the layer, so it never joins the graph. */
static void run_layer(Job *job, Node *node) {
    if (!node->op->verify(job, node))
        return;
    const double **inputs = JOB_NEW(job, const double *, node->input_count);
    for (int k = 0; inputs && k < node->input_count; k++)
        inputs[k] = as_doubles(job, node->inputs[k]);
    double *result = JOB_NEW(job, double, node_words(node));
    if (!job_failed(job))
        node->op->reference(&(RealFrame){node, inputs, result, job});
    node->values = (Reals){result};
}

const Tensor *tensor_folded(Import *import, const Tensor *tensor, int first) {
    Job *job = import->job;
    for (int i = first; i < import->builder.drafts.count && job_alive(job); i++) {
        Layer *layer = import->builder.drafts.items[i];
        if (layer->node.op->role != NODE_CONSTANT)
            run_layer(job, &layer->node);
    }
    int64_t count = shape_elements(&tensor->shape);
    double *values = JOB_RAW(job, double, count);
    for (int64_t i = 0; values && i < count; i++)
        values[i] = (double)i;
    const double *places =
        job_failed(job) ? NULL : layout_gather(job, &tensor->layout, (Reals){values}).data;
    for (int64_t i = 0; places && i < count; i++)
        values[(int64_t)places[i]] = real_at(tensor->layer->node.values, i);
    return tensor_of_values(import, tensor->shape, (Reals){values},
                            tensor->is_integer || import->inputs[0]->is_integer);
}

const Tensor *tensor_settled(Import *import, const Tensor *tensor) {
    return tensor && tensor->layer && import->first_layer >= 0
               ? tensor_folded(import, tensor, import->first_layer)
               : tensor;
}
