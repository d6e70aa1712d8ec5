"""Native code beside the interpreter, LuaJIT's JIT and plain C."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from turns import Row, Server, compare

FOLDER = Path(__file__).resolve().parent
IN_PLAIN_C = ("life", "damage", "mandelbrot")
TEN_LINES = """function bonus@(_ level) be level * 3 + @
on Hit@(unit, amount) {
  let dealt be amount + unit.buffs[:sum buff => bonus@(buff.level)]
  if dealt > unit.hp {
    emit Defeated(unit: unit, cause: 'hit @')
  } else {
    emit Hurt(unit: unit, amount: dealt)
  }
}

"""


def timed(command: Sequence[str | Path], expected: str | None = None) -> float:
    start = time.perf_counter_ns()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    if expected not in (None, output):
        sys.exit(f"{command} printed a wrong result")
    return time.perf_counter_ns() - start


def build_library(build: Path, source: Path) -> float:
    return timed(["cc", "-O2", "-shared", "-fPIC", "-I", FOLDER.parent / "include", "-I", build / "include", source,
                  "-o", source.with_suffix(".so")])


def build_script(build: Path, script: Path, source: Path) -> float:
    return timed([build / "bin/ges", "compile", "-q", "--native", script, "-o", source]) + build_library(build, source)


def code_size(library: Path) -> str:
    return f"{int(subprocess.check_output(['size', library]).split()[6]) / 1024:,.0f} KiB"


def cells(name: str, row: Row) -> list[str]:
    return [name, f"{row[0] / 1e6:.3g} ms", *(f"{other / row[0]:.2f}×" for other in row[1:]), "", "", ""][:5]


def time_workload(build: Path, script: Path, library: Path, runs: int) -> Row:
    build_script(build, script, library.with_suffix(".c"))
    run: list[str | Path] = [build / "bin/ges", "run", "--quiet", script]
    commands: list[Sequence[str | Path]] = [[*run, "--native", library], run, ["luajit", script.with_suffix(".lua")]]
    if script.stem in IN_PLAIN_C:
        commands.append([build / "bin/ges-bench-plain", script.stem])
    expected = script.with_suffix(".expected").read_text(encoding="utf-8")
    return compare(lambda: [timed(command, expected) for command in commands], runs)


def time_frame(build: Path, library: Path, runs: int) -> Row:
    program = str(build / "bin/ges-bench-embed")
    library.with_suffix(".c").write_bytes(subprocess.check_output([program, "native"]))
    build_library(build, library.with_suffix(".c"))
    with (Server(program, "calls", str(library)) as native, Server(program, "calls") as interpreter,
          Server(program + "-luajit", "calls") as jit):
        def turn() -> Row:
            answers = [server.ask("frame", 50) for server in (native, interpreter, jit)]
            if len({answer.check for answer in answers}) != 1:
                sys.exit("the runtimes disagree on the result of the frame")
            return [statistics.median(answer.times) for answer in answers]

        return compare(turn, runs * 2)


def measure(build: Path, names: Sequence[str], runs: int) -> tuple[list[str], list[list[str]]]:
    """A table's head and rows."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        rows = {name: time_workload(build, FOLDER / "workloads" / f"{name}.ges", folder / f"{name}.so", runs)
                for name in names}
        table = [[*cells(name, row), code_size(folder / f"{name}.so")] for name, row in rows.items()]
        means = [statistics.geometric_mean(column) for column in zip(*rows.values())]
        table.append([*cells("geometric mean", means[:3]), ""])
        frame = time_frame(build, folder / "frame.so", runs)
        table.append([*cells("a frame of 10,000 entities", frame), code_size(folder / "frame.so")])
        script = folder / "large.ges"
        script.write_text("".join(TEN_LINES.replace("@", str(unit)) for unit in range(1000)), encoding="utf-8")
        seconds = build_script(build, script, folder / "large.c") / 1e9
        table.append(["building 10,000 lines", f"{seconds:.3g} s", "", "", "", code_size(folder / "large.so")])
    return ["", "native", "against the interpreter", "against LuaJIT, JIT on", "against plain C", "code"], table
