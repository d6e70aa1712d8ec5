"""Whole programs under `ges run`: the benchmark workloads and the hostile scripts."""

import re
import resource

import pytest

from cli_support import is_built_with, shared
from conformance_support import ROOT

WORKLOADS = sorted([*ROOT.glob("bench/workloads/*.ges"), *ROOT.glob("bench/untuned/*.ges")])
ADDRESS_SPACE = 1 << 30
HANG_GUARD_SECONDS = 10
# What each script must print, or else the limits that may stop it.
HOSTILE = {
    "deep-release": "1\n",
    "emit-fan-out": {"MaxMemoryBytes", "MaxCascadeMessages"},
    "huge-powers": "1\n-1\nInfinity\n0\n9223372036854775807\n9.223372036854776e18\n0\n0\n9.223372036854776e18\n",
    "quadratic-opcodes": {"MaxHandlerWork"},
    "shared-equal": "true\ntrue\n1\n",
    "shared-export": {"MaxWrittenText"},
    "shared-text": {"MaxMemoryBytes", "MaxHandlerWork", "MaxInstructionWork"},
    "text-doubling": {"MaxMemoryBytes", "MaxHandlerWork"},
}


@pytest.mark.parametrize("script", WORKLOADS, ids=lambda script: script.stem)
def test_a_workload_prints_its_expected_output_from_a_binary(ges, script):
    ges("compile", script, "-o", "workload.gesb")
    result = ges("run", "--quiet", "workload.gesb")
    assert (result.stdout, result.stderr) == (script.with_suffix(".expected").read_text(encoding="utf-8"), "")


def confine():
    """The hang guard counts processor time, so that a busy machine does not trip it."""
    resource.setrlimit(resource.RLIMIT_CPU, (HANG_GUARD_SECONDS, HANG_GUARD_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


@pytest.mark.parametrize("name, expected", HOSTILE.items(), ids=HOSTILE)
def test_a_hostile_script_ends_with_its_output_or_a_named_limit(ges, name, expected):
    # A sanitizer reserves terabytes, and it and coverage counters slow everything down.
    instrumented = any(is_built_with(symbol) for symbol in ["__asan_init", "__tsan_init", "__ubsan_", ".gcda"])
    result = ges("run", "-q", shared("hostile") / f"{name}.ges", code=0 if isinstance(expected, str) else 1,
                 preexec_fn=None if instrumented else confine)
    if isinstance(expected, str):
        assert result.stdout == expected
    else:
        assert re.search(r"error cli\.runtimeLimit: The limit (\w+) ", result.stderr)[1] in expected


def test_every_hostile_script_is_tried():
    assert {path.stem for path in shared("hostile").glob("*.ges")} == HOSTILE.keys()
