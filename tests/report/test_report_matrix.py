import sys
from pathlib import Path

import pytest
import report_samples as samples
from report_samples import report, scenario

from ktconform.cli import matrix_runs
from ktconform.cli.matrix_runs import Pair, choose_pairs
from ktconform.releases.catalogue import catalogue
from ktconform.report.matrix import formats
from ktconform.report.matrix.table import arrange

VIOLATED_BEFORE = {"path": "old", "scenarios": {"TOL-02/matching": {"outcome": "violated"}}}


def table_of(*reports):
    return arrange([(Path(f"{number}.json"), each) for number, each in enumerate(reports)], samples.spec())


@pytest.mark.parametrize(
    ("run", "standing"),
    [
        (report(scenario()), "conforms"),
        (report(scenario(outcome="known-violation"), selection={"strict": True}), "works"),
        (report(scenario(outcome="violated"), baseline=VIOLATED_BEFORE), "fails"),
        (report(scenario(), mismatch={"summary": "never started"}), "mismatched"),
        (report(scenario(), selection={"only": ["TOL"]}), "partial"),
        (report(scenario(), scenario("RUN-01/logs", "skipped")), "partial"),
        (report(scenario(), scenario("OWN-01/queued", "not-applicable")), "separate"),
        (report(scenario(), scenario("OWN-01/queued", "not-applicable"), trainer="none"), "conforms"),
        (report(scenario(outcome="could-not-test")), "inconclusive"),
        (report(), "inconclusive"),
    ],
)
def test_a_cell_says_what_was_seen_of_the_releases(run, standing):
    assert table_of(run).runs[0].standing == standing


def test_releases_are_in_order_of_age():
    releases = ["none", "v0.9.5", "v0.19.2", "v0.20.0-rc.2", "v0.20.0-rc.10", "v0.20.0"]
    assert table_of(*(report(kueue=each) for each in reversed(releases))).kueues == releases


def test_a_pair_without_a_run_is_no_pass_and_two_runs_of_a_pair_both_show():
    runs = [report(scenario()), report(scenario(outcome="violated"), cluster="kind")]
    runs.append(report(scenario(), kueue="v0.15.0", trainer="v2.1.0"))
    assert formats.as_markdown(table_of(*runs)).splitlines()[:4] == [
        "|  | Trainer v2.1.0 | Trainer v2.4.0 |",
        "| --- | --- | --- |",
        "| **Kueue v0.15.0** | ✅ **conforms**<br>1 passed | not run |",
        "| **Kueue v0.19.2** | not run | ✅ **conforms** (local cluster)<br>1 passed<br>"
        "❌ **fails** (kind cluster)<br>1 violated |",
    ]


def test_a_defect_is_not_called_absent_where_its_scenario_did_not_run():
    outcomes = ["known-violation", "passed", "skipped", "not-applicable"]
    table = table_of(*(report(scenario(outcome=each), kueue=f"v0.{n}.0") for n, each in enumerate(outcomes)))
    assert table.defects == [
        (samples.DEFECT, ["TOL-02/matching"], ["shows", "not seen", "not tested", "not applicable"])
    ]


def test_markdown_stays_inert():
    samples.assert_inert(formats.as_markdown(table_of(samples.hostile())))


def test_reports_are_drawn_without_a_verdict_unless_one_is_asked_for(ktconform, saved, tmp_path):
    reports = [saved(samples.mixed(), "a"), saved(report(scenario(), trainer="v2.3.0"), "b").parent]
    ran = ktconform("matrix", *reports, reports[0], "--out", tmp_path / "table")
    assert ran.code == 0 and "v0.19.2 conforms fails conforms:" in ran.words
    assert {each.name for each in (tmp_path / "table").iterdir()} == {"matrix.html", "matrix.md"}
    assert ktconform("matrix", *reports, "--exit-code").code == 1


def test_pairs_are_crossed_named_or_the_usual_ones():
    assert choose_pairs(
        ["0.15.0", "v0.19.2"], ["v2.1.0"], ["trainer=none, kueue=v0.5.3", "kueue=0.15.0,trainer=2.1.0"]
    ) == [
        Pair("v0.15.0", "v2.1.0"),
        Pair("v0.19.2", "v2.1.0"),
        Pair("v0.5.3", "none"),
    ]
    default = catalogue()["default"]
    assert choose_pairs(["v0.19.0"], [], []) == [Pair("v0.19.0", default["trainer"])]
    assert Pair(default["kueue"], default["trainer"]) in choose_pairs([], [], [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--kueue", "v0.19.2,latest"], "unknown kueue release 'latest'"),
        (["--pair", "kueue=v0.19.2"], "give both releases"),
        (["--only", "XYZ-99"], "XYZ-99"),
        (["--out", "/dev/null/table"], "cannot write there"),
    ],
)
def test_bad_input_starts_nothing(ktconform, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    ran = ktconform("matrix", *arguments)
    assert ran.code == 2 and cause in ran.err
    assert not list(tmp_path.iterdir())


def test_reports_take_no_flags_of_a_run_and_must_name_their_releases(ktconform, saved):
    assert "--only is for pairs to run" in ktconform("matrix", saved(samples.mixed()), "--only", "TOL").err
    assert "does not record its Kueue release" in ktconform("matrix", saved(report(components=[]))).err


def test_a_run_that_dies_is_inconclusive_whatever_an_earlier_one_left(ktconform, saved, tmp_path, monkeypatch):
    saved(report(scenario()), "kueue-v0.19.2_trainer-v2.4.0")
    monkeypatch.setattr(matrix_runs, "RUN", [sys.executable, "-c", "import os; os._exit(0)"])
    ran = ktconform("matrix", "--pair", "kueue=v0.19.2,trainer=v2.4.0", "--out", tmp_path)
    assert ran.code == 3 and "INCONCLUSIVE" in ran.out and "left no report" in ran.words


@pytest.mark.cluster
def test_a_pair_is_really_run_and_drawn(ktconform, tmp_path):
    ran = ktconform("matrix", "--kueue", catalogue()["default"]["kueue"], "--only", "PAIR-01", "--out", tmp_path)
    (folder,) = tmp_path.glob("kueue-*")
    assert ran.code == 0 and "PARTIAL" in ran.out and "1 passed" in ran.words
    assert f'href="./{folder.name}/report.html"' in (tmp_path / "matrix.html").read_text()
