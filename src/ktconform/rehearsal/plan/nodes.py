"""The simulated nodes: copies of the user's, or else what the flavors and the jobs call for."""

import json
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from ktconform.kube.objects import Obj, dig, name_of
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.undo import bare
from ktconform.rehearsal.topology import HOSTNAME, domains
from ktconform.rehearsal.trees import values_of

STAND_IN_NODE = "ktconform.example/simulated"
"""A label that every node of the copy has."""
_USUAL_LABELS = {"kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}


def plenty(resource: str) -> int:
    """More than any job asks for, and far from overflowing when summed."""
    return 2**50 if any(word in resource for word in ("memory", "storage", "hugepages")) else 10**6


def labels_matching(selector: Any) -> dict[str, str]:
    """Labels that a label selector or a node selector term accepts."""
    labels = dict(dig(selector, "matchLabels", {}))
    for rule in dig(selector, "matchExpressions", []):
        if rule.get("operator") in ("In", "Exists") and "key" in rule:
            labels.setdefault(rule["key"], (rule.get("values") or ["true"])[0])
    return labels


def nodes(inventory: Inventory, jobs: list[Job], flavors: list[Obj], topologies: Sequence[Obj] = ()) -> list[Obj]:
    """The copy's nodes. `topologies` are any that stand in for missing ones."""
    runtimes = inventory.of_kind("ClusterTrainingRuntime", "TrainingRuntime")
    runtimes += inventory.new.of_kind("ClusterTrainingRuntime", "TrainingRuntime") if inventory.new else []
    asked = [job.manifest for job in jobs] + runtimes + inventory.of_kind("LimitRange")
    names = {name for key in ("requests", "limits") for each in values_of(asked, key) for name in _keys(each)}
    ample = {name: str(plenty(name)) for name in sorted(names | {"cpu", "memory", "pods", "ephemeral-storage"})}
    if given := inventory.of_kind("Node"):
        inventory.notes.add("substituted", "nodes, by simulated ones with the same labels, taints and capacity")
        return [_copy(node, ample) for node in given]
    inventory.notes.add("substituted", "nodes, as the input has none: large ones that suit each flavor and each job")
    levels = {name_of(each): dig(each, "spec.levels", []) for each in (*inventory.of_kind("Topology"), *topologies)}
    pools: dict[str, Obj] = {"": {}} | {name_of(flavor): flavor.get("spec", {}) for flavor in flavors}
    found: dict[str, Obj] = {}

    def add(pool: str, demand: dict[str, str], hostname: str = "") -> None:
        spec = pools.get(pool, {})
        inferred = {level.get("nodeLabel"): "inferred" for level in levels.get(spec.get("topologyName", ""), [])}
        labels = _USUAL_LABELS | inferred | demand | spec.get("nodeLabels", {})
        key = hostname or json.dumps([labels, spec.get("nodeTaints")], sort_keys=True)
        name = hostname or f"inferred-{len(found)}"
        labels[HOSTNAME] = demand.get(HOSTNAME, name)
        found.setdefault(key, _node({"name": name, "labels": labels}, spec.get("nodeTaints", []), ample))

    for pool, demand in product(pools, _unique(map(job_demands, jobs))):
        add(pool, demand)
    # Kueue takes an assigned node for failed unless its name is its hostname.
    for pool, demand in _assigned(jobs):
        add(pool, demand, demand.get(HOSTNAME, ""))
    return list(found.values())


def _unique(demands: Iterable[list[dict[str, str]]]) -> list[dict[str, str]]:
    return [{}, *{json.dumps(demand, sort_keys=True): demand for each in demands for demand in each}.values()]


def _assigned(jobs: list[Job]) -> Iterable[tuple[str, dict[str, str]]]:
    """The flavor and the labels of each domain that the export has Pods on."""
    for job in jobs:
        demand = next(iter(job_demands(job)), {})
        for assignment in job.assignments:
            flavor = next(iter(assignment.get("flavors", {}).values()), "")
            yield from ((flavor, demand | dict(domain)) for domain in domains(assignment))


def _keys(value: Any) -> Iterable[str]:
    return value.keys() if isinstance(value, dict) else ()


def job_demands(job: Job) -> list[dict[str, str]]:
    """Each set of node labels that one of its Pods may ask for."""
    each = [
        *values_of(job.sources, "nodeSelector"),
        *(labels_matching(t[0]) for t in values_of(job.sources, "nodeSelectorTerms")),
    ]
    together = {key: value for labels in each for key, value in labels.items()}
    return [together | labels for labels in each]


def _copy(node: Obj, ample: dict[str, str]) -> Obj:
    metadata = {key: value for key, value in bare(node)["metadata"].items() if key != "annotations"}
    room = dig(node, "status.allocatable") or dig(node, "status.capacity") or ample
    copy = _node(metadata, dig(node, "spec.taints", []), {"pods": "110"} | room)
    copy["spec"]["unschedulable"] = bool(dig(node, "spec.unschedulable"))
    return copy


def _node(metadata: Obj, taints: list[Obj], room: dict[str, str]) -> Obj:
    metadata = metadata | {"labels": metadata.get("labels", {}) | {STAND_IN_NODE: "true"}}
    status = {"capacity": room, "allocatable": room}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": {"taints": taints}, "status": status}
