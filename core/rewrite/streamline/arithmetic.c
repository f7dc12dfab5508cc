/* The rules for sums, products, clips, quantizers and matrix layers. */
#include "ops/quantizers.h"
#include "ops/rules.h"
#include "rewrite/drafts.h"
#include "rewrite/streamline/pass.h"
#include "rewrite/streamline/quantizer.h"
#include "rewrite/streamline/whole_layers.h"

/* The channel times a factor, plus a term. False where that leaves the finite numbers. */
static bool transform(Channel *channel, double factor, double term) {
    Range clamp =
        factor == 0 ? RANGE_ALL : range_of_product(channel->clamp, (Range){factor, factor});
    channel->gain *= factor;
    channel->other_gain *= factor;
    channel->offset = channel->offset * factor + term;
    channel->clamp = (Range){clamp.low + term, clamp.high + term};
    return fabs(channel->gain) + fabs(channel->other_gain) + fabs(channel->offset) < 0x1p100;
}

static bool with_constant(const Pass *pass, const Draft *draft, int side, Scaled *result) {
    const Node *node = &draft->node, *constant = node->inputs[side];
    Scaled x = pass_operand(pass, draft, !side);
    if (!has_values(constant) || !shape_repeats_into(&constant->shape, &node->shape) ||
        !shape_equal(&node->inputs[!side]->shape, &node->shape))
        return false;
    int64_t count = node_words(constant);
    *result = scaled_copy(pass->job, &x, count);
    for (int64_t i = 0; i < result->period; i++) {
        double value = real_at(constant->values, i % count);
        bool is_sub = node->op == &op_sub;
        if (node->op == &op_mul ? !transform(&result->channels[i], value, 0)
                                : !transform(&result->channels[i], is_sub && !side ? -1 : 1,
                                             is_sub && side ? -value : value))
            return false;
    }
    return true;
}

/* The sum stays in two terms, since a quantizer after it changes what each is multiplied by. */
static bool add_streams(const Pass *pass, Draft *draft, Scaled *result) {
    for (int k = 0; k < 2; k++)
        if (!pass_operand(pass, draft, k).is_whole ||
            !shape_equal(&draft->node.inputs[k]->shape, &draft->node.shape))
            return false;
    Scaled a = pass_linear_operand(pass, draft, 0), b = pass_linear_operand(pass, draft, 1);
    double sign = draft->node.op == &op_sub ? -1 : 1;
    if (!a.is_whole || !b.is_whole)
        return false;
    *result = scaled_copy(pass->job, &a, b.period);
    result->other = b.carrier;
    for (int64_t i = 0; i < result->period; i++) {
        Channel *own = &result->channels[i], other = scaled_channel(&b, i);
        own->other_gain = sign * other.gain;
        own->offset += sign * other.offset;
        own->other_span = other.span;
    }
    return true;
}

/* Of two streams that each have one scale. */
bool rule_product(const Pass *pass, Draft *draft, Scaled *result) {
    Scaled x[2];
    for (int k = 0; k < 2; k++)
        if (draft->node.input_count != 2 || !pass_operand(pass, draft, k).is_whole)
            return false;
    for (int k = 0; k < 2; k++) {
        x[k] = pass_linear_operand(pass, draft, k);
        if (!x[k].is_whole || !scaled_fold(pass->job, &x[k], 1) ||
            !scaled_centre(pass->builder, &x[k], 0, draft_input(draft, k)))
            return false;
    }
    double terms =
        draft->node.op == &op_mul ? 1 : (double)shape_row_length(&x[0].carrier->node.shape);
    Range span = range_of_product(x[0].channels->span, x[1].channels->span);
    *result = x[0];
    result->channels->gain *= x[1].channels->gain;
    result->channels->span = range_of_product(span, (Range){terms, terms});
    result->is_whole &= x[1].is_whole;
    for (int k = 0; k < 2; k++)
        set_input(draft, k, x[k].carrier);
    scaled_carry(pass->builder, result, draft);
    return pass_keep(pass, draft);
}

bool rule_arithmetic(const Pass *pass, Draft *draft, Scaled *result) {
    for (int side = 0; side < 2; side++)
        if (draft->node.inputs[side]->op == &op_constant)
            return with_constant(pass, draft, side, result);
    return (draft->node.op == &op_mul ? rule_product : add_streams)(pass, draft, result);
}

/* By its own bounds, since the span of a port's quantizer is that of its whole type. */
static bool is_quantizer_within(const Node *node, Range clamp) {
    return node->op == &op_rescale && quantizer_bounds(node).low >= clamp.low &&
           quantizer_bounds(node).high <= clamp.high;
}

bool rule_clamp(const Pass *pass, Draft *draft, Scaled *result) {
    Scaled x = pass_operand(pass, draft, 0);
    *result = scaled_copy(pass->job, &x, 1);
    for (Channel *own = result->channels; own < result->channels + result->period; own++)
        own->clamp = range_clamped(own->clamp, clamp_of(draft));
    /* Later scales could round an idle bound to just inside the channel's reach. */
    if (!scaled_is_clamped(result) || is_quantizer_within(draft->node.inputs[0], clamp_of(draft)))
        *result = x;
    return true;
}

bool rule_quantizer(const Pass *pass, Draft *draft, Scaled *result) {
    const Node *node = &draft->node;
    if (node->op == &op_rescale
            ? node->input_count > 1
            : node->input_count > 2 || !has_values(node->inputs[THRESHOLD_TABLE]))
        return false;
    Scaled x = pass_operand(pass, draft, 0);
    x = scaled_merged(pass->builder, &x, draft);
    *result = fold_quantizer(pass->builder, draft, &x, facts_of(pass, draft)->zero_point);
    return true;
}

bool rule_matrix_layer(const Pass *pass, Draft *draft, Scaled *result) {
    const Node *node = &draft->node;
    if (draft_attribute(draft, "x_encoding")->given)
        return false;
    if (node->op == &op_dense && node->inputs[1]->op != &op_constant)
        return rule_product(pass, draft, result);
    for (int k = 1; k < node->input_count; k++)
        if (!has_values(node->inputs[k]) || (k > 1 && node->inputs[k]->shape.rank > 1))
            return false;
    return (make_layer_whole(pass->builder, draft, pass_linear_operand(pass, draft, 0), result) ||
            make_layer_whole(pass->builder, draft,
                             scaled_real(pass->job, pass_value(pass, draft_input(draft, 0))),
                             result)) &&
           pass_keep(pass, draft);
}
