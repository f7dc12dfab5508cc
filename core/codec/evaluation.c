/* Frames of input in, frames of output out. */
#include <math.h>

#include "codec/codec.h"
#include "codec/samples.h"
#include "codec/writer.h"
#include "graph/evaluate.h"
#include "ops/op.h"
#include "passes.h"

/* The reply is built outside the job's arena, at about 100 bytes an element. */
enum { MOST_OUTPUT_ELEMENTS = 1 << 22 };

typedef struct {
    const Node *node;
    int64_t *words;
} Destination;

static bool read_element(Job *job, const Field *element, int64_t index, void *context) {
    const Destination *to = context;
    long double value;
    int64_t clipped = 0;
    if (!read_real(job, element, &value))
        return false;
    to->words[index] = type_quantize(to->node->type, value, node_fit(to->node).overflow, &clipped);
    return true;
}

/* The request's frames. They are not read as Samples, whose doubles would round 64-bit words. */
typedef struct {
    Field field;
    Inputs inputs;
    Layout layout;
    size_t count;
} Frames;

static bool check_reply_size(Job *job, const Graph *graph, const Frames *frames) {
    int64_t output_words = 0, total;
    for (int i = 0; i < graph->node_count; i++)
        output_words += graph->nodes[i]->op == &op_output ? node_words(graph->nodes[i]) : 0;
    return multiply_within(output_words, (int64_t)frames->count, MOST_OUTPUT_ELEMENTS, &total) ||
           job_refuse_size(job, &frames->field.place,
                           "an evaluation gives at most %d output elements; send fewer frames",
                           MOST_OUTPUT_ELEMENTS);
}

static bool read_inputs(Evaluator *evaluator, const Frames *frames, size_t index) {
    for (int i = 0; i < frames->inputs.count; i++) {
        const Node *node = frames->inputs.nodes[i];
        Field list = field_of(frames->field.json, &frames->field.place, node->id);
        Field frame = field_at(&list, index);
        if (!read_frame(evaluator->job, &frame, frames->layout, node, read_element,
                        &(Destination){node, evaluator->tensors[node->index]}))
            return false;
    }
    return true;
}

static void append_frame(Job *job, json_t *output, const Node *node, const int64_t *words) {
    json_t *values = json_array(), *raw = json_array();
    for (int64_t i = 0, count = node_words(node); i < count; i++) {
        /* JSON has no NaN or infinity; the raw word tells which it is. */
        double real = type_real(node->type, type_raw(node->type, words[i]));
        push(job, values, isfinite(real) ? number_json(real) : json_null());
        push(job, raw, word_json(node->type, words[i]));
    }
    push(job, json_object_get(output, "values"), values);
    push(job, json_object_get(output, "raw"), raw);
}

static json_t *run_frames(Evaluator *evaluator, const Frames *frames) {
    Job *job = evaluator->job;
    Node *const *nodes = evaluator->graph->nodes;
    json_t *outputs = json_object();
    for (int i = 0; i < evaluator->graph->node_count; i++)
        if (nodes[i]->op == &op_output)
            put(job, outputs, nodes[i]->id,
                json_pack("{s:s, s:o, s:[], s:[]}", "type", type_name(nodes[i]->type).text, "shape",
                          shape_json(job, &nodes[i]->shape), "values", "raw"));
    for (size_t frame = 0; frame < frames->count; frame++) {
        if (!read_inputs(evaluator, frames, frame) || !evaluator_step(evaluator))
            break;
        for (int i = 0; i < evaluator->graph->node_count; i++)
            if (nodes[i]->op == &op_output)
                append_frame(job, json_object_get(outputs, nodes[i]->id), nodes[i],
                             evaluator->tensors[i]);
    }
    return outputs;
}

static bool evaluate_document(Job *job, json_t *document, const QordSource *source,
                              QordText *json) {
    Frames frames = {field_of(document, NULL, "inputs")};
    Field layout = field_of(document, NULL, "layout");
    if (!read_layout(job, &layout, &frames.layout))
        return false;
    json_object_del(document, "layout"); /* it is about the frames, and no part of the design */
    Request *request = read_request(job, document, source, REQUEST_TO_EVALUATE);
    Evaluator evaluator;
    if (!request || !find_inputs(job, &request->graph, &frames.inputs) ||
        !pass_types(job, request) ||
        !count_frames(job, &frames.field, &frames.inputs, &frames.count) ||
        !check_reply_size(job, &request->graph, &frames) ||
        !evaluator_begin(&evaluator, job, &request->graph, false))
        return false;
    json_t *reply = json_pack("{s:s, s:o}", "graph_hash", request->key.graph_hash, "outputs",
                              run_frames(&evaluator, &frames));
    return write_document(job, reply, EXACT_REALS | JSON_COMPACT, json);
}

bool qord_evaluate(QordJob *job, const QordSource *source, QordText *json) {
    json_t *document = read_body(job, source, false);
    bool is_done = document && evaluate_document(job, document, source, json);
    json_decref(document);
    return is_done;
}
