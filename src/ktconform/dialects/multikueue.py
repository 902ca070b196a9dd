"""MultiKueue's objects and marks, as each release spells them."""

from ktconform.dialects.apis import Dialect
from ktconform.kube.objects import Obj, labels_of

CLUSTER, CONFIG = "MultiKueueCluster", "MultiKueueConfig"
CONFIG_NAME = "workers"
"""What a scenario calls its one list of workers."""
_ORIGIN = "kueue.x-k8s.io/multikueue-origin"


def is_sent(obj: Obj) -> bool:
    """Whether a manager made this job or Workload on a worker."""
    return _ORIGIN in labels_of(obj)


def cluster(dialect: Dialect, name: str) -> Obj:
    """A worker's record on its manager. Its kubeconfig is in the Secret of the same name."""
    source = {"kubeConfig": {"locationType": "Secret", "location": name}}
    spec = source if dialect.versions["kueue"].endswith("/v1beta1") else {"clusterSource": source}
    return {"kind": CLUSTER, "metadata": {"name": name}, "spec": spec}


def parameters(config: str) -> Obj:
    """What an admission check needs to send jobs to the workers of that list."""
    return {"apiGroup": "kueue.x-k8s.io", "kind": CONFIG, "name": config}
