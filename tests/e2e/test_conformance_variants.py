"""A scenario does the same however it is run: from a .gesb file, on the stepper, through saves or in small frames."""

import os
import shlex
import subprocess

import pytest

from conformance_support import ADAPTER, OWN_LATER_SUITES, OWN_SUITES, ROOT, TIMEOUT_SECONDS, upstream
from runner import corpus, requests
from runner.adapter import Adapter
from runner.protocol import FIRST, LATER


class Scenarios:
    def __init__(self, folders, protocol, replaced=()):
        self.command = [str(ADAPTER), "--protocol", protocol.name, "--counts"]
        self.cases = [case for case in corpus.load(folders, protocol=protocol).cases
                      if case.has_scenario and case.id not in replaced]
        self.request = requests.envelope([requests.build(case) for case in self.cases])
        self.usual = self.observe()
        assert [name for name, seen in self.usual.items() if seen["status"] != "ok"] == []

    def observe(self, *options):
        return Adapter([*self.command, *options], TIMEOUT_SECONDS).ask(self.request)["observations"]


@pytest.fixture(scope="module", params=["own", "own-later", "upstream", "upstream-later"])
def scenarios(request):
    if request.param.startswith("own"):
        return Scenarios([OWN_SUITES], FIRST) if request.param == "own" else Scenarios([OWN_LATER_SUITES], LATER)
    later = [upstream("later/suites")]
    if request.param == "upstream-later":
        return Scenarios(later, LATER)
    replaced = {case.id for case in corpus.load(later, protocol=LATER).cases}
    return Scenarios([upstream("suites"), upstream("advisory")], FIRST, replaced)


def phases(observation):
    return [phase for host in observation["runtime"]["hosts"]
            for phase in (host["initialization"], *host["steps"].values())]


def messages(observation):
    return [(phase["local"], phase["outbound"]) for phase in phases(observation)]


@pytest.mark.parametrize("option", ["--round-trip", "--stepper", "--save-restore"])
def test_observations_and_opcode_counts_are_identical(scenarios, option):
    assert all("executedOpcodes" in phase for seen in scenarios.usual.values() for phase in phases(seen))
    varied = scenarios.observe(option)
    assert [name for name, seen in scenarios.usual.items() if varied[name] != seen] == []


@pytest.mark.parametrize("opcodes", [1, 2, 3, 7])
def test_small_frames_send_the_same_messages(scenarios, opcodes):
    def hits_the_limit_of_one_pump(observation):
        return any(limit["name"] in ("MaxProcessedEventsPerRun", "MaxProcessedMessagesPerRun")
                   for phase in phases(observation) for limit in phase["runtimeLimits"])

    varied = scenarios.observe("--frames", str(opcodes))
    assert [name for name, seen in scenarios.usual.items()
            if not hits_the_limit_of_one_pump(seen) and messages(varied[name]) != messages(seen)] == []


def test_native_code_gives_the_same_observations(scenarios, tmp_path):
    """GES_NATIVE_PROGRAMS says how many programs of each corpus to build, and GES_NATIVE_CC with what."""
    scenarios.observe("--native", str(tmp_path))
    files = [file for file in sorted(tmp_path.glob("*.c")) if "GES_FUNCTION" in file.read_text()]
    assert files
    subprocess.run([*shlex.split(os.environ.get("GES_NATIVE_CC", "cc -O1")), "-Wall", "-Wextra", "-Werror", "-shared",
                    "-fPIC", "-I", ROOT / "include", "-I", ADAPTER.parent.parent / "include",
                    *files[:int(os.environ.get("GES_NATIVE_PROGRAMS", 6))], "-o", tmp_path / "all.so"], check=True)
    varied = scenarios.observe("--native", str(tmp_path))
    assert [name for name, seen in scenarios.usual.items() if varied[name] != seen] == []
