/* Gemm and MatMul. The weights' columns are put in the order in which x arrives. */
#include "import/onnx/matrix.h"

#include "import/onnx/reorder.h"

static const int64_t swap[] = {1, 0};

/* The second operand, [n, m]. A constant may be held as its transpose, which spares a large one two
 * reorderings that would cancel. */
typedef struct {
    const Tensor *tensor;
    int64_t n, m;
    bool is_transposed;
} Matrix;

/* `row` walks one row of x. */
static Layer *weights_for(Import *import, const Tensor *x, const Layout *row, Matrix matrix) {
    const Tensor *w = matrix.tensor;
    int64_t n = matrix.n, m = matrix.m;
    int64_t row_step = matrix.is_transposed ? 1 : m, column_step = matrix.is_transposed ? n : 1;
    Shape shape = {2, {m, n}};
    Layout walk = {0};
    layout_push(&walk, m, column_step);
    for (int i = 0; i < row->count; i++)
        layout_push(&walk, row->digits[i].size, row->digits[i].stride * row_step);
    if (!w->values.data)
        return layer_walked(import, w, &walk, shape);
    if (!x->places)
        return layer_of_constant(import, w, "weights", shape, &walk);
    Reals values = reals_like(import->job, w->values, m * n);
    for (int64_t i = 0; values.data && i < m * n; i++)
        real_set(values, i,
                 real_at(w->values, (int64_t)x->places[i % n] * row_step + i / n * column_step));
    return layer_constant(import, w->name, "weights", shape, values);
}

/* x is [..., n]. */
static const Tensor *dense(Import *import, const Tensor *x, Matrix w) {
    x = tensor_streamed(import, x);
    if (!x || !w.tensor)
        return NULL;
    int64_t n = w.n, m = w.m;
    Shape parts = {2, {shape_elements(&x->shape) / n, n}};
    Shape shape = shape_with_row_length(&x->shape, m);
    Layout split, row = {0}, layout = {0};
    if (!onnx_check_shape(import, &shape))
        return NULL;
    if (x->places && parts.axes[0] == 1 && w.tensor->values.data)
        layout_split(&x->layout, &parts, &split);
    else if (!(x = tensor_with_inner_axes(import, x, &parts, 1 << 1, &split)))
        return NULL;
    for (const Digit *digit = split.digits; digit < split.digits + split.count; digit++)
        layout_push(digit->axis ? &row : &layout, digit->size,
                    digit->stride * (digit->axis ? 1 : m));
    layout_push(&layout, m, 1);
    Shape rows = layer_rows(x, n);
    Layer *input = layer_shaped(import, x, rows), *weights = weights_for(import, x, &row, w);
    Layer *layer = layer_connect(
        import, layer_add(import, &op_dense, shape_with_row_length(&rows, m), input), weights);
    if (!layer)
        return NULL;
    Layout plain = layout_plain(&(Shape){1, {n}});
    if (w.tensor->values.data && (x->places || !layout_equal(&row, &plain)))
        onnx_note(import, "The weights of \"%s\" are reordered, since its input is channels-last.",
                  layer->node.id);
    return tensor_of_layer(import, layer, shape, layout);
}

static const Tensor *product(Import *import, const Tensor *a, const Tensor *b, bool is_transposed) {
    if (!a || !b)
        return NULL;
    int rank = b->shape.rank;
    bool is_stacked = rank > 2 && rank == a->shape.rank && !a->values.data;
    if (!onnx_keep_samples_apart(import, a, a->shape.rank >= max_int(rank, 2)) ||
        !onnx_keep_samples_apart(import, b, is_stacked))
        return NULL;
    int64_t n = b->shape.axes[max_int(rank - 2, 0) + is_transposed];
    int64_t m = rank > 1 ? b->shape.axes[rank - 1 - is_transposed] : 1;
    if (a->values.data && b->values.data && (tensor_is_empty(a) || tensor_is_empty(b)) &&
        a->shape.rank && rank == 2 && shape_row_length(&a->shape) == n)
        return tensor_filled(import, shape_with_row_length(&a->shape, m), 0);
    if (!a->shape.rank || !rank || shape_row_length(&a->shape) != n || !n || !m)
        return onnx_refuse(import, "%s cannot be multiplied by %s", shape_name(&a->shape).text,
                           shape_name(is_transposed ? &(Shape){2, {n, m}} : &b->shape).text);
    /* A dense layer would have such a stream transposed first, and `matmul` reads it as it is. */
    bool arrives_in_columns =
        a->layer && b->layer && n > 1 && m > 1 && b->layout.digits[b->layout.count - 1].stride == 1;
    if (shape_elements(&b->shape) != n * m || arrives_in_columns)
        return tensor_stacked_product(import, a, b);
    const Tensor *w = tensor_reshaped(import, b, (Shape){2, {n, m}});
    /* With the weights on the left, W x is the transpose of x^T W^T. */
    const Tensor *result =
        a->values.data && a->shape.rank == 2 && a->shape.axes[0] && !b->values.data
            ? tensor_transposed(import,
                                dense(import, tensor_transposed(import, w, swap),
                                      (Matrix){a, n, a->shape.axes[0], true}),
                                swap)
            : dense(import, a, (Matrix){w, n, m, is_transposed});
    if (!result)
        return NULL;
    Shape shape = {0};
    for (int i = max_int(a->shape.rank, 2); i < rank; i++)
        shape.axes[shape.rank++] = 1;
    for (int i = 0; i < result->shape.rank - (rank == 1); i++)
        shape.axes[shape.rank++] = result->shape.axes[i];
    return tensor_reshaped(import, result, shape);
}

const Tensor *tensor_product(Import *import, const Tensor *a, const Tensor *b) {
    return product(import, a, b, false);
}

const Tensor *onnx_matmul(Import *import) {
    return tensor_product(import, import->inputs[0], import->inputs[1]);
}

const Tensor *tensor_as_matrix(Import *import, const Tensor *tensor) {
    const Shape *shape = &tensor->shape;
    int first = shape->rank > 1;
    return tensor_reshaped(
        import, tensor,
        (Shape){2, {axes_product(shape, 0, first), axes_product(shape, first, shape->rank)}});
}

/* Old exporters leave the flatten before a Gemm unsaid. */
static const Tensor *matrix_operand(Import *import, size_t index, bool transposes) {
    const Tensor *tensor = tensor_as_matrix(import, import->inputs[index]);
    return transposes ? tensor_transposed(import, tensor, swap) : tensor;
}

static const Tensor *scaled(Import *import, const Tensor *tensor, const char *attribute) {
    double factor = onnx_real(import, attribute, 0, 1);
    return factor == 1 ? tensor
                       : tensor_combined(import, '*', tensor, tensor_of_number(import, factor));
}

const Tensor *onnx_gemm(Import *import) {
    bool transposes = onnx_integer(import, "transB", 0),
         is_constant = import->inputs[1]->values.data;
    const Tensor *a = matrix_operand(import, 0, onnx_integer(import, "transA", 0));
    const Tensor *b = matrix_operand(import, 1, transposes && !is_constant);
    const Tensor *result =
        scaled(import, product(import, a, b, transposes && is_constant), "alpha");
    const Tensor *c = onnx_input(import, 2);
    if (!c || onnx_real(import, "beta", 0, 1) == 0)
        return result;
    return tensor_combined(import, '+', result, scaled(import, c, "beta"));
}
