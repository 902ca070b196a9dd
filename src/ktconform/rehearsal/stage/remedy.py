"""Steps around an upgrade that may save the TrainJobs which it breaks. They are advised only once they have worked."""

from ktconform.dialects import overrides
from ktconform.kube.errors import Refused
from ktconform.kube.objects import uid_of
from ktconform.rehearsal.judge.findings import Sighting
from ktconform.rehearsal.judge.treatment import Treatment
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.rewrites import KUEUES_ENTRY, own_patches
from ktconform.rehearsal.stage.builder import hold
from ktconform.rehearsal.stage.copy import Copy
from ktconform.rehearsal.stage.disturber import refused
from ktconform.rehearsal.stage.upgrade import wake


class Nurse:
    def __init__(self, copy: Copy, treatment: Treatment) -> None:
        self._copy = copy
        self._treatment = treatment
        self._paused: list[Job] = []

    def prepare(self) -> None:
        copy = self._copy
        for job in copy.jobs:
            if job.ref in self._treatment.delete:
                copy.remove(job)
        patients = [job for job in copy.jobs if job.ref in self._treatment.pause]
        if patients:
            hold(copy)
        self._paused = [job for job in patients if not copy.look(job).is_paused]
        copy.pause(self._paused, True)
        copy.lookout.until({copy.uids[job.ref]: lambda look: not (look.pods or look.holding) for job in patients})

    def repair(self) -> None:
        copy = self._copy
        patients = [job for job in copy.jobs if job.ref in self._treatment.pause]
        for job in patients:
            try:
                if job.ref in self._treatment.patch:
                    entries = own_patches(job.manifest) + [KUEUES_ENTRY] * (job.ref in copy.queued)
                    copy.lookout.wrote(copy.patch(copy.look(job).job, {"spec": {overrides.PATCHES: entries}}))
            except Refused as refusal:
                copy.findings.sightings[job.ref].append(Sighting("left-alone", [refused(refusal.message)]))
        old = {uid_of(obj) for job in patients for obj in (*copy.look(job).jobsets, *copy.look(job).batch_jobs)}
        for job in patients:
            for jobset in copy.look(job).jobsets:
                copy.site.api.delete(jobset)
        copy.lookout.until(
            {copy.uids[job.ref]: lambda _: not old & copy.lookout.objects.live.keys() for job in patients}
        )
        copy.lookout.until({copy.uids[job.ref]: lambda look: bool(look.jobsets) for job in patients})
        wake(copy, [obj for job in patients for obj in (*copy.look(job).jobsets, *copy.look(job).open_workloads)])
        copy.lookout.until({copy.uids[job.ref]: lambda look: look.is_built for job in patients})
        copy.pause([job for job in patients if job in self._paused], False)
        copy.queues.release()
