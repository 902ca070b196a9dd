"""Sharing quota."""

import re
from collections.abc import Sequence

from ktconform.engine.create import Creator
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, dig, name_of, quantity
from ktconform.language import needs, writers
from ktconform.language.codecs import amounts
from ktconform.language.needs import Needs
from ktconform.language.phrases import phrase
from ktconform.language.readers import reads
from ktconform.language.subjects import Subject
from ktconform.language.traits import Trait
from ktconform.model.blueprints import blueprint
from ktconform.observe.snapshot import Snapshot

_USE = "status.fairSharing.admissionFairSharingStatus"


def _of_local_queue(name: str) -> Needs:
    return needs.of_subject(Subject.parse("the queue")) + needs.of_creation("LocalQueue", name)


@phrase('a LocalQueue "{name}"[ with {traits}]', role="request", needs=_of_local_queue)
def a_local_queue(world: World, name: str, traits: Sequence[Trait]) -> None:
    """Creates a further LocalQueue for the queue that has no name."""
    local, creator = blueprint("LocalQueue", name, {}), Creator(world)
    local["spec"]["clusterQueue"] = name_of(world.find(Subject.parse("the queue"))[0])
    writers.give(local, "LocalQueue", traits, creator)
    creator.create("LocalQueue", name, local)


@reads("recorded use")
def recorded_use(local: Obj, trait: Trait, _: Snapshot) -> list[str]:
    """Each bound that the use is within, and otherwise the use itself."""
    if not (record := dig(local, _USE)):
        return []
    used = record.get("consumedResources") or {}

    def read(item: str) -> str:
        if not (parts := re.fullmatch(r"(.+)([<>])(.+)", item)):
            raise ValueError(f"{item!r} is not a bound such as cpu>1 or cpu<1")
        resource, sign, bound = parts.groups()
        excess = quantity(used.get(resource, 0)) - quantity(bound)
        return item if (excess > 0 if sign == ">" else excess < 0) else amounts({resource: used.get(resource, 0)})[0]

    return list(map(read, trait.items)) or amounts(used)
