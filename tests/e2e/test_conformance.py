"""The implementation against our own suites and upstream's."""

import csv
import json
import lzma
import runpy

import pytest

from conformance_support import AMENDMENTS, CONFORMANCE, OWN_LATER_SUITES, OWN_SUITES, not_passed, run_corpus, runner
from conformance_support import upstream
from runner import amendments, corpus
from runner.protocol import LATER

MAX_DEVIATIONS = 15


@pytest.fixture(scope="module")
def deviations():
    with open(CONFORMANCE / "known-deviations.tsv", encoding="utf-8", newline="") as table:
        header, *rows = csv.reader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
    assert header == ["case", "evidence"]
    assert all(len(row) == 2 and all(row) for row in rows), "every deviation needs its evidence"
    assert len(dict(rows)) == len(rows) <= MAX_DEVIATIONS
    return dict(rows)


@pytest.mark.parametrize("suites, protocol", [(OWN_SUITES, "0.4"), (OWN_LATER_SUITES, "0.6")], ids=["0.4", "0.6"])
def test_own_suites_pass(suites, protocol):
    report, explanations = run_corpus(suites, protocol=protocol)
    assert not not_passed(report), explanations


@pytest.mark.parametrize("part, protocol", [("suites", "0.4"), ("advisory", "0.4"), ("later/suites", "0.6")])
def test_upstream_cases_pass_but_for_the_known_deviations(part, protocol, deviations):
    replaced = ["--replaced-by", upstream("later/suites")] if protocol == "0.4" else []
    report, explanations = run_corpus(upstream(part), "--amendments", AMENDMENTS, *replaced, protocol=protocol)
    listed = deviations.keys() & {case["id"] for case in report["cases"]}
    assert not not_passed(report) - listed, explanations
    assert not listed - not_passed(report), "these pass now; take them off known-deviations.tsv"


def test_every_known_deviation_and_amendment_is_of_an_upstream_case(deviations):
    cases = corpus.load([upstream("suites"), upstream("advisory")]).cases
    cases += corpus.load([upstream("later/suites")], protocol=LATER).cases
    amended = {amendment.case_id for amendment in amendments.load(AMENDMENTS)}
    assert deviations.keys() | amended <= {case.id for case in cases}
    assert not deviations.keys() & amended


def test_requests_are_those_of_the_upstream_runner():
    with lzma.open(upstream("requests.json.xz")) as saved:
        expected = json.load(saved)
    actual = json.loads(runner("requests", "--corpus", upstream("suites")).stdout)
    assert [case["id"] for case in actual["cases"]] == [case["id"] for case in expected["cases"]]
    for ours, theirs in zip(actual["cases"], expected["cases"]):
        assert ours == theirs
    assert actual["requestDigest"] == expected["requestDigest"]


def test_generated_fixtures_are_current():
    generated = runpy.run_path(str(CONFORMANCE / "fixtures" / "generate.py"))["outputs"]()
    for path, content in generated.items():
        assert (CONFORMANCE / path).read_bytes() == content, "run conformance/fixtures/generate.py"
    assert {f"fixtures/{path.name}" for path in CONFORMANCE.glob("fixtures/*.gesb")} <= generated.keys()
