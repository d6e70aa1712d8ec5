"""A small game, and an editor that names places by the text at them."""

import re
import sys

import pytest

from cli_support import GES, is_built_with
from conformance_support import ROOT

sys.path.append(str(ROOT / "bench"))
from lsp_client import Client  # noqa: E402

needs_server = pytest.mark.skipif(GES.exists() and not is_built_with("publishDiagnostics"),
                                  reason="ges was built without Jansson")

GAME = {
    "ges-project.gesd": "programs: ['scripts/*.ges', 'mod.ges']\ncatalog: 'game.catalog'\n",
    "game.catalog": """ges-catalog 2
// Something that walks.
type Orc
    // Hit points.
    field health: Number
    field place: Point meter
extension world.near(at: Point meter, radius: Number meter): List of Orc
event Seen(orc: Orc) with #angry, #calm
// Takes *some* health.
command Hurt(orc: Orc, amount: Number)
""",
    "scripts/rules.ges": """// How far a blow goes.
constant $reach be 2m
record :Loot as { gold: :Number }
// Twice as much.
function doubled(_ base) be base * 2

on Seen(orc) matching #angry {
    let crowd be :world.near(at: orc.place, radius: $reach)
    let note be "é😀"; emit Strike(target: orc, power: doubled(crowd[:count]))
    emit Hurt(orc: orc, amount: :Loot(gold: orc.health).gold)
}
""",
    "scripts/blows.ges": "// One blow lands.\non Strike(target, power) { emit Hurt(orc: target, amount: power) }\n",
    "mod.ges": "on Strike(target, power) { emit Hurt(orc: target, amount: power + 1) }\n",
}
RULES = "scripts/rules.ges"


def position(text, offset):
    lines = re.split("\r\n|\r|\n", text[:offset])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def offset_of(text, place):
    start = [0, *(found.end() for found in re.finditer("\r\n|\r|\n", text)), len(text)][place["line"]]
    return start + len(text[start:].encode("utf-16-le")[:2 * place["character"]].decode("utf-16-le"))


def apply_edits(text, edits):
    for edit in sorted(edits, key=lambda edit: -offset_of(text, edit["range"]["start"])):
        start, end = (offset_of(text, edit["range"][side]) for side in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    return text


class Editor(Client):
    def __init__(self, folder, files, snippets=True):
        super().__init__(GES)
        self.folder = folder
        self.texts = {self.uri(name): text.removeprefix("\ufeff") for name, text in files.items()}
        for name, text in files.items():
            folder.write(name, text)
        item = {"completionItem": {"snippetSupport": snippets}}
        self.offers = self.ask("initialize", capabilities={"textDocument": {"completion": item}})["result"]

    def __exit__(self, *failure):
        if failure[0] is None:
            assert self.ask("shutdown")["result"] is None
            self.notify("exit")
        super().__exit__()
        assert failure[0] is not None or self.process.returncode == 0

    def uri(self, name):
        return (self.folder / name).as_uri()

    def show(self, name, text=None):
        """Opens a file, with this text in place of the saved one."""
        self.texts[self.uri(name)] = self.texts[self.uri(name)] if text is None else text
        self.open(self.uri(name), self.texts[self.uri(name)])

    def about(self, method, name, **parameters):
        return self.ask(f"textDocument/{method}", textDocument={"uri": self.uri(name)}, **parameters)

    def at(self, method, name, marked, **parameters):
        """Asks about the first place that is as in `marked`, where ^ is the cursor."""
        text = self.texts[self.uri(name)]
        offset = text.index(marked.replace("^", "")) + marked.index("^")
        return self.about(method, name, position=position(text, offset), **parameters)

    def covered(self, uri, span):
        text = self.texts[uri]
        return text[offset_of(text, span["start"]):offset_of(text, span["end"])]

    def places(self, response):
        return [(place["uri"].rpartition("/")[2], place["range"]["start"]["line"] + 1,
                 self.covered(place["uri"], place["range"])) for place in response["result"]]

    def reported(self, name):
        self.ask("workspace/symbol", query="none")
        return self.diagnostics.get(self.uri(name), [])

    def problems(self, name):
        return [(found["code"], self.covered(self.uri(name), found["range"])) for found in self.reported(name)]
