"""Invariants about the nodes that Kueue assigns. Whatever the history leaves in doubt counts in Kueue's favour."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest

from ktconform.dialects import marks
from ktconform.dialects.topology import HOSTNAME, POD_SET, SLICE_OF, WORKLOAD, Domain, all_domains, domains
from ktconform.kube.objects import Obj, dig, is_deleting, labels_of, quantity, uid_of
from ktconform.observe.invariants.state import InvariantState
from ktconform.observe.snapshot import holds_quota, is_active

Amounts = dict[str, Decimal]


def _assignments(workload: Obj | None) -> list[Obj]:
    return list(dig(workload, "status.admission.podSetAssignments", []))


def booked_once(state: InvariantState) -> str | None:
    if state.obj["kind"] != "Workload" or state.is_ours or not _holds_nodes(state.obj):
        return None
    gained = all_domains(_assignments(state.obj)) - all_domains(_assignments(state.before))
    capacities = _capacities(state, {host for domain in gained if (host := dict(domain).get(HOSTNAME))})
    if not capacities:
        return None
    booked = _booked(state)
    for host, capacity in sorted(capacities.items()):
        for resource, amount in sorted(booked[host].items()):
            if amount > capacity.get(resource, amount):
                return f"node {host} is booked for {resource}={amount.normalize():f}, and has {capacity[resource]:f}"
    return ""


def _holds_nodes(workload: Obj) -> bool:
    return holds_quota(workload) and dig(workload, "spec.active") is not False and not is_deleting(workload)


def _capacities(state: InvariantState, hosts: set[str]) -> dict[str, Amounts]:
    """The most that each known host has had, as a node that shrinks evicts nobody. Nodes of one hostname add up."""
    found: dict[str, Amounts] = defaultdict(lambda: defaultdict(Decimal))
    for (kind, _), versions in state.settings.items() if hosts else ():
        if kind != "Node":
            continue
        rooms = [dig(each.obj, "status.allocatable", {}) for each in versions]
        for host in hosts.intersection(labels_of(each.obj).get(HOSTNAME) for each in versions):
            for resource in {name for room in rooms for name in room}:
                found[host][resource] += max(quantity(room.get(resource, 0)) for room in rooms)
    return found


def _booked(state: InvariantState) -> dict[str, Amounts]:
    """By hostname. The Workloads of one job may stand for the same Pods, as in a resize, so the largest counts."""
    by_job: dict[tuple[str, str, str], Decimal] = defaultdict(Decimal)
    for workload in filter(_holds_nodes, state.snapshot.of_kind("Workload")):
        first_slice = dig(workload, "metadata.annotations", {}).get(SLICE_OF)
        job = first_slice or uid_of(state.snapshot.lineage(workload)[-1])
        for (host, resource), amount in _bookings(workload).items():
            by_job[job, host, resource] = max(by_job[job, host, resource], amount)
    total: dict[str, Amounts] = defaultdict(lambda: defaultdict(Decimal))
    for (_, host, resource), amount in by_job.items():
        total[host][resource] += amount
    return total


def _bookings(workload: Obj) -> dict[tuple[str, str], Decimal]:
    """By hostname and resource. The Pods that a pod set has given back may have been on any of its nodes."""
    found: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    failed = {node["name"] for node in dig(workload, "status.unhealthyNodes", [])}
    for assignment in _assignments(workload):
        given_back = dig(workload, f"status.reclaimablePods[name={assignment['name']}].count", 0)
        for domain, pods in domains(assignment).items():
            if (host := dict(domain).get(HOSTNAME)) and host not in failed:
                for resource, amount in _per_pod(workload, assignment):
                    found[host, resource] += amount * max(pods - given_back, 0)
    return found


def _per_pod(workload: Obj, assignment: Obj) -> Iterator[tuple[str, Decimal]]:
    """What each Pod both asks for and is charged for. Kueue may be told to ignore a resource, or to convert it."""
    pod_set = dig(workload, f"spec.podSets[name={assignment['name']}]", {})
    containers = dig(pod_set, "template.spec.containers", [])
    asks = [dig(each, "resources.limits", {}) | dig(each, "resources.requests", {}) for each in containers]
    count = assignment.get("count") or pod_set.get("count") or 1
    yield "pods", Decimal(1)
    for resource, charge in assignment.get("resourceUsage", {}).items():
        yield resource, min(quantity(charge) / count, sum((quantity(ask.get(resource, 0)) for ask in asks), Decimal()))


def where_assigned(state: InvariantState) -> str | None:
    pod = state.obj
    if pod["kind"] != "Pod" or state.is_ours or not _awaits_place(state.before) or _awaits_place(pod):
        return None
    # The Pods of a job that is resized name its first Workload, whichever holds their place.
    if not is_active(pod) or SLICE_OF in dig(pod, "metadata.annotations", {}):
        return None
    if not (places := _places(state, pod)):
        return None
    domain = next((each for each in places if _selects(pod, each)), None)
    if domain is None:
        selector = dig(pod, "spec.nodeSelector", {})
        chosen = ", ".join(f"{level}={selector.get(level, '(any)')}" for level, _ in next(iter(places)))
        return f"a Pod is released to {chosen}, which is not assigned to its pod set"
    count = sum(_selects(each, domain) for each in _fellows(state, pod))
    where = "/".join(value for _, value in domain)
    return f"{count} Pods are released to {where}, which is assigned {places[domain]}" if count > places[domain] else ""


def _awaits_place(pod: Obj | None) -> bool:
    return dig(pod, f"spec.schedulingGates[name={marks.TOPOLOGY_GATE}]") is not None


def _pod_set(pod: Obj) -> tuple[str, str]:
    """The names of its Workload and of its pod set there."""
    return dig(pod, "metadata.annotations", {}).get(WORKLOAD, ""), labels_of(pod).get(POD_SET, "")


def _places(state: InvariantState, pod: Obj) -> Counter[Domain]:
    """The most Pods for each domain, in any version of the Workload on which Kueue may still be acting."""
    workload, pod_set = _pod_set(pod)
    versions = state.workloads.get((pod["metadata"].get("namespace", ""), workload), [])
    places: Counter[Domain] = Counter()
    for version, successor in zip_longest(versions, versions[1:]):
        if successor is None or successor.at >= state.change.at - state.given.grace:
            places |= all_domains(each for each in _assignments(version.obj) if each["name"] == pod_set)
    return places


def _selects(pod: Obj, domain: Domain) -> bool:
    selector = dig(pod, "spec.nodeSelector", {})
    return all(selector.get(level) == value for level, value in domain)


def _fellows(state: InvariantState, pod: Obj) -> Iterator[Obj]:
    """The active Pods of its pod set, but for any whose owner is gone or going."""
    snapshot = state.snapshot
    for each in snapshot.below(uid_of(snapshot.lineage(pod)[-1]), "Pod"):
        if is_active(each) and _pod_set(each) == _pod_set(pod):
            line = snapshot.lineage(each)
            if all(uid_of(owner) in snapshot.live and not is_deleting(owner) for owner in line):
                yield each
