"""`ges test`."""

import json
import xml.etree.ElementTree as ElementTree

import pytest

from cli_support import error_codes
from conformance_support import ROOT

GAME = """module game
on initialization { :state.set("gold", 10) }
on Buy(price) {
    if price <= :state.get("gold") {
        :state.add("gold", -price)
        emit after 2s Delivered(price: price) with #post, #fast
    } else {
        emit Say("Too dear")
    }
}
on Roll { emit Rolled(random from 1 to 1000000000) }
on Beat { emit every 1s named #beat Pulse() }
on Spin { emit Spin }
on Sum { emit Say((from 1 to 9999999)[:sum]) }
on Late(delay) { emit after delay Say("late") }
"""


def run(ges, body, *arguments, rest="", **options):
    script = ges.write("a.test.ges", f"on TestIt {{\n{body}\n}}\n{rest}")
    return ges("test", ges.write("game.ges", GAME), script, *arguments, **options)


def test_the_example_game_passes_with_every_line_covered(ges):
    result = ges("test", "--coverage", "--trace-nothing", cwd=ROOT / "examples/game_loop")
    assert result.stderr == "" and result.stdout.endswith(" lines (100%)\n8 passed, 0 failed.\n")
    assert ges("check", "-q", cwd=ROOT / "examples/game_loop").stderr == ""


@pytest.mark.parametrize("body", [
    'emit Buy(price: 4); :expect.equal(:state.get("gold"), 6)',
    ':state.set("gold", 1); emit Buy(price: 4); :expect.sent("Say", "Too dear"); :expect.notSent("Say")',
    'emit Buy(price: 4); :test.wait(1999ms); :expect.notSent(Delivered(price)); :test.wait(1ms)\n'
    ':expect.sent(:Message(Delivered(price: 4), #fast))',
    'emit Beat; :test.wait(3600s); :expect.equal(:test.sent("Pulse")[:count], 3600); :expect.notSent("Pulse")',
    'emit every 1s named #b Buy(price: 1); :test.wait(3s); cancel #b; :test.wait(3s)\n'
    ':expect.equal(:state.get("gold"), 7)',
    'emit after 1s named #b Buy(price: 1); emit after 2s named #b Buy(price: 2); :test.wait(1s)\n'
    ':expect.equal(:state.get("gold"), 10); :test.wait(1s); :expect.equal(:state.get("gold"), 8)',
    'publish Buy(price: 1); publish after 1s Buy(price: 2); :test.wait(1s); :expect.equal(:state.get("gold"), 7)',
    'emit Buy(price: 1); :expect.equal(:test.sent("Buy"), [])',
    ":expect.equal(0.1 + 0.2, 0.3); :expect.equal([1][2], nothing); :expect.near(1m, 1.1m, within: 0.2m)",
])
def test_what_holds_passes(ges, body):
    result = run(ges, body)
    assert (result.stdout, result.stderr) == ("1 passed, 0 failed.\n", "")


@pytest.mark.parametrize("body, message", [
    (':expect.equal("1", 1)', 'Expected 1, but got "1".'),
    (":expect.equal([1][2], 3)", "Expected 3, but got nothing."),
    (":expect.equal(3m, 3)", "Expected 3, but got 3m."),
    (":expect.that(nothing > 1)", "Expected true, but got nothing."),
    (":expect.that(1)", "Expected true, but got 1."),
    (":expect.near(1m, 2m, within: 0.5m)", "Expected 2m to within 0.5m, but got 1m."),
    (":expect.near(1m, 1s, within: 5)", "Expected 1s to within 5, but got 1m."),
    ("emit Buy(price: 4); :expect.sent(Delivered(price: 4))", "Expected Delivered(price: 4), but no message came."),
    ("emit Buy(price: 4); :test.wait(2s); :expect.sent(Delivered(price: 5))",
     "Expected Delivered(price: 5), but got Delivered(price: 4) with #post, #fast."),
    ("emit Buy(price: 4); :test.wait(2s); :expect.sent(:Message(Delivered(price: 4), #slow))",
     "Expected Delivered(price: 4) with #slow, but got Delivered(price: 4) with #post, #fast."),
    ("emit Buy(price: 40); :expect.sent(Delivered(price))", 'Expected Delivered(price), but got only Say("Too dear").'),
    ('emit Buy(price: 40); :expect.sent("Say"); :expect.sent("Say")', "Expected Say, but no message came."),
    ('emit Buy(price: 40); :expect.notSent("Say")', 'Expected no Say, but got Say("Too dear").'),
    ('emit Beat; :test.wait(7s); :expect.sent("Pulse", 1)', "Pulse(), Pulse() and 2 more."),
])
def test_a_failure_shows_its_place_and_both_sides(ges, body, message):
    result = run(ges, body, code=1)
    first, excerpt = result.stderr.splitlines()[:2]
    assert first.startswith(f"a.test.ges(2,{body.rindex(':expect') + 1}): error cli.expectationFailed: ")
    assert first.endswith(message) and excerpt.endswith(body)
    assert result.stdout == "FAIL a.test.ges: TestIt\n0 passed, 1 failed.\n"


def test_a_note_points_out_the_argument_that_differs(ges):
    result = run(ges, "emit Buy(price: 4); :test.wait(2s); :expect.sent(Delivered(price: 5))", code=1)
    assert result.stderr.endswith("  note: 'price' is 4 instead of 5\n")


@pytest.mark.parametrize("body, place, code", [
    ("emit Buy(price: 1)", "a.test.ges(1,", "cli.invalidTest"),
    ("if false { :expect.that(true) }", "a.test.ges(1,", "cli.invalidTest"),
    ("emit Buy(cost: 1); :expect.that(true)", "a.test.ges(2,1)", "cli.invalidTest"),
    (':expect.notSent("Sya")', "a.test.ges(2,", "cli.invalidTest"),
    (":expect.notSent(Delivered(cost))", "a.test.ges(2,", "cli.invalidTest"),
    (":expect.sent(3)", "a.test.ges(2,", "cli.invalidTest"),
    (":test.wait(3); :expect.that(true)", "a.test.ges(2,", "cli.invalidTest"),
    (":test.wait(-1s); :expect.that(true)", "a.test.ges(2,", "cli.invalidTest"),
    (":expect.that(true); :state.set(nothing, 1)", "a.test.ges(2,21)", "state.invalidKey"),
    (":expect.that(true); emit Sum", "game.ges(14,", "cli.runtimeLimit"),
    (":expect.that(true); emit Spin", "game.ges(13,", "cli.runtimeLimit"),
    (":expect.that(true); emit Late(delay: 3)", "game.ges(15,", "runtime.invalidDelay"),
    (":expect.that((from 1 to 9999999)[:sum] > 0)", "a.test.ges(2,", "cli.runtimeLimit"),
    (":expect.equals(1, 1)", "a.test.ges(2,", "link.missingExtension"),
])
def test_an_empty_test_an_error_and_a_limit_fail(ges, body, place, code):
    result = run(ges, body, "--max-cascade", "1000", code=1)
    assert error_codes(result) == [code] and result.stderr.startswith(place)


def test_each_test_has_a_fresh_game_and_the_same_seed(ges):
    body = ':expect.equal(:state.get("gold"), 11); emit Buy(price: 1); emit Roll; emit ConsoleOut(:test.sent("Rolled"))'
    rest = f'on TestAgain {{ {body} }}\non initialization {{ :state.add("gold", 1) }}\non Testimony {{ }}'
    lines = run(ges, body, "-v", rest=rest).stdout.splitlines()
    assert lines[::2] == ["ok   a.test.ges: TestIt", "ok   a.test.ges: TestAgain", "2 passed, 0 failed."]
    assert lines[1] == lines[3] == run(ges, body, "-v", rest=rest).stdout.splitlines()[1]
    assert lines[1] != run(ges, body, "-v", "--seed", "2", rest=rest).stdout.splitlines()[1]
    assert run(ges, body, "--filter", "Again", rest=rest).stdout == "1 passed, 0 failed.\n"


def test_other_handlers_of_a_test_script_may_expect_but_not_wait(ges):
    run(ges, "emit Buy(price: 40)", rest='on Say(_ text) { :expect.equal(text, "Too dear") }')
    for body, code in [(":expect.equal(text, 1)", "cli.expectationFailed"), (":test.wait(1s)", "cli.invalidTest")]:
        assert error_codes(run(ges, "emit Buy(price: 40)", rest=f"on Say(_ text) {{ {body} }}", code=1)) == [code]


def test_no_run_without_tests_succeeds(ges):
    ges.write("game.ges", GAME)
    assert error_codes(ges("test", code=2)) == ["cli.usage"]
    assert error_codes(ges("test", "game.ges", code=1)) == ["cli.noTests"]
    assert error_codes(run(ges, ":expect.that(true)", "--filter", "Other", code=1)) == ["cli.noTests"]
    for text in ["on Tset { :expect.that(true) }", "on TestIt(a) { :expect.that(true) }",
                 "on TestIt { :expect.that(true) }\non TestIt { }"]:
        assert error_codes(ges("test", "game.ges", ges.write("a.test.ges", text), code=1)) == ["cli.invalidTest"]


def test_folders_are_searched_and_a_broken_script_spares_the_others(ges):
    passing = "\ufeffon TestIt {\r\n:expect.that(true) }"
    for name, text in [("é/b/c.test.ges", passing), ("é/a.test.ges", "on {"), ("é/.old/d.test.ges", "on {")]:
        ges.write(name, text)
    (ges / "é/b/loop").symlink_to("..")
    result = ges("test", ges.binary("game", GAME), "é", "-v", code=1)
    assert result.stdout == "ok   é/b/c.test.ges: TestIt\n1 passed, 1 failed.\n"
    assert error_codes(result) == ["parse.syntax"]


def test_stand_ins_and_data_serve_the_game_and_the_test(ges):
    ges.write("game.catalog", "ges-catalog 2\ntype Aim\n field at: Number\n constructor(at)\n"
                              "extension world.wind(in: Text)\nextension world.rain()\n")
    ges.write("game.ges", 'on Go { emit Out(aim: :Aim(at: :world.wind(`in`: "a") + :state.get("items").bow)) }')
    ges.write("engine.ges", "function worldWind(`in`) be 4")
    ges.write("items.gesd", "bow: 3")
    ges.write("a.test.ges", 'on TestA { emit Go; :expect.sent(Out(aim: :Aim(at: 3 + :world.wind(`in`: "b")))) }\n'
                            "on TestB { :expect.that(:world.rain()) }")
    result = ges("test", "*.ges", "--catalog", "game.catalog", "--scenario", "engine.ges", "--data", "items=items.gesd",
                 code=1)
    assert result.stdout.endswith("TestB\n1 passed, 1 failed.\n") and error_codes(result) == ["cli.missingStandIn"]


def test_junit_keeps_a_users_text_as_text(ges):
    nasty = "]]></failure><x a='&amp;'>\x1b\ufffe"
    name = ges.write('<a>&"\n.test.ges', f'on TestA {{ emit ConsoleOut("{nasty}"); :expect.equal("{nasty}", 1) }}\n'
                                         "on TestB { :expect.that(true) }\non TestC { }")
    result = ges("test", ges.write("game.ges", GAME), name, "--junit", "out/report.xml", code=1)
    assert "\x1b" not in result.stdout + result.stderr
    root = ElementTree.parse(ges / "out/report.xml").getroot()
    assert root.attrib == {"tests": "3", "failures": "1", "errors": "1"} and root[0].get("name") == name
    assert [[part.tag for part in case] for case in root[0]] == [["failure", "system-out"], [], ["error"]]
    assert root[0][0][1].text == "]]></failure><x a='&amp;'>\\u{1B}\\u{FFFE}\n"
    assert "]]></failure>" in root[0][0][0].get("message")


def test_a_game_that_does_not_build_leaves_no_clean_report(ges):
    run(ges, ":expect.that(true)", "--junit", "report.xml")
    ges("test", ges.write("game.ges", "on {"), "--junit", "report.xml", code=1)
    assert ElementTree.parse(ges / "report.xml").getroot().get("errors") == "1"


@pytest.mark.parametrize("option", ["--junit", "--lcov"])
def test_a_report_never_replaces_an_input(ges, option):
    for name in ["game.ges", "a.test.ges"]:
        assert error_codes(run(ges, ":expect.that(true)", option, name, code=2)) == ["cli.usage"]


def test_coverage_counts_lines_over_all_tests(ges):
    body = "emit Buy(price: 1); :expect.that(true)"
    result = run(ges, body, "--coverage", "--lcov", "lines.info", rest=f"on TestAgain {{ {body} }}")
    assert result.stdout == "game.ges: 5 of 11 lines (45%); not run: 8-15\n2 passed, 0 failed.\n"
    report = (ges / "lines.info").read_text()
    assert report.startswith("SF:game.ges\nDA:2,2\n") and "DA:5,2\nDA:6,2\nDA:8,0\n" in report
    assert report.endswith("LF:11\nLH:5\nend_of_record\n")


def test_failures_can_be_json(ges):
    failure = json.loads(run(ges, ":expect.that(false)", "--diagnostics", "json", code=1).stderr)
    assert failure["code"] == "cli.expectationFailed"
