"""Functions, reductions and norms as exporters write them, given only the inputs' range."""

import math

import numpy as np
from onnx import TensorProto, helper

import attention_models
import contract
import test_checks_cli
from harness import run_qord
from onnx_models import (FileTest, Refused, check, conv, imported, model, node, relative_error,
                         softmax)

erf = np.vectorize(math.erf)
RUNTIME = {"domain": "com.microsoft"}
NUMBERS = {name: np.float32(value) for name, value in {
    "zero": 0, "half": 0.5, "one": 1, "two": 2, "three": 3, "six": 6, "root": 2 ** 0.5,
    "cubic": 0.044715, "gain": (2 / math.pi) ** 0.5, "eps": 1e-5}.items()}


def steps(text):
    """Such as "a = Mul h two; y = Erf a"."""
    return [node(op, " ".join(inputs), output)
            for output, _, op, *inputs in map(str.split, text.split(";"))]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return 0.5 * x * (1 + erf(x / 2 ** 0.5))


def gelu_by_tanh(x):
    return 0.5 * x * (1 + np.tanh((2 / math.pi) ** 0.5 * (x + 0.044715 * x ** 3)))


def standardized(x, axes, centres=True):
    x = x - centres * x.mean(axes, keepdims=True)
    return x / np.sqrt(np.mean(x * x, axes, keepdims=True) + 1e-5)


class ValuesTest(FileTest):
    """Each model starts with a layer that makes `h` of x: tokens, or else an image."""

    def agree(self, nodes, function, weights=None, image=False, opset=17, most=0.01):
        """Returns the ops behind that layer."""
        w = self.random(6, 3, 3, 3) if image else self.random(8, 12) * 2
        x = self.random(24, 1, *((3, 7, 6) if image else (5, 8)))
        h = [conv(frame, w) if image else frame @ w for frame in x.astype(float)]
        proto = model([node("Conv" if image else "MatMul", "x w", "h"), *nodes],
                      {"x": list(x.shape[1:])}, {"w": w, **NUMBERS, **(weights or {})}, opset=opset)
        got = self.evaluate(self.save(proto), x, "--input-range", "-1,1")
        wanted = np.array([function(frame) for frame in h])
        self.assertLess(relative_error(got.ravel(), wanted.ravel()), most)
        ops = [each["op"] for each in imported(proto)["graph"]["nodes"]]
        return [op for op in ops if op not in ("input", "constant", "output", "reshape")][1:]


class Functions(ValuesTest):
    def test_a_function_or_a_chain_is_one_table(self):
        for nodes, function in (
                (steps("y = Selu h"), lambda x: 1.0507 * np.where(x > 0, x, 1.67326 * np.expm1(x))),
                (steps("y = Softplus h"), lambda x: np.logaddexp(0, x)),
                (steps("y = Gelu h"), gelu),
                ([node("Gelu", "h", "y", approximate="tanh")], gelu_by_tanh),
                ([node("Gelu", "h", "y", **RUNTIME)], gelu),
                ([node("FastGelu", "h", "y", **RUNTIME)], gelu_by_tanh),
                ([node("QuickGelu", "h", "y", alpha=1.5, **RUNTIME)],
                 lambda x: x * sigmoid(1.5 * x)),
                (steps("s = Sigmoid h; y = Mul h s"), lambda x: x * sigmoid(x)),
                (steps("a = Div h root; b = Erf a; c = Add b one; d = Mul h c; y = Mul d half"),
                 gelu),
                (steps("a = Pow h three; b = Mul cubic a; c = Add h b; d = Mul c gain; e = Tanh d;"
                       "f = Add one e; g = Mul half h; y = Mul g f"), gelu_by_tanh),
                (steps("a = Add h three; b = Clip a zero six; c = Mul h b; y = Div c six"),
                 lambda x: x * np.clip(x + 3, 0, 6) / 6),
                (steps("s = HardSigmoid h; y = Mul s h"), lambda x: x * np.clip(x / 5 + 0.5, 0, 1)),
                (steps("a = Exp h; b = Add a one; c = Log b; d = Tanh c; y = Mul h d"),
                 lambda x: x * np.tanh(np.logaddexp(0, x))),
                (steps("c = Greater h zero; a = Exp h; b = Sub a one; y = Where c h b"),
                 lambda x: np.where(x > 0, x, np.expm1(x))),
                (steps("a = Sigmoid h; y = Log a"), lambda x: np.log(sigmoid(x)))):
            with self.subTest([each.op_type for each in nodes]):
                self.assertEqual(self.agree(nodes, function, most=0.005), ["function"])

    def test_a_chain_past_the_length_of_a_formula_is_several(self):
        nodes = steps(";".join(f"s{i} = Sigmoid h{i or ''}; h{i + 1} = Add h{i or ''} s{i}"
                               for i in range(12)) + "; y = Identity h12")

        def function(x):
            for _ in range(12):
                x = x + sigmoid(x)
            return x

        self.assertGreater(len(self.agree(nodes, function)), 1)

    def test_what_is_straight_needs_no_table(self):
        slopes = self.random(6, 1, 1)
        for nodes, function, ops in (
                ([node("LeakyRelu", "h", "y", alpha=0.2)], lambda x: np.maximum(x, 0.2 * x),
                 ["prelu"]),
                (steps("y = PRelu h slopes"), lambda x: np.where(x < 0, slopes * x, x), ["prelu"]),
                (steps("y = Abs h"), np.abs, ["abs"]),
                (steps("y = Pow h two"), np.square, ["mul"]),
                (steps("y = Max h half"), lambda x: np.maximum(x, 0.5), ["clip"]),
                (steps("y = Min slopes h"), lambda x: np.minimum(x, slopes), ["minimum"])):
            with self.subTest(nodes[0].op_type):
                self.assertEqual(self.agree(nodes, function, {"slopes": slopes}, True, most=0.002),
                                 ops)

    def test_steep_functions_keep_their_precision(self):
        for text, function in (("y = Exp h", np.exp),
                               ("a = Abs h; y = Sqrt a", lambda x: np.sqrt(abs(x))),
                               ("a = Mul h h; b = Add a eps; y = Log b",
                                lambda x: np.log(x * x + 1e-5)),
                               ("a = Abs h; b = Add a cubic; y = Reciprocal b",
                                lambda x: 1 / (abs(x) + 0.044715))):
            with self.subTest(text):
                self.agree(steps(text), function)

    def test_fused_layers_of_onnxruntime(self):
        k, b = self.random(4, 6, 1, 1), self.random(12)
        self.agree([node("FusedConv", "h k", "y", activation="LeakyRelu", activation_params=[0.3],
                         **RUNTIME)], lambda x: np.maximum(conv(x, k), 0.3 * conv(x, k)),
                   {"k": k}, True)
        self.agree([node("BiasGelu", "h b", "y", **RUNTIME)], lambda x: gelu(x + b), {"b": b})
        self.agree([node("FusedMatMul", "h h", "y", transB=1, alpha=0.25, **RUNTIME)],
                   lambda x: x[0] @ x[0].T / 4)
        m = self.random(60, 3)
        self.agree([node("Flatten", "h", "f"),
                    node("FusedGemm", "f m", "y", activation="Elu", activation_alpha=2.0,
                         **RUNTIME)],
                   lambda x: np.where((z := x.ravel() @ m) > 0, z, 2 * np.expm1(z)),
                   {"m": m})


class Reductions(ValuesTest):
    def test_any_axes_of_an_image_without_a_reorder(self):
        for op, function in ("Sum", np.sum), ("Mean", np.mean), ("Max", np.max), ("Min", np.min):
            for axes in (1,), (2,), (3,), (2, 3), (1, 2), (1, 2, 3):
                with self.subTest(op, axes=axes):
                    ops = self.agree([node(f"Reduce{op}", "h axes", "y", keepdims=axes[0] % 2)],
                                     lambda x: function(x, axes), {"axes": axes}, True, 18)
                    self.assertNotIn("reorder", ops)

    def test_argmax_names_the_class(self):
        for axis in 1, 2:
            # Rounding may break a near tie the other way.
            self.agree([node("ArgMax", "h", "y", axis=axis)], lambda x: x.argmax(axis), most=0.1)

    def test_a_statistic_meets_the_stream_that_it_came_from(self):
        for axis in 1, 2, 3:
            with self.subTest(axis):
                self.agree([node("ReduceL2", "h", "n", axes=[axis]), *steps("y = Div h n")],
                           lambda x: x / np.linalg.norm(x, axis=axis, keepdims=True), image=True)
                self.agree([node("ReduceMean", "h", "m", axes=[axis]), *steps("y = Max m h")],
                           lambda x: np.maximum(x, x.mean(axis, keepdims=True)), image=True)

    def test_log_softmax_keeps_the_small_probabilities(self):
        for nodes in steps("y = LogSoftmax h"), steps("p = Softmax h; y = Log p"):
            self.agree(nodes, lambda x: np.log(softmax(x)), most=0.002)
        self.agree([node("LogSoftmax", "h", "y", axis=2)],
                   lambda x: x - np.log(np.exp(x).sum(2, keepdims=True)), image=True)

    def test_a_mask_before_a_softmax(self):
        hidden, bias = np.triu(np.ones((5, 12), bool), 2), self.random(5, 12)
        for term in -np.inf, -3.4e38, -1e9, -1e4:
            with self.subTest(term):
                self.assertEqual(
                    self.agree(steps("s = Add h mask; y = Softmax s"),
                               lambda x: softmax(np.where(hidden, -np.inf, x)),
                               {"mask": np.float32(np.where(hidden, term, 0))}), ["softmax"])
        self.agree(steps("s = Add mask h; y = Softmax s"),
                   lambda x: softmax(np.where(hidden, -np.inf, x + bias)),
                   {"mask": np.float32(np.where(hidden, -np.inf, bias))})
        self.agree(steps("s = Where hidden low h; p = Softmax s; n = IsNaN p; y = Where n zero p"),
                   lambda x: softmax(np.where(hidden, -np.inf, x)),
                   {"hidden": hidden, "low": np.float32(-np.inf)})

    def test_a_mask_before_a_softmax_down_the_columns(self):
        hidden = np.tril(np.ones((5, 12), bool), -1)
        for term in -np.inf, -1e4:
            ops = self.agree([node("Add", "h mask", "s"), node("Softmax", "s", "y", axis=-2)],
                             lambda x: softmax(np.where(hidden, -np.inf, x).swapaxes(-1, -2))
                             .swapaxes(-1, -2), {"mask": np.float32(np.where(hidden, term, 0))})
            self.assertNotIn("add", ops)

    def test_attention_as_one_op(self):
        for index, (proto, inputs, wanted) in enumerate(attention_models.CASES):
            with self.subTest(index):
                check(imported(proto), {name: [x] for name, x in inputs.items()}, {"y": [wanted]})

    def test_a_centred_crop_and_pad(self):
        self.agree([node("CenterCropPad", "h sides", "y", axes=[-2, -1])],
                   lambda x: np.pad(x[..., 1:3, :], [(0, 0)] * (x.ndim - 1) + [(1, 2)]),
                   {"sides": [2, 15]})


class Norms(ValuesTest):
    def test_over_a_token(self):
        g, b = self.random(12), self.random(12)
        spelled = [node("ReduceMean", "h", "m", axes=[-1]), *steps("d = Sub h m; q = Pow d two"),
                   node("ReduceMean", "q", "v", axes=[-1]),
                   *steps("e = Add v eps; r = Sqrt e; n = Div d r; s = Mul n g; y = Add s b")]
        for nodes, function in (
                (steps("y = LayerNormalization h g b"), lambda x: standardized(x, -1) * g + b),
                (spelled, lambda x: standardized(x, -1) * g + b),
                (steps("y = RMSNormalization h g"), lambda x: standardized(x, -1, False) * g),
                (steps("y = SimplifiedLayerNormalization h g"),
                 lambda x: standardized(x, -1, False) * g),
                ([node("SkipLayerNormalization", "h h g b g", "y", epsilon=1e-5, **RUNTIME)],
                 lambda x: standardized(2 * x + g, -1) * g + b),
                ([node("LpNormalization", "h", "y", p=1)],
                 lambda x: x / abs(x).sum(-1, keepdims=True))):
            with self.subTest(nodes[0].op_type):
                self.assertNotIn("reorder", self.agree(nodes, function, {"g": g, "b": b}))

    def test_a_token_does_not_wait_for_the_rest_of_its_frame(self):
        proto = model(steps("y = LayerNormalization x g"), {"x": [1, 200, 16]},
                      {"g": self.random(16)}, opset=17)
        report = self.report(self.save(proto), "--input-range", "-1,1", "--minimize", "dsp")
        self.assertLess(report["latency_cycles"], 1.1 * report["interval_cycles"])

    def test_a_dull_frame_keeps_its_precision(self):
        """Such as a sensor's, which varies little about its level."""
        x = 0.7 + self.random(24, 1, 20) / 25
        proto = model(steps("y = LayerNormalization x g"), {"x": [1, 20]},
                      {"g": np.ones(20, np.float32)}, opset=17)
        got = self.evaluate(self.save(proto), x, "--input-range", "-1,1")
        self.assertLess(relative_error(got.ravel(), standardized(x, -1).ravel()), 0.01)

    def test_over_an_image(self):
        g, b = self.random(6, 1, 1), self.random(6, 1, 1)
        weights = {"g": g.ravel(), "b": b.ravel()}
        ops = self.agree(steps("y = InstanceNormalization h g b"),
                         lambda x: standardized(x, (2, 3)) * g + b, weights, True)
        self.assertNotIn("reorder", ops)
        self.agree([node("GroupNormalization", "h g b", "y", num_groups=2)],
                   lambda x: standardized(x.reshape(2, -1), 1).reshape(x.shape) * g + b, weights,
                   True, 21)


class Folding(ValuesTest):
    def test_layers_of_constants_leave_no_hardware(self):
        c, k, m = self.random(1, 2, 6, 5), self.random(6, 2, 2, 2), self.random(4, 4)
        nodes = [*steps("a = Conv c k; b = MatMul a m"), node("Softmax", "b", "d", axis=1),
                 node("ReduceMax", "d", "e", axes=[2]), *steps("f = Erf e; y = Max h f")]

        def function(x):
            powers = np.exp(conv(c, k) @ m)
            return np.maximum(x, erf((powers / powers.sum(1)).max(2, keepdims=True)))

        self.assertEqual(self.agree(nodes, function, {"c": c, "k": k, "m": m}, True), ["maximum"])

    def test_a_position_code_from_the_shape(self):
        nodes = [*steps("s = Shape h; n = Gather s last; r = Range first n step"),
                 node("Cast", "r", "t", to=TensorProto.FLOAT), *steps("p = Sin t; y = Max h p")]
        self.assertEqual(self.agree(nodes, lambda x: np.maximum(x, np.sin(np.arange(12))),
                                    {"last": -1, "first": 0, "step": 1}), ["maximum"])

    def test_only_the_branch_that_is_taken_counts(self):
        def branch(text):
            return helper.make_graph(steps(text), "branch", [], [
                helper.make_tensor_value_info("t", TensorProto.FLOAT, None)])

        def choosing(length):
            nodes = [*steps("s = Shape h; n = Gather s last; c = Equal n length"),
                     node("If", "c", "y", then_branch=branch("t = Abs h"),
                          else_branch=branch("u = Bernoulli h; t = Relu u"))]
            return nodes, {"last": -1, "length": length}

        nodes, weights = choosing(12)
        self.assertEqual(self.agree(nodes, np.abs, weights), ["abs"])
        nodes, weights = choosing(11)
        with self.assertRaisesRegex(Refused, "unsupported ops: Bernoulli"):
            imported(model(nodes, {"h": [1, 12]}, weights))


class OpenRows(FileTest):
    def test_the_weights_give_the_length_of_a_row(self):
        """As when axis 0 of an input that has no batch is exported as dynamic."""
        w, x = self.random(14, 3), self.random(5, 14)
        path = self.save(model(steps("y = MatMul x w"), {"x": ["batch"]}, {"w": w}))
        got = self.evaluate(path, x, "--input-range", "-1,1")
        self.assertLess(relative_error(got, x @ w), 0.001)


class Cuts(FileTest):
    def setUp(self):
        super().setUp()
        self.w = self.random(4, 3)
        self.path = self.save(model(
            [node("MatMul", "x w", "boxes", name="head"), node("Tanh", "boxes", "a,b"),
             node("NonMaxSuppression", "boxes a,b", "y")], {"x": [1, 4]}, {"w": self.w}))

    def outputs(self, *names):
        flags = [word for name in names for word in ("--output-node", name)]
        return [port["name"] for port in self.report(self.path, *flags)["ports"]
                if port["direction"] == "output"]

    def test_a_tensor_or_a_node_is_the_output(self):
        x = self.random(5, 4)
        for name in "boxes", "head", " head, boxes":
            got = self.evaluate(self.path, x, "--input-range", "-1,1", "--output-node", name)
            self.assertLess(relative_error(got, x @ self.w), 0.001)
        self.assertEqual(self.outputs("a,b", "head"), ["a,b", "boxes"])

    def test_the_refusal_names_a_cut_that_works(self):
        path = self.save(model(steps("a = Relu x; b = Abs a; c = Bernoulli b; y = Add c a"),
                               {"x": [4]}))
        cut = self.refusal("import", path).split("--output-node ")[1].strip().strip('"')
        self.assertEqual(run_qord("import", path, "--output-node", cut).returncode, 0)
        self.assertEqual(set(cut.split(",")), {"a", "b"})

    def test_a_wrong_name(self):
        self.assertIn('the nearest is "head"',
                      self.refusal("import", self.path, "--output-node", "haed"))
        self.assertIn("needs the name", self.refusal("import", self.path, "--output-node", ""))


class CutChecks(test_checks_cli.CliTest):
    def test_a_manifest_or_a_flag_cuts_the_model(self):
        path = self.folder / "net.onnx"
        proto = model(steps("a = Relu x; y = Bernoulli a"), {"x": [4]})
        path.write_bytes(proto.SerializeToString())
        manifest = {"target": "ZU3EG", "designs": [{"file": "net.onnx", "output_node": "a"}]}
        contract.validate(manifest, "manifest.json")
        for arguments in ([self.write("qord.json", manifest)],
                          [path, "--target", "ZU3EG", "--output-node", "a"]):
            [check] = self.checks(*arguments)
            self.assertEqual([port["name"] for port in check["report"]["ports"]], ["x", "a"])
