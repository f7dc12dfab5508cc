"""Models that bring functions of their own, against numpy."""

import unittest

import numpy as np
from onnx import AttributeProto, helper

from constant_cases import body
from onnx_models import Refused, check, imported, model, node, softmax

OPSETS = [helper.make_opsetid("", 13)]


def function(name, inputs, outputs, nodes):
    return helper.make_function("own", name, inputs.split(), outputs.split(), nodes, OPSETS)


def call(name, inputs, outputs, /, **attributes):
    return node(name, inputs, outputs, domain="own", **attributes)


def with_field(message, number, data):
    """Adds a field that Debian's ONNX does not know, by its number in ONNX 1.21."""
    message.MergeFromString(bytes([number << 3 | 2, len(data)]) + data)
    return message


def leaky():
    """Its attribute `slope` is LeakyRelu's `alpha`."""
    inner = node("LeakyRelu", "x", "y", name="act")
    inner.attribute.add(name="alpha", ref_attr_name="slope", type=AttributeProto.FLOAT)
    return function("Leaky", "x", "y", [inner])


def with_functions(nodes, functions, weights=None):
    proto = model(nodes, {"x": [1, 4]}, weights)
    proto.functions.extend(functions)
    return proto


def nested():
    """The names of the caller and of both functions are the same."""
    block = function("Block", "x w b", "y t", [
        node("Gemm", "x w b", "t", name="fc"), call("Leaky", "t", "y", slope=0.5, name="leaky")])
    return with_functions(
        [call("Block", "x w", "t", name="first"), call("Block", "t w b", "u v", name="second"),
         node("Add", "u v", "y")], [block, leaky()],
        {"w": np.arange(16, dtype=np.float32).reshape(4, 4) / 8 - 1, "b": np.float32([1, 0, 2, 0])})


class Functions(unittest.TestCase):
    X = np.array([[-1, 0.5, -0.25, 1]])

    def assert_gives(self, proto, wanted):
        reply = imported(proto)
        check(reply, {"x": [self.X]}, {"y": [wanted]})
        return [each["id"] for each in reply["graph"]["nodes"]]

    def test_calls_nest_and_may_leave_inputs_and_outputs_out(self):
        w = np.arange(16).reshape(4, 4) / 8 - 1
        v = np.maximum(self.X @ w, self.X @ w / 2) @ w + [1, 0, 2, 0]
        ids = self.assert_gives(nested(), np.maximum(v, v / 2) + v)
        self.assertLessEqual({"first/fc", "second/fc", "second/leaky/act"}, set(ids))

    def test_an_attribute_that_is_left_out_has_the_default_of_the_function_or_the_op(self):
        default = helper.make_attribute("slope", 0.25).SerializeToString()
        for own, slope in (leaky(), 0.01), (with_field(leaky(), 11, default), 0.25):
            self.assert_gives(with_functions([call("Leaky", "x", "y")], [own]),
                              np.maximum(self.X, slope * self.X))

    def test_the_opset_may_be_named_only_by_a_function(self):
        """Before opset 13, Softmax would take all four together."""
        proto = with_functions([call("F", "x s", "y")], [function("F", "x s", "y", [
            node("Reshape", "x s", "t"), node("Softmax", "t", "y")])], {"s": [1, 2, 2]})
        proto.opset_import[0].domain = "own"
        self.assert_gives(proto, softmax(self.X.reshape(1, 2, 2)))

    def test_overloads(self):
        functions = [with_field(function("F", "x", "y", [node(op, "x", "y")]), 13, op.encode())
                     for op in ("Relu", "Neg")]
        calls = [with_field(call("F", "x", "t"), 8, b"Relu"),
                 with_field(call("F", "t", "y"), 8, b"Neg")]
        self.assert_gives(with_functions(calls, functions), -np.maximum(self.X, 0))

    def test_branches_in_a_function_and_calls_in_a_branch(self):
        choice = function("Choice", "x c", "y", [node(
            "If", "c", "y", then_branch=body([call("Leaky", "x", "t", slope=0.5)], "", "t"),
            else_branch=body([node("Neg", "x", "t")], "", "t"))])
        self.assert_gives(
            with_functions([call("Choice", "x yes", "t"), call("Choice", "t no", "y")],
                           [choice, leaky()], {"yes": True, "no": False}),
            -np.maximum(self.X, self.X / 2))

    def test_refusals(self):
        def doubling(i):
            return function(f"F{i}", "x", "y", [call(f"F{i + 1}", "x", "t"),
                                                call(f"F{i + 1}", "t", "y")])

        def branching(i):
            """Passes on a graph that holds the one that it got a hundred times."""
            many = node("Many", "", "t")
            for k in range(100):
                many.attribute.add(name=f"g{k}", ref_attr_name="g", type=AttributeProto.GRAPH)
            return function(f"F{i}", "x", "y",
                            [call(f"F{i + 1}", "x", "y", g=body([many], "", "t"))])

        for words, functions in (
                ("has over 100000 nodes", [branching(i) for i in range(8)]),
                ("call themselves", [function("F0", "x", "y", [call("F0", "x", "y")])]),
                ("has over 100000 nodes", [doubling(i) for i in range(40)]),
                ('"F0" has too many inputs', [function("F0", "", "y", [])]),
                (r'Bernoulli \("it/coin"\)',
                 [function("F0", "x", "y", [node("Bernoulli", "x", "y", name="coin")])])):
            with self.subTest(words), self.assertRaisesRegex(Refused, words):
                imported(with_functions([call("F0", "x", "y", name="it")], functions))
