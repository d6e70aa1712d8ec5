"""Numbers as they travel: decimal strings, so that no JSON library rounds them."""

import math
import struct
from decimal import Decimal

from .shapes import INT64_MAX, Json, Shape, invalid, matching, where

_SPECIAL = ("NaN", "Infinity", "-Infinity")

int64 = where(matching(r"0|-?[1-9][0-9]{0,18}", "an Int64 as a decimal string"),
              lambda digits: -INT64_MAX - 1 <= int(digits) <= INT64_MAX, "is outside Int64")
duration = where(int64, lambda digits: int(digits) >= 0, "must not be negative")
binary64 = where(matching(r"NaN|-?Infinity|[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", "a Binary64 string"),
                 lambda digits: digits in _SPECIAL or math.isfinite(float(digits)), "overflows Binary64")


def idle_duration(value: Json) -> Json:
    return value if value == "none" else duration(value)


def spell(number: float, plain_below: float = 1e16) -> str:
    """The shortest string that reads back as `number`, with an exponent from `plain_below` upwards."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    if 1 <= abs(number) < plain_below:
        return format(Decimal(repr(number)), "f").removesuffix(".0")
    mantissa, _, exponent = repr(number).partition("e")
    return mantissa.removesuffix(".0") + (f"e{int(exponent)}" if exponent else "")


def shortest_binary64(plain_below: float = 1e16) -> Shape:
    """Authors get one spelling for each number."""
    def check(value: Json) -> Json:
        canonical = spell(float(binary64(value)), plain_below)
        if value != canonical:
            raise invalid(f"the shortest form {canonical!r}", value)
        return value
    return check


def _ordered_bits(number: float) -> int:
    bits: int = struct.unpack("<Q", struct.pack("<d", number))[0]
    return bits ^ (2**64 - 1) if bits >> 63 else bits | 1 << 63


def binary64_matches(expected: float, actual: float, max_ulps: int | None) -> bool:
    """Compares bits, or allows `max_ulps` representable numbers of distance."""
    if max_ulps is None:
        return _ordered_bits(expected) == _ordered_bits(actual)
    if expected == actual:
        return True
    return (math.isfinite(expected) and math.isfinite(actual)
            and abs(_ordered_bits(expected) - _ordered_bits(actual)) <= max_ulps)
