"""The simulated nodes: copies of the user's, or else what the flavors and the jobs call for."""

import json
from collections.abc import Iterable
from typing import Any

from ktconform.kube.objects import Obj, dig, name_of
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.undo import bare
from ktconform.rehearsal.trees import values_of

HOSTNAME = "kubernetes.io/hostname"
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


def nodes(inventory: Inventory, jobs: list[Job], flavors: list[Obj]) -> list[Obj]:
    runtimes = inventory.of_kind("ClusterTrainingRuntime", "TrainingRuntime")
    asked = [job.manifest for job in jobs] + runtimes + inventory.of_kind("LimitRange")
    names = {name for key in ("requests", "limits") for each in values_of(asked, key) for name in _keys(each)}
    ample = {name: str(plenty(name)) for name in sorted(names | {"cpu", "memory", "pods", "ephemeral-storage"})}
    if given := inventory.of_kind("Node"):
        inventory.notes.add("substituted", "nodes, by simulated ones with the same labels, taints and capacity")
        return [_copy(node, ample) for node in given]
    inventory.notes.add("substituted", "nodes, as the input has none: large ones that suit each flavor and each job")
    topologies = {name_of(each): dig(each, "spec.levels", []) for each in inventory.of_kind("Topology")}
    demands = [{}, *(demand for job in jobs for demand in _demands(job, inventory))]
    found: dict[str, Obj] = {}
    pools: list[Obj] = [{}, *(flavor.get("spec", {}) for flavor in flavors)]
    for spec in pools:
        levels = {level.get("nodeLabel"): "inferred" for level in topologies.get(spec.get("topologyName", ""), [])}
        for demand in demands:
            labels = _USUAL_LABELS | levels | demand | spec.get("nodeLabels", {})
            key = json.dumps([labels, spec.get("nodeTaints")], sort_keys=True)
            name = f"inferred-{len(found)}"
            if HOSTNAME not in demand:
                labels[HOSTNAME] = name
            found.setdefault(key, _node({"name": name, "labels": labels}, spec.get("nodeTaints", []), ample))
    return list(found.values())


def _keys(value: Any) -> Iterable[str]:
    return value.keys() if isinstance(value, dict) else ()


def _demands(job: Job, inventory: Inventory) -> list[dict[str, str]]:
    """Each set of node labels that one of its Pods may ask for."""
    sources = [inventory.objects[job.runtime] if job.runtime else {}, job.manifest]
    each = [
        *values_of(sources, "nodeSelector"),
        *(labels_matching(t[0]) for t in values_of(sources, "nodeSelectorTerms")),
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
    status = {"capacity": room, "allocatable": room}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": {"taints": taints}, "status": status}
