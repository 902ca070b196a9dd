"""Whether there is contention to compare, and among which jobs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ktconform.kube.objects import Obj, dig, name_of
from ktconform.rehearsal.judge.views import JobView, assignments_of
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.world import PlannedWorld

_MOST_JOBS, _MOST_ARRIVALS = 40, 4
_PREEMPTING = ("LowerPriority", "LowerOrNewerEqualPriority", "Any")
_DEFAULT_TIMEOUTS = (5 * 60, 30 * 60)
"""Those that releases of Kueue have had, for Pods to turn ready."""
_SECONDS = {"h": 3600, "m": 60, "s": 1}


@dataclass(frozen=True)
class Programme:
    """What is done in a contest, alike on the old releases and the new."""

    jobs: list[Job]
    """In the order of their turns."""
    urgent: list[Job]
    """Those of which a more urgent copy then arrives."""
    ages: list[int]
    """The seconds for which a Job's Pod is to have been unready, in ascending order."""
    events: int | None = None
    """After how many events it ends, if not after the last."""


def programme(world: PlannedWorld, copies: Mapping[Ref, JobView], ages: list[int]) -> Programme | None:
    """None if no job waits, may be preempted or has a place in a topology, and no timeout is to be tried."""
    views = {ref: view for ref, view in copies.items() if view.open_workloads and not view.is_paused}
    jobs = [job for job in world.jobs if job.queue and job.ref in views]
    jobs.sort(key=lambda job: (not views[job.ref].holding, -dig(views[job.ref].open_workloads[0], "spec.priority", 0)))
    jobs = jobs[:_MOST_JOBS]
    queues = [obj for obj in (*world.setting, *world.changes.values()) if obj["kind"] == "ClusterQueue"]
    preempting = {name_of(queue) for queue in queues if _preempts(queue)}
    largest = {
        dig(views[job.ref].holding[0], "status.admission.clusterQueue"): job
        for job in sorted(jobs, key=lambda job: job.size)
        if views[job.ref].holding and not (views[job.ref].is_serving or job.pod_group)
    }
    urgent = [largest[name] for name in sorted(preempting & largest.keys())][:_MOST_ARRIVALS]
    is_placed = any("topologyAssignment" in each for job in jobs for each in assignments_of(views[job.ref].holding))
    waits = not all(views[job.ref].holding for job in jobs)
    return Programme(jobs, urgent, ages) if jobs and (urgent or is_placed or waits or ages) else None


def _preempts(queue: Obj) -> bool:
    return any(policy in _PREEMPTING for policy in dig(queue, "spec.preemption", {}).values())


def unready_ages(configs: Iterable[Obj]) -> list[int]:
    """Seconds that lie a minute beyond each timeout that may be in force."""
    written = (str(dig(config, "waitForPodsReady.timeout", "")) for config in configs)
    given = (
        sum(float(n) * _SECONDS[unit] for n, unit in re.findall(r"(\d+\.?\d*)([hms])(?!s)", each)) for each in written
    )
    return sorted({round(seconds) + 60 for seconds in (*_DEFAULT_TIMEOUTS, *given) if seconds})
