#include "import/onnx/body.h"

static Onnx__GraphProto *graph_of(const Onnx__NodeProto *node) {
    return onnx_is_standard(node->domain) ? onnx_subgraph(node, "body") : NULL;
}

/* Whether the name was new. */
static bool take_name(Job *job, Map *names, const char *name) {
    bool *is_taken = name && *name ? map_get_named(job, names, name, sizeof *is_taken) : NULL;
    return is_taken && !*is_taken && (*is_taken = true);
}

static void add_captures(Job *job, Onnx__NodeProto *node, const Onnx__GraphProto *body) {
    Map names = {0};
    List inputs = {0};
    for (size_t i = 0; i < body->n_input || i < node->n_input; i++)
        list_append(job, &inputs, i < node->n_input ? node->input[i] : "");
    for (size_t i = 0; i < body->n_input; i++)
        take_name(job, &names, body->input[i]->name);
    for (size_t i = 0; i < body->n_initializer; i++)
        take_name(job, &names, body->initializer[i]->name);
    for (size_t i = 0; i < body->n_sparse_initializer; i++)
        if (body->sparse_initializer[i]->values)
            take_name(job, &names, body->sparse_initializer[i]->values->name);
    for (size_t n = 0; n < body->n_node && job_alive(job); n++)
        for (size_t i = 0; i < body->node[n]->n_output; i++)
            take_name(job, &names, body->node[n]->output[i]);
    for (size_t n = 0; n < body->n_node && job_alive(job); n++)
        for (size_t i = 0; i < body->node[n]->n_input; i++)
            if (take_name(job, &names, body->node[n]->input[i]))
                list_append(job, &inputs, body->node[n]->input[i]);
    for (size_t i = 0; i < body->n_output; i++)
        if (take_name(job, &names, body->output[i]->name))
            list_append(job, &inputs, body->output[i]->name);
    node->input = (char **)inputs.items;
    node->n_input = (size_t)inputs.count;
}

/* The decoder has bounded the depth. */
bool onnx_open_bodies(Job *job, Onnx__GraphProto *graph) {
    for (size_t n = 0; n < graph->n_node && job_alive_after(job, 1); n++) {
        Onnx__GraphProto *body = graph_of(graph->node[n]);
        if (body && onnx_hoist_branches(job, body) && onnx_open_bodies(job, body))
            add_captures(job, graph->node[n], body);
    }
    return !job_failed(job);
}

bool body_of_node(Import *import, size_t further_inputs, Body *body) {
    const Onnx__NodeProto *node = import->node;
    const Onnx__GraphProto *graph = graph_of(node);
    size_t own = graph ? graph->n_input + further_inputs : 0;
    if (!graph || own > node->n_input)
        return onnx_refuse(import, "its `body` does not suit its inputs and outputs");
    *body = (Body){graph, node->input + own, import->inputs + own, node->n_input - own};
    return true;
}

bool body_reads_streams(const Body *body, const Tensor *const *given) {
    for (size_t i = 0; i < body->graph->n_input + body->outer_count; i++) {
        const Tensor *own = i < body->outer_count ? body->outer[i] : given[i - body->outer_count];
        if (own && !own->values.data)
            return true;
    }
    return false;
}

static void bind(Import *run, const char *name, const Tensor *tensor) {
    Symbol *symbol = onnx_symbol(run, name);
    if (symbol)
        symbol->tensor = tensor;
}

static void need(Import *run, const char *name) {
    Symbol *symbol = onnx_symbol(run, name);
    if (symbol)
        symbol->is_needed = true;
}

const size_t *body_open(Import *import, const Body *body, const Tensor *const *given, Import *run) {
    Job *job = import->job;
    const Onnx__GraphProto *graph = body->graph;
    *run = (Import){job,   import->file,  import->opened, import->strings,
                    graph, import->opset, {job},          .batch = 1};
    /* The layers that only work out constants would fill the graph. */
    if ((run->shares_layers = body_reads_streams(body, given)))
        run->builder = import->builder;
    for (size_t i = 0; i < body->outer_count; i++)
        bind(run, body->outer_names[i], body->outer[i]);
    for (size_t i = 0; i < graph->n_input; i++)
        bind(run, graph->input[i]->name, given[i]);
    onnx_declare_initializers(run);
    for (size_t n = 0; n < graph->n_node; n++) {
        for (size_t i = 0; i < graph->node[n]->n_input; i++)
            need(run, graph->node[n]->input[i]);
        if (!onnx_find_op(graph->node[n]))
            list_append(job, &run->strangers, &graph->node[n]);
    }
    for (size_t i = 0; i < graph->n_output; i++)
        need(run, graph->output[i]->name);
    return job_failed(job) ? NULL : onnx_sort_nodes(run);
}

bool body_close(Import *import, Import *run, const Tensor **results) {
    Job *job = import->job;
    run->node = NULL;
    run->name = import->name;
    for (size_t i = 0; i < run->graph->n_output && job_alive(job); i++) {
        const char *name = run->graph->output[i]->name;
        const Symbol *symbol = onnx_symbol(run, name);
        if (symbol && symbol->standing != STANDING_SOUND)
            onnx_refuse_model(run);
        else
            results[i] = onnx_look_up(run, name);
        results[i] = results[i] ? tensor_padded(run, results[i]) : NULL;
    }
    if (run->shares_layers)
        import->builder = run->builder;
    QordError error = job->error;
    if (error.status == QORD_INVALID && job_forget_refusal(job))
        onnx_refuse(import, "in its body, %s", error.detail);
    return !job_failed(job);
}

bool body_run(Import *import, const Body *body, const Tensor *const *given,
              const Tensor **results) {
    Import run;
    const size_t *order = body_open(import, body, given, &run);
    for (size_t n = 0; order && n < body->graph->n_node && job_alive(import->job); n++)
        onnx_translate_node(&run, order[n]);
    return body_close(import, &run, results);
}
