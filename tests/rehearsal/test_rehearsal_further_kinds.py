"""Jobs beyond those of Kubernetes, JobSet and Trainer, and those that need a check or a device."""

import pytest
from productions import KUEUE, QUEUE, configuration, exported, job, obj, pod_template, queues, text

from ktconform.rehearsal.plan.world import plan
from ktconform.rehearsal.request import releases
from ktconform.releases.catalogue import catalogue

RELEASE = f"kueue={catalogue()['default']['kueue']}"
ONLY_KUEUE = (f"{RELEASE},trainer=none", RELEASE)
RESTART = ("--from", ONLY_KUEUE[0], "--to", RELEASE)
QUEUED = {QUEUE: "gpus"}
GROUP, SIZE = "kueue.x-k8s.io/pod-group-name", "kueue.x-k8s.io/pod-group-total-count"


def rayjob():
    workers = {"groupName": "small", "replicas": 2, "rayStartParams": {}, "template": pod_template()}
    cluster = {"headGroupSpec": {"rayStartParams": {}, "template": pod_template()}, "workerGroupSpecs": [workers]}
    spec = {"shutdownAfterJobFinishes": True, "submissionMode": "HTTPMode", "rayClusterSpec": cluster}
    return obj("ray.io/v1", "RayJob", "ray", spec | {"runtimeEnvYAML": "env_vars: {KEY: hunter2}"}, labels=QUEUED)


def pytorchjob():
    roles = {role: {"replicas": 1, "template": pod_template("pytorch")} for role in ("Master", "Worker")}
    return obj("kubeflow.org/v1", "PyTorchJob", "torch", {"pytorchReplicaSpecs": roles}, labels=QUEUED)


def mpijob():
    roles = {role: {"replicas": 1, "template": pod_template()} for role in ("Launcher", "Worker")}
    return obj("kubeflow.org/v2beta1", "MPIJob", "mpi", {"mpiReplicaSpecs": roles}, labels=QUEUED)


def member(name):
    pod = obj("v1", "Pod", name, pod_template(restartPolicy="Never")["spec"], labels=QUEUED | {GROUP: "pair"})
    pod["metadata"]["annotations"] = {SIZE: "2"}
    return pod


def appwrapper(*wrapped):
    components = [{"template": each} for each in wrapped]
    return obj("workload.codeflare.dev/v1beta2", "AppWrapper", "wrapper", {"components": components}, labels=QUEUED)


def planned(inventory):
    return plan(inventory, releases(*ONLY_KUEUE)[0])


def test_an_exported_half_is_submitted_without_what_kueue_wrote(inventory_of):
    stored, workload = exported(pytorchjob(), "running")
    del stored["spec"]["suspend"]
    stored["spec"]["runPolicy"] = {"suspend": False}
    stored["spec"]["pytorchReplicaSpecs"]["Master"]["template"]["spec"]["nodeSelector"] = {"example.com/gpu": "a100"}
    workload["spec"]["podSets"] = [{"name": name, "template": pod_template()} for name in ("master", "worker")]
    [found] = planned(inventory_of(*queues(), stored, workload)).jobs
    assert (found.state, found.size) == ("running", 2)
    assert found.manifest["spec"] == pytorchjob()["spec"] | {"runPolicy": {}}


def test_what_cannot_be_rebuilt_is_named(inventory_of):
    secret = obj("v1", "Secret", "key", stringData={"key": "hunter2"})
    older = mpijob() | {"apiVersion": "kubeflow.org/v1"}
    inventory = inventory_of(*queues(), member("alone"), appwrapper(pytorchjob(), secret), older, rayjob())
    obstacles = {each.ref.name: each.obstacle for each in planned(inventory).left_out}
    assert obstacles == {
        "alone": "the input lacks 1 of the Pods of its group",
        "wrapper": "it wraps a PyTorchJob, which does not run inside an AppWrapper in a rehearsal",
        "mpi": "its apiVersion is kubeflow.org/v1, and only kubeflow.org/v2beta1 is rehearsed",
    }
    assert "hunter2" not in repr(inventory.objects)


def behind_a_check():
    flavor, queue, local = queues(gpus=20)
    queue["spec"]["admissionChecksStrategy"] = {"admissionChecks": [{"name": "flex"}]}
    parameters = {"apiGroup": "kueue.x-k8s.io", "kind": "ProvisioningRequestConfig", "name": "flex"}
    check = {"controllerName": "kueue.x-k8s.io/provisioning-request", "parameters": parameters}
    config = obj(KUEUE, "ProvisioningRequestConfig", "flex", {"provisioningClassName": "example.com"}, namespace="")
    return [flavor, queue, local, obj(KUEUE, "AdmissionCheck", "flex", check, namespace=""), config]


def with_devices():
    version, claimed = "resource.k8s.io/v1", job("claims", gpus=0)
    pod = claimed["spec"]["template"]["spec"]
    pod["resourceClaims"] = [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]
    pod["containers"][0]["resources"] = {"claims": [{"name": "gpu"}]}
    devices = {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpus"}}]}
    template = obj(version, "ResourceClaimTemplate", "gpu", {"spec": {"devices": devices}})
    return [obj(version, "DeviceClass", "gpus", {"selectors": []}, namespace=""), template, claimed]


@pytest.mark.cluster
def test_only_the_half_that_kueue_stops_managing_is_broken(rehearse, saved):
    """Every job passes a provisioning check, and Kueue admits none until the Pods of the last are ready."""
    kept = ("batch/job", "pod", "ray.io/rayjob", "ray.io/raycluster", "kubeflow.org/mpijob")
    mappings = [{"name": "nvidia.com/gpu", "deviceClassNames": ["gpus"]}]
    more = {"resources": {"deviceClassMappings": mappings}, "waitForPodsReady": {"timeout": "30m"}}
    stored, workload = exported(job("admitted"), "running")
    ready = {"name": "flex", "state": "Ready", "message": "", "lastTransitionTime": "2024-01-01T00:00:00Z"}
    workload["status"]["admissionChecks"] = [ready]
    jobs = [rayjob(), pytorchjob(), mpijob(), member("left"), member("right"), stored, workload, *with_devices()]
    before = saved(text(*behind_a_check(), *jobs, configuration(*kept, "kubeflow.org/pytorchjob", **more)))
    result = rehearse(
        *RESTART, "--no-remedy", "--to-config", saved(text(configuration(*kept, **more)), "new.json"), before
    )
    found = {name: each["outcome"] for name, each in result.objects.items() if each["is_job"]}
    assert found == dict.fromkeys(found, "unaffected") | {"torch": "broken"}, result.out
    assert len(found) == 7
    assert [item for item in result.record["account"] if item["gap"]] == []
    assert "Only Kueue's half was rehearsed of" in result.record["answer"]["summary"]
    assert "hunter2" not in result.written


@pytest.mark.on_demand
def test_add_ons_run_on_their_own_controllers(rehearse, saved):
    spec = {"replicas": 2, "leaderWorkerTemplate": {"size": 2, "workerTemplate": pod_template()}}
    serving = obj("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "serving", spec, labels=QUEUED)
    result = rehearse(*RESTART, saved(text(*queues(gpus=8), serving, appwrapper(job("inner", queue=None)))))
    assert result.record["answer"]["word"] == "safe", result.out
    seen = {
        (name, check["disturbance"]): check["seen"] for name, each in result.objects.items() for check in each["checks"]
    }
    assert seen["serving", "re-admit"] == "it starts again: 4 Pods running on a100"
    assert seen["wrapper", "replace-pod"] == "the Pod is replaced: 1 Pod running on a100"
