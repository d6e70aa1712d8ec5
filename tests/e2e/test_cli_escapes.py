"""No script, file name or value can drive the terminal through what the command says about it."""

import re

import pytest

from cli_support import Conversation, without_color

# One each of C0, DEL, C1 and the marks that turn text around.
RAW = "\x1b[2J\x07\x7f\x9b\u202e"
SPELT = r"\u{1B}[2J\u{7}\u{7F}\u{9B}\u{202E}"
NESTED = [f"['{RAW}']", f"[a: [1, [b: '{RAW}']]]", f"['{RAW}'][:map key by key => 1]", f"Inner(text: ['{RAW}'])"]


def assert_spelt_out(text):
    assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f\u202e]", without_color(text).replace("\r\n", "\n"))
    assert SPELT in without_color(text)


@pytest.mark.parametrize("value", [f"'{RAW}'", *NESTED])
def test_a_trace(ges, value):
    ges.write("a.ges", f"on Main(args) {{ emit A({value}); publish A({value}) }}\non A as message {{}}")
    lines = ges("run", "-v", "a.ges").stderr.split("\n")[1:5]
    assert [line.split()[0] for line in lines] == ["emit", "publish", "dispatch", "dispatch"]
    for line in lines:
        assert_spelt_out(line)


def test_a_value_cannot_forge_a_line_of_the_trace(ges):
    trace = ges("run", "-v", ges.write("a.ges", "on Main(args) {}"), "--", "a\nemit Forged()\r\t").stderr
    assert trace.startswith('dispatch Main(args: ["a\\nemit Forged()\\r\\t"]) -> Main(args) [id 1]\n')


@pytest.mark.parametrize("color", [[], ["--color"]])
@pytest.mark.parametrize("value", NESTED)
def test_a_printed_value(ges, value, color):
    result = ges.main(f"emit ConsoleOut({value}); emit ConsoleErr({value})", *color)
    assert_spelt_out(result.stdout)
    assert_spelt_out(result.stderr)


@pytest.mark.parametrize("message", ["ConsoleOut", "ConsoleErr"])
def test_a_printed_text_is_exact_except_on_a_terminal(ges, message):
    result = ges.main(f"emit {message}('{RAW}\t.')")
    assert result.stdout + result.stderr == f"{RAW}\t.\n"
    with Conversation(ges, "run", "main.ges", terminal=True) as talk:
        assert talk.expect("\t.") == SPELT


def test_file_names_and_source_in_summaries_listings_and_errors(ges):
    source = ges.write(f"{RAW}.ges", f"on Main(args) {{ emit A('{RAW}') }}")
    for arguments in [["check", source], ["compile", "-v", source], ["dump", f"{RAW}.gesb", "-o", f"{RAW}.gesa"]]:
        assert_spelt_out(ges(*arguments).stdout)
    assert_spelt_out(ges("dump", f"{RAW}.gesb").stdout)
    for command in [":list", ":source 1", ":dump 1", f":{RAW}", f":load no{RAW}", f"emit A('{RAW}' 1)"]:
        assert_spelt_out(ges("run", "--interactive", source, stdin=command, code=None).stderr)
    for arguments in [["check", f"no{RAW}"], ["check", f"-{RAW}"], [RAW], ["run", source, "--max-steps", "1"]]:
        assert_spelt_out(ges(*arguments, code=None).stderr)


def test_a_profile(ges):
    ges("run", ges.write(f"{RAW}.ges", f"on Main(args) {{ emit A('{RAW}') }}"), "--profile", "r.md")
    assert_spelt_out(re.sub(r"\\(.)", r"\1", (ges / "r.md").read_text(encoding="utf-8")))
