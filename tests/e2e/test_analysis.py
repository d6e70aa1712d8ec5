"""Warnings: the mistakes that they catch, the correct programs that they leave alone, and how they are reported."""

import csv
import json
import re
import shutil
import subprocess

import pytest

from cli_support import shared
from conformance_support import ROOT

GAME = ROOT / "tests/analysis"


def read_table(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def diagnostics(ges, *arguments, code=0):
    result = ges("check", "-q", "--diagnostics", "json", *arguments, code=code)
    return [json.loads(line) for line in result.stderr.splitlines()]


def on_changed_line(found, name, before, after):
    pairs = zip(before.split("\n"), after.split("\n"))
    line = max(number for number, (old, new) in enumerate(pairs, 1) if old != new)
    return [each for each in found if each["location"]["sourceName"] == name and each["location"]["line"] == line]


def check_dungeon(ges, program):
    return diagnostics(ges, "--catalog", "dungeon.catalog", f"{program}/*.ges", "--with", "arena/*.ges", "--with",
                       "shop/*.ges")


@pytest.fixture
def dungeon(ges):
    shutil.copytree(GAME, ges.path, dirs_exist_ok=True)
    return ges


def test_the_dungeon_is_correct(dungeon):
    assert check_dungeon(dungeon, "arena") == check_dungeon(dungeon, "shop") == []
    (dungeon / "bare.catalog").write_text(re.sub("(event|command) .*", "", (GAME / "dungeon.catalog").read_text()))
    assert diagnostics(dungeon, "--catalog", "bare.catalog", "arena/*.ges") == []


def test_a_program_alone_misses_the_others(dungeon):
    assert [each["code"] for program in ("arena", "shop")
            for each in diagnostics(dungeon, "--catalog", "dungeon.catalog", f"{program}/*.ges")] == [
        "analysis.unhandledMessage", "analysis.unreachedHandler"]


@pytest.mark.parametrize("row", read_table(GAME / "mistakes.tsv"), ids=lambda row: row["mistaken"])
def test_a_mistake_in_the_dungeon_is_found_on_its_line(dungeon, row):
    before = (dungeon / row["file"]).read_text()
    after = before.replace(row["correct"], row["mistaken"], 1)
    dungeon.write(row["file"], after)
    found = check_dungeon(dungeon, row["file"].split("/")[0])
    assert (f"analysis.{row['code']}", row["suggestion"]) in [
        (each["code"], each.get("suggestion") if row["suggestion"] else None)
        for each in on_changed_line(found, row["file"], before, after)]
    assert len(found) <= 3


def test_the_tower_defence(ges):
    game = shared("tower-defence")
    shutil.copytree(game / "scripts", ges.path, dirs_exist_ok=True)
    for catalog in ("typed.catalog", "td.catalog"):
        assert diagnostics(ges, "--catalog", game / catalog, "*.ges") == []
        assert diagnostics(ges, "--catalog", game / catalog, game / "mods/frost/frost.ges") == []
    assert diagnostics(ges, "*.ges") == []
    for row in read_table(game / "mistakes.tsv"):
        name = row["script"]
        before = (ges / name).read_text()
        after = subprocess.run(["sed", row["sed command"]], input=before, capture_output=True, text=True).stdout
        ges.write(name, after)
        found = diagnostics(ges, "--catalog", game / "typed.catalog", "*.ges", code=None)
        assert on_changed_line(found, name, before, after), row
        ges.write(name, before)


def test_our_own_scripts_get_no_warning(ges):
    scripts = [*ROOT.glob("bench/**/*.ges"), *ROOT.glob("examples/**/*.ges")]
    assert len(scripts) > 20
    for script in scripts:
        catalogs = [word for path in script.parent.glob("*.catalog") for word in ("--catalog", path)]
        found = diagnostics(ges, *catalogs, script, code=None)
        assert [each for each in found if each["phase"] == "analysis"] == [], script


@pytest.mark.parametrize("source", [
    # The engine may be the other side of any of these.
    "on Damaged(unit) { emit Damage(unit: unit) }",
    "on Wave1 { emit Wave2() }",
    "on EndGame(players) {}\non Round { emit EndGame() }",
    "on Hit(unit) matching #fire without #wet { emit Burn(unit: unit) with #wire }",
    "on Tick(unit) { emit after 1s Tick(unit: [hp: 1]); emit Out(unit.armor) }",
    "on Go { emit Hit(kind: #fire) }\non Hit(kind) { if kind = #ice emit Out(1) }",
    "on Go(x) { if x is :Drive emit Out(x as :Engine) }",
    # One body serves several kinds.
    "function size(_ x) be x[:count] when x is :List otherwise x * 2\non Go { emit Out(size([1])) }",
    "function hp(_ u) be u.hp when #hp in u otherwise 0\non Go { emit Out(hp([id: 1])) }",
    "predicate named(_ x) be x is :Map\nfunction f(_ x) be x.name when x is named otherwise x\n"
    "on Go { emit Out(f(1)) }",
    "function f(_ v) be v.damage when v.kind = #hit otherwise v.reason\n"
    "on Go { emit Out(f([kind: #hit, damage: 1]), f([kind: #miss, reason: 'far'])) }",
    "function colour(_ k) be 1 when k = #red, 2 when k = #green otherwise 3\non Go { emit Out(colour(#red)) }",
    "on Go { emit P([a: 1]) with #one; emit P(2m) with #two }\n"
    "on P(_ v) matching #one { emit Out(v.a) }\non P(_ v) matching #two { emit Out(v + 1m) }",
    # The script can do without the value.
    "function f(_ o) be o.speed default 1\non Go { emit Out(f([hp: 1])) }",
    "on Go { let o be [hp: 1]; let s be o.speed; if s has value emit Out(s) }",
    "on Go { for row in [[a: 1], [a: 2, b: 3]] emit Out(row.b) }",
    # What is known grows on the way.
    "on Go(xs) { emit Out(xs[:fold m be [:], x => m | [last: x, before: m.last]].before) }",
    "on Go(xs) { emit Out(xs[:fold best be nothing, x => x when best is nothing otherwise best + 1m]) }",
    "on Go { emit Step(seen: [], n: 0) }\non Step(seen, n) { if not (n in seen) emit Step(seen: seen + n, n: n) }",
    "on Go { emit Out([1m, 2m][:sum] + 1m, [1m][:sum] > 0m, 2m ^ 2 + 1m^2, 10 + 5% > 3, true + 1) }",
    "on Go(n) { if n mod 2 emit Go(n: 1) }",
    "on Go(id) { emit after 1s named ('fuse' + id) Boom(); cancel #fuse1 }",
    "function shout(_ x) be emit Out(x)\non Go(xs) { shout(1); xs[:foreach x => shout(x)]; :log.write(1) }",
    "on Go(w) { emit Out(#blow); if w = #bow emit Out(#bow) }",
    "on Go(c) matching #first { emit Go(c: c) }",
])
def test_a_correct_program_gets_no_warning(ges, source):
    assert diagnostics(ges, ges.write("a.ges", source)) == []


@pytest.mark.parametrize("source, code, line", [
    ("on Go { emit Imapct(at: 1) }\n\non Impact(at) {}", "unhandledMessage", 1),
    ("on Go {\nemit Hit(b: 1, a: 2) }\non Hit(a, b) {}", "wrongLabels", 2),
    ("on Go { emit Hit() with #critical }\non Hit matching #critcal {}", "unknownTag", 2),
    ("on Go { emit Hit(unit: [armor: 1]) }\non Hit(unit) { emit Out(unit.amror) }", "unknownField", 2),
    ("on Go(x as :Nubmer) {}", "unknownType", 1),
    ("on Go(x) { if x is :String emit Out(x) }", "unknownType", 1),
    ("on Go(x) { if x = nothing emit Out(x) }", "constantComparison", 1),
    ("on Go { emit Out(2m is between 1 and 3) }", "constantComparison", 1),
    ("on Go { emit Out('a' in [#a, #b]) }", "constantComparison", 1),
    ("on Go { emit Out([[team: #red]][:has [taem: #red]]) }", "unknownField", 1),
    ("on Go { emit Out([1m][:fold sum be 0, x => sum + x]) }", "alwaysNothing", 1),
    ("on Go { emit Out(:Point(1m, 2)) }", "alwaysNothing", 1),
    ("on Go { emit Out(random from 1 to 2m) }", "alwaysNothing", 1),
    ("on Go { emit Out(chance 2m) }", "alwaysNothing", 1),
    ("on Go { emit Out((from 1 to 3)[:order by n => n ascending]) }", "alwaysNothing", 1),
    ("record :A as { hp: :Number }\non Go { emit Out(:A(hp: 1) | [hp: 2]) }", "alwaysNothing", 2),
    ("record :A as { speed: :Number }\non Go { emit Out([sped: 1] as :A) }", "unknownField", 2),
    ("record :A as { hp: :Number }\non Go(x) { if x is :A emit Out(x.mp) }", "unknownField", 2),
    ("on Go { let m be 3\nemit m }", "wrongArgument", 2),
    ("function far(_ d) be d + 1m\non Go { emit Out(far(2m))\nemit Out(far(2)) }", "wrongArgument", 3),
    ("on Ping { emit Pong() }\non Pong {\nemit Ping() }", "endlessExchange", 3),
])
def test_a_mistake_is_found_without_a_catalog(ges, source, code, line):
    found = diagnostics(ges, ges.write("a.ges", source))
    assert (f"analysis.{code}", line) in [(each["code"], each["location"]["line"]) for each in found]


TYPO = "on Main(args) {\n    let orc be [armor: 2]\n    emit ConsoleOut(orc.amror)\n}\n"


def test_a_warning_fails_only_if_it_is_denied(ges):
    ges.write("a.ges", TYPO)
    assert ges("compile", "-q", "a.ges", "--source-root", ".").stderr == (
        "a.ges(3,25): warning analysis.unknownField: Expected a field of [armor: Number] but found 'amror'.\n"
        "    3 |     emit ConsoleOut(orc.amror)\n"
        "      |                         ^~~~~\n"
        "  help: did you mean 'armor'?\n")
    assert ges("run", "-q", "a.ges").stderr == ""
    assert [(each["severity"], each["phase"]) for each in diagnostics(ges, "a.ges")] == [("warning", "analysis")]
    assert [each["severity"] for each in diagnostics(ges, "a.ges", "--deny-warnings", code=1)] == ["error"]
    ges("compile", "a.ges", "-o", "b.gesb", "--deny-warnings", code=1)
    assert ges.files() == ["a.ges", "a.gesb"]
    ges("check", "a.ges", "--with", "missing.ges", code=1)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("lines, count", [
    ("@ // ges-ignore\n@", 1),
    ("@ //ges-ignore analysis.alwaysNothing: on purpose\n@ // ges-ignore", 0),
    ("// ges-ignore analysis.noEffect, analysis.alwaysNothing\n@ // another comment\n@", 1),
    ("@\n// ges-ignore\n@ @", 1),
    ("@ // ges-ignore analysis.noEffect", 1),
    ("@ emit Out('// ges-ignore')", 1),
    ("// ges-ignore\n// Another comment.\n@", 1),
])
def test_a_comment_silences_one_line(ges, lines, count, line_end):
    source = "\ufeffon Go {\n" + lines.replace("@", "emit Out(1m + 1);") + "\n}"
    assert len(diagnostics(ges, ges.write("a.ges", source.replace("\n", line_end)))) == count


def test_broken_text_still_gets_the_warnings_that_are_sure(dungeon):
    dungeon.write("a.ges", "on Tick(hero, dt) {\n emit Later(x: )\n emit Show(text: hero.nmae) }\non Later(x) {}\n")
    assert [each["code"] for each in diagnostics(dungeon, "--catalog", "dungeon.catalog", "a.ges", code=1)] == [
        "parse.syntax", "analysis.unknownField"]
