"""Decides a case from its observation, kind by kind."""

import base64
import hashlib
import json
from collections.abc import Callable
from itertools import takewhile

from . import observed
from .cases import Case
from .errors import Abort
from .judge_scenario import judge_scenario
from .markdown import normalize_line_ends
from .requests import requirements
from .shapes import Json, Object
from .values import matches
from .verdict import Verdict, all_meet, meets

_EXECUTION_ERROR = "python.observation.executionError"


def _expected_error(verdict: Verdict, seen: Object) -> None:
    expect, actual = verdict.case.expect, verdict.diagnostics
    if "errors" in expect:
        verdict.check(all_meet(expect["errors"], actual), "/errors", expect["errors"], actual)
    else:
        candidates = actual[:1] if verdict.case.kind == "loadError" else actual
        verdict.check(any(meets(expect["error"], diagnostic) for diagnostic in candidates), "/error", expect["error"],
                      seen.get("diagnostics", []))


def _dump(verdict: Verdict, seen: Object) -> None:
    expected, actual = verdict.case.dump or "", normalize_line_ends(seen["dump"])
    verdict.actual_dump = actual
    if expected != actual:
        shared = bytes(byte for byte, _ in takewhile(lambda pair: pair[0] == pair[1],
                                                     zip(expected.encode(), actual.encode())))
        verdict.mismatch("/dump", expected=expected, actual=actual, firstDifferentUtf8Byte=len(shared),
                         line=shared.count(b"\n") + 1)


def _opcodes(verdict: Verdict, seen: Object) -> None:
    rules, counts = verdict.case.expect["opcodes"], seen["opcodes"]
    for name, minimum in [*((name, 1) for name in rules.get("contains", [])), *rules.get("minimumCounts", {}).items()]:
        if counts.get(name, 0) < minimum:
            verdict.mismatch(f"/opcodes/{name}", expectedMinimum=minimum, actual=counts.get(name, 0))
    for name, count in [*((name, 0) for name in rules.get("excludes", [])), *rules.get("counts", {}).items()]:
        verdict.check_equal(f"/opcodes/{name}", count, counts.get(name, 0))


def _metadata(verdict: Verdict, seen: Object) -> None:
    expected, actual = verdict.case.expect["metadata"], seen["metadata"]
    verdict.check_keys("/metadata/programResources", expected.get("programResources", {}), actual["programResources"])
    for group in ("messageDefinitions", "handlerResources"):
        for index, entry in enumerate(expected.get(group, [])):
            identity = {key: entry[key] for key in ("name", "signatureId") if key in entry}
            absent = identity | {"count": 0, "signatureIds": []} if group == "messageDefinitions" else {}
            found = next((row for row in actual[group] if meets(identity, row)), absent)
            verdict.check_keys(f"/metadata/{group}/{index}", entry, found)


def _external_type(verdict: Verdict, seen: Object) -> None:
    verdict.check_equal("/externalType", verdict.case.expect["externalType"], seen["externalType"])


def _check_values(verdict: Verdict, path: str, expected: Object, actual: Object) -> None:
    """Partial comparison of members that may hold values."""
    for key, wanted in expected.items():
        verdict.check(matches(wanted, actual.get(key), verdict.case.max_ulps), f"{path}/{key}", wanted, actual.get(key))


def _value(verdict: Verdict, seen: Object) -> None:
    form = str(verdict.case.own_expectation)
    expected = verdict.case.expect[form]
    if form == "literal":
        expected = {key: expected.get(key) for key in ("value", "limit")}
    _check_values(verdict, f"/{form}", expected, seen[form])


def _document(verdict: Verdict, seen: Object) -> None:
    expected, actual = verdict.case.expect["document"], seen["document"]
    if "rejected" in expected or "rejected" in actual:
        verdict.check_equal("/document", expected, actual)
        return
    for reading in (key for key in ("read", "reread") if key in actual):
        _check_values(verdict, f"/document/{reading}", {key: expected.get(key) for key in ("error", "value", "schema")},
                      actual[reading])
    if verdict.mismatches and "printed" in actual:
        verdict.notes.append(f"printed:\n{actual['printed']}")


def _message(verdict: Verdict, seen: Object) -> None:
    case, actual = verdict.case, dict(seen["message"])
    if other := case.inputs["messageApi"].get("compareConformanceMessage"):
        actual["conformanceEquals"] = matches(other, actual.get("normalized"), case.max_ulps)
    expected = case.expect["message"]
    verdict.check_keys("/message", {"error": expected.get("error")} if "error" in actual else expected, actual)


def _binary(verdict: Verdict, seen: Object) -> None:
    expected, actual, fixture = verdict.case.expect["binary"], seen["binary"], verdict.case.inputs["binaryFixture"]
    if expected["outcome"] != actual["outcome"]:
        verdict.mismatch("/binary/outcome", expected=expected["outcome"], actual=actual["outcome"])
        if "errorCode" in actual:
            verdict.notes.append(json.dumps(actual))
        return
    if actual["outcome"] == "valid":
        digest = hashlib.sha256(actual["rewritten"]).hexdigest().upper()
        actual = actual | {"rewriteSha256": digest, "rewriteByteExact": digest == fixture["sha256"]}
        expected = expected | {"programVersion": fixture["programVersion"]}
        if actual["buildMetadata"]:
            expected["buildMetadata"] = {key: fixture[key] for key in ("compilerId", "compilerVersion")}
        if actual["runtimeSections"] != actual["compiledRuntimeSections"]:
            verdict.mismatch("/binary/compiledRuntimeSections",
                             expected=base64.b64encode(actual["runtimeSections"]).decode(),
                             actual=base64.b64encode(actual["compiledRuntimeSections"]).decode())
    verdict.check_keys("/binary", expected, actual)
    if "dump" in seen:
        _dump(verdict, seen)
    if "runtime" in seen:
        _scenario(verdict, seen)


def _scenario(verdict: Verdict, seen: Object) -> None:
    judge_scenario(verdict, seen["runtime"])


_JUDGES: dict[str, Callable[[Verdict, Object], None]] = {
    "compileError": _expected_error, "loadError": _expected_error, "bytecodeSnapshot": _dump, "bytecode": _opcodes,
    "compileMetadata": _metadata, "externalTypeApi": _external_type, "valueApi": _value, "messageApi": _message,
    "programBinary": _binary, "scriptApi": _scenario, "performance": _scenario, "documentApi": _document,
}


def without_capability(case: Case, capabilities: list[str], also_optional: tuple[str, ...] = ()) -> Verdict | None:
    """The verdict on a case that the adapter cannot run, if this is one."""
    needs = requirements(case)
    for needed, status, code in ((needs["core"], "error", "missingCoreCapability"),
                                 ([*needs["optional"], *also_optional], "skipped", "missingOptionalCapability")):
        if missing := [name for name in needed if name not in capabilities]:
            return Verdict(case, status, f"conformance.runner.{code}", missing_capabilities=missing)
    return None


def checked(case: Case, shape: Callable[[Json], Object], value: Json) -> Object:
    """Holds an observation to its shape; a violation is a protocol fault."""
    try:
        return shape(value)
    except Abort as error:
        raise Abort("runner.invalidObservation", error.message, case=case.id, **error.context) from error


def judge(case: Case, response: Object) -> Verdict:
    if unable := without_capability(case, response["capabilities"]):
        return unable
    verdict = Verdict(case)
    if case.id not in response["observations"]:
        return verdict.end("error", "python.observation.missing")
    seen = checked(case, lambda value: observed.observation(case, value), response["observations"][case.id])
    if seen["status"] == "error":
        return verdict.end("error", _EXECUTION_ERROR, seen.get("detail", ""))
    verdict.diagnostics += seen.get("diagnostics", [])
    if seen["status"] == "compileError" and case.kind != "compileError":
        return verdict.end("error", _EXECUTION_ERROR, f"does not compile: {json.dumps(verdict.diagnostics)}")
    _JUDGES[case.kind](verdict, seen)
    if "warnings" in case.expect:
        expected, warnings = case.expect["warnings"], seen.get("warnings", [])
        verdict.check(all_meet(expected, warnings), "/warnings", expected, warnings)
    return verdict
