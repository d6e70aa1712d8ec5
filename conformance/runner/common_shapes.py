"""Shapes that an expectation and the observation it is compared with have in common."""

from . import names
from .shapes import UINT32_MAX, Shape, array, boolean, integer, nullable, one_of, record, string, text, uint, variants
from .shapes import table, where

opcode = one_of(*names.OPCODES, wanted="an opcode name")
opcode_counts = table(opcode, uint)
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


def diagnostic(*phases: str) -> Shape:
    labels = dict.fromkeys(("symbol", "symbolKind", "sourceName", "programName", "handlerName"), nullable(string))
    positions = dict.fromkeys(("line", "column", "endLine", "endColumn"), nullable(integer(1, UINT32_MAX)))
    return record({"phase": one_of(*phases), "code": text}, labels | positions)


def trace(message: Shape, limit: Shape) -> Shape:
    dispatch = {"message": message, "signatureId": string}
    return array(variants("event", {
        "emit": {"message": message, "accepted": boolean},
        "publish": {"message": message, "result": _publish_result},
        "dispatchStarted": dispatch,
        "dispatchCompleted": dispatch,
        "runtimeLimit": {"runtimeLimit": limit},
        "diagnostic": {"diagnostic": diagnostic("runtime")},
    }))
