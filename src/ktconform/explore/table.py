"""The states, operations and epilogue of `features/exploration.yaml`, and the kinds that each of them suits."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ktconform.files import read_yaml
from ktconform.language.needs import Needs
from ktconform.language.subjects import DEFAULT_NAME, JOB, Subject
from ktconform.language.suite import load_spec, our_vocabulary
from ktconform.language.traits import Trait, locate
from ktconform.layout import FEATURES
from ktconform.model.kinds import KINDS, descendants
from ktconform.spec.model import Role, Scenario, Step

NAME = "train"
"""What every sequence calls its job."""
_IN_EVERY_STATE = ("ClusterQueue", "LocalQueue", "ResourceFlavor")
_RUNTIME = "ClusterTrainingRuntime"


@dataclass(frozen=True, eq=False)
class Entry:
    """A state, an operation or a part of the epilogue."""

    name: str
    steps: Sequence[str] = ()
    given: Sequence[str] = ()
    """What must be there before the job is created."""
    kinds: Sequence[str] = ()
    """Names of kinds, or ways in which Kueue holds a kind. Empty is every kind that its steps make sense for."""
    lifted_by: Sequence[str] = ()
    """The operations that take away the hindrance that it makes."""
    described: Sequence[str] = ()
    releases: str = ""
    at_once: bool = False
    """The first operation follows this state without a wait."""
    states: Sequence[str] = ()
    not_in: Sequence[str] = ()
    only_if: Sequence[str] = ()
    unless: Sequence[str] = ()
    once: bool = False
    only_lifts: bool = False
    """The sweep has no cell for it, as it does nothing but after a hindrance, where the epilogue tries it."""
    open_ended: bool = False
    """After it the job need not run or go, so only the invariants judge."""
    title: str = ""
    is_harvested: bool = False

    def suits(self, kind: str, state: str = "") -> bool:
        if self.kinds and kind not in self.kinds and KINDS[kind].held_by not in self.kinds:
            return False
        if state in self.not_in or (self.states and state not in self.states):
            return False
        return all(_makes_sense(text, kind) for text in self.steps)


@dataclass(frozen=True)
class Table:
    described: Mapping[str, Sequence[str]]
    states: Mapping[str, Entry]
    operations: Mapping[str, Entry]
    epilogue: Mapping[str, Entry]

    def operations_in(self, state: str) -> list[str]:
        """Those that bring a job into a state, as `drain` does into `drained`."""
        steps = self.states[state].steps
        return [name for text in steps for name, each in self.operations.items() if [text] == list(each.steps)]


@cache
def table() -> Table:
    content = read_yaml(FEATURES / "exploration.yaml")
    states, operations, epilogue = (
        {name: Entry(name, **fields) for name, fields in content[part].items()}
        for part in ("states", "operations", "epilogue")
    )
    shapes = {_shape(text) for each in operations.values() for text in each.steps}
    for found in _harvest(tuple(content["left_out"])):
        if _shape(found.steps[0]) not in shapes:
            shapes.add(_shape(found.steps[0]))
            operations[found.name] = found
    return Table(content["described"], states, operations, epilogue)


def explorable_kinds() -> list[str]:
    """The kinds of job that Kueue has an integration for."""
    return [kind.name for kind in KINDS.values() if kind.role == "job" and kind.framework]


@cache
def read(text: str) -> tuple[Role, Needs, dict[str, Any]]:
    """A step's role, its needs, and the values in its slots."""
    step = Step("When", text, 0)
    [definition] = our_vocabulary().matching(step)
    return definition.role, definition.needs(step, FEATURES), definition.arguments(step)


def _shape(text: str) -> str:
    return re.sub(r'"[^"]*"|\d+', "_", text)


@cache
def _makes_sense(text: str, kind: str) -> bool:
    """Whether a job of this kind has what the step speaks of."""
    _, needs, values = read(text)
    for subject in (each for each in (*needs.subjects, values.get("subject")) if each and each.name == NAME):
        if subject.below not in ("", "Workload", *descendants(kind)) or (subject.manager and kind != "TrainJob"):
            return False
    if values.get("which") and "Pod" not in descendants(kind):
        return False
    about: Subject | None = values.get("subject")
    is_of_job = about and about.group == JOB and about.name == NAME and not (about.below or about.manager)
    return not is_of_job or all(_has(kind, trait) for trait in values.get("traits", ()))


def _has(kind: str, trait: Trait) -> bool:
    if trait.override and kind != "TrainJob":
        return False
    if not trait.codec:
        return True
    try:
        locate({}, "Override" if kind == "TrainJob" and not trait.is_at_home(kind) else kind, trait)
    except ValueError:
        return False
    return True


def _harvest(left_out: tuple[str, ...]) -> Iterator[Entry]:
    """Each request in our features that changes one job, or a fixture that every state has, for its own kind."""
    for scenario in load_spec().each_scenario():
        for step in scenario.steps:
            is_plain = step.role == "request" and not (step.worker or step.table or step.doc_string)
            if is_plain and not step.text.startswith(left_out) and (entry := _as_operation(step.text, scenario)):
                yield entry


def _as_operation(text: str, scenario: Scenario) -> Entry | None:
    _, needs, _ = read(text)
    if needs.creates or needs.switches or needs.offers or needs.is_opaque or len(set(needs.subjects)) != 1:
        return None
    subject = needs.subjects[0]
    kinds: list[str] = []
    if subject.group == JOB:
        kinds = [each.kind for each in scenario.creates if each.name == subject.name and KINDS[each.kind].framework]
        text = text.replace(f'"{subject.name}"', f'"{NAME}"')
    if subject.below or not (kinds or (subject.name == DEFAULT_NAME and subject.group in (*_IN_EVERY_STATE, _RUNTIME))):
        return None
    is_of_runtime = subject.group == _RUNTIME
    return Entry(
        "-".join(re.findall(r"[a-z0-9]+", text.replace(f'"{NAME}"', "").lower()))[:60].strip("-"),
        steps=[text],
        given=["a runtime"] * is_of_runtime,
        kinds=["TrainJob"] if is_of_runtime else kinds[:1] or ["Job"],
        open_ended=True,
        is_harvested=True,
    )
