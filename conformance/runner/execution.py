"""Takes the selected cases to their verdicts, through a live adapter or a saved response."""

from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from . import amendments, performance, requests
from .adapter import Adapter, identity_in, read_response
from .cases import Case
from .errors import Abort
from .judge import judge, without_capability
from .shapes import Object
from .verdict import Verdict

_NOT_MEASURED = "conformance.runner.measurementNotPerformed"
_ADAPTER_FAULT = "conformance.runner.executionError"
_STALE_AMENDMENT = "conformance.runner.staleAmendment"


@dataclass
class Plan:
    """The selected cases and how to treat them."""

    cases: list[Case]
    fixtures: Path | None = None
    check_performance: bool = False  # Send performance cases as ordinary ones, for their results alone.
    profiles: list[str] = field(default_factory=list)
    isolate: bool = False
    amended: list[amendments.Amendment] = field(default_factory=list)

    @property
    def ordinary(self) -> list[Case]:
        return [case for case in self.cases if case.kind != "performance" or self.check_performance]

    def request(self, cases: list[Case]) -> Object:
        return requests.envelope([requests.build(case, self.fixtures) for case in cases])

    def judge(self, case: Case, response: Object) -> Verdict:
        """Judges a case with its amendments. One that the case would pass without is stale, and fails it."""
        own = [amendment for amendment in self.amended if amendment.case_id == case.id]
        verdict = judge(amendments.apply(case, own) if own else case, response)
        for amendment in own if verdict.status == "passed" else []:
            others = [other for other in own if other is not amendment]
            if judge(amendments.apply(case, others), response).status == "passed":
                verdict.end("failed", _STALE_AMENDMENT, f"passes without the amendment of {amendment.path}")
        return verdict


@dataclass
class Outcome:
    identity: Object
    verdicts: list[Verdict]


def _outcome(plan: Plan, identity: Object, verdicts: list[Verdict]) -> Outcome:
    """Puts verdicts in corpus order. What has none is a performance case that nobody asked to measure."""
    def unmeasured(case: Case) -> Verdict:
        unable = without_capability(case, identity["capabilities"], ("performance",))
        return unable or Verdict(case, "skipped", _NOT_MEASURED)

    by_id = {verdict.case.id: verdict for verdict in verdicts}
    return Outcome(identity, [by_id.get(case.id) or unmeasured(case) for case in plan.cases])


def verify(plan: Plan, saved: bytes) -> Outcome:
    response = read_response(saved, plan.request(plan.ordinary))
    return _outcome(plan, identity_in(response), [plan.judge(case, response) for case in plan.ordinary])


def _run_together(plan: Plan, adapter: Adapter, cases: list[Case], request: Object) -> list[Verdict]:
    response = adapter.ask(request)
    return [plan.judge(case, response) for case in cases]


def _run_suite_isolated(plan: Plan, adapter: Adapter, cases: list[Case]) -> list[Verdict]:
    """After a crash, a hang or a malformed answer, runs each case alone to find the ones to blame."""
    request = plan.request(cases)
    try:
        return _run_together(plan, adapter, cases, request)
    except Abort as fault:
        if len(cases) == 1:
            note = "\n".join([fault.message, *(f"{key}: {value}" for key, value in fault.context.items() if value)])
            return [Verdict(cases[0]).end("error", _ADAPTER_FAULT, note)]
        verdicts = [verdict for case in cases for verdict in _run_suite_isolated(plan, adapter, [case])]
        if not any(verdict.code == _ADAPTER_FAULT for verdict in verdicts):
            raise fault.at(suite=cases[0].suite_id, hint="no single case of the suite causes this")
        return verdicts


def _run_correctness(plan: Plan, adapter: Adapter, cases: list[Case]) -> list[Verdict]:
    if not plan.isolate:
        return _run_together(plan, adapter, cases, plan.request(cases)) if cases else []
    return [verdict for _, suite in groupby(cases, lambda case: case.suite_id)
            for verdict in _run_suite_isolated(plan, adapter, list(suite))]


def _run_profile(plan: Plan, adapter: Adapter, profile: str, cases: list[Case]) -> list[Verdict]:
    verdicts = _run_correctness(plan, adapter, cases)
    passed = [verdict for verdict in verdicts if verdict.status == "passed"]
    if len(passed) < len(verdicts):
        for verdict in passed:
            verdict.end("skipped", _NOT_MEASURED)
        return verdicts
    measured = [requests.build(case) | {"measurement": performance.workload(case, profile)} for case in cases]
    response = adapter.ask(requests.envelope(measured), "--measure")
    for verdict in verdicts:
        performance.judge_measurement(verdict, profile, response)
    return verdicts


def _run_performance(plan: Plan, adapter: Adapter) -> list[Verdict]:
    description = adapter.describe()
    if unknown := [profile for profile in plan.profiles if profile not in description["performanceProfiles"]]:
        raise Abort("runner.missingPerformanceProfile", f"the adapter has no profile {unknown[0]}")
    verdicts: list[Verdict] = []
    by_profile: dict[str, list[Case]] = {}
    for case in (case for case in plan.cases if case.kind == "performance"):
        if unable := without_capability(case, description["capabilities"], ("performance",)):
            verdicts.append(unable)
        elif profile := performance.profile_for(case, plan.profiles):
            by_profile.setdefault(profile, []).append(case)
        else:
            verdicts.append(Verdict(case, "error", "conformance.runner.missingPerformanceProfile"))
    for profile, cases in by_profile.items():
        verdicts += _run_profile(plan, adapter, profile, cases)
    return verdicts


def run(plan: Plan, adapter: Adapter) -> Outcome:
    verdicts = _run_performance(plan, adapter) if plan.profiles else []
    verdicts += _run_correctness(plan, adapter, plan.ordinary)
    if not adapter.identity:
        adapter.describe()
    return _outcome(plan, adapter.identity, verdicts)
