"""What went wrong in a sequence, in terms that tell one cause from another."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ktconform.explore.player import LIFTS, REST, RESTS, SCENE, Move, Player
from ktconform.explore.sequences import Sequence
from ktconform.explore.table import explorable_kinds, table
from ktconform.model.kinds import KINDS
from ktconform.report.model import Finding
from ktconform.report.symptoms import symptom
from ktconform.report.words import capital, listed
from ktconform.spec.model import Explored, KnownViolation, Requirement, Spec, Step, mentions
from ktconform.spec.versions import Releases

_TITLES = {SCENE: "does not get into its state", RESTS: "never comes to rest", LIFTS: "cannot be let go on"}


class Signature(NamedTuple):
    """Equal for two sightings that may have one cause."""

    oracle: str
    symptom: str
    held_by: str
    """Kinds that Kueue holds back in one way share most of their code."""


def essence(finding: Finding) -> str:
    """What was seen, without kinds, amounts and the controllers' own explanations."""
    text = re.sub(r" \(.*|: .*|; its JobSet is \w+", "", symptom(finding), flags=re.DOTALL)
    text = re.sub(rf"\b(?:{'|'.join(explorable_kinds())})s?\b", "job", text)
    return "; ".join(dict.fromkeys(re.sub(r"\b[1-9]\d*", "N", text).split("; ")))


@dataclass(frozen=True, eq=False)
class Sighting:
    sequence: Sequence
    """With only the operations that did something, up to the failure."""
    moves: tuple[Move, ...]
    script: tuple[Step, ...]
    oracle: str
    finding: Finding

    @classmethod
    def of(cls, player: Player, finding: Finding) -> "Sighting":
        played, script = player.sequence, list(player.script)
        if finding.invariant:
            last = Step("Then", f"{REST}, and {finding.expected}", 0)
            script[len(script) - (script[-1].text == REST) :] = [last]
        elif player.part == LIFTS:  # A scenario ends in a check.
            script.append(Step("Then", REST, 0))
        sequence = Sequence(played.kind, played.state, tuple(player.done), played.settled)
        return cls(sequence, tuple(player.moves), tuple(script), finding.invariant or player.part, finding)

    @property
    def signature(self) -> Signature:
        return Signature(self.oracle, essence(self.finding), KINDS[self.sequence.kind].held_by)

    @property
    def title(self) -> str:
        sequence = self.sequence
        if self.finding.invariant:
            what = symptom(self.finding).partition(": ")[0]
        else:
            what = f"a {sequence.kind} {_TITLES.get(self.oracle) or table().epilogue[self.oracle].title}"
        after = f", after {listed(sequence.operations)}" if sequence.operations else ""
        return f"{capital(what)} ({sequence.state}{after})"

    def is_repeated_by(self, finding: Finding) -> bool:
        """Whether its script, run as a feature, broke for the same reason."""
        place = finding.invariant == self.finding.invariant and (finding.invariant or finding.step == self.finding.step)
        return bool(place) and essence(finding) == essence(self.finding)

    def explains(self, other: "Sighting") -> bool:
        """Whether the other shows the same thing after these operations; if there are none, in this state."""
        state = self.sequence.state
        names = self.sequence.operations or table().operations_in(state) or [state]
        return self.signature == other.signature and _in_order(({name} for name in names), other.moves) is not None


def _in_order(wanted: Iterable[Iterable[str]], moves: tuple[Move, ...]) -> list[Move] | None:
    """The moves that could stand for the last of these choices of names, once one of each has come in turn."""
    found: list[Move] = []
    start = 0
    for names in wanted:
        places = [place for place in range(start, len(moves)) if moves[place].name in names]
        if not places:
            return None
        found, start = [moves[place] for place in places], places[0] + 1
    return found


def _is_covered(sighting: Sighting, note: Explored) -> bool:
    if note.oracle != sighting.oracle or sighting.sequence.kind not in note.kinds:
        return False
    if note.seen and not mentions(sighting.finding.seen, note.seen):
        return False
    last = _in_order(note.moves, sighting.moves) or []
    return any(not note.when or move.when in note.when for move in last)


def covering(
    sighting: Sighting, spec: Spec, releases: Releases, gates_on: Collection[str] = ()
) -> Iterator[tuple[Requirement, KnownViolation]]:
    """The known violations of these releases and gates that say they show in just this way."""
    for rule in spec.requirements.values():
        for known in rule.known:
            if any(_is_covered(sighting, note) for note in known.explored) and known.applies(releases, gates_on):
                yield rule, known


def dead_ends(spec: Spec, releases: Releases, gates_on: Collection[str] = ()) -> set[tuple[str, str]]:
    """Each kind with the operations that run into a known violation all by themselves."""
    known = (each for rule in spec.requirements.values() for each in rule.known if each.applies(releases, gates_on))
    notes = (note for each in known if not each.racy for note in each.explored if len(note.moves) == 1)
    return {(kind, name) for note in notes for kind in note.kinds for name in note.moves[0]}
