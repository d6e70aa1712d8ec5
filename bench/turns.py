"""Measures in short turns, so that a machine whose speed changes slows every contender alike."""

import statistics
import subprocess
from collections.abc import Callable, Sequence
from typing import NamedTuple

# For each contender, a time in nanoseconds or a size in bytes.
Row = list[float]


class Answer(NamedTuple):
    check: int
    peak_bytes: int
    times: list[float]


class Server(subprocess.Popen[str]):
    """One of the embedding benchmarks' programs, which runs what it is asked to: see `serve` in measure.h."""

    def __init__(self, *command: str) -> None:
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", bufsize=1)
        (self.idle_bytes,) = self.numbers()

    def numbers(self) -> list[int]:
        assert self.stdout is not None
        line = self.stdout.readline()
        if not line:
            raise subprocess.CalledProcessError(self.wait(), self.args)
        return [int(word) for word in line.split()]

    def ask(self, name: str, runs: int) -> Answer:
        print(name, runs, file=self.stdin)
        check, peak_bytes, *times = self.numbers()
        return Answer(check, peak_bytes, [float(time) for time in times])


def compare(turn: Callable[[], Sequence[float]], turns: int) -> Row:
    """The first contender's median time, then for each other that time multiplied by their median ratio in a turn."""
    samples = [turn() for _ in range(turns)]
    first = statistics.median(times[0] for times in samples)
    return [first * statistics.median(times[index] / times[0] for times in samples) for index in range(len(samples[0]))]
