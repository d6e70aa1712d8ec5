#!/usr/bin/python3
"""Builds a game for gasm, wasmcart and shellcade into build/consoles. See examples/consoles/README.md."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = ROOT / "examples/consoles"
BUILD = ROOT / "build/consoles"
PRODUCTS = ["gasm.wasm", "game.gesb", "wasmcart.wasm", "wasmcart.wasc", "shellcade.wasm"]


def build(source: Path, folder: Path, targets: list[str], **settings: object) -> None:
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["cmake", "-S", source, "-B", folder, "-GNinja", "--log-level=WARNING", *definitions], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", *targets], check=True)


def build_native_command() -> Path:
    """It compiles a script or two, so the quickest build will do."""
    folder = BUILD / "native"
    build(ROOT, folder, ["ges"], CMAKE_BUILD_TYPE="None", GES_BUILD_TESTS="OFF", GES_USE_LIBEDIT="OFF")
    return folder / "bin/ges"


def build_guests(script: Path, ges: Path, for_tests: bool) -> None:
    archives = subprocess.run([ROOT / "scripts/dependency-archives"], check=True, stdout=subprocess.PIPE, text=True)
    strictness = {"GES_WARNINGS_AS_ERRORS": "ON"} if for_tests else {}
    build(EXAMPLE, BUILD, ["all", "probe", "probe-shellcade"] if for_tests else ["all"],
          CMAKE_TOOLCHAIN_FILE=EXAMPLE / "wasm32.cmake", CMAKE_BUILD_TYPE="MinSizeRel", CONSOLE_SCRIPT=script,
          GES_EXECUTABLE=ges, GES_DEPENDENCY_ARCHIVES=archives.stdout.strip(), **strictness)


def existing_file(name: str) -> Path:
    if not Path(name).is_file():
        raise argparse.ArgumentTypeError(f"there is no file '{name}'")
    return Path(name).resolve()


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev consoles", description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("script", type=existing_file, nargs="?", help="your own game, in place of the example")
    choice.add_argument("--test", action="store_true", help="then play the example in the test hosts")
    parser.add_argument("--ges", type=existing_file, help="a ges command to use, instead of building one")
    options = parser.parse_args()
    try:
        build_guests(options.script or EXAMPLE / "glowworms.ges", options.ges or build_native_command(), options.test)
    except subprocess.CalledProcessError:
        return 1
    for product in PRODUCTS:
        print(f"{(BUILD / product).stat().st_size / 1024:4.0f} KiB  {os.path.relpath(BUILD / product)}", flush=True)
    if not options.test:
        return 0
    tests = sorted((EXAMPLE / "tests").glob("*.test.mjs"))
    return subprocess.run(["node", "--test", "--test-reporter=spec", *tests]).returncode


if __name__ == "__main__":
    sys.exit(main())
