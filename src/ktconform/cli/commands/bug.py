"""`ktconform bug`: a draft of an upstream bug report."""

import argparse
from pathlib import Path

from ktconform.cli.commands import Commands
from ktconform.cli.console import say
from ktconform.errors import BadInput


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "bug",
        help="print a draft upstream bug report for a violation",
        description="Prints a draft bug report in Markdown, with a script that reproduces it. Nothing is sent.",
    )
    parser.add_argument("report", type=Path, metavar="REPORT", help="a report.json or exploration.json, or its folder")
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="a scenario, requirement or finding; needed if several broke"
    )
    parser.add_argument("--script", action="store_true", help="print only the script, which needs kubectl alone")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.explore.model import FILE, FORMAT, Exploration
    from ktconform.report import bug, reproduction, script, store, words
    from ktconform.report.escape import one_line, plain
    from ktconform.report.screen import emit

    path = store.locate(arguments.report, store.FILE)
    path = path if path.exists() or not (other := store.locate(arguments.report, FILE)).exists() else other
    report = store.load_document(path, Exploration, FILE, FORMAT).as_report() if path.name == FILE else store.load(path)
    try:
        result = bug.choose(report, arguments.id)
    except BadInput as error:
        raise BadInput(f"{arguments.report}: {error}") from error
    if others := [one_line(each.id) for each in bug.others(report, result)]:
        say(f"This is {one_line(result.id)}. The same rule broke in other ways in {words.some(others, 5)}.")
    if not arguments.script:
        emit(bug.draft(report, result))
    elif transcript := (result := reproduction.renamed(result)).transcript:
        emit(plain(script.render(result, transcript)) + "\n")
    else:
        raise BadInput(f"{arguments.report}: {result.id} has no script, as its run kept no transcript of it")
    return 0
