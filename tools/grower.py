"""The random choices that random graphs are made of."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from builder import Builder, Format, Shape, Tensor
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

    def port_fold(self, shape: Shape, number: Format) -> Json:
        shape = (*shape, number.stream_length) if number.stream_length else shape
        if not shape or not self.maybe(0.4):
            return {}
        return {"fold": {"output_parallelism": self.lanes(shape[-1], math.prod(shape[:-1]) > 1)}}

    def new_input(self, shape: Shape, number: Format) -> Tensor:
        value = self.input(shape, number, **self.port_fold(shape, number))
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
        known = [value for value in self.values
                 if suits(value) and not value.format.stream_length and value.size <= MOST_ELEMENTS]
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

    def bitstream(self, like: Tensor | None = None) -> Tensor:
        known = [value for value in self.values if value.format.stream_length and (
            not like or (value.format == like.format and value.shape in (like.shape, ())))]
        if known and self.maybe(0.6):
            return self.chance.choice(known)
        return self.new_input(self.trailing(like.shape) if like else self.few(),
                              like.format if like else self.bitstream_format())

    def bitstream_format(self) -> Format:
        return Format(1, 0, False, self.chance.randint(1, 8 * self.style.longest_row))

    def few(self) -> Shape:
        return tuple(self.chance.randint(1, 3) for _ in range(self.chance.randint(0, 2)))

    def image(self) -> Tensor:
        side = self.style.longest_row * 2 // 3
        return self.main(lambda value: len(value.shape) == 3 and value.shape[1] > 1,
                         (self.chance.randint(1, side), self.chance.randint(2, side),
                          self.chance.choice([1, 2, 3, 4, 6])))

    def real(self) -> float:
        return self.chance.choice([self.chance.randint(-12, 12) / 4, self.chance.uniform(-3, 3)])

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
        self.values.append(value)
        return value
