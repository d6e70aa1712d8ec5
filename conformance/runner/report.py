"""The machine-readable result of a run."""

from collections import Counter

from .execution import Outcome
from .shapes import Object

RUNNER = {"id": "ges.conformance.c", "version": "0.4.0"}
# In order of precedence: the first status that any case has is the run's.
EXIT_CODES = {"error": 2, "failed": 1, "skipped": 3, "passed": 0}


def build(outcome: Outcome, documents: dict[str, str]) -> Object:
    verdicts = outcome.verdicts
    counts = Counter(verdict.status for verdict in verdicts)
    profiles = {verdict.performance["profile"] for verdict in verdicts if verdict.performance}
    report = {
        "schemaVersion": 1,
        "runner": RUNNER,
        **outcome.identity,
        "performanceProfile": min(profiles) if len(profiles) == 1 else None,
        "status": next(status for status in EXIT_CODES if counts[status]),
        "summary": {"total": len(verdicts), **{key: counts[key] for key in ("passed", "failed", "skipped", "error")}},
        "cases": [verdict.to_json() for verdict in verdicts],
        "sourceDocuments": documents,
    }
    if evidence := {verdict.case.id: verdict.evidence for verdict in verdicts if verdict.evidence is not None}:
        report["measurementEvidence"] = evidence
    return report
