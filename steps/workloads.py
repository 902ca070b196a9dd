"""Workloads that are written by hand."""

from collections.abc import Sequence
from datetime import UTC, datetime

from ktconform.engine import update
from ktconform.engine.create import Creator
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, dig, put
from ktconform.language import needs, writers
from ktconform.language.needs import Needs
from ktconform.language.phrases import phrase
from ktconform.language.subjects import DEFAULT_NAME, JOB, Subject
from ktconform.language.traits import Trait
from ktconform.model.blueprints import MAIN, blueprint


def _new_workload(name: str, how: str) -> Needs:
    return needs.of_creation("Workload", name, queued=True, tried="tried" in how)


@phrase(
    'a queued Workload "{name}"[ {how}][ with {traits}]', role="request", needs=_new_workload, how="is created|is tried"
)
def a_workload(world: World, name: str, how: str, traits: Sequence[Trait]) -> None:
    """Creates or tries a Workload with no job, as a third party's controller would. Its one Pod requests cpu=1.

    A trait for another job adds a pod set of that name.
    """
    pod_set = {"name": MAIN, "count": 1, "template": {"spec": blueprint("Pod", name, world.pod_spec)["spec"]}}
    obj = {"kind": "Workload", "metadata": {"name": name}, "spec": {"queueName": DEFAULT_NAME, "podSets": [pod_set]}}
    creator = Creator(world)
    writers.give(obj, "Workload", traits, creator)
    creator.create(JOB, name, obj, dry_run="tried" in how)


@phrase("someone marks {subject} as reserved, and records no admission", role="request")
def marks_as_reserved(world: World, subject: Subject) -> None:
    """Sets a Workload's QuotaReserved condition, and nothing else of its status."""
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    reserved = {"type": "QuotaReserved", "status": "True", "reason": "ByHand", "message": "", "lastTransitionTime": now}

    def mark(workload: Obj) -> None:
        others = [each for each in dig(workload, "status.conditions", []) if each["type"] != reserved["type"]]
        put(workload, "status.conditions", [*others, reserved])

    for workload in world.find(subject):
        update.edit(world, workload, mark, "status")
