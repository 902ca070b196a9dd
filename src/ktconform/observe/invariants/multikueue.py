"""The invariant of a job that spans clusters. It goes by when changes arrived, as revisions cannot be compared."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from ktconform.dialects import multikueue
from ktconform.kube.history import Change
from ktconform.kube.objects import Obj, describe, is_deleting, is_true, name_of, uid_of
from ktconform.observe.invariants import INVARIANTS, Audit, Breach, Circumstances
from ktconform.observe.snapshot import Snapshot, holds_quota, is_active

NAME = "INV-16"
_MANAGER = ""


class _Fault(NamedTuple):
    job: str
    seen: str
    allowed: float
    """The seconds for which it may last."""


def audit(
    manager: Sequence[Change], workers: Mapping[str, Sequence[Change]], given: Circumstances, *, at_rest: bool
) -> Audit:
    """Holds complete histories, with one clock, to the invariant. `workers` go by their names on the manager.

    A stop takes time to reach a worker, so a fault counts only if it outlasts the grace, or is still there `at_rest`.
    """
    histories = {_MANAGER: manager, **workers}
    clusters = _Clusters(list(workers), given)
    result, began, lasting = Audit(), dict[_Fault, float](), dict[_Fault, float]()
    for at, place, change in heapq.merge(*map(_timed, histories, histories.values()), key=lambda each: each[0]):
        lasting |= {fault: since for fault, since in began.items() if at - since > fault.allowed}
        clusters.enter(place, change)
        running = clusters.running()
        began = {fault: began.get(fault, at) for fault in clusters.faults(running)}
        if running:
            result.occasions[NAME] += 1
    for fault, since in sorted((lasting | (began if at_rest else {})).items(), key=lambda each: each[1]):
        if all(each.object != fault.job for each in result.breaches):
            result.breaches.append(Breach(NAME, INVARIANTS[NAME][0], fault.seen, fault.job, fault.job, since, 0))
    return result


def _timed(place: str, changes: Sequence[Change]) -> Iterator[tuple[float, str, Change]]:
    """A cluster's changes in its own order, each no later than the next, as a watch may begin late."""
    times = reversed(list(accumulate((change.at for change in reversed(changes)), min)))
    return ((at, place, change) for at, change in zip(times, changes, strict=True))


class _Clusters:
    def __init__(self, workers: list[str], given: Circumstances) -> None:
        self._given = given
        self._manager = Snapshot()
        self._workers = {name: Snapshot() for name in workers}
        self._ever_reserved: set[str] = set()

    def enter(self, place: str, change: Change) -> None:
        self._workers.get(place, self._manager).apply(change)
        self._ever_reserved |= self._reserved()

    def _reserved(self) -> set[str]:
        """The jobs for which the manager holds quota."""
        holders = filter(holds_quota, self._manager.of_kind("Workload"))
        return {describe(self._manager.lineage(workload)[-1]) for workload in holders}

    def running(self) -> dict[str, dict[str, Obj]]:
        """By job, the workers on which it has Pods that nobody is removing, with its copy there."""
        found: dict[str, dict[str, Obj]] = {}
        for worker, snapshot in self._workers.items():
            for line in map(snapshot.lineage, filter(is_active, snapshot.of_kind("Pod"))):
                is_going = any(is_deleting(each) or uid_of(each) not in snapshot.live for each in line)
                if multikueue.is_sent(line[-1]) and not is_going:
                    found.setdefault(describe(line[-1]), {})[worker] = line[-1]
        return found

    def faults(self, running: dict[str, dict[str, Obj]]) -> Iterator[_Fault]:
        """What is amiss now. The manager answers only for the workers that it can reach."""
        grace, reserved = self._given.grace, self._reserved()
        reached = {name_of(each) for each in self._manager.of_kind(multikueue.CLUSTER) if is_true(each, "Active")}
        for job, copies in running.items():
            if len(reached & copies.keys()) > 1:
                yield _Fault(job, f"it runs on {len(reached & copies.keys())} workers", grace)
            if job not in self._ever_reserved:
                yield _Fault(job, "it runs on a worker, and has never had quota on the manager", self._given.settle)
            elif job not in reserved and reached & copies.keys():
                yield _Fault(job, "it runs on a worker with no quota on the manager", grace)
            for worker, copy in copies.items():
                if not any(map(holds_quota, self._workers[worker].below(uid_of(copy), "Workload"))):
                    yield _Fault(job, "it runs on a worker with no quota there", grace)
