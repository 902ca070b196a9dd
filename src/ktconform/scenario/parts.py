"""The parts that a scenario plays itself: a kubelet, an admission check, and a third party's Job controller."""

from collections.abc import Sequence
from datetime import UTC, datetime

from ktconform.kube.objects import Obj, dig, put
from ktconform.scenario import editing
from ktconform.scenario.findings import Look
from ktconform.scenario.furnishing import Furnisher
from ktconform.scenario.language import writers
from ktconform.scenario.language.subjects import Subject
from ktconform.scenario.language.traits import Trait
from ktconform.scenario.scene import Scene, is_active
from ktconform.scenario.world import World


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def report_pods(world: World, subject: Subject, phase: str, *, only_one: bool = False) -> None:
    """A Pod's status can be written whether or not it has a node."""
    made = world.watch(subject)

    def running(scene: Scene) -> list[Obj]:
        return list(filter(is_active, subject.find(made, scene)))

    world.observer.eventually("a running Pod", lambda scene: Look(bool(running(scene)), "0 running Pods"))
    ready = {"type": "Ready", "status": str(phase == "Running"), "lastTransitionTime": _now()}
    status = {"phase": phase, "conditions": [ready]}
    for pod in running(world.observer.scene())[: 1 if only_one else None]:
        editing.edit(world, pod, lambda each: each["status"].update(status), "status")


def answer_check(world: World, job: str, state: str, traits: Sequence[Trait]) -> None:
    subject = Subject.parse(f'the Workload of "{job}"')
    made = world.watch(subject)

    def is_asked(scene: Scene) -> Look:
        found = subject.find(made, scene)
        return Look(bool(found and dig(found[0], "status.admissionChecks")), "its Workload lists no check")

    def answer(workload: Obj) -> None:
        check = workload["status"]["admissionChecks"][0]
        check |= {"state": state, "message": "", "lastTransitionTime": _now()}
        if traits:
            update: Obj = {}
            writers.give(update, "Update", traits, Furnisher(world))
            check["podSetUpdates"] = [{"name": each["name"], **update} for each in workload["spec"]["podSets"]]

    world.observer.eventually("a check to answer", is_asked)
    editing.edit(world, world.find(subject)[0], answer, "status")


def report_active(world: World, job: str, count: int) -> None:
    editing.edit(world, world.made(job).latest, lambda each: put(each, "status.active", count), "status")
