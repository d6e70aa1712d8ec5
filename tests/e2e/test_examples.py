"""The programs in examples/, among them the runtime alone on files that the C# compiler wrote."""

import json
import re
import subprocess

import pytest

from cli_support import GES, HANG_SECONDS
from conformance_support import ROOT, upstream
from runner import corpus, requests

GAME = ROOT / "examples" / "game_loop"


def example(name, *arguments, code=0):
    result = subprocess.run([GES.with_name(f"example-{name}"), *arguments], capture_output=True, encoding="utf-8",
                            timeout=HANG_SECONDS)
    assert result.returncode == code, result.stderr
    return result


def test_minimal_embedding():
    assert example("minimal").stdout == "The attack does 7 damage.\n"


def test_game_loop_plays_to_the_end_through_paused_frames():
    result = example("game-loop")
    assert result.stderr == ""
    assert " 0.50  A wolf appears.\n" in result.stdout, "a timer is due in its own frame"
    assert "An arrow hits the ground." in result.stdout, "a delayed message outlives its unit"
    assert re.search(r"The gate holds\.\n\d+ frames, of which [1-9]\d* used their whole budget\.\n$", result.stdout)
    assert example("game-loop").stdout == result.stdout


def test_game_loop_catalog_is_current():
    assert example("game-loop", "--catalog").stdout == (GAME / "world.catalog").read_text()


@pytest.mark.parametrize("name", ["player", "game-loop"])
def test_the_compiler_is_not_linked(name):
    def has_compiler(example_name):
        binary = GES.with_name(f"example-{example_name}").read_bytes()
        return b"ges_compile" in binary or b"libges-compiler" in binary

    assert has_compiler("minimal") and not has_compiler(name)


def test_player_reports_what_goes_wrong(ges):
    assert "absent.gesb" in example("player", ges / "absent.gesb", code=1).stderr
    assert "decode.invalidMagic" in example("player", ges / ges.write("empty.gesb", ""), code=1).stderr
    program = ges / ges.binary("dice", "on Roll { emit Rolled(result: (from 1 to 1000000)[:sum]) }")
    assert "message.invalidJson" in example("player", program, "{", code=1).stderr
    roll = json.dumps({"version": 1, "message": product_message({"name": "Roll"})})
    assert re.search(r"dice\.ges\(1,\d+\): error runtime.limitReached", example("player", program, roll, code=1).stderr)


def product_value(value):
    """A value of the corpus in the language's JSON form."""
    kind = value["type"].removeprefix(":")
    if kind in ("Number.int64", "Number.binary64"):
        return {"type": "Number", "value": value["value"], "unit": ""}
    if kind == "Boolean":
        return {"type": kind, "value": value["value"] == "true"}
    if kind == "List":
        return {"type": kind, "items": [product_value(item) for item in value["items"]]}
    if kind == "Map":
        return {"type": kind, "entries": product_pairs(value["entries"])}
    return value | {"type": kind}


def product_pairs(pairs):
    return [pair | {"value": product_value(pair["value"])} for pair in pairs]


def product_message(message):
    return {"name": message["name"], "args": product_pairs(message.get("args", [])), "tags": message.get("tags", [])}


def test_the_runtime_alone_runs_upstream_fixtures():
    suites = [path for path in sorted(upstream("suites").rglob("*.md")) if b"binaryFixture" in path.read_bytes()]
    answered = set()
    for case in corpus.load(suites).cases:
        # The player has the default limits; the adapter runs the cases that need others.
        if case.expect.get("binary", {}).get("outcome") != "valid" or case.inputs["runtimeLimits"]:
            continue
        path = upstream("fixtures") / case.inputs["binaryFixture"]["relativePath"]
        if case.expect["binary"].get("requiredCallStackDepth", 0) > 64:
            assert "link.required" in example("player", path, code=1).stderr
            continue
        steps = requests.build(case)["binary"]["runtime"]["steps"] if case.steps else []
        sent = [json.dumps({"version": 1, "message": product_message(step["input"])}) for step in steps]
        seen = [json.loads(line)["message"] for line in example("player", path, *sent).stdout.splitlines()]
        phases = [case.expect.get("initialization", {}), *(case.expect["steps"][step["id"]] for step in steps)]
        assert seen == [product_message(message) for phase in phases for message in phase.get("local", [])], case.id
        if seen:
            answered.add(path.name)
    assert {"valid-runtime.gesb", "valid-nested-call.gesb", "valid-parse-literal.gesb"} <= answered
