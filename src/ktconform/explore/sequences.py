"""Sequences as data, and the order in which an exploration tries them."""

import itertools
import random
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from ktconform.explore.table import NAME, Entry, read, table
from ktconform.language.suite import Suite, our_vocabulary
from ktconform.layout import FEATURES
from ktconform.runner.footprints import Footprint
from ktconform.spec.model import Feature, Requirement, Scenario, Spec, Step, Switch
from ktconform.spec.versions import Range

RULE = "explored"
_RULE = Requirement(RULE, "", "", "", "", 0, "shipped", False, True, (), (), (), "", (), (), ())
SUITE = Suite(Spec((Feature("", "", "", (_RULE,)),)), our_vocabulary())
"""The one rule under which every sequence runs. It has no known violations."""

Wave = tuple[bool, tuple[Switch, ...]]
"""What sequences have in common if they can run side by side: a topology, and their restarts."""

_LENGTHS = (4, 7)
_SPARE = 3
"""A random sequence lists this many times its length, as it passes over the operations that do nothing."""
_ROUND = {"plain": 280, "topology": 56, "restart": 56}
"""How many random sequences of each wave follow one another."""


@dataclass(frozen=True)
class Sequence:
    kind: str
    state: str
    operations: tuple[str, ...] = ()
    settled: bool = True
    """The controllers come to rest after each operation. Otherwise the operations are made back to back."""
    length: int = 0
    """It ends after so many operations have done something. Zero is all of them."""
    is_cell: bool = False
    """It belongs to the sweep, and ends early if its one operation does nothing."""

    @property
    def scene(self) -> list[str]:
        """The steps that set up the job and bring it into its state."""
        state, operations = table().states[self.state], table().operations
        given = list(state.given)
        for text in (text for name in self.operations for text in operations[name].given):
            if not any(each.startswith(text) for each in given):
                given.append(text)
        by_name = {_trait(each): each for each in (*table().described.get(self.kind, ()), *state.described)}
        *first, last = by_name.values() or [""]
        traits = f"{', '.join(first)} and {last}" if first else last
        return [*given, f'a queued {self.kind} "{NAME}"' + f" with {traits}" * bool(traits), *state.steps]

    @cached_property
    def scenario(self) -> Scenario:
        """All that it may do, as a scenario, which says what it needs."""
        texts = [*self.scene, *(text for name in self.operations for text in table().operations[name].steps)]
        releases = tuple(map(Range.parse, filter(None, [table().states[self.state].releases])))
        steps = tuple(Step("Given", text, 0) for text in texts)
        none = frozenset[str]()
        plain = Scenario(RULE, RULE, "", "", 0, steps, (), releases, none, none, none, folder=FEATURES)
        return our_vocabulary().bound(plain)


def _trait(described: str) -> str:
    return re.split(r'["\d]', described)[0]


def wave_of(scenario: Scenario) -> Wave:
    return Footprint.of(scenario).topology, scenario.switches


def _restarts(entry: Entry) -> bool:
    return any(read(text)[1].switches for text in entry.steps)


def _situations(kinds: list[str], can_run: Callable[[Sequence], bool]) -> list[Sequence]:
    """Each kind in each state that it can be in, with no operation."""
    pairs = ((kind, state) for state in table().states.values() for kind in kinds if state.suits(kind))
    return list(filter(can_run, (Sequence(kind, state.name) for kind, state in pairs)))


def sweep(kinds: list[str], can_run: Callable[[Sequence], bool]) -> list[Sequence]:
    """Every operation on every kind in every state, in passes, so that a short run meets each state and operation.

    A pass tries each operation of the table in each state on one further kind. The features' other requests come last.
    """
    situations = _situations(kinds, can_run)
    has_topology = {each.state: wave_of(each.scenario)[0] for each in situations}
    places = {each: (False, 0, has_topology[each.state], "") for each in situations}
    for operation in (each for each in table().operations.values() if not each.only_lifts):
        fitting = [each for each in situations if operation.suits(each.kind, each.state)]
        for number, each in _passes(fitting):
            cell = Sequence(each.kind, each.state, (operation.name,), is_cell=True)
            places[cell] = (
                operation.is_harvested,
                number,
                has_topology[each.state],
                operation.name * _restarts(operation),
            )
    return sorted(places, key=places.__getitem__)


def _passes(situations: list[Sequence]) -> Iterator[tuple[int, Sequence]]:
    """Each with the number of its pass, in which its state has the kind that has had the fewest turns."""
    left = {state: list(group) for state, group in itertools.groupby(situations, lambda each: each.state)}
    turns: Counter[str] = Counter()
    for number in range(max(map(len, left.values()), default=0)):
        for group in filter(None, left.values()):
            group.remove(chosen := min(group, key=lambda each: turns[each.kind]))
            turns[chosen.kind] += 1
            yield number, chosen


def search(
    kinds: list[str], can_run: Callable[[Sequence], bool], seed: int, dead_ends: Collection[tuple[str, str]] = ()
) -> Iterator[Sequence]:
    """Random sequences without end. The same seed gives the same ones.

    `dead_ends` are the kinds and operations that are known to end a sequence, and are seldom drawn.
    """
    dice, situations = random.Random(seed), _situations(kinds, can_run)
    by_wave = {
        wave: [each for each in situations if wave_of(each.scenario)[0] == (wave == "topology")] for wave in _ROUND
    }
    restarts = itertools.cycle([each for each in table().operations.values() if _restarts(each)])
    while situations:
        for wave, count in _ROUND.items():
            restart = next(restarts) if wave == "restart" else None
            fitting = [each for each in by_wave[wave] if not restart or restart.suits(each.kind, each.state)]
            yield from (_drawn(dice, dice.choice(fitting), restart, dead_ends) for _ in range(count * bool(fitting)))


def _drawn(
    dice: random.Random, start: Sequence, restart: Entry | None, dead_ends: Collection[tuple[str, str]]
) -> Sequence:
    choices = [each for each in table().operations.values() if each.suits(start.kind, start.state)]
    choices = [each for each in choices if not _restarts(each)]
    length = dice.randint(*_LENGTHS)
    # One open-ended operation costs a sequence its epilogue.
    weights = [0.1 if each.open_ended or (start.kind, each.name) in dead_ends else 1 for each in choices]
    names = [each.name for each in dice.choices(choices, weights, k=length * _SPARE)]
    if restart:
        names.insert(dice.randint(1, length - 1), restart.name)
    return Sequence(start.kind, start.state, tuple(names), settled=dice.random() < 0.5, length=length)
