import json
from dataclasses import replace

import jsonschema
import pytest

from ktconform.cli.main import main
from ktconform.clusters.local.cluster import LocalCluster
from ktconform.explore import record
from ktconform.explore.explorer import Explorer, Scope
from ktconform.explore.model import Exploration, Seen
from ktconform.explore.shifts import Shifts
from ktconform.explore.table import table
from ktconform.language.suite import load_spec
from ktconform.layout import SUITE
from ktconform.observe.timeouts import Timeouts
from ktconform.proof.faults import Interception, PlantedFault
from ktconform.proof.planting import Planter, under
from ktconform.releases import catalogue
from ktconform.releases.installs import Source
from ktconform.report.model import Problem

SCHEMA = SUITE / "docs" / "schemas" / "exploration.schema.json"
SEEN = Seen(title="", oracle="runs", seen="", kind="Job", state="running", operations=[], settled=True)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--kinds", "Job,Ray"], "'Ray' is not one of"),
        (["--kinds", ","], "'' is not one of"),
        (["--kinds", "TrainJob", "--trainer", "none"], "needs Trainer"),
        (["--against", "v0.19.0"], "as in kueue=v0.19.0"),
        (["--kueue", "v0.5.3", "--trainer", "none"], "needs Kueue from v0.15.0"),
    ],
)
def test_bad_input_is_refused_before_anything_starts(flags, cause, tmp_path, capsys):
    assert main(["explore", "--out", str(tmp_path), *flags]) == 2
    assert cause in capsys.readouterr().err


def test_the_published_schema_is_the_models(capsys):
    assert main(["explore", "--schema"]) == 0
    assert capsys.readouterr().out == SCHEMA.read_text(), f"run: ktconform explore --schema > {SCHEMA.name}"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"sequences": 9, "untested": {"slow": 1}, "unrepeated": [SEEN]}, 0),
        ({}, 3),
        ({"sequences": 9, "untested": {"slow": 9}}, 3),
        ({"sequences": 9, "unexamined": [SEEN]}, 3),
        ({"sequences": 9, "problems": [Problem(part="etcd", cause="it ended")]}, 3),
    ],
)
def test_nothing_new_is_said_only_of_an_exploration_that_ran_to_its_end(fields, code):
    assert Exploration(format=1, **fields).exit_code == code


@pytest.mark.cluster
def test_a_seeded_exploration_finds_a_planted_fault_and_shrinks_it_to_one_operation(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("ktconform.explore.explorer.GRACE_SECONDS", 900)
    # Drawn from the whole table, what a seed gives would change with every new step in the features.
    drawn = ("label-pods", "select", "new-image", "larger-requests", "more-parallel", "hold")
    few = replace(
        table(),
        states={name: table().states[name] for name in ("running", "waiting")},
        operations={name: table().operations[name] for name in drawn},
    )
    monkeypatch.setattr("ktconform.explore.sequences.table", lambda: few)
    edits = {"label-pods": "pod.metadata.labels.late", "select": "pod.spec.nodeSelector.zone"}
    is_edited = " || ".join(f"$({path}) != null" for path in edits.values())
    starts_edited = f"$old(spec.suspend) && !$(spec.suspend) && ({is_edited})"
    refusal = Interception.model_validate({"write": "Kueue updates Job", "if": starts_edited, "refuse": True})

    def new_cluster():
        sources = [Source("kueue", catalogue.program("kueue").newest)]
        return LocalCluster(sources, catalogue.kubernetes_release(None), print, admission_policies=True)

    def plant(cluster, session):
        Planter(cluster, session).plant({"planted": PlantedFault.model_construct(plant=[refusal])})
        return under(session, "planted")

    shifts = Shifts(new_cluster, Timeouts(), workers=12, prepare=plant)
    explorer = Explorer(Scope(["Job"], minutes=0.02, seed=3, sweep=False), new_cluster(), shifts, load_spec())
    explorer.explore()
    result = Exploration(format=1, folder=str(tmp_path))
    record.fill(result, explorer)
    record.save(result, explorer.ledger.causes, tmp_path)

    found = min((each for each in result.findings if each.oracle == "INV-20"), key=lambda each: len(each.operations))
    assert found.operations in [[name] for name in edits]
    assert any(len(each.sequence.operations) > 1 for cause in explorer.ledger.causes for each in cause.sightings)
    assert (found.shown, result.exit_code) == (found.tries, 1)
    jsonschema.validate(json.loads((tmp_path / "exploration.json").read_text()), json.loads(SCHEMA.read_text()))
    assert found.title in (tmp_path / "exploration.html").read_text()
    assert main(["lint", "--features", str(tmp_path / found.feature)]) == 0
    assert main(["bug", str(tmp_path), found.id]) == 0
    assert "kubectl" in capsys.readouterr().out
