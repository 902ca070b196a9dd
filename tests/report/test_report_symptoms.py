"""A baseline and a diff agree on what is the same violation, and a fix is stated only once it can have been run."""

import pytest
from report_samples import DEFECT, RACE, finding, report, scenario

from ktconform.report import bug, words
from ktconform.report.diff.changes import compare
from ktconform.report.formats import html, markdown
from ktconform.report.model import Known
from ktconform.report.verdict import baseline_from, judge


def broken(*findings, outcome="violated", **fields):
    return report(scenario(outcome=outcome, findings=list(findings)), **fields)


def code(old, new):
    new.baseline = baseline_from(old, "old", new)
    assert judge(new).exit_code == compare(old, new).exit_code
    return judge(new).exit_code


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("in kt-tol-02-match-0a1b2c/job-train-5d1f0", "in kt-tol-02-match-99ffe0/job-train-0c3aa"),
        ('owner "Pod db-7c9f8b6d54-x7k2q"', 'owner "Pod db-5b6c7d8f9-bb4zz"'),
        ("pending for 15.2 s", "pending for 61 s"),
        ("suspended; last warning: quota", "suspended"),
        ("at 2026-01-02T03:04:05Z by 127.0.0.1:4001", "at 2026-11-12T13:14:15Z by 127.0.0.1:39999"),
    ],
)
def test_what_differs_between_runs_is_no_new_symptom(before, now):
    assert code(broken(finding(seen=before)), broken(finding(seen=now))) == 0


@pytest.mark.parametrize(
    ("before", "now"),
    [("suspended", "unsuspended"), ('requests "cpu=1"', 'requests "cpu=4"'), ("0 Workloads", "2 Workloads")],
)
@pytest.mark.parametrize("known", [None, DEFECT])
def test_another_symptom_at_the_same_step_is_new(before, now, known):
    old = broken(finding(seen=before, known=known), outcome="known-violation" if known else "violated")
    assert code(old, broken(finding(seen=now))) == 1


def test_a_race_beside_an_excused_violation_is_not_worse():
    old = broken(finding())
    old.scenarios[0].known_not_seen = [RACE]
    assert code(old, broken(finding(), finding(invariant="INV-03", known=RACE))) == 0


@pytest.mark.parametrize(("digest", "expected"), [("sha256:1", 0), ("sha256:2", 1)])
def test_a_race_that_was_recorded_later_counts_for_the_same_programs_only(digest, expected):
    old, new = report(scenario()), broken(finding(known=RACE), outcome="known-violation")
    old.components[0].digest, new.components[0].digest = "sha256:1", digest
    assert code(old, new) == expected


def test_a_baseline_that_shares_little_draws_a_remark():
    new = report(*(scenario(f"TOL-02/{name}") for name in "abc"))
    new.baseline = baseline_from(report(scenario("TOL-02/a")), "old", new)
    assert all("baseline tested only 1 of the 3" in each.render(new) for each in (html, markdown))
    new.baseline = baseline_from(new, "old", new)
    assert not words.notes(new)


@pytest.mark.parametrize(
    ("fixed_in", "is_fact"),
    [("Kueue v0.18.5, v0.19.1", True), ("Kueue v0.18.7, v0.99.3", False), ("Trainer v9.0.0", False)],
)
def test_a_fix_in_a_release_that_was_not_run_is_announced(fixed_in, is_fact):
    run = broken(finding(known=Known(summary="s", fixed_in=fixed_in)), outcome="known-violation")
    for text in (html.render(run), markdown.render(run), bug.draft(run, run.scenarios[0])):
        assert ("fixed in" in text.lower(), "fix announced for" in text.lower()) == (is_fact, not is_fact)
