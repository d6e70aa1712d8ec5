"""Replaces single expectations that a later release of the language has overturned, so that the rest still count.

The table has a row for each value: the case, the path to the value in its expect block, the new value in one line of
YAML, and the evidence. A path picks from a list by index from 0, or by an item's `name` or `key`. `/dump/N` is line N
of the case's listing, from 0.
"""

import copy
import csv
from dataclasses import dataclass, replace
from pathlib import Path

from . import authored
from .cases import Case
from .errors import Abort
from .shapes import Json, Object, require
from .yaml_subset import load_mapping

_COLUMNS = ["case", "path", "value", "evidence"]


@dataclass(frozen=True)
class Amendment:
    case_id: str
    path: str
    value: Json


def load(path: Path) -> list[Amendment]:
    with open(path, encoding="utf-8-sig", newline="") as table:
        rows = list(csv.reader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    amendments: dict[tuple[str, str], Amendment] = {}
    line = 1
    try:
        require(rows[:1] == [_COLUMNS], f"the columns must be {', '.join(_COLUMNS)}")
        for line, row in enumerate(rows[1:], 2):
            require(len(row) == len(_COLUMNS) and all(row), "a row needs a case, a path, a value and its evidence")
            require((row[0], row[1]) not in amendments, "this value is amended twice", "duplicateId")
            amendments[row[0], row[1]] = Amendment(row[0], row[1], load_mapping(f"value: {row[2]}")["value"])
    except Abort as error:
        raise error.at(path=str(path), line=line)
    return list(amendments.values())


def _place(parent: Json, part: str) -> str | int:
    if type(parent) is dict:
        return part
    found = [index for index, item in enumerate(parent if type(parent) is list else [])
             if part == str(index) or (type(item) is dict and part in (item.get("name"), item.get("key")))]
    require(len(found) == 1, f"{part!r} names {len(found)} items", "unknownReference")
    return found[0]


def apply(case: Case, amendments: list[Amendment]) -> Case:
    """The case with these amendments of its own."""
    expect: Object = copy.deepcopy(case.expect) | {"gesBlock": "expect", "dump": case.dump and case.dump.split("\n")}
    try:
        for amendment in amendments:
            *route, last = amendment.path.removeprefix("/").split("/")
            parent: Json = expect
            for part in route:
                require(type(parent) is not dict or part in parent, f"there is no {part!r}", "unknownReference")
                parent = parent[_place(parent, part)]
            parent[_place(parent, last)] = copy.deepcopy(amendment.value)
        lines = expect.pop("dump")
        return replace(case, expect=authored.expect_block(case.protocol)(expect), dump=lines and "\n".join(lines))
    except Abort as error:
        raise error.at(case=case.id, hint="an amendment does not fit its case")
