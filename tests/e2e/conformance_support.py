"""Where the conformance runner, the adapter and the suites are. Importing this makes the `runner` package visible."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CONFORMANCE = ROOT / "conformance"
OWN_SUITES = CONFORMANCE / "suites"
OWN_LATER_SUITES = CONFORMANCE / "later-suites"
AMENDMENTS = CONFORMANCE / "amendments.tsv"
ADAPTER = Path(os.environ.get("GES_BUILD_DIR", ROOT / "build")).resolve() / "bin" / "ges-conformance-adapter"
UPSTREAM = Path(os.environ.get("GES_CORPUS", ROOT.parent / "shared" / "conformance")).resolve()
# Generous, because sanitizers and emulators run the same tests.
TIMEOUT_SECONDS = 900

sys.path.insert(0, str(CONFORMANCE))


def upstream(name):
    """A part of the upstream corpus, which is not in this repository."""
    if not (UPSTREAM / name).exists():
        pytest.skip(f"no upstream conformance corpus: {UPSTREAM / name} is missing; set GES_CORPUS")
    return UPSTREAM / name


def runner(*arguments):
    command = [sys.executable, CONFORMANCE / "run", *arguments]
    return subprocess.run([str(part) for part in command], capture_output=True, encoding="utf-8")


def run_corpus(corpus, *options, protocol="0.4"):
    """Runs every case in one adapter process. Returns the report and the explanations of what did not pass."""
    def attempt(*more):
        return runner("run", "--corpus", corpus, "--check-performance", "--timeout", TIMEOUT_SECONDS, *options, *more,
                      "--protocol", protocol, "--adapter", ADAPTER, "--protocol", protocol)

    result = attempt()
    assert result.stdout, f"the run was aborted: {result.stderr}\ncase by case:\n{attempt('--isolate').stderr}"
    return json.loads(result.stdout), result.stderr


def not_passed(report):
    return {case["id"] for case in report["cases"] if case["status"] != "passed"}
