/* The graph that is being built, and the tensors that stand for its streams. */
#include <float.h>
#include <math.h>

#include "import/onnx/onnx.h"

Layer *layer_add_as(Import *import, const char *id, const Op *op, Shape shape) {
    if (onnx_check_shape(import, &shape) && shape_elements(&shape) == 0)
        onnx_refuse(import, "a tensor of shape %s is empty", shape_name(&shape).text);
    Layer *layer = builder_add_node(&import->builder, id, op, PLACE_AT(NULL, 0, 0));
    draft_set_shape(layer, shape);
    return layer;
}

Layer *layer_connect(Import *import, Layer *layer, const Layer *input) {
    return builder_connect(&import->builder, layer, input);
}

Layer *layer_add(Import *import, const Op *op, Shape shape, const Layer *input) {
    return layer_connect(import, layer_add_as(import, import->name, op, shape), input);
}

static const char *part_name(Import *import, const char *name, const char *role) {
    return name ? name : job_format(import->job, "%.180s.%s", import->name, role);
}

Layer *layer_constant(Import *import, const char *name, const char *role, Shape shape,
                      Reals values) {
    Layer *layer = layer_add_as(import, part_name(import, name, role), &op_constant, shape);
    builder_set_values(&import->builder, layer, values);
    if (layer)
        layer->owns_values = true;
    return values.data ? layer : NULL;
}

Layer *layer_shaped(Import *import, const Tensor *tensor, Shape shape) {
    if (!tensor || shape_equal(&tensor->layer->node.shape, &shape))
        return tensor ? tensor->layer : NULL;
    const char *id = part_name(import, tensor->view_name, "reshape");
    return layer_connect(import, layer_add_as(import, id, &op_reshape, shape), tensor->layer);
}

Shape layer_rows(const Tensor *tensor, int64_t length) {
    const Shape *own = &tensor->layer->node.shape;
    int64_t rows = shape_elements(own) / length;
    return rows == 1                         ? (Shape){1, {length}}
           : shape_row_length(own) == length ? *own
                                             : (Shape){2, {rows, length}};
}

static void settle_constant(Import *import, Node *node) {
    int64_t count = shape_elements(&node->shape);
    Reals from = node->values;
    bool shrinks =
        !from.are_singles && !node->settings[SETTING_TYPE].given && count > LAYOUT_MOST_DOUBLES;
    if (shrinks)
        node->values = (Reals){JOB_RAW(import->job, float, count), true};
    for (int64_t i = 0; i < count && node->values.data; i++) {
        double value = real_at(from, i);
        if (!(fabs(value) <= FLT_MAX)) {
            onnx_refuse(import, "the constant \"%.200s\" holds %g, which no fixed-point type can",
                        node->id, value);
            return;
        }
        if (shrinks)
            real_set(node->values, i, value);
    }
}

bool layers_settle_constants(Import *import) {
    for (int i = 0; i < import->builder.drafts.count && job_alive(import->job); i++) {
        Layer *layer = import->builder.drafts.items[i];
        if (layer->node.values.data && !layer->is_removed)
            settle_constant(import, &layer->node);
    }
    return !job_failed(import->job);
}

Tensor *tensor_copy(Import *import, const Tensor *tensor) {
    Tensor *copy = tensor && !job_failed(import->job) ? JOB_NEW(import->job, Tensor, 1) : NULL;
    if (copy)
        *copy = *tensor;
    return copy;
}

Tensor *tensor_of_layer(Import *import, Layer *layer, Shape shape, Layout layout) {
    return layer ? tensor_copy(import, &(Tensor){shape, .layer = layer, .layout = layout}) : NULL;
}

Tensor *tensor_of_values(Import *import, Shape shape, Reals values, bool is_integer) {
    return values.data ? tensor_copy(import, &(Tensor){shape, NULL, is_integer, values}) : NULL;
}

Tensor *tensor_of_number(Import *import, double value) {
    double *kept = JOB_NEW(import->job, double, 1);
    if (kept)
        *kept = value;
    return tensor_of_values(import, (Shape){0}, (Reals){kept}, false);
}

const Tensor *tensor_filled(Import *import, Shape shape, double value) {
    if (!onnx_check_shape(import, &shape))
        return NULL;
    Layout repeat = {1, {{shape_elements(&shape), 0}}};
    return tensor_of_values(import, shape, layout_gather(import->job, &repeat, (Reals){&value}),
                            false);
}

const Tensor *tensor_of_integer(Import *import, double value) {
    Tensor *number = tensor_of_number(import, value);
    if (number)
        number->is_integer = true;
    return number;
}

Layer *layer_of_constant(Import *import, const Tensor *constant, const char *role, Shape shape,
                         const Layout *walk) {
    Layout plain = layout_plain(&constant->shape);
    bool is_shared = !constant->is_borrowed && layout_equal(walk, &plain) &&
                     shape_elements(&shape) > LAYOUT_MOST_DOUBLES;
    Layer *layer = layer_constant(import, constant->name, role, shape,
                                  is_shared ? constant->values
                                            : layout_gather(import->job, walk, constant->values));
    if (layer)
        layer->owns_values = !is_shared;
    return layer;
}

const Tensor *tensor_streamed(Import *import, const Tensor *tensor) {
    if (!tensor || !tensor->values.data)
        return tensor;
    /* It has no batch axis, and every stream must. */
    if (import->batch > 1)
        return onnx_refuse_mixing(import);
    Layout layout = layout_plain(&tensor->shape);
    return tensor_of_layer(import,
                           layer_of_constant(import, tensor, "constant", tensor->shape, &layout),
                           tensor->shape, layout);
}
