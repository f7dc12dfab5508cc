/* Inputs and outputs, and what is said of those whose order is not the model's. */
#include "import/onnx/reorder.h"
#include "import/onnx/string_table.h"

/* The model's tensor, reshaped to `source` and transposed by `order`, is in the port's order. Its
 * own axes serve unless one has to be cut, as when an image was flattened. */
static void describe_order(Import *import, Layer *port, const Tensor *tensor) {
    int64_t sizes[LAYOUT_MAX_DIGITS] = {0}, order[LAYOUT_MAX_DIGITS] = {0};
    Layout split;
    int count = 0;
    bool is_by_axes = layout_split(&tensor->layout, &tensor->shape, &split);
    for (int i = 0; is_by_axes && i < split.count; i++)
        is_by_axes = split.digits[i].size == tensor->shape.axes[split.digits[i].axis];
    const Layout *layout = is_by_axes ? &split : &tensor->layout;
    for (int axis = 0; is_by_axes && axis < tensor->shape.rank; axis++)
        if (tensor->shape.axes[axis] == 1)
            order[count++] = axis;
    for (int i = 0; i < layout->count; i++) {
        int outer = 0;
        for (int j = 0; j < layout->count; j++)
            outer += layout->digits[j].stride > layout->digits[i].stride;
        sizes[outer] = layout->digits[i].size;
        order[count++] = is_by_axes ? layout->digits[i].axis : outer;
    }
    if (!is_by_axes)
        builder_set_list(&import->builder, port, "source_split", sizes, count);
    builder_set_list(&import->builder, port, "source_permutation", order, count);
}

/* Leaves out a shape that is the port's, but for a batch axis of 1. */
static void declare_shape(Import *import, Layer *layer, const Tensor *tensor, bool is_plain) {
    Shape whole = onnx_whole_shape(import, tensor), frame = {0};
    for (int i = whole.rank > 0 && whole.axes[0] == 1; i < whole.rank; i++)
        frame.axes[frame.rank++] = whole.axes[i];
    if (whole.rank > 0 && (!is_plain || !shape_equal(&frame, &layer->node.shape)))
        builder_set_list(&import->builder, layer, "source_shape", whole.axes, whole.rank);
}

static void declare_order(Import *import, Layer *layer, const char *direction,
                          const Tensor *tensor) {
    Layout plain = layout_plain(&tensor->shape);
    bool is_plain = layout_equal(&tensor->layout, &plain);
    declare_shape(import, layer, tensor, is_plain);
    if (is_plain)
        return;
    int64_t channels = shape_row_length(&layer->node.shape);
    Layout image =
        layout_with_last(&(Shape){2, {channels, shape_elements(&layer->node.shape) / channels}}, 0);
    bool is_image = layout_equal(&tensor->layout, &image);
    describe_order(import, layer, tensor);
    builder_set_choice(&import->builder, layer, "source_layout", is_image ? "nchw" : "permuted");
    onnx_note(import, "The %s \"%s\" is %s, %s, where the model's is %s; `ports` gives the order.",
              direction, layer->node.id, is_image ? "channels-last" : "in another order",
              shape_name(&layer->node.shape).text, shape_name(&tensor->shape).text);
}

const Tensor *onnx_add_input(Import *import, const Symbol *symbol) {
    Shape shape = symbol->input_shape, port = {0};
    bool is_image = symbol->channel_axis == 1 && shape.rank > 2;
    /* A signal's batch axis stays, as its height. */
    bool drops_batch = shape.rank > 1 && shape.axes[0] == 1 && !(is_image && shape.rank == 3);
    for (int i = drops_batch; i < shape.rank; i++)
        if (!is_image || i != 1)
            port.axes[port.rank++] = shape.axes[i];
    if (is_image)
        port.axes[port.rank++] = shape.axes[1];
    Tensor *tensor =
        tensor_of_layer(import, layer_add_as(import, symbol->input_id, &op_input, port), shape,
                        is_image ? layout_with_last(&shape, 1) : layout_plain(&shape));
    if (!tensor)
        return NULL;
    tensor->name = symbol->input_id;
    tensor->is_integer = onnx_is_integer_type(symbol->input->type->tensor_type->elem_type);
    declare_order(import, tensor->layer, "input", tensor);
    return tensor;
}

bool onnx_add_output(Import *import, const char *id, const Tensor *tensor) {
    import->name = id;
    if (tensor && tensor->items)
        return onnx_refuse(import, "the output \"%.100s\" is a sequence, and not a tensor", id);
    if (tensor_has_strings(tensor))
        return onnx_refuse(import, "the output \"%.100s\" holds strings, and not numbers", id);
    if (tensor && tensor->batch_axis)
        return onnx_refuse_mixing(import);
    tensor = tensor_streamed(import, tensor_padded(import, tensor));
    if (!tensor || !(tensor = tensor_in_order(import, tensor, &tensor->layout)))
        return false;
    Layout plain = layout_plain(&tensor->shape);
    Shape shape = tensor->layer->node.shape;
    if (layout_equal(&tensor->layout, &plain)) {
        const Shape *own = &tensor->shape;
        /* An image of one channel is channels-last too, so that it needs no reshape. */
        bool is_image = own->rank == 4 && own->axes[0] == 1 && shape.rank == 3 &&
                        shape.axes[2] == own->axes[1] && shape.axes[0] == own->axes[2];
        int first = own->rank > 1 && own->axes[0] == 1;
        for (int i = first; !is_image && i < own->rank; i++)
            shape.axes[i - first] = own->axes[i];
        shape.rank = own->rank - first;
    }
    Layer *stream = layer_shaped(import, tensor, shape);
    Layer *layer = layer_connect(import, layer_add_as(import, id, &op_output, shape), stream);
    if (layer)
        declare_order(import, layer, "output", tensor);
    return !job_failed(import->job);
}
