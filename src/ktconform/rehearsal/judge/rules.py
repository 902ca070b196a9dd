"""What a job is held to, from the user's flavors, quotas and configuration."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from ktconform.kube.objects import Obj, dig, name_of, quantity


@dataclass(frozen=True)
class Rules:
    """What the objects below a job do not tell."""

    node_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By flavor."""
    uncounted: tuple[str, ...] = ()
    """Prefixes of the resources that Kueue is told not to charge as they are."""
    ceilings: Mapping[tuple[str, str], Decimal] = field(default_factory=dict)
    """By ClusterQueue and resource, the most that production could ever give one pod set."""
    levels: Mapping[str, list[str]] = field(default_factory=dict)
    """By flavor, those of its topology."""
    device_resources: frozenset[str] = frozenset()
    """Those that Kueue is told to charge for claimed devices."""


def rules(setting: list[Obj], kueue_config: Obj) -> Rules:
    flavors = {name_of(obj): obj.get("spec", {}) for obj in setting if obj["kind"] == "ResourceFlavor"}
    topologies = {name_of(obj): dig(obj, "spec.levels", []) for obj in setting if obj["kind"] == "Topology"}
    labels = {name: spec.get("nodeLabels", {}) for name, spec in flavors.items()}
    levels = {
        name: [level["nodeLabel"] for level in topologies.get(spec.get("topologyName"), [])]
        for name, spec in flavors.items()
    }
    transformed = (str(dig(rule, "input")) for rule in dig(kueue_config, "resources.transformations", []))
    uncounted = (*dig(kueue_config, "resources.excludeResourcePrefixes", []), *transformed)
    devices = frozenset(str(dig(each, "name")) for each in dig(kueue_config, "resources.deviceClassMappings", []))
    ceilings = _ceilings([obj for obj in setting if obj["kind"] == "ClusterQueue"])
    return Rules(labels, uncounted, ceilings, levels, devices)


def _ceilings(queues: list[Obj]) -> dict[tuple[str, str], Decimal]:
    """The most that each queue can give. One that may borrow without limit has none, as lenders may be missing."""
    ceilings: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for queue in queues:
        borrows = dig(queue, "spec.cohortName") or dig(queue, "spec.cohort")
        flavors = [flavor for group in dig(queue, "spec.resourceGroups", []) for flavor in group.get("flavors", [])]
        for quota in (quota for flavor in flavors for quota in flavor.get("resources", [])):
            most = quantity(quota.get("nominalQuota", 0))
            if borrows:
                most += quantity(quota["borrowingLimit"]) if "borrowingLimit" in quota else Decimal("Infinity")
            key = (name_of(queue), quota["name"])
            ceilings[key] = max(ceilings[key], most)
    return dict(ceilings)
