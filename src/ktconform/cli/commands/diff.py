"""`ktconform diff`: what is gained and lost between two runs."""

import argparse
from pathlib import Path

from ktconform.cli.commands import Commands
from ktconform.cli.console import say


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
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write diff.md, and diff.html with links to both")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.files import writable_folder
    from ktconform.report import pages, store
    from ktconform.report.diff import changes, formats
    from ktconform.report.screen import emit

    old, new = (store.locate(path, store.FILE) for path in (arguments.old, arguments.new))
    diff = changes.compare(store.load(old), store.load(new))
    if arguments.out:
        formats.write(diff, (old, new), writable_folder(arguments.out))
        say(f"Wrote {arguments.out / formats.PAGE}, and diff.md beside it")
    if arguments.format == "text":
        formats.show(diff, arguments.all)
    elif arguments.format == "html":
        emit(formats.as_html(diff, (pages.beside(old, Path()), pages.beside(new, Path()))))
    else:
        emit(formats.as_markdown(diff))
    return diff.exit_code
