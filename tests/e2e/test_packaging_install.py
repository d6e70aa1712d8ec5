"""What `cmake --install` and CPack give, used from outside the checkout."""

import re
import shlex
import sys
import tarfile

import pytest

from conformance_support import ROOT
from packaging_support import (LIBRARIES, MATERIAL, build, built, check_consumer, configure, copy_consumer,
                               defined_symbols, dependency_archives, installed, libraries_of, run)

pytestmark = pytest.mark.packaging
every_kind = pytest.mark.parametrize("kind", ["static", "shared", "bare"])
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]


def pkg_config(kind, *arguments):
    return shlex.split(run("pkg-config", *arguments, env={"PKG_CONFIG_PATH": str(installed(kind) / "lib/pkgconfig")}))


@every_kind
def test_an_installation_holds_the_product_and_nothing_of_the_tests(kind):
    prefix = installed(kind)
    suffixes = [".so", ".so.0", ".so.0.2.0"] if kind == "shared" else [".a"]
    libraries = {f"libges-{name}{suffix}" for name in libraries_of(kind) for suffix in suffixes}
    assert {path.name for path in prefix.glob("lib/lib*")} == libraries
    assert [path.name for path in prefix.glob("bin/*")] == ["ges"]
    headers = {path.name for path in ROOT.glob("include/ges/*")} - ({"debug.h"} if kind == "bare" else set())
    assert {path.name for path in prefix.glob("include/*/*")} == headers
    assert (prefix / "share/man/man1/ges.1").is_file() and (prefix / "share/doc/ges/LICENSE").is_file()
    for path in [*prefix.glob("lib/cmake/ges/*"), *prefix.glob("lib/pkgconfig/*")]:
        assert str(ROOT) not in path.read_text() and str(prefix.parent) not in path.read_text()


@every_kind
def test_the_installed_command_runs_the_example(kind):
    output = run(installed(kind) / "bin/ges", "run", "--quiet", ROOT / "examples/hello.ges")
    assert output.startswith("Hello from Game Event Script!\n") and output.endswith("The dragon is defeated.\n")


@every_kind
def test_consumers_in_c_and_cxx_build_through_find_package(kind, tmp_path):
    configure(copy_consumer(tmp_path), tmp_path / "build", HOW="find_package", CMAKE_PREFIX_PATH=installed(kind))
    build(tmp_path / "build")
    check_consumer(tmp_path / "build")


@pytest.mark.parametrize("request_, reason", [("9.0", "version"), ("COMPONENTS jit", "no component named jit")])
def test_find_package_refuses_what_the_installation_lacks(request_, reason, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.21)\nproject(user C)\nfind_package(ges {request_} REQUIRED)\n")
    output = configure(tmp_path, tmp_path / "build", succeeds=False, CMAKE_PREFIX_PATH=installed("static"))
    assert reason in " ".join(output.split())


@every_kind
@pytest.mark.parametrize("compiler", ["cc -std=c99", "c++ -xc++ -std=c++11", "c++ -xc++ -std=c++20 -fno-exceptions"])
def test_consumers_build_through_pkg_config(kind, compiler, tmp_path):
    run(*compiler.split(), *STRICT, copy_consumer(tmp_path) / "compiling.c", "-o", tmp_path / "consumer",
        *pkg_config(kind, "--cflags", "--libs", "ges-compiler"))
    assert run(tmp_path / "consumer", env={"LD_LIBRARY_PATH": str(installed(kind) / "lib")}) == "42\n"


def test_the_runtime_does_not_bring_the_compiler():
    assert "-lges-compiler" not in pkg_config("static", "--libs", "ges-runtime")
    assert "ges-compiler" not in run("readelf", "--dynamic", installed("shared") / "lib/libges-runtime.so")


def test_the_packages_have_the_version_of_the_header():
    version = re.search(r'#define GES_VERSION "(.+)"', (ROOT / "include/ges/base.h").read_text())[1]
    assert pkg_config("static", "--modversion", *(f"ges-{name}" for name in LIBRARIES)) == [version] * len(LIBRARIES)


@pytest.mark.parametrize("compiler", ["cc -xc -std=c99", "c++ -xc++ -std=c++11", "clang -xc++ -std=c++17"])
def test_every_header_stands_alone(compiler, tmp_path):
    for header in installed("static").glob("include/ges/*.h"):
        (tmp_path / header.name).write_text(f"#include <ges/{header.name}>\n")
        if "c++" in compiler:
            (tmp_path / f"wrapped-{header.name}").write_text(f'extern "C" {{\n#include <ges/{header.name}>\n}}\n')
    run(*compiler.split(), *STRICT, "-fsyntax-only", *pkg_config("static", "--cflags", "ges-runtime"),
        *tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["static", "bare"])
def test_the_static_libraries_go_into_a_plug_in(kind, tmp_path):
    run("cc", "-shared", "-fPIC", "-Dmain=plug_in_main", copy_consumer(tmp_path) / "compiling.c", "-Wl,-z,text,-z,defs",
        "-o", tmp_path / "plug-in.so", *pkg_config(kind, "--cflags", "--libs", "ges-compiler"))
    engine = "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).plug_in_main())"
    assert run(sys.executable, "-c", engine, tmp_path / "plug-in.so") == "42\n"
    assert not [name for name in defined_symbols(tmp_path / "plug-in.so", "--dynamic") if name.startswith("ges_")]


def test_ctypes_drives_the_shared_libraries():
    assert run(sys.executable, MATERIAL / "drive_from_ctypes.py", installed("shared") / "lib") == "twice is 42\n"


@pytest.mark.parametrize("kind", ["static", "shared"])
def test_cpack_makes_a_debian_package_and_an_archive(kind, tmp_path):
    run("cpack", "-B", tmp_path, cwd=built(kind))
    [package], [archive] = tmp_path.glob("*.deb"), tmp_path.glob("*.tar.gz")
    assert "libutf8proc2" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    with tarfile.open(archive) as members:
        archived = {member.name.partition("/")[2] for member in members if not member.isdir()}
    for prefix in [tmp_path / "root/usr", installed(kind)]:
        assert {str(path.relative_to(prefix)) for path in prefix.rglob("*") if path.is_file()} == archived
    assert "Hello" in run(tmp_path / "root/usr/bin/ges", "run", ROOT / "examples/hello.ges")


def test_a_dependency_archive_with_another_hash_is_refused(tmp_path):
    for archive in dependency_archives().glob("*.tar.gz"):
        (tmp_path / archive.name).write_bytes(archive.read_bytes() + b"\0")
    output = configure(ROOT, tmp_path / "build", succeeds=False, GES_DEPENDENCY_ARCHIVES=tmp_path)
    assert "does not match expected value" in " ".join(output.split())
