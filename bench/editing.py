"""Times the language server from an edit to its diagnostics and completion, beside `ges check` on the same project."""

import functools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lsp_client import Client
from turns import Row, compare

FILES, RULES_PER_FILE = 20, 50
CATALOG = """ges-catalog 2
type Creep
    field hp: Number
    field pos: Point meter
event Think(creep: Creep, dt: Number second)
command Damage(creep: Creep, amount: Number)
"""
RULE = """// Rule {n}.
function scale{n}(_ amount) be amount * {n}
on Think(creep, dt) {{
    let share be scale{n}(creep.hp)
    if share > 10 {{
        emit after dt Strike{n}(creep: creep, amount: share)
    }}
}}
on Strike{n}(creep, amount) {{ emit Damage(creep: creep, amount: amount) }}

"""
# What is typed on the empty line after a statement, and an item that completion must then offer.
EDITS = {"a field, in a whole statement": ("let left be creep.hp", "hp"),
         "a field, in a broken statement": ("if floor(creep.", "hp"),
         "a variable, in a broken statement": ("emit Damage(creep: creep, amount: ", "share"),
         "a message": ("emit Dam", "Damage(creep,amount)")}
LINE = 4


def write_project(folder: Path) -> Path:
    """Gives the script to edit."""
    (folder / "game.catalog").write_text(CATALOG, "utf-8")
    (folder / "ges-project.gesd").write_text("programs: ['*.ges']\ncatalog: 'game.catalog'\n", "utf-8")
    for file in range(FILES):
        text = "".join(RULE.format(n=file * RULES_PER_FILE + rule) for rule in range(RULES_PER_FILE))
        (folder / f"rules{file}.ges").write_text(text.replace("hp)\n", "hp)\n\n", 1), "utf-8")
    return folder / "rules7.ges"


def turn(ges: Path, client: Client, script: Path, typed: str, wanted: str) -> Row:
    start = time.perf_counter_ns()
    subprocess.run([ges, "check", "--quiet"], cwd=script.parent, check=True)
    checked = time.perf_counter_ns()
    client.diagnostics.clear()
    client.edit(script.as_uri(), LINE, 0, 1000, typed)
    answer = client.ask("textDocument/completion", textDocument={"uri": script.as_uri()},
                        position={"line": LINE, "character": len(typed)})
    answered = time.perf_counter_ns()
    if script.as_uri() not in client.diagnostics or wanted not in [item["label"] for item in answer["result"]["items"]]:
        sys.exit(f"ges lsp gave no diagnostics, or did not offer {wanted} after '{typed}'")
    return [checked - start, answered - checked]


def measure(ges: Path, runs: int) -> dict[str, Row]:
    with tempfile.TemporaryDirectory() as folder, Client(ges.resolve()) as client:
        script = write_project(Path(folder))
        client.ask("initialize", capabilities={})
        client.open(script.as_uri(), script.read_text("utf-8"))
        client.ask("workspace/symbol", query="none")
        return {name: compare(functools.partial(turn, ges.resolve(), client, script, *edit), runs)
                for name, edit in EDITS.items()}
