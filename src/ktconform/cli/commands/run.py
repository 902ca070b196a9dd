"""`ktconform run`: hold a cluster to the spec."""

import argparse
import os
from contextlib import ExitStack
from pathlib import Path

from ktconform.cli import cluster_options
from ktconform.cli.commands import Commands, add_features_flag
from ktconform.cli.console import complain, log_requests, say
from ktconform.errors import BadInput

RESULTS = (
    *("report.json", "junit.xml", "cucumber.json", "report.html", "report.md"),
    *("evidence/[A-Z]*-[0-9]*", "evidence/plain-features"),
)
_WORKERS_PER_CORE = {"local": 28, "proof": 16, "kind": 4, "existing": 4}
"""A scenario spends most of its time waiting for the cluster to come to rest."""
_MOST_WORKERS = {"local": 128, "proof": 64, "kind": 32, "existing": 24}


def default_workers(cluster: str = "local") -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(_WORKERS_PER_CORE[cluster] * cores, _MOST_WORKERS[cluster])


def worker_count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 256:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 to 256")
    return int(text)


def shard_of(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count) <= 1000):
        raise argparse.ArgumentTypeError(f"{text} is not K/N, such as 2/4, with K from 1 to N and N at most 1000")
    return int(index), int(count)


def add_profile_flag(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--profile",
        action="append",
        metavar="NAME,...",
        help="profiles, which ktconform spec lists, or all (default: those that need one cluster and no further build)",
    )


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "run",
        help="run the scenarios on real controllers, and say what holds",
        description="Runs the scenarios on real controllers. Exit code: 0 nothing violated, 1 a violation, "
        "2 bad input, 3 something could not be tested.",
    )
    cluster_options.add_arguments(parser)
    group = parser.add_argument_group("scenarios and verdict")
    add_features_flag(group)
    add_profile_flag(group)
    group.add_argument("--only", action="append", metavar="ID,...", help="ids or prefixes, such as TOL-02,PAR,founding")
    group.add_argument("--baseline", type=Path, metavar="REPORT", help="fail only on what is worse than that report")
    group.add_argument("--strict", action="store_true", help="fail on known violations and skips too")
    group.add_argument("--out", type=Path, default=Path("ktconform-out"), metavar="DIR", help="default: %(default)s")
    group.add_argument("--workers", type=worker_count, metavar="N", help="scenarios at once (default: by the cores)")
    group.add_argument("--shuffle", type=int, metavar="SEED", help="run the scenarios in a shuffled order")
    group.add_argument("--shard", type=shard_of, metavar="K/N", help="run the Kth of N even parts; see ktconform merge")
    group.add_argument("--keep", action="store_true", help="leave what did not pass, and its cluster, to look at")
    group.add_argument("--verbose", action="store_true", help="log each request to the API server on standard error")


def execute(arguments: argparse.Namespace) -> int:
    if arguments.verbose:
        log_requests()
    with ExitStack() as held:
        return _run(arguments, held)


def _run(arguments: argparse.Namespace, held: ExitStack) -> int:
    from ktconform.cli.progress import Ticker
    from ktconform.files import claimed_folder
    from ktconform.language.lint import suite_from
    from ktconform.observe.timeouts import Timeouts
    from ktconform.report import store, terminal
    from ktconform.report.model import Problem, Selection
    from ktconform.report.profiles import describe
    from ktconform.report.verdict import baseline_from, judge
    from ktconform.runner import saving, sharding
    from ktconform.runner.run import Options, Run
    from ktconform.spec import profiles, selection

    only = [word.strip() for given in arguments.only or () for word in given.split(",") if word.strip()]
    if arguments.only and not only:
        raise BadInput("--only names nothing")
    suite = suite_from(arguments.features)
    spec = suite.spec
    asked = profiles.resolve(arguments.profile)
    selected = selection.choose(spec, only, asked)
    selected, shard = sharding.take(spec, selected, *arguments.shard) if arguments.shard else (selected, None)
    earlier = store.load(store.before_claim(arguments.baseline, arguments.out)) if arguments.baseline else None
    cluster = cluster_options.cluster_from(arguments, say)
    out = held.enter_context(claimed_folder(arguments.out, RESULTS))
    with Ticker() as ticker, saving.room_for_the_report(out):
        workers = arguments.workers or default_workers(cluster.kind)
        timeouts = Timeouts(arguments.timeout_scale)
        options = Options(timeouts, workers, arguments.shuffle, ticker, suite.vocabulary, arguments.keep)
        run = Run(spec, selected, cluster, options)
        report = run.execute()
    report.selection = Selection(only=only, named=sorted(selection.named(spec, only)), strict=arguments.strict)
    report.selection.shard, report.settings = shard, cluster.settings()
    report.selection.profiles = asked
    describe(report, spec)
    report.rerun = cluster_options.rerun_arguments(arguments)
    report.rerun += [word for path in arguments.features or () for word in ("--features", os.fspath(path))]
    if earlier:
        report.baseline = baseline_from(earlier, os.fspath(arguments.baseline), report)
    try:
        saving.save(report, run.evidence, out)
    except OSError as error:
        report.problems.append(Problem(part="disk", cause=f"cannot write to {out}: {error.strerror}"))
        complain(report.problems[-1].cause)
    if report.problems and not (report.usage and report.usage.ready_seconds):
        for problem in report.problems:  # No scenario began, so there is nothing else to tell.
            complain(f"{problem.part}: {problem.cause}", problem.log)
    else:
        terminal.show(report, out)
    if arguments.keep:
        say("\n".join(run.kept) or "Nothing was kept, as no scenario failed on a working cluster")
    return judge(report).exit_code
