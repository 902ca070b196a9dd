"""Shrinking and grouping, on made-up trials. No verdict on a controller comes from these."""

import itertools

import pytest

from ktconform.engine.outcome import Conclusion
from ktconform.explore.comparison import Tally
from ktconform.explore.ledger import Ledger
from ktconform.explore.player import REST, Move
from ktconform.explore.record import first_of_each_cause
from ktconform.explore.sequences import Sequence
from ktconform.explore.shrinking import Trial
from ktconform.explore.sightings import Sighting
from ktconform.explore.table import table
from ktconform.language.lint import suite_from
from ktconform.observe.invariants import INVARIANTS
from ktconform.report.model import Finding, ScenarioResult
from ktconform.spec.model import Spec, Step
from ktconform.spec.versions import Version

STUCK = Finding(invariant="INV-20", expected=INVARIANTS["INV-20"][0], seen="an admitted Job stays suspended")
NOISY = Sequence("Job", "drained", ("tolerate", "new-image", "hold", "suspend", "label-pods"), settled=False)
BARE = Sequence("Job", "running")
KNOWN = """
Feature: Known
  Known violation: It sticks
    In: Kueue before v0.19.2
    Invariant: INV-20
    Seen: suspended
    Report: none known
    Explored: INV-20 "stays suspended" after new-image then resume or suspend of Job when admitted

  Scenario: Any
    Given a queue
    And a queued Job "train"
    Then "train" is running
"""


def releases(kueue, trainer="v2.4.0"):
    return {"kueue": Version.parse(kueue), "trainer": Version.parse(trainer), "jobset": None}


def trial_of(what, breaks, when="admitted", outcome="passed"):
    result = ScenarioResult(id="", requirement="", title="", outcome="violated" if breaks else outcome)
    result.findings = [STUCK] * breaks
    if not (breaks and isinstance(what, Sequence)):
        return Trial(Conclusion(result), effects=["done"])
    texts = [*what.scene, *(text for name in what.operations for text in table().operations[name].steps)]
    script = [*(Step("When", text, 0) for text in texts), Step("Then", f"{REST}, and {STUCK.expected}", 0)]
    moves = tuple(Move(name, when) for name in (what.state, *what.operations))
    return Trial(Conclusion(result), Sighting(what, moves, tuple(script), "INV-20", STUCK), ["done"])


def needs_both(what):
    if isinstance(what, Sequence):
        return {"new-image", "suspend"} <= set(what.operations)
    return sum("image" in step.text or "suspends" in step.text for step in what.steps) == 2


def explored(sequences, breaks, spec=None, kueue="v0.19.0", when="admitted"):
    ledger = Ledger(spec or Spec(()), releases(kueue))
    for sequence in sequences:
        ledger.enter(sequence, trial_of(sequence, True, when))
    while ledger.orders:
        order = ledger.orders.popleft()
        order.tell(trial_of(order.what, breaks(order.what), when))
    return ledger


def test_a_sequence_is_cut_to_the_operations_that_matter_and_confirmed_as_a_feature():
    [cause] = explored([NOISY], needs_both).causes
    assert cause.shrunk.sighting.sequence == Sequence("Job", "running", ("new-image", "suspend"))
    assert len(cause.shrunk.shown) == cause.shrunk.tries == 3


def test_sightings_of_one_cause_make_one_finding_on_every_kind_that_kueue_holds_alike():
    others = [Sequence(kind, "waiting", ("new-image", "move", "suspend")) for kind in ("Job", "JobSet", "TrainJob")]
    ledger = explored([NOISY, *others], needs_both)
    assert [len(each.sightings) for each in ledger.causes] == [4]
    assert not ledger.unexamined


def test_one_symptom_with_two_causes_makes_two_findings():
    def breaks(what):
        return not isinstance(what, Sequence) or bool({"move", "suspend"} & set(what.operations))

    ledger = explored([Sequence("Job", "running", ("hold", name)) for name in ("move", "suspend")], breaks)
    assert sorted(each.shrunk.sighting.sequence.operations for each in ledger.causes) == [("move",), ("suspend",)]


@pytest.mark.parametrize(("errors", "firsts"), [(["a", "a"], [1, 1]), (["a", "b"], [1, 2]), (["", ""], [1, 2])])
def test_findings_share_a_cause_only_if_a_controller_logged_the_same_error_for_both(errors, firsts):
    causes = explored(
        [Sequence("Job", "running", (name,)) for name in ("hold", "suspend")], lambda what: what != BARE
    ).causes
    for cause, error in zip(causes, errors, strict=True):
        cause.shrunk.shown[0].result.logged = [error] * bool(error)
    assert list(first_of_each_cause(causes)) == firsts


def test_a_state_and_the_operation_that_makes_it_are_one_cause():
    drained = Sighting(Sequence("Job", "drained"), (), (), "INV-20", STUCK)
    later = Sighting(Sequence("Job", "running", ("drain",)), (Move("drain", "admitted"),), (), "INV-20", STUCK)
    assert drained.explains(later)


def test_a_race_stays_back_to_back_and_says_how_often_it_showed():
    turns = itertools.cycle([True, False, False])
    [cause] = explored(
        [NOISY], lambda what: not getattr(what, "settled", False) and needs_both(what) and next(turns)
    ).causes
    assert not cause.shrunk.sighting.sequence.settled
    assert (len(cause.shrunk.shown), cause.shrunk.tries) == (4, 12)


def test_what_never_breaks_as_a_feature_is_no_finding():
    ledger = explored([NOISY], lambda what: isinstance(what, Sequence) and needs_both(what))
    assert (len(ledger.causes), len(ledger.unrepeated)) == (0, 1)


@pytest.mark.parametrize(
    ("sequence", "kueue", "when", "is_known"),
    [
        (NOISY, "v0.19.0", "admitted", True),
        (NOISY, "v0.19.2", "admitted", False),
        (NOISY, "v0.19.0", "pending", False),
        (Sequence("JobSet", "running", ("new-image", "suspend")), "v0.19.0", "admitted", False),
        (Sequence("Job", "running", ("suspend", "new-image")), "v0.19.0", "admitted", False),
    ],
)
def test_a_known_violation_covers_only_its_releases_kinds_operations_and_state(
    sequence, kueue, when, is_known, tmp_path
):
    (path := tmp_path / "known.feature").write_text(KNOWN)
    ledger = explored([sequence], needs_both, suite_from([path]).spec, kueue, when)
    assert (len(ledger.known), len(ledger.causes)) == (is_known, not is_known)


@pytest.mark.parametrize("operations", [("new-image", "suspend"), ("suspend", "new-image")])
def test_operations_joined_by_and_are_covered_in_either_order(operations, tmp_path):
    (path := tmp_path / "known.feature").write_text(KNOWN.replace("new-image then", "new-image and"))
    ledger = explored([Sequence("Job", "running", operations)], needs_both, suite_from([path]).spec)
    assert (len(ledger.known), len(ledger.causes)) == (1, 0)


@pytest.mark.parametrize(
    ("against", "outcomes", "word"),
    [
        (releases("v0.19.2"), ["passed"] * 3, "fixed"),
        (releases("v0.18.0"), ["passed"] * 3, "regression"),
        (releases("v0.19.2", "v2.3.0"), ["passed"] * 3, "absent"),
        (releases("v0.19.2"), ["passed", "violated", "passed"], "both"),
        (releases("v0.19.2"), ["passed", "could-not-test", "passed"], "unknown"),
        (releases("v0.19.2"), [], "unknown"),
    ],
)
def test_a_finding_is_absent_from_other_releases_only_if_its_feature_passed_there(against, outcomes, word):
    [cause] = explored([NOISY], needs_both).causes
    tally = Tally(cause, [trial_of(None, each == "violated", outcome=each) for each in outcomes])
    assert tally.word(releases("v0.19.0"), against) == word
