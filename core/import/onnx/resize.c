/* Resize and Upsample. Along each axis, result i lies at start + i * step of the input. */
#include "import/onnx/resize.h"

#include <math.h>
#include <string.h>

#include "import/onnx/reorder.h"

static bool is(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* The attribute, if it is one of the `known`. */
static const char *chosen(Import *import, const char *name, const char *fallback,
                          const char *const *known) {
    return known[onnx_choice(import, name, fallback, known)];
}

/* NULL for an input that is left out, or empty. */
static const Tensor *listed(Import *import, size_t index, const char *name) {
    const Tensor *list = onnx_constant_input(import, index, name);
    return list && shape_elements(&list->shape) ? list : NULL;
}

/* Before opset 9 the scales are attributes. */
static const Tensor *scales_of(Import *import) {
    const Onnx__AttributeProto *written = onnx_attribute(import, "scales");
    if (!written && !onnx_attribute(import, "width_scale"))
        return listed(import, import->opset < 11 ? 1 : 2, "scales");
    size_t count = written ? written->n_floats : 4;
    double *values = JOB_NEW(import->job, double, count + 1);
    for (size_t i = 0; values && i < count; i++)
        values[i] = written ? written->floats[i]
                    : i < 2 ? 1
                            : onnx_real(import, i == 2 ? "height_scale" : "width_scale", 0, 1);
    return tensor_of_values(import, (Shape){1, {(int64_t)count}}, (Reals){values}, false);
}

/* With a policy on the aspect ratio, one scale serves all the axes that are named. */
static void keep_aspect_ratio(Import *import, const Shape *from, int axes, Resize *resize) {
    const char *policy =
        chosen(import, "keep_aspect_ratio_policy", "stretch",
               (const char *const[]){"stretch", "not_larger", "not_smaller", NULL});
    if (is(policy, "stretch"))
        return;
    float scale = NAN;
    for (int axis = 0; axis < from->rank; axis++)
        if (axes >> axis & 1)
            scale = (is(policy, "not_larger") ? fminf : fmaxf)(scale, resize->scales[axis]);
    for (int axis = 0; axis < from->rank; axis++) {
        if (axes >> axis & 1) {
            resize->scales[axis] = scale;
            resize->shape.axes[axis] = (int64_t)roundf(scale * (float)from->axes[axis]);
        }
    }
}

static bool read_sizes(Import *import, const Shape *from, Resize *resize) {
    const Tensor *sizes = listed(import, 3, "sizes"), *given = sizes ? sizes : scales_of(import);
    Integers named = onnx_integers(import, "axes", 0);
    int count = named.given ? named.count : from->rank, axes = 0;
    if (!given || shape_elements(&given->shape) != count)
        return onnx_refuse(import, "it needs `scales` or `sizes` of %d numbers", count);
    const Tensor *crop = resize->crops ? listed(import, 1, "roi") : NULL;
    if (resize->crops && (!crop || shape_elements(&crop->shape) != 2 * (int64_t)count))
        return onnx_refuse(import, "it needs a `roi` of %d numbers", 2 * count);
    for (int axis = 0; axis < from->rank; axis++)
        resize->scales[axis] = resize->ends[axis] = 1;
    for (int i = 0, axis; i < count; i++) {
        double value = real_at(given->values, i);
        if (!onnx_axis(import, named.given ? named.items[i] : i, from->rank, &axis))
            return false;
        if (!(value > 0 && value <= INT32_MAX) || from->axes[axis] == 0)
            return onnx_refuse(import, "axis %d of %s cannot be resized by a %s of %g", axis,
                               shape_name(from).text, sizes ? "size" : "scale", value);
        float length = (float)from->axes[axis];
        resize->scales[axis] = sizes ? (float)value / length : (float)value;
        resize->shape.axes[axis] = sizes        ? (int64_t)value
                                   : value == 1 ? from->axes[axis]
                                                : (int64_t)((float)value * length);
        resize->starts[axis] = crop ? (float)real_at(crop->values, i) : 0;
        resize->ends[axis] = crop ? (float)real_at(crop->values, count + i) : 1;
        axes |= 1 << axis;
    }
    if (sizes)
        keep_aspect_ratio(import, from, axes, resize);
    return !job_failed(import->job) && onnx_check_shape(import, &resize->shape);
}

/* The position is (i + before) * over / under + after. */
typedef struct {
    float before, over, under, after;
} Mapping;

static Mapping mapping_of(const Resize *resize, int axis, int64_t length) {
    const char *kind = resize->coordinates;
    float scale = resize->scales[axis], size = (float)resize->shape.axes[axis];
    float first = resize->starts[axis] * (float)(length - 1);
    float last = resize->ends[axis] * (float)(length - 1);
    if (resize->crops)
        return size == 1 ? (Mapping){0, 0, 1, (first + last) / 2}
                         : (Mapping){0, last - first, size - 1, first};
    if (size == 1 && (is(kind, "align_corners") || is(kind, "pytorch_half_pixel")))
        return (Mapping){0, 0, 1, 0};
    if (is(kind, "align_corners"))
        return (Mapping){0, (float)length - 1, size - 1, 0};
    if (is(kind, "asymmetric") || is(kind, "tf_half_pixel_for_nn"))
        return (Mapping){is(kind, "asymmetric") ? 0 : 0.5F, 1, scale, 0};
    float shift = is(kind, "half_pixel_symmetric") ? ((float)length - size / scale) / 2 : 0;
    return (Mapping){0.5F, 1, scale, shift - 0.5F};
}

static float rounded(const Resize *resize, int axis, float place) {
    const char *kind = resize->rounding;
    if (!kind)
        return resize->scales[axis] < 1 ? ceilf(place) : floorf(place);
    if (is(kind, "floor") || is(kind, "ceil"))
        return is(kind, "ceil") ? ceilf(place) : floorf(place);
    return place - floorf(place) == 0.5F && is(kind, "round_prefer_floor") ? floorf(place)
                                                                           : roundf(place);
}

float resize_place(const Resize *resize, int axis, int64_t length, int64_t index) {
    Mapping map = mapping_of(resize, axis, length);
    return ((float)index + map.before) * map.over / map.under + map.after;
}

int64_t resize_nearest(const Resize *resize, int axis, int64_t length, int64_t index) {
    double place = rounded(resize, axis, resize_place(resize, axis, length, index));
    return (int64_t)fmin(fmax(place, 0), (double)(length - 1));
}

static const Tensor *nearest(Import *import, const Tensor *x, const Resize *resize) {
    Picks picks[SHAPE_MAX_RANK];
    picks_of_all(&x->shape, picks);
    for (int axis = 0; axis < x->shape.rank; axis++) {
        if (resize->scales[axis] == 1)
            continue;
        int64_t length = x->shape.axes[axis], size = resize->shape.axes[axis];
        int64_t *indices = JOB_RAW(import->job, int64_t, size + 1);
        for (int64_t i = 0; indices && i < size && job_alive_after(import->job, 32); i++)
            indices[i] = resize_nearest(resize, axis, length, i);
        picks[axis] = (Picks){size, indices};
    }
    return tensor_selected(import, x, picks);
}

static const Tensor *interpolated(Import *import, const Tensor *x, const Resize *resize, int axis) {
    Shape shape = x->shape;
    Mapping map = mapping_of(resize, axis, shape.axes[axis]);
    shape.axes[axis] = resize->shape.axes[axis];
    if (x->shape.axes[axis] == 1)
        return tensor_expanded(import, x, &shape);
    Layout split;
    if (!(x = tensor_with_inner_axes(import, x, &x->shape, 0, &split)))
        return NULL;
    Layout order = split_with_whole_axes(&split, &x->shape, 1 << axis, 0);
    Layout walk = layout_of_split(&order, &x->shape);
    AxisStream stream = axis_stream(x, &order, axis);
    if (stream.each > 1) {
        /* It shares an axis of the stream with others, and needs one of its own. */
        int64_t inner =
            stream.each * axes_product(&stream.shape, stream.axis + 1, stream.shape.rank);
        int64_t outer = axes_product(&stream.shape, 0, stream.axis);
        int64_t row = gcd_i64(shape_row_length(&x->layer->node.shape), inner);
        stream = (AxisStream){{4, {outer, 1, inner / row, row}}, 1, 1};
    }
    Layer *input = layer_walked(import, x, &walk, axis_stream_shape(stream, x->shape.axes[axis]));
    Layer *layer =
        layer_add(import, &op_interpolate, axis_stream_shape(stream, shape.axes[axis]), input);
    double step = (double)map.over / map.under;
    builder_set_number(&import->builder, layer, "axis", stream.axis);
    builder_set_number(&import->builder, layer, "size", (double)shape.axes[axis]);
    builder_set_number(&import->builder, layer, "start", map.before * step + map.after);
    builder_set_number(&import->builder, layer, "step", step);
    for (Digit *digit = order.digits; digit < order.digits + order.count; digit++)
        digit->size = digit->axis == axis ? shape.axes[axis] : digit->size;
    Tensor *result = tensor_of_layer(import, layer, shape, layout_of_split(&order, &shape));
    if (result)
        result->is_nonnegative = x->is_nonnegative;
    return result;
}

/* An outer axis buffers what lies inside it, so inner axes shrink before it and grow after it. */
static const Tensor *linear(Import *import, const Tensor *x, const Resize *resize) {
    for (int axis = x->shape.rank - 1; x && axis >= 0; axis--)
        if (resize->scales[axis] < 1)
            x = onnx_integer(import, "antialias", 0)
                    ? onnx_refuse(import, "`antialias` is supported only on constants")
                    : interpolated(import, x, resize, axis);
    for (int axis = 0; x && axis < x->shape.rank; axis++)
        if (resize->scales[axis] > 1)
            x = interpolated(import, x, resize, axis);
    return x;
}

bool onnx_read_resize(Import *import, Resize *resize) {
    static const char *const modes[] = {"nearest", "linear", "cubic", "bilinear", NULL};
    static const char *const coordinates[] = {
        "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
        "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize", NULL};
    static const char *const roundings[] = {"round_prefer_floor", "round_prefer_ceil", "floor",
                                            "ceil", NULL};
    const Tensor *x = import->inputs[0];
    Shape whole = onnx_whole_shape(import, x);
    bool is_old = import->opset < 11;
    int mode = onnx_choice(import, "mode", "nearest", modes);
    *resize = (Resize){whole, .sampling = mode > SAMPLE_CUBIC ? SAMPLE_LINEAR : (Sampling)mode};
    resize->coordinates = chosen(import, "coordinate_transformation_mode",
                                 is_old ? "asymmetric" : "half_pixel", coordinates);
    resize->crops = is(resize->coordinates, "tf_crop_and_resize");
    if (!is_old || onnx_attribute(import, "nearest_mode"))
        resize->rounding = chosen(import, "nearest_mode", roundings[0], roundings);
    if (job_failed(import->job) || !read_sizes(import, &whole, resize) ||
        !onnx_keep_samples_apart(import, x, resize->scales[0] == 1))
        return false;
    return shape_elements(&resize->shape) > 0 ||
           onnx_refuse(import, "its result, %s, is empty", shape_name(&resize->shape).text);
}

const Tensor *onnx_resize(Import *import) {
    const Tensor *x = import->inputs[0];
    Resize resize;
    if (!onnx_read_resize(import, &resize))
        return NULL;
    if (resize.sampling == SAMPLE_CUBIC || resize.crops)
        return onnx_refuse(import, "\"%s\" is supported only on constants",
                           resize.crops ? resize.coordinates : "cubic");
    return resize.sampling == SAMPLE_NEAREST ? nearest(import, x, &resize)
                                             : linear(import, x, &resize);
}
