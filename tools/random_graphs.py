"""Seeded random graphs over every op, for simulation and for synthesis."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from builder import BOOL, Builder, Format, Shape, Tensor
from program import Json


@dataclass(frozen=True)
class Style:
    most_ops: int
    longest_row: int
    widths: tuple[int, ...]
    oddness: float  # the chance of a scale, a sign or a constant that few real designs have


# Looks for corners.
WILD = Style(most_ops=5, longest_row=9, widths=(1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 19, 33, 64),
             oddness=0.3)
# Looks like a small part of a real design.
PLAIN = Style(most_ops=3, longest_row=32, widths=(2, 4, 4, 6, 8, 8, 8, 10, 12, 16, 16, 16, 18, 24),
              oddness=0.05)
MOST_ELEMENTS = 600


class Grower(Builder):
    """Adds ops at random, each reading tensors that are there or new inputs and constants."""

    def __init__(self, name: str, seed: int, style: Style) -> None:
        super().__init__(name, seed)
        self.style = style
        self.values: list[Tensor] = []

    def maybe(self, probability: float) -> bool:
        return self.chance.random() < probability

    def odd(self) -> bool:
        return self.maybe(self.style.oddness)

    def length(self) -> int:
        return self.chance.randint(1 if self.odd() else 2, self.style.longest_row)

    def any_shape(self) -> Shape:
        outer = self.chance.choice([0, 0, 1, 1, 2])
        return (*(self.chance.randint(1, 4) for _ in range(outer)), self.length())

    def any_format(self, integer_bits: int = 3) -> Format:
        bits = self.chance.choice(self.style.widths)
        spread = 8 if self.odd() else 1
        fraction = bits - min(integer_bits, bits) + self.chance.randint(-spread, spread)
        return Format(bits, fraction, not self.odd())

    def lanes(self, length: int, divides: bool) -> int:
        return self.chance.choice(
            [count for count in range(1, length + 1) if not divides or length % count == 0])

    def port_fold(self, shape: Shape) -> Json:
        if not shape or not self.maybe(0.4):
            return {}
        return {"fold": {"output_parallelism": self.lanes(shape[-1], math.prod(shape[:-1]) > 1)}}

    def new_input(self, shape: Shape, number: Format) -> Tensor:
        value = self.input(shape, number, **self.port_fold(shape))
        self.values.append(value)
        return value

    def new_constant(self, shape: Shape, number: Format) -> Tensor:
        count = math.prod(shape)
        words = [number.arbitrary_word(self.chance) for _ in range(count)] if self.odd() else None
        storage = self.chance.choice(["distributed", "block", "ultra"])
        return self.constant(shape, number, words,
                             **({"storage": storage} if self.maybe(0.25) else {}))

    def main(self, suits: Callable[[Tensor], bool] = lambda value: True,
             shape: Shape | None = None) -> Tensor:
        """An op's first operand: mostly the latest tensor that suits it."""
        known = [value for value in self.values if suits(value) and not value.format.stream_length]
        if known and self.maybe(0.95):
            return known[-1] if self.maybe(0.7) else self.chance.choice(known)
        if self.values and self.odd():
            return self.new_constant(shape or self.any_shape(), self.any_format())
        return self.new_input(shape or self.any_shape(), self.any_format())

    def side(self, shape: Shape, number: Format | None = None, at_run_time: float = 0.25) -> Tensor:
        """A further operand: a tensor that is there, a new input, or a constant."""
        known = [value for value in self.values
                 if value.shape == shape and not value.format.stream_length]
        if known and self.maybe(2 * at_run_time):
            return self.chance.choice(known)
        make = self.new_input if self.maybe(at_run_time) else self.new_constant
        return make(shape, number or self.any_format())

    def trailing(self, shape: Shape) -> Shape:
        return shape[self.chance.choice([0, self.chance.randint(0, len(shape))]):]

    def fit(self) -> Json:
        return {"rounding": "nearest" if self.maybe(0.3) else "floor",
                "overflow": "wrap" if self.maybe(0.3) else "saturate"}

    def multiplier(self) -> Json:
        return {"multiplier": self.chance.choice(["auto", "auto", "auto", "dsp", "lut"])}

    def row_fold(self, length: int) -> Json:
        pinned = {"fold": {"output_parallelism": self.lanes(length, False)}}
        return pinned if self.maybe(0.4) else {}

    def matrix_fold(self, inputs: int, outputs: int) -> Json:
        if not self.maybe(0.6):
            return {}
        lanes_in = self.lanes(min(inputs, 12), False)
        lanes_out = self.lanes(min(outputs, 24 // lanes_in), False)
        return {"fold": {"input_parallelism": lanes_in, "output_parallelism": lanes_out}}

    def result(self, op: str, inputs: list[Tensor], shape: Shape, number: Format | None = None,
               **fields: Any) -> Tensor:
        value = self.node(op, inputs, shape, number or self.any_format(4), **fields)
        if value.size <= MOST_ELEMENTS:
            self.values.append(value)
        return value


def grow_conversion(graph: Grower, op: str) -> None:
    x = graph.main()
    graph.result(op, [x], x.shape, x.format if graph.maybe(0.4) else None, **graph.fit(),
                 **graph.row_fold(x.row))


def grow_pair(graph: Grower, op: str) -> None:
    x = graph.main()
    operands = [x, graph.side(graph.trailing(x.shape), at_run_time=0.45)]
    graph.chance.shuffle(operands)
    graph.result(op, operands, x.shape, **graph.fit(), **graph.row_fold(x.row))


def grow_dense(graph: Grower, op: str) -> None:
    x = graph.main()
    shape = (*x.shape[:-1], graph.length())
    weights = graph.side((shape[-1], x.row), graph.any_format(1), at_run_time=0.15)
    bias = [graph.side(graph.trailing(shape), at_run_time=0.15)] if graph.maybe(0.6) else []
    graph.result(op, [x, weights, *bias], shape, **graph.fit(), **graph.multiplier(),
                 **graph.matrix_fold(x.row, shape[-1]))


def neuron_fields(graph: Grower) -> Json:
    fields: Json = {"v_threshold": graph.chance.choice([0.25, 1, 1.5]), **graph.fit()}
    if graph.maybe(0.4):
        fields.update(v_rest=graph.chance.choice([-0.5, 0.125]), v_reset=-0.25)
    if graph.maybe(0.5):
        fields["state_type"] = str(graph.any_format(4))
    return fields


def neuron_factors(graph: Grower, shape: Shape, count: int) -> list[Tensor]:
    return [graph.side(graph.trailing(shape) if graph.maybe(0.5) else (), graph.any_format(1))
            for _ in range(count)]


def grow_lif_step(graph: Grower, op: str) -> None:
    x = graph.main()
    graph.result(op, [x, *neuron_factors(graph, x.shape, graph.chance.randint(2, 3))], x.shape,
                 BOOL, refractory_period=graph.chance.randint(0, 3), **neuron_fields(graph),
                 **graph.multiplier(), **graph.row_fold(x.row))


def grow_dense_forward(graph: Grower, op: str) -> None:
    x = graph.main()
    shape = (*x.shape[:-1], graph.length())
    weights = graph.side((shape[-1], x.row), graph.any_format(1), at_run_time=0.15)
    graph.result(op, [x, weights, *neuron_factors(graph, shape, 2)], shape, BOOL,
                 **neuron_fields(graph), **graph.matrix_fold(x.row, shape[-1]))


GROWERS: dict[str, Callable[[Grower, str], None]] = {
    "add": grow_pair,
    "dense": grow_dense,
    "dense_forward": grow_dense_forward,
    "lif_step": grow_lif_step,
    "relu": grow_conversion,
    "requantize": grow_conversion,
    "sub": grow_pair,
}
COMMON = ["dense", "dense", "add", "relu"]


def random_request(seed: int, style: Style, target: str | None = None) -> Json:
    """Seeds in a row go through every op in turn."""
    graph = Grower(f"graph{seed}", seed, style)
    ops = graph.chance.choices([*GROWERS, *COMMON], k=graph.chance.randrange(style.most_ops))
    ops.insert(graph.chance.randint(0, len(ops)), list(GROWERS)[seed % len(GROWERS)])
    for op in ops:
        GROWERS[op](graph, op)

    read = {name for node in graph.nodes for name in node["inputs"]}
    for node in list(graph.nodes):
        value = next((value for value in graph.values if value.id == node["id"]), None)
        if node["id"] not in read or (value and graph.odd() and graph.maybe(0.2)):
            graph.nodes.append({"id": f"y{len(graph.nodes)}", "op": "output",
                                "inputs": [node["id"]], **graph.port_fold(tuple(node["shape"]))})

    target = target or graph.chance.choice(["xc7z020", "U250"])
    if target == "xc7z020":
        for node in graph.nodes:
            if node.get("storage") == "ultra":
                node["storage"] = "block"
    busiest = max(math.prod(node.get("shape", [])) for node in graph.nodes)
    return graph.request(target, minimize=graph.chance.choice(["lut", "dsp"]),
                         max_interval_cycles=busiest * graph.chance.choice([1, 2, 4, 8]) // 4 + 1)
