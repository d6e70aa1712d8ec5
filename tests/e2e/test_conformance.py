"""The implementation against our own suites and upstream's."""

import csv
import json
import lzma
import runpy

import pytest

from conformance_support import CONFORMANCE, OWN_SUITES, not_passed, run_corpus, runner, upstream

MAX_DEVIATIONS = 15


@pytest.fixture(scope="module")
def deviations():
    with open(CONFORMANCE / "known-deviations.tsv", encoding="utf-8", newline="") as table:
        header, *rows = csv.reader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
    assert header == ["case", "evidence"]
    assert all(len(row) == 2 and all(row) for row in rows), "every deviation needs its evidence"
    assert len(dict(rows)) == len(rows) <= MAX_DEVIATIONS
    return dict(rows)


def test_own_suites_pass():
    report, explanations = run_corpus(OWN_SUITES)
    assert not not_passed(report), explanations


@pytest.mark.parametrize("part", ["suites", "advisory"])
def test_upstream_cases_pass_but_for_the_known_deviations(part, deviations):
    report, explanations = run_corpus(upstream(part))
    listed = deviations.keys() & {case["id"] for case in report["cases"]}
    assert not not_passed(report) - listed, explanations
    assert not listed - not_passed(report), "these pass now; take them off known-deviations.tsv"


def test_every_known_deviation_is_an_upstream_case(deviations):
    listing = json.loads(runner("list", "--corpus", upstream("suites"), "--corpus", upstream("advisory")).stdout)
    assert deviations.keys() <= {case["id"] for case in listing["cases"]}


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
