"""The libraries' symbols and the headers' layouts, against tests/packaging/abi.txt."""

import collections
import re
import struct
import sys

import pytest

from conformance_support import ROOT
from packaging_support import LIBRARIES, MATERIAL, defined_symbols, installed, libraries_of, run

pytestmark = pytest.mark.packaging
SNAPSHOT = (MATERIAL / "abi.txt").read_text()


@pytest.mark.skipif(struct.calcsize("P") != 8, reason="the snapshot has the layouts of a 64-bit machine")
def test_the_headers_declare_what_the_snapshot_holds():
    declared, recorded = set(run(sys.executable, ROOT / "scripts/abi.py").splitlines()), set(SNAPSHOT.splitlines())
    changes = [f"{'+' if line in declared else '-'} {line}" for line in sorted(recorded ^ declared)]
    assert not changes, "\n".join([
        "The interface changed. It may only grow. To accept: scripts/abi.py > tests/packaging/abi.txt", *changes])


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_shared_library_exports_its_api_and_nothing_else(name):
    library = installed("shared") / f"lib/libges-{name}.so"
    assert set(defined_symbols(library, "--dynamic")) == set(re.findall(rf"function (\w+) in ges-{name}:", SNAPSHOT))
    assert f"Library soname: [libges-{name}.so.0]" in run("readelf", "--dynamic", library, env={"LC_ALL": "C"})
    assert not re.search("undefined symbol|not found", run("ldd", "-r", library, env={"LC_ALL": "C"}))


@pytest.mark.parametrize("kind", ["static", "bare"])
def test_the_static_libraries_define_each_global_symbol_once_and_with_our_prefix(kind):
    counts = collections.Counter(symbol for name in libraries_of(kind)
                                 for symbol in defined_symbols(installed(kind) / f"lib/libges-{name}.a"))
    assert counts.keys() >= set(re.findall(rf"function (\w+) in ges-(?:{'|'.join(libraries_of(kind))}):", SNAPSHOT))
    assert [symbol for symbol, count in counts.items() if count > 1 or not symbol.startswith("ges_")] == []


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_library_has_no_mutable_global_and_never_exits_or_prints(name):
    table = run("nm", "--format=sysv", "--quiet", installed("static") / f"lib/libges-{name}.a")
    symbols = [(row[0].strip(), row[6]) for line in table.splitlines() if len(row := line.split("|")) == 7]
    assert symbols
    assert [symbol for symbol, section in symbols if re.match(r"\.t?bss|\.t?data(?!\.rel\.ro)|\*COM", section)] == []
    forbidden = r"abort|_?exit|__assert_fail|_?longjmp|(__)?v?f?printf(_chk)?|f?puts|fwrite|setlocale|strtod|tolower"
    assert [symbol for symbol, _ in symbols if re.fullmatch(forbidden, symbol)] == []
