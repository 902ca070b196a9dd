"""`ktconform report`: a finished run, in another format."""

import argparse
import importlib
from pathlib import Path

from ktconform.cli.commands import Commands
from ktconform.cli.console import say
from ktconform.errors import BadInput

_FORMATS = ["text", "markdown", "html", "junit", "cucumber", "github"]


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "report",
        help="show a finished run again, or convert it",
        description="Draws a finished run from its report.json. Without --exit-code, it exits 0 whatever the verdict.",
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("report", nargs="?", type=Path, metavar="REPORT", help="a report.json, or its folder")
    source.add_argument("--schema", action="store_true", help="print the JSON Schema of report.json")
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--format", choices=_FORMATS, help="what to print (default: text); github is annotations")
    target.add_argument("--out", type=Path, metavar="DIR", help="write every file of a run into this folder")
    parser.add_argument("--all", action="store_true", help="in text, list every known defect, and not the worst few")
    parser.add_argument("--exit-code", action="store_true", help="exit as the run did")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.files import writable_folder
    from ktconform.report import outputs, schema, store, terminal
    from ktconform.report.model import Report
    from ktconform.report.screen import emit
    from ktconform.report.verdict import judge

    if arguments.schema:
        if arguments.format or arguments.out:
            raise BadInput("--schema takes no --format or --out")
        emit(schema.render(Report, store.FILE))
        return 0
    path = store.locate(arguments.report, store.FILE)
    report = store.load(path)
    if arguments.out:
        record = writable_folder(arguments.out) / store.FILE
        report.folder = str(arguments.out)
        if record.exists() and record.samefile(path):
            outputs.write_drawn(report, arguments.out)
        else:
            outputs.write_all(report, arguments.out)
        say(f"Wrote {arguments.out / 'report.html'}, and the other formats beside it")
    elif arguments.format in (None, "text"):
        terminal.show(report, path.parent, arguments.all)
    else:
        report.folder = str(path.parent)
        emit(importlib.import_module(f"ktconform.report.formats.{arguments.format}").render(report))
    return judge(report).exit_code if arguments.exit_code else 0
