#include "import/onnx/reorder.h"

#include <inttypes.h>
#include <string.h>

#include "ops/reorder.h"

Layer *layer_reordered(Import *import, const char *id, const Layer *from, const IndexNest *nest,
                       Shape shape) {
    if (nest_run_count(nest) > ATTRIBUTE_MAX_ITEMS)
        return onnx_refuse(import,
                           "the indices that it reads make %" PRId64
                           " evenly spaced runs, and the limit is %d",
                           nest_run_count(nest), ATTRIBUTE_MAX_ITEMS);
    Layer *layer = layer_connect(import, layer_add_as(import, id, &op_reorder, shape), from);
    reorder_set_nest(&import->builder, layer, nest);
    return job_failed(import->job) ? NULL : layer;
}

/* Adds the loops that walk one digit, from its longest strides down. False where the stream's own
 * digits do not cut it into whole parts. */
static bool push_digit(Job *job, IndexNest *nest, const Layout *own, Digit digit) {
    if (digit.stride == 0)
        nest_push(job, nest, digit.size, 0);
    for (int64_t high = digit.size * digit.stride; high > digit.stride;) {
        int at = 0;
        while (own->digits[at].stride >= high ||
               own->digits[at].stride * own->digits[at].size < high)
            at++;
        int64_t stride = own->digits[at].stride, low = max_i64(stride, digit.stride);
        if (high % low || low % stride || low % digit.stride ||
            stride * own->digits[at].size % high)
            return false;
        nest_push(job, nest, high / low, low / stride * layout_spacing(own, at));
        high = low;
    }
    return true;
}

/* Flattened images that were joined, in the model's order. */
static const Tensor *with_places_undone(Import *import, const Tensor *tensor) {
    int64_t count = shape_elements(&tensor->shape), *offsets = JOB_RAW(import->job, int64_t, count);
    IndexNest nest = {0};
    for (int64_t i = 0; offsets && i < count; i++)
        offsets[(int64_t)tensor->places[i]] = i;
    nest_push_offsets(import->job, &nest, offsets, count);
    Tensor *result = tensor_copy(import, tensor);
    if (!result)
        return NULL;
    result->places = NULL;
    result->layer = layer_reordered(import, job_format(import->job, "%.180s.reorder", import->name),
                                    tensor->layer, &nest, tensor->layer->node.shape);
    return result->layer ? result : NULL;
}

/* Readers that want the same order share one node. */
static Layer **slot_of(Import *import, const Layer *from, const IndexNest *nest) {
    MapWord key[1 + 2 * NEST_MAX_LOOPS] = {MAP_POINTER(from)};
    for (int k = 0; k < nest->count; k++) {
        key[1 + 2 * k] = nest->loops[k].count;
        key[2 + 2 * k] = nest->loops[k].runs->stride;
    }
    return MAP_GET(import->job, &import->reorders, key, Layer *);
}

Layer *layer_walked(Import *import, const Tensor *tensor, const Layout *walk, Shape shape) {
    tensor = tensor_padded(import, tensor);
    if (tensor && tensor->places)
        tensor = with_places_undone(import, tensor);
    if (!tensor || !onnx_check_shape(import, &shape))
        return NULL;
    if (tensor->values.data)
        return layer_of_constant(import, tensor, "constant", shape, walk);
    if (layout_equal(walk, &tensor->layout))
        return layer_shaped(import, tensor, shape);
    IndexNest nest = {0};
    Layout plain = layout_plain(&tensor->shape);
    for (int i = 0; i < walk->count; i++)
        if (!push_digit(import->job, &nest, &tensor->layout, walk->digits[i]))
            return layer_walked(import, tensor_in_order(import, tensor, &plain), walk, shape);
    Layer **slot = slot_of(import, tensor->layer, &nest);
    if (slot && (!*slot || (*slot)->is_removed))
        *slot = layer_reordered(import, job_format(import->job, "%.180s.reorder", import->name),
                                tensor->layer, &nest, shape);
    return slot && *slot ? layer_shaped(import, &(Tensor){.layer = *slot}, shape) : NULL;
}

static const Tensor *walked_whole(Import *import, const Tensor *tensor, const Layout *order,
                                  int64_t row) {
    if (!tensor->places && layout_equal(order, &tensor->layout))
        return tensor;
    int64_t rows = shape_elements(&tensor->shape) / row;
    Layer *layer =
        layer_walked(import, tensor, order, rows > 1 ? (Shape){2, {rows, row}} : (Shape){1, {row}});
    Tensor *result = layer ? tensor_copy(import, tensor) : NULL;
    if (result) {
        result->layer = layer;
        result->layout = *order;
        result->places = NULL;
    }
    return result;
}

const Tensor *tensor_in_order(Import *import, const Tensor *tensor, const Layout *order) {
    tensor = tensor_streamed(import, tensor_padded(import, tensor));
    if (!tensor)
        return NULL;
    Layout split;
    const Layout *digits = layout_split(order, &tensor->shape, &split) ? &split : order;
    return walked_whole(import, tensor, order,
                        digits->count ? digits->digits[digits->count - 1].size : 1);
}

const Tensor *tensor_with_inner_axes(Import *import, const Tensor *tensor, const Shape *parts,
                                     int inner, Layout *split) {
    tensor = tensor_streamed(import, tensor_padded(import, tensor));
    *split = (Layout){0};
    if (!tensor)
        return NULL;
    Layout now, plain = layout_plain(parts);
    if (tensor->places || !layout_split(&tensor->layout, parts, &now))
        layout_split(&plain, parts, &now);
    int64_t row = 1;
    for (int is_inner = 0; is_inner < 2; is_inner++) {
        for (const Digit *digit = now.digits; digit < now.digits + now.count; digit++) {
            if ((inner >> digit->axis & 1) != is_inner)
                continue;
            split->digits[split->count++] = *digit;
            row *= is_inner ? digit->size : 1;
        }
    }
    Layout order = layout_of_split(split, parts);
    return inner ? walked_whole(import, tensor, &order, row)
                 : tensor_in_order(import, tensor, &order);
}

int onnx_channel_axis(Import *import) {
    const Symbol *result =
        import->node ? onnx_output_symbol(import, import->node, import->output_index) : NULL;
    return result ? result->channel_axis : 0;
}

static int depth_of(int axis, int channel_axis) {
    return axis && axis == channel_axis ? SHAPE_MAX_RANK : axis;
}

Layout split_with_whole_axes(const Layout *split, const Shape *shape, int axes, int channel_axis) {
    Layout whole = {0};
    int missing = axes;
    for (const Digit *digit = split->digits; digit < split->digits + split->count; digit++) {
        if (!(axes >> digit->axis & 1))
            whole.digits[whole.count++] = *digit;
        else if (missing >> digit->axis & 1)
            whole.digits[whole.count++] = (Digit){shape->axes[digit->axis], 1, digit->axis};
        missing &= ~(1 << digit->axis);
    }
    for (int axis = 0; axis < shape->rank; axis++) {
        if (!(missing >> axis & 1))
            continue;
        int at = 0;
        while (at < whole.count &&
               depth_of(whole.digits[at].axis, channel_axis) < depth_of(axis, channel_axis))
            at++;
        memmove(&whole.digits[at + 1], &whole.digits[at],
                (size_t)(whole.count++ - at) * sizeof(Digit));
        whole.digits[at] = (Digit){1, 1, axis};
    }
    return whole;
}

AxisStream axis_stream(const Tensor *tensor, const Layout *order, int axis) {
    const Shape *own = &tensor->layer->node.shape;
    int64_t outer = 1, inner = 1, *side = &outer;
    for (const Digit *digit = order->digits; digit < order->digits + order->count; digit++) {
        if (digit->axis == axis)
            side = &inner;
        else
            *side *= digit->size;
    }
    for (int at = own->rank - 1; at >= 0; at--) {
        int64_t inside = axes_product(own, at + 1, own->rank);
        if (axes_product(own, 0, at) == outer && inner % inside == 0)
            return (AxisStream){*own, at, inner / inside};
    }
    int64_t row = gcd_i64(shape_row_length(own), inner);
    if (row > 1)
        return (AxisStream){{3, {outer, 1, row}}, 1, inner / row};
    /* An image stays one. */
    const Shape *model = &tensor->shape;
    int64_t width = model->axes[model->rank - 1];
    return model->rank == 4 && axis == 1 && inner == 1 && outer % width == 0
               ? (AxisStream){{3, {outer / width, width, 1}}, 2, 1}
               : (AxisStream){{2, {outer, 1}}, 1, inner};
}
