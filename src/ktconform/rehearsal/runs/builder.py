"""Rebuilding the world, with each job in its state, and checking that the copy is true."""

import contextlib
import json
from collections import defaultdict
from dataclasses import replace
from itertools import groupby

from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, condition, dig, is_true, revision_of, uid_of
from ktconform.observe.snapshot import holds_quota, state_of
from ktconform.rehearsal import kinds
from ktconform.rehearsal.judge.views import JobView, assignments_of, flavors_of, why_unscheduled
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.runs import api_versions
from ktconform.rehearsal.runs.copy import Copy, each
from ktconform.rehearsal.runs.logs import shortened
from ktconform.rehearsal.runs.observer import Goal
from ktconform.rehearsal.runs.queues import Queues
from ktconform.rehearsal.topology import all_domains

_ENDED = ("finished", "failed")


def needs_placing(jobs: list[Job]) -> bool:
    """Whether Kueue has yet to decide where some run. It does so once, and every other copy follows that."""
    return any(job.state == "new" or (job.state == "running" and job.queue and not job.admitted) for job in jobs)


def placed_jobs(copy: Copy) -> list[Job]:
    """The jobs, with what Kueue decided for them in this copy."""
    decided = []
    for job in copy.world.jobs:
        view = copy.findings.copies.get(job.ref)
        if view and needs_placing([job]):
            state = {"running": "running", "admitted": "running", "paused": "paused"}.get(view.state, "queued")
            job = replace(job, state=state, workloads=view.open_workloads, exported=job.exported)  # type: ignore[arg-type]
        decided.append(job)
    return decided


def build_setting(copy: Copy) -> None:
    def create(obj: Obj) -> Obj | None:
        ref = Ref.of(obj)
        with copy.failing_alone(ref):
            if "apiVersion" not in obj:
                resource = copy.cluster.resource(ref.kind)
                obj = {
                    "apiVersion": resource.api_version if resource else copy.cluster.dialect.versions["kueue"],
                    **obj,
                }
            try:
                copy.cluster.api.create(obj, strict=ref.kind in kinds.JUDGED)
            except Refused as refusal:
                if refusal.reason != "AlreadyExists":
                    copy.give_up(ref, f"the old release refuses it: {shortened(refusal.message)}")
                elif ref.kind == "Namespace":
                    copy.patch(obj, {"metadata": obj["metadata"]})
        return None if ref in copy.findings.unbuilt else obj

    api_versions.replay_stored(copy.cluster.api, copy.world.stored_versions)
    batches = [each(create, list(batch)) for _, batch in groupby(copy.world.setting, lambda obj: obj["kind"])]
    copy.queues = Queues(copy.cluster, [obj for batch in batches for obj in batch if obj])
    if queued := next((job for job in copy.world.jobs if job.queue), None):
        with contextlib.suppress(Refused):
            copy.cluster.canaries.queue_in(queued.ref.namespace)
    copy.watch()


class Builder:
    def __init__(self, copy: Copy) -> None:
        self._copy = copy

    def build(self) -> None:
        copy, queues = self._copy, self._copy.queues
        jobs = [job for job in copy.world.jobs if job.state != "idle"]
        if ended := [job for job in jobs if job.state in _ENDED]:
            queues.widen(nodes=False)
            self._end(self._create(ended))
            queues.narrow()
        hold(copy)
        for number, placeholder in enumerate(copy.world.placeholders):
            with copy.failing_alone(Ref("Workload", "", f"that holds the quota in use in {placeholder.cluster_queue}")):
                queues.load(number, placeholder)
        by_runtime: dict[str, list[Job]] = defaultdict(list)
        for job in jobs:
            if job.state not in _ENDED:
                by_runtime[json.dumps([job.runtime, job.snapshot]) if job.snapshot else ""].append(job)
        current = by_runtime.pop("", [])
        for batch in by_runtime.values():
            self._with_old_runtime(batch)
        self._place(self._create([job for job in current if job.state != "queued"]))
        queues.release()
        self._create([job for job in current if job.state == "queued"])
        copy.observer.until(None)
        self._send_back([job for job in copy.jobs if job.state == "queued" and copy.view(job).holding])
        self._verify()
        self._make_unready([job for job in copy.jobs if job.unready])

    def _wait(self, jobs: list[Job], goal: Goal) -> None:
        self._copy.observer.until({self._copy.uids[job.ref]: goal for job in jobs})

    def _create(self, jobs: list[Job]) -> list[Job]:
        """Those that were accepted."""
        copy = self._copy

        def create(job: Job) -> Obj | None:
            manifest = job.manifest
            if job.state == "paused" and not job.queue and job.ref.kind in kinds.SUSPENDABLE:
                manifest = {**manifest, "spec": {**manifest["spec"], "suspend": True}}
            with copy.failing_alone(job.ref):
                try:
                    return copy.submit(job, manifest)
                except Refused as refusal:
                    copy.give_up(job.ref, f"the old release refuses it: {shortened(refusal.message)}")
            return None

        created = [obj for obj in each(create, jobs) if obj]
        copy.observer.wrote(*created, roots=True)
        copy.uids |= {Ref.of(obj): uid_of(obj) for obj in created}
        return [job for job in jobs if job.ref in copy.uids]

    def _end(self, jobs: list[Job]) -> None:
        copy = self._copy
        copy.observer.finishing |= {copy.uids[job.ref] for job in jobs if job.state == "finished"}

        def has_failed(view: JobView) -> bool:
            """Fails a job by a deadline, the one quick way whatever its retries, and says whether it is over."""
            if view.kind == "Pod" and view.running:
                with copy.failing_alone(Ref.of(view.job)):
                    copy.patch(view.job, {"status": {"phase": "Failed"}}, "status")
            for part in view.batch_jobs:
                if state_of(part) == "active" and dig(part, "spec.activeDeadlineSeconds") != 1:
                    with contextlib.suppress(Refused):
                        copy.patch(part, {"spec": {"activeDeadlineSeconds": 1}})
            return _is_over(view)

        self._wait([job for job in jobs if job.state == "failed"], has_failed)
        self._wait(jobs, _is_over)
        copy.observer.finishing.clear()

    def _with_old_runtime(self, jobs: list[Job]) -> None:
        """Creates jobs under the runtime that they were made with, as Trainer keeps that."""
        copy, ref = self._copy, jobs[0].runtime
        if ref is None or ref in copy.findings.unbuilt:
            return

        def become(spec: Obj | None) -> None:
            api = copy.cluster.api
            for _ in range(3):
                stored = api.request("GET", path := api.path_of(copy.world.judged[ref])).body
                with contextlib.suppress(Refused):
                    api.request("PUT", path, {**stored, "spec": spec})
                    break
            copy.cluster.canaries.catch_up()

        become(jobs[0].snapshot)
        self._place(self._create(jobs))
        hold(copy)
        become(copy.world.judged[ref]["spec"])

    def _place(self, jobs: list[Job]) -> None:
        """Gives jobs their known admissions while the queues are held, and lets Kueue decide on the others."""
        copy = self._copy
        wanted = {copy.uids[job.ref]: max(len(job.admitted), bool(job.queue)) for job in jobs}
        self._wait(jobs, lambda view: view.is_built and len(view.open_workloads) >= wanted[uid_of(view.job)])
        for job in jobs:
            with copy.failing_alone(job.ref):
                self._replay(job)
        jobs = [job for job in jobs if job.ref not in copy.findings.unbuilt]
        self._let_kueue_decide([job for job in jobs if job.state in ("running", "new") and not job.admitted])
        starting = [job for job in jobs if job.state == "running" or copy.view(job).holding]
        self._wait(starting, lambda view: bool(view.running) and (view.is_serving or view.runs_in_full))

    def _replay(self, job: Job) -> None:
        copy, view = self._copy, self._copy.view(job)
        if job.state == "paused":
            copy.observer.wrote(*copy.set_paused(view, True))
        try:
            for workload, exported in zip(view.open_workloads, job.admitted, strict=False):
                copy.own_revisions.add(revision_of(copy.queues.admit(workload, exported)))
        except Refused as refusal:
            copy.give_up(job.ref, f"its admission cannot be replayed: {shortened(refusal.message)}")

    def _let_kueue_decide(self, jobs: list[Job]) -> None:
        """Lets Kueue admit jobs one at a time, by priority and file order, so that the result does not vary."""
        copy = self._copy
        whole = (*kinds.SUSPENDABLE, *kinds.HALVES)
        turns = [job for job in jobs if job.ref.kind in whole and copy.view(job).open_workloads]
        if not any(copy.view(job).open_workloads for job in jobs):
            return
        turns.sort(key=lambda job: (job.state == "new", -dig(copy.view(job).open_workloads[0], "spec.priority", 0)))
        copy.pause(turns, True)
        copy.queues.release()
        others = [job for job in jobs if job not in turns]
        copy.observer.until({copy.uids[job.ref]: lambda view: view.state != "queued" for job in others}, hurry=True)
        for job in turns:
            copy.pause([job], False)
            copy.observer.until({copy.uids[job.ref]: is_decided}, hurry=True)

    def _send_back(self, jobs: list[Job]) -> None:
        """Queues these again behind a hold, as whatever keeps them waiting in production is not in the input."""
        copy = self._copy
        if not jobs:
            return
        try:
            for job in jobs:
                copy.queues.hold_local(job.ref.namespace, job.queue)
        except Refused:
            return
        for job in jobs:
            copy.remove(job)
        copy.observer.until(None)
        self._create(jobs)
        copy.observer.until(None)

    def _verify(self) -> None:
        copy = self._copy
        for job in [job for job in copy.world.jobs if job.ref in copy.uids]:
            view, stuck = copy.view(job), copy.observer.stuck.get(copy.uids[job.ref])
            if difference := copy.findings.unbuilt.get(job.ref) or stuck or _difference(job, view):
                copy.findings.unbuilt[job.ref] = "; ".join([difference, *copy.errors_about(view)[:1]])
                # It stays, with any quota that it holds, but is not judged.
                copy.observer.forget(copy.uids.pop(job.ref))
            else:
                copy.findings.copies[job.ref] = view
                if view.workloads:
                    copy.queued.add(job.ref)

    def _make_unready(self, jobs: list[Job]) -> None:
        """Marks Pods unready, and gives the admission its true time, as Kueue may evict a job for a long wait."""
        copy = self._copy
        for job in jobs:
            with copy.failing_alone(job.ref):
                for pod in copy.view(job).running:
                    copy.set_ready(pod, False)
                for workload, exported in zip(copy.view(job).holding, job.admitted, strict=False):
                    copy.queues.admit(workload, exported, keep_times=True)
        if jobs:
            copy.observer.until(None)
            copy.findings.copies |= {job.ref: copy.view(job) for job in jobs}


def hold(copy: Copy) -> None:
    """Returns once Kueue admits nothing more."""
    held = copy.queues.hold()

    def is_held() -> bool:
        live = {uid_of(queue): queue for queue in copy.observer.history.live("ClusterQueue")}
        states = [(live.get(uid_of(queue), {}), queue["metadata"]["generation"]) for queue in held]
        return all(
            queue and not is_true(queue, "Active") and condition(queue, "Active").get("observedGeneration", at) >= at
            for queue, at in states
        )

    if not copy.observer.history.wait(is_held, copy.cluster.api.timeout):
        copy.cluster.canaries.catch_up()


def _is_over(view: JobView) -> bool:
    return view.gone or (view.has_ended and not view.holding)


def is_decided(view: JobView) -> bool:
    return all(
        holds_quota(workload)
        or (
            condition(workload, "QuotaReserved").get("observedGeneration") == workload["metadata"]["generation"]
            and "inactive" not in view.why_waiting
        )
        for workload in view.open_workloads
    )


def _difference(job: Job, view: JobView) -> str:
    if view.unschedulable and not view.running:
        return f"no node of the copy suits its Pods ({why_unscheduled(view.unschedulable[0])})"
    # A job that is admitted and has no Pod in production may do the same here.
    is_stuck = job.state == "running" and view.state == "admitted" and not job.pods
    if job.state == "new" or is_stuck or (job.state in _ENDED and view.gone):
        return ""
    if view.state != job.state and not (job.state == "queued" and view.state == "idle" and not job.workloads):
        why = f" ({view.why_waiting})" if view.why_waiting else ""
        return f"it is {job.state} in the input, and its copy is {view.state}{why}"
    if job.state == "running" and job.admitted and (flavors := flavors_of(job.admitted)) != view.flavors:
        return f"it runs on {', '.join(flavors)} in the input, and its copy on {', '.join(view.flavors) or 'none'}"
    if job.state == "running" and job.domains and job.domains != all_domains(assignments_of(view.holding)):
        return "its copy does not keep the place in the topology that it has in the input"
    if job.state == "running" and len(view.running) < job.pods and not view.runs_in_full:
        return f"it has at least {job.pods} Pods in the input, and its copy has {len(view.running)}"
    return ""
