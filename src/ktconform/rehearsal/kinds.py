"""The kinds of object that a rehearsal knows, and how it names one."""

from typing import NamedTuple

from ktconform.kube.objects import Obj
from ktconform.model.controllers import CONTROLLER_TABLE
from ktconform.model.kinds import KINDS
from ktconform.model.kinds import RUNTIMES as RUNTIMES
from ktconform.model.kinds import SUSPENDABLE as SUSPENDABLE
from ktconform.rehearsal.trees import values_of

KUEUE = CONTROLLER_TABLE["kueue"].group
TRAINER = CONTROLLER_TABLE["trainer"].group
CRD_ENDINGS = tuple(f".{each.group}" for each in CONTROLLER_TABLE.values())
QUEUE_LABEL = f"{KUEUE}/queue-name"
POD_GROUP_LABEL = f"{KUEUE}/pod-group-name"
POD_GROUP_SIZE = f"{KUEUE}/pod-group-total-count"
HIDDEN = "hidden-"
"""How the placeholder for an environment value starts."""


def _groups(part: str) -> dict[str, str]:
    return {kind.name: kind.group for kind in KINDS.values() if kind.rehearsal == part}


JOBS = _groups("job")
JUDGED = _groups("judged")
"""Not jobs, but an upgrade can change or refuse them. In the order in which they are created."""
SUPPORT = _groups("support")
"""Created as they are, and not judged."""
CONSULTED = _groups("consulted")
GROUPS = JOBS | JUDGED | SUPPORT | CONSULTED
SERVING = tuple(kind for kind in JOBS if KINDS[kind].held_by in ("each Pod", "Pod group"))
"""They never finish, and Kueue queues their Pods."""
HALVES = tuple(kind for kind in JOBS if KINDS[kind].crd)
"""Only Kueue's half of these is rehearsed, as their operators do not run."""
CLUSTER_SCOPED = {kind for kind in GROUPS if not KINDS[kind].namespaced}
FOREIGN_GROUPS = {
    **dict.fromkeys(("MPIJob", "PyTorchJob", "TFJob", "XGBoostJob", "PaddleJob", "JAXJob", "MXJob"), "kubeflow.org"),
    **dict.fromkeys(("RayJob", "RayCluster", "RayService"), "ray.io"),
    "AppWrapper": "workload.codeflare.dev",
    "LeaderWorkerSet": "leaderworkerset.x-k8s.io",
    "SparkApplication": "sparkoperator.k8s.io",
}
FOREIGN_JOBS = set(FOREIGN_GROUPS)
"""Kueue queues them, and they are not of Kubernetes, JobSet or Trainer. Those that are not known are not rehearsed."""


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
    """Whether its kind and group are in the table. Volcano's Job, for one, is not.

    Of a half, only one API version is known, and only a job with Pods of its own.
    """
    if obj["kind"] in HALVES:
        return obj["apiVersion"] == KINDS[obj["kind"]].api and any(values_of(obj.get("spec"), "containers"))
    return GROUPS.get(obj["kind"]) == group_of(obj)


def is_exported(obj: Obj) -> bool:
    """Whether it has been in a cluster, rather than only in an editor."""
    metadata = obj["metadata"]
    return any(metadata.get(key) for key in ("uid", "resourceVersion", "creationTimestamp")) or bool(obj.get("status"))
