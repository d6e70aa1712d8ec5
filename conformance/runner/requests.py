"""What an adapter is sent: a case's inputs, never its expectations."""

import base64
import hashlib
import json
from pathlib import Path

from . import names
from .cases import Case
from .errors import Abort
from .shapes import Json, Object

_OWN_CAPABILITY = {"messageApi": "message-api", "valueApi": "value-api", "externalTypeApi": "external-types",
                   "programBinary": "program-binary", "documentApi": "document-api"}


def canonical_json(value: Json) -> bytes:
    return json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode()


def envelope(cases: list[Object]) -> Object:
    return {"formatVersion": 1, "requestDigest": hashlib.sha256(canonical_json(cases)).hexdigest(), "cases": cases}


def _compiles_fixture(case: Case) -> bool:
    return bool(case.inputs.get("binaryFixture", {}).get("compareCompiledRuntime"))


def requirements(case: Case) -> Object:
    """The capabilities that a case needs for its correctness to be checked."""
    core = [_OWN_CAPABILITY.get(case.kind, "compiler")]
    if case.kind == "loadError":
        core += ["host", "vm"]
    if case.has_scenario:
        core += ["host", "vm", "observer", "publish-sink"]
    if _compiles_fixture(case):
        core.append("compiler")
    core += case.inputs["requires"]["core"]
    if case.inputs["compile"].get("binaryRoundTrip"):
        core.append("program-binary")
    optional = ([] if case.dump is None else ["bytecode-snapshot"]) + case.inputs["requires"]["optional"]
    if case.kind == "performance":
        optional = [name for name in optional if name != "performance"]
    return {"core": list(dict.fromkeys(core)), "optional": list(dict.fromkeys(optional))}


def _actions(actions: list[Object]) -> list[Object]:
    return [{"operation": action["operation"], "target": action["target"]} for action in actions]


def _handler(handler: Object) -> Object:
    emits = [{"message": {"name": emit["name"], "args": emit.get("args", []), "tags": []},
              "forwardArguments": emit["forwardArguments"]} for emit in handler["emit"]]
    return handler | {"actions": _actions(handler["actions"]), "emit": emits}


def _step(step: Object, expected: Object) -> Object:
    message = {"name": step["receive"], "args": [], "tags": [], **expected.get("input", {})}
    return {"id": step["id"], "input": message, "pump": step["pump"], "budget": step["budget"]}


def _scenario(case: Case) -> Object:
    inputs = case.inputs
    return {
        "hostCount": inputs.get("hostCount", 1),
        "limits": inputs["runtimeLimits"],
        "random": inputs.get("random", {"seed": "0"}),
        "publishSink": inputs.get("publishSink", "accept"),
        "initializationPump": case.expect.get("initialization", {}).get("pump", "completion"),
        "deferredPrograms": inputs.get("deferredPrograms", []),
        "nativeHandlers": [_handler(handler) for handler in inputs["nativeHandlers"]],
        "stepActions": {step: _actions(actions) for step, actions in inputs.get("stepActions", {}).items()},
        "steps": [_step(step, case.expect.get("steps", {}).get(step["id"], {})) for step in case.steps],
    }


def is_json_mode(api: Object) -> bool:
    return "json" in api or "roundTripJson" in api


def _message_api(written: Object) -> Object:
    api = dict(written)
    if api.pop("compareConformanceMessage", None) and is_json_mode(api):
        api["includeNormalized"] = True
    return api


def _fixture_bytes(case: Case, fixtures: Path | None) -> bytes:
    fixture = case.inputs["binaryFixture"]
    folders = [fixtures] if fixtures else [parent / "fixtures" for parent in case.path.parents]
    candidates = (folder / fixture["relativePath"] for folder in folders)
    path: Path | None = next((candidate for candidate in candidates if candidate.is_file()), None)
    if path is None:
        raise Abort("resource.unavailable", f"cannot find the fixture {fixture['relativePath']}", case=case.id)
    data = path.read_bytes()
    if hashlib.sha256(data).hexdigest().upper() != fixture["sha256"]:
        raise Abort("resource.integrityMismatch", "the fixture has another SHA-256", case=case.id, path=str(path))
    return data


def _binary(case: Case, fixtures: Path | None) -> Object:
    return {
        "data": base64.b64encode(_fixture_bytes(case, fixtures)).decode(),
        "includeDump": case.dump is not None,
        "compareCompiledRuntime": _compiles_fixture(case),
        "programVersion": case.inputs["binaryFixture"]["programVersion"],
        "runtime": _scenario(case) if case.steps else None,
    }


def build(case: Case, fixtures: Path | None = None) -> Object:
    """A performance case becomes the scriptApi case that checks its results."""
    request = {
        "id": case.id,
        "kind": "scriptApi" if case.kind == "performance" else case.kind,
        "sources": case.sources if case.kind != "programBinary" or _compiles_fixture(case) else [],
        "compile": {"debugInfo": names.DEBUG_SECTIONS, "binaryRoundTrip": False, **case.inputs["compile"]},
        "requires": requirements(case),
    }
    if case.kind == "programBinary":
        request["binary"] = _binary(case, fixtures)
    elif case.has_scenario:
        request["runtime"] = _scenario(case)
    elif case.kind == "loadError":
        request["api"] = {"limits": case.inputs["runtimeLimits"],
                          "externalTypeRegistry": case.inputs.get("externalTypeRegistry", "environment")}
    elif case.kind == "messageApi":
        request["api"] = _message_api(case.inputs["messageApi"])
    elif case.kind in ("valueApi", "externalTypeApi", "documentApi"):
        request["api"] = case.inputs[case.kind]
    return request
