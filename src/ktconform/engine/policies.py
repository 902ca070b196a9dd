"""Coping with what a platform asks of every Pod, and adds to it: limits, quotas, sidecars, tolerations and the like.

What it asks for is added to the objects that we send, and what it adds is hidden in those that we read. So a scenario
says the same on every cluster.
"""

import copy
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ktconform.errors import Outage
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, dig, quantity
from ktconform.model.blueprints import MAIN, NOBODYS_SCHEDULER, blueprint, pod_specs
from ktconform.model.controllers import CONTROLLER_TABLE

_MODEST = {side: {"cpu": "100m", "memory": "64Mi"} for side in ("requests", "limits")}
_AMPLE = "1Pi"
_LISTS = ("containers", "initContainers", "volumes", "tolerations", "env", "volumeMounts")
_MAPPINGS = ("nodeSelector", "labels", "annotations")


@dataclass(frozen=True)
class Policies:
    resources: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The `requests` and `limits` that a container gets by default, or must state."""
    added: Mapping[str, Any] = field(default_factory=dict)
    """By field, the items or keys that are put into every Pod."""
    ceilings: Mapping[str, str] = field(default_factory=dict)
    """The default limits of resources that a scenario states itself. A larger request needs a limit of its own."""

    @classmethod
    def probe(cls, try_out: Callable[[Obj], Obj]) -> "Policies":
        """Finds them by dry runs. Raises Outage if the cluster takes none of our Pods."""
        bare = {"schedulerName": NOBODYS_SCHEDULER, "container": {"resources": {}}}
        try:
            try:
                pod = try_out(blueprint("Pod", "probe", bare))
            except Refused:
                pod = try_out(blueprint("Pod", "probe", bare | {"container": {"resources": _MODEST}}))
            policies = cls(dig(pod, f"spec.containers[name={MAIN}].resources", {}), _additions(pod))
            try_out(policies.fit(blueprint("Pod", "probe", {"schedulerName": NOBODYS_SCHEDULER})))
        except Refused as refusal:
            label = "--namespace-label pod-security.kubernetes.io/enforce=baseline"
            advice = (
                f"add {label}" if "PodSecurity" in refusal.message else "--namespace-label may exempt our namespaces"
            )
            raise Outage("cluster", f"it refuses the suite's Pods: {refusal.message}; {advice}") from refusal
        return policies

    @property
    def padded(self) -> set[str]:
        """The resources that every container has here, beyond the CPU that scenarios count in."""
        return {name for amounts in self.resources.values() for name in amounts} - {"cpu"}

    def apart_from(self, names: Collection[str]) -> "Policies":
        """The policies without these resources, for a scenario that speaks of them itself."""
        kept = {side: {name: amount for name, amount in amounts.items() if name == "cpu" or name not in names}
                for side, amounts in self.resources.items()}  # fmt: skip
        limits = self.resources.get("limits", {})
        return replace(self, resources=kept, ceilings={name: limits[name] for name in limits.keys() & names})

    def fit(self, obj: Obj) -> Obj:
        """The object with the resources that the platform wants stated, and quota for them in a ClusterQueue."""
        if not self.resources:
            return obj
        obj = copy.deepcopy(obj)
        for resources in _stated_resources(obj):
            self._fit(resources)
        for group in dig(obj, "spec.resourceGroups", [])[:1]:
            covered = {name for each in obj["spec"]["resourceGroups"] for name in each["coveredResources"]}
            group["coveredResources"] += sorted(self.padded - covered)
            for flavor in group["flavors"]:
                lacking = set(group["coveredResources"]) & self.padded - {each["name"] for each in flavor["resources"]}
                flavor["resources"] += [{"name": name, "nominalQuota": _AMPLE} for name in sorted(lacking)]
        return obj

    def _fit(self, resources: Obj) -> None:
        # A container that asks for no CPU must not be given the default.
        defaults = {**self.resources.get("requests", {}), "cpu": dig(resources, "limits.cpu", "0")}
        requests = resources["requests"] = defaults | resources.get("requests", {})
        for name, default in self.resources.get("limits", {}).items():
            limits = resources.setdefault("limits", {})
            limits[name] = max(limits.get(name, default), requests.get(name, 0), key=quantity)
        for name, default in self.ceilings.items():
            if quantity(requests.get(name, 0)) > quantity(default):
                resources.setdefault("limits", {}).setdefault(name, requests[name])

    def hide(self, obj: Obj) -> Obj:
        """The object without what `fit` or the platform has added."""
        if not (self.resources or self.added):
            return obj
        obj = copy.deepcopy(obj)
        for mapping in _mappings(obj):
            for key, added in self.added.items():
                if isinstance(mapping.get(key), list):
                    mapping[key] = [item for item in mapping[key] if _identity(item) not in added]
                elif isinstance(mapping.get(key), dict):
                    mapping[key] = {name: value for name, value in mapping[key].items() if name not in added}
            for key in ("requests", "limits", "resourceUsage", "flavors"):
                for name in self.padded | ({"cpu"} if key == "limits" and self.resources.get(key) else set()):
                    if isinstance(mapping.get(key), dict):
                        mapping[key].pop(name, None)
        return obj

    def sway(self, workload: Obj) -> str:
        """What the platform has put into a Workload that changes whether it fits; usually empty."""
        for spec in pod_specs(workload):
            for each in (*spec["containers"], *spec.get("initContainers", [])):
                is_added = any(each["name"] in self.added.get(key, ()) for key in ("containers", "initContainers"))
                if is_added and dig(each, "resources.requests"):
                    return f'it adds the container "{each["name"]}" to every Pod, and Kueue charges for that'
            if any(_identity(each) in self.added.get("tolerations", ()) and not each.get("key")
                   for each in spec.get("tolerations", [])):  # fmt: skip
                return "it gives every Pod a toleration of all taints"
        return ""


def _mappings(node: Any) -> Iterator[Obj]:
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _mappings(child)


def _stated_resources(obj: Obj) -> Iterator[Obj]:
    """The `resources` of each container. A TrainJob has only those that it changes."""
    if obj["kind"] == "TrainJob":
        found = (each.get("resourcesPerNode") or each.get("resources") for each in _mappings(obj.get("spec")))
        yield from list(filter(None, found))
    else:
        for spec in pod_specs(obj):
            for container in (*spec["containers"], *spec.get("initContainers", [])):
                yield container.setdefault("resources", {})


def _identity(item: Any) -> Any:
    return item.get("name", item) if isinstance(item, dict) else item


def _additions(pod: Obj) -> dict[str, Any]:
    """What a Pod has that its blueprint has not, apart from what the controllers under test put there."""
    holders = (pod["metadata"], pod["spec"], dig(pod, f"spec.containers[name={MAIN}]"))
    found = {key: holder[key] for holder in holders for key in (*_LISTS, *_MAPPINGS) if key in holder}
    groups = tuple(f"{each.group}/" for each in CONTROLLER_TABLE.values())
    kept = {key: [each for each in map(_identity, items) if each != MAIN and not str(each).startswith(groups)]
            for key, items in found.items()}  # fmt: skip
    return {key: items for key, items in kept.items() if items}
