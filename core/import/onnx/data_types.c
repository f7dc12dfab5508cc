#include "import/onnx/data_types.h"

#include <math.h>

#include "base/arith.h"

/* These are newer than the onnx.proto of some systems. */
enum { E4M3FN = 17, E4M3FNUZ, E5M2, E5M2FNUZ, UINT4, INT4, E2M1, E8M0, UINT2, INT2 };

/* Which patterns of a float are not finite. */
typedef enum { SPECIAL_NONE, SPECIAL_IEEE, SPECIAL_ALL_ONES, SPECIAL_MINUS_ZERO } Special;

typedef struct {
    int exponent_bits, fraction_bits, bias;
    Special special;
    bool is_scale; /* a power of two, with no sign and no zero */
} Float;

static Float float_of(int64_t data_type) {
    static const Float floats[] = {[DATA_TYPE(DOUBLE)] = {11, 52, 1023, SPECIAL_IEEE},
                                   [DATA_TYPE(FLOAT)] = {8, 23, 127, SPECIAL_IEEE},
                                   [DATA_TYPE(FLOAT16)] = {5, 10, 15, SPECIAL_IEEE},
                                   [DATA_TYPE(BFLOAT16)] = {8, 7, 127, SPECIAL_IEEE},
                                   [E4M3FN] = {4, 3, 7, SPECIAL_ALL_ONES},
                                   [E4M3FNUZ] = {4, 3, 8, SPECIAL_MINUS_ZERO},
                                   [E5M2] = {5, 2, 15, SPECIAL_IEEE},
                                   [E5M2FNUZ] = {5, 2, 16, SPECIAL_MINUS_ZERO},
                                   [E2M1] = {2, 1, 1},
                                   [E8M0] = {8, 0, 127, SPECIAL_ALL_ONES, true}};
    return data_type > 0 && data_type < (int64_t)COUNT_OF(floats) ? floats[data_type] : (Float){0};
}

Type onnx_element_type(int64_t data_type) {
    static const Type types[] = {[UINT2] = {2},
                                 [INT2] = {2, 0, true},
                                 [UINT4] = {4},
                                 [INT4] = {4, 0, true},
                                 [DATA_TYPE(UINT8)] = {8},
                                 [DATA_TYPE(INT8)] = {8, 0, true},
                                 [DATA_TYPE(UINT16)] = {16},
                                 [DATA_TYPE(INT16)] = {16, 0, true},
                                 [DATA_TYPE(UINT32)] = {32},
                                 [DATA_TYPE(INT32)] = {32, 0, true},
                                 [DATA_TYPE(UINT64)] = {64},
                                 [DATA_TYPE(INT64)] = {64, 0, true}};
    return data_type > 0 && data_type < (int64_t)COUNT_OF(types) ? types[data_type] : (Type){0};
}

bool onnx_is_integer_type(int64_t data_type) {
    return onnx_element_type(data_type).bits || data_type == DATA_TYPE(BOOL);
}

bool onnx_is_real_type(int64_t data_type) {
    return float_of(data_type).exponent_bits;
}

int data_type_bits(int64_t data_type) {
    Float form = float_of(data_type);
    return form.exponent_bits             ? !form.is_scale + form.exponent_bits + form.fraction_bits
           : data_type == DATA_TYPE(BOOL) ? 8
                                          : onnx_element_type(data_type).bits;
}

static uint64_t sign_bit(Float form) {
    return (uint64_t)1 << (form.exponent_bits + form.fraction_bits);
}

/* The pattern of the largest finite number. */
static uint64_t largest_of(Float form) {
    return sign_bit(form) - 1 -
           (form.special == SPECIAL_IEEE ? (uint64_t)1 << form.fraction_bits
                                         : form.special == SPECIAL_ALL_ONES);
}

static double float_decode(Float form, uint64_t bits) {
    uint64_t size = bits & (sign_bit(form) - 1), one = (uint64_t)1 << form.fraction_bits;
    bool is_negative = !form.is_scale && bits & sign_bit(form);
    int exponent = (int)(size >> form.fraction_bits);
    bool is_normal = exponent || form.is_scale;
    double value = ldexp((double)((size & (one - 1)) + (is_normal ? one : 0)),
                         exponent + !is_normal - form.bias - form.fraction_bits);
    if (size > largest_of(form))
        value = form.special == SPECIAL_IEEE && size == largest_of(form) + 1 ? INFINITY : NAN;
    else if (form.special == SPECIAL_MINUS_ZERO && is_negative && !size)
        value = NAN;
    return is_negative ? -value : value;
}

double data_type_decode(int64_t data_type, uint64_t bits) {
    if (onnx_is_real_type(data_type))
        return float_decode(float_of(data_type), bits);
    int spare = 64 - data_type_bits(data_type);
    return onnx_element_type(data_type).is_signed ? (double)((int64_t)(bits << spare) >> spare)
                                                  : (double)(bits << spare >> spare);
}

/* Patterns rise with their numbers, so rounding up carries into the exponent by itself. */
static uint64_t pattern_of(Float form, double size, FloatFit fit) {
    int least = !form.is_scale - form.bias;
    int exponent = size > 0 ? max_int(ilogb(size), least) : least;
    double steps = fit.round(ldexp(size, form.fraction_bits - exponent));
    return ((uint64_t)(exponent - least) << form.fraction_bits) +
           (uint64_t)fmax(steps - form.is_scale, 0);
}

static uint64_t float_encode(Float form, double value, FloatFit fit) {
    uint64_t largest = largest_of(form), sign = signbit(value) ? sign_bit(form) : 0;
    uint64_t size = isfinite(value) ? pattern_of(form, fabs(value), fit) : UINT64_MAX;
    if (size <= largest)
        return size | (size || form.special != SPECIAL_MINUS_ZERO ? sign : 0);
    if (form.special == SPECIAL_NONE || (fit.saturates && !isnan(value)))
        return isnan(value) ? 0 : sign | largest;
    uint64_t quiet = isnan(value) && form.special == SPECIAL_IEEE;
    return sign | (largest + 1) | (quiet << form.fraction_bits >> 1);
}

uint64_t data_type_encode(int64_t data_type, double value, FloatFit fit) {
    if (onnx_is_real_type(data_type))
        return float_encode(float_of(data_type), value, fit);
    uint64_t size = (uint64_t)fmod(fabs(value), 0x1p64);
    return value < 0 ? 0 - size : size;
}
