"""From a report to what to do: defects by harm, what a rule rests on, and the script of a bug draft."""

import os
import subprocess
from pathlib import Path

import pytest
import report_samples as samples
from report_samples import HOSTILE, finding, report, scenario

from ktconform.errors import BadInput
from ktconform.language.suite import load_spec
from ktconform.report import bug, script, symptoms
from ktconform.report.digest import Digest
from ktconform.report.formats import html, markdown
from ktconform.report.model import Generated, Known, Look, Request, Setup, StepRecord, Transcript
from ktconform.report.site import facts
from ktconform.runner import logged, saving


def known(name, harm, fixed_in=""):
    made = [{"kind": "Job", "metadata": {"name": "filler"}}, {"kind": "TrainJob", "metadata": {"name": "train"}}]
    defect = Known(summary=f"Defect of {name}", label="O5", harm=harm, fixed_in=fixed_in)
    return scenario(f"{name}/a", "known-violation", findings=[finding(known=defect)], manifests=made)


@pytest.fixture
def many():
    return report(
        *(known(f"VAL-0{number}", "missing check") for number in range(6)),
        known("OLD-01", ""),
        known("ADM-01", "Pods without quota", "Kueue v0.19.1"),
        known("ADM-02", "Pods without quota", "Kueue v9.0.0"),
        known("ADM-03", "Pods without quota"),
    )


def test_defects_go_by_harm_then_by_fix_and_name_the_kind_that_broke(many):
    digest = Digest(many)
    assert [harm.name for harm in digest.harms] == ["Pods without quota", "missing check", "harm not recorded"]
    assert [each.rules[0] for each in digest.defects[:3]] == ["ADM-03", "ADM-02", "ADM-01"]
    assert digest.harms[0].kinds == ["TrainJob"]


def test_a_race_that_showed_in_one_scenario_is_not_listed_as_unseen():
    hidden = scenario("SEL-01/one", known_not_seen=[samples.RACE])
    shown = scenario("SEL-01/two", "known-violation", findings=[finding(known=samples.RACE)])
    assert [each.known for each in Digest(report(hidden)).unseen] == [samples.RACE]
    assert Digest(report(hidden, shown)).unseen == []
    beside_a_violation = scenario("SEL-01/two", "violated", findings=[finding(known=samples.RACE), finding()])
    assert Digest(report(hidden, beside_a_violation)).unseen == []


def test_the_terminal_gives_the_counts_and_the_worst_few(ktconform, saved, many):
    brief, whole = ktconform("report", saved(many)), ktconform("report", saved(many), "--all")
    assert "3 Pods without quota 1 with no fix, 1 with an untested fix, 1 with a tested fix; TrainJob" in brief.words
    assert (brief.out.count("Defect of"), whole.out.count("Defect of")) == (5, 10)
    assert "O5" not in whole.out + markdown.render(many)


def test_a_harm_that_is_not_on_the_list_is_named(tmp_path):
    lines = ["Feature: f", "Known violation: v", "Harm: dire", "In: Kueue", "Step: a", "Seen: b", "Report: none known"]
    (tmp_path / "own.feature").write_text("\n".join([*lines, "Scenario: s", "Given a queue"]))
    with pytest.raises(BadInput, match=r"own.feature:1: 'Harm:' is one of .* not 'dire'"):
        load_spec(tmp_path)


def test_each_of_our_known_violations_has_a_harm():
    assert [rule.id for rule in load_spec().requirements.values() for each in rule.known if not each.harm] == []


def test_a_search_for_no_fix_finds_no_fixed_defect(ktconform):
    listed = ktconform("spec", "--known", "--search", "no fix").words
    assert "; no fix" in listed and "fixed in" not in listed


def test_rules_that_contradict_each_other_say_whose_they_are(ktconform):
    spec = load_spec()
    assert [facts.basis(spec.requirements[name], spec) for name in ("TOL-02", "TOL-19", "TOL-26")] == [
        "upstream",
        "today",
        "ours",
    ]
    assert "shipped" not in ktconform("spec", "TOL-19", "TOL-26").out


def test_a_draft_names_the_other_defects_of_its_rule(ktconform, saved):
    second = known("ADM-07", "job stuck").model_copy(update={"id": "ADM-06/b", "requirement": "ADM-06"})
    ran = ktconform("bug", saved(report(known("ADM-06", "job stuck"), second)), "ADM-06")
    assert "also broke in `ADM-06/b` (Defect of ADM-07)" in ran.out and "ADM-06/b" in ran.err
    assert "no script" in ktconform("bug", saved(report(second)), "--script").err


def test_the_pages_command_for_a_draft_works_where_the_run_was_made(ktconform, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = report(scenario(outcome="violated", evidence=""))
    saving.save(run, {}, Path("out"))
    assert "<code>ktconform bug out/report.json TOL-02/matching</code>" in html.render(run)
    assert ktconform("bug", "out/report.json", "TOL-02/matching").code == 0


def test_the_errors_of_a_stuck_controller_come_first_and_lost_races_not_at_all():
    def zap(error, level="error"):
        return f'{{"level":"{level}","msg":"Reconciler error","error":"{error}"}}\n'

    kueue = zap("once") + zap("Operation cannot be fulfilled") + zap(r"runtime \"r\" not found") * 2 + zap("x", "info")
    jobset = '2026\tERROR\tfailed\t{"error": "bad"}\n' + zap(r"JobSet.jobset.x-k8s.io \"train\" not found")
    found = logged.errors_in({"kueue.log": kueue, "jobset.log": jobset})
    assert found == ['Kueue: runtime "r" not found', "Kueue: once", "JobSet: bad"]


@pytest.mark.parametrize(
    ("now", "then"),
    [('requests "cpu=1" for job "node"', 'requests "cpu=1"'), ("it has changed: spec.x was 1", "it has changed")],
)
def test_what_is_now_said_more_fully_is_still_the_baselines_symptom(now, then):
    assert symptoms.symptom(finding(seen=now)) == symptoms.symptom(finding(seen=then))


def shell(folder, text, kubectl):
    """Runs a script with a kubectl that is these lines of shell."""
    (folder / "kubectl").write_text(f"#!/bin/sh\n{kubectl}\n")
    (folder / "kubectl").chmod(0o755)
    env = {"PATH": f"{folder}:{os.defpath}", "PAUSE": "1"}
    return subprocess.run(["sh", "-c", "sleep() { :; }\n" + text], cwd=folder, env=env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("kubectl", "code"),
    [("echo job-a1 on=yes; echo other on=no", 1), ("echo job-a1 on=no", 0), ("true", 0), ("exit 1", 2)],
    ids=["the same", "another value", "no object", "no cluster"],
)
def test_the_final_check_needs_to_see_what_the_run_saw(tmp_path, kubectl, code):
    look = Look(step=4, resource="workloads", pattern="job-[a-z0-9]+", fields="on={.on}", lines=["on=yes"])
    assert (
        shell(tmp_path, script.render(scenario(outcome="violated"), Transcript(looks=[look])), kubectl).returncode
        == code
    )


@pytest.mark.parametrize(("kubectl", "code"), [("echo suspend=", 1), ("echo suspend=true", 0)])
def test_a_dry_run_is_judged_by_its_answer(tmp_path, kubectl, code):
    tried = Request(step=1, method="POST", resource="jobs", options={"dryRun": "All"}, body={"metadata": {"name": "a"}})
    look = Look(step=4, resource="jobs", pattern="a", fields="suspend={.s}", lines=["suspend="], is_answer=True)
    text = script.render(scenario(outcome="violated"), Transcript(requests=[tried], looks=[look]))
    assert shell(tmp_path, text, kubectl).returncode == code


def test_a_script_that_cannot_judge_says_so(tmp_path):
    result, transcript = scenario(outcome="violated"), Transcript()
    assert not script.judges(result, transcript)
    assert shell(tmp_path, script.render(result, transcript), "true").returncode == 2


def test_hostile_text_in_a_script_stays_text(tmp_path):
    text = (
        HOSTILE.replace("\x00", "").replace("\ud800", "")
        + "\nEOF\ntouch hacked\n$(touch hacked) `touch hacked`'; touch hacked #"
    )
    made = Generated(value="uid-1", field=text, resource=text, namespace=text, pattern="a")
    fields = {
        "resource": text,
        "namespace": text,
        "name": text,
        "subresource": text,
        "options": {"Impersonate-User": text},
    }
    requests = [
        Request(step=1, method="POST", resource=text, body={"metadata": {"name": text}, "spec": {"a": text}}),
        Request(step=1, method="PATCH", body={"a": text, "b": "uid-1"}, generated=[made], **fields),
        Request(step=1, method="DELETE", **fields),
    ]
    looks = [Look(step=2, resource=text, namespace=text, pattern=text, fields=text, lines=[text])]
    setup = Setup(settings=[text], kueue_config={text: text}, frameworks_on=[text], gates={text: {text: True}})
    steps = [StepRecord(keyword=text, text=text, status=status) for status in ("passed", "failed")]
    transcript = Transcript(requests=requests, looks=looks, setup=setup)
    result = scenario(outcome="violated", title=text, steps=steps, findings=[finding(expected=text, seen=text)])
    for printed in (script.clean_up(transcript), script.render(result, transcript)):
        done = shell(tmp_path, printed, "case $1 in get) echo a found;; create|patch) cat >>sent;; esac")
        assert done.returncode == 0 and not (tmp_path / "hacked").exists(), done.stderr
    assert "b: found" in (tmp_path / "sent").read_text()
    result.transcript, result.logged = transcript, [text]
    samples.assert_inert(bug.draft(report(result), result).replace("https://github.com/kubernetes-sigs/kwok", ""))
