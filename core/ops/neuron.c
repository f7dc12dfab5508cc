/* An op that has one of these neurons for each element ends its inputs with the leak, the gain and
 * perhaps noise. */
#include "ops/neuron.h"

#include <math.h>

#include "hardware/product.h"
#include "hardware/units/add.h"
#include "hardware/units/convert.h"
#include "hardware/units/lif.h"
#include "hardware/units/multiply.h"

/* Each step floors twice. This many bits below a step's decay keep that drift near 0.1%. */
enum { GUARD_BITS = 10 };
/* A neuron that leaks less than this may sink further than its state reaches. It then saturates. */
#define LEAST_LEAK 0x1p-8
/* How far a type may round a setting, as a share of it, and still be said to hold it. */
#define MOST_ROUNDING 0x1p-7

static int leak_input(const Node *node) {
    return node->op->weights ? 2 : 1;
}

static bool holds_number(Type type, double value) {
    int64_t outside = 0;
    int64_t word = type_quantize(type, value, OVERFLOW_SATURATE, &outside);
    return !outside && fabs(type_word_real(type, word) - value) <= MOST_ROUNDING * fabs(value);
}

static double constant_at(const Node *constant, int64_t index) {
    return type_word_real(constant->type, constant->raw[index]);
}

static bool holds_operand(Type type, const Node *operand) {
    if (!type_known(operand->type))
        return false;
    if (!operand->raw)
        return operand->type.fraction <= type.fraction &&
               !type_can_overflow(operand->type, type, ROUND_FLOOR);
    for (int64_t i = 0, count = node_words(operand); i < count; i++)
        if (!holds_number(type, constant_at(operand, i)))
            return false;
    return true;
}

static bool holds_neuron(Type type, const Node *node) {
    bool holds = type_known(type) && type.bits > 1 && !type.is_float;
    for (int i = NEURON_REST; holds && i <= NEURON_THRESHOLD; i++)
        holds = holds_number(type, node->attributes[i].real);
    for (int i = leak_input(node); holds && i < node->input_count; i++)
        holds = holds_operand(type, node->inputs[i]);
    return holds;
}

bool verify_neuron(Job *job, Node *node) {
    Attribute *state = &node->attributes[NEURON_STATE_TYPE];
    Type current = node->inputs[0]->type;
    if (state->given && state->type.stream_length)
        return node_refuse(job, node, "state_type", "a potential cannot be a bitstream");
    bool has_usual_type = holds_neuron(current, node);
    node->has_open_state = !state->given && !has_usual_type;
    state->given &= !has_usual_type || !type_equal(state->type, current);
    node->type = TYPE_BOOL;
    return true;
}

double magnitude_of(Range range) {
    return fmax(fabs(range.low), fabs(range.high));
}

double least_magnitude_of(const Node *operand) {
    double least = operand->raw ? INFINITY : magnitude_of(operand->range);
    for (int64_t i = 0; operand->raw && i < node_words(operand); i++)
        least = operand->raw[i] ? fmin(least, fabs(constant_at(operand, i))) : least;
    return least > 0 && isfinite(least) ? least : 1;
}

void choose_neuron_state(Node *node, Range current) {
    const Node *leak = node->inputs[leak_input(node)], *gain = node->inputs[leak_input(node) + 1];
    const Attribute *attributes = node->attributes;
    double span = fabs(attributes[NEURON_THRESHOLD].real - attributes[NEURON_REST].real);
    span = span > 0 ? span : 1;
    double finest = fmin(least_magnitude_of(leak) * fmin(span, 1),
                         fmin(least_magnitude_of(gain), span / fmax(magnitude_of(gain->range), 1)));

    /* A neuron fires before it rises far, but sinks until the leak makes up for its drive. */
    double drive = range_of_product(current, gain->range).low, largest = magnitude_of(current);
    for (int i = leak_input(node); i < node->input_count; i++) {
        largest = fmax(largest, magnitude_of(node->inputs[i]->range));
        drive += i > leak_input(node) + 1 ? node->inputs[i]->range.low : 0;
    }
    largest = fmax(largest, -drive / fmax(leak->range.low, LEAST_LEAK));
    for (int i = NEURON_REST; i <= NEURON_THRESHOLD; i++)
        largest = fmax(largest, fabs(attributes[i].real));

    int integer_bits = ilogb(fmin(fmax(largest, 1), 0x1p100)) + 2;
    int fraction =
        min_int(GUARD_BITS - ilogb(fmax(finest, 0x1p-100)), NEURON_MOST_STATE_BITS - integer_bits);
    node->attributes[NEURON_STATE_TYPE] =
        (Attribute){true, .type = {integer_bits + fraction, fraction, true}};
}

int64_t neuron_state_words(const Node *node) {
    return NEURON_STATE_WORDS * node_words(node);
}

/* Whether the type turns one of a constant's values into zero, or cannot reach it. */
static bool loses_a_value(const Node *constant, Type type) {
    int64_t lost = 0;
    for (int64_t i = 0; constant->raw && i < node_words(constant) && !lost; i++) {
        double value = constant_at(constant, i);
        lost += value > 0 && value < type_real(type, 1);
        type_quantize(type, value, OVERFLOW_SATURATE, &lost);
    }
    return lost > 0;
}

const char *neuron_advice(Job *job, const Node *node) {
    Neuron neuron = neuron_of(node, 0);
    Node *const *leak = &node->inputs[leak_input(node)];
    const char *problem = neuron.type.bits == 1  ? "a potential"
                          : neuron.clipped_count ? "its v_rest, v_reset or v_threshold"
                          : loses_a_value(leak[0], neuron.type) ? "its leak"
                          : loses_a_value(leak[1], neuron.type) ? "its gain"
                                                                : NULL;
    if (problem)
        return job_format(job,
                          "its state is %s, which cannot hold %s; give it a wider `state_type`",
                          type_name(neuron.type).text, problem);
    return node->has_free_state
               ? job_format(job, "chose %s for its state", type_name(neuron.type).text)
               : NULL;
}

Neuron neuron_of(const Node *node, int64_t refractory_period) {
    const Attribute *attributes = node->attributes, *state = &attributes[NEURON_STATE_TYPE];
    Neuron neuron = {state->given ? state->type : node->inputs[0]->type, node_fit(node),
                     .refractory_period = refractory_period};
    int64_t *words[] = {&neuron.rest, &neuron.reset, &neuron.threshold};
    for (int i = 0; i < (int)COUNT_OF(words); i++)
        *words[i] = type_quantize(neuron.type, attributes[NEURON_REST + i].real, OVERFLOW_SATURATE,
                                  &neuron.clipped_count);
    return neuron;
}

bool neuron_step(const Neuron *neuron, Exact *exact, Stimulus stimulus, bool restarts,
                 int64_t state[NEURON_STATE_WORDS]) {
    Type type = neuron->type;
    int64_t *potential = &state[0], *steps_left = &state[1];
    if (restarts) {
        *potential = neuron->rest;
        *steps_left = 0;
    }
    if (*steps_left > 0) {
        --*steps_left;
        *potential = neuron->rest;
        return false;
    }
    /* Whatever is already on the type's grid stays put when the next product is floored. */
    Int128 v = type_raw(type, *potential);
    exact_set(exact, v + type_raw(type, stimulus.noise), type.fraction);
    exact_add_product(exact, type_raw(type, neuron->rest) - v, type_raw(type, stimulus.leak),
                      2 * type.fraction);
    exact_floor(exact, type.fraction);
    exact_add_product(exact, type_raw(type, stimulus.current), type_raw(type, stimulus.gain),
                      2 * type.fraction);
    int64_t u = exact_fit(exact, type, (Fit){ROUND_FLOOR, neuron->fit.overflow});
    bool spikes = type_raw(type, u) >= type_raw(type, neuron->threshold);
    *potential = spikes ? neuron->reset : u;
    *steps_left = spikes ? neuron->refractory_period : 0;
    return spikes;
}

static Value operand_as(Design *design, const Node *node, int input, Type type) {
    return convert_value(design, outcome_as_node(node, type), design_operand(design, node, input));
}

/* A gain that is a power of two only moves the point. */
static Value gained(Design *design, const Node *node, Value current, Value gain) {
    Type type = gain.stream.type;
    bool is_lone = gain.words && gain.stream.rows * gain.stream.length == 1;
    if (!is_lone || gain.words[0] <= 0 || set_bits(type, gain.words[0]) > 1 || !current.source)
        return product_of(design, outcome_floored(node, type.fraction), current, gain);
    current.stream.type.fraction += type.fraction - __builtin_ctzll((uint64_t)gain.words[0]);
    return current;
}

/* The gain and the noise do not depend on the potential, so they stay out of its loop. */
Value lower_neurons(Design *design, const Node *node, Neuron neuron, Value current,
                    bool takes_pins) {
    Type type = neuron.type;
    int leak = leak_input(node), gain = leak + 1, noise = leak + 2;
    current = convert_value(design, outcome_as_node(node, type), current);
    Stimuli stimuli = {gained(design, node, current, operand_as(design, node, gain, type)),
                       .threshold = design_number(design, (Number){neuron.threshold, type}),
                       .reset = design_number(design, (Number){neuron.reset, type})};
    if (noise < node->input_count)
        stimuli.drive = sum_of(design, outcome_floored(node, type.fraction), stimuli.drive,
                               operand_as(design, node, noise, type));
    stimuli.leak = operand_as(design, node, leak, type);
    Membrane membrane = {type,        neuron.fit.overflow,     FIRES_FROM, .leaks_from_rest = true,
                         neuron.rest, neuron.refractory_period};
    return lif_add(design, node, membrane, stimuli, takes_pins);
}
