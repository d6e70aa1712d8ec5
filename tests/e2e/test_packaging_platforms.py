"""What the build makes of other compilers, systems and dependencies than the usual ones."""

import shlex

import pytest

from conformance_support import ROOT
from packaging_support import configure, dependency_archives, run

pytestmark = pytest.mark.packaging
INCLUDES = [f"-I{ROOT / 'include'}", f"-I{ROOT / 'runtime'}"]
RUNTIME_ONLY = {"GES_BUILD_COMPILER": False, "GES_BUILD_TESTS": False}
NO_LIBRARIES = {"CMAKE_FIND_ROOT_PATH": "/nonexistent", "CMAKE_FIND_ROOT_PATH_MODE_INCLUDE": "ONLY", **RUNTIME_ONLY}


@pytest.mark.parametrize("source", ["random/random.c", "value/range.c", "vm/scalar/arithmetic.c",
                                    "vm/scalar/magnitude.c", "vm/scalar/navigation.c", "base/maths_power.c"])
def test_clang_fuses_nothing_even_without_our_flags(source):
    code = run("clang", "-ffp-contract=on", "-S", "-emit-llvm", "-o-", *INCLUDES, ROOT / "runtime" / source)
    assert "fmul" in code and "fmuladd" not in code


@pytest.mark.parametrize("system", ["__APPLE__", "__ANDROID__"])
def test_phones_get_their_entropy_from_arc4random(system):
    code = run("cc", f"-D{system}", "-S", "-o-", *INCLUDES, ROOT / "runtime/host/platform.c")
    assert "arc4random_buf" in code and "getentropy" not in code


def test_an_xxhash_with_other_hashes_is_refused(tmp_path):
    (tmp_path / "xxhash.h").write_text("#define XXH_VERSION_NUMBER 703\n#define XXH3_64bits(bytes, length) 0\n")
    output = run("cc", "-fsyntax-only", f"-I{tmp_path}", *INCLUDES, ROOT / "runtime/base/hash.c", succeeds=False)
    assert "xxHash 0.8.0 or later" in output


def test_the_runtime_links_only_the_maths_library(tmp_path):
    configure(ROOT, tmp_path, **RUNTIME_ONLY)
    flags = shlex.split(run("pkg-config", "--libs-only-l", tmp_path / "pkgconfig/ges-runtime.pc"))
    assert flags == ["-lges-runtime", "-lm"]


def test_a_failed_download_names_the_package(tmp_path):
    output = configure(ROOT, tmp_path, succeeds=False, GES_DEPENDENCY_MIRROR=tmp_path.as_uri(), **NO_LIBRARIES)
    assert "libxxhash-dev" in output


def test_a_download_is_announced_and_made_once(tmp_path):
    settings = {"GES_DEPENDENCY_MIRROR": dependency_archives().as_uri(), **NO_LIBRARIES}
    assert configure(ROOT, tmp_path, **settings).count("is downloaded from") == 1
    assert "is downloaded from" not in configure(ROOT, tmp_path, **settings)
