"""The outcome of each disturbance: what was seen after the upgrade, against the same without it."""

from collections.abc import Iterable

from ktconform.rehearsal.judge import contention, differences
from ktconform.rehearsal.judge.faults import Fault
from ktconform.rehearsal.judge.findings import Findings, Sighting
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import WORST_FIRST, Check, Outcome, Phase

_SOUND = {
    "replace-pod": "the Pod is replaced: {}",
    "free-quota": "it starts: {}",
    "resume": "it starts: {}",
    "evict": "its Pods stop",
    "re-admit": "it starts again: {}",
    "finish": "it completes, and holds no quota",
    "resubmit": "accepted: {}",
}


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=WORST_FIRST.index, default="not-rehearsed")


def checks(control: Findings, run: Findings) -> dict[Ref, list[Check]]:
    """Compares a run with the control. Nothing is blamed on an upgrade that would have happened anyway."""
    if not control.complete or run.phase is None:
        return {}
    return {
        ref: [_check(run.phase, sighting, control.sightings[ref]) for sighting in sightings]
        for ref, sightings in list(run.sightings.items())
        if sightings and ref not in control.unbuilt
    }


def _check(phase: Phase, sighting: Sighting, controls: list[Sighting]) -> Check:
    control = next((each for each in controls if each.disturbance == sighting.disturbance), None)
    anywhere = {fault.code for each in controls for fault in each.faults}
    here = {fault.code for fault in control.faults} if control else anywhere
    old = [fault for fault in sighting.faults if fault.code in (anywhere if fault.is_told_once else here)]
    new = [fault for fault in sighting.faults if fault not in old]
    outcome: Outcome
    if severe := [fault for fault in new if not fault.minor]:
        outcome, told = "broken", _texts(severe)
    else:
        changes, remarks = _changes(sighting, control)
        changes = _texts(new) + changes
        outcome = "already-broken" if old else "changed" if changes else "unaffected"
        told = [*_texts(old), *changes] or [_sound(sighting)]
        told += remarks
    without = _told(control) if control and outcome == "broken" else ""
    return Check(phase=phase, disturbance=sighting.disturbance, outcome=outcome, seen="; ".join(told), control=without)


def _changes(sighting: Sighting, control: Sighting | None) -> tuple[list[str], list[str]]:
    if control is None:
        return [], []
    changes: list[str] = []
    remarks: list[str] = []
    if sighting.disturbance == "left-alone":
        changes += [f"`{path}` is lost" for path in sighting.lost_fields if path not in control.lost_fields]
    codes = {fault.code for fault in sighting.faults}
    mended = [fault for fault in control.faults if fault.code not in codes and not fault.is_told_once]
    if mended:
        changes.append(f"without the upgrade {'; '.join(_texts(mended))}")
    elif sighting.stored and control.stored:
        meant, remarks = differences.of_stored(control.stored, sighting.stored, sighting.lost_fields)
        changes += meant
    elif sighting.view and control.view and not (sighting.disturbance == "evict" and sighting.view.is_serving):
        waits = contention.new_wait(control.view, sighting.view) if sighting.disturbance == "in-turn" else []
        changes += waits or differences.of_jobs(control.view, sighting.view)
    return changes, remarks


def _texts(faults: list[Fault]) -> list[str]:
    return [fault.text for fault in faults]


def _sound(sighting: Sighting) -> str:
    if sighting.view is None:
        return sighting.remark or "it is still there"
    where = f", in {sighting.whereabouts}" if sighting.whereabouts else ""
    if sighting.view.is_half and sighting.disturbance == "evict":
        return "it is suspended, and gives up its quota"
    return _SOUND.get(sighting.disturbance, "{}").format(f"{sighting.view}{where}")


def _told(sighting: Sighting) -> str:
    return _sound(sighting) if sighting.is_sound else "; ".join(_texts(sighting.faults))
