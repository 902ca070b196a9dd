"""A run is split evenly, and its shards' reports join into the report of the whole."""

import pytest
from report_samples import finding, mixed, report, scenario

from ktconform.cli.main import main
from ktconform.errors import BadInput
from ktconform.language.suite import load_spec
from ktconform.report import merging, outputs, store
from ktconform.report.formats import html, markdown
from ktconform.report.model import Component, Problem, Selection, Settings, Shard
from ktconform.report.verdict import baseline_from, judge
from ktconform.runner import saving, sharding

SPEC = load_spec()
EVERY = list(SPEC.each_scenario())


@pytest.mark.parametrize("count", [1, 2, 3, 7, 16])
def test_shards_are_even_and_cover_everything_once(count):
    parts = sharding.split(SPEC, EVERY, count)
    assert sorted(each.id for part in parts for each in part) == sorted(SPEC.scenarios)
    assert max(map(len, parts)) - min(map(len, parts)) <= 1
    assert list(map(set, sharding.split(SPEC, EVERY[::-1], count))) == list(map(set, parts))
    for rule in (each for each in SPEC.requirements.values() if each.replaces):
        assert sum(any(each.requirement in (rule.id, rule.replaces) for each in part) for part in parts) == 1


def test_a_rare_configuration_is_started_by_one_shard():
    parts = sharding.split(SPEC, EVERY, 4)
    assert sum(any("to manage jobs that name no queue" in each.settings for each in part) for part in parts) == 1


def test_more_shards_than_scenarios_is_bad_input():
    with pytest.raises(BadInput, match="too small for more than 2"):
        sharding.take(SPEC, EVERY[:2], 1, 3)


@pytest.fixture
def shards(tmp_path, monkeypatch):
    """Writes a report as the folders `1` and `2`."""
    monkeypatch.chdir(tmp_path)

    def write(whole, earlier=None, change=lambda second: None):
        for index in (1, 2):
            part = whole.model_copy(deep=True)
            part.scenarios = part.scenarios[index - 1 :: 2]
            ids = [[each.id for each in side.scenarios] for side in (whole, part)]
            part.selection.shard = Shard(index=index, count=2, whole=ids[0], own=ids[1])
            part.baseline = earlier and baseline_from(earlier, "earlier", part)
            if index == 2:
                change(part)
            evidence = {each.id: {"objects.yaml": each.id} for each in part.scenarios if each.evidence}
            saving.save(part, evidence, tmp_path / str(index))

    return write


def passing(*more):
    return report(scenario("TOL-01/a"), scenario("TOL-01/b"), *more)


@pytest.mark.parametrize("out", ["all", "2"])
def test_merged_shards_are_the_whole_run(out, shards, tmp_path):
    shards(mixed())
    assert "shard 2/2, with 4 of 8 scenarios" in markdown.render(store.load(tmp_path / "2"))
    assert main(["merge", "2", "1/report.json", "--out", out]) == judge(mixed()).exit_code
    merged = store.load(tmp_path / out)
    assert merged.scenarios == mixed().scenarios
    assert "shard" not in html.render(merged)
    assert all((tmp_path / out / name).is_file() for name in outputs.DRAWN)
    for name in ("TOL-02/matching", "TOL-03/stale"):
        assert (tmp_path / out / "evidence" / name / "objects.yaml").read_text() == name


def test_a_missing_shard_is_inconclusive(shards, capsys):
    shards(passing())
    assert main(["merge", "1", "--out", "all"]) == 3
    assert "no report of 2/2" in capsys.readouterr().out


def test_a_shard_whose_cluster_never_started_is_inconclusive(shards):
    def failed(part):
        part.components, part.problems = [], [Problem(part="kind", cause="no engine")]
        part.scenarios[0].outcome = "could-not-test"

    shards(passing(), change=failed)
    assert main(["merge", "1", "2", "--out", "all"]) == 3


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda part: setattr(part.selection.shard, "index", 1), "both shard 1/2"),
        (lambda part: setattr(part.selection.shard, "count", 3), "numbers of shards differ"),
        (lambda part: setattr(part.selection, "shard", None), "not the report of a shard"),
        (lambda part: part.selection.shard.whole.append("NEW-01/a"), "selections differ"),
        (lambda part: setattr(part.components[0], "claimed", "v0.15.0"), "releases differ"),
        (lambda part: setattr(part.components[0], "digest", "sha256:2"), "builds of the controllers differ"),
        (lambda part: setattr(part, "settings", Settings(gates={"kueue": {"A": True}})), "settings differ"),
        (lambda part: setattr(part, "baseline", baseline_from(part, "other", part)), "baselines differ"),
    ],
)
def test_shards_of_different_runs_are_bad_input(change, said, shards, capsys):
    shards(passing(), change=change)
    assert main(["merge", "1", "2", "--out", "all"]) == 2
    assert said in capsys.readouterr().err


@pytest.mark.parametrize(
    ("before", "code"),
    [
        ([scenario(outcome="violated")], 0),
        ([scenario(outcome="violated", findings=[finding(seen="something else")])], 1),
        ([scenario(outcome="violated"), scenario("OLD-01/gone")], 3),
    ],
)
def test_a_baseline_counts_alike_on_the_shards_and_on_the_merge(before, code, shards, tmp_path):
    now, earlier = passing(scenario(outcome="violated")), passing(*before)
    store.save(earlier, tmp_path / "earlier.json")
    shards(now)
    assert main(["merge", "1", "2", "--out", "all", "--baseline", "earlier.json"]) == code
    shards(now, earlier)
    assert judge(store.load(tmp_path / "2")).exit_code == 0
    assert main(["merge", "1", "2", "--out", "all"]) == code


def test_strict_applies_to_the_whole(shards):
    shards(passing(scenario(outcome="known-violation")))
    assert [main(["merge", "1", "2", "--out", "all", *flag]) for flag in ([], ["--strict"])] == [0, 1]


def test_an_id_cannot_lead_out_of_the_evidence_folder(shards, tmp_path):
    shards(mixed())
    results = [scenario("../../2"), scenario(str(tmp_path / "2"))]
    assert saving.take_evidence(results, tmp_path / "1/evidence") == {}


def test_a_named_requirement_is_skipped_only_if_every_shard_skips_it(shards, tmp_path):
    for other, code in (("passed", 0), ("skipped", 3)):
        whole = passing(scenario("TOL-02/a", "skipped"), scenario("TOL-02/b", other))
        whole.selection = Selection(only=["TOL-01", "TOL-02"], named=[each.id for each in whole.scenarios])
        shards(whole)
        assert judge(store.load(tmp_path / "1")).exit_code == 0
        assert main(["merge", "1", "2", "--out", "all"]) == code


def test_an_add_on_that_only_some_shards_needed_is_kept_and_must_be_the_same():
    def shard(index, release):
        part = mixed()
        part.selection.shard = Shard(index=index, count=3, whole=[each.id for each in part.scenarios], own=[])
        part.components = [*part.components, *([Component(name="lws", claimed=release)] if release else [])]
        return str(index), part

    whole = merging.merge([shard(1, ""), shard(2, "v0.9.0"), shard(3, "v0.9.0")])
    assert [each.claimed for each in whole.components if each.name == "lws"] == ["v0.9.0"]
    with pytest.raises(BadInput, match="LeaderWorkerSet"):
        merging.merge([shard(1, ""), shard(2, "v0.9.0"), shard(3, "v0.9.1")])
