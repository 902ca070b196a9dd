"""Invariants about how much may be reserved."""

from collections.abc import Iterator
from decimal import Decimal

from ktconform.kube.objects import Obj, dig, is_deleting, quantity
from ktconform.observe.invariants import slices
from ktconform.observe.invariants.state import InvariantState
from ktconform.observe.invariants.workloads import gains_reservation
from ktconform.observe.snapshot import holds_quota

Share = tuple[str, str]
"""A flavor and a resource."""


def within_quota(state: InvariantState) -> str | None:
    queue = dig(state.obj, "status.admission.clusterQueue") if gains_reservation(state) else ""
    if ("ClusterQueue", queue) not in state.settings:
        return None
    queues, cohorts = _versions(state, "ClusterQueue"), _versions(state, "Cohort")
    tree = _tree(_parents(queues[queue]), cohorts)
    members = {name for name, versions in queues.items() if name == queue or tree & _parents(versions)}
    lenders = [*(queues[name] for name in members), *(cohorts[name] for name in tree & cohorts.keys())]
    holders = slices.unreplaced([each for each in state.snapshot.of_kind("Workload") if _counts(each)])
    for share in dict(_usage(state.obj)):
        pool = sum(_most(versions, share, "nominalQuota") or 0 for versions in lenders)
        limits = [(members, Decimal(pool))]
        if (borrowing := _most(queues[queue], share, "borrowingLimit")) is not None:
            limits.append(({queue}, borrowing + (_most(queues[queue], share, "nominalQuota") or 0)))
        for names, limit in limits:
            inside = (each for each in holders if each["status"]["admission"]["clusterQueue"] in names)
            used = sum(amount for each in inside for key, amount in _usage(each) if key == share)
            if used > limit:
                return f"{share[1]}={Decimal(used):f} is reserved, against a quota of {limit:f}"
    return ""


def _versions(state: InvariantState, kind: str) -> dict[str, list[Obj]]:
    return {name: [each.obj for each in changes] for (its, name), changes in state.settings.items() if its == kind}


def _parents(versions: list[Obj]) -> set[str]:
    """The cohorts that a ClusterQueue or a Cohort has ever been directly in."""
    paths = ("spec.cohortName", "spec.cohort", "spec.parentName", "spec.parent")
    return {name for each in versions for path in paths if (name := dig(each, path))}


def _tree(names: set[str], cohorts: dict[str, list[Obj]]) -> set[str]:
    """These cohorts, and all that share a root with them."""
    links = ({name, *_parents(versions)} for name, versions in cohorts.items())
    wider = names.union(*(link for link in links if link & names))
    return names if wider == names else _tree(wider, cohorts)


def _counts(workload: Obj) -> bool:
    return holds_quota(workload) and dig(workload, "spec.active") is not False and not is_deleting(workload)


def _most(versions: list[Obj], share: Share, field: str) -> Decimal | None:
    """The highest value that a ClusterQueue has had, as lowering a quota evicts nobody. None if one was unset."""
    found = [
        dig(group, f"flavors[name={share[0]}].resources[name={share[1]}]")
        for queue in versions
        for group in dig(queue, "spec.resourceGroups", [])
    ]
    values = [each.get(field) for each in found if each]
    return None if not values or None in values else max(map(quantity, values))


def _usage(workload: Obj) -> Iterator[tuple[Share, Decimal]]:
    for assignment in workload["status"]["admission"]["podSetAssignments"]:
        name = assignment["name"]
        held, count = slices.pods_held(workload, assignment)
        left = held - dig(workload, f"status.reclaimablePods[name={name}].count", 0)
        for resource, flavor in assignment.get("flavors", {}).items():
            yield (flavor, resource), quantity(assignment.get("resourceUsage", {}).get(resource, 0)) * left / count
