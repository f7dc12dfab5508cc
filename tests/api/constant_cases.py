"""Nodes on constants for which Debian's ONNX has no cases, each with its result by numpy."""

import numpy as np
from onnx import TensorProto, helper

from onnx_models import conv, model, node, pad, windows

chance = np.random.default_rng(5)
IMAGE = chance.uniform(-1, 1, (2, 2, 4, 6)).astype(np.float32)


def plus_input(nodes, weights, opset=18):
    return model([*nodes, node("Add", "x c", "y")], {"x": []}, weights, opset=opset)


def body(nodes, inputs, outputs):
    return helper.make_graph(nodes, "body", *(
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names.split()]
        for names in (inputs, outputs)))


def case(op, inputs, wanted, **attributes):
    names = [f"in{i}" if value is not None else "" for i, value in enumerate(inputs)]
    return op, plus_input([helper.make_node(op, names, ["c"], **attributes)],
                          {name: value for name, value in zip(names, inputs) if name}, 22), wanted


def layers():
    yield case("LpPool", [IMAGE], (abs(windows(IMAGE, (2, 3), 2)) ** 3).sum((4, 5)) ** (1 / 3),
               kernel_shape=[2, 3], strides=[2, 2], p=3)
    yield case("GlobalLpPool", [IMAGE], np.linalg.norm(IMAGE, axis=(2, 3)))
    yield case("AveragePool", [IMAGE], windows(IMAGE, (3, 3), 1)[..., ::2, ::2].mean((4, 5)),
               kernel_shape=[2, 2], dilations=[2, 2])
    # Every tap reads half a pixel further down, at twice the weight.
    w, below = chance.uniform(-1, 1, (3, 2, 2, 2)), pad(IMAGE, (0, 0, 1, 0))[:, :, 1:]
    offsets = np.tile(np.reshape([0.5, 0], (2, 1, 1)), (2, 4, 3, 5))
    yield case("DeformConv", [IMAGE, w, offsets, None, np.full((2, 4, 3, 5), 2.0)],
               conv(IMAGE + below, w))
    blocks = windows(IMAGE, (2, 2), 1).transpose(0, 1, 4, 5, 2, 3).reshape(2, 8, 15)
    yield case("Col2Im", [blocks, [4, 6], [2, 2]],
               IMAGE * np.outer([1, 2, 2, 1], [1, 2, 2, 2, 2, 1]))
    yield case("MaxRoiPool", [IMAGE, np.float32([[1, 2, 0, 8, 6]])],
               windows(IMAGE[1:, :, :, 1:5], (2, 2), 2).max((4, 5)), pooled_shape=[2, 2],
               spatial_scale=0.5)


def samplings():
    for aligns in 0, 1:
        nodes = [node("AffineGrid", "flip size", "grid", align_corners=aligns),
                 node("GridSample", "image grid", "c", align_corners=aligns)]
        yield "AffineGrid", plus_input(nodes, {
            "flip": np.float32([[[-1, 0, 0], [0, 1, 0]], [[1, 0, 0], [0, -1, 0]]]),
            "size": IMAGE.shape, "image": IMAGE}), [IMAGE[0, :, :, ::-1], IMAGE[1, :, ::-1]]
    wide = np.pad(IMAGE, [(0, 0)] * 3 + [(1, 1)], "edge")
    yield case("Resize", [IMAGE, None, None, [2, 2, 4, 3]],
               windows(wide, (1, 4), 1)[..., ::2, 0, :] @ [1, 3, 3, 1] / 8, mode="linear",
               antialias=1)


def arithmetic():
    matrix = IMAGE[0, 0]
    yield case("CumProd", [matrix, 1], np.cumprod(matrix, 1))
    yield case("CumProd", [[2.0, 3, 5], 0], [15, 5, 1], exclusive=1, reverse=1)
    for equation, operands in (("...ii", [IMAGE[..., :4]]),
                               ("ij,kj,k->i", [matrix, IMAGE[1, 0], matrix[:, 0]])):
        yield case("Einsum", operands, np.einsum(equation, *operands), equation=equation)
    yield case("ReduceSum", [np.zeros((2, 0)), [1]], [0, 0])
    yield case("Gemm", [np.zeros((2, 0)), np.zeros((0, 2)), [2.0, 3]], [[2, 3], [2, 3]])
    for op in "Abs", "Relu", "Softmax", "LogSoftmax", "LpNormalization":
        yield f"{op} of nothing", plus_input(
            [node(op, "none", "a"), node("Concat", "a row", "c", axis=0)],
            {"none": np.zeros((0, 2)), "row": [[2.0, 3]]}), [2, 3]
    for length in 6, 7:
        yield case("DFT", [IMAGE[0, :, :, :2], length, 1],
                   np.fft.irfft(IMAGE[0, :, :, 0] + 1j * IMAGE[0, :, :, 1], length),
                   inverse=1, onesided=1)
    numbers, scales = np.int8([[1, 2, 3, 4, 5]]), np.float32([[0.5, 2, 3]])
    yield case("DequantizeLinear", [numbers, scales], [0.5, 1, 6, 8, 15], block_size=2)
    yield case("TensorScatter", [np.zeros((2, 3, 1)), [[[1.0], [2]], [[3], [4]]], [0, 2]],
               [[1, 2, 0], [4, 0, 3]], mode="circular")


def containers():
    weights = {"a": IMAGE[0], "b": IMAGE[1], "two": np.float32(2)}
    each = body([node("Mul", "item gain", "m"), node("Add", "m b", "r")], "item gain", "r")
    yield "SequenceMap", plus_input(
        [node("SequenceConstruct", "a b", "s"), node("SequenceMap", "s two", "t", body=each),
         node("ConcatFromSequence", "t", "c", axis=0)], weights), 2 * IMAGE + IMAGE[1]
    yield "Optional", plus_input(
        [node("Optional", "a", "some"), node("Optional", "", "none"),
         node("OptionalGetElement", "some", "value"), node("OptionalHasElement", "some", "yes"),
         node("OptionalHasElement", "none", "no"), node("Where", "no b value", "first"),
         node("Where", "yes first b", "c")], weights), IMAGE[0]


def strings():
    """`a` and `b` are strings. Those that result are read as numbers, or are compared."""
    def chain(name, nodes, wanted, **weights):
        texts = {key: np.array(weights[key], object) for key in ("a", "b") if key in weights}
        return name, plus_input(nodes, {**weights, **texts}, 22), wanted

    number = node("Cast", "s", "c", to=TensorProto.FLOAT)
    yield chain("StringConcat", [node("StringConcat", "a b", "s"), number],
                [[15, 1.25], [-25, -2.25]], a=[["1"], ["-2"]], b=["5", ".25"])
    yield chain("StringSplit", [node("StringSplit", "a", "t n", delimiter="::"),
                                node("StringConcat", "b t", "s"), number],
                [[1, 0, 3], [4, 0, 0]], a=["1::::3", "4"], b="0")
    yield chain("StringSplit", [node("StringSplit", "a", "t c", maxsplit=2)], [2, 0, 3],
                a=[" x   y ", "  ", "w x y z"])
    yield chain("StringNormalizer",
                [node("StringNormalizer", "a", "s", case_change_action="UPPER", stopwords=["THE"]),
                 node("Equal", "s b", "c")], [1, 0], a=["été", "The", "x"], b=["ÉTÉ", "x"])
    yield chain("RegexFullMatch", [node("RegexFullMatch", "a", "c", pattern=r"\d+|\d+x.")],
                [1, 0, 1, 0], a=["12", "12x", "12xé", "12\n"])
    yield chain("Cast", [node("Cast", "w", "s", to=TensorProto.STRING), node("Equal", "s a", "c")],
                [1, 1, 0], w=np.float32([1.5, -np.inf, 2]), a=["1.5", "-INF", "3"])
    yield chain("Unique", [node("Constant", "", "k", value_strings=["2", "10", "3"]),
                           node("Gather", "k at", "t"), node("Concat", "t a", "u", axis=0),
                           node("Unique", "u", "s"), number], [1, 10, 3], at=[2, 1], a=["3", "1"])
    yield chain("TfIdfVectorizer", [node(
        "TfIdfVectorizer", "a", "c", mode="TF", min_gram_length=1, max_gram_length=2,
        max_skip_count=0, ngram_counts=[0, 1], ngram_indexes=[0, 1],
        pool_strings=["y", "x", "y"])], [3, 2], a=["x", "y", "y", "x", "y"])


CASES = [*layers(), *samplings(), *arithmetic(), *containers(), *strings()]
