"""What counts as evidence for a job, and what one job's trouble may cost the others."""

import json
from unittest.mock import Mock

import pytest
from productions import exported, job, obj, part, queues, runtime, serving, trainjob

from ktconform.errors import Outage
from ktconform.kube.errors import Refused
from ktconform.rehearsal.judge.faults import Fault
from ktconform.rehearsal.judge.findings import Findings, Sighting
from ktconform.rehearsal.judge.remedy_plan import RemedyPlan
from ktconform.rehearsal.judge.verdicts import Evidence, Judge
from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.plan import shapes
from ktconform.rehearsal.plan.world import plan
from ktconform.rehearsal.runs.copy import Copy
from ktconform.rehearsal.runs.logs import Log
from ktconform.releases.catalogue import choose

RELEASES = choose(None, None, None)
POD = {"kind": "Pod", "metadata": {"uid": "p"}, "spec": {"containers": []}, "status": {"phase": "Running"}}


def gaps(inventory):
    found = {}
    for (name, _), subjects in inventory.notes.gaps.items():
        found.setdefault(name, set()).update(subjects)
    return found


def run(phase, world, faults=None, *, waiting=(), complete=True):
    """Every job runs, but for those that are `waiting`. `faults` gives the text of one by the job's name."""
    findings = Findings(phase, complete=complete)
    for each in world.jobs:
        text = (faults or {}).get(each.ref.name)
        view = JobView(each.manifest, pods=[] if each.ref.name in waiting else [POD])
        findings.sightings[each.ref].append(Sighting("resubmit", [Fault("a", text)] if text else [], view))
    return findings


def verdicts(inventory, world, control, *runs):
    judge = Judge(inventory, world, Evidence(control, list(runs), RemedyPlan()))
    return {each.name: each for each in judge.verdicts()}


def test_a_job_that_never_had_a_pod_is_no_evidence(inventory_of):
    inventory = inventory_of(*queues(), job("never"), job("mended"), job("fine"))
    world, why = plan(inventory, RELEASES), "its namespace is not selected"
    control = run(None, world, {"never": why, "mended": why}, waiting=["never", "mended"])
    found = verdicts(inventory, world, control, run("upgrade", world, {"never": why}, waiting=["never"]))
    assert [found[name].outcome for name in ("never", "mended", "fine")] == ["not-rehearsed", "changed", "unaffected"]
    assert why in found["never"].summary
    assert gaps(inventory) == {"never-started": {"Job team/never"}}


def test_a_member_has_an_outcome_only_between_two_jobs_that_agree(inventory_of):
    inventory = inventory_of(*queues(), *(job(f"gpus{n}", gpus=n) for n in range(1, 71)))
    world = plan(inventory, RELEASES)
    too_large = {f"gpus{n}": f"it is charged for {n} GPUs" for n in range(20, 71)}
    found = verdicts(inventory, world, run(None, world), run("upgrade", world, too_large))
    expected = {
        10: "unaffected",
        16: "unaffected",
        17: "not-rehearsed",
        30: "not-rehearsed",
        31: "broken",
        40: "broken",
    }
    assert {n: found[f"gpus{n}"].outcome for n in expected} == expected
    assert (found["gpus40"].represented_by, found["gpus17"].represented_by) == ("gpus63", "")
    assert "charged" not in found["gpus40"].summary
    assert found["gpus40"].state == ""


def test_a_later_phase_that_is_cut_short_leaves_the_upgrades_results(inventory_of):
    inventory = inventory_of(*queues(), job("j"))
    world = plan(inventory, RELEASES)
    control, unfinished = run(None, world), Findings("rollback")
    assert verdicts(inventory, world, control, run("upgrade", world), unfinished)["j"].outcome == "unaffected"
    assert verdicts(inventory, world, control, run("upgrade", world, complete=False))["j"].outcome == "not-rehearsed"


def test_only_a_new_panic_is_a_gap(inventory_of):
    inventory = inventory_of(*queues(), job("j"))
    world = plan(inventory, RELEASES)
    control, upgraded = run(None, world), run("upgrade", world)
    control.panics, upgraded.panics = ["Kueue panics: old"], ["Kueue panics: old", "Kueue panics: new"]
    verdicts(inventory, world, control, upgraded)
    assert list(inventory.notes.gaps) == [("controller-panics", "only after the upgrade, Kueue panics: new")]


def test_panics_are_found_in_a_log(tmp_path):
    lines = [
        {"msg": "Observed a panic", "namespace": "team", "name": "t", "panic": "nil map", "stacktrace": "goroutine 1"},
        {"msg": "Observed a panic", "panic": "out of range"},
        {"msg": "Reconciling", "namespace": "team", "name": "panic"},
    ]
    (tmp_path / "log").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert Log(tmp_path / "log", 0).panics() == {("team", "t"): "nil map", ("", ""): "out of range"}


def test_a_removed_admission_check_is_a_gap_on_its_jobs(inventory_of):
    flavor, queue, local = queues()
    queue["spec"]["admissionChecksStrategy"] = {"admissionChecks": [{"name": "provision"}]}
    inventory = inventory_of(flavor, queue, local, job("checked"), job("outside", queue=None))
    plan(inventory, RELEASES)
    assert gaps(inventory) == {"admission-checks": {"ClusterQueue main", "Job team/checked"}}


@pytest.mark.parametrize(
    ("given", "is_gap"), [([], False), ([0, 1, 2], False), ([1, 2], True), ([0, 2], True), ([0, 1], True)]
)
def test_a_stand_in_is_a_gap_beside_queues_that_are_given(inventory_of, given, is_gap):
    inventory = inventory_of(*(queues()[index] for index in given), job("j"))
    plan(inventory, RELEASES)
    assert gaps(inventory) == ({"stand-in-queues": {"Job team/j"}} if is_gap else {})


def test_the_limit_is_on_all_the_pods_of_a_job(inventory_of):
    wide = part("wide", None, replicas=40)
    wide["template"]["spec"]["parallelism"] = 26
    inherits = trainjob("inherits", "huge")
    del inherits["spec"]["trainer"]["numNodes"]
    jobset = obj("jobset.x-k8s.io/v1alpha2", "JobSet", "product", {"replicatedJobs": [wide]})
    within = [
        trainjob("overrides", "huge"),
        job("few", parallelism=5000, completions=2),
        serving("Deployment", "web", 1000),
    ]
    world = plan(inventory_of(runtime("huge", numNodes=4096), inherits, jobset, *within), RELEASES)
    assert {each.ref.name: each.size for each in world.left_out} == {"inherits": 4096, "product": 1040}
    assert [each.size for each in world.jobs] == [1, 2, 1000]


def test_the_number_of_shapes_has_a_limit(inventory_of):
    jobs = [job("j") for _ in range(shapes.MOST_SHAPES + 5)]
    for number, each in enumerate(jobs):
        each["metadata"]["namespace"] = f"team{number}"
    namespaces = [obj("v1", "Namespace", each["metadata"]["namespace"], namespace="") for each in jobs]
    world = plan(inventory_of(*namespaces, *jobs), RELEASES)
    assert (len(world.jobs), len(world.left_out)) == (shapes.MOST_SHAPES, 5)
    assert "at most 500 shapes" in world.left_out[0].obstacle
    assert sum(each["kind"] == "Namespace" for each in world.setting) == shapes.MOST_SHAPES


@pytest.mark.parametrize("others", [1, 40])
def test_a_job_that_cannot_be_planned_costs_no_other(inventory_of, others):
    stored, workload = exported(job("torn"), "running")
    workload["status"]["admission"]["podSetAssignments"][0]["topologyAssignment"] = {"slices": [{}]}
    world = plan(inventory_of(*queues(), stored, workload, *(job(f"j{n}") for n in range(others))), RELEASES)
    [left_out] = world.left_out
    assert (left_out.ref.name, "cannot handle it" in left_out.obstacle) == ("torn", True)
    assert sum(1 + len(each.stands_for) for each in world.jobs) == others


@pytest.mark.parametrize("error", [KeyError("odd"), Refused(422, {"message": "odd"}), Outage("API server", "500 odd")])
def test_an_error_about_one_job_gives_up_that_job(inventory_of, error):
    world = plan(inventory_of(job("bad"), job("good")), RELEASES)
    (bad, good), copy = world.jobs, Copy(Mock(), world, Findings(None))
    copy.uids = {bad.ref: "1", good.ref: "2"}
    with copy.failing_alone(bad.ref):
        raise error
    assert copy.jobs == [good]
    assert "odd" in copy.findings.unbuilt[bad.ref]


def test_an_outage_of_the_cluster_is_laid_to_no_job(inventory_of):
    world, cluster = plan(inventory_of(job("j")), RELEASES), Mock()
    cluster.canaries.try_writes.side_effect = Outage("API server", "no answer")
    copy = Copy(cluster, world, Findings(None))
    with pytest.raises(Outage, match="no answer"), copy.failing_alone(world.jobs[0].ref):
        raise Outage("API server", "500")
    assert not copy.findings.unbuilt
