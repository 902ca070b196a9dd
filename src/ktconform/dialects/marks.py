"""The labels, gates and finalizers that the controllers put on objects."""

QUEUE = "kueue.x-k8s.io/queue-name"
MANAGED = "kueue.x-k8s.io/managed"
GATE = "kueue.x-k8s.io/admission"
TOPOLOGY_GATE = "kueue.x-k8s.io/topology"
PARENT = "kueue.x-k8s.io/pod-suspending-parent"
REPLICATED_JOB = "jobset.sigs.k8s.io/replicatedjob-name"
TRAINER_STEP = "trainer.kubeflow.org/trainjob-ancestor-step"
