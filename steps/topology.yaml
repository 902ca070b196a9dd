# The traits of topology-aware scheduling. traits.yaml explains the fields.

# Topologies, flavors and nodes
levels: {means: "The node labels of a topology, from the highest level down.", of: [Topology], needs: kueue}
topology: {means: "The topology of a flavor, which then keeps to the scenario's racks. It comes after any node labels.", needs: kueue}
capacity: {means: "What a node has for Pods. One in a rack starts with cpu=1, which is room for one Pod."}
hostname: {means: "The hostname label of a node, where that is not its name.", codec: text, scoped: true, any: metadata.labels, key: kubernetes.io/hostname}

# What a pod set asks for
required level: {means: The level of which one domain must hold the whole pod set., codec: text, pod: metadata.annotations, key: kueue.x-k8s.io/podset-required-topology, Workload: "spec.podSets[{pod_set}].topologyRequest.required"}
preferred level: {means: The level of which one domain should hold the whole pod set., codec: text, pod: metadata.annotations, key: kueue.x-k8s.io/podset-preferred-topology, Workload: "spec.podSets[{pod_set}].topologyRequest.preferred"}
unconstrained: {means: Whether the pod set may be placed on any nodes., codec: text, pod: metadata.annotations, key: kueue.x-k8s.io/podset-unconstrained-topology}
slice level: {means: The level of which one domain must hold each slice of the pod set., codec: text, pod: metadata.annotations, key: kueue.x-k8s.io/podset-slice-required-topology}
slice size: {means: The Pods of a slice., codec: text, pod: metadata.annotations, key: kueue.x-k8s.io/podset-slice-size}
nested slices: {means: "Slices within slices, each written level=size, from the largest down."}
pod set group: {means: The group whose two pod sets share a domain., codec: text, pod: metadata.annotations, key: kueue.x-k8s.io/podset-group-name, Workload: "spec.podSets[{pod_set}].topologyRequest.podSetGroupName"}
Job count: {means: "The Jobs over which a Workload's pod set is spread, as Kueue counts them for ranks.", codec: yaml, Workload: "spec.podSets[{pod_set}].topologyRequest.subGroupCount"}
Pod retries: {means: How many Pods of a Job may fail and be replaced. It starts as 0., codec: yaml, job: spec.backoffLimit}

# Where it lands
assignment: {means: "The Pods that Kueue assigns to each node, such as a1=2. Without the hostname as a level, east/a=2.", of: [Workload]}
unhealthy nodes: {means: The assigned nodes that Kueue means to swap., of: [Workload]}
eviction reasons: {means: "How often a Workload has been evicted for each reason, such as NodeFailures=1.", of: [Workload]}
Pods on nodes: {means: "The Pods of a job that run on each node, such as a1=2. Those that have not started count under nowhere.", of: &jobs [Job, JobSet, TrainJob, Pod, StatefulSet, Deployment, LeaderWorkerSet, AppWrapper]}
Pods in racks: {means: "The same for each rack, such as a=2.", of: *jobs}
Pods in blocks: {means: "The same for each block, such as east=2.", of: *jobs}
ranks on nodes: {means: "The node of each Pod of a job, by rank: through one Job, and then the next.", of: *jobs}
