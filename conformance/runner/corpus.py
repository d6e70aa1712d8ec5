"""Finds suite files, reads them and selects cases."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from . import authored, markdown
from .cases import Case, read_case
from .errors import Abort
from .protocol import FIRST, Protocol
from .shapes import require
from .yaml_subset import load_mapping


@dataclass
class Corpus:
    cases: list[Case] = field(default_factory=list)
    documents: dict[str, str] = field(default_factory=dict)  # SHA-256 by absolute path


def _suite_files(roots: Sequence[Path]) -> list[Path]:
    files: list[Path] = []
    for root in roots:
        found = sorted(root.rglob("*.md")) if root.is_dir() else [root]
        if not found:
            raise Abort("runner.invalidEnvironment", "no suite files here", path=str(root))
        files += found
    return list(dict.fromkeys(file.resolve() for file in files))


def load(roots: Sequence[Path], suite_patterns: Sequence[str] = (), protocol: Protocol = FIRST) -> Corpus:
    """Reads every suite below `roots`. With `suite_patterns`, suites whose id matches none are left unread."""
    corpus = Corpus()
    suite_ids: set[str] = set()
    for path in _suite_files(roots):
        try:
            data = path.read_bytes()
            lines = markdown.decode_lines(data)
            suite = authored.front_matter(protocol)(load_mapping(markdown.front_matter(lines)))
            require(suite["suiteId"] not in suite_ids, f"a second suite {suite['suiteId']}", "duplicateId")
            suite_ids.add(suite["suiteId"])
            if suite_patterns and not any(fnmatchcase(suite["suiteId"], pattern) for pattern in suite_patterns):
                continue
            cases: dict[str, Case] = {}
            for section in markdown.sections(lines):
                case = read_case(section, suite, path, protocol)
                require(cases.setdefault(case.id, case) is case, f"a second case {case.id}", "duplicateId")
        except Abort as error:
            raise error.at(path=str(path))
        corpus.cases += cases.values()
        corpus.documents[str(path)] = hashlib.sha256(data).hexdigest()
    return corpus


def select(cases: list[Case], kind: str, id_patterns: Sequence[str]) -> list[Case]:
    """Keeps the cases of `kind` (or `all`, or `supported`) whose id matches a pattern, in corpus order."""
    for pattern in id_patterns:
        if not any(fnmatchcase(case.id, pattern) for case in cases):
            raise Abort("schema.unknownReference", f"no case matches {pattern!r}")
    selected = [case for case in cases
                if (kind in ("all", case.kind) or (kind == "supported" and case.kind != "performance"))
                and (not id_patterns or any(fnmatchcase(case.id, pattern) for pattern in id_patterns))]
    if not selected:
        raise Abort("runner.invalidEnvironment", "no case is selected")
    return selected
