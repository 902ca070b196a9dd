"""Everything that will be built, in the order in which it is created."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from ktconform.kube.objects import Obj, dig, labels_of, name_of, put, quantity
from ktconform.rehearsal import kinds
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.notes import Notes
from ktconform.rehearsal.plan import gaps
from ktconform.rehearsal.plan import jobs as jobs_module
from ktconform.rehearsal.plan.admission_checks import playable
from ktconform.rehearsal.plan.jobs import Job, admission_checks, failing_alone
from ktconform.rehearsal.plan.nodes import job_demands, nodes
from ktconform.rehearsal.plan.shapes import beyond_the_limits, representatives
from ktconform.rehearsal.plan.stand_ins import pods_needs, stand_ins
from ktconform.rehearsal.plan.undo import bare
from ktconform.rehearsal.trees import values_of
from ktconform.spec.versions import TITLES, Releases

ORDER = (
    *kinds.SUPPORT,
    "Node",
    "ServiceAccount",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "AdmissionCheck",
    *kinds.JUDGED,
)
_FLAVOR = "ResourceFlavor"
_NEEDS = {kinds.KUEUE: "kueue", kinds.TRAINER: "trainer", kinds.JOBS["JobSet"]: "jobset"}


@dataclass(frozen=True)
class QuotaPlaceholder:
    """Quota that is in use by jobs which are not rebuilt, so that those that wait go on waiting."""

    cluster_queue: str
    flavor: str
    usage: dict[str, Decimal]


@dataclass
class PlannedWorld:
    setting: list[Obj]
    """All but the jobs."""
    judged: dict[Ref, Obj]
    """The user's own queues, flavors and runtimes, as written."""
    jobs: list[Job]
    """Those that are rebuilt."""
    left_out: list[Job]
    """Those with an obstacle."""
    placeholders: list[QuotaPlaceholder]
    changes: dict[Ref, Obj] = field(default_factory=dict)
    """The queues, flavors and runtimes that `--to-config` adds or changes, in the order in which they are written."""
    stored_versions: dict[str, list[str]] = field(default_factory=dict)


def plan(inventory: Inventory, releases: Releases) -> PlannedWorld:
    found = jobs_module.find(inventory)
    for job in found:
        if not job.obstacle and (absent := _absent_controller(job.ref, releases)):
            job.obstacle = f"it needs {absent}, which is given as none"
    chosen = representatives([job for job in found if not job.obstacle])
    beyond = beyond_the_limits(chosen)
    for job in chosen:
        if not job.obstacle:
            _prepare(job, inventory)
        for member in job.stands_for:
            member.obstacle = job.obstacle
    jobs = [job for job in chosen if not job.obstacle]
    unused = {job.ref.namespace for job in beyond} - {job.ref.namespace for job in jobs}
    setting, judged = _given(inventory, releases, unused)
    supplied = stand_ins(inventory, jobs, with_kueue=releases["kueue"] is not None, unused=unused)
    if checks := playable(inventory, releases):
        inventory.notes.add("substituted", "the autoscaler, by an answer of Provisioned to every ProvisioningRequest")
    setting += [*supplied, *map(bare, checks.values())]
    changes = _changes(inventory, releases)
    # Made-up nodes must suit a flavor as it is, and as it will be.
    later = [obj | {"metadata": {"name": f"{ref.name} (new)"}} for ref, obj in changes.items() if ref.kind == _FLAVOR]
    topologies = _of_kind([*supplied, *changes.values()], "Topology")
    setting += nodes(inventory, jobs, _of_kind(setting, _FLAVOR) + later, topologies)
    setting.sort(key=_turn)
    for obj in (*setting, *judged.values(), *changes.values()):
        _without_ephemeral_claims(obj, inventory.notes)
    _drop_unplayable_admissions(jobs, setting, inventory.notes)
    gaps.note_queues(inventory, jobs, supplied, checks.keys())
    left_out = [job for job in found if job.obstacle]
    absentees = [*left_out, *(member for job in jobs for member in job.stands_for)]
    if changes and (members := [member.ref for job in jobs for member in job.stands_for]):
        what = "each would add to the demand on its queue, and may wait where the job that stood for it does not"
        inventory.notes.gap("grouped-jobs", what, *members)
    placeholders = _placeholders(absentees, inventory)
    return PlannedWorld(setting, judged, jobs, left_out, placeholders, changes, inventory.stored_versions)


def _changes(inventory: Inventory, releases: Releases) -> dict[Ref, Obj]:
    changes = {}
    for obj in sorted(inventory.new.of_kind(*kinds.JUDGED) if inventory.new else (), key=_turn):
        ref = Ref.of(obj)
        if ref in inventory.objects and bare(inventory.objects[ref]) == bare(obj):
            continue
        if absent := _absent_controller(ref, releases):
            inventory.notes.gap("absent-controller", f"not tried, as {absent} is given as none", ref)
        else:
            changes[ref] = _without_checks(bare(obj), inventory.notes, playable(inventory, releases))
    return changes


def _turn(obj: Obj) -> int:
    return ORDER.index(obj["kind"])


def _of_kind(objects: list[Obj], kind: str) -> list[Obj]:
    return [obj for obj in objects if obj["kind"] == kind]


def _prepare(job: Job, inventory: Inventory) -> None:
    """Prepares a job, and reads all that the plan will read of it, so that a malformed field stops no other."""
    with failing_alone(job):
        _without_ephemeral_claims(job.manifest, inventory.notes)
        for need in pods_needs(job, inventory):
            hash(Ref.of(need))
        json.dumps(job_demands(job), sort_keys=True)


def _given(inventory: Inventory, releases: Releases, unused: set[str]) -> tuple[list[Obj], dict[Ref, Obj]]:
    """The user's objects around the jobs, and those of them that are judged. `unused` namespaces are left out."""
    setting, judged = [], {}
    for ref, obj in inventory.objects.items():
        is_built_in = ref.kind == "PriorityClass" and ref.name.startswith("system-")
        if is_built_in or not (ref.kind in kinds.JUDGED or ref.kind in kinds.SUPPORT):
            continue
        if (ref.name if ref.kind == "Namespace" else ref.namespace) in unused:
            inventory.notes.add("skipped", "of a namespace whose jobs are beyond the limits of one rehearsal", ref)
        elif absent := _absent_controller(ref, releases):
            inventory.notes.add("skipped", f"it needs {absent}, which is given as none", ref)
            inventory.notes.gap("absent-controller", f"not tried, as {absent} is given as none", ref)
        else:
            setting.append(_without_checks(bare(obj), inventory.notes, playable(inventory, releases)))
            if ref.kind in kinds.JUDGED:
                judged[ref] = bare(obj)
    return setting, judged


def _absent_controller(ref: Ref, releases: Releases) -> str:
    name = "kueue" if ref.kind in kinds.HALVES else _NEEDS.get(kinds.GROUPS[ref.kind])
    return TITLES[name] if name and releases[name] is None else ""


def _without_checks(obj: Obj, notes: Notes, kept: Mapping[str, Obj]) -> Obj:
    """A queue keeps its checks only if all of them can be answered."""
    if obj["kind"] == "ClusterQueue" and set(admission_checks(obj)) - kept.keys():
        notes.add("removed", "admission checks, as their controllers do not run here", Ref.of(obj))
        put(obj, "spec.admissionChecks", None)
        put(obj, "spec.admissionChecksStrategy", None)
    return obj


def _without_ephemeral_claims(obj: Obj, notes: Notes) -> None:
    for volumes in values_of(obj, "volumes"):
        for volume in volumes:
            if volume.pop("ephemeral", None):
                volume["emptyDir"] = {}
                notes.add("substituted", "ephemeral volume claims, by emptyDir", Ref.of(obj))


def _drop_unplayable_admissions(jobs: list[Job], setting: list[Obj], notes: Notes) -> None:
    """Drops an admission that names a queue or nodes which the copy lacks, for Kueue to make anew."""
    queues = set(map(name_of, _of_kind(setting, "ClusterQueue")))
    labels = [labels_of(node).items() for node in _of_kind(setting, "Node")]
    for job in jobs:
        has_queues = all(dig(workload, "status.admission.clusterQueue") in queues for workload in job.admitted)
        if not (has_queues and all(any(set(domain) <= node for node in labels) for domain in job.domains)):
            job.workloads, job.domains = [], Counter()
            notes.add("substituted", "admissions that name a queue or node which the input lacks, by new ones", job.ref)


def _usage(job: Job) -> Iterator[tuple[str, str, str, Decimal]]:
    """The ClusterQueue, flavor, resource and amount of all that it is charged for."""
    for workload in job.admitted:
        admission = workload["status"]["admission"]
        for assignment in admission.get("podSetAssignments", []):
            for resource, flavor in assignment.get("flavors", {}).items():
                amount = quantity(dig(assignment, "resourceUsage", {}).get(resource, 0))
                yield admission.get("clusterQueue", ""), flavor, resource, amount


def _placeholders(absentees: list[Job], inventory: Inventory) -> list[QuotaPlaceholder]:
    found: dict[tuple[str, str], QuotaPlaceholder] = {}
    # The Pods of a group share one Workload.
    for job in {(job.ref.namespace, job.pod_group) if job.pod_group else job.ref: job for job in absentees}.values():
        with failing_alone(job):
            for queue, flavor, resource, amount in _usage(job):
                if Ref("ClusterQueue", "", queue) in inventory.objects:
                    empty = QuotaPlaceholder(queue, flavor, defaultdict(Decimal))
                    found.setdefault((queue, flavor), empty).usage[resource] += amount
    if found:
        inventory.notes.add("substituted", "the quota of running jobs that are not rebuilt, by Workloads with no Pods")
    return list(found.values())
