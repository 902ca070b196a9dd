"""`ktconform diff`: what is gained and lost between two runs."""

import argparse
from pathlib import Path

from ktconform.cli.commands import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "diff",
        help="say what is gained and lost between two runs",
        description="Compares two runs. Exits 1 if something is worse; otherwise 3 if something that ran before is "
        "no longer tested; otherwise 0.",
    )
    parser.add_argument("old", type=Path, metavar="OLD_REPORT", help="a report.json, or its folder")
    parser.add_argument("new", type=Path, metavar="NEW_REPORT")
    parser.add_argument("--format", choices=["text", "markdown", "html"], default="text", help="default: text")
    parser.add_argument("--all", action="store_true", help="in text, list what is gained and still broken in full too")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.report import store
    from ktconform.report.diff import changes, formats
    from ktconform.report.screen import emit

    diff = changes.compare(store.load(arguments.old), store.load(arguments.new))
    if arguments.format == "text":
        formats.show(diff, arguments.all)
    else:
        emit(formats.as_html(diff) if arguments.format == "html" else formats.as_markdown(diff))
    return diff.exit_code
