"""The outcome of one case, and the comparisons that build it up."""

from dataclasses import dataclass, field

from .cases import Case
from .shapes import Json, Object

MISMATCH = "conformance.assertion.mismatch"


def meets(expected: Object, actual: Object) -> bool:
    """Partial comparison: only the keys written count, and null stands for absent."""
    return expected == {"any": True} or all(actual.get(key) == value for key, value in expected.items())


def all_meet(expected: list[Object], actual: list[Object]) -> bool:
    return len(expected) == len(actual) and all(map(meets, expected, actual))


@dataclass
class Verdict:
    case: Case
    status: str = "passed"
    code: str = "conformance.passed"
    missing_capabilities: list[str] = field(default_factory=list)
    mismatches: list[Object] = field(default_factory=list)
    diagnostics: list[Object] = field(default_factory=list)
    actual_dump: str | None = None
    performance: Object | None = None
    evidence: Json = None
    notes: list[str] = field(default_factory=list)  # for the reader; not part of the report

    def end(self, status: str, code: str, note: str = "") -> "Verdict":
        self.status, self.code = status, code
        if note:
            self.notes.append(note)
        return self

    def mismatch(self, path: str, **facts: Json) -> None:
        self.mismatches.append({"path": path, "code": MISMATCH, **facts})
        self.end("failed", MISMATCH)

    def check(self, holds: bool, path: str, expected: Json, actual: Json) -> None:
        if not holds:
            self.mismatch(path, expected=expected, actual=actual)

    def check_equal(self, path: str, expected: Json, actual: Json) -> None:
        self.check(expected == actual, path, expected, actual)

    def check_keys(self, path: str, expected: Object, actual: Object) -> None:
        """Partial comparison, with a mismatch for each key that differs."""
        for key, value in expected.items():
            self.check_equal(f"{path}/{key}", value, actual.get(key))

    def to_json(self) -> Object:
        case = self.case
        return {
            "id": case.id, "suiteId": case.suite_id, "caseId": case.inputs["id"], "title": case.title,
            "kind": case.kind, "level": case.inputs["level"], "categories": case.inputs["categories"],
            "tags": case.inputs["tags"], "status": self.status, "code": self.code,
            "missingCapabilities": sorted(self.missing_capabilities), "mismatches": self.mismatches,
            "diagnostics": self.diagnostics, "runtimeLimits": [], "actualAssembler": self.actual_dump,
            "performance": self.performance,
        }
