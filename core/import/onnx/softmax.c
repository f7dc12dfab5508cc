/* Softmax and LogSoftmax. */
#include "import/onnx/reorder.h"
#include "import/onnx/values.h"

/* The input is seen as three axes, and they run over the middle one. */
enum { OVER = 1 << 1 };

/* Before opset 13, they run over the axis and all that follow. */
static bool read_parts(Import *import, Shape *parts) {
    const Tensor *x = import->inputs[0];
    bool is_old = import->opset < 13;
    int axis, rank = x->shape.rank;
    if (!onnx_axis(import, onnx_integer(import, "axis", is_old && rank > 1 ? 1 : -1), rank, &axis))
        return false;
    int end = is_old ? rank : axis + 1;
    *parts = (Shape){3,
                     {axes_product(&x->shape, 0, axis), axes_product(&x->shape, axis, end),
                      axes_product(&x->shape, end, rank)}};
    return onnx_keep_samples_apart(import, x, axis > 0);
}

static const Tensor *softmax(Import *import, const Tensor *x, const Shape *parts) {
    Layout split;
    if (tensor_is_empty(x))
        return x;
    if (!(x = tensor_with_inner_axes(import, x, parts, OVER, &split)))
        return NULL;
    Shape rows = layer_rows(x, parts->axes[1]);
    return tensor_of_layer(import,
                           layer_add(import, &op_softmax, rows, layer_shaped(import, x, rows)),
                           x->shape, x->layout);
}

const Tensor *tensor_softmax(Import *import, const Tensor *x) {
    int64_t rows = x ? axes_product(&x->shape, 0, x->shape.rank - 1) : 0;
    return x ? softmax(import, x, &(Shape){3, {rows, shape_row_length(&x->shape), 1}}) : NULL;
}

const Tensor *onnx_softmax(Import *import) {
    Shape parts;
    return read_parts(import, &parts) ? softmax(import, import->inputs[0], &parts) : NULL;
}

static const Tensor *log_softmax(Import *import, const Tensor *x) {
    const Tensor *gaps = tensor_combined(import, '-', x, tensor_reduced(import, x, OVER, "max"));
    return tensor_combined(import, '-', gaps, tensor_log_sum_exp(import, gaps, OVER));
}

const Tensor *onnx_log_softmax(Import *import) {
    const Tensor *x = import->inputs[0];
    Shape parts;
    return read_parts(import, &parts)
               ? tensor_reshaped(import, log_softmax(import, tensor_reshaped(import, x, parts)),
                                 x->shape)
               : NULL;
}

/* Small probabilities round to 0, so their logarithms have to come from the logits. */
const Tensor *tensor_log_of_softmax(Import *import, const Tensor *x) {
    if (!x->layer || x->layer->node.op != &op_softmax)
        return NULL;
    Layer *logits = draft_input(x->layer, 0);
    int64_t length = shape_row_length(&logits->node.shape);
    Shape rows = {2, {node_words(&logits->node) / length, length}};
    const Tensor *y =
        log_softmax(import, tensor_of_layer(import, logits, rows, layout_plain(&rows)));
    Tensor *result = y ? tensor_of_layer(import, y->layer, x->shape, x->layout) : NULL;
    if (result)
        result->places = x->places;
    return result;
}
