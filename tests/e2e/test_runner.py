"""The runner can fail: a small suite, a faultless response to it, and then one change at a time."""

import copy
import json

import pytest

import conformance_support  # noqa: F401
from runner import cli

SUITE = """---
formatVersion: 1
suiteId: demo
kind: scriptApi
level: atomic
---

## Test: Scenario

```yaml
gesBlock: case
id: scenario
stepActions:
  go: [{ advanceMicroseconds: "1", expectResult: true }]
```

```ges
on Go { emit First(reach: 2m, share: 0.1) with #a, #b; publish Second; :test.fail() }
```

### Steps

| step | receive | pump | budget |
| --- | --- | --- | --- |
| go | Go | completion | |

```yaml
gesBlock: expect
steps:
  go:
    local:
      - name: First
        tags: [a, b]
        args:
          - { name: reach, value: { type: ":Quantity.int64", value: "2", unit: m } }
          - { name: share, value: { type: ":Number.binary64", value: "0.1" } }
      - name: Second
    outbound: [{ name: Second }]
    diagnostics: [{ phase: runtime, code: runtime.extensionCallFailed, programName: null }]
    runtimeLimits: { include: [{ name: MaxDiceCount }], exclude: [{ name: MaxDiceSides }] }
    paused: false
    programStarts: { main: ready }
    trace:
      - { event: dispatchStarted, message: { name: Go }, signatureId: "Go()" }
      - { event: emit, message: { name: Second }, accepted: true }
      - { event: diagnostic, diagnostic: { phase: runtime, code: runtime.extensionCallFailed } }
```

## Test: Error

```yaml
gesBlock: case
id: error
kind: compileError
```

```ges
on {
```

```yaml
gesBlock: expect
error: { phase: parse, code: parse.syntax, line: 1 }
```

## Test: Dump

```yaml
gesBlock: case
id: dump
kind: bytecodeSnapshot
```

```ges
on Go {}
```

```gesa
Go:
  ReturnVoid
```

## Test: Opcodes

```yaml
gesBlock: case
id: opcodes
kind: bytecode
```

```ges
on Go(a) { emit Done(a + a) }
```

```yaml
gesBlock: expect
opcodes: { contains: [Add], excludes: [Move], counts: { ReturnVoid: 1 } }
```

## Test: Value

```yaml
gesBlock: case
id: value
kind: valueApi
comparison: { binary64: { mode: ulp, maxUlps: 1 } }
valueApi:
  value: { type: ":Percentage", value: "0.5" }
```

```yaml
gesBlock: expect
value:
  normalized: { type: ":Percentage", value: "0.5" }
  isNumeric: true
```
"""

FAULT = {"phase": "runtime", "code": "runtime.extensionCallFailed", "handlerName": "Go()"}
QUIET = {"local": [], "outbound": [], "diagnostics": [], "runtimeLimits": [], "trace": [], "actions": [],
         "hostReady": True, "programStarts": {"main": "ready"}, "idleDurationMicroseconds": "0"}
FIRST = {"name": "First", "tags": ["a", "b"], "args": [
    {"name": "reach", "value": {"type": ":Quantity.int64", "value": "2", "unit": ":meter"}},
    {"name": "share", "value": {"type": ":Number.binary64", "value": "0.10000000000000001"}}]}
OBSERVATIONS = {
    "demo/scenario": {"status": "ok", "runtime": {"hosts": [{"initialization": QUIET, "steps": {"go": {
        **QUIET, "accepted": True, "paused": False, "waiting": False,
        "local": [FIRST, {"name": "Second"}], "outbound": [{"name": "Second"}], "diagnostics": [FAULT],
        "runtimeLimits": [{"name": "MaxDiceCount", "limit": 1}],
        "actions": [{"origin": "step/go", "results": [{"result": True, "error": None}]}],
        "trace": [{"event": "dispatchStarted", "message": {"name": "Go"}, "signatureId": "Go()"},
                  {"event": "emit", "message": {"name": "Second"}, "accepted": True},
                  {"event": "diagnostic", "diagnostic": FAULT}]}}}]}},
    "demo/error": {"status": "compileError", "diagnostics": [{"phase": "parse", "code": "parse.syntax", "line": 1}]},
    "demo/dump": {"status": "ok", "dump": "Go:\r\n  ReturnVoid"},
    "demo/opcodes": {"status": "ok", "opcodes": {"Add": 1, "ReturnVoid": 1}},
    "demo/value": {"status": "ok", "value": {
        "normalized": {"type": ":Percentage", "value": "0.5000000000000001"}, "isNumeric": True, "hasValue": True,
        "isNothing": False, "hasUnit": False, "asBoolean": True, "length": 0, "customTypeName": None, "equal": None,
        "equalHash": None, "notEqual": None}},
}
CAPABILITIES = "compiler host vm observer publish-sink value-api bytecode-snapshot".split()
HOST = "observations demo/scenario runtime hosts 0"
GO = f"{HOST} steps go"
REMOVE = object()


class Bench:
    def __init__(self, folder, capsys):
        self.folder, self.capsys = folder, capsys
        (folder / "demo.md").write_text(SUITE, encoding="utf-8")
        digest = self.command("requests")[1]["requestDigest"]
        self.response = json.loads(json.dumps({
            "formatVersion": 1, "requestDigest": digest, "implementation": {"id": "fake", "version": "1"},
            "capabilities": CAPABILITIES, "observations": OBSERVATIONS}))

    def command(self, *arguments):
        """Returns the exit status, the JSON written if any, and stderr."""
        status = cli.main([*arguments, "--corpus", str(self.folder / "demo.md")])
        out, err = self.capsys.readouterr()
        return status, json.loads(out) if out else None, err

    def change(self, path, value):
        *parents, last = [int(key) if key.isdigit() else key for key in path.split()]
        owner = self.response
        for key in parents:
            owner = owner[key]
        if value is REMOVE:
            del owner[last]
        else:
            owner[last] = value(owner[last]) if callable(value) else copy.deepcopy(value)

    def verify(self, text=None):
        (self.folder / "response.json").write_text(text or json.dumps(self.response), encoding="utf-8")
        return self.command("verify", "--observations", str(self.folder / "response.json"))


@pytest.fixture
def bench(tmp_path, capsys):
    return Bench(tmp_path, capsys)


def backwards(items):
    return items[::-1]


def test_the_faultless_response_passes(bench):
    status, report, _ = bench.verify()
    assert (status, report["status"]) == (0, "passed")
    assert report["summary"] == {"total": 5, "passed": 5, "failed": 0, "skipped": 0, "error": 0}


WRONG_RESULTS = {
    "value": (f"{GO} local 0 args 0 value value", "3", "go/local"),
    "last bit": (f"{GO} local 0 args 1 value value", "0.10000000000000002", "go/local"),
    "two ulps": ("observations demo/value value normalized value", "0.5000000000000002", "/value/normalized"),
    "kind": (f"{GO} local 0 args 0 value type", ":Quantity.binary64", "go/local"),
    "unit": (f"{GO} local 0 args 0 value unit", ":second", "go/local"),
    "label": (f"{GO} local 0 args 0 name", "_", "go/local"),
    "message order": (f"{GO} local", backwards, "go/local"),
    "argument order": (f"{GO} local 0 args", backwards, "go/local"),
    "tag order": (f"{GO} local 0 tags", backwards, "go/local"),
    "lost message": (f"{GO} outbound", [], "go/outbound"),
    "unasked message": (f"{HOST} initialization local", [{"name": "Extra"}], "initialization/local"),
    "unasked diagnostic": (f"{HOST} initialization diagnostics", [FAULT], "initialization/diagnostics"),
    "runtime code": (f"{GO} diagnostics 0 code", "runtime.unhandledFailure", "go/diagnostics"),
    "context that must be absent": (f"{GO} diagnostics 0 programName", "demo", "go/diagnostics"),
    "compiler code": ("observations demo/error diagnostics 0 code", "parse.sourceNestingExceeded", "/error"),
    "line": ("observations demo/error diagnostics 0 line", 2, "/error"),
    "no compile error": ("observations demo/error", {"status": "ok"}, "/error"),
    "trace order": (f"{GO} trace", backwards, "go/trace"),
    "trace length": (f"{GO} trace 2", REMOVE, "go/trace"),
    "trace flag": (f"{GO} trace 1 accepted", False, "go/trace"),
    "trace signature": (f"{GO} trace 0 signatureId", "Go(_)", "go/trace"),
    "missing limit": (f"{GO} runtimeLimits", [], "go/runtimeLimits"),
    "excluded limit": (f"{GO} runtimeLimits", lambda seen: seen + [{"name": "MaxDiceSides", "limit": 1}], "Limits"),
    "refused input": (f"{GO} accepted", False, "go/accepted"),
    "pause": (f"{GO} paused", True, "go/paused"),
    "start state": (f"{GO} programStarts main", "pending", "programStarts/main"),
    "action result": (f"{GO} actions 0 results 0 result", False, "results/0/result"),
    "dump": ("observations demo/dump dump", "Go:\n  ReturnVoid\n", "/dump"),
    "missing opcode": ("observations demo/opcodes opcodes Add", REMOVE, "/opcodes/Add"),
    "excluded opcode": ("observations demo/opcodes opcodes Move", 1, "/opcodes/Move"),
    "opcode count": ("observations demo/opcodes opcodes ReturnVoid", 2, "/opcodes/ReturnVoid"),
    "flag": ("observations demo/value value isNumeric", False, "/value/isNumeric"),
}


@pytest.mark.parametrize("path, value, place", WRONG_RESULTS.values(), ids=WRONG_RESULTS)
def test_a_wrong_result_fails_its_case(bench, path, value, place):
    bench.change(path, value)
    status, report, stderr = bench.verify()
    [case] = [case for case in report["cases"] if case["status"] != "passed"]
    [mismatch] = case["mismatches"]
    assert (status, case["status"], case["id"]) == (1, "failed", path.split()[1])
    assert mismatch["path"].endswith(place) and mismatch["path"] in stderr


PROTOCOL_FAULTS = {
    "unknown key": (f"{GO} extra", 1),
    "missing key": (f"{GO} waiting", REMOVE),
    "missing step": (GO, REMOVE),
    "missing host": (HOST, REMOVE),
    "missing action log": (f"{GO} actions", []),
    "number for a string": (f"{GO} local 0 args 0 value value", 2),
    "Int64 overflow": (f"{GO} local 0 args 0 value value", str(2**63)),
    "Binary64 overflow": (f"{GO} local 0 args 1 value value", "1e999"),
    "unknown unit": (f"{GO} local 0 args 0 value unit", ":inch"),
    "float for an integer": ("observations demo/opcodes opcodes Add", 1.0),
    "boolean for an integer": ("observations demo/opcodes opcodes Add", True),
    "unknown opcode": ("observations demo/opcodes opcodes Plus", 1),
    "phase out of place": (f"{GO} diagnostics 0 phase", "link"),
    "no diagnostics": ("observations demo/error diagnostics", []),
    "unasked comparison": ("observations demo/value value equal", True),
    "lone surrogate": ("observations demo/dump dump", "\ud800"),
    "bare NaN": ("observations demo/dump dump", float("nan")),
    "unrequested case": ("observations demo/other", {"status": "ok"}),
    "digest": ("requestDigest", "0" * 64),
    "unknown capability": ("capabilities", CAPABILITIES + ["teleport"]),
}


@pytest.mark.parametrize("path, value", PROTOCOL_FAULTS.values(), ids=PROTOCOL_FAULTS)
def test_a_protocol_fault_aborts_the_run(bench, path, value):
    bench.change(path, value)
    status, report, stderr = bench.verify()
    assert (status, report, json.loads(stderr)["phase"]) == (2, None, "conformance")


@pytest.mark.parametrize("start", ['\ufeff{', '{"formatVersion": 1, '], ids=["byte order mark", "repeated key"])
def test_lax_json_aborts_the_run(bench, start):
    assert bench.verify(start + json.dumps(bench.response)[1:])[:2] == (2, None)


@pytest.mark.parametrize("path, value, exit_status, code", [
    ("observations demo/dump", REMOVE, 2, "python.observation.missing"),
    ("observations demo/dump", {"status": "error", "detail": "why"}, 2, "python.observation.executionError"),
    ("observations demo/dump", OBSERVATIONS["demo/error"], 2, "python.observation.executionError"),
    ("capabilities 5", REMOVE, 2, "conformance.runner.missingCoreCapability"),
    ("capabilities 6", REMOVE, 3, "conformance.runner.missingOptionalCapability"),
])
def test_a_case_that_cannot_be_judged_leaves_the_others_alone(bench, path, value, exit_status, code):
    bench.change(path, value)
    status, report, _ = bench.verify()
    assert (status, [case["code"] for case in report["cases"] if case["status"] != "passed"]) == (exit_status, [code])


def test_a_failure_shows_the_source_and_expected_beside_actual(bench):
    bench.change(f"{GO} local 0 args 0 value unit", ":second")
    lines = [" ".join(line.split()) for line in bench.verify()[2].splitlines()]
    assert any(line.startswith("1 | on Go { emit First") for line in lines)
    assert "[0] First.reach 2m | 2s" in lines


def test_a_dump_mismatch_says_where(bench):
    bench.change("observations demo/dump dump", "Go:\n  ReturnValue")
    [mismatch] = bench.verify()[1]["cases"][2]["mismatches"]
    assert (mismatch["firstDifferentUtf8Byte"], mismatch["line"]) == (13, 2)


def test_cases_are_selected_by_kind_and_id(bench):
    def selected(*options):
        return [case["id"] for case in bench.command("list", *options)[1]["cases"]]

    assert selected("--kind", "bytecode") == ["demo/opcodes"]
    assert selected("--case", "demo/value", "--case", "*/d*") == ["demo/dump", "demo/value"]
    assert bench.command("list", "--case", "demo/absent")[:2] == (2, None)


BAD_SUITES = [
    ("formatVersion: 1", "formatVersion: 2", "schema.unsupportedVersion"),
    ("---\nformatVersion", "formatVersion", "markdown.missingFrontmatter"),
    ("## Test: Dump", "## Test:", "markdown.invalidTestHeading"),
    ("```gesa", "```gesasm", "markdown.unknownSemanticFence"),
    ("isNumeric: true\n```", "isNumeric: true", "markdown.unterminatedFence"),
    ("| completion | |", "| completion |", "markdown.invalidStepsTable"),
    ("| completion | |", "| frames | |", "schema.invalidValue"),
    ("id: dump", "id: dump\nid: again", "yaml.duplicateKey"),
    ("id: dump", "id: &anchor dump", "yaml.unsupportedFeature"),
    ("id: dump", "id: |\n  dump", "yaml.unsupportedFeature"),
    ("tags: [a, b]", "tags: [a,\n          b]", "yaml.unsupportedFeature"),
    ("id: dump", "id: dump: again", "yaml.syntax"),
    ("id: dump", "id: error", "schema.duplicateId"),
    ("id: dump", "id: dump\ncolour: red", "schema.unknownField"),
    ("kind: bytecode\n", "kind: machineCode\n", "schema.unknownKind"),
    ("paused: false", "paused: no", "schema.invalidValue"),
    ('value: "0.1"', 'value: "0.10"', "schema.invalidValue"),
    ("steps:\n  go:", "steps:\n  stop:", "schema.unknownReference"),
    ("```ges\non Go {}\n```", "", "schema.invalidCardinality"),
    ("opcodes: {", "# opcodes: {", "schema.missingField"),
]


@pytest.mark.parametrize("good, bad, code", BAD_SUITES)
def test_a_malformed_suite_is_refused(bench, good, bad, code):
    (bench.folder / "demo.md").write_text(SUITE.replace(good, bad), encoding="utf-8")
    status, result, stderr = bench.command("validate")
    assert (status, result, json.loads(stderr)["code"]) == (2, None, f"conformance.{code}")


def test_line_ends_and_a_byte_order_mark_do_not_change_the_request(bench):
    (bench.folder / "demo.md").write_bytes(SUITE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert bench.command("requests")[1]["requestDigest"] == bench.response["requestDigest"]


def test_quoted_scalars_are_json_strings(bench):
    written = SUITE.replace(
        'valueApi:\n  value: { type: ":Percentage", value: "0.5" }',
        'valueApi:\n  value: { type: ":Text", value: "\\ud83d\\ude00\\\\ud83d\\/\u2028" }')
    (bench.folder / "demo.md").write_text(written, encoding="utf-8")
    assert bench.command("requests")[1]["cases"][4]["api"]["value"]["value"] == "😀\\ud83d/\u2028"
