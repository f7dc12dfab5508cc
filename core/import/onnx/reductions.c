/* ReduceSum, ArgMax and their like. The axes are reduced where they lie in the stream, a run of
 * neighbours at a time, so nothing is reordered. */
#include <math.h>
#include <string.h>

#include "import/onnx/reorder.h"
#include "import/onnx/values.h"

/* A stream as three axes, of which the middle one is reduced. */
typedef struct {
    int64_t outer, length, inner;
} Run;

/* Over a whole image it is a pool, which stays one when the image is cropped for the probes. */
static Layer *pooled_image(Import *import, Layer *x, Run run, const char *mode) {
    const Shape *image = &x->node.shape;
    if (!mode || strcmp(mode, "sum") == 0 || image->rank != 3 || run.outer > 1 ||
        run.inner != image->axes[2])
        return NULL;
    Layer *layer = layer_add(import, strcmp(mode, "max") == 0 ? &op_max_pool : &op_avg_pool,
                             (Shape){3, {1, 1, run.inner}}, x);
    builder_set_list(&import->builder, layer, "window", image->axes, 2);
    builder_set_list(&import->builder, layer, "stride", (const int64_t[]){1, 1}, 2);
    return layer;
}

/* A shape in which the run is one axis: the stream's own, or one that keeps its rows if it can. */
static Shape shape_for(const Shape *own, Run run, int *axis) {
    for (*axis = 0; *axis < own->rank; ++*axis)
        if (axes_product(own, 0, *axis) == run.outer && own->axes[*axis] == run.length)
            return *own;
    int64_t row = run.inner % shape_row_length(own) == 0 ? shape_row_length(own) : run.inner;
    const int64_t axes[] = {run.outer, run.length, run.inner / row, row};
    Shape shape = {0};
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        if (axes[i] > 1)
            shape.axes[shape.rank++] = axes[i];
    *axis = run.outer > 1;
    return shape;
}

static Layer *reduced_run(Import *import, Layer *x, Run run, const char *mode) {
    Layer *layer = pooled_image(import, x, run, mode);
    if (layer)
        return layer;
    int axis;
    Shape shape = shape_for(&x->node.shape, run, &axis), rest = {0};
    /* Each row's result stays a row, or it would wait for all the others to fill one. */
    bool is_last = axis == shape.rank - 1;
    for (int i = 0; i < shape.rank; i++)
        if (i != axis || is_last)
            rest.axes[rest.rank++] = i == axis ? 1 : shape.axes[i];
    layer = layer_add(import, mode ? &op_reduce : &op_argmax, rest,
                      layer_shaped(import, &(Tensor){.layer = x}, shape));
    builder_set_number(&import->builder, layer, is_last ? "keepdims" : "axis", is_last ? 1 : axis);
    if (mode)
        builder_set_choice(&import->builder, layer, "mode", mode);
    return layer;
}

static Shape shape_reduced(Shape shape, int axes) {
    for (int axis = 0; axis < shape.rank; axis++)
        shape.axes[axis] = axes >> axis & 1 ? 1 : shape.axes[axis];
    return shape;
}

const Tensor *tensor_reduced(Import *import, const Tensor *x, int axes, const char *mode) {
    Layout split, kept = {0};
    if (tensor_is_empty(x)) {
        double start = mode && strcmp(mode, "max") == 0 ? -INFINITY : 0;
        return tensor_as_integer(
            import, tensor_filled(import, shape_reduced(x->shape, axes), start), x->is_integer);
    }
    if (!x || !onnx_keep_samples_apart(import, x, !(axes & 1)) ||
        !(x = tensor_with_inner_axes(import, x, &x->shape, 0, &split)))
        return NULL;
    Shape shape = shape_reduced(x->shape, axes);
    Layer *layer = x->layer;
    Run run = {shape_elements(&x->shape), 1, 1};
    for (int i = split.count - 1; layer && i >= 0; i--) {
        const Digit *digit = &split.digits[i];
        run.outer /= digit->size;
        *(axes >> digit->axis & 1 ? &run.length : &run.inner) *= digit->size;
        if (run.length > 1 && (i == 0 || !(axes >> digit[-1].axis & 1))) {
            layer = reduced_run(import, layer, run, mode);
            run.length = 1;
        }
    }
    for (const Digit *digit = split.digits; digit < split.digits + split.count; digit++)
        if (!(axes >> digit->axis & 1))
            layout_push(&kept, digit->size,
                        digit->stride * axes_product(&shape, digit->axis + 1, shape.rank));
    return tensor_of_layer(import, layer, shape, kept);
}

int onnx_reduced_axes(Import *import, int usual) {
    Integers axes = onnx_integers(import, "axes", 1);
    int set = 0, rank = import->inputs[0]->shape.rank;
    for (int i = 0, axis; i < axes.count && onnx_axis(import, axes.items[i], rank, &axis); i++)
        set |= 1 << axis;
    return axes.count ? set : usual & ((1 << rank) - 1);
}

/* The bounds change nothing, but tell the choice of types what cannot happen. */
const Tensor *tensor_log_sum_exp(Import *import, const Tensor *x, int axes) {
    const Tensor *terms = tensor_function(import, x, "exp(min(x, 0))");
    return tensor_function(import, tensor_reduced(import, terms, axes, "sum"), "log(max(x, 1))");
}

static const Tensor *without_axes(Import *import, const Tensor *tensor, int axes) {
    if (!tensor || onnx_integer(import, "keepdims", 1))
        return tensor;
    Shape shape = {0};
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        if (!(axes >> axis & 1))
            shape.axes[shape.rank++] = tensor->shape.axes[axis];
    return tensor_reshaped(import, tensor, shape);
}

static const Tensor *negated(Import *import, const Tensor *x) {
    return tensor_with_number(import, '*', x, -1);
}

static const Tensor *reduced(Import *import, const Tensor *x, int axes) {
    if (onnx_is(import, "ReduceMin"))
        return negated(import, tensor_reduced(import, negated(import, x), axes, "max"));
    if (onnx_is(import, "ReduceLogSumExp")) {
        const Tensor *largest = tensor_reduced(import, x, axes, "max");
        return tensor_combined(
            import, '+', largest,
            tensor_log_sum_exp(import, tensor_combined(import, '-', x, largest), axes));
    }
    if (onnx_is(import, "ReduceL1"))
        x = tensor_magnitude(import, x);
    if (onnx_is(import, "ReduceL2") || onnx_is(import, "ReduceSumSquare"))
        x = tensor_combined(import, '*', x, x);
    x = tensor_reduced(import, x, axes,
                       onnx_is(import, "ReduceMax")    ? "max"
                       : onnx_is(import, "ReduceMean") ? "mean"
                                                       : "sum");
    return onnx_is(import, "ReduceL2")       ? tensor_function(import, x, "sqrt(x)")
           : onnx_is(import, "ReduceLogSum") ? tensor_function(import, x, "log(x)")
                                             : x;
}

const Tensor *onnx_reduce(Import *import) {
    int axes = onnx_reduced_axes(import, onnx_integer(import, "noop_with_empty_axes", 0) ? 0 : ~0);
    return without_axes(import, reduced(import, import->inputs[0], axes), axes);
}

const Tensor *onnx_arg_extreme(Import *import) {
    const Tensor *x = import->inputs[0];
    int axis, digits = 0;
    Layout split = {0};
    if (!onnx_axis(import, onnx_integer(import, "axis", 0), x->shape.rank, &axis) ||
        (!tensor_is_empty(x) && !(x = tensor_with_inner_axes(import, x, &x->shape, 0, &split))))
        return NULL;
    int64_t length = x->shape.axes[axis];
    /* A place counts along the stream, so the axis has to arrive in its own order. */
    for (int i = 0; i < split.count; i++)
        digits += split.digits[i].axis == axis;
    Layout last = layout_with_last(&x->shape, axis);
    x = digits > 1 ? tensor_in_order(import, x, &last) : x;
    bool takes_last = onnx_integer(import, "select_last_index", 0);
    x = takes_last ? tensor_reversed(import, x, axis) : x;
    x = onnx_is(import, "ArgMin") ? negated(import, x) : x;
    x = tensor_as_integer(import, tensor_reduced(import, x, 1 << axis, NULL), true);
    if (length == 1)
        x = tensor_with_number(import, '*', x, 0);
    if (takes_last)
        x = tensor_with_number(import, '+', negated(import, x), (double)length - 1);
    return without_axes(import, x, 1 << axis);
}

const Tensor *onnx_reduce_prod(Import *import) {
    const Tensor *x = import->inputs[0];
    int axes = onnx_reduced_axes(import, onnx_integer(import, "noop_with_empty_axes", 0) ? 0 : ~0);
    Shape shape = shape_reduced(x->shape, axes);
    double *values = JOB_NEW(import->job, double, shape_elements(&shape) + 1);
    for (int64_t i = 0; values && i < shape_elements(&shape); i++)
        values[i] = 1;
    int64_t strides[SHAPE_MAX_RANK];
    broadcast_strides(&shape, &x->shape, strides);
    for (int64_t i = 0, count = shape_elements(&x->shape);
         i < count && job_alive_after(import->job, shape.rank); i++) {
        int64_t at = 0, rest = i;
        for (int axis = shape.rank - 1; axis >= 0; rest /= x->shape.axes[axis--])
            at += rest % x->shape.axes[axis] * strides[axis];
        values[at] *= real_at(x->values, i);
    }
    return without_axes(import, tensor_of_values(import, shape, (Reals){values}, x->is_integer),
                        axes);
}
