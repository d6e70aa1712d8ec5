#!/usr/bin/env python3
"""Computes the constants in runtime/base/tables/ with mpmath. Run it after changing it; a test compares the two.

Changing a maths table changes results in their last bit, and with them every replay and lockstep peer.
"""

import struct
from fractions import Fraction
from pathlib import Path
from typing import Any, Callable, Sequence

from mpmath import mp  # type: ignore

Real = Any  # An mpmath number; the library has no type annotations.

TABLE_FOLDER = Path(__file__).resolve().parent.parent / "runtime" / "base" / "tables"
PRECISION = 1600  # Bits: enough for every word of 1 / (2 pi).
WORD = 2**64


def literal(value: Real) -> str:
    """The nearest binary64 as a C hexadecimal literal, which every compiler reads exactly."""
    significand, exponent = float(value).hex().split("p")
    return f"{significand.rstrip('0').rstrip('.')}p{exponent}"


def braced(items: Sequence[str]) -> str:
    return "{" + ", ".join(items) + "}"


def words(value: int, count: int) -> list[str]:
    """64-bit literals, the most significant first."""
    return [f"0x{value // WORD**index % WORD:016X}" for index in reversed(range(count))]


def define(comment: str, name: str, value: object) -> str:
    return f"/// {comment}\n#define {name} ({value})\n"


def array(comment: str, kind: str, name: str, items: Sequence[str], per_line: int) -> str:
    lines = ["    " + ", ".join(items[start:start + per_line]) + ",\n" for start in range(0, len(items), per_line)]
    return f"/// {comment}\nstatic const {kind} {name}[{len(items)}] = {{\n{''.join(lines)}}};\n"


def doubles(comment: str, name: str, values: Sequence[Real]) -> str:
    return array(comment, "double", name, [literal(value) for value in values], 4)


def pairs(comment: str, name: str, values: Sequence[Sequence[Real]]) -> str:
    return array(comment, "ges_double_pair", name, [braced([literal(part) for part in pair]) for pair in values], 2)


def split(value: Real, *places: int) -> list[Real]:
    """Parts that sum to `value`: one multiple of 2^-place for each place, then the rest."""
    parts = []
    for place in places:
        parts.append(mp.ldexp(mp.nint(mp.ldexp(value, place)), -place))
        value -= parts[-1]
    return [*parts, value]


def fit(function: Callable[[Real], Real], low: Real, high: Real, count: int, error_bits: int) -> list[Real]:
    """The polynomial through `count` Chebyshev nodes, constant term first, checked to be within 2^-error_bits."""
    def spread(total: int) -> list[Real]:
        # The shift keeps the middle node off zero, where the fitted quotients are 0 / 0.
        cosines = [mp.cospi(mp.mpf(2 * index + 1) / (2 * total)) + mp.ldexp(1, -100) for index in range(total)]
        return [(mp.mpf(low) + high + (mp.mpf(high) - low) * cosine) / 2 for cosine in cosines]

    nodes = spread(count)
    powers = mp.matrix([[node**power for power in range(count)] for node in nodes])
    coefficients = list(mp.lu_solve(powers, mp.matrix([function(node) for node in nodes])))
    error = max(abs(mp.polyval(coefficients[::-1], point) - function(point)) for point in spread(64))
    if error > mp.ldexp(1, -error_bits):
        raise ValueError(f"the fit is only within 2^{float(mp.log(error, 2)):.1f}, not 2^-{error_bits}")
    return coefficients


def fit_odd(function: Callable[[Real], Real], limit: Real, count: int, error_bits: int) -> list[Real]:
    """P such that function(x) = x + x^3 P(x^2) for |x| <= limit."""
    return fit(lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z, 0, limit**2, count, error_bits)


def leading_bits(value: Fraction, count: int) -> int:
    """`value` scaled by a power of two to have `count` bits, rounded down."""
    scaled = value * Fraction(2) ** (count + 1 + value.denominator.bit_length() - value.numerator.bit_length())
    return int(scaled) >> (int(scaled).bit_length() - count)


def powers_of_ten() -> list[str]:
    stride, first, last = 27, -351, 324
    coarse = [leading_bits(Fraction(10) ** power, 192) for power in range(first, last + 1, stride)]
    fine = [leading_bits(Fraction(10) ** power, 64) for power in range(stride)]
    for power in range(first, last + 1):
        product = coarse[(power - first) // stride] * fine[(power - first) % stride]
        if leading_bits(Fraction(product), 128) != leading_bits(Fraction(10) ** power, 128):
            raise ValueError(f"10^{power} cannot be rebuilt from the tables")
    rows = [braced([braced(words(value, 3))]) for value in coarse]
    return [
        define("The power of ten in the first coarse entry.", "FIRST_POWER", first),
        define("The distance between coarse entries.", "POWER_STRIDE", stride),
        "typedef struct coarse_power {\n    uint64_t words[3];\n} coarse_power;\n",
        array(f"The leading 192 bits of 10^{first}, 10^{first + stride}, ... 10^{last}.", "coarse_power",
              "coarse_powers", rows, 1),
        array(f"10^0 to 10^{stride - 1}, exactly, shifted to fill the word.", "uint64_t", "fine_powers",
              [words(value, 1)[0] for value in fine], 5),
    ]


def from_bits(bits: int) -> Real:
    return mp.mpf(struct.unpack("<d", struct.pack("<Q", bits))[0])


def logarithm() -> list[str]:
    # The intervals divide the bit patterns from about sqrt(1/2) to sqrt(2), with 1 in the middle of one.
    steps, width = 128, 2**45
    start = 0x3FF0000000000000 - 75 * width - width // 2
    inverses, reach = [], mp.mpf(0)
    for index in range(steps):
        low, middle, high = (from_bits(start + index * width + half * width // 2) for half in range(3))
        inverses.append(split(1 / middle, 7 if middle < 1 else 8)[0])
        reach = max(reach, abs(low * inverses[-1] - 1), abs(high * inverses[-1] - 1))
    if reach >= 2**-7:
        raise ValueError("z * inverse - 1 would not be exact")
    series = fit(lambda r: (mp.log(1 + r) - r + r * r / 2) / r**3, -reach, reach, 7, 60)
    return [
        define("The number of intervals.", "LN_STEPS", steps),
        define("The bits of the first interval's lower end.", "LN_START", f"UINT64_C({words(start, 1)[0]})"),
        doubles("ln 2. The first part is a multiple of 2^-42.", "ln_two", split(mp.ln2, 42)),
        doubles("P in ln(1 + r) = r - r^2 / 2 + r^3 P(r).", "ln_series", series),
        array("About 1 / z for each interval, so short that z * inverse - 1 is representable.", "float", "ln_inverses",
              [literal(inverse) + "F" for inverse in inverses], 8),
        pairs("-ln(inverse). Each head is a multiple of 2^-42.", "ln_values",
              [split(-mp.log(inverse), 42) for inverse in inverses]),
    ]


def exponential() -> list[str]:
    steps = 64
    reach = mp.ln2 / steps / 2 + 2**-14  # A power's exponent has a tail that is added after the reduction.
    return [
        define("The number of steps in a doubling.", "EXP_STEPS", steps),
        define("Steps in a unit of the argument.", "EXP_STEPS_PER_UNIT", literal(steps / mp.ln2)),
        doubles("One step. Multiples of the first part are exact.", "exp_step", split(mp.ln2 / steps, 42)),
        doubles("P in exp(r) = 1 + r + r^2 P(r).", "exp_series",
                fit(lambda r: (mp.exp(r) - 1 - r) / r**2, -reach, reach, 5, 53)),
        pairs("2^(index / EXP_STEPS).", "exp_values",
              [split(mp.power(2, mp.mpf(index) / steps), 52) for index in range(steps)]),
    ]


def trigonometry() -> list[str]:
    steps, turn_words = 128, 20
    step = 2 * mp.pi / steps
    reach = step / 2 + 2**-20
    small_angle = mp.mpf(1) / 16
    return [
        define("The number of steps in a turn.", "TURN_STEPS", steps),
        define("Steps in a radian.", "STEPS_PER_RADIAN", literal(1 / step)),
        define("One step in radians, times 2^68.", "STEP_BITS", f"UINT64_C({words(int(mp.ldexp(step, 68)), 1)[0]})"),
        doubles("One step in radians. Up to 2^25 times each of the first three parts is exact.", "step_parts",
                split(step, 32, 58, 86)),
        doubles("P in sin r = r + r^3 P(r^2).", "sine_series", fit_odd(mp.sin, reach, 3, 55)),
        doubles("P in cos r = 1 + r^2 P(r^2).", "cosine_series",
                fit(lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, 0, reach**2, 3, 52)),
        define("The reach of the tangent's own series.", "SMALL_ANGLE", literal(small_angle)),
        doubles("P in tan x = x + x^3 P(x^2).", "tangent_series", fit_odd(mp.tan, small_angle, 5, 55)),
        pairs("The sine of each step. Each head has at most 26 bits.", "step_sines",
              [split(mp.sinpi(mp.mpf(2 * index) / steps), 26) for index in range(steps)]),
        array("Turns in a radian, 1 / (2 pi), in fixed point: the first word is the integer part.", "uint64_t",
              "turns_per_radian", words(int(WORD**turn_words / (2 * mp.pi)), turn_words + 1), 5),
    ]


def inverse_trigonometry() -> list[str]:
    steps = 64
    return [
        define("The number of steps from a slope of 0 to a slope of 1.", "SLOPE_STEPS", steps),
        pairs("0, pi / 2 and pi. Each head is a multiple of 2^-50.", "right_angles",
              [split(mp.pi * index / 2, 50) for index in range(3)]),
        doubles("P in asin x = x + x^3 P(x^2), for x up to 1 / 2.", "arcsine_series",
                fit_odd(mp.asin, mp.mpf(0.5), 14, 58)),
        doubles("P in atan x = x + x^3 P(x^2), for x up to half a step.", "arctangent_series",
                fit_odd(mp.atan, mp.mpf(0.5) / steps, 3, 50)),
        pairs("atan(index / SLOPE_STEPS). Each head is a multiple of 2^-50.", "slope_angles",
              [split(mp.atan(mp.mpf(index) / steps), 50) for index in range(steps + 1)]),
    ]


def header(name: str, include: str, sections: Sequence[str]) -> str:
    guard = f"GES_BASE_TABLES_{name.upper()}_H"
    opening = f"// Generated by scripts/generate_maths.py; do not edit.\n#ifndef {guard}\n#define {guard}\n"
    return "\n".join([opening, f"#include {include}\n", "// clang-format off", *sections, "// clang-format on\n",
                      "#endif\n"])


def generate() -> dict[str, str]:
    """The text of each header, by file name."""
    files = {"powers_of_ten.h": header("powers_of_ten", "<stdint.h>", powers_of_ten())}
    with mp.workprec(PRECISION):
        for table in (logarithm, exponential, trigonometry, inverse_trigonometry):
            files[f"{table.__name__}.h"] = header(table.__name__, '"base/double_pair.h"', table())
    return files


if __name__ == "__main__":
    for file_name, text in generate().items():
        (TABLE_FOLDER / file_name).write_text(text, encoding="ascii")
