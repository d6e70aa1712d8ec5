"""The project inside a user's own build. The consumer's CMakeLists.txt checks that its settings stay as they were."""

import json
import shutil

import pytest

from conformance_support import ROOT
from packaging_support import build, check_consumer, configure, copy_consumer, installed, run

pytestmark = pytest.mark.packaging


def make_repository(folder):
    """Of the files as they are now, whether or not they are committed."""
    shutil.copytree(ROOT, folder, ignore=lambda parent, names: [
        name for name in names if name in (".git", "node_modules") or parent == str(ROOT) and name.startswith("build")])
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in ["init --initial-branch=main", "add .", "commit --no-gpg-sign --no-verify --message=Import"]:
        run(*git, *command.split())
    return folder.as_uri()


def compile_commands(folder):
    return {entry["file"]: entry["command"] for entry in json.loads((folder / "compile_commands.json").read_text())}


def test_fetch_content_clones_a_git_url_into_a_parent_with_shared_libraries(tmp_path):
    folder = tmp_path / "build"
    configure(copy_consumer(tmp_path), folder, HOW="FetchContent", FROM=make_repository(tmp_path / "repository"),
              BUILD_SHARED_LIBS=True)
    build(folder)
    check_consumer(folder)
    assert "libges-runtime.so.0" in run("readelf", "--dynamic", folder / "embedding")
    assert [path.name for path in folder.glob("_deps/*-src")] == ["ges-src"], "a dependency was downloaded"
    assert [path.name for path in folder.glob("_deps/ges-build/bin/*")] == ["ges"]
    assert "Total Tests: 0" in run("ctest", "--show-only", cwd=folder)


def test_add_subdirectory_builds_the_runtime_alone_and_keeps_its_flags_to_itself(tmp_path):
    folder, consumer = tmp_path / "build", copy_consumer(tmp_path)
    configure(consumer, folder, HOW="add_subdirectory", FROM=ROOT, GES_BUILD_COMPILER=False, BUILD_SHARED_LIBS=True,
              GES_SHARED_LIBS=False, GES_EXECUTABLE=installed("static") / "bin/ges", CMAKE_C_FLAGS="-ffast-math",
              CMAKE_EXPORT_COMPILE_COMMANDS=True)
    build(folder)
    check_consumer(folder, compiler=False)
    assert [path.name for path in folder.rglob("libges*")] == ["libges-runtime.a"]

    commands = compile_commands(folder)
    theirs = commands[str(consumer / "embedding.c")].split()
    assert [flag for flag in theirs if flag.startswith(("-f", "-W", "-D", "-O", "-std", "-m"))] == ["-ffast-math"]
    ours = commands[str(ROOT / "runtime/base/maths_power.c")]
    assert ours.index("-ffast-math") < ours.index("-fno-fast-math") < ours.index("-ffp-contract=off")

    run("cmake", "--install", folder, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_the_command_can_be_switched_off(tmp_path):
    configure(ROOT, tmp_path, GES_BUILD_CLI=False)
    files = compile_commands(tmp_path)
    assert str(ROOT / "compiler/compiler.c") in files and str(ROOT / "cli/main.c") not in files


def test_32_bit_x86_computes_with_sse2(tmp_path):
    # Clang needs no 32-bit libraries to configure, as long as nothing is linked.
    configure(ROOT, tmp_path, CMAKE_C_COMPILER="clang", CMAKE_C_FLAGS="-m32", GES_BUILD_COMPILER=False,
              CMAKE_TRY_COMPILE_TARGET_TYPE="STATIC_LIBRARY")
    assert "-msse2 -mfpmath=sse" in compile_commands(tmp_path)[str(ROOT / "runtime/base/maths_power.c")]
