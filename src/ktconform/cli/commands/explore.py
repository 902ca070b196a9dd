"""`ktconform explore`: find the defects that no scenario was written for."""

import argparse
import math
from pathlib import Path

from ktconform.cli import cluster_options
from ktconform.cli.commands import Commands
from ktconform.cli.commands.run import default_workers, shard_of, worker_count

RESULTS = ("exploration.json", "exploration.html", "findings/finding-[0-9]*")
READ_ONLY_FLAGS = ("--schema",)
_MOST_MINUTES = 7 * 24 * 60


def minutes(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value <= _MOST_MINUTES:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0, and at most {_MOST_MINUTES}")
    return value


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "explore",
        help="generate sequences of steps, and shrink those that fail to short scenarios",
        description="Tries every operation on every kind in every state, and then random sequences, on local clusters "
        "of its own. Exit code: 0 no new finding, 1 a new finding, 2 bad input, 3 the cluster failed or nothing ran.",
    )
    cluster_options.add_release_arguments(parser)
    add = parser.add_argument_group("exploration").add_argument
    add("--kinds", action="append", metavar="KIND,...", help="default: those that need no further build")
    add("--minutes", type=minutes, default=20.0, metavar="M", help="how long new sequences begin (default: 20)")
    add("--seed", type=int, default=1, metavar="N", help="of the random sequences (default: %(default)s)")
    add("--no-sweep", action="store_true", help="begin with the random sequences")
    add("--against", metavar="kueue=V,trainer=V", help="try each finding on these releases too")
    add("--all-findings", action="store_true", help="raise what a known violation covers too")
    add("--shard", type=shard_of, metavar="K/N", help="take the Kth of every N sequences")
    add("--workers", type=worker_count, default=default_workers(), metavar="N", help="sequences at once")
    add("--out", type=Path, default=Path("ktconform-exploration"), metavar="DIR", help="default: %(default)s")
    add("--schema", action="store_true", help="print the JSON Schema of exploration.json, and run nothing")
    parser.set_defaults(cluster="local")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.cli import exploring

    return exploring.print_schema() if arguments.schema else exploring.explore(arguments)
