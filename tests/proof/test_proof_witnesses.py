import pytest

from ktconform.errors import BadInput
from ktconform.language.suite import load_spec
from ktconform.proof import faults, schemas
from ktconform.proof.faults import PlantedFault, SchemaChange
from ktconform.proof.witnesses import describe, gather, release_sets

SPEC = load_spec()
SOUND = """\
- scenario: PAR-01/job
  fault: No defaults.
  plant: [bypass: Kueue mjob.kb.io]
  step: '"train" is suspended'
  seen: unsuspended
"""


def fault(**changes):
    entry = {"scenario": "TOL-02/matching", "fault": "x", "plant": [{"bypass": "Kueue *"}], "step": "x", "seen": "x"}
    return PlantedFault.model_validate(entry | changes)


def planted(**changes):
    return next(each for each in gather(SPEC, [fault(**changes)], ["default"]) if each.fault)


def test_every_fault_names_a_step_that_its_scenario_has():
    assert {each.scenario.id: each.flaw for each in gather(SPEC, faults.load(), release_sets()) if each.flaw} == {}


def test_two_release_sets_give_every_founding_requirement_a_witness():
    witnessed = {each.scenario.requirement for each in gather(SPEC, faults.load(), ["default", "older"])}
    assert [rule.id for rule in SPEC.requirements.values() if rule.founding and rule.id not in witnessed] == []


def test_nine_requirements_in_ten_have_a_witness():
    assert len(describe()) >= 0.9 * len(SPEC.requirements)


def test_every_scenario_of_a_proposed_rule_is_supplied():
    supplied = {each.scenario for each in faults.load() if each.supplied}
    proposed = {each.id for rule in SPEC.requirements.values() if rule.status == "proposed" for each in rule.scenarios}
    assert proposed
    assert proposed <= supplied


def test_a_description_names_the_fault_and_the_release():
    assert "TOL-02/matching fails under a planted fault" in describe()["TOL-02"]
    assert "TOL-02/matching fails on Kueue v0.5.3: " in describe()["TOL-02"]


def test_a_release_is_a_witness_only_where_its_set_is_chosen():
    def rules(sets):
        return {each.scenario.requirement for each in gather(SPEC, [], sets)}

    assert "MBY-04" in rules(["older"]) - rules(["default"])


def test_a_fault_that_breaks_the_set_up_is_no_witness():
    assert "only sets the scene" in planted(step='"train" is waiting').flaw
    assert not planted(step='"train" is running').flaw


def test_a_repeated_step_means_its_last_occurrence_unless_one_is_named():
    step = {"scenario": "TOL-08/pod", "step": '"train" is running'}
    assert planted(**step).step.line > planted(**step, occurrence=1).step.line
    assert "has no step" in planted(**step, occurrence=3).flaw


@pytest.mark.parametrize("changes", [{"scenario": "TOL-02/nope"}, {"releases": "nope"}])
def test_a_fault_for_something_unknown_is_bad_input(changes):
    with pytest.raises(BadInput, match="nope, and there is none"):
        gather(SPEC, [fault(**changes)], ["default"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- [", "line"),
        ("scenario: PAR-01/job", "a list of faults"),
        (SOUND + SOUND.replace("  seen: unsuspended\n", ""), "entry 2: seen"),
        (SOUND.replace("unsuspended", "''"), "seen must not be empty"),
        (SOUND + "  invariant: INV-01\n", "either step or invariant"),
        (SOUND + "  sene: x\n", "sene"),
        (SOUND.replace("[bypass: Kueue mjob.kb.io]", "[write: Kueue updates Job]"), "either refused, or altered"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(BadInput, match=f"(?s)mine.yaml.*{cause}"):
        faults.load(tmp_path)


def test_a_file_from_windows_reads_the_same(tmp_path):
    (tmp_path / "a.yaml").write_text(SOUND)
    (tmp_path / "b.yaml").write_bytes(SOUND.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "empty.yaml").touch()
    first, second = faults.load(tmp_path)
    assert first == second


def test_faults_that_change_one_field_are_planted_in_different_rounds():
    fields = {"a": "spec.managedBy", "b": "spec.managedBy", "c": "spec.suspend"}
    given = {name: fault(plant=[{"crd": f"TrainJob {field}", "drop": "default"}]) for name, field in fields.items()}
    assert [list(each) for each in schemas.rounds(given)] == [["a", "c"], ["b"]]


def test_a_change_that_would_change_nothing_in_the_crd_is_bad_input():
    field = {"default": 1, "x-kubernetes-validations": [{"message": "is immutable"}]}
    crd = {"spec": {"versions": [{"storage": True, "schema": {"openAPIV3Schema": {"properties": {"a": field}}}}]}}

    def changed(**change):
        result = schemas.changed(crd, [SchemaChange.model_validate({"crd": "Kind a"} | change)])
        return result["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["a"]

    assert changed(**{"drop rule": "immutable"}) == {"default": 1, "x-kubernetes-validations": []}
    assert changed(drop="default") == {"x-kubernetes-validations": [{"message": "is immutable"}]}
    for change in ({"drop rule": "other"}, {"drop": "minimum"}, {"crd": "Kind b", "drop": "default"}):
        with pytest.raises(BadInput, match="has no"):
            changed(**change)
