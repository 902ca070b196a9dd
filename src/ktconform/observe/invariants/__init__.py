"""What must hold at every moment of every history, and at rest. `features/invariants.feature` says it in words."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ktconform.kube.history import Change
from ktconform.kube.objects import describe, uid_of
from ktconform.observe.invariants import jobs, pods, quota, rest, topology, workloads
from ktconform.observe.invariants.state import Circumstances, InvariantState

__all__ = ["AT_REST", "INVARIANTS", "Audit", "Breach", "Circumstances", "audit", "audit_at_rest", "check"]

Test = Callable[[InvariantState], str | None]
"""None if the latest change is of no concern, an empty text if it is in order, and otherwise what was seen."""

AT_REST: dict[str, tuple[str, Callable[[rest.Standing], str | None]]] = {
    "INV-17": ("a Workload at rest has its job's queue, priority class and size", rest.agrees),
    "INV-18": ("quota at rest is held only for a job that wants Pods", rest.holds_for_a_reason),
    "INV-19": ("running Pods at rest are within their job's charge", rest.within_charge),
    "INV-20": ("an admitted job is started, and an evicted one is stopped", rest.follows_its_workload),
    "INV-21": ("a queued job is never left without a Workload", rest.is_queued),
}
"""These are put to each job once the controllers are at rest, and answer as a `Test` does."""

INVARIANTS: dict[str, tuple[str, Test]] = {
    "INV-01": ("no Pod starts without admission", pods.starts_admitted),
    "INV-02": ("Kueue resumes only admitted top-level jobs", jobs.resumed_when_admitted),
    "INV-03": ("a job has one Workload at most and its descendants have none", workloads.one_for_the_top),
    "INV-04": ("admission comes with quota and passed checks", workloads.admitted_in_full),
    "INV-05": ("a reservation does not change while it is held", workloads.reservation_is_fixed),
    "INV-06": ("reservations stay within quota", quota.within_quota),
    "INV-07": ("Pods request no more than is reserved for them", pods.within_reservation),
    "INV-08": ("Pods select the nodes of their flavors", pods.on_their_flavors),
    "INV-09": ("a job that lost its admission holds none of its placement", jobs.placement_withdrawn),
    "INV-10": ("Kueue leaves the overrides of others as they are", jobs.overrides_respected),
    "INV-11": ("inactive and finished Workloads stay out", workloads.stays_out),
    "INV-12": ("what Kueue does not manage it does not touch", jobs.left_alone),
    "INV-13": ("no node is booked twice", topology.booked_once),
    "INV-14": ("Pods sit where they were assigned", topology.where_assigned),
    "INV-15": ("reservations stay within the limits of a tree of cohorts", quota.within_limits),
    # No single history shows this one; `multikueue.audit` looks at several.
    "INV-16": ("a job runs on one worker at most, under quota there and on the manager", lambda _: None),
    **{name: (words, lambda _: None) for name, (words, _) in AT_REST.items()},
}


@dataclass(frozen=True)
class Breach:
    invariant: str
    expected: str
    seen: str
    object: str
    root: str
    """The uid of the object's topmost owner."""
    at: float
    revision: int


@dataclass
class Audit:
    breaches: list[Breach] = field(default_factory=list)
    """The first of each invariant for each topmost owner, oldest first."""
    occasions: Counter[str] = field(default_factory=Counter)
    """How many changes put each invariant to the test."""


def audit(changes: Iterable[Change], circumstances: Circumstances) -> Audit:
    """Holds a complete history, with its flavors and ClusterQueues and in any order, to the invariants."""
    state, result = InvariantState(circumstances), Audit()
    first: dict[tuple[str, str], Breach] = {}
    for change in sorted(changes, key=lambda each: each.revision):
        if change.obj["kind"] == "Event":
            continue
        state.enter(change)
        for name, (expected, test) in INVARIANTS.items() if not change.deleted else ():
            if (seen := test(state)) is not None:
                result.occasions[name] += 1
            if seen:
                root = uid_of(state.snapshot.lineage(state.owner_of(change.obj) or change.obj)[-1])
                breach = Breach(name, expected, seen, describe(change.obj), root, change.at, change.revision)
                first.setdefault((name, root), breach)
    result.breaches = list(first.values())
    return result


def audit_at_rest(changes: Iterable[Change], circumstances: Circumstances) -> Audit:
    """Holds the state in which a complete history ends to the invariants about rest."""
    state, result = InvariantState(circumstances), Audit()
    for change in sorted(changes, key=lambda each: each.revision):
        if change.obj["kind"] != "Event":
            state.enter(change)
    for standing in rest.standings(state):
        job, last = standing.job, state.change
        for name, (expected, test) in AT_REST.items():
            if (seen := test(standing)) is not None:
                result.occasions[name] += 1
            if seen:
                result.breaches.append(Breach(name, expected, seen, describe(job), uid_of(job), last.at, last.revision))
    return result


def check(changes: Iterable[Change], circumstances: Circumstances) -> list[Breach]:
    return audit(changes, circumstances).breaches
