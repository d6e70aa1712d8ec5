"""`ges document check` and `ges document format`."""

import json
import os

import pytest

from cli_support import error_codes, without_color

DRIVE = ":Schema(:Drive)\n// Light.\nname: 'Träck\nA', force: 21400N\nparts: [\n  #a\n  #b\n]\n"
FORMATTED = ':Schema(:Drive)\nforce: 21.4kN\nname: "Träck\nA"\nparts: [#a, #b]\n'


def test_check_reports_the_first_error_of_each_file(ges):
    ges.write("a.gesd", "speed: 10mph\nb: c\n")
    ges.write("b.gesd", DRIVE)
    ges.write("c.gesd", "a: 1\na: 2")
    result = ges("document", "check", "*.gesd", code=1)
    assert error_codes(result) == ["document.unknownUnit", "document.duplicateKey"]
    assert result.stdout == "" and result.stderr.startswith("a.gesd(1,8): error document.unknownUnit: ")
    assert "speed: 10mph" in result.stderr and "^" in result.stderr
    assert json.loads(ges("document", "check", "c.gesd", "--diagnostics", "json", code=1).stderr)["code"] \
        == "document.duplicateKey"
    assert ges("document", "check", "b.gesd").stdout == "Checked 1 document.\n"
    assert ges("document", "check", "-q", "b.gesd").stdout == ""


@pytest.mark.parametrize("text", [DRIVE, "\ufeff" + DRIVE, DRIVE.replace("\n", "\r\n"), DRIVE.rstrip()])
def test_format_is_the_same_however_the_file_was_saved(ges, text):
    result = ges("document", "format", ges.write("données/é.gesd", text))
    assert result.stdout == FORMATTED and "lacks the 1 comment" in result.stderr


@pytest.mark.parametrize("content, code", [
    (DRIVE.encode("utf-16"), "cli.invalidEncoding"), (DRIVE.encode("cp1252"), "cli.invalidEncoding"),
    (b" " * (2 ** 25 + 1), "document.limitExceeded"),
], ids=["utf-16", "cp1252", "long"])
def test_an_unfit_file_is_refused_with_the_cause(ges, content, code):
    assert error_codes(ges("document", "check", ges.write("a.gesd", content), code=1)) == [code]


def test_format_never_replaces_its_input(ges):
    ges.write("a.gesd", DRIVE)
    os.symlink("a.gesd", ges / "link.gesd")
    for output in ["a.gesd", "./a.gesd", "link.gesd"]:
        assert error_codes(ges("document", "format", "a.gesd", "-o", output, code=2)) == ["cli.usage"]
    assert (ges / "a.gesd").read_bytes() == DRIVE.encode()


def test_format_replaces_an_output_whole_or_not_at_all(ges):
    ges.write("out.gesd", "old")
    ges("document", "format", ges.write("bad.gesd", "a: ["), "-o", "out.gesd", code=1)
    growing = ges.write("growing.gesd", "a: :List('" + "x" * 2 ** 21 + "')")
    assert error_codes(ges("document", "format", growing, "-o", "out.gesd", code=1)) == ["document.limitExceeded"]
    assert (ges / "out.gesd").read_bytes() == b"old"
    ges("document", "format", ges.write("a.gesd", DRIVE), "-o", "out.gesd")
    assert (ges / "out.gesd").read_bytes() == FORMATTED.encode()


def test_a_pipe_gets_every_character_and_colour_spells_them_out(ges):
    ges.write("a.gesd", "a: '\x1b\t\0'\n")
    assert ges("document", "format", "a.gesd").stdout == 'a: "\x1b\t\0"\n'
    colored = ges("document", "format", "a.gesd", "--color").stdout
    assert colored != without_color(colored) == 'a: "\\u{1B}\t\\u{0}"\n'


@pytest.mark.parametrize("line", ["", "tidy a", "check", "check a -o b", "format", "format a b"])
def test_usage_errors(ges, line):
    assert error_codes(ges("document", *line.split(), code=2)) == ["cli.usage"]


def test_help(ges):
    assert "document format" in ges("document", "--help").stdout
    assert "--output" in ges("document", "format", "--help").stdout
