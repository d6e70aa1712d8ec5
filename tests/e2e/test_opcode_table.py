"""What is known of an opcode comes from its row in the table, and never from its number."""

import re

import pytest

from conformance_support import ROOT

pytestmark = pytest.mark.release_only

FOLDERS = ["runtime", "compiler", "libraries", "cli", "conformance", "bench", "tests"]
ORDER_OR_SUM = r"(?:<=?|(?<!-)>=?|[-+/%*]=?)"
CONSTANT = r"GES_OP_\w+"
# An opcode in a variable goes by this name, or by `op` in a field of the compiler's.
HELD = r"(?:\bopcode|(?:node|step|in)->op)\b"
FORBIDDEN = re.compile(
    rf"{ORDER_OR_SUM}\s*(?:\(\w+\))?{CONSTANT}"
    rf"|(?:{CONSTANT}|{HELD})\s*(?!->|<= UINT8_MAX){ORDER_OR_SUM}"
    rf"|{CONSTANT}\s*\.\.\."
    r"|\(ges_opcode_id\)\([^()]*\s[-+*/%]\s")


def uses_of_numbers(source):
    code = re.sub(r'"(?:\\.|[^"\\\n])*"|//.*', "", source)
    return [match[0] for match in FORBIDDEN.finditer(code)]


def test_no_code_orders_or_computes_opcode_numbers():
    sources = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*")
               if path.suffix in (".c", ".h", ".inc", ".def", ".cpp")]
    assert len(sources) > 100
    found = {str(path.relative_to(ROOT)): uses_of_numbers(path.read_text(encoding="utf-8")) for path in sources}
    assert {path: uses for path, uses in found.items() if uses} == {}


@pytest.mark.parametrize("code", [
    "op >= GES_OP_OR", "GES_OP_OR < op", "op <=\n    (uint8_t)GES_OP_OR", "GES_OP_JUMP + kind", "op - GES_OP_DISTANCE",
    "opcode % 3", "opcode >= first", "node->op + 1", "opcode++", "case GES_OP_OR ... GES_OP_NOT:",
    "(ges_opcode_id)(create + 1)"])
def test_a_use_of_a_number_is_caught(code):
    assert uses_of_numbers(code)


def test_naming_an_opcode_is_allowed():
    assert uses_of_numbers("node->op == GES_OP_OR ? GES_OP_AND : table[opcode]; // opcode < GES_OP_OR") == []


def test_every_row_has_its_meaning_above_it():
    lines = (ROOT / "include/ges/opcodes.def").read_text(encoding="utf-8").splitlines()
    above_rows = [above for above, line in zip(lines, lines[1:]) if line.startswith("GES_OPCODE(")]
    assert len(above_rows) > 200
    assert [above for above in above_rows if not above.startswith("// ")] == []
