"""Cutting a sighting down to its fewest operations, and confirming it as a feature."""

import itertools
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field, replace

from ktconform.engine.outcome import Conclusion
from ktconform.explore import gherkin
from ktconform.explore.player import Effect
from ktconform.explore.sequences import Sequence
from ktconform.explore.sightings import Sighting
from ktconform.explore.table import table
from ktconform.spec.model import Scenario

_PLAIN_STATES = ("running", "waiting")
_COPIES_OF_A_RACE = 4
_TRIES, _TRIES_OF_A_RACE = 3, 12


@dataclass(frozen=True)
class Trial:
    """How a sequence or a feature went."""

    conclusion: Conclusion
    sighting: Sighting | None = None
    """What a sequence showed."""
    effects: list[Effect] = field(default_factory=list)


@dataclass(frozen=True)
class Shrunk:
    sighting: Sighting
    shown: list[Conclusion]
    """The tries of its feature that broke for the same reason."""
    tries: int


Work = Generator[list[Sequence | Scenario], list[Trial], Shrunk]
"""It yields what is to be tried side by side, and is sent how each went."""


def shrink(sighting: Sighting, must_hurry: Callable[[], bool]) -> Work:
    """Keeps each smaller sequence that shows the same signature. A race gets several copies of each."""
    copies = 1
    if not sighting.sequence.settled and not must_hurry():
        settled = yield from _first_alike(sighting, [replace(sighting.sequence, settled=True)], 1)
        sighting, copies = settled or sighting, 1 if settled else _COPIES_OF_A_RACE
    while not must_hurry() and (smaller := (yield from _first_alike(sighting, _smaller(sighting.sequence), copies))):
        sighting = smaller
    shown, tries = (yield from repeats(sighting, _TRIES)), _TRIES
    if len(shown) < tries:
        shown += yield from repeats(sighting, _TRIES_OF_A_RACE - tries)
        tries = _TRIES_OF_A_RACE
    return Shrunk(sighting, shown, tries)


def repeats(sighting: Sighting, tries: int) -> Generator[list[Sequence | Scenario], list[Trial], list[Conclusion]]:
    trials = yield [gherkin.scenario_of(sighting)] * tries
    return [each.conclusion for each in trials if any(map(sighting.is_repeated_by, each.conclusion.result.findings))]


def _first_alike(
    sighting: Sighting, candidates: list[Sequence], copies: int
) -> Generator[list[Sequence | Scenario], list[Trial], Sighting | None]:
    trials = (yield [each for each in candidates for _ in range(copies)]) if candidates else []
    alike = (each.sighting for each in trials if each.sighting and each.sighting.signature == sighting.signature)
    return min(alike, key=lambda each: _size(each.sequence), default=None)


def _size(sequence: Sequence) -> tuple[int, bool]:
    return len(sequence.operations), sequence.state not in _PLAIN_STATES


def _smaller(sequence: Sequence) -> list[Sequence]:
    """The sequence with only its last operation, with any one left out, or from a plainer state."""
    return list(dict.fromkeys(each for each in _variants(sequence) if _size(each) < _size(sequence)))


def _variants(sequence: Sequence) -> Iterator[Sequence]:
    names = sequence.operations
    for kept in (names[-1:], *(itertools.combinations(names, len(names) - 1) if names else ())):
        yield replace(sequence, operations=kept)
    for state in _PLAIN_STATES:
        if all(table().operations[name].suits(sequence.kind, state) for name in names):
            yield replace(sequence, state=state)
