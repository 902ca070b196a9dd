"""What the copy lacks on a job's way through its queues, and could hide harm."""

from collections.abc import Collection

from ktconform.kube.objects import Obj, dig
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.kinds import QUEUE_LABEL, Ref
from ktconform.rehearsal.plan.jobs import Job, admission_checks
from ktconform.rehearsal.plan.stand_ins import flavor_names

_CHECKS = "admission checks are removed, as their controllers do not run here, so jobs are admitted without them"


def note_queues(inventory: Inventory, jobs: list[Job], stand_ins: list[Obj], kept_checks: Collection[str] = ()) -> None:
    """Notes stand-in queues as a gap, if any queue was given. An input of jobs alone asks about the jobs alone."""
    supplied = {Ref.of(obj): obj for obj in stand_ins}
    objects = inventory.objects | supplied
    queues = [queue for each in filter(None, (inventory, inventory.new)) for queue in each.of_kind("ClusterQueue")]
    checked = [Ref.of(queue) for queue in queues if set(admission_checks(queue)).difference(kept_checks)]
    if checked:
        inventory.notes.gap("admission-checks", _CHECKS, *checked)
    has_queues = bool(inventory.of_kind("ClusterQueue", "LocalQueue"))
    for job in jobs:
        group = [each.ref for each in (job, *job.stands_for)]
        way = _way(job, objects)
        if any(ref in checked for ref in way):
            inventory.notes.gap("admission-checks", _CHECKS, *group)
        if has_queues and (lacking := next((ref for ref in way if ref in supplied), None)):
            what = f"{lacking} is not in the input, so a stand-in that sets no limits took its place"
            inventory.notes.gap("stand-in-queues", what, *group)


def _way(job: Job, objects: dict[Ref, Obj]) -> list[Ref]:
    """Its LocalQueue and ClusterQueue, and the flavors and topologies of that."""
    name = job.queue or dig(job.manifest, "spec.jobTemplate.metadata.labels", {}).get(QUEUE_LABEL) or "default"
    local = Ref("LocalQueue", job.ref.namespace, name)
    cluster = Ref("ClusterQueue", "", dig(objects.get(local), "spec.clusterQueue", ""))
    flavors = [Ref("ResourceFlavor", "", name) for name in flavor_names(objects.get(cluster, {}))]
    topologies = [Ref("Topology", "", dig(objects.get(ref), "spec.topologyName", "")) for ref in flavors]
    return [local, cluster, *flavors, *topologies]
