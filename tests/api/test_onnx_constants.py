"""Ops on constants for which ONNX has no cases of its own, against numpy."""

import unittest

import numpy as np
from onnx import helper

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
