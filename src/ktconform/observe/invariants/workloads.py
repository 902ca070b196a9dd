"""Invariants that are put to the test when a Workload changes."""

from collections.abc import Iterator
from decimal import Decimal

from ktconform.kube.objects import Obj, dig, is_deleting, is_true, quantity, uid_of
from ktconform.model.kinds import KINDS
from ktconform.observe.invariants.state import InvariantState
from ktconform.observe.snapshot import holds_quota

Share = tuple[str, str]
"""A flavor and a resource."""


def _gains_reservation(state: InvariantState) -> bool:
    path = "status.admission"
    return state.obj["kind"] == "Workload" and bool(dig(state.obj, path)) and not dig(state.before, path)


def one_for_the_top(state: InvariantState) -> str | None:
    owner = None if state.before else state.owner_of(state.obj)
    unit = owner and state.unit_of(owner)
    if not owner or not unit or is_deleting(unit) or uid_of(unit) not in state.snapshot.live:
        return None
    if uid_of(owner) != uid_of(unit) and KINDS[unit["kind"]].held_by != "Pod group":
        return f"a {owner['kind']} below a managed {unit['kind']} has a Workload of its own"
    below = state.snapshot.below(uid_of(unit), "Workload")
    count = sum(not (is_deleting(each) or is_true(each, "Finished")) for each in below)
    return f"a {unit['kind']} has {count} unfinished Workloads" if count > 1 else ""


def admitted_in_full(state: InvariantState) -> str | None:
    workload = state.obj
    if workload["kind"] != "Workload" or not is_true(workload, "Admitted") or is_true(workload, "Finished"):
        return None
    if not (is_true(workload, "QuotaReserved") and dig(workload, "status.admission")):
        return "a Workload is admitted with no quota reserved"
    if state.before and is_true(state.before, "Admitted"):
        return ""
    states = {each["state"] for each in dig(workload, "status.admissionChecks", [])} - {"Ready"}
    return f"a Workload was admitted while a check was {min(states)}" if states else ""


def reservation_is_fixed(state: InvariantState) -> str | None:
    if state.obj["kind"] != "Workload" or not (state.before and holds_quota(state.before)):
        return None
    if not holds_quota(state.obj) or state.is_ours:
        return None
    old, new = _fixed_parts(state.before), _fixed_parts(state.obj)
    changed = [part for part in old if old[part] != new[part]]
    return f"the {changed[0]} of a Workload changed while it held quota" if changed else ""


def _fixed_parts(workload: Obj) -> dict[str, object]:
    admission = workload["status"]["admission"]
    assignments = [
        {key: value for key, value in each.items() if "opology" not in key} for each in admission["podSetAssignments"]
    ]
    return {
        "pod sets": workload["spec"]["podSets"],
        "queue": workload["spec"].get("queueName"),
        "admission": (admission["clusterQueue"], assignments),
    }


def stays_out(state: InvariantState) -> str | None:
    workload, before = state.obj, state.before
    if workload["kind"] != "Workload" or not before:
        return None
    if is_true(before, "Finished"):
        if not is_true(workload, "Finished"):
            return "a finished Workload became unfinished"
        return "a finished Workload gained a reservation" if _gains_reservation(state) else ""
    if dig(workload, "spec.active") is not False:
        return "" if is_true(workload, "Finished") else None
    is_settled = state.change.at > state.deactivated[uid_of(workload)] + state.given.settle
    return "an inactive Workload gained a reservation" if _gains_reservation(state) and is_settled else ""


def within_quota(state: InvariantState) -> str | None:
    queue = dig(state.obj, "status.admission.clusterQueue") if _gains_reservation(state) else ""
    if ("ClusterQueue", queue) not in state.settings:
        return None
    queues, cohorts = _versions(state, "ClusterQueue"), _versions(state, "Cohort")
    tree = _tree(_parents(queues[queue]), cohorts)
    members = {name for name, versions in queues.items() if name == queue or tree & _parents(versions)}
    lenders = [*(queues[name] for name in members), *(cohorts[name] for name in tree & cohorts.keys())]
    holders = [each for each in state.snapshot.of_kind("Workload") if _counts(each)]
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
        count = assignment.get("count") or dig(workload, f"spec.podSets[name={name}].count") or 1
        left = count - dig(workload, f"status.reclaimablePods[name={name}].count", 0)
        for resource, flavor in assignment.get("flavors", {}).items():
            yield (flavor, resource), quantity(assignment.get("resourceUsage", {}).get(resource, 0)) * left / count
