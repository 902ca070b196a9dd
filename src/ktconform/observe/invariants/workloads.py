"""Invariants that are put to the test when a Workload changes."""

from ktconform.kube.objects import Obj, dig, is_deleting, is_true, uid_of
from ktconform.model.kinds import KINDS
from ktconform.observe.invariants import slices
from ktconform.observe.invariants.state import InvariantState
from ktconform.observe.snapshot import holds_quota


def gains_reservation(state: InvariantState) -> bool:
    path = "status.admission"
    return state.obj["kind"] == "Workload" and bool(dig(state.obj, path)) and not dig(state.before, path)


def one_for_the_top(state: InvariantState) -> str | None:
    owner = None if state.before else state.owner_of(state.obj)
    unit = owner and state.unit_of(owner)
    if not owner or not unit or is_deleting(unit) or uid_of(unit) not in state.snapshot.live:
        return None
    if uid_of(owner) != uid_of(unit) and KINDS[unit["kind"]].held_by != "Pod group":
        return f"a {owner['kind']} below a managed {unit['kind']} has a Workload of its own"
    below = state.admitted_with(unit, "Workload")
    count = len(slices.unreplaced([each for each in below if not (is_deleting(each) or is_true(each, "Finished"))]))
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
    if slices.has_only_shrunk(state.before, state.obj):
        del old["pod sets"]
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
        return "a finished Workload gained a reservation" if gains_reservation(state) else ""
    if dig(workload, "spec.active") is not False:
        return "" if is_true(workload, "Finished") else None
    is_settled = state.change.at > state.deactivated[uid_of(workload)] + state.given.settle
    return "an inactive Workload gained a reservation" if gains_reservation(state) and is_settled else ""
