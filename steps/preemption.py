"""Sharing quota."""

import re
from collections import Counter
from collections.abc import Sequence

from tenacity import RetryError, Retrying, retry_if_result, stop_after_delay, wait_fixed

from ktconform.engine import claims
from ktconform.engine.create import Creator
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, dig, name_of, put, quantity
from ktconform.language import needs, writers
from ktconform.language.codecs import amounts, pairs
from ktconform.language.needs import Needs
from ktconform.language.phrases import phrase
from ktconform.language.readers import reads
from ktconform.language.subjects import Subject
from ktconform.language.traits import Trait
from ktconform.language.writers import Surroundings, writes
from ktconform.model.blueprints import blueprint
from ktconform.observe.checks import Unproven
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


@phrase('a second has passed since "{name}" was {event}', role="check", needs=needs.of_job, event="queued|admitted")
def a_second_has_passed(world: World, name: str, event: str) -> None:
    """Waits for that, and then for the API server's clock to show a later second. Kueue knows no finer ages."""
    subject = Subject.parse(f'the Workload of "{name}"')
    if event == "admitted":
        world.observer.eventually(world.step.text, claims.being(world, subject, "admitted"))
    [workload, *_] = world.find(subject)
    path = "status.conditions[type=QuotaReserved].lastTransitionTime"
    since = dig(workload, path if event == "admitted" else "metadata.creationTimestamp")
    patience = world.sandbox.timeouts.patience
    asking = Retrying(stop=stop_after_delay(patience), wait=wait_fixed(0.25), retry=retry_if_result(since.__ge__))
    try:
        asking(_server_time, world)
    except RetryError:
        raise Unproven("scenario", f"the API server's clock had not passed {since} after {patience:.0f} s") from None


def _server_time(world: World) -> str:
    """The time that the API server stamps on an object in a dry run."""
    trial = blueprint("LocalQueue", "ktconform-clock", {})
    trial["metadata"]["namespace"] = world.namespace
    return str(world.sandbox.api.create(world.sandbox.spell(trial), dry_run=True).body["metadata"]["creationTimestamp"])


@writes("borrowing limit")
@writes("lending limit")
def limit(obj: Obj, _: str, trait: Trait, around: Surroundings) -> None:
    """Sets a limit beside a quota, or takes it away."""
    field = trait.name.replace(" limit", "Limit")
    for flavor in dig(obj, "spec.resourceGroups[0].flavors", []):
        if not trait.flavor or flavor["name"] == around.scoped(trait.flavor):
            quotas = {each["name"]: each for each in flavor["resources"]}
            for resource, amount in (pairs(trait.items) or dict.fromkeys(quotas)).items():
                if resource not in quotas:
                    raise ValueError(f"there is no quota of {resource} to limit")
                put(quotas[resource], field, None if trait.absent else amount)


@reads("borrowed")
def borrowed(queue: Obj, trait: Trait, _: Snapshot) -> list[str]:
    total: Counter[str] = Counter()
    for flavor in dig(queue, "status.flavorsReservation", []):
        if flavor["name"].endswith(trait.flavor):
            total.update({each["name"]: quantity(each.get("borrowed", 0)) for each in flavor["resources"]})
    return amounts(total)


@reads("evictions")
def evictions(workload: Obj, *_: object) -> list[str]:
    return [str(sum(each["count"] for each in dig(workload, "status.schedulingStats.evictions", [])))]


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
