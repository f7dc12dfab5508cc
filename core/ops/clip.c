#include <float.h>
#include <math.h>

#include "hardware/units/convert.h"
#include "ops/rules.h"

enum { LOW, HIGH };

static const AttributeSpec attributes[] = {{"min", ATTRIBUTE_REAL, .fallback = {.real = -DBL_MAX}},
                                           {"max", ATTRIBUTE_REAL, .fallback = {.real = DBL_MAX}},
                                           {0}};

static bool verify(Job *job, Node *node) {
    double low = node->attributes[LOW].real, high = node->attributes[HIGH].real;
    if (low > high)
        return node_refuse(job, node, "min", "`min` is %g, which is above `max`, %g", low, high);
    return verify_like_operand(job, node);
}

/* x's, unless the bounds lie beyond it, or between steps that are coarse. */
static Type usual_type(const Node *node) {
    Type x = node->inputs[0]->type;
    double low = node->attributes[LOW].real, high = node->attributes[HIGH].real;
    if (!type_known(x) || low > range_of_type(x).high || high < range_of_type(x).low)
        return (Type){0};
    double step = type_real(x, 1);
    return type_holds_averages(x) || (fmod(low, step) == 0 && fmod(high, step) == 0) ? x
                                                                                     : (Type){0};
}

static Range range(const Node *node) {
    Range x = node->inputs[0]->range;
    double low = node->attributes[LOW].real, high = node->attributes[HIGH].real;
    return range_clamped(x, (Range){low, high});
}

static int64_t bound_of(const Node *node, int bound) {
    int64_t outside = 0;
    return type_quantize(node->type, node->attributes[bound].real, OVERFLOW_SATURATE, &outside);
}

static void evaluate(const Frame *frame) {
    const Node *node = frame->node;
    Type type = node->type;
    Int128 low = type_raw(type, bound_of(node, LOW)), high = type_raw(type, bound_of(node, HIGH));
    for (int64_t i = 0; i < node_words(node); i++) {
        frame_load(frame, 0, i);
        Int128 x = type_raw(type, exact_fit(frame->exact, type, (Fit){node_fit(node).rounding}));
        frame->result[i] = (int64_t)(x < low ? low : x > high ? high : x);
    }
}

static void reference(const RealFrame *frame) {
    const Attribute *bounds = frame->node->attributes;
    for (int64_t i = 0, count = node_words(frame->node); i < count; i++)
        frame->result[i] = fmin(fmax(frame->inputs[0][i], bounds[LOW].real), bounds[HIGH].real);
}

static Value lower(Design *design, const Node *node) {
    return clipped(design, outcome_of(node), design_operand(design, node, 0), bound_of(node, LOW),
                   bound_of(node, HIGH));
}

const Op op_clip = {"clip",
                    1,
                    1,
                    "one input",
                    attributes,
                    TYPE_FROM_RULE,
                    .works_in_place = true,
                    .is_elementwise = true,
                    .verify = verify,
                    .usual_type = usual_type,
                    .range = range,
                    .evaluate = evaluate,
                    .reference = reference,
                    .lower = lower};
