"""The parts of a LeaderWorkerSet, an AppWrapper, and a job whose operator does not run."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, dig, uid_of
from ktconform.rehearsal.trees import copied


class Part(NamedTuple):
    name: str
    """That of its pod set in the Workload."""
    template: Obj
    pods: int


def parts(job: Obj) -> list[Part]:
    if job["kind"] != "LeaderWorkerSet":
        return list(_groups(job["spec"], ""))
    group, groups = dig(job, "spec.leaderWorkerTemplate", {}), int(dig(job, "spec.replicas", 1))
    worker, size = group.get("workerTemplate", {}), int(group.get("size", 1))
    if leader := group.get("leaderTemplate"):
        return [Part("leader", leader, groups), Part("worker", worker, groups * (size - 1))]
    return [Part("main", worker, groups * size)]


def components(appwrapper: Obj) -> list[Obj]:
    return [each.get("template", {}) for each in dig(appwrapper, "spec.components", [])]


def _groups(value: Any, key: str) -> Iterator[Part]:
    """Ray and Kubeflow both keep a template beside its count, at some depth."""
    if isinstance(value, list):
        for item in value:
            yield from _groups(item, key)
    elif isinstance(value, dict) and dig(value, "template.spec.containers"):
        name = value.get("groupName") or key.removesuffix("GroupSpec")
        yield Part(name.lower(), value["template"], int(value.get("replicas", 1)) * int(value.get("numOfHosts", 1)))
    elif isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _groups(inner, inner_key)


def described_pods(job: Obj) -> list[Obj]:
    """The Pods that its templates describe, as if they ran. They are in no cluster, and change with its spec."""
    pods = []
    for part in parts(job):
        spec = {key: value for key, value in copied(part.template["spec"]).items() if key != "schedulingGates"}
        for container in spec["containers"]:
            resources = container.setdefault("resources", {})
            resources["requests"] = resources.get("limits", {}) | resources.get("requests", {})
        metadata = copied(part.template.get("metadata", {}))
        metadata["labels"] = metadata.get("labels", {}) | {marks.REPLICATED_JOB: part.name}
        for number in range(part.pods):
            name = f"{uid_of(job)}-{job['metadata'].get('generation')}-{part.name}-{number}"
            named = metadata | {"name": name, "uid": name}
            pods.append({"kind": "Pod", "metadata": named, "spec": spec, "status": {"phase": "Running"}})
    return pods
