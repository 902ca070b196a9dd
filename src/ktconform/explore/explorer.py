"""An exploration: the sweep, the search and the shrinking, until the time is up."""

import itertools
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ktconform.clusters.local.cluster import LocalCluster
from ktconform.errors import Outage
from ktconform.explore import sequences
from ktconform.explore.ledger import Cause, Ledger, Order
from ktconform.explore.sequences import SUITE, Sequence, Wave, wave_of
from ktconform.explore.shifts import Shifts
from ktconform.explore.sightings import dead_ends
from ktconform.runner import plan
from ktconform.spec.model import Spec

GRACE_SECONDS = 180
"""For how long after the time is up what has been seen is still shrunk, unless half of that time is longer."""


@dataclass(frozen=True)
class Scope:
    kinds: list[str]
    minutes: float
    seed: int
    shard: tuple[int, int] = (1, 1)
    sweep: bool = True


class Explorer:
    def __init__(
        self,
        scope: Scope,
        cluster: LocalCluster,
        shifts: Shifts,
        spec: Spec,
        on_cause: Callable[[Cause], object] = lambda _: None,
    ) -> None:
        """`cluster` is like those of the shifts, and is never started. `spec` has the known violations."""

        def can_run(sequence: Sequence) -> bool:
            return plan.ruling(SUITE.spec, sequence.scenario, cluster) is None

        index, count = scope.shard
        self.scope = scope
        self.shifts = shifts
        gates_on = [gate for gate, is_on in cluster.settings().gates.get("kueue", {}).items() if is_on]
        self.ledger = Ledger(spec, cluster.releases, on_cause, gates_on)
        self.sweep = sequences.sweep(scope.kinds, can_run)[index - 1 :: count] if scope.sweep else []
        self.trials = 0
        search = sequences.search(scope.kinds, can_run, scope.seed, dead_ends(spec, cluster.releases, gates_on))
        drawn = itertools.islice(search, index - 1, None, count)
        self._stream: Iterator[Sequence] = itertools.chain(self.sweep, drawn)
        self._next = next(self._stream, None)
        self._deadline = math.inf

    @property
    def seconds_left(self) -> float:
        """For new sequences. The time counts from the first, so builds and the first start are not in it."""
        return max(min(self._deadline - time.monotonic(), self.scope.minutes * 60), 0)

    def explore(self) -> None:
        """Raises Outage or KeyboardInterrupt, and the ledger then has what was found so far."""
        if not self._next:
            raise Outage("the exploration", "no sequence can run on these releases, with these settings")
        while self._upcoming() or self.ledger.orders:
            self.shifts.work(self._take)

    def _upcoming(self) -> Sequence | None:
        return self._next if self.seconds_left else None

    def _take(self) -> Order | None:
        """Shrinking goes first, as far as it can run beside the next new sequence."""
        self._deadline = min(self._deadline, time.monotonic() + self.scope.minutes * 60)
        ledger, upcoming = self.ledger, self._upcoming()
        grace = max(GRACE_SECONDS * self.shifts.timeouts.scale, self.scope.minutes * 60 / 2)
        ledger.must_hurry = time.monotonic() > self._deadline + grace
        wave = wave_of(upcoming.scenario) if upcoming else min(map(_wave, ledger.orders), default=None)
        if order := next((each for each in ledger.orders if _wave(each) == wave), None):
            ledger.orders.remove(order)
            self.trials += 1
            return order
        if not upcoming:
            return None
        self._next = next(self._stream, None)
        return Order(upcoming, partial(ledger.enter, upcoming))


def _wave(order: Order) -> Wave:
    return wave_of(order.what.scenario if isinstance(order.what, Sequence) else order.what)
