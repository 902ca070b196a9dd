"""Jobs competing for the real quota and nodes, on a cluster of one set of releases."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice

from ktconform.dialects import marks
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, condition, dig, labels_of, put, uid_of
from ktconform.rehearsal import kinds
from ktconform.rehearsal.judge.contention import URGENT_COPY, Moment, Trace, first_difference
from ktconform.rehearsal.judge.placement import whereabouts
from ktconform.rehearsal.judge.rules import rules
from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.contention import Programme
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.runs.builder import hold, is_decided
from ktconform.rehearsal.runs.copy import Copy
from ktconform.rehearsal.runs.disturber import renamed
from ktconform.rehearsal.runs.lockstep import Lockstep
from ktconform.rehearsal.runs.queues import now
from ktconform.rehearsal.trees import copied

_URGENT = "ktconform-urgent"
_PRIORITY_CLASS = f"{kinds.KUEUE}/priority-class"
_MOST_ENDS = 6


class Contest:
    def __init__(self, copy: Copy, programme: Programme, rewrite: Callable[[Obj], Obj], step: Lockstep) -> None:
        self._copy = copy
        self._step = step
        self._programme = programme
        self._rewrite = rewrite
        self._rules = rules(copy.setting, {})
        self._uids: dict[Ref, str] = {}
        self._last_second = ""
        self._has_lost_node = False

    def play(self, rounds: int) -> list[Trace]:
        """Plays up to so many rounds, for as long as the two sides differ and both clusters can be made as new."""
        self._add_priority_class()
        traces: list[Trace] = []
        while True:
            moments, differs = self._round()
            traces.append(Trace(moments, self._evicted_after(self._programme.ages) if self._programme.ages else None))
            if len(traces) == rounds or not differs:
                return traces
            is_as_new = self._clear()
            if not (self._step.exchange(is_as_new, self._copy.cluster.check) and is_as_new):
                return traces
            self._programme = replace(self._programme, ages=[], events=len(moments))

    def _round(self) -> tuple[list[Moment], bool]:
        """The moments up to the first at which the two sides part, and whether a job fares differently then."""
        copy, moments = self._copy, list[Moment]()
        hold(copy)
        copy.queues.release()
        copy.cluster.canaries.catch_up()
        for event in islice(self._events(), self._programme.events):
            moments.append(self._moment(event))
            if (theirs := self._step.exchange(moments[-1:], copy.cluster.check)) != moments[-1:]:
                return moments, bool(first_difference(Trace(moments[-1:]), Trace(theirs)))
        self._step.exchange(list[Moment](), copy.cluster.check)
        return moments, False

    def _clear(self) -> bool:
        """Removes the jobs, and says whether the round has left nothing that could sway the next."""
        copy = self._copy
        remembers_use = any(obj["kind"] == "ClusterQueue" and dig(obj, "spec.admissionScope") for obj in copy.setting)
        if remembers_use or self._has_lost_node:
            return False
        self._delete_all()
        copy.observer.until(None)
        views = dict(copy.observer.views)
        for uid in views:
            copy.observer.forget(uid)
        self._uids.clear()
        return all(
            view.gone and not (view.workloads or view.jobsets or view.batch_jobs or view.pods)
            for view in views.values()
        )

    def _delete_all(self) -> None:
        observer = self._copy.observer
        views = dict(observer.views)
        for view in views.values():
            self._copy.cluster.api.delete(view.job)
        observer.until(dict.fromkeys(views, lambda view: view.gone and not view.workloads))

    def _events(self) -> Iterator[str]:
        """Makes each event happen, and then says what it was."""
        copy = self._copy
        for job in self._programme.jobs:
            self._submit(job.ref, self._rewrite(job.manifest))
        yield "when the jobs are submitted in turn"
        for job in self._programme.urgent:
            urgent = renamed(self._rewrite(job.manifest))
            put(urgent, "metadata.labels", labels_of(urgent) | {_PRIORITY_CLASS: _URGENT})
            self._submit(job.ref._replace(name=job.ref.name + URGENT_COPY), urgent)
            yield f"when a more urgent copy of {job.ref} arrives"
        for ref, view in self._running():
            if whereabouts(view, self._rules) and (
                nodes := {dig(pod, "spec.nodeName") for pod in view.running} - {None}
            ):
                self._lose(min(nodes))
                yield f"when the node {min(nodes)} is lost under {ref}"
                break
        for _ in range(_MOST_ENDS):
            if not (running := self._running()) or len(running) == len(self._uids):
                break
            ref, view = running[0]
            self._next_second()
            copy.cluster.api.delete(view.job)
            uid = self._uids.pop(ref)
            copy.observer.until({uid: lambda view: view.gone and not view.holding})
            yield f"when {ref} ends"

    def _submit(self, ref: Ref, manifest: Obj) -> None:
        copy = self._copy
        self._next_second()
        try:
            created = copy.submit(Job(ref, manifest, "new", exported=True), manifest)
        except Refused:
            return
        copy.observer.wrote(created, roots=True)
        self._uids[ref] = uid = uid_of(created)
        if kinds.POD_GROUP_LABEL not in labels_of(created):
            copy.observer.until({uid: lambda view: bool(view.open_workloads) and is_decided(view)})
        self._last_second = now()

    def _next_second(self) -> None:
        """Kueue orders jobs by times in whole seconds, and by chance within one."""
        while now() == self._last_second:
            self._copy.observer.history.wait(lambda: False, 1 - datetime.now(UTC).microsecond / 1e6)

    def _running(self) -> list[tuple[Ref, JobView]]:
        views = self._copy.observer.views
        return [(ref, views[uid]) for ref, uid in self._uids.items() if views[uid].holding]

    def _add_priority_class(self) -> None:
        cluster = self._copy.cluster
        kind = {"apiVersion": cluster.dialect.versions["kueue"], "kind": "WorkloadPriorityClass"}
        cluster.api.create(kind | {"metadata": {"name": _URGENT}, "value": 10**9 - 1})

    def _lose(self, node: str) -> None:
        """Deletes a node and its Pods, as Kubernetes does after a minute. No job spends a retry on them."""
        self._next_second()
        self._has_lost_node = True
        self._copy.cluster.api.delete({"apiVersion": "v1", "kind": "Node", "metadata": {"name": node}})
        for pod in [pod for view in self._copy.observer.views.values() for pod in view.pods]:
            if dig(pod, "spec.nodeName") == node:
                self._copy.delete_untracked(pod, at_once=True)

    def _moment(self, event: str) -> Moment:
        observer = self._copy.observer
        observer.until(None)
        self._last_second = now()
        return Moment(event, {ref: self._lot(observer.views[uid]) for ref, uid in self._uids.items()})

    def _lot(self, view: JobView) -> str:
        if not view.holding:
            evictions = {condition(each, "Evicted").get("reason") for each in view.open_workloads}
            return "is preempted" if "Preempted" in evictions else "waits"
        where = whereabouts(view, self._rules, with_nodes=False)
        part = f", {len(view.holding)} of its {len(view.open_workloads)} parts" * (view.holding != view.open_workloads)
        return f"is admitted on {', '.join(view.flavors) or 'no flavor'}{f', in {where}' if where else ''}{part}"

    def _evicted_after(self, ages: list[int]) -> float | None:
        """The least of the ages at which Kueue evicts a Job whose Pod is never ready. None if that cannot be tried."""
        copy, first = self._copy, self._programme.jobs[0]
        pod = {
            "restartPolicy": "Never",
            "containers": [{"name": "main", "image": "example.com/none"}],
            "schedulingGates": [{"name": "ktconform.example/never"}],
        }
        metadata = {"name": "ktconform-unready", "namespace": first.ref.namespace, "labels": {marks.QUEUE: first.queue}}
        probe = {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {"template": {"spec": pod}}}
        self._delete_all()
        self._submit(Ref.of(probe), probe)
        if not (uid := self._uids.get(Ref.of(probe))):
            return None
        copy.observer.until(None)
        if not copy.observer.views[uid].holding:
            return None
        for age in ages:
            workload = copy.observer.views[uid].open_workloads[0]
            since = (datetime.now(UTC) - timedelta(seconds=age)).strftime("%Y-%m-%dT%H:%M:%SZ")
            conditions = [each | {"lastTransitionTime": since} for each in copied(workload["status"]["conditions"])]
            copy.observer.wrote(copy.patch(workload, {"status": {"conditions": conditions}}, "status"))
            copy.observer.until(None)
            if any(
                condition(each, "Evicted").get("reason") == "PodsReadyTimeout"
                for each in copy.observer.views[uid].workloads
            ):
                return age
        return math.inf
