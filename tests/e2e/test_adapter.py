"""The conformance adapter's own behaviour."""

import base64
import json
import subprocess

import pytest

from conformance_support import ADAPTER, TIMEOUT_SECONDS

SCRIPT = "on Go() { emit Done(:List[:select item from 1 to 50 => item]) }"


def adapter(request, *options):
    text = request if isinstance(request, bytes) else json.dumps(request).encode()
    return subprocess.run([ADAPTER, *options], input=text, capture_output=True, timeout=TIMEOUT_SECONDS)


def observe(cases, *options):
    result = adapter({"formatVersion": 1, "requestDigest": "digest", "cases": cases}, *options)
    assert (result.returncode, result.stderr) == (0, b"")
    response = json.loads(result.stdout)
    assert response["requestDigest"] == "digest" and list(response["observations"]) == [case["id"] for case in cases]
    return response["observations"]


def script_case(name, text=SCRIPT, arguments=(), **changes):
    step = {"id": "go", "input": {"name": "Go", "args": arguments, "tags": []}, "pump": "completion", "budget": None}
    scenario = {"hostCount": 1, "limits": {}, "random": {"seed": "0"}, "publishSink": "accept", "steps": [step],
                "initializationPump": "completion", "deferredPrograms": [], "nativeHandlers": [], "stepActions": {}}
    return {"id": name, "kind": "scriptApi", "sources": [{"name": "a.ges", "program": "main", "text": text}],
            "compile": {"debugInfo": [], "binaryRoundTrip": False}, "runtime": {**scenario, **changes}}


def phases(observation):
    return [phase for host in observation["runtime"]["hosts"]
            for phase in [host["initialization"], *host["steps"].values()]]


def sent_values(observation):
    return [argument["value"] for argument in phases(observation)[-1]["local"][0]["args"]]


def test_describe():
    description = json.loads(adapter({}, "--describe").stdout)
    assert description["formatVersion"] == 1 and description["performanceProfiles"] == ["c-native"]
    assert len(set(description["supportedKinds"])) == 10 and len(set(description["capabilities"])) == 12


@pytest.mark.parametrize("text", [
    b"", b"nonsense", b"[]", b"{}", b'{"formatVersion": 1, "requestDigest": "d", "cases": [', b'{"a": "\xff"}',
    b'{"formatVersion": 2, "requestDigest": "d", "cases": []}', b'{"formatVersion": 1, "cases": []}',
    b'{"formatVersion": 1, "requestDigest": "d", "cases": [7]}', b"[" * 100000, b'{"programVersion"',
    b'{"formatVersion": 1, "requestDigest": "d", "cases": [{"id": "a"}, {"id": "a"}]}',
], ids=range(12))
def test_malformed_input_gets_a_message_and_no_response(text):
    result = adapter(text)
    assert (result.returncode, result.stdout) == (1, b"") and result.stderr.startswith(b"ges-conformance-adapter: ")


@pytest.mark.parametrize("options", [["--nonsense"], ["--frames"], ["--frames", "0"], ["--frames", "1x"]])
def test_bad_options_get_the_usage(options):
    result = adapter({}, *options)
    assert result.returncode == 2 and b"usage" in result.stderr


def test_a_case_that_cannot_be_set_up_does_not_disturb_the_next():
    kinds = ["nonsense", "scriptApi", "valueApi", "programBinary"]
    bad = [{"id": kind, "kind": kind, "binary": {"data": "?"}} for kind in kinds] + [
        script_case("syntax", "on"),
        script_case("link", "on Go() { emit A(:math.floor(1, 2)) }"),
        script_case("no-form", "on Go() { emit A(series fibonacci) }"),
        script_case("value", arguments=[{"name": "a", "value": {"type": ":Number.int64", "value": "x"}}]),
        script_case("limit", limits={"maxNonsense": 1}),
        script_case("seed", random={"entropy": "XYZ"}),
        script_case("action", stepActions={"go": [{"operation": "loadProgram", "target": "nowhere"}]}),
        script_case("pump", steps=[{"id": "go", "input": {"name": "Go"}, "pump": "frames", "budget": None}]),
    ]
    *errors, after = observe([*bad, script_case("good")]).values()
    assert all(error["status"] == "error" and error["detail"] for error in errors), errors
    assert after["status"] == "ok" and after == observe([script_case("good")])["good"]


def test_text_may_hold_nul_and_look_like_a_program_version():
    text = {"type": ":Text", "value": 'a\0b "programVersion":"12", "programVersion":34'}
    value = {"type": ":Map", "entries": [{"key": "k\0", "value": text}, {"key": "programVersion", "value": text}]}
    case = script_case("a", "on Go(a) { emit Done(a) }", [{"name": "a", "value": value}])
    assert sent_values(observe([case])["a"]) == [value]


def test_a_program_version_keeps_all_64_bits(ges):
    version = 2**64 - 1
    data = (ges / ges.binary("a", "module a\n" + SCRIPT, "--program-version", str(version))).read_bytes()
    case = {**script_case("a", "module a\n" + SCRIPT), "kind": "programBinary", "runtime": None}
    case["binary"] = {"data": base64.b64encode(data).decode(), "includeDump": False, "compareCompiledRuntime": True,
                      "programVersion": version, "runtime": None}
    seen = observe([case])["a"]["binary"]
    assert seen["programVersion"] == version and base64.b64decode(seen["rewritten"]) == data
    assert seen["runtimeSections"] and seen["runtimeSections"] == seen["compiledRuntimeSections"]


def test_extensions_that_take_any_arity_or_label():
    case = script_case("a", "on Go() { emit Done(:math.max(1, 7, 3), :math.max(), :nav.isNorth(any: -10°)) }")
    assert [value.get("value") for value in sent_values(observe([case])["a"])] == ["7", None, "true"]


def test_external_values_cross_a_save():
    case = script_case("a", "on initialization { emit Later(:SpatialProbe(vector: :Vector(1, 2, 3), point: :Point(4, 5,"
                       " 6))) }\non Later(_ probe) { emit Done(probe.point.y) }", initializationPump="start")
    assert sent_values(observe([case], "--save-restore")["a"]) == [{"type": ":Number.int64", "value": "5"}]


def measured_case(name, metrics, profile="c-native", warmup=3):
    settings = {"profile": profile, "iterations": 20, "warmupIterations": warmup, "compileWarmupIterations": 1,
                "observeRuntime": True, "metrics": [{"id": id, "unit": unit} for id, unit in metrics]}
    return {**script_case(name), "kind": "performance", "measurement": settings}


def test_measure():
    metrics = [("compile.allocated", "B"), ("compile.allocated", "KiB"), ("program-load.allocated", "B"),
               ("run.elapsed", "ms"), ("run.per-invoke-elapsed", "ns"), ("run.elapsed", "ns/iteration"),
               ("run.allocated", "B"), ("run.allocations", "count")]
    seen = observe([measured_case("warm", metrics), measured_case("profile", metrics, profile="other"),
                    measured_case("metric", [("run.nonsense", "B")]), measured_case("unit", [("run.elapsed", "B")])],
                   "--measure")
    assert [observation["status"] for observation in seen.values()] == ["ok", "error", "error", "error"]
    answers = seen["warm"]["measurement"]["metrics"]
    assert [(metric["id"], metric["unit"]) for metric in answers] == metrics
    compiled, compiled_kib, loaded, total, each, each_by_unit, *warm = (float(metric["value"]) for metric in answers)
    assert compiled == compiled_kib * 1024 > 0 and loaded > 0 and warm == [0, 0]
    assert each == each_by_unit == pytest.approx(total * 1e6 / 20)


def test_frames_end_on_an_endless_chain_of_messages():
    sent = phases(observe([script_case("a", "on Go() { emit Go() }")], "--frames", "1")["a"])[-1]["local"]
    assert 64 <= len(sent) <= 66
