"""What an adapter may answer. Every object is closed, and its shape depends on the case that was sent."""

import base64
import binascii
import math
from collections.abc import Callable
from functools import cache

from . import common_shapes as common
from . import names, values
from .cases import Case
from .numbers import binary64, idle_duration
from .protocol import LATER, Protocol
from .requests import is_json_mode
from .shapes import Json, Object, Shape, all_distinct, anything, array, boolean, distinct_array, int32, integer
from .shapes import invalid, nonempty, null, nullable, one_of, record, require, string, table, text, uint, variants
from .shapes import where

_IDENTITY = {
    "formatVersion": integer(1, 1),
    "implementation": record({"id": text, "version": text}),
    "capabilities": distinct_array(one_of(*LATER.core_capabilities, *names.OPTIONAL_CAPABILITIES)),
}
_DESCRIPTION = {**_IDENTITY, "performanceProfiles": array(string)}

response = record({**_IDENTITY, "requestDigest": string, "observations": table(string, anything)})


def description(value: Json) -> Json:
    """The one open object of the protocol."""
    members = table(string, anything)(value)
    return record(_DESCRIPTION)({key: member for key, member in members.items() if key in _DESCRIPTION})


# Scenarios

_limit = record({"name": text, "limit": int32})
_link_error = common.diagnostic("link")
_empty = where(array(anything), lambda listed: not listed, "must be empty")
_STEP_FLAGS = dict.fromkeys(("accepted", "paused", "waiting"), boolean)


@cache
def _phase(protocol: Protocol) -> dict[str, Shape]:
    message = values.observed(protocol.is_later).message
    return {
        "local": array(message),
        "outbound": array(message),
        "diagnostics": array(common.diagnostic("runtime")),
        "runtimeLimits": array(_limit),
        "trace": common.trace(protocol, message, _limit),
        "hostReady": boolean,
        "idleDurationMicroseconds": idle_duration,
        **protocol.adds({"pendingTimers": common.pending_timers}),
    }


@cache
def _action_log(protocol: Protocol) -> Shape:
    key, errors = ("errors", array(_link_error)) if protocol.is_later else ("error", nullable(_link_error))
    result = where(record({"result": nullable(boolean), key: errors}),
                   lambda outcome: (outcome["result"] is None) == bool(outcome[key]),
                   "an action has either a result or an error")
    return array(record({"origin": string, "results": array(result)}))


def _actions(case: Case, own_origin: str | None) -> Shape:
    lists = case.action_lists

    def check(value: Json) -> Json:
        log = _action_log(case.protocol)(value)
        origins = [entry["origin"] for entry in log]
        if own_origin in lists:
            require(origins[:1] == [own_origin], f"the log must start with {own_origin}")
            del origins[0]
        for origin in origins:
            require(origin.startswith("native/") and origin in lists, f"unexpected origin {origin!r}")
        for entry in log:
            require(len(entry["results"]) == len(lists[entry["origin"]]), "there must be one result for each action")
        return log
    return check


def _runtime(case: Case) -> Shape:
    phase = {**_phase(case.protocol),
             "programStarts": table(one_of(*case.program_ids, wanted="a program id"), common.start_state)}
    flags = _STEP_FLAGS | case.protocol.adds({"rejection": null})
    steps = {step["id"]: record({**phase, **flags, "actions": _actions(case, f"step/{step['id']}")})
             for step in case.steps}
    phases = {"initialization": record({**phase, "actions": _actions(case, None)}), "steps": record(steps)}
    references = case.protocol.adds({"resolvedRefs": _empty})
    host = record(phases, references) if case.kind == "programBinary" else record(phases | references)
    count = case.inputs.get("hostCount", 1)
    return record({"hosts": where(array(host), lambda hosts: len(hosts) == count, f"there must be {count} hosts")})


# Other kinds

_compiler_diagnostics = array(common.diagnostic(*names.COMPILER_PHASES))
_metadata = record({
    "programResources": record(common.RESOURCES),
    "messageDefinitions": array(record({"name": string, **common.MESSAGE_DEFINITION})),
    "handlerResources": where(array(record({"name": string, "signatureId": string, **common.RESOURCES})),
                              lambda rows: all_distinct((row["name"], row["signatureId"]) for row in rows),
                              "a handler is listed twice"),
})
_COMPILER_KINDS = ("compileError", "bytecodeSnapshot", "bytecode", "compileMetadata")


def _compiled(case: Case, observation: Object) -> Shape:
    results: dict[str, dict[str, Shape]] = {
        "compileError": {}, "bytecodeSnapshot": {"dump": string}, "compileMetadata": {"metadata": _metadata},
        "bytecode": {"opcodes": table(common.opcode(case.protocol), uint)},
    }
    fields = results[case.kind]
    if fields and "warnings" in observation:
        fields |= case.protocol.adds({"warnings": _compiler_diagnostics})
    return variants("status", {"ok": fields, "compileError": {"diagnostics": nonempty(_compiler_diagnostics)}})


def _load_outcome(protocol: Protocol) -> Shape:
    errors = where(nonempty(array(_link_error)), lambda listed: protocol.is_later or len(listed) == 1,
                   "there must be exactly one diagnostic")
    return variants("status", {"loaded": {"diagnostics": _empty}, "loadError": {"diagnostics": errors}})


def _error_or(error: Shape, fields: dict[str, Shape]) -> Shape:
    return lambda value: record({"error": error} if type(value) is dict and "error" in value else fields)(value)


def _value(protocol: Protocol, api: Object) -> Shape:
    transport = values.observed(protocol.is_later, sort_entries=False)
    if "literal" in api:
        return where(record({"value": nullable(transport.value), "limit": nullable(common.literal_limit)}),
                     lambda result: None in result.values(), "has a value or a limit, not both")
    if "access" in api:
        return record(common.access_facts(transport.value, transport.entries))
    equal = null if api["equalTo"] is None else boolean
    return record({"normalized": transport.value, **common.VALUE_FLAGS, "length": uint,
                   "customTypeName": nullable(string), "equal": equal, "equalHash": equal,
                   "notEqual": null if api["notEqualTo"] is None else boolean})


def _document(api: Object) -> Shape:
    result = _error_or(common.document_error, {"value": values.observed(True, sort_entries=False).value,
                                               "schema": common.document_schema})
    fields = ({"read": result} if "text" in api else {}) | ({} if api["print"] is None else
                                                            {"printed": string, "reread": result})
    rejected = record({"rejected": where(boolean, bool, "must be true")})
    return lambda value: (rejected if "value" in api and type(value) is dict and "rejected" in value
                          else record(fields))(value)


def _message(protocol: Protocol, api: Object) -> Shape:
    fields = dict(common.MESSAGE_FACTS)
    if is_json_mode(api):
        fields["json"] = string
    if not is_json_mode(api) or "compareConformanceMessage" in api:
        fields["normalized"] = values.observed(protocol.is_later).message
    for key, extras in common.MESSAGE_EXTRAS.items():
        if key in api:
            fields |= extras
    return _error_or(text, fields)


def _bytes(value: Json) -> Json:
    try:
        data = base64.b64decode(string(value), validate=True)
    except (binascii.Error, ValueError):
        data = None
    if data is None or base64.b64encode(data).decode() != value:
        raise invalid("padded Base64", value)
    return data


def _program_binary(case: Case, observation: Object) -> dict[str, Shape]:
    place = dict.fromkeys(common.BINARY_ERROR_PLACE, nullable(uint))
    sections = _bytes if case.inputs["binaryFixture"]["compareCompiledRuntime"] else null
    fields = {"binary": variants("outcome", {
        "readError": {"errorCode": one_of(*names.READ_ERRORS, wanted="a read error"), **place},
        "validationError": {"errorCode": one_of(*names.VALIDATION_ERRORS, wanted="a validation error"), **place},
        "valid": {"moduleName": string, **common.RESOURCES, "opaqueSectionCount": uint, "programVersion": uint,
                  "buildMetadata": nullable(record({"compilerId": string, "compilerVersion": string})),
                  "rewritten": _bytes, "runtimeSections": sections, "compiledRuntimeSections": sections},
    })}
    binary = observation.get("binary")
    if type(binary) is dict and binary.get("outcome") == "valid":
        if case.dump is not None:
            fields["dump"] = string
        if case.steps:
            fields["runtime"] = _runtime(case)
    return fields


def _ok(fields: dict[str, Shape]) -> Shape:
    return record({"status": one_of("ok"), **fields})


def _result(case: Case, observation: Object) -> Shape:
    if case.kind in _COMPILER_KINDS:
        return _compiled(case, observation)
    if case.kind == "loadError":
        return _load_outcome(case.protocol)
    if case.kind == "documentApi":
        return _ok({"document": _document(case.inputs["documentApi"])})
    if case.kind == "externalTypeApi":
        return _ok({"externalType": _error_or(one_of("duplicateTypeName"), {"typeCount": uint})})
    if case.kind == "valueApi":
        return _ok({str(case.own_expectation): _value(case.protocol, case.inputs["valueApi"])})
    if case.kind == "messageApi":
        return _ok({"message": _message(case.protocol, case.inputs["messageApi"])})
    if case.kind == "programBinary":
        return _ok(_program_binary(case, observation))
    return _ok({"runtime": _runtime(case)})


def _or_error(value: Json, choose: Callable[[Object], Shape]) -> Object:
    if type(value) is not dict:
        raise invalid("an object", value)
    shape = record({"status": string}, {"detail": string}) if value.get("status") == "error" else choose(value)
    result: Object = shape(value)
    return result


def observation(case: Case, value: Json) -> Object:
    return _or_error(value, lambda members: _result(case, members))


def measurement(asked: Object, value: Json) -> Object:
    """The answer to the `measurement` key `asked`."""
    def units(metrics: list[Object]) -> list[tuple[str, str]]:
        return sorted((metric["id"], metric["unit"]) for metric in metrics)

    amount = where(binary64, lambda digits: 0 <= float(digits) < math.inf, "must be finite and at least 0")
    metrics = where(array(record({"id": string, "unit": string, "value": amount})),
                    lambda given: units(given) == units(asked["metrics"]), "must be exactly the metrics asked for")
    shape = record({"status": one_of("ok"),
                    "measurement": record({"profile": one_of(asked["profile"]), "metrics": metrics})},
                   {"evidence": anything})
    return _or_error(value, lambda _: shape)
