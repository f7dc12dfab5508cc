"""ONNX's own cases for every op that is supported. Each is right, or is refused and listed here."""

import re
import unittest
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from onnx_models import Refused, check, imported, node

DATA = Path("/usr/share/libonnx-testdata/data")
STREAM_OPS = set("""Add AveragePool BatchNormalization Clip Concat Conv Div Dropout Flatten Gemm
    GlobalAveragePool GlobalMaxPool Identity MatMul MaxPool Mul Neg Pad ReduceMean Relu Reshape
    Sigmoid Softmax Squeeze Sub Sum Tanh Transpose Unsqueeze""".split())
STREAM_OPS |= set("""ConvTranspose DepthToSpace Einsum Expand Gather GatherElements GatherND Resize
    Slice SpaceToDepth Split Tile Upsample""".split())
STREAM_OPS |= set("""Abs Acos Acosh And ArgMax ArgMin Asin Asinh Atan Atanh Ceil Celu Cos Cosh Elu
    Equal Erf Exp Floor Greater GreaterOrEqual HardSigmoid HardSwish InstanceNormalization
    LayerNormalization LeakyRelu Less LessOrEqual Log LogSoftmax Max Mean MeanVarianceNormalization
    Min Not Or Pow PRelu Reciprocal ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax
    ReduceMin ReduceSum ReduceSumSquare Round Selu Shrink Sign Sin Sinh Softplus Softsign Sqrt Tan
    ThresholdedRelu Trilu Where Xor""".split())
QUANTIZED_OPS = set("""ConvInteger DequantizeLinear DynamicQuantizeLinear MatMulInteger QLinearConv
    QLinearMatMul QuantizeLinear""".split())
STREAM_OPS |= QUANTIZED_OPS
STREAM_OPS |= {"GRU", "LSTM", "LRN", "RNN", "Scan"}
CONSTANT_ONLY = set("""CumSum Mod NonZero OneHot Range ReduceProd Scatter
    ScatterElements ScatterND TopK""".split())
CONSTANT_ONLY |= set("""BitShift ConcatFromSequence Loop SequenceAt SequenceConstruct SequenceEmpty
    SequenceErase SequenceInsert SequenceLength SplitToSequence""".split())
CONSTANT_ONLY |= set("""BlackmanWindow Compress Det DFT HammingWindow HannWindow Hardmax
    MelWeightMatrix ReverseSequence STFT Unique""".split())
CONSTANT_ONLY |= set("""GridSample MaxUnpool NegativeLogLikelihoodLoss NonMaxSuppression RoiAlign
    SoftmaxCrossEntropyLoss StringNormalizer TfIdfVectorizer""".split())
CONSTANT_OPS = CONSTANT_ONLY | set("""Cast CastLike Constant ConstantOfShape EyeLike If IsInf IsNaN
    Shape Size""".split())
# Constants take another way through these than streams do.
FOLDED_APART = set("""AveragePool Conv ConvTranspose Dropout Einsum GlobalAveragePool GlobalMaxPool
    MaxPool Resize Upsample""".split())
# Their data has NaNs or numbers near 1e200, which no fixed-point type holds.
UNUSABLE = re.compile(r"cast.*BFLOAT16_to|operator_add(_broadcast|_size1_(right|singleton)|const)"
                      # Or it is sequences, or empty.
                      r"|if_(opt|seq)|tri[lu]_zero")
# The words of each refusal, and the cases that get it.
REFUSED = {
    "only 1-D and 2-D windows": """averagepool_3d_default maxpool_3d_default AvgPool3d
        convtranspose_3d AvgPool3d_stride AvgPool3d_stride1_pad0_gpu_input Conv3d Conv3d_dilated
        Conv3d_dilated_strided Conv3d_groups Conv3d_no_bias Conv3d_stride Conv3d_stride_padding
        MaxPool3d MaxPool3d_stride MaxPool3d_stride_padding""",
    "only its first output": """dropout_default_mask dropout_default_mask_ratio
        maxpool_with_argmax_2d_precomputed_pads maxpool_with_argmax_2d_precomputed_strides
        training_dropout_zero_ratio_mask batchnorm_epsilon_training_mode
        batchnorm_example_training_mode""",
    "its first output is supported": "training_dropout_mask training_dropout_default_mask",
    "no letter twice": "einsum_batch_diagonal",
    "in two terms or more": "einsum_sum",
    '"cubic"': """resize_downsample_scales_cubic resize_downsample_scales_cubic_align_corners
        resize_downsample_scales_cubic_A_n0p5_exclude_outside resize_downsample_sizes_cubic
        resize_upsample_scales_cubic resize_upsample_scales_cubic_A_n0p5_exclude_outside
        resize_upsample_scales_cubic_align_corners resize_upsample_scales_cubic_asymmetric
        resize_upsample_sizes_cubic""",
    '"tf_crop_and_resize"': "resize_tf_crop_and_resize",
    "must add up to": "split_zero_size_splits",
    "`indices` must be a constant": "Embedding Embedding_sparse",
    "holds nan": """cast_FLOAT_to_BFLOAT16 castlike_FLOAT_to_BFLOAT16_expanded cast_STRING_to_FLOAT
        castlike_STRING_to_FLOAT castlike_STRING_to_FLOAT_expanded""",
    # Its second input is stored as UINT16.
    "nan is not a whole number": "castlike_FLOAT_to_BFLOAT16",
    "one constant number": """pow pow_bcast_array pow_example pow_types_float pow_types_int
        pow_types_float32_int32 pow_types_float32_int64 pow_types_float32_uint32 operator_pow
        pow_types_float32_uint64 pow_types_int32_float32 pow_types_int32_int32
        pow_types_int64_float32 pow_types_int64_int64""",
    "is empty": "constantofshape_int_shape_zero slice_start_out_of_bounds",
    "only divide real": "div_uint8",
    "a tensor of numbers": """identity_opt identity_sequence loop13_seq loop16_seq_none
        sequence_insert_at_back sequence_insert_at_front sequence_map_add_2_sequences_expanded
        sequence_map_add_1_sequence_1_tensor_expanded sequence_map_extract_shapes_expanded
        sequence_map_identity_1_sequence_1_tensor_expanded sequence_map_identity_1_sequence_expanded
        sequence_map_identity_2_sequences_expanded""",
    "cannot be dilated": """maxpool_2d_dilations MaxPool1d_stride_padding_dilation
        MaxPool2d_stride_padding_dilation""",
    "cannot be reshaped": "reshape_allowzero_reordered",
    "training mode": "training_dropout training_dropout_default",
}
# Of those, the ones that constants do not get.
ONLY_ON_STREAMS = {"only 1-D and 2-D windows", "only its first output", "no letter twice",
                   "in two terms or more", '"cubic"', '"tf_crop_and_resize"', "cannot be dilated",
                   "`indices` must be a constant"}
AS_ONNXRUNTIME = {
    # The cases align the corners of a result 2.4 or 3.2 wide, and not those of the 2 or 3 it has.
    "test_resize_downsample_scales_linear_align_corners": [1, 4],
    "test_resize_downsample_scales_cubic_align_corners": [1, 2.5, 4, 7, 8.5, 10, 13, 14.5, 16],
    # The case counts the indices within 4 by 4, and not within its `output_shape`.
    "test_maxunpool_export_with_output_shape": np.bincount([5, 7, 13, 15], [5, 6, 7, 8], 25)}
# Their -2.5 is just 127.5 steps, by a scale that hardware works out in fixed point.
TIES_AT_RUN_TIME = {"dynamicquantizelinear", "dynamicquantizelinear_expanded"}


def tensors(folder, kind):
    return [numpy_helper.to_array(onnx.load_tensor(str(path)))
            for path in sorted(folder.glob(f"test_data_set_0/{kind}_*.pb"))]


def run_case(proto, folder, on_constants=False):
    graph = proto.graph
    weights = {tensor.name for tensor in graph.initializer}
    ports = [port for port in graph.input if port.name not in weights]
    if not all(port.type.HasField("tensor_type") for port in ports):
        imported(proto)
    given = dict(zip((port.name for port in ports), tensors(folder, "input")))
    outputs = {port.name: [value] for port, value in zip(graph.output, tensors(folder, "output"))}
    if folder.name in AS_ONNXRUNTIME:
        outputs = {graph.output[0].name: [AS_ONNXRUNTIME[folder.name]]}
    if "FLOAT_to_STRING" in folder.name:
        # The cases have numpy's digits, and onnxruntime writes eight.
        texts = np.char.upper(np.char.mod("%.8g", next(iter(given.values()))))
        outputs = {graph.output[0].name: [np.char.replace(texts, "NAN", "NaN").astype(object)]}
    ops = {each.op_type for each in graph.node}
    is_constant = on_constants or ops <= CONSTANT_OPS or ops & CONSTANT_ONLY
    for name in list(given)[0 if is_constant else 1:]:
        graph.initializer.append(numpy_helper.from_array(given.pop(name), name))
    if is_constant:
        # A graph needs an input, so the constant is added to a zero.
        for port in graph.output:
            wanted = np.asarray(outputs[port.name][0])
            if wanted.dtype == object:
                graph.initializer.append(numpy_helper.from_array(wanted, f"{port.name}?"))
                graph.node.append(node("Equal", f"{port.name} {port.name}?", f"{port.name}="))
                del outputs[port.name]
                port.name += "="
                outputs[port.name] = [np.ones(wanted.shape)]
            graph.node.append(node("Add", f"zero {port.name}", f"{port.name}+0"))
            outputs[f"{port.name}+0"] = outputs.pop(port.name)
            port.name += "+0"
        graph.input.append(onnx.helper.make_tensor_value_info("zero", onnx.TensorProto.FLOAT, []))
        given["zero"] = np.zeros(())
    inputs = {name: [value] for name, value in given.items()}
    if not on_constants and any("Conv" in op or "Pool" in op for op in ops):
        # Two images of a large batch are enough.
        inputs, outputs = ({name: frames[0][:2] for name, frames in side.items()}
                           for side in (inputs, outputs))
    # A cast to a narrower float keeps the digits that it had.
    tolerance = 1e-3 if "to_FLOAT16" in folder.name else 1e-4
    if ops == {"Sqrt"}:  # of a negative number, which qord takes as 0
        outputs = {name: np.nan_to_num(frames) for name, frames in outputs.items()}
    # A table cannot follow a pole away from 0.
    check(imported(proto), inputs, outputs, 0.1 if ops == {"Tan"} else tolerance,
          0.999 if ops == {"Atanh"} else None)


@unittest.skipUnless(DATA.is_dir(), "libonnx-testdata is not installed")
class Cases(unittest.TestCase):
    def test_each_is_right_or_refused(self):
        reasons = {name: words for words, names in REFUSED.items() for name in names.split()}
        right = set()
        for suite in "node", "pytorch-converted", "pytorch-operator", "simple":
            for path in sorted((DATA / suite).glob("*/model.onnx")):
                proto, name = onnx.load(str(path)), path.parent.name[len("test_"):]
                ops = {each.op_type for each in proto.graph.node}
                if ops <= STREAM_OPS | CONSTANT_OPS and not UNUSABLE.match(name):
                    with self.subTest(name):
                        if (ops & QUANTIZED_OPS or reasons.get(name) in ONLY_ON_STREAMS
                                or name not in reasons and ops & FOLDED_APART):
                            run_case(onnx.load(str(path)), path.parent, on_constants=True)
                        if name in reasons:
                            with self.assertRaisesRegex(Refused, re.escape(reasons[name])):
                                run_case(proto, path.parent)
                        elif name not in TIES_AT_RUN_TIME:
                            run_case(proto, path.parent)
                            right |= ops
        self.assertEqual(right, STREAM_OPS | CONSTANT_OPS)
