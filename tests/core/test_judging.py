"""A record of a known violation excuses one symptom, in one scenario, on the releases that it names."""

import pytest

from ktconform.engine.outcome import judge
from ktconform.language.suite import load_spec
from ktconform.report.model import Crash, Finding, Moment
from ktconform.runner import logs, pairing
from ktconform.runner.plan import result_of
from ktconform.spec.versions import Version

RECORDED = Finding(
    step='the Workload of "train" has tolerations "pool=spot:NoSchedule"', expected="", seen="no tolerations"
)


def judged(scenario, findings, kueue="v0.5.3", gates=()):
    spec = load_spec()
    result = result_of(spec, spec.scenarios[scenario], "could-not-test")
    result.findings = [each.model_copy() for each in findings]
    releases = {"kueue": Version.parse(kueue), "trainer": Version(2, 4, 0)}
    judge(result, spec.requirements[result.requirement], releases, gates)
    return result


def test_the_recorded_symptom_on_a_recorded_release_is_known():
    result = judged("TOL-02/matching", [RECORDED])
    assert result.outcome == "known-violation"
    assert result.findings[0].known.fixed_in == "Kueue v0.6.0"


@pytest.mark.parametrize(
    ("findings", "kueue"),
    [
        ([RECORDED], "v0.6.0"),
        ([RECORDED.model_copy(update={"seen": "there is none"})], "v0.5.3"),
        ([RECORDED.model_copy(update={"step": '"train" is running'})], "v0.5.3"),
        ([RECORDED, Finding(invariant="INV-01", expected="", seen="no tolerations")], "v0.5.3"),
    ],
    ids=["fixed release", "other symptom", "other step", "an invariant as well"],
)
def test_any_other_failure_is_a_violation(findings, kueue):
    assert judged("TOL-02/matching", findings, kueue).outcome == "violated"


def test_a_record_that_names_a_gate_counts_only_where_that_is_on():
    seen = Finding(step='"next" stays waiting', expected="", seen="its Workload is pending (PendingEvaluation: later)")
    assert judged("PRE-24/cycle", [seen], "v0.19.2", ["UnadmittedWorkloadsObservability"]).outcome == "known-violation"
    assert judged("PRE-24/cycle", [seen], "v0.19.2", ["Another"]).outcome == "violated"
    assert not judged("PRE-24/cycle", [], "v0.19.2").known_not_seen


def test_a_record_never_makes_a_failure_and_its_absence_is_pointed_out():
    result = judged("TOL-02/matching", [])
    assert result.outcome == "passed"
    assert [each.label for each in result.known_not_seen] == ["B23"]


@pytest.mark.parametrize(("seen", "outcome"), [("accepted", "not-implemented"), ("there is none", "violated")])
def test_a_proposed_rule_is_not_implemented_only_when_declined_as_recorded(seen, outcome):
    finding = Finding(step='the request is refused because of "*"', expected="", seen=seen)
    assert judged("OWN-13/edit", [finding]).outcome == outcome


def test_a_pair_is_mismatched_only_if_the_placement_never_arrived():
    unplaced = judged(pairing.TRIAL, [Finding(step="Kueue's override", expected="", seen="nothing for job")], "v0.19.2")
    assert "never start" in pairing.mismatch(unplaced).summary
    unplaced.timeline = [Moment(at=1, kind="TrainJob", name="train", state="active")]
    assert "without their placement" in pairing.mismatch(unplaced).summary
    assert not pairing.mismatch(
        judged(pairing.TRIAL, [Finding(step="Kueue's override", expected="", seen="no selector")], "v0.19.2")
    )


def test_logs_give_each_scenario_its_lines_and_each_panic_its_trace(tmp_path):
    (kueue := tmp_path / "kueue.log").write_text(
        '{"msg":"Reconciling","namespace":"kt-tol-02-match-0a1b2c"}\n{"msg":"Reconciling","namespace":"other"}\n'
        '{"msg":"Observed a panic","namespace":"kt-tol-02-match-0a1b2c","stacktrace":"goroutine 7\\nmain.go:12"}\n'
    )
    (trainer := tmp_path / "trainer.log").write_text("panic: nil map\n\ngoroutine 1 [running]:\nmain.main()\n")
    lines, crashes = logs.scan({"Kueue": kueue, "Trainer": trainer}, {"kt-tol-02-match-0a1b2c": "TOL-02/matching"})
    assert lines["TOL-02/matching"]["kueue.log"].count("\n") == 2
    assert [(each.controller, each.scenario) for each in crashes] == [("kueue", "TOL-02/matching"), ("trainer", "")]
    assert "goroutine 7\nmain.go:12" in crashes[0].trace
    assert "main.main()" in crashes[1].trace


@pytest.mark.parametrize(
    ("kueue", "trace", "is_excused"),
    [("v0.19.0", "Observed a panic", True), ("v0.19.2", "Observed a panic", False), ("v0.19.0", "panic: nil", False)],
)
def test_a_panic_is_excused_only_if_it_was_survived_and_is_the_known_violation(kueue, trace, is_excused):
    name, refusal = "WKL-04/no-admission", Finding(step="the request is refused", expected="", seen="panic: nil")
    results = {name: judged(name, [refusal], kueue), "TOL-02/matching": judged("TOL-02/matching", [RECORDED])}
    own, *others = (Crash(controller="kueue", trace=trace, scenario=each) for each in (*results, ""))
    assert logs.unexcused([own, *others], results) == (others if is_excused else [own, *others])


def test_only_scenarios_that_wait_for_a_queued_trainjob_depend_on_the_pair():
    depends = {each.id for each in load_spec().each_scenario() if pairing.depends_on_it(each)}
    assert {"ADM-17/every-level", "PAR-28/trainjob"} <= depends
    assert not {"ADM-01/suspended", "SUS-01/default", "TOL-02/matching", pairing.TRIAL} & depends


@pytest.mark.parametrize(("seen", "outcome"), [("suspended", "known-violation"), ("unsuspended", "violated")])
def test_a_symptom_is_whole_words(seen, outcome):
    finding = Finding(step='"child" is unsuspended', expected="", seen=f"{seen} with 0 running Pods")
    assert judged("PAR-03/queued-child", [finding]).outcome == outcome


@pytest.mark.parametrize(
    ("rest", "outcome"), [(", though Kueue has seen its change", "known-violation"), ("", "violated")]
)
def test_the_race_of_an_edit_with_the_scheduler_excuses_no_edit_that_is_never_retried(rest, outcome):
    finding = Finding(step='"train" is running', expected="", seen=f"its Workload is pending (untolerated taint){rest}")
    assert judged("TOL-02/matching", [finding], "v0.19.2").outcome == outcome
