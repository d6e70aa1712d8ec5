"""`ges format`, and the layout of the project's own scripts."""

import json
import os
import re
import resource
import signal

import pytest

from cli_support import error_codes, shared
from conformance_support import ROOT

UNTIDY = "// kept\non Main(args){\nemit ConsoleOut(1+2)}"
TIDY = "// kept\non Main(args) {\n    emit ConsoleOut(1 + 2)\n}\n"


def own_files(pattern):
    folders = (path for path in ROOT.iterdir() if path.is_dir() and not path.name.startswith(("build", ".")))
    return sorted(path for folder in folders for path in folder.rglob(pattern) if "node_modules" not in path.parts)


def test_the_projects_scripts_are_formatted(ges):
    """`./dev format` mends this. The bytes of the fixtures are pinned, and the lines of the analysed games."""
    pinned = {ROOT / "tests/fixtures", ROOT / "tests/analysis"}
    scripts = [path for path in own_files("*.ges") if pinned.isdisjoint(path.parents)]
    assert len(scripts) > 30
    ges("format", "--check", *scripts)


def comments(text):
    tokens = re.findall(r"\"[^\"]*\"|'[^']*'|//.*", text)
    return [token.rstrip() for token in tokens if token.startswith("//")]


@pytest.mark.release_only
@pytest.mark.parametrize("folder", ["own", "conformance", "bench", "tower-defence"])
def test_formatting_keeps_the_bytecode_and_the_comments(ges, folder):
    find = own_files if folder == "own" else shared(folder).rglob
    texts = {path.read_text("utf-8") for path in find("*.ges")}
    for page in find("*.md"):
        texts.update(re.findall(r"^```ges\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL))
    scripts = {ges.write(f"{number}.ges", text): text for number, text in enumerate(sorted(texts))}

    def compiled(name):
        result = ges("compile", "--no-debug", name, "-o", "out.gesb", code=None)
        return error_codes(result) or (ges / "out.gesb").read_bytes()

    before = {name: compiled(name) for name in scripts}
    sound = [name for name in scripts if isinstance(before[name], bytes) or not before[name][0].startswith("parse.")]
    assert len(sound) > len(scripts) / 2
    ges("format", "--width", "60", *sound)
    ges("format", "--width", "60", "--check", *sound)
    for name in sound:
        text = (ges / name).read_text("utf-8")
        assert comments(text) == comments(scripts[name])
        assert text == scripts[name] or compiled(name) == before[name]


def test_files_are_rewritten_only_if_they_change(ges):
    ges.write("ü.ges", UNTIDY)
    identity = (ges / ges.write("tidy.ges", TIDY)).stat().st_ino
    assert ges("format", "*.ges").stdout == "Changed 1 of 2 scripts.\n"
    assert (ges / "ü.ges").read_text() == TIDY and (ges / "tidy.ges").stat().st_ino == identity
    assert ges.files() == ["tidy.ges", "ü.ges"]


def test_a_project_names_its_scripts(ges):
    scripts = [ges.write(name, UNTIDY) for name in ["game/a.ges", "game/b.ges", "game/a.test.ges"]]
    project = ges.write("game/ges-project.gesd", "programs: [['a.ges'], ['a.ges', 'b.ges']]")
    ges.write("game/other.ges", UNTIDY)
    assert ges("format", "--project", project).stdout == "Changed 3 of 3 scripts.\n"
    assert [(ges / name).read_text() for name in [*scripts, "game/other.ges"]] == [TIDY, TIDY, TIDY, UNTIDY]
    assert error_codes(ges("format", "--project", project, "game/other.ges", code=2)) == ["cli.usage"]


def test_the_standard_input_goes_to_the_standard_output(ges):
    assert ges("format", stdin=UNTIDY).stdout == TIDY
    assert ges("format", stdin="").stdout == ""
    narrow = ges("format", "--width", "24", stdin="function f() be [1, 2, 3]")
    assert narrow.stdout == "function f() be\n    [1, 2, 3]\n"
    broken = ges("format", stdin="on A {\n?}", code=1)
    assert broken.stdout == "" and broken.stderr.startswith("<stdin>(2,1): error parse.syntax")


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_the_mark_and_the_line_ends_stay(ges, line_end):
    ges("format", ges.write("a.ges", "\ufeff" + UNTIDY.replace("\n", line_end)))
    assert (ges / "a.ges").read_bytes().decode() == "\ufeff" + TIDY.replace("\n", line_end)


def test_check_names_the_first_line_and_writes_nothing(ges):
    files = ges.write("a.ges", UNTIDY), ges.write("b.ges", TIDY)
    error = json.loads(ges("format", "--check", "--diagnostics", "json", *files, code=1).stderr)
    assert error["code"] == "cli.unformatted" and (ges / "a.ges").read_text() == UNTIDY
    assert ges("format", "--check", stdin=UNTIDY, code=1).stderr.startswith("<stdin>(2,1): error cli.unformatted")
    assert ges("format", "--check", stdin=TIDY).stdout == ""


@pytest.mark.parametrize("content, code", [(b"on A {  ? }", "parse.syntax"), (b"//  \xe9", "cli.invalidEncoding"),
                                           (UNTIDY.encode("utf-16"), "cli.invalidEncoding")])
def test_a_bad_file_is_left_alone_and_the_others_are_formatted(ges, content, code):
    assert error_codes(ges("format", ges.write("a.ges", content), ges.write("b.ges", UNTIDY), code=1)) == [code]
    assert (ges / "a.ges").read_bytes() == content and (ges / "b.ges").read_text() == TIDY
    assert error_codes(ges("format", stdin=content, code=1)) == [code]


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_link_and_the_permissions_stay(ges, mode):
    target = ges / ges.write("real/a.ges", UNTIDY)
    target.chmod(mode)
    (ges / "link.ges").symlink_to("real/a.ges")
    ges("format", "link.ges")
    assert (ges / "link.ges").is_symlink() and target.read_text() == TIDY and target.stat().st_mode & 0o777 == mode


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write any file")
def test_a_read_only_file_is_refused(ges):
    (ges / ges.write("a.ges", UNTIDY)).chmod(0o444)
    assert error_codes(ges("format", "a.ges", code=1)) == ["cli.io"] and (ges / "a.ges").read_text() == UNTIDY


def test_a_failed_write_leaves_the_file_whole(ges):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    text = f"//{'a' * (1 << 20)}\n{UNTIDY}"
    assert error_codes(ges("format", ges.write("a.ges", text), code=1, preexec_fn=limit_files)) == ["cli.io"]
    assert (ges / "a.ges").read_text() == text and ges.files() == ["a.ges"]


@pytest.mark.parametrize("width", ["0", "19", "1001", "wide"])
def test_a_bad_width_is_a_usage_error(ges, width):
    assert error_codes(ges("format", "--width", width, code=2)) == ["cli.usage"]
