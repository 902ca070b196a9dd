"""The actors that a scenario simulates: a kubelet, an admission check, and a third party's Job controller."""

from collections.abc import Sequence
from datetime import UTC, datetime

from ktconform.engine import update
from ktconform.engine.create import Creator
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, dig, put
from ktconform.language import writers
from ktconform.language.subjects import Subject
from ktconform.language.traits import Trait
from ktconform.observe.checks import CheckResult
from ktconform.observe.snapshot import Snapshot, is_active


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def report_pods(world: World, subject: Subject, phase: str, *, only_one: bool = False) -> None:
    """Writes the status of the running Pods, as a kubelet would. They need no node for that."""
    made = world.watch(subject)

    def running(snapshot: Snapshot) -> list[Obj]:
        return list(filter(is_active, subject.find(made, snapshot)))

    world.observer.eventually("a running Pod", lambda snapshot: CheckResult(bool(running(snapshot)), "0 running Pods"))
    ready = {"type": "Ready", "status": str(phase == "Running"), "lastTransitionTime": _now()}
    status = {"phase": phase, "conditions": [ready]}
    for pod in running(world.observer.snapshot())[: 1 if only_one else None]:
        update.edit(world, pod, lambda each: each["status"].update(status), "status")


def answer_check(world: World, job: str, state: str, traits: Sequence[Trait]) -> None:
    subject = Subject.parse(f'the Workload of "{job}"')
    made = world.watch(subject)

    def is_asked(snapshot: Snapshot) -> CheckResult:
        found = subject.find(made, snapshot)
        return CheckResult(bool(found and dig(found[0], "status.admissionChecks")), "its Workload lists no check")

    def answer(workload: Obj) -> None:
        check = workload["status"]["admissionChecks"][0]
        check |= {"state": state, "message": "", "lastTransitionTime": _now()}
        if traits:
            added: Obj = {}
            writers.give(added, "Update", traits, Creator(world))
            check["podSetUpdates"] = [{"name": each["name"], **added} for each in workload["spec"]["podSets"]]

    world.observer.eventually("a check to answer", is_asked)
    update.edit(world, world.find(subject)[0], answer, "status")


def report_active(world: World, job: str, count: int) -> None:
    update.edit(world, world.made(job).latest, lambda each: put(each, "status.active", count), "status")
