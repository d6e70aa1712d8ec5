"""Runs every code block of the manual against an installed copy of the build.

A page's blocks run in order in one empty folder. The kind after the fence says how:

    ges        compiles
    c, cpp     compiles and links without a warning, and runs if it has a main; one without an #include gets PRELUDE
    sh         runs under `bash -e`
    cmake      builds as a CMakeLists.txt; one without project() comes after CMAKE_PRELUDE
    catalog    is read by `ges check`
    gesd       is read by `ges document check`
    json       parses
    output     is all that the block before it prints, which makes a ges block run, with the seed 1

A comment on the line above the fence, such as <!-- file: game.ges; fails -->, holds any of these marks:

    file: NAME         saves the block for later ones; a CMakeLists.txt, or C that includes "a.h", is left to them
    copy of: PATH      must equal that file of the checkout, and is saved under its name
    flags: FLAG...     are passed to `ges`
    input: COMMAND     makes a `session` block the transcript of COMMAND, with what is typed after each `ges> `
    checkout           first links the checkout's conformance/, examples/ and build/bin/ into the folder
    fails              must end with a status other than 0
    not run: REASON    is left alone; no other kind of block is accepted without it
"""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from cli_support import GES, HANG_SECONDS, environment
from conformance_support import ROOT
from docs_support import PAGES, page_name, read_blocks

pytestmark = pytest.mark.release_only

MARKS = {"file", "copy of", "flags", "input", "checkout", "fails", "not run"}
COMPILERS = {"c": ["cc", "-std=c11"], "cpp": ["c++", "-std=c++17"]}
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
PRELUDE = "".join(f"#include <{header}.h>\n" for header in ("ges/compiler", "ges/file", "ges/ges", "stdlib", "string"))
EMPTY_MAIN = "int main(void) { return 0; }\n"
CMAKE_PRELUDE = """cmake_minimum_required(VERSION 3.21)
project(game C)
find_package(ges REQUIRED)
add_executable(game empty.c)
"""
PROMPT = "ges> "
SHARED = ROOT.parent / "shared"


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The environment of someone who has installed the build."""
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", GES.parents[1], "--prefix", prefix], check=True, capture_output=True)
    packages = next(prefix.rglob("pkgconfig"))
    return environment(PATH=f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}", CMAKE_PREFIX_PATH=str(prefix),
                       PKG_CONFIG_PATH=str(packages), LD_LIBRARY_PATH=str(packages.parent))


class Reader:
    """Tries a page's blocks. Each try_* returns what its block printed, or None if nothing ran."""

    def __init__(self, parent, variables):
        self.folder = parent / "page"
        self.folder.mkdir()
        self.variables = variables
        self.skipped = []

    def run(self, *command, fails=False, typed=""):
        result = subprocess.run(command, cwd=self.folder, env=self.variables, input=typed, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, encoding="utf-8", timeout=HANG_SECONDS)
        assert (result.returncode != 0) == fails, f"status {result.returncode}:\n{result.stdout}"
        return result.stdout

    def save(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def try_ges(self, block):
        name = block.marks.get("file") or self.save("example.ges", block.text)
        command = ["check"] if block.output is None else ["run", "--seed", "1"]
        return self.run("ges", *command, "-q", name, *block.marks.get("flags", "").split(),
                        fails="fails" in block.marks)

    def try_c(self, block):
        if "file" in block.marks and '#include "' in block.text:
            return None
        has_main = re.search(r"^int main\(", block.text, re.MULTILINE)
        source = ("" if "#include" in block.text else PRELUDE) + block.text + ("" if has_main else EMPTY_MAIN)
        libraries = self.run("pkg-config", "--cflags", "--libs", "ges-documents", "ges-geometry", "ges-highlight",
                             "ges-profile", "ges-state", "ges-compiler").split()
        self.run(*COMPILERS[block.kind], *WARNINGS, self.save(f"../block.{block.kind}", source), "-o", "../block",
                 *libraries)
        return self.run("../block", fails="fails" in block.marks) if has_main else None

    try_cpp = try_c

    def try_sh(self, block):
        return self.run("bash", "-e", "-o", "pipefail", "-c", block.text, fails="fails" in block.marks)

    def try_cmake(self, block):
        if "file" not in block.marks:
            self.save("empty.c", EMPTY_MAIN)
            self.save("CMakeLists.txt", block.text if "project(" in block.text else CMAKE_PRELUDE + block.text)
            self.run("cmake", "-G", "Ninja", "-S", ".", "-B", f"../build-{block.line}")
            self.run("cmake", "--build", f"../build-{block.line}")

    def try_catalog(self, block):
        self.run("ges", "check", self.save("../empty.ges", ""), "--catalog", self.save("../block.catalog", block.text))

    def try_gesd(self, block):
        self.run("ges", "document", "check", self.save("../block.gesd", block.text))

    def try_json(self, block):
        json.loads(block.text)

    def try_session(self, block):
        lines = block.text.splitlines(keepends=True)
        typed = "".join(line.removeprefix(PROMPT) for line in lines if line.startswith(PROMPT))
        shown = "".join(line for line in lines if not line.startswith(PROMPT))
        assert shown in self.run(*shlex.split(block.marks["input"]), typed=typed)

    def link_checkout(self):
        links = {"conformance": ROOT / "conformance", "examples": ROOT / "examples", "build/bin": GES.parent,
                 "../shared": SHARED}
        (self.folder / "build").mkdir(exist_ok=True)
        for name, target in links.items():
            if not (self.folder / name).is_symlink():
                (self.folder / name).symlink_to(target)

    def try_block(self, block):
        marks = block.marks
        assert marks.keys() <= MARKS, "an unknown mark"
        if "copy of" in marks:
            assert block.text == (ROOT / marks["copy of"]).read_text(encoding="utf-8"), "the copy differs"
            marks["file"] = Path(marks["copy of"]).name
        if "file" in marks:
            self.save(marks["file"], block.text)
        if "not run" in marks:
            assert marks["not run"], "say why it cannot run"
            return
        if "checkout" in marks:
            self.link_checkout()
        if "../shared" in block.text and not SHARED.is_dir():
            self.skipped.append(block.line)
            return
        assert hasattr(self, f"try_{block.kind}") and block.kind != "block", "an unknown kind of block"
        printed = getattr(self, f"try_{block.kind}")(block)
        assert block.output in (None, printed), f"it printed:\n{printed}"

    def follow(self, markdown):
        for block in read_blocks(markdown):
            try:
                self.try_block(block)
            except AssertionError as error:
                raise AssertionError(f"the {block.kind} block at line {block.line}: {error}") from None


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_code_blocks(page, installed, tmp_path):
    reader = Reader(tmp_path, installed)
    reader.follow(page.read_text(encoding="utf-8"))
    if reader.skipped:
        pytest.skip(f"{SHARED} is missing, which the blocks at lines {reader.skipped} need; the others passed")


@pytest.mark.parametrize("markdown, complaint", [
    ("```\nx\n```", "unknown kind"),
    ("```text\nx\n```", "unknown kind"),
    ("<!-- skip -->\n```sh\ntrue\n```", "unknown mark"),
    ("<!-- not run -->\n```sh\ntrue\n```", "say why"),
    ("```sh\ntrue\n", "outside a closed fence"),
    ("Run it:\n\n    ges run\n", "outside a closed fence"),
    ("```output\n1\n```", "output of no block"),
    ("```sh\nfalse\ntrue\n```", "status 1"),
    ("<!-- fails -->\n```sh\ntrue\n```", "status 0"),
    ("```ges\non Main(args) {\n```", "parse.syntax"),
    ("```ges\non Main(args) { emit ConsoleOut(1) }\n```\n```output\n2\n```", "it printed"),
    ("```c\nvoid f(void) { int unused; }\n```", "unused"),
    ("```c\nvoid absent(void);\nvoid f(void) { absent(); }\n```", "absent"),
    ("<!-- copy of: examples/hello.ges -->\n```ges\nmodule hello\n```", "copy differs"),
])
def test_a_wrong_page_is_caught(markdown, complaint, installed, tmp_path):
    with pytest.raises(AssertionError, match=complaint):
        Reader(tmp_path, installed).follow(markdown)
