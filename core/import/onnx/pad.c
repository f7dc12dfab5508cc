/* Pad. A constant border waits for its reader, since a window may have it for nothing. */
#include <inttypes.h>
#include <string.h>

#include "import/onnx/reorder.h"

static const Tensor *border(Import *import, Shape shape, int axis, int64_t width, double value) {
    shape.axes[axis] = width;
    return tensor_filled(import, shape, value);
}

const Tensor *tensor_padded(Import *import, const Tensor *tensor) {
    if (!tensor || !tensor->padding)
        return tensor;
    const Padding *pad = tensor->padding;
    const Tensor *result = pad->source;
    const char *reader = import->name;
    import->name = pad->name;
    for (int axis = tensor->shape.rank - 1; result && axis >= 0; axis--) {
        if (!pad->before[axis] && !pad->after[axis])
            continue;
        const Tensor *parts[] = {border(import, result->shape, axis, pad->before[axis], pad->value),
                                 result,
                                 border(import, result->shape, axis, pad->after[axis], pad->value)};
        result = tensor_joined(import, parts, COUNT_OF(parts), axis, 1);
        if (result && result->places)
            result = tensor_in_order(import, result, &result->layout);
    }
    import->name = reader;
    return result;
}

/* Takes the negative sides out of the padding, and crops by them. */
static const Tensor *cropped(Import *import, Padding *pad) {
    const Shape *shape = &pad->source->shape;
    Picks picks[SHAPE_MAX_RANK];
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t start = max_i64(-pad->before[axis], 0);
        picks[axis] =
            (Picks){shape->axes[axis] - start - max_i64(-pad->after[axis], 0), NULL, start, 1};
        if (picks[axis].count < 0)
            return onnx_refuse(import, "its `pads` crop more than there is of axis %d of %s", axis,
                               shape_name(shape).text);
        pad->before[axis] = max_i64(pad->before[axis], 0);
        pad->after[axis] = max_i64(pad->after[axis], 0);
    }
    return tensor_selected(import, pad->source, picks);
}

/* The index that stands in for one outside the axis. */
static int64_t index_within(const char *mode, int64_t index, int64_t length) {
    if (mode[0] == 'e' || length == 1)
        return min_i64(max_i64(index, 0), length - 1);
    int64_t period = mode[0] == 'w' ? length : 2 * length - 2;
    index = (index % period + period) % period;
    return index < length ? index : period - index;
}

static const Tensor *padded_from_itself(Import *import, const Padding *pad, const Shape *shape,
                                        const char *mode) {
    const Shape *own = &pad->source->shape;
    Picks picks[SHAPE_MAX_RANK];
    if (strcmp(mode, "edge") != 0 && strcmp(mode, "reflect") != 0 && strcmp(mode, "wrap") != 0)
        return onnx_refuse(import, "there is no `mode` \"%s\"", mode);
    if (shape_elements(own) == 0)
        return onnx_refuse(import, "it has no elements to pad with");
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t *indices = JOB_RAW(import->job, int64_t, shape->axes[axis]);
        for (int64_t i = 0; indices && i < shape->axes[axis] && job_alive_after(import->job, 1);
             i++)
            indices[i] = index_within(mode, i - pad->before[axis], own->axes[axis]);
        picks[axis] = (Picks){shape->axes[axis], indices};
    }
    return tensor_selected(import, pad->source, picks);
}

static Padding *new_padding(Import *import) {
    Padding *pad = JOB_NEW(import->job, Padding, 1);
    if (pad)
        *pad = (Padding){import->inputs[0], .name = import->name};
    return pad;
}

static const Tensor *padded(Import *import, Padding *pad, const char *mode) {
    const Tensor *x = pad->source;
    Tensor *result = tensor_copy(import, &(Tensor){x->shape, .padding = pad});
    for (int axis = 0; result && axis < x->shape.rank; axis++)
        result->shape.axes[axis] += pad->before[axis] + pad->after[axis];
    if (!result || !onnx_keep_samples_apart(import, x, !pad->before[0] && !pad->after[0]) ||
        !(x = pad->source = cropped(import, pad)) || !onnx_check_shape(import, &result->shape))
        return NULL;
    if (shape_equal(&x->shape, &result->shape))
        return x;
    if (strcmp(mode, "constant") != 0)
        return padded_from_itself(import, pad, &result->shape, mode);
    return x->values.data ? tensor_padded(import, result) : result;
}

const Tensor *onnx_pad(Import *import) {
    Integers pads = onnx_integers(import, import->opset < 2 ? "paddings" : "pads", 1);
    Integers axes = onnx_integers(import, "axes", 3);
    int rank = import->inputs[0]->shape.rank, count = axes.given ? axes.count : rank;
    Padding *pad = new_padding(import);
    if (!pad)
        return NULL;
    if (pads.count != 2 * count)
        return onnx_refuse(import, "its `pads` must have %d numbers", 2 * count);
    pad->value = onnx_real(import, "value", 2, 0);
    for (int i = 0, axis; i < count; i++) {
        if (!onnx_axis(import, axes.given ? axes.items[i] : i, rank, &axis))
            return NULL;
        pad->before[axis] = pads.items[i];
        pad->after[axis] = pads.items[count + i];
    }
    return padded(import, pad, onnx_string(import, "mode", "constant"));
}

const Tensor *onnx_center_crop_pad(Import *import) {
    Integers sides = onnx_integers(import, "shape", 1), axes = onnx_integers(import, "axes", 0);
    Shape whole = onnx_whole_shape(import, import->inputs[0]);
    int count = axes.given ? axes.count : whole.rank;
    Padding *pad = new_padding(import);
    if (!pad)
        return NULL;
    if (sides.count != count)
        return onnx_refuse(import, "its `shape` must have %d numbers", count);
    for (int i = 0, axis; i < count; i++) {
        if (!onnx_axis(import, axes.given ? axes.items[i] : i, whole.rank, &axis))
            return NULL;
        int64_t added = sides.items[i] - whole.axes[axis];
        pad->before[axis] = added / 2;
        pad->after[axis] = added - added / 2;
    }
    return padded(import, pad, "constant");
}
