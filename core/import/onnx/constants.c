/* Ops that are worked out during the import: constants, and sums over shapes. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "import/onnx/values.h"

const Tensor *onnx_constant(Import *import) {
    const Tensor *value = onnx_attribute_or_empty(
        import, onnx_attribute(import, "sparse_value") ? "sparse_value" : "value");
    return value ? value : onnx_refuse(import, "it has no value");
}

const Tensor *onnx_constant_of_shape(Import *import) {
    const Onnx__AttributeProto *value = onnx_attribute(import, "value");
    const Tensor *fill =
        value && value->t ? onnx_read_tensor(import, value->t) : tensor_of_number(import, 0);
    const Tensor *axes = import->inputs[0];
    Shape shape = {(int)shape_elements(&axes->shape)};
    for (int i = 0; i < shape.rank && i < SHAPE_MAX_RANK; i++)
        shape.axes[i] = (int64_t)fmax(fmin(real_at(axes->values, i), 0x1p40), -1);
    if (!fill || !onnx_check_shape(import, &shape))
        return NULL;
    if (shape_elements(&fill->shape) != 1)
        return onnx_refuse(import, "its `value` must be one number");
    Layout repeat = {1, {{shape_elements(&shape), 0}}};
    return tensor_of_values(import, shape, layout_gather(import->job, &repeat, fill->values),
                            fill->is_integer);
}

/* Counts a negative place from the end, as Python's slices do. */
static int64_t place_within(int64_t place, int64_t length, int64_t least, int64_t most) {
    return min_i64(max_i64(place < 0 ? place + length : place, least), most);
}

const Tensor *onnx_shape(Import *import) {
    Shape shape = onnx_whole_shape(import, import->inputs[0]);
    int64_t rank = shape.rank;
    int64_t start = place_within(onnx_integer(import, "start", 0), rank, 0, rank);
    int64_t end = place_within(onnx_integer(import, "end", rank), rank, start, rank);
    double *values = JOB_NEW(import->job, double, SHAPE_MAX_RANK);
    for (int64_t i = start; values && i < end; i++)
        values[i - start] = (double)shape.axes[i];
    return tensor_of_values(import, (Shape){1, {end - start}}, (Reals){values}, true);
}

const Tensor *onnx_size(Import *import) {
    Shape shape = onnx_whole_shape(import, import->inputs[0]);
    return tensor_of_integer(import, (double)shape_elements(&shape));
}

const Tensor *onnx_range(Import *import) {
    enum { START, LIMIT, DELTA };
    double given[DELTA + 1];
    for (int i = START; i <= DELTA; i++)
        if (!tensor_is_uniform(import->inputs[i], &given[i]) || !isfinite(given[i]))
            return onnx_refuse(import, "its start, limit and delta must each be one finite number");
    if (given[DELTA] == 0)
        return onnx_refuse(import, "its delta is 0");
    Shape shape = {
        1, {(int64_t)fmin(fmax(ceil((given[LIMIT] - given[START]) / given[DELTA]), 0), 0x1p40)}};
    double *values =
        onnx_check_shape(import, &shape) ? JOB_NEW(import->job, double, shape.axes[0] + 1) : NULL;
    for (int64_t i = 0; values && i < shape.axes[0]; i++)
        values[i] = given[START] + (double)i * given[DELTA];
    return tensor_of_values(import, shape, (Reals){values}, import->inputs[START]->is_integer);
}

const Tensor *onnx_eye_like(Import *import) {
    const Tensor *x = import->inputs[0];
    Shape shape = onnx_whole_shape(import, x);
    if (shape.rank != 2)
        return onnx_refuse(import, "%s is not a matrix", shape_name(&shape).text);
    int64_t diagonal = onnx_integer(import, "k", 0), type = onnx_integer(import, "dtype", 0);
    double *values = JOB_NEW(import->job, double, shape_elements(&shape) + 1);
    for (int64_t i = 0; values && i < shape_elements(&shape); i++)
        values[i] = i % shape.axes[1] - i / shape.axes[1] == diagonal;
    return tensor_of_values(import, shape, (Reals){values},
                            type ? onnx_is_integer_type(type) : x->is_integer);
}
