"""What `ges lsp` answers about a game."""

import re

import pytest

from cli_support import Folder
from conformance_support import ROOT
from lsp_support import GAME, RULES, Editor, apply_edits, needs_server, offset_of, position

pytestmark = needs_server


@pytest.fixture
def editor(ges):
    with Editor(ges, GAME) as editor:
        editor.show(RULES)
        yield editor


def test_diagnostics_follow_edits_into_other_files(editor):
    assert not any(editor.reported(name) for name in GAME)
    editor.show("scripts/blows.ges",
                "function doubled(_ base) be 1\non Strike(target, power) {\n let be\n let a be powr\n}\n")
    assert editor.problems("scripts/blows.ges") == [("parse.syntax", "be"), ("validate.unresolvedVariable", "powr")]
    assert [found["code"] for found in editor.reported(RULES)] == ["validate.duplicateFunction"]
    editor.notify("textDocument/didClose", textDocument={"uri": editor.uri("scripts/blows.ges")})
    assert not any(editor.reported(name) for name in GAME)


@pytest.mark.parametrize("right, wrong, severity", [
    ("orc.health", "orc.helth", 2), ("emit Hurt", "emit Hurtt", 2), ("#angry", "#angyr", 2), ("amount:", "amont:", 2),
    ("doubled(crowd", "doubled(crwod", 1), ("world.near", "world.naer", 1), (": $reach", ": $raech", 1),
    (": doubled", ": doubeld", 1), (":count", ":cuont", 1), ("(gold:", "(glod:", 1)])
def test_a_quick_fix_mends_a_misspelling(editor, right, wrong, severity):
    text = GAME[RULES].replace(right, wrong)
    editor.show(RULES, text)
    problem = editor.reported(RULES)[0]
    assert problem["severity"] == severity and "Did you mean" in problem["message"]
    fix = editor.about("codeAction", RULES, range=problem["range"], context={"diagnostics": []})["result"][0]
    assert apply_edits(text, fix["edit"]["changes"][editor.uri(RULES)]) == GAME[RULES]


def complete(editor, marked):
    text = GAME[RULES] + marked.replace("^", "") + "\non Later { emit Seen(orc: nothing) }\n"
    editor.show(RULES, text)
    cursor = position(text, len(GAME[RULES]) + marked.index("^"))
    return {item["label"]: item for item in editor.about("completion", RULES, position=cursor)["result"]["items"]}


@pytest.mark.parametrize("body", [
    "orc.^ }", "orc.^", "let a be orc.^\n emit Later\n}", "if orc.^\n}", "emit Hurt(orc: orc, amount: floor(orc.^\n}",
    "emit Hurt(orc:orc.^) }", "let a be 1 when orc.^\n}", "emit after orc.^\n}", "for n from orc.^\n}",
    "let a be [orc][:order by o => o.^\n}", "let a be :world.near(at: orc.place, radius: 1m)[1].^health }",
    "let be\n let a be clamp orc.^\n}"])
def test_fields_are_completed_in_unfinished_code(editor, body):
    items = complete(editor, "on Seen(orc) { " + body)
    assert {label: item["detail"] for label, item in items.items()} == {"health": "Number", "place": "Point meter"}


@pytest.mark.parametrize("marked, label, inserted", [
    ("on Seen(orc) { emit ^ }", "Hurt(orc,amount)", "Hurt(orc: $1, amount: $2)"),
    ("on Seen(orc) { emit after 1s Str^", "Strike(target,power)", "Strike(target: $1, power: $2)"),
    ("on Seen(orc) { emit Hu^(orc: orc) }", "Hurt(orc,amount)", "Hurt"),
    ("on ^", "Seen(orc)", "Seen(orc)"),
    ("on Seen(^", "orc", "orc"),
    ("on Seen(orc) { emit Hurt(orc: [1, 2], ^) }", "amount: ", "amount: "),
    ("on Seen(orc) { let a be :Loot(^", "gold: ", "gold: "),
    ("on Seen(orc) { let a be :world.^ }", "world.near(at,radius)", "world.near(at: $1, radius: $2)"),
    ("on Seen(orc) { let a be :^ }", "state.get(_)", "state.get($1)"),
    ("on Seen(orc) { let a be [1][:fil^] }", "filter", "filter"),
    ("on Seen(orc) { emit Hurt(orc:o^", "orc", "orc"),
    ("on Seen(orc) { let a be :Point(^", "x: ", "x: "),
    ("record :Bag as { size: :Number; half: :Number computed by ^ }", "size", "size"),
    ("on Seen(orc as :^", "Orc", "Orc"),
    ("on Seen(orc) matching #^", "calm", "calm"),
    ("on Seen(orc) { let a be $^", "reach", "reach"),
    ("on Seen(orc) { let a be dou^", "doubled(_)", "doubled($1)"),
    ("on Seen(orc) { let total be 1\n let a be [2][:select n => n + ^", "total", "total")])
def test_completion(editor, marked, label, inserted):
    assert complete(editor, marked)[label]["textEdit"]["newText"] == inserted


def test_completion_offers_nothing_out_of_place(editor):
    for marked in ["// orc.^", "on Seen(orc) { let a be 'orc.^' }", "on Seen(orc) { let a be 1.^ }"]:
        assert complete(editor, marked) == {}
    items = complete(editor, "on Seen(orc) { if true { let inner be 1 }\n let own be ^\n let later be 2 }")
    assert "orc" in items and not {"inner", "own", "later", "crowd"} & set(items)
    assert "zzz" not in complete(editor, "on Seen(orc) { emit Later with #zzz^ }")


def test_completion_without_snippets(ges):
    with Editor(ges, GAME, snippets=False) as editor:
        assert complete(editor, "on A { emit H^")["Hurt(orc,amount)"]["textEdit"]["newText"] == "Hurt(orc: , amount: )"


def test_the_selectors_are_the_grammars(editor):
    offered = {label for label, item in complete(editor, "on A { [1][:^] }").items() if item["kind"] == 2}
    grammar = (ROOT / "editors/syntaxes/ges.tmLanguage.json").read_text("utf-8")
    assert offered == set(re.search(r"[a-z|]*\|filter\|[a-z|]*", grammar)[0].split("|"))


@pytest.mark.parametrize("marked, heading, comment", [
    ("doubled(cr^owd", "crowd: List of Orc", ""), ("orc.pl^ace", "place: Point meter", ""),
    ("orc.^health", "health: Number", "Hit points.\n"),
    (": ^$reach", "constant $reach: Number meter", "How far a blow goes.\n"),
    ("emit H^urt", "Hurt(orc: Orc, amount: Number)", "Takes \\*some\\* health.\n"),
    (": doub^led", "function doubled(_): Number", "Twice as much.\n"), ("be ba^se", "base: Number", ""),
    (":world.ne^ar", ":world.near(at: Point meter, radius: Number meter): List of Orc", "")])
def test_hover(editor, marked, heading, comment):
    assert editor.at("hover", RULES, marked)["result"]["contents"]["value"] == f"```ges\n{heading}\n```\n{comment}"


def test_signature_help(editor):
    editor.show(RULES, "on Seen(orc) { emit Hurt(orc: [orc, orc][1], amount: (1 + ")
    found = editor.at("signatureHelp", RULES, "1 + ^")["result"]
    signature, = found["signatures"]
    assert signature["label"][slice(*signature["parameters"][found["activeParameter"]]["label"])] == "amount: Number"
    assert editor.at("signatureHelp", RULES, "{ ^")["result"] is None


@pytest.mark.parametrize("save", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip()])
def test_definitions_and_references(tmp_path, save):
    with Editor(Folder(tmp_path / "jeu d'été 100%"), {name: save(text) for name, text in GAME.items()}) as editor:
        editor.show(RULES)
        handlers = [("mod.ges", 1, "Strike"), ("blows.ges", 2, "Strike")]
        for marked, places in {"emit St^rike": handlers, "emit ^Hurt": [("game.catalog", 10, "Hurt")],
                               "orc.health^": [("game.catalog", 5, "health")],
                               "#an^gry": [("game.catalog", 8, "angry")],
                               "wor^ld.near": [("game.catalog", 7, "world.near")],
                               "(^crowd": [("rules.ges", 8, "crowd")],
                               ").go^ld": [("rules.ges", 3, "gold")], "le^t": []}.items():
            assert editor.places(editor.at("definition", RULES, marked)) == places
        sends = [("rules.ges", 9, "Strike")]
        assert editor.places(editor.at("references", "mod.ges", "St^rike")) == sends
        assert editor.places(editor.at("references", RULES, "St^rike")) == handlers + sends
        everywhere = editor.at("references", "game.catalog", "H^urt", context={"includeDeclaration": True})
        assert editor.places(everywhere) == [
            ("game.catalog", 10, "Hurt"), ("mod.ges", 1, "Hurt"), ("blows.ges", 2, "Hurt"), ("rules.ges", 10, "Hurt")]


@pytest.mark.parametrize("name, marked, old, new", [
    (RULES, "St^rike", "Strike", "Smite"), ("mod.ges", "pow^er + 1", "power", "force"),
    (RULES, "pow^er", "power", "force"),
    (RULES, "$re^ach", "reach", "span"), (RULES, "cr^owd", "crowd", "mob"), (RULES, "dou^bled", "doubled", "twice"),
    (RULES, "go^ld", "gold", "coins"), (RULES, ":Lo^ot", "Loot", "Prize")])
def test_rename(editor, name, marked, old, new):
    assert editor.covered(editor.uri(name), editor.at("prepareRename", name, marked)["result"]) == old
    changes = editor.at("rename", name, marked, newName=new)["result"]["changes"]
    for file, text in GAME.items():
        assert apply_edits(text, changes.get(editor.uri(file), [])) == text.replace(old, new)


@pytest.mark.parametrize("more, marked, new, reason", [
    ("", "emit H^urt", "Harm", "engine"), ("", "Seen(o^rc)", "foe", "engine"), ("", ".he^alth", "life", "engine"),
    ("on Main(args) {}", "ar^gs", "words", "engine"), ("", "cr^owd", "note", "taken"),
    ("", "cr^owd", "emit", "allowed"),
    ("", "St^rike", "Hurt", "taken"), ("", "St^rike", "strike", "allowed"), ("", "cr^owd", "a b", "letters"),
    ("on A(bag) { emit B(bag.gold) }", "go^ld", "coins", "not certain"),
    ("on A { emit }", "St^rike", "Smite", "syntax")])
def test_a_rename_that_could_change_the_game_is_refused(editor, more, marked, new, reason):
    editor.show(RULES, GAME[RULES] + more)
    assert reason in editor.at("rename", RULES, marked, newName=new)["error"]["message"]


def test_a_variable_is_renamed_while_another_script_is_broken(editor):
    editor.show("scripts/blows.ges", "on {")
    assert len(editor.at("rename", RULES, "cr^owd", newName="mob")["result"]["changes"][editor.uri(RULES)]) == 2


def test_symbols(editor):
    editor.show(RULES, "module a.b\n" + GAME[RULES] + "on Broken(")
    symbols = editor.about("documentSymbol", RULES)["result"]
    assert [symbol["name"] for symbol in symbols] == ["a.b", "$reach", ":Loot", "doubled", "Seen", "Broken"]
    assert [field["name"] for field in symbols[2]["children"]] == ["gold"]
    assert [symbol["name"] for symbol in editor.ask("workspace/symbol", query="stk")["result"]] == ["Strike", "Strike"]


@pytest.mark.parametrize("text", [
    GAME[RULES], "\ufeffon A{emit B('😀')}\r\n\r\n\r\n// é\r\n", "on A {}", "on A {}\n\n\n"])
def test_formatting_is_the_commands(editor, ges, text):
    editor.show(RULES, text)
    formatted = apply_edits(text, editor.about("formatting", RULES)["result"])
    assert formatted == ges("format", stdin=text).stdout
    editor.show(RULES, formatted)
    assert editor.about("formatting", RULES)["result"] == []
    editor.show(RULES, text + "\non {")
    assert editor.about("formatting", RULES)["result"] is None


def test_semantic_tokens(editor):
    text = "on Seen(orc) { // é\r\n let a be '😀\r\nb' + orc.health }"
    editor.show(RULES, text)
    types = editor.offers["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"]
    numbers = editor.about("semanticTokens/full", RULES)["result"]["data"]
    line, character, tokens = 0, 0, []
    for down, right, length, kind, _ in zip(*[iter(numbers)] * 5):
        line, character = line + down, right + (0 if down else character)
        start, end = (offset_of(text, {"line": line, "character": at}) for at in (character, character + length))
        tokens.append(f"{types[kind]} {text[start:end]}")
    assert tokens == ["keyword on", "event Seen", "parameter orc", "comment // é", "keyword let", "variable a",
                      "keyword be",
                      "string '😀", "string b'", "parameter orc", "property health"]


def test_a_script_without_a_project(ges):
    with Editor(ges, {}) as editor:
        text = "\ufeffon Main(args) { emit ConsoleOut('😀', agrs) }"
        editor.open("untitled:1", text)
        editor.show("new.ges", text)
        assert editor.problems("new.ges") == [("validate.unresolvedVariable", "agrs")]
        assert editor.diagnostics["untitled:1"] == editor.reported("new.ges")
        assert editor.places(editor.at("definition", "new.ges", "^args")) == [("new.ges", 1, "args")]
        start = position(text, text.index("agrs"))["character"]
        editor.edit(editor.uri("new.ges"), 0, start, start + 4, "args")
        assert editor.reported("new.ges") == []


def test_a_file_is_one_document_under_any_uri(ges):
    with Editor(ges, {**GAME, RULES: GAME[RULES] + "oops"}) as editor:
        editor.show("mod.ges")
        assert editor.problems(RULES) == [("parse.syntax", "oops")]
        (ges / "link").symlink_to("scripts")
        uri = editor.uri("link/rules.ges").replace("rules", "%72u%6ces")
        editor.open(uri, GAME[RULES].replace(".health", ".helth"))
        assert editor.reported(RULES) == []
        assert [found["code"] for found in editor.diagnostics[uri]] == ["analysis.unknownField"]


def test_tests_and_scripts_outside_the_programs_know_the_catalog(editor):
    editor.folder.write("a.test.ges", "")
    editor.show("a.test.ges", "on TestIt { :expect.equal(1, 1); :world.far() }")
    editor.show("loose.ges", "on Seen(orc) { emit Hurt(orc: orc, amount: orc.helth) }")
    assert [code for code, _ in editor.problems("a.test.ges")] == ["validate.unknownExtension"]
    assert editor.problems("loose.ges") == [("analysis.unknownField", "helth")]


def test_changes_to_the_catalog_and_on_disk_are_seen(editor, ges):
    editor.show("game.catalog", GAME["game.catalog"].replace("health:", "life:"))
    assert editor.problems(RULES) == [("analysis.unknownField", "health")]
    editor.edit(editor.uri("game.catalog"), 2, 0, 4, "kind")
    assert [(found["code"], found["range"]["start"]["line"]) for found in editor.reported("game.catalog")] == [
        ("catalog.invalid", 2)]
    ges.write("mod.ges", b"// caf\xe9\n")
    assert editor.reported("mod.ges")[0]["code"] == "cli.invalidEncoding"
    ges.write("ges-project.gesd", "programz: []\n")
    assert "programz" in editor.reported("ges-project.gesd")[0]["message"]
    assert editor.reported("mod.ges") == []
    editor.show("items.gesd", "a: [1,")
    assert len(editor.reported("items.gesd")) == 1
