/* The ops that can be imported. */
#include <string.h>

#include "import/onnx/ml/ml.h"
#include "import/onnx/quantizers.h"

enum { UNARY = OP_KEEPS_AXES | OP_TAKES_PLACES, WINDOW = OP_SLIDES | OP_TAKES_PADDING };
enum { SEQUENCE = OP_CONSTANT_ONLY | OP_TAKES_SEQUENCES };

/* Functions of one value have a list of their own, in activations.c. */
static const OnnxOp ops[] = {
    {"Add", onnx_arithmetic, 2, OP_KEEPS_AXES},
    {"AffineGrid", fold_affine_grid, 2, OP_CONSTANT_ONLY},
    {"And", onnx_logic, 2, OP_KEEPS_AXES},
    {"ArgMax", onnx_arg_extreme, 1},
    {"ArgMin", onnx_arg_extreme, 1},
    {"Attention", onnx_attention, 3, OP_HAS_OUTPUTS},
    {"AveragePool", onnx_pool, 1, WINDOW, fold_pool},
    {"BatchNormalization", onnx_normalization, 5, OP_KEEPS_AXES, fold_normalization},
    {"BiasGelu", onnx_bias_gelu, 1, OP_KEEPS_AXES | OP_OF_RUNTIME},
    {"BitCast", onnx_bit_cast, 1, OP_CONSTANT_ONLY},
    {"BitShift", onnx_bitwise, 2, OP_CONSTANT_ONLY},
    {"BitwiseAnd", onnx_bitwise, 2, OP_CONSTANT_ONLY},
    {"BitwiseNot", onnx_bitwise, 1, OP_CONSTANT_ONLY},
    {"BitwiseOr", onnx_bitwise, 2, OP_CONSTANT_ONLY},
    {"BitwiseXor", onnx_bitwise, 2, OP_CONSTANT_ONLY},
    {"BlackmanWindow", onnx_cosine_window, 1, OP_CONSTANT_ONLY},
    {"Cast", onnx_cast, 1, UNARY},
    {"CastLike", onnx_cast, 2, UNARY},
    {"CenterCropPad", onnx_center_crop_pad, 2, OP_KEEPS_AXES},
    {"Clip", onnx_clip, 1, UNARY},
    {"Col2Im", fold_col2im, 3, OP_CONSTANT_ONLY},
    {"Compress", onnx_compress, 2, OP_CONSTANT_ONLY},
    {"Concat", onnx_concat, 1, OP_KEEPS_AXES},
    {"ConcatFromSequence", onnx_concat_from_sequence, 1, SEQUENCE},
    {"Constant", onnx_constant},
    {"ConstantOfShape", onnx_constant_of_shape, 1, OP_CONSTANT_ONLY},
    {"Conv", onnx_conv, 2, WINDOW, fold_conv},
    {"ConvTranspose", onnx_conv_transpose, 2, OP_SLIDES, fold_conv_transpose},
    {"CumProd", onnx_cumulate, 2, OP_CONSTANT_ONLY},
    {"CumSum", onnx_cumulate, 2, OP_CONSTANT_ONLY},
    {"DFT", onnx_dft, 1, OP_CONSTANT_ONLY},
    {"DeformConv", fold_deform_conv, 3, OP_CONSTANT_ONLY},
    {"DepthToSpace", onnx_depth_to_space, 1, OP_KEEPS_AXES},
    {"Det", onnx_determinant, 1, OP_CONSTANT_ONLY},
    {"Div", onnx_arithmetic, 2, OP_KEEPS_AXES},
    {"Dropout", onnx_dropout, 1, UNARY, fold_dropout},
    {"Einsum", onnx_einsum, 1, 0, fold_einsum},
    {"Equal", onnx_compare, 2, OP_KEEPS_AXES},
    {"Expand", onnx_expand, 2, OP_KEEPS_AXES},
    {"EyeLike", onnx_eye_like, 1, OP_TAKES_PADDING | OP_TAKES_PLACES},
    {"FastGelu", onnx_bias_gelu, 1, OP_KEEPS_AXES | OP_OF_RUNTIME},
    {"Flatten", onnx_flatten, 1, OP_TAKES_PLACES},
    {"FusedConv", onnx_fused, 2, WINDOW | OP_OF_RUNTIME},
    {"FusedGemm", onnx_fused, 2, OP_TAKES_PLACES | OP_OF_RUNTIME},
    {"FusedMatMul", onnx_fused_matmul, 2, OP_TAKES_PLACES | OP_OF_RUNTIME},
    {"GRU", onnx_recurrent, 3, OP_HAS_OUTPUTS},
    {"Gather", onnx_gather, 2},
    {"GatherElements", onnx_move_anywhere, 2},
    {"GatherND", onnx_move_anywhere, 2},
    {"Gemm", onnx_gemm, 2, OP_TAKES_PLACES},
    {"GlobalAveragePool", onnx_global_pool, 1, OP_SLIDES, fold_pool},
    {"GlobalLpPool", fold_pool, 1, OP_CONSTANT_ONLY},
    {"GlobalMaxPool", onnx_global_pool, 1, OP_SLIDES, fold_pool},
    {"Greater", onnx_compare, 2, OP_KEEPS_AXES},
    {"GreaterOrEqual", onnx_compare, 2, OP_KEEPS_AXES},
    {"GridSample", fold_grid_sample, 2, OP_CONSTANT_ONLY},
    {"GroupNormalization", onnx_group_norm, 3, OP_KEEPS_AXES},
    {"HammingWindow", onnx_cosine_window, 1, OP_CONSTANT_ONLY},
    {"HannWindow", onnx_cosine_window, 1, OP_CONSTANT_ONLY},
    {"Hardmax", onnx_hardmax, 1, OP_CONSTANT_ONLY},
    {"Identity", onnx_identity, 1, UNARY | OP_TAKES_PADDING | OP_TAKES_SEQUENCES},
    {"If", onnx_if, 1, OP_HAS_OUTPUTS | OP_KEEPS_AXES | OP_TAKES_SEQUENCES},
    {"InstanceNormalization", onnx_group_norm, 3, OP_KEEPS_AXES},
    {"IsInf", onnx_is_finite, 1},
    {"IsNaN", onnx_is_finite, 1},
    {"LRN", onnx_local_response_norm, 1, OP_KEEPS_AXES},
    {"LSTM", onnx_recurrent, 3, OP_HAS_OUTPUTS},
    {"LayerNormalization", onnx_layer_norm, 2, OP_HAS_OUTPUTS | OP_OF_RUNTIME},
    {"Less", onnx_compare, 2, OP_KEEPS_AXES},
    {"LessOrEqual", onnx_compare, 2, OP_KEEPS_AXES},
    {"LogSoftmax", onnx_log_softmax, 1, OP_KEEPS_AXES},
    {"Loop", onnx_loop, 0, OP_TAKES_SEQUENCES | OP_HAS_OUTPUTS},
    {"LpNormalization", onnx_lp_norm, 1, OP_KEEPS_AXES},
    {"LpPool", fold_pool, 1, OP_CONSTANT_ONLY},
    {"MatMul", onnx_matmul, 2, OP_TAKES_PLACES},
    {"Max", onnx_arithmetic, 1, OP_KEEPS_AXES},
    {"MaxPool", onnx_pool, 1, WINDOW, fold_pool},
    {"MaxRoiPool", fold_max_roi_pool, 2, OP_CONSTANT_ONLY},
    {"MaxUnpool", fold_max_unpool, 2, OP_CONSTANT_ONLY},
    {"Mean", onnx_arithmetic, 1, OP_KEEPS_AXES},
    {"MeanVarianceNormalization", onnx_mvn, 1, OP_KEEPS_AXES},
    {"MelWeightMatrix", onnx_mel_weights, 5, OP_CONSTANT_ONLY},
    {"Min", onnx_arithmetic, 1, OP_KEEPS_AXES},
    {"Mod", onnx_mod, 2, OP_CONSTANT_ONLY},
    {"Mul", onnx_arithmetic, 2, OP_KEEPS_AXES},
    {"Neg", onnx_neg, 1, OP_KEEPS_AXES},
    {"NegativeLogLikelihoodLoss", fold_loss, 2, OP_CONSTANT_ONLY},
    {"NonMaxSuppression", fold_non_max_suppression, 2, OP_CONSTANT_ONLY},
    {"NonZero", onnx_non_zero, 1, OP_CONSTANT_ONLY},
    {"Not", onnx_logic, 1, OP_KEEPS_AXES},
    {"OneHot", onnx_one_hot, 3, OP_CONSTANT_ONLY},
    {"Optional", onnx_optional, 0, OP_TAKES_SEQUENCES},
    {"OptionalGetElement", onnx_optional_element, 1, OP_TAKES_SEQUENCES},
    {"OptionalHasElement", onnx_optional_element, 0, OP_TAKES_SEQUENCES},
    {"Or", onnx_logic, 2, OP_KEEPS_AXES},
    {"PRelu", onnx_prelu, 2, OP_KEEPS_AXES},
    {"Pad", onnx_pad, 1, OP_KEEPS_AXES},
    {"Pow", onnx_pow, 2, OP_KEEPS_AXES},
    {"RMSNormalization", onnx_layer_norm, 2, OP_HAS_OUTPUTS | OP_OF_RUNTIME},
    {"RNN", onnx_recurrent, 3, OP_HAS_OUTPUTS},
    {"Range", onnx_range, 3, OP_CONSTANT_ONLY},
    {"ReduceL1", onnx_reduce, 1},
    {"ReduceL2", onnx_reduce, 1},
    {"ReduceLogSum", onnx_reduce, 1},
    {"ReduceLogSumExp", onnx_reduce, 1},
    {"ReduceMax", onnx_reduce, 1},
    {"ReduceMean", onnx_reduce, 1},
    {"ReduceMin", onnx_reduce, 1},
    {"ReduceProd", onnx_reduce_prod, 1, OP_CONSTANT_ONLY},
    {"ReduceSum", onnx_reduce, 1},
    {"ReduceSumSquare", onnx_reduce, 1},
    {"RegexFullMatch", fold_regex_full_match, 1, OP_CONSTANT_ONLY},
    {"Reshape", onnx_reshape, 1, OP_TAKES_PLACES},
    {"Resize", onnx_resize, 1, OP_KEEPS_AXES, fold_resize},
    {"ReverseSequence", onnx_reverse_sequence, 2, OP_CONSTANT_ONLY},
    {"RoiAlign", fold_roi_align, 3, OP_CONSTANT_ONLY},
    {"RotaryEmbedding", onnx_rotary_embedding, 3},
    {"STFT", onnx_stft, 2, OP_CONSTANT_ONLY},
    {"Scan", onnx_scan, 0, OP_HAS_OUTPUTS},
    {"Scatter", onnx_move_anywhere, 3},
    {"ScatterElements", onnx_move_anywhere, 3},
    {"ScatterND", onnx_move_anywhere, 3},
    {"SequenceAt", onnx_sequence_at, 2, SEQUENCE},
    {"SequenceConstruct", onnx_sequence_construct, 1, OP_CONSTANT_ONLY},
    {"SequenceEmpty", onnx_sequence_construct, 0, OP_CONSTANT_ONLY},
    {"SequenceErase", onnx_sequence_edit, 1, SEQUENCE},
    {"SequenceInsert", onnx_sequence_edit, 2, SEQUENCE},
    {"SequenceLength", onnx_sequence_length, 1, SEQUENCE},
    {"SequenceMap", onnx_sequence_map, 1, SEQUENCE | OP_HAS_OUTPUTS},
    {"Shape", onnx_shape, 1, OP_TAKES_PADDING | OP_TAKES_PLACES},
    {"SimplifiedLayerNormalization", onnx_layer_norm, 2, OP_HAS_OUTPUTS | OP_OF_RUNTIME},
    {"Size", onnx_size, 1, OP_TAKES_PADDING | OP_TAKES_PLACES},
    {"SkipLayerNormalization", onnx_skip_layer_norm, 3, OP_HAS_OUTPUTS | OP_OF_RUNTIME},
    {"SkipSimplifiedLayerNormalization", onnx_skip_layer_norm, 3, OP_HAS_OUTPUTS | OP_OF_RUNTIME},
    {"Slice", onnx_slice, 1, OP_KEEPS_AXES},
    {"Softmax", onnx_softmax, 1, OP_KEEPS_AXES},
    {"SoftmaxCrossEntropyLoss", fold_loss, 2, OP_CONSTANT_ONLY | OP_HAS_OUTPUTS},
    {"SpaceToDepth", onnx_space_to_depth, 1, OP_KEEPS_AXES},
    {"Split", onnx_split, 1, OP_KEEPS_AXES | OP_HAS_OUTPUTS},
    {"SplitToSequence", onnx_split_to_sequence, 1, OP_CONSTANT_ONLY},
    {"Squeeze", onnx_squeeze, 1, OP_TAKES_PLACES},
    {"StringConcat", fold_string_concat, 2, OP_CONSTANT_ONLY},
    {"StringNormalizer", fold_string_normalizer, 1, OP_CONSTANT_ONLY},
    {"StringSplit", fold_string_split, 1, OP_CONSTANT_ONLY | OP_HAS_OUTPUTS},
    {"Sub", onnx_arithmetic, 2, OP_KEEPS_AXES},
    {"Sum", onnx_arithmetic, 1, OP_KEEPS_AXES},
    {"TensorScatter", onnx_tensor_scatter, 2, OP_CONSTANT_ONLY},
    {"TfIdfVectorizer", fold_tf_idf, 1, OP_CONSTANT_ONLY},
    {"Tile", onnx_tile, 2, OP_KEEPS_AXES},
    {"TopK", onnx_top_one, 1, OP_HAS_OUTPUTS},
    {"Transpose", onnx_transpose, 1, OP_TAKES_PADDING},
    {"Trilu", onnx_trilu, 1, OP_OF_RUNTIME},
    {"Unique", onnx_unique, 1, OP_CONSTANT_ONLY | OP_HAS_OUTPUTS},
    {"Unsqueeze", onnx_unsqueeze, 1, OP_TAKES_PLACES},
    {"Upsample", onnx_resize, 1, OP_KEEPS_AXES, fold_resize},
    {"Where", onnx_where, 3, OP_KEEPS_AXES},
    {"Xor", onnx_logic, 2, OP_KEEPS_AXES},
};

enum { OF_ONNX = OP_QUANTIZES | OP_OF_RUNTIME, OF_QONNX = OP_QUANTIZES | OP_OF_QONNX };

static const OnnxOp quantized_ops[] = {
    {"BipolarQuant", qonnx_bipolar_quant, 2, OF_QONNX | OP_KEEPS_AXES},
    {"ConvInteger", onnx_integer_layer, 2, OF_ONNX | OP_SLIDES},
    {"DequantizeLinear", onnx_dequantize, 2, OF_ONNX | OP_KEEPS_AXES},
    {"DynamicQuantizeLinear", onnx_dynamic_quantize, 1, OF_ONNX | OP_KEEPS_AXES | OP_HAS_OUTPUTS},
    {"DynamicQuantizeMatMul", onnx_dynamic_matmul, 3, OF_ONNX},
    {"IntQuant", qonnx_quant, 4, OF_QONNX | OP_KEEPS_AXES},
    {"MatMulInteger", onnx_integer_layer, 2, OF_ONNX},
    {"MatMulIntegerToFloat", onnx_matmul_to_float, 4, OF_ONNX},
    {"MaxPoolNHWC", qonnx_channels_last, 1, OP_OF_QONNX | OP_SLIDES_LAST},
    {"MultiThreshold", qonnx_multi_threshold, 2, OF_QONNX | OP_KEEPS_AXES},
    {"QGemm", onnx_qgemm, 2, OF_ONNX},
    {"QLinearAdd", onnx_qlinear, 2, OF_ONNX | OP_KEEPS_AXES},
    {"QLinearAveragePool", onnx_qlinear, 2, OF_ONNX | OP_SLIDES},
    {"QLinearConcat", onnx_qlinear_concat, 5, OF_ONNX | OP_KEEPS_AXES},
    {"QLinearConv", onnx_qlinear_layer, 2, OF_ONNX | OP_SLIDES},
    {"QLinearGlobalAveragePool", onnx_qlinear, 2, OF_ONNX | OP_SLIDES},
    {"QLinearLeakyRelu", onnx_qlinear, 2, OF_ONNX | OP_KEEPS_AXES},
    {"QLinearMatMul", onnx_qlinear_layer, 2, OF_ONNX},
    {"QLinearMul", onnx_qlinear, 2, OF_ONNX | OP_KEEPS_AXES},
    {"QLinearSigmoid", onnx_qlinear, 2, OF_ONNX | OP_KEEPS_AXES},
    {"QLinearSoftmax", onnx_qlinear, 2, OF_ONNX | OP_KEEPS_AXES},
    {"Quant", qonnx_quant, 4, OF_QONNX | OP_KEEPS_AXES},
    {"QuantizeLinear", onnx_quantize, 2, OF_ONNX | OP_KEEPS_AXES},
    {"Trunc", qonnx_trunc, 5, OF_QONNX | OP_KEEPS_AXES},
    {"XnorPopcountMatMul", qonnx_xnor_matmul, 2, OF_QONNX},
};

/* Those of a domain that ends in "channels_last". */
static const OnnxOp channels_last_ops[] = {
    {"BatchNormalization", qonnx_channels_last, 5, OP_KEEPS_AXES},
    {"Conv", qonnx_channels_last, 2, OP_SLIDES_LAST | OP_TAKES_PADDING},
    {"MaxPool", qonnx_channels_last, 1, OP_SLIDES_LAST | OP_TAKES_PADDING},
};

/* Of ai.onnx.ml. The keys of ZipMap only name the columns, so its maps stay rows. */
static const OnnxOp ml_ops[] = {
    {"ArrayFeatureExtractor", ml_array_feature_extractor, 2},
    {"Binarizer", ml_binarizer, 1},
    {"CategoryMapper", ml_category_mapper, 1, OP_CONSTANT_ONLY},
    {"FeatureVectorizer", ml_feature_vectorizer, 1},
    {"Imputer", ml_imputer, 1},
    {"LabelEncoder", ml_label_encoder, 1, OP_CONSTANT_ONLY},
    {"LinearClassifier", ml_linear_classifier, 1, OP_HAS_OUTPUTS},
    {"LinearRegressor", ml_linear_regressor, 1},
    {"Normalizer", ml_normalizer, 1},
    {"OneHotEncoder", ml_one_hot_encoder, 1, OP_CONSTANT_ONLY},
    {"SVMClassifier", ml_svm_classifier, 1, OP_HAS_OUTPUTS},
    {"SVMRegressor", ml_svm_regressor, 1},
    {"Scaler", ml_scaler, 1},
    {"TreeEnsemble", ml_tree_ensemble, 1, OP_CONSTANT_ONLY},
    {"TreeEnsembleClassifier", ml_tree_classifier, 1, OP_CONSTANT_ONLY | OP_HAS_OUTPUTS},
    {"TreeEnsembleRegressor", ml_tree_regressor, 1, OP_CONSTANT_ONLY},
    {"ZipMap", onnx_identity, 1},
};

static const OnnxOp *find_among(const OnnxOp *table, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(table[i].name, name) == 0)
            return &table[i];
    return NULL;
}

bool onnx_is_standard(const char *domain) {
    return !domain || !domain[0] || strcmp(domain, "ai.onnx") == 0;
}

const OnnxOp *onnx_find_op(const Onnx__NodeProto *node) {
    bool is_standard = onnx_is_standard(node->domain);
    if (!node->op_type)
        return NULL;
    const OnnxOp *op = find_among(quantized_ops, COUNT_OF(quantized_ops), node->op_type);
    if (op && op->flags & OP_OF_QONNX)
        return op;
    if (!is_standard && strstr(node->domain, "channels_last"))
        return find_among(channels_last_ops, COUNT_OF(channels_last_ops), node->op_type);
    if (!is_standard && strcmp(node->domain, "ai.onnx.ml") == 0)
        return find_among(ml_ops, COUNT_OF(ml_ops), node->op_type);
    if (!is_standard && strcmp(node->domain, "com.microsoft") != 0)
        return NULL;
    op = op ? op : find_among(ops, COUNT_OF(ops), node->op_type);
    return !op                                        ? onnx_find_function(node->op_type)
           : is_standard || op->flags & OP_OF_RUNTIME ? op
                                                      : NULL;
}
