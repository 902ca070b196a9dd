"""One job at one moment, with its Workloads and its Pods."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, condition, dig, is_deleting, is_true, labels_of, quantity, uid_of
from ktconform.observe.snapshot import Snapshot, holds_quota, is_active, is_suspended, state_of
from ktconform.rehearsal import kinds
from ktconform.rehearsal.judge.scheduling import lacks_only_room
from ktconform.rehearsal.judge.scheduling import why_unscheduled as why_unscheduled
from ktconform.rehearsal.parts import described_pods
from ktconform.rehearsal.plan.sizes import pods_at_once
from ktconform.report.words import count

_BELOW = ("Workload", "JobSet", "Job", "Pod")


@dataclass(frozen=True)
class JobView:
    job: Obj
    gone: bool = False
    workloads: list[Obj] = field(default_factory=list)
    jobsets: list[Obj] = field(default_factory=list)
    batch_jobs: list[Obj] = field(default_factory=list)
    pods: list[Obj] = field(default_factory=list)
    """Each list includes the job itself, if it is of that kind."""
    nodes: Mapping[str, Obj] = field(default_factory=dict, repr=False)
    """The cluster's, by name, at the size that they have in production."""

    @classmethod
    def at(cls, snapshot: Snapshot, uid: str, nodes: Mapping[str, Obj] | None = None) -> "JobView":
        job, gone = snapshot.last[uid], uid not in snapshot.live
        workloads, jobsets, jobs, pods = (
            [job] * (job["kind"] == kind and not gone) + snapshot.below(uid, kind) for kind in _BELOW
        )
        if job["kind"] in kinds.HALVES and not (gone or is_suspended(job)):
            pods = described_pods(job)
        return cls(job, gone, workloads, jobsets, jobs, pods, nodes or {})

    @property
    def kind(self) -> str:
        return str(self.job["kind"])

    @property
    def is_serving(self) -> bool:
        return self.kind in kinds.SERVING

    @property
    def is_half(self) -> bool:
        """Whether only Kueue acts on it. Its `pods` are then those that it describes while it is unsuspended."""
        return self.kind in kinds.HALVES

    @property
    def is_suspended(self) -> bool:
        return is_suspended(self.job)

    @property
    def has_ended(self) -> bool:
        return not self.is_serving and state_of(self.job) in ("finished", "failed")

    @cached_property
    def open_workloads(self) -> list[Obj]:
        return [each for each in self.workloads if not (is_true(each, "Finished") or is_deleting(each))]

    @cached_property
    def holding(self) -> list[Obj]:
        return [each for each in self.open_workloads if holds_quota(each)]

    @property
    def inactive(self) -> list[Obj]:
        return [each for each in self.open_workloads if dig(each, "spec.active") is False]

    @property
    def is_paused(self) -> bool:
        if self.open_workloads:
            return len(self.inactive) == len(self.open_workloads)
        return self.is_suspended and kinds.QUEUE_LABEL not in labels_of(self.job)

    @cached_property
    def running(self) -> list[Obj]:
        return [pod for pod in self.pods if is_active(pod) and self._has_started(pod)]

    def _has_started(self, pod: Obj) -> bool:
        """Whether it runs or lacks only room, as the copy's nodes get fuller than production's ever would."""
        return dig(pod, "status.phase") == "Running" or lacks_only_room(pod, self.nodes.values())

    @property
    def running_uids(self) -> set[str]:
        return set(map(uid_of, self.running))

    @property
    def unschedulable(self) -> list[Obj]:
        return [pod for pod in self.pods if is_active(pod) and why_unscheduled(pod) and not self._has_started(pod)]

    @property
    def gates(self) -> list[str]:
        """The scheduling gates of the Pods that are not waiting for admission."""
        each = ({gate["name"] for gate in dig(pod, "spec.schedulingGates", [])} for pod in self._open_pods)
        return sorted({name for names in each if marks.GATE not in names for name in names})

    @property
    def _open_pods(self) -> list[Obj]:
        return [pod for pod in self.pods if not is_deleting(pod) and state_of(pod) in ("active", "gated")]

    @cached_property
    def prerequisites(self) -> list[Obj]:
        """Unfinished Jobs that others wait for, such as those that fetch a dataset."""
        parts = [part for jobset in self.jobsets for part in jobset["spec"].get("replicatedJobs", [])]
        names = {rule["name"] for part in parts for rule in part.get("dependsOn", []) if rule["status"] == "Complete"}
        return [job for job in self._open_jobs if labels_of(job).get(marks.REPLICATED_JOB) in names]

    @property
    def _open_jobs(self) -> list[Obj]:
        return [job for job in self.batch_jobs if state_of(job) not in ("finished", "failed")]

    @property
    def wanted_pods(self) -> int:
        if self.is_half or self.kind in ("LeaderWorkerSet", "AppWrapper"):
            return pods_at_once(self.job, {})
        if self.is_serving or self.kind == "Pod":
            return int(dig(self.job, "spec.replicas", 1))
        sizes = ((job["spec"].get("parallelism", 1), job["spec"].get("completions"), job) for job in self._open_jobs)
        return sum(min(most, (total or most) - dig(job, "status.succeeded", 0)) for most, total, job in sizes)

    @property
    def is_built(self) -> bool:
        """The Jobs that come before admission are there. Some defects show only if they are."""
        if self.kind == "TrainJob" and not self.jobsets:
            return False
        parts = [part for jobset in self.jobsets for part in jobset["spec"].get("replicatedJobs", [])]
        return len(self.batch_jobs) >= sum(part.get("replicas", 1) for part in parts if not part.get("dependsOn"))

    @property
    def runs_in_full(self) -> bool:
        parts = [part for jobset in self.jobsets for part in jobset["spec"].get("replicatedJobs", [])]
        has_all = len(self.batch_jobs) >= sum(part.get("replicas", 1) for part in parts)
        return has_all and not self.prerequisites and len(self.running) >= max(self.wanted_pods, 1)

    @property
    def reports_pods(self) -> bool:
        """Whether its status shows its Pods. Kueue goes by that to know whether an evicted job has stopped."""
        parts = dig(self.job, "status.jobsStatus") or dig(self.job, "status.replicatedJobsStatus")
        statuses = parts or [self.job.get("status", {})]
        if self.kind == "AppWrapper":
            return bool(dig(self.job, "status.phase") == "Running")
        return self.kind not in kinds.SUSPENDABLE or any(each.get("active") for each in statuses)

    @property
    def flavors(self) -> list[str]:
        return flavors_of(self.holding)

    @property
    def charge(self) -> dict[str, Decimal]:
        return _total(each.get("resourceUsage", {}) for each in assignments_of(self.holding))

    @property
    def requests(self) -> dict[str, Decimal]:
        return _total(dig(each, "resources.requests", {}) for pod in self.running for each in pod["spec"]["containers"])

    @property
    def why_waiting(self) -> str:
        pending = (each for each in self.open_workloads if not holds_quota(each))
        return next((str(condition(each, "QuotaReserved").get("message", "")) for each in pending), "")

    @property
    def state(self) -> str:
        if self.gone:
            return "gone"
        if self.has_ended:
            return state_of(self.job)
        if self.running:
            return "running"
        if self.is_paused:
            return "paused"
        return "admitted" if self.holding else "queued" if self.open_workloads else "idle"

    def __str__(self) -> str:
        if self.state != "running":
            return self.state
        pods = count(len(self.running), "Pod")
        where = f" on {', '.join(self.flavors)}" if self.flavors else ""
        return f"unsuspended, for {pods}{where}" if self.is_half else f"{pods} running{where}"

    @property
    def signature(self) -> tuple[object, ...]:
        """A value that is equal for two moments between which nothing has advanced."""
        parts = (self.job, *self.workloads, *self.jobsets, *self.batch_jobs, *self.pods)
        states = sorted((part["kind"], state_of(part), is_deleting(part)) for part in parts)
        return (*states, len(self.running), sum(dig(job, "status.succeeded", 0) for job in self.batch_jobs))


def is_under_way(pod: Obj) -> bool:
    """Whether the scheduler or the simulated kubelet has yet to act on it."""
    if is_deleting(pod):
        return not pod["metadata"].get("finalizers")
    is_free = is_active(pod) and not dig(pod, "spec.schedulingGates")
    return is_free and dig(pod, "status.phase") != "Running" and not why_unscheduled(pod)


def assignments_of(workloads: Iterable[Obj]) -> list[Obj]:
    return [each for workload in workloads for each in dig(workload, "status.admission.podSetAssignments", [])]


def flavors_of(workloads: Iterable[Obj]) -> list[str]:
    return sorted({name for each in assignments_of(workloads) for name in each.get("flavors", {}).values()})


def _total(amounts: Iterable[Mapping[str, str]]) -> dict[str, Decimal]:
    total: dict[str, Decimal] = defaultdict(Decimal)
    for each in amounts:
        for resource, amount in each.items():
            total[resource] += quantity(amount)
    return dict(total)


def amount(value: Decimal) -> str:
    for power, unit in ((40, "Ti"), (30, "Gi"), (20, "Mi")):
        if value and value % 2**power == 0:
            return f"{value // 2**power}{unit}"
    return f"{value.normalize():f}"
