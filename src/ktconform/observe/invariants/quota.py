"""Invariants about how much may be reserved."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import ROUND_CEILING, Decimal
from itertools import product

from ktconform.kube.history import Change
from ktconform.kube.objects import Obj, dig, is_deleting, is_true, quantity
from ktconform.observe.invariants import slices
from ktconform.observe.invariants.cohorts import CohortTree, Name, Terms
from ktconform.observe.invariants.state import InvariantState
from ktconform.observe.invariants.workloads import gains_reservation
from ktconform.observe.snapshot import holds_quota

Share = tuple[str, str]
"""A flavor and a resource."""
_MOST_MIXES = 1024
"""A tree whose past settings can be mixed in more ways than this is not judged."""


def within_quota(state: InvariantState) -> str | None:
    queue = dig(state.obj, "status.admission.clusterQueue") if gains_reservation(state) else ""
    if ("ClusterQueue", queue) not in state.settings:
        return None
    queues, cohorts = _versions(state, "ClusterQueue"), _versions(state, "Cohort")
    tree = _tree(state, queue)
    members = {name for name, versions in queues.items() if name == queue or tree & _parents(versions)}
    lenders = [*(queues[name] for name in members), *(cohorts[name] for name in tree & cohorts.keys())]
    holders = _holders(state)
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


def within_limits(state: InvariantState) -> str | None:
    """Kueue may not have seen an edit yet, so a reservation is in order if any mix of past settings has room for it."""
    queue = dig(state.obj, "status.admission.clusterQueue") if gains_reservation(state) else ""
    if ("ClusterQueue", queue) not in state.settings or state.is_ours:
        return None
    tree = _tree(state, queue)
    members = {
        name: changes
        for name, changes in state.settings.items()
        if tree & _parents([each.obj for each in changes]) or (name[0] == "Cohort" and name[1] in tree)
    }
    result = None
    for share in (share for share, amount in dict(_usage(state.obj)).items() if amount):
        pasts = _pasts(members, share, lends_all=not state.given.lending_limits)
        if not _has_limits(pasts) or math.prod(map(len, pasts.values())) > _MOST_MIXES:
            continue
        reserved = _reserved(state, share)
        trees = (CohortTree(dict(zip(pasts, mix, strict=True)), reserved) for mix in product(*pasts.values()))
        overdrafts = (each.overdraft(("ClusterQueue", queue)) for each in trees)
        if (by_newest := next(overdrafts)) and all(overdrafts):
            return f"{share[1]}={by_newest}"
        result = ""
    return result


def _pasts(members: Mapping[Name, list[Change]], share: Share, *, lends_all: bool) -> dict[Name, list[Terms]]:
    """The terms that each member has had, the newest first."""
    pasts = {
        name: list(dict.fromkeys(_terms(each, share, lends_all=lends_all) for each in reversed(changes)))
        for name, changes in members.items()
    }
    if all(len(each) == 1 for each in pasts.values()):
        return pasts
    # An edit can leave a tree overdrawn, and then a Cohort that Kueue has not yet joined to it has more room.
    return {
        name: list(dict.fromkeys([*each, Terms()])) if name[0] == "Cohort" else each for name, each in pasts.items()
    }


def _terms(change: Change, share: Share, *, lends_all: bool) -> Terms:
    if change.deleted:
        return Terms()
    versions = [change.obj]
    return Terms(
        parent=min(_parents(versions), default=""),
        quota=_most(versions, share, "nominalQuota") or Decimal(0),
        borrowing_limit=_most(versions, share, "borrowingLimit"),
        lending_limit=None if lends_all else _most(versions, share, "lendingLimit"),
    )


def _has_limits(pasts: Mapping[Name, list[Terms]]) -> bool:
    """Whether there is any that `within_quota` does not know."""
    return any(
        each.lending_limit is not None or (kind == "Cohort" and each.borrowing_limit is not None)
        for (kind, _), past in pasts.items()
        for each in past
    )


def _reserved(state: InvariantState, share: Share) -> dict[Name, Decimal]:
    """By ClusterQueue. In the round in which Kueue evicts a Workload, it may already hand its quota on."""
    reserved: dict[Name, Decimal] = defaultdict(Decimal)
    for each in _holders(state):
        if not is_true(each, "Evicted"):
            name = ("ClusterQueue", each["status"]["admission"]["clusterQueue"])
            reserved[name] += sum(amount for key, amount in _usage(each) if key == share)
    return reserved


def _versions(state: InvariantState, kind: str) -> dict[str, list[Obj]]:
    return {name: [each.obj for each in changes] for (its, name), changes in state.settings.items() if its == kind}


def _parents(versions: list[Obj]) -> set[str]:
    """The cohorts that a ClusterQueue or a Cohort has ever been directly in."""
    paths = ("spec.cohortName", "spec.cohort", "spec.parentName", "spec.parent")
    return {name for each in versions for path in paths if (name := dig(each, path))}


def _tree(state: InvariantState, queue: str) -> set[str]:
    """The queue's cohorts, and all that have been tied to them by a parent, or by a queue that took its loans along."""
    queues = _versions(state, "ClusterQueue")
    links = [{name, *_parents(versions)} for name, versions in _versions(state, "Cohort").items()]
    links += map(_parents, queues.values())
    names = _parents(queues[queue])
    while (wider := names.union(*(link for link in links if link & names))) != names:
        names = wider
    return names


def _holders(state: InvariantState) -> list[Obj]:
    return slices.unreplaced([each for each in state.snapshot.of_kind("Workload") if _counts(each)])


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
    return None if not values or None in values else _rounded(max(map(quantity, values)), share[1])


def _rounded(amount: Decimal, resource: str) -> Decimal:
    """As Kueue counts it: up to thousandths of a CPU, and to whole units of anything else."""
    unit = Decimal("0.001") if resource == "cpu" else Decimal(1)
    steps = (amount / unit).to_integral_value(ROUND_CEILING)
    return amount if steps * unit == amount else steps * unit


def _usage(workload: Obj) -> Iterator[tuple[Share, Decimal]]:
    for assignment in workload["status"]["admission"]["podSetAssignments"]:
        name = assignment["name"]
        held, count = slices.pods_held(workload, assignment)
        left = held - dig(workload, f"status.reclaimablePods[name={name}].count", 0)
        for resource, flavor in assignment.get("flavors", {}).items():
            yield (flavor, resource), quantity(assignment.get("resourceUsage", {}).get(resource, 0)) * left / count
