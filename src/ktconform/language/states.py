"""The states in which a step may say that an object is."""

from collections.abc import Callable

from ktconform.kube.objects import Obj, condition, dig, is_deleting, is_true, revision_of, uid_of
from ktconform.language.subjects import BELOW
from ktconform.model.kinds import KINDS, SUSPENDABLE, descendants
from ktconform.observe.snapshot import Snapshot, holds_quota, is_active, is_gated, is_suspended, state_of

Test = Callable[[Obj, Snapshot], bool]


def _workloads(job: Obj, snapshot: Snapshot) -> list[Obj]:
    return [job] if job["kind"] == "Workload" else snapshot.below(uid_of(job), "Workload")


def _running(job: Obj, snapshot: Snapshot) -> list[Obj]:
    return list(filter(is_active, [job] if job["kind"] == "Pod" else snapshot.below(uid_of(job), "Pod")))


def _children(job: Obj, snapshot: Snapshot) -> list[Obj]:
    return [each for kind in SUSPENDABLE for each in snapshot.below(uid_of(job), kind)]


def _refusal(workload: Obj, snapshot: Snapshot) -> Obj:
    """The condition in which Kueue withholds quota. Of Workloads that are alike, it may write that to one alone."""
    alike = [] if condition(workload, "QuotaReserved") else snapshot.of_kind("Workload")
    for each in (workload, *(other for other in alike if _demand(other) == _demand(workload))):
        if condition(each, "QuotaReserved").get("status") == "False" and not is_true(each, "Finished"):
            return condition(each, "QuotaReserved")
    return {}


def _demand(workload: Obj) -> object:
    pod_sets = [(each.get("count"), each["template"]["spec"]) for each in dig(workload, "spec.podSets", [])]
    return pod_sets, [dig(workload, f"spec.{field}") for field in ("queueName", "priority", "active")]


def _is_pending(workload: Obj, snapshot: Snapshot) -> bool:
    """Whether it waits. Behind the head of a strict queue it is told nothing, so no quota at rest counts too."""
    if dig(workload, "status.admission") or is_true(workload, "Finished"):
        return False
    return bool(_refusal(workload, snapshot) or (snapshot.settled and revision_of(workload) in snapshot.settled))


def _is_stopped(job: Obj, snapshot: Snapshot) -> bool:
    """Whether it is stopped. A JobSet's Jobs must exist first, so that no later step races with their creation."""
    children = _children(job, snapshot)
    lacks_jobs = "Job" in descendants(job["kind"]) and all(each["kind"] != "Job" for each in children)
    lacks_jobs = lacks_jobs and not KINDS[job["kind"]].made_on_start
    return not lacks_jobs and all(map(is_suspended, [job, *children])) and not _running(job, snapshot)


def _is_waiting(job: Obj, snapshot: Snapshot) -> bool:
    workloads = _workloads(job, snapshot)
    has_flag = job["kind"] in SUSPENDABLE or "suspend" in job.get("spec", {})
    is_held = _is_stopped(job, snapshot) if has_flag else not _running(job, snapshot)
    return is_held and bool(workloads) and all(_is_pending(each, snapshot) for each in workloads)


STATES: dict[str, tuple[str, Test]] = {
    "pending": ("A Workload that Kueue has refused quota, or has left without any once it is at rest.", _is_pending),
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
        lambda obj, snapshot: not is_suspended(obj) and bool(_running(obj, snapshot)),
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
THINGS: dict[str, tuple[str, Callable[[Obj], bool]]] = {
    "running Pod": ("Pod", is_active),
    "gated Pod": ("Pod", is_gated),
    **{word.removesuffix("s"): (kind, bool) for word, kind in BELOW.items()},
}
"""What a step may count, with its kind and which of that kind count."""
THING = "|".join(THINGS)
COUNT = rf"\d+ (?:{THING})s?"
STATE = rf'(?:{"|".join([*STATES, *OVER_TIME])})(?: because of "[^"]+")?'
_OF_WORKLOADS = ("pending", "reserved", "admitted", "evicted", "without quota", "inactive", "finished")


def can_be(kind: str, state: str) -> bool:
    """Whether an object of this kind can be both in and out of this state. One of an unknown kind may be any job."""
    if state in _OF_WORKLOADS:
        return kind == "Workload"
    if state in ("gated", "ungated"):
        return kind == "Pod"
    if state in ("suspended", "unsuspended", "stopped"):
        return kind not in KINDS or kind in SUSPENDABLE or "suspend" in KINDS[kind].blueprint.get("spec", {})
    if state in ("running", "waiting", "complete", "failed"):
        return kind not in KINDS or KINDS[kind].role == "job"
    return True


def refusal_of(obj: Obj, snapshot: Snapshot) -> str:
    """Why the Workload has no quota, in Kueue's words."""
    found = (_refusal(each, snapshot) for each in _workloads(obj, snapshot))
    return "; ".join(f"{each['reason']}: {each.get('message', '')}" for each in found if each)


def portrait(obj: Obj, snapshot: Snapshot) -> str:
    """What a step that wanted another state saw instead."""
    state = state_of(obj)
    if obj["kind"] == "Workload":
        why, judged = refusal_of(obj, snapshot), condition(obj, "QuotaReserved").get("observedGeneration")
        is_judged_anew = state == "pending" and judged == obj["metadata"].get("generation", 1) > 1
        return f"{state} ({why})" + (", though Kueue has seen its change" if is_judged_anew else "") if why else state
    if "spec" not in obj or obj["kind"] in ("Pod", "ProvisioningRequest") or KINDS[obj["kind"]].role == "fixture":
        plain = "ungated" if obj["kind"] == "Pod" else "present"
        return "being deleted" if is_deleting(obj) else plain if state == "active" else state
    count = len(_running(obj, snapshot))
    parts = [f"{'unsuspended' if state == 'active' else state} with {count} running Pod{'' if count == 1 else 's'}"]
    parts += [f"its JobSet is {state_of(each)}" for each in snapshot.below(uid_of(obj), "JobSet")]
    parts += [f"its Workload is {portrait(each, snapshot)}" for each in _workloads(obj, snapshot)]
    return "; ".join(["being deleted", *parts] if is_deleting(obj) else parts)
