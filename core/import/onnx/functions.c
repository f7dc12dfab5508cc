/* A model's own functions. Each call is replaced by a copy of the function's nodes. */
#include <newer.pb-c.h>

#include "import/onnx/values.h"

enum { MOST_CALL_DEPTH = 64, MOST_GRAPH_DEPTH = 16 };

typedef struct {
    const Onnx__FunctionProto *proto;
    const Newer__FunctionProto *newer;
} Function;

typedef struct {
    Job *job;
    Map functions; /* by key_of */
    int calls;
    int64_t nodes; /* that were met, and one more for each list of them */
} Inliner;

typedef struct {
    /* A function sees no outer names, so all but its inputs and outputs are its own. */
    Renaming renaming;
    const Onnx__NodeProto *node;
    const Newer__FunctionProto *defaults;
} Call;

#define RECAST(job, message, descriptor) onnx_recast(job, &(message)->base, &(descriptor))

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static const char *key_of(Job *job, const char *domain, const char *name, const char *overload) {
    return or_empty(
        job_format(job, "%s\n%s\n%s", or_empty(domain), or_empty(name), or_empty(overload)));
}

/* An op that qord knows is built as such, even where the model spells it out. */
static const Function *function_of(Inliner *inliner, const Onnx__NodeProto *node) {
    /* Attributes may share graphs, so a copy of them could be far larger than the file. */
    Onnx__NodeProto bare = *node;
    bare.n_attribute = 0;
    const Newer__NodeProto *newer =
        onnx_find_op(node) ? NULL : RECAST(inliner->job, &bare, newer__node_proto__descriptor);
    return newer ? map_find_named(&inliner->functions, key_of(inliner->job, node->domain,
                                                              node->op_type, newer->overload))
                 : NULL;
}

static void bind_name(Call *call, const char *formal, char *actual) {
    char **slot =
        map_get_named(call->renaming.job, &call->renaming.new_names, formal, sizeof *slot);
    if (slot)
        *slot = actual;
}

/* Gives one that refers to the function's its value. False where that has none. */
static bool resolve(const Call *call, Onnx__AttributeProto *attribute) {
    const char *wanted = attribute->ref_attr_name;
    const Onnx__AttributeProto *given =
        onnx_find_attribute(call->node->attribute, call->node->n_attribute, wanted);
    if (!given)
        given = onnx_find_attribute(call->defaults->attribute_proto,
                                    call->defaults->n_attribute_proto, wanted);
    if (given) {
        char *name = attribute->name;
        *attribute = *given;
        attribute->name = name;
    }
    return given;
}

static void localize_graph(Call *call, Onnx__GraphProto *graph);

static void localize_node(Call *call, Onnx__NodeProto *node) {
    size_t kept = 0;
    if (or_empty(node->name)[0])
        node->name =
            job_format(call->renaming.job, "%.100s/%s", or_empty(call->node->name), node->name);
    for (size_t i = 0; i < node->n_input; i++)
        renaming_define(&call->renaming, &node->input[i]);
    for (size_t i = 0; i < node->n_output; i++)
        renaming_define(&call->renaming, &node->output[i]);
    for (size_t i = 0;
         i < node->n_attribute &&
         job_alive_after(call->renaming.job,
                         (int64_t)(call->node->n_attribute + call->defaults->n_attribute_proto));
         i++) {
        Onnx__AttributeProto *attribute = node->attribute[i];
        if (attribute->g)
            localize_graph(call, attribute->g);
        if (!or_empty(attribute->ref_attr_name)[0] || resolve(call, attribute))
            node->attribute[kept++] = attribute;
    }
    node->n_attribute = kept;
}

/* The decoder has bounded the depth. */
static void localize_graph(Call *call, Onnx__GraphProto *graph) {
    for (size_t i = 0; i < graph->n_input; i++)
        renaming_define(&call->renaming, &graph->input[i]->name);
    renaming_define_initializers(&call->renaming, graph);
    for (size_t i = 0; i < graph->n_output; i++)
        renaming_define(&call->renaming, &graph->output[i]->name);
    for (size_t n = 0; n < graph->n_node && job_alive(call->renaming.job); n++)
        localize_node(call, graph->node[n]);
}

/* A copy of the function in the names of that call. */
static const Onnx__FunctionProto *called(Inliner *inliner, const Onnx__NodeProto *node,
                                         const Function *function) {
    Job *job = inliner->job;
    Onnx__FunctionProto *copy = RECAST(job, function->proto, onnx__function_proto__descriptor);
    Call call = {{job, "call", ++inliner->calls}, node, function->newer};
    if (copy && (node->n_input > copy->n_input || node->n_output > copy->n_output))
        job_fail(job, QORD_INVALID,
                 "a call of the function \"%.100s\" has too many inputs or outputs",
                 or_empty(copy->name));
    if (!copy || job_failed(job))
        return NULL;
    for (size_t i = 0; i < copy->n_input; i++)
        bind_name(&call, copy->input[i], i < node->n_input ? node->input[i] : "");
    for (size_t i = 0; i < node->n_output; i++)
        if (node->output[i][0])
            bind_name(&call, copy->output[i], node->output[i]);
    for (size_t n = 0; n < copy->n_node && job_alive(job); n++)
        localize_node(&call, copy->node[n]);
    return job_failed(job) ? NULL : copy;
}

typedef struct {
    int calls, graphs;
} Depth;

static void inline_graph(Inliner *inliner, Onnx__GraphProto *graph, Depth depth);

static void place_nodes(Inliner *inliner, Onnx__NodeProto **nodes, size_t count, Depth depth,
                        List *placed) {
    Job *job = inliner->job;
    if (depth.calls > MOST_CALL_DEPTH || depth.graphs > MOST_GRAPH_DEPTH)
        job_fail(job, QORD_INVALID,
                 "the model's functions call themselves, or are nested too deep");
    if ((inliner->nodes += (int64_t)count + 1) > GRAPH_MAX_NODES)
        job_refuse_size(job, NULL, "with its functions' calls, the model has over %d nodes",
                        GRAPH_MAX_NODES);
    for (size_t n = 0; n < count && job_alive(job); n++) {
        const Function *function = function_of(inliner, nodes[n]);
        const Onnx__FunctionProto *copy = function ? called(inliner, nodes[n], function) : NULL;
        if (copy) {
            place_nodes(inliner, copy->node, copy->n_node, (Depth){depth.calls + 1, depth.graphs},
                        placed);
            continue;
        }
        for (size_t i = 0; i < nodes[n]->n_attribute; i++)
            if (nodes[n]->attribute[i]->g)
                inline_graph(inliner, nodes[n]->attribute[i]->g,
                             (Depth){depth.calls, depth.graphs + 1});
        list_append(job, placed, nodes[n]);
    }
}

static void inline_graph(Inliner *inliner, Onnx__GraphProto *graph, Depth depth) {
    List placed = {0};
    place_nodes(inliner, graph->node, graph->n_node, depth, &placed);
    graph->node = (Onnx__NodeProto **)placed.items;
    graph->n_node = (size_t)placed.count;
}

bool onnx_inline_functions(Job *job, const Onnx__ModelProto *model) {
    Inliner inliner = {job};
    for (size_t i = 0; i < model->n_functions && job_alive(job); i++) {
        const Onnx__FunctionProto *proto = model->functions[i];
        const Newer__FunctionProto *newer = RECAST(job, proto, newer__function_proto__descriptor);
        Function *function =
            newer ? map_get_named(job, &inliner.functions,
                                  key_of(job, proto->domain, proto->name, newer->overload),
                                  sizeof *function)
                  : NULL;
        if (function)
            *function = (Function){proto, newer};
    }
    if (model->n_functions)
        inline_graph(&inliner, model->graph, (Depth){0});
    return !job_failed(job);
}
