/* ONNX's types of element, and the way between their bits and numbers. */
#ifndef QORD_IMPORT_ONNX_DATA_TYPES_H
#define QORD_IMPORT_ONNX_DATA_TYPES_H

#include <onnx.pb-c.h>

#include "base/type.h"

#define DATA_TYPE(name) ONNX__TENSOR_PROTO__DATA_TYPE__##name

/* Of whole numbers. It has no bits for any other data type, such as BOOL. */
Type onnx_element_type(int64_t data_type);
bool onnx_is_integer_type(int64_t data_type);
bool onnx_is_real_type(int64_t data_type);
/* As stored. 0 for a type that is not one number. */
int data_type_bits(int64_t data_type);

/* Bits above the type's own are ignored. */
double data_type_decode(int64_t data_type, uint64_t bits);

/* How a number that a float cannot hold becomes one that it can. */
typedef struct {
    double (*round)(double steps);
    bool saturates; /* past the largest; otherwise that is infinity or NaN, if it has either */
} FloatFit;

/* A whole number wraps, and must be finite. */
uint64_t data_type_encode(int64_t data_type, double value, FloatFit fit);

#endif
