#!/usr/bin/python3
"""Refuses an include that goes up or round the layers, and a call that goes up by way of the public headers."""

import argparse
import os
import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".def", ".inc"}

# A part is a folder, or some files with "+" between their names. A part uses only itself and the lines above it, so
# two on one line cannot use each other. "*" makes each folder there a part. A file is in the part that names it best.
RUNTIME = [
    "runtime/base",
    "runtime/heap",
    "runtime/value",
    "runtime/json runtime/catalog runtime/random runtime/program",
    "runtime/vm/operation.h+iterator.h+parse.h",  # What the operations below are written against.
    "runtime/vm/scalar",
    "runtime/vm/collection runtime/vm/literal",
    "runtime/vm",
    "runtime/vm/plan",
    "runtime/vm/fast",
    "runtime/vm/driver",
    "runtime/host runtime/vm/native",
    "runtime/host/pairing",
    "runtime/host/save runtime/host/snapshot",
]
COMPILER = [
    "runtime/base",
    "runtime/program",
    "compiler/core",
    "compiler/syntax",
    "compiler/derive",
    "compiler/check",
    "compiler/optimize compiler/analysis",
    "compiler/lower",
    "compiler/emit",
    "compiler",
]
COMMAND = ["cli/shared/text.h+text.c", "cli/platform", "cli/shared", "cli/*", "cli/main.c"]
# Everything may use include/ges. A part that stands alone may use nothing else.
STACKS = [RUNTIME, COMPILER, COMMAND, ["libraries/* conformance/adapter bench examples include"]]
# This times the runtime's private maths functions, and is built with the tests.
EXEMPT = {"bench/maths.c"}


def part_of(file: str) -> tuple[str, str]:
    """The part as the stacks spell it, and with its "*" filled in. Both are empty if the file is in none."""
    matches = [(0, "", "")]
    for part in (part for stack in STACKS for line in stack for part in line.split()):
        folder, names = os.path.split(part)
        if names == "*":
            if found := re.match(rf"{folder}/[^/]+(?=/)", file):
                matches.append((len(folder) + 1, part, found[0]))
        else:
            paths = (os.path.join(folder, name) for name in names.split("+"))
            matches += [(len(path), part, part) for path in paths if f"{file}/".startswith(f"{path}/")]
    return max(matches)[1:]


def may_use(file: str, used: str) -> bool:
    (part, name), (used_part, used_name) = part_of(file), part_of(used)
    if name == used_name or used.startswith("include/"):
        return True
    for stack in STACKS:
        heights = {each: height for height, line in enumerate(stack) for each in line.split()}
        if part in heights and used_part in heights and heights[used_part] < heights[part]:
            return True
    return False


def resolve(root: Path, file: str, name: str) -> str | None:
    """Searches more folders than any build does, so that no new include path can hide a header from the check."""
    for folder in os.path.dirname(file), file.split("/")[0], "include", "runtime", "compiler", "cli", "tests", "":
        path = os.path.normpath(os.path.join(folder, name))
        if (root / path).is_file():
            return path
    return None


def without_comments(text: str) -> str:
    """Keeps the line numbers."""
    string_or_comment = r'("(?:\\.|[^"\\\n])*")|//.*|/\*[\s\S]*?\*/'
    return re.sub(string_or_comment, lambda match: match[1] or "\n" * match[0].count("\n"), text)


def find_faults(root: Path, sources: dict[str, str]) -> Iterator[str]:
    # Every file can see a public function, so a call to one needs no include that would give it away.
    public = {name for file, text in sources.items() if file.startswith("include/")
              for name in re.findall(r"\bges_\w+(?=\()", text)}
    homes = {name: file for file, text in sources.items() if file.startswith("runtime/")
             for name in re.findall(r"^\w[^(\n]*\b(ges_\w+)\([^;{]*\{", text, re.MULTILINE) if name in public}
    for file, text in sources.items():
        if not part_of(file)[0]:
            yield f"{file}:1: is in no layer; give it one in scripts/layers.py"
            continue
        for number, line in enumerate(text.split("\n"), 1):
            include = re.match(r'\s*#\s*include\s*["<](.+?)[">]', line)
            if include and (used := resolve(root, file, include[1])) and not may_use(file, used):
                yield f"{file}:{number}: includes {used}, which is not in a layer beneath it"
            for name in re.findall(r"\bges_\w+(?=\()", line) if file.startswith("runtime/") else []:
                if name in homes and not may_use(file, homes[name]):
                    yield f"{file}:{number}: calls {name} of {homes[name]}, which is not in a layer beneath it"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, nargs="?", default=ROOT)
    root = parser.parse_args().root
    folders = {part.split("/")[0] for stack in STACKS for line in stack for part in line.split()}
    files = (path.relative_to(root).as_posix() for folder in folders for path in (root / folder).rglob("*")
             if path.suffix in SUFFIXES and path.is_file() and "node_modules" not in path.parts)
    sources = {file: without_comments((root / file).read_text("utf-8")) for file in sorted(files) if file not in EXEMPT}
    faults = list(find_faults(root, sources))
    print(*faults, f"layers: {len(faults)} faults in {len(sources)} files", sep="\n")
    return 1 if faults or not sources else 0


if __name__ == "__main__":
    sys.exit(main())
