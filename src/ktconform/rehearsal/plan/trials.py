"""Plain jobs for an input that has queues and no job, as a platform's repository does."""

from hashlib import sha256

from ktconform.clusters import shipped
from ktconform.kube.objects import Obj, dig, name_of, quantity
from ktconform.model.blueprints import blueprint
from ktconform.model.kinds import KINDS
from ktconform.rehearsal import kinds
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.nodes import labels_matching
from ktconform.releases import manifests
from ktconform.releases.cache import Say
from ktconform.releases.catalogue import program
from ktconform.spec.versions import Releases

NAME = "ktconform-trial"
_VERSIONS = {
    "Job": "batch/v1",
    "JobSet": f"{kinds.JOBS['JobSet']}/v1alpha2",
    "TrainJob": f"{kinds.TRAINER}/v1alpha1",
    "Pod": "v1",
    "Deployment": "apps/v1",
    "StatefulSet": "apps/v1",
}
_NEEDS = {"JobSet": "jobset", "TrainJob": "trainer"}
_AMOUNTS = {"cpu": "100m", "memory": "64Mi"}


def add(inventory: Inventory, releases: Releases, say: Say) -> None:
    """Adds a job of each kind that Kueue is set to manage to each queue, unless the input has a queued job."""
    kueue = releases["kueue"]
    if not kueue or not inventory.of_kind("ClusterQueue", "LocalQueue") or _has_queued_job(inventory):
        return
    config = inventory.settings["kueue"].config or shipped.configuration(
        manifests.released(program("kueue"), kueue, say)
    )
    listed = dig(config, "integrations.frameworks")
    frameworks = list(map(str, listed)) if isinstance(listed, list) else []
    tried = [kind for kind in _VERSIONS if KINDS[kind].framework in frameworks and releases[_NEEDS.get(kind, "kueue")]]
    if others := [each for each in frameworks if each not in {KINDS[kind].framework for kind in tried}]:
        inventory.notes.add(
            "skipped", "trial jobs of these frameworks; give a job of each to have it rehearsed", *others
        )
    made = _missing_local_queues(inventory) if tried else []
    for queue in [*inventory.of_kind("LocalQueue"), *(each for each in made if each["kind"] == "LocalQueue")]:
        cluster_queue = inventory.objects.get(Ref("ClusterQueue", "", dig(queue, "spec.clusterQueue", "")), {})
        made += [_job(kind, queue, _requests(cluster_queue)) for kind in tried]
    if "TrainJob" in tried:
        runtime = blueprint("ClusterTrainingRuntime", NAME, _pod_spec({}))
        made.append({"apiVersion": _VERSIONS["TrainJob"], **runtime})
    for obj in made:
        if inventory.objects.setdefault(Ref.of(obj), obj) is obj:
            inventory.trials.append(Ref.of(obj))


def _has_queued_job(inventory: Inventory) -> bool:
    jobs = inventory.of_kind(*kinds.JOBS, "Workload")
    return any(job["kind"] in ("TrainJob", "Workload") or kinds.QUEUE_LABEL in str(job) for job in jobs)


def _missing_local_queues(inventory: Inventory) -> list[Obj]:
    """A LocalQueue for each ClusterQueue that has none, in a namespace that it admits."""
    reached = {dig(queue, "spec.clusterQueue") for queue in inventory.of_kind("LocalQueue")}
    made = []
    for number, queue in enumerate(inventory.of_kind("ClusterQueue"), 1):
        if name_of(queue) not in reached:
            wanted = labels_matching(dig(queue, "spec.namespaceSelector"))
            namespace = wanted.get("kubernetes.io/metadata.name", f"{NAME}-{number}")
            metadata = {"name": name_of(queue)[:63].rstrip(".-"), "namespace": namespace}
            head = {"apiVersion": queue["apiVersion"], "kind": "LocalQueue"}
            made.append(head | {"metadata": metadata, "spec": {"clusterQueue": name_of(queue)}})
    return made


def _requests(cluster_queue: Obj) -> dict[str, str]:
    """A little of CPU, memory and one device, of those that the queue's first flavor with any quota has."""
    flavors = [flavor for group in dig(cluster_queue, "spec.resourceGroups", []) for flavor in group.get("flavors", [])]
    quotas = [[each for each in flavor.get("resources", []) if each["name"] != "pods"] for flavor in flavors]
    offered = [[each["name"] for each in some if quantity(each.get("nominalQuota", 0))] for some in quotas]
    names = next(filter(None, offered), None) or [each["name"] for some in quotas for each in some][:1] or ["cpu"]
    devices = [name for name in names if "/" in name][:1]
    return {name: _AMOUNTS.get(name, "1") for name in names if name in (*_AMOUNTS, *devices)}


def _pod_spec(requests: dict[str, str]) -> Obj:
    return {"tolerations": [{"operator": "Exists"}], "container": {"resources": _resources(requests)}}


def _resources(requests: dict[str, str]) -> Obj:
    return {"requests": dict(requests), "limits": dict(requests)} if requests else {}


def _job(kind: str, queue: Obj, requests: dict[str, str]) -> Obj:
    # The name must be a label value, and leave room for what JobSet adds to it.
    queue_name = name_of(queue)
    name = f"trial-{kind.lower()}-{queue_name}".replace(".", "-")
    name = name if len(name) <= 40 else f"{name[:33]}-{sha256(queue_name.encode()).hexdigest()[:6]}"
    job = {"apiVersion": _VERSIONS[kind], **blueprint(kind, name, _pod_spec(requests))}
    job["metadata"] |= {"namespace": queue["metadata"]["namespace"], "labels": {kinds.QUEUE_LABEL: queue_name}}
    if kind == "TrainJob":
        job["spec"] = {"runtimeRef": {"name": NAME}, "trainer": {"resourcesPerNode": _resources(requests)}}
    return job
