"""Runs every benchmark beside Lua 5.4 and LuaJIT, checks the results and prints the figures as Markdown tables."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import chart

WORKLOADS = ("arith", "records", "vectors", "events", "rules", "text")
PEERS = ("Lua 5.4", "LuaJIT, JIT off", "LuaJIT, JIT on")
FOLDER = Path(__file__).resolve().parent

# For each runtime, GES first, a time in nanoseconds or a size in bytes.
Row = list[float]


class Figure(NamedTuple):
    value: float
    check: int


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def time_workload(build: Path, name: str, runs: int) -> Row:
    """Whole processes, taking turns. The best time counts, since a busy neighbour can only add to it."""
    script = FOLDER / "workloads" / name
    expected = script.with_suffix(".expected").read_text(encoding="utf-8")
    lua = str(script.with_suffix(".lua"))
    commands = [
        [str(build / "bin/ges"), "run", "--quiet", "--max-messages", "100000000", str(script.with_suffix(".ges"))],
        ["lua5.4", lua],
        ["luajit", "-joff", lua],
        ["luajit", lua],
    ]
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, samples in zip(commands, times):
            start = time.perf_counter_ns()
            printed = output_of(command)
            samples.append(time.perf_counter_ns() - start)
            if printed != expected:
                sys.exit(f"{' '.join(command)} printed a wrong result")
    return [min(samples) for samples in times]


def figures_of(commands: list[list[str]], runs: int) -> list[dict[str, Figure]]:
    """For each command, the lowest of each figure that it prints."""
    samples: list[dict[str, list[Figure]]] = [{} for _ in commands]
    for _ in range(runs):
        for command, figures in zip(commands, samples):
            for line in output_of(command).splitlines():
                name, value, check = line.split()
                figures.setdefault(name, []).append(Figure(float(value), int(check)))
    return [{name: min(values) for name, values in figures.items()} for figures in samples]


def measure_embedding(build: Path, mode: str, runs: int) -> dict[str, Row]:
    program = str(build / "bin/ges-bench-embed")
    commands = [[program, mode], [program + "-lua", mode], [program + "-luajit", mode, "-joff"],
                [program + "-luajit", mode]]
    ours, *peers = figures_of(commands, runs)
    rows = {}
    for name, figure in ours.items():
        # Lua has one way to call a function, which stands beside both of ours.
        theirs = [peer["call" if name == "send" else name] for peer in peers]
        if any(other.check != figure.check for other in theirs):
            sys.exit(f"the runtimes disagree on the result of {name}")
        rows[name] = [figure.value] + [other.value for other in theirs]
    return rows


def duration(nanoseconds: float) -> str:
    for unit, size in (("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= size:
            return f"{nanoseconds / size:.3g} {unit}"
    return f"{nanoseconds:.3g} ns"


def print_table(title: str, head: list[str], rows: list[list[str]]) -> None:
    print(f"\n### {title}\n")
    for cells in [head, ["---"] + ["---:"] * (len(head) - 1), *rows]:
        print("| " + " | ".join(cells) + " |", flush=True)


def speeds(row: Row) -> list[float]:
    return [theirs / row[0] for theirs in row[1:]]


def print_speeds(title: str, rows: dict[str, Row]) -> None:
    print_table(title, ["", "GES", *(f"against {peer}" for peer in PEERS)],
                [[name, duration(row[0]), *(f"{speed:.2f}×" for speed in speeds(row))] for name, row in rows.items()])


def report_workloads(build: Path, runs: int, chart_path: Path) -> None:
    rows = {name: time_workload(build, name, runs) for name in WORKLOADS}
    against_best = [min(row[1], row[2]) / row[0] for row in rows.values()]
    rows["geometric mean"] = [statistics.geometric_mean(column) for column in zip(*rows.values())]
    print_speeds("Workloads", rows | {"formulas": time_workload(build, "formulas", runs)})
    print(f"\nAgainst the faster interpreter: {min(against_best):.2f}× at least, "
          f"{statistics.geometric_mean(against_best):.2f}× in the geometric mean. "
          "Neither figure counts `formulas`.")
    relative = {name: [row[1] / value for value in row] for name, row in rows.items()}
    chart_path.write_text(chart.draw(["GES", *PEERS], relative), encoding="utf-8")


def code_and_constants(binary: Path) -> int:
    sections = (line.split() for line in output_of(["size", "-A", str(binary)]).splitlines())
    return sum(int(words[1]) for words in sections if words and words[0] in (".text", ".rodata", ".data.rel.ro"))


def runtime_size(build: Path, *roots: str) -> int:
    """Links the runtime by itself: all of it, or what the functions in `roots` need."""
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "runtime"
        keep = ["-Wl,--gc-sections", *(f"-Wl,-u,{root}" for root in roots)] if roots else ["-Wl,--whole-archive"]
        subprocess.run(["cc", "-nostartfiles", "-Wl,-e,ges_version", *keep, str(build / "lib/libges-runtime.a"),
                        "-Wl,--no-whole-archive", "-lutf8proc", "-lm", "-o", str(binary)], check=True)
        return code_and_constants(binary)


def report_memory(build: Path, frame: dict[str, Row]) -> None:
    lua = Path(output_of(["cc", "-print-file-name=liblua5.4.so"]).strip())
    game = runtime_size(build, "ges_program_read", "ges_host_create", "ges_host_load", "ges_host_on", "ges_host_start",
                        "ges_signature_parse", "ges_host_send", "ges_host_execute_frame", "ges_host_destroy")
    rows: dict[str, Row] = {
        "idle host with the embedding script": frame["idle-memory"][:2],
        "peak in the entity frame": frame["peak-memory"][:2],
        "code and constants, whole library": [runtime_size(build), code_and_constants(lua)],
        "code and constants needed to load and run": [game],
    }
    print_table("Memory and size", ["", "GES", PEERS[0]],
                [[name, *(f"{size / 1024:,.0f} KiB" for size in sizes), ""][:3] for name, sizes in rows.items()])


def report_scaling(build: Path, runs: int, load: dict[str, Row]) -> None:
    (figures,) = figures_of([[str(build / "bin/ges-bench-embed"), "scale"]], runs)
    checks = {"list-5000": 5000, "text-5000": 10000, "save": 1000, "dispatch-handlers": figures["dispatch"].check,
              "dispatch-timers": figures["dispatch"].check}
    if any(figures[name].check != check for name, check in checks.items()):
        sys.exit("a scaling benchmark gave a wrong result")
    times = {name: figure.value for name, figure in figures.items()} | {name: row[0] for name, row in load.items()}
    pairs = {
        "compiling ten times the source": ("compile-1000", "compile-10000"),
        "loading ten times the source": ("load-1000", "load-10000"),
        "folding a list ten times as long": ("list-500", "list-5000"),
        "folding a text ten times as long": ("text-500", "text-5000"),
        "dispatch beside 1,000 more handlers": ("dispatch", "dispatch-handlers"),
        "and beside 100,000 timers": ("dispatch", "dispatch-timers"),
    }
    print_table("Scaling", ["", "before", "after", "factor"],
                [[name, duration(times[small]), duration(times[large]), f"{times[large] / times[small]:.2f}"]
                 for name, (small, large) in pairs.items()])
    print_table(f"A host with 1,000 pending messages (a save of {figures['restore'].check / 1024:.0f} KiB)",
                ["", "GES"], [[name, duration(times[name])] for name in ("save", "restore", "hash")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a Release build with GES_BUILD_BENCHMARKS on")
    parser.add_argument("--runs", type=int, default=7, help="runs of each measurement, of which the best counts")
    parser.add_argument("--chart", type=Path, help="where to draw the chart (default: in the build folder)")
    arguments = parser.parse_args()
    build, runs = arguments.build, arguments.runs
    print("A figure such as 2.00× means that GES is twice as fast.")
    report_workloads(build, runs, arguments.chart or build / "performance.svg")

    calls = measure_embedding(build, "calls", runs)
    print_speeds("Embedding", {
        "engine to script, `ges_host_call`": calls["call"],
        "engine to script, a send and a pump each": calls["send"],
        "script to engine message": calls["message"],
        "extension call": calls["extension"],
        "field of an external entity": calls["field"],
    })
    # A run is 2,000 frames already, and takes Lua several seconds.
    frame = measure_embedding(build, "frame", min(runs, 3))
    print_speeds("A frame of 10,000 entities", {
        "median": frame["frame-median"], "99th percentile": frame["frame-99"], "worst": frame["frame-worst"]})
    load = measure_embedding(build, "load", runs)
    print_speeds("Compiling and loading", {
        "compile 1,000 lines": load["compile-1000"],
        "compile 10,000 lines": load["compile-10000"],
        "read, validate and load 1,000 lines": load["load-1000"],
        "read, validate and load 10,000 lines": load["load-10000"],
        "create a host": load["create"],
    })
    report_scaling(build, runs, load)
    report_memory(build, frame)
    print("\n### Maths functions against the C library's\n\n```text", flush=True)
    subprocess.run([str(build / "bin/ges-bench-maths")], check=False)
    print("```")


if __name__ == "__main__":
    main()
