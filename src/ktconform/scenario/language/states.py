"""The states in which a step may say that an object is."""

from collections.abc import Callable

from ktconform.kube.objects import Obj, condition, dig, is_deleting, is_true, uid_of
from ktconform.scenario.scene import Scene, holds_quota, is_active, is_gated, is_suspended, state_of

Test = Callable[[Obj, Scene], bool]


def _workloads(job: Obj, scene: Scene) -> list[Obj]:
    return [job] if job["kind"] == "Workload" else scene.below(uid_of(job), "Workload")


def _running(job: Obj, scene: Scene) -> list[Obj]:
    return list(filter(is_active, [job] if job["kind"] == "Pod" else scene.below(uid_of(job), "Pod")))


def _children(job: Obj, scene: Scene) -> list[Obj]:
    return [*scene.below(uid_of(job), "JobSet"), *scene.below(uid_of(job), "Job")]


def _is_pending(workload: Obj, _: Scene) -> bool:
    refused = condition(workload, "QuotaReserved").get("status") == "False"
    return refused and not dig(workload, "status.admission") and not is_true(workload, "Finished")


def _is_stopped(job: Obj, scene: Scene) -> bool:
    """A JobSet's Jobs count once they exist, so that no later step races with their creation."""
    children = _children(job, scene)
    has_jobs = job["kind"] == "Job" or any(each["kind"] == "Job" for each in children)
    return has_jobs and all(map(is_suspended, [job, *children])) and not _running(job, scene)


def _is_waiting(job: Obj, scene: Scene) -> bool:
    workloads = _workloads(job, scene)
    is_held = (
        not _running(job, scene) if job["kind"] in ("Pod", "Deployment", "StatefulSet") else _is_stopped(job, scene)
    )
    return is_held and bool(workloads) and all(_is_pending(each, scene) for each in workloads)


STATES: dict[str, tuple[str, Test]] = {
    "pending": ("A Workload that Kueue has considered, and given no quota.", _is_pending),
    "reserved": (
        "A Workload that holds quota and is not admitted.",
        lambda obj, _: holds_quota(obj) and not is_true(obj, "Admitted"),
    ),
    "admitted": (
        "A Workload that holds quota, is admitted and is not evicted.",
        lambda obj, _: holds_quota(obj) and is_true(obj, "Admitted") and not is_true(obj, "Evicted"),
    ),
    "evicted": ("A Workload that is marked as evicted.", lambda obj, _: is_true(obj, "Evicted")),
    "without quota": ("A Workload with no admission on record.", lambda obj, _: not dig(obj, "status.admission")),
    "inactive": ("A Workload that is deactivated.", lambda obj, _: dig(obj, "spec.active") is False),
    "finished": ("A Workload that is finished.", lambda obj, _: is_true(obj, "Finished")),
    "suspended": ("A job whose suspend flag is set.", lambda obj, _: is_suspended(obj)),
    "unsuspended": ("A job whose suspend flag is not set.", lambda obj, _: not is_suspended(obj)),
    "running": (
        "A job that is unsuspended and has a Pod that is neither gated, deleted nor ended; or such a Pod.",
        lambda obj, scene: not is_suspended(obj) and bool(_running(obj, scene)),
    ),
    "stopped": ("A job that is suspended down to its Jobs, with no running Pod.", _is_stopped),
    "waiting": ("A job that is stopped, or gated, and whose Workload is pending.", _is_waiting),
    "complete": ("A job that has succeeded.", lambda obj, _: state_of(obj) == "finished"),
    "failed": ("A job that has failed.", lambda obj, _: state_of(obj) == "failed"),
    "gated": ("A Pod that has Kueue's scheduling gate.", lambda obj, _: is_gated(obj)),
    "ungated": ("A Pod that does not.", lambda obj, _: not is_gated(obj)),
    "present": ("It exists, and is not being deleted.", lambda obj, _: not is_deleting(obj)),
    "being deleted": ("It is deleted, and a finalizer holds it.", lambda obj, _: is_deleting(obj)),
}
OVER_TIME = {
    "gone": "It has existed, and does not now.",
    "the original": "It is the only one that there has ever been.",
    "replaced": "It exists, and the first one does not.",
    "unchanged": "It has the same spec as before the latest When step.",
}


def refusal_of(obj: Obj, scene: Scene) -> str:
    """Why the Workload has no quota, in Kueue's words."""
    found = (condition(each, "QuotaReserved") for each in _workloads(obj, scene))
    return "; ".join(f"{each['reason']}: {each.get('message', '')}" for each in found if each.get("status") == "False")


def portrait(obj: Obj, scene: Scene) -> str:
    """What a step that wanted another state saw instead."""
    state = state_of(obj)
    if obj["kind"] == "Workload":
        return f"{state} ({why})" if (why := refusal_of(obj, scene)) else state
    if "spec" not in obj or obj["kind"] in ("Pod", "ClusterQueue") or obj["kind"].endswith("Runtime"):
        return (
            "being deleted"
            if is_deleting(obj)
            else {"active": "ungated" if obj["kind"] == "Pod" else "present"}.get(state, state)
        )
    count = len(_running(obj, scene))
    parts = [f"{'unsuspended' if state == 'active' else state} with {count} running Pod{'' if count == 1 else 's'}"]
    parts += [f"its JobSet is {state_of(each)}" for each in scene.below(uid_of(obj), "JobSet")]
    parts += [f"its Workload is {portrait(each, scene)}" for each in _workloads(obj, scene)]
    return "; ".join(["being deleted"] * is_deleting(obj) + parts)
