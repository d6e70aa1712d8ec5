"""What the YAML blocks of a suite may say, taken one block at a time."""

import math

from . import common_shapes as common
from . import names
from .numbers import duration, idle_duration, shortest_binary64
from .shapes import INT64_MAX, UINT32_MAX, Json, Object, Shape, array, boolean, distinct_array, identifier, int32
from .shapes import integer, invalid, matching, nonempty, nullable, one_of, positive, record, require, string, table
from .shapes import text, uint, under, where
from .values import AUTHORED, AUTHORED_VERBATIM

_sha256 = matching(r"[0-9A-F]{64}", "64 uppercase hexadecimal digits")
_count = integer(0, UINT32_MAX)


def _kind(value: Json) -> Json:
    require(value in names.KINDS, f"unknown kind {value!r}", "unknownKind")
    return value


def _format_version(value: Json) -> Json:
    require(type(value) is int and value == 1, "formatVersion must be 1", "unsupportedVersion")
    return value


_INHERITED: dict[str, Shape] = {
    "kind": _kind,
    "level": one_of("atomic", "scenario"),
    "categories": array(identifier),
    "tags": array(string),
    "requires": record({}, {"core": array(one_of(*names.CORE_CAPABILITIES)),
                            "optional": array(one_of(*names.OPTIONAL_CAPABILITIES))}),
    "compile": record({}, {"debugInfo": distinct_array(one_of(*names.DEBUG_SECTIONS)), "binaryRoundTrip": boolean}),
    "runtimeLimits": record({}, dict.fromkeys(names.LIMITS, positive) | {"maxRandomScopeDepth": integer(1, 65535)}),
    "comparison": record({}, {"binary64": where(
        record({"mode": one_of("exact", "ulp")}, {"maxUlps": uint}),
        lambda rule: (rule["mode"] == "ulp") == ("maxUlps" in rule), "maxUlps goes with mode ulp")}),
}

front_matter = record({"formatVersion": _format_version, "suiteId": identifier}, {"title": string, **_INHERITED})

# Inputs

_OPERATIONS = {"loadProgram": identifier, "detachProgram": identifier, "subscribeHandler": identifier,
               "unsubscribeHandler": identifier, "advanceMicroseconds": duration}
_written_action = record({}, {**_OPERATIONS, "expectResult": boolean, "expectError": common.diagnostic("link")})


def _action(value: Json) -> Json:
    action: Object = _written_action(value)
    operations = [name for name in _OPERATIONS if name in action]
    require(len(operations) == 1, "an action has exactly one operation")
    if "expectError" in action:
        require(operations == ["loadProgram"] and "expectResult" not in action,
                "expectError is for loadProgram, without expectResult")
    return {"operation": operations[0], "target": action.pop(operations[0]), **action}


_native_emit = where(
    record({"name": text}, {"args": AUTHORED.arguments, "forwardArguments": boolean}, forwardArguments=False),
    lambda emit: emit["forwardArguments"] != ("args" in emit), "needs either args or forwardArguments: true")

_written_handler = record(
    {"message": text},
    {"id": identifier, "parameters": array(string), "messageName": boolean, "priority": int32,
     "initiallySubscribed": boolean, "throw": boolean, "actions": array(_action), "emit": array(_native_emit),
     "faultCode": matching(r"(?!runtime\.)\s*\S.*", "a code outside runtime.*"),
     "faultContext": record({}, dict.fromkeys(("programName", "handlerName"), nullable(string)))},
    parameters=[], messageName=False, priority=0, initiallySubscribed=True, throw=False, actions=[], emit=[],
    faultCode=None)


def _handler(value: Json) -> Json:
    handler = _written_handler(value)
    require(not (handler["messageName"] and handler["parameters"]), "messageName excludes parameters")
    require(not (handler["throw"] and handler["faultCode"]), "throw excludes faultCode")
    require(handler["faultCode"] or "faultContext" not in handler, "faultContext needs faultCode")
    return handler | {"faultContext": {"programName": None, "handlerName": None, **handler.get("faultContext", {})}}


_seed = integer(-INT64_MAX - 1, INT64_MAX)
_random = where(record({}, {"seed": lambda value: str(_seed(value)),
                            "sequence": nonempty(array(shortest_binary64(plain_below=1e17))),
                            "entropy": matching(r"([0-9A-F]{2})+", "uppercase hexadecimal bytes")}),
                lambda source: len(source) == 1, "needs exactly one of seed, sequence and entropy")


def _arguments_or_mapping(value: Json) -> Json:
    """A mapping is never valid, but a case may send one to see it rejected."""
    shape = table(string, AUTHORED_VERBATIM.value) if type(value) is dict else AUTHORED_VERBATIM.arguments
    return shape(value)


_signature = record({"name": string}, {"parameters": array(string)}, parameters=[])
_message_api = record(
    {"signature": _signature,
     "message": record({"name": string}, {"args": _arguments_or_mapping, "tags": array(string)}, args=[], tags=[])},
    {"json": string, "roundTripJson": boolean, "compareSignature": _signature, "compareHandler": _signature,
     "compareMessage": AUTHORED_VERBATIM.message, "compareConformanceMessage": AUTHORED.message,
     "createArguments": array(AUTHORED_VERBATIM.value)})

_relative_path = where(matching(r"[^\\:]+", "a relative path with forward slashes"),
                       lambda path: not {"", ".", ".."} & set(path.split("/")), "must stay below the fixtures folder")

case_block = record({"gesBlock": string, "id": identifier}, {
    **_INHERITED,
    "sources": array(record({"name": text}, {"program": identifier}, program="main")),
    "random": _random,
    "publishSink": one_of("accept", "absent", "reject", "throw"),
    "externalTypeRegistry": one_of("environment", "absent", "mismatch"),
    "hostCount": integer(1, 256),
    "deferredPrograms": distinct_array(identifier),
    "nativeHandlers": array(_handler),
    "stepActions": table(identifier, array(_action)),
    "messageApi": _message_api,
    "valueApi": record({"value": AUTHORED_VERBATIM.value},
                       {"equalTo": AUTHORED_VERBATIM.value, "notEqualTo": AUTHORED_VERBATIM.value,
                        "mutateSourceAfterCreate": boolean},
                       equalTo=None, notEqualTo=None, mutateSourceAfterCreate=False),
    "externalTypeApi": record({"typeNames": array(string)}),
    "binaryFixture": record({"id": identifier, "resourceId": identifier, "relativePath": _relative_path,
                             "sha256": _sha256, "compilerId": text, "compilerVersion": text, "programVersion": uint},
                            {"compareCompiledRuntime": boolean, "derivation": string}, compareCompiledRuntime=False),
    "performance": record({"iterations": integer(1, UINT32_MAX)},
                          {"warmupIterations": _count, "compileWarmupIterations": _count, "observeRuntime": boolean},
                          warmupIterations=0, compileWarmupIterations=0, observeRuntime=True),
})

# Expectations

_limit = where(nonempty(record({}, {"name": text, "limit": int32, "any": boolean})),
               lambda limit: "any" not in limit or limit == {"any": True}, "any: true stands alone")
_PHASE = {
    "local": array(AUTHORED.message),
    "outbound": array(AUTHORED.message),
    "diagnostics": array(common.diagnostic("runtime")),
    "runtimeLimits": record({}, {"include": array(_limit), "exclude": array(_limit)}, include=[], exclude=[]),
    "trace": common.trace(AUTHORED.message, _limit),
    "hostReady": boolean,
    "programStarts": table(identifier, common.start_state),
    "idleDurationMicroseconds": idle_duration,
}
_step = record({}, {**_PHASE, "input": record({}, {"args": AUTHORED.arguments, "tags": array(string)}),
                    "accepted": boolean, "paused": boolean, "waiting": boolean})

_ERROR_PLACE = dict.fromkeys(common.BINARY_ERROR_PLACE, nullable(uint))
_BINARY_OUTCOMES = {
    "valid": record({"outcome": string}, {"rewriteByteExact": boolean, "rewriteSha256": _sha256, "moduleName": string,
                                          "opaqueSectionCount": uint, **common.RESOURCES}),
    "readError": record({"outcome": string, "errorCode": one_of(*names.READ_ERRORS)}, _ERROR_PLACE),
    "validationError": record({"outcome": string, "errorCode": one_of(*names.VALIDATION_ERRORS)}, _ERROR_PLACE),
}


def _binary(value: Json) -> Json:
    if type(value) is not dict:
        raise invalid("an object", value)
    return _BINARY_OUTCOMES[under("outcome", one_of(*_BINARY_OUTCOMES), value.get("outcome"))](value)


def _amount(value: Json) -> Json:
    if type(value) not in (int, float) or not 0 <= value < math.inf:
        raise invalid("a finite number, at least 0", value)
    return float(value)


_metric = where(record({"reference": _amount, "unit": common.metric_unit},
                       dict.fromkeys(("maximum", "toleranceRelative", "toleranceAbsolute"), _amount)),
                lambda metric: len(metric) > 2, "needs a maximum or a tolerance")
_MESSAGE_RESULTS = {key: shape for extras in common.MESSAGE_EXTRAS.values() for key, shape in extras.items()}

expect_block = record({"gesBlock": string}, {
    "initialization": record({}, {**_PHASE, "pump": one_of("completion", "start")}),
    "steps": table(identifier, _step),
    "error": common.diagnostic(*names.COMPILER_PHASES, "link"),
    "opcodes": where(record({}, {"contains": array(common.opcode), "excludes": array(common.opcode),
                                 "counts": common.opcode_counts, "minimumCounts": common.opcode_counts}),
                     lambda rules: any(rules.values()), "needs a constraint"),
    "metadata": nonempty(record({}, {
        "programResources": record({}, common.RESOURCES),
        "messageDefinitions": array(record({"name": text}, common.MESSAGE_DEFINITION)),
        "handlerResources": array(record({"name": text}, {"signatureId": text, **common.RESOURCES}))})),
    "binary": _binary,
    "value": record({"normalized": AUTHORED.value},
                    {**common.VALUE_FLAGS, "length": uint, "customTypeName": nullable(string),
                     **dict.fromkeys(("equal", "equalHash", "notEqual"), boolean)}),
    "message": where(nonempty(record({}, {**common.MESSAGE_FACTS, **_MESSAGE_RESULTS, "json": string,
                                          "conformanceEquals": boolean, "error": text})),
                     lambda result: "error" not in result or len(result) == 1, "error stands alone"),
    "externalType": where(record({}, {"typeCount": uint, "error": one_of("duplicateTypeName")}),
                          lambda result: len(result) == 1, "needs either typeCount or error"),
    "performance": record({"profiles": nonempty(table(identifier, record({
        "metrics": nonempty(table(identifier, _metric))})))}),
})


def step_row(cells: list[str]) -> Object:
    step, receive, pump, budget = cells
    one_of("completion", "enqueue", "frame", "frames")(pump)
    require(bool(budget) == pump.startswith("frame"), "frame and frames take a budget, other pumps none")
    frame_budget = positive(int(matching(r"[1-9][0-9]{0,9}", "a budget")(budget))) if budget else None
    return {"id": identifier(step), "receive": text(receive), "pump": pump, "budget": frame_budget}
