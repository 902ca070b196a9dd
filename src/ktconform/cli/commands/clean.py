"""`ktconform clean`: removing what runs that were killed have left."""

import argparse

from ktconform.cli import cluster_options
from ktconform.cli.commands import Commands
from ktconform.cli.console import say


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "clean",
        help="remove what a killed run left behind",
        description="Give it the cluster flags of the run. It removes the objects, kind clusters and temporary "
        "folders of runs that have died, and leaves those of a live run alone.",
    )
    parser.add_argument("--dry-run", action="store_true", help="only say what would be removed")
    cluster_options.add_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.cli import cluster_choice
    from ktconform.clusters.stale_runs import Cleaner

    cluster_options.check(arguments)
    cleaner = Cleaner(say, dry_run=arguments.dry_run, timeout_scale=arguments.timeout_scale)
    if arguments.cluster == "existing":
        cleaner.clean_existing(cluster_choice.access(arguments))
    elif arguments.cluster == "kind":
        cleaner.clean_kind(arguments.kind_name)
    cleaner.clean_folders()
    if not cleaner.found:
        say("Nothing to remove")
    return 0
