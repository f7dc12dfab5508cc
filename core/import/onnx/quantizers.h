/* Quantizers are built as ordinary arithmetic around one `rescale` or `threshold`, in real numbers.
 * Once the whole graph stands, rewrite/streamline/ takes the scales out of it. */
#ifndef QORD_IMPORT_ONNX_QUANTIZERS_H
#define QORD_IMPORT_ONNX_QUANTIZERS_H

#include "base/round_mode.h"
#include "import/onnx/values.h"

/* Wider whole numbers are sums or indices, and not a quantizer's. */
enum { MOST_QUANTIZED_BITS = 16 };

/* quantizers.c. Each takes streams and constants alike. */

/* The whole numbers that many bits hold. */
Range range_of_bits(int bits, bool is_signed);
/* x / scale + zero. On constants, in single precision, as the model rounds its weights. */
const Tensor *tensor_in_steps(Import *import, const Tensor *x, const Tensor *scale,
                              const Tensor *zero);
/* (x - zero) * scale. Either may be NULL, for none. */
const Tensor *tensor_dequantized(Import *import, const Tensor *x, const Tensor *scale,
                                 const Tensor *zero);
const Tensor *tensor_rounded(Import *import, const Tensor *x, RoundMode mode, Range bounds);
/* 1 where x is at least 0, and else 0. */
const Tensor *tensor_not_negative(Import *import, const Tensor *x);
/* An input whose numbers the model says are whole, by its element type or as QONNX does. */
const Tensor *onnx_whole_input(Import *import, const Symbol *symbol, const Tensor *x);
/* The node in hand, as a standard op of these inputs. It keeps its attributes. */
const Tensor *onnx_translate_as(Import *import, const char *op, const Tensor **inputs,
                                size_t count);

/* qlinear.c: ONNX's own forms, and onnxruntime's. */
Translate onnx_quantize, onnx_dequantize, onnx_dynamic_quantize;
Translate onnx_qlinear_layer, onnx_integer_layer, onnx_qgemm, onnx_qlinear, onnx_qlinear_concat;
Translate onnx_matmul_to_float, onnx_dynamic_matmul;

/* qonnx.c: QONNX and FINN. */
Translate qonnx_quant, qonnx_bipolar_quant, qonnx_trunc, qonnx_multi_threshold, qonnx_xnor_matmul;
Translate qonnx_channels_last, onnx_top_one;
/* As onnx_translate_as, where x, a Conv's weights and the result are channels-last. */
const Tensor *onnx_translate_channels_last(Import *import, const char *op, const Tensor **inputs,
                                           size_t count);

#endif
