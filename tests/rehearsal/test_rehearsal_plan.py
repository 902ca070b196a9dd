"""From the objects that were read to the world that is built."""

import pytest
from productions import GPU, KUEUE, QUEUE, configuration, exported, job, obj, queues, runtime, serving, trainjob, varied

from ktconform.errors import BadInput
from ktconform.rehearsal.plan.rewrites import rewritten
from ktconform.rehearsal.plan.world import plan
from ktconform.rehearsal.request import Request, releases, shown
from ktconform.releases.catalogue import choose

OVERRIDE = {"targetJobs": [{"name": "node"}], "spec": {"nodeSelector": {"zone": "b"}}}


@pytest.fixture
def world_of(inventory_of):
    return lambda *objects: plan(inventory_of(*objects), choose(None, None, None))


def of_kind(world, kind):
    return [each for each in world.setting if each["kind"] == kind]


def owned(kind, name, owner_kind, owner, version="batch/v1"):
    child = obj(version, kind, name, {"parallelism": 1})
    child["metadata"]["ownerReferences"] = [{"kind": owner_kind, "name": owner, "uid": "u", "controller": True}]
    return child


def test_each_state_is_told_from_the_export(world_of):
    assert {job.ref.name: job.state for job in world_of(*varied()).jobs} == {
        "running": "running",
        "done": "finished",
        "failed": "failed",
        "paused": "paused",
        "waiting": "queued",
        "fragile": "running",
        "fetches": "new",
        "store": "new",
        "single": "new",
        "nightly": "idle",
    }


def test_only_kueues_writes_are_undone(world_of):
    mine = {"manager": "example.com/me", "trainingRuntimeSpec": {}}
    kueues = {"targetJobs": [{"name": "node"}], "metadata": {"labels": {"kueue.x-k8s.io/podset": "node"}}}
    old = trainjob("old", podTemplateOverrides=[OVERRIDE, kueues], labels={QUEUE: "gpus"})
    new = trainjob("new", runtimePatches=[mine, {"manager": "kueue.x-k8s.io/manager"}])
    placed = job("placed", selector={"matchLabels": {"controller-uid": "u"}})
    placed["spec"]["template"]["spec"]["nodeSelector"] = {"example.com/gpu": "a100"}
    placed["spec"]["template"]["metadata"] = {"labels": {"job-name": "placed", "mine": "kept"}}
    world = world_of(runtime(), *queues(), *(each for one in (old, new, placed) for each in exported(one, "running")))
    expected = job("placed")
    expected["spec"]["template"]["metadata"] = {"labels": {"mine": "kept"}}
    assert [each.manifest for each in world.jobs] == [
        trainjob("old", podTemplateOverrides=[OVERRIDE]),
        trainjob("new", runtimePatches=[mine]),
        expected,
    ]


def test_what_a_job_owns_is_not_replayed(world_of):
    jobset = owned("JobSet", "t", "TrainJob", "t", "jobset.x-k8s.io/v1alpha2")
    children = [jobset, owned("Job", "t-node-0", "JobSet", "t"), owned("Job", "nightly-1", "CronJob", "nightly")]
    assert [each.ref.name for each in world_of(runtime(), trainjob("t"), *children).jobs] == ["t", "nightly-1"]


def test_a_deployment_finds_the_workloads_of_its_pods(world_of):
    _, workload = exported(job("x"), "running")
    workload["metadata"]["ownerReferences"][0] |= {"kind": "Pod", "name": "web-79d9789bf6-qjcsv"}
    [found] = world_of(*queues(), serving("Deployment", "web") | {"status": {"replicas": 1}}, workload).jobs
    assert (found.state, len(found.admitted)) == ("running", 1)


def test_a_job_that_cannot_be_rebuilt_is_named_and_keeps_its_quota(world_of):
    ray = exported(obj("ray.io/v1", "RayJob", "ray", {"x": 1}, labels={QUEUE: "gpus"}), "running", gpus=3)
    orphan = owned("JobSet", "lost", "TrainJob", "lost", "jobset.x-k8s.io/v1alpha2")
    remote = trainjob("remote", managedBy="kueue.x-k8s.io/multikueue")
    world = world_of(*queues(), runtime(), *ray, orphan, remote, trainjob("homeless", "absent"))
    obstacles = {each.ref.name: each.obstacle for each in world.left_out}
    assert not world.jobs
    assert "controller does not run" in obstacles["ray"]
    assert "add the job itself" in obstacles["lost"]
    assert "MultiKueue" in obstacles["remote"]
    assert "ClusterTrainingRuntime absent" in obstacles["homeless"]
    assert [dict(each.usage) for each in world.placeholders] == [{GPU: 3}]


def test_what_the_input_lacks_is_supplied(world_of):
    manifest = job("alone")
    manifest["spec"]["template"]["spec"] |= {
        "serviceAccountName": "reader",
        "nodeSelector": {"zone": "b"},
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}],
    }
    world = world_of(manifest, configuration(managedJobsNamespaceSelector={"matchLabels": {"queued": "yes"}}))
    assert of_kind(world, "Namespace")[0]["metadata"]["labels"]["queued"] == "yes"
    assert any(node["metadata"]["labels"].get("zone") == "b" for node in of_kind(world, "Node"))
    assert {each["metadata"]["name"] for each in of_kind(world, "ServiceAccount")} == {"default", "reader"}
    for kind in ("PersistentVolumeClaim", "LocalQueue", "ClusterQueue", "ResourceFlavor"):
        assert len(of_kind(world, kind)) == 1
    assert not world.judged


def test_nothing_that_reaches_out_is_built(world_of):
    reaching = [
        obj("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "hook", webhooks=[{"name": "a"}]),
        obj(KUEUE, "MultiKueueCluster", "far", {"clusterSource": {}}),
        obj("apiregistration.k8s.io/v1", "APIService", "v1.far", {"service": {}}),
        obj(KUEUE, "AdmissionCheck", "provision", {"controllerName": "kueue.x-k8s.io/provisioning-request"}),
    ]
    flavor, queue, local = queues()
    queue["spec"]["admissionChecksStrategy"] = {"admissionChecks": [{"name": "provision"}]}
    world = world_of(flavor, queue, local, job("j"), *reaching)
    assert not {each["kind"] for each in reaching} & {each["kind"] for each in world.setting}
    assert "admissionChecksStrategy" not in of_kind(world, "ClusterQueue")[0]["spec"]


def test_jobs_of_one_shape_and_state_are_grouped(world_of):
    def one(name, state, value="x", **trainer):
        own = {"image": f"example.com/{name}", "args": [name], "env": [{"name": name.upper(), "value": value}]}
        return exported(trainjob(name, trainer=own | trainer), state)

    many = [each for n in range(40) for each in one(f"job{n}", "running" if n % 2 else "queued")]
    odd = [*one("empty", "queued", ""), *one("auto", "queued", numProcPerNode="auto"), *one("n" * 49, "queued")]
    world = world_of(*queues(), runtime(), *many, *odd)
    assert {each.ref.name: len(each.stands_for) for each in world.jobs} == {
        "job0": 19,
        "job1": 19,
        "empty": 0,
        "auto": 0,
        "n" * 49: 0,
    }
    assert [dict(each.usage) for each in world.placeholders] == [{GPU: 19}]


def test_only_the_extremes_of_size_are_rehearsed_when_there_are_many(world_of):
    assert len(world_of(runtime(), *(trainjob(f"job{n}", gpus=n + 1) for n in range(40))).jobs) == 40
    world = world_of(runtime(), *(trainjob(f"gpus{n}", gpus=n) for n in range(1, 101)))
    assert [int(each.ref.name[4:]) for each in world.jobs] == [1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 63, 64, 100]
    assert [(each.ref.name, each.lower_bound.name) for each in world.jobs[4].stands_for] == [
        ("gpus5", "gpus4"),
        ("gpus6", "gpus4"),
    ]


def test_an_old_manifest_is_respelt():
    old = trainjob("t", trainer={"numProcPerNode": "auto"}, podTemplateOverrides=[OVERRIDE, OVERRIDE])
    new, edits = rewritten(old)
    assert len(edits) == 2
    assert new["spec"]["trainer"] == trainjob("t")["spec"]["trainer"]
    assert len({entry["manager"] for entry in new["spec"]["runtimePatches"]}) == 2
    assert rewritten(new) == (new, [])
    assert rewritten(runtime(torch={"numProcPerNode": "auto"}))[0] == runtime(torch={})


def test_releases():
    old, new = releases("kueue=v0.19.2,trainer=2.3.0", "trainer=v2.4.0")
    assert shown(old) == {"kueue": "v0.19.2", "trainer": "v2.3.0", "jobset": "v0.12.0"}
    assert shown(new) == {"kueue": "v0.19.2", "trainer": "v2.4.0", "jobset": "v0.13.0"}
    assert Request(old, new, "").steps() == [["jobset", "trainer"]]
    old, new = releases("kueue=v0.15.0,trainer=v2.1.0,jobset=v0.12.0", "kueue=v0.19.2,trainer=v2.1.0")
    assert shown(new)["jobset"] == "v0.12.0"
    both = releases("kueue=v0.15.0,trainer=v2.1.0", None)
    assert Request(*both, "", "trainer-first").steps() == [["jobset", "trainer"], ["kueue"]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("v0.19.0", "kueue=v0.19.2", "expected releases such as"),
        ("kueue=latest", "kueue=v0.19.2", "unknown kueue release"),
        ("kueue=v0.19.0,kueue=v0.19.1", "kueue=v0.19.2", "twice"),
        ("kueue=v0.19.0", "trainer=v2.4.0", "--from must too"),
        ("trainer=none", "trainer=v2.4.0", "one side only"),
        ("trainer=v2.0.1", "trainer=v2.1.0", "cannot be rehearsed"),
    ],
)
def test_wrong_releases(old, new, cause):
    with pytest.raises(BadInput, match=cause):
        releases(old, new)
