# The traits that steps give to objects, and look for on them: `selector "pool=blue"`, `nodes 3`, `no label "team"`.
#
# A trait says where it lives: under a kind's name, under `any` kind, or relative to the `job` template, the `pod`
# template or the `container` of whichever kind has one. Paths are those of the newest releases.
#   codec    how the quoted text maps to the value; see language/codecs.py
#   partial  other items may stand beside those that are named
#   scoped   the items name cluster-wide objects of the scenario
#   key      the trait is this one key of the mapping at its path
#   size     it is also the size of every kind whose record gives this path
#   needs    the controller without which it means nothing
#   amounts  its items are amounts of resources
#   of       the kinds on which a trait with no path can be looked for
# A trait with no path is worked out by language/readers.py or writers.py, or by a function marked @reads or @writes.
# Each other YAML file here adds the traits of one area.

# Any object
label: {means: One of its own labels., codec: pairs, partial: true, any: metadata.labels, Update: labels}
annotation: {means: One of its own annotations., codec: pairs, partial: true, any: metadata.annotations, Update: annotations}
finalizer: {means: One of its finalizers., codec: words, partial: true, any: metadata.finalizers}
name: {means: "Its name, where that is not the one by which the scenario calls it.", codec: text, any: metadata.name}
name length: {means: A name of so many characters.}
namespace: {means: Another namespace of the scenario's own.}
condition: {means: "A condition, written Type=Status (Reason): message, of which the start is enough.", codec: conditions, partial: true, any: status.conditions}
event: {means: "An event about it, written Reason: message, of which the start is enough.", partial: true}
owner: {means: "The scenario's object that controls it. When looked for, any owner, as Kind name.", partial: true}
stale owner: {means: "A controller reference with that object's name, and another uid."}
missing owner: {means: A controller reference to a Job that does not exist.}
field: {means: "Any field, written path: YAML.", codec: field, any: ""}

# Jobs
queue: {means: The LocalQueue that it names., codec: text, any: metadata.labels, key: kueue.x-k8s.io/queue-name, Workload: spec.queueName, needs: kueue}
priority class: {means: The WorkloadPriorityClass that it names., codec: text, scoped: true, any: metadata.labels, key: kueue.x-k8s.io/priority-class, Workload: spec.priorityClassRef.name, needs: kueue}
time limit: {means: The seconds for which Kueue lets it run., codec: text, any: metadata.labels, key: kueue.x-k8s.io/max-exec-time-seconds, needs: kueue}
suspend: {means: Its suspend flag., codec: yaml, any: spec.suspend}
managedBy: {means: The controller that is to run it., codec: text, any: spec.managedBy}
parallelism: {means: How many Pods a Job runs at once., codec: yaml, job: spec.parallelism}
completions: {means: How many Pods of a Job must succeed., codec: yaml, job: spec.completions}
replicas: {means: "The copies of a replicated job, or the Pods of a Deployment or StatefulSet.", codec: yaml, replicated: replicas, size: spec.replicas}
ready replicas: {means: The ready Pods that a Deployment or StatefulSet reports., codec: yaml, any: status.readyReplicas}
active Pods: {means: The active Pods that a Job reports., codec: yaml, Job: status.active}
jobs: {means: "The replicated jobs of a runtime, JobSet or override, or the pod sets of a Workload.", of: [Workload, JobSet, Runtime, Override]}
dependency: {means: A replicated job that must be ready before this one is made., codec: dependencies, replicated: dependsOn}
job status: {means: "The counts of Jobs that a TrainJob or JobSet reports, such as active=1.", codec: pairs, partial: true, TrainJob: "status.jobsStatus[name={job}]", JobSet: "status.replicatedJobsStatus[name={job}]"}
Job label: {means: A label of a Job template., codec: pairs, partial: true, job: metadata.labels}
Job field: {means: "Any field of a Job template, written path: YAML.", codec: field, job: ""}
group of: {means: "A Pod group of one, named after that job's Workload.", needs: kueue}

# Pod templates
selector: {means: The node selector., codec: pairs, pod: spec.nodeSelector, Update: nodeSelector}
tolerations: {means: "The tolerations, each written key=value:Effect.", codec: tolerations, pod: spec.tolerations, ResourceFlavor: spec.tolerations, Update: tolerations}
affinity: {means: A required node affinity., codec: affinity, pod: spec.affinity}
gates: {means: The scheduling gates., codec: names, pod: spec.schedulingGates}
volumes: {means: Empty volumes., codec: volumes, pod: spec.volumes}
service account: {means: The Pods' service account., codec: text, pod: spec.serviceAccountName}
grace period: {means: The seconds that a Pod is given to end., codec: yaml, pod: spec.terminationGracePeriodSeconds}
scheduler: {means: The scheduler that the Pods name., codec: text, pod: spec.schedulerName}
node: {means: The node to which a Pod is bound., codec: text, Pod: spec.nodeName}
containers: {means: The containers., codec: containers, pod: spec.containers}
init containers: {means: The init containers., codec: containers, pod: spec.initContainers}
Pod label: {means: A label of the Pod template., codec: pairs, partial: true, pod: metadata.labels}
Pod annotation: {means: An annotation of the Pod template., codec: pairs, partial: true, pod: metadata.annotations}
Pod field: {means: "Any field of the Pod template, written path: YAML.", codec: field, pod: ""}

# Containers. On a TrainJob these are the trainer's settings, unless a container or an override is named.
image: {means: The image., codec: text, container: image, TrainJob: spec.trainer.image}
command: {means: The command., codec: words, container: command, TrainJob: spec.trainer.command}
arguments: {means: The arguments., codec: words, container: args, TrainJob: spec.trainer.args}
requests: {means: The resource requests. Each container starts with cpu=1., codec: quantities, container: resources.requests, TrainJob: spec.trainer.resourcesPerNode.requests, amounts: true}
limits: {means: The resource limits., codec: quantities, container: resources.limits, TrainJob: spec.trainer.resourcesPerNode.limits, amounts: true}
variables: {means: The environment., codec: variables, container: env, TrainJob: spec.trainer.env}
mounts: {means: "The volume mounts, each written volume:path.", codec: mounts, container: volumeMounts}
container field: {means: "Any field of a container, written path: YAML.", codec: field, container: ""}

# TrainJobs and runtimes
runtime: {means: The runtime that a TrainJob names., codec: text, scoped: true, TrainJob: spec.runtimeRef.name}
runtime kind: {means: The kind of that runtime., codec: text, TrainJob: spec.runtimeRef.kind}
runtime group: {means: The API group of that runtime., codec: text, TrainJob: spec.runtimeRef.apiGroup}
nodes: {means: The number of training nodes., codec: yaml, TrainJob: spec.trainer.numNodes, Runtime: spec.mlPolicy.numNodes}
processes: {means: The processes on each training node., codec: yaml, TrainJob: spec.trainer.numProcPerNode}
deadline: {means: The seconds for which Trainer lets a TrainJob run., codec: yaml, TrainJob: spec.activeDeadlineSeconds}
framework: {means: "The framework of a runtime: Torch, or MPI with a launcher that only launches."}
JobSet label: {means: A label that is meant for the JobSet., codec: pairs, partial: true, Runtime: spec.template.metadata.labels, Override: trainingRuntimeSpec.template.metadata.labels}
JobSet annotation: {means: An annotation that is meant for the JobSet., codec: pairs, partial: true, Runtime: spec.template.metadata.annotations, Override: trainingRuntimeSpec.template.metadata.annotations}
overrides: {means: "The managers of a TrainJob's overrides, apart from Kueue's.", of: [TrainJob]}
managers: {means: "The managers of all of a TrainJob's overrides, Kueue's included.", of: [TrainJob]}
override count: {means: "How many overrides a TrainJob has, Kueue's included. Empty ones make up the number.", of: [TrainJob]}
manager: {means: The manager of an override., codec: text, Override: manager}
time: {means: The time of an override., codec: text, Override: time}
the spec of: {means: A copy of that TrainJob's stored spec.}

# Workloads
count: {means: The Pods of a pod set., codec: yaml, Workload: "spec.podSets[{pod_set}].count"}
priority: {means: The priority of a Workload or of a priority class., codec: yaml, Workload: spec.priority, WorkloadPriorityClass: value}
charge: {means: The quota that is reserved for a Workload., amounts: true, of: [Workload]}
check: {means: The state of a Workload's admission check., codec: text, Workload: "status.admissionChecks[0].state"}
reclaimable Pods: {means: The Pods of a pod set whose quota has been given back., codec: yaml, Workload: "status.reclaimablePods[{pod_set}].count"}
retries: {means: How often a Workload has been queued again for unready Pods., codec: yaml, Workload: status.requeueState.count}

# Flavors, nodes and queues
taints: {means: "The taints of a flavor or a node, each written key=value:Effect.", codec: taints, ResourceFlavor: spec.nodeTaints, Node: spec.taints}
node labels: {means: The node labels of a flavor., codec: pairs, ResourceFlavor: spec.nodeLabels}
flavors: {means: "The flavors of a queue, which are otherwise all those described before it; or those assigned to a Workload.", of: [Workload]}
quota: {means: "The nominal quota of each flavor of a queue, which is otherwise cpu=16.", amounts: true}
usage: {means: The quota in use that a queue reports., partial: true, amounts: true, of: [ClusterQueue]}
cohort: {means: The cohort of a queue., codec: text, scoped: true, ClusterQueue: spec.cohortName}
preemption: {means: Which of its own Workloads a queue preempts., codec: text, ClusterQueue: spec.preemption.withinClusterQueue}
reclaim: {means: Which borrowers a queue preempts to get its quota back., codec: text, ClusterQueue: spec.preemption.reclaimWithinCohort}
stop policy: {means: The stop policy of a queue or a LocalQueue., codec: text, ClusterQueue: spec.stopPolicy, LocalQueue: spec.stopPolicy}
admission check: {means: "A check of a queue: manual, which the scenario answers, or MultiKueue."}
waiting Workloads: {means: The pending Workloads that a queue reports., codec: yaml, ClusterQueue: status.pendingWorkloads}
