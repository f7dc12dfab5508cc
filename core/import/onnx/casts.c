/* Cast, CastLike and BitCast. A constant is rounded or wrapped to its new type. A stream's whole
 * numbers are taken as real ones, so there a cast among them changes nothing. */
#include <inttypes.h>
#include <math.h>

#include "import/onnx/string_table.h"
#include "import/onnx/values.h"

static FloatFit fit_of(Import *import, int64_t data_type) {
    static const char *const modes[] = {"even", "up", "down", "nearest", NULL};
    static double (*const roundings[])(double) = {nearbyint, ceil, floor, round};
    /* Only the type of scales, which has no zero, takes a `round_mode`. */
    const char *usual = data_type_decode(data_type, 0) > 0 ? "up" : "even";
    return (FloatFit){roundings[onnx_choice(import, "round_mode", usual, modes)],
                      data_type_bits(data_type) <= 8 && onnx_integer(import, "saturate", 1)};
}

/* Writes each element of a constant as one type, and reads it as another of that width. */
static const Tensor *recoded(Import *import, const Tensor *x, int64_t from, int64_t to) {
    double *values = x ? tensor_room(import, &x->shape) : NULL;
    FloatFit fit = fit_of(import, from);
    bool is_whole = onnx_is_integer_type(from);
    for (int64_t i = 0, count = values ? shape_elements(&x->shape) : 0;
         i < count && job_alive_after(import->job, 8); i++) {
        double value = real_at(x->values, i);
        if (is_whole && !isfinite(value))
            return onnx_refuse(import, "%g is not a whole number", value);
        values[i] = data_type_decode(to, data_type_encode(from, value, fit));
    }
    return values ? tensor_of_values(import, x->shape, (Reals){values}, false) : NULL;
}

const Tensor *tensor_of_data_type(Import *import, const Tensor *x, int64_t data_type) {
    Tensor *result = tensor_copy(import, x);
    if (result) {
        result->is_integer = onnx_is_integer_type(data_type);
        result->data_type = (int)data_type;
    }
    return result;
}

static bool check_data_type(Import *import, int64_t data_type) {
    return data_type_bits(data_type) ||
           onnx_refuse(import, "data type %" PRId64 " is not supported", data_type);
}

const Tensor *tensor_cast(Import *import, const Tensor *x, int64_t to) {
    if (x && x->values.data && to == DATA_TYPE(STRING))
        return tensor_has_strings(x) ? x : tensor_printed(import, x);
    x = tensor_has_strings(x) ? tensor_parsed(import, x) : x;
    if (!x || !check_data_type(import, to))
        return NULL;
    int bits = data_type_bits(to);
    if (!x->values.data && onnx_is_real_type(to) && bits <= 8)
        return onnx_refuse(import, "floats of %d bits are supported only as constants", bits);
    if (to == DATA_TYPE(BOOL))
        x = tensor_function(import, x, "1 - (x == 0)");
    else if (onnx_is_integer_type(to) && !x->is_integer)
        x = tensor_function(import, x, "trunc(x)");
    else if (onnx_is_integer_type(to) && x->values.data && bits < 64)
        x = tensor_exactly_whole(import, x);
    if (x && x->values.data && bits < (onnx_is_real_type(to) ? 32 : 64))
        x = recoded(import, x, to, to);
    return tensor_of_data_type(import, x, to);
}

const Tensor *onnx_cast(Import *import) {
    const Tensor *like = onnx_input(import, 1);
    /* A stream's data type is not followed through the ops. */
    return tensor_cast(import, import->inputs[0],
                       !like                                  ? onnx_integer(import, "to", 0)
                       : like->data_type && like->values.data ? like->data_type
                       : like->is_integer                     ? DATA_TYPE(INT64)
                                                              : DATA_TYPE(FLOAT));
}

/* A constant that was worked out has no data type, but its kind and its width mostly tell. */
static int64_t type_of_width(const Tensor *x, int bits) {
    return data_type_bits(x->data_type) == bits ? x->data_type
           : x->is_integer                      ? DATA_TYPE(INT64)
           : bits == 32                         ? DATA_TYPE(FLOAT)
           : bits == 64                         ? DATA_TYPE(DOUBLE)
                                                : 0;
}

const Tensor *onnx_bit_cast(Import *import) {
    const Tensor *x = import->inputs[0];
    int64_t to = onnx_integer(import, "to", 0), from = type_of_width(x, data_type_bits(to));
    if (!check_data_type(import, to) || (x->is_integer && !tensor_exactly_whole(import, x)))
        return NULL;
    if (!from)
        return onnx_refuse(import, "its operand's type is not known; put a Cast before it");
    x = tensor_of_data_type(import, recoded(import, x, from, to), to);
    return x && x->is_integer ? tensor_exactly_whole(import, x) : x;
}
