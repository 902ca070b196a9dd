"""Whole rehearsals, on real controllers."""

import json
import signal
import subprocess
import sys

import pytest
from productions import (
    GPU,
    configuration,
    exported,
    in_one_rack,
    job,
    node,
    obj,
    placed,
    queues,
    racks,
    runtime,
    serving,
    text,
    trainjob,
    varied,
)
from productions import KUEUE as NEWEST

from ktconform.layout import MANIFESTS
from ktconform.releases import gomodules
from ktconform.releases.catalogue import catalogue, program
from ktconform.spec.versions import Version

KUEUE = f"kueue={catalogue()['default']['kueue']}"
RESTART = ("--from", KUEUE, "--to", KUEUE)
ONLY_KUEUE = ("--from", f"{KUEUE},trainer=none", "--to", KUEUE)


def outcomes(result, name, phase="upgrade"):
    checks = result.objects[name]["checks"]
    return {check["disturbance"]: check["outcome"] for check in checks if check["phase"] == phase}


@pytest.mark.cluster
def test_a_new_configuration_breaks_one_kind_of_job_and_no_other(rehearse, saved):
    """Every state is rebuilt. Kueue then restarts without its Job integration, and with a shorter patience."""
    frameworks = ("jobset.x-k8s.io/jobset", "trainer.kubeflow.org/trainjob", "pod", "statefulset")
    unready = exported(
        trainjob("unready"), "running", status={"jobsStatus": [{"name": "node", "active": 1, "ready": 0}]}
    )
    before = configuration("batch/job", *frameworks, version="v1beta1")
    files = saved(text(*varied(), *unready, before)), saved(text(configuration(*frameworks)), "new.json")
    result = rehearse(*RESTART, "--no-remedy", "--no-contention", "--to-config", files[1], files[0])

    assert result.code == 1
    assert result.record["problems"] == []
    broken = {name for name, each in result.objects.items() if each["outcome"] == "broken"}
    assert broken == {"fragile", "nightly", "unready"}, result.out
    assert outcomes(result, "fragile")["left-alone"] == "unaffected"
    assert outcomes(result, "fragile")["evict"] == "broken"
    assert "PodsReadyTimeout" in result.objects["unready"]["summary"]
    for name in ("running", "fetches"):
        every = ("left-alone", "replace-pod", "evict", "re-admit", "finish", "resubmit")
        assert outcomes(result, name) == dict.fromkeys(every, "unaffected")
    for name, state in {"done": "finished", "failed": "failed", "paused": "paused", "waiting": "queued"}.items():
        assert (result.objects[name]["state"], result.objects[name]["outcome"]) == (state, "unaffected")
    assert "waitForPodsReady" in [each["field"] for each in result.record["configuration"]]
    assert "hunter2" not in result.written + result.out + result.err


@pytest.mark.cluster
def test_a_configuration_that_the_new_release_refuses(rehearse, saved):
    refused = saved(text(configuration("batch/job", featureGates={"NoSuchGate": True})), "new.json")
    result = rehearse(*ONLY_KUEUE, "--to-config", refused, saved(text(*queues(), job("score"))))
    assert (result.code, result.record["answer"]["word"]) == (1, "not-safe")
    [setting] = result.record["configuration"]
    assert setting["effect"] == "refused"
    assert "NoSuchGate" in setting["error"]
    assert result.objects["score"]["outcome"] == "not-rehearsed"


def odd_jobs():
    """None can be rehearsed, each for a reason of its own."""
    claims, foreign, nowhere = job("claims"), job("foreign"), job("nowhere", queue=None)
    claims["spec"]["template"]["spec"]["resourceClaims"] = [{"name": "a", "resourceClaimTemplateName": "a"}]
    foreign["spec"]["template"]["spec"]["schedulerName"] = "volcano"
    nowhere["spec"]["template"]["spec"]["nodeSelector"] = {"example.com/gpu": "none"}
    return [claims, foreign, nowhere, job("refused", backoffLimit=-1), job("lost", queue="typo")]


@pytest.mark.cluster
def test_topology_jobs_run_on_their_racks_beside_jobs_that_cannot(rehearse, saved):
    """Kueue would itself choose rack a. The queue has no GPUs of its own, and borrows those of its cohort's parent."""
    setting = racks()
    queue = setting[1]["spec"]
    lent = json.loads(json.dumps(queue["resourceGroups"]))
    queue["cohortName"], queue["resourceGroups"][0]["flavors"][0]["resources"][0]["nominalQuota"] = "leaf", 0
    setting += [
        obj(NEWEST, "Cohort", "root", {"resourceGroups": lent}, namespace=""),
        obj(NEWEST, "Cohort", "leaf", {"parentName": "root"}, namespace=""),
        node("cpu", {"example.com/gpu": "none"}, gpus=0),
    ]
    older = placed(in_one_rack("older"), "b1", "b2", version="kueue.x-k8s.io/v1beta1")
    jobs = [*placed(in_one_rack("packed"), "b1", "b2"), *older, in_one_rack("new", pods=4), *odd_jobs()]
    result = rehearse(*ONLY_KUEUE, saved(text(*setting, *jobs, configuration("batch/job"))))

    assert (result.code, result.record["problems"]) == (3, []), result.out
    for name, where in {"packed": "rack=b (b1, b2)", "older": "rack=b (b1, b2)", "new": "rack=a (a1, a2)"}.items():
        every = ("left-alone", "replace-pod", "evict", "re-admit", "finish", "resubmit")
        assert outcomes(result, name) == dict.fromkeys(every, "unaffected"), result.out
        assert where in result.objects[name]["summary"]
    reasons = {
        "claims": "claim devices",
        "foreign": "scheduler volcano",
        "nowhere": f"Insufficient {GPU}",
        "refused": "backoffLimit",
        "lost": "LocalQueue typo doesn't exist",
    }
    for name, reason in reasons.items():
        assert result.objects[name]["outcome"] == "not-rehearsed"
        assert reason in result.objects[name]["summary"]


@pytest.mark.on_demand
def test_an_interruption_keeps_what_was_finished(saved, tmp_path):
    """Ctrl-C is pressed twice during the rollback, once the control and the upgrade are done."""
    files = saved(text(*queues(), job("score"), configuration("batch/job")))
    command = [sys.executable, "-m", "ktconform", "rehearse", *ONLY_KUEUE, "--rollback", "--out", tmp_path / "out"]
    with subprocess.Popen([*command, files], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        done = 0
        for line in process.stdout:
            done += line.rstrip().endswith(" done")
            if done == 2 and "rollback" in line:
                break
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGTERM)
        process.communicate()
    record = json.loads((tmp_path / "out" / "rehearsal.json").read_text())
    assert (process.returncode, record["problems"][0]["cause"]) == (3, "interrupted")
    assert {each["outcome"] for each in record["objects"]} == {"unaffected"}


@pytest.mark.on_demand
def test_pods_never_wait_for_the_claims_that_stand_in_for_theirs(rehearse, saved):
    """Ten at once, as a claim that is bound late shows only in a race."""
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claims = [{"metadata": {"name": "data"}, "spec": spec}]
    stores = [serving("StatefulSet", f"store{number}", volumeClaimTemplates=claims) for number in range(10)]
    result = rehearse(*ONLY_KUEUE, saved(text(*queues(gpus=10), *stores, configuration("pod", "statefulset"))))
    assert {each["outcome"] for each in result.objects.values()} == {"unaffected"}, result.out


@pytest.mark.on_demand
def test_a_real_upgrade_breaks_trainjobs_and_the_steps_save_them(rehearse, saved):
    """The sample production, and a Job on racks whose placement the new Kueue must take over."""
    old = "kueue.x-k8s.io/v1beta1"
    spare = node("spare", {"example.com/capacity": "reserved"}, gpus=8)
    racked = placed(in_one_rack("racked"), "b1", "b2", version=old)
    on_racks = saved(text(*racks(old), spare, *racked, configuration(version="v1beta1")))
    new = f"{KUEUE},trainer={catalogue()['default']['trainer']}"
    result = rehearse(
        "--from", "kueue=v0.15.0,trainer=v2.1.0", "--to", new, MANIFESTS / "sample-production.yaml", on_racks
    )
    assert (result.code, result.record["answer"]["word"]) == (1, "safe-after-steps"), result.out
    jobs = {name: (each["state"], each["outcome"]) for name, each in result.objects.items() if each["is_job"]}
    assert jobs == {
        "pretrain": ("running", "broken"),
        "score": ("running", "unaffected"),
        "finetune": ("queued", "broken"),
        "distil": ("paused", "broken"),
        "racked": ("running", "unaffected"),
    }
    assert "rack=b (b1, b2)" in result.objects["racked"]["summary"]
    assert "broken" not in outcomes(result, "pretrain", "remedy").values()


@pytest.mark.on_demand
def test_a_patch_upgrade_is_safe(rehearse, saved):
    """The same production and racks, from Kueue v0.19.0, which is quick to build after the default release."""
    spare = node("spare", {"example.com/capacity": "reserved"}, gpus=8)
    config = configuration("batch/job", "jobset.x-k8s.io/jobset", "trainer.kubeflow.org/trainjob")
    racked = in_one_rack("racked")
    resources = racked["spec"]["template"]["spec"]["containers"][0]["resources"]
    resources["requests"] = resources["limits"]  # With limits alone, Kueue v0.19.0 panics when the control restarts it.
    on_racks = saved(text(*racks(), spare, *placed(racked, "b1", "b2"), config))
    old = f"kueue=v0.19.0,trainer={catalogue()['default']['trainer']}"
    result = rehearse("--from", old, "--to", KUEUE, MANIFESTS / "sample-production.yaml", on_racks)
    assert (result.code, result.record["answer"]["word"]) == (0, "safe"), result.out
    jobs = {name: each["outcome"] for name, each in result.objects.items() if each["is_job"]}
    assert jobs == dict.fromkeys(("pretrain", "score", "finetune", "distil", "racked"), "unaffected")
    assert "rack=b (b1, b2)" in result.objects["racked"]["summary"]


@pytest.mark.on_demand
def test_a_job_that_stalls_the_controllers_is_named_and_set_aside(rehearse, saved):
    objects = [*queues(), runtime(), job("score"), trainjob("word", trainer={"numProcPerNode": "auto"})]
    result = rehearse(
        "--from", "kueue=v0.15.0,trainer=v2.1.0", "--to", KUEUE + ",trainer=v2.4.0", "--rollback", saved(text(*objects))
    )
    assert "cannot unmarshal string" in result.objects["word"]["errors"][0]
    assert result.objects["score"]["outcome"] == "unaffected"
    assert "left-behind" in [each["effect"] for each in result.record["configuration"]]


@pytest.mark.on_demand
def test_a_jobset_that_the_new_trainer_builds_differently(rehearse, saved):
    bare = trainjob("bare", "torch")
    del bare["spec"]["trainer"]
    objects = [*queues(), runtime("torch", torch={}), bare, trainjob("usual", "torch")]
    result = rehearse("--from", f"{KUEUE},trainer=v2.3.0", "--to", "trainer=v2.4.0", saved(text(*objects)))
    assert result.record["answer"]["word"] == "safe-after-steps"
    assert result.objects["usual"]["outcome"] == "unaffected"
    assert outcomes(result, "bare")["evict"] == "broken"
    assert any("field is immutable" in error for error in result.objects["bare"]["errors"])


@pytest.mark.on_demand
def test_a_candidate_takes_the_place_of_the_new_release(rehearse, saved):
    """It is offered as the release that runs already, and is really v0.19.0."""
    older = gomodules.binary(program("kueue"), Version.parse("v0.19.0"), print)
    result = rehearse(*ONLY_KUEUE, "--kueue-binary", older, saved(text(*queues(), job("score"))))
    assert result.code == 0, result.out
    assert result.record["to"]["kueue"].endswith(f"(candidate {older})")
    assert "The upgrade breaks no job." in result.record["answer"]["summary"]
