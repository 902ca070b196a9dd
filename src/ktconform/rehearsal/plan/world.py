"""Everything that will be built, in the order in which it is created."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from ktconform.kube.objects import Obj, dig, put, quantity
from ktconform.rehearsal import kinds
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.notes import Notes
from ktconform.rehearsal.plan import jobs as jobs_module
from ktconform.rehearsal.plan.jobs import Job, admission_checks
from ktconform.rehearsal.plan.nodes import nodes
from ktconform.rehearsal.plan.shapes import representatives
from ktconform.rehearsal.plan.stand_ins import stand_ins
from ktconform.rehearsal.plan.undo import bare
from ktconform.rehearsal.trees import copied, values_of
from ktconform.spec.versions import TITLES, Releases

ORDER = (*kinds.SCENERY, "Node", "ServiceAccount", "PersistentVolume", "PersistentVolumeClaim", *kinds.JUDGED)
_NEEDS = {kinds.KUEUE: "kueue", kinds.TRAINER: "trainer", kinds.JOBS["JobSet"]: "jobset"}


@dataclass(frozen=True)
class Ballast:
    """Quota that is in use by jobs which are not rebuilt, so that those that wait go on waiting."""

    cluster_queue: str
    flavor: str
    usage: dict[str, Decimal]


@dataclass
class World:
    setting: list[Obj]
    """All but the jobs."""
    judged: dict[Ref, Obj]
    """The user's own queues, flavors and runtimes, as written."""
    jobs: list[Job]
    """Those that are rebuilt."""
    left_out: list[Job]
    """Those with an obstacle."""
    ballast: list[Ballast]


def plan(inventory: Inventory, releases: Releases) -> World:
    found = jobs_module.find(inventory)
    for job in found:
        if not job.obstacle and (absent := _absent_controller(job.ref, releases)):
            job.obstacle = f"it needs {absent}, which is given as none"
    jobs = representatives([job for job in found if not job.obstacle])
    judged: dict[Ref, Obj] = {}
    setting = []
    for ref, obj in inventory.objects.items():
        if ref.kind in kinds.JUDGED and (absent := _absent_controller(ref, releases)):
            inventory.notes.add("skipped", f"it needs {absent}, which is given as none", ref)
        elif ref.kind in kinds.JUDGED:
            judged[ref] = bare(obj)
            setting.append(_without_checks(bare(obj), inventory.notes))
        elif ref.kind in kinds.SCENERY and not (ref.kind == "PriorityClass" and ref.name.startswith("system-")):
            setting.append(bare(obj))
    setting += stand_ins(inventory, jobs, with_kueue=releases["kueue"] is not None)
    setting += nodes(inventory, jobs, [obj for obj in setting if obj["kind"] == "ResourceFlavor"])
    setting.sort(key=lambda obj: ORDER.index(obj["kind"]))
    for obj in (*setting, *judged.values(), *(job.manifest for job in jobs)):
        _without_ephemeral_claims(obj, inventory.notes)
    for job in jobs:
        if not all(_can_be_replayed(workload, inventory) for workload in job.admitted):
            job.workloads = []
    left_out = [job for job in found if job.obstacle]
    absentees = [*left_out, *(member for job in jobs for member in job.stands_for)]
    return World(setting, judged, jobs, left_out, _ballast(absentees, inventory))


def _absent_controller(ref: Ref, releases: Releases) -> str:
    name = _NEEDS.get(kinds.GROUPS[ref.kind])
    return TITLES[name] if name and releases[name] is None else ""


def _without_checks(obj: Obj, notes: Notes) -> Obj:
    if obj["kind"] == "ClusterQueue" and admission_checks(obj):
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


def _can_be_replayed(workload: Obj, inventory: Inventory) -> bool:
    """An admission that names a queue or nodes which the input lacks is left for Kueue to make anew."""
    admission = workload["status"]["admission"]
    names_nodes = any(values_of(admission, "topologyAssignment"))
    has_queue = Ref("ClusterQueue", "", admission.get("clusterQueue", "")) in inventory.objects
    return has_queue and not (names_nodes and not inventory.has_nodes)


def _ballast(absentees: list[Job], inventory: Inventory) -> list[Ballast]:
    found: dict[tuple[str, str], Ballast] = {}
    for job in absentees:
        for workload in job.admitted:
            admission = copied(workload["status"]["admission"])
            queue = admission.get("clusterQueue", "")
            if Ref("ClusterQueue", "", queue) not in inventory.objects:
                continue
            for assignment in admission.get("podSetAssignments", []):
                for resource, flavor in assignment.get("flavors", {}).items():
                    empty = Ballast(queue, flavor, defaultdict(Decimal))
                    usage = found.setdefault((queue, flavor), empty).usage
                    usage[resource] += quantity(dig(assignment, "resourceUsage", {}).get(resource, 0))
    if found:
        inventory.notes.add("substituted", "the quota of running jobs that are not rebuilt, by Workloads with no Pods")
    return list(found.values())
