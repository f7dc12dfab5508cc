/* BitShift and the bitwise ops, on constants. */
#include <math.h>
#include <string.h>

#include "import/onnx/values.h"

/* A double holds every whole number under this. */
#define EXACT 0x1p53

/* The count of an unsigned type's values. 0 for any other. */
static double modulus_of(int data_type) {
    Type type = onnx_element_type(data_type);
    return type.bits && !type.is_signed ? ldexp(1, type.bits) : 0;
}

const Tensor *tensor_exactly_whole(Import *import, const Tensor *x) {
    for (int64_t i = 0; x && i < shape_elements(&x->shape); i++)
        if (!x->is_integer || !(fabs(real_at(x->values, i)) < EXACT))
            return onnx_refuse(import, "its operands and results must be whole numbers under 2^53");
    return x;
}

static double both(double a, double b) {
    return (double)((int64_t)a & (int64_t)b);
}

static double either(double a, double b) {
    return (double)((int64_t)a | (int64_t)b);
}

static double differing(double a, double b) {
    return (double)((int64_t)a ^ (int64_t)b);
}

static double shifted_left(double a, double b) {
    return ldexp(a, (int)fmin(fmax(b, 0), 64));
}

static double shifted_right(double a, double b) {
    return floor(ldexp(a, -(int)fmin(fmax(b, 0), 64)));
}

const Tensor *onnx_bitwise(Import *import) {
    bool inverts = onnx_is(import, "BitwiseNot"), shifts = onnx_is(import, "BitShift");
    const Tensor *a = tensor_exactly_whole(import, import->inputs[0]);
    const Tensor *b = inverts ? a : tensor_exactly_whole(import, import->inputs[1]), *x;
    if (!a || !b)
        return NULL;
    int data_type = a->data_type ? a->data_type : b->data_type;
    double modulus = modulus_of(data_type);
    bool goes_left = shifts && strcmp(onnx_string(import, "direction", ""), "LEFT") == 0;
    if (shifts && !goes_left && strcmp(onnx_string(import, "direction", ""), "RIGHT") != 0)
        return onnx_refuse(import, "its `direction` must be LEFT or RIGHT");
    if ((inverts || goes_left) && !data_type)
        return onnx_refuse(import, "its operand's width is not known; put a Cast before it");
    if (inverts)
        x = tensor_with_number(import, '+', tensor_with_number(import, '*', a, -1), modulus - 1);
    else
        x = tensor_worked_out(import,
                              shifts ? (goes_left ? shifted_left : shifted_right)
                              : onnx_is(import, "BitwiseAnd") ? both
                              : onnx_is(import, "BitwiseOr")  ? either
                                                              : differing,
                              a, b);
    if (goes_left && modulus != 0)
        x = tensor_worked_out(import, fmod, x, tensor_of_number(import, modulus));
    Tensor *result =
        tensor_copy(import, tensor_exactly_whole(import, tensor_as_integer(import, x, true)));
    if (result)
        result->data_type = data_type;
    return result;
}
