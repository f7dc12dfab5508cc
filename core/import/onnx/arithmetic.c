/* Add, Sub, Mul, Div, Max, Min and their like, whose operands broadcast. */
#include <math.h>

#include "base/formula.h"
#include "import/onnx/reorder.h"
#include "import/onnx/values.h"

bool onnx_broadcast(Import *import, const Shape *a, const Shape *b, Shape *whole) {
    *whole = (Shape){max_int(a->rank, b->rank)};
    for (int back = 1; back <= whole->rank; back++) {
        int64_t of_a = back <= a->rank ? a->axes[a->rank - back] : 1;
        int64_t of_b = back <= b->rank ? b->axes[b->rank - back] : 1;
        if (of_a != of_b && of_a != 1 && of_b != 1)
            onnx_refuse(import, "the shapes %s and %s do not broadcast", shape_name(a).text,
                        shape_name(b).text);
        whole->axes[whole->rank - back] = of_a == 1 ? of_b : of_a;
    }
    return onnx_check_shape(import, whole);
}

/* The loops that read an operand for each element of the result, which `split` orders. */
static Layout walk_of(const Tensor *operand, const Shape *whole, const Layout *split) {
    int64_t strides[SHAPE_MAX_RANK] = {0};
    broadcast_strides(&operand->shape, whole, strides);
    return layout_restride(split, strides);
}

/* The same, up to where they start again. */
static Layout period_of(const Tensor *operand, const Shape *whole, const Layout *split) {
    Layout walk = walk_of(operand, whole, split), period = {0};
    for (int i = walk.count && walk.digits[0].stride == 0; i < walk.count; i++)
        layout_push(&period, walk.digits[i].size, walk.digits[i].stride);
    return period;
}

/* A constant's period, repeated to `count` values. */
static Layout tiled(const Layout *period, int64_t count) {
    Layout walk = {0};
    layout_push(&walk, count / layout_elements(period), 0);
    for (int i = 0; i < period->count; i++)
        layout_push(&walk, period->digits[i].size, period->digits[i].stride);
    return walk;
}

const Tensor *tensor_worked_out(Import *import, double (*operation)(double a, double b),
                                const Tensor *a, const Tensor *b) {
    Shape whole;
    if (!a || !b || !onnx_broadcast(import, &a->shape, &b->shape, &whole))
        return NULL;
    Layout plain = layout_plain(&whole), split;
    bool is_integer = a->is_integer && b->is_integer;
    if (shape_elements(&whole) == 0)
        return tensor_of_values(import, whole, reals_like(import->job, a->values, 0), is_integer);
    layout_split(&plain, &whole, &split);
    Layout walk_a = walk_of(a, &whole, &split), walk_b = walk_of(b, &whole, &split);
    Reals of_a = layout_gather(import->job, &walk_a, a->values);
    Reals of_b = layout_gather(import->job, &walk_b, b->values);
    double *results = JOB_RAW(import->job, double, shape_elements(&whole));
    for (int64_t i = 0, count = shape_elements(&whole);
         i < count && job_alive_after(import->job, 1); i++) {
        double result = operation(real_at(of_a, i), real_at(of_b, i));
        results[i] = is_integer ? trunc(result) : result;
    }
    return tensor_of_values(import, whole, (Reals){results}, is_integer);
}

/* The fewest trailing axes that hold a whole number of periods. */
static Shape trailing(const Shape *shape, int64_t period) {
    int first = shape->rank;
    while (first > 0 && axes_product(shape, first, shape->rank) % period != 0)
        first--;
    Shape part = {shape->rank - first};
    for (int i = 0; i < part.rank; i++)
        part.axes[i] = shape->axes[first + i];
    return part;
}

/* How many elements in a row meet one of a stream's, as those of a row meet its mean. */
static int64_t run_of(const Tensor *operand, const Layout *period) {
    bool is_column =
        operand->layer && period->count > 1 && !period->digits[period->count - 1].stride;
    return is_column ? period->digits[period->count - 1].size : 1;
}

static Layer *operand_layer(Import *import, const Tensor *operand, Layout period,
                            const Shape *stream, bool is_column) {
    int64_t count = layout_elements(&period);
    Shape shape = count == shape_elements(stream) && !is_column ? *stream : trailing(stream, count);
    Layout walk = tiled(&period, shape_elements(&shape));
    if (is_column) {
        walk.count--;
        shape.axes[shape.rank - 1] = 1;
    }
    return operand->values.data ? layer_of_constant(import, operand, "constant", shape, &walk)
                                : layer_walked(import, operand, &walk, shape);
}

/* The lead's own shape, unless another stream's period or its runs do not line up with its axes. */
static Shape stream_for(const Tensor *lead, const Tensor *other, const Layout *period,
                        int64_t run) {
    Shape own = lead->layer->node.shape;
    int64_t size = layout_elements(period), periods = shape_elements(&own) / size;
    Shape repeated = trailing(&own, size);
    if (!other->layer ||
        (shape_elements(&repeated) == size && (run == 1 || shape_row_length(&own) == run)))
        return own;
    return run > 1 ? (Shape){3, {periods, size / run, run}} : (Shape){2, {periods, size}};
}

static const Op *op_of(char sign) {
    return sign == '+'        ? &op_add
           : sign == '-'      ? &op_sub
           : sign == '*'      ? &op_mul
           : sign == '/'      ? &op_div
           : sign == SIGN_MAX ? &op_maximum
           : sign == SIGN_MIN ? &op_minimum
                              : &op_prelu;
}

static const Tensor *built(Import *import, char sign, const Tensor *a, const Tensor *b,
                           Shape whole) {
    int64_t count = shape_elements(&whole);
    if (count == 0)
        return onnx_refuse(import, "an operand is empty");
    /* The result takes the order and the stream's shape of an operand that is as large. */
    const Tensor *operands[] = {a, b};
    int lead = a->layer && shape_elements(&a->shape) == count ? 0 : 1;
    bool has_lead = operands[lead]->layer && shape_elements(&operands[lead]->shape) == count;
    /* Operands that are whole or one number need no cut between axes, and it may not exist. */
    int64_t size = shape_elements(&operands[!lead]->shape);
    bool is_flat = has_lead && (size == count || size == 1);
    Shape axes = is_flat ? (Shape){1, {count}} : whole;
    Layout layout = has_lead ? operands[lead]->layout : layout_plain(&whole), split, periods[2];
    if (!layout_split(&layout, &axes, &split)) {
        if (!(operands[lead] = tensor_with_inner_axes(import, operands[lead], &axes, 0, &split)))
            return NULL;
        layout = operands[lead]->layout;
    }
    for (int i = 0; i < 2; i++) {
        Tensor view = {is_flat ? (Shape){1, {shape_elements(&operands[i]->shape)}}
                               : operands[i]->shape};
        periods[i] = period_of(&view, &axes, &split);
    }
    int64_t run = has_lead && sign != SIGN_PRELU ? run_of(operands[!lead], &periods[!lead]) : 1;
    Shape stream =
        has_lead ? stream_for(operands[lead], operands[!lead], &periods[!lead], run) : whole;
    Layer *first = operand_layer(import, operands[0], periods[0], &stream, lead == 1 && run > 1);
    Layer *second = operand_layer(import, operands[1], periods[1], &stream, lead == 0 && run > 1);
    Layer *layer = layer_connect(import, layer_add(import, op_of(sign), stream, first), second);
    Tensor *result = tensor_of_layer(import, layer, whole, layout);
    if (result)
        result->is_integer = a->is_integer && b->is_integer;
    return result;
}

bool tensor_is_uniform(const Tensor *tensor, double *value) {
    int64_t count = tensor->values.data ? shape_elements(&tensor->shape) : 0;
    *value = count ? real_at(tensor->values, 0) : 0;
    for (int64_t i = 1; i < count; i++)
        if (real_at(tensor->values, i) != *value)
            return false;
    return count > 0;
}

const Tensor *tensor_as_integer(Import *import, const Tensor *tensor, bool is_integer) {
    Tensor *result = tensor_copy(import, tensor);
    if (result)
        result->is_integer = is_integer;
    return result;
}

static double leak(double x, double slope) {
    return x < 0 ? x * slope : x;
}

const Tensor *tensor_combined(Import *import, char sign, const Tensor *a, const Tensor *b) {
    if (!a || !b)
        return NULL;
    bool compares = sign == SIGN_MAX || sign == SIGN_MIN;
    if (a->values.data && b->values.data)
        return tensor_worked_out(import,
                                 compares ? (sign == SIGN_MAX ? fmax : fmin)
                                 : sign == SIGN_PRELU
                                     ? leak
                                     : formula_operation((char[]){sign, '\0'}).binary,
                                 a, b);
    Shape whole;
    if (!onnx_check_operands(import, a, b) || !onnx_broadcast(import, &a->shape, &b->shape, &whole))
        return NULL;
    const Tensor *stream = a->values.data ? b : a;
    double bound;
    if (compares && shape_elements(&stream->shape) == shape_elements(&whole) &&
        tensor_is_uniform(stream == a ? b : a, &bound) && !isnan(bound))
        return tensor_clipped(import, tensor_reshaped(import, stream, whole),
                              sign == SIGN_MAX ? bound : -INFINITY,
                              sign == SIGN_MAX ? INFINITY : bound);
    if (sign == '/' && b->is_integer && a->is_integer)
        return onnx_refuse(import, "it can only divide real numbers, and not whole ones");
    if (sign == '/' && b->values.data)
        return tensor_combined(import, '*', a,
                               tensor_combined(import, '/', tensor_of_number(import, 1), b));
    return built(import, sign, a, b, whole);
}

const Tensor *tensor_with_number(Import *import, char sign, const Tensor *a, double b) {
    bool stays_whole = a && a->is_integer && b == trunc(b) && sign != '/';
    return tensor_combined(import, sign, a,
                           tensor_as_integer(import, tensor_of_number(import, b), stays_whole));
}

const Tensor *tensor_aligned(Import *import, const Tensor *tensor, int axis, int rank) {
    if (!tensor)
        return NULL;
    Shape shape = tensor->shape;
    while (shape.rank < rank - axis)
        shape.axes[shape.rank++] = 1;
    return tensor_reshaped(import, tensor, shape);
}

const Tensor *onnx_second_operand(Import *import, size_t index, int rank) {
    int axis;
    if (!onnx_integer(import, "broadcast", 0) || !onnx_attribute(import, "axis"))
        return import->inputs[index];
    return onnx_axis(import, onnx_integer(import, "axis", 0), rank, &axis)
               ? tensor_aligned(import, import->inputs[index], axis, rank)
               : NULL;
}

const Tensor *onnx_arithmetic(Import *import) {
    char sign = (char)(onnx_is(import, "Sub")   ? '-'
                       : onnx_is(import, "Mul") ? '*'
                       : onnx_is(import, "Div") ? '/'
                       : onnx_is(import, "Max") ? SIGN_MAX
                       : onnx_is(import, "Min") ? SIGN_MIN
                                                : '+');
    const Tensor *result = import->inputs[0];
    size_t count = import->node->n_input;
    for (size_t i = 1; result && i < count && job_alive(import->job); i++)
        if (import->inputs[i])
            result = tensor_combined(import, sign, result,
                                     onnx_second_operand(import, i, result->shape.rank));
    return onnx_is(import, "Mean") && count > 1
               ? tensor_with_number(import, '/', result, (double)count)
               : result;
}

const Tensor *onnx_neg(Import *import) {
    return tensor_with_number(import, '*', import->inputs[0], -1);
}

static double modulo(double a, double b) {
    return a - b * floor(a / b);
}

const Tensor *onnx_mod(Import *import) {
    const Tensor *x = import->inputs[0];
    return tensor_worked_out(import, onnx_integer(import, "fmod", 0) ? fmod : modulo,
                             x->is_integer ? tensor_exactly_whole(import, x) : x,
                             import->inputs[1]);
}
