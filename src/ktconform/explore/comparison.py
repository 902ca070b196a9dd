"""Whether a second set of releases shows each finding too."""

from collections import deque
from dataclasses import dataclass, field

from ktconform.explore import gherkin
from ktconform.explore.ledger import Cause, Order
from ktconform.explore.model import Comparison
from ktconform.explore.sequences import wave_of
from ktconform.explore.shifts import Shifts
from ktconform.explore.shrinking import Trial
from ktconform.spec.versions import CONTROLLERS, Releases

_BY_CHANCE = 0.01
"""The most that the odds may be that a race stayed hidden in every try."""


@dataclass
class Tally:
    cause: Cause
    trials: list[Trial] = field(default_factory=list)

    @property
    def shown(self) -> int:
        is_same = self.cause.shrunk.sighting.is_repeated_by
        return sum(any(map(is_same, each.conclusion.result.findings)) for each in self.trials)

    def word(self, explored: Releases, against: Releases) -> Comparison:
        """A finding is absent from the other releases only if its feature passed there, every time."""
        shrunk = self.cause.shrunk
        if self.shown:
            return "both"
        passes = sum(each.conclusion.result.outcome == "passed" for each in self.trials)
        if passes < shrunk.tries or (1 - len(shrunk.shown) / shrunk.tries) ** passes > _BY_CHANCE:
            return "unknown"
        pairs = [(ours, theirs) for name in CONTROLLERS if (ours := explored[name]) and (theirs := against[name])]
        if all(ours.at_least(theirs) for ours, theirs in pairs):
            return "regression"
        return "fixed" if all(theirs.at_least(ours) for ours, theirs in pairs) else "absent"


def compare(tallies: list[Tally], shifts: Shifts) -> None:
    """Runs each finding's feature on the shifts' clusters, as often as it was tried before."""
    features = [(gherkin.scenario_of(each.cause.shrunk.sighting), each) for each in tallies]
    orders = deque(
        Order(feature, tally.trials.append)
        for feature, tally in sorted(features, key=lambda pair: wave_of(pair[0]))
        for _ in range(tally.cause.shrunk.tries)
    )
    while orders:
        shifts.work(lambda: orders.popleft() if orders else None)
