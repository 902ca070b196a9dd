"""All that an exploration has seen, and the shrinking that is under way. It knows no cluster."""

from collections import Counter, deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from ktconform.errors import BadInput
from ktconform.explore.model import CellWord
from ktconform.explore.sequences import Sequence
from ktconform.explore.shrinking import Shrunk, Trial, Work, shrink
from ktconform.explore.sightings import Sighting, covering
from ktconform.spec.model import KnownViolation, Scenario, Spec
from ktconform.spec.versions import Releases

_ALIKE_AT_ONCE = 4
"""How many sightings with one signature are shrunk at a time. The first to end may explain those that wait."""


@dataclass(eq=False)
class Cause:
    """A confirmed finding, with every sighting that it explains."""

    shrunk: Shrunk
    sightings: list[Sighting]


@dataclass(eq=False)
class _Shrinker:
    first: Sighting
    work: Work
    trials: list[Trial] = field(default_factory=list)
    wanted: int = 0


@dataclass(frozen=True, eq=False)
class Order:
    """A sequence or a feature to try, and whom to tell."""

    what: Sequence | Scenario
    tell: Callable[[Trial], object]


class Ledger:
    def __init__(
        self,
        spec: Spec,
        releases: Releases,
        on_cause: Callable[[Cause], object] = lambda _: None,
        gates_on: Collection[str] = (),
    ) -> None:
        """`spec` has the known violations, some of which need a feature gate of Kueue."""
        self._gates_on = gates_on
        self._spec = spec
        self._releases = releases
        self._on_cause = on_cause
        self._shrinkers: list[_Shrinker] = []
        self._waiting: list[Sighting] = []
        self.must_hurry = False
        """Whatever is being shrunk is confirmed as it is, and nothing more is begun."""
        self.orders: deque[Order] = deque()
        self.causes: list[Cause] = []
        self.known: dict[tuple[str, KnownViolation], list[Sighting]] = {}
        """By requirement."""
        self.unrepeated: list[Sighting] = []
        self._cells: dict[Sequence, CellWord] = {}
        self.outcomes: Counter[str] = Counter()
        self.untested: Counter[str] = Counter()
        """Why sequences could not be tested."""

    @property
    def unexamined(self) -> list[Sighting]:
        return [*(each.first for each in self._shrinkers), *self._waiting]

    def word_for(self, cell: Sequence) -> CellWord:
        return self._cells.get(_cell(cell), "not-run")

    def enter(self, sequence: Sequence, trial: Trial) -> None:
        """Takes in a sequence of the sweep or the search."""
        result, effects = trial.conclusion.result, trial.effects
        self.outcomes[result.outcome] += 1
        if result.outcome == "could-not-test":
            self.untested[result.reason] += 1
        if sequence.is_cell:
            is_judged = result.outcome != "could-not-test" and effects
            self._cells[_cell(sequence)] = effects[0] if is_judged else "could-not-test"
        if trial.sighting:
            self._mark(trial.sighting, "unconfirmed")
            self._waiting.append(trial.sighting)
            self._sort_waiting()

    def _sort_waiting(self) -> None:
        for sighting in list(self._waiting):
            if sighting not in self._waiting:
                continue
            alike = [each.first for each in self._shrinkers if each.first.signature == sighting.signature]
            is_taken = any(each.sequence.operations == sighting.sequence.operations for each in alike)
            if self._file(sighting, sighting):
                self._waiting.remove(sighting)
            elif len(alike) < _ALIKE_AT_ONCE and not is_taken and not self.must_hurry:
                self._waiting.remove(sighting)
                self._shrinkers.append(shrinker := _Shrinker(sighting, shrink(sighting, lambda: self.must_hurry)))
                self._advance(shrinker, None)

    def _file(self, sighting: Sighting, like: Sighting) -> bool:
        """Counts a sighting under whatever accounts for `like`, and says whether anything does."""
        for rule, known in covering(like, self._spec, self._releases, self._gates_on):
            self.known.setdefault((rule.id, known), []).append(sighting)
            self._mark(sighting, "known")
            return True
        for cause in self.causes:
            if cause.shrunk.sighting.explains(like):
                cause.sightings.append(sighting)
                self._mark(sighting, "finding")
                return True
        return False

    def _mark(self, sighting: Sighting, word: CellWord) -> None:
        if (cell := _cell(sighting.sequence)) in self._cells and sighting.sequence.settled:
            self._cells[cell] = word

    def _advance(self, shrinker: _Shrinker, trials: list[Trial] | None) -> None:
        def tell(trial: Trial) -> None:
            shrinker.trials.append(trial)
            if len(shrinker.trials) == shrinker.wanted:
                self._advance(shrinker, shrinker.trials)

        try:
            wanted = next(shrinker.work) if trials is None else shrinker.work.send(trials)
        except StopIteration as ended:
            self._conclude(shrinker, ended.value)
        except BadInput:  # The linter refuses its feature.
            self._conclude(shrinker, Shrunk(shrinker.first, [], 0))
        else:
            shrinker.trials, shrinker.wanted = [], len(wanted)
            self.orders.extend(Order(each, tell) for each in wanted)

    def _conclude(self, shrinker: _Shrinker, shrunk: Shrunk) -> None:
        self._shrinkers.remove(shrinker)
        is_filed = self._file(shrinker.first, shrunk.sighting)
        if shrunk.shown and not is_filed:
            self.causes.append(Cause(shrunk, [shrinker.first]))
            self._mark(shrinker.first, "finding")
            self._on_cause(self.causes[-1])
        elif not is_filed:
            self.unrepeated.append(shrinker.first)
        self._sort_waiting()


def _cell(sequence: Sequence) -> Sequence:
    return Sequence(sequence.kind, sequence.state, sequence.operations)
