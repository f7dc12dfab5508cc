"""Number formats and tensors, in exact fractions."""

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


def significant(value, bits):
    """The nearest number with that many significant bits, ties upward."""
    step = Fraction(2) ** (math.frexp(value)[1] - bits)
    return math.floor(Fraction(value) / step + HALF) * step


def flatten(nested):
    if not isinstance(nested, list):
        return [nested]
    return [item for part in nested for item in flatten(part)]


def rows(values, length):
    return [values[at:at + length] for at in range(0, len(values), length)]


def repeated(values, count):
    return values * (count // len(values))


def transposed(values, length):
    return [value for column in zip(*rows(values, length)) for value in column]


def matrix_product(x, weights, length):
    return [sum(a * b for a, b in zip(vector, row))
            for vector in rows(x, length) for row in rows(weights, length)]
