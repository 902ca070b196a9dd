"""The `Key: value` lines in a description, and the prose around them."""

import difflib
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ktconform.spec.model import Explored, Symptom

RULE_KEYS = {"Source", "Releases", "Status", "Expectation", "Also known as", "Replaces", "Known violation", "Declined"}
BLOCK_KEYS = {"Harm", "In", "Gate", "Scenarios", "Step", "Invariant", "Seen", "Report", "Racy", "Explored"}
_BLOCKS = {"Known violation", "Declined"}
_NOTE = re.compile(r"([A-Z][A-Za-z]*(?: [a-z]+){0,2}):(?: +(.*))?")
_EXPLORED = re.compile(r'(\S+)(?: "([^"]+)")? after (.+?) of ([A-Z][\w, ]*?)(?: when ([a-z, ]+))?')


@dataclass
class Note:
    key: str
    value: str
    inner: list["Note"] = field(default_factory=list)


def split(description: str, allowed: set[str], *, plain: bool = False) -> tuple[str, list[Note]]:
    """The prose and the notes of a description. A misspelt key is an error, as it would silently become prose.

    In our own features prose comes first. In `plain` ones it may stand anywhere, and may look like any other key.
    """
    prose: list[str] = []
    notes: list[Note] = []
    for line in (line.strip() for line in description.splitlines()):
        match = _NOTE.fullmatch(line)
        if match and match[1] in allowed:
            notes.append(Note(match[1], match[2] or ""))
        elif match and match[1] in BLOCK_KEYS and notes and notes[-1].key in _BLOCKS:
            notes[-1].inner.append(Note(match[1], match[2] or ""))
        elif match and (not plain or difflib.get_close_matches(match[1], allowed, cutoff=0.72)):
            raise ValueError(f"{match[1]!r} is not a note that belongs here; use one of: {', '.join(sorted(allowed))}")
        elif line and notes and not plain:
            raise ValueError(f"prose after the notes: {line!r}")
        else:
            prose.append(line)
    paragraphs = "\n".join(prose).strip().split("\n\n")
    return "\n\n".join(paragraph.replace("\n", " ") for paragraph in paragraphs), notes


def values(notes: list[Note], key: str) -> list[str]:
    return [note.value for note in notes if note.key == key]


def items(notes: list[Note], key: str) -> tuple[str, ...]:
    return tuple(item for value in values(notes, key) for item in value.split(", "))


def single(notes: list[Note], key: str, default: str | None = None) -> str:
    found = values(notes, key)
    if len(found) > 1 or not (found or default is not None):
        raise ValueError(f"exactly one '{key}:' line is needed")
    return found[0] if found else default or ""


def symptoms(block: Note) -> tuple[Symptom, ...]:
    """Each `Step:` or `Invariant:` line, with the `Seen:` lines under it."""
    groups: list[tuple[Note, list[str]]] = []
    for note in block.inner:
        if note.key in ("Step", "Invariant"):
            groups.append((note, []))
        elif note.key == "Seen" and groups:
            groups[-1][1].append(note.value)
    if not groups or not all(place.value and seen and all(seen) for place, seen in groups):
        raise ValueError(f"'{block.key}:' needs a 'Step:' or an 'Invariant:', each followed by 'Seen:'")
    return tuple(
        Symptom(place.value, "", tuple(seen)) if place.key == "Step" else Symptom("", place.value, tuple(seen))
        for place, seen in groups
    )


def explored(text: str) -> Iterator[Explored]:
    """The ways that a line describes: one for each order of the operations that it joins with `and`."""
    if not (match := _EXPLORED.fullmatch(text)):
        example = 'INV-17 "another queue" after drain or hold then move of Job, JobSet when pending'
        raise ValueError(f"'Explored:' is written like this: {example}")
    oracle, seen, moves, kinds, when = match.groups("")
    for order in itertools.product(*(itertools.permutations(stage.split(" and ")) for stage in moves.split(" then "))):
        choices = tuple(tuple(move.split(" or ")) for stage in order for move in stage)
        yield Explored(oracle, seen, choices, tuple(kinds.split(", ")), tuple(filter(None, when.split(", "))))
