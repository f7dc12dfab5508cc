#include <inttypes.h>
#include <math.h>

#include "hardware/units/matrix.h"
#include "ops/rules.h"

enum { X, W, BIAS };
enum { X_ENCODING };

const char *const encoding_names[] = {"plain", "bipolar", NULL};
static const AttributeSpec attributes[] = {X_ENCODING_ATTRIBUTE, {0}};

static bool is_bipolar(const Node *node) {
    return node->attributes[X_ENCODING].integer == ENCODING_BIPOLAR;
}

bool verify_encoding(Job *job, const Node *node, bool is_bipolar) {
    const Node *x = node->inputs[X];
    return !is_bipolar || type_equal(x->type, TYPE_BOOL) ||
           node_refuse(job, node, "x_encoding",
                       "a bipolar x is held as bits, so \"%s\" must have the type bool", x->id);
}

const double *real_signs(const RealFrame *frame) {
    int64_t count = node_words(frame->node->inputs[X]);
    double *signs = JOB_RAW(frame->job, double, count);
    for (int64_t i = 0; signs && i < count; i++)
        signs[i] = 2 * frame->inputs[X][i] - 1;
    return signs;
}

bool verify_matrix_layer(Job *job, Node *node) {
    const Shape *x = &node->inputs[X]->shape, *w = &node->inputs[W]->shape;
    if (w->rank != 2)
        return node_refuse_input(job, node, W,
                                 "the weights \"%s\" are %s, and must be [n_outputs, n_inputs]",
                                 node->inputs[W]->id, shape_name(w).text);
    if (w->axes[1] != shape_row_length(x))
        return node_refuse_input(
            job, node, W,
            "the weights \"%s\" are %s, but \"%s\" is %s, so they must be [n_outputs, %" PRId64 "]",
            node->inputs[W]->id, shape_name(w).text, node->inputs[X]->id, shape_name(x).text,
            shape_row_length(x));
    node->shape = shape_with_row_length(x, w->axes[0]);
    return verify_work(job, node, shape_elements(x), w->axes[0]);
}

void evaluate_matrix_row(const Frame *frame, int64_t index) {
    const Node *x = frame->node->inputs[X], *w = frame->node->inputs[W];
    int64_t outputs = w->shape.axes[0], inputs = w->shape.axes[1];
    exact_set_dot(frame->exact, (Vector){frame->inputs[X] + index / outputs * inputs, 1, x->type},
                  (Vector){frame->inputs[W] + index % outputs * inputs, 1, w->type}, inputs);
}

CoarseCost coarse_matrix_layer(const Node *node) {
    int64_t products = node_words(node->inputs[W]);
    return (CoarseCost){products, 220 + 6 * products, 180 + 4 * products,
                        products * node->inputs[W]->type.bits, 4.0};
}

const Node *second_input(const Node *node) {
    return node->inputs[1];
}

static bool verify(Job *job, Node *node) {
    return verify_matrix_layer(job, node) && verify_repeats(job, node, BIAS) &&
           verify_encoding(job, node, is_bipolar(node));
}

int64_t products_of_matrix_layer(const Node *node) {
    return node_words(node->inputs[W]) / node->inputs[W]->shape.axes[0];
}

/* Of one row of known weights, times x. */
static Range range_of_row(const int64_t *row, int64_t length, Type type, Range x) {
    Int128 above = 0, below = 0;
    for (int64_t i = 0; i < length; i++) {
        int64_t part = type.is_signed ? row[i] & row[i] >> 63 : 0;
        above += (uint64_t)(row[i] ^ part);
        below += part;
    }
    double positive = (double)above, negative = (double)below, unit = type_real(type, 1);
    return (Range){(positive * x.low + negative * x.high) * unit,
                   (positive * x.high + negative * x.low) * unit};
}

Range range_of_matrix_layer(const Node *node, Range x, const Node *bias) {
    const Node *w = node->inputs[W];
    int64_t outputs = w->shape.axes[0], inputs = products_of_matrix_layer(node);
    bool has_own_bias = w->raw && bias && bias->raw && node_words(bias) == outputs;
    Range sums = {INFINITY, -INFINITY};
    for (int64_t o = 0; w->raw && o < outputs; o++) {
        double start = has_own_bias ? type_word_real(bias->type, bias->raw[o]) : 0;
        Range sum = range_of_row(w->raw + o * inputs, inputs, w->type, x);
        sums = range_hull(sums, (Range){start + sum.low, start + sum.high});
    }
    if (!w->raw)
        sums = range_of_product(range_of_product(x, w->range),
                                (Range){(double)inputs, (double)inputs});
    return bias && !has_own_bias ? (Range){sums.low + bias->range.low, sums.high + bias->range.high}
                                 : sums;
}

static Range range(const Node *node) {
    return range_of_matrix_layer(node, is_bipolar(node) ? (Range){-1, 1} : node->inputs[X]->range,
                                 node->input_count > BIAS ? node->inputs[BIAS] : NULL);
}

/* It holds a row of a bipolar x as signs. */
static int64_t state_words(const Node *node) {
    return is_bipolar(node) ? products_of_matrix_layer(node) : 0;
}

static void evaluate_bipolar_row(const Frame *frame, int64_t index) {
    const Node *w = frame->node->inputs[W];
    int64_t outputs = w->shape.axes[0], inputs = w->shape.axes[1];
    for (int64_t i = 0; index % outputs == 0 && i < inputs; i++)
        frame->state[i] = 2 * frame->inputs[X][index / outputs * inputs + i] - 1;
    exact_set_dot(frame->exact, (Vector){frame->state, 1, TYPE_OF_SIGNS},
                  (Vector){frame->inputs[W] + index % outputs * inputs, 1, w->type}, inputs);
}

static void evaluate(const Frame *frame) {
    const Node *node = frame->node;
    for (int64_t i = 0;
         i < node_words(node) && job_alive_after(frame->job, products_of_matrix_layer(node)); i++) {
        (is_bipolar(node) ? evaluate_bipolar_row : evaluate_matrix_row)(frame, i);
        if (node->input_count > BIAS)
            exact_add(frame->exact, frame_operand(frame, BIAS, i),
                      node->inputs[BIAS]->type.fraction);
        frame_store(frame, i);
    }
}

static void reference(const RealFrame *frame) {
    const Node *node = frame->node;
    int64_t outputs = node->inputs[W]->shape.axes[0], inputs = node->inputs[W]->shape.axes[1];
    ArenaMark mark = arena_mark(&frame->job->arena);
    const double *x = is_bipolar(node) ? real_signs(frame) : frame->inputs[X];
    for (int64_t row = 0, rows = node_words(node) / outputs;
         x && row < rows && (row == 0 || job_alive(frame->job)); row += REAL_BLOCK_ROWS)
        real_apply_weights(frame,
                           (RealMatrix){x + row * inputs, min_i64(rows - row, REAL_BLOCK_ROWS)},
                           inputs, frame->result + row * outputs);
    arena_rewind(&frame->job->arena, mark);
    if (node->input_count > BIAS && !job_failed(frame->job))
        real_add_repeating(frame, BIAS);
}

static bool applies_weights(const Node *node) {
    (void)node;
    return true;
}

static Value lower(Design *design, const Node *node) {
    return matrix_product(
        design, outcome_of(node),
        (Layer){design_operand(design, node, X), design_operand(design, node, W),
                node->input_count > BIAS ? design_operand(design, node, BIAS) : NO_VALUE,
                .x_is_bipolar = is_bipolar(node)});
}

const Op op_dense = {"dense",
                     2,
                     3,
                     "x, weights and perhaps a bias",
                     attributes,
                     .multiplies = true,
                     .works_by_row = true,
                     .verify = verify,
                     .range = range,
                     .products = products_of_matrix_layer,
                     .state_words = state_words,
                     .applies_weights = applies_weights,
                     .evaluate = evaluate,
                     .reference = reference,
                     .lower = lower,
                     .coarse = coarse_matrix_layer,
                     .weights = second_input};
