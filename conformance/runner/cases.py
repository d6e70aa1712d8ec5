"""Turns a test section into a Case: defaults inherited, references resolved, the rules of its kind enforced."""

from dataclasses import dataclass
from pathlib import Path

from . import authored
from .errors import Abort
from .markdown import Section
from .protocol import Protocol
from .shapes import Object, all_distinct, require
from .yaml_subset import load_mapping

_SCENARIO_INPUTS = {"random", "publishSink", "hostCount", "deferredPrograms", "nativeHandlers", "stepActions"}
_SCENARIO_EXPECTATIONS = {"initialization", "steps"}
_SCENARIO_KINDS = ("scriptApi", "performance", "programBinary")
_SOURCELESS_KINDS = ("messageApi", "valueApi", "externalTypeApi", "documentApi")
# For each kind, the input and the expectation that it must have and that no other kind may have.
_OWN_INPUT = {"messageApi": "messageApi", "valueApi": "valueApi", "externalTypeApi": "externalTypeApi",
              "programBinary": "binaryFixture", "performance": "performance", "documentApi": "documentApi"}
_OWN_EXPECTATION = {"compileError": "error", "loadError": "error", "bytecode": "opcodes", "compileMetadata": "metadata",
                    "messageApi": "message", "valueApi": "value", "externalTypeApi": "externalType",
                    "programBinary": "binary", "performance": "performance", "documentApi": "document"}
_OWN_EXPECTATIONS = [*dict.fromkeys(_OWN_EXPECTATION.values()), "errors", "literal", "access"]


@dataclass
class Case:
    suite_id: str
    title: str
    path: Path
    line: int
    inputs: Object  # the case block over the suite's defaults
    expect: Object
    sources: list[Object]
    steps: list[Object]
    dump: str | None
    protocol: Protocol

    @property
    def id(self) -> str:
        return f"{self.suite_id}/{self.inputs['id']}"

    @property
    def kind(self) -> str:
        return str(self.inputs["kind"])

    @property
    def has_scenario(self) -> bool:
        return self.kind in ("scriptApi", "performance") or bool(self.steps)

    @property
    def own_expectation(self) -> str | None:
        """The key of the expect block that this kind of case, in the form that it has, is judged by."""
        key = _OWN_EXPECTATION.get(self.kind)
        if key == "error" and "errors" in self.expect:
            return "errors"
        return next((form for form in ("literal", "access") if form in self.inputs.get("valueApi", {})), key)

    @property
    def max_ulps(self) -> int | None:
        ulps: int | None = self.inputs["comparison"].get("binary64", {}).get("maxUlps")
        return ulps

    @property
    def program_ids(self) -> set[str]:
        return {"main"} if self.kind == "programBinary" else {source["program"] for source in self.sources}

    @property
    def action_lists(self) -> dict[str, list[Object]]:
        """The nonempty action lists, by the origin under which an adapter logs them."""
        lists = {f"step/{step}": actions for step, actions in self.inputs.get("stepActions", {}).items()}
        lists |= {f"native/{handler['id']}": handler["actions"] for handler in self.inputs["nativeHandlers"]}
        return {origin: actions for origin, actions in lists.items() if actions}


def _read_blocks(section: Section, protocol: Protocol) -> tuple[Object, Object]:
    shapes = {"case": authored.case_block(protocol), "expect": authored.expect_block(protocol)}
    blocks: dict[str, Object] = {}
    for block in section.blocks["yaml"]:
        try:
            content = load_mapping(block.text)
            role = content.get("gesBlock")
            require(role in ("case", "expect"), "gesBlock must be case or expect")
            require(role not in blocks, f"a second {role} block", "invalidCardinality")
            blocks[str(role)] = shapes[str(role)](content)
        except Abort as error:
            raise error.at(line=block.line)
    require("case" in blocks, "a test needs a case block", "invalidCardinality")
    return blocks["case"], blocks.get("expect", {})


def _inherit(suite: Object, own: Object) -> Object:
    def joined(key: str, first: Object, second: Object) -> list[str]:
        return list(dict.fromkeys(first.get(key, []) + second.get(key, [])))

    inputs = {key: suite[key] for key in ("kind", "level") if key in suite} | own
    for key in ("kind", "level"):
        require(key in inputs, f"neither the case nor its suite gives {key}", "missingField")
    inputs |= {key: suite.get(key, {}) | own.get(key, {}) for key in ("compile", "runtimeLimits", "comparison")}
    inputs |= {key: joined(key, suite, own) for key in ("categories", "tags")}
    inputs["requires"] = {key: joined(key, suite.get("requires", {}), own.get("requires", {}))
                          for key in ("core", "optional")}
    inputs["nativeHandlers"] = [{"id": f"native-{position:04}"} | handler
                                for position, handler in enumerate(own.get("nativeHandlers", []), 1)]
    return inputs


def _sources(section: Section, suite_id: str, inputs: Object) -> list[Object]:
    fences = section.blocks["ges"]
    default = [{"name": f"{suite_id}.{inputs['id']}.ges", "program": "main"}] if fences else []
    descriptors = inputs.get("sources", default)
    require(len(descriptors) == len(fences), "sources needs one entry for each ges fence", "invalidCardinality")
    return [descriptor | {"text": fence.text} for descriptor, fence in zip(descriptors, fences)]


def _check_fields_of_kind(case: Case) -> None:
    for own, keys, present in ((_OWN_INPUT.get(case.kind), list(_OWN_INPUT.values()), case.inputs),
                               (case.own_expectation, _OWN_EXPECTATIONS, case.expect)):
        for key in keys:
            if own == key:
                require(key in present, f"a {case.kind} case needs {key}", "missingField")
            else:
                require(key not in present, f"a {case.kind} case cannot have {key}", "unknownField")
    require(not case.steps or case.kind in _SCENARIO_KINDS, f"a {case.kind} case has no steps", "invalidCardinality")
    if not case.has_scenario:
        strays = {key for key in _SCENARIO_INPUTS if case.inputs.get(key)} | _SCENARIO_EXPECTATIONS & case.expect.keys()
        require(not strays, f"{', '.join(sorted(strays))}: only for a case that runs a host", "unknownField")
    require(case.kind == "loadError" or case.inputs.get("externalTypeRegistry", "environment") == "environment",
            "only a loadError case can replace the external type registry")
    require("warnings" not in case.expect or case.kind in ("bytecode", "compileMetadata"),
            f"a {case.kind} case cannot have warnings", "unknownField")
    for error in [case.expect["error"]] if "error" in case.expect else case.expect.get("errors", []):
        require((error["phase"] == "link") == (case.kind == "loadError"), "the phase must fit the kind")


def _check_cardinality(case: Case) -> None:
    def demand(condition: object, message: str) -> None:
        require(condition, f"a {case.kind} case {message}", "invalidCardinality")

    is_valid_binary = case.expect.get("binary", {}).get("outcome") == "valid"
    if case.kind == "bytecodeSnapshot":
        demand(case.dump is not None and not case.expect, "has a gesa block and no expect block")
    else:
        demand(case.dump is None or is_valid_binary, "cannot have a gesa block")
    if case.kind in _SOURCELESS_KINDS:
        demand(not case.sources, "has no source")
    elif case.kind == "programBinary":
        demand(is_valid_binary or not case.steps, "that expects an error has no steps")
        demand(case.sources or not case.inputs["binaryFixture"]["compareCompiledRuntime"], "needs source to compare")
        demand(not case.inputs["compile"].get("binaryRoundTrip"), "is binary already")
    else:
        demand(case.sources or case.inputs["nativeHandlers"], "needs source")
    if case.kind in ("scriptApi", "performance"):
        demand(case.steps or (case.kind == "scriptApi" and "initialization" in case.expect), "needs steps")
    else:
        demand(len({source["program"] for source in case.sources}) <= 1, "has one program")


def _check_references(case: Case) -> None:
    def known(used: object, declared: set[str], what: str) -> None:
        require(used in declared, f"{used!r} is not {what}", "unknownReference")

    steps = [step["id"] for step in case.steps]
    handlers = [handler["id"] for handler in case.inputs["nativeHandlers"]]
    require(all_distinct(steps) and all_distinct(handlers), "step ids and handler ids must be unique", "duplicateId")
    for step in [*case.expect.get("steps", {}), *case.inputs.get("stepActions", {})]:
        known(step, set(steps), "a step")
    deferred = case.inputs.get("deferredPrograms", [])
    phases = [case.expect.get("initialization", {}), *case.expect.get("steps", {}).values()]
    for program in deferred + [program for phase in phases for program in phase.get("programStarts", {})]:
        known(program, case.program_ids, "a program")
    targets = {"loadProgram": set(deferred), "detachProgram": case.program_ids,
               "subscribeHandler": set(handlers), "unsubscribeHandler": set(handlers)}
    for actions in case.action_lists.values():
        for action in actions:
            if action["operation"] in targets:
                known(action["target"], targets[action["operation"]], f"a target for {action['operation']}")


def _check_message_api(api: Object, expected: Object) -> None:
    require(("compareConformanceMessage" in api) == ("conformanceEquals" in expected),
            "compareConformanceMessage and conformanceEquals go together")
    require(type(api["message"]["args"]) is list or expected.get("error") == "invalidArgumentsShape",
            "args may be a mapping only to expect invalidArgumentsShape")


def read_case(section: Section, suite: Object, path: Path, protocol: Protocol) -> Case:
    try:
        own, expect = _read_blocks(section, protocol)
        inputs = _inherit(suite, own)
        dumps = section.blocks["gesa"]
        require(len(dumps) <= 1, "a test has at most one gesa block", "invalidCardinality")
        case = Case(suite["suiteId"], section.title, path, section.line, inputs, expect,
                    _sources(section, suite["suiteId"], inputs),
                    [authored.step_row(cells) for cells in section.steps or []], dumps[0].text if dumps else None,
                    protocol)
        _check_fields_of_kind(case)
        _check_cardinality(case)
        _check_references(case)
        if case.kind == "messageApi":
            _check_message_api(inputs["messageApi"], expect["message"])
        return case
    except Abort as error:
        raise error.at(line=section.line)
