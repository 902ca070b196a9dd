"""Watching a rehearsal's jobs until they get where they should, or until the cluster is at rest."""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from ktconform.errors import Outage
from ktconform.kube.errors import Refused
from ktconform.kube.history import Change, History
from ktconform.kube.objects import Obj, controller_of, describe, dig, is_deleting, owners_of, uid_of
from ktconform.model.kinds import KINDS
from ktconform.observe.checks import CheckResult
from ktconform.observe.snapshot import is_suspended
from ktconform.observe.timeouts import LOOP_TURNS, Timeouts
from ktconform.observe.waits import Observer, Probe
from ktconform.rehearsal.judge.views import JobView, is_under_way
from ktconform.rehearsal.runs.cluster import UpgradableCluster
from ktconform.rehearsal.runs.players import Players

Goal = Callable[[JobView], bool]

_JOB_KINDS = [kind.name for kind in KINDS.values() if kind.rehearsal and (kind.role in ("job", "child") or kind.crd)]
_KINDS = (
    "Node",
    "ResourceFlavor",
    "Cohort",
    "ClusterQueue",
    "ProvisioningRequest",
    *(kind for kind in _JOB_KINDS if kind != "CronJob"),
)


class JobObserver(Observer):
    """Observes many jobs at once. One that loops or is stuck is set aside, so that the others can come to rest.

    A watch does not survive a change of CRDs, so each stretch between two upgrades has its own observer.
    """

    def __init__(
        self, cluster: UpgradableCluster, roots: Iterable[str] = (), nodes: Mapping[str, Obj] | None = None
    ) -> None:
        self.history = History(cluster.api)
        self.timeouts = Timeouts(cluster.scale)
        self.last_write = 0.0
        super().__init__(self, self._work_off)
        self.objects = self._snapshot
        """As they were when the last wait ended."""
        self._cluster = cluster
        self._nodes = nodes
        self.views: dict[str, JobView] = {}
        self.finishing: set[str] = set()
        """Jobs whose Pods succeed as soon as they appear."""
        self.flipping: set[str] = set()
        """Jobs that were suspended and resumed over and over during the last wait."""
        self.stuck: dict[str, str] = {}
        """Jobs with a Pod that Kubernetes never acted on, and what was seen. They are not waited for again."""
        self._roots = set(roots)
        self._players = Players(cluster.api)
        self._flips: Counter[str] = Counter()
        self._visits: Counter[tuple[str, object]] = Counter()
        self._unchecked: set[str] = set()
        self._goals: Mapping[str, Goal] | None = None
        self._unmet: set[str] = set()
        for kind in _KINDS:
            if resource := cluster.resource(kind):
                cluster.await_watchable(resource)
                self.history.follow(resource)
        self.history.catch_up(cluster.api.timeout)
        self.began = self.revision()

    def close(self) -> None:
        self.history.close()

    def wrote(self, *written: Obj, roots: bool = False) -> None:
        """Returns once these writes are in the views. `roots` says that they are jobs to observe from now on."""
        for obj in written:
            self.history.await_write(obj, self._cluster.api.timeout)
        snapshot = self.snapshot()
        if roots:
            self._roots.update(map(uid_of, written))
            self.views |= {uid_of(obj): JobView.at(snapshot, uid_of(obj), self._nodes) for obj in written}

    def forget(self, uid: str) -> None:
        self._roots.discard(uid)
        self.views.pop(uid, None)

    def until(self, goals: Mapping[str, Goal] | None, *, hurry: bool = False) -> None:
        """Returns when every goal holds, or else at rest. With no goals, it waits for rest.

        `hurry` makes do with a quiet spell, and asks no canary.
        """
        self._visits.clear()
        self._flips.clear()
        self._goals, self._unmet, self._unchecked = goals, set(goals or ()), set(self.views)
        self.last_write = self.history.now()
        if not hurry:
            self.rest(self._check)
        while hurry and not self._until_quiet(self._check, self.timeouts.quiet, self.last_write) and self._still_busy():
            self._await_kubernetes()
        self._check()
        flips = [(self._root_of(self.objects.last[uid]), count) for uid, count in self._flips.items()]
        self.flipping = {root for root, count in flips if count > LOOP_TURNS}

    def _check(self) -> CheckResult:
        """Acts on the jobs that have changed, and says whether every goal holds."""
        self._cluster.check()
        self.snapshot()
        changed, self._unchecked = self._unchecked & self.views.keys(), set()
        for uid in changed:
            self._players.act(self.views[uid], self.objects, is_finishing=uid in self.finishing)
            if self._goals and uid in self._goals:
                (self._unmet.discard if self._goals[uid](self.views[uid]) else self._unmet.add)(uid)
        return CheckResult(self._goals is not None and not self._unmet, "")

    def _wait(self, probe: Probe, seconds: float) -> CheckResult:
        """Runs the probe outside the history's lock, as it writes to the cluster."""
        end = self.history.now() + seconds
        while not (result := probe()) and (left := end - self.history.now()) > 0:
            self.history.wait(lambda: len(self.history) > self._applied or self._unchecked, min(left, 0.5))
        return result

    def _deadline(self, began: float) -> float:
        """Never, as a job that loops counts as still."""
        return math.inf

    def _take_in(self, changes: list[tuple[Change, Obj | None]]) -> None:
        """Renews the views. Only a job that is not back in a state that it keeps returning to counts as activity."""
        for change, before in changes:
            if change.obj["kind"] == "Job" and before and is_suspended(before) != is_suspended(change.obj):
                self._flips[uid_of(change.obj)] += 1
        for uid in {root for change, _ in changes if (root := self._root_of(change.obj))}:
            view = self.views[uid] = JobView.at(self.objects, uid, self._nodes)
            self._unchecked.add(uid)
            self._visits[visit := (uid, view.signature)] += 1
            if self._visits[visit] < 2 * LOOP_TURNS:
                self._note_activity(changes[-1][0])

    def _work_off(self, _: float) -> list[str]:
        """Asks the canaries. On a slow machine they answer slowly, and the quiet spell that follows grows with that."""
        mark = self._mark()
        if not self._await_kubernetes() and self._mark() == mark:
            asked = self.history.now()
            queued = {view.kind for view in self.views.values() if view.workloads}
            self._cluster.canaries.catch_up({kind for kind in queued if KINDS[kind].status_by})
            longer = min(3 * (self.history.now() - asked), self.timeouts.patience)
            self._wait(lambda: self._check() or CheckResult(self._mark() != mark, ""), longer)
        return []

    def _await_kubernetes(self) -> CheckResult:
        """Returns once no part of Kubernetes has work in hand, or as soon as every goal holds."""
        while not (result := self._check()) and (busy := self._still_busy()):
            waited = self.history.now() - self._last_activity()
            if waited > self.timeouts.stuck:
                self._give_up(*busy, waited)
                continue
            if waited > self.timeouts.patience:
                self._collect_garbage()
            self._wait(self._check, self.timeouts.quiet)
        return result

    def _collect_garbage(self) -> None:
        """Deletes the objects whose owners are gone.

        A change of CRDs cuts the garbage collector's watch. It never learns of an owner that is deleted, and made anew
        under the same name, before that watch is back.
        """
        for obj in list(filter(self._is_orphan, self.objects.live.values())):
            options = {"propagationPolicy": "Background", "preconditions": {"uid": uid_of(obj)}}
            with contextlib.suppress(Refused):
                self._cluster.api.open("DELETE", self._cluster.api.path_of(obj), options)

    def _give_up(self, part: str, obj: Obj, waited: float) -> None:
        if obj["kind"] != "Pod":
            raise Outage(part, f"it did not act on {describe(obj)} for {waited:.0f} s")
        self.stuck[self._root_of(obj)] = f"{part} did not act on its Pod for {waited:.0f} s"

    def _still_busy(self) -> tuple[str, Obj] | None:
        """A part of Kubernetes that has work in hand, and that work."""
        for obj in self.objects.live.values():
            root = self._root_of(obj) if obj["kind"] == "Pod" else None
            if root and root not in self.stuck and is_under_way(obj):
                return "KWOK" if dig(obj, "spec.nodeName") else "scheduler", obj
            if root not in self.stuck and self._is_orphan(obj):
                return "controller manager", obj
        return None

    def _is_orphan(self, obj: Obj) -> bool:
        owner = controller_of(obj)
        has_none = owner and owner["kind"] in _KINDS and owner["uid"] not in self.objects.live
        return bool(has_none) and obj["kind"] != "Workload" and not is_deleting(obj)

    def _root_of(self, obj: Obj) -> str:
        """The uid of the observed job that an object belongs to, if there is one."""
        known = self.objects.last
        while uid_of(obj) not in self._roots:
            owners = [owner["uid"] for owner in owners_of(obj) if owner["uid"] in known]
            if not owners:
                return ""
            obj = known[owners[0]]
        return uid_of(obj)
