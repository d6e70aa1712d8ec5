"""The two files of `./dev amalgamate`. The libraries are compiled to code only twice, since that is slow."""

import platform
import re
import shutil
import sys

import pytest

import conformance_support
import test_conformance
from conformance_support import CONFORMANCE, ROOT
from docs_support import read_blocks
from packaging_support import LIBRARIES, defined_symbols, run
from test_conformance import deviations  # noqa: F401 (a fixture)

sys.path.insert(0, str(ROOT / "scripts"))
import amalgamate  # noqa: E402

pytestmark = pytest.mark.packaging
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
MINGW = "x86_64-w64-mingw32-gcc"
OPTIONAL = [name for name in LIBRARIES if name != "runtime"]
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it reads x86-64 instructions")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("amalgamation") / "moteur é"
    run(ROOT / "dev", "amalgamate", folder)
    return folder


@pytest.fixture(scope="module")
def library(folder):
    """Compiled with nothing beside it but ges.h."""
    alone = folder.with_name("alone")
    alone.mkdir()
    for name in ("ges.c", "ges.h"):
        shutil.copy(folder / name, alone)
    run("gcc", *WARNINGS, "-c", "ges.c", cwd=alone)
    return alone / "ges.o"


@pytest.fixture
def adapter(folder, library, monkeypatch):
    program = library.with_name("adapter")
    if not program.exists():
        run("gcc", f"-I{folder}", *sorted((CONFORMANCE / "adapter").glob("*.c")), library, "-o", program,
            "-ljansson", "-lm")
    monkeypatch.setattr(conformance_support, "ADAPTER", program)


def programs(kind, page="README.md"):
    blocks = read_blocks((ROOT / page).read_text(encoding="utf-8"))
    return [block for block in blocks if block.kind == kind and "int main(" in block.text]


def test_the_readme_example_runs_with_the_two_files_alone(library):
    example, *_ = programs("c")
    game = library.with_name("game.c")
    game.write_text('#include "ges.h"\n' + re.sub(r"#include <ges/.*\n", "", example.text))
    run("gcc", *WARNINGS, game, library, "-lm", "-o", game.with_suffix(""))
    assert run(game.with_suffix("")) == "The attack does 7 damage.\n"


def test_the_cpp_layer_works_beside_them(folder, library):
    example, *_ = programs("cpp") or programs("cpp", "docs/cpp.md")
    shutil.copy(folder / "ges.hpp", library.parent)
    game = library.with_name("engine.cpp")
    game.write_text(example.text.replace("<ges/ges.hpp>", '"ges.hpp"'))
    run("g++", "-std=c++17", *WARNINGS, game, library, "-o", game.with_suffix(""))
    assert run(game.with_suffix("")) == example.output
    for compiler in filter(shutil.which, ["clang++", MINGW.replace("gcc", "g++")]):
        run(compiler, "-std=c++17", *WARNINGS, "-fsyntax-only", f"-I{folder}", "-xc++", "-", input=example.text)


@pytest.mark.parametrize("compiler", ["gcc", "clang", MINGW])
def test_no_compiler_warns(compiler, folder, tmp_path):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is missing (Debian: gcc-mingw-w64-x86-64-win32)")
    for example in programs("c"):
        (tmp_path / f"{example.line}.c").write_text(example.text)
    run(compiler, *WARNINGS, "-Wpedantic", "-std=c11", "-O2", "-fsyntax-only", f"-I{folder}", folder / "ges.c",
        *tmp_path.glob("*.c"))


@pytest.mark.parametrize("suites, protocol", [("suites", "0.4"), ("later-suites", "0.6")])
def test_own_suites_pass(suites, protocol, adapter):
    test_conformance.test_own_suites_pass(CONFORMANCE / suites, protocol)


@pytest.mark.parametrize("part, protocol", [("suites", "0.4"), ("advisory", "0.4"), ("later/suites", "0.6")])
def test_upstream_cases_pass(part, protocol, adapter, deviations):  # noqa: F811
    test_conformance.test_upstream_cases_pass_but_for_the_known_deviations(part, protocol, deviations)


def test_native_code_finds_its_headers(folder, tmp_path):
    game = tmp_path / "game.c"
    game.write_text('#include <ges/native/code.h>\nint main(void) { return 0; }\n')
    run("gcc", *WARNINGS, f"-I{folder}", "-fsyntax-only", game)


def test_every_symbol_has_our_prefix(library):
    assert {name[:4] for name in defined_symbols(library)} == {"ges_"}


def test_the_runtime_alone_links(folder, tmp_path):
    run("clang", *WARNINGS, *(f"-DGES_NO_{name.upper()}" for name in OPTIONAL), f"-I{folder}", folder / "ges.c",
        ROOT / "examples" / "player.c", "-lm", "-o", tmp_path / "player")
    symbols = defined_symbols(tmp_path / "player")
    assert "ges_host_create" in symbols and "ges_compile_string" not in symbols


@pytest.mark.parametrize("macro, gone, kept", [("GES_NO_COMPILER", {"compiler", "format"}, {"documents", "state"}),
                                               ("GES_NO_GEOMETRY", {"geometry"}, {"compiler", "format", "state"})])
def test_a_macro_leaves_out_a_part_and_what_needs_it(macro, gone, kept, folder):
    text = run("gcc", "-E", "-P", "-C", f"-D{macro}", folder / "ges.c")
    parts = set(re.findall(r"======== (?:libraries/)?(\w+)/", text))
    assert parts >= kept | {"runtime"} and not parts & gone


def test_the_debugger_builds_when_asked_for(folder, library):
    assert not [name for name in defined_symbols(library) if name.startswith("ges_debugger_")]
    run("gcc", *WARNINGS, "-DGES_WITH_DEBUG", "-fsyntax-only", folder / "ges.c")


def compile_after_prologue(folder, compiler, code, *flags, succeeds=True):
    """Compiles code under the rules that ges.c sets for itself, which is far quicker than optimising ges.c."""
    prologue, _ = (folder / "ges.c").read_text(encoding="utf-8").split("// ======== runtime/", 1)
    return run(compiler, "-O2", *flags, f"-I{folder}", "-S", "-o-", "-xc", "-", input=prologue + code,
               succeeds=succeeds)


@on_x86
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_no_flag_fuses_operations(compiler, folder):
    code = compile_after_prologue(folder, compiler, "double f(double a, double b) { return a * b + a; }",
                                  "-mfma", "-ffp-contract=fast")
    assert "vmulsd" in code and "vfmadd" not in code


@on_x86
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("parameters, read, written", [("ges_text *a, float *b", "a->length", "*b"),
                                                       ("uint64_t *a, double *b", "*a", "*b")])
def test_memory_may_be_read_as_another_type(compiler, parameters, read, written, folder):
    code = compile_after_prologue(folder, compiler, f"int f({parameters}) {{ {read} = 1; {written} = 0; "
                                                    f"return {read} == 1 ? 12345 : 54321; }}", "-fstrict-aliasing")
    assert "54321" in code


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=on_x86)])
@pytest.mark.parametrize("flag", ["-ffast-math", "-ffinite-math-only", "-funsafe-math-optimizations"])
def test_fast_math_is_refused(compiler, flag, folder):
    assert "without fast-math" in compile_after_prologue(folder, compiler, "", flag, succeeds=False)


CLASHING = """#include <stddef.h>
#include "shared.h"
#include "NAME.h"
#define SIZE VALUE
#pragma push_macro("SIZE")
#undef SIZE
#pragma pop_macro("SIZE")
#define OF_THE_INCLUDER VALUE
#define GETTER(name) static int get_##name(void) { return name##_base; }
typedef struct pair { int count; int (*index)(void); } pair;
enum { FIRST = VALUE, SECOND };
typedef struct { pair count; } nest;
static const int zero = offsetof(nest, count.count), own_base = VALUE;
static int count(void) { return SIZE * GES_BORROWED / OF_THE_INCLUDER; }
static int index(void) { return FIRST + zero; }
static int (*const table[])(void) = {count, index};
GETTER(own)
#define BASE(name) name##_base
int ges_NAME(void) {
    const pair both = {.count = table[0](), .index = index};
    const ges_shared shared = {.count = count()};
    return both.count + both.index() + shared.count + ges_helper() + LIMIT + BASE(own) + get_own() + sizeof "count";
}
"""


def test_new_files_may_reuse_any_private_name(tmp_path):
    tree = {"CMakeLists.txt": "project(ges VERSION 1.2.3 )", "LICENSE": "The terms.", "NOTICE": "The credits.",
            "include/ges/ges.h": "int ges_one(void);\nint ges_ten(void);",
            "runtime/shared.h": "typedef struct { int count; } ges_shared;\n#define GES_BORROWED OF_THE_INCLUDER",
            "libraries/debug/debug.c": '#include <jansson.h>\n#error "It was asked for."'}
    for name, value, place in (("one", "1", "runtime"), ("ten", "10", "compiler")):
        code = CLASHING.replace("NAME", name).replace("VALUE", value)
        tree[f"{place}/{name}.c"] = "\ufeff" + code.replace("\n", "\r\n")
        tree[f"{place}/{name}.h"] = f"#define LIMIT {value}\nstatic inline int ges_helper(void) {{ return LIMIT; }}"
    for name, text in tree.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    files = amalgamate.files(amalgamate.Project(tmp_path), "")
    assert "The terms." in files["ges.c"] and "The credits." in files["ges.c"]
    for name in ("ges.c", "ges.h"):
        (tmp_path / name).write_text(files[name])
    (tmp_path / "game.c").write_text('#include <stdio.h>\n#include "ges.h"\n'
                                     'int main(void) { printf("%d %d", ges_one(), ges_ten()); }')
    run("cc", *WARNINGS, "game.c", "ges.c", "-o", "game", cwd=tmp_path)
    assert run(tmp_path / "game") == "13 76"
    assert "It was asked for." in run("cc", "-DGES_WITH_DEBUG", "-fsyntax-only", "ges.c", cwd=tmp_path, succeeds=False)


def test_bad_arguments_are_explained(tmp_path):
    assert "libxxhash-dev" in run(ROOT / "dev", "amalgamate", tmp_path, "--xxhash", tmp_path / "none.h", succeeds=False)
    assert "own sources" in run(ROOT / "dev", "amalgamate", ROOT / "runtime" / "out", succeeds=False)
    assert not list(tmp_path.iterdir()) and not (ROOT / "runtime" / "out").exists()
