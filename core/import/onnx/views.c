/* Ops that only look at the same elements in another way, and so need no hardware. */
#include <inttypes.h>
#include <string.h>

#include "import/onnx/reorder.h"

const Tensor *tensor_reshaped(Import *import, const Tensor *tensor, Shape shape) {
    Tensor *view = tensor_copy(import, tensor);
    if (!view || !onnx_check_shape(import, &shape))
        return NULL;
    if (shape_elements(&shape) != shape_elements(&tensor->shape))
        return onnx_refuse(import, "%s cannot be reshaped to %s", shape_name(&tensor->shape).text,
                           shape_name(&shape).text);
    view->shape = shape;
    return view;
}

static const Tensor *named_view(Import *import, Shape shape) {
    Tensor *view = tensor_copy(import, tensor_reshaped(import, import->inputs[0], shape));
    if (view)
        view->view_name = import->name;
    return view;
}

static const Tensor *transposed_padding(Import *import, Tensor *view, const int64_t *permutation) {
    Padding *padding = JOB_NEW(import->job, Padding, 1);
    if (!padding)
        return NULL;
    *padding = *view->padding;
    for (int i = 0; i < view->shape.rank; i++) {
        padding->before[i] = view->padding->before[permutation[i]];
        padding->after[i] = view->padding->after[permutation[i]];
    }
    padding->source = tensor_transposed(import, padding->source, permutation);
    view->padding = padding;
    return padding->source ? view : NULL;
}

const Tensor *tensor_transposed(Import *import, const Tensor *tensor, const int64_t *permutation) {
    Tensor *view = tensor_copy(import, tensor);
    if (!view || !onnx_keep_samples_apart(import, tensor, permutation[0] == 0))
        return NULL;
    int rank = tensor->shape.rank;
    int64_t strides[SHAPE_MAX_RANK] = {0};
    Layout walk = {0}, split;
    for (int i = 0; i < rank; i++)
        view->shape.axes[i] = tensor->shape.axes[permutation[i]];
    if (tensor->padding)
        return transposed_padding(import, view, permutation);
    for (int i = 0; i < rank; i++) {
        strides[permutation[i]] = axes_product(&view->shape, i + 1, rank);
        layout_push(&walk, view->shape.axes[i],
                    axes_product(&tensor->shape, (int)permutation[i] + 1, rank));
    }
    if (tensor->values.data) {
        view->values = layout_gather(import->job, &walk, tensor->values);
        view->is_borrowed = false;
        return view->values.data ? view : NULL;
    }
    if (!(tensor = tensor_with_inner_axes(import, tensor, &tensor->shape, 0, &split)))
        return NULL;
    view->layer = tensor->layer;
    view->places = NULL;
    view->layout = layout_restride(&split, strides);
    return view;
}

const Tensor *onnx_transpose(Import *import) {
    const Tensor *x = import->inputs[0];
    Integers permutation = onnx_integers(import, "perm", 0);
    int rank = x->shape.rank, seen = 0;
    for (int i = 0; i < rank; i++) {
        int64_t axis = permutation.given ? permutation.items[i] : rank - 1 - i;
        seen |= axis >= 0 && axis < rank ? 1 << axis : 0;
        permutation.items[i] = axis;
    }
    if ((permutation.given && permutation.count != rank) || seen != (1 << rank) - 1)
        return onnx_refuse(import, "its `perm` must name each axis of %s once",
                           shape_name(&x->shape).text);
    return tensor_transposed(import, x, permutation.items);
}

/* Cuts an image into `parts`, transposes those, and gives the result that shape. */
static const Tensor *moved_blocks(Import *import, Shape parts, const int64_t *order, Shape shape) {
    return tensor_reshaped(
        import, tensor_transposed(import, tensor_reshaped(import, import->inputs[0], parts), order),
        shape);
}

const Tensor *onnx_depth_to_space(Import *import) {
    const Shape *x = &import->inputs[0]->shape;
    int64_t side = onnx_integer(import, "blocksize", 0);
    const char *mode = onnx_string(import, "mode", "DCR");
    bool has_depth_first = strcmp(mode, "DCR") == 0;
    if (!has_depth_first && strcmp(mode, "CRD") != 0)
        return onnx_refuse(import, "there is no `mode` \"%s\"", mode);
    if (x->rank != 4 || side < 1 || side > x->axes[1] || x->axes[1] % (side * side) != 0)
        return onnx_refuse(import, "the channels of %s do not make blocks of side %" PRId64,
                           shape_name(x).text, side);
    int64_t n = x->axes[0], c = x->axes[1] / (side * side), h = x->axes[2], w = x->axes[3];
    Shape shape = {4, {n, c, h * side, w * side}};
    return has_depth_first ? moved_blocks(import, (Shape){6, {n, side, side, c, h, w}},
                                          (const int64_t[]){0, 3, 4, 1, 5, 2}, shape)
                           : moved_blocks(import, (Shape){6, {n, c, side, side, h, w}},
                                          (const int64_t[]){0, 1, 4, 2, 5, 3}, shape);
}

const Tensor *onnx_space_to_depth(Import *import) {
    const Shape *x = &import->inputs[0]->shape;
    int64_t side = onnx_integer(import, "blocksize", 0);
    if (x->rank != 4 || side < 1 || side > x->axes[2] || side > x->axes[3] ||
        x->axes[2] % side != 0 || x->axes[3] % side != 0)
        return onnx_refuse(import, "%s cannot be cut into blocks of side %" PRId64,
                           shape_name(x).text, side);
    int64_t n = x->axes[0], c = x->axes[1], h = x->axes[2] / side, w = x->axes[3] / side;
    return moved_blocks(import, (Shape){6, {n, c, h, side, w, side}},
                        (const int64_t[]){0, 3, 5, 1, 2, 4},
                        (Shape){4, {n, c * side * side, h, w}});
}

const Tensor *onnx_identity(Import *import) {
    return import->inputs[0];
}

const Tensor *onnx_dropout(Import *import) {
    if (onnx_real(import, "training_mode", 2, 0) != 0 && onnx_real(import, "ratio", 1, 0.5) != 0)
        return onnx_refuse(import, "it is in training mode; export the model for inference");
    return import->inputs[0];
}

/* Its mask keeps every element. */
const Tensor *fold_dropout(Import *import) {
    const Tensor *x = onnx_dropout(import);
    return x && import->output_index
               ? tensor_expanded(import, tensor_of_integer(import, 1), &x->shape)
               : x;
}

const Tensor *onnx_flatten(Import *import) {
    const Shape *shape = &import->inputs[0]->shape;
    int64_t written = onnx_integer(import, "axis", 1);
    int axis = shape->rank;
    if ((written != axis && !onnx_axis(import, written, shape->rank, &axis)) ||
        !onnx_keep_samples_apart(import, import->inputs[0], axis > 0))
        return NULL;
    return named_view(
        import, (Shape){2, {axes_product(shape, 0, axis), axes_product(shape, axis, shape->rank)}});
}

const Tensor *onnx_reshape(Import *import) {
    const Tensor *x = import->inputs[0];
    Shape from = onnx_whole_shape(import, x);
    Integers axes = onnx_integers(import, "shape", 1);
    Shape shape = {axes.count};
    int open = -1;
    if (!axes.given)
        return onnx_refuse(import, "it has no `shape`");
    for (int i = 0; i < shape.rank && i < SHAPE_MAX_RANK; i++) {
        bool is_kept = !axes.items[i] && i < from.rank && !onnx_integer(import, "allowzero", 0);
        open = axes.items[i] == -1 && open < 0 ? i : open;
        shape.axes[i] = is_kept ? from.axes[i] : open == i ? 1 : axes.items[i];
    }
    if (!onnx_keep_samples_apart(
            import, x, shape.rank > 0 && (open == 0 || shape.axes[0] % import->batch == 0)))
        return NULL;
    shape.axes[0] /= onnx_is_batched(import, x) && open != 0 ? import->batch : 1;
    if (!onnx_check_shape(import, &shape))
        return NULL;
    if (open >= 0)
        shape.axes[open] = shape_elements(&x->shape) / max_i64(shape_elements(&shape), 1);
    return onnx_keep_samples_apart(import, x, shape_elements(&shape) == shape_elements(&x->shape))
               ? named_view(import, shape)
               : NULL;
}

/* A bit for each axis. */
static int axis_set(Import *import, const Integers *axes, int rank) {
    int set = 0;
    for (int i = 0, axis; i < axes->count && onnx_axis(import, axes->items[i], rank, &axis); i++) {
        if (set >> axis & 1)
            onnx_refuse(import, "it names axis %d twice", axis);
        set |= 1 << axis;
    }
    return set;
}

const Tensor *onnx_squeeze(Import *import) {
    const Shape *from = &import->inputs[0]->shape;
    Integers axes = onnx_integers(import, "axes", 1);
    int set = axis_set(import, &axes, from->rank);
    Shape whole = onnx_whole_shape(import, import->inputs[0]), shape = {0};
    onnx_keep_samples_apart(import, import->inputs[0], !(set & 1));
    for (int i = 0; i < from->rank; i++)
        if (axes.count ? !(set >> i & 1) : whole.axes[i] != 1)
            shape.axes[shape.rank++] = from->axes[i];
    return named_view(import, shape);
}

const Tensor *onnx_unsqueeze(Import *import) {
    const Shape *from = &import->inputs[0]->shape;
    Integers axes = onnx_integers(import, "axes", 1);
    Shape shape = {from->rank + axes.count};
    int set = axis_set(import, &axes, shape.rank);
    if (!onnx_check_shape(import, &shape) ||
        !onnx_keep_samples_apart(import, import->inputs[0], !(set & 1)))
        return NULL;
    for (int i = 0, next = 0; i < shape.rank; i++)
        shape.axes[i] = set >> i & 1 ? 1 : from->axes[next++];
    return named_view(import, shape);
}
