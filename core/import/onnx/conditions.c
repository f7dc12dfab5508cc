/* Comparisons, logic and Where. A truth is the number 0 or 1, so all of it is arithmetic. */
#include <math.h>
#include <string.h>

#include "base/formula.h"
#include "import/onnx/values.h"

const Tensor *onnx_compare(Import *import) {
    const char *op = import->node->op_type;
    const char *sign = strstr(op, "Greater") ? (strstr(op, "Or") ? ">=" : ">")
                       : strstr(op, "Less")  ? (strstr(op, "Or") ? "<=" : "<")
                                             : "==";
    const Tensor *a = import->inputs[0], *b = onnx_second_operand(import, 1, a->shape.rank);
    if (!b)
        return NULL;
    if (a->values.data && b->values.data)
        return tensor_as_integer(
            import, tensor_worked_out(import, formula_operation(sign).binary, a, b), true);
    double value;
    bool is_zero = b->shape.rank <= a->shape.rank && shape_elements(&b->shape) == 1 &&
                   tensor_is_uniform(b, &value) && value == 0;
    const Tensor *difference = is_zero ? a : tensor_combined(import, '-', a, b);
    return tensor_as_integer(
        import, tensor_function(import, difference, job_format(import->job, "x %s 0", sign)), true);
}

static const Tensor *opposite(Import *import, const Tensor *truth) {
    return tensor_combined(import, '-', tensor_of_integer(import, 1), truth);
}

const Tensor *onnx_logic(Import *import) {
    const Tensor *a = import->inputs[0];
    if (onnx_is(import, "Not"))
        return opposite(import, a);
    const Tensor *b = onnx_second_operand(import, 1, a->shape.rank);
    return onnx_is(import, "Xor")
               ? tensor_magnitude(import, tensor_combined(import, '-', a, b))
               : tensor_combined(import, onnx_is(import, "And") ? SIGN_MIN : SIGN_MAX, a, b);
}

const Tensor *onnx_where(Import *import) {
    const Tensor *truth = import->inputs[0], *a = import->inputs[1], *b = import->inputs[2];
    Shape whole, branches;
    double value;
    if (!onnx_broadcast(import, &a->shape, &b->shape, &branches) ||
        !onnx_broadcast(import, &branches, &truth->shape, &whole))
        return NULL;
    if (tensor_is_uniform(truth, &value) && shape_equal(&(value != 0 ? a : b)->shape, &whole))
        return value != 0 ? a : b;
    const Tensor *first = tensor_combined(import, '*', a, truth);
    return tensor_combined(import, '+', first,
                           tensor_combined(import, '*', b, opposite(import, truth)));
}

/* IsNaN and IsInf. No fixed-point number is either. */
const Tensor *onnx_is_finite(Import *import) {
    const Tensor *x = import->inputs[0];
    int64_t count = shape_elements(&x->shape);
    bool asks_nan = onnx_is(import, "IsNaN");
    bool detects[] = {onnx_integer(import, "detect_negative", 1),
                      onnx_integer(import, "detect_positive", 1)};
    double *values = JOB_NEW(import->job, double, count + 1);
    for (int64_t i = 0; values && x->values.data && i < count; i++) {
        double value = real_at(x->values, i);
        values[i] = asks_nan ? isnan(value) != 0 : isinf(value) && detects[value > 0];
    }
    return tensor_of_values(import, x->shape, (Reals){values}, true);
}

const Tensor *onnx_trilu(Import *import) {
    const Tensor *x = import->inputs[0];
    int rank = x->shape.rank;
    if (rank < 2)
        return onnx_refuse(import, "%s is not a matrix", shape_name(&x->shape).text);
    if (!onnx_keep_samples_apart(import, x, rank > 2))
        return NULL;
    Shape shape = {2, {x->shape.axes[rank - 2], x->shape.axes[rank - 1]}};
    double diagonal = onnx_real(import, "k", 1, 0),
           *kept = JOB_NEW(import->job, double, shape_elements(&shape) + 1);
    bool is_upper = onnx_integer(import, "upper", 1);
    for (int64_t i = 0; kept && i < shape_elements(&shape); i++) {
        int64_t above = i % shape.axes[1] - i / shape.axes[1];
        kept[i] = is_upper ? (double)above >= diagonal : (double)above <= diagonal;
    }
    return tensor_combined(import, '*', x, tensor_of_values(import, shape, (Reals){kept}, true));
}
