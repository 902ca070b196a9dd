from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ktconform.report.model import Crash, Finding, Known, Mismatch, Outcome, Problem, Report, ScenarioResult, Selection
from ktconform.report.verdict import RAN, baseline_from, judge

seeded = settings(derandomize=True, deadline=None, max_examples=200)
outcomes = st.lists(st.sampled_from(get_args(Outcome)), max_size=8)


def result(index, outcome, step="a step", **fields):
    findings = [Finding(step=step, expected="x", seen="y")] if outcome in ("violated", "known-violation") else []
    fields = {"findings": findings} | fields
    return ScenarioResult(id=f"TOL-01/s{index}", requirement="TOL-01", title="t", outcome=outcome, **fields)


def report(*listed, earlier=None, **fields):
    results = [
        each if isinstance(each, ScenarioResult) else result(*each) for each in map(_numbered, enumerate(listed))
    ]
    made = Report(format=1, scenarios=results, **fields)
    made.baseline = earlier and baseline_from(earlier, "earlier.json", made)
    return made


def _numbered(pair):
    return pair[1] if isinstance(pair[1], ScenarioResult) else pair


@seeded
@given(outcomes)
def test_the_exit_code_follows_the_gravest_outcome(listed):
    expected = 1 if "violated" in listed else 3 if "could-not-test" in listed or not RAN & set(listed) else 0
    verdict = judge(report(*listed))
    assert verdict.exit_code == expected
    assert (verdict.word == "pass") == (expected == 0 and "skipped" not in listed)


@seeded
@given(outcomes, st.randoms(use_true_random=False))
def test_the_order_of_scenarios_does_not_matter(listed, random):
    assert judge(report(*random.sample(listed, len(listed)))).word == judge(report(*listed)).word


@seeded
@given(outcomes)
def test_strict_never_turns_a_failure_into_a_pass(listed):
    strict = judge(report(*listed, selection=Selection(strict=True))).exit_code
    assert strict == (1 if {"known-violation", "skipped"} & set(listed) else judge(report(*listed)).exit_code)


@seeded
@given(outcomes)
def test_a_run_is_never_worse_than_itself(listed):
    assert judge(report(*listed, earlier=report(*listed))).exit_code != 1


@seeded
@given(outcomes)
def test_nothing_excuses_a_mismatch_a_crash_or_a_problem(listed):
    earlier = report(*listed)
    assert judge(report(*listed, earlier=earlier, mismatch=Mismatch(summary="s"))).exit_code == 1
    assert judge(report(*listed, earlier=earlier, crashes=[Crash(controller="kueue", trace="t")])).exit_code == 1
    assert judge(report(*listed, earlier=earlier, problems=[Problem(part="etcd", cause="c")])).exit_code == 3


@pytest.mark.parametrize(
    ("before", "now", "code"),
    [
        ("passed", "violated", 1),
        ("passed", "known-violation", 1),
        ("not-applicable", "violated", 1),
        ("could-not-test", "violated", 1),
        ("passed", "skipped", 3),
        ("violated", "passed", 0),
        ("passed", "not-applicable", 0),
    ],
)
def test_a_baseline_excuses_only_what_it_has_too(before, now, code):
    assert judge(report("passed", now, earlier=report("passed", before))).exit_code == code


def test_a_violation_at_another_step_is_new():
    assert judge(report(result(0, "violated", "another step"), earlier=report("violated"))).exit_code == 1


def test_a_scenario_that_vanished_is_lost_coverage_unless_it_was_not_asked_for():
    earlier = report("passed", "passed")
    assert judge(report("passed", earlier=earlier)).exit_code == 3
    assert judge(report("passed", earlier=earlier, selection=Selection(only=["TOL-01/s0"]))).exit_code == 0


def test_a_merged_id_is_followed_to_its_new_name():
    assert judge(report(result(7, "violated", aliases=["TOL-01/s0"]), earlier=report("violated"))).exit_code == 0


def test_a_race_that_fell_the_other_way_is_no_regression():
    race = Known(summary="a race", racy=True)
    shown = result(0, "known-violation", findings=[Finding(expected="x", seen="y", known=race)])
    assert judge(report(shown, earlier=report(result(0, "passed", known_not_seen=[race])))).exit_code == 0


@pytest.mark.parametrize(
    ("only", "listed", "code"),
    [
        (["TOL-01/s0", "tol-01/s1"], ["passed", "skipped"], 3),
        (["TOL-01"], ["skipped", "skipped"], 3),
        (["TOL-01"], ["passed", "skipped"], 0),
    ],
    ids=["the scenario", "the whole requirement", "a part of the requirement"],
)
def test_an_id_that_was_asked_for_and_skipped_is_no_verdict(only, listed, code):
    other = ScenarioResult(id="TOL-02/a", requirement="TOL-02", title="t", outcome="passed")
    selection = Selection(only=only, named=["TOL-01/s0", "TOL-01/s1"])
    assert judge(report(*listed, other, selection=selection)).exit_code == code
