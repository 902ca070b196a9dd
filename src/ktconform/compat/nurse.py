"""The steps around an upgrade as direct requests. Rehearsals run `runbook.sh` in their place."""

from ktconform.dialects import overrides
from ktconform.kube.errors import Refused
from ktconform.kube.objects import uid_of
from ktconform.rehearsal.judge.findings import Sighting
from ktconform.rehearsal.judge.remedy_plan import RemedyPlan
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.rewrites import KUEUES_ENTRY, own_patches
from ktconform.rehearsal.runs.builder import hold
from ktconform.rehearsal.runs.copy import Copy
from ktconform.rehearsal.runs.disturber import refused
from ktconform.rehearsal.runs.upgrade import wake


class Nurse:
    def __init__(self, copy: Copy, treatment: RemedyPlan) -> None:
        self._copy = copy
        self._plan = treatment
        self._paused: list[Job] = []

    def prepare(self) -> None:
        copy = self._copy
        for job in copy.jobs:
            if job.ref in self._plan.delete:
                copy.remove(job)
        affected = [job for job in copy.jobs if job.ref in self._plan.pause]
        if affected:
            hold(copy)
        self._paused = [job for job in affected if not copy.view(job).is_paused]
        copy.pause(self._paused, True)
        copy.observer.until({copy.uids[job.ref]: lambda view: not (view.pods or view.holding) for job in affected})

    def repair(self) -> None:
        copy = self._copy
        affected = [job for job in copy.jobs if job.ref in self._plan.pause]
        for job in affected:
            try:
                if job.ref in self._plan.patch:
                    entries = own_patches(job.manifest) + [KUEUES_ENTRY] * (job.ref in copy.queued)
                    copy.observer.wrote(copy.patch(copy.view(job).job, {"spec": {overrides.PATCHES: entries}}))
            except Refused as refusal:
                copy.findings.sightings[job.ref].append(Sighting("left-alone", [refused(refusal.message)]))
        old = {uid_of(obj) for job in affected for obj in (*copy.view(job).jobsets, *copy.view(job).batch_jobs)}
        for job in affected:
            for jobset in copy.view(job).jobsets:
                copy.cluster.api.delete(jobset)
        copy.observer.until(
            {copy.uids[job.ref]: lambda _: not old & copy.observer.objects.live.keys() for job in affected}
        )
        copy.observer.until({copy.uids[job.ref]: lambda view: bool(view.jobsets) for job in affected})
        wake(copy, [obj for job in affected for obj in (*copy.view(job).jobsets, *copy.view(job).open_workloads)])
        copy.observer.until({copy.uids[job.ref]: lambda view: view.is_built for job in affected})
        copy.pause([job for job in affected if job in self._paused], False)
        copy.queues.release()
