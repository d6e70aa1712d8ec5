"""The runner can fail in protocol 0.6 too, and an amendment replaces one value and no more."""

import json

import pytest

from conformance_support import ADAPTER, not_passed, runner

HEAD = "---\nformatVersion: 1\nsuiteId: demo\nlevel: atomic\n---\n"
SCRIPT = "on Go { emit Out(a: 1, b: 2) }"
STEPS = ("### Steps\n\n| step | receive | pump | budget |\n| --- | --- | --- | --- |\n| go | Go | completion | |\n")


def number(value):
    return {"type": ":Number.int64", "value": str(value)}


def suite(path, kind, expect, source=None, **inputs):
    def block(role, members):
        return f"```yaml\n{json.dumps({'gesBlock': role, **members})}\n```\n"

    path.write_text(HEAD + "## Test: One\n" + block("case", {"id": "one", "kind": kind, **inputs})
                    + (f"```ges\n{source}\n```\n" if source else "") + (STEPS if "steps" in expect else "")
                    + block("expect", expect), encoding="utf-8")
    return path


def sends(a, b):
    arguments = [{"name": "a", "value": number(a)}, {"name": "b", "value": number(b)}]
    return {"steps": {"go": {"local": [{"name": "Out", "args": arguments}]}}}


def run(path, *options, protocol="0.6", adapter_protocol=None):
    return runner("run", "--corpus", path, "--protocol", protocol, *options,
                  "--adapter", ADAPTER, "--protocol", adapter_protocol or protocol)


@pytest.mark.parametrize("ours, theirs", [("0.4", "0.6"), ("0.6", "0.4")])
def test_the_other_protocols_answer_aborts(tmp_path, ours, theirs):
    path = suite(tmp_path / "a.md", "scriptApi", sends(1, 2), SCRIPT)
    assert run(path, protocol=ours).returncode == 0
    assert "invalidObservation" in run(path, protocol=ours, adapter_protocol=theirs).stderr


@pytest.mark.parametrize("protocol, limit", [("0.4", "maxQueuedMessages"), ("0.6", "maxQueuedMessagesPerRun")])
def test_the_other_protocols_limit_aborts(tmp_path, protocol, limit):
    path = suite(tmp_path / "a.md", "scriptApi", sends(1, 2), SCRIPT, runtimeLimits={limit: 5})
    assert "unknownField" in run(path, protocol=protocol).stderr


def test_a_value_that_the_first_protocol_cannot_spell_is_one_mismatch(tmp_path):
    path = suite(tmp_path / "a.md", "scriptApi", sends(1, 2), SCRIPT.replace("2", "2Hz"))
    result = run(path, protocol="0.4")
    assert result.returncode == 1 and '"2Hz"' in result.stdout


SYNTAX = {"phase": "parse", "code": "parse.syntax"}
TIMER = {"name": "'a'", "deadline": "1", "period": "0", "message": "Go", "program": "main", "publish": False}
DOCUMENT = {"type": ":Map", "entries": [{"key": "a", "value": number(1)}]}
CASES = {
    "errors": ("compileError", {"source": "on {"}, {"errors": [SYNTAX]}, {"errors": [SYNTAX, SYNTAX]}),
    "warnings": ("bytecode", {"source": SCRIPT}, {"opcodes": {"excludes": ["Sin"]}, "warnings": []},
                 {"opcodes": {"excludes": ["Sin"]}, "warnings": [SYNTAX]}),
    "timers": ("scriptApi", {"source": "on Go {}"}, {"steps": {"go": {"pendingTimers": []}}},
               {"steps": {"go": {"pendingTimers": [TIMER]}}}),
    "literal": ("valueApi", {"valueApi": {"literal": {"text": {"repeat": "1", "count": 2}, "mode": "strict"}}},
                {"literal": {"value": number(11)}}, {"literal": {"unrecognized": True}}),
    "access": ("valueApi", {"valueApi": {"access": {"external": "counting", "materialize": 2}}},
               {"access": {"externalFieldReads": 2}}, {"access": {"externalFieldReads": 1}}),
    "document": ("documentApi", {"documentApi": {"text": "a: 1", "print": True}}, {"document": {"value": DOCUMENT}},
                 {"document": {"value": DOCUMENT, "schema": {"kind": "type", "name": "A"}}}),
}


@pytest.mark.parametrize("kind, inputs, right, wrong", CASES.values(), ids=CASES)
def test_each_new_expectation_can_fail(tmp_path, kind, inputs, right, wrong):
    results = [run(suite(tmp_path / "a.md", kind, expect, **inputs)) for expect in (right, wrong)]
    assert [result.returncode for result in results] == [0, 1], [result.stderr for result in results]


@pytest.mark.parametrize("written, label, status, said", [
    ((9, 2), "a", 0, "1 passed"), ((9, 2), "0", 0, "1 passed"), ((9, 9), "a", 1, "Out.b"),
    ((1, 2), "a", 1, "staleAmendment"), ((9, 2), "c", 2, "unknownReference")])
def test_an_amendment_replaces_one_value(tmp_path, written, label, status, said):
    table = tmp_path / "amendments.tsv"
    table.write_text("case\tpath\tvalue\tevidence\n"
                     f"demo/one\t/steps/go/local/0/args/{label}/value\t{json.dumps(number(1))}\tThe changelog.\n")
    result = run(suite(tmp_path / "a.md", "scriptApi", sends(*written), SCRIPT), "--amendments", table, protocol="0.4")
    assert result.returncode == status and said in result.stderr


def test_a_later_case_replaces_an_older_one(tmp_path):
    older = suite(tmp_path / "a.md", "scriptApi", sends(9, 9), SCRIPT)
    older.write_text(older.read_text() + older.read_text().removeprefix(HEAD).replace('"one"', '"two"'))
    later = suite(tmp_path / "b.md", "scriptApi", sends(1, 2), SCRIPT)
    assert not_passed(json.loads(run(older, "--replaced-by", later, protocol="0.4").stdout)) == {"demo/two"}
