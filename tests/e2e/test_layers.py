"""scripts/layers.py, which the lint stage runs, accepts a good tree and names each fault of a bad one."""

import subprocess
import sys

import pytest

from conformance_support import ROOT

GOOD = {
    "include/ges/host.h": "void ges_host_pump(void);",
    "runtime/base/memory.h": '#include "ges/host.h"\n// #include "host/host.h", and ges_host_pump() in a comment.',
    "runtime/json/syntax.h": '#include "base/memory.h"',
    "runtime/vm/operation.h": "",
    "runtime/vm/vm.h": '#include "vm/scalar/families.h"',
    "runtime/vm/scalar/families.h": '#include "vm/operation.h"',
    "runtime/vm/fast/step.h": '#include "vm/vm.h"',
    "runtime/host/host.h": '#include "vm/vm.h"',
    "runtime/host/pump.c": '#include "host.h"\nvoid ges_host_pump(void) {\n}',
    "compiler/optimize/optimize.h": '#include "base/memory.h"',
    "compiler/lower/lower.h": '#include "optimize/optimize.h"',
    "cli/shared/report.h": "#include <stdio.h>",
    "cli/run/session.h": '#include "shared/report.h"',
    "libraries/highlight/scanner.h": "#include <ges/host.h>",
}


def check(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")
    result = subprocess.run([sys.executable, ROOT / "scripts/layers.py", folder], stdout=subprocess.PIPE, text=True)
    return result.returncode, result.stdout.splitlines()[:-1]


def test_a_good_tree(tmp_path):
    assert check(tmp_path, GOOD) == (0, [])


def test_an_empty_tree_is_no_pass(tmp_path):
    assert check(tmp_path, {}) == (1, [])


@pytest.mark.parametrize("file, name, found", [
    ("runtime/heap/a.c", '"host/host.h"', "runtime/host/host.h"),
    ("runtime/heap/a.inc", '"../host/host.h"', "runtime/host/host.h"),
    ("runtime/catalog/a.c", '"json/syntax.h"', "runtime/json/syntax.h"),
    ("runtime/vm/a.c", '"fast/step.h"', "runtime/vm/fast/step.h"),
    ("runtime/vm/scalar/a.c", '"vm/vm.h"', "runtime/vm/vm.h"),
    ("runtime/host/a.c", '"lower/lower.h"', "compiler/lower/lower.h"),
    ("compiler/optimize/a.c", '"lower/lower.h"', "compiler/lower/lower.h"),
    ("compiler/lower/a.c", '"vm/vm.h"', "runtime/vm/vm.h"),
    ("cli/dump/a.c", '"run/session.h"', "cli/run/session.h"),
    ("cli/shared/a.c", '"run/session.h"', "cli/run/session.h"),
    ("libraries/state/a.c", '"../highlight/scanner.h"', "libraries/highlight/scanner.h"),
    *((f"{folder}/a.c", "<base/memory.h>", "runtime/base/memory.h")
      for folder in ["cli/run", "libraries/highlight", "conformance/adapter", "bench", "examples", "include/ges"]),
])
def test_an_include_up_or_round(tmp_path, file, name, found):
    assert check(tmp_path, GOOD | {file: f"/* Two\nlines. */\n#include {name}"}) == (
        1, [f"{file}:3: includes {found}, which is not in a layer beneath it"])


def test_a_call_up_through_the_public_headers(tmp_path):
    assert check(tmp_path, GOOD | {"runtime/vm/scalar/a.c": "    ges_host_pump();"}) == (
        1, ["runtime/vm/scalar/a.c:1: calls ges_host_pump of runtime/host/pump.c, which is not in a layer beneath it"])


def test_a_new_folder_needs_a_layer(tmp_path):
    assert check(tmp_path, GOOD | {"runtime/native/a.c": ""}) == (
        1, ["runtime/native/a.c:1: is in no layer; give it one in scripts/layers.py"])
