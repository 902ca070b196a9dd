"""Invariants that are put to the test when a Pod is let run."""

from collections import defaultdict
from decimal import Decimal

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, controller_of, dig, is_deleting, labels_of, quantity, uid_of
from ktconform.scenario.invariants.ledger import Ledger
from ktconform.scenario.scene import is_active, is_gated


def _starting_unit(ledger: Ledger) -> Obj | None:
    """The unit of the Pod that this change created ungated, or ungated."""
    pod = ledger.obj
    if pod["kind"] != "Pod" or not is_active(pod) or (ledger.before and not is_gated(ledger.before)):
        return None
    unit = ledger.unit_of(pod)
    # Some other controller admits a Wrapper, and nobody admits what is being deleted.
    if unit is None or unit["kind"] == "Wrapper" or is_deleting(unit) or uid_of(unit) not in ledger.scene.live:
        return None
    return unit


def _belongs_to(ledger: Ledger, pod: Obj, workload: Obj) -> bool:
    """False for a Pod on its way out: an owner is deleted, or its Job has run since before this reservation."""
    if any(is_deleting(each) or uid_of(each) not in ledger.scene.live for each in ledger.scene.lineage(pod)):
        return False
    owner = controller_of(pod)
    if not owner or owner["kind"] != "Job":
        return True
    return ledger.started.get(owner["uid"], 0) > ledger.reserved.get(uid_of(workload), 0)


def starts_admitted(ledger: Ledger) -> str | None:
    if not (unit := _starting_unit(ledger)):
        return None
    return "" if ledger.may_run(unit) else f"a Pod started while its {unit['kind']} had no admitted Workload"


def within_reservation(ledger: Ledger) -> str | None:
    unit = _starting_unit(ledger)
    workload = unit and ledger.admission_of(unit)
    if not unit or not workload or ledger.resized.get(uid_of(unit), 0) > ledger.reserved[uid_of(workload)]:
        return None
    pods = [unit] if unit["kind"] == "Pod" else ledger.scene.below(uid_of(unit), "Pod")
    requested: dict[str, Decimal] = defaultdict(Decimal)
    for pod in pods:
        for container in pod["spec"]["containers"] if is_active(pod) and _belongs_to(ledger, pod, workload) else ():
            for resource, amount in dig(container, "resources.requests", {}).items():
                requested[resource] += quantity(amount)
    assignments = dig(workload, "status.admission.podSetAssignments", [])
    for resource, amount in requested.items():
        reserved = sum(quantity(each.get("resourceUsage", {}).get(resource, 0)) for each in assignments)
        if amount > reserved and not resource.startswith(ledger.given.uncharged):
            return f"its Pods request {resource}={amount:f}, and its Workload reserves {Decimal(reserved):f}"
    return ""


def on_their_flavors(ledger: Ledger) -> str | None:
    unit = _starting_unit(ledger)
    workload = unit and ledger.admission_of(unit)
    if not workload or not _belongs_to(ledger, ledger.obj, workload):
        return None
    flavors = ledger.flavors_of(workload, labels_of(ledger.obj).get(marks.REPLICATED_JOB, ""))
    wanted = [pair for flavor in flavors for pair in dig(flavor, "spec.nodeLabels", {}).items()]
    selector = dig(ledger.obj, "spec.nodeSelector", {})
    for key, value in wanted:
        if selector.get(key) != value:
            found = f"{key}={selector[key]}" if key in selector else f"nothing for {key}"
            return f"a Pod selects {found}, and is charged to a flavor with {key}={value}"
    return "" if wanted else None
