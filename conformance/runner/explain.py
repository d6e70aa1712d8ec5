"""Tells a person why a case did not pass: its source, then expected beside actual."""

import difflib
import json
from collections.abc import Iterator
from itertools import islice, zip_longest

from . import names
from .judge_scenario import event_matches
from .shapes import Json, Object
from .values import matches
from .verdict import Verdict

MAX_SOURCE_LINES = 150
MAX_ROWS = 25
MAX_COLUMN_WIDTH = 56
_UNIT_SYMBOLS = {f":{name}": symbol for name, symbol in (names.UNIT_SYMBOLS | names.LATER_UNIT_SYMBOLS).items()}

Row = tuple[str, str, str]  # where, expected, actual


def _show_value(value: Object) -> str:
    name, unit = value["type"], _UNIT_SYMBOLS.get(value.get("unit", ""), "")
    if name == ":Nothing":
        return "nothing"
    if name == ":Text":
        return json.dumps(value["value"], ensure_ascii=False)
    if name == ":Tag":
        return f"#{value['value']}"
    if name.startswith((":Boolean", ":Number.", ":Quantity.")) and "value" in value:
        return f"{value['value']}{unit}" + (" (binary64)" if name.endswith(".binary64") else "")
    if "items" in value:
        return f"[{', '.join(map(show, value['items']))}]"
    if "entries" in value:
        parts = [f"{json.dumps(entry['key'], ensure_ascii=False)}: {show(entry['value'])}"
                 for entry in value["entries"]]
    else:
        parts = [f"{member if type(member) is str else show(member)}{unit}"
                 for key, member in value.items() if key not in ("type", "unit")]
    return f"{name}({', '.join(parts)})"


def show(item: Json) -> str:
    """Values and messages much as a script would write them; anything else as compact JSON."""
    if type(item) is list:
        return f"[{', '.join(map(show, item))}]"
    if type(item) is not dict:
        return json.dumps(item, ensure_ascii=False)
    if "type" in item:
        return _show_value(item)
    if "args" in item:
        arguments = ", ".join(f"{argument['name']}: {show(argument['value'])}" for argument in item["args"])
        return f"{item['name']}({arguments})" + "".join(f" #{tag}" for tag in item["tags"])
    return "{" + ", ".join(f"{key}: {show(member)}" for key, member in item.items() if member is not None) + "}"


def _outline(message: Object) -> Json:
    return message["name"], message["tags"], [argument["name"] for argument in message["args"]]


def _differences(where: str, expected: Json, actual: Json, max_ulps: int | None) -> Iterator[Row]:
    """Narrows a mismatch to the list items and message arguments that differ."""
    def is_message(item: Json) -> bool:
        return type(item) is dict and "args" in item

    if type(expected) is list and type(actual) is list:
        for index, (wanted, seen) in enumerate(zip_longest(expected, actual)):
            if wanted is None or seen is None:
                yield (f"[{index}]", "(none)", show(seen)) if wanted is None else (f"[{index}]", show(wanted), "(none)")
            elif not (event_matches if type(wanted) is dict and "event" in wanted else matches)(wanted, seen, max_ulps):
                yield from _differences(f"[{index}]", wanted, seen, max_ulps)
    elif is_message(expected) and is_message(actual) and _outline(expected) == _outline(actual):
        for index, (wanted, seen) in enumerate(zip(expected["args"], actual["args"])):
            if not matches(wanted, seen, max_ulps):
                label = f"#{index + 1}" if wanted["name"] == "_" else wanted["name"]
                yield f"{where} {expected['name']}.{label}", show(wanted["value"]), show(seen["value"])
    else:
        yield where, show(expected), show(actual)


def _table(rows: list[Row]) -> Iterator[str]:
    shown = [("", "expected", "actual"), *rows[:MAX_ROWS]]
    first = max(len(row[0]) for row in shown)
    second = min(MAX_COLUMN_WIDTH, max(len(row[1]) for row in shown))
    for where, expected, actual in shown:
        if len(expected) > second:
            yield f"    {where:<{first}}  {expected}"
            where = expected = ""
        yield f"    {where:<{first}}  {expected:<{second}} | {actual}"
    if len(rows) > MAX_ROWS:
        yield f"    ... and {len(rows) - MAX_ROWS} more"


def _mismatch(mismatch: Object, max_ulps: int | None) -> Iterator[str]:
    yield f"  {mismatch['path']}"
    if "firstDifferentUtf8Byte" in mismatch:
        lines = difflib.unified_diff(mismatch["expected"].split("\n"), mismatch["actual"].split("\n"), "expected",
                                     "actual", lineterm="")
        yield from (f"    {line}" for line in islice(lines, MAX_SOURCE_LINES))
    elif "expected" in mismatch:
        yield from _table(list(_differences("", mismatch["expected"], mismatch["actual"], max_ulps)))
    elif "maximum" in mismatch:
        yield from _table([("", f"at most {mismatch['maximum']} {mismatch['unit']}", mismatch["actual"])])
    else:
        yield from _table([("", f"at least {mismatch['expectedMinimum']}", str(mismatch["actual"]))])


def _source(source: Object) -> Iterator[str]:
    lines = source["text"].rstrip("\n").split("\n")
    yield f"  {source['name']}"
    for number, line in enumerate(lines[:MAX_SOURCE_LINES], 1):
        yield f"  {number:>4} | {line:.400}"
    if len(lines) > MAX_SOURCE_LINES:
        yield f"       | ... and {len(lines) - MAX_SOURCE_LINES} more lines"


def headline(verdict: Verdict) -> str:
    return f"{verdict.status.upper()} {verdict.case.id}"


def explain(verdict: Verdict, with_source: bool = True) -> str:
    case = verdict.case
    lines = [f"{headline(verdict)} ({case.path}:{case.line})"]
    if with_source:
        lines += [line for source in case.sources for line in _source(source)]
    lines += [line for mismatch in verdict.mismatches for line in _mismatch(mismatch, case.max_ulps)]
    if not verdict.mismatches:
        lines.append(f"  {verdict.code} {' '.join(verdict.missing_capabilities)}".rstrip())
    lines += [f"  {line}" for note in verdict.notes for line in note.splitlines()]
    return "\n".join(lines)
