"""Combinators for closed JSON shapes. A shape checks a value and returns its normal form, or raises Abort."""

import copy
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .errors import Abort

Json = Any
Object = dict[str, Any]
Shape = Callable[[Json], Json]

INT32_MAX = 2**31 - 1
UINT32_MAX = 2**32 - 1
INT64_MAX = 2**63 - 1


def require(condition: object, message: str, code: str = "invalidValue") -> None:
    if not condition:
        raise Abort(f"schema.{code}", message)


def invalid(wanted: str, value: Json) -> Abort:
    return Abort("schema.invalidValue", f"expected {wanted}, got {value!r:.200}")


def under(key: object, shape: Shape, value: Json) -> Json:
    """Applies a shape to a member, so that a failure's `field` names the path to it."""
    try:
        return shape(value)
    except Abort as error:
        error.context["field"] = f"/{key}{error.context.get('field', '')}"
        raise


def anything(value: Json) -> Json:
    return value


def string(value: Json) -> Json:
    if type(value) is not str:
        raise invalid("a string", value)
    return value


def boolean(value: Json) -> Json:
    if type(value) is not bool:
        raise invalid("true or false", value)
    return value


def null(value: Json) -> Json:
    if value is not None:
        raise invalid("null", value)


def integer(low: int, high: int) -> Shape:
    def check(value: Json) -> Json:
        if type(value) is not int or not low <= value <= high:
            raise invalid(f"an integer in {low}..{high}", value)
        return value
    return check


def matching(pattern: str, wanted: str) -> Shape:
    compiled = re.compile(pattern, re.DOTALL)

    def check(value: Json) -> Json:
        if type(value) is not str or not compiled.fullmatch(value):
            raise invalid(wanted, value)
        return value
    return check


def one_of(*choices: str, wanted: str = "") -> Shape:
    allowed = frozenset(choices)

    def check(value: Json) -> Json:
        if type(value) is not str or value not in allowed:
            raise invalid(wanted or "one of " + ", ".join(choices), value)
        return value
    return check


def nullable(shape: Shape) -> Shape:
    return lambda value: None if value is None else shape(value)


def where(shape: Shape, holds: Callable[[Json], object], message: str) -> Shape:
    """Narrows a shape by a rule about its normal form."""
    def check(value: Json) -> Json:
        result = shape(value)
        require(holds(result), message)
        return result
    return check


def nonempty(shape: Shape) -> Shape:
    return where(shape, len, "must not be empty")


def all_distinct(items: Iterable[object]) -> bool:
    listed = list(items)
    return len(set(listed)) == len(listed)


def array(item: Shape) -> Shape:
    def check(value: Json) -> Json:
        if type(value) is not list:
            raise invalid("an array", value)
        return [under(index, item, element) for index, element in enumerate(value)]
    return check


def distinct_array(item: Shape) -> Shape:
    return where(array(item), all_distinct, "must not repeat an item")


def table(key: Shape, item: Shape) -> Shape:
    """An object whose keys are data."""
    def check(value: Json) -> Json:
        if type(value) is not dict:
            raise invalid("an object", value)
        return {under(name, key, name): under(name, item, member) for name, member in value.items()}
    return check


def record(required: Mapping[str, Shape], optional: Mapping[str, Shape] | None = None, **defaults: Json) -> Shape:
    """A closed object. `defaults` stand in for absent optional keys."""
    fields = {**required, **(optional or {})}

    def check(value: Json) -> Json:
        if type(value) is not dict:
            raise invalid("an object", value)
        result = {}
        for key, member in value.items():
            if key not in fields:
                raise Abort("schema.unknownField", f"unknown key {key!r}")
            result[key] = under(key, fields[key], member)
        for key in required:
            if key not in result:
                raise Abort("schema.missingField", f"missing key {key!r}")
        for key, default in defaults.items():
            if key not in result:
                result[key] = copy.copy(default)
        return result
    return check


def variants(key: str, choices: Mapping[str, Mapping[str, Shape]]) -> Shape:
    """Closed objects told apart by the string under `key`."""
    selector = one_of(*choices)
    shapes = {name: record({key: string, **fields}) for name, fields in choices.items()}

    def check(value: Json) -> Json:
        if type(value) is not dict:
            raise invalid("an object", value)
        return shapes[under(key, selector, value.get(key))](value)
    return check


text = nonempty(string)
uint = integer(0, 2**64 - 1)
positive = integer(1, INT32_MAX)
int32 = integer(-INT32_MAX - 1, INT32_MAX)
identifier = matching(r"[a-z][a-z0-9]*([.-][a-z0-9]+)*", "an id such as a.b-c")
