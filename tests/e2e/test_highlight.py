"""The highlighter and the TextMate grammars agree with each other, with the compiler's lexer and with the dumper."""

import json
import random
import re
import subprocess

import pytest

from cli_support import GES, HANG_SECONDS, Conversation, is_built_with, without_color
from conformance_support import ROOT
from textmate import EDITORS, GRAMMARS, scopes_of_characters

# The kind that each scope stands for, longer prefixes first. The innermost scope that is here decides.
KINDS = {
    "constant.character": "String", "constant.language": "Keyword", "constant.numeric": "Number",
    "keyword.operator.symbol": "Symbol", "keyword": "Keyword", "storage": "Keyword", "punctuation": "Symbol",
    "comment": "Comment", "string": "String", "support.function": "Builtin", "support.constant": "Constant",
    "variable.other.constant": "Constant", "variable.language.register": "Register", "variable": "Identifier",
    "entity.name.class.message": "Message", "entity.name.type": "Type", "entity.name.tag": "Tag",
    "entity.name.function": "Function", "entity.name.namespace": "Module", "entity.name.label": "Label",
}
TOKENS = (ROOT / "compiler/syntax/token.h").read_text()
# Each word that has a meaning only in some phrase, in that phrase.
PHRASES = """
    on initialization; on undeliverable; emit after; matching; without; clamped; computed; exactly; asm { .register }
    emit every; named; cancel all
    is numeric; is not integer; is fractional; has value; values of; starts with; ends with; at least; at most; between
    less than; or more; then; zip; from; step; random; roll dice; series fibonacci; series factorial; clamp; chance
    round half even; round half up; round half down; wrap degree; distance squared; length squared; angle between
    atan2(); hypot(); normalize(); dot(); cross(); :has straight; full house; a kind; pair of; three of; four of
    five of; six of; seven of; weighted by; where; on whitespace; ascending; descending; :all :any :average :cartesian
    :choose :contains :count :difference :distinct :draw :drop :entries :filter :first :fold :foreach :group :highest
    :intersect :keys :last :lockstep :lowest :map :max :min :order :reduce :reverse :select :shuffle :single :sort
    parse strict; :split :sum :take :term :union
"""
AWKWARD_SCRIPT = """on Main(args) {
  emit ConsoleOut('two "\nlines', "back\\", ['\x1b[2J\a\u202e']) // \x1b]0;title\a
  let total be asm { LoadInteger total, 2 }
  emit Done(total: total * 2.5m) with #loud
}
"""


def library_spans(text, root):
    """Each span's text, kind and scopes."""
    data = text.encode()
    output = subprocess.run([GES.with_name("ges-highlight-probe"), *["gesa"] * (root == "source.gesa")], input=data,
                            stdout=subprocess.PIPE, check=True, timeout=HANG_SECONDS).stdout.decode()
    return [(data[int(start):int(start) + int(length)].decode(), kind, tuple(scopes))
            for start, length, kind, *scopes in map(str.split, output.splitlines())]


def kind_of(scopes):
    return next((KINDS[prefix] for scope in reversed(scopes) for prefix in KINDS if scope.startswith(prefix)), "Plain")


def agreed_spans(text, root="source.ges"):
    spans = library_spans(text, root)
    assert "".join(piece for piece, _, _ in spans) == text
    expected = scopes_of_characters(text, root)
    at = 0
    for piece, kind, scopes in spans:
        place = f"{piece!r} after {text[max(at - 80, 0):at]!r}"
        assert set(expected[at:at + len(piece)]) == {scopes}, place
        assert kind == kind_of(scopes), place
        at += len(piece)
    return spans


def exact_listing(ges, source, *options):
    """Only a listing in a file keeps the source's control characters."""
    ges("dump", ges.binary("a", source), "-o", "a.gesa", *options)
    return (ges.path / "a.gesa").read_bytes().decode()


def spellings(table):
    body = re.search(rf"#define GES_{table}\(X\)(.*?)\n\n", TOKENS, re.DOTALL)[1]
    return [word.encode().decode("unicode_escape").encode("latin-1").decode() for word in re.findall('"(.*?)"', body)]


def aliases():
    table = re.findall(r"\{(?:0x(\w+)|'(.)'), GES_TOKEN_", (ROOT / "compiler/syntax/lexer.c").read_text())
    return [character or chr(int(code, 16)) for code, character in table]


def suite_scripts():
    suites = sorted((ROOT / "conformance/suites").rglob("*.md"))
    return [script for path in suites for script in re.findall("^```ges\n(.*?)^```", path.read_text(), re.M | re.S)]


def test_every_word_and_sign_of_the_lexer_is_highlighted():
    words = spellings("RESERVED_WORDS") + spellings("LABEL_WORDS")
    signs = spellings("PUNCTUATION") + aliases()
    contextual = spellings("CONTEXTUAL_WORDS")
    assert len(words) > 50 and len(signs) > 50 and len(contextual) > 90
    spans = agreed_spans("\n".join(words + signs) + PHRASES)
    assert [piece for piece, kind, _ in spans if kind in ("Plain", "Identifier", "Function") and piece.strip()] == []
    assert set(words + contextual) <= set(re.findall(r"\w+", " ".join(piece for piece, _, _ in spans)))


def test_a_word_in_backticks_is_a_name():
    spans = agreed_spans("emit Door_Open(`if`) `on")
    assert [(piece, kind) for piece, kind, _ in spans if piece[0].isalpha() or len(piece) > 3] == [
        ("emit", "Keyword"), ("Door_Open", "Message"), ("`if`", "Identifier"), ("on", "Keyword")]


def grammar_rules(node):
    """Each pattern under a part of a grammar, with its scope."""
    if isinstance(node, dict):
        yield from ((node[key], node.get("name", "")) for key in ("match", "begin", "end") if key in node)
        node = list(node.values())
    for child in node if isinstance(node, list) else []:
        yield from grammar_rules(child)


def rules_of(source):
    """The patterns that spell words or signs, without their escapes and ranges. Numbers spell units instead."""
    if source == "grammar":
        repository = GRAMMARS["source.ges"]["repository"]
        rules = grammar_rules([rule for name, rule in repository.items() if name != "number"])
        return [(re.sub(r"\\t|A-Z|a-z|0-9", "", pattern), scope) for pattern, scope in rules]
    text = re.sub(r'"\s+"', "", (ROOT / "libraries/highlight/script.c").read_text())
    return (re.findall(r'\{"([^"]+)",\s+&(\w+)\}', text)
            + re.findall(r'(?:\[\] =\s+|scan_(?:phrase|declaration)\(s, )"([^"]+)"()', text))


@pytest.mark.parametrize("source", ["grammar", "library"])
def test_the_words_and_signs_are_exactly_the_lexers(source):
    patterns = " ".join(pattern for pattern, _ in rules_of(source))
    words = spellings("RESERVED_WORDS") + spellings("LABEL_WORDS") + spellings("CONTEXTUAL_WORDS")
    assert set(re.findall("[a-z][a-z0-9]*", patterns)) == set(words)
    signs = spellings("PUNCTUATION") + aliases()
    assert set(re.findall(r"[^\0-~]", patterns)) == {sign for sign in signs if not sign.isascii()}


@pytest.mark.parametrize("source", ["grammar", "library"])
def test_the_selectors_are_exactly_the_parsers(source):
    table = re.search(r" selectors\[\] = \{(.*?)\n\};", (ROOT / "compiler/syntax/selector.c").read_text(), re.DOTALL)[1]
    # The longest rule has them all. The others add a second word to some.
    rule = max((pattern for pattern, scope in rules_of(source) if "selector" in scope), key=len)
    assert set(re.findall("[a-z]+", rule)) == {word.lower() for word in re.findall(r"\{GES_TOKEN_(\w+),", table)}


def test_only_reserved_words_cannot_be_labels():
    others = spellings("LABEL_WORDS") + spellings("CONTEXTUAL_WORDS")
    spans = agreed_spans("".join(f"{word}:Name\n" for word in spellings("RESERVED_WORDS") + others))
    assert [piece for piece, kind, _ in spans if kind == "Identifier"] == others


def test_real_scripts():
    scripts = suite_scripts()
    assert len(scripts) > 100
    kinds = {kind for _, kind, _ in agreed_spans("\n".join(scripts[::4] + [AWKWARD_SCRIPT]))}
    assert kinds >= set(KINDS.values()) - {"Register", "Module", "Label"}


@pytest.mark.parametrize("name", ["records", "text", "vectors", "awkward"])
def test_real_listings(ges, name):
    source = AWKWARD_SCRIPT if name == "awkward" else (ROOT / "bench/workloads" / f"{name}.ges").read_text()
    listing = exact_listing(ges, source, *["--addresses"] * (name != "text"))
    spans = agreed_spans(listing, "source.gesa")
    assert [piece for piece, _, scopes in spans if scopes == ("source.gesa",) and piece.strip()] == []
    labels = {piece for piece, kind, _ in spans if kind == "Label"}
    assert labels == set(re.findall(r"^(\w+):", listing, re.MULTILINE))
    embedded = "".join(piece for piece, _, scopes in spans if "meta.embedded.block.ges" in scopes)
    assert embedded.strip() == source.strip()
    assert spans[-2][1] == "Comment"


@pytest.mark.parametrize("root", GRAMMARS)
def test_random_text(root):
    """Made of the grammars' own words, so that it reaches every rule and the borders between them."""
    words = sorted(set(re.findall(r"[:.]?[A-Za-z][a-z0-9]*|[^\0-~]", json.dumps(GRAMMARS, ensure_ascii=False))))
    phrases = re.split("; |\n", PHRASES)[:-5]
    glue = [*"\n\n\n\r      \t'\"\\/:;.,#$@(){}[]|=-_%°019dmsrX\0\x85\u2028😀", "//", '// "', "''", "asm{", "unit:",
            "`", "`if`", "r2", "let ", "module ", "function ", '\n.segment source "a\\"b"', '\n.region-end "a"',
            "\n.segment code", '\n.source-line "a" 12 |', '\n.source-line "a" ', "\nAdd ", "\nAdd "]
    generator = random.Random(4)
    for _ in range(40):
        pools = generator.choices([glue, words, phrases], [12, 3, 1], k=250)
        agreed_spans("".join(map(generator.choice, pools)), root)


def test_the_extension_names_its_files():
    contributes = json.loads((EDITORS / "package.json").read_bytes())["contributes"]
    for language, grammar in zip(contributes["languages"], contributes["grammars"], strict=True):
        assert json.loads((EDITORS / language["configuration"]).read_bytes())["comments"] == {"lineComment": "//"}
        content = json.loads((EDITORS / grammar["path"]).read_bytes())
        assert (grammar["language"], grammar["scopeName"]) == (language["id"], content["scopeName"])
        assert language["extensions"] == [f".{extension}" for extension in content["fileTypes"]]


def assert_harmless(output):
    assert "\\u{1B}[2J\\u{7}\\u{202E}" in output
    assert not re.search("[\x1b\a\u202e]", without_color(output))


def test_control_characters_reach_no_terminal_and_no_colored_output(ges):
    assert "\x1b[2J" in exact_listing(ges, AWKWARD_SCRIPT)
    assert_harmless(ges("dump", "a.gesb").stdout)
    assert_harmless(ges("dump", "a.gesb", "--color").stdout)
    assert_harmless(ges("run", "a.gesb", "--color").stdout)
    for command in ":source 1", ":dump 1":
        assert_harmless(ges("run", "a.gesb", "--interactive", "--color", stdin=command).stderr)
    with Conversation(ges, "dump", "a.gesb", terminal=True) as talk:
        assert_harmless(talk.expect('.region-end "Code"'))


def test_the_console_colors_input_while_it_is_typed(ges):
    if not is_built_with("el_gets"):
        pytest.skip("ges was built without libedit")
    with Conversation(ges, "run", "--interactive", "--color", terminal=True) as talk:
        talk.expect("ges> ")
        talk.say("emit ConsoleOut(\x0e6 * 7")
        talk.expect("\x1b[1A\r\x1b[5C\x1b[35memit\x1b[0m \x1b[33mConsoleOut\x1b[0m(\r\n\x1b[34m6\x1b[0m * \x1b[34m7")
        # The cursor must move within its row, or the colours would land on another.
        talk.expect("\x1b8")
        talk.say("\x02")
        assert "\n" not in talk.expect("\x1b7")
        talk.say("\x05)\n")
        talk.expect("\x1b[34m42")
