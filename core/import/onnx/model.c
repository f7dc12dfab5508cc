/* The import's passes: name the ports, sort the nodes, survey them from the outputs back, translate
 * them in order, fold, and verify the graph. Each is linear in the model. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "import/onnx/quantizers.h"
#include "rewrite/rewrite.h"

/* The axis of the node's inputs that is `wanted` of its result. 0 for none. */
static int channel_axis_before(Import *import, const OnnxOp *op, int wanted) {
    const Onnx__AttributeProto *permutation = onnx_attribute(import, "perm");
    const Onnx__AttributeProto *kernel = onnx_attribute(import, "kernel_shape");
    if (op->flags & OP_SLIDES_LAST || onnx_integer(import, "channels_last", 0))
        return kernel && kernel->n_ints == 1 ? 2 : 3;
    if (op->flags & OP_SLIDES)
        return 1;
    if (op->translate == onnx_transpose && wanted && permutation &&
        (size_t)wanted < permutation->n_ints)
        return (int)min_i64(max_i64(permutation->ints[wanted], 0), SHAPE_MAX_RANK);
    /* PyTorch pools a signal by giving it one more axis. */
    bool keeps_channels = wanted == 1 && op->translate == onnx_unsqueeze;
    return op->flags & OP_KEEPS_AXES || keeps_channels ? wanted : 0;
}

static bool is_needed(Import *import, const Onnx__NodeProto *node) {
    for (size_t i = 0; i < node->n_output; i++) {
        const Symbol *symbol = onnx_output_symbol(import, node, i);
        if (symbol && symbol->is_needed)
            return true;
    }
    return false;
}

static int channel_axis_after(Import *import, const Onnx__NodeProto *node) {
    for (size_t i = 0; i < node->n_output; i++) {
        const Symbol *symbol = onnx_output_symbol(import, node, i);
        if (symbol && symbol->channel_axis)
            return symbol->channel_axis;
    }
    return 0;
}

/* An exporter that is told to free axis 0 does so even where the input has no batch, and that axis
 * is its row. The weights that multiply the row still say how long it is. */
static void settle_row_length(Import *import, const Onnx__NodeProto *node) {
    const Symbol *x = onnx_symbol(import, node->input[0]), *w = onnx_symbol(import, node->input[1]);
    const Onnx__TypeProto *type = x && x->input ? x->input->type : NULL;
    if (!type || type->value_case != ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE || !type->tensor_type ||
        !w || !w->initializer || w->initializer->n_dims != 2)
        return;
    const Onnx__TensorShapeProto *shape = type->tensor_type->shape;
    Onnx__TensorShapeProto__Dimension *row =
        shape && shape->n_dim ? shape->dim[shape->n_dim - 1] : NULL;
    if (row && row->value_case != ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE) {
        row->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
        row->dim_value = w->initializer->dims[0];
    }
}

/* Finds the nodes that an output depends on, and the images. */
static bool survey(Import *import, const size_t *order) {
    const Onnx__GraphProto *graph = import->graph;
    for (size_t left = graph->n_node; left-- > 0 && job_alive(import->job);) {
        const Onnx__NodeProto *node = import->node = graph->node[order[left]];
        const OnnxOp *op = onnx_find_op(node);
        if (!is_needed(import, node))
            continue;
        if (!op)
            list_append(import->job, &import->strangers, &graph->node[order[left]]);
        else if (op->translate == onnx_matmul && node->n_input == 2)
            settle_row_length(import, node);
        import->is_quantized |= op && op->flags & OP_QUANTIZES;
        if (op)
            onnx_trace_sequences(import, op);
        int channel_axis =
            op ? channel_axis_before(import, op, channel_axis_after(import, node)) : 0;
        for (size_t i = 0; i < node->n_input; i++) {
            Symbol *symbol = onnx_symbol(import, node->input[i]);
            if (!symbol)
                return false;
            symbol->is_needed = true;
            if (channel_axis && (i == 0 || op->flags & OP_KEEPS_AXES))
                symbol->channel_axis = channel_axis;
        }
    }
    import->node = NULL;
    return !job_failed(import->job);
}

static bool read_declarations(Import *import) {
    const Onnx__GraphProto *graph = import->graph;
    Symbol *symbol;
    onnx_declare_initializers(import);
    for (size_t i = 0; i < graph->n_input && job_alive(import->job); i++)
        if ((symbol = onnx_symbol(import, graph->input[i]->name)) && !symbol->initializer &&
            !symbol->input && graph->input[i]->name) {
            symbol->input = graph->input[i];
            symbol->input_id = mend_name(import->job, graph->input[i]->name);
            symbol->is_port = true;
        }
    for (size_t i = 0; i < graph->n_value_info && job_alive(import->job); i++)
        if ((symbol = onnx_symbol(import, graph->value_info[i]->name)))
            symbol->declared = graph->value_info[i];
    return !job_failed(import->job);
}

static void add_inputs(Import *import, bool may_cut_batch) {
    for (size_t i = 0; i < import->graph->n_input && job_alive(import->job); i++) {
        Symbol *symbol = onnx_symbol(import, import->graph->input[i]->name);
        if (!symbol || symbol->input != import->graph->input[i])
            continue;
        if (symbol->is_needed)
            list_append(import->job, &import->ports_in, symbol);
        else
            onnx_note(import, "No output depends on the input \"%s\", so it is left out.",
                      symbol->input_id);
    }
    if (!onnx_settle_input_shapes(import, may_cut_batch))
        return;
    if (import->batch > 1)
        onnx_note(import, "The model's batch of %" PRId64 " is taken as 1: a frame is one sample.",
                  import->batch);
    for (int i = 0; i < import->ports_in.count && job_alive(import->job); i++) {
        Symbol *symbol = import->ports_in.items[i];
        symbol->tensor = onnx_add_input(import, symbol);
        if (import->is_quantized)
            symbol->tensor = onnx_whole_input(import, symbol, symbol->tensor);
    }
}

/* Exporters call every graph the same, so the file's name says more. */
static const char *model_name(Import *import) {
    if (import->file->path)
        return design_file_stem(import->job, import->file);
    return import->graph->name && import->graph->name[0] ? import->graph->name : GRAPH_DEFAULT_NAME;
}

static bool are_outputs_sound(Import *import) {
    for (int i = 0; i < import->ports_out.count; i++) {
        const Symbol *symbol = onnx_symbol(import, import->ports_out.items[i]);
        if (!symbol || symbol->standing != STANDING_SOUND)
            return false;
    }
    return true;
}

static void read_opset(Import *import, Onnx__OperatorSetIdProto *const *opsets, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (onnx_is_standard(opsets[i]->domain))
            import->opset = opsets[i]->version;
}

static void translate_model(Import *import, const Onnx__ModelProto *model, bool may_cut_batch) {
    Job *job = import->job;
    const Onnx__GraphProto *graph = import->graph = model->graph;
    /* A model whose ops all lie in functions need not name their opset itself. */
    for (size_t i = 0; i < model->n_functions; i++)
        read_opset(import, model->functions[i]->opset_import, model->functions[i]->n_opset_import);
    read_opset(import, model->opset_import, model->n_opset_import);
    /* A file that ends just after its graph parses, and only this shows that it was cut. */
    if (model->n_opset_import == 0 && model->ir_version >= 3)
        job_fail(job, QORD_UNREADABLE, "the model names no opset; it may have been cut short");
    const size_t *order = read_declarations(import) ? onnx_sort_nodes(import) : NULL;
    if (!order || !onnx_choose_outputs(import) || !survey(import, order))
        return;
    add_inputs(import, may_cut_batch);
    for (size_t i = 0; i < graph->n_node && job_alive(job); i++)
        if (is_needed(import, graph->node[order[i]]))
            onnx_translate_node(import, order[i]);
    import->node = NULL;
    if (job_failed(job) ? !import->mixes_samples && onnx_defer_refusal(import, STANDING_SOUND)
                        : !are_outputs_sound(import))
        onnx_refuse_model(import);
    for (int i = 0; i < import->ports_out.count && job_alive(job); i++) {
        const char *name = import->ports_out.items[i];
        onnx_add_output(import, mend_name(job, name), onnx_look_up(import, name));
    }
}

static void note_normalizations(Import *import) {
    int count = 0;
    for (int i = 0; i < import->normalizations.count; i++)
        count += ((const Layer *)import->normalizations.items[i])->is_removed;
    if (count && !import->is_quantized)
        onnx_note(import, "Folded %d BatchNormalization node%s into the weights before.", count,
                  count > 1 ? "s" : "");
}

static bool is_in_graph(const Graph *graph, ProtobufCBinaryData bytes) {
    for (int i = 0; i < graph->node_count; i++)
        if ((uintptr_t)graph->nodes[i]->values.data - (uintptr_t)bytes.data < bytes.len)
            return true;
    return false;
}

/* Weights that were reordered or scaled would otherwise be held twice for the rest of the job. */
static void free_copied_weights(Job *job, const Onnx__GraphProto *model, const Graph *graph) {
    enum { LEAST_BYTES = 1 << 17 };
    for (size_t i = 0; i < model->n_initializer; i++) {
        ProtobufCBinaryData bytes = model->initializer[i]->raw_data;
        if (bytes.len >= LEAST_BYTES && !is_in_graph(graph, bytes))
            free(job_disown(job, bytes.data, bytes.len));
    }
}

bool import_onnx(Job *job, const DesignFile *file, Imported *imported) {
    StringTable strings = {0};
    const Import blank = {job, file, &(Map){0}, &strings, .opset = 1, .builder = {job}, .batch = 1};
    const Onnx__ModelProto *model = onnx_decode(job, file->bytes);
    Import import = blank;
    if (model && onnx_inline_functions(job, model) && onnx_hoist_branches(job, model->graph) &&
        onnx_open_bodies(job, model->graph))
        translate_model(&import, model, true);
    /* Then the first axis was no batch, and a frame is the whole tensor. */
    if (model && import.mixes_samples && job_forget_refusal(job)) {
        import = blank;
        translate_model(&import, model, false);
    }
    if (!model || job_failed(job) || !remove_unused(&import.builder) ||
        (import.is_quantized && !streamline(&import.builder)) || !fold_affine(&import.builder))
        return false;
    note_normalizations(&import);
    if (!fuse_functions(&import.builder) || !mask_softmaxes(&import.builder) ||
        !remove_unused(&import.builder) || !layers_settle_constants(&import))
        return false;
    const char *name = mend_name(job, model_name(&import));
    if (!name || !builder_finish(&import.builder, name, &imported->graph))
        return false;
    free_copied_weights(job, model->graph, &imported->graph);
    imported->drafts = import.builder.drafts;
    imported->notes = import.notes;
    return true;
}
