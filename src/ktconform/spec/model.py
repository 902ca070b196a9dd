"""What the features say, as data."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from ktconform.spec.versions import Range, Releases

Status = Literal["shipped", "proposed", "superseded"]
Role = Literal["setup", "request", "check", "answer"]
"""A step sets the conditions, makes a request, checks the cluster, or checks the answer to the request before it."""


WORKER_NAME = "[a-z][a-z0-9]*"
ON_WORKER = re.compile(rf'on the worker "({WORKER_NAME})", ')


@dataclass(frozen=True)
class Step:
    keyword: str
    text: str
    line: int
    table: tuple[tuple[str, ...], ...] = ()
    doc_string: str | None = None
    role: Role | None = None
    """None if no phrase matches."""

    @property
    def worker(self) -> str:
        """The worker cluster on which it is carried out; usually none."""
        return match[1] if (match := ON_WORKER.match(self.text)) else ""

    @property
    def action(self) -> str:
        """The part of its text that a phrase matches."""
        return self.text[match.end() :] if (match := ON_WORKER.match(self.text)) else self.text


class Creation(NamedTuple):
    """An object that a step creates, under the name that the scenario calls it."""

    kind: str
    name: str
    queued: bool = False
    tried: bool = False
    """It is only a dry run."""
    owned: bool = False
    """The scenario gives it an owner."""


class Gate(NamedTuple):
    controller: str
    name: str
    on: bool


class Switch(NamedTuple):
    """A stop or a start of controllers."""

    controllers: tuple[str, ...]
    on: bool


def mentions(text: str, words: str) -> bool:
    """Whether the text holds these whole words, so that `suspended` is not found in `unsuspended`."""
    before, after = (r"\b" if re.match(r"\w", end) else "" for end in (words[:1], words[-1:]))
    return bool(re.search(before + re.escape(words) + after, text))


@dataclass(frozen=True)
class Symptom:
    """One recorded way to fail: at a step or an invariant, seeing a given thing."""

    step: str
    """The start of the failing step's text; empty for an invariant."""
    invariant: str
    seen: tuple[str, ...]
    """What was seen must contain one of these."""

    def matches(self, step: str, invariant: str, seen: str) -> bool:
        here = invariant == self.invariant if self.invariant else step.startswith(self.step)
        return here and any(mentions(seen, words) for words in self.seen)


@dataclass(frozen=True)
class Explored:
    """One way in which `ktconform explore` runs into a known violation."""

    oracle: str
    seen: str
    """Whole words in what was seen; empty for any."""
    moves: tuple[tuple[str, ...], ...]
    """The states and operations that lead to it, in order, each as a choice of names."""
    kinds: tuple[str, ...]
    when: tuple[str, ...]
    """The states of the Workload in which the last operation is made; empty for any."""


@dataclass(frozen=True)
class KnownViolation:
    label: str
    """Such as `O1`; empty where the defect has no catalogue number."""
    summary: str
    releases: Range
    scenarios: tuple[str, ...]
    """The full ids of the scenarios that it excuses."""
    symptoms: tuple[Symptom, ...]
    reports: tuple[str, ...]
    """Empty if no upstream report is known."""
    racy: bool
    """The controller shows the defect on some runs only."""
    line: int
    harm: str = ""
    """One of `harms.HARMS`; empty if none is given."""
    explored: tuple[Explored, ...] = ()
    gate: str = ""
    """A feature gate of Kueue that must be turned on for it to show; empty if it needs none."""

    def applies(self, releases: Releases, gates_on: Collection[str] = ()) -> bool:
        return self.releases.holds(releases) and (not self.gate or self.gate in gates_on)


@dataclass(frozen=True)
class Scenario:
    """A Scenario, or one row of an outline, with its Background steps."""

    id: str
    requirement: str
    title: str
    file: str
    """Such as `features/kueue/tolerations.feature`."""
    line: int
    steps: tuple[Step, ...]
    aliases: tuple[str, ...]
    releases: tuple[Range, ...]
    """Every range that must hold for it to apply, its Rule's and Feature's included."""
    controllers: frozenset[str]
    needs: frozenset[str]
    """What the cluster must offer: `nodes`, `containers`, `disturbance`."""
    settings: frozenset[str]
    """What follows `Kueue is configured` in its steps."""
    gates: frozenset[Gate] = frozenset()
    creates: tuple[Creation, ...] = ()
    resources: frozenset[str] = frozenset()
    """Those, such as `memory`, whose amounts its steps give or look at."""
    folder: Path = Path()
    """Where the files that its steps name are."""
    switches: tuple[Switch, ...] = ()
    profile: str = ""
    """Empty in a user's feature."""


@dataclass(frozen=True)
class Requirement:
    id: str
    title: str
    prose: str
    feature: str
    file: str
    line: int
    status: Status
    founding: bool
    ours: bool
    """Upstream has promised nothing; the expectation is this suite's."""
    sources: tuple[str, ...]
    releases: tuple[Range, ...]
    aliases: tuple[str, ...]
    replaces: str
    declined: tuple[Symptom, ...]
    """How releases decline a proposed rule."""
    known: tuple[KnownViolation, ...]
    scenarios: tuple[Scenario, ...]


@dataclass(frozen=True)
class Feature:
    title: str
    prose: str
    file: str
    requirements: tuple[Requirement, ...]
    profile: str = ""
    """Empty for a user's."""


@dataclass(frozen=True)
class Spec:
    features: tuple[Feature, ...]

    @cached_property
    def requirements(self) -> dict[str, Requirement]:
        return {rule.id: rule for feature in self.features for rule in feature.requirements}

    @cached_property
    def scenarios(self) -> dict[str, Scenario]:
        return {scenario.id: scenario for scenario in self.each_scenario()}

    def each_scenario(self) -> Iterator[Scenario]:
        for feature in self.features:
            for rule in feature.requirements:
                yield from rule.scenarios


@dataclass(frozen=True)
class Phrase:
    """One step definition, as the linter and the step reference see it."""

    template: str
    """Such as `{subject} has {traits}`."""
    pattern: str
    meaning: str
    group: str
    takes_table: bool = False
    is_async: bool = False


@dataclass(frozen=True)
class Term:
    """A word that fills a slot of a phrase, such as the trait `tolerations`."""

    slot: str
    name: str
    meaning: str
