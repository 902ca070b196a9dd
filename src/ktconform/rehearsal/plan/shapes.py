"""Choosing one job to stand for all of its shape and state, so that a large dump costs little more than a small one."""

import json
from typing import Any

from ktconform.kube.objects import dig
from ktconform.rehearsal import kinds
from ktconform.rehearsal.plan.jobs import Job

EACH_ALONE = 30
"""Up to this many jobs, none stands for another."""
MANY_SHAPES = 60
"""With more shapes than this, jobs that differ only in size have one shape."""

_CONTROLLERS_KEYS = ("kueue.x-k8s.io/", "kubeflow.org/", "jobset.sigs.k8s.io/", "ktconform.example/")
_OWN_TEXT = {
    *("image", "claimName", "secretName", "mountPath", "subPath", "path", "storageUri", "workingDir", "time"),
    *("serviceName", "serviceAccount", "serviceAccountName", "command", "args", "schedule", "subdomain", "hostname"),
    *("configMap", "secret", "secretRef", "configMapRef", "secretKeyRef", "configMapKeyRef", "selector"),
    *("activeDeadlineSeconds", "ttlSecondsAfterFinished"),
}
_COUNTS = {"numNodes", "numProcPerNode", "replicas", "parallelism", "completions"}
_SHORT_NAME = 30


def representatives(jobs: list[Job]) -> list[Job]:
    """The first of each group, or the smallest. Each one's `stands_for` is filled in."""
    if len(jobs) <= EACH_ALONE:
        return jobs
    groups = _groups(jobs, by_size=True)
    if len(groups) > MANY_SHAPES:
        groups = [sorted(group, key=lambda job: job.size) for group in _groups(jobs, by_size=False)]
    for first, *rest in groups:
        first.stands_for = rest
    return [group[0] for group in groups]


def _groups(jobs: list[Job], *, by_size: bool) -> list[list[Job]]:
    groups: dict[str, list[Job]] = {}
    for job in jobs:
        groups.setdefault(json.dumps(_shape(job, by_size), sort_keys=True), []).append(job)
    return list(groups.values())


def _shape(job: Job, by_size: bool) -> Any:
    manifest, name = job.manifest, job.ref.name
    situation = [manifest["apiVersion"], job.ref.kind, job.ref.namespace, job.state, job.queue, job.unready]
    if not (by_size or job.queue or job.ref.kind in ("TrainJob", "JobSet")):
        return situation
    assignments = [each for load in job.admitted for each in dig(load, "status.admission.podSetAssignments", [])]
    return [
        situation,
        sorted({flavor for each in assignments for flavor in each.get("flavors", {}).values()}),
        # Releases differ in the longest name that they take, and in whether it may have dots or start with a digit.
        [len(name) if len(name) > _SHORT_NAME else 0, "." in name, name[0].isdigit()],
        {key: _marks(manifest["metadata"].get(key, {})) for key in ("labels", "annotations")},
        _outline(manifest["spec"], "", by_size),
        job.snapshot,
    ]


def _marks(marked: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in marked.items() if any(each in key for each in _CONTROLLERS_KEYS)}


def _outline(value: Any, key: str, by_size: bool) -> Any:
    """Free text counts only by being there. Empty and false values are kept, as controllers have tripped on them."""
    if key in _OWN_TEXT or (key == "value" and str(value).startswith(kinds.HIDDEN)):
        return bool(value)
    if key in ("labels", "annotations") and isinstance(value, dict):
        return [_marks(value), bool(value)]
    if not by_size and key in ("requests", "limits") and isinstance(value, dict):
        return sorted(value)
    if not by_size and key in _COUNTS and isinstance(value, int):
        return min(value, 2)
    if isinstance(value, dict):
        return {name: _outline(inner, name, by_size) for name, inner in value.items()}
    if isinstance(value, list) and key == "env":
        return sorted({_variable(variable) for variable in value})
    return [_outline(item, "", by_size) for item in value] if isinstance(value, list) else value


def _variable(variable: dict[str, Any]) -> str:
    """Trainer reserves some names; the rest differ only in how they get their value."""
    name = str(variable.get("name"))
    reserved = name.startswith(("PET_", "OMPI_", "JAX_", "DMLC_", "FLUX_", "KUBEFLOW_", "STORAGE_URI"))
    return f"{name if reserved else ''} {sorted(variable)} {variable.get('value') == ''}"
