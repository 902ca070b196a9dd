"""`ktconform matrix`: the Kueue by Trainer compatibility table."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ktconform.cli.commands import Commands
from ktconform.cli.console import say
from ktconform.errors import BadInput

if TYPE_CHECKING:
    from ktconform.report.model import Report

_OUT = Path("ktconform-matrix")
_PASSED_ON = ("kubernetes", "cluster", "timeout_scale")
_FOR_RUNS = ("kueue", "trainer", "pair", "only", "profile", *_PASSED_ON)


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "matrix",
        help="draw the Kueue by Trainer compatibility table",
        description="Runs the suite on several pairs of releases, or takes their reports, and draws the table. With "
        "neither, it runs the pairs in clusters/matrix.yaml. It exits as the gravest run that it made.",
    )
    parser.add_argument("reports", nargs="*", type=Path, metavar="REPORT", help="a report.json, or its folder")
    runs = parser.add_argument_group("pairs to run")
    listed: dict[str, Any] = {"action": "extend", "type": _listed, "default": []}
    runs.add_argument("--kueue", metavar="V,V", help="run each of these with each Trainer", **listed)
    runs.add_argument("--trainer", metavar="V,V", help="run each of these with each Kueue", **listed)
    runs.add_argument("--pair", action="append", default=[], metavar="kueue=V,trainer=V", help="run this pair")
    runs.add_argument("--only", metavar="ID,PREFIX", help="as for run", **listed)
    runs.add_argument("--profile", metavar="NAME,...", help="as for run", **listed)
    runs.add_argument("--kubernetes", metavar="V", help="as for run")
    runs.add_argument("--cluster", choices=["local", "kind"], help="as for run")
    runs.add_argument("--timeout-scale", metavar="N", help="as for run")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help=f"for matrix.html, matrix.md and the runs (default for runs: {_OUT})"
    )
    parser.add_argument("--format", choices=["text", "markdown", "html"], default="text", help="what to print")
    parser.add_argument("--exit-code", action="store_true", help="let the given reports count for the exit code too")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.files import writable_folder
    from ktconform.language.suite import load_spec
    from ktconform.report import store
    from ktconform.report.matrix import formats
    from ktconform.report.matrix.table import arrange, gravest
    from ktconform.report.screen import emit

    paths = {path.resolve(): path for path in (store.locate(each, store.FILE) for each in arguments.reports)}
    given = [(path, store.load(path)) for path in paths.values()]
    arrange(given, load_spec())  # A report that has no cell is refused before anything runs.
    running = bool(arguments.kueue or arguments.trainer or arguments.pair or not given)
    if not running and (idle := [name for name in _FOR_RUNS if getattr(arguments, name)]):
        raise BadInput(
            f"--{idle[0].replace('_', '-')} is for pairs to run; name some with --kueue, --trainer or --pair"
        )
    out = arguments.out or (_OUT if running else None)
    made = dict(_run(arguments, out)) if out and running else {}
    fresh = {path.resolve() for path in made}
    table = arrange([*(each for each in given if each[0].resolve() not in fresh), *made.items()], load_spec())
    if out:
        formats.write_all(table, writable_folder(out))
    if arguments.format == "text":
        formats.show(table)
    else:
        emit(formats.as_html(table) if arguments.format == "html" else formats.as_markdown(table))
    if out:
        say(f"Wrote {out / formats.PAGE}, and matrix.md beside it")
    counted = [run for run in table.runs if arguments.exit_code or run.path in made]
    return gravest([0, *(run.digest.verdict.exit_code for run in counted)])


def _listed(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def _run(arguments: argparse.Namespace, out: Path) -> list[tuple[Path, "Report"]]:
    from ktconform.cli import matrix_runs
    from ktconform.files import writable_folder
    from ktconform.language.suite import load_spec
    from ktconform.report.words import count
    from ktconform.spec import profiles, selection

    pairs = matrix_runs.choose_pairs(arguments.kueue, arguments.trainer, arguments.pair)
    selection.choose(load_spec(), arguments.only, profiles.resolve(arguments.profile))
    writable_folder(out)
    values = {name: getattr(arguments, name) for name in _PASSED_ON}
    values |= {"only": ",".join(arguments.only), "profile": ",".join(arguments.profile)}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value]
    say(f"Running {count(len(pairs), 'pair')}, one after another. A release that is not cached takes minutes to build.")
    made = []
    for number, pair in enumerate(pairs, 1):
        say(f"\nPair {number} of {len(pairs)}: Kueue {pair.kueue}, Trainer {pair.trainer}")
        made.append(matrix_runs.run(pair, flags, out))
    return made
