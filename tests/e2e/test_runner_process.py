"""How the runner treats an adapter process: crashes, hangs, measurements and fixtures."""

import json
import shutil
import sys

import pytest

from conformance_support import CONFORMANCE, OWN_SUITES, runner

# Answers every case with a quiet host, unless its id asks for trouble. A measurement gives the first argument.
FAKE_ADAPTER = """
import json, os, signal, sys, time

answer = {"formatVersion": 1, "implementation": {"id": "fake", "version": "1"},
          "capabilities": ["compiler", "host", "vm", "observer", "publish-sink", "performance"]}
quiet = {"local": [], "outbound": [], "diagnostics": [], "runtimeLimits": [], "trace": [], "actions": [],
         "hostReady": True, "programStarts": {}, "idleDurationMicroseconds": "0"}


def observe(case):
    name = case["id"].split("/")[1]
    if name == "crash":
        print("last words", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "hang":
        time.sleep(3600)
    if name == "garbled":
        return {"status": "fine"}
    if "--measure" in sys.argv:
        metrics = [{**metric, "value": sys.argv[1]} for metric in case["measurement"]["metrics"]]
        return {"status": "ok", "measurement": {"profile": "bench", "metrics": metrics}, "evidence": "sundial"}
    step = {**quiet, "accepted": name != "wrong", "paused": False, "waiting": False}
    return {"status": "ok", "runtime": {"hosts": [{"initialization": quiet, "steps": {"go": step}}]}}


request = json.load(sys.stdin)
if "--describe" in sys.argv:
    answer |= {"supportedKinds": [], "performanceProfiles": ["bench", "other"]}
else:
    answer |= {"requestDigest": request["requestDigest"],
               "observations": {case["id"]: observe(case) for case in request["cases"]}}
json.dump(answer, sys.stdout)
"""
CASE = """
## Test: A case

```yaml
gesBlock: case
id: {name}
{inputs}
```

```ges
on Go {{}}
```

### Steps

| step | receive | pump | budget |
| --- | --- | --- | --- |
| go | Go | completion | |

```yaml
gesBlock: expect
{expected}
```
"""
MEASURED = {"inputs": "kind: performance\nperformance: { iterations: 3 }", "expected": """performance:
  profiles:
    bench:
      metrics:
        run.elapsed: { reference: 10, unit: ms, maximum: 20, toleranceRelative: 0.5, toleranceAbsolute: 8 }"""}


@pytest.fixture
def run(tmp_path):
    def run_cases(names, *options, measured=False, reading="0"):
        blocks = MEASURED if measured else {"inputs": "", "expected": ""}
        (tmp_path / "adapter.py").write_text(FAKE_ADAPTER)
        (tmp_path / "demo.md").write_text("---\nformatVersion: 1\nsuiteId: demo\nkind: scriptApi\nlevel: atomic\n---\n"
                                          + "".join(CASE.format(name=name, **blocks) for name in names))
        result = runner("run", "--corpus", tmp_path, *options, "--adapter", sys.executable, tmp_path / "adapter.py",
                        reading)
        return result.returncode, json.loads(result.stdout or "null"), result.stderr
    return run_cases


def statuses(report):
    return [case["status"] for case in report["cases"]]


def test_a_crash_aborts_the_run_and_quotes_stderr(run):
    status, report, stderr = run(["before", "crash"])
    assert (status, report, json.loads(stderr)["stderr"]) == (2, None, "last words\n")


def test_a_hang_aborts_the_run(run):
    status, report, stderr = run(["hang"], "--timeout", "0.2")
    assert (status, report) == (2, None) and "did not finish" in stderr


@pytest.mark.parametrize("trouble, reason", [("crash", "last words"), ("garbled", "fine")])
def test_isolation_blames_the_case_and_goes_on(run, trouble, reason):
    status, report, stderr = run(["before", trouble, "after"], "--isolate")
    assert (status, statuses(report)) == (2, ["passed", "error", "passed"])
    assert f"ERROR demo/{trouble}" in stderr and reason in stderr


def test_a_missing_adapter_is_bad_input(tmp_path):
    result = runner("run", "--kind", "valueApi", "--adapter", tmp_path / "absent")
    assert (result.returncode, result.stdout, json.loads(result.stderr)["phase"]) == (2, "", "conformance")


def test_performance_cases_are_skipped_unless_asked_for(run):
    status, report, _ = run(["crash"], measured=True)
    assert (status, report["cases"][0]["code"]) == (3, "conformance.runner.measurementNotPerformed")


def test_performance_cases_can_run_for_their_results_alone(run):
    status, report, _ = run(["right", "wrong"], "--check-performance", measured=True)
    assert (status, statuses(report), report["performanceProfile"]) == (1, ["passed", "failed"], None)


@pytest.mark.parametrize("reading, exit_status", [("0", 0), ("15", 0), ("15.5", 1)])
def test_a_measurement_is_held_to_the_tightest_bound(run, reading, exit_status):
    status, report, _ = run(["right"], "--performance-profile", "bench", measured=True, reading=reading)
    assert status == exit_status
    assert report["cases"][0]["performance"] == {"profile": "bench", "metrics": {"run.elapsed": {
        "measured": reading, "reference": "10", "allowed": "15", "unit": "ms", "passed": not exit_status}}}
    assert (report["performanceProfile"], report["measurementEvidence"]) == ("bench", {"demo/right": "sundial"})


@pytest.mark.parametrize("reading", ["-1", "NaN", "Infinity"])
def test_an_impossible_measurement_aborts_the_run(run, reading):
    assert run(["right"], "--performance-profile", "bench", measured=True, reading=reading)[:2] == (2, None)


def test_nothing_is_measured_while_a_result_is_wrong(run):
    status, report, _ = run(["right", "wrong"], "--performance-profile", "bench", measured=True)
    assert (status, statuses(report)) == (1, ["skipped", "failed"])


def test_a_profile_must_be_known_to_both_sides(run):
    status, report, _ = run(["right"], "--performance-profile", "other", measured=True)
    assert (status, report["cases"][0]["code"]) == (2, "conformance.runner.missingPerformanceProfile")
    assert run(["right"], "--performance-profile", "unheard", measured=True)[:2] == (2, None)


def test_a_missing_or_altered_fixture_aborts_the_run(tmp_path):
    def code():
        result = runner("validate", "--corpus", OWN_SUITES / "programs" / "binary-format.md", "--fixtures", fixtures)
        assert result.returncode == 2
        return json.loads(result.stderr)["code"]

    fixtures = shutil.copytree(CONFORMANCE / "fixtures", tmp_path / "fixtures")
    (fixtures / "valid.gesb").write_bytes(b"GESB")
    assert code() == "conformance.resource.integrityMismatch"
    (fixtures / "valid.gesb").unlink()
    assert code() == "conformance.resource.unavailable"
