"""The transport forms of values and messages, and what it means for two of them to match."""

import re
from functools import cache

from . import names
from .numbers import binary64, binary64_matches, int64, shortest_binary64
from .shapes import Json, Object, Shape, array, invalid, matching, one_of, positive, record, string, where

_boolean_spelling = one_of("true", "false")
_GEOMETRY = (":Box", ":Poly", ":Disc")
_BINARY64_FIELDS = {
    ":Number.binary64": ("value",), ":Quantity.binary64": ("value",), ":Percentage": ("value",),
    ":Vector": ("x", "y", "z"), ":Point": ("x", "y", "z"), ":Range.binary64": ("from", "to", "step"),
    ":Disc": ("radius",),
}


def _unit(symbols: dict[str, str]) -> Shape:
    units = {spelling: f":{name}" for name, symbol in symbols.items() for spelling in (name, symbol, f":{name}")}
    known = one_of(*units, wanted="a unit")
    return lambda value: units[known(value)]


def _boolean(value: Json) -> Json:
    return str(value).lower() if type(value) is bool else _boolean_spelling(value)


def _in_key_order(entries: list[Object]) -> list[Object]:
    last_of_each = {entry["key"]: entry for entry in entries}
    return [last_of_each[key] for key in sorted(last_of_each)]


class Transport:
    """The shapes `value`, `arguments` and `message` under one rule for Binary64 strings and map order."""

    def __init__(self, real: Shape, sort_entries: bool, is_later: bool = True) -> None:
        def typed(required: dict[str, Shape], optional: dict[str, Shape] | None = None) -> Shape:
            return record({"type": string, **required}, optional)

        unit = _unit(names.UNIT_SYMBOLS | (names.LATER_UNIT_SYMBOLS if is_later else {}))
        self._custom_type = re.compile(r":[A-Z][A-Za-z0-9]*" + (r"(_[A-Z][A-Za-z0-9]*)*" if is_later else ""))
        self.arguments = array(record({"name": string, "value": self.value}))
        self.message = record({"name": string}, {"args": self.arguments, "tags": array(string)}, args=[], tags=[])
        self.entries = entries = array(record({"key": string, "value": self.value}))
        self._keyed = typed({"entries": (lambda value: _in_key_order(entries(value))) if sort_entries else entries})
        spatial = typed({"x": real, "y": real, "z": real}, {"unit": unit})
        self._shapes = {
            ":Nothing": typed({}),
            ":Boolean": typed({"value": _boolean}),
            ":Text": typed({"value": string}),
            ":Tag": typed({"value": string}),
            ":Number.int64": typed({"value": int64}),
            ":Number.binary64": typed({"value": real}),
            ":Quantity.int64": typed({"value": int64, "unit": unit}),
            ":Quantity.binary64": typed({"value": real, "unit": unit}),
            ":Percentage": typed({"value": real}),
            ":Vector": spatial,
            ":Point": spatial,
            ":Range.int64": typed({"from": int64, "to": int64, "step": int64}),
            ":Range.binary64": typed({"from": real, "to": real, "step": real}),
            ":Dice": typed({"rolls": array(positive)}),
            ":List": typed({"items": array(self.value)}),
            ":Message": typed({"message": self.message}),
        }
        if is_later:
            point = where(typed({"x": real, "y": real, "z": real}), lambda form: form["type"] == ":Point",
                          "must be a point")
            self._shapes |= {
                ":Bytes": typed({"value": matching(r"([0-9a-f]{2})*", "lowercase hexadecimal bytes")}),
                ":Box": typed({"lower": point, "upper": point}, {"unit": unit}),
                ":Poly": typed({"points": array(point)}, {"unit": unit}),
                ":Disc": typed({"center": point, "radius": real}, {"unit": unit}),
            }

    def value(self, value: Json) -> Json:
        name = value.get("type") if type(value) is dict else None
        if type(name) is not str or not (name in self._shapes or self._custom_type.fullmatch(name)):
            raise invalid("a value with a known type", value)
        if name in _GEOMETRY and "entries" in value:
            return self._keyed(value)
        return self._shapes.get(name, self._keyed)(value)


# Scenarios treat a map as a set of entries. API cases test the ordering itself, so theirs stay as they are.
AUTHORED = Transport(shortest_binary64(), sort_entries=True)
AUTHORED_VERBATIM = Transport(shortest_binary64(), sort_entries=False)


@cache
def observed(is_later: bool, sort_entries: bool = True) -> Transport:
    return Transport(binary64, sort_entries, is_later)


def matches(expected: Json, actual: Json, max_ulps: int | None) -> bool:
    """Whole equality of values, messages, or anything built of them."""
    if type(expected) is not type(actual):
        return False
    if type(expected) is list:
        return len(expected) == len(actual) and all(matches(*pair, max_ulps) for pair in zip(expected, actual))
    if type(expected) is not dict:
        return bool(expected == actual)
    reals = () if "entries" in expected else _BINARY64_FIELDS.get(expected.get("type", ""), ())
    if any(expected[key] == "NaN" for key in reals):
        return bool(actual == {"type": ":Nothing"})
    if expected.keys() != actual.keys() or expected.get("type") != actual.get("type"):
        return False
    return all(binary64_matches(float(member), float(actual[key]), max_ulps) if key in reals
               else matches(member, actual[key], max_ulps) for key, member in expected.items())
