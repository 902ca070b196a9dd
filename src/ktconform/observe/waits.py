"""The ways in which a claim is held against a history. Each wait ends on a watch event or a named bound."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Protocol

from ktconform.kube.history import Change, History
from ktconform.kube.objects import Obj, condition, describe, merge_patch, revision_of
from ktconform.observe.checks import Broken, CheckResult, Unproven
from ktconform.observe.snapshot import Snapshot, state_of
from ktconform.observe.timeouts import LOOP_TURNS, Timeouts

Claim = Callable[[Snapshot], CheckResult]
Probe = Callable[[], CheckResult]
Drain = Callable[[float], list[str]]
"""Returns once each controller has worked off what it had queued at that monotonic time, as `Canaries.after` does."""


class Observed(Protocol):
    history: History
    timeouts: Timeouts
    last_write: float
    """When we last wrote, by the history's clock."""


class Observer:
    """Holds claims against a history. Watches arrive out of step, so only a complete history can break one."""

    def __init__(self, observed: Observed, drain: Drain) -> None:
        self._observed = observed
        self._history = observed.history
        self._timeouts = observed.timeouts
        self._drain = drain
        self._settled: set[int] = set()
        self._snapshot = Snapshot(self._settled)
        self._applied = 0
        self._revision = 0
        self._change_count = 0
        self._changed_at = 0.0
        self._arrivals_in: dict[tuple[str, str], list[float]] = defaultdict(list)
        """When each object came into each state."""
        self._rested_at: tuple[int, float] | None = None
        self._passed: list[tuple[str, Claim, int]] = []

    def snapshot(self) -> Snapshot:
        """The objects as they are now, as far as the watches have told."""
        if arrived := self._history.arrivals(self._applied):
            self._applied += len(arrived)
            self._revision = max(self._revision, *(change.revision for change in arrived))
            self._take_in([(change, self._snapshot.apply(change)) for change in arrived])
        return self._snapshot

    def _take_in(self, changes: list[tuple[Change, Obj | None]]) -> None:
        """Notes new changes, each with the version that it replaced."""
        for change, before in changes:
            if change.obj["kind"] != "Event" and not _is_sample(change, before):
                self._note_activity(change)
                if before is None or _fine_state(before) != _fine_state(change.obj):
                    self._arrivals_in[describe(change.obj), _fine_state(change.obj)].append(change.at)

    def _note_activity(self, change: Change) -> None:
        self._change_count += 1
        self._changed_at = change.at

    def _wait(self, probe: Probe, seconds: float) -> CheckResult:
        return self._history.wait(probe, seconds)

    def revision(self) -> int:
        """The latest that has arrived."""
        self.snapshot()
        return self._revision

    def snapshot_at(self, revision: int) -> Snapshot:
        snapshot = Snapshot(self._settled)
        for change in self._history.changes():
            if change.revision <= revision:
                snapshot.apply(change)
        return snapshot

    def _mark(self) -> tuple[int, float]:
        """A value that stays equal while no object changes and we write nothing. Events do not count."""
        self.snapshot()
        return self._change_count, self._observed.last_write

    def _last_activity(self) -> float:
        self.snapshot()
        return max(self._changed_at, self._observed.last_write)

    @property
    def is_at_rest(self) -> bool:
        return self._mark() == self._rested_at

    def looping(self, began: float) -> str:
        """An object that has gone round in a loop since then; empty if none has."""
        turns = ((name, sum(at >= began for at in times)) for (name, _), times in self._arrivals_in.items())
        return next((name for name, count in turns if count >= LOOP_TURNS), "")

    def _deadline(self, began: float) -> float:
        """When a wait gives up. Objects that go round in a loop get no longer than objects that stand still."""
        return began + (self._timeouts.patience if self.looping(began) else self._timeouts.limit)

    def _until_quiet(self, probe: Probe, quiet: float, began: float, since: float = 0.0) -> CheckResult | None:
        """The probe's first true answer, or its last after `quiet` still seconds. None if the deadline comes first."""
        while True:
            still = max(since, self._last_activity()) + quiet
            now, deadline = self._history.now(), self._deadline(began)
            result = self._wait(probe, max(min(still, deadline) - now, 0))
            if result or now >= still:
                return result
            if now >= deadline:
                return None

    def rest(self, probe: Probe = lambda: CheckResult(False, ""), began: float | None = None) -> CheckResult:
        """Returns once the controllers have done all that they are going to do, or as soon as the probe holds.

        That is when the objects are still before and after each controller has worked off its queue. Raises Unproven
        if a canary goes unanswered, or if the objects are not at rest by the deadline of a wait that `began` then.
        """
        began = self._history.now() if began is None else began
        while not self.is_at_rest:
            if result := self._until_quiet(probe, self._timeouts.quiet, began):
                return result
            was_quiet, mark = result is not None, self._mark()
            self._drain(self._history.began + self._last_activity())
            if result := self._wait(probe, self._timeouts.quiet):
                return result
            self._history.catch_up(self._timeouts.request)
            if self._mark() == mark and was_quiet:
                self._rested_at = mark
                self._settled.update(map(revision_of, self._snapshot.live.values()))
            elif self._mark() != mark and self._history.now() >= self._deadline(began) and not probe():
                raise Unproven("scenario", f"its objects were not at rest after {self._history.now() - began:.0f} s")
        return probe()

    def _await(self, expected: str, probe: Probe) -> None:
        began = self._history.now()
        while not self._until_quiet(probe, self._timeouts.patience, began, since=began):
            mark, self._rested_at = self._mark(), None
            try:
                result = self.rest(probe, began)
            except Unproven:
                # A live controller that loops, or ignores a canary, must not hide the rules that it breaks.
                self._history.catch_up(self._timeouts.request)
                result = probe()
            if result:
                return
            if self._mark() == mark or self._history.now() >= self._deadline(began):
                raise Broken(expected, result, self._history.now() - began)

    def eventually(self, expected: str, claim: Claim) -> None:
        """Waits until the claim holds."""
        since = self.revision()
        self._await(expected, lambda: claim(self.snapshot()))
        self._passed.append((expected, claim, since))

    def comes_true(self, probe: Probe) -> bool:
        """Waits as `eventually` does, and says whether the probe came to hold."""
        try:
            self._await("", probe)
        except Broken:
            return False
        return True

    def once(self, expected: str, claim: Claim, since: int = 0) -> "_Search":
        """Waits until the claim holds, unless it has held at some moment after that revision."""
        search = self._search(claim, since + 1)

        def probe() -> CheckResult:
            if found := search():
                return found
            now = claim(self.snapshot())
            return replace(now, holds=now.holds and self._revision > since)

        self._await(expected, probe)
        self._passed.append((expected, claim, since + 1))
        return search

    def steadily(self, expected: str, claim: Claim) -> None:
        """Waits until the claim holds, and requires it at every change until the controllers are at rest."""
        began = self._history.now()
        while True:
            self.eventually(expected, claim)
            held_at = self._revision
            lapse = self._search(lambda snapshot: replace(result := claim(snapshot), holds=not result), held_at)
            if not (result := self._find_before_rest(lapse)):
                return
            # A lapse at that very revision means that a late change had not arrived, and the claim never held there.
            if lapse.revision > held_at:
                raise Broken(expected, result, self._history.now() - began)

    def never(self, expected: str, claim: Claim, since: int = 0) -> None:
        """Requires that the claim has held at no moment, and does not before the controllers are at rest."""
        began = self._history.now()
        if result := self._find_before_rest(self._search(claim, since + 1)):
            raise Broken(expected, result, self._history.now() - began)

    def _find_before_rest(self, search: "_Search") -> CheckResult:
        while search() or self.rest(search):
            self._history.catch_up(self._timeouts.request)
            if result := search():
                return result
        return CheckResult(False, "")

    def in_order(self, claims: list[tuple[str, Claim]], since: int) -> None:
        """Requires that after revision `since`, each claim comes to hold no earlier than the one before it."""
        searches = [(text, self.once(text, claim, since)) for text, claim in claims]
        self._history.catch_up(self._timeouts.request)
        for (first, earlier), (second, later) in pairwise(searches):
            if not (earlier() and later()) or later.revision < earlier.revision:
                raise Broken(f"{first}, and then {second}", CheckResult(False, f"{second} came first"))

    def confirm(self) -> None:
        """Raises Unproven if a claim seemed to hold only because a watch was behind. The history must be complete."""
        for expected, claim, since in self._passed:
            if not (claim(self.snapshot()) or self._search(claim, since)()):
                raise Unproven("scenario", f"a watch was behind, and this never truly held: {expected}")

    def _search(self, claim: Claim, first: int) -> "_Search":
        return _Search(self._history, claim, first, self._settled)


def _fine_state(obj: Obj) -> str:
    """Its state, with the reason why a Workload has no quota, as Kueue can go round in those alone."""
    return f"{state_of(obj)} {condition(obj, 'QuotaReserved').get('reason', '')}"


def _is_sample(change: Change, before: Obj | None) -> bool:
    """Whether Kueue has only noted a LocalQueue's use again, as under fair sharing it does for ever."""
    if change.obj["kind"] != "LocalQueue" or change.deleted or not before:
        return False
    changed = merge_patch(before, change.obj)
    return list(changed.get("status") or ()) == ["fairSharing"] and "spec" not in changed


class _Search:
    """The earliest moment at which a claim held, in the cluster's order, from revision `first` on."""

    def __init__(self, history: History, claim: Claim, first: int, settled: set[int]) -> None:
        self._history = history
        self._claim = claim
        self._first = first
        self._settled = settled
        self._arrived = 0
        self._result = CheckResult(False, "")
        self.revision = math.inf

    def __call__(self) -> CheckResult:
        """Searches again, from the earliest new change onwards."""
        new = self._history.arrivals(self._arrived)
        self._arrived += len(new)
        start = min((change.revision for change in new), default=math.inf)
        if start < self.revision:
            self._result, self.revision, snapshot = CheckResult(False, ""), math.inf, Snapshot(self._settled)
            for change in self._history.changes():
                snapshot.apply(change)
                if change.revision >= max(start, self._first) and (result := self._claim(snapshot)):
                    self._result, self.revision = result, change.revision
                    break
        return self._result
