"""Whatever cannot include runtime/base/units.h lists the same units and suffixes, and scaling rounds once."""

import ast
import math
import random
import re
from fractions import Fraction

from conformance_support import ROOT

STRING = r'"(?:[^"\\]|\\.)*"'


def source(path):
    return (ROOT / path).read_text(encoding="utf-8")


def decoded(literal):
    """The text of a C string literal, whose escapes are UTF-8 bytes."""
    return ast.literal_eval(literal.encode().decode("latin-1")).encode("latin-1").decode()


TABLE = source("runtime/base/units.h")
UNITS = re.findall(rf"X\((\w+), {STRING}, ({STRING})\)", TABLE)
LITERALS = [symbol for _, symbol in UNITS] + re.findall(rf"X\(({STRING}),", TABLE)
# Longest first, so that the first match is the longest.
SUFFIXES = sorted(filter(None, map(decoded, LITERALS)), key=lambda suffix: (-len(suffix.encode()), suffix))


def test_the_public_constants_are_the_rows_in_order():
    constants = re.findall(r"GES_UNIT_(\w+) = (\d+)", source("include/ges/value.h"))
    assert constants == [(name, str(number)) for number, (name, _) in enumerate(UNITS)]


def test_the_highlighter_has_the_suffixes():
    listed = re.search(r"suffixes\[\] = \{(.*?)\};", source("libraries/highlight/script.c"), re.DOTALL)[1]
    assert [decoded(literal) for literal in re.findall(STRING, listed)] == SUFFIXES


def test_the_grammar_has_the_suffixes():
    choices = "|".join(re.sub(r"[()*^]", r"\\\\\g<0>", suffix) for suffix in SUFFIXES)
    assert f"(?:(?:{choices})(?:(?<![A-Za-z0-9])|" in source("editors/syntaxes/ges.tmLanguage.json")


def near_midpoints(factor):
    """Decimals whose products lie on, just below and just above the point where rounding changes."""
    generator = random.Random(1)
    for digits in (3, 17, 18, 19, 20, 21, 40, 760, 790, 1000):
        for exponent in (-1060, -300, -5, 0, 10, 52, 53, 62, 63, 900):
            below = math.ldexp(1 + generator.random(), exponent)
            target = (Fraction(below) + Fraction(math.ulp(below)) / 2) / factor
            scale = digits - math.floor(math.log10(target.numerator) - math.log10(target.denominator))
            yield from (f"{math.floor(target * Fraction(10) ** scale) + step}e{-scale}" for step in (0, 1))
    # Nine times an odd number is exactly between two doubles here, and the quotient's digits end.
    for odd in (2**50 + 1, 2**50 + 3):
        tie = Fraction(9 * odd, 2**20) / factor * 10**60
        yield from (f"{tie}e-60", f"{tie}.{'0' * 900}1e-60", f"{tie - 1}.{'9' * 900}e-60")
    yield from ("0", "0.1", "1_000.000_1", "2562047788015215.5", "2562047788015215.502", "0.000000000000000000000025")


def test_a_spelling_with_a_factor_rounds_once(ges):
    cases = [(text, suffix, factor) for suffix, factor in (("Wh", 3600), ("kWh", 3600000), ("mAh", Fraction(18, 5)))
             for text in near_midpoints(factor)]
    texts = ",".join(f"'{text}{suffix}'" for text, suffix, _ in cases)
    ges.write("scale.ges", f"on Main(args) {{ for text in [{texts}] emit ConsoleOut(text as :Number) }}")
    lines = ges("run", "--quiet", "scale.ges").stdout.split()
    assert len(lines) == len(cases)
    for (text, suffix, factor), line in zip(cases, lines):
        exact = Fraction(text.replace("_", "")) * factor
        wanted = exact if exact.denominator == 1 and exact < 2**63 else float(exact)
        assert (int if line[:-1].isdigit() else float)(line[:-1]) == wanted, text + suffix
