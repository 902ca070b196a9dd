"""`ktconform spec`: the requirements, in the terminal or as a site."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ktconform.cli.commands import Commands, add_features_flag
from ktconform.cli.console import say
from ktconform.errors import BadInput

if TYPE_CHECKING:
    from ktconform.language.suite import Suite
    from ktconform.report.site.reference import Reference
    from ktconform.spec.model import Spec


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "spec",
        help="list or show the requirements, or write them as a site",
        description="Lists the requirements. An id shows a requirement or a scenario in full, and a prefix such as "
        "TOL narrows the list. No cluster is needed.",
    )
    parser.add_argument("ids", nargs="*", metavar="ID", help="ids or prefixes, as for run --only")
    parser.add_argument("--search", metavar="WORDS", help="only the requirements that hold all of these words")
    parser.add_argument(
        "--profile", action="append", metavar="NAME,...", help="only the requirements of these profiles"
    )
    add_features_flag(parser)
    view = parser.add_mutually_exclusive_group()
    view.add_argument("--full", action="store_true", help="show every requirement that is chosen in full")
    view.add_argument("--known", action="store_true", help="list their known violations")
    view.add_argument("--steps", action="store_true", help="print the step reference")
    view.add_argument("--out", type=Path, metavar="DIR", help="write the whole spec as a static site")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.files import writable_folder
    from ktconform.language.lint import suite_from
    from ktconform.report.site import build, listing

    if (arguments.out or arguments.steps) and (arguments.ids or arguments.search or arguments.profile):
        flag = "--out" if arguments.out else "--steps"
        raise BadInput(f"{flag} covers the whole spec, and takes no ID or --search, nor --profile")
    suite = suite_from(arguments.features)
    spec = suite.spec
    if arguments.out:
        writable_folder(arguments.out)
        build.write(spec, _reference(suite), _witnesses(arguments), arguments.out)
        say(f"Wrote the site; it starts at {arguments.out / build.INDEX}")
    elif arguments.steps:
        listing.steps(_reference(suite))
    else:
        _show(spec, arguments)
    return 0


def _show(spec: "Spec", arguments: argparse.Namespace) -> None:
    from ktconform.report.site import facts, listing
    from ktconform.spec.profiles import resolve
    from ktconform.spec.selection import choose, named, select

    names = [name.strip() for word in arguments.ids for name in word.split(",")]
    scenarios = choose(spec, names, resolve(arguments.profile)) if arguments.profile else select(spec, names)
    rules = [spec.requirements[name] for name in dict.fromkeys(scenario.requirement for scenario in scenarios)]
    if arguments.search:
        rules = [rule for rule in rules if facts.matches(rule, arguments.search)]
        if not rules:
            raise BadInput(f"no requirement holds all of the words {arguments.search!r}")
    if arguments.known:
        listing.known_violations(rules, arguments.search or "")
    elif arguments.full or (names and all(named(spec, [name]) for name in names)):
        kept = {rule.id for rule in rules}
        listing.in_full(
            spec, [scenario for scenario in scenarios if scenario.requirement in kept], _witnesses(arguments)
        )
    else:
        listing.overview(rules, spec)


def _reference(suite: "Suite") -> "Reference":
    from ktconform.language.phrases import load
    from ktconform.report.site.reference import Reference

    return Reference(suite.spec, [each.phrase for each in suite.vocabulary.definitions], load()[1])


def _witnesses(arguments: argparse.Namespace) -> Mapping[str, str]:
    """The witnesses of each requirement. Only our own have any."""
    from ktconform.proof.witnesses import describe

    return {} if arguments.features else describe()
