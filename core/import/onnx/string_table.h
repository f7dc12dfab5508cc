/* A constant of strings holds a number for each, and equal strings have one number. So the ops that
 * move or compare numbers serve strings too. The empty string is 0, which is what they pad with. */
#ifndef QORD_IMPORT_ONNX_STRING_TABLE_H
#define QORD_IMPORT_ONNX_STRING_TABLE_H

#include "import/onnx/onnx.h"

static inline bool tensor_has_strings(const Tensor *tensor) {
    return tensor && tensor->data_type == DATA_TYPE(STRING);
}

double string_number(Import *import, const char *bytes, size_t length);
const char *string_of(const Import *import, double number);
const Tensor *tensor_of_string_numbers(Import *import, Shape shape, const double *numbers);
const Tensor *tensor_of_strings(Import *import, Shape shape, const ProtobufCBinaryData *strings);
/* As Cast. */
const Tensor *tensor_printed(Import *import, const Tensor *numbers);
const Tensor *tensor_parsed(Import *import, const Tensor *strings);

#endif
