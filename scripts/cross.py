#!/usr/bin/python3
"""Builds tests/cross for other compilers and platforms, and checks that each behaves exactly as x86-64 does."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CHECK = ROOT / "tests/cross"
WORK = ROOT / "build/cross"
ENVIRONMENT = os.environ | {"WINEPREFIX": str(WORK / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
GENERATED_SCRIPTS = 24
# The suites that also run under small limits. The others repeat one operation, or are meant to run away.
SWEPT_SUITES = ("statements", "arithmetic", "collections", "conversion", "random")
# These run a second time as native code. Each costs every target a compilation.
NATIVE_SCRIPTS = ("scripts/orbit", "workloads/damage", "workloads/life", "workloads/nbody", "workloads/records",
                  "generated/0")


@dataclass(frozen=True)
class Target:
    options: Sequence[str]
    runner: Sequence[str] = ()
    suffix: str = ""
    has_command: bool = False  # `ges` is built and tried too


def toolchain(name: str) -> str:
    return f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/cmake/toolchains/{name}.cmake"


STATIC = "-DCMAKE_EXE_LINKER_FLAGS=-static"
# Each target's packages are in packages.txt, under its name.
TARGETS = {
    "gcc": Target(["-DCMAKE_C_COMPILER=gcc"]),
    "gcc-switch": Target(["-DCMAKE_C_COMPILER=gcc", "-DGES_COMPUTED_GOTO=OFF"]),
    "gcc-small": Target(["-DCMAKE_C_COMPILER=gcc", "-DCMAKE_BUILD_TYPE=MinSizeRel"]),
    "clang": Target(["-DCMAKE_C_COMPILER=clang"]),
    # Hiding GNU C selects the fallbacks in standard C, which compilers such as MSVC get. glibc then spells
    # INFINITY as a literal that overflows, and xxHash cannot find its vector types.
    "clang-switch": Target(["-DCMAKE_C_COMPILER=clang", "-DGES_COMPUTED_GOTO=OFF",
                            "-DCMAKE_C_FLAGS=-fgnuc-version=0 -U__SIZEOF_INT128__ -DXXH_VECTOR=0 -Wno-literal-range"]),
    "i686": Target([toolchain("i686"), STATIC], ["qemu-i386"]),
    "aarch64": Target([toolchain("aarch64"), STATIC], ["qemu-aarch64"]),
    "s390x": Target([toolchain("s390x"), STATIC], ["qemu-s390x"]),
    "windows": Target([toolchain("windows")], ["wine"], ".exe", has_command=True),
    "wasm32": Target([toolchain("wasm32")],
                     ["node", "--no-warnings", "--experimental-wasi-unstable-preview1", str(CHECK / "run-wasi.js")]),
}
# Without optimisation it builds quickly, and every comparison also shows that optimising changes nothing.
REFERENCE = Target(["-DCMAKE_BUILD_TYPE=None"])


class Failure(Exception):
    """Why a target did not pass."""


@dataclass(frozen=True)
class Script:
    name: str
    verb: str  # how ges-cross-check gets a program from `data`
    data: bytes
    swept: bool = False

    def job(self) -> bytes:
        return job(self.verb, self.name, self.data)

    def runs(self) -> bytes:
        return job("play", self.name) + (job("limits", self.name) if self.swept else b"")

    def checks(self) -> bytes:
        return self.job() + self.runs()

    def native_checks(self) -> bytes:
        return self.job() + job("attach", self.name) + self.runs() + job("entries", self.name)


def job(verb: str, name: str, data: bytes = b"") -> bytes:
    return f"{verb} {name} {len(data)}\n".encode() + data


def operation_handler(line: str, functions: list[str]) -> str:
    """Makes the operands first and then a large list, so that the handler needs most memory during the operation."""
    statement = line if line.startswith("for ") else f"emit Out({line})"
    operands = ""
    for index, call in enumerate(re.findall(rf"\b(?:{'|'.join(functions)})\([^()]*\)", line)):
        operands += f"let operand{index} be {call}\n"
        statement = statement.replace(call, f"operand{index}", 1)
    return (f"on Run(n) {{\n{operands}let ballast be :Range(1, n * 12) as :List\n"
            f"{statement}\nemit Out(ballast[:count])\n}}")


def operation_scripts() -> Iterator[Script]:
    declarations, lines = (CHECK / "operations.txt").read_text(encoding="utf-8").split("---\n")
    functions = re.findall(r"^function (\w+)", declarations, re.M)
    for number, line in enumerate(lines.splitlines(), declarations.count("\n") + 2):
        source = declarations + operation_handler(line, functions)
        yield Script(f"operations:{number}", "compile", source.encode(), True)


def scripts() -> Iterator[Script]:
    for path in sorted(CHECK.glob("scripts/*.ges")) + sorted(ROOT.glob("bench/workloads/*.ges")):
        yield Script(f"{path.parent.name}/{path.stem}", "compile", path.read_bytes())
    yield from operation_scripts()
    for seed in range(GENERATED_SCRIPTS):
        yield Script(f"generated/{seed}", "generate", str(seed).encode(), seed % 4 == 0)
    for path in sorted(ROOT.glob("conformance/suites/*/*.md")):
        for number, source in enumerate(re.findall(rb"^```ges\n(.*?)^```$", path.read_bytes(), re.M | re.S), 1):
            yield Script(f"suites/{path.parent.name}/{path.stem}:{number}", "compile", source,
                         path.stem in SWEPT_SUITES)


def native_scripts() -> list[Script]:
    by_name = {script.name: script for script in scripts()}
    return [by_name[name] for name in NATIVE_SCRIPTS]


def all_jobs() -> bytes:
    jobs = [job("maths", "maths"), *(script.checks() for script in scripts())]
    for program in sorted(ROOT.glob("tests/fixtures/saves/*.gesb")):
        name = f"fixtures/{program.stem}"
        jobs += [job("read", name, program.read_bytes()), job("open", name, program.with_suffix(".save").read_bytes())]
    return b"".join(jobs)


def run(command: Sequence[str | Path], folder: Path = ROOT) -> str:
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True,
                          encoding="utf-8", errors="replace")
    if done.returncode != 0:
        raise Failure(f"{shlex.join(map(str, command))} ended with {done.returncode}:\n"
                      f"{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done.stdout


def run_jobs(command: Sequence[str], jobs: bytes, file: Path) -> list[str]:
    """Gives the lines that ges-cross-check prints, once they have passed the checks that need no second build."""
    file.write_bytes(jobs)
    lines = run([*command, file.name], file.parent).splitlines()
    file.with_suffix(".out").write_text("\n".join(lines) + "\n", encoding="utf-8")
    # Only the suites hold scripts that are meant not to compile or start.
    faults = [line for line in lines if re.match(r"\S+ FAILED |(?!suites/)\S+ (errors|no-start) ", line)]
    if faults:
        raise Failure("\n".join([f"{len(faults)} checks failed:", *faults[:10], how_to_look(command, file)]))
    return lines


def how_to_look(command: Sequence[str], file: Path) -> str:
    return f"For a transcript: cd {file.parent} && {shlex.join(command)} {file.name} NAME"


def require_same(expected: list[str], actual: list[str], advice: str) -> None:
    differing = [pair for pair in zip_longest(expected, actual, fillvalue="nothing") if pair[0] != pair[1]]
    if differing:
        shown = [f"  expected {first[:100]}\n  but got  {second[:100]}" for first, second in differing[:5]]
        raise Failure("\n".join([f"{len(differing)} of {len(expected)} results differ:", *shown, advice]))


def results(lines: list[str], aspect: str) -> dict[str, str]:
    return {name: value for name, kind, value in map(str.split, lines) if kind == aspect}


def check_saves(lines: list[str], reference: Sequence[str], folder: Path) -> int:
    """Continues, in the reference build, each save that a target printed. Gives their number."""
    saves = results(lines, "save")
    jobs = b"".join(script.job() + job("resume", script.name, bytes.fromhex(saves[script.name]))
                    for script in scripts() if script.name in saves)
    file = folder / "saves.jobs"
    resumed = results(run_jobs(reference, jobs, file), "continuation")
    continued = results(lines, "continuation")
    require_same([f"{name} {continued[name]}" for name in saves], [" ".join(item) for item in resumed.items()],
                 how_to_look(reference, file))
    return len(saves)


def write_native(reference: Sequence[str], folder: Path) -> None:
    """Has the reference build write native code where a target's build finds it, as a game's own machine would."""
    shutil.rmtree(folder / "native", ignore_errors=True)
    (folder / "native").mkdir(parents=True)
    jobs = b"".join(script.job() + job("write", script.name, f"native/{script.name.replace('/', '_')}.c".encode())
                    for script in native_scripts())
    run_jobs(reference, jobs, folder / "write.jobs")


def check_native(command: Sequence[str], expected: list[str], folder: Path) -> int:
    """Native code must give the interpreter's results and saves. Gives how often it was entered."""
    file = folder / "native.jobs"
    lines = run_jobs(command, b"".join(script.native_checks() for script in native_scripts()), file)
    require_same([line for name in NATIVE_SCRIPTS for line in expected if line.startswith(f"{name} ")],
                 [line for line in lines if " entries " not in line], how_to_look(command, file))
    entries = results(lines, "entries")
    if idle := [name for name in NATIVE_SCRIPTS if entries[name] == "0"]:
        raise Failure(f"No native code ran for {', '.join(idle)}.")
    return sum(map(int, entries.values()))


def build(target: Target, folder: Path) -> list[str]:
    """Gives the command that runs the target's ges-cross-check from the target's folder."""
    if not (folder / "build.ninja").exists():
        archives = run([ROOT / "scripts/dependency-archives"]).strip()
        run(["cmake", "-S", CHECK, "-B", folder, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release",
             "-DGES_WARNINGS_AS_ERRORS=ON", f"-DGES_BUILD_CLI={target.has_command}",
             f"-DGES_DEPENDENCY_ARCHIVES={archives}", *target.options])
    run(["cmake", "--build", folder, "--target", "ges-cross-check",
         *(["ges"] if target.has_command else [])])
    return [*target.runner, f"bin/ges-cross-check{target.suffix}"]


def check_command(target: Target, folder: Path) -> None:
    """The target's `ges` compiles a workload to a file, and runs that."""
    ges = [*target.runner, f"bin/ges{target.suffix}"]
    shutil.copy(ROOT / "bench/workloads/text.ges", folder / "grüße.ges")
    run([*ges, "compile", "-q", "grüße.ges", "-o", "out/grüße.gesb"], folder)
    expected = (ROOT / "bench/workloads/text.expected").read_text(encoding="utf-8")
    output = run([*ges, "run", "out/grüße.gesb"], folder)
    require_same(expected.splitlines(), output.splitlines(), "That is the output of `ges run`.")


def check_target(name: str, jobs: bytes, reference: list[str], expected: list[str]) -> str:
    target, folder = TARGETS[name], WORK / name
    write_native(reference, folder)
    command = build(target, folder)
    lines = run_jobs(command, jobs, folder / "all.jobs")
    require_same(expected, lines, how_to_look(command, folder / "all.jobs"))
    saves = check_saves(lines, reference, folder)
    entries = check_native(command, expected, folder)
    if target.has_command:
        check_command(target, folder)
    return (f"{len(lines)} results match, {saves} saves continue alike on x86-64, "
            f"and native code agrees after {entries} entries")


def check_targets(names: list[str]) -> bool:
    folder = WORK / "reference"
    reference = [str(folder / build(REFERENCE, folder)[0])]
    jobs = all_jobs()
    expected = run_jobs(reference, jobs, folder / "all.jobs")
    passed = True
    for name in names:
        try:
            print(f"{name}: {check_target(name, jobs, reference, expected)}", flush=True)
        except Failure as failure:
            print(f"{name}: FAILED: {failure}", flush=True)
            passed = False
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev cross", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"{', '.join(TARGETS)}; all by default")
    arguments = parser.parse_args()
    for name in set(arguments.targets) - TARGETS.keys():
        parser.error(f"there is no target {name!r}; choose from {', '.join(TARGETS)}")
    try:
        return 0 if check_targets(arguments.targets or list(TARGETS)) else 1
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
