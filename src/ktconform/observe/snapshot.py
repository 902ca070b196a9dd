"""A set of objects at one moment of a history, and how they are related."""

from collections.abc import Container, Iterator

from ktconform.dialects import marks
from ktconform.kube.history import Change
from ktconform.kube.objects import Obj, dig, is_deleting, is_true, owners_of, uid_of
from ktconform.model.kinds import KINDS


class Snapshot:
    def __init__(self, settled: Container[int] = ()) -> None:
        self.settled = settled
        """The revisions of the objects that were seen at rest: no controller was about to change them."""
        self.live: dict[str, Obj] = {}
        self.first: dict[str, Obj] = {}
        """The first version of every object that has existed, oldest first."""
        self.last: dict[str, Obj] = {}
        self._children: dict[str, dict[str, None]] = {}

    def apply(self, change: Change) -> Obj | None:
        """Moves on by one change, and gives the version of the object that it replaces."""
        obj, uid = change.obj, uid_of(change.obj)
        before = self.last.get(uid)
        self.first.setdefault(uid, obj)
        self.last[uid] = obj
        if change.deleted:
            self.live.pop(uid, None)
        else:
            self.live[uid] = obj
        for owner in owners_of(obj):
            self._children.setdefault(owner["uid"], {})[uid] = None
        return before

    def ever_below(self, uid: str, kind: str, *, direct: bool = False) -> list[Obj]:
        """The last version of each object of a kind that has ever been a descendant, oldest first."""
        found = dict.fromkeys(self._children.get(uid, ()) if direct else self._descend(uid, {uid}))
        return [self.last[each] for each in found if self.last[each]["kind"] == kind]

    def below(self, uid: str, kind: str, *, direct: bool = False) -> list[Obj]:
        return [obj for obj in self.ever_below(uid, kind, direct=direct) if uid_of(obj) in self.live]

    def _descend(self, uid: str, seen: set[str]) -> Iterator[str]:
        for child in self._children.get(uid, ()):
            if child not in seen:
                seen.add(child)
                yield child
                yield from self._descend(child, seen)

    def lineage(self, obj: Obj) -> list[Obj]:
        """The object, then its controller, and so on upwards."""
        line = [obj]
        while len(line) < 10:
            owners = [
                each["uid"] for each in owners_of(self.first.get(uid_of(line[-1]), obj)) if each.get("controller")
            ]
            if not owners or owners[0] not in self.last:
                break
            line.append(self.last[owners[0]])
        return line

    def of_kind(self, kind: str) -> list[Obj]:
        return [obj for obj in self.live.values() if obj["kind"] == kind]


def is_suspended(job: Obj) -> bool:
    return bool(dig(job, KINDS[job.get("kind", "")].suspend_at))


def is_gated(pod: Obj) -> bool:
    """Whether Kueue holds it back, until it is admitted or until it is given its place in a topology."""
    kueues = (marks.GATE, marks.TOPOLOGY_GATE, marks.ELASTIC_GATE)
    return any(gate["name"] in kueues for gate in dig(pod, "spec.schedulingGates", []))


def is_active(pod: Obj) -> bool:
    """Whether nothing of Kueue's holds it back, and it has not ended. It needs no node for that."""
    return not (is_gated(pod) or is_deleting(pod) or dig(pod, "status.phase") in ("Succeeded", "Failed"))


def holds_quota(workload: Obj) -> bool:
    return bool(dig(workload, "status.admission")) and not is_true(workload, "Finished")


def state_of(obj: Obj) -> str:
    """The object's state in one word, of those that a timeline uses."""
    if obj["kind"] == "Workload":
        return _workload_state(obj)
    if obj["kind"] == "Pod":
        return _ending(obj) or ("gated" if is_gated(obj) else "active")
    ended = _ending(obj) if obj["kind"] == "AppWrapper" else ""
    # A failed AppWrapper keeps its quota for as long as its contents are there.
    if ended == "finished" or (ended and not is_true(obj, "ResourcesDeployed")):
        return ended
    if is_true(obj, "Failed"):
        return "failed"
    if is_true(obj, "Complete") or is_true(obj, "Completed"):
        return "finished"
    return "suspended" if is_suspended(obj) else "active"


def _ending(obj: Obj) -> str:
    """How it has ended, by its phase; empty if it has not."""
    return {"Succeeded": "finished", "Failed": "failed"}.get(dig(obj, "status.phase", ""), "")


def _workload_state(workload: Obj) -> str:
    if is_true(workload, "Finished"):
        return "finished"
    if holds_quota(workload):
        if is_true(workload, "Evicted"):
            return "evicted"
        return "admitted" if is_true(workload, "Admitted") else "reserved"
    return "inactive" if dig(workload, "spec.active") is False else "pending"
