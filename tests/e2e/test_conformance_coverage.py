"""Our own suites exercise every opcode, selector, limit and diagnostic code, so they can stand in for upstream's.

test_conformance.py shows that the cases pass; this shows what they contain.
"""

import re

import pytest

from conformance_support import ADAPTER, OWN_LATER_SUITES, OWN_SUITES, ROOT, TIMEOUT_SECONDS
from runner import corpus, names, requests
from runner.adapter import Adapter
from runner.protocol import LATER

# Each form of selector in the grammar. `N` stands for the name of a binding.
SELECTORS = """
    any N where, all N where, count], count N where, first], first N where, last], last N where, single],
    single N where, filter N where, select N =>, sum], sum N =>, average], average N =>, min N =>, max N =>,
    highest N =>, lowest N =>, map N by, contains, contains any, contains all, distinct], distinct by N =>,
    group by N =>, sort ascending, sort descending, order by N =>, fold N be, reduce N, foreach N =>, split on ',
    split on whitespace, keys], values], entries], term, shuffle], reverse], draw, choose 2], choose 1 at random,
    choose 1 N where, choose 1 weighted by, take first, take last, take highest, take lowest, drop first, drop last,
    drop highest, drop lowest, has pair], has pair of, has three of a kind, has full house, has straight, has [,
    take three of a kind, take full house, cartesian, lockstep, zip, union, intersect, difference
"""
FIXED_LIMITS = ["MaxLiteralInputScalars", "MaxLiteralDepth", "MaxLiteralItems"]
LIMITS_CHECKED_AT_LOAD = {"MaxRegisterValues": "link.requiredRegisterCountExceeded",
                          "MaxCallDepth": "link.requiredCallStackDepthExceeded"}

# The codes that no conformance case can bring about, by reason.
BEYOND_THE_PROTOCOL = {
    "only a defect in an implementation causes them": """
        compile.invalidResourceMetadata compile.invariantViolation runtime.vmStateConflict runtime.preparationFailed
        runtime.unhandledFailure""",
    "a program that would cause them does not pass validation": """
        link.cyclicCallGraph runtime.instructionPointerOutOfRange runtime.illegalOpcode runtime.invalidSeriesKind
        runtime.invalidRecordConstructor runtime.invalidExtensionBinding runtime.invalidMessageShape""",
    "no source causes them, and a case can expect a link error only of source": """
        link.invalidProgram link.invalidExtensionReference""",
    "the protocol reports a start's state, not its diagnostic": "runtime.initializationLimitReached",
    "the protocol has no native code": "link.mismatchedNativeCode",
    "they need a fixture of tens of megabytes": "FileTooLarge ReaderLimitExceeded",
}


@pytest.fixture(scope="module")
def cases():
    return corpus.load([OWN_SUITES]).cases + corpus.load([OWN_LATER_SUITES], protocol=LATER).cases


@pytest.fixture(scope="module")
def scripts(cases):
    """The cases that compile a script and run it."""
    return [case for case in cases if case.kind == "scriptApi" and case.sources]


def values_of(key, tree):
    """Every string under `key`, at any depth."""
    if isinstance(tree, dict):
        if isinstance(tree.get(key), str):
            yield tree[key]
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from values_of(key, branch)


@pytest.fixture(scope="module")
def expected_codes(cases):
    trees = [[case.expect, case.action_lists] for case in cases]
    return {code for key in ("code", "errorCode", "error") for code in values_of(key, trees)}


def test_every_opcode_is_in_a_script_that_runs(scripts):
    # Only a scenario is compiled with the external types, so a script that needs them is looked at apart.
    plain = [case for case in scripts if len(case.program_ids) == 1
             and "external-types" not in case.inputs["requires"]["core"]]
    asked = [{key: value for key, value in requests.build(case).items() if key != "runtime"} | {"kind": "bytecode"}
             for case in plain]
    observations = Adapter([str(ADAPTER)], TIMEOUT_SECONDS).ask(requests.envelope(asked))["observations"]
    used = {name for seen in observations.values() for name, count in seen["opcodes"].items() if count}
    assert {*names.OPCODES, *names.LATER_OPCODES} - used == {"CreateExternalType"}
    assert any(":Aim(" in source["text"] for case in scripts for source in case.sources)


def test_every_selector_is_in_a_script_that_runs(scripts):
    text = "\n".join(source["text"] for case in scripts for source in case.sources)
    forms = [form.strip() for form in SELECTORS.split(",")]
    assert [form for form in forms if not re.search(r"[\[ ]:" + re.escape(form).replace("N", r"\w+"), text)] == []


def test_every_limit_is_reached(cases, expected_codes):
    reached = {limit["name"] for case in cases for step in case.expect.get("steps", {}).values()
               for limit in step.get("runtimeLimits", {}).get("include", [])}
    reached |= {limit for limit, code in LIMITS_CHECKED_AT_LOAD.items() if code in expected_codes}
    spelled = {name[0].lower() + name[1:] for name in reached - set(FIXED_LIMITS)}
    assert {names.RENAMED_LIMITS.get(name, name) for name in spelled} == set(LATER.limits)
    assert reached >= set(FIXED_LIMITS)


def test_every_diagnostic_code_is_expected_somewhere(expected_codes):
    header = (ROOT / "include" / "ges" / "diagnostic.h").read_text(encoding="utf-8")
    specified, _ = header.split("// The codes that this implementation adds.")
    codes = set(re.findall(r'#define GES_CODE_\w+\s+"([\w.]+)"', specified))
    codes |= {*names.READ_ERRORS, *names.VALIDATION_ERRORS}
    assert codes - expected_codes == {code for group in BEYOND_THE_PROTOCOL.values() for code in group.split()}
