"""Which scenarios a list of ids and prefixes means."""

import difflib
from collections.abc import Sequence

from ktconform.errors import BadInput
from ktconform.spec.model import Scenario, Spec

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


def _starts(spec: Spec, scenario: Scenario, prefix: str) -> bool:
    if prefix == FOUNDING:
        return spec.requirements[scenario.requirement].founding
    return bool(prefix) and any(name.lower().startswith(prefix) for name in names_of(spec, scenario))
