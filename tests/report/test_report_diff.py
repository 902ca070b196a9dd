import pytest
import report_samples as samples
from hypothesis import given, settings
from hypothesis import strategies as st
from report_samples import DEFECT, RACE, finding, report, scenario

from ktconform.report import words
from ktconform.report.diff import formats
from ktconform.report.diff.changes import BROKEN, compare
from ktconform.report.model import ScenarioResult
from ktconform.report.verdict import RAN, baseline_from, judge

STEADY = scenario("ADM-01/steady")
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def change(old, new):
    """The kind of change and the exit code, for one scenario beside another that passes in both runs."""
    sides = [scenario(outcome=side) if isinstance(side, str) else side for side in (old, new)]
    diff = compare(*(report(STEADY, *filter(None, [side])) for side in sides))
    (kind,) = [each.kind for changes in diff.changes.values() for each in changes if each.latest.id != STEADY.id]
    return kind, diff.exit_code


@pytest.mark.parametrize(
    ("old", "new", "kind", "code"),
    [
        ("passed", "passed", "unchanged", 0),
        ("passed", "violated", "newly-broken", 1),
        ("passed", "known-violation", "newly-broken", 1),
        ("passed", "not-implemented", "newly-broken", 1),
        ("not-applicable", "violated", "newly-broken", 1),
        (None, "violated", "newly-broken", 1),
        ("violated", "passed", "fixed", 0),
        ("known-violation", "passed", "fixed", 0),
        ("violated", "violated", "still-broken", 0),
        ("violated", "known-violation", "still-broken", 0),
        ("violated", "not-implemented", "still-broken", 0),
        ("violated", None, "no-longer-tested", 3),
        ("violated", "skipped", "no-longer-tested", 3),
        ("passed", "could-not-test", "no-longer-tested", 3),
        ("violated", "not-applicable", "no-longer-applicable", 0),
        ("passed", scenario(outcome="not-applicable", controller_absent=True), "no-longer-tested", 3),
        ("not-applicable", "passed", "gained", 0),
        ("not-implemented", "passed", "gained", 0),
        ("not-applicable", "known-violation", "newly-known", 0),
        ("could-not-test", "passed", "newly-tested", 0),
        ("skipped", None, "unchanged", 0),
        ("violated", scenario(outcome="violated", findings=[finding(step="another")]), "newly-broken", 1),
        ("known-violation", scenario(known_not_seen=[DEFECT]), "fixed", 0),
    ],
)
def test_each_change_of_outcome(old, new, kind, code):
    assert change(old, new) == (kind, code)


def test_a_race_that_comes_and_goes_is_neither_fixed_nor_newly_broken():
    shown, hidden = scenario(outcome="known-violation", findings=[finding(known=RACE)]), scenario(known_not_seen=[RACE])
    assert change(shown, hidden) == change(hidden, shown) == ("race", 0)
    assert change("passed", shown) == change(hidden, "known-violation") == ("newly-broken", 1)


def test_a_merged_id_is_followed_in_either_direction():
    merged = scenario("TOL-09/merged", aliases=["TOL-02/matching"])
    assert change("violated", merged) == ("fixed", 0)
    assert change(merged, "violated") == ("newly-broken", 1)


@pytest.mark.parametrize(
    ("trouble", "code"),
    [
        ({"mismatch": {"summary": "never started"}}, 1),
        ({"crashes": [{"controller": "kueue", "trace": "panic"}]}, 1),
        ({"problems": [{"part": "etcd", "cause": "it ended"}]}, 3),
    ],
)
def test_trouble_with_a_whole_run_counts_only_against_the_new_one(trouble, code):
    assert compare(report(STEADY), report(STEADY, **trouble)).exit_code == code
    assert compare(report(STEADY, **trouble), report(STEADY)).exit_code == 0


def test_runs_in_which_nothing_ran_prove_nothing():
    assert compare(report(), report()).exit_code == compare(report(), report(STEADY)).exit_code == 3


@st.composite
def runs(draw):
    results = []
    for name in draw(st.lists(st.sampled_from("abcde"), unique=True)):
        outcome = draw(st.sampled_from(list(words.OUTCOMES)))
        places = draw(st.lists(st.sampled_from("xyz"), unique=True)) if outcome in BROKEN else []
        known = draw(st.sampled_from([DEFECT, RACE])) if outcome == "known-violation" else None
        results.append(
            ScenarioResult(
                id=name,
                requirement="TOL-02",
                title=name,
                outcome=outcome,
                findings=[finding(step=place, known=known) for place in places],
                known_not_seen=draw(st.sampled_from([[], [DEFECT], [RACE]])) if outcome == "passed" else [],
                controller_absent=outcome == "not-applicable" and draw(st.booleans()),
            )
        )
    return report(*results)


def kinds(diff):
    return sorted((each.latest.id, kind) for kind, changes in diff.changes.items() for each in changes)


@seeded
@given(runs(), runs())
def test_every_scenario_is_told_once_whatever_the_order(old, new):
    told = kinds(compare(old, new))
    assert [name for name, _ in told] == sorted({each.id for each in old.scenarios + new.scenarios})
    assert kinds(compare(report(*old.scenarios[::-1]), new)) == told


@seeded
@given(runs())
def test_a_run_is_no_different_from_itself(run):
    diff = compare(run, run)
    assert {kind for _, kind in kinds(diff)} <= {"unchanged", "still-broken"}
    assert diff.exit_code == (0 if any(each.outcome in RAN for each in run.scenarios) else 3)


@seeded
@given(runs(), runs())
def test_fixed_means_seen_to_break_and_then_seen_to_pass(old, new):
    changes = compare(old, new).changes
    fixed = {each.latest.id for each in changes["fixed"]}
    races = {each.latest.id for each in changes["race"]}
    broke = {each.id for each in old.scenarios if each.outcome in BROKEN}
    assert fixed == broke & {each.id for each in new.scenarios if each.outcome == "passed"} - races
    assert fixed <= {each.latest.id for each in compare(new, old).changes["newly-broken"]}


@seeded
@given(runs(), runs())
def test_the_diff_finds_worse_just_what_a_baseline_does(old, new):
    baseline = baseline_from(old, "old", new)
    verdict, diff = judge(new.model_copy(update={"baseline": baseline})), compare(old, new)
    assert (diff.exit_code == 1) == (verdict.exit_code == 1)
    if any("not now" in reason for reason in verdict.reasons):
        assert diff.exit_code != 0


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_the_command_tells_losses_before_gains(ktconform, saved, format):
    old = report(scenario("A-01/a"), scenario("B-01/b", "known-violation"), scenario("C-01/c", "violated"))
    new = report(scenario("A-01/a", "violated"), scenario("B-01/b"), kueue="v0.20.0")
    ran = ktconform("diff", saved(old, "old"), saved(new, "new").parent, "--format", format)
    assert ran.code == 1
    assert ran.out.index("A-01/a") < ran.out.index("C-01/c") < ran.out.index("B-01/b")
    for fact in ("Kueue v0.20.0", "kueue#1304", "newly broken: 1, no longer tested: 1, fixed: 1, unchanged: 0"):
        assert fact in ran.words


def test_markdown_stays_inert_and_fits_a_comment():
    samples.assert_inert(formats.as_markdown(compare(samples.mixed(), samples.hostile())))
    before, after = samples.large(5000), samples.large(5000)
    for result, other in zip(after.scenarios, before.scenarios[1:], strict=False):
        result.outcome = other.outcome
    assert len(formats.as_markdown(compare(before, after)).encode()) < 65_536
