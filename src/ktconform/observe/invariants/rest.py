"""Invariants about the state in which the controllers leave a job once they are at rest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, condition, dig, is_deleting, is_true, labels_of, name_of, quantity, uid_of
from ktconform.model.blueprints import MAIN
from ktconform.model.kinds import KINDS
from ktconform.observe.invariants import slices
from ktconform.observe.invariants.state import InvariantState
from ktconform.observe.snapshot import holds_quota, is_active, is_suspended, state_of

_ENDED = ("finished", "failed")


@dataclass(frozen=True)
class Standing:
    """A job that Kueue manages, or has managed, with what is below it now."""

    job: Obj
    is_live: bool
    workloads: list[Obj]
    """Those that are not finished, without any slice that another takes over from."""
    holding: list[Obj]
    """Those that hold quota, slices included."""
    pods: list[Obj]
    has_had_workload: bool
    is_given_up: bool
    """Kueue has finished its Workload because it cannot be started, which is for good."""
    priority_classes: frozenset[str]

    @property
    def kind(self) -> str:
        return str(self.job["kind"])

    @property
    def has_ended(self) -> bool:
        return state_of(self.job) in _ENDED

    @property
    def workload(self) -> Obj | None:
        """The one Workload of a job that is still to run."""
        is_open = self.is_live and not self.has_ended and len(self.workloads) == 1
        return self.workloads[0] if is_open and not is_deleting(self.workloads[0]) else None

    @property
    def lingering_pods(self) -> list[Obj]:
        """Those that have not ended, even if they are gated or deleted."""
        return [pod for pod in self.pods if state_of(pod) not in _ENDED]


def standings(state: InvariantState) -> Iterator[Standing]:
    """Those of the jobs that run in this cluster, under a controller that Kueue knows."""
    snapshot = state.snapshot
    classes = frozenset(map(name_of, snapshot.of_kind("WorkloadPriorityClass")))
    for uid, job in snapshot.last.items():
        unit = state.unit_of(job) if KINDS[job["kind"]].held_by in ("suspend", "gate", "Pod group") else None
        if not unit or uid_of(unit) != uid or _is_run_by_another(job) or _is_shared(job):
            continue
        workloads = [each for each in snapshot.below(uid, "Workload") if not is_true(each, "Finished")]
        own = [job] if uid in snapshot.live else []
        yield Standing(
            job=job,
            is_live=bool(own) and not is_deleting(job),
            workloads=slices.unreplaced(workloads),
            holding=list(filter(holds_quota, workloads)),
            pods=own if job["kind"] == "Pod" else snapshot.below(uid, "Pod"),
            has_had_workload=bool(snapshot.ever_below(uid, "Workload")),
            is_given_up=any(
                condition(each, "Finished").get("reason") == "FailedToStart" for each in snapshot.below(uid, "Workload")
            ),
            priority_classes=classes,
        )


def _is_run_by_another(job: Obj) -> bool:
    manager = dig(job, "spec.managedBy", "")
    return bool(manager) and not manager.startswith(("kubernetes.io/", "jobset.", "trainer."))


def _is_shared(job: Obj) -> bool:
    """Whether its Workloads and Pods are not simply its own: it is one Pod of a group, or has several groups."""
    named = {**labels_of(job), **dig(job, "metadata.annotations", {})}
    return job["kind"] == "LeaderWorkerSet" or (job["kind"] == "Pod" and marks.POD_GROUP in named)


def _wanted(job: Obj) -> tuple[str, int] | None:
    """A pod set's name, empty for the only one, and the Pods that the job asks for in it, if the job itself says."""
    size = dig(job, KINDS[job["kind"]].size) if KINDS[job["kind"]].size else None
    if size is None or marks.MINIMUM_PARALLELISM in dig(job, "metadata.annotations", {}):
        return None
    return MAIN if job["kind"] == "TrainJob" else "", min(size, dig(job, "spec.completions", size))


def agrees(standing: Standing) -> str | None:
    job, workload, labels = standing.job, standing.workload, labels_of(standing.job)
    if not workload:
        return None
    if (queue := labels.get(marks.QUEUE)) and queue != dig(workload, "spec.queueName"):
        return f"a {standing.kind} names another queue than its Workload does"
    named = dig(workload, "spec.priorityClassRef.name") or dig(workload, "spec.priorityClassName")
    # Kueue skips a class that is first named after the reservation, and cannot use one that does not exist.
    can_follow = labels.get(marks.PRIORITY_CLASS) in standing.priority_classes and (named or not holds_quota(workload))
    if can_follow and named != labels[marks.PRIORITY_CLASS]:
        return f"a {standing.kind} names another priority class than its Workload does"
    pod_set, wanted = _wanted(job) or ("", 0)
    counted = dig(workload, f"spec.podSets[{f'name={pod_set}' if pod_set else 0}].count")
    if wanted and counted is not None and counted != wanted:
        return f"a {standing.kind} asks for another number of Pods than its Workload counts: {wanted}, and {counted}"
    return ""


def holds_for_a_reason(standing: Standing) -> str | None:
    if not standing.holding or (standing.lingering_pods and not standing.has_ended):
        return ""
    if not standing.is_live:
        return f"quota is held for a {standing.kind} that is deleted"
    if standing.has_ended:
        return f"quota is held for a {standing.kind} that has ended"
    if (_wanted(standing.job) or ("", 1))[1] == 0 and any(map(_charge, standing.holding)):
        return f"quota is held for a {standing.kind} that wants no Pods"
    return ""


def _charge(workload: Obj) -> dict[str, Decimal]:
    """What counts against the queue: the reservation, less the Pods whose quota has been given back."""
    total: dict[str, Decimal] = defaultdict(Decimal)
    for assignment in dig(workload, "status.admission.podSetAssignments", []):
        held, count = slices.pods_held(workload, assignment)
        name = f"[name={assignment['name']}].count"
        if given_back := dig(workload, f"status.reclaimablePods{name}"):
            # A later admission leaves them out by itself.
            held = min(held, dig(workload, f"spec.podSets{name}") - given_back)
        for resource, amount in assignment.get("resourceUsage", {}).items() if held > 0 else ():
            total[resource] += quantity(amount) * held / count
    return {resource: amount for resource, amount in total.items() if amount}


def within_charge(standing: Standing) -> str | None:
    """Only cpu is summed, as Kueue may be told to leave out other resources, or to count them as something else."""
    running = list(filter(is_active, standing.pods))
    if not standing.is_live or standing.has_ended or not standing.has_had_workload:
        return None
    if running and not standing.holding:
        return f"the Pods of a {standing.kind} run, and no quota is held for it"
    containers = (container for pod in running for container in pod["spec"]["containers"])
    requested = sum(quantity(dig(each, "resources.requests.cpu", 0)) for each in containers)
    charged = sum(_charge(each).get("cpu", 0) for each in standing.holding)
    if requested > charged:
        return (
            f"the Pods of a {standing.kind} request more than it is charged: cpu={requested:f}, and {float(charged):g}"
        )
    return ""


def follows_its_workload(standing: Standing) -> str | None:
    job, workload = standing.job, standing.workload
    if not workload or not holds_quota(workload):
        return None
    if is_true(workload, "Evicted"):
        if any(map(is_active, standing.pods)):
            return f"an evicted {standing.kind} still has running Pods"
        is_stopping = standing.lingering_pods or dig(job, "status.active")
        return "" if is_stopping else f"an evicted {standing.kind} has no Pods, and still holds its quota"
    if dig(workload, "spec.active") is False:
        return f"a {standing.kind} holds quota although its Workload is inactive"
    if is_true(workload, "Admitted") and is_suspended(job):
        return f"an admitted {standing.kind} stays suspended"
    gates = (gate["name"] for pod in standing.pods if not is_deleting(pod) for gate in _gates(pod))
    if is_true(workload, "Admitted") and marks.GATE in gates:
        return f"a Pod of an admitted {standing.kind} stays gated"
    return ""


def _gates(pod: Obj) -> list[Obj]:
    return list(dig(pod, "spec.schedulingGates", []))


def is_queued(standing: Standing) -> str | None:
    job, labels = standing.job, labels_of(standing.job)
    can_queue = marks.QUEUE in labels and {labels.get(marks.PRIORITY_CLASS)} <= {None, *standing.priority_classes}
    if not (standing.is_live and standing.has_had_workload and can_queue) or standing.has_ended or standing.is_given_up:
        return None
    is_lost = not standing.workloads and (_wanted(job) or ("", 1))[1] > 0
    return f"a queued {standing.kind} is left without a Workload" if is_lost else ""
