"""What a step needs of a cluster, and what it adds to its scenario."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ktconform.dialects import marks, overrides
from ktconform.language.codecs import pairs
from ktconform.language.readers import traits_in
from ktconform.language.states import COUNT, THINGS
from ktconform.language.subjects import DEFAULT_NAME, FIXTURES, Subject
from ktconform.language.traits import Trait
from ktconform.model.kinds import KINDS
from ktconform.spec.model import Creation, Gate, Switch


@dataclass(frozen=True)
class Needs:
    controllers: tuple[str, ...] = ()
    offers: tuple[str, ...] = ()
    """What the cluster must offer: `nodes`, `containers` or `disturbance`."""
    settings: tuple[str, ...] = ()
    gates: tuple[Gate, ...] = ()
    resources: tuple[str, ...] = ()
    creates: tuple[Creation, ...] = ()
    subjects: tuple[Subject, ...] = ()
    """What it speaks of, which an earlier step must have created."""
    rows: tuple[Mapping[str, Any], ...] = ()
    """The slots of each claim in its table."""
    names_a_queue: bool = False
    denies: bool = False
    """It says that its claim never holds."""
    is_opaque: bool = False
    """It does not say what it creates, so any name may exist after it."""
    switches: tuple[Switch, ...] = ()

    def __add__(self, other: "Needs") -> "Needs":
        return Needs(**{name: value + getattr(other, name) for name, value in vars(self).items()})


KUEUE = Needs(controllers=("kueue",))


def total(each: Iterable[Needs]) -> Needs:
    return sum(each, Needs())


def of_kind(kind: str) -> Needs:
    return Needs(controllers=(KINDS[kind].controller,))


def of_subject(subject: Subject) -> Needs:
    own = Needs(subjects=(subject,)) + of_kind(subject.below or subject.group)
    return own + KUEUE if subject.manager == overrides.KUEUE_MANAGER else own


def of_job(name: str) -> Needs:
    """The needs of a phrase whose `name` slot is a job of the scenario."""
    return of_subject(Subject.parse(f'"{name}"'))


def of_thing(thing: str) -> Needs:
    return of_kind(THINGS[thing][0])


def of_traits(traits: Sequence[Trait]) -> Needs:
    given = [trait for trait in traits if not trait.absent]
    return Needs(
        controllers=tuple(trait.definition.get("needs", "") for trait in traits),
        resources=tuple(name for trait in traits if trait.definition.get("amounts") for name in pairs(trait.items)),
        names_a_queue=any(trait.definition.get("key") == marks.QUEUE or marks.QUEUE in trait.text for trait in given),
    )


def of_qualities(qualities: str) -> Needs:
    return of_thing(counted(qualities)) if counted(qualities) else of_traits(traits_in(qualities))


def counted(qualities: str) -> str:
    """The thing in a count such as `2 running Pods`; empty for traits."""
    return qualities.removesuffix("s").partition(" ")[2] if re.fullmatch(COUNT, qualities) else ""


def of_creation(
    kind: str, name: str, traits: Sequence[Trait] = (), *, queued: bool = False, tried: bool = False
) -> Needs:
    """The needs of a phrase that creates an object."""
    queued = queued or of_traits(traits).names_a_queue
    creation = Creation(kind, name, queued, tried, owned=any(trait.name == "owner" for trait in traits))
    return of_kind(kind) + Needs(("kueue",) if queued else (), creates=(creation,), names_a_queue=queued)


def of_fixture(fixture: str, name: str) -> Needs:
    """The needs of a phrase that creates a fixture. A queue brings a LocalQueue, and a flavor if there is none."""
    kind, name = FIXTURES[fixture], name or DEFAULT_NAME
    if kind == "ClusterQueue":
        return of_creation("ResourceFlavor", DEFAULT_NAME) + of_creation(kind, name) + of_creation("LocalQueue", name)
    return of_creation(kind, name) + Needs(offers=("nodes",) if kind == "Node" else ())


def of_new_job(adjectives: str, name: str, how: str, traits: Sequence[Trait], kind: str = "TrainJob") -> Needs:
    """The needs of a phrase that creates or tries a job. A TrainJob brings a runtime if there is none."""
    created = of_creation(kind, name, traits, queued="queued" in adjectives, tried="tried" in how)
    return of_creation(FIXTURES["runtime"], DEFAULT_NAME) + created if kind == "TrainJob" else created
