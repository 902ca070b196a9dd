"""Choosing the jobs that stand for others, so that a large dump costs little more than a small one."""

import json
from collections import defaultdict
from decimal import Decimal
from typing import Any

from ktconform.rehearsal import kinds
from ktconform.rehearsal.plan.jobs import Job, failing_alone
from ktconform.rehearsal.plan.sizes import COUNTS, figures

EACH_ALONE = 30
"""Up to this many jobs, none stands for another."""
MANY_SHAPES = 60
"""With more shapes than this, only the extremes are rehearsed of jobs that differ only in size."""
MOST_SHAPES = 500
MOST_PODS_IN_ALL = 10_000

_CONTROLLERS_KEYS = ("kueue.x-k8s.io/", "kubeflow.org/", "jobset.sigs.k8s.io/", "ktconform.example/")
_OWN_TEXT = {
    *("image", "claimName", "secretName", "mountPath", "subPath", "path", "storageUri", "workingDir", "time"),
    *("serviceName", "serviceAccount", "serviceAccountName", "command", "args", "schedule", "subdomain", "hostname"),
    *("configMap", "secret", "secretRef", "configMapRef", "secretKeyRef", "configMapKeyRef", "selector"),
    *("activeDeadlineSeconds", "ttlSecondsAfterFinished"),
}
_SHORT_NAME = 30


def representatives(jobs: list[Job]) -> list[Job]:
    """The jobs to rehearse, each with its `stands_for` filled in. Any other that is in no group gets an obstacle."""
    if len(jobs) <= EACH_ALONE:
        return jobs
    chosen = []
    for first, *rest in _groups(jobs, by_size=True):
        first.stands_for = rest
        chosen.append(first)
    if len(chosen) > MANY_SHAPES:
        kept = {job.ref for group in _groups(chosen, by_size=False) for job in _extremes(group)}
        chosen = [job for job in chosen if job.ref in kept or job.obstacle]
    return chosen


def beyond_the_limits(jobs: list[Job]) -> list[Job]:
    """Gives an obstacle to the jobs for which there is no room, and returns them. Large groups have room first."""
    beyond = []
    shapes = pods = 0
    for job in sorted(jobs, key=lambda job: -len(job.stands_for)):
        if shapes < MOST_SHAPES and pods + job.size <= MOST_PODS_IN_ALL:
            shapes, pods = shapes + 1, pods + job.size
        else:
            limits = f"{MOST_SHAPES} shapes of job and {MOST_PODS_IN_ALL:,} Pods"
            job.obstacle = f"one rehearsal holds at most {limits}; rehearse fewer namespaces at a time"
            beyond.append(job)
    return beyond


def _groups(jobs: list[Job], *, by_size: bool) -> list[list[Job]]:
    groups: dict[str, list[Job]] = defaultdict(list)
    for job in jobs:
        with failing_alone(job):
            shape = [_shape(job, by_size), [] if by_size else _magnitudes(job)]
            groups[json.dumps(shape, sort_keys=True)].append(job)
    return list(groups.values())


def _magnitudes(job: Job) -> list[int]:
    """Sizes that are equal within a factor of two, which is where most limits are felt."""
    counted = (value for path, value in sorted(figures(job.manifest).items()) if "/" in path or path.endswith(COUNTS))
    return [int(value).bit_length() for value in counted]


def _extremes(group: list[Job]) -> list[Job]:
    """Those that lie between no two others in every figure. Each of the rest joins one that is larger."""
    sizes = {job.ref: figures(job.manifest) for job in group}
    paths = sorted({path for size in sizes.values() for path in size})
    rows = {ref: [size.get(path, Decimal(0)) for path in paths] for ref, size in sizes.items()}

    def is_within(one: Job, other: Job) -> bool:
        return all(mine <= theirs for mine, theirs in zip(rows[one.ref], rows[other.ref], strict=True))

    ascending = sorted(group, key=lambda job: rows[job.ref])
    smallest: list[Job] = []
    largest: list[Job] = []
    for job in ascending:
        if not any(is_within(other, job) for other in smallest):
            smallest.append(job)
    for job in reversed(ascending):
        if not any(is_within(job, other) for other in largest):
            largest.append(job)
    kept = {job.ref: job for job in (*smallest, *largest)}
    for job in group:
        if job.ref not in kept:
            members, job.stands_for = [job, *job.stands_for], []
            next(other for other in largest if is_within(job, other)).stands_for += members
            lower = next(other for other in smallest if is_within(other, job))
            for member in members:
                member.lower_bound = lower.ref
    return list(kept.values())


def _shape(job: Job, by_size: bool) -> Any:
    manifest, name = job.manifest, job.ref.name
    situation = [manifest["apiVersion"], job.ref.kind, job.ref.namespace, job.state, job.queue, job.unready]
    if job.pod_group:
        return [situation, name]
    if not (by_size or job.queue or job.ref.kind in ("TrainJob", "JobSet")):
        return situation
    return [
        situation,
        sorted({flavor for each in job.assignments for flavor in each.get("flavors", {}).values()}),
        # Releases differ in the longest name that they take, and in whether it may have dots or start with a digit.
        [len(name) if len(name) > _SHORT_NAME else 0, "." in name, name[0].isdigit()],
        {key: _marks(manifest["metadata"].get(key, {})) for key in ("labels", "annotations")},
        _outline(manifest["spec"], "", by_size),
        job.snapshot,
    ]


def _marks(marked: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in marked.items() if any(each in key for each in _CONTROLLERS_KEYS)}


def _outline(value: Any, key: str, by_size: bool) -> Any:
    """A spec with free text blanked. Empty and false values are kept, as controllers have tripped on them."""
    if key in _OWN_TEXT or (key == "value" and str(value).startswith(kinds.HIDDEN)):
        return bool(value)
    if key in ("labels", "annotations") and isinstance(value, dict):
        return [_marks(value), bool(value)]
    if not by_size and key in ("requests", "limits") and isinstance(value, dict):
        return sorted(value)
    if not by_size and key in COUNTS and isinstance(value, int):
        return min(value, 2)
    if isinstance(value, dict):
        return {name: _outline(inner, name, by_size) for name, inner in value.items()}
    if isinstance(value, list) and key == "env":
        return sorted({_variable(variable) for variable in value})
    return [_outline(item, "", by_size) for item in value] if isinstance(value, list) else value


def _variable(variable: dict[str, Any]) -> str:
    """What counts of a variable: its name if Trainer reserves that, and else how it gets its value."""
    name = str(variable.get("name"))
    reserved = name.startswith(("PET_", "OMPI_", "JAX_", "DMLC_", "FLUX_", "KUBEFLOW_", "STORAGE_URI"))
    return f"{name if reserved else ''} {sorted(variable)} {variable.get('value') == ''}"
