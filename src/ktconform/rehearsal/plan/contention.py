"""Whether there is contention to compare, and among which jobs."""

import re
from collections.abc import Iterable, Mapping

from ktconform.kube.objects import Obj, dig
from ktconform.rehearsal.judge.views import JobView, assignments_of
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.world import PlannedWorld

MOST_JOBS = 40
_PREEMPTING = ("LowerPriority", "LowerOrNewerEqualPriority", "Any")
_DEFAULT_TIMEOUTS = (5 * 60, 30 * 60)
"""Those that releases of Kueue have had, for Pods to turn ready."""
_SECONDS = {"h": 3600, "m": 60, "s": 1}


def preempts(queue: Obj) -> bool:
    return any(policy in _PREEMPTING for policy in dig(queue, "spec.preemption", {}).values())


def contenders(world: PlannedWorld, copies: Mapping[Ref, JobView]) -> list[Job]:
    """The queued jobs that are not paused: those that ran first, each lot by priority and then in the input's order."""
    jobs = [job for job in world.jobs if job.ref in copies and copies[job.ref].open_workloads]
    jobs = [job for job in jobs if job.queue and not copies[job.ref].is_paused]
    jobs.sort(
        key=lambda job: (not copies[job.ref].holding, -dig(copies[job.ref].open_workloads[0], "spec.priority", 0))
    )
    return jobs[:MOST_JOBS]


def is_contended(world: PlannedWorld, views: list[JobView]) -> bool:
    """Whether a job waits, may be preempted, or has a place in a topology."""
    is_placed = any("topologyAssignment" in each for view in views for each in assignments_of(view.holding))
    may_preempt = any(preempts(obj) for obj in world.setting if obj["kind"] == "ClusterQueue")
    return bool(views) and (is_placed or may_preempt or not all(view.holding for view in views))


def unready_ages(configs: Iterable[Obj]) -> list[int]:
    """Seconds that lie a minute beyond each timeout that may be in force."""
    written = (str(dig(config, "waitForPodsReady.timeout", "")) for config in configs)
    given = (
        sum(float(n) * _SECONDS[unit] for n, unit in re.findall(r"(\d+\.?\d*)([hms])(?!s)", each)) for each in written
    )
    return sorted({round(seconds) + 60 for seconds in (*_DEFAULT_TIMEOUTS, *given) if seconds})
