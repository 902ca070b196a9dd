"""LeaderWorkerSets and AppWrappers."""

import copy
from collections import Counter

import yaml

from ktconform.dialects import marks
from ktconform.engine import claims
from ktconform.engine.world import World
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, dig, is_deleting, name_of, put, uid_of
from ktconform.language import needs
from ktconform.language.phrases import phrase
from ktconform.language.readers import reads
from ktconform.language.subjects import DEFAULT_NAME, Subject
from ktconform.language.traits import Trait
from ktconform.language.writers import Surroundings, writes
from ktconform.model.blueprints import blueprint, pod_specs
from ktconform.model.kinds import KINDS
from ktconform.observe.checks import CheckResult
from ktconform.observe.groups import group_of
from ktconform.observe.snapshot import Snapshot, is_active

_TEMPLATES = "spec.leaderWorkerTemplate"
_GONE_OR_REPLACED = (404, 409, 422)
_CUSTOM_APIS = {"TrainJob": "trainer.kubeflow.org/v1alpha1", "JobSet": "jobset.x-k8s.io/v1alpha2"}


@phrase('the request is refused, or else "{name}" is never started', role="answer", needs=needs.of_job)
def is_refused_or_never_started(world: World, name: str) -> None:
    """For a job that a webhook may forbid. If it is accepted, it is stored suspended and stays so until rest."""
    assert world.answer
    world.require_relevant_refusal()
    if not world.answer.refusal:
        subject = Subject.parse(f'"{name}"')
        world.hold(subject, world.observer.never, claims.being(world, subject, "unsuspended"), negated=True)


@phrase('the deleted Pods of "{name}" end', role="request", needs=needs.of_job)
def deleted_pods_end(world: World, name: str) -> None:
    """Until rest, each deleted Pod gets the last status that a kubelet would write, as a finalizer may await that."""
    uid, told = uid_of(world.watch(Subject.parse(f'the Pods of "{name}"')).created), set()

    def lingering() -> list[Obj]:
        return [
            pod for pod in world.observer.snapshot().below(uid, "Pod") if is_deleting(pod) and uid_of(pod) not in told
        ]

    while world.observer.rest(lambda: CheckResult(bool(lingering()), "")):
        for pod in lingering():
            told.add(uid_of(pod))
            try:
                ended = {"metadata": {"uid": uid_of(pod)}, "status": {"phase": "Failed"}}
                world.api.patch(pod, ended, subresource="status")
            except Refused as refusal:
                if refusal.code not in _GONE_OR_REPLACED:
                    raise


@writes("leader template")
def _give_leader_template(obj: Obj, _: str, trait: Trait, __: Surroundings) -> None:
    template = copy.deepcopy(dig(obj, f"{_TEMPLATES}.workerTemplate"))
    template["spec"]["containers"][0]["image"] = trait.items[0]
    put(obj, f"{_TEMPLATES}.leaderTemplate", template)


@writes("surge")
def _give_surge(obj: Obj, _: str, trait: Trait, __: Surroundings) -> None:
    limits = {"maxSurge": yaml.safe_load(trait.items[0]), "maxUnavailable": 0}
    put(obj, "spec.rolloutStrategy", {"type": "RollingUpdate", "rollingUpdateConfiguration": limits})


@reads("running groups")
def _running_groups(obj: Obj, _: Trait, snapshot: Snapshot) -> list[str]:
    running = Counter(group_of(pod) for pod in snapshot.below(uid_of(obj), "Pod") if is_active(pod))
    return [str(sum(count == dig(obj, f"{_TEMPLATES}.size") for count in running.values()))]


@writes("contents")
def _give_contents(wrapper: Obj, _: str, trait: Trait, around: Surroundings) -> None:
    """Each is sent to the nodes, or to the scheduler that nobody runs, of the Job that it replaces."""
    first = next(pod_specs(wrapper))
    where: Obj = {key: first[key] for key in ("schedulerName", "affinity", "nodeSelector") if key in first}
    components = []
    for index, item in enumerate(trait.items):
        kind = item.removeprefix("queued ")
        obj = blueprint(kind, f"{name_of(wrapper)}-{index}", where)
        obj["apiVersion"] = KINDS[kind].api or _CUSTOM_APIS[kind]
        if kind != item:
            obj["metadata"]["labels"] = {marks.QUEUE: DEFAULT_NAME}
        if kind == "TrainJob":
            obj["spec"]["runtimeRef"] = {"name": around.scoped(DEFAULT_NAME)}
        components.append({"template": obj})
    put(wrapper, "spec.components", components)


@reads("placement")
def _placement(wrapper: Obj, *_: object) -> list[str]:
    told = (each for component in dig(wrapper, "spec.components", []) for each in component.get("podSetInfos", []))
    return sorted({f"{key}={value}" for each in told for key, value in each.get("nodeSelector", {}).items()})
