"""The verdict of each profile, and how profiles meet baselines, shards and diffs."""

import json
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import pytest
import report_samples as samples
from hypothesis import given, settings
from hypothesis import strategies as st
from report_samples import profiled, scenario

from ktconform.engine.outcome import result_of
from ktconform.language.suite import load_spec
from ktconform.report import merging, outputs, profiles, store
from ktconform.report.model import Crash, Outcome, Selection, Shard
from ktconform.report.verdict import RAN, baseline_from, judge
from ktconform.spec.selection import choose


def verdicts(report):
    return {each.profile.name: each.word for each in profiles.standings(report)}


@pytest.mark.parametrize(
    ("outcomes", "word"),
    [
        (["passed", "known-violation"], "pass"),
        (["passed", "not-applicable"], "pass"),
        (["passed"], "partial"),
        (["passed", "skipped"], "partial"),
        (["known-violation", "not-implemented"], "partial"),
        (["passed", "could-not-test"], "inconclusive"),
        (["violated", "could-not-test"], "fail"),
        (["skipped", "not-applicable"], "skipped"),
        (["not-applicable", "not-applicable"], "not-applicable"),
        ([], "not-run"),
    ],
)
def test_each_profile_has_a_verdict_of_its_own(outcomes, word):
    assert verdicts(profiled(topology=outcomes)) == {"kueue": "pass", "topology": word, "kinds": "not-run"}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(get_args(Outcome)), max_size=2), st.booleans())
def test_a_profile_passes_only_whole_and_fails_only_with_the_run(outcomes, strict):
    report = profiled(topology=outcomes, selection=Selection(strict=strict))
    word = verdicts(report)["topology"]
    assert (word == "fail") == (judge(report).word == "fail")
    if word == "pass":
        assert len(outcomes) == 2 and "passed" in outcomes
        assert not {"violated", "skipped", "could-not-test"} & set(outcomes)


def test_a_crash_fails_its_profile_and_one_of_unknown_cause_leaves_none_passing():
    crash = Crash(controller="kueue", trace="panic", scenario="TAS-01/a")
    assert verdicts(profiled(crashes=[crash])) == {"kueue": "pass", "topology": "fail", "kinds": "not-run"}
    crash.scenario = ""
    assert "pass" not in verdicts(profiled(crashes=[crash])).values()


def default_run(cluster="local"):
    """The real default selection, in which all passed but what needs containers."""
    spec = load_spec()
    chosen = choose(spec, [], [])
    results = [result_of(spec, each, "skipped" if "containers" in each.needs else "passed") for each in chosen]
    report = samples.report(*results, cluster=cluster)
    profiles.describe(report, spec)
    return report


def test_a_healthy_default_run_is_a_pass_that_names_what_it_did_not_run(ktconform, saved):
    report = default_run()
    assert set(verdicts(report).values()) <= {"pass", "not-run"}
    last = ktconform("report", saved(report)).words.rpartition("PASS ")[2]
    assert "profiles pass" in last and "that need real containers (exit 0)" in last
    assert all(each.name in last for each in report.profiles if each.needs)
    report.selection.strict = True
    assert judge(report).exit_code == 1


def test_the_same_skips_on_another_cluster_are_partial():
    assert judge(default_run("existing")).word == "partial"


def test_every_format_gives_the_verdicts_and_how_to_run_the_rest(ktconform, tmp_path):
    outputs.write_all(profiled(topology=["passed", "skipped"]), tmp_path)
    expected = {"kueue": "pass", "topology": "partial", "kinds": "not-run"}
    stored = json.loads((tmp_path / "report.json").read_text())["profiles"]
    assert {each["name"]: each["verdict"] for each in stored} == expected
    properties = {each.get("name"): each.get("value") for each in ElementTree.parse(tmp_path / "junit.xml").iter()}
    assert {name: properties[f"profile.{name}"] for name in expected} == expected
    assert "pass: kueue; partial: topology; not run: kinds" in ktconform("report", tmp_path, "--format=github").out
    assert "| topology | 🟡 partial | 1 passed, 1 skipped |" in (tmp_path / "report.md").read_text()
    assert "partial topology 1 passed, 1 skipped" in ktconform("report", tmp_path).words
    for form in ("text", "markdown", "html"):
        assert "--profile kinds" in ktconform("report", tmp_path, "--format", form).words


@pytest.mark.parametrize(("asked", "code"), [([], 3), (["kueue", "topology"], 0)])
def test_a_profile_of_the_baseline_is_missed_unless_the_flag_left_it_out(asked, code):
    report = profiled(selection=Selection(profiles=asked))
    report.baseline = baseline_from(profiled(kinds=["passed", "passed"]), "all.json", report)
    assert judge(report).exit_code == code
    assert code == 0 or "--profile default,kinds" in judge(report).reasons[0]


def test_a_released_report_gates_a_run_with_more_scenarios():
    earlier = store.load(Path(__file__).with_name("kept") / "report-format-1.json")
    assert any(each.outcome in RAN for each in earlier.scenarios) and not earlier.profiles
    report = default_run()
    report.scenarios += [scenario("NEW-01/a", "known-violation")]
    report.baseline = baseline_from(earlier, "old.json", report)
    assert judge(report).word == "pass"
    report.scenarios += [scenario("NEW-02/a", "violated")]
    assert judge(report).exit_code == 1


def test_a_released_report_gates_one_profile_without_missing_the_others():
    earlier = samples.report(scenario("TOL-01/a"), scenario("TAS-01/a"))
    report = profiled(kueue=[], selection=Selection(profiles=["topology"]))
    report.baseline = baseline_from(earlier, "old.json", report)
    assert list(report.baseline.scenarios) == ["TAS-01/a"]


def test_a_shard_passes_no_profile_that_it_has_a_part_of_and_the_merge_does():
    whole, shards = profiled(), []
    ids = [each.id for each in whole.scenarios]
    for index in (1, 2):
        own = whole.scenarios[index - 1 :: 2]
        shard = Shard(index=index, count=2, whole=ids, own=[each.id for each in own])
        shards.append((str(index), whole.model_copy(update={"scenarios": own, "selection": Selection(shard=shard)})))
    assert verdicts(shards[0][1])["kueue"] == "partial"
    assert verdicts(merging.merge(shards)) == verdicts(whole)
    assert verdicts(merging.merge(shards[:1]))["kueue"] == "inconclusive"


def test_a_diff_between_a_default_run_and_all_blames_the_selection(ktconform, saved):
    usual = saved(profiled(), "default")
    asked = Selection(profiles=["kueue", "topology", "kinds"])
    every = saved(profiled(kinds=["passed", "known-violation"], selection=asked), "all")
    more, fewer = ktconform("diff", usual, every, "--all"), ktconform("diff", every, usual)
    assert more.code == 0 and "newly tested: 2" in more.words and "new known violation" not in more.words
    assert "the default profiles, then everything" in more.words and "kinds: not run -> pass" in more.words
    assert fewer.code == 3 and "the new run did not include the profile kinds" in fewer.words


@pytest.mark.parametrize(("topology", "standing"), [(["passed", "passed"], "CONFORMS"), ([], "PARTIAL")])
def test_a_cell_of_the_matrix_needs_every_default_profile(ktconform, saved, topology, standing):
    assert ktconform("matrix", saved(profiled(topology=topology))).out.startswith(standing)
