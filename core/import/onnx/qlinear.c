/* ONNX's quantizers, and the layers on whole numbers that it and onnxruntime have. Each layer is
 * the plain op between the quantizers that it stands for. */
#include <math.h>

#include "import/onnx/quantizers.h"
#include "import/onnx/reorder.h"

/* A quantized operand is three inputs in a row. */
enum { NUMBERS, SCALE, ZERO_POINT, TRIPLE };

/* With one value for each block along the axis, gives each of x's elements its own. */
static const Tensor *spread_over_blocks(Import *import, const Tensor *tensor, const Tensor *x,
                                        int64_t written_axis) {
    int64_t block = onnx_integer(import, "block_size", 0);
    int axis;
    if (!x->values.data || !tensor->values.data)
        return onnx_refuse(import, "a scale for each block is supported only on constants");
    if (!onnx_axis(import, written_axis, x->shape.rank, &axis))
        return NULL;
    Shape blocks = x->shape;
    int64_t length = x->shape.axes[axis], *indices = JOB_NEW(import->job, int64_t, length + 1);
    blocks.axes[axis] = block > 0 && length ? (length - 1) / block + 1 : -1;
    if (!shape_equal(&tensor->shape, &blocks))
        return onnx_refuse(import, "its scale and zero point must suit the blocks of %s",
                           shape_name(&x->shape).text);
    for (int64_t i = 0; indices && i < length; i++)
        indices[i] = i / block;
    return indices ? tensor_picked(import, tensor, axis, (Picks){length, indices}) : NULL;
}

/* The input of that index: one number, or one for each place along x's axis. NULL if left out. */
static const Tensor *parameter(Import *import, size_t index, const Tensor *x,
                               int64_t written_axis) {
    const Tensor *tensor = tensor_as_integer(import, onnx_input(import, index), false);
    int axis;
    if (!tensor || !x || (tensor->layer && shape_elements(&tensor->shape) == 1))
        return tensor;
    if (shape_elements(&tensor->shape) == 1)
        return tensor_reshaped(import, tensor, (Shape){0});
    if (onnx_integer(import, "block_size", 0))
        return spread_over_blocks(import, tensor, x, written_axis);
    /* A stack of matrices has them with all its axes. */
    if (written_axis < 0 && tensor->shape.rank == x->shape.rank && x->shape.rank > 1)
        return tensor;
    if (!onnx_axis(import, written_axis, x->shape.rank, &axis))
        return NULL;
    if (tensor->shape.rank != 1 || tensor->shape.axes[0] != x->shape.axes[axis])
        return onnx_refuse(import, "its scale and zero point must suit axis %d of %s", axis,
                           shape_name(&x->shape).text);
    return tensor_aligned(import, tensor, axis, x->shape.rank);
}

static const Tensor *needed(Import *import, size_t index) {
    const Tensor *tensor = onnx_input(import, index);
    return tensor ? tensor : onnx_refuse(import, "its input number %zu is missing", index + 1);
}

/* Of the three inputs from `first` on. */
static const Tensor *real_operand(Import *import, size_t first, int64_t axis) {
    const Tensor *x = needed(import, first + SCALE) ? needed(import, first) : NULL;
    const Tensor *scale = parameter(import, first + SCALE, x, axis);
    return tensor_dequantized(import, x, scale, parameter(import, first + ZERO_POINT, x, axis));
}

static Range range_of_data_type(Import *import, int64_t data_type) {
    Type type = onnx_element_type(data_type);
    if (type.bits && type.bits <= MOST_QUANTIZED_BITS)
        return range_of_type(type);
    onnx_refuse(import, "its result must be whole numbers of up to %d bits", MOST_QUANTIZED_BITS);
    return (Range){0, 1};
}

/* ONNX rounds before it adds the zero point. Adding it first, as a port does, gives the same if an
 * odd one takes ties to odd. Zero points that differ are added afterwards, and then clipped. */
static const Tensor *quantized_as(Import *import, const Tensor *x, const Tensor *scale,
                                  const Tensor *zero, int64_t type) {
    if (onnx_is_real_type(type) && data_type_bits(type) <= 8)
        return tensor_cast(import, tensor_in_steps(import, x, scale, zero), type);
    Range range = range_of_data_type(import, type);
    double one_zero = 0;
    if (!zero || (tensor_is_uniform(zero, &one_zero) && x && !x->values.data)) {
        RoundMode mode = fmod(one_zero, 2) == 0 ? MODE_HALF_EVEN : MODE_HALF_ODD;
        x = tensor_rounded(import, tensor_in_steps(import, x, scale, zero), mode, range);
        return tensor_of_data_type(import, x, type);
    }
    double span = range.high - range.low;
    x = tensor_rounded(import, tensor_in_steps(import, x, scale, NULL), MODE_HALF_EVEN,
                       (Range){-span, span});
    return tensor_of_data_type(
        import, tensor_rounded(import, tensor_combined(import, '+', x, zero), MODE_FLOOR, range),
        type);
}

/* By the scale of that index, and the zero point after it. Without that, `usual_type` serves. */
static const Tensor *quantized(Import *import, const Tensor *x, size_t index, int64_t axis,
                               int64_t usual_type) {
    const Tensor *zero = onnx_input(import, index + 1);
    int64_t type = zero ? zero->data_type : usual_type ? usual_type : DATA_TYPE(UINT8);
    const Tensor *scale = needed(import, index) ? parameter(import, index, x, axis) : NULL;
    return quantized_as(import, x, scale, parameter(import, index + 1, x, axis), type);
}

const Tensor *onnx_quantize(Import *import) {
    return quantized(import, import->inputs[NUMBERS], SCALE, onnx_integer(import, "axis", 1),
                     onnx_integer(import, "output_dtype", 0));
}

const Tensor *onnx_dequantize(Import *import) {
    return real_operand(import, 0, onnx_integer(import, "axis", 1));
}

/* The largest of x times `sign`, or 0 if that is more. */
static const Tensor *reach_of(Import *import, const Tensor *x, double sign) {
    double most = 0;
    for (int64_t i = 0, count = x->values.data ? shape_elements(&x->shape) : 0; i < count; i++)
        most = fmax(most, sign * real_at(x->values, i));
    if (x->values.data)
        return tensor_of_number(import, most);
    x = tensor_reduced(import, tensor_with_number(import, '*', x, sign), (1 << x->shape.rank) - 1,
                       "max");
    return x ? tensor_reshaped(import, tensor_clipped(import, x, 0, INFINITY), (Shape){0}) : NULL;
}

/* The three results of DynamicQuantizeLinear, built once for each tensor. NULL on failure. */
static const Tensor *const *quantized_by_range(Import *import) {
    const int64_t type = DATA_TYPE(UINT8);
    Symbol *symbol = onnx_symbol(import, import->node->input[0]);
    if (!symbol || symbol->by_range)
        return symbol ? symbol->by_range : NULL;
    const Tensor **results = JOB_NEW(import->job, const Tensor *, TRIPLE);
    const Tensor *x = import->inputs[0], *below = reach_of(import, x, -1);
    const Tensor *span = tensor_combined(import, '+', below, reach_of(import, x, 1));
    const Tensor *scale = tensor_with_number(import, '/', span, UINT8_MAX);
    if (!results || !scale)
        return NULL;
    results[SCALE] = scale;
    if (x->layer) {
        /* One division then serves every element. */
        const Tensor *gain =
            tensor_combined(import, '/', tensor_of_number(import, UINT8_MAX), span);
        below = tensor_combined(import, '*', below, gain);
        x = tensor_combined(import, '*', x, gain);
        scale = tensor_of_number(import, 1);
    }
    results[ZERO_POINT] = quantized_as(import, below, scale, NULL, type);
    results[NUMBERS] = quantized_as(import, x, scale, results[ZERO_POINT], type);
    return job_failed(import->job) ? NULL : (symbol->by_range = results);
}

const Tensor *onnx_dynamic_quantize(Import *import) {
    if (import->output_index >= TRIPLE)
        return onnx_refuse(import, "it has only %d outputs", TRIPLE);
    const Tensor *const *results = quantized_by_range(import);
    return results ? results[import->output_index] : NULL;
}

static bool convolves(const Import *import) {
    return strstr(import->node->op_type, "Conv") != NULL;
}

/* Along which x, or else the weights, may have a scale for each place. */
static int64_t scale_axis(const Import *import, bool of_weights) {
    return convolves(import) ? !of_weights : of_weights ? -1 : -2;
}

static const Tensor *layer_of(Import *import, const Tensor *x, const Tensor *w,
                              const Tensor *bias) {
    return onnx_translate_as(import, convolves(import) ? "Conv" : "MatMul",
                             (const Tensor *[]){x, w, bias}, bias ? 3 : 2);
}

/* It is in steps of the sums, whose scale is that of x times that of the weights. */
static const Tensor *real_bias(Import *import, size_t index) {
    const Tensor *bias = onnx_input(import, index);
    return bias ? tensor_dequantized(import, bias,
                                     tensor_combined(import, '*', needed(import, SCALE),
                                                     needed(import, TRIPLE + SCALE)),
                                     NULL)
                : NULL;
}

const Tensor *onnx_qlinear_layer(Import *import) {
    enum { Y_SCALE = 2 * TRIPLE, BIAS = Y_SCALE + 2 };
    const Tensor *x = real_operand(import, 0, scale_axis(import, false));
    const Tensor *w = real_operand(import, TRIPLE, scale_axis(import, true));
    const Tensor *y = layer_of(import, x, w, convolves(import) ? real_bias(import, BIAS) : NULL);
    return quantized(import, y, Y_SCALE, scale_axis(import, false), 0);
}

/* The input of that index, less the zero point that is `gap` inputs on. */
static const Tensor *centred(Import *import, size_t index, size_t gap, bool is_weights) {
    const Tensor *x = import->inputs[index];
    return tensor_dequantized(import, x, NULL,
                              parameter(import, index + gap, x, scale_axis(import, is_weights)));
}

const Tensor *onnx_integer_layer(Import *import) {
    const Tensor *x = centred(import, 0, 2, false);
    return tensor_of_data_type(import, layer_of(import, x, centred(import, 1, 2, true), NULL),
                               DATA_TYPE(INT32));
}

/* `bias` may be NULL. */
static const Tensor *in_reals(Import *import, const Tensor *sums, const Tensor *x_scale,
                              const Tensor *w_scale, const Tensor *bias) {
    sums = tensor_combined(import, '*', tensor_combined(import, '*', sums, w_scale), x_scale);
    return bias ? tensor_combined(import, '+', sums, bias) : sums;
}

const Tensor *onnx_matmul_to_float(Import *import) {
    enum { X_SCALE = 2, W_SCALE, BIAS = 6, TO_ZERO_POINT = 4 };
    const Tensor *x = centred(import, 0, TO_ZERO_POINT, false);
    return in_reals(import, layer_of(import, x, centred(import, 1, TO_ZERO_POINT, true), NULL),
                    import->inputs[X_SCALE], import->inputs[W_SCALE], onnx_input(import, BIAS));
}

const Tensor *onnx_dynamic_matmul(Import *import) {
    enum { W = 1, BIAS = W + TRIPLE };
    const Tensor *const *own = quantized_by_range(import);
    if (!own)
        return NULL;
    const Tensor *x = tensor_dequantized(import, own[NUMBERS], NULL, own[ZERO_POINT]);
    return in_reals(import, layer_of(import, x, centred(import, W, ZERO_POINT, true), NULL),
                    own[SCALE], import->inputs[W + SCALE], onnx_input(import, BIAS));
}

const Tensor *onnx_qgemm(Import *import) {
    enum { BIAS = 2 * TRIPLE, Y_SCALE };
    const Tensor *x = real_operand(import, 0, 0);
    const Tensor *w = real_operand(import, TRIPLE, !onnx_integer(import, "transB", 0));
    const Tensor *bias = real_bias(import, BIAS);
    bias = bias ? tensor_with_number(import, '*', bias, onnx_real(import, "alpha", 0, 1)) : NULL;
    const Tensor *y = onnx_translate_as(import, "Gemm", (const Tensor *[]){x, w, bias}, 3);
    return onnx_input(import, Y_SCALE) ? quantized(import, y, Y_SCALE, 1, 0) : y;
}

/* An op of one or two operands, whose name follows "QLinear". */
const Tensor *onnx_qlinear(Import *import) {
    const char *op = import->node->op_type + strlen("QLinear");
    size_t count = strcmp(op, "Add") == 0 || strcmp(op, "Mul") == 0 ? 2 : 1;
    const Tensor *operands[2] = {0}, *zero = onnx_input(import, ZERO_POINT);
    for (size_t i = 0; i < count; i++)
        operands[i] = real_operand(import, i * TRIPLE, 1);
    /* QLinearSoftmax names the opset whose meaning it has. */
    int64_t opset = import->opset;
    import->opset = onnx_integer(import, "opset", opset);
    const Tensor *y = onnx_integer(import, "channels_last", 0)
                          ? onnx_translate_channels_last(import, op, operands, count)
                          : onnx_translate_as(import, op, operands, count);
    import->opset = opset;
    return quantized(import, y, count * TRIPLE, 1, (zero ? zero : import->inputs[0])->data_type);
}

const Tensor *onnx_qlinear_concat(Import *import) {
    enum { FIRST_PART = 2 };
    size_t count = (import->node->n_input - FIRST_PART) / TRIPLE;
    const Tensor **parts = JOB_NEW(import->job, const Tensor *, count);
    for (size_t i = 0; i < count && job_alive(import->job); i++)
        parts[i] = real_operand(import, FIRST_PART + i * TRIPLE, 1);
    return quantized(import, onnx_translate_as(import, "Concat", parts, count), 0, 1, 0);
}
