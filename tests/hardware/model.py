"""The ops' formulas in exact fractions. It shares no code with qord's evaluator."""

import math
import re
from fractions import Fraction

import paths  # noqa: F401
from builder import BOOL, Format

HALF = Fraction(1, 2)


def parse_type(name):
    if name == "bool":
        return BOOL
    if match := re.fullmatch(r"bitstream<(\d+)>", name):
        return Format(1, 0, False, int(match[1]))
    if match := re.fullmatch(r"(u?)int(\d+)", name):
        return Format(int(match[2]), 0, not match[1])
    match = re.fullmatch(r"(U?)Q(-?\d+)\.(-?\d+)", name)
    return Format(int(match[2]) + int(match[3]), int(match[3]), not match[1])


def step_of(number):
    return Fraction(2) ** -number.fraction


def floor_to(value, number):
    return math.floor(value / step_of(number)) * step_of(number)


def fit(value, number, rounding="floor", overflow="saturate"):
    word = math.floor(value / step_of(number) + (HALF if rounding == "nearest" else 0))
    if overflow == "wrap":
        word = (word - number.least) % (1 << number.bits) + number.least
    return min(max(word, number.least), number.most) * step_of(number)


def flatten(nested):
    if not isinstance(nested, list):
        return [nested]
    return [item for part in nested for item in flatten(part)]


def rows(values, length):
    return [values[at:at + length] for at in range(0, len(values), length)]


def repeated(values, count):
    return values * (count // len(values))


def matrix_product(x, weights, length):
    return [sum(a * b for a, b in zip(vector, row))
            for vector in rows(x, length) for row in rows(weights, length)]


class Node:
    """Each op is a method that takes its operands' values and gives exact results."""

    def __init__(self, written, reported, inputs):
        self.fields, self.inputs = written, inputs
        self.shape, self.type = reported["shape"], parse_type(reported["type"])
        self.size = math.prod(self.shape)
        self.row = self.shape[-1] if self.shape else 1
        self.state = None

    def fit(self, value, number=None):
        return fit(value, number or self.type, self.fields.get("rounding"),
                   self.fields.get("overflow"))

    def real(self, name, default=None):
        return Fraction(self.fields.get(name, default))

    def constant(self):
        if "raw" in self.fields:
            return [int(word) * step_of(self.type) for word in flatten(self.fields["raw"])]
        return [fit(Fraction(value), self.type, "nearest", self.fields.get("overflow"))
                for value in flatten(self.fields["values"])]

    def output(self, x):
        return x

    requantize = output

    def relu(self, x):
        return [max(value, 0) for value in x]

    def pairs(self, a, b):
        return zip(repeated(a, self.size), repeated(b, self.size))

    def add(self, a, b):
        return [left + right for left, right in self.pairs(a, b)]

    def sub(self, a, b):
        return [left - right for left, right in self.pairs(a, b)]

    def dense(self, x, weights, bias=(0,)):
        return self.add(matrix_product(x, weights, self.inputs[0].row), list(bias))

    def state_type(self):
        name = self.fields.get("state_type")
        return parse_type(name) if name else self.inputs[0].type

    def neurons(self, operands, refractory_period):
        number = self.state_type()
        rest, reset, threshold = (
            fit(self.real(name, default), number, "nearest")
            for name, default in (("v_rest", 0), ("v_reset", 0), ("v_threshold", 1)))
        self.state = self.state or [(rest, 0)] * self.size
        spikes = []
        for i, (v, waits) in enumerate(self.state):
            current, leak, gain, noise = (self.fit(x[i % len(x)], number) for x in operands)
            u = self.fit(v + floor_to((rest - v) * leak, number) + floor_to(current * gain, number)
                         + noise, number)
            spikes.append(int(waits == 0 and u >= threshold))
            self.state[i] = ((rest, waits - 1) if waits
                             else (reset, refractory_period) if spikes[-1] else (u, 0))
        return spikes

    def lif_step(self, current, leak, gain, noise=(0,)):
        return self.neurons([current, leak, gain, noise], self.fields.get("refractory_period", 2))

    def dense_forward(self, x, weights, leak, gain):
        return self.neurons([matrix_product(x, weights, self.inputs[0].row), leak, gain, [0]], 0)


def run(graph, report, frames):
    """`frames` has each input's words, frame by frame. Returns the same for the outputs.
    The report gives only the order of the nodes, and the shapes and types that were left out."""
    written = {node["id"]: node for node in graph["nodes"]}
    nodes = {}
    for reported in report["nodes"]:
        node = written[reported["id"]]
        nodes[node["id"]] = Node(node, reported, [nodes[name] for name in node.get("inputs", [])])
    outputs = {name: [] for name in nodes if written[name]["op"] == "output"}
    values = {}
    for frame in range(len(next(iter(frames.values())))):
        for name, node in nodes.items():
            if name in frames:
                values[name] = [word * step_of(node.type) for word in frames[name][frame]]
            elif frame == 0 or node.inputs:
                operands = [values[operand] for operand in node.fields.get("inputs", [])]
                exact = getattr(node, node.fields["op"])(*operands)
                values[name] = [node.fit(value) for value in exact]
        for name, words in outputs.items():
            words.append([int(value / step_of(nodes[name].type)) for value in values[name]])
    return outputs
