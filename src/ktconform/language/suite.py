"""A suite: features, bound to the step definitions that carry them out."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from ktconform.errors import BadInput
from ktconform.language import needs, phrases
from ktconform.language.needs import Needs
from ktconform.language.phrases import Definition
from ktconform.layout import FEATURES
from ktconform.model.controllers import with_dependencies
from ktconform.model.kinds import KINDS
from ktconform.spec.model import Feature, Scenario, Spec, Step
from ktconform.spec.reader import feature_files, parse_feature


@dataclass(frozen=True)
class Vocabulary:
    definitions: Sequence[Definition]
    _by_text: dict[str, list[Definition]] = field(default_factory=dict)

    def matching(self, step: Step) -> list[Definition]:
        if step.text not in self._by_text:
            self._by_text[step.text] = [each for each in self.definitions if each.pattern.fullmatch(step.action)]
        return self._by_text[step.text]

    def bind(self, features: Sequence[Feature]) -> Spec:
        """The features, with each step's role and each scenario's needs as their phrases declare them."""
        bound = []
        for feature in features:
            rules = (replace(rule, scenarios=tuple(map(self.bound, rule.scenarios))) for rule in feature.requirements)
            bound.append(replace(feature, requirements=tuple(rules)))
        return Spec(tuple(bound))

    def bound(self, scenario: Scenario) -> Scenario:
        total = needs.total(self._needs(step, scenario) for step in scenario.steps)
        roles = (next((each.role for each in self.matching(step)), None) for step in scenario.steps)
        return replace(
            scenario,
            steps=tuple(replace(step, role=role) for step, role in zip(scenario.steps, roles, strict=True)),
            controllers=frozenset(with_dependencies((*scenario.controllers, *total.controllers))),
            needs=scenario.needs | set(total.offers),
            settings=frozenset(total.settings),
            gates=frozenset(total.gates),
            creates=total.creates,
            switches=total.switches,
            resources=frozenset(total.resources),
        )

    def _needs(self, step: Step, scenario: Scenario) -> Needs:
        """What a step needs. One that makes no sense never runs, and is listed under the kinds that it names."""
        for definition in self.matching(step):
            with contextlib.suppress(ValueError, BadInput):
                return definition.needs(step, scenario.folder)
        words = step.text.split()
        named = needs.total(needs.of_kind(word) for word in words if word in KINDS)
        return named + needs.KUEUE if "queued" in words else named


@dataclass(frozen=True)
class Suite:
    spec: Spec
    vocabulary: Vocabulary


@cache
def our_vocabulary() -> Vocabulary:
    return Vocabulary(phrases.definitions())


@cache
def load_spec(folder: Path = FEATURES) -> Spec:
    """The features in a folder, bound to our own steps."""
    return our_vocabulary().bind([parse_feature(path, folder) for path in feature_files(folder)])


def our_suite() -> Suite:
    return Suite(load_spec(), our_vocabulary())
