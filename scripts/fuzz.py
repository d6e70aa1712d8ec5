#!/usr/bin/python3
"""Builds the libFuzzer targets under ASan and UBSan, seeds them from our own tests, and runs them side by side.

Each corpus grows from run to run in the build folder. After fixing a finding, copy its input to
tests/fuzz/findings/TARGET-WHAT, which test_fuzz_targets replays.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LONGEST_INPUT = {"compiler": 3000, "format": 1500, "reader": 6000, "parse": 1000, "json": 2000, "save": 2000,
                 "document": 600, "protocol": 1500}
BRIEF_RUNS = {"compiler": 800, "format": 1500, "reader": 1200, "parse": 6000, "json": 25000, "save": 4000,
              "document": 6000, "protocol": 10000}
FLAGS = ("-O1 -gline-tables-only -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow,"
         "fuzzer-no-link -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp,stack-depth "
         f"-fsanitize-coverage-ignorelist={shlex.quote(str(ROOT / 'tests/fuzz/unwatched.txt'))}")
ENVIRONMENT = {"CMOCKA_TEST_ABORT": "1", "UBSAN_OPTIONS": "print_stacktrace=1",
               "ASAN_OPTIONS": "quarantine_size_mb=16:malloc_context_size=8"}


def build(folder: Path, targets: list[str]) -> None:
    launcher = ["-DCMAKE_C_COMPILER_LAUNCHER=ccache"] if shutil.which("ccache") else []
    subprocess.run(["cmake", "-S", str(ROOT), "-B", str(folder), "-G", "Ninja", "--log-level=WARNING",
                    "-DCMAKE_C_COMPILER=clang", "-DCMAKE_BUILD_TYPE=None", f"-DCMAKE_C_FLAGS={FLAGS}",
                    "-DGES_BUILD_FUZZERS=ON", *launcher], check=True)
    programs = [f"ges-fuzz-{name}" for name in ["seeds", *targets]]
    subprocess.run(["cmake", "--build", str(folder), "--target", *programs], check=True)


def our_scripts() -> list[str]:
    scripts = [path.read_text("utf-8") for path in sorted(ROOT.glob("examples/**/*.ges"))]
    for path in sorted([*ROOT.glob("conformance/suites/**/*.md"), *ROOT.glob("docs/*.md")]):
        scripts += re.findall(r"^```ges\n(.*?)^```", path.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return scripts


def write_seeds(folder: Path) -> None:
    seeds = folder / "seeds"
    shutil.rmtree(seeds, ignore_errors=True)
    for name in ["scripts", *LONGEST_INPUT]:
        (seeds / name).mkdir(parents=True)
    paths = []
    for number, script in enumerate(our_scripts()):
        paths.append(seeds / "scripts" / f"{number}.ges")
        paths[-1].write_text(script, "utf-8")
    if subprocess.run([folder / "bin/ges-fuzz-seeds", seeds, *paths], env=os.environ | ENVIRONMENT).returncode != 0:
        sys.exit("Writing the seeds failed.")
    for path in ROOT.glob("conformance/fixtures/*.gesb"):
        shutil.copy(path, seeds / "reader")
    for path in ROOT.glob("tests/fuzz/findings/*"):
        shutil.copy(path, seeds / path.name.partition("-")[0])


def write_dictionary(folder: Path, target: str) -> Path:
    """The words of a target's seeds, which for the compiler and `parse` include every keyword."""
    words: set[bytes] = set()
    for path in (folder / "seeds" / target).iterdir():
        words.update(re.findall(rb"[:#.]?[A-Za-z]{2,24}", path.read_bytes()))
    dictionary = folder / f"{target}.dict"
    dictionary.write_bytes(b"".join(b'"%s"\n' % word for word in sorted(words)))
    return dictionary


def start(folder: Path, target: str, options: argparse.Namespace) -> "subprocess.Popen[bytes]":
    corpus = folder / ("brief" if options.brief else "corpus") / target
    if options.brief:
        shutil.rmtree(corpus, ignore_errors=True)
    extent = f"-runs={BRIEF_RUNS[target]}" if options.brief else f"-max_total_time={options.seconds}"
    corpus.mkdir(parents=True, exist_ok=True)
    command = [str(folder / f"bin/ges-fuzz-{target}"), str(corpus), str(folder / "seeds" / target),
               extent, f"-seed={options.seed}", f"-max_len={LONGEST_INPUT[target]}", "-timeout=60",
               f"-dict={write_dictionary(folder, target)}", f"-artifact_prefix={folder}/{target}-",
               "-print_final_stats=1"]
    with (folder / f"{target}.log").open("wb") as log:
        return subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | ENVIRONMENT)


def report(folder: Path, target: str, status: int) -> bool:
    log = (folder / f"{target}.log").read_text("utf-8", "replace")
    executions = re.findall(r"number_of_executed_units: (\d+)", log) or ["0"]
    edges = re.findall(r" cov: (\d+)", log) or ["0"]
    if status != 0:
        print("\n".join(log.splitlines()[-80:]))
    verdict = "no finding" if status == 0 else f"FAILED, see {folder / target}.log"
    print(f"{target}: {int(executions[-1]):,} executions, {int(edges[-1]):,} edges, {verdict}", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", nargs="?", type=int, default=60, help="how long to run (default 60)")
    parser.add_argument("--brief", action="store_true",
                        help="instead of a time, a few runs from the seeds alone: the same work on any machine")
    parser.add_argument("--target", action="append", choices=list(LONGEST_INPUT), help="only this target; may repeat")
    parser.add_argument("--seed", type=int, default=0, help="libFuzzer's seed (default: a new one)")
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "fuzz", help="the build folder")
    options = parser.parse_args()
    if options.seconds < 1:
        parser.error("seconds must be at least 1")
    folder = options.build.resolve()
    targets = options.target or list(LONGEST_INPUT)
    build(folder, targets)
    write_seeds(folder)
    running = {target: start(folder, target, options) for target in targets}
    results = [report(folder, target, process.wait()) for target, process in running.items()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
