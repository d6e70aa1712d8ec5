#!/usr/bin/python3
"""Reports the line coverage of source folders, from a build with GCC's --coverage whose tests have run."""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FILES_SHOWN = 8

Lines = dict[int, bool]


def read_lines(build: Path) -> dict[Path, Lines]:
    """For each file, whether each of its executable lines ran. A header's lines count once, whoever included it."""
    files: dict[Path, Lines] = defaultdict(dict)
    notes = sorted(build.rglob("*.gcno"))
    reports = subprocess.run(["gcov", "--json-format", "--stdout", *notes], capture_output=True, check=True, cwd=build)
    for report in reports.stdout.splitlines():
        for file in json.loads(report)["files"]:
            lines = files[(build / file["file"]).resolve()]
            for line in file["lines"]:
                lines[line["line_number"]] = lines.get(line["line_number"], False) or line["count"] > 0
    return files


def report(files: dict[Path, Lines], folder: str, minimum: float) -> bool:
    inside = {path: lines for path, lines in files.items() if path.is_relative_to(ROOT / folder) and path.exists()}
    missed = {path: [number for number, ran in sorted(lines.items()) if not ran] for path, lines in inside.items()}
    total = sum(map(len, inside.values()))
    covered = total - sum(map(len, missed.values()))
    percent = 100 * covered / max(total, 1)
    verdict = "" if percent >= minimum else f", which is below {minimum:g}%"
    print(f"{folder}/: {covered} of {total} lines ran, {percent:.1f}%{verdict}")
    for path in sorted(missed, key=lambda path: -len(missed[path]))[:FILES_SHOWN]:
        if missed[path]:
            print(f"  {path.relative_to(ROOT)} misses", *missed[path])
    return percent >= minimum


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minimum", type=float, default=0, help="fail if a folder has a smaller percentage")
    parser.add_argument("build", type=Path)
    parser.add_argument("folders", nargs="+")
    options = parser.parse_args()
    files = read_lines(options.build.resolve())
    return 0 if all([report(files, folder, options.minimum) for folder in options.folders]) else 1


if __name__ == "__main__":
    sys.exit(main())
