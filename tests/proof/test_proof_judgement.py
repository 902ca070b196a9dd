import pytest

from ktconform.language.suite import load_spec
from ktconform.proof import faults
from ktconform.proof.judgement import judge
from ktconform.proof.trials import green_trial, red_trial
from ktconform.proof.witnesses import gather, release_sets
from ktconform.report.model import Finding
from ktconform.runner.plan import result_of

SPEC = load_spec()
WITNESSES = gather(SPEC, faults.load(), release_sets())


def witness_of(rule, sort):
    return next(each for each in WITNESSES if (each.scenario.requirement, each.sort) == (rule, sort))


PLANTED = witness_of("TOL-02", "fault")


def result(witness, outcome, **finding):
    made = result_of(SPEC, witness.scenario, outcome)
    made.findings = [Finding(expected="", **finding)] if finding else []
    return made


def as_recorded(witness, **changes):
    finding = {"step": witness.step.text, "line": witness.step.line, "seen": witness.fault.seen[0]}
    return result(witness, "violated", **finding | changes)


def proof_of(witness, red, green=None):
    results = {trial: each for trial, each in {red_trial(witness): red, green_trial(witness): green}.items() if each}
    return judge([SPEC.requirements[witness.scenario.requirement]], [witness], results)


def test_a_fault_counts_if_the_scenario_breaks_as_recorded_and_passes_without_it():
    proof = proof_of(PLANTED, as_recorded(PLANTED), result(PLANTED, "passed"))
    assert (proof.proved, proof.exit_code) == (["TOL-02"], 0)


@pytest.mark.parametrize(
    ("red", "green", "exit_code", "detail"),
    [
        (result(PLANTED, "passed"), result(PLANTED, "passed"), 1, "should have broken"),
        (as_recorded(PLANTED, line=1), result(PLANTED, "passed"), 1, "another way"),
        (as_recorded(PLANTED, seen="there is none"), result(PLANTED, "passed"), 1, "another way"),
        (as_recorded(PLANTED), as_recorded(PLANTED), 1, "does not pass without the fault"),
        (result(PLANTED, "could-not-test"), result(PLANTED, "passed"), 3, ""),
        (as_recorded(PLANTED), result(PLANTED, "could-not-test"), 3, ""),
        (as_recorded(PLANTED), None, 3, "never ran"),
    ],
)
def test_anything_less_proves_nothing(red, green, exit_code, detail):
    proof = proof_of(PLANTED, red, green)
    assert (proof.proved, proof.exit_code) == ([], exit_code)
    assert detail in proof.witnesses[0].detail


def test_a_fault_for_an_invariant_must_break_that_invariant():
    witness = witness_of("INV-08", "fault")
    seen, passed = witness.fault.seen[0], result(witness, "passed")
    assert proof_of(witness, result(witness, "violated", invariant="INV-08", seen=seen), passed).exit_code == 0
    assert proof_of(witness, result(witness, "violated", invariant="INV-07", seen=seen), passed).exit_code == 1


def test_a_release_counts_only_if_its_known_violation_is_seen():
    witness = witness_of("MBY-04", "release")
    symptom = witness.known.symptoms[0]
    assert proof_of(witness, result(witness, "known-violation", step=symptom.step, seen=symptom.seen[0])).proved
    assert proof_of(witness, result(witness, "violated", step="another", seen=symptom.seen[0])).exit_code == 1
    assert proof_of(witness, result(witness, "passed")).exit_code == 1


def test_a_supplied_behaviour_is_planted_for_the_trial_that_must_pass():
    witness = witness_of("OWN-11", "supplied")
    assert (red_trial(witness).fault, green_trial(witness).fault) == ("", witness.label)
    assert proof_of(witness, as_recorded(witness), result(witness, "passed")).exit_code == 0
    assert proof_of(witness, as_recorded(witness), as_recorded(witness)).exit_code == 1


def test_a_founding_requirement_without_a_witness_fails_the_proof_and_another_is_listed():
    results = {red_trial(PLANTED): as_recorded(PLANTED), green_trial(PLANTED): result(PLANTED, "passed")}
    for rule, exit_code in (("MBY-04", 1), ("EVI-01", 0)):
        proof = judge([SPEC.requirements["TOL-02"], SPEC.requirements[rule]], [PLANTED], results)
        assert (proof.without_witness, proof.exit_code) == ([rule], exit_code)
