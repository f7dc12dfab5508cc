/* Streams in other orders, and parts of them. A view costs nothing until a node needs the elements
 * in another order than they arrive in, and then one `reorder` node does all that is left. */
#ifndef QORD_IMPORT_ONNX_REORDER_H
#define QORD_IMPORT_ONNX_REORDER_H

#include "base/index_nest.h"
#include "import/onnx/onnx.h"

Layer *layer_reordered(Import *import, const char *id, const Layer *from, const IndexNest *nest,
                       Shape shape);
/* The elements that `walk` visits in the tensor's row-major order, as a stream of that shape. A
 * stride of 0 repeats. */
Layer *layer_walked(Import *import, const Tensor *tensor, const Layout *walk, Shape shape);
/* The same tensor, arriving in that order. */
const Tensor *tensor_in_order(Import *import, const Tensor *tensor, const Layout *order);
/* The same tensor, in an order that can be cut by the axes of `parts`, which is its shape or a
 * reshape of it. The axes in the bit set `inner` are innermost. Gives the cut in `split`. */
const Tensor *tensor_with_inner_axes(Import *import, const Tensor *tensor, const Shape *parts,
                                     int inner, Layout *split);

/* Gives each of the axes in the bit set one digit, even one of size 1, in a split layout. That is
 * where its outermost digit was, or else where the channels stay last if they are wanted so. */
Layout split_with_whole_axes(const Layout *split, const Shape *shape, int axes, int channel_axis);
/* The shape of a stream in which one of the model's axes is one digit. The stream's `axis` is
 * `each` times as long as that one. */
typedef struct {
    Shape shape;
    int axis;
    int64_t each;
} AxisStream;

/* For that axis, in that split order. The tensor's stream keeps its shape, or its rows, if it can.
 */
AxisStream axis_stream(const Tensor *tensor, const Layout *order, int axis);

static inline Shape axis_stream_shape(AxisStream stream, int64_t length) {
    stream.shape.axes[stream.axis] = length * stream.each;
    return stream.shape;
}

/* The axis that a later window wants innermost in the result of the node in hand; 0 for none. */
int onnx_channel_axis(Import *import);

/* picks.c. The indices that are taken along one axis. */
typedef struct {
    int64_t count;
    const int64_t *indices; /* NULL where they are evenly spaced */
    int64_t start, step;
} Picks;

static inline int64_t pick_at(const Picks *picks, int64_t i) {
    return picks->indices ? picks->indices[i] : picks->start + i * picks->step;
}

/* Fills in the picks that take every element. */
void picks_of_all(const Shape *shape, Picks *picks);
/* One Picks for each axis, all within it. Works on constants too. */
const Tensor *tensor_selected(Import *import, const Tensor *tensor, const Picks *picks);
/* The same, with every element along the other axes. */
const Tensor *tensor_picked(Import *import, const Tensor *tensor, int axis, Picks own);
const Tensor *tensor_reversed(Import *import, const Tensor *tensor, int axis);
/* The elements at these places of a stream's row-major order, as a tensor of that shape. */
const Tensor *tensor_gathered(Import *import, const Tensor *tensor, const int64_t *places,
                              Shape shape);
/* Repeats axes of length 1, and adds axes in front, until it has that shape. */
const Tensor *tensor_expanded(Import *import, const Tensor *tensor, const Shape *shape);

/* selections.c: the elements at a constant's indices, in their row-major order, along one axis. */
const Tensor *tensor_taken(Import *import, const Tensor *x, int axis, const Tensor *indices);

/* joins.c. The result has `wanted_last` innermost, unless another order takes less reordering. */
const Tensor *tensor_joined(Import *import, const Tensor *const *parts, size_t count, int axis,
                            int wanted_last);

#endif
