"""What is wrong with a job once the cluster has come to rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, condition, dig, is_true, labels_of, quantity
from ktconform.rehearsal.judge.contention import never_fits
from ktconform.rehearsal.judge.placement import lack_of_room, misplacement
from ktconform.rehearsal.judge.rules import Rules
from ktconform.rehearsal.judge.views import JobView, amount, assignments_of, why_unscheduled
from ktconform.rehearsal.model import Disturbance
from ktconform.rehearsal.wording import NEVER_FITS
from ktconform.report.words import count

STALLS, TOO_LARGE, UNDERCHARGED = "stalls", "too-large", "undercharged"
PANIC, UNSERVED = "panic", "unserved"


@dataclass(frozen=True)
class Fault:
    code: str
    """Equal in two runs that show the same fault."""
    text: str
    minor: bool = False
    """The job works in spite of it."""

    @property
    def is_told_once(self) -> bool:
        """Whether it is reported only the first time, which may be at another disturbance in another run."""
        return self.code.startswith(("INV", PANIC))


def faults(disturbance: Disturbance, before: JobView, view: JobView, queued: bool, rules: Rules) -> list[Fault]:
    """What is wrong with a job after a disturbance. `queued` says that Kueue manages it."""
    if view.gone:
        return [] if before.has_ended or disturbance == "finish" else [Fault("gone", "it was deleted")]
    found = list(_standing(view, queued))
    unmet = _EXPECTED[disturbance](before, view)
    # A standing fault says more than that the job did not get where it should.
    if unmet and (unmet.code in ("stopped", "pause-lost") or not found):
        found.insert(0, unmet)
    if disturbance in ("free-quota", "resume", "re-admit", "resubmit"):
        found += _too_large(view, rules) or _too_large_for_nodes(view)
    if misplaced := misplacement(view):
        found.append(Fault(*misplaced))
    return [*found, *_charging(view, rules), *_placement(view, rules)]


def _standing(view: JobView, queued: bool) -> Iterator[Fault]:
    keep = "its Pod keeps running" if len(view.running) == 1 else f"its {len(view.running)} Pods keep running"
    if view.has_ended:
        if view.holding:
            yield Fault("quota-kept", "it has ended, but still holds its quota")
    elif view.running and queued and not view.holding:
        lost = "it has no Workload" if not view.open_workloads else "it is not admitted"
        yield Fault(
            "uncharged", f"{'it says suspended and ' * view.is_suspended}{lost}, but {keep} with no quota charged"
        )
    elif view.running and view.is_suspended:
        yield Fault(
            "not-stopped", f"it says suspended, but {keep}{', and the eviction never ends' * bool(view.holding)}"
        )
    elif view.running and not view.is_serving and any(map(_is_evicted, view.holding)):
        yield Fault("not-suspended", f"it is evicted but never suspended, and {keep}")
    elif view.unschedulable:
        yield Fault("unschedulable", f"no node suits its Pods ({why_unscheduled(view.unschedulable[0])})")
    elif view.gates and not view.is_suspended and not any(map(_is_evicted, view.holding)):
        yield Fault("gated", f"its Pods stay behind the scheduling gate {', '.join(view.gates)}")
    elif view.holding and not view.running:
        if any(map(_is_evicted, view.holding)):
            yield Fault("eviction-unfinished", "its Pods are gone, but the eviction never ends and it stays admitted")
        else:
            how = "stays suspended with" if view.is_suspended else "gets"
            yield Fault("no-pods", f"it is admitted and holds quota, but {how} no Pod")


def _is_evicted(workload: Obj) -> bool:
    return is_true(workload, "Evicted") or dig(workload, "spec.active") is False


def _charging(view: JobView, rules: Rules) -> Iterator[Fault]:
    charge = view.charge
    short = {
        resource: asked
        for resource, asked in sorted(view.requests.items())
        if view.holding and asked > charge.get(resource, 0) and not resource.startswith(rules.uncounted)
    }
    claims = view.holding and any(dig(pod, "spec.resourceClaims") for pod in view.running)
    if claims and rules.device_resources and rules.device_resources.isdisjoint(charge):
        yield Fault(f"{UNDERCHARGED} claims", "its Pods claim devices, and it is charged for none")
    # Devices are what quotas are for. A job whose CPU or memory goes uncounted harms nobody at once.
    for minor in (False, True):
        if group := [resource for resource in short if ("/" not in resource) == minor]:
            asked = ", ".join(f"{amount(short[name])} {name}" for name in group)
            charged = ", ".join(f"{amount(charge[name])} {name}" for name in group if name in charge) or "none of that"
            yield Fault(f"{UNDERCHARGED} {group}", f"its Pods request {asked}, and it is charged for {charged}", minor)


def _too_large(view: JobView, rules: Rules) -> list[Fault]:
    """The fault of a job that exceeds its queue's real ceiling, which the copy's raised quota would hide."""
    for workload in view.holding:
        queue = workload["status"]["admission"]["clusterQueue"]
        for assignment in assignments_of([workload]):
            for resource, charged in assignment.get("resourceUsage", {}).items():
                if quantity(charged) > (most := rules.ceilings.get((queue, resource), quantity(charged))):
                    text = (
                        f"it is charged for {charged} {resource}, and its queue can never give more than {amount(most)}"
                    )
                    return [Fault(TOO_LARGE, text)]
    return []


def _too_large_for_nodes(view: JobView) -> list[Fault]:
    return [Fault(f"{TOO_LARGE} for nodes", text)] if (text := lack_of_room(view)) else []


def _placement(view: JobView, rules: Rules) -> Iterator[Fault]:
    assignments = assignments_of(view.holding)
    for pod in view.running:
        part = labels_of(pod).get(marks.REPLICATED_JOB)
        options = [each for each in assignments if each.get("name") == part] or assignments
        selector = dig(pod, "spec.nodeSelector", {}).items()
        lacking = [
            [
                name
                for name in each.get("flavors", {}).values()
                if not rules.node_labels.get(name, {}).items() <= selector
            ]
            for each in options
        ]
        if lacking and all(lacking):
            yield Fault(
                "off-flavor", f"it is charged to {lacking[0][0]}, but its Pods lack that flavor's node selector"
            )
            return


def _undisturbed(before: JobView, view: JobView) -> Fault | None:
    if before.has_ended and (view.running or not view.has_ended):
        return Fault("revived", "it had ended, and is started again")
    if before.is_paused and not before.has_ended and not view.is_paused:
        return Fault("pause-lost", "its pause is lost")
    if before.running_uids - view.running_uids:
        evictions = (condition(each, "Evicted") for each in view.workloads)
        why = next((f" (evicted: {each['reason']})" for each in evictions if each.get("reason")), "")
        return Fault("stopped", f"its Pods are {'restarted' if view.running else 'stopped'}{why}")
    if before.open_workloads and not view.open_workloads and not view.running:
        return Fault("unqueued", "it has no Workload any more, so it is in no queue")
    return None


def _started(_: JobView, view: JobView) -> Fault | None:
    if view.runs_in_full or (view.has_ended and view.state == "finished"):
        return None
    if view.running:
        return Fault("too-few", f"only {len(view.running)} of its {count(view.wanted_pods, 'Pod')} run")
    if view.state == "queued":
        return Fault(
            "not-admitted", f"it is not admitted, though quota is free ({view.why_waiting or 'no reason given'})"
        )
    if view.has_ended:
        return Fault("failed", "it fails")
    unseen = view.is_suspended or view.pods
    return Fault("no-pods", "it has no Workload, and never starts" if unseen else "it is unsuspended, but gets no Pod")


def _replaced(before: JobView, view: JobView) -> Fault | None:
    if before.running_uids <= view.running_uids:
        return Fault("not-deleted", "the deleted Pod does not go")
    return _started(before, view)


def _stopped(before: JobView, view: JobView) -> Fault | None:
    # The Pods of a Deployment are replaced by new ones, which queue anew.
    if view.running_uids & before.running_uids or (view.running and not view.is_serving):
        return Fault("not-stopped", "its Pods keep running")
    return None


def _finished(_: JobView, view: JobView) -> Fault | None:
    return None if view.state == "finished" else Fault("not-finished", "its Pods succeeded, but it does not complete")


def _accepted(before: JobView, view: JobView) -> Fault | None:
    return None if view.is_paused else _started(before, view)


def _has_a_chance(_: JobView, view: JobView) -> Fault | None:
    return Fault(TOO_LARGE, f"{NEVER_FITS} ({view.why_waiting})") if never_fits(view) else None


_EXPECTED: dict[Disturbance, Callable[[JobView, JobView], Fault | None]] = {
    "left-alone": _undisturbed,
    "replace-pod": _replaced,
    "free-quota": _started,
    "resume": _started,
    "evict": _stopped,
    "re-admit": _started,
    "finish": _finished,
    "resubmit": _accepted,
    "next-step": lambda before, view: None,
    "in-turn": _has_a_chance,
}
