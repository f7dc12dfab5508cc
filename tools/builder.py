"""Writes a graph node by node, keeping each tensor's shape and number format."""

import math
import random
from dataclasses import dataclass
from typing import Any

from program import Json

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Format:
    bits: int
    fraction: int = 0
    signed: bool = True
    stream_length: int = 0

    def __str__(self) -> str:
        if self.stream_length:
            return f"bitstream<{self.stream_length}>"
        return f"{'' if self.signed else 'U'}Q{self.bits - self.fraction}.{self.fraction}"

    @property
    def least(self) -> int:
        return -(1 << (self.bits - 1)) if self.signed else 0

    @property
    def most(self) -> int:
        return (1 << (self.bits - self.signed)) - 1

    def arbitrary_word(self, chance: random.Random) -> int:
        """Often an extreme or a small word, since those are where arithmetic goes wrong."""
        kind = chance.random()
        if kind < 0.1:
            return chance.choice([self.least, self.most, 0])
        shift = chance.randrange(self.bits) if kind < 0.6 else 0
        return chance.randint(self.least, self.most) >> shift


BOOL = Format(1, 0, False)
Q8_8 = Format(16, 8)


@dataclass(frozen=True)
class Tensor:
    id: str
    shape: Shape
    format: Format

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def row(self) -> int:
        return self.shape[-1] if self.shape else 1


class Builder:
    def __init__(self, name: str, seed: int = 0) -> None:
        self.name = name
        self.chance = random.Random(seed)
        self.nodes: list[Json] = []

    def node(self, op: str, inputs: list[Tensor], shape: Shape, number: Format,
             **fields: Any) -> Tensor:
        """The shape and the type are written out, so qord checks them against its own rules."""
        node: Json = {"id": f"{op}{len(self.nodes)}", "op": op,
                      "inputs": [item.id for item in inputs],
                "shape": list(shape), "type": str(number), **fields}
        self.nodes.append(node)
        return Tensor(node["id"], shape, number)

    def input(self, shape: Shape, number: Format, **fields: Any) -> Tensor:
        return self.node("input", [], shape, number, **fields)

    def constant(self, shape: Shape, number: Format, words: list[int] | None = None,
                 **fields: Any) -> Tensor:
        if words is None:
            words = [self.chance.randint(number.least, number.most)
                     for _ in range(math.prod(shape))]
        # JSON integers stop at 2^63 in many readers, so qord takes larger ones as strings.
        raw = [str(word) if word >> 63 > 0 else word for word in words]
        return self.node("constant", [], shape, number, raw=raw, **fields)

    def output(self, value: Tensor, **fields: Any) -> Tensor:
        return self.node("output", [value], value.shape, value.format, **fields)

    def dense(self, x: Tensor, weights: Tensor, number: Format, **fields: Any) -> Tensor:
        return self.node("dense", [x, weights], (*x.shape[:-1], weights.shape[0]), number, **fields)

    def request(self, target: str | Json = "ZU3EG", **options: Any) -> Json:
        return {"target": target, "options": options,
                "graph": {"name": self.name, "nodes": self.nodes}}


def fold(inputs: int, outputs: int) -> Json:
    return {"input_parallelism": inputs, "output_parallelism": outputs}
