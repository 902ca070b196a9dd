# The traits of Pod groups. traits.yaml explains the fields.

Pod group: {means: The group of plain Pods that a Pod is one of., codec: text, pod: metadata.labels, key: kueue.x-k8s.io/pod-group-name, needs: kueue}
Pod group size: {means: How many Pods make its group whole., codec: text, pod: metadata.annotations, key: kueue.x-k8s.io/pod-group-total-count, needs: kueue}
Pod group role: {means: "The pod set that a Pod of a group counts towards, which Kueue otherwise works out from its shape.", codec: text, pod: metadata.annotations, key: kueue.x-k8s.io/role-hash, needs: kueue}
retriable: {means: Whether the failed Pods of its group will be replaced., codec: text, pod: metadata.annotations, key: kueue.x-k8s.io/retriable-in-group, needs: kueue}
