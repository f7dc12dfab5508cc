"""Models that cannot be imported, and bytes that are not models."""

import random

import numpy as np
from onnx import TensorProto, helper

from harness import DaemonTest
from onnx_models import model, node

URL = "/import?format=onnx"


def field(number, payload):
    """A length-prefixed protobuf field."""
    length, prefix = len(payload), bytearray([number << 3 | 2])
    while length > 127:
        prefix.append(length & 127 | 128)
        length >>= 7
    return bytes([*prefix, length]) + payload


def chain(ops, **attributes):
    return model([node(op, f"t{i}", f"t{i + 1}", name=f"layer_{i}", **attributes)
                  for i, op in enumerate(ops)], {"t0": [1, 4]}, outputs=[f"t{len(ops)}"])


def busy_model():
    """Mostly structure, so that a mutation seldom lands in a weight."""
    nodes = [node("Pad", "x sides", "a"), node("Transpose", "a", "b", perm=[0, 3, 1, 2]),
             node("Conv", "b w k", "c", strides=[1, 1], dilations=[1, 2], pads=[1] * 4, group=1),
             node("BatchNormalization", "c k k k k", "d"), node("Concat", "d c", "e", axis=1),
             node("AveragePool", "e", "f", kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1),
             node("Shape", "f", "g"), node("Slice", "g zero one", "h"),
             node("Gather", "h zero", "i"), node("Concat", "i rest", "j", axis=0),
             node("Reshape", "f j", "l"), node("ConstantOfShape", "size", "m"),
             node("Gemm", "l m", "n", transB=1), node("Unsqueeze", "n zero", "o"),
             node("Mul", "o k", "p"), node("Softmax", "p", "y", axis=-1)]
    return model(nodes, {"x": [1, 3, 3, 2]},
                 {"sides": [0, 1, 0, 0, 0, 0, 1, 0], "w": np.ones((2, 2, 2, 2), np.float16),
                  "k": np.float32([1, 2]), "zero": [0], "one": [1], "rest": [-1], "size": [2, 24]})


class Refusals(DaemonTest):
    def detail(self, proto, status=422):
        reply = self.daemon.post(URL, proto if isinstance(proto, bytes)
                                 else proto.SerializeToString())
        self.assertEqual(reply.status, status, reply)
        self.assertNotIn("pointer", reply.json)
        return reply.json["detail"]

    def test_unsupported_ops_are_listed_at_once(self):
        self.assertEqual(self.detail(chain(["Multinomial", "Relu", "Bernoulli", "Multinomial"])),
                         'unsupported ops: Bernoulli ("layer_2"), '
                         'Multinomial ("layer_0", "layer_3")')
        for count in 8, 40:
            ops = [f"Strange{i}" for i in range(count)]
            words = self.detail(chain(ops * 50)).replace(",", " ").split()
            self.assertLessEqual(set(ops), set(words))
        self.assertIn("com.example.Relu", self.detail(chain(["Relu"], domain="com.example")))

    def test_every_reason_comes_at_once(self):
        """Each of these lies behind the one before, and the model declares no shape between."""
        nodes = [node("Relu", "x", "a"), node("Strange", "a", "b"),
                 node("Dropout", "b half yes", "c", name="drop"),
                 node("Dropout", "c half yes", "d"), node("Pow", "d d", "e", name="power"),
                 node("MatMul", "e w", "f"), node("Stranger", "f", "y")]
        detail = self.detail(model(nodes, {"x": [1, 4]}, {
            "half": np.float32(0.5), "yes": True, "w": np.ones((7, 2), np.float32)}))
        self.assertRegex(detail, r'Strange .*Stranger .*"drop".*training mode.*1 more like it.*'
                                 r'"power".*exponent.*--output-node "a"$')
        # Strange may well give rows of 7.
        self.assertNotIn("MatMul", detail)

    def test_a_shape_that_is_declared_lets_what_follows_be_checked(self):
        proto = model([node("Strange", "x", "a"), node("MatMul", "a w", "y")], {"x": [1, 7]},
                      {"w": np.ones((7, 2), np.float32)})
        proto.graph.value_info.append(helper.make_tensor_value_info("a", TensorProto.FLOAT, [1, 5]))
        self.assertRegex(self.detail(proto), r"Strange.*\[1, 5\] cannot be multiplied")

    def test_the_model_is_cut_over_http(self):
        data = chain(["Relu", "Multinomial"]).SerializeToString()
        self.assertIn('--output-node "t1"', self.detail(data))
        reply = self.daemon.post(f"{URL}&output_node=layer_0", data)
        self.assertEqual([each["op"] for each in reply.json["graph"]["nodes"]],
                         ["input", "relu", "output"])

    def test_quantized_models(self):
        for proto in (chain(["QLinearWhere"]),
                      chain(["FloatQuant"], domain="qonnx.custom_op.general")):
            self.assertRegex(self.detail(proto), "already quantized.*layer_0")

    def test_tensors_must_be_whole(self):
        def with_weights(value=1):
            proto = model([node("MatMul", "x w", "y")], {"x": [1, 2]},
                          {"w": np.full((2, 2), value, np.float32)})
            return proto, proto.graph.initializer[0]

        for length, words in (3, "takes 24 bytes, but has 16"), (-2, "-2"), (1 << 62, "at most"):
            proto, w = with_weights()
            w.dims[1] = length
            self.assertIn(words, self.detail(proto))
        self.assertIn('"w" holds', self.detail(with_weights(np.nan)[0]))

    def test_what_cannot_be_expressed_names_its_node(self):
        pool = {"kernel_shape": [2, 2], "name": "it"}
        for nodes, shape, words in (
                ([node("MaxPool", "x", "p", **pool), node("Concat", "p p", "y", axis=0)],
                 [8, 2, 4, 4], "8 images"),
                ([node("MaxPool", "x", "y", pads=[2] * 4, **pool)], [1, 2, 4, 4], "padding"),
                ([node("MaxPool", "x", "y", **pool)], [1, 2, 1, 4], "does not fit"),
                ([node("Transpose", "x", "t"), node("Add", "x t", "y", name="it")], [2, 3],
                 "do not broadcast"),
                ([node("Add", "x z", "y", name="it")], [3], "result of a node")):
            self.assertRegex(self.detail(model(nodes, {"x": shape})), f'"it".*{words}')
        self.assertIn("axis 1", self.detail(model([node("Relu", "x", "y")], {"x": [1, "n"]})))

    def test_a_bias_must_suit_its_filters(self):
        weights = {"w": np.ones((3, 3, 1, 1), np.float32), "b": np.ones(2, np.float32)}
        for op in "Conv", "ConvTranspose":
            proto = model([node(op, "x w b", "y")], {"x": [1, 3, 2, 2]}, weights)
            self.assertIn("its bias is [2], but it has 3 filters", self.detail(proto))

    def test_bytes_that_are_not_a_model(self):
        nested = b""
        for _ in range(5000):
            nested = field(1, field(5, field(6, nested)))  # a node, an attribute, a graph
        for data in b"", b'{"nodes": []}', b"\x08\x07", field(7, nested), field(7, b"") * 2:
            self.assertIn("not an ONNX model", self.detail(data, 400))

    def test_no_beginning_of_a_model_is_taken_for_the_whole(self):
        data = busy_model().SerializeToString()
        self.assertEqual(self.daemon.post(URL, data).status, 200)
        for length in [*range(0, len(data), 13), *range(len(data) - 10, len(data))]:
            self.detail(data[:length], 400)

    def test_mutations_get_an_answer(self):
        """Under the sanitizers, this also looks for overruns."""
        chance, data = random.Random(1), busy_model().SerializeToString()
        for _ in range(600):
            mutant = bytearray(data)
            for _ in range(chance.choice([1, 1, 2])):
                mutant[chance.randrange(len(data))] = chance.choice(
                    [0, 1, 2, 3, 127, 255, chance.choice(data)])
            self.assertIn(self.daemon.post(URL, bytes(mutant)).status, (200, 400, 413, 422))
