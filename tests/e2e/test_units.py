"""Whatever cannot include runtime/base/units.h lists the same units and suffixes."""

import ast
import re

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
