#!/usr/bin/python3
"""Prints the binary interface that include/ges declares, as it is on a 64-bit machine.

To accept an addition: scripts/abi.py > tests/packaging/abi.txt
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterator

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = ROOT / "include"
# The libraries beside the runtime have one header each, of their own name. The compiler also has two more.
OTHER_LIBRARIES = ["compiler", *sorted(path.name for path in (ROOT / "libraries").iterdir() if path.is_dir())]
TOOL_HEADERS = ["analysis", "syntax"]
NOT_CONSTANTS = {"GES_API", "GES_BEGIN_DECLARATIONS", "GES_END_DECLARATIONS", "GES_VERSION"}

Node = dict[str, Any]


def clang(source: str, *arguments: str) -> str:
    command = ["clang", "-std=c11", f"-I{INCLUDE}", "-xc", "-", *arguments]
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def show(text: str, *numbers: str) -> str:
    """A C statement that prints a line, with the value of an expression for each {}."""
    values = "".join(f", (long long)({number})" for number in numbers)
    return f'printf("{text.replace("{}", "%lld")}\\n"{values});'


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child["kind"] == kind]


def describe_fields(struct: str, record: Node, path: str = "") -> Iterator[str]:
    unnamed = iter(children(record, "RecordDecl"))
    for field in children(record, "FieldDecl"):
        name, type_name = path + field["name"], field["type"]["qualType"]
        if "(unnamed" in type_name:
            yield from describe_fields(struct, next(unnamed), name + ".")
        else:
            yield show(f"field {struct}.{name} at {{}}: {type_name}", f"offsetof(struct {struct}, {name})")


def describe(node: Node, library: str) -> Iterator[str]:
    name, kind = node.get("name", ""), node["kind"]
    if kind == "EnumDecl":
        for constant in children(node, "EnumConstantDecl"):
            yield show(f"constant {constant['name']} = {{}}", constant["name"])
    elif not name.startswith("ges_"):
        return
    elif kind == "FunctionDecl":
        home = "the header" if node.get("storageClass") == "static" else f"ges-{library}"
        yield show(f"function {name} in {home}: {node['type']['qualType']}")
    elif kind == "TypedefDecl":
        yield show(f"type {name}: {node['type']['qualType']}")
    elif kind == "RecordDecl" and node.get("completeDefinition"):
        yield show(f"struct {name}: size {{}}, alignment {{}}", f"sizeof(struct {name})", f"_Alignof(struct {name})")
        yield from describe_fields(name, node)


def main() -> None:
    headers = sorted(path.stem for path in INCLUDE.glob("ges/*.h"))
    libraries = {"runtime": [header for header in headers if header not in [*OTHER_LIBRARIES, *TOOL_HEADERS]]}
    libraries |= {name: [name] for name in OTHER_LIBRARIES if name in headers}
    libraries["compiler"] += TOOL_HEADERS
    source, seen, statements = "", 0, []
    for library, own_headers in libraries.items():
        source += "".join(f"#include <ges/{header}.h>\n" for header in own_headers)
        nodes = json.loads(clang(source, "-fsyntax-only", "-Xclang", "-ast-dump=json"))["inner"]
        statements += [statement for node in nodes[seen:] for statement in describe(node, library)]
        seen = len(nodes)

    with tempfile.TemporaryDirectory() as folder:
        clang(f"{source}#include <stdio.h>\nint main(void) {{ {' '.join(statements)} }}", "-o", f"{folder}/describe")
        lines = subprocess.check_output([f"{folder}/describe"], text=True).splitlines()
    macros = re.findall(r"^#define (GES_\w+) (.+)$", clang(source, "-E", "-dM"), re.MULTILINE)
    lines += [f"constant {name} = {value}" for name, value in macros if name not in NOT_CONSTANTS]
    print("\n".join(sorted(set(lines))))


if __name__ == "__main__":
    main()
