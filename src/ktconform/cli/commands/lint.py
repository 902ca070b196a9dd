"""`ktconform lint`: the mistakes in features that pytest-bdd would let pass."""

import argparse
from pathlib import Path

from ktconform.cli.commands import Commands
from ktconform.cli.console import say
from ktconform.errors import BadInput
from ktconform.layout import FEATURES, STEPS


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "lint",
        help="check the features against the step definitions",
        description="Checks the features against the step definitions, with no cluster. Exit code 1 for any mistake.",
    )
    parser.add_argument("--features", type=Path, default=FEATURES, metavar="DIR", help="default: the suite's own")
    parser.add_argument("--steps", type=Path, default=STEPS, metavar="DIR", help="default: the suite's own")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.runner.wording import check_wording
    from ktconform.spec.lint import lint
    from ktconform.text import printable

    for folder, pattern in ((arguments.features, "*.feature"), (arguments.steps, "*.py")):
        if not any(folder.rglob(pattern)):
            raise BadInput(f"{folder}: there is no {pattern} file there")
    spec, mistakes = lint(arguments.features)
    mistakes += check_wording(spec, arguments.steps)
    for mistake in dict.fromkeys(mistakes):
        print(printable(mistake))
    say(f"{len(spec.requirements)} requirements, {len(spec.scenarios)} scenarios, {len(set(mistakes))} mistakes")
    return 1 if mistakes else 0
