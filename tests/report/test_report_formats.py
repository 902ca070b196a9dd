import json
import re
from xml.etree import ElementTree

import pytest
import report_samples as samples
import yaml
from markdown_it import MarkdownIt
from report_samples import report, scenario

from ktconform.clusters.base import RUN_LABEL
from ktconform.engine.session import SCENARIO_LABEL
from ktconform.report import bug, timeline
from ktconform.report.formats import cucumber, github, junit, markdown
from ktconform.report.model import Moment
from ktconform.report.verdict import judge

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\u202e]")
PASSED_BEFORE = {"path": "old", "scenarios": {"TOL-02/matching": {"outcome": "passed"}}}
RUNS = {
    "pass": report(scenario()),
    "known": report(scenario(outcome="known-violation")),
    "strict": report(scenario(outcome="known-violation"), selection={"strict": True}),
    "regressed": report(scenario(outcome="known-violation"), baseline=PASSED_BEFORE),
    "excused": report(
        scenario(outcome="violated"),
        baseline={"path": "old", "scenarios": {"TOL-02/matching": {"outcome": "violated"}}},
    ),
    "lost": report(scenario("TOL-03/other"), baseline=PASSED_BEFORE),
    "empty": report(),
    "all-skipped": report(scenario(outcome="skipped")),
    "mismatch": report(scenario(), mismatch={"summary": "admitted, and never started"}),
    "crash": report(scenario(), crashes=[{"controller": "kueue", "trace": "panic: nil map"}]),
    "outage": report(scenario(), problems=[{"part": "etcd", "cause": "it ended"}]),
    "mixed": samples.mixed(),
}


def test_a_violation_fits_one_screen_of_80_columns_and_the_verdict_comes_last(ktconform, saved):
    ran = ktconform("report", saved(samples.mixed()))
    violation = ran.out.split("\n\n")[0].splitlines()
    assert violation[0].startswith("VIOLATION TOL-02/matching") and len(violation) <= 24
    for fact in [
        'step Then the Workload of "train" is admitted',
        "expected admitted",
        "last seen pending: untolerated taint, after waiting 30 s",
        "features/kueue/tolerations.feature:16",
        "rerun ktconform run --kueue v0.19.2 --only TOL-02/matching",
        "tested Kueue v0.19.2, Trainer v2.4.0",
    ]:
        assert fact in ran.words
    assert ran.words.endswith("FAIL 1 scenario is violated; 1 scenario could not be tested (exit 1)")
    assert all(len(line) <= 80 for line in ran.out.splitlines() if "/evidence/" not in line)


def test_a_pass_says_what_it_tolerated(ktconform, saved):
    ran = ktconform("report", saved(RUNS["known"]))
    assert "kueue#1304; fixed in Kueue v0.6.0" in ran.words
    assert ran.words.endswith("PASS no violation beyond 1 known violation (exit 0)")


def test_the_terminal_obeys_nothing_in_a_report(ktconform, saved):
    out = ktconform("report", saved(samples.hostile())).out
    assert not CONTROL.search(out)
    assert "[bold red]" in out and r"\x1b[2J" in out
    assert not re.search(r"^\s*::|##\[", out, re.MULTILINE)


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_junit_is_red_exactly_when_the_exit_code_is(run):
    root = ElementTree.fromstring(junit.render(run))
    failures, errors = len(root.findall(".//failure")), len(root.findall(".//error"))
    assert (root.get("failures"), root.get("errors")) == (str(failures), str(errors))
    assert (1 if failures else 3 if errors else 0) == judge(run).exit_code


def test_junit_shows_only_a_pass_as_passed():
    root = ElementTree.fromstring(junit.render(samples.mixed()))
    assert {case.get("name").split(":")[0]: [each.tag for each in case] for case in root.iter("testcase")} == {
        "TOL-02/unrelated": [],
        "SEL-01/race": [],
        "TOL-02/matching": ["failure"],
        "RUN-02/outage": ["error"],
        **{name: ["skipped"] for name in ("TOL-03/stale", "RUN-01/logs", "NEW-01/future", "OWN-11/proposed")},
    }


def test_junit_stays_well_formed_whatever_the_text():
    root = ElementTree.fromstring(junit.render(samples.hostile()).encode())
    assert "<script>" in root.find(".//failure").text
    assert root.find(".//script") is None


def test_cucumber_steps_all_pass_only_in_a_scenario_that_passed():
    invariant = scenario("INV-01/a", "violated", steps=samples.steps(), findings=[samples.finding(invariant="INV-01")])
    run = report(*samples.mixed().scenarios, invariant)
    (feature,) = json.loads(cucumber.render(run))
    statuses = {each["id"]: [step["result"]["status"] for step in each["steps"]] for each in feature["elements"]}
    assert {name for name, seen in statuses.items() if set(seen) == {"passed"}} == {"TOL-02/unrelated", "SEL-01/race"}
    assert statuses["TOL-02/matching"] == ["passed", "passed", "passed", "failed", "skipped"]
    assert statuses["INV-01/a"][-1] == "failed"


def test_an_annotation_is_on_the_failing_line():
    assert "::error file=features/kueue/tolerations.feature,line=16,title=TOL-02" in github.render(samples.mixed())


def test_no_text_can_add_an_annotation():
    lines = github.render(samples.hostile()).splitlines()
    assert lines and all(re.match(r"::(error|warning) (file|title)=", line) for line in lines)


def test_markdown_fits_a_comment_and_says_what_it_left_out():
    text = markdown.render(samples.large(5000))
    assert len(text.encode()) < 65_536
    assert "500 scenarios are violated" in text and "more are left out here" in text


@pytest.mark.parametrize("draw", [markdown.render, lambda run: bug.draft(run, run.scenarios[0])], ids=["run", "bug"])
def test_markdown_makes_no_markup_of_hostile_text(draw):
    samples.assert_inert(draw(samples.hostile()))


def test_a_bug_draft_has_the_steps_the_releases_and_manifests_that_can_be_applied(ktconform, saved):
    ran = ktconform("bug", saved(samples.mixed()))
    blocks = {token.info: token.content for token in MarkdownIt().parse(ran.out) if token.type == "fence"}
    assert yaml.safe_load(blocks["yaml"]) == {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tol-02"}}
    assert blocks["gherkin"].endswith('Then the Workload of "train" is admitted\n')
    assert "Kueue v0.19.2" in ran.out and "pending: untolerated taint" in ran.out


def test_a_bug_draft_drops_what_only_the_suite_needs(ktconform, saved):
    name = "kt-tol-02-a4989d"
    labels = {RUN_LABEL: "b70198b7", SCENARIO_LABEL: name}
    made = [
        {"kind": "Namespace", "metadata": {"name": name, "labels": labels}},
        {"kind": "ClusterQueue", "metadata": {"name": f"{name}-main", "labels": {**labels, "team": "a"}}},
    ]
    broken = scenario(outcome="violated", manifests=made, findings=[samples.finding(object=f"Job {name}/train")])
    out = ktconform("bug", saved(report(broken, scenario("TOL-02/other", "known-violation"))), "TOL-02").out
    assert list(yaml.safe_load_all(out.split("```yaml")[1].split("```")[0])) == [
        {"kind": "Namespace", "metadata": {"name": "tol-02"}},
        {"kind": "ClusterQueue", "metadata": {"name": "tol-02-main", "labels": {"team": "a"}}},
    ]
    assert "Job tol-02/train" in out


def test_a_bug_draft_points_to_the_report_that_exists(ktconform, saved):
    assert "Already reported in [kueue#1304]" in ktconform("bug", saved(samples.mixed()), "tol-03").out


@pytest.mark.parametrize(
    ("run", "name", "cause"),
    [
        (samples.mixed(), ["RUN-02"], "no violation (could not test)"),
        (samples.mixed(), ["XYZ-01"], "no scenario or requirement called 'XYZ-01'"),
        (RUNS["pass"], [], "it has no violation"),
        (samples.large(20), [], "BIG-00/case-0, BIG-02/case-10"),
    ],
)
def test_no_bug_is_drafted_without_one_violation(ktconform, saved, run, name, cause):
    ran = ktconform("bug", saved(run), *name)
    assert ran.code == 2 and cause in ran.err


def test_a_timeline_gives_quick_changes_room_beside_a_long_wait():
    picture = timeline.draw(samples.timeline(), samples.finding())
    assert [(lane.kind, lane.at_fault) for lane in picture.lanes] == [
        ("TrainJob", False),
        ("Workload", True),
        ("JobSet", False),
    ]
    bars = [bar for lane in picture.lanes for bar in lane.bars]
    assert all(bar.width > 5 and bar.x < picture.broke for bar in bars)


@pytest.mark.parametrize("kinds", [["TrainJob", "Workload", "JobSet", "Job", "Pod"], ["Job", "Workload", "Pod"]])
def test_a_timeline_has_owners_above_what_they_own(kinds):
    picture = timeline.draw([Moment(at=1, kind=kind, name="train", state="active") for kind in sorted(kinds)])
    assert [lane.kind for lane in picture.lanes] == kinds


def test_a_timeline_of_many_pods_keeps_the_one_at_fault():
    pods = [Moment(at=1, kind="Pod", name=f"pod-{n}", state="gated") for n in range(50)]
    picture = timeline.draw(pods, samples.finding(object="Pod tol-02/pod-49"))
    assert picture.lanes[-1].name == "pod-49" and picture.left_out == {"Pod": 45}
