"""QDQ and QLinear models, against the arithmetic of the ONNX specification."""

import numpy as np
from onnx import TensorProto, helper

from onnx_models import FileTest, Refused, conv, imported, model, node, pad, relative_error, windows

# From onnx.proto: each data type's number, bits and least value.
PACKED_TYPES = {"uint4": (21, 4, 0), "int4": (22, 4, -8), "uint2": (25, 2, 0), "int2": (26, 2, -2)}


def packed(name, words, kind, is_raw):
    number, bits, _ = PACKED_TYPES[kind]
    fields = np.ravel(words)[:, None] >> np.arange(bits) & 1
    data = np.packbits(fields.astype(np.uint8), bitorder="little")
    held = {"raw_data": data.tobytes()} if is_raw else {"int32_data": data.tolist()}
    return TensorProto(name=name, data_type=number, dims=np.shape(words), **held)


class Network:
    """Collects a model's nodes. Its methods that take values also return what they become."""

    def __init__(self, chance):
        self.chance, self.nodes, self.weights = chance, [], {}

    def add(self, op, inputs, output, **attributes):
        self.nodes.append(node(op, inputs, output, **attributes))

    def requantize(self, source, name, x, scale, zero, clip=None):
        self.weights.update({f"{name}.s": np.float32(scale), f"{name}.z": zero})
        self.add("QuantizeLinear", f"{source} {name}.s {name}.z", f"{name}.q")
        if clip:
            self.weights[f"{name}.low"], self.weights[f"{name}.high"] = np.array(clip, zero.dtype)
            self.add("Clip", f"{name}.q {name}.low {name}.high", f"{name}.c")
        self.add("DequantizeLinear", f"{name}.{'c' if clip else 'q'} {name}.s {name}.z", name)
        scale, limits = float(np.float32(scale)), np.iinfo(zero.dtype)
        low, high = clip or (limits.min, limits.max)
        return (np.clip(np.rint(x / scale) + zero, low, high) - zero) * scale

    def constant(self, name, shape, scale, axis=0, dtype=np.int8, most=127):
        words = self.chance.integers(-most, most + 1, shape).astype(dtype)
        scale = np.asarray(scale, np.float32)
        self.weights.update({f"{name}.q": words, f"{name}.s": scale})
        self.add("DequantizeLinear", f"{name}.q {name}.s", name, axis=axis)
        return words * scale.astype(float).reshape([-1] + [1] * (len(shape) - 1 - axis))

    def model(self, shape):
        return model(self.nodes, {"x": shape}, self.weights)


class Quantized(FileTest):
    def residual_network(self, frames):
        net = Network(self.chance)
        x = net.requantize("x", "a", frames, 0.0079, np.int8(3))
        scales = self.chance.uniform(0.001, 0.003, 4)
        w = net.constant("w", (4, 4, 3, 3), scales)
        b = net.constant("b", (4,), scales * 0.0079, dtype=np.int32, most=9000)
        net.add("Conv", "a w b", "conv", pads=[1] * 4)
        y = conv(pad(x, [1] * 4), w) + b[:, None, None]
        y = net.requantize("conv", "c", y, 0.0113, np.uint8(100))
        net.add("Add", "a c", "sum")
        net.add("Relu", "sum", "relu")
        y = net.requantize("relu", "d", np.maximum(x + y, 0), 0.00937, np.int8(-128))
        net.add("MaxPool", "d", "pool", kernel_shape=[2, 2], strides=[2, 2])
        net.add("Flatten", "pool", "flat")
        y = windows(y, (2, 2), 2).max((4, 5)).reshape(len(y), -1)
        y = net.requantize("flat", "e", y, 0.00937, np.int8(-128))
        v = net.constant("v", (36, 5), self.chance.uniform(0.001, 0.002, 5), axis=1)
        net.add("MatMul", "e v", "fc")
        return net, net.requantize("fc", "y", y @ v, 0.0171, np.int8(-7))

    def test_a_network_gives_the_model_s_own_words(self):
        # Multiples of 2^-10, which the input's type holds.
        x = np.round(self.random(40, 4, 6, 6) * 1024) / 1024
        net, y = self.residual_network(x.astype(float))
        path = self.save(net.model([1, 4, 6, 6]))
        got = self.evaluate(path, x, "--input-range", "-1,1").reshape(y.shape)
        steps = np.rint((got - y) / 0.0171)
        self.assertLessEqual(np.abs(steps).max(), 1)
        self.assertLess(np.mean(steps != 0), 0.02)
        self.assertTrue(self.report(path, "--input-range", "-1,1")["numerics"]["ok"])

    def test_weights_are_bytes_and_equal_quantizers_cancel(self):
        net, _ = self.residual_network(np.zeros((1, 4, 6, 6)))
        nodes = {each["id"]: each for each in imported(net.model([1, 4, 6, 6]))["graph"]["nodes"]}
        layers = [each for each in nodes.values() if each["op"] in ("conv2d", "dense")]
        self.assertEqual([nodes[each["inputs"][1]]["type"] for each in layers], ["int8", "int8"])
        self.assertEqual(sum(each["op"] == "rescale" for each in nodes.values()), 3)

    def test_scales_that_cannot_leave_the_sums_stay_in_them(self):
        x = self.random(40, 6)
        for case, axis, bias_scale in ("by input", 0, 1e-5), ("the bias's own", 1, 0.003):
            with self.subTest(case):
                net = Network(self.chance)
                a = net.requantize("x", "a", x.astype(float), 0.0079, np.int8(0))
                w = net.constant("w", (6, 6), self.chance.uniform(0.001, 0.01, 6), axis)
                b = net.constant("b", (6,), bias_scale, dtype=np.int32)
                net.add("Gemm", "a w b", "y")
                got = self.evaluate(self.save(net.model([1, 6])), x, "--input-range", "-1,1")
                self.assertLess(relative_error(got.reshape(x.shape), a @ w + b), 0.002)

    def test_ties_go_to_even(self):
        x = np.arange(-300, 300, dtype=np.float32).reshape(-1, 10)
        for zero in np.int8(0), np.int8(-5), np.uint8(1):
            with self.subTest(zero):
                net = Network(self.chance)
                y = net.requantize("a", "y", net.requantize("x", "a", x, 2, zero), 8, zero)
                path, span = self.save(net.model([1, 10])), ("--input-range", "-300,300")
                np.testing.assert_array_equal(self.evaluate(path, x, *span).reshape(y.shape), y)
                self.assertTrue(self.report(path, *span)["numerics"]["ok"])

    def test_a_clip_after_a_quantizer_narrows_it(self):
        x = self.random(60, 6)
        for zero, clip in (np.int8(0), (-7, 7)), (np.uint8(0), (0, 3)), (np.uint8(5), (0, 15)):
            with self.subTest(zero=zero, clip=clip):
                net = Network(self.chance)
                y = net.requantize("x", "a", x.astype(float), 0.113, zero, clip)
                for source, name in ("a", "b"), ("b", "y"):
                    y = y @ net.constant(f"{name}.w", (6, 6), 0.0717, most=7)
                    net.add("MatMul", f"{source} {name}.w", f"{name}.sum")
                    y = net.requantize(f"{name}.sum", name, y, 0.0931, zero, clip)
                got = self.evaluate(self.save(net.model([1, 6])), x)
                np.testing.assert_allclose(got.reshape(y.shape), y, atol=1e-6)
                nodes = imported(net.model([1, 6]))["graph"]["nodes"]
                self.assertEqual([each["op"] for each in nodes if each["op"] != "constant"],
                                 ["input", *["dense", "threshold"] * 2, "output"])

    def test_a_quantizer_keeps_the_levels_that_any_reader_sees(self):
        x = 3 * self.random(60, 6)
        for other, apply in ("Neg", np.negative), ("Abs", np.abs), ("Relu", lambda a: a * (a > 0)):
            with self.subTest(other):
                net = Network(self.chance)
                a = net.requantize("x", "a", x.astype(float), 1 / 32, np.int8(9))
                net.weights.update(low=np.float32(-0.51), high=np.float32(0.26),
                                   gains=np.float32([1, -2, 0.5, -0.25, 1, 4]))
                net.add("Mul", "a gains", "scaled")
                net.add("Clip", "scaled low high", "clipped")
                net.add(other, "a", "other")
                net.add("Add", "clipped other", "y")
                y = np.clip(a * net.weights["gains"], -0.51, 0.26) + apply(a)
                got = self.evaluate(self.save(net.model([1, 6])), x)
                np.testing.assert_allclose(got.reshape(y.shape), y, atol=0.002)

    def test_a_ratio_of_scales_that_means_a_shift_has_its_ties(self):
        words = np.arange(-120, 120).reshape(-1, 3)
        for scale in 0.0113, 0.0127, 0.38635:
            with self.subTest(scale):
                # An average of three, on a scale that drops two bits of its sum.
                net, x = Network(self.chance), (words * scale).astype(np.float32)
                net.requantize("x", "a", x, scale, np.int8(0))
                net.add("ReduceMean", "a", "mean", axes=[1])
                net.requantize("mean", "y", x, scale * 4 / 3, np.int8(0))
                got = self.evaluate(self.save(net.model([1, 3])), x).ravel()
                np.testing.assert_array_equal(np.rint(got / (scale * 4 / 3)),
                                              np.rint(words.sum(1) / 4))

    def test_words_of_under_a_byte(self):
        x = self.random(40, 5)
        for kind, (_, bits, low) in PACKED_TYPES.items():
            high, zero = low + 2**bits - 1, low + 1
            words = self.chance.integers(low, high + 1, (5, 3))
            nodes = [node("QuantizeLinear", "x s z", "q"), node("DequantizeLinear", "q s z", "a"),
                     node("DequantizeLinear", "words s z", "w"), node("MatMul", "a w", "y")]
            y = (np.clip(np.rint(8 * x) + zero, low, high) - zero) @ (words - zero) / 64
            for is_raw in True, False:
                with self.subTest(kind, is_raw=is_raw):
                    proto = model(nodes, {"x": [1, 5]}, {"s": np.float32(1 / 8)}, opset=25)
                    proto.graph.initializer.extend([packed("words", words, kind, is_raw),
                                                    packed("z", zero, kind, is_raw)])
                    got = self.evaluate(self.save(proto), x)
                    np.testing.assert_array_equal(got.reshape(y.shape), y)
                    port = imported(proto)["graph"]["nodes"][0]
                    self.assertEqual(port["type"], kind)
                    proto.graph.initializer[1].dims[0] = 7
                    with self.assertRaisesRegex(Refused, "bytes, but has"):
                        imported(proto)

    def test_onnxruntimes_qlinear_ops_are_float_ops_between_quantizers(self):
        x, words = self.random(30, 3, 4, 4), self.chance.integers(-127, 128, (2, 3), np.int8)
        weights = {"s": np.float32(0.0079), "z": np.uint8(128), "t": np.float32(0.0131),
                   "w": words, "w.s": np.float32(0.004), "w.z": np.int8(0)}

        def stepped(value, scale):
            step = float(weights[scale])
            return np.clip(np.rint(value / step), -128, 127) * step

        runtime = {"domain": "com.microsoft"}
        nodes = [node("QuantizeLinear", "x s z", "a"),
                 node("QLinearLeakyRelu", "a s z s z", "b", alpha=0.13, **runtime),
                 node("QLinearAdd", "a s z b s z t z", "c", **runtime),
                 node("QLinearGlobalAveragePool", "c t z s z", "d", **runtime),
                 node("Flatten", "d", "e"),
                 helper.make_node("QGemm", [*"e s z w w.s w.z".split(), "", "s", "z"], ["f"],
                                  transB=1, **runtime),
                 node("DequantizeLinear", "f s z", "y")]
        a = stepped(x.astype(float), "s")
        c = stepped(a + stepped(np.where(a < 0, 0.13 * a, a), "s"), "t")
        y = stepped(stepped(c.mean((2, 3)), "s") @ words.T * float(weights["w.s"]), "s")
        got = self.evaluate(self.save(model(nodes, {"x": [1, 3, 4, 4]}, weights)), x)
        np.testing.assert_allclose(got.reshape(y.shape), y, atol=1e-6)

    def test_scales_must_suit_their_axis(self):
        proto = model([node("QuantizeLinear", "x s", "y")], {"x": [1, 1]},
                      {"s": np.ones(3, np.float32)})
        with self.assertRaisesRegex(Refused, "must suit axis 1"):
            imported(proto)
