"""The half of the linter that holds each step to the definitions."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ktconform.clusters.base import kueue_configurations
from ktconform.errors import BadInput
from ktconform.runner.vocabulary import Definition, definitions
from ktconform.scenario.invariants import INVARIANTS
from ktconform.scenario.world import ABOUT_THE_ANSWER
from ktconform.spec.model import Scenario, Spec, Step

_OBSERVING = "Saying what holds"


def check_wording(spec: Spec, folder: Path) -> list[str]:
    try:
        defined = definitions(folder)
    except BadInput as error:
        return [str(error)]
    mistakes = [
        f"{each.function.__code__.co_filename}:{each.function.__code__.co_firstlineno}: an async step never runs"
        for each in defined
        if each.phrase.is_async
    ]
    for scenario in spec.each_scenario():
        mistakes += [f"{scenario.file}:{line}: {text}" for line, text in _in_scenario(scenario, defined)]
    for rule in spec.requirements.values():
        named = {symptom.invariant for known in rule.known for symptom in known.symptoms} - {"", *INVARIANTS}
        mistakes += [f"{rule.file}:{rule.line}: there is no invariant {name}" for name in sorted(named)]
    return mistakes


def _in_scenario(scenario: Scenario, defined: Sequence[Definition]) -> Iterator[tuple[int, str]]:
    if not any(scenario.settings <= set(each.settings) for each in kueue_configurations()):
        yield scenario.line, "no configuration in clusters/kueue-configurations.yaml has these settings"
    was_observing = True
    for step in scenario.steps:
        matching = [(each, match) for each in defined if (match := re.fullmatch(each.phrase.pattern, step.text))]
        if len(matching) != 1:
            yield step.line, f"{len(matching) or 'no'} definitions match the step: {step.text}"
            return
        yield from ((step.line, mistake) for mistake in _in_step(step, *matching[0]))
        if step.text.startswith(ABOUT_THE_ANSWER) and was_observing:
            yield step.line, "the step before makes no request"
        was_observing = matching[0][0].phrase.group == _OBSERVING
    if not was_observing:
        yield scenario.line, "the last step looks at nothing"


def _in_step(step: Step, definition: Definition, match: re.Match[str]) -> Iterator[str]:
    if bool(step.table) != definition.phrase.takes_table:
        yield "the step's table would be ignored" if step.table else "the step needs a table"
        return
    try:
        for name, text in match.groupdict().items():
            definition.converters[name](text)
        if definition.read_table:
            definition.read_table(list(map(list, step.table)))
    except ValueError as error:
        yield str(error)
