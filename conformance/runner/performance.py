"""Asks for measurements and holds them to a profile's bounds."""

from . import observed
from .cases import Case
from .judge import checked
from .numbers import spell
from .shapes import Object
from .verdict import Verdict


def profile_for(case: Case, requested: list[str]) -> str | None:
    return next((profile for profile in requested if profile in case.expect["performance"]["profiles"]), None)


def _metrics(case: Case, profile: str) -> dict[str, Object]:
    metrics: dict[str, Object] = case.expect["performance"]["profiles"][profile]["metrics"]
    return metrics


def workload(case: Case, profile: str) -> Object:
    """The `measurement` key of a request."""
    metrics = [{"id": name, "unit": metric["unit"]} for name, metric in _metrics(case, profile).items()]
    return {"profile": profile, **case.inputs["performance"], "metrics": metrics}


def _allowed(metric: Object) -> float:
    bounds = [metric["maximum"]] if "maximum" in metric else []
    if "toleranceRelative" in metric:
        bounds.append(metric["reference"] * (1 + metric["toleranceRelative"]))
    if "toleranceAbsolute" in metric:
        bounds.append(metric["reference"] + metric["toleranceAbsolute"])
    return float(min(bounds))


def judge_measurement(verdict: Verdict, profile: str, response: Object) -> None:
    case = verdict.case
    seen = checked(case, lambda value: observed.measurement(workload(case, profile), value),
                   response["observations"].get(case.id))
    if seen["status"] == "error":
        verdict.end("error", "conformance.runner.executionError", seen.get("detail", ""))
        return
    measured = {metric["id"]: float(metric["value"]) for metric in seen["measurement"]["metrics"]}
    results = {}
    for name, metric in _metrics(case, profile).items():
        value, allowed, unit = measured[name], _allowed(metric), metric["unit"]
        results[name] = {"measured": spell(value), "reference": spell(metric["reference"]), "allowed": spell(allowed),
                         "unit": unit, "passed": value <= allowed}
        if value > allowed:
            verdict.mismatch(f"/performance/metrics/{name}", maximum=spell(allowed), unit=unit, actual=spell(value))
    verdict.performance = {"profile": profile, "metrics": results}
    verdict.evidence = seen.get("evidence")
