"""Whole rehearsals, on real controllers."""

import pytest
from productions import configuration, exported, job, queues, runtime, serving, text, trainjob, varied

from ktconform.releases.catalogue import catalogue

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
    result = rehearse(*RESTART, "--no-remedy", "--to-config", files[1], files[0])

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


@pytest.mark.on_demand
def test_a_job_that_never_starts_is_not_blamed_on_the_upgrade(rehearse, saved):
    result = rehearse(*ONLY_KUEUE, saved(text(*queues(), job("score"), job("lost", queue="typo"))))
    assert (result.code, result.record["answer"]["word"]) == (0, "safe")
    assert [result.objects[name]["outcome"] for name in ("score", "lost")] == ["unaffected", "already-broken"]


@pytest.mark.on_demand
def test_pods_never_wait_for_the_claims_that_stand_in_for_theirs(rehearse, saved):
    """Ten at once, as a claim that is bound late shows only in a race."""
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claims = [{"metadata": {"name": "data"}, "spec": spec}]
    stores = [serving("StatefulSet", f"store{number}", volumeClaimTemplates=claims) for number in range(10)]
    result = rehearse(*ONLY_KUEUE, saved(text(*queues(gpus=10), *stores, configuration("pod", "statefulset"))))
    assert {each["outcome"] for each in result.objects.values()} == {"unaffected"}, result.out


@pytest.mark.on_demand
def test_the_sample(rehearse):
    result = rehearse()
    assert (result.code, result.record["answer"]["word"]) == (1, "safe-after-steps")
    jobs = {name: (each["state"], each["outcome"]) for name, each in result.objects.items() if each["is_job"]}
    assert jobs == {
        "pretrain": ("running", "broken"),
        "score": ("running", "unaffected"),
        "finetune": ("queued", "broken"),
        "distil": ("paused", "broken"),
    }
    assert "broken" not in outcomes(result, "pretrain", "remedy").values()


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
