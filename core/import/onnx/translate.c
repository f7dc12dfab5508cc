/* One node's turn: fetches its inputs, has its op translate it, and names the results. */
#include "import/onnx/reorder.h"
#include "import/onnx/string_table.h"
#include "import/onnx/values.h"

void onnx_declare_initializers(Import *import) {
    const Onnx__GraphProto *graph = import->graph;
    Symbol *symbol;
    for (size_t i = 0; i < graph->n_initializer && job_alive(import->job); i++)
        if ((symbol = onnx_symbol(import, graph->initializer[i]->name)))
            symbol->initializer = graph->initializer[i];
    for (size_t i = 0; i < graph->n_sparse_initializer && job_alive(import->job); i++) {
        const Onnx__SparseTensorProto *sparse = graph->sparse_initializer[i];
        if (sparse->values && (symbol = onnx_symbol(import, sparse->values->name))) {
            symbol->initializer = sparse->values;
            symbol->sparse = sparse;
        }
    }
}

const Tensor *onnx_look_up(Import *import, const char *name) {
    Symbol *symbol = onnx_symbol(import, name);
    if (!symbol)
        return NULL;
    if (!symbol->tensor && symbol->initializer)
        symbol->tensor = symbol->sparse ? onnx_read_sparse(import, symbol->sparse)
                                        : onnx_read_tensor(import, symbol->initializer);
    return symbol->tensor ? symbol->tensor
                          : onnx_refuse(import,
                                        "\"%.100s\" is not an input, an initializer or the "
                                        "result of a node",
                                        name ? name : "");
}

static bool fetch_inputs(Import *import) {
    const Onnx__NodeProto *node = import->node;
    import->outputs = NULL;
    import->inputs = JOB_NEW(import->job, const Tensor *, node->n_input + 1);
    for (size_t i = 0; import->inputs && i < node->n_input && job_alive(import->job); i++)
        import->inputs[i] = node->input[i][0] ? onnx_look_up(import, node->input[i]) : NULL;
    return !job_failed(import->job);
}

static bool prepare_inputs(Import *import, const OnnxOp *op) {
    const Onnx__NodeProto *node = import->node;
    for (size_t i = 0; i < node->n_input && job_alive(import->job); i++) {
        const Tensor *tensor = import->inputs[i];
        if (tensor && tensor->padding && (i > 0 || !(op->flags & OP_TAKES_PADDING)))
            tensor = tensor_padded(import, tensor);
        if (tensor && tensor->places && (i > 0 || !(op->flags & OP_TAKES_PLACES)))
            tensor = tensor_in_order(import, tensor, &tensor->layout);
        if (tensor && !tensor->values.data && op->flags & OP_CONSTANT_ONLY)
            onnx_refuse(import,
                        "it is supported only on constants and shapes, and \"%.100s\" is "
                        "neither",
                        node->input[i]);
        if (tensor && tensor->items && !(op->flags & OP_TAKES_SEQUENCES))
            onnx_refuse(import, "\"%.100s\" is a sequence, and not a tensor", node->input[i]);
        import->inputs[i] = tensor;
    }
    for (size_t i = 0; !job_failed(import->job) && i < op->least_inputs; i++)
        if (!onnx_input(import, i))
            onnx_refuse(import, "it needs %zu inputs", op->least_inputs);
    return !job_failed(import->job);
}

static const Tensor *first_stream(const Import *import) {
    for (size_t i = 0; i < import->node->n_input; i++)
        if (import->inputs[i] && !import->inputs[i]->values.data)
            return import->inputs[i];
    return NULL;
}

static bool reads_strings(const Import *import) {
    for (size_t i = 0; i < import->node->n_input; i++)
        if (tensor_has_strings(import->inputs[i]))
            return true;
    return false;
}

/* Most ops do not know strings from numbers. What they make of them is strings again, unless it is
 * whole or has a type. The nodes of a body have seen to their own. */
static const Tensor *with_its_strings(Import *import, const Tensor *result) {
    return result && !result->is_integer && !result->data_type && reads_strings(import) &&
                   !onnx_subgraph(import->node, "body") && !onnx_is(import, "If")
               ? tensor_of_data_type(import, result, DATA_TYPE(STRING))
               : result;
}

/* An op that has no way of its own with constants builds its layers, which are then worked out. */
static const Tensor *result_of(Import *import, const OnnxOp *op) {
    bool reads_stream = first_stream(import);
    import->first_layer = reads_stream ? -1 : import->builder.drafts.count;
    if (reads_stream && reads_strings(import))
        return onnx_refuse(import,
                           "it can take strings only where all of its inputs are constants");
    if (reads_stream)
        return onnx_moves_batch(import, op) ? onnx_translate_sample(import, op)
                                            : op->translate(import);
    int note_count = import->notes.count;
    int64_t batch = import->batch;
    import->batch = 1;
    const Tensor *result = (op->fold ? op->fold : op->translate)(import);
    import->batch = batch;
    import->notes.count = note_count;
    return with_its_strings(import, tensor_settled(import, result));
}

static void name_results(Import *import, const OnnxOp *op) {
    const Onnx__NodeProto *node = import->node;
    bool has_outputs = op->flags & OP_HAS_OUTPUTS || (op->fold && !first_stream(import));
    for (size_t i = 1; i < node->n_output && !has_outputs; i++) {
        const Symbol *extra = onnx_output_symbol(import, node, i);
        if (extra && extra->is_needed)
            onnx_refuse(import, "only its first output is supported, and \"%.100s\" is used",
                        node->output[i]);
    }
    if (job_failed(import->job) || !prepare_inputs(import, op))
        return;
    for (size_t i = 0; i < node->n_output && job_alive(import->job); i++) {
        Symbol *symbol = onnx_output_symbol(import, node, i);
        if (!symbol || !symbol->is_needed)
            continue;
        if (symbol->tensor || symbol->initializer)
            onnx_refuse(import, "\"%.100s\" is defined twice", node->output[i]);
        import->output_index = i;
        Tensor *result =
            job_failed(import->job) ? NULL : tensor_copy(import, result_of(import, op));
        if (!result)
            return;
        result->name = result->values.data && result->name ? result->name : node->output[i];
        symbol->tensor = result;
    }
}

/* False unless the model gives every axis but the batch. */
static bool read_declared_shape(const Import *import, const Symbol *symbol, Shape *shape) {
    const Onnx__TypeProto *type = symbol->declared ? symbol->declared->type : NULL;
    bool is_tensor =
        type && type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE && type->tensor_type;
    const Onnx__TensorShapeProto *declared = is_tensor ? type->tensor_type->shape : NULL;
    if (!declared || declared->n_dim > SHAPE_MAX_RANK)
        return false;
    Shape found = {(int)declared->n_dim};
    for (int i = 0; i < found.rank; i++) {
        const Onnx__TensorShapeProto__Dimension *axis = declared->dim[i];
        bool is_fixed = axis->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE &&
                        axis->dim_value > 0 && axis->dim_value <= SHAPE_MAX_ELEMENTS;
        if (!is_fixed && i > 0)
            return false;
        found.axes[i] = is_fixed ? ceil_div(axis->dim_value, i ? 1 : import->batch) : 1;
    }
    if (shape_within_limit(&found))
        *shape = found;
    return shape_within_limit(&found);
}

/* What follows a refused node reads a new input in its place. */
static Standing stand_in(Import *import, Symbol *symbol, const Tensor *stream) {
    if (!stream || shape_elements(&stream->shape) == 0)
        return STANDING_UNKNOWN;
    Shape shape = stream->shape;
    bool is_declared = read_declared_shape(import, symbol, &shape);
    Layer *layer = layer_add_as(import, import->name, &op_input, shape);
    if (layer)
        layer->is_removed = true;
    symbol->tensor = tensor_of_layer(import, layer, shape, layout_plain(&shape));
    return is_declared ? STANDING_DECLARED : STANDING_GUESSED;
}

static Standing worse(Standing a, Standing b) {
    return a > b ? a : b;
}

static Standing standing_of_inputs(Import *import) {
    Standing standing = STANDING_SOUND;
    for (size_t i = 0; i < import->node->n_input; i++) {
        const Symbol *symbol = onnx_symbol(import, import->node->input[i]);
        standing = worse(standing, symbol ? symbol->standing : STANDING_UNKNOWN);
    }
    return standing;
}

void onnx_translate_node(Import *import, size_t index) {
    const Onnx__NodeProto *node = import->node = import->graph->node[index];
    const OnnxOp *op = onnx_find_op(node);
    import->name = onnx_node_name(import, index);
    node = import->node = onnx_choose_branch(import, node);
    Standing standing = standing_of_inputs(import);
    /* A tensor that cannot be read ends the walk, as the next would only say the same. */
    if (standing != STANDING_UNKNOWN && !fetch_inputs(import))
        return;
    const Tensor *stream = standing == STANDING_UNKNOWN ? NULL : first_stream(import);
    if (op && standing != STANDING_UNKNOWN)
        name_results(import, op);
    bool is_refused = !op || job_failed(import->job);
    if (job_failed(import->job) && (import->mixes_samples || !onnx_defer_refusal(import, standing)))
        return;
    for (size_t i = 0; i < node->n_output && job_alive(import->job); i++) {
        Symbol *symbol = onnx_output_symbol(import, node, i);
        if (symbol && symbol->is_needed)
            symbol->standing =
                is_refused ? worse(standing, stand_in(import, symbol, stream)) : standing;
    }
}
