"""Ops on constants for which ONNX has no cases of its own, against numpy."""

import unittest

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from constant_cases import CASES, IMAGE, body, case, plus_input
from onnx_models import Refused, check, imported, node


class Constants(unittest.TestCase):
    def assert_gives(self, nodes, weights, wanted):
        check(imported(plus_input(nodes, weights)), {"x": [np.zeros(())]}, {"y": [wanted]}, 1e-6)

    def test_forms_that_no_stream_takes(self):
        for name, proto, wanted in CASES:
            with self.subTest(name):
                check(imported(proto), {"x": [np.zeros(())]}, {"y": [wanted]}, 1e-5)

    def test_inputs_that_do_not_suit_are_named(self):
        for words, op, inputs, attributes in (
                (r'"in1" is \[2, 3, 3, 3\], and must be \[2, 3, 3, 2\]', "GridSample",
                 [IMAGE, np.zeros((2, 3, 3, 3))], {}),
                ("no index 2 among 2", "RoiAlign", [IMAGE, np.ones((1, 4)), [2]], {}),
                ("no index 7 among 6", "NegativeLogLikelihoodLoss", [IMAGE[0, 0, :2], [0, 7]], {}),
                ("must have 2 sides", "LpPool", [IMAGE], {"kernel_shape": [2]}),
                ("differ in length", "Einsum", [IMAGE[0, 0]], {"equation": "ii"})):
            with self.subTest(op), self.assertRaisesRegex(Refused, words):
                imported(case(op, inputs, None, **attributes)[1])

    def test_bitwise_ops(self):
        for kind in np.uint8, np.int16:
            a, b = np.array([[0, 5, -3], [100, -128, 77]]).astype(kind), np.array([6, 3, 1], kind)
            for op, inputs, wanted in (("And", "a b", a & b), ("Or", "a b", a | b),
                                       ("Xor", "a b", a ^ b), ("Not", "a", ~a)):
                with self.subTest(op=op, kind=kind):
                    self.assert_gives([node(f"Bitwise{op}", inputs, "c")], {"a": a, "b": b}, wanted)

    def test_a_shift_drops_the_bits_that_leave_its_type(self):
        a, b = np.array([200, 3], np.uint8), np.array([1, 7], np.uint8)
        self.assert_gives([node("BitShift", "a b", "c", direction="LEFT")], {"a": a, "b": b},
                          a << b)

    def test_a_cast_rounds_or_wraps(self):
        whole, real = np.array([200, -129, 70000, -1]), np.float32([2049, 2051, 0.1, -6e-8, 65519])
        for to, given, kind in ((TensorProto.INT8, whole, np.int8),
                                (TensorProto.UINT16, whole, np.uint16),
                                (TensorProto.FLOAT16, real, np.float16)):
            with self.subTest(kind):
                wanted = given.astype(kind).astype(float)
                self.assert_gives([node("Cast", "a", "b", to=to), node("Equal", "b w", "c")],
                                  {"a": given, "w": wanted}, np.ones(len(given)))

    def test_a_bit_cast(self):
        for given, to, kind in ((np.float32([1.5, -2, 1e-40]), TensorProto.INT32, np.int32),
                                (np.int16([15360, -16384, 1]), TensorProto.FLOAT16, np.float16),
                                (np.int8([-1, 5, -128]), TensorProto.UINT8, np.uint8)):
            with self.subTest(kind):
                self.assert_gives([node("BitCast", "a", "b", to=to), node("Equal", "b w", "c")],
                                  {"a": given, "w": given.view(kind).astype(float)}, np.ones(3))

    def test_floats_of_8_and_4_bits(self):
        """The values are those of the OCP's formats, and of onnx.ai/onnx/technical/float8.html."""
        for data_type, patterns, values, given, rounded in (
                (17, [0x7e, 0x01, 0xb8, 0x39], [448, 2 ** -9, -1, 1.125], [17, 19, 999],
                 [16, 20, 448]),
                (18, [0x7f, 0x01, 0xc0, 0x41], [240, 2 ** -10, -1, 1.125], [-999], [-240]),
                (19, [0x7b, 0x04, 0xbc, 0x3d], [57344, 2 ** -14, -1, 1.25], [9, 11], [8, 12]),
                (20, [0x7f, 0x08, 0xc0, 0x41], [57344, 2 ** -14, -1, 1.25], [1e6], [57344]),
                (23, [0x71, 0x3a], [0.5, 6, -1, 1.5], [2.5, 5.1, -9], [2, 6, -6]),
                (24, [127, 130, 124, 128], [1, 8, 0.125, 2], [1.1, 4], [2, 4])):
            with self.subTest(data_type):
                proto = plus_input([node("Cast", "a", "c", to=TensorProto.FLOAT)], {})
                proto.graph.initializer.append(TensorProto(
                    name="a", dims=[4], data_type=data_type, raw_data=bytes(patterns)))
                check(imported(proto), {"x": [np.zeros(())]}, {"y": [values]}, 1e-6)
                self.assert_gives([node("Cast", "a", "c", to=data_type)],
                                  {"a": np.float32(given)}, rounded)
        with self.assertRaisesRegex(Refused, "floats of 8 bits are supported only as constants"):
            imported(plus_input([node("Cast", "x", "c", to=17)], {}))

    def test_sparse_constants(self):
        def sparse(indices):
            return helper.make_sparse_tensor(numpy_helper.from_array(np.float32([4, -2]), "s"),
                                             numpy_helper.from_array(np.array(indices)), [2, 3])

        proto = plus_input([node("Constant", "", "t", sparse_value=sparse([[0, 2], [1, 0]])),
                            node("Add", "s t", "c")], {})
        proto.graph.sparse_initializer.append(sparse([1, 5]))
        check(imported(proto), {"x": [np.zeros(())]}, {"y": [[[0, 4, 4], [-2, 0, -2]]]})
        branch = body([node("Neg", "s", "r")], "", "r")
        branch.sparse_initializer.append(sparse([0, 4]))
        turn = body([node("Add", "v s", "w")], "i go v", "go w")
        turn.sparse_initializer.append(sparse([0, 5]))
        self.assert_gives([node("If", "yes", "t", then_branch=branch, else_branch=branch),
                           node("Loop", "two yes t", "c", body=turn)], {"yes": True, "two": 2},
                          [[4, 0, 0], [0, 2, -4]])
        for words, indices in ("no index 6 among 6", [1, 6]), ("do not suit", [1]):
            with self.assertRaisesRegex(Refused, words):
                imported(plus_input([node("Constant", "", "c", sparse_value=sparse(indices))], {}))

    def test_what_cannot_be_worked_out_is_named(self):
        word, large = np.array(["a" * 40], object), np.int64(2 ** 53 + 1)
        for words, op, inputs, attributes in (
                ('"a+" is not a number', "Cast", [word], {"to": TensorProto.FLOAT}),
                ("strings only where all of its inputs are constants", "Identity", [word], {}),
                ("must hold strings", "StringConcat", [word, 1], {}),
                ("not one row", "StringNormalizer", [np.zeros((2, 0), object)], {}),
                ("missing closing parenthesis", "RegexFullMatch", [word], {"pattern": "(a"}),
                ("match limit", "RegexFullMatch", [word], {"pattern": r"(a|aa?)+\d"}),
                (r"under 2\^53", "Mod", [large, 2], {}),
                (r"under 2\^53", "Cast", [large], {"to": TensorProto.INT8})):
            with self.subTest(words), self.assertRaisesRegex(Refused, words):
                imported(case(op, inputs, None, **attributes)[1])

    def test_a_loop_reads_outer_names_and_stops_at_its_condition(self):
        turn = body([node("Mul", "v three", "w"), node("Less", "w limit", "again"),
                     node("SequenceInsert", "s w", "t")], "i go v s", "again w t")
        self.assert_gives(
            [node("SequenceEmpty", "", "none"), node("Add", "one two", "three"),
             helper.make_node("Loop", ["", "yes", "one", "none"], ["last", "all"], body=turn),
             node("ConcatFromSequence", "all", "c", axis=0, new_axis=1)],
            {"yes": True, "one": 1.0, "two": 2.0, "limit": 50.0}, np.array([3, 9, 27, 81]))

    def test_refusals(self):
        def loop(op, operand):
            turn = body([node(op, operand, "w")], "i go v", "go w")
            return helper.make_node("Loop", ["", "yes", "one"], ["c"], body=turn)

        listed = node("SequenceConstruct", "one", "s")
        for words, nodes in (("more than 4096 turns", [loop("Neg", "v")]),
                             ("only on constants", [loop("NonZero", "x")]),
                             ("unsupported ops: Bernoulli", [loop("Bernoulli", "v")]),
                             ("is a sequence", [listed, node("Neg", "s", "c")]),
                             ("no position 1", [listed, node("SequenceAt", "s one", "c")])):
            with self.subTest(words), self.assertRaisesRegex(Refused, words):
                imported(plus_input(nodes, {"yes": True, "one": 1}))
