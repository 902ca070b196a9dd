"""Elastic jobs."""

import copy

from ktconform.engine.create import Creator
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, is_true, uid_of
from ktconform.language import needs, writers
from ktconform.language import traits as traits_of
from ktconform.language.phrases import phrase
from ktconform.language.readers import reads
from ktconform.language.subjects import JOB, Subject
from ktconform.language.traits import Trait
from ktconform.observe.checks import CheckResult
from ktconform.observe.snapshot import Snapshot, is_suspended, state_of


@reads("Workload slices")
def _slices(job: Obj, _: Trait, snapshot: Snapshot) -> list[str]:
    return [state_of(each) for each in snapshot.below(uid_of(job), "Workload")]


@phrase('someone deletes the finished Workloads of "{name}"', role="request", needs=needs.of_job)
def someone_deletes_finished(world: World, name: str) -> None:
    """Removes the slices that later ones have replaced, finalizer and all, as Kueue's retention policy would."""
    slices = world.find(Subject.parse(f'the Workloads of "{name}"'))
    finished = {uid_of(each): each for each in slices if is_true(each, "Finished")}
    for each in finished.values():
        world.api.patch(each, {"metadata": {"finalizers": None}})
        world.api.delete(each)
    world.observer.eventually(
        "finished Workloads to go",
        lambda snapshot: CheckResult(
            bool(finished) and not finished.keys() & snapshot.live.keys(), "still there" if finished else "none"
        ),
    )


@phrase(
    'the controller of "{name}" makes the Pod "{pod}"',
    role="request",
    needs=lambda name, pod: needs.of_job(name) + needs.of_creation("Pod", pod),
)
def controller_makes_pod(world: World, name: str, pod: str) -> None:
    """Plays the third party that runs a Job. It uses the template with which the Job last ran."""
    uid = uid_of(world.made(name).created)
    versions = [change.obj for change in world.sandbox.history.changes() if uid_of(change.obj) == uid]
    if not (started := [each for each in versions if not is_suspended(each)]):
        raise ValueError(f"{name!r} has never been unsuspended")
    made = copy.deepcopy(started[-1]["spec"]["template"]) | {"kind": "Pod"}
    made["metadata"]["name"] = pod
    creator = Creator(world)
    writers.give(made, "Pod", traits_of.parse(f'owner "{name}"'), creator)
    creator.create(JOB, pod, made)
