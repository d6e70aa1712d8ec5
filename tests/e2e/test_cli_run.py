"""`ges run`: Main, the console messages, scenarios, limits, traces, profiles and watching."""

import re
import signal

import pytest

from cli_support import HELLO, Conversation, error_codes, without_color

ENDLESS = "on Main(args) { emit Again() }\non Again() { emit Again() }\n"


def test_the_summary_goes_to_stderr(ges):
    result = ges("run", ges.write("a.ges", HELLO))
    assert result.stdout == "Hello []\n"
    assert re.fullmatch(r"Completed in [\d.]+ ms: 2 messages, \d+ opcodes, 1 emitted, 0 published\.\n", result.stderr)
    assert ges("run", "a.ges", "--quiet").stderr == ""


@pytest.mark.parametrize("arguments, expected", [
    (["--arg", "12", "--arg", "--color", "--arg", "--", "--arg", "-h"], '["12", "--color", "--", "-h"]'),
    (["--args", "-12", "-.5", "-1e3", "-", "", "--seed", "1", "--args", "é"], '["-12", "-.5", "-1e3", "-", "", "é"]'),
    (["--args", "a", "--", "--help", "--", "b.ges"], '["a", "--help", "--", "b.ges"]'),
    (["--"], "[]"),
])
def test_arguments_arrive_as_text_in_order(ges, arguments, expected):
    assert ges.main("emit ConsoleOut(args)", *arguments).stdout == expected + "\n"


def test_console_messages_join_their_values(ges):
    result = ges.main('emit ConsoleOut("f(", 12, ") = ", value: ["a", #b, 2m]); emit ConsoleOut()\n'
                      'publish ConsoleOut("once") with #tag; emit ConsoleErr("Problem: ", #invalid)')
    assert (result.stdout, result.stderr) == ('f(12) = ["a", #b, 2m]\n\nonce\n', "Problem: #invalid\n")


def test_both_streams_keep_their_order_in_one_file(ges):
    ges.write("a.ges", "on Main(args) { emit ConsoleOut(1); emit ConsoleErr(2); emit ConsoleOut(3) }")
    with Conversation(ges, "run", "a.ges") as talk:
        assert talk.expect("Completed") == "1\n2\n3\n"


@pytest.mark.parametrize("body, code", [
    ("emit ErrorCode(7)", 7), ("emit ErrorCode(code: 255)", 255), ("emit ErrorCode(3); emit ErrorCode(4)", 4),
    ("emit ErrorCode(3); emit ErrorCode(nothing)", 0), ("emit after 0.01s ErrorCode(5); emit ErrorCode(6)", 5),
])
def test_the_last_error_code_wins(ges, body, code):
    assert ges.main(f'{body}; emit ConsoleOut("on")', code=code).stdout == "on\n"


@pytest.mark.parametrize("arguments", ["", "1, 2", "value: 1", "256", "-1", "1.5", "1m", '"1"', "true", "100%"])
def test_a_bad_error_code_fails_the_run(ges, arguments):
    assert error_codes(ges.main(f"emit ErrorCode({arguments}); emit ErrorCode(0)", code=1)) == ["cli.errorCodeArgument"]


@pytest.mark.parametrize("handler", ["Main()", "Main(other)", "Main(args) matching #x", "undeliverable as message"])
def test_a_missing_main_is_found_before_anything_runs(ges, handler):
    result = ges("run", ges.write("a.ges", f"on initialization {{ emit ConsoleOut(1) }}\non {handler} {{}}"), code=1)
    assert (result.stdout, error_codes(result)) == ("", ["cli.missingMain"])


@pytest.mark.parametrize("handler", ["Main as message", "Main(args) without #x"])
def test_other_handlers_that_receive_main(ges, handler):
    assert ges("run", "-q", ges.write("a.ges", f"on {handler} {{ emit ConsoleOut(1) }}")).stdout == "1\n"


def test_binaries_share_one_host_in_their_order(ges):
    ges.binary("a", 'on initialization { emit Ping() }\non Main(args) { emit ConsoleOut("a") }')
    ges.binary("b", 'on Ping() { emit ConsoleOut("ping") }\non Main(args) { emit ConsoleOut("b") }')
    (ges / "b.gesb").rename(ges / "b.GESB")
    assert ges("run", "-q", "a.gesb", "b.GESB", "./a.gesb").stdout.split() == ["ping", "a", "b"]
    assert ges("run", "-q", "b.GESB", "*.gesb").stdout.split() == ["ping", "b", "a"]


def test_nothing_runs_unless_everything_links(ges):
    ges.binary("a", "on initialization { emit ConsoleOut(1) }\non Main(args) {}")
    result = ges("run", "a.gesb", ges.binary("b", "on Go() { emit A(:nav.turn(1)) }"), code=1)
    assert result.stdout == "" and result.stderr.startswith("b.gesb: error link.missingExtension: ")
    assert ges("run", "a.ges", "b.ges", code=1).stderr.startswith("b.ges(1,18): error link.missingExtension: ")


def test_a_scenario_is_a_program_of_its_own_and_replaces_main(ges):
    ges.write("game.ges", HELLO + "on Start(value) { emit ConsoleOut(value + 1) }")
    ges.write("s1.ges", "module scenario\non initialization { emit Start(value: first()) }")
    ges.write("s2.ges", "function first() be 41")
    assert ges("run", "-q", "game.ges", "--scenario", "s1.ges", "--scenario", "s?.ges").stdout == "42\n"


def test_a_seed_repeats_the_numbers(ges):
    def draw(*seed):
        return ges.main("emit ConsoleOut(random 1 to 1000000000000)", *seed).stdout

    assert draw("--seed", "-9223372036854775808") == draw("--seed", "-9223372036854775808") != draw("--seed", "42")
    assert draw() != draw()


def test_delayed_messages_are_waited_for_but_do_not_hold_main_back(ges):
    ges.write("a.ges", 'on initialization { emit after 3600s ConsoleOut("never") }\n'
              'on Main(args) { emit after 0.02s ConsoleOut("later"); emit ConsoleOut("now") }')
    with Conversation(ges, "run", "a.ges") as talk:
        assert talk.expect("later\n") == "now\n" and talk.process.poll() is None


@pytest.mark.parametrize("source, option, limit", [
    (ENDLESS, ["--max-cascade", "1000"], "MaxCascadeMessages (1000)"),
    ("on Main(args) { for i from 1 to 99 { emit A(i) } }", ["--max-loops", "50"], "MaxLoopIterations (50)"),
    (ENDLESS, ["--max-messages", "1000"], "MaxProcessedEventsPerRun (1000)"),
    ("on Main(args) { for i from 1 to 99 { emit A(i) } }", ["--max-steps", "50"], "MaxExecutionSteps (50)"),
    ("on initialization { for i from 1 to 99 { emit A(i) } }\non Main(args) { emit ConsoleOut(1) }",
     ["--max-steps", "50"], "MaxExecutionSteps (50)"),
    ("on Main(args) { emit A(:List[:select i from 1 to 9000 => [i]]) }", ["--max-memory", "100000"],
     "MaxMemoryBytes (100000)"),
    ("on Main(args) { emit A(:List[:select i from 1 to 9000 => 0 - i][:sort ascending]) }", ["--max-work", "100"],
     "MaxHandlerWork (100)"),
])
def test_a_limit_is_reported_once_by_name(ges, source, option, limit):
    result = ges("run", ges.write("a.ges", source), *option, code=1)
    assert (result.stdout, error_codes(result)) == ("", ["cli.runtimeLimit"]) and limit in result.stderr
    assert f"{option[0]} raises this limit" in result.stderr


@pytest.mark.parametrize("count", [100, 100000])
@pytest.mark.parametrize("source", [
    "on Main(args) { for i from 1 to COUNT { emit ConsoleOut('line ', i) } }",
    "on Main(args) { emit Line(1) }\non Line(_ i) { emit ConsoleOut('line ', i); if i < COUNT emit Line(i + 1) }",
])
def test_many_lines_need_no_option(ges, source, count):
    result = ges("run", "-q", ges.write("a.ges", source.replace("COUNT", str(count))))
    assert result.stdout == "".join(f"line {number + 1}\n" for number in range(count))


@pytest.mark.parametrize("body, limit", [("emit Again()", "MaxCascadeMessages"),
                                         ("emit after 0s Again()", "MaxCascadeMessages"),
                                         ("emit Again(); emit Again()", "MaxMemoryBytes")])
def test_an_endless_exchange_ends_and_names_its_handler(ges, body, limit):
    result = ges("run", ges.write("a.ges", f"on Main(args) {{ emit Again() }}\non Again() {{ {body} }}"), code=1)
    assert error_codes(result) == ["cli.runtimeLimit"] and limit in result.stderr
    assert result.stderr.startswith("a.ges(2,") and "while handling Again()" in result.stderr


def test_max_messages_takes_the_place_of_the_bound_on_a_cascade(ges):
    result = ges("run", ges.write("a.ges", ENDLESS), "--max-messages", "1100000", code=1)
    assert "MaxProcessedEventsPerRun (1100000)" in result.stderr


def test_every_limit_and_dropped_send_is_shown_once_and_the_rest_is_delivered(ges):
    result = ges("run", "--max-loops", "50", ges.write("a.ges", """on Main(args) {
        for i from 1 to 9 { emit Long(); emit Late(delay: 0s - 1s) }
        emit ErrorCode(7); emit ConsoleOut("done")
    }
    on Long() { for i from 1 to 99 { emit A(i) } }
    on Late(delay) { emit after delay Long() }"""), code=1)
    assert re.findall(r"^a\.ges\((\d+),.*error", result.stderr, re.MULTILINE) == ["5", "6"]
    assert result.stdout == "done\n"


def test_a_flood_of_problems_ends_the_run_early(ges):
    ges.write("a.ges", "on Main(args) { for i from 1 to 2000 { emit Bad(); emit ConsoleOut(i) } }\n"
                       "on Bad() { emit after 0s - 1s Bad() }")
    assert len(ges("run", "a.ges", code=1).stdout.split()) == 1000


def test_portable_selects_upstreams_limits_under_the_other_options(ges):
    lines = "for i from 1 to 100 { emit ConsoleOut(i) }"
    assert "MaxProcessedEventsPerRun (64)" in ges.main(lines, "--portable", code=1).stderr
    for options in [["--portable", "--max-messages", "101"], ["--max-messages", "101", "--portable"]]:
        assert len(ges.main(lines, *options).stdout.split()) == 100
    ranges = "for j from 1 to 2 { for i from j to 20000 { emit A(i) } }"
    ges.main(ranges)
    assert ges.main(ranges, "--portable", code=1).stderr.count("MaxRangeItems (10000)") == 1


def test_zero_lifts_the_memory_and_work_limits(ges):
    assert ges.main("emit ConsoleOut([args, args])", "--max-memory", "0", "--max-work", "0").stdout == "[[], []]\n"


def test_a_limit_in_a_binary_has_its_line_and_callers(ges):
    ges.binary("a", "function sum(_ n) be :List[:select i from 1 to n => i]\non Main(args) {\n    emit A(sum(999))\n}")
    (ges / "a.ges").unlink()
    report = ges("run", "a.gesb", "--max-steps", "100", code=1).stderr
    assert report.startswith("a.ges(1,") and "function sum" in report and "called from Main at a.ges(3," in report


def test_printing_is_bounded(ges):
    huge = "let huge be :Range(1, 60)[:fold both be ['0123456789abcdef'], item => [both, both]]\n"
    result = ges.main(huge + "emit ConsoleOut(1); emit ConsoleOut(huge); emit ConsoleOut(2)", code=1)
    assert result.stdout == "1\n" and "MaxWrittenText (16777216)" in result.stderr
    traced = ges("run", "-v", ges.write("a.ges", f"on Main(args) {{ {huge} emit Unheard(huge) }}")).stderr
    assert "...) [not queued]" in traced and len(traced) < 5000


def test_verbose_traces_messages(ges):
    ges.write("a.ges", "on Main(args) { emit Hit(who: 'é\"\t', 2m) with #a, #b; publish Gone() }\non Hit as message {}")
    assert ges("run", "a.ges", "--verbose", "--color").stderr.splitlines()[:-1] == [
        "dispatch Main(args: []) -> Main(args) [id 1]",
        r'emit Hit(who: "é\"\t", 2m) with #a, #b [id 2]',
        "publish Gone() [not queued] [id 3]",
        r'dispatch Hit(who: "é\"\t", 2m) with #a, #b -> Hit(*) [id 2]',
    ]


def test_a_repeating_timer_runs_until_it_is_cancelled(ges):
    ges.write("a.ges", "on Main(args) { emit every 1ms named #beat Beat(); emit after 1000s named #end End() }\n"
                       "on Beat { emit ConsoleOut(cancel named) }\non End {}")
    result = ges("run", "a.ges", "--verbose")
    assert result.stdout == "true\n"
    assert 'named "beat" every 0.001s [id 2]' in result.stderr and "discard End() [id 3]" in result.stderr


def test_color(ges):
    body = 'emit ConsoleOut("1 ", 2m, " ", ["a", #b]); emit ConsoleErr("no ", 3)'
    plain, colored = ges.main(body), ges.main(body, "--color")
    assert colored.stdout.startswith("1 \x1b[34m2m\x1b[0m ") and without_color(colored.stdout) == plain.stdout
    assert '\x1b[32m"a"\x1b[0m' in colored.stdout and "\x1b[36m#b\x1b[0m" in colored.stdout
    assert colored.stderr == "\x1b[31mno 3\x1b[0m\n"
    refused = ges.main(body, "--color", env={"NO_COLOR": "1"})
    assert (refused.stdout, refused.stderr) == (plain.stdout, plain.stderr)


def read_tables(path):
    """The rows under each heading, as dictionaries by column."""
    tables = {}
    for section in path.read_text(encoding="utf-8").split("\n## ")[1:]:
        rows = [[cell.strip() for cell in re.split(r"(?<= )\|", line[1:])[:-1]]
                for line in section.split("\n") if line.startswith("|")]
        tables[section.split("\n")[0]] = [dict(zip(rows[0], row, strict=True)) for row in rows[2:]]
    return tables


def test_a_profile_accounts_for_every_instruction(ges):
    ges.write("a.ges", "module a\non Main(args) {\n    for i from 1 to 50 {\n        emit A(i * i)\n    }\n}")
    summary = ges("run", "a.ges", "--profile", "out/report.md").stderr
    executed = int(re.search(r"(\d+) opcodes", summary)[1])
    tables = read_tables(ges / "out/report.md")
    assert tables["Programs"] == [{"Instance": "1", "Module": "a"}]
    for view in ["Opcodes", "Source lines (top 100)", "Instructions (top 100)"]:
        assert sum(int(row["Starts"]) for row in tables[view]) == executed
    assert [row["Starts"] for row in tables["Opcodes"] if row["Opcode"] == "EmitMessage"] == ["50"]
    assert "a.ges:4" in {row["Source"] for row in tables["Source lines (top 100)"]}
    assert [row["Phase"] for row in tables["Loop phases"]] == "State Budget Slice Fetch Execute Advance".split()


def test_a_profile_keeps_users_text_as_text(ges):
    name, code = "a|<b>_[c].ges", r"emit A('| \| `x` <img src=y> [z](www.example.org) &amp; *w*', args)"
    ges("run", ges.write(name, f"on Main(args) {{\n\t{code}\n}}"), "--profile", "r.md")
    rows = read_tables(ges / "r.md")["Source lines (top 100)"]
    row = next(row for row in rows if row["Source"].endswith(":2"))
    for cell, text in [(row["Source"], f"{name}:2"), (row["Code"], code)]:
        assert re.sub(r"\\(.)", r"\1", cell) == text
        assert not re.search(r"[|`<>\[\]&*_]|www\.", re.sub(r"\\.", "", cell))


def test_a_profile_is_written_after_a_limit_and_without_debug_sections(ges):
    ges("run", ges.binary("a", ENDLESS, "--no-debug"), "--profile", "r.md", "--max-cascade", "99", code=1)
    assert {row["Source"] for row in read_tables(ges / "r.md")["Instructions (top 100)"]} == {"[unmapped]"}
    result = ges("run", ges.write("b.ges", HELLO), "--profile", "r.md/r.md", code=1)
    assert (result.stdout, error_codes(result)) == ("Hello []\n", ["cli.io"])


def test_a_profile_is_written_after_an_interrupt(ges):
    ges.write("a.ges", "on Main(args) { emit ConsoleOut('up'); emit after 3600s Main(args: args) }")
    with Conversation(ges, "run", "a.ges", "--profile", "r.md") as talk:
        talk.expect("up\n")
        talk.process.send_signal(signal.SIGINT)
        assert talk.exit_code() == 130
    assert read_tables(ges / "r.md")["Opcodes"]


def ticker(version, start="initialization"):
    return (f"module ticker\non {start} {{ emit Tick(count: 1) }}\n"
            f"on Tick(count) {{ emit ConsoleOut('v{version} ', count); emit after 0.02s Tick(count: count + 1) }}\n")


def save(ges, name, text):
    (ges / ges.write("saving", text)).replace(ges / name)


@pytest.mark.parametrize("start", ["initialization", "Main(args)"])
def test_watching_keeps_one_timer_counting_through_each_version(ges, start):
    with Conversation(ges, "run", "--watch", ges.write("a.ges", ticker(0, start))) as talk:
        shown = talk.expect("v0 2\n") + "v0 2\n"
        for version in range(1, 4):
            save(ges, "a.ges", ticker(version, start))
            shown += talk.expect("Reloaded ticker.\n") + talk.expect(f"v{version} ")
            shown += f"v{version} " + talk.expect("\n") + "\n"
        counts = [int(line.split()[1]) for line in shown.splitlines() if line.startswith("v")]
        assert counts == list(range(1, len(counts) + 1))
        talk.process.send_signal(signal.SIGINT)
        assert talk.exit_code() == 130


@pytest.mark.parametrize("start", ["initialization", "Main(args)"])
def test_watching_starts_a_game_again_that_an_edit_has_ended(ges, start):
    with Conversation(ges, "run", "--watch", ges.write("a.ges", ticker(0, start))) as talk:
        talk.expect("v0 2\n")
        save(ges, "a.ges", ticker(1, start).replace("Tick", "Tock"))
        notes = talk.expect("v1 1\n")
        assert "Dropped 1 waiting message that nothing handles now, starting with Tick(count).\n" in notes
        save(ges, "a.ges", "on undeliverable as lost { emit ConsoleOut('lost ', lost.name) }")
        assert "Dropped" not in talk.expect("lost Tock\n")
        save(ges, "a.ges", ticker(2, start))
        talk.expect("v2 1\n")


def test_watching_keeps_the_earlier_program_until_a_good_one_is_saved(ges):
    with Conversation(ges, "run", "--watch", ges.write("a.ges", ticker(0))) as talk:
        talk.expect("v0 1\n")
        for source, code in [("on", "parse.syntax"), ("on Go() { emit A(:nav.turn(1)) }", "link.missingExtension")]:
            save(ges, "a.ges", source)
            assert talk.expect("The earlier ticker stays loaded.\n").count(f"error {code}") == 1
            talk.expect("v0 ")
        save(ges, "a.ges", ticker(1))
        talk.expect("v1 ")


def test_watching_keeps_the_earlier_program_if_a_restart_fails(ges):
    with Conversation(ges, "run", "--watch", ges.write("a.ges", HELLO)) as talk:
        talk.expect("Watching")
        save(ges, "a.ges", "on initialization { for i from 1 to 999 { for j from 1 to 999 { let k be j } } }")
        assert talk.expect("The earlier hello stays loaded.\n").count("error cli.runtimeLimit") == 1


def test_watching_and_scenarios_skip_hidden_files(ges):
    for name in ["._a.ges", "s/._a.ges"]:
        ges.write(name, b"\0\5\x16\7\xB0")
    ges.write("a.ges", ticker(0))
    ges.write("s/a.ges", "")
    with Conversation(ges, "run", "--watch", "*.ges", "--scenario", "s/*.ges") as talk:
        talk.expect("v0 1\n")
        save(ges, "a.ges", ticker(1))
        assert "error" not in talk.expect("v1 ")


def test_watching_outlives_a_script_that_fails(ges):
    with Conversation(ges, "run", "--watch", "--max-cascade", "99", ges.write("a.ges", ENDLESS)) as talk:
        talk.expect("Watching")
        save(ges, "a.ges", HELLO)
        assert "error" not in talk.expect("Hello []\n")


def test_watching_replaces_only_the_binary_that_changed(ges):
    with Conversation(ges, "run", "--watch", ges.binary("a", ticker(0, "Main(args)")), ges.binary("b", HELLO)) as talk:
        talk.expect("v0 2\n")
        ges.binary("b", HELLO + "on Tick(count) { emit ConsoleOut('new') }")
        talk.expect("Reloaded hello.\n")
        assert "v0 1\n" not in talk.expect("new\n")
        talk.expect("v0 ")
