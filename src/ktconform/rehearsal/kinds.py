"""The kinds of object that a rehearsal knows, and how it names one."""

from typing import NamedTuple

from ktconform.kube.objects import Obj

KUEUE = "kueue.x-k8s.io"
TRAINER = "trainer.kubeflow.org"
QUEUE_LABEL = f"{KUEUE}/queue-name"
POD_GROUP_LABEL = f"{KUEUE}/pod-group-name"
HIDDEN = "hidden-"
"""How the placeholder for an environment value starts."""

JOBS = {
    "TrainJob": TRAINER,
    "JobSet": "jobset.x-k8s.io",
    "Job": "batch",
    "CronJob": "batch",
    "Deployment": "apps",
    "StatefulSet": "apps",
    "Pod": "",
}
JUDGED = {
    "WorkloadPriorityClass": KUEUE,
    "Topology": KUEUE,
    "ResourceFlavor": KUEUE,
    "Cohort": KUEUE,
    "ClusterQueue": KUEUE,
    "LocalQueue": KUEUE,
    "ClusterTrainingRuntime": TRAINER,
    "TrainingRuntime": TRAINER,
}
"""Not jobs, but an upgrade can change or refuse them. In the order in which they are created."""
SCENERY = {"Namespace": "", "PriorityClass": "scheduling.k8s.io", "RuntimeClass": "node.k8s.io", "LimitRange": ""}
"""Created as they are, and not judged."""
CONSULTED = {
    "Node": "",
    "Workload": KUEUE,
    "AdmissionCheck": KUEUE,
    "ReplicaSet": "apps",
    "ServiceAccount": "",
    "PersistentVolumeClaim": "",
}
GROUPS = JOBS | JUDGED | SCENERY | CONSULTED
SUSPENDABLE = ("TrainJob", "JobSet", "Job")
SERVING = ("Deployment", "StatefulSet")
"""They never finish, and Kueue queues their Pods."""
RUNTIMES = ("ClusterTrainingRuntime", "TrainingRuntime")
CLUSTER_SCOPED = {
    *("Namespace", "Node", "PriorityClass", "RuntimeClass", "WorkloadPriorityClass", "Topology", "ResourceFlavor"),
    *("Cohort", "ClusterQueue", "AdmissionCheck", "ClusterTrainingRuntime"),
}
FOREIGN_GROUPS = {
    **dict.fromkeys(("MPIJob", "PyTorchJob", "TFJob", "XGBoostJob", "PaddleJob", "JAXJob", "MXJob"), "kubeflow.org"),
    **dict.fromkeys(("RayJob", "RayCluster", "RayService"), "ray.io"),
    "AppWrapper": "workload.codeflare.dev",
    "LeaderWorkerSet": "leaderworkerset.x-k8s.io",
    "SparkApplication": "sparkoperator.k8s.io",
}
FOREIGN_JOBS = set(FOREIGN_GROUPS)
"""Kueue queues them, but their own controllers do not run here."""


class Ref(NamedTuple):
    kind: str
    namespace: str
    name: str

    @classmethod
    def of(cls, obj: Obj) -> "Ref":
        return cls(obj["kind"], obj["metadata"].get("namespace", ""), obj["metadata"]["name"])

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace + '/' if self.namespace else ''}{self.name}"


def group_of(obj: Obj) -> str:
    return str(obj["apiVersion"]).rpartition("/")[0]


def is_known(obj: Obj) -> bool:
    """Volcano's Job, for one, is not."""
    return GROUPS.get(obj["kind"]) == group_of(obj)


def is_exported(obj: Obj) -> bool:
    """It has been in a cluster, rather than only in an editor."""
    metadata = obj["metadata"]
    return any(metadata.get(key) for key in ("uid", "resourceVersion", "creationTimestamp")) or bool(obj.get("status"))
