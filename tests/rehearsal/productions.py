"""Small productions, built as dictionaries so that each test shows only what it is about."""

import json

QUEUE = "kueue.x-k8s.io/queue-name"
KUEUE = "kueue.x-k8s.io/v1beta2"
TRAINER = "trainer.kubeflow.org/v1alpha1"
GPU = "nvidia.com/gpu"
STEP = "trainer.kubeflow.org/trainjob-ancestor-step"
LONG_AGO = "2024-01-01T00:00:00Z"


def obj(version, kind, name, spec=None, *, namespace="team", labels=None, **rest):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {}) | ({"labels": labels} if labels else {})
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **({"spec": spec} if spec else {}), **rest}


def pod_template(name="main", gpus=1, **spec):
    container = {"name": name, "image": "example.com/work:1", "resources": {"limits": {GPU: gpus}} if gpus else {}}
    return {"spec": {"containers": [container], **spec}}


def queues(gpus=4, version=KUEUE):
    flavor = {"name": "a100", "resources": [{"name": GPU, "nominalQuota": gpus}]}
    groups = [{"coveredResources": [GPU], "flavors": [flavor]}]
    return [
        obj(version, "ResourceFlavor", "a100", {"nodeLabels": {"example.com/gpu": "a100"}}, namespace=""),
        obj(version, "ClusterQueue", "main", {"namespaceSelector": {}, "resourceGroups": groups}, namespace=""),
        obj(version, "LocalQueue", "gpus", {"clusterQueue": "main"}),
    ]


def part(name, step, **more):
    template = {"spec": {"template": pod_template(name, gpus=0)}} | (
        {"metadata": {"labels": {STEP: step}}} if step else {}
    )
    return {"name": name, "template": template, **more}


def runtime(name="plain", parts=None, **policy):
    template = {"spec": {"replicatedJobs": parts or [part("node", "trainer")]}}
    spec = {"mlPolicy": {"numNodes": 1, **policy}, "template": template}
    return obj(TRAINER, "ClusterTrainingRuntime", name, spec, namespace="")


def trainjob(name, runtime="plain", *, queue="gpus", gpus=1, trainer=None, **spec):
    trainer = {"numNodes": 1, "resourcesPerNode": {"limits": {GPU: gpus}}, **(trainer or {})}
    spec = {"runtimeRef": {"name": runtime}, "trainer": trainer, **spec}
    return obj(TRAINER, "TrainJob", name, spec, labels={QUEUE: queue} if queue else None)


def job(name, *, queue="gpus", gpus=1, **spec):
    spec = {"template": pod_template(gpus=gpus, restartPolicy="Never"), **spec}
    return obj("batch/v1", "Job", name, spec, labels={QUEUE: queue} if queue else None)


def serving(kind, name, replicas=1, **spec):
    template = {"metadata": {"labels": {"app": name}}, **pod_template()}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template, **spec}
    return obj("apps/v1", kind, name, spec, labels={QUEUE: "gpus"})


def true(*kinds):
    return [{"type": kind, "status": "True", "reason": kind, "lastTransitionTime": LONG_AGO} for kind in kinds]


def exported(manifest, state, *, gpus=1, status=None, version=KUEUE):
    """The job and its Workload, as `kubectl get` shows them in that state."""
    kind, name = manifest["kind"], manifest["metadata"]["name"]
    ended = {"finished": "Complete", "failed": "Failed"}.get(state)
    stored = {
        **manifest,
        "metadata": {**manifest["metadata"], "uid": f"uid-{name}", "resourceVersion": "7"},
        "spec": {**manifest["spec"], "suspend": state in ("queued", "paused")},
        "status": {"conditions": true(ended) if ended else [], **(status or {})},
    }
    pod_set = "node" if kind == "TrainJob" else "main"
    spec = {
        "queueName": "gpus",
        "active": state != "paused",
        "podSets": [{"name": pod_set, "template": pod_template()}],
    }
    workload = obj(version, "Workload", f"{kind.lower()}-{name}-12345", spec, status={})
    workload["metadata"]["ownerReferences"] = [{"kind": kind, "name": name, "uid": f"uid-{name}", "controller": True}]
    if state == "running":
        assignment = {"name": pod_set, "count": 1, "flavors": {GPU: "a100"}, "resourceUsage": {GPU: str(gpus)}}
        admission = {"clusterQueue": "main", "podSetAssignments": [assignment]}
        workload["status"] = {"admission": admission, "conditions": true("QuotaReserved", "Admitted")}
    elif ended:
        workload["status"] = {"conditions": true("Finished")}
    return [stored, workload]


def configuration(*frameworks, version="v1beta2", **more):
    frameworks = frameworks or ("batch/job", "jobset.x-k8s.io/jobset", "trainer.kubeflow.org/trainjob")
    head = {"apiVersion": f"config.kueue.x-k8s.io/{version}", "kind": "Configuration"}
    return {**head, "integrations": {"frameworks": list(frameworks)}, **more}


def text(*objects):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": list(objects)}, indent=1)


def varied():
    """One of each thing that takes care to rebuild. It has no nodes, namespaces or configuration."""
    fetch = part("dataset-initializer", "dataset-initializer")
    after = part("node", "trainer", dependsOn=[{"name": "dataset-initializer", "status": "Complete"}])
    secret = {"env": [{"name": "TOKEN", "value": "hunter2-in-env"}], "args": ["--key=hunter2-in-args"]}
    claims = [{"metadata": {"name": "data"}, "spec": {"accessModes": ["ReadWriteOnce"]}}]
    claims[0]["spec"]["resources"] = {"requests": {"storage": "1Gi"}}
    nightly = {"metadata": {"labels": {QUEUE: "gpus"}}, "spec": job("x")["spec"]}
    return [
        *queues(gpus=8),
        runtime(),
        runtime("fetching", [fetch, after]),
        *exported(trainjob("running", trainer=secret), "running"),
        *exported(trainjob("done"), "finished"),
        *exported(trainjob("failed"), "failed"),
        *exported(trainjob("paused"), "paused"),
        *exported(trainjob("waiting"), "queued"),
        *exported(job("fragile", backoffLimit=0), "running"),
        trainjob("fetches", "fetching", queue=None),
        serving("StatefulSet", "store", volumeClaimTemplates=claims),
        obj("v1", "Pod", "single", pod_template(restartPolicy="Never")["spec"], labels={QUEUE: "gpus"}),
        obj("batch/v1", "CronJob", "nightly", {"schedule": "0 0 * * *", "jobTemplate": nightly}),
        obj("v1", "Secret", "token", data={"token": "aHVudGVyMg=="}),
    ]


RACK, HOSTNAME = "example.com/rack", "kubernetes.io/hostname"
REQUIRED = "kueue.x-k8s.io/podset-required-topology"


def node(name, labels, gpus=2, **spec):
    room = {"cpu": "8", "memory": "8Gi", "pods": "20"} | ({GPU: str(gpus)} if gpus else {})
    labels = labels | {HOSTNAME: name}
    return obj("v1", "Node", name, spec, namespace="", labels=labels, status={"allocatable": room})


def racks(version=KUEUE, levels=(RACK, HOSTNAME)):
    """Queues whose flavor has a topology, with nodes a1 and a2 in rack a, and b1 and b2 in rack b."""
    flavor, *rest = queues(gpus=8, version=version)
    flavor["spec"]["topologyName"] = "racks"
    topology = obj(version, "Topology", "racks", {"levels": [{"nodeLabel": level} for level in levels]}, namespace="")
    nodes = [node(name, {"example.com/gpu": "a100", RACK: name[0]}) for name in ("a1", "a2", "b1", "b2")]
    return [flavor, *rest, topology, *nodes]


def in_one_rack(name, pods=2, **more):
    manifest = job(name, parallelism=pods, completions=pods, **more)
    manifest["spec"]["template"]["metadata"] = {"annotations": {REQUIRED: RACK}}
    return manifest


def placed(manifest, *nodes, version=KUEUE):
    """Exported while it runs, with a Pod on each of these nodes, whose names differ only in their last character."""
    stored, workload = exported(manifest, "running", gpus=len(nodes), version=version)
    if version == KUEUE:
        values = {"individual": {"prefix": nodes[0][:-1], "roots": [name[-1] for name in nodes]}}
        where = {"slices": [{"domainCount": len(nodes), "podCounts": {"universal": 1}, "valuesPerLevel": [values]}]}
    else:
        where = {"domains": [{"values": [name], "count": 1} for name in nodes]}
    assignment = workload["status"]["admission"]["podSetAssignments"][0]
    assignment |= {"count": len(nodes), "topologyAssignment": {"levels": [HOSTNAME], **where}}
    return [stored, workload]
