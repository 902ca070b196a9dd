"""Objects that the jobs need and the input lacks, as a dump nearly always does."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from ktconform.kube.objects import Obj, dig, labels_of, name_of
from ktconform.rehearsal import kinds, topology
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.nodes import STAND_IN_NODE, labels_matching, plenty
from ktconform.rehearsal.trees import values_of

STAND_IN = "stand-in"
_WITH_TOPOLOGY = f"{STAND_IN}-topology"
_VERSIONS = {
    **dict.fromkeys(("Namespace", "ServiceAccount", "PersistentVolume", "PersistentVolumeClaim"), "v1"),
    "PriorityClass": "scheduling.k8s.io/v1",
    "RuntimeClass": "node.k8s.io/v1",
}


def made(ref: Ref, **fields: object) -> Obj:
    """Makes a stand-in. One of Kueue's kinds is left without an apiVersion, to get that of the release."""
    metadata = {"name": ref.name} | ({"namespace": ref.namespace} if ref.namespace else {})
    version = {"apiVersion": _VERSIONS[ref.kind]} if ref.kind in _VERSIONS else {}
    return {**version, "kind": ref.kind, "metadata": metadata, **fields}


def stand_ins(inventory: Inventory, jobs: list[Job], *, with_kueue: bool, unused: Collection[str] = ()) -> list[Obj]:
    """The objects that the input lacks. Nothing is built in the `unused` namespaces."""
    found: dict[Ref, Obj] = {}
    needs = [each for job in jobs for each in pods_needs(job, inventory)]
    if with_kueue:
        needs += _queues(inventory, jobs)
    for obj in (*_namespaces(inventory, jobs, unused), *needs):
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
    return "queues, flavors, topologies and classes that jobs name and the input lacks, by stand-ins"


def _namespaces(inventory: Inventory, jobs: list[Job], unused: Collection[str]) -> Iterator[Obj]:
    config = inventory.settings["kueue"].config or {}
    managed = labels_matching(dig(config, "integrations.podOptions.namespaceSelector"))
    managed |= labels_matching(config.get("managedJobsNamespaceSelector"))
    labels: dict[str, dict[str, str]] = {job.ref.namespace: dict(managed) for job in jobs}
    for ref, obj in inventory.objects.items():
        if ref.namespace and ref.namespace not in unused and (ref.kind in kinds.JUDGED or ref.kind in kinds.SUPPORT):
            queue = inventory.objects.get(Ref("ClusterQueue", "", dig(obj, "spec.clusterQueue", "")), {})
            labels.setdefault(ref.namespace, dict(managed)).update(
                labels_matching(dig(queue, "spec.namespaceSelector"))
            )
    for name, wanted in labels.items():
        namespace = made(Ref("Namespace", "", name))
        namespace["metadata"]["labels"] = wanted | {"kubernetes.io/metadata.name": name}
        yield namespace


def pods_needs(job: Job, inventory: Inventory) -> Iterator[Obj]:
    namespace = job.ref.namespace
    sources = [job.manifest, inventory.objects[job.runtime] if job.runtime else {}, job.snapshot or {}]
    sources += [inventory.new.objects.get(job.runtime, {})] if inventory.new and job.runtime else []
    for name in ("default", *values_of(sources, "serviceAccountName"), *values_of(sources, "serviceAccount")):
        yield made(Ref("ServiceAccount", namespace, str(name)))
    for name in values_of(sources, "claimName"):
        yield from bound_claim(namespace, name)
    for name in values_of(sources, "priorityClassName"):
        yield made(Ref("PriorityClass", "", name), value=_priority(job))
    for name in values_of(sources, "runtimeClassName"):
        yield made(Ref("RuntimeClass", "", name), handler=STAND_IN)


def bound_claim(namespace: str, name: str) -> list[Obj]:
    """A claim that is bound from the start, as a Pod would read as unschedulable while the binder takes 15 s."""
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
    for job in sorted(jobs, key=lambda job: not job.admitted):
        if name := labels_of(job.manifest).get(f"{kinds.KUEUE}/priority-class"):
            yield made(Ref("WorkloadPriorityClass", "", name), value=_priority(job))
        ref = Ref("LocalQueue", job.ref.namespace, job.queue)
        if job.queue and ref not in local and (ref.namespace not in has_queues or job.state == "running"):
            local[ref] = next((each["status"]["admission"].get("clusterQueue") for each in job.admitted), STAND_IN)
            yield made(ref, spec={"clusterQueue": local[ref]})
    users = defaultdict(list)
    for job in jobs:
        users[local.get(Ref("LocalQueue", job.ref.namespace, job.queue))].append(job)
    asked = [job.manifest for job in jobs] + inventory.of_kind(*kinds.RUNTIMES)
    amounts = [each for key in ("requests", "limits") for each in values_of(asked, key) if isinstance(each, dict)]
    charged = [each.get("flavors", {}) for job in jobs for each in job.assignments]
    resources = sorted({"cpu", "memory", *(name for each in (*amounts, *charged) for name in each)})
    queues = inventory.of_kind("ClusterQueue")
    for name in sorted(set(local.values()) - set(map(name_of, queues)) - {""}):
        queues.append(_cluster_queue(name, users[name], resources))
        yield queues[-1]
    by_flavor: dict[str, list[Job]] = defaultdict(list)
    for queue in queues:
        for name in flavor_names(queue):
            by_flavor[name] += users[name_of(queue)]
    for name, its_jobs in by_flavor.items():
        yield from _flavor(name, its_jobs, inventory)


def flavor_names(cluster_queue: Obj) -> list[str]:
    groups = dig(cluster_queue, "spec.resourceGroups", [])
    return [flavor["name"] for group in groups for flavor in dig(group, "flavors", []) if dig(flavor, "name")]


def _cluster_queue(name: str, jobs: list[Job], resources: list[str]) -> Obj:
    """A stand-in queue, with the flavors that its jobs run on, and one with a topology if they ask for that."""
    assignments = [each for job in jobs for each in job.assignments]
    names = sorted({flavor for each in assignments for flavor in each.get("flavors", {}).values()}) or [STAND_IN]
    if topology.requested_levels([job.sources for job in jobs]) and not any(map(topology.domains, assignments)):
        names.append(_WITH_TOPOLOGY)
    quotas = [{"name": resource, "nominalQuota": plenty(resource)} for resource in resources]
    group = {"coveredResources": resources, "flavors": [{"name": each, "resources": quotas} for each in names]}
    return made(Ref("ClusterQueue", "", name), spec={"namespaceSelector": {}, "resourceGroups": [group]})


def _flavor(name: str, jobs: list[Job], inventory: Inventory) -> Iterator[Obj]:
    """The flavor, and its Topology if it has one. `jobs` are those that may be admitted on it."""
    ref = Ref("ResourceFlavor", "", name)
    on_it = [each for job in jobs for each in job.assignments if name in each.get("flavors", {}).values()]
    assigned = next(filter(None, map(topology.assigned_levels, on_it)), [])
    flavor = inventory.objects.get(ref, made(ref))
    if ref not in inventory.objects and (assigned or name == _WITH_TOPOLOGY):
        # Kueue wants a node label of a flavor that has a topology.
        flavor["spec"] = {"topologyName": name, "nodeLabels": {STAND_IN_NODE: "true"}}
    yield flavor
    if topology_name := dig(flavor, "spec.topologyName"):
        levels = [{"nodeLabel": level} for level in _levels(assigned, jobs, inventory)]
        yield made(Ref("Topology", "", topology_name), spec={"levels": levels})


def _levels(assigned: list[str], jobs: list[Job], inventory: Inventory) -> list[str]:
    """The levels that assignments show: all, unless the lowest is the hostname. Higher ones have fewer values."""
    if assigned and topology.HOSTNAME not in assigned:
        return assigned
    labels = [labels_of(node) for node in inventory.of_kind("Node")]
    above = set(topology.requested_levels([job.sources for job in jobs])) - {topology.HOSTNAME}
    return [*sorted(above, key=lambda level: (len({each.get(level) for each in labels}), level)), topology.HOSTNAME]
