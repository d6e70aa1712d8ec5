"""Shapes that an expectation and the observation it is compared with have in common."""

from . import names
from .numbers import duration
from .protocol import Protocol
from .shapes import UINT32_MAX, Json, Shape, array, boolean, identifier, integer, matching, nullable, one_of, positive
from .shapes import record, string, text, uint, variants, where

start_state = one_of(*names.START_STATES)
metric_unit = one_of(*names.METRIC_UNITS)

RESOURCES = {"requiredRegisterCount": uint, "requiredCallStackDepth": uint}
MESSAGE_DEFINITION = {"count": uint, "signatureIds": array(string)}
BINARY_ERROR_PLACE = ("byteOffset", "sectionType", "entryIndex")
VALUE_FLAGS = dict.fromkeys(("isNumeric", "hasValue", "isNothing", "hasUnit", "asBoolean"), boolean)
MESSAGE_FACTS = {"name": string, "signatureId": string, "messageSignatureId": string, "matches": boolean,
                 "argumentCount": uint}
# The results that each optional input of a messageApi case adds.
MESSAGE_EXTRAS: dict[str, dict[str, Shape]] = {
    "compareSignature": {"signatureEquals": boolean, "signatureHashEquals": boolean},
    "compareMessage": {"messageEquals": boolean, "messageHashEquals": boolean},
    "compareHandler": {"handlerEquals": boolean, "handlerHashEquals": boolean},
    "createArguments": {"createdMessageSignatureId": string},
}

_publish_result = where(
    record(dict.fromkeys(("localAccepted", "outboundAttempted", "outboundAccepted", "anyAccepted"), boolean)),
    lambda result: (result["anyAccepted"] == (result["localAccepted"] or result["outboundAccepted"])
                    and result["outboundAttempted"] >= result["outboundAccepted"]),
    "the four flags contradict each other")

_timer_name = matching(r"'([^']|'')+'", "a name in single quotes")
_send_id = where(duration, int, "must not be 0")
pending_timers = array(record({"name": _timer_name, "deadline": duration, "period": duration, "message": text,
                               "program": identifier, "publish": boolean}))

literal_limit = record({"name": one_of(*names.LITERAL_LIMITS), "limit": uint})
document_schema = nullable(record({"kind": one_of("type", "file"), "name": string}))
document_error = where(
    record({"code": one_of(*names.DOCUMENT_ERRORS), "line": positive, "column": positive},
           {"limitName": one_of(*names.LITERAL_LIMITS), "limit": uint}),
    lambda error: (error["code"] == "limitExceeded") == ("limitName" in error) == ("limit" in error),
    "limitName and limit go with limitExceeded")


def opcode(protocol: Protocol) -> Shape:
    return one_of(*protocol.opcodes, wanted="an opcode name")


def diagnostic(*phases: str) -> Shape:
    labels = dict.fromkeys(("symbol", "symbolKind", "sourceName", "programName", "handlerName"), nullable(string))
    positions = dict.fromkeys(("line", "column", "endLine", "endColumn"), nullable(integer(1, UINT32_MAX)))
    return record({"phase": one_of(*phases), "code": text}, labels | positions)


def trace(protocol: Protocol, message: Shape, limit: Shape) -> Shape:
    send = {"message": message, **protocol.adds({"id": duration})}
    dispatch = {"message": message, "signatureId": string, **protocol.adds({"id": _send_id})}
    scheduled = {"message": message, "id": _send_id, "deadline": duration, "publish": boolean}
    events: dict[str, dict[str, Shape]] = {
        "emit": {**send, "accepted": boolean},
        "publish": {**send, "result": _publish_result},
        "dispatchStarted": dispatch,
        "dispatchCompleted": dispatch,
        "runtimeLimit": {"runtimeLimit": limit},
        "diagnostic": {"diagnostic": diagnostic("runtime")},
        **protocol.adds({"scheduled": scheduled, "discarded": {"id": _send_id}, "reset": {}}),
    }
    plain = variants("event", events)
    named = variants("event", protocol.adds({"scheduled": {**scheduled, "name": _timer_name, "period": duration}}))
    return array(lambda event: (named if type(event) is dict and "name" in event else plain)(event))


def access_facts(value: Shape, entries: Shape) -> dict[str, Shape]:
    """What reading the members of a value gives."""
    def or_failure(shape: Shape) -> Shape:
        def check(result: Json) -> Json:
            failed = type(result) is dict and "failure" in result
            return (record({"failure": text}) if failed else nullable(shape))(result)
        return check

    return {"length": uint, "members": array(value), "asMapPresent": boolean, "traversal": nullable(entries),
            "readFields": array(or_failure(value)), "materialized": array(or_failure(entries)),
            "json": or_failure(string), "messageJson": or_failure(string), "normalized": nullable(value),
            "hostObject": boolean, "externalFieldReads": uint}
