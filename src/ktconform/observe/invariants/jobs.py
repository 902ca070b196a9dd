"""Invariants about what Kueue does to jobs."""

from ktconform.dialects import marks, overrides
from ktconform.kube.objects import Obj, dig, is_deleting, is_true, labels_of, uid_of
from ktconform.model.kinds import KINDS, SUSPENDABLE
from ktconform.observe.invariants.state import InvariantState
from ktconform.observe.snapshot import holds_quota, is_gated, is_suspended


def resumed_when_admitted(state: InvariantState) -> str | None:
    job, before = state.obj, state.before
    if job["kind"] not in SUSPENDABLE or not before or not is_suspended(before) or is_suspended(job):
        return None
    is_child = len(state.snapshot.lineage(job)) > 1
    # A controller resumes the children that it made. Those that we made have no controller to do that.
    if state.is_ours or (is_child and uid_of(job) not in state.given.submitted):
        return None
    top = state.top_of(job)
    if not top or uid_of(top) != uid_of(job):
        return f"a {job['kind']} was resumed that is not a top-level job of Kueue's"
    return "" if state.may_run(job) else f"a {job['kind']} was resumed with no admitted Workload"


def placement_withdrawn(state: InvariantState) -> str | None:
    workload, before = state.obj, state.before
    if workload["kind"] != "Workload" or not before or not holds_quota(before) or dig(workload, "status.admission"):
        return None
    job = state.owner_of(workload)
    if not job or not is_true(before, "Evicted") or is_deleting(job) or uid_of(job) not in state.snapshot.live:
        return None
    if state.started.get(uid_of(job), 0) < state.reserved[uid_of(workload)]:
        return None
    if job["kind"] == "TrainJob":
        own = [each for each in overrides.entries(job) if each.get("manager") == overrides.KUEUE_MANAGER]
        return "Kueue's override still holds placement" if any(dig(each, overrides.JOBS) for each in own) else ""
    for pod_set in workload["spec"]["podSets"]:
        replicated = KINDS[job["kind"]].replicated_jobs
        inside = f"{replicated}[name={pod_set['name']}].template." if replicated else ""
        left = _placement(dig(job, f"{inside}spec.template.spec", {}), "nodeSelector")
        injected = {
            item for each in state.flavors_of(before, pod_set["name"]) for item in _placement(each.get("spec", {}))
        }
        if kept := (left & injected) - _placement(pod_set["template"]["spec"], "nodeSelector"):
            return f"the {job['kind']} still has the flavor's {min(kept)}"
    return ""


def _placement(spec: Obj, selector: str = "nodeLabels") -> set[str]:
    labels = {f"selector {key}={value}" for key, value in spec.get(selector, {}).items()}
    return labels | {f"toleration {each.get('key')}={each.get('value', '')}" for each in spec.get("tolerations", [])}


def overrides_respected(state: InvariantState) -> str | None:
    job, before = state.obj, state.before
    if job["kind"] != "TrainJob" or not before or state.is_ours or job["spec"] == before["spec"]:
        return None
    old, new = overrides.entries(before), overrides.entries(job)
    if overrides.PATCHES in before["spec"] and len(new) - len(_others(new)) != len(old) - len(_others(old)):
        return "the number of Kueue's own overrides changed"
    if len(_others(new)) < len(_others(old)):
        return "another owner's override was lost"
    return "" if _others(old) == _others(new) else "another owner's override was changed"


def _others(entries: list[Obj]) -> list[Obj]:
    return [each for each in entries if each.get("manager") != overrides.KUEUE_MANAGER]


def left_alone(state: InvariantState) -> str | None:
    obj = state.obj
    if obj["kind"] == "Workload":
        owner = None if state.before else state.owner_of(obj)
        is_unmanaged = owner and owner["kind"] in KINDS and not state.top_of(owner)
        return f"an unmanaged {owner['kind']} has a Workload" if owner and is_unmanaged else None
    if KINDS[obj["kind"]].held_by in ("", "third party") or state.top_of(obj):
        return None
    if state.before and state.is_ours:
        return None
    was = state.before or state.given.submitted.get(uid_of(obj))
    above = state.snapshot.lineage(obj)[1:]
    inherits = any(uid_of(each) in state.ever_suspended for each in above)
    if is_suspended(obj) and not (was and is_suspended(was)) and not inherits:
        return f"an unmanaged {obj['kind']} was suspended"
    if is_gated(obj) and not (was and is_gated(was)):
        return "an unmanaged Pod was gated"
    added = labels_of(obj).keys() - labels_of(was).keys() if was else set()
    return f"an unmanaged {obj['kind']} was labelled" if added & {marks.QUEUE, marks.MANAGED} else ""
