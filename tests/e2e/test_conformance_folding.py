"""An expression has one value, whether the compiler folds it or the virtual machine computes it."""

import re
import shutil

import pytest

from conformance_support import ADAPTER, CONFORMANCE, OWN_SUITES, TIMEOUT_SECONDS, not_passed, run_corpus
from runner import requests
from runner.adapter import Adapter

OPERANDS = """
    nothing true false 0 1 10 -3 10.25 -0.5 9007199254740993 9223372036854775807 infinity 0% 50% 10m 2.5m 0s 90°
    '' '1' 'ten' #ten :Vector(1,2,3) :Point(1,2,3) [10] [ten:10] :Dice[6,4]
""".split()
BINARY = [f"A {operator} B" for operator in "and or xor -> = <> < > <= >= + - * / div mod rem ^ default in".split()]
BINARY += ["min of A and B", "max of A and B", "clamp A between B and 5", "clamp 5 between A and B"]
UNARY = [f"{prefix} B" for prefix in (
    "-, not, empty, abs, ln, exp, sqrt, cbrt, floor, ceil, truncate, round half even, round half up, round half down, "
    "rad, deg, wrap degree, sin, cos, tan, asin, acos, atan").split(", ")]
UNARY += [f"B {test} :{name}" for test in ("as", "is")
          for name in "Boolean Number Percentage Quantity(m) Quantity(none) Text Tag List Map Dice Vector".split()]
UNARY += ["B is numeric", "B is integer", "B is fractional", "B has value"]


def script(form, left):
    """Emits each result three times: from opaque operands, from literals, and from bindings of literals."""
    def expression(a, b):
        return re.sub(r"\b[AB]\b", lambda name: a if name[0] == "A" else b, form)

    lines = [f"let a be {left}"]
    for index, right in enumerate(OPERANDS):
        ways = [expression(f"dyn({left})", f"dyn({right})"), expression(f"({left})", f"({right})"),
                expression("a", f"b{index}")]
        lines += [f"let b{index} be {right}", "emit Is(" + ", ".join(f"({way})" for way in ways) + ")"]
    return "function dyn(_ value) be value\non initialization {\n" + "\n".join(lines) + "\n}"


def request(form, left):
    return {
        "id": f"folding/left-{OPERANDS.index(left)}", "kind": "scriptApi", "requires": {"core": [], "optional": []},
        "sources": [{"name": "folding.ges", "program": "main", "text": script(form, left)}],
        "compile": {"debugInfo": [], "binaryRoundTrip": False},
        "runtime": {"hostCount": 1, "limits": {}, "random": {"seed": "0"}, "publishSink": "accept", "steps": [],
                    "initializationPump": "completion", "deferredPrograms": [], "nativeHandlers": [],
                    "stepActions": {}},
    }


@pytest.mark.parametrize("form", BINARY + UNARY)
def test_folding_agrees_with_execution_for_every_kind_of_operand(form):
    cases = {left: request(form, left) for left in (OPERANDS if form in BINARY else OPERANDS[:1])}
    response = Adapter([str(ADAPTER)], TIMEOUT_SECONDS).ask(requests.envelope(list(cases.values())))
    disagreements = []
    for left, case in cases.items():
        seen = response["observations"][case["id"]]
        assert seen["status"] == "ok", (left, seen)
        for right, message in zip(OPERANDS, seen["runtime"]["hosts"][0]["initialization"]["local"], strict=True):
            executed, literal, bound = (argument["value"] for argument in message["args"])
            if not executed == literal == bound:
                disagreements.append(f"A = {left}, B = {right}: {executed}, {literal}, {bound}")
    assert not disagreements, "\n".join(disagreements)


def test_own_suites_pass_when_the_compiler_may_fold_constants(tmp_path):
    """The suites hide operands behind `dyn(...)`. Without it, the compiler must reach the same results."""
    shutil.copytree(CONFORMANCE / "fixtures", tmp_path / "fixtures")
    for suite in shutil.copytree(OWN_SUITES, tmp_path / "suites").rglob("*.md"):
        text = suite.read_text(encoding="utf-8")
        # A statement that sends or loops depends on the kind of its operand being unknown, so it keeps the call.
        plain = re.sub(r"(?m)^  emit Is\(.*$", lambda line: line[0].replace("dyn(", "("), text)
        suite.write_text(plain, encoding="utf-8")
    report, explanations = run_corpus(tmp_path / "suites")
    assert not not_passed(report), explanations
