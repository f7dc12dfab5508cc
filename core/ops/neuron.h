/* What lif_step and dense_forward share: SC-NeuroCore's neuron. */
#ifndef QORD_OPS_NEURON_H
#define QORD_OPS_NEURON_H

#include "ops/rules.h"

/* The attributes of every op that has these neurons, first in its table and in this order. */
enum { NEURON_STATE_TYPE, NEURON_REST, NEURON_RESET, NEURON_THRESHOLD, NEURON_ATTRIBUTE_COUNT };
#define NEURON_ATTRIBUTES                                                                          \
    {"state_type", ATTRIBUTE_TYPE}, {"v_rest", ATTRIBUTE_REAL, .has_default = true},               \
        {"v_reset", ATTRIBUTE_REAL, .has_default = true}, {                                        \
        "v_threshold", ATTRIBUTE_REAL, .has_default = true, .fallback = {.real = 1.0 }             \
    }

typedef struct {
    Type type;
    Fit fit;
    int64_t rest, reset, threshold;
    int64_t refractory_period;
    int64_t clipped_count; /* of the three potentials, those that the type cannot hold */
} Neuron;

/* What a step takes besides the state, all in the neuron's type. */
typedef struct {
    int64_t current, leak, gain, noise;
} Stimulus;

enum { NEURON_STATE_WORDS = 2, NEURON_MOST_STATE_BITS = 48 };

bool verify_neuron(Job *job, Node *node);
void choose_neuron_state(Node *node, Range current);
int64_t neuron_state_words(const Node *node);
const char *neuron_advice(Job *job, const Node *node);

Neuron neuron_of(const Node *node, int64_t refractory_period);
/* Whether it spikes. */
bool neuron_step(const Neuron *neuron, Exact *exact, Stimulus stimulus, bool restarts,
                 int64_t state[NEURON_STATE_WORDS]);
Value lower_neurons(Design *design, const Node *node, Neuron neuron, Value current,
                    bool takes_pins);

/* These two serve any neuron. */
double magnitude_of(Range range);
/* The least magnitude but 0, or 1 if there is none. Of a stream, only its largest is known. */
double least_magnitude_of(const Node *operand);

#endif
