"""Runs every benchmark beside Lua 5.4 and LuaJIT, checks the results and prints the figures as Markdown tables."""

import argparse
import contextlib
import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import chart
import editing
import native
from turns import Answer, Row, Server, compare

# Kinds of game logic. The other workloads each stress one thing.
GAME_LOGIC = ("arith", "records", "vectors", "events", "rules", "text",
              "dialogue", "life", "damage", "nbody", "mandelbrot", "inventory")
GROWTH_SIZE = 20000
PEERS = ("Lua 5.4", "LuaJIT, JIT off", "LuaJIT, JIT on")
FOLDER = Path(__file__).resolve().parent
CALLS_PER_BATCH = 1000
FRAME_TURNS, FRAMES_PER_TURN = 40, 50


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def time_workload(build: Path, script: Path, runs: int) -> Row:
    expected = script.with_suffix(".expected").read_text(encoding="utf-8")
    lua = str(script.with_suffix(".lua"))
    commands = [
        [str(build / "bin/ges"), "run", "--quiet", str(script)],
        ["lua5.4", lua],
        ["luajit", "-joff", lua],
        ["luajit", lua],
    ]

    def time_process(command: list[str]) -> float:
        start = time.perf_counter_ns()
        if output_of(command) != expected:
            sys.exit(f"{' '.join(command)} printed a wrong result")
        return time.perf_counter_ns() - start

    return compare(lambda: [time_process(command) for command in commands], runs)


@contextlib.contextmanager
def runtimes(build: Path, mode: str) -> Iterator[list[Server]]:
    """GES and its peers."""
    program = str(build / "bin/ges-bench-embed")
    with (Server(program, mode) as ges, Server(program + "-lua", mode) as lua,
          Server(program + "-luajit", mode, "-joff") as interpreter, Server(program + "-luajit", mode) as jit):
        yield [ges, lua, interpreter, jit]


def ask_all(servers: list[Server], name: str, runs: int) -> list[Answer]:
    answers = [server.ask(name, runs) for server in servers]
    if len({answer.check for answer in answers}) != 1:
        sys.exit(f"the runtimes disagree on the result of {name}")
    return answers


def time_all(servers: list[Server], name: str, runs: int, turns: int) -> Row:
    return compare(lambda: [statistics.mean(answer.times) for answer in ask_all(servers, name, runs)], turns)


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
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
    # One without a Lua program is a variant of another, for the tests.
    names = sorted(path.stem for path in (FOLDER / "workloads").glob("*.lua"))
    rows = {name: time_workload(build, FOLDER / "workloads" / f"{name}.ges", runs) for name in names}
    against_best = {name: min(row[1], row[2]) / row[0] for name, row in rows.items()}
    worst = min(against_best, key=lambda name: against_best[name])
    rows["geometric mean"] = [statistics.geometric_mean(column) for column in zip(*rows.values())]
    print_speeds("Workloads", rows)
    print(f"\nAgainst the faster interpreter: {statistics.geometric_mean(against_best.values()):.2f}× in the geometric "
          f"mean of all {len(names)} workloads, and {against_best[worst]:.2f}× at worst (`{worst}`). "
          f"The {len(GAME_LOGIC)} kinds of game logic among them average "
          f"{statistics.geometric_mean(against_best[name] for name in GAME_LOGIC):.2f}×.")
    relative = {name: [row[1] / value for value in row] for name, row in rows.items()}
    chart_path.write_text(chart.draw(["GES", *PEERS], relative), encoding="utf-8")


def report_untuned(build: Path, runs: int) -> None:
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        for script in sorted((FOLDER / "untuned").glob("*.ges")):
            lua, interpreter, _ = speeds(time_workload(build, script, runs))
            _, jit = speeds(native.time_workload(build, script, Path(folder) / f"{script.stem}.so", runs))
            rows[script.stem] = [min(lua, interpreter), jit]
    rows["geometric mean"] = [statistics.geometric_mean(column) for column in zip(*rows.values())]
    print_table("Untuned programs", ["", "against the faster interpreter", f"native code against {PEERS[2]}"],
                [[name, *(f"{speed:.2f}×" for speed in row)] for name, row in rows.items()])


def print_factors(title: str, head: list[str], rows: dict[str, Row]) -> None:
    print_table(title, ["", *head, "factor"], [[name, duration(first), duration(second), f"{second / first:.2f}"]
                                               for name, (first, second) in rows.items()])


def report_growth(build: Path, runs: int) -> None:
    def time_job(script: Path, size: int) -> float:
        start = time.perf_counter_ns()
        output_of([str(build / "bin/ges"), "run", "--quiet", "--max-steps", "100000000", "--max-work", "0", str(script),
                   "--arg", str(size)])
        return time.perf_counter_ns() - start

    def turn(script: Path) -> Row:
        return [time_job(script, GROWTH_SIZE), time_job(script, GROWTH_SIZE * 10)]

    print_factors("Growth", [f"n = {GROWTH_SIZE:,}", f"n = {GROWTH_SIZE * 10:,}"],
                  {script.stem: compare(functools.partial(turn, script), runs)
                   for script in sorted((FOLDER / "growth").glob("*.ges"))})


def report_calls(build: Path, runs: int) -> None:
    titles = {"call": "engine to script, `ges_host_call`", "send": "engine to script, a send and a pump each",
              "message": "script to engine message", "extension": "extension call",
              "field": "field of an external entity"}

    # Where a process's memory happens to lie can cost it a quarter, so each turn has new ones.
    def turn(name: str) -> Row:
        with runtimes(build, "calls") as servers:
            return [batch / CALLS_PER_BATCH for batch in time_all(servers, name, 50, 15)]

    print_speeds("Embedding",
                 {title: compare(functools.partial(turn, name), runs * 2) for name, title in titles.items()})

    program = build / "bin/ges-bench-embed"

    def layer_turn(name: str) -> Row:
        with Server(str(program), "calls") as plain, Server(f"{program}-cpp", "calls") as layer:
            return [batch / CALLS_PER_BATCH for batch in time_all([plain, layer], name, 50, 15)]

    if Path(f"{program}-cpp").exists():
        print_factors("Embedding through C++", ["C", "C++"],
                      {title: compare(functools.partial(layer_turn, name), runs * 2) for name, title in titles.items()})


def report_frames(build: Path) -> dict[str, Row]:
    """Also gives the memory that GES and Lua 5.4 took."""
    with runtimes(build, "calls") as servers:
        turns = [ask_all(servers, "frame", 1 + FRAMES_PER_TURN) for _ in range(FRAME_TURNS)]
    # A turn's first frame only warms the caches, which the other runtimes have just used.
    frames = [sorted(time for answer in answers for time in answer.times[1:]) for answers in zip(*turns)]
    count = FRAME_TURNS * FRAMES_PER_TURN
    ranks = {"median": count // 2, "99th percentile": count * 99 // 100, "worst": count - 1}
    print_speeds("A frame of 10,000 entities",
                 {title: [times[rank] for times in frames] for title, rank in ranks.items()})
    return {"idle host with the embedding script": [server.idle_bytes for server in servers[:2]],
            "peak in the entity frame": [answer.peak_bytes for answer in turns[-1][:2]]}


def report_loading(build: Path, runs: int) -> None:
    repeats = {"compile 1,000 lines": ("compile-1000", 10), "compile 10,000 lines": ("compile-10000", 1),
               "read, validate and load 1,000 lines": ("load-1000", 10),
               "read, validate and load 10,000 lines": ("load-10000", 1), "create a host": ("create", 100)}
    with runtimes(build, "load") as servers:
        print_speeds("Compiling and loading",
                     {title: time_all(servers, name, count, runs * 3) for title, (name, count) in repeats.items()})


def code_and_constants(binary: Path) -> int:
    sections = (line.split() for line in output_of(["size", "-A", str(binary)]).splitlines())
    return sum(int(words[1]) for words in sections if words and words[0] in (".text", ".rodata", ".data.rel.ro"))


def runtime_size(build: Path, *roots: str) -> int:
    """Links the runtime by itself: all of it, or what the functions in `roots` need."""
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "runtime"
        keep = ["-Wl,--gc-sections", *(f"-Wl,-u,{root}" for root in roots)] if roots else ["-Wl,--whole-archive"]
        subprocess.run(["cc", "-nostartfiles", "-Wl,-e,ges_version", *keep, str(build / "lib/libges-runtime.a"),
                        "-Wl,--no-whole-archive", "-lm", "-o", str(binary)], check=True)
        return code_and_constants(binary)


def report_memory(build: Path, in_frames: dict[str, Row]) -> None:
    lua = Path(output_of(["cc", "-print-file-name=liblua5.4.so"]).strip())
    game = ("ges_program_read", "ges_host_create", "ges_host_load", "ges_host_on", "ges_host_start",
            "ges_signature_parse", "ges_host_send", "ges_host_execute_frame", "ges_host_destroy")
    rows: dict[str, Row] = {
        **in_frames,
        "code and constants, whole library": [runtime_size(build), code_and_constants(lua)],
        "code and constants needed to load and run": [runtime_size(build, *game)],
        "the same, printing diagnostics": [runtime_size(build, *game, "ges_diagnostic_write")],
    }
    print_table("Memory and size", ["", "GES", PEERS[0]],
                [[name, *(f"{size / 1024:,.0f} KiB" for size in sizes), ""][:3] for name, sizes in rows.items()])


def time_pair(server: Server, turns: int, *requests: tuple[str, int]) -> Row:
    """Two benchmarks that do the same work in all, each so many times over."""
    def turn() -> list[float]:
        answers = [server.ask(name, count) for name, count in requests]
        if answers[0].check != answers[1].check:
            sys.exit(f"{requests[0][0]} and {requests[1][0]} disagree on their result")
        return [statistics.mean(answer.times) for answer in answers]

    return compare(turn, turns)


def load_twice(loader: Server, lines: int) -> Row:
    """A load of a program that another host has, and one of a program that was only read."""
    again, first, read = (statistics.mean(loader.ask(f"{name}-{lines}", 10000 // lines).times)
                          for name in ("again", "load", "read"))
    return [again, first - read]


def report_scaling(build: Path, runs: int) -> None:
    program = str(build / "bin/ges-bench-embed")
    with Server(program, "load") as loader, Server(program, "scale") as server:
        def tenfold(asked: Server, name: str, size: int) -> Row:
            return time_pair(asked, runs * 10, (f"{name}-{size}", 10), (f"{name}-{size * 10}", 1))

        def dispatch(name: str) -> Row:
            return [batch / CALLS_PER_BATCH for batch in time_pair(server, runs * 10, ("dispatch", 20), (name, 20))]

        rows = {
            "compiling ten times the source": tenfold(loader, "compile", 1000),
            "checking ten times the source": tenfold(loader, "check", 1000),
            "checking 10,000 lines instead of compiling them":
                time_pair(loader, runs * 10, ("compile-10000", 1), ("check-10000", 1)),
            "loading ten times the source": tenfold(loader, "load", 1000),
            "folding a list ten times as long": tenfold(server, "list", 500),
            "folding a text ten times as long": tenfold(server, "text", 500),
            "dispatch beside 1,000 more handlers": dispatch("dispatch-handlers"),
            "dispatch beside 100,000 timers": dispatch("dispatch-timers"),
        }
        print_factors("Scaling", ["before", "after"], rows)
        print_factors("Loading one program into several hosts", ["a second host", "the first host"],
                      {f"{lines:,} lines": compare(functools.partial(load_twice, loader, lines), runs * 3)
                       for lines in (1000, 10000)})
        print_table(f"A host with 1,000 pending messages (a save of {server.ask('save', 1).check / 1024:.0f} KiB)",
                    ["", "GES"], [[name, duration(statistics.median(server.ask(name, 300).times))]
                                  for name in ("save", "restore", "hash")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a Release build with GES_BUILD_BENCHMARKS on")
    parser.add_argument("--runs", type=int, default=11, help="turns for a workload; shorter benchmarks get a multiple")
    parser.add_argument("--chart", type=Path, help="where to draw the chart (default: in the build folder)")
    arguments = parser.parse_args()
    build, runs = arguments.build, arguments.runs
    # Two cores of a shared machine can differ in speed.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("A figure such as 2.00× means that GES is twice as fast.")
    report_workloads(build, runs, arguments.chart or build / "performance.svg")
    print_table("Native code", *native.measure(build, GAME_LOGIC, runs))
    report_untuned(build, runs)
    report_growth(build, runs)
    report_calls(build, runs)
    memory = report_frames(build)
    report_loading(build, runs)
    report_scaling(build, runs)
    print_factors("An edit in a project of 10,000 lines", ["`ges check`", "diagnostics and completion"],
                  editing.measure(build / "bin/ges", runs))
    print("\n### Rollback\n\n" + output_of([str(build / "bin/ges-bench-rollback")]), end="")
    report_memory(build, memory)
    print("\n### Maths functions against the C library's\n\n```text", flush=True)
    subprocess.run([str(build / "bin/ges-bench-maths")], check=False)
    print("```")


if __name__ == "__main__":
    main()
