#include "ops/op.h"
#include "units/lif.h"

enum { CURRENT, LEAK, GAIN, NOISE };
enum { REFRACTORY_PERIOD = NEURON_ATTRIBUTE_COUNT };

static const AttributeSpec attributes[] = {NEURON_ATTRIBUTES,
                                           {"refractory_period", ATTRIBUTE_INTEGER,
                                            .has_default = true, .fallback = {.integer = 2},
                                            .least = 0, .most = 1 << 30},
                                           {0}};

static Neuron neuron(const Node *node) {
    return neuron_of(node, node->attributes[REFRACTORY_PERIOD].integer);
}

static bool verify(Job *job, Node *node) {
    node->shape = node->inputs[CURRENT]->shape;
    return verify_repeats(job, node, LEAK) && neuron_verify(job, node);
}

int64_t neuron_state_words(const Node *node) {
    return NEURON_STATE_WORDS * node_words(node);
}

/* Whether the type turns one of a constant's values into zero, or cannot reach it. */
static bool loses_a_value(const Node *constant, Type type) {
    int64_t lost = 0;
    for (int64_t i = 0; constant->raw && i < node_words(constant) && !lost; i++) {
        double value = type_real(constant->type, type_raw(constant->type, constant->raw[i]));
        lost += value > 0 && value < type_real(type, 1);
        type_quantize(type, value, OVERFLOW_SATURATE, &lost);
    }
    return lost > 0;
}

const char *neuron_advice(Job *job, const Node *node) {
    Neuron described = neuron_of(node, 0);
    int leak = node->op->weights ? LEAK + 1 : LEAK;
    const char *problem = described.type.bits == 1  ? "a potential"
                          : described.clipped_count ? "its v_rest, v_reset or v_threshold"
                          : loses_a_value(node->inputs[leak], described.type)     ? "its leak"
                          : loses_a_value(node->inputs[leak + 1], described.type) ? "its gain"
                                                                                  : NULL;
    return problem
               ? job_format(job,
                            "its state is %s, which cannot hold %s; give it a wider `state_type`",
                            type_name(described.type).text, problem)
               : NULL;
}

static void evaluate(const Frame *frame) {
    const Node *node = frame->node;
    Neuron described = neuron(node);
    Type type = described.type;
    for (int64_t i = 0; i < node_words(node); i++) {
        Stimulus stimulus = {
            frame_operand_as(frame, CURRENT, i, type), frame_operand_as(frame, LEAK, i, type),
            frame_operand_as(frame, GAIN, i, type),
            node->input_count > NOISE ? frame_operand_as(frame, NOISE, i, type) : 0};
        frame->result[i] = neuron_step(&described, frame->exact, stimulus, frame->is_first,
                                       frame->state + NEURON_STATE_WORDS * i);
    }
}

static Value lower(Design *design, const Node *node) {
    return lif_add(design, node, neuron(node), design_operand(design, node, CURRENT), LEAK, true);
}

static CoarseCost coarse(const Node *node) {
    (void)node;
    return (CoarseCost){2, 180, 96, 0, 3.2};
}

const Op op_lif_step = {"lif_step",
                        3,
                        4,
                        "a current, a leak, a gain and perhaps noise",
                        attributes,
                        TYPE_FROM_OP,
                        .multiplies = true,
                        .is_elementwise = true,
                        .verify = verify,
                        .state_words = neuron_state_words,
                        .evaluate = evaluate,
                        .lower = lower,
                        .coarse = coarse,
                        .advice = neuron_advice};
