#!/usr/bin/python3
"""Runs clang-tidy on every C file that a configured build folder compiles, or on those under the given paths."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def choose_files(build: Path, paths: list[Path]) -> list[Path]:
    """Also writes a database with one command a file, since clang-tidy would run every command that names it."""
    commands = {Path(entry["file"]).resolve(): entry
                for entry in json.loads((build / "compile_commands.json").read_text())}
    (build / "once").mkdir(exist_ok=True)
    (build / "once/compile_commands.json").write_text(json.dumps(list(commands.values())))
    return [file for file in commands
            if not file.is_relative_to(build) and any(file.is_relative_to(path.resolve()) for path in paths)]


def check(build: Path, file: Path) -> str:
    """The findings, or nothing for a clean file."""
    result = subprocess.run(["clang-tidy", "--quiet", "-p", build / "once", file], capture_output=True, text=True)
    return "" if result.returncode == 0 else result.stdout or f"{file}: status {result.returncode}\n{result.stderr}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("build", type=Path)
    parser.add_argument("paths", type=Path, nargs="*", default=[ROOT])
    options = parser.parse_args()
    build = options.build.resolve()
    files = choose_files(build, options.paths)
    with ThreadPoolExecutor(options.jobs) as pool:
        findings = list(pool.map(lambda file: check(build, file), files))
    # A finding in a header comes from every file that includes it.
    print(*dict.fromkeys(findings), sep="", end="")
    clean = findings.count("")
    print(f"clang-tidy: {clean} of {len(files)} files are clean")
    return 0 if files and clean == len(files) else 1


if __name__ == "__main__":
    sys.exit(main())
