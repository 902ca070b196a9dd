"""Objects that the jobs need and the input lacks, as a dump nearly always does."""

from collections.abc import Iterator

from ktconform.kube.objects import Obj, dig, labels_of, name_of
from ktconform.rehearsal import kinds
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.nodes import labels_matching, plenty
from ktconform.rehearsal.trees import values_of

STAND_IN = "stand-in"
_VERSIONS = {
    **dict.fromkeys(("Namespace", "ServiceAccount", "PersistentVolume", "PersistentVolumeClaim"), "v1"),
    "PriorityClass": "scheduling.k8s.io/v1",
    "RuntimeClass": "node.k8s.io/v1",
}


def made(ref: Ref, **fields: object) -> Obj:
    """One of Kueue's kinds is left without an apiVersion, to get that of the release."""
    metadata = {"name": ref.name} | ({"namespace": ref.namespace} if ref.namespace else {})
    version = {"apiVersion": _VERSIONS[ref.kind]} if ref.kind in _VERSIONS else {}
    return {**version, "kind": ref.kind, "metadata": metadata, **fields}


def stand_ins(inventory: Inventory, jobs: list[Job], *, with_kueue: bool) -> list[Obj]:
    found: dict[Ref, Obj] = {}
    needs = [each for job in jobs for each in _pods_needs(job, inventory)]
    if with_kueue:
        needs += _queues(inventory, jobs)
    for obj in (*_namespaces(inventory, jobs), *needs):
        ref = Ref.of(obj)
        is_given = ref in inventory.objects and ref.kind not in kinds.CONSULTED
        if not is_given and ref not in found and not (ref.kind == "PriorityClass" and ref.name.startswith("system-")):
            found[ref] = obj
            if (ref.kind, ref.name) != ("ServiceAccount", "default") and ref.kind != "PersistentVolume":
                inventory.notes.add("substituted", _why(ref.kind), ref)
    return list(found.values())


def _why(kind: str) -> str:
    if kind in kinds.CONSULTED:
        return "the service accounts and bound volume claims that Pods name, by empty ones"
    if kind == "Namespace":
        return "namespaces that the input lacks, by ones labelled to suit their queues and Kueue's configuration"
    return "queues, flavors and classes that jobs name and the input lacks, by stand-ins"


def _namespaces(inventory: Inventory, jobs: list[Job]) -> Iterator[Obj]:
    config = inventory.settings["kueue"].config or {}
    managed = labels_matching(dig(config, "integrations.podOptions.namespaceSelector"))
    managed |= labels_matching(config.get("managedJobsNamespaceSelector"))
    labels: dict[str, dict[str, str]] = {job.ref.namespace: dict(managed) for job in jobs}
    for ref, obj in inventory.objects.items():
        if ref.namespace and (ref.kind in kinds.JUDGED or ref.kind in kinds.SCENERY):
            queue = inventory.objects.get(Ref("ClusterQueue", "", dig(obj, "spec.clusterQueue", "")), {})
            labels.setdefault(ref.namespace, dict(managed)).update(
                labels_matching(dig(queue, "spec.namespaceSelector"))
            )
    for name, wanted in labels.items():
        namespace = made(Ref("Namespace", "", name))
        namespace["metadata"]["labels"] = wanted | {"kubernetes.io/metadata.name": name}
        yield namespace


def _pods_needs(job: Job, inventory: Inventory) -> Iterator[Obj]:
    namespace = job.ref.namespace
    sources = [job.manifest, inventory.objects[job.runtime] if job.runtime else {}, job.snapshot or {}]
    for name in ("default", *values_of(sources, "serviceAccountName"), *values_of(sources, "serviceAccount")):
        yield made(Ref("ServiceAccount", namespace, str(name)))
    for name in values_of(sources, "claimName"):
        yield from bound_claim(namespace, name)
    for name in values_of(sources, "priorityClassName"):
        yield made(Ref("PriorityClass", "", name), value=_priority(job))
    for name in values_of(sources, "runtimeClassName"):
        yield made(Ref("RuntimeClass", "", name), handler=STAND_IN)


def bound_claim(namespace: str, name: str) -> list[Obj]:
    """Bound from the start. Kubernetes's binder can take 15 s, and a Pod would read as unschedulable meanwhile."""
    volume, size = f"{namespace}.{name}"[:253].rstrip(".-"), {"storage": "1Gi"}
    shared = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
    source = {"hostPath": {"path": f"/{STAND_IN}"}, "claimRef": {"namespace": namespace, "name": name}}
    claim = made(
        Ref("PersistentVolumeClaim", namespace, name),
        spec={**shared, "volumeName": volume, "resources": {"requests": size}},
    )
    claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
    return [made(Ref("PersistentVolume", "", volume), spec={**shared, **source, "capacity": size}), claim]


def _priority(job: Job) -> int:
    return next((dig(workload, "spec.priority", 0) for workload in job.workloads), 0)


def _queues(inventory: Inventory, jobs: list[Job]) -> Iterator[Obj]:
    """Where a namespace's queues are given, a waiting job that names another is left as lost as it really is."""
    local = {Ref.of(queue): dig(queue, "spec.clusterQueue", "") for queue in inventory.of_kind("LocalQueue")}
    has_queues = {ref.namespace for ref in local}
    for job in jobs:
        if name := labels_of(job.manifest).get(f"{kinds.KUEUE}/priority-class"):
            yield made(Ref("WorkloadPriorityClass", "", name), value=_priority(job))
        ref = Ref("LocalQueue", job.ref.namespace, job.queue)
        if job.queue and ref not in local and (ref.namespace not in has_queues or job.state == "running"):
            local[ref] = next((each["status"]["admission"].get("clusterQueue") for each in job.admitted), STAND_IN)
            yield made(ref, spec={"clusterQueue": local[ref]})
    asked = [job.manifest for job in jobs] + inventory.of_kind(*kinds.RUNTIMES)
    amounts = [each for key in ("requests", "limits") for each in values_of(asked, key) if isinstance(each, dict)]
    resources = sorted({"cpu", "memory", *(name for each in amounts for name in each)})
    quotas = [{"name": name, "nominalQuota": plenty(name)} for name in resources]
    group = {"coveredResources": resources, "flavors": [{"name": STAND_IN, "resources": quotas}]}
    queues = inventory.of_kind("ClusterQueue")
    for name in sorted(set(local.values()) - set(map(name_of, queues)) - {""}):
        queues.append(made(Ref("ClusterQueue", "", name), spec={"namespaceSelector": {}, "resourceGroups": [group]}))
        yield queues[-1]
    for flavors in values_of([queue.get("spec") for queue in queues], "flavors"):
        yield from (made(Ref("ResourceFlavor", "", flavor["name"])) for flavor in flavors if dig(flavor, "name"))
