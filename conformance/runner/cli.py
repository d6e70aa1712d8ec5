"""The command line of conformance/run."""

import argparse
import json
import math
import sys
from pathlib import Path

from . import amendments, corpus, execution, explain, names, report, requests
from .adapter import Adapter
from .errors import Abort
from .protocol import FIRST, LATER, PROTOCOLS
from .shapes import Object

_HOME = Path(__file__).resolve().parent.parent
OWN_SUITES = {FIRST: _HOME / "suites", LATER: _HOME / "later-suites"}
EXIT_ABORTED = 2


def _seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be a positive number")
    return float(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="conformance/run", description="Runs Game Event Script conformance suites through an adapter.",
        epilog="Exit status: 2 for bad input, a protocol fault or a case error; else 1 for a failure; "
               "else 3 for a skip; else 0.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, kind: str = "all", judges: bool = False) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.add_argument("--corpus", action="append", type=Path, metavar="FILE|DIR",
                         help="a suite file, or a folder of them; repeatable (default: our own for the protocol)")
        sub.add_argument("--protocol", choices=PROTOCOLS, default=FIRST.name,
                         help=f"the form of the suites and of the adapter's answers (default: {FIRST.name})")
        sub.add_argument("--replaced-by", action="append", type=Path, default=[], metavar="FILE|DIR",
                         help=f"leave out the cases whose ids are in these suites of protocol {LATER.name}")
        sub.add_argument("--fixtures", type=Path, metavar="DIR",
                         help="where .gesb fixtures are (default: a 'fixtures' folder beside or above the suite)")
        sub.add_argument("--kind", choices=[*names.KINDS, "supported", "all"], metavar="KIND",
                         help=f"one kind of case, 'all', or 'supported' for all but performance (default: {kind})")
        sub.add_argument("--case", action="append", default=[], metavar="ID",
                         help="a case id; * and ? are wildcards, so 'SUITE/*' selects a suite; repeatable")
        sub.add_argument("--output", type=Path, metavar="FILE", help="where the JSON goes (default: stdout)")
        sub.add_argument("--check-performance", action="store_true",
                         help="check the results of performance cases without measuring them")
        if judges:
            sub.add_argument("--amendments", type=Path, metavar="FILE",
                             help="a table of expected values to replace, such as conformance/amendments.tsv")
            sub.add_argument("--explain", choices=["full", "diff", "ids", "none"], default="full",
                             help="how much stderr says about a case that did not pass (default: full)")
        sub.set_defaults(default_kind=kind)
        return sub

    command("validate", "check the suites and their fixtures")
    command("list", "list the selected cases")
    command("requests", "print the request that an adapter would be sent", kind="supported")
    verify = command("verify", "judge a saved response", kind="supported", judges=True)
    verify.add_argument("--observations", type=Path, required=True, metavar="FILE", help="the adapter's response")
    run = command("run", "run the selected cases and report", judges=True)
    run.add_argument("--timeout", type=_seconds, metavar="S",
                     help=f"for each process (default: 60, and in protocol {LATER.name} 0.1 more for each case)")
    run.add_argument("--performance-profile", action="append", default=[], metavar="P",
                     help="measure performance cases against this profile; repeatable")
    run.add_argument("--isolate", action="store_true",
                     help="blame a crash, hang or malformed answer on its case and go on, instead of aborting")
    run.add_argument("--adapter", nargs=argparse.REMAINDER, required=True,
                     help="the executable and its arguments; comes last")
    return parser


def _write(path: Path | None, data: bytes) -> None:
    if path is None:
        sys.stdout.buffer.write(data + b"\n")
        sys.stdout.buffer.flush()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data + b"\n")


def _write_json(path: Path | None, document: Object) -> None:
    _write(path, json.dumps(document, ensure_ascii=False, indent=2).encode())


def _conclude(options: argparse.Namespace, outcome: execution.Outcome, documents: dict[str, str]) -> int:
    result = report.build(outcome, documents)
    _write_json(options.output, result)
    if options.explain != "none":
        for verdict in (verdict for verdict in outcome.verdicts if verdict.status in ("failed", "error")):
            print(explain.headline(verdict) if options.explain == "ids"
                  else explain.explain(verdict, with_source=options.explain == "full") + "\n", file=sys.stderr)
        print(", ".join(f"{count} {name}" for name, count in result["summary"].items()), file=sys.stderr)
    return report.EXIT_CODES[result["status"]]


def _suite_patterns(options: argparse.Namespace) -> list[str]:
    """Running a few cases need not pay for reading every suite; validating and counting must."""
    if options.command in ("validate", "list") or not all("/" in pattern for pattern in options.case):
        return []
    return [pattern.partition("/")[0] for pattern in options.case]


def _execute(options: argparse.Namespace) -> int:
    protocol = PROTOCOLS[options.protocol]
    suites = corpus.load(options.corpus or [OWN_SUITES[protocol]], _suite_patterns(options), protocol)
    replaced = {case.id for case in corpus.load(options.replaced_by, _suite_patterns(options), LATER).cases}
    suites.cases = [case for case in suites.cases if case.id not in replaced]
    kind = options.kind or ("all" if options.check_performance else options.default_kind)
    plan = execution.Plan(corpus.select(suites.cases, kind, options.case), options.fixtures, options.check_performance)
    if options.command in ("run", "verify") and options.amendments:
        plan.amended = amendments.load(options.amendments)
    if options.command == "run":
        timeout = options.timeout or 60 + (0.1 * len(plan.cases) if protocol.is_later else 0)
        plan.profiles, plan.isolate = options.performance_profile, options.isolate
        return _conclude(options, execution.run(plan, Adapter(options.adapter, timeout)), suites.documents)
    if options.command == "verify":
        return _conclude(options, execution.verify(plan, options.observations.read_bytes()), suites.documents)
    if options.command == "requests":
        _write(options.output, requests.canonical_json(plan.request(plan.ordinary)))
    elif options.command == "validate":
        plan.request(plan.cases)
        _write_json(options.output, {"validated": len(plan.cases)})
    else:
        rows = [{"id": case.id, "kind": case.kind, "path": str(case.path),
                 "executionSupported": case.kind != "performance", "optionalMeasurement": case.kind == "performance"}
                for case in plan.cases]
        _write_json(options.output, {"total": len(suites.cases), "selected": len(rows), "cases": rows})
    return 0


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.command == "run" and not options.adapter:
        parser.error("--adapter needs an executable")
    if options.command == "run" and options.check_performance and options.performance_profile:
        parser.error("--check-performance excludes --performance-profile")
    try:
        return _execute(options)
    except Abort as error:
        abort = error
    except OSError as error:
        abort = Abort("runner.invalidEnvironment", str(error))
    except RecursionError:
        abort = Abort("resource.limitExceeded", "a value is nested too deeply")
    print(json.dumps(abort.to_json(), ensure_ascii=False), file=sys.stderr)
    return EXIT_ABORTED
