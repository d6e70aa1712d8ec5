"""What the YAML blocks of a suite may say, taken one block at a time."""

import math
from functools import cache

from . import common_shapes as common
from . import names
from .numbers import duration, idle_duration, shortest_binary64
from .protocol import Protocol
from .shapes import INT32_MAX, INT64_MAX, UINT32_MAX, Json, Object, Shape, array, boolean, distinct_array, identifier
from .shapes import int32, integer, invalid, matching, nonempty, nullable, one_of, positive, record, require, string
from .shapes import table, text, uint, under, where
from .values import AUTHORED, AUTHORED_VERBATIM

_sha256 = matching(r"[0-9A-F]{64}", "64 uppercase hexadecimal digits")
_count = integer(0, UINT32_MAX)


def _kind(value: Json) -> Json:
    require(value in names.KINDS, f"unknown kind {value!r}", "unknownKind")
    return value


def _format_version(value: Json) -> Json:
    require(type(value) is int and value == 1, "formatVersion must be 1", "unsupportedVersion")
    return value


def _inherited(protocol: Protocol) -> dict[str, Shape]:
    return {
        "kind": _kind,
        "level": one_of("atomic", "scenario"),
        "categories": array(identifier),
        "tags": array(string),
        "requires": record({}, {"core": array(one_of(*protocol.core_capabilities)),
                                "optional": array(one_of(*names.OPTIONAL_CAPABILITIES))}),
        "compile": record({}, {"debugInfo": distinct_array(one_of(*names.DEBUG_SECTIONS)), "binaryRoundTrip": boolean}),
        "runtimeLimits": record({}, dict.fromkeys(protocol.limits, positive)
                                | {"maxRandomScopeDepth": integer(1, 65535)}),
        "comparison": record({}, {"binary64": where(
            record({"mode": one_of("exact", "ulp")}, {"maxUlps": uint}),
            lambda rule: (rule["mode"] == "ulp") == ("maxUlps" in rule), "maxUlps goes with mode ulp")}),
    }


@cache
def front_matter(protocol: Protocol) -> Shape:
    return record({"formatVersion": _format_version, "suiteId": identifier}, {"title": string, **_inherited(protocol)})


# Inputs

def _actions(protocol: Protocol) -> Shape:
    known = {"loadProgram": identifier, "detachProgram": identifier, "subscribeHandler": identifier,
             "unsubscribeHandler": identifier, "advanceMicroseconds": duration,
             **protocol.adds(dict.fromkeys(("resetHost", "startHost"), one_of("host")))}
    written = record({}, {**known, "expectResult": boolean, "expectError": common.diagnostic("link"),
                          **protocol.adds({"expectErrors": nonempty(array(common.diagnostic("link")))})})

    def check(value: Json) -> Json:
        action: Object = written(value)
        operations = [name for name in known if name in action]
        require(len(operations) == 1, "an action has exactly one operation")
        if action.keys() & {"expectError", "expectErrors"}:
            require(operations == ["loadProgram"] and len(action) == 2,
                    "expectError is for loadProgram, without expectResult or expectErrors")
        return {"operation": operations[0], "target": action.pop(operations[0]), **action}
    return array(check)


_native_emit = where(
    record({"name": text}, {"args": AUTHORED.arguments, "forwardArguments": boolean}, forwardArguments=False),
    lambda emit: emit["forwardArguments"] != ("args" in emit), "needs either args or forwardArguments: true")


def _handlers(protocol: Protocol) -> Shape:
    written = record(
        {"message": text},
        {"id": identifier, "parameters": array(string), "messageName": boolean, "priority": int32,
         "initiallySubscribed": boolean, "throw": boolean, "actions": _actions(protocol), "emit": array(_native_emit),
         "faultCode": matching(r"(?!runtime\.)\s*\S.*", "a code outside runtime.*"),
         "faultContext": record({}, dict.fromkeys(("programName", "handlerName"), nullable(string))),
         **protocol.adds({"leakRandomScope": boolean})},
        parameters=[], messageName=False, priority=0, initiallySubscribed=True, throw=False, actions=[], emit=[],
        faultCode=None, **protocol.adds({"leakRandomScope": False}))

    def check(value: Json) -> Json:
        handler = written(value)
        require(not (handler["messageName"] and handler["parameters"]), "messageName excludes parameters")
        require(not (handler["throw"] and handler["faultCode"]), "throw excludes faultCode")
        require(handler["faultCode"] or "faultContext" not in handler, "faultContext needs faultCode")
        return handler | {"faultContext": {"programName": None, "handlerName": None, **handler.get("faultContext", {})}}
    return array(check)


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

_MAX_GENERATED_SCALARS = 1 << 21
_repeated_text = record({"repeat": text, "count": positive}, {"prefix": string, "suffix": string}, prefix="", suffix="")


def _long_text(value: Json) -> Json:
    if type(value) is not dict:
        return string(value)
    parts = _repeated_text(value)
    require(len(parts["prefix"] + parts["suffix"]) + len(parts["repeat"]) * parts["count"] <= _MAX_GENERATED_SCALARS,
            f"a generated text holds at most {_MAX_GENERATED_SCALARS} scalars")
    return parts["prefix"] + parts["repeat"] * parts["count"] + parts["suffix"]


def _print_options(value: Json) -> Json:
    if type(value) is bool:
        return {} if value else None
    return record({}, {"indentation": integer(0, INT32_MAX), "lineWidth": positive, "prefixedUnits": boolean})(value)


def _document_api(value: Json) -> Json:
    if type(value) is dict and "value" in value:
        api = record({"value": AUTHORED_VERBATIM.value}, {"schema": common.document_schema, "print": _print_options},
                     schema=None, print={})(value)
        require(api["print"] is not None, "a value is always printed")
        return api
    return record({"text": _long_text}, {"print": _print_options}, print=None)(value)


_VALUE_PROBES = {
    "literal": record({"text": _long_text, "mode": one_of("lenient", "strict")}),
    "access": where(
        record({}, {"value": AUTHORED_VERBATIM.value, "external": one_of(*names.ACCESS_PROBES), "fromEntries": boolean,
                    "members": array(array(string)), "readFields": array(string), "materialize": _count,
                    "toJson": boolean, "toMessageJson": boolean},
               value=None, external=None, fromEntries=False, members=[], readFields=[], materialize=0, toJson=False,
               toMessageJson=False),
        lambda access: (access["value"] is None) != (access["external"] is None), "needs either value or external"),
}


def _value_api(protocol: Protocol) -> Shape:
    probe = where(record({}, protocol.adds(_VALUE_PROBES)), lambda api: len(api) == 1, "has only one form")
    plain = record({"value": AUTHORED_VERBATIM.value},
                   {"equalTo": AUTHORED_VERBATIM.value, "notEqualTo": AUTHORED_VERBATIM.value,
                    "mutateSourceAfterCreate": boolean},
                   equalTo=None, notEqualTo=None, mutateSourceAfterCreate=False)
    return lambda value: (probe if type(value) is dict and value.keys() & _VALUE_PROBES else plain)(value)


@cache
def case_block(protocol: Protocol) -> Shape:
    return record({"gesBlock": string, "id": identifier}, {
        **_inherited(protocol),
        "sources": array(record({"name": text}, {"program": identifier}, program="main")),
        "random": _random,
        "publishSink": one_of("accept", "absent", "reject", "throw"),
        "externalTypeRegistry": one_of("environment", "absent", "mismatch"),
        "hostCount": integer(1, 256),
        "deferredPrograms": distinct_array(identifier),
        "nativeHandlers": _handlers(protocol),
        "stepActions": table(identifier, _actions(protocol)),
        "messageApi": _message_api,
        "valueApi": _value_api(protocol),
        **protocol.adds({"documentApi": _document_api}),
        "externalTypeApi": record({"typeNames": array(string)}),
        "binaryFixture": record(
            {"id": identifier, "resourceId": identifier, "relativePath": _relative_path, "sha256": _sha256,
             "compilerId": text, "compilerVersion": text, "programVersion": uint},
            {"compareCompiledRuntime": boolean, "derivation": string}, compareCompiledRuntime=False),
        "performance": record(
            {"iterations": integer(1, UINT32_MAX)},
            {"warmupIterations": _count, "compileWarmupIterations": _count, "observeRuntime": boolean},
            warmupIterations=0, compileWarmupIterations=0, observeRuntime=True),
    })


# Expectations

_limit = where(nonempty(record({}, {"name": text, "limit": int32, "any": boolean})),
               lambda limit: "any" not in limit or limit == {"any": True}, "any: true stands alone")


def _phase(protocol: Protocol) -> dict[str, Shape]:
    return {
        "local": array(AUTHORED.message),
        "outbound": array(AUTHORED.message),
        "diagnostics": array(common.diagnostic("runtime")),
        "runtimeLimits": record({}, {"include": array(_limit), "exclude": array(_limit)}, include=[], exclude=[]),
        "trace": common.trace(protocol, AUTHORED.message, _limit),
        "hostReady": boolean,
        "programStarts": table(identifier, common.start_state),
        "idleDurationMicroseconds": idle_duration,
        **protocol.adds({"pendingTimers": common.pending_timers}),
    }


_STEP = {"input": record({}, {"args": AUTHORED.arguments, "tags": array(string)}), "accepted": boolean,
         "paused": boolean, "waiting": boolean}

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

_true = where(boolean, bool, "must be true")
_error = common.diagnostic(*names.COMPILER_PHASES, "link")
_LATER_EXPECTATIONS = {
    "errors": nonempty(array(_error)),
    "warnings": array(common.diagnostic(*names.COMPILER_PHASES)),
    "document": where(
        record({}, {"value": AUTHORED.value, "schema": common.document_schema, "error": common.document_error,
                    "rejected": _true}),
        lambda result: result.keys() in ({"value"}, {"value", "schema"}, {"error"}, {"rejected"}),
        "needs one of value, error and rejected"),
    "literal": where(record({}, {"value": AUTHORED.value, "limit": common.literal_limit, "unrecognized": _true}),
                     lambda result: len(result) == 1, "needs one of value, limit and unrecognized"),
    "access": nonempty(record({}, common.access_facts(AUTHORED.value, AUTHORED.entries))),
}


@cache
def expect_block(protocol: Protocol) -> Shape:
    opcodes, counts = array(common.opcode(protocol)), table(common.opcode(protocol), uint)
    return record({"gesBlock": string}, {
        "initialization": record({}, {**_phase(protocol), "pump": one_of("completion", "start")}),
        "steps": table(identifier, record({}, _phase(protocol) | _STEP)),
        "error": _error,
        **protocol.adds(_LATER_EXPECTATIONS),
        "opcodes": where(record({}, {"contains": opcodes, "excludes": opcodes,
                                     "counts": counts, "minimumCounts": counts}),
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
