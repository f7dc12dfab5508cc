#include "ops/op.h"
#include "units/lif.h"
#include "units/matrix.h"

enum { X, W, LEAK, GAIN };

static const AttributeSpec attributes[] = {
    NEURON_ATTRIBUTES,
    {"arithmetic", ATTRIBUTE_CHOICE, .choices = (const char *const[]){"mac", NULL}},
    {0}};

static bool verify(Job *job, Node *node) {
    return verify_matrix_layer(job, node) && verify_repeats(job, node, LEAK) &&
           neuron_verify(job, node);
}

static void evaluate(const Frame *frame) {
    const Node *node = frame->node;
    Neuron neuron = neuron_of(node, 0);
    for (int64_t i = 0; i < node_words(node) && frame_alive(frame, i); i++) {
        evaluate_matrix_row(frame, i);
        Stimulus stimulus = {exact_fit(frame->exact, neuron.type, neuron.fit)};
        stimulus.leak = frame_operand_as(frame, LEAK, i, neuron.type);
        stimulus.gain = frame_operand_as(frame, GAIN, i, neuron.type);
        frame->result[i] = neuron_step(&neuron, frame->exact, stimulus, frame->is_first,
                                       frame->state + NEURON_STATE_WORDS * i);
    }
}

static bool lower(Design *design, const Node *node) {
    Neuron neuron = neuron_of(node, 0);
    Value current = matrix_add(design, node, design_operand(design, node, X),
                               design_operand(design, node, W), NULL, neuron.type);
    return current.source && lif_add(design, node, neuron, current, LEAK, false);
}

const Op op_dense_forward = {"dense_forward",
                             4,
                             4,
                             "x, weights, a leak and a gain",
                             attributes,
                             TYPE_FROM_OP,
                             .multiplies = true,
                             .verify = verify,
                             .state_words = neuron_state_words,
                             .evaluate = evaluate,
                             .lower = lower,
                             .coarse = coarse_matrix_layer,
                             .weights = second_input,
                             .advice = neuron_advice};
