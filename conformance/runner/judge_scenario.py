"""Compares what each host did in each phase with what the case expects."""

from collections.abc import Callable

from .shapes import Object
from .values import matches
from .verdict import Verdict, all_meet, meets

_SCALARS = ("accepted", "paused", "waiting", "hostReady", "idleDurationMicroseconds", "pendingTimers")
_PARTIAL_EVENTS = ("diagnostic", "runtimeLimit")


def _pairwise(expected: list[Object], actual: list[Object], agree: Callable[[Object, Object], bool]) -> bool:
    return len(expected) == len(actual) and all(map(agree, expected, actual))


def event_matches(expected: Object, actual: Object, max_ulps: int | None) -> bool:
    event = expected["event"]
    if event in _PARTIAL_EVENTS:
        return event == actual["event"] and meets(expected[event], actual[event])
    return matches(expected, actual, max_ulps)


def _limits_match(expected: Object, actual: list[Object]) -> bool:
    remaining = iter(actual)
    return (all(any(meets(wanted, limit) for limit in remaining) for wanted in expected["include"])
            and not any(meets(banned, limit) for banned in expected["exclude"] for limit in actual))


def _judge_actions(verdict: Verdict, path: str, log: list[Object]) -> None:
    for position, entry in enumerate(log):
        for index, (action, outcome) in enumerate(zip(verdict.case.action_lists[entry["origin"]], entry["results"])):
            place = f"{path}/{position}/results/{index}"
            errors = outcome.get("errors", [outcome["error"]] if outcome.get("error") else [])
            verdict.diagnostics += errors
            if "expectErrors" in action:
                verdict.check(all_meet(action["expectErrors"], errors), f"{place}/errors", action["expectErrors"],
                              errors)
            else:
                expected, error = action.get("expectError"), next(iter(errors), None)
                verdict.check(meets(expected, error) if expected and error else expected == error, f"{place}/error",
                              expected, error)
            if "expectResult" in action:
                verdict.check_equal(f"{place}/result", action["expectResult"], outcome["result"])


def _judge_phase(verdict: Verdict, path: str, expected: Object, actual: Object) -> None:
    def compare(key: str, holds: Callable[[list[Object], list[Object]], bool]) -> None:
        wanted = expected.get(key, [])
        verdict.check(holds(wanted, actual[key]), f"{path}/{key}", wanted, actual[key])

    max_ulps = verdict.case.max_ulps
    earlier = len(verdict.mismatches)
    for channel in ("local", "outbound"):
        compare(channel, lambda wanted, seen: matches(wanted, seen, max_ulps))
    compare("diagnostics", all_meet)
    if "trace" in expected:
        compare("trace", lambda wanted, seen: _pairwise(wanted, seen, lambda a, b: event_matches(a, b, max_ulps)))
    if "runtimeLimits" in expected:
        verdict.check(_limits_match(expected["runtimeLimits"], actual["runtimeLimits"]), f"{path}/runtimeLimits",
                      expected["runtimeLimits"], actual["runtimeLimits"])
    verdict.check_keys(path, {key: expected[key] for key in _SCALARS if key in expected}, actual)
    verdict.check_keys(f"{path}/programStarts", expected.get("programStarts", {}), actual["programStarts"])
    _judge_actions(verdict, f"{path}/actions", actual["actions"])
    if len(verdict.mismatches) > earlier and actual["runtimeLimits"]:
        verdict.notes.append(f"{path} reached {', '.join(limit['name'] for limit in actual['runtimeLimits'])}")


def judge_scenario(verdict: Verdict, runtime: Object) -> None:
    expect = verdict.case.expect
    for index, host in enumerate(runtime["hosts"]):
        _judge_phase(verdict, f"/hosts/{index}/initialization", expect.get("initialization", {}),
                     host["initialization"])
        for step in (row["id"] for row in verdict.case.steps):
            _judge_phase(verdict, f"/hosts/{index}/steps/{step}",
                         {"accepted": True, **expect.get("steps", {}).get(step, {})}, host["steps"][step])
