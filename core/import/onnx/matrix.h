/* Products of matrices, which several ops are made of. */
#ifndef QORD_IMPORT_ONNX_MATRIX_H
#define QORD_IMPORT_ONNX_MATRIX_H

#include "import/onnx/onnx.h"

/* Flattens all axes but the first. A vector becomes one row. */
const Tensor *tensor_as_matrix(Import *import, const Tensor *tensor);
/* As MatMul. */
const Tensor *tensor_product(Import *import, const Tensor *a, const Tensor *b);
/* The same, by a `matmul` node. Their inner lengths match, and b has two axes or more. */
const Tensor *tensor_stacked_product(Import *import, const Tensor *a, const Tensor *b);

#endif
