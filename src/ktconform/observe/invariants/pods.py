"""Invariants that are put to the test when a Pod is let run."""

from collections import defaultdict
from decimal import Decimal

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, controller_of, dig, is_deleting, labels_of, quantity, uid_of
from ktconform.model.kinds import KINDS
from ktconform.observe.invariants import slices
from ktconform.observe.invariants.state import InvariantState
from ktconform.observe.snapshot import is_active, is_gated


def _starting_unit(state: InvariantState) -> Obj | None:
    """The unit of the Pod that this change created ungated, or ungated."""
    pod = state.obj
    if pod["kind"] != "Pod" or not is_active(pod) or (state.before and not is_gated(state.before)):
        return None
    unit = state.unit_of(pod)
    if unit is None or KINDS[unit["kind"]].held_by == "third party":
        return None
    # Nobody admits what is being deleted.
    return None if is_deleting(unit) or uid_of(unit) not in state.snapshot.live else unit


def _belongs_to(state: InvariantState, pod: Obj, workload: Obj) -> bool:
    """Whether a Pod counts against it. Not if an owner is deleted, or its Job ran before this reservation."""
    if any(is_deleting(each) or uid_of(each) not in state.snapshot.live for each in state.snapshot.lineage(pod)):
        return False
    owner = controller_of(pod)
    if not owner or owner["kind"] != "Job" or slices.is_elastic(workload):
        return True
    return state.started.get(owner["uid"], 0) > state.reserved.get(uid_of(workload), 0)


def starts_admitted(state: InvariantState) -> str | None:
    if not (unit := _starting_unit(state)):
        return None
    return "" if state.may_run(unit) else f"a Pod started while its {unit['kind']} had no admitted Workload"


def within_reservation(state: InvariantState) -> str | None:
    unit = _starting_unit(state)
    workload = unit and state.admission_of(unit)
    if not unit or not workload:
        return None
    # Kueue stops a resized job after the fact, but the new Pods of an elastic one wait behind a gate.
    if state.resized.get(uid_of(unit), 0) > state.reserved[uid_of(workload)] and not slices.is_elastic(workload):
        return None
    pods = [unit] if unit["kind"] == "Pod" else state.admitted_with(unit, "Pod")
    requested: dict[str, Decimal] = defaultdict(Decimal)
    for pod in pods:
        for container in pod["spec"]["containers"] if is_active(pod) and _belongs_to(state, pod, workload) else ():
            for resource, amount in dig(container, "resources.requests", {}).items():
                requested[resource] += quantity(amount)
    for resource, amount in requested.items():
        reserved = _reserved(workload, resource)
        if amount > reserved and not resource.startswith(state.given.uncharged):
            return f"its Pods request {resource}={amount:f}, and its Workload reserves {reserved:f}"
    return ""


def _reserved(workload: Obj, resource: str) -> Decimal:
    total = Decimal(0)
    for assignment in dig(workload, "status.admission.podSetAssignments", []):
        held, count = slices.pods_held(workload, assignment)
        total += quantity(assignment.get("resourceUsage", {}).get(resource, 0)) * held / count
    return total


def on_their_flavors(state: InvariantState) -> str | None:
    unit = _starting_unit(state)
    workload = unit and state.admission_of(unit)
    if not workload or not _belongs_to(state, state.obj, workload):
        return None
    flavors = state.flavors_of(workload, labels_of(state.obj).get(marks.REPLICATED_JOB, ""))
    wanted = [pair for flavor in flavors for pair in dig(flavor, "spec.nodeLabels", {}).items()]
    selector = dig(state.obj, "spec.nodeSelector", {})
    for key, value in wanted:
        if selector.get(key) != value:
            found = f"{key}={selector[key]}" if key in selector else f"nothing for {key}"
            return f"a Pod selects {found}, and is charged to a flavor with {key}={value}"
    return "" if wanted else None
