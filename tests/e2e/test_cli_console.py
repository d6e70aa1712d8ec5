"""`ges run --interactive`."""

import signal

import pytest

from cli_support import Conversation, error_codes, is_built_with, without_color

GAME = ("module game.combat\non initialization { emit ConsoleOut('ready') }\n"
        "on Hit(damage) matching #enemy without #silent { emit ConsoleOut('hit ', damage) }\n"
        "on Main(args) { emit ConsoleOut('main') }\n")
HIT = "emit Hit(damage: 3) with #enemy"
DRAW = "emit ConsoleOut(random 1 to 1000000000000)"


def console(ges, lines, *arguments, **options):
    ges.write("game.ges", GAME)
    return ges("run", "--interactive", "-q", *arguments, stdin="\n".join(lines), **options)


@pytest.fixture
def editor(ges):
    if not is_built_with("el_init"):
        pytest.skip("ges was built without libedit")
    with Conversation(ges, "run", "--interactive", terminal=True) as talk:
        talk.expect("ges> ")
        yield talk


def test_statements_run_without_prompts_and_without_main(ges):
    result = console(ges, [f"\ufeff{HIT}\r", "", "  let a be 2; emit ConsoleOut(a) // two", "emit Main(args: [])"],
                     "game.ges")
    assert (result.stdout, result.stderr) == ("ready\nhit 3\n2\nmain\n", "")


@pytest.mark.parametrize("line, report", [
    ("emit ConsoleOut(1 +)", "<console>(1,20): error parse.syntax"),
    ("if true {", "error parse.syntax"),
    ("emit ConsoleOut(:nav.turn(1))", "link.missingExtension"),
    ("} on Other() {", "cannot declare handlers"),
    (":lod game.ges", "no command :lod"), (":", "no command"), (":help nothing", "no command"),
    (":load", "Write this as :load FILE."), (":load no.ges", "cli.io"), (':load "game.ges', "wholly in quotes"),
    (":list all", "Write this as :list."), (":reload 1", "Write this"), (":quit now", "Write this"),
    (":dump", "Write this"), (":dump other", "No loaded program"), (":unload 2", "No loaded program"),
])
def test_a_refused_input_fails_the_session_but_does_not_end_it(ges, line, report):
    result = console(ges, [line, HIT, "emit ErrorCode(7)"], "game.ges", code=1)
    assert result.stdout == "ready\nhit 3\n" and report in result.stderr


def test_input_that_is_not_utf8_is_refused(ges):
    result = ges("run", "--interactive", stdin=b"emit ConsoleOut('\xe9')\nemit ConsoleOut(2)\n", code=1)
    assert result.stdout == "2\n" and result.stderr.startswith("<console>(1,18): error cli.invalidEncoding")


def test_a_limit_ends_the_session(ges):
    result = console(ges, ["for i from 1 to 99 { emit A(i) }", "emit ConsoleOut(2)"], "--max-steps", "50", code=1)
    assert (result.stdout, error_codes(result)) == ("", ["cli.runtimeLimit"])


def test_each_input_has_the_whole_message_limit_and_the_exit_code_stays(ges):
    assert console(ges, ["emit ErrorCode(7)"] + ["emit ConsoleOut(1)"] * 99, code=7).stdout == "1\n" * 99


def test_list_and_handler(ges):
    ges.binary('it\'s "b"', "module b\non Hit as message {}", "--program-version", "7")
    result = console(ges, [":load 'it''s \"b\".gesb'  ", ":list", ":handler"], "game.ges")
    assert result.stderr == """
Loaded programs (2):
  1  game.combat  version=0  handlers=2
      files: "game.ges"
  2  b  version=7  handlers=1
      files: "it's \\"b\\".gesb"


Registered handlers (6):
  native  ConsoleOut(...) [name-only]
  native  ConsoleErr(...) [name-only]
  native  ErrorCode(...) [name-only]
  1  game.combat  Hit(damage) [signature] matching #enemy without #silent
  1  game.combat  Main(args) [signature]
  2  b  Hit(...) [name-only]

"""


@pytest.mark.parametrize("selector", ["game.combat", "1", "@1"])
def test_source_and_dump(ges, selector):
    listing = ges("dump", ges.binary("game", GAME)).stdout
    lines = [f":source {selector}", f":dump {selector}"]
    expected = f'\n// Source: "game.ges"\n{GAME}\n\n{listing}\n'
    assert console(ges, lines, "game.gesb").stderr == expected
    colored = console(ges, lines, "game.gesb", "--color").stderr
    assert GAME not in colored and without_color(colored) == expected


def test_a_program_without_its_source_says_so(ges):
    assert "no source" in console(ges, [":source 1"], ges.binary("a", GAME, "--no-debug")).stderr


def test_help_for_one_command(ges):
    assert "double a quote" in console(ges, [":help load"]).stderr


def test_loads_add_up_and_ids_are_never_used_again(ges):
    result = console(ges, [":load game.ges", HIT, ":unload game.combat", ":unload 1", HIT, ":unloadAll", HIT,
                           ":load game.ges", ":list"], "game.ges", code=1)
    assert result.stdout.splitlines() == ["ready", "ready", "hit 3", "hit 3", "hit 3", "ready"]
    assert "by its id: 1, 2." in result.stderr and "Loaded programs (1):\n  3  game.combat" in result.stderr


def test_reload_restarts_the_seed_and_the_exit_code(ges):
    result = console(ges, [DRAW, DRAW, "emit ErrorCode(7)", "emit after 3600s ConsoleOut(1)", ":reload", DRAW],
                     "--seed", "42")
    first, second, again = result.stdout.split()
    assert first == again != second


def test_reload_reads_the_files_again_or_changes_nothing(ges):
    with Conversation(ges, "run", "--interactive", ges.write("game.ges", GAME)) as talk:
        talk.expect("ready\n")
        ges.write("game.ges", "on")
        talk.say(f":reload\n{HIT}\n")
        assert "parse.syntax" in talk.expect("hit 3\n")
        ges.write("game.ges", GAME.replace("hit ", "ouch "))
        talk.say(f":reload\n{HIT}\n:list\n:quit\n")
        assert talk.expect("  1  game.combat").startswith("ready\nReloaded 1 program in a fresh host.\nouch 3\n")
        assert talk.exit_code() == 1


def test_patch_keeps_the_timers_and_does_not_initialize(ges):
    game = GAME + "on Arm { emit after 3600s named #fuse Hit(damage: 1) with #enemy }"
    with Conversation(ges, "run", "--interactive", ges.write("game.ges", game)) as talk:
        talk.say(f"emit Arm\n{HIT}\n")
        talk.expect("hit 3\n")
        ges.write("game.ges", "on")
        talk.say(f":patch\n{HIT}\n")
        assert "The earlier 1 stays loaded: game.combat\n" in talk.expect("hit 3\n")
        ges.write("game.ges", game.replace("hit ", "ouch "))
        talk.say(f":patch\n{HIT}\n:timers\n:quit\n")
        assert talk.expect("fuse").startswith("Patched 1: game.combat\nouch 3\n")
        assert talk.exit_code() == 1


def test_the_end_of_input_waits_for_delayed_messages_and_quit_does_not(ges):
    assert console(ges, ["emit after 0.02s ConsoleOut(1)"]).stdout == "1\n"
    assert console(ges, ["emit after 3600s ConsoleOut(1)", ":quit", "emit ConsoleOut(2)"]).stdout == ""


@pytest.mark.parametrize("terminal", [False, True])
def test_delayed_messages_arrive_while_a_line_is_half_typed(ges, terminal):
    with Conversation(ges, "run", "--interactive", terminal=terminal) as talk:
        talk.say("emit after 0.05s ConsoleOut(6 * 7)\nemit ConsoleOut(6 ")
        talk.expect("42")
        talk.say("* 9)\n")
        talk.expect("54")


def test_traces_are_yellow_in_the_console(ges):
    result = ges("run", "--interactive", "--verbose", "--color", stdin="emit A()")
    assert "\x1b[33memit A() [not queued]\x1b[0m\n" in result.stderr


def test_the_end_of_the_input_waits_for_delayed_messages_but_not_for_repeating_timers(ges):
    ges.write("a.ges", "module game\non initialization { emit every 1ms named #beat Beat() }\n"
                       "on Beat { emit after 0.02s Echo() }\non Echo {}")
    result = ges("run", "a.ges", "--interactive", stdin=":timers\nemit after 0.05s ConsoleOut('late')")
    assert result.stdout == "late\n"
    assert "  game  emit Beat in " in result.stderr and 'named "beat" every 0.001s' in result.stderr


def test_history_and_editing(editor):
    editor.say("emit ConsoleOut('é', 6 * 7)\n")
    editor.expect("é42")
    editor.expect("ges> ")
    editor.say("\x1b[A\x1b[D0\n")
    editor.expect("é420")
    editor.expect("ges> ")
    editor.say("\x04")
    editor.expect("Completed")
    assert editor.exit_code() == 0


def test_typed_characters_arrive_whole(editor):
    editor.say("emit ConsoleOut(45° * 2, '≤😀', 3 ≤ 4)\n")
    editor.expect("90°≤😀true")


def test_control_n_starts_another_line(editor):
    editor.say("let a be 6 // six\x0eemit ConsoleOut(a * 7)\n")
    editor.expect("42")
    editor.say(":quit\n")
    editor.expect("Completed")
    assert editor.exit_code() == 0


def test_an_interrupt_cancels_only_the_input(editor):
    for _ in range(2):
        editor.say("nonsense(")
        editor.expect("nonsense(")
        editor.process.send_signal(signal.SIGINT)
        editor.expect("ges> ")
    editor.say("emit ConsoleOut(6 * 7)\n")
    assert "error" not in editor.expect("42")
