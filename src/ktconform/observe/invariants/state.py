"""What is known after each change of a history: who manages what, and since when it has been allowed to run."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ktconform.dialects import marks
from ktconform.kube.history import Change
from ktconform.kube.objects import Obj, dig, is_true, labels_of, name_of, owners_of, uid_of
from ktconform.model.kinds import KINDS, SUSPENDABLE
from ktconform.observe.groups import group_of
from ktconform.observe.snapshot import Snapshot, holds_quota, is_suspended


@dataclass(frozen=True)
class Circumstances:
    """What a history does not show."""

    own_revisions: Collection[int] = ()
    """The writes that were ours, creations included."""
    submitted: Mapping[str, Obj] = field(default_factory=dict)
    """By uid, the objects that we created, as we sent them."""
    manage_all: bool = False
    kinds_off: Collection[str] = ()
    """Kinds whose integration is off."""
    excluded: Collection[str] = ()
    """Namespaces that Kueue is told to ignore."""
    uncharged: tuple[str, ...] = ()
    """Prefixes of the resources that Kueue is told not to count."""
    lending_limits: bool = True
    """Whether Kueue honours them."""
    settle: float = 3.0
    """Seconds for which a controller may still act on what it read before a change."""
    grace: float = 30.0
    """Seconds that a suspension may take to reach the Jobs."""


class InvariantState:
    """Follows a history change by change, and answers the invariants' questions about the latest."""

    change: Change
    before: Obj | None
    """The version of the changed object that the change replaced."""

    def __init__(self, circumstances: Circumstances) -> None:
        self.given = circumstances
        self.snapshot = Snapshot()
        self.settings: dict[tuple[str, str], list[Change]] = {}
        """Every version of each flavor, ClusterQueue, Cohort and Node, by kind and name."""
        self.workloads: dict[tuple[str, str], list[Change]] = {}
        """Every version of each Workload, by namespace and name."""
        self.reserved: dict[str, int] = {}
        """By Workload, the revision of its latest reservation."""
        self.started: dict[str, int] = {}
        """By job or Pod, the revision at which it was last let run."""
        self.resized: dict[str, int] = {}
        self.deactivated: dict[str, float] = {}
        self.ever_suspended: set[str] = set()
        self._admitted: dict[str, dict[str, Obj]] = {}
        self._allowed_until: dict[str, float] = {}

    @property
    def obj(self) -> Obj:
        return self.change.obj

    @property
    def is_ours(self) -> bool:
        return self.change.revision in self.given.own_revisions

    def enter(self, change: Change) -> None:
        self.change, self.before = change, self.snapshot.apply(change)
        kind = change.obj["kind"]
        if kind in ("ResourceFlavor", "ClusterQueue", "Cohort", "Node"):
            self.settings.setdefault((kind, name_of(change.obj)), []).append(change)
        elif kind == "Workload":
            self._enter_workload()
        elif KINDS[kind].held_by:
            self._enter_job()

    def _enter_workload(self) -> None:
        uid, before = uid_of(self.obj), self.before or {}
        key = (self.obj["metadata"].get("namespace", ""), name_of(self.obj))
        self.workloads.setdefault(key, []).append(self.change)
        if holds_quota(self.obj) and not holds_quota(before):
            self.reserved[uid] = self.change.revision
        if dig(self.obj, "spec.active") is False and dig(before, "spec.active") is not False:
            self.deactivated[uid] = self.change.at
        for unit in filter(None, map(self.unit_of, self.owners_of(self.obj))):
            admitted = self._admitted.setdefault(self._key(unit), {})
            if holds_quota(self.obj) and is_true(self.obj, "Admitted") and not self.change.deleted:
                admitted[uid] = self.obj
            elif admitted.pop(uid, None):
                self._allowed_until[self._key(unit)] = self.change.at + self.given.grace
                self._close_if_stopped(unit)

    def _enter_job(self) -> None:
        uid, kind = uid_of(self.obj), self.obj["kind"]
        size = KINDS[kind].size
        if size and self.before and dig(self.obj, size) != dig(self.before, size) and self.is_ours:
            self.resized[uid] = self.change.revision
        if kind not in SUSPENDABLE:
            return
        unit = self.unit_of(self.obj)
        if is_suspended(self.obj):
            self.ever_suspended.add(uid)
            if unit:
                self._close_if_stopped(unit)
        elif self.before is None or is_suspended(self.before):
            self.started[uid] = self.change.revision
            # A top-level job that is stored unsuspended is Kueue's failure, not our doing.
            if unit and self.is_ours and (self.before or uid != uid_of(unit)):
                self._allowed_until[uid_of(unit)] = self.change.at + self.given.grace

    def _close_if_stopped(self, unit: Obj) -> None:
        """Ends the grace once the suspension has reached every Job: only what was under way may still start."""
        uid, key = uid_of(unit), self._key(unit)
        if key in self._allowed_until:
            tree = [self.snapshot.last[uid], *(job for kind in SUSPENDABLE for job in self.snapshot.below(uid, kind))]
            if all(is_suspended(job) for job in tree if job["kind"] in SUSPENDABLE):
                self._allowed_until[key] = min(self._allowed_until[key], self.change.at + self.given.settle)

    def owner_of(self, workload: Obj) -> Obj | None:
        """The job or Pod that a Workload was made for."""
        return next(iter(self.owners_of(workload)), None)

    def owners_of(self, workload: Obj) -> list[Obj]:
        """Its first owners and its present ones. The Pods of a group share one Workload, and may join it late."""
        versions = (self.snapshot.first[uid_of(workload)], workload) if workload["kind"] == "Workload" else ()
        uids = dict.fromkeys(owner["uid"] for version in versions for owner in owners_of(version))
        return [self.snapshot.last[uid] for uid in uids if uid in self.snapshot.last]

    def top_of(self, obj: Obj) -> Obj | None:
        """The highest of the object and its owners that Kueue manages."""
        if obj["metadata"].get("namespace") in self.given.excluded:
            return None
        return next(filter(self._is_queued, reversed(self.snapshot.lineage(obj))), None)

    def _is_queued(self, obj: Obj) -> bool:
        if not KINDS[obj["kind"]].held_by or obj["kind"] in self.given.kinds_off:
            return False
        return self.given.manage_all or marks.QUEUE in labels_of(obj) | labels_of(self.snapshot.first[uid_of(obj)])

    def unit_of(self, obj: Obj) -> Obj | None:
        """What is admitted as one: the top-level job, or a single Pod of a Deployment."""
        top = self.top_of(obj)
        return obj if top and KINDS[top["kind"]].held_by == "each Pod" and obj["kind"] == "Pod" else top

    def _key(self, unit: Obj) -> str:
        """What admissions are kept under. Of a LeaderWorkerSet, only the changed object's group is meant."""
        return uid_of(unit) + (group_of(self.obj) if unit["kind"] == "LeaderWorkerSet" else "")

    def admitted_with(self, unit: Obj, kind: str) -> list[Obj]:
        """The unit's Pods or Workloads that share an admission with the changed object."""
        below = self.snapshot.below(uid_of(unit), kind)
        return [each for each in below if unit["kind"] != "LeaderWorkerSet" or group_of(each) == group_of(self.obj)]

    def admission_of(self, unit: Obj) -> Obj | None:
        """Its admitted Workload; of an elastic job's two, the later."""
        return next(reversed(self._admitted.get(self._key(unit), {}).values()), None)

    def may_run(self, unit: Obj) -> bool:
        """Whether it is admitted, or a stop has not yet had time to take hold."""
        return bool(self.admission_of(unit)) or self.change.at <= self._allowed_until.get(self._key(unit), -math.inf)

    def flavors_of(self, workload: Obj, pod_set: str = "") -> list[Obj]:
        """The assigned flavors, but for any that were edited since the reservation."""
        assignments = dig(workload, "status.admission.podSetAssignments", [])
        if len(assignments) > 1:
            assignments = [each for each in assignments if each["name"] == pod_set]
        names = dict.fromkeys(name for each in assignments for name in each.get("flavors", {}).values())
        histories = (self.settings.get(("ResourceFlavor", name), []) for name in names)
        since = self.reserved.get(uid_of(workload), 0)
        return [
            versions[-1].obj
            for versions in histories
            if versions and all(each.obj.get("spec") == versions[-1].obj.get("spec") for each in _from(versions, since))
        ]


def _from(versions: list[Change], revision: int) -> list[Change]:
    """The version that was current at a revision, and the later ones."""
    earlier = sum(each.revision <= revision for each in versions)
    return versions[max(earlier - 1, 0) :]
