"""`ktconform run`: hold a cluster to the spec."""

import argparse
import os
from contextlib import ExitStack
from pathlib import Path

from ktconform.cli import cluster_options
from ktconform.cli.commands import Commands
from ktconform.cli.console import complain, log_requests, say
from ktconform.errors import BadInput
from ktconform.runner.collector import Collector

RESULTS = ("report.json", "junit.xml", "cucumber.json", "report.html", "report.md", "evidence/[A-Z]*-[0-9]*")
_WORKERS = {"local": 24, "kind": 8, "existing": 8}


def worker_count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 256:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 to 256")
    return int(text)


def shard_of(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count) <= 1000):
        raise argparse.ArgumentTypeError(f"{text} is not K/N, such as 2/4, with K from 1 to N and N at most 1000")
    return int(index), int(count)


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "run",
        help="run the scenarios on real controllers, and say what holds",
        description="Runs the scenarios on real controllers. Exit code: 0 nothing violated, 1 a violation, "
        "2 bad input, 3 something could not be tested.",
    )
    cluster_options.add_arguments(parser)
    group = parser.add_argument_group("scenarios and verdict")
    group.add_argument("--only", action="append", metavar="ID,...", help="ids or prefixes, such as TOL-02,PAR,founding")
    group.add_argument("--baseline", type=Path, metavar="REPORT", help="fail only on what is worse than that report")
    group.add_argument("--strict", action="store_true", help="fail on known violations and skips too")
    group.add_argument("--out", type=Path, default=Path("ktconform-out"), metavar="DIR", help="default: %(default)s")
    group.add_argument("--workers", type=worker_count, metavar="N", help="scenarios at once (24 locally, 8 elsewhere)")
    group.add_argument("--shuffle", type=int, metavar="SEED", help="run the scenarios in a shuffled order")
    group.add_argument("--shard", type=shard_of, metavar="K/N", help="run the Kth of N even parts; see ktconform merge")
    group.add_argument("--verbose", action="store_true", help="log each request to the API server on standard error")


def execute(arguments: argparse.Namespace) -> int:
    if arguments.verbose:
        log_requests()
    with Collector() as collector, ExitStack() as held:
        return _run(arguments, collector, held)


def _run(arguments: argparse.Namespace, collector: Collector, held: ExitStack) -> int:
    from ktconform.cli.progress import Ticker
    from ktconform.files import claimed_folder
    from ktconform.report import store, terminal
    from ktconform.report.model import Problem, Selection
    from ktconform.report.verdict import baseline_from, judge
    from ktconform.runner import keeping, sharding
    from ktconform.runner.suite import Options, Run
    from ktconform.scenario.session import Timeouts
    from ktconform.spec import selection
    from ktconform.spec.reader import load_spec

    only = [word.strip() for given in arguments.only or () for word in given.split(",") if word.strip()]
    if arguments.only and not only:
        raise BadInput("--only names nothing")
    spec = load_spec()
    selected = selection.select(spec, only)
    selected, shard = sharding.take(spec, selected, *arguments.shard) if arguments.shard else (selected, None)
    earlier = store.load(store.before_claim(arguments.baseline, arguments.out)) if arguments.baseline else None
    cluster = cluster_options.cluster_from(arguments, say)
    out = held.enter_context(claimed_folder(arguments.out, RESULTS))
    with Ticker() as ticker, keeping.room_for_the_report(out):
        workers = arguments.workers or _WORKERS[cluster.kind]
        run = Run(
            spec, selected, cluster, Options(Timeouts(arguments.timeout_scale), workers, arguments.shuffle, ticker)
        )
        report = run.execute(collector)
    report.selection = Selection(only=only, named=sorted(selection.named(spec, only)), strict=arguments.strict)
    report.selection.shard, report.settings = shard, cluster.settings()
    report.rerun = cluster_options.rerun_arguments(arguments)
    if earlier:
        report.baseline = baseline_from(earlier, os.fspath(arguments.baseline), report)
    try:
        keeping.keep(report, run.evidence, out)
    except OSError as error:
        report.problems.append(Problem(part="disk", cause=f"cannot write to {out}: {error.strerror}"))
        complain(report.problems[-1].cause)
    if report.problems and not (report.usage and report.usage.ready_seconds):
        for problem in report.problems:  # No scenario began, so there is nothing else to tell.
            complain(f"{problem.part}: {problem.cause}", problem.log)
    else:
        terminal.show(report, out)
    return judge(report).exit_code
