#!/usr/bin/env python3
"""Writes the libraries as two files, ges.h and ges.c, for builds without CMake. See docs/building.md."""

import argparse
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from private_names import Source, separate

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">].*\n', re.MULTILINE)
FEATURE_MACRO = re.compile(r"^#define (_[A-Z]\w*).*\n", re.MULTILINE)
TYPE_DEFINITION = re.compile(r"^((?:[^\"/\n]*\W)?(?:struct|union)) (?=(?:\w+ )?\{)", re.MULTILINE)
PORTABLE_HEADERS = ["float.h", "inttypes.h", "limits.h", "math.h", "stdarg.h", "stdbool.h", "stddef.h", "stdint.h",
                    "stdio.h", "stdlib.h", "string.h"]
SYSTEM_HEADERS = {"unistd.h", "windows.h"}
INTEGERS = ["size_t", *(f"{sign}int{bits}_t" for sign in ("", "u") for bits in (16, 32, 64))]


class Project:
    """The libraries' files, with their includes of each other resolved and their private names told apart."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.sources: dict[Path, Source] = {}  # Each comes after the headers that it includes.
        for path in sorted((root / "include" / "ges").glob("*.h")):
            self.load(path)
        self.public = list(self.sources.values())
        folders = [root / "runtime", root / "compiler", *sorted(filter(Path.is_dir, (root / "libraries").iterdir()))]
        for folder in folders:
            for path in sorted(folder.rglob("*.c")):
                self.load(path)
        self.parts = {folder.name: [source for path, source in self.sources.items() if folder in path.parents]
                      for folder in folders}
        # Headers in folders of their own serve generated code, and stay out of ges.h.
        self.parts["runtime"][:0] = [source for source in self.sources.values()
                                     if source.is_public and source not in self.public]
        separate(list(self.sources.values()))

    def find(self, name: str, includer: Path) -> Path | None:
        own = self.root / includer.relative_to(self.root).parts[0]
        places = [includer.parent, own, self.root / "include", self.root / "runtime"]
        return next(((place / name).resolve() for place in places if (place / name).is_file()), None)

    def expand(self, path: Path, sees: set[Source]) -> str:
        """A file's text, with tables and fragments in place, and our headers noted in `sees` and taken out."""
        def replace(line: re.Match[str]) -> str:
            found = self.find(line[1], path)
            if found is None:
                if f'"{line[1]}"' in line[0]:
                    raise FileNotFoundError(f"{path} includes {line[1]}, which was not found.")
                return line[0]
            if found.suffix != ".h":
                return self.expand(found, sees)
            sees.update(self.load(found).sees)
            return ""
        return INCLUDE.sub(replace, read(path))

    def load(self, path: Path) -> Source:
        if path not in self.sources:
            sees: set[Source] = set()
            name = path.relative_to(self.root).as_posix()
            source = self.sources[path] = Source(name, self.expand(path, sees), name.startswith("include/"))
            source.sees = sees | {source}
        return self.sources[path]

    def needs(self, part: str) -> set[str]:
        """The part, and those whose functions it calls, directly or not."""
        found = [part]
        for user in found:
            words = set().union(*(source.words for source in self.parts[user]))
            found += [other for other, sources in self.parts.items() if other not in found
                      and any(source.exported & words for source in sources if source.name.endswith(".c"))]
        return set(found)

    def switch(self, part: str) -> str:
        """The macro that leaves a part out, or that asks for it if it needs a library that we do not bring."""
        is_asked_for = any("jansson.h" in INCLUDE.findall(source.text) for source in self.parts[part])
        return f"GES_{'WITH' if is_asked_for else 'NO'}_{part.upper()}"

    def condition(self, part: str) -> str:
        switches = [self.switch(needed) for needed in sorted(self.needs(part) - {"runtime"})]
        return " && ".join(f"{'!' * switch.startswith('GES_NO_')}defined({switch})" for switch in switches)


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig").rstrip("\n") + "\n"


def comment(text: str) -> str:
    return "".join(f"// {line}".rstrip() + "\n" for line in text.splitlines())


def lines(template: str, names: Iterable[str]) -> str:
    return "".join(template.format(name) + "\n" for name in names)


def section(source: Source) -> str:
    """A file's text. Its settings for the system's headers are gone to the top, and a C file's macros end with it."""
    text = TYPE_DEFINITION.sub(r"\1 GES_MAY_ALIAS ", FEATURE_MACRO.sub("", source.text))
    text = INCLUDE.sub(lambda line: "" if line[1] == "xxhash.h" else line[0], text)
    macros = re.findall(r"^#define (\w+)", text, re.MULTILINE) if source.name.endswith(".c") else []
    return (f"\n// ======== {source.name}\n" + "".join(f"#define {old} {new}\n" for old, new in source.aliases.items())
            + text + lines("#undef {}", dict.fromkeys([*macros, *source.aliases])))


def only_if(condition: str, text: str) -> str:
    return f"\n#if {condition}\n{text}\n#endif // {condition}\n" if condition and text else text


def banner(project: Project) -> str:
    version = re.findall(r"project\(ges VERSION (\S+)", read(project.root / "CMakeLists.txt"))[0]
    switches = [project.switch(part) for part in project.parts if part != "runtime"]
    return comment(f"Game Event Script for C {version}, generated by `./dev amalgamate`. Do not edit.\n"
                   "The licence is Apache-2.0, and BSD 2-Clause for xxHash. Their texts are in ges.c.\n\n"
                   "    cc game.c ges.c -lm\n\n"
                   "These macros, defined when ges.c is compiled, choose its parts:\n" + lines("    {}", switches))


def header(project: Project) -> str:
    text = "".join(only_if("!defined(GES_NO_STDIO)" * ("stdio.h" in INCLUDE.findall(source.text)), section(source))
                   for source in project.public)
    return (banner(project) + "#ifndef GES_AMALGAMATED_H\n#define GES_AMALGAMATED_H\n\n"
            "// Only ges.c gives this a meaning.\n#ifndef GES_MAY_ALIAS\n#define GES_MAY_ALIAS\n#endif\n"
            + text + "\n#endif\n")


def implementation(project: Project, xxhash: str) -> str:
    def is_late(source: Source) -> bool:
        """The system's headers come last, where their macros can harm nothing."""
        return source.name.endswith(".c") and not SYSTEM_HEADERS.isdisjoint(INCLUDE.findall(source.text))

    features = {found[1]: found[0] for source in project.sources.values()
                for found in FEATURE_MACRO.finditer(source.text)}
    licence = comment("".join("\n" + read(project.root / name) for name in ("NOTICE", "LICENSE")))
    text = [banner(project), licence, "\n",
            *(f"#ifndef {name}\n{line}#endif\n" for name, line in features.items()), "\n",
            read(ROOT / "scripts" / "amalgamate_prologue.h"), "\n",
            lines("#include <{}>", PORTABLE_HEADERS), "\n// ======== xxhash.h\n#define XXH_INLINE_ALL\n", xxhash,
            only_if("defined(__clang__)", lines("typedef {0} GES_MAY_ALIAS ges_aliasing_{0};\n"
                                                "#define {0} ges_aliasing_{0}", INTEGERS)),
            '\n#include "ges.h"\n']
    for late in (False, True):
        text += [only_if(project.condition(part), "".join(section(s) for s in sources if is_late(s) == late))
                 for part, sources in project.parts.items()]
    return "".join(text)


def native_headers(root: Path) -> dict[str, str]:
    """What the C source from `ges compile --native` includes: its own headers, and the runtime's kernels."""
    paths = sorted((root / "include" / "ges" / "native").glob("*.h"))
    for path in paths:
        included = (root / "runtime" / "base" / name.removeprefix("ges/native/") for name in INCLUDE.findall(read(path))
                    if "/" in name or f'"{name}"' in read(path))
        paths += [kernel for kernel in included if kernel.is_file() and kernel not in paths]
    return {f"ges/native/{path.name}": read(path) for path in paths}


def files(project: Project, xxhash: str) -> dict[str, str]:
    """The two files, the C++ layer, and a folder of one-line headers for programs that include <ges/NAME.h>."""
    result = {"ges.h": header(project), "ges.c": implementation(project, xxhash), **native_headers(project.root)}
    include = project.root / "include"
    seen: set[Path] = set()

    def inline(path: Path) -> str:
        def replace(line: re.Match[str]) -> str:
            found = project.find(line[1], path)
            return line[0] if found is None else "" if found.suffix == ".h" or found in seen else inline(found)
        seen.add(path)
        return INCLUDE.sub(replace, read(path))

    if (include / "ges" / "ges.hpp").is_file():
        result["ges.hpp"] = '#include "ges.h"\n\n' + inline(include / "ges" / "ges.hpp")
        result["ges/ges.hpp"] = '#include "../ges.hpp"\n'
    for source in project.public:
        result[source.name.removeprefix("include/")] = '#include "../ges.h"\n'
    return result


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev amalgamate", description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write them")
    parser.add_argument("--xxhash", type=Path, default="/usr/include/xxhash.h", metavar="FILE",
                        help="xxHash's header, 0.8.0 or later (default: %(default)s)")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if any(folder.is_relative_to(ROOT / name) for name in ("include", "runtime", "compiler", "libraries")):
        sys.exit(f"{arguments.folder} is among the libraries' own sources. Choose another folder.")
    if not arguments.xxhash.is_file():
        sys.exit(f"{arguments.xxhash} is missing. Install xxHash (Debian: libxxhash-dev), or pass --xxhash FILE.")
    try:
        for name, text in files(Project(ROOT), read(arguments.xxhash)).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
