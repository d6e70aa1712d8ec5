"""Builds and installs the project as a user would, outside the checkout. Each kind of installation is made once."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from conformance_support import ROOT

MATERIAL = ROOT / "tests" / "packaging"
LIBRARIES = ["runtime", "compiler", *sorted(path.name for path in (ROOT / "libraries").iterdir() if path.is_dir())]


def run(*command, succeeds=True, env=None, **options):
    """Returns standard output and error together."""
    result = subprocess.run([str(part) for part in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            encoding="utf-8", env={**os.environ, **(env or {})}, **options)
    assert (result.returncode == 0) == succeeds, result.stdout
    return result.stdout


def configure(source, folder, generator="Ninja", succeeds=True, env=None, **settings):
    return run("cmake", "-S", source, "-B", folder, "-G", generator,
               *(f"-D{name}={value}" for name, value in settings.items()), succeeds=succeeds, env=env)


def build(folder, **options):
    return run("cmake", "--build", folder, **options)


@functools.cache
def dependency_archives():
    result = subprocess.run([ROOT / "scripts" / "dependency-archives"], capture_output=True, encoding="utf-8")
    if result.returncode != 0:
        pytest.skip(f"Debian's source archives are out of reach: {result.stderr}")
    return Path(result.stdout.strip())


def libraries_of(kind):
    """A bare machine has no Jansson, and so no debugger."""
    return [name for name in LIBRARIES if (kind, name) != ("bare", "debug")]


def settings_of(kind):
    if kind == "bare":
        # A machine with no library installed, neither an optional nor a required one.
        return {"GES_DEPENDENCY_ARCHIVES": dependency_archives(), "CMAKE_FIND_ROOT_PATH": "/nonexistent",
                "CMAKE_FIND_ROOT_PATH_MODE_INCLUDE": "ONLY", "CMAKE_FIND_ROOT_PATH_MODE_LIBRARY": "ONLY"}
    return {"BUILD_SHARED_LIBS": kind == "shared", "GES_BUILD_TESTS": False}


@functools.cache
def built(kind):
    """The build folder of a `static`, `shared` or `bare` build. It is not optimised, which saves time."""
    folder = Path(tempfile.mkdtemp(prefix=f"ges-{kind}-"))
    atexit.register(shutil.rmtree, folder)
    configure(ROOT, folder / "build", CMAKE_BUILD_TYPE="None", **settings_of(kind))
    build(folder / "build")
    return folder / "build"


@functools.cache
def installed(kind):
    """The prefix of an installation, which has been moved since it was installed."""
    run("cmake", "--install", built(kind), "--prefix", built(kind).with_name("first"))
    return built(kind).with_name("first").rename(built(kind).with_name("prefix"))


def copy_consumer(folder):
    return shutil.copytree(MATERIAL / "consumer", folder / "my game")


def check_consumer(folder, compiler=True):
    for name in ["embedding", *(["compiling", "compiling-cxx", "compiling-no-exceptions"] if compiler else [])]:
        assert run(folder / name) == "42\n"


def defined_symbols(file, *options):
    return [line.split()[0] for line in run("nm", "--defined-only", "--extern-only", "--portability", "--quiet",
                                            *options, file).splitlines() if line and not line.endswith(":")]
