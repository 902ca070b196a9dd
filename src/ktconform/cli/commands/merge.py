"""`ktconform merge`: one report of a run's shards."""

import argparse
import os
from pathlib import Path

from ktconform.cli.commands import Commands, run
from ktconform.files import claimed_folder, previous

RESULTS = run.RESULTS


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "merge",
        help="make one report of the shards of a run",
        description="Joins the reports of `ktconform run --shard K/N`, and exits as the whole run would. "
        "A missing shard leaves its scenarios untested, so the result cannot be a pass.",
    )
    add = parser.add_argument
    add("reports", nargs="+", type=Path, metavar="REPORT", help="a shard's report.json, or its folder")
    add("--out", type=Path, required=True, metavar="DIR", help="for every format, and the shards' evidence")
    add("--baseline", type=Path, metavar="REPORT", help="fail only on what is worse than it (default: the shards')")
    add("--strict", action="store_true", help="fail on known violations and skips too (default: as the shards did)")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.report import merging, store, terminal
    from ktconform.report.verdict import baseline_from, judge
    from ktconform.runner import saving

    paths = [store.before_claim(path, arguments.out) for path in arguments.reports]
    shards = [(os.fspath(path), store.load(path)) for path in paths]
    report = merging.merge(shards)
    report.selection.strict |= arguments.strict
    if arguments.baseline:
        earlier = store.load(store.before_claim(arguments.baseline, arguments.out))
        report.baseline = baseline_from(earlier, os.fspath(arguments.baseline), report)
    else:
        report.baseline = merging.shared_baseline(shards)
    evidence: dict[str, dict[str, str]] = {}
    kept = {id(result) for result in report.scenarios}
    for path, (_, shard) in zip(paths, shards, strict=True):
        is_aside = path == previous(arguments.out, store.FILE)
        folder = previous(arguments.out, saving.EVIDENCE) if is_aside else path.parent / saving.EVIDENCE
        evidence |= saving.take_evidence([each for each in shard.scenarios if id(each) in kept], folder)
    with claimed_folder(arguments.out, RESULTS) as out:
        saving.save(report, evidence, out)
    terminal.show(report, out)
    return judge(report).exit_code
