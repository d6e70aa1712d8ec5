"""Cuts a suite file into its front matter and, for each test, its fenced blocks and steps table."""

import re
from dataclasses import dataclass, field

from .errors import Abort

MAX_SUITE_BYTES = 16 << 20

_TEST_HEADING = "## Test: "
_STEPS_HEADER = ["| step | receive | pump | budget |", "| --- | --- | --- | --- |"]
_FENCE = re.compile(r"(`{3,}|~{3,})(.*)")


@dataclass
class Block:
    line: int
    text: str


@dataclass
class Section:
    """Everything from one test heading to the next."""

    title: str
    line: int
    blocks: dict[str, list[Block]] = field(default_factory=lambda: {"yaml": [], "ges": [], "gesa": []})
    steps: list[list[str]] | None = None


def decode_lines(data: bytes) -> list[str]:
    if len(data) > MAX_SUITE_BYTES:
        raise Abort("yaml.limitExceeded", "a suite may hold at most 16 MiB")
    try:
        source = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Abort("markdown.invalidUtf8", str(error)) from error
    if "\0" in source:
        raise Abort("markdown.invalidUtf8", "a suite may not hold NUL")
    return normalize_line_ends(source).split("\n")


def normalize_line_ends(source: str) -> str:
    return source.replace("\r\n", "\n").replace("\r", "\n")


def front_matter(lines: list[str]) -> str:
    if lines[0] != "---":
        raise Abort("markdown.missingFrontmatter", "the first line must be ---", line=1)
    if "---" not in lines[1:]:
        raise Abort("markdown.unterminatedFrontmatter", "no --- closes the front matter", line=1)
    return "\n".join(lines[1:lines.index("---", 1)])


def _read_fence(lines: list[str], start: int, marker: str, info: str, section: Section | None) -> int:
    """Returns the index after the closing fence."""
    try:
        end = lines.index(marker, start + 1)
    except ValueError:
        raise Abort("markdown.unterminatedFence", "this fence is never closed", line=start + 1) from None
    if section is not None and marker == "```":
        if info in section.blocks:
            section.blocks[info].append(Block(start + 1, "\n".join(lines[start + 1:end])))
        elif info.lstrip().startswith(("ges", "yaml")):
            raise Abort("markdown.unknownSemanticFence", f"unknown fence {info!r}", line=start + 1)
    return end + 1


def _read_steps(lines: list[str], heading: int, section: Section) -> int:
    """Returns the index after the table."""
    index = heading + 1
    while index < len(lines) and not lines[index].strip(" \t"):
        index += 1
    if section.steps is not None or lines[index:index + 2] != _STEPS_HEADER:
        raise Abort("markdown.invalidStepsTable", f"expected one table headed {_STEPS_HEADER[0]}", line=heading + 1)
    section.steps = []
    index += 2
    while index < len(lines) and lines[index].startswith("|"):
        cells = [cell.strip(" \t") for cell in lines[index].split("|")]
        if len(cells) != 6 or cells[-1]:
            raise Abort("markdown.invalidStepsTable", "a row has four cells", line=index + 1)
        section.steps.append(cells[1:-1])
        index += 1
    return index


def sections(lines: list[str]) -> list[Section]:
    found: list[Section] = []
    has_fixtures = False
    index = lines.index("---", 1) + 1
    while index < len(lines):
        line = lines[index]
        if fence := _FENCE.match(line):
            index = _read_fence(lines, index, fence[1], fence[2], found[-1] if found else None)
            continue
        if line == "### Steps" and found:
            index = _read_steps(lines, index, found[-1])
            continue
        index += 1
        if line.startswith(_TEST_HEADING.rstrip()):
            title = line[len(_TEST_HEADING):].strip(" \t")
            if not title or not line.startswith(_TEST_HEADING):
                raise Abort("markdown.invalidTestHeading", "expected '## Test: <title>'", line=index)
            found.append(Section(title, index))
        elif line == "## Fixtures":
            if found or has_fixtures:
                raise Abort("schema.invalidCardinality", "## Fixtures comes once, before the first test", line=index)
            has_fixtures = True
    if not found:
        raise Abort("schema.invalidCardinality", "a suite needs at least one test")
    return found
