"""Which scenarios a list of ids, prefixes and profiles means."""

import difflib
from collections.abc import Sequence

from ktconform.errors import BadInput
from ktconform.spec.model import Scenario, Spec
from ktconform.spec.profiles import default_profiles

FOUNDING = "founding"


def names_of(spec: Spec, scenario: Scenario) -> set[str]:
    """Every id under which the scenario can be asked for."""
    rule = spec.requirements[scenario.requirement]
    slug = scenario.id.partition("/")[2]
    return {*scenario.aliases, *(name for each in (rule.id, *rule.aliases) for name in (each, f"{each}/{slug}"))}


def named(spec: Spec, only: Sequence[str]) -> set[str]:
    """The scenarios that are asked for by their own id or their requirement's, rather than by a prefix."""
    wanted = {word.lower() for word in only}
    return {each.id for each in spec.each_scenario() if wanted & {name.lower() for name in names_of(spec, each)}}


def select(spec: Spec, only: Sequence[str]) -> list[Scenario]:
    """All scenarios if `only` is empty. A word that selects nothing is an error."""
    chosen: set[str] = set()
    for word in only:
        found = named(spec, [word]) or {each.id for each in spec.each_scenario() if _starts(spec, each, word.lower())}
        if not found:
            close = difflib.get_close_matches(word.upper(), [*spec.requirements, *spec.scenarios], 3)
            hint = f"; did you mean {' or '.join(close)}?" if close else "; `ktconform spec` lists them"
            raise BadInput(f"no requirement or scenario is called {word!r}, or starts with that{hint}")
        chosen |= found
    return [each for each in spec.each_scenario() if not only or each.id in chosen]


def choose(spec: Spec, only: Sequence[str], profiles: Sequence[str]) -> list[Scenario]:
    """The scenarios of a run: those that are in `only` and in `profiles`, either of which may be empty.

    Without `profiles`, a word reaches beyond the default profiles only if it means nothing within them.
    """
    if not profiles:
        usual, chosen = {"", *default_profiles()}, set[str]()
        for found in [select(spec, [word]) for word in only] or [list(spec.each_scenario())]:
            chosen.update(each.id for each in [each for each in found if each.profile in usual] or found)
        return [each for each in spec.each_scenario() if each.id in chosen]
    if not any(each.profile for each in spec.each_scenario()):
        raise BadInput("--profile chooses among the suite's own features; those of --features have no profiles")
    for word in only:
        if not (homes := {each.profile for each in select(spec, [word])}) & set(profiles):
            raise BadInput(f"--only {word} is in the profile {' and '.join(sorted(homes))}, which --profile leaves out")
    if not (within := [each for each in select(spec, only) if each.profile in profiles]):
        raise BadInput(f"--profile {','.join(profiles)}: there is no scenario in it")
    return within


def _starts(spec: Spec, scenario: Scenario, prefix: str) -> bool:
    if prefix == FOUNDING:
        return spec.requirements[scenario.requirement].founding
    return bool(prefix) and any(name.lower().startswith(prefix) for name in names_of(spec, scenario))
