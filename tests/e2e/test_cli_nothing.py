"""`--trace-nothing`."""

import re

import pytest

HELPERS = """function armor(_ unit) be unit.armour
function twice(_ n) be n * 2
record :Box2 as { size: :Number }
on Pass(value) { emit Out(value: value) }
on Use(value) { emit Out(value: value + 1) }
"""


def trace(ges, body, *options):
    """The source under each warning's carets."""
    ges.write("a.ges", f"{HELPERS}on Main(args) {{\nlet unit be [hp: args[:count] + 3]\n{body}\n}}\n")
    result = ges("run", "-q", "a.ges", *options)
    found = re.findall(r"warning cli.nothingSent: .*\n(.*)\n(.*)\n", result.stderr)
    return [line[marks.index("^"):len(marks)] for line, marks in found], result.stderr


@pytest.mark.parametrize("body, origins", [
    ("let a be unit.health; let b be a * 2 + 1; emit Out(value: b)", ["unit.health"]),
    ("emit Out(value: twice(armor(unit)) + 1)", ["unit.armour"]),
    ("emit Out(value: unit.hp + 2m)", ["unit.hp + 2m"]),
    ("emit Out(value: 3m + 1s)", ["3m + 1s"]),
    ("emit after 1ms Out(a: unit.x, b: 1, c: unit.y)", ["unit.x", "unit.y"]),
    ("publish Out(value: [1, [hp: unit.x]])", ["unit.x"]),
    ("let m be Out(value: unit.x); emit m", ["unit.x"]),
    ("let m be [hp: unit.x]; emit Out(value: m.hp)", ["unit.x"]),
    ("let m be [hp: unit.x]; emit Out(value: m.other)", ["m.other"]),
    ("for hp in [unit][:select u => u.x] emit Out(value: hp)", ["u.x"]),
    ("emit Out(value: :Box2(size: unit.x).size)", ["unit.x"]),
    ("for n from 1 to 50 emit Out(value: unit.x)", ["unit.x"]),
    ("emit Pass(value: unit.x)", ["unit.x"]),
    ("emit Use(value: nothing)", ["value + 1"]),
    ("emit Pass(value: nothing)", []),
    ("emit Out(value: unit.x default 1)", []),
    ("let m be [a: unit.x, b: 2]; emit Out(value: m.b)", []),
    ("if unit.x > 1 { emit Out(value: 1) }", []),
])
def test_a_nothing_is_traced_to_where_it_arose(ges, body, origins):
    assert trace(ges, body, "--trace-nothing")[0] == origins


def test_the_warning_names_the_argument_and_the_send(ges):
    body = "let a be unit.x\nemit Out(hp: 1, value: a)"
    lines = trace(ges, body, "--trace-nothing")[1].splitlines()
    assert lines[0] == ("a.ges(8,10): warning cli.nothingSent: "
                        "This gives nothing, which reaches 'value' of Out(hp,value).")
    assert lines[-1] == "  note: it is sent at a.ges(9,1)"
    assert trace(ges, body)[1] == ""


def test_a_test_traces_the_game(ges):
    ges.write("a.test.ges", "on TestIt { emit Go(unit: [hp: 1]); :expect.sent(Out(hp: 1)) }")
    result = ges("test", ges.write("a.ges", "on Go(unit) { emit Out(hp: unit.hq) }"), "--trace-nothing", code=1)
    assert result.stderr.startswith("a.ges(1,28): warning cli.nothingSent: ")
