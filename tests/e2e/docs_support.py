"""Finds the pages of the manual and the code blocks in them."""

import re
import textwrap
from dataclasses import dataclass

from conformance_support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")),
         *sorted(path for path in ROOT.glob("examples/**/README.md") if "node_modules" not in path.parts)]
BLOCK = re.compile(r"^(?: *<!-- (?P<marks>[^\n]*) -->\n)? *(?P<fence>```+|~~~+)(?P<kind>[^\n]*)\n"
                   r"(?P<text>.*?)^ *(?P=fence)$", re.MULTILINE | re.DOTALL)


def page_name(page):
    return str(page.relative_to(ROOT))


@dataclass
class Block:
    line: int
    kind: str
    text: str
    marks: dict
    output: str | None = None


def read_marks(comment):
    """`fails; file: a.ges` gives {"fails": "", "file": "a.ges"}."""
    return dict(mark.partition(": ")[::2] for mark in comment.split("; ")) if comment else {}


def read_blocks(markdown):
    """The blocks in order, each with the `output` block that follows it."""
    blocks = []
    for found in BLOCK.finditer(markdown):
        block = Block(markdown.count("\n", 0, found.start("fence")) + 1, found["kind"], textwrap.dedent(found["text"]),
                      read_marks(found["marks"]))
        if block.kind == "output":
            assert blocks and blocks[-1].output is None, f"line {block.line}: this is the output of no block"
            blocks[-1].output = block.text
        else:
            blocks.append(block)
    assert not re.search(r"^ *(```|~~~)|\n\n {4}[^ |*-]", prose(markdown), re.MULTILINE), "code outside a closed fence"
    return blocks


def prose(markdown):
    return BLOCK.sub("", markdown)
