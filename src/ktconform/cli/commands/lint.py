"""`ktconform lint`: the mistakes in features that pytest-bdd would let pass."""

import argparse
from pathlib import Path

from ktconform.cli.commands import Commands, add_features_flag
from ktconform.cli.console import say
from ktconform.errors import BadInput
from ktconform.layout import FEATURES, STEPS


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "lint",
        help="check the features against the step definitions",
        description="Checks the features against the step definitions, with no cluster. Exit code 1 for any mistake.",
    )
    add_features_flag(parser)
    parser.add_argument("--steps", type=Path, default=STEPS, metavar="DIR", help="step definitions in place of ours")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.language.lint import read_suite
    from ktconform.text import printable

    if not any(arguments.steps.glob("*.py")):
        raise BadInput(f"{arguments.steps}: there is no *.py file there")
    suite, mistakes = read_suite(arguments.features or [FEATURES], arguments.steps)
    for mistake in mistakes:
        print(printable(mistake))
    say(f"{len(suite.spec.requirements)} requirements, {len(suite.spec.scenarios)} scenarios, {len(mistakes)} mistakes")
    return 1 if mistakes else 0
