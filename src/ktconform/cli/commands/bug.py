"""`ktconform bug`: a draft of an upstream bug report."""

import argparse
from pathlib import Path

from ktconform.cli.commands import Commands
from ktconform.errors import BadInput


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "bug",
        help="print a draft upstream bug report for a violation",
        description="Prints a draft bug report in Markdown, with the manifests that reproduce it. Nothing is sent.",
    )
    parser.add_argument("report", type=Path, metavar="REPORT", help="a report.json, or its folder")
    parser.add_argument("id", nargs="?", metavar="ID", help="a scenario or requirement; needed if several broke")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.report import bug, store
    from ktconform.report.screen import emit

    report = store.load(arguments.report)
    try:
        result = bug.choose(report, arguments.id)
    except BadInput as error:
        raise BadInput(f"{arguments.report}: {error}") from error
    emit(bug.draft(report, result))
    return 0
