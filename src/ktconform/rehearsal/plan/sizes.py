"""How large a job is: its Pods, and what they ask for."""

import re
from decimal import Decimal

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, dig, labels_of, quantity
from ktconform.rehearsal import kinds
from ktconform.rehearsal.parts import components, parts
from ktconform.rehearsal.trees import leaves

COUNTS = ("numNodes", "numProcPerNode", "replicas", "parallelism", "completions")
_AMOUNT = re.compile(r"\.resources(PerNode)?\.(requests|limits)\.")


def pods_at_once(manifest: Obj, runtime_spec: Obj) -> int:
    """The most Pods that it can have. A TrainJob's are described by its runtime."""
    kind, spec = manifest.get("kind"), manifest.get("spec", {})
    if kind in ("LeaderWorkerSet", *kinds.HALVES):
        return sum(part.pods for part in parts(manifest))
    if kind == "AppWrapper":
        return sum(pods_at_once(each, {}) for each in components(manifest) if each.get("kind") in kinds.JOBS)
    if kind in kinds.SERVING:
        return int(spec.get("replicas", 1))
    if kind == "JobSet":
        return sum(map(_of_replicated_job, spec.get("replicatedJobs", [])))
    if kind == "TrainJob":
        return _of_trainjob(spec, runtime_spec)
    return _of_job(dig(spec, "jobTemplate.spec", spec))


def _of_job(spec: Obj) -> int:
    parallelism = int(spec.get("parallelism", 1))
    return min(parallelism, int(spec.get("completions", parallelism)))


def _of_replicated_job(part: Obj) -> int:
    return int(part.get("replicas", 1)) * _of_job(dig(part, "template.spec", {}))


def _of_trainjob(spec: Obj, runtime_spec: Obj) -> int:
    nodes = int(dig(spec, "trainer.numNodes", dig(runtime_spec, "mlPolicy.numNodes", 1)))
    mpi = dig(runtime_spec, "mlPolicy.mpi")
    total = -1 if dig(mpi, "runLauncherAsNode") else 0
    for part in dig(runtime_spec, "template.spec.replicatedJobs", []):
        is_trainer = labels_of(part.get("template", {})).get(marks.TRAINER_STEP) == "trainer"
        has_the_nodes = is_trainer if mpi is None else part.get("name") == "node"
        total += int(part.get("replicas", 1)) * nodes if has_the_nodes else _of_replicated_job(part)
    return max(total, nodes)


def figures(manifest: Obj) -> dict[str, Decimal]:
    """Every count and every amount of a resource in its spec, by path."""
    return {
        path: quantity(value)
        for path, value in leaves(manifest["spec"])
        if _AMOUNT.search(path) or _is_count(path, value)
    }


def _is_count(path: str, value: object) -> bool:
    return path.rpartition(".")[2] in COUNTS and isinstance(value, int)
