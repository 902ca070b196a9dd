"""Saying what holds."""

import re
from collections import Counter
from collections.abc import Callable

from ktconform.engine import claims
from ktconform.engine.world import World
from ktconform.language import needs
from ktconform.language.codecs import matches
from ktconform.language.needs import Needs
from ktconform.language.phrases import compile_template, phrase
from ktconform.language.subjects import Subject
from ktconform.observe.checks import Broken, CheckResult, Unproven
from ktconform.observe.invariants import INVARIANTS
from ktconform.observe.snapshot import Snapshot
from ktconform.observe.waits import Claim

_IS = {
    "is|are": "eventually",
    "stays|stay": "steadily",
    "has been|have been": "once",
    "has never been|have never been": "never",
}
_HAS = {
    "has|have": "eventually",
    "keeps|keep": "steadily",
    "has had|have had": "once",
    "has never had|have never had": "never",
}
_ROW, _ = compile_template("{subject} [is/are {state}][has/have {qualities}]", {})


def _way(ways: dict[str, str], verb: str) -> str:
    return next(way for verbs, way in ways.items() if verb in verbs.split("|"))


def _hold(world: World, subject: Subject, ways: dict[str, str], verb: str, claim: Callable[[bool], Claim]) -> None:
    way = _way(ways, verb)
    world.hold(subject, getattr(world.observer, way), claim(way == "never"), negated=way == "never")


@phrase("{subject} {verb} {state}", role="check", verb="|".join(_IS))
def is_in_state(world: World, subject: Subject, verb: str, state: str) -> None:
    """ "Is" waits for the state. "Stays" then watches it hold until the controllers are at rest.

    "Has been" and "has never been" look over the whole history, the latter until that rest too.
    A state may end in: because of "part of Kueue's reason for withholding quota".
    """
    _hold(world, subject, _IS, verb, lambda of_any: claims.being(world, subject, state, of_any=of_any))


@phrase(
    "{subject} {verb} {qualities}",
    role="check",
    needs=lambda verb: Needs(denies=_way(_HAS, verb) == "never"),
    verb="|".join(_HAS),
)
def has_qualities(world: World, subject: Subject, verb: str, qualities: str) -> None:
    """The same four tenses, of traits or of a count such as "2 running Pods".

    A list must be whole, in any order, unless "among others" or "in that order" follows. In a value, * is any text.
    A trait may be narrowed by: for job "j", for container "c", for init container "c", or for flavor "f".
    """
    _hold(world, subject, _HAS, verb, lambda of_any: claims.having(world, subject, qualities, of_any=of_any))


@phrase("{subject} gets/get no {thing}", role="check")
def gets_no(world: World, subject: Subject, thing: str) -> None:
    """No Pod, running or gated Pod, Job, JobSet, Workload or snapshot is ever below it, until the controllers rest."""
    world.observer.never(world.step.text, claims.counting(world, subject, thing, bool))


def read_order(table: list[list[str]]) -> list[re.Match[str]]:
    rows = [re.fullmatch(_ROW, row[0]) for row in table]
    if len(rows) < 2 or not all(row and bool(row["state"]) != bool(row["qualities"]) for row in rows):
        raise ValueError("two or more rows are needed, each saying that a subject is or has something")
    return [row for row in rows if row]


def _rows(datatable: list[list[str]]) -> Needs:
    rows = [(Subject.parse(row["subject"]), row.groupdict("")) for row in read_order(datatable)]
    return needs.total(needs.of_subject(subject) + Needs(rows=(row | {"subject": subject},)) for subject, row in rows)


@phrase("these come about in order:", role="check", needs=_rows, table=read_order)
def in_order(world: World, datatable: list[list[str]]) -> None:
    """After the latest When step, each row comes to hold no earlier than the row above, by the cluster's revisions."""

    def claim(row: re.Match[str]) -> Claim:
        subject = Subject.parse(row["subject"])
        return (
            claims.being(world, subject, row["state"])
            if row["state"]
            else claims.having(world, subject, row["qualities"])
        )

    world.observer.in_order([(row[0], claim(row)) for row in read_order(datatable)], world.mark)


@phrase("throughout, {invariant}", role="check")
def throughout(world: World, invariant: str) -> None:
    """Every scenario is held to every invariant. This step also requires that this one was put to the test."""
    occasions = _hold_to(world, invariant)
    name = next(name for name, (text, _) in INVARIANTS.items() if text == invariant)
    if not occasions[name]:
        raise Unproven("scenario", f"nothing happened that would put {name} to the test")


@phrase("the controllers come to rest[, and {invariant}]", role="check")
def come_to_rest(world: World, invariant: str) -> None:
    """It breaks if an object goes round in a loop, or on a breach of this invariant; of any, if none is named."""
    began = world.sandbox.history.now()
    try:
        _hold_to(world, invariant)
    except Unproven:
        if looping := world.observer.looping(began):
            raise Broken(world.step.text, CheckResult(False, "it goes round in a loop", looping)) from None
        raise


def _hold_to(world: World, invariant: str) -> Counter[str]:
    """Waits for rest, and breaks on a breach. Gives how often each invariant was put to the test."""
    at_rest, throughout = world.rest(), world.audit()
    for breach in (*throughout.breaches, *at_rest.breaches):
        if invariant in ("", breach.expected):
            raise Broken(breach.expected, CheckResult(False, breach.seen, breach.object), invariant=breach.invariant)
    return throughout.occasions + at_rest.occasions


@phrase('the request is accepted[ with a warning about "{words}"]', role="answer")
def request_is_accepted(world: World, words: str) -> None:
    """Of the step before. A refusal that no such step follows breaks the step that met it."""
    assert world.answer
    if world.answer.refusal or not matches(f"*{words}*", "; ".join(world.answer.warnings)):
        raise Broken(world.step.text, CheckResult(False, world.plainly(str(world.answer)), world.answer.about))


@phrase('the request is refused because of "{words}"[ or "{other}"]', role="answer")
def request_is_refused(world: World, words: str, other: str) -> None:
    """The status code and message hold these words, in which * is any text.

    An outage is never a refusal, and nor is the answer of a platform's own policy.
    """
    assert world.answer
    if not words.strip("* "):
        world.require_relevant_refusal()
    said = world.plainly(str(world.answer))
    if not world.answer.refusal or not any(matches(f"*{each}*", said) for each in (words, other) if each):
        raise Broken(world.step.text, CheckResult(False, said, world.answer.about))


@phrase("the request is refused, or else {subject} has/have {qualities}", role="answer")
def request_is_refused_or_applied(world: World, subject: Subject, qualities: str) -> None:
    """For a change that a release may forbid or carry out, and must not merely accept."""
    assert world.answer
    claim = claims.having(world, subject, qualities)

    def is_applied(snapshot: Snapshot) -> CheckResult:
        result = claim(snapshot)
        return CheckResult(result.holds, f"accepted, with {result.seen}", result.object)

    world.require_relevant_refusal()
    if not world.answer.refusal:
        world.observer.eventually(world.step.text, is_applied)
