"""`ges compile`, `check` and `dump`, and the command line as a whole."""

import json
import os
import re
import shutil
import subprocess

import pytest

from cli_support import GES, HELLO, Conversation, error_codes, without_color
from conformance_support import ROOT

COMMANDS = ["compile", "check", "run", "test", "format", "lsp", "debug", "dump"]
CATALOG = """ges-catalog 1
type Aim
    field bearing: Number degree
    constructor(bearing)
extension nav.shortestTurn(from, to)
"""
ENGINE_SCRIPT = "on Main(args) { emit Turn(:Aim(bearing: 9°), :nav.shortestTurn(from: 1°, to: 2°)) }\n"


def listed_sources(result):
    return re.findall(r"^  (.*\.ges)$", result.stdout, re.MULTILINE)


@pytest.mark.parametrize("arguments", [[], ["--help"], ["-h"]])
def test_help_names_every_command(ges, arguments):
    assert set(COMMANDS) <= set(ges(*arguments).stdout.split())


def test_version(ges):
    assert re.fullmatch(r"ges \d+\.\d+\.\d+ \(Game Event Script 0\.6\.0\)\n", ges("--version").stdout)


@pytest.mark.parametrize("page", ["command.md", "ges.1"])
def test_the_manuals_have_every_option_and_console_command(ges, page):
    manual = (ROOT / "docs" / page).read_text(encoding="utf-8").replace("\\-", "-")
    options = {option for command in COMMANDS for option in re.findall(r"--[a-z][a-z-]*", ges(command, "-h").stdout)}
    console = set(re.findall(r"^  (:\w+)", ges("run", "--interactive", stdin=":help").stderr, re.MULTILINE))
    assert len(options) > 20 and len(console) >= 10
    assert options | {"--version"} == set(re.findall(r"--[a-z][a-z-]*", manual))
    assert console <= set(re.findall(r":\w+", manual))


@pytest.mark.parametrize("line", [
    "build a.ges", "--version now", "compile", "check", "run", "dump", "compile a.ges --colro", "compile a.ges -o",
    "compile a.ges -o -x", "compile a.ges -o x -o y", "compile a.ges -q -v", "compile a.ges b.ges",
    "compile a.ges -o ./a.ges", "compile a.ges --catalog c -o c", "compile */a.ges", "compile **.ges",
    "compile a.ges --c-array 1x", "compile a.ges --c-array a-b", "compile a.ges --program-version -1",
    "compile a.ges --program-version 18446744073709551616", "check a.ges -o x", "check a.ges --no-debug",
    "check a.ges --diagnostics xml", "dump a.gesb b.gesb", "dump a.gesb -o a.gesb", "run a.ges a.gesb",
    "run a.ges --args", "run a.ges --args --color", "run a.ges --arg", "run a.ges --args 1 --colro",
    "run a.ges --seed x", "run a.ges --seed 1.5", "run a.ges --seed 9223372036854775808",
    "run a.ges --max-messages 0", "run a.ges --max-steps -1", "run a.ges --max-steps 2147483648",
    "run a.ges --max-memory -1", "run a.ges --max-work 1k", "run a.ges --scenario a.gesb",
    "run a.ges --data a=b.gesd --data a=c.gesd", "run a.ges --scenario b.ges --arg x", "run --interactive --",
    "run --interactive --profile p.md", "run a.ges --interactive --watch", "run a.ges --profile p.txt",
    "run a.md --profile a.md", "run a.ges --scenario a.md --profile a.md",
])
def test_a_usage_error_exits_with_2_and_touches_nothing(ges, line):
    files = [ges.write("a.ges", HELLO), ges.write("b.ges", "")]
    result = ges(*line.split(), code=2)
    assert (result.stdout, error_codes(result)) == ("", ["cli.usage"])
    assert ges.files() == files and (ges / "a.ges").read_text() == HELLO


def test_compile_writes_beside_the_source_and_sums_up(ges):
    summary = ges("compile", ges.write("v1.0/game.ges", HELLO)).stdout
    size = (ges / "v1.0/game.gesb").stat().st_size
    for line in ["  v1.0/game.ges", "Output: v1.0/game.gesb", "Module: hello", "Handlers: 1", f"Size: {size} bytes"]:
        assert line in summary.splitlines()
    assert ges("run", "-q", "v1.0/game.gesb").stdout == "Hello []\n"
    ges("compile", ges.write("v1.0/bare", HELLO))
    assert (ges / "v1.0/bare.gesb").exists()


def test_verbosity_does_not_change_the_bytes(ges):
    ges.write("a.ges", ENGINE_SCRIPT + "on Hit(a, _ b) matching #x without #y {}\n")
    ges.write("c", CATALOG)
    assert ges("compile", "-q", "a.ges", "--catalog", "c", "-o", "quiet").stdout == ""
    lines = ges("compile", "--output", "loud", "a.ges", "--verbose", "--catalog", "c").stdout.splitlines()
    assert (ges / "quiet").read_bytes() == (ges / "loud").read_bytes()
    assert {"  Hit(a,_) [signature] matching #x without #y", "  Turn(_,_)", "  nav.shortestTurn(from,to)",
            "  Aim(bearing)", "Format version: 1"} <= set(lines)


def test_sources_share_one_compilation(ges):
    ges.write("a.ges", "on Main(args) { emit ConsoleOut(twice(21)) }")
    ges.write("b.ges", "function twice(_ x) be x * 2")
    ges("compile", "a.ges", "b.ges", "-o", "new/folders/game.gesb")
    assert ges("run", "-q", "new/folders/game.gesb").stdout == ges("run", "-q", "a.ges", "b.ges").stdout == "42\n"


def test_wildcards_expand_in_place_in_order_and_once(ges):
    for name in ["s/b.ges", "s/B.ges", "s/a.ges", "s/é.ges", "s/ab.ges", "s/a.gesb", "s/folder.ges/x.ges", "z.ges"]:
        ges.write(name, "")
    assert listed_sources(ges("check", "z.ges", "./s/b.ges", "s/?.ges", "s/../z.ges")) == [
        "z.ges", "./s/b.ges", "s/B.ges", "s/a.ges", "s/é.ges"]
    assert listed_sources(ges("check", "s/*a*.ges", "*")) == ["s/a.ges", "s/ab.ges", "z.ges"]
    assert error_codes(ges("check", "s/*.txt", code=1)) == error_codes(ges("check", "no/*.ges", code=1)) == ["cli.io"]


def test_wildcards_skip_hidden_files_unless_the_pattern_starts_with_a_dot(ges):
    for name in ["a.ges", "._a.ges", ".ges", ".mods/b.ges", ".mods/.#b.ges"]:
        ges.write(name, "")
    assert listed_sources(ges("check", "*.ges", "*", "./*a.ges", ".mods/*")) == ["a.ges", ".mods/b.ges"]
    assert listed_sources(ges("check", ".*")) == ["._a.ges", ".ges"]
    assert error_codes(ges("check", "?_a.ges", code=1)) == ["cli.io"]


def test_a_name_may_start_with_a_dash(ges):
    ges("compile", "--", ges.write("-a.ges", HELLO))
    assert '.module "hello"' in ges("dump", "--", "-a.gesb").stdout
    assert ges("run", "-q", "./-a.ges").stdout == "Hello []\n"


def test_check_writes_and_runs_nothing(ges):
    result = ges("check", ges.write("a.ges", 'module a\non initialization { emit ConsoleOut("ran") }'))
    assert "Module: a" in result.stdout and "ran" not in result.stdout and ges.files() == ["a.ges"]


@pytest.mark.parametrize("command", ["compile", "check", "run"])
def test_an_error_has_its_place_and_an_excerpt(ges, command):
    result = ges(command, ges.write("game.ges", "on Main(args) {\n    let a )\n}\n"), code=1)
    first, excerpt, caret = result.stderr.splitlines()[:3]
    assert first.startswith("game.ges(2,11): error parse.syntax: ") and result.stdout == ""
    assert excerpt.index(")") == caret.index("^")


def test_json_diagnostics_are_one_object_a_line(ges):
    ges.write("a.ges", "function twice(_ x) be x * 2\non Main(args) { emit A(twise(1)); emit B(other(2)) }")
    errors = [json.loads(line) for line in ges("check", "a.ges", "--diagnostics", "json", code=1).stderr.splitlines()]
    assert [error["code"] for error in errors] == ["validate.missingCallable"] * 2
    assert errors[0]["suggestion"] == "twice"
    assert (errors[0]["location"]["sourceName"], errors[0]["location"]["line"]) == ("a.ges", 2)
    assert json.loads(ges("run", "--diagnostics", "json", "no.ges", code=1).stderr)["code"] == "cli.io"
    assert json.loads(ges("dump", "--diagnostics", "json", code=2).stderr)["code"] == "cli.usage"
    assert ges("run", ges.write("b.ges", HELLO), "--diagnostics", "json").stderr == ""


def test_a_failure_keeps_the_earlier_output(ges):
    ges.write("out/a.gesb", "earlier")
    ges("compile", ges.write("a.ges", "on"), "-o", "out/a.gesb", code=1)
    ges("dump", "a.ges", "-o", "out/a.gesb", code=1)
    assert (ges / "out/a.gesb").read_text() == "earlier"
    for output in ["out", "out/a.gesb/b.gesb"]:
        assert error_codes(ges("compile", ges.write("a.ges", HELLO), "-o", output, code=1)) == ["cli.io"]
    assert ges.files() == ["a.ges", "out/a.gesb"]


def test_a_reader_of_the_earlier_output_never_sees_it_change(ges):
    with open(ges / ges.write("a.gesb", "earlier"), "rb") as reader:
        ges.binary("a", HELLO)
        assert reader.read() == b"earlier"
    assert (ges / "a.gesb").read_bytes().startswith(b"GESB")


def test_links_and_pipes_are_written_through(ges):
    expected = (ges / ges.binary("a", HELLO)).read_bytes()
    (ges / "link").symlink_to(ges.write("target", ""))
    ges("compile", "a.ges", "-o", "link")
    assert (ges / "link").is_symlink() and (ges / "target").read_bytes() == expected
    os.mkfifo(ges / "pipe")
    with open(os.open(ges / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        ges("compile", "a.ges", "-o", "pipe")
        assert pipe.read() == expected
    (ges / "alias").symlink_to("a.ges")
    ges("compile", "a.ges", "-o", "alias", code=2)


def test_logical_names_give_the_same_bytes_from_any_folder(ges):
    for copy in ["one", "deep/two"]:
        ges.write(f"{copy}/scripts/ai/a.ges", "on Main(args) {}")
        ges.write(f"{copy}/scripts-more/b.ges", "on Other() {}")
    ges("compile", "ai/a.ges", "../scripts-more/b.ges", "--source-root", ".", "-o", "1", cwd="one/scripts")
    ges("compile", ges / "deep/two/scripts/ai/a.ges", "deep/two/scripts-more/*.ges", "--source-root",
        "deep/two/scripts/", "-o", "2")
    assert (ges / "one/scripts/1").read_bytes() == (ges / "2").read_bytes()
    assert re.findall(r'\.segment source "(.*)"', ges("dump", "2").stdout) == ["ai/a.ges", "../scripts-more/b.ges"]


def test_errors_keep_the_real_path_under_logical_names(ges):
    assert ges("compile", ges.write("s/a.ges", "on"), "--source-root", "s", code=1).stderr.startswith("s/a.ges(1,")


@pytest.mark.parametrize("compiler, language", [("cc", "c"), ("c++", "c++")])
def test_a_c_array_holds_the_file(ges, compiler, language):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    expected = (ges / ges.binary("a", HELLO)).read_bytes()
    ges("compile", "a.ges", "--c-array", "game_rules")
    ges.write("print.c", "#include <stdio.h>\nextern const unsigned char game_rules[];\n"
              "extern const size_t game_rules_size;\n"
              "int main(void) { fwrite(game_rules, 1, game_rules_size, stdout); }")
    subprocess.run([compiler, "-Wall", "-Wextra", "-Werror", "-x", language, "-c", "a.c"], cwd=ges.path, check=True)
    subprocess.run(["cc", "print.c", "a.o", "-o", "print"], cwd=ges.path, check=True)
    assert subprocess.run([ges / "print"], capture_output=True).stdout == expected


def test_a_catalog_lets_an_engines_script_compile_and_catches_misspellings(ges):
    ges.write("game.catalog", CATALOG)
    ges("check", ges.write("a.ges", ENGINE_SCRIPT), code=1)
    ges("compile", "a.ges", "--catalog", "game.catalog")
    assert error_codes(ges("run", "a.gesb", code=1))[0].startswith("link.missing")
    ges.write("a.ges", ENGINE_SCRIPT.replace("shortest", "shortst"))
    result = ges("check", "a.ges", "--catalog", "game.catalog", code=1)
    assert error_codes(result) == ["validate.unknownExtension"] and "nav.shortestTurn" in result.stderr


@pytest.mark.parametrize("content, start", [
    ("ges-catalog 1\ntyp Aim\n", "c(2,1): error catalog.invalid"),
    ("ges-catalog 3\n", "c(1,13): error catalog.unsupportedVersion"),
    (CATALOG.encode("utf-16"), "c(1,1): error cli.invalidEncoding"),
])
def test_a_bad_catalog_is_located(ges, content, start):
    result = ges("check", ges.write("a.ges", HELLO), "--catalog", ges.write("c", content), code=1)
    assert result.stderr.startswith(start)


def test_dump(ges):
    plain = ges("dump", ges.binary("a", HELLO, "--program-version", "18446744073709551615")).stdout
    assert ".program-version 18446744073709551615" in plain and HELLO in plain and "@0000" not in plain
    assert "@0000" in ges("dump", "--addresses", "a.gesb").stdout
    assert ges("dump", "a.gesb", "-o", "out/a.gesa").stdout == "Wrote out/a.gesa\n"
    assert (ges / "out/a.gesa").read_bytes() == plain.encode()
    assert "Main(args) {" not in ges("dump", ges.binary("a", HELLO, "--no-debug")).stdout


def test_dump_steps(ges):
    ges.binary("a", "on Go(a) { emit Out(a + 1, 'two\nlines\x1b') }")
    lines = ges("dump", "--steps", "a.gesb").stdout.splitlines()
    assert [line[2:].split()[1] for line in lines[1:]] == ["PERFORM", "SET", "PERFORM", "RETURN"]
    assert lines[0] == "Go:" and lines[2].endswith(r'"two\u000alines\u001b"')


def test_dump_in_color_is_the_same_text(ges):
    plain = ges("dump", ges.binary("a", HELLO)).stdout
    colored = ges("dump", "a.gesb", "--color").stdout
    assert colored != plain and without_color(colored) == plain
    assert ges("dump", "a.gesb", "--color", env={"NO_COLOR": ""}).stdout == plain


def test_a_terminal_gets_spaces_for_tabs_and_only_a_file_gets_control_characters(ges):
    ges.binary("a", "on Main(args) {\n\temit A('日')\t// \x1b[2J\n}\n")
    assert "\temit A('日')\t// \\u{1B}[2J" in ges("dump", "a.gesb").stdout
    ges("dump", "a.gesb", "-o", "a.gesa")
    assert "\temit A('日')\t// \x1b[2J" in (ges / "a.gesa").read_text(encoding="utf-8")
    with Conversation(ges, "dump", "a.gesb", terminal=True) as talk:
        talk.expect("\n    emit A('日')    // \\u{1B}[2J")


@pytest.mark.parametrize("arguments", [["dump", "a.gesb"], ["run", "a.gesb"]])
def test_lost_output_is_a_failure(ges, arguments):
    with open(ges / ges.binary("a", HELLO), "rb") as read_only:
        result = subprocess.run([GES, *arguments], cwd=ges.path, stdout=read_only, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, error_codes(result)) == (1, ["cli.io"])


def test_check_refuses_what_a_host_cannot_load_and_names_the_line(ges):
    chain = "".join(f"function f{n}() be f{n + 1}()\n" for n in range(65))
    ges.write("deep.ges", chain + "function f65() be :engine.answer()\non Main(args) { f0() }\n")
    refused = ges("check", "deep.ges", code=1)
    assert refused.stderr.startswith("deep.ges(64,19): error link.requiredCallStackDepthExceeded")
    assert refused.stdout == ""
    ges("check", "deep.ges", "--max-call-depth", "66")
    ges("compile", "deep.ges")
    assert ges("run", "deep.gesb", code=1).stderr.startswith("deep.ges(64,19): error link.requiredCallStackDepth")

    names = [f"v{n}" for n in range(600)]
    lets = "".join(f"let {name} be args\n" for name in names)
    ges.write("wide.ges", f"on A {{}}\non Main(args) {{\n{lets}emit B({', '.join(names)}) }}\n")
    ges("check", "wide.ges")
    for flags in (["--portable"], ["--max-registers", "600"]):
        refused = ges("check", "wide.ges", *flags, code=1)
        assert refused.stderr.startswith("wide.ges(2,1): error link.requiredRegisterCountExceeded")
