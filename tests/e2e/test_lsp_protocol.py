"""How `ges lsp` holds up: bad messages, half-typed scripts, long sessions, and a client that is not ours."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from cli_support import GES, HANG_SECONDS, Folder, environment
from conformance_support import ROOT
from lsp_support import GAME, RULES, Client, Editor, needs_server, position

pytestmark = needs_server


def framed(body):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


@pytest.mark.parametrize("make, code", [
    (lambda: framed(b"{"), -32700), (lambda: framed(b'{"a": "\xff"}'), -32700), (lambda: framed(b""), -32700),
    (lambda: framed(b"[" * 100_000), -32700), (lambda: framed(b"[]"), -32700), (lambda: b"a" * 5000, -32700),
    (lambda: b"Content-Length: -4\r\n\r\n{}", -32700), (lambda: b"Content-Length: " + b"9" * 30 + b"\r\n\r\n", -32700),
    (lambda: framed(b" " * (32 * 1024 * 1024 + 1)), -32700), (lambda: framed(b'{"id": 1.5, "method": "a"}'), -32600),
    (lambda: framed(b'{"id": "a"}'), -32600), (lambda: framed(b'{"id": "a", "method": "a"}'), -32601),
    (lambda: framed(b'{"id": "a", "method": "textDocument/hover", "params": 3}'), -32602)])
def test_a_bad_message_gets_an_error_and_the_session_goes_on(ges, make, code):
    with Editor(ges, {}) as editor:
        editor.write(make())
        assert editor.receive()["error"]["code"] == code


def test_bad_parameters_lose_nothing(ges):
    with Editor(ges, GAME) as editor:
        editor.show(RULES)
        editor.reported(RULES)
        editor.edit(editor.uri(RULES), 1, 9, 2, "backwards")
        assert editor.receive()["method"] == "window/logMessage"
        assert editor.reported(RULES) == []
        assert editor.about("hover", RULES, position={"line": -1, "character": 0})["error"]["code"] == -32602
        assert editor.about("hover", RULES, position={"line": 2**62, "character": 2**62})["result"] is None


def test_the_life_cycle(ges):
    with Client(GES) as client:
        assert client.ask("shutdown")["error"]["code"] == -32002
        assert client.ask("initialize")["result"]["serverInfo"]["name"] == "ges"
        assert client.ask("initialize")["error"]["code"] == -32600
        client.notify("exit")
    assert client.process.returncode == 1
    assert "takes no file" in ges("lsp", "a.ges", code=2).stderr


def test_every_request_is_answered_while_a_script_is_typed(ges):
    with Editor(ges, GAME) as editor:
        editor.show(RULES, "")
        text = GAME[RULES]
        for at, character in enumerate(text):
            before = position(text, at)
            editor.edit(editor.uri(RULES), before["line"], before["character"], before["character"], character)
            cursor = position(text, at + 1)
            for method in ["completion", "signatureHelp", "hover", "references", "documentSymbol",
                           "semanticTokens/full"]:
                assert "result" in editor.about(method, RULES, position=cursor)
        assert editor.reported(RULES) == []


@pytest.mark.release_only
@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs /proc")
def test_memory_stays_flat_over_ten_thousand_edits(ges):
    with Editor(ges, {}) as editor:
        editor.show("a.ges", "on Main(args) {\nlet a be [hp: 1]\n\n}\n")

        def kilobytes_after(edits):
            for number in edits:
                typed = f"let b{number} be a." + "hp" * (number % 2)
                editor.edit(editor.uri("a.ges"), 2, 0, 100, typed)
                answer = editor.about("completion", "a.ges", position={"line": 2, "character": len(typed)})
                assert [item["label"] for item in answer["result"]["items"]] == ["hp"]
            return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{editor.process.pid}/status").read_text())[1])

        settled = kilobytes_after(range(1000))
        # The smallest block, lost with each edit, would come to 280 KiB.
        assert kilobytes_after(range(1000, 10_000)) - settled < 200


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")
def test_neovim_with_our_set_up(tmp_path):
    folder = Folder(tmp_path / "jeu d'été")
    for name, text in GAME.items():
        folder.write(name, "\ufeff" + text.replace("doubled(crowd", "doubled(crwod").replace("\n", "\r\n"))
    homes = {f"XDG_{kind}_HOME": str(tmp_path / "home") for kind in ("CONFIG", "DATA", "CACHE", "STATE")}
    result = subprocess.run(
        ["nvim", "--headless", "-n", "-i", "NONE", "-u", ROOT / "editors/neovim.lua", RULES, "-S",
         ROOT / "tests/e2e/neovim_session.lua"], cwd=folder.path, stdin=subprocess.DEVNULL, capture_output=True,
        env=environment(PATH=f"{GES.parent.resolve()}{os.pathsep}{os.environ['PATH']}", **homes), timeout=HANG_SECONDS)
    assert result.returncode == 0, result.stderr.decode()
    assert json.loads(result.stdout) == {
        "marked": "crwod", "hover": "crowd: List of Orc", "fields": ["health", "place"],
        "definition": ["game.catalog", "command Hurt(orc: Orc, amount: Number)"]}
    folder("check", "--deny-warnings")
    folder("format", "--check", RULES)
    assert all("Smite(" in (folder / name).read_text("utf-8") for name in [RULES, "scripts/blows.ges", "mod.ges"])
