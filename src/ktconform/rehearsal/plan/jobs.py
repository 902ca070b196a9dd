"""The user's top-level jobs, each with the state that the files show it in."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from ktconform.errors import BadInput
from ktconform.kube.objects import Obj, controller_of, dig, is_deleting, is_true, labels_of, name_of, owners_of
from ktconform.model.kinds import KINDS
from ktconform.observe.snapshot import holds_quota, is_gated, is_suspended, state_of
from ktconform.rehearsal import kinds, topology
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.parts import components
from ktconform.rehearsal.plan.sizes import pods_at_once
from ktconform.rehearsal.plan.undo import as_submitted
from ktconform.rehearsal.trees import values_of
from ktconform.text import redacted

State = Literal["running", "queued", "paused", "finished", "failed", "new", "idle"]
"""`new` is a manifest that has never been in a cluster. `idle` is a CronJob, or something scaled to nothing."""

STATE_ANNOTATION = "ktconform.example/state"
MOST_PODS = 1000
DEFAULT_SCHEDULER = "default-scheduler"
_SYSTEM_NAMESPACES = ("kube-system", "kueue-system", "kubeflow-system", "jobset-system", "local-path-storage")
_MULTIKUEUE = "kueue.x-k8s.io/multikueue"
_WRAPPABLE = {"Job", "Deployment", "StatefulSet", "Pod", "Service", "ConfigMap", "Secret"}


@dataclass
class Job:
    ref: Ref
    manifest: Obj
    """As its user submitted it."""
    state: State
    workloads: list[Obj] = field(default_factory=list)
    """Those that the export has for it."""
    exported: bool = False
    pods: int = 0
    """How many the export shows running; 0 if it does not say."""
    unready: bool = False
    snapshot: Obj | None = None
    """The spec that its runtime had when it was created, if that has changed since."""
    obstacle: str = ""
    """Why it cannot be rehearsed."""
    stands_for: list["Job"] = field(default_factory=list)
    runtime_spec: Obj = field(default_factory=dict)
    """What a TrainJob's Pods are made from: its snapshot, or else its runtime as it is now."""
    domains: Counter[topology.Domain] = field(default_factory=Counter)
    """How many Pods the export assigns to each domain of a topology."""
    lower_bound: Ref | None = None
    """If the job that stands for it is larger than it, a smaller one that is rehearsed too."""

    @property
    def queue(self) -> str:
        named = (dig(workload, "spec.queueName", "") for workload in self.workloads)
        return str(labels_of(self.manifest).get(kinds.QUEUE_LABEL) or next(named, ""))

    @property
    def pod_group(self) -> str:
        """The group that a plain Pod is admitted with."""
        return labels_of(self.manifest).get(kinds.POD_GROUP_LABEL, "") if self.ref.kind == "Pod" else ""

    @property
    def admitted(self) -> list[Obj]:
        return [each for each in self.workloads if holds_quota(each) and is_true(each, "Admitted")]

    @property
    def size(self) -> int:
        """The most Pods that it can have at once."""
        return pods_at_once(self.manifest, self.runtime_spec)

    @property
    def sources(self) -> list[Obj]:
        """All that has a say in its Pods."""
        return [self.runtime_spec, self.manifest]

    @property
    def assignments(self) -> list[Obj]:
        """Those of each pod set that is admitted."""
        return [each for load in self.admitted for each in dig(load, "status.admission.podSetAssignments", [])]

    @property
    def runtime(self) -> Ref | None:
        if self.ref.kind != "TrainJob":
            return None
        kind = dig(self.manifest, "spec.runtimeRef.kind", "ClusterTrainingRuntime")
        namespace = self.ref.namespace if kind == "TrainingRuntime" else ""
        return Ref(kind, namespace, dig(self.manifest, "spec.runtimeRef.name", ""))


def unforeseen(error: Exception) -> str:
    """Why a job is not rehearsed, when work on it alone raised this."""
    return redacted(f"ktconform cannot handle it ({type(error).__name__}: {str(error)[:200]})")


@contextmanager
def failing_alone(job: Job) -> Iterator[None]:
    """Turns an exception into the job's obstacle, so that the other jobs are still planned."""
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        job.obstacle = unforeseen(error)


def find(inventory: Inventory) -> list[Job]:
    family = _Family(inventory)
    flavors = inventory.of_kind("ResourceFlavor")
    remote = _multikueue_queues(inventory)
    jobs = []
    for ref, obj in inventory.objects.items():
        if ref.kind in kinds.JOBS and family.root(ref) == ref and not _is_left_out(obj, family, inventory):
            workloads = family.workloads[ref]
            jobs.append(job := Job(ref, obj, "idle", workloads, kinds.is_exported(obj)))
            with failing_alone(job):
                job.state = _state(obj, workloads, inventory)
                job.manifest = as_submitted(obj, workloads, flavors, inventory.notes)
                job.pods, ready = _pod_counts(obj)
                job.unready = job.state == "running" and job.pods > 0 and ready == 0
                if job.runtime in inventory.objects:
                    current = inventory.objects[job.runtime]["spec"]
                    job.runtime_spec = inventory.snapshots.get(ref) or current
                    job.snapshot = None if job.runtime_spec == current else job.runtime_spec
                job.domains = topology.all_domains(job.assignments)
                job.obstacle = _obstacle(job, obj, inventory, remote)
    absent = {ref: _why_foreign(obj) for ref, obj in inventory.foreign.items() if family.root(ref) == ref}
    absent |= dict.fromkeys(family.missing, "only what was made for it is in the input; add the job itself")
    for ref, obstacle in absent.items():
        jobs.append(Job(ref, {"metadata": {}}, "idle", family.workloads[ref], obstacle=obstacle))
    return jobs


def _why_foreign(obj: Obj) -> str:
    if obj["kind"] in kinds.HALVES and obj["apiVersion"] != (api := KINDS[obj["kind"]].api):
        return f"its apiVersion is {obj['apiVersion']}, and only {api} is rehearsed"
    return "its controller does not run in a rehearsal"


class _Family:
    """Finds owners by name, as a dump may lack the objects between a Workload and its job."""

    def __init__(self, inventory: Inventory) -> None:
        self._objects = inventory.objects | inventory.foreign
        self.workloads: dict[Ref, list[Obj]] = defaultdict(list)
        for workload in inventory.of_kind("Workload"):
            owners = [controller] if (controller := controller_of(workload)) else owners_of(workload)
            for root in dict.fromkeys(self.root(self._ref(workload, owner)) for owner in owners):
                self.workloads[root].append(workload)
        roots = dict.fromkeys([*self.workloads, *map(self.root, self._objects)])
        self.missing = [ref for ref in roots if ref not in self._objects and self._matters(ref)]

    def _matters(self, ref: Ref) -> bool:
        live = any(not is_true(workload, "Finished") for workload in self.workloads.get(ref, ()))
        return live or ref.kind in ("TrainJob", "JobSet")

    def root(self, ref: Ref) -> Ref:
        for _ in range(10):
            if not (parent := self._parent(ref)):
                break
            ref = parent
        return ref

    def _ref(self, obj: Obj, owner: Obj) -> Ref:
        return Ref(str(owner.get("kind")), obj["metadata"].get("namespace", ""), str(owner.get("name")))

    def _parent(self, ref: Ref) -> Ref | None:
        if ref not in self._objects:
            stem = ref.name.rpartition("-")[0]
            guesses = {
                "ReplicaSet": [Ref("Deployment", ref.namespace, stem)],
                "Pod": [Ref("StatefulSet", ref.namespace, stem), Ref("Deployment", ref.namespace, _stem(stem))],
            }
            return next((guess for guess in guesses.get(ref.kind, ()) if guess in self._objects), None)
        if not (owner := controller_of(self._objects[ref])):
            return None
        parent = self._ref(self._objects[ref], owner)
        # Kueue queues what a CronJob or a workflow engine makes, and not the maker.
        queued = parent.kind in (*kinds.JOBS, "ReplicaSet", *kinds.FOREIGN_JOBS) or parent in self._objects
        return parent if queued and parent.kind != "CronJob" else None


def _stem(name: str) -> str:
    return name.rpartition("-")[0]


def _is_left_out(obj: Obj, family: _Family, inventory: Inventory) -> bool:
    ref = Ref.of(obj)
    is_queued = kinds.QUEUE_LABEL in labels_of(obj) or family.workloads[ref]
    if is_deleting(obj):
        why = "it is being deleted"
    elif not is_queued and ref.namespace in _SYSTEM_NAMESPACES and ref.kind not in ("TrainJob", "JobSet"):
        why = "part of the cluster itself"
    elif not is_queued and ref.kind == "Pod" and controller_of(obj):
        why = "a Pod of something that Kueue does not queue"
    else:
        return False
    inventory.notes.add("skipped", why, ref)
    return True


def _state(obj: Obj, workloads: list[Obj], inventory: Inventory) -> State:
    kind = obj["kind"]
    if kind == "CronJob" or dig(obj, "spec.replicas") == 0 or _has_ended_elsewhere(obj, workloads):
        return "idle"
    if told := (obj["metadata"].get("annotations") or {}).get(STATE_ANNOTATION):
        state: State
        for state in ("running", "queued", "paused", "finished"):
            if told == state:
                return state
        place = inventory.places[Ref.of(obj)] / "metadata" / "annotations" / STATE_ANNOTATION
        raise place.fault(f"{STATE_ANNOTATION} must be running, queued, paused or finished")
    if not kinds.is_exported(obj):
        return "new"
    if state_of(obj) == "finished":
        return "finished"
    if state_of(obj) == "failed":
        return "failed"
    if live := [workload for workload in workloads if not is_true(workload, "Finished")]:
        active = [workload for workload in live if dig(workload, "spec.active") is not False]
        if any(holds_quota(each) and is_true(each, "Admitted") for each in active):
            return "running"
        return "queued" if active else "paused"
    is_queued = kinds.QUEUE_LABEL in labels_of(obj)
    if kind in kinds.SERVING:
        return "queued" if is_queued and not dig(obj, "status.readyReplicas") else "running"
    if is_suspended(obj) or (kind == "Pod" and is_gated(obj)):
        return "queued" if is_queued else "paused"
    return "running"


def _has_ended_elsewhere(obj: Obj, workloads: list[Obj]) -> bool:
    """Whether it has ended, and is of a kind that a copy cannot bring to its end."""
    if obj["kind"] not in ("AppWrapper", *kinds.HALVES):
        return False
    phase = dig(obj, "status.phase") or dig(obj, "status.jobDeploymentStatus")
    is_over = phase in ("Succeeded", "Failed", "Complete") or is_true(obj, "Succeeded") or is_true(obj, "Failed")
    return is_over or (bool(workloads) and all(is_true(each, "Finished") for each in workloads))


def _pod_counts(obj: Obj) -> tuple[int, int | None]:
    """Lower bounds of its active and its ready Pods. A JobSet's status counts Jobs."""
    status = obj.get("status") or {}
    if obj["kind"] in kinds.SERVING:
        return (count := _number(status, "readyReplicas")), count
    if obj["kind"] == "Job":
        return _number(status, "active"), status.get("ready")
    parts = status.get("jobsStatus") or status.get("replicatedJobsStatus") or []
    return sum(_number(part, "active") for part in parts), sum(_number(part, "ready") for part in parts)


def _number(status: Obj, key: str) -> int:
    value = dig(status, key)
    return value if isinstance(value, int) else 0


def _obstacle(job: Job, obj: Obj, inventory: Inventory, remote: set[tuple[str, str]]) -> str:
    if job.runtime and job.runtime not in inventory.objects:
        return f"its runtime, {job.runtime}, is not in the input; export it too"
    if job.size > MOST_PODS:
        return f"it has {job.size:,} Pods, and the limit is {MOST_PODS:,}"
    for claim in (claim for claims in values_of(job.sources, "resourceClaims") for claim in claims):
        template = Ref("ResourceClaimTemplate", job.ref.namespace, claim.get("resourceClaimTemplateName", ""))
        if template not in inventory.objects:
            return "its Pods claim devices, other than by a ResourceClaimTemplate that is in the input"
    if others := set(values_of(job.sources, "schedulerName")) - {DEFAULT_SCHEDULER}:
        return f"its Pods need the scheduler {min(others)}, which does not run in a rehearsal"
    if wrapped := {str(each.get("kind")) for each in components(obj)} - _WRAPPABLE:
        return f"it wraps a {min(wrapped)}, which does not run inside an AppWrapper in a rehearsal"
    if job.pod_group and (lacking := _lacking_members(job, inventory)) > 0:
        return f"the input lacks {lacking} of the Pods of its group"
    if _MULTIKUEUE in values_of(obj["spec"], "managedBy") or (job.ref.namespace, job.queue) in remote:
        return "MultiKueue runs it on another cluster"
    return ""


def _lacking_members(job: Job, inventory: Inventory) -> int:
    pods = [pod for pod in inventory.of_kind("Pod") if Ref.of(pod).namespace == job.ref.namespace]
    present = sum(labels_of(pod).get(kinds.POD_GROUP_LABEL) == job.pod_group for pod in pods)
    return int(dig(job.manifest, "metadata.annotations", {}).get(kinds.POD_GROUP_SIZE, 1)) - present


def _multikueue_queues(inventory: Inventory) -> set[tuple[str, str]]:
    """The LocalQueues, by namespace and name, whose jobs are sent to another cluster."""
    checks = {name_of(c) for c in inventory.of_kind("AdmissionCheck") if dig(c, "spec.controllerName") == _MULTIKUEUE}
    queues = {name_of(queue) for queue in inventory.of_kind("ClusterQueue") if checks & set(admission_checks(queue))}
    local = inventory.of_kind("LocalQueue")
    return {
        (each["metadata"]["namespace"], name_of(each)) for each in local if dig(each, "spec.clusterQueue") in queues
    }


def admission_checks(cluster_queue: Obj) -> list[str]:
    rules = dig(cluster_queue, "spec.admissionChecksStrategy.admissionChecks", [])
    return [*map(str, dig(cluster_queue, "spec.admissionChecks", [])), *(str(dig(rule, "name")) for rule in rules)]
