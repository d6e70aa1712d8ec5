"""Files as other editors, other platforms and broken downloads leave them."""

import pytest

from cli_support import HELLO, error_codes

SOURCE = 'module m\n// Grüße\non Main(args) {\n    emit ConsoleOut("café ", 90°)\n}\n'
SPELLINGS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "unterminated": str.rstrip,
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_other_spellings_behave_like_clean_source(ges, spell):
    assert ges("run", "-q", ges.write("a.ges", spell(SOURCE))).stdout == "café 90°\n"
    broken = SOURCE.replace("90°", "90° 1")
    clean = ges("check", ges.write("a.ges", broken), code=1).stderr
    assert ges("check", ges.write("a.ges", spell(broken)), code=1).stderr == clean


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_paths_with_spaces_and_accents(ges, locale):
    env = {"LC_ALL": locale}
    ges("compile", ges.write("mes règles/jeu d'été 日本.ges", SOURCE), env=env)
    assert ges("run", "-q", "mes règles/*été*.gesb", env=env).stdout == "café 90°\n"
    assert ges("check", ges.write("é è.ges", "on"), code=1, env=env).stderr.startswith("é è.ges(1,")


@pytest.mark.parametrize("command", ["compile", "check", "run"])
@pytest.mark.parametrize("encoding, name", [("utf-16", "UTF-16"), ("utf-16-le", "UTF-16"), ("utf-16-be", "UTF-16"),
                                            ("utf-32", "UTF-32")])
def test_a_wide_encoding_is_named(ges, command, encoding, name):
    result = ges(command, ges.write("a.ges", SOURCE.encode(encoding)), code=1)
    assert result.stderr == f"a.ges(1,1): error cli.invalidEncoding: The text is in {name}. Save it as UTF-8.\n"


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_windows_1252_is_named_and_located(ges, line_break):
    result = ges("check", ges.write("a.ges", SOURCE.replace("\n", line_break).encode("cp1252")), code=1)
    assert result.stderr.startswith("a.ges(2,6): error cli.invalidEncoding: The byte 0xFC ")
    assert "Windows-1252" in result.stderr and "// Gr\\xFC\\xDFe\n" in result.stderr


def test_a_path_or_argument_that_is_not_utf8(ges):
    name = "caf\udce9.ges"
    assert error_codes(ges("check", ges.write(name, HELLO), code=1)) == ["cli.invalidEncoding"]
    assert error_codes(ges("run", ges.write("a.ges", HELLO), "--", name, code=1)) == ["cli.invalidEncoding"]


@pytest.mark.parametrize("command", ["run", "dump"])
@pytest.mark.parametrize("damage, code, words", [
    (lambda file: b"", "invalidMagic", "is empty"),
    (lambda file: file[:9], "invalidHeaderSize", "is truncated"),
    (lambda file: file[:-1], "fileSizeMismatch", "is truncated"),
    (lambda file: file[:4] + b"\x02" + file[5:], "unsupportedFormatVersion", "newer"),
    (lambda file: HELLO, "invalidMagic", "source text"),
])
def test_a_bad_binary_says_what_is_wrong(ges, command, damage, code, words):
    good = (ges / ges.binary("a", HELLO)).read_bytes()
    result = ges(command, ges.write("a.gesb", damage(good)), code=1)
    assert result.stderr.startswith(f"a.gesb: error decode.{code}: ") and words in result.stderr
    assert result.stdout == ""


def test_what_is_no_source_says_so(ges):
    (ges / "folder").mkdir()
    assert "compiled program" in ges("check", ges.binary("a", HELLO), code=1).stderr
    assert "is a folder" in ges("check", "folder", code=1).stderr
    assert "more than 16777216 bytes" in ges("check", ges.write("big.ges", " " * (2**24 + 1)), code=1).stderr
    assert error_codes(ges("check", "one.ges", "two.ges", code=1)) == ["cli.io", "cli.io"]


def test_an_empty_source_is_a_program_without_main(ges):
    ges("check", ges.write("a.ges", ""))
    assert error_codes(ges("run", "a.ges", code=1)) == ["cli.missingMain"]
