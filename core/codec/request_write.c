/* A request in canonical form: defaults, and all that follows from the rest, are left out. */
#include "codec/codec.h"
#include "codec/kernel.h"
#include "codec/writer.h"
#include "ops/op.h"
#include "request/request.h"

static json_t *attribute_json(Job *job, const AttributeSpec *spec, const Attribute *value) {
    json_t *list;
    switch (spec->kind) {
    case ATTRIBUTE_INTEGER:
        return json_integer(value->integer);
    case ATTRIBUTE_REAL:
        return number_json(value->real);
    case ATTRIBUTE_CHOICE:
        return json_string(spec->choices[value->integer]);
    case ATTRIBUTE_TYPE:
        return json_string(type_name(value->type).text);
    case ATTRIBUTE_INTEGERS:
        if (value->list.items[0] < 0 && spec->choices)
            return json_string(spec->choices[-1 - value->list.items[0]]);
        list = json_array();
        for (int i = 0; i < value->list.count; i++)
            push(job, list, json_integer(value->list.items[i]));
        return list;
    default:
        return json_pack("[oo]", number_json(value->range.low), number_json(value->range.high));
    }
}

static json_t *put_attributes(Job *job, json_t *object, const AttributeSpec *specs,
                              const Attribute *values) {
    for (int i = 0; specs && specs[i].name; i++)
        if (values[i].given)
            put(job, object, specs[i].name, attribute_json(job, &specs[i], &values[i]));
    return object;
}

static void put_elements(Job *job, json_t *object, const Node *node) {
    json_t *elements = json_array();
    for (int64_t i = 0, count = shape_elements(&node->shape); i < count; i++)
        push(job, elements,
             node->values ? number_json(node->values[i]) : word_json(node->type, node->raw[i]));
    put(job, object, node->values ? "values" : "raw", elements);
}

json_t *canonical_node_json(Job *job, const Node *node) {
    json_t *object = json_pack("{s:s, s:s}", "id", node->id, "op", node->op->name);
    if (node->input_count > 0) {
        json_t *inputs = json_array();
        for (int i = 0; i < node->input_count; i++)
            push(job, inputs, json_string(node->inputs[i]->id));
        put(job, object, "inputs", inputs);
    }
    if (node->op->chooses_shape)
        put(job, object, "shape", shape_json(job, &node->shape));
    put_attributes(job, object, node_settings, node->settings);
    put_attributes(job, object, node->op->attributes, node->attributes);
    if (node->pins[PIN_INPUT].given || node->pins[PIN_OUTPUT].given)
        put(job, object, "fold", put_attributes(job, json_object(), node_pins, node->pins));
    if (node->values || node->raw)
        put_elements(job, object, node);
    if (node->kernel)
        put_kernel(job, object, node->kernel);
    return object;
}

static void put_forgotten(Job *job, json_t *object, const AttributeSpec *specs,
                          const Attribute *values) {
    for (int i = 0; specs && specs[i].name; i++)
        if (attribute_is_forgotten_type(&specs[i], &values[i]))
            put(job, object, specs[i].name, attribute_json(job, &specs[i], &values[i]));
}

json_t *forgotten_types_json(Job *job, const Node *node) {
    json_t *object = json_object();
    put_forgotten(job, object, node_settings, node->settings);
    put_forgotten(job, object, node->op->attributes, node->attributes);
    return object;
}

json_t *graph_json(Job *job, const Graph *graph) {
    json_t *nodes = json_array();
    for (int i = 0; i < graph->node_count && job_alive(job); i++)
        push(job, nodes, canonical_node_json(job, graph->nodes[i]));
    return json_pack("{s:s, s:o}", "name", graph->name, "nodes", nodes);
}

bool qord_request_graph(QordJob *job, const QordRequest *request, QordText *json) {
    return write_document(job, graph_json(job, &request->graph), EXACT_REALS | JSON_COMPACT, json);
}

json_t *options_json(Job *job, const Request *request) {
    json_t *options = put_attributes(job, json_object(), request_options, request->options);
    if (!request->graph.first_kernel)
        return options;
    json_t *operators = json_object();
    for (int kind = 0; kind < CORE_COUNT; kind++) {
        json_t *core = put_attributes(job, json_object(), core_fields, request->hls.cores[kind]);
        if (json_object_size(core))
            put(job, operators, core_names[kind], core);
        else
            json_decref(core);
    }
    put(job, options, "hls", put_attributes(job, json_object(), hls_fields, request->hls.fields));
    put(job, options, "operators", operators);
    return options;
}

json_t *replay_json(Job *job, const Request *request) {
    const Target *target = &request->target;
    json_t *budget = json_object();
    put_resources(job, budget, &target->budget);
    return json_pack("{s:s, s:{s:s, s:s*, s:s, s:f, s:o}, s:o}", "graph_hash",
                     request->key.graph_hash, "target", "sku", target->name, "part",
                     target->device ? target->part : NULL, "family", family_names[target->family],
                     "clock_mhz", target->clock_mhz, "budget", budget, "options",
                     options_json(job, request));
}

bool qord_request_replay(QordJob *job, const QordRequest *request, QordText *json) {
    return write_document(job, replay_json(job, request), EXACT_REALS | JSON_COMPACT, json);
}
