"""Watching the jobs until they get where they should, or until nothing more will happen."""

import contextlib
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

from ktconform.dialects import marks
from ktconform.errors import Outage
from ktconform.kube.errors import Refused
from ktconform.kube.history import History
from ktconform.kube.objects import Obj, controller_of, describe, dig, is_deleting, owners_of, revision_of, uid_of
from ktconform.rehearsal.judge.looks import Look, is_under_way
from ktconform.rehearsal.stage.site import Site
from ktconform.scenario.scene import Scene

Goal = Callable[[Look], bool]

_KINDS = (
    *("ResourceFlavor", "Cohort", "ClusterQueue", "TrainJob", "JobSet", "Job"),
    *("Deployment", "ReplicaSet", "StatefulSet", "Pod", "Workload"),
)
_QUIET_SECONDS = 1.5
"""Kueue and the Job controller each batch events for 1 s."""
_STUCK_SECONDS = 90
_REPEATS = 12
"""A job that is back in the same state this often is getting nowhere."""
_FLIPS = 6


class Lookout:
    """A watch does not survive a change of CRDs, so each stretch between two upgrades has its own."""

    def __init__(self, site: Site, roots: Iterable[str] = (), nodes: Mapping[str, Obj] | None = None) -> None:
        self._site = site
        self._nodes = nodes
        self.history = History(site.api)
        self.scene = Scene()
        self.looks: dict[str, Look] = {}
        self.finishing: set[str] = set()
        """Jobs whose Pods succeed as soon as they appear."""
        self.flipping: set[str] = set()
        """Jobs that were suspended and resumed over and over during the last wait."""
        self.stuck: dict[str, str] = {}
        """Jobs with a Pod that Kubernetes never acted on, and what was seen. They are not waited for again."""
        self._roots = set(roots)
        self._read = 0
        self._ended: set[str] = set()
        self._flips: Counter[str] = Counter()
        for kind in _KINDS:
            if resource := site.resource(kind):
                site.await_watchable(resource)
                self.history.follow(resource)
        self.history.catch_up(site.api.timeout)
        self._advance()
        self.began = max(map(revision_of, self.scene.last.values()), default=0)

    def close(self) -> None:
        self.history.close()

    def wrote(self, *written: Obj, roots: bool = False) -> None:
        """Returns once these writes are in the looks."""
        for obj in written:
            self.history.await_write(obj, self._site.api.timeout)
        self._advance()
        if roots:
            self._roots.update(map(uid_of, written))
            self.looks |= {uid_of(obj): Look.at(self.scene, uid_of(obj), self._nodes) for obj in written}

    def forget(self, uid: str) -> None:
        self._roots.discard(uid)
        self.looks.pop(uid, None)

    def until(self, goals: Mapping[str, Goal] | None, *, hurry: bool = False) -> None:
        """Returns when every goal holds, or else at rest. With no goals, it waits for rest.

        Rest is a quiet spell, then an answer from every controller, then another quiet spell. On a slow machine the
        answers are slow, and the second spell grows with them. `hurry` makes do with the first.
        """
        scale = self._site.scale
        visits: dict[str, Counter[object]] = defaultdict(Counter)
        self._flips.clear()
        moved, quiet, drained = time.monotonic(), _QUIET_SECONDS * scale, False
        changed, unmet = set(self.looks), set(goals or ())
        while True:
            self._site.check()
            for uid in changed:
                self._end_pods(uid)
                visits[uid][signature := self.looks[uid].signature] += 1
                if visits[uid][signature] < _REPEATS:
                    moved, quiet, drained = time.monotonic(), _QUIET_SECONDS * scale, False
                if goals and uid in goals:
                    (unmet.discard if goals[uid](self.looks[uid]) else unmet.add)(uid)
            if goals is not None and not unmet:
                break
            waited = time.monotonic() - moved
            if waited >= quiet and self._read == len(self.history):
                if busy := self._still_busy():
                    if waited > _STUCK_SECONDS * scale:
                        self._give_up(*busy, waited)
                elif drained or hurry:
                    break
                else:
                    asked = time.monotonic()
                    self._site.probes.drain(self.scene.of_kind("Workload"))
                    moved, drained = time.monotonic(), True
                    quiet = min(_QUIET_SECONDS + 3 * (moved - asked), 15) * scale
            self.history.wait(lambda: len(self.history) > self._read, 0.1)
            changed = self._advance()
        self.flipping = {uid for uid, flips in self._flips.items() if flips > _FLIPS}

    def _give_up(self, part: str, obj: Obj, waited: float) -> None:
        if obj["kind"] != "Pod":
            raise Outage(part, f"it did not act on {describe(obj)} for {waited:.0f} s")
        self.stuck[self._root_of(obj)] = f"{part} did not act on its Pod for {waited:.0f} s"

    def _still_busy(self) -> tuple[str, Obj] | None:
        """A part of Kubernetes that has work in hand, and that work."""
        for obj in self.scene.live.values():
            if obj["kind"] == "Pod" and is_under_way(obj) and self._root_of(obj) not in ("", *self.stuck):
                return "KWOK" if dig(obj, "spec.nodeName") else "scheduler", obj
            owner = controller_of(obj)
            is_orphan = owner and owner["kind"] in _KINDS and owner["uid"] not in self.scene.live
            if is_orphan and obj["kind"] != "Workload" and not is_deleting(obj):
                return "controller manager", obj
        return None

    def _advance(self) -> set[str]:
        """Takes in what has arrived, and gives the jobs that it concerns."""
        arrived = self.history.arrivals(self._read)
        self._read += len(arrived)
        flipped = []
        for change in arrived:
            before = self.scene.apply(change)
            if (
                change.obj["kind"] == "Job"
                and before
                and dig(before, "spec.suspend") != dig(change.obj, "spec.suspend")
            ):
                flipped.append(change.obj)
        for job in flipped:
            if root := self._root_of(job):
                self._flips[uid_of(job)] += 1
                self._flips[root] = max(self._flips[root], self._flips[uid_of(job)])
        changed = {root for change in arrived if (root := self._root_of(change.obj))}
        self.looks |= {uid: Look.at(self.scene, uid, self._nodes) for uid in changed}
        return changed

    def _root_of(self, obj: Obj) -> str:
        while uid_of(obj) not in self._roots:
            owners = [owner["uid"] for owner in owners_of(obj) if owner["uid"] in self.scene.last]
            if not owners:
                return ""
            obj = self.scene.last[owners[0]]
        return uid_of(obj)

    def _end_pods(self, uid: str) -> None:
        """No container runs, so a Pod ends only when it is told to."""
        look = self.looks[uid]
        awaited = set(map(uid_of, look.prerequisites))
        for pod in (*look.running, *look.unschedulable) if awaited or uid in self.finishing else ():
            if uid in self.finishing or dig(controller_of(pod), "uid") in awaited:
                self._end(pod, "Succeeded")
        # A kubelet ends a Pod that is being deleted, and Kueue may wait for that before it lets go.
        for pod in look.pods:
            is_held = is_deleting(pod) and marks.MANAGED in pod["metadata"].get("finalizers", [])
            if is_held and dig(pod, "status.phase") == "Running":
                self._end(pod, "Failed")

    def _end(self, pod: Obj, phase: str) -> None:
        if uid_of(pod) not in self._ended:
            self._ended.add(uid_of(pod))
            patch = {"metadata": {"uid": uid_of(pod)}, "status": {"phase": phase}}
            with contextlib.suppress(Refused):
                self._site.api.patch(pod, patch, subresource="status")
