/* Normalizations. A batch norm's statistics are constants, and the others take theirs from the
 * frame. */
#include <inttypes.h>
#include <math.h>

#include "base/formula.h"
#include "import/onnx/reorder.h"
#include "import/onnx/values.h"

/* A batch norm's inputs after the first. */
enum { SCALE, BIAS, MEAN, VARIANCE, PARAMETERS };

const Tensor *onnx_normalization(Import *import) {
    static const char *const names[] = {"scale", "B", "mean", "var"};
    const Tensor *x = import->inputs[0];
    Reals given[PARAMETERS];
    if (onnx_integer(import, "training_mode", 0))
        return onnx_refuse(import, "it is in training mode; export the model for inference");
    Shape shape = {1, {x->shape.rank > 1 ? x->shape.axes[1] : 1}};
    for (int i = 0; i < PARAMETERS; i++) {
        const Tensor *parameter = onnx_constant_input(import, (size_t)i + 1, names[i]);
        if (!parameter)
            return NULL;
        if (shape_elements(&parameter->shape) != shape.axes[0])
            return onnx_refuse(import, "its `%s` is %s, but the channels of %s are %s", names[i],
                               shape_name(&parameter->shape).text, shape_name(&x->shape).text,
                               shape_name(&shape).text);
        given[i] = parameter->values;
    }
    double epsilon = onnx_real(import, "epsilon", 0, 1e-5);
    double *factors = JOB_NEW(import->job, double, 2 * shape.axes[0] + 1);
    if (!factors)
        return NULL;
    double *biases = factors + shape.axes[0];
    for (int64_t i = 0; i < shape.axes[0]; i++) {
        factors[i] = real_at(given[SCALE], i) / sqrt(real_at(given[VARIANCE], i) + epsilon);
        biases[i] = real_at(given[BIAS], i) - real_at(given[MEAN], i) * factors[i];
    }
    while (shape.rank < x->shape.rank - 1)
        shape.axes[shape.rank++] = 1;
    const Tensor *scaled =
        tensor_combined(import, '*', x, tensor_of_values(import, shape, (Reals){factors}, false));
    if (scaled && scaled->layer)
        list_append(import->job, &import->normalizations, scaled->layer);
    return tensor_combined(import, '+', scaled,
                           tensor_of_values(import, shape, (Reals){biases}, false));
}

/* The first three are in the order of LayerNormalization's outputs. */
typedef enum { NORMALIZED, ITS_MEAN, INVERSE_DEVIATION, ITS_VARIANCE } Statistic;

/* An RMS norm leaves the mean in. */
static const Tensor *statistic(Import *import, const Tensor *x, int axes, bool centres,
                               double epsilon, Statistic wanted) {
    const Tensor *mean = centres ? tensor_reduced(import, x, axes, "mean") : NULL;
    if (centres && wanted == ITS_MEAN)
        return mean;
    x = centres ? tensor_combined(import, '-', x, mean) : x;
    const Tensor *variance =
        tensor_reduced(import, tensor_combined(import, '*', x, x), axes, "mean");
    if (wanted == ITS_VARIANCE)
        return variance;
    /* The sum may round to 0, and the bound keeps the table from its pole. */
    const char *formula =
        formula_with(import->job, "1 / sqrt(max(x, E))", 'E', formula_number(import->job, epsilon));
    const Tensor *gain =
        tensor_function(import, tensor_with_number(import, '+', variance, epsilon), formula);
    return wanted == NORMALIZED ? tensor_combined(import, '*', x, gain) : gain;
}

/* Either may be NULL. A factor of 1 or a term of 0, as in a norm without weights, is left out. */
static const Tensor *scaled_and_shifted(Import *import, const Tensor *x, const Tensor *scale,
                                        const Tensor *bias) {
    double value;
    if (scale && !(tensor_is_uniform(scale, &value) && value == 1))
        x = tensor_combined(import, '*', x, scale);
    if (bias && !(tensor_is_uniform(bias, &value) && value == 0))
        x = tensor_combined(import, '+', x, bias);
    return x;
}

/* In training mode the statistics are the input's own, and two more outputs move towards them. */
const Tensor *fold_normalization(Import *import) {
    size_t output = import->output_index;
    if (!onnx_integer(import, "training_mode", 0))
        return output ? onnx_refuse(import, "only its first output is supported")
                      : onnx_normalization(import);
    const Tensor *x = import->inputs[0], *const *given = import->inputs + 1;
    Statistic wanted = output == 0 ? NORMALIZED : output == 1 ? ITS_MEAN : ITS_VARIANCE;
    const Tensor *now =
        statistic(import, x, ~(1 << 1), true, onnx_real(import, "epsilon", 0, 1e-5), wanted);
    if (wanted == NORMALIZED)
        return scaled_and_shifted(import, now,
                                  tensor_aligned(import, given[SCALE], 1, x->shape.rank),
                                  tensor_aligned(import, given[BIAS], 1, x->shape.rank));
    const Tensor *before = given[wanted == ITS_MEAN ? MEAN : VARIANCE];
    now = tensor_reshaped(import, now, before->shape);
    const Tensor *kept = tensor_with_number(import, '*', tensor_combined(import, '-', before, now),
                                            onnx_real(import, "momentum", 0, 0.9));
    return tensor_combined(import, '+', now, kept);
}

static int axes_from(int first, int rank) {
    return (1 << rank) - (1 << first);
}

const Tensor *onnx_layer_norm(Import *import) {
    const Tensor *x = import->inputs[0];
    int axis;
    if (!onnx_axis(import, onnx_integer(import, "axis", -1), x->shape.rank, &axis))
        return NULL;
    Statistic wanted = (Statistic)min_i64((int64_t)import->output_index, INVERSE_DEVIATION);
    x = statistic(import, x, axes_from(axis, x->shape.rank), onnx_is(import, "LayerNormalization"),
                  onnx_real(import, "epsilon", 0, 1e-5), wanted);
    return wanted == NORMALIZED
               ? scaled_and_shifted(import, x, import->inputs[1], onnx_input(import, 2))
               : x;
}

/* onnxruntime's norm of a sum: x, the skip, a scale, a bias unless it is an RMS norm, and a term.
 */
const Tensor *onnx_skip_layer_norm(Import *import) {
    enum { SUM_OUTPUT = 3 };
    bool centres = onnx_is(import, "SkipLayerNormalization");
    const Tensor *x = tensor_combined(import, '+', import->inputs[0], import->inputs[1]);
    x = scaled_and_shifted(import, x, NULL, onnx_input(import, 3 + centres));
    if (!x || import->output_index >= SUM_OUTPUT)
        return x;
    Statistic wanted = (Statistic)import->output_index;
    x = statistic(import, x, axes_from(max_int(x->shape.rank - 1, 0), x->shape.rank), centres,
                  onnx_real(import, "epsilon", 0, 1e-12), wanted);
    return wanted == NORMALIZED ? scaled_and_shifted(import, x, import->inputs[2],
                                                     centres ? onnx_input(import, 3) : NULL)
                                : x;
}

/* An instance norm has a group for each channel. Before opset 21, a group norm's weights are by
 * group. */
const Tensor *onnx_group_norm(Import *import) {
    const Tensor *x = import->inputs[0];
    const Shape *shape = &x->shape;
    int64_t channels = shape->rank > 1 ? shape->axes[1] : 0,
            groups = onnx_integer(import, "num_groups", channels);
    if (channels < 1 || groups < 1 || channels % groups != 0)
        return onnx_refuse(import, "%s has no channels that make %" PRId64 " groups",
                           shape_name(shape).text, groups);
    Shape parts = {
        4, {shape->axes[0], groups, channels / groups, axes_product(shape, 2, shape->rank)}};
    const Tensor *weights[2];
    for (int i = 0; i < 2; i++) {
        bool is_by_group = shape_elements(&import->inputs[i + 1]->shape) == groups;
        weights[i] = tensor_reshaped(import, import->inputs[i + 1],
                                     (Shape){3, {groups, is_by_group ? 1 : channels / groups, 1}});
    }
    const Tensor *y = statistic(import, tensor_reshaped(import, x, parts), axes_from(2, parts.rank),
                                true, onnx_real(import, "epsilon", 0, 1e-5), NORMALIZED);
    return tensor_reshaped(import, scaled_and_shifted(import, y, weights[0], weights[1]), *shape);
}

/* ONNX adds 1e-9 to the deviation. */
const Tensor *onnx_mvn(Import *import) {
    return statistic(import, import->inputs[0], onnx_reduced_axes(import, ~(1 << 1)), true, 1e-18,
                     NORMALIZED);
}

const Tensor *tensor_lp_normalized(Import *import, const Tensor *x, int axis, int p) {
    const Tensor *sum = tensor_reduced(
        import, p == 1 ? tensor_magnitude(import, x) : tensor_combined(import, '*', x, x),
        1 << axis, "sum");
    return tensor_combined(import, '/', x, p == 1 ? sum : tensor_function(import, sum, "sqrt(x)"));
}

const Tensor *onnx_lp_norm(Import *import) {
    const Tensor *x = import->inputs[0];
    int64_t p = onnx_integer(import, "p", 2);
    int axis;
    if (!onnx_axis(import, onnx_integer(import, "axis", -1), x->shape.rank, &axis))
        return NULL;
    return p == 1 || p == 2 ? tensor_lp_normalized(import, x, axis, (int)p)
                            : onnx_refuse(import, "its `p` must be 1 or 2");
}

/* Each element is divided by a power of the squares in the channels around it. */
const Tensor *onnx_local_response_norm(Import *import) {
    enum { MOST_NEIGHBOURS = 255 };
    const Tensor *x = import->inputs[0], *sum = NULL;
    int64_t size = onnx_integer(import, "size", 0), channels = x->shape.axes[1];
    if (x->shape.rank < 2 || size < 1 || size > MOST_NEIGHBOURS)
        return onnx_refuse(import, "it needs channels, and a `size` from 1 to %d", MOST_NEIGHBOURS);
    Padding pad = {tensor_combined(import, '*', x, x),
                   {0, (size - 1) / 2},
                   {0, size / 2},
                   .name = job_format(import->job, "%.180s.pad", import->name)};
    Tensor waiting = {x->shape, .padding = &pad};
    waiting.shape.axes[1] += size - 1;
    const Tensor *squares =
        onnx_check_shape(import, &waiting.shape) ? tensor_padded(import, &waiting) : NULL;
    for (int64_t i = 0; squares && i < size; i++) {
        const Tensor *own = tensor_picked(import, squares, 1, (Picks){channels, NULL, i, 1});
        sum = i ? tensor_combined(import, '+', sum, own) : own;
    }
    double numbers[] = {onnx_real(import, "alpha", 0, 1e-4) / (double)size,
                        onnx_real(import, "beta", 0, 0.75), onnx_real(import, "bias", 0, 1)};
    const char *formula = "1 / pow(C + A * max(x, 0), B)";
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        formula = formula_with(import->job, formula, (char)('A' + i),
                               formula_number(import->job, numbers[i]));
    return tensor_combined(import, '*', x, tensor_function(import, sum, formula));
}
