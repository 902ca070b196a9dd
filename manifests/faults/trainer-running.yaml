- scenario: LIF-01/owned
  <<: &held
    fault: Trainer gives the JobSet a finalizer, and never removes it.
    plant: [{write: Trainer creates JobSet, set: {metadata.finalizers: [ktconform.example/hold]}}]
    seen: being deleted
  step: the JobSet of "train" is gone

- scenario: LIF-02/digit
  fault: The CRD allows any name, and Trainer does not validate TrainJobs.
  plant: [{crd: TrainJob, drop rule: RFC 1035}, bypass: Trainer validator.trainjob.*]
  step: the request is refused
  seen: accepted

- scenario: LIF-03/all-pods
  fault: Trainer's Complete condition is lost.
  plant: [{write: Trainer updates TrainJob/status, drop: "status.conditions[type=Complete]"}]
  step: '"train" has condition "Complete'
  seen: no condition

- scenario: LIF-04/no-policy
  fault: Trainer's Failed condition is lost.
  plant: [{write: Trainer updates TrainJob/status, drop: "status.conditions[type=Failed]"}]
  step: '"train" has condition "Failed'
  seen: no condition

- scenario: LIF-05/counts
  fault: The counts stop following the JobSet once the job is resumed.
  plant: [{write: Trainer updates TrainJob/status, if: "!$(spec.suspend)", keep: status.jobsStatus}]
  step: '"train" has job status "suspended=0'
  seen: suspended=1

- scenario: LIF-06/remade
  <<: *held
  step: the JobSet of "train" is replaced

- scenario: LIF-09/event
  fault: Trainer cannot record an event.
  plant: [{write: Trainer writes Event, refuse: true}]
  step: '"train" has event'
  seen: no event

- scenario: LIF-10/exceeded
  fault: Trainer cannot delete a JobSet.
  plant: [{write: Trainer deletes JobSet, refuse: true}]
  step: the JobSet of "train" is gone
  seen: the original

- scenario: LIF-11/suspended
  fault: A suspended job is failed for its deadline.
  plant:
  - write: Trainer updates TrainJob/status
    if: $is(Suspended)
    set:
      status.conditions[type=Failed]:
        {type: Failed, status: "True", reason: DeadlineExceeded, message: "", lastTransitionTime: "2000-01-01T00:00:00Z"}
  step: '"train" has never been failed'
  seen: failed

- scenario: RES-01/three-nodes
  fault: The JobSet gets the runtime's number of nodes.
  plant: [{write: Trainer writes JobSet, set: {job.spec.parallelism: 2, job.spec.completions: 2}}]
  step: the JobSet of "train" has replicas
  seen: parallelism 2

- scenario: RES-02/runtime
  fault: The JobSet keeps its template's parallelism.
  plant: [{write: Trainer writes JobSet, set: {job.spec.parallelism: 5}}]
  step: the JobSet of "train" has parallelism
  seen: parallelism 5

- scenario: RES-06/settings
  fault: The TrainJob's variables replace the runtime's.
  plant: [{write: Trainer writes JobSet, drop: "pod.spec.containers[0].env[name=A]"}]
  step: the JobSet of "train" has image
  seen: variables "B=2, C=2"

- scenario: RES-07/nodes
  fault: The Pods are told the runtime's number of nodes.
  plant: [{write: Trainer writes JobSet, set: {"pod.spec.containers[0].env[name=PET_NNODES].value": "1"}}]
  step: the JobSet of "train" has variables
  seen: PET_NNODES=1

- scenario: RES-11/shared
  fault: Each replica gets all the nodes.
  plant: [{write: Trainer writes JobSet, set: {job.spec.parallelism: 4, job.spec.completions: 4}}]
  step: the JobSet of "train" has replicas
  seen: parallelism 4

- scenario: RES-12/precedence
  fault: An override's CPU beats the resources per node.
  plant: [{write: Trainer writes JobSet, set: {"pod.spec.containers[name=node].resources.requests.cpu": "2"}}]
  step: the JobSet of "train" has requests
  seen: cpu=2

- scenario: SUS-01/default
  fault: A TrainJob is suspended by default.
  plant: [{write: anyone creates TrainJob, set: {spec.suspend: true}}]
  step: '"train" as created has suspend'
  seen: "true"

- scenario: SUS-02/no-pods
  fault: Trainer makes every JobSet unsuspended.
  plant: [{write: Trainer writes JobSet, set: {spec.suspend: false}}]
  step: the JobSet of "train" is suspended
  seen: unsuspended

- scenario: SUS-03/condition
  fault: Trainer's Suspended condition is lost.
  plant: [{write: Trainer updates TrainJob/status, drop: "status.conditions[type=Suspended]"}]
  step: '"train" has condition'
  seen: no condition

- scenario: SUS-04/resume
  <<: &stuck-flag
    fault: Trainer's update of a JobSet leaves its suspend flag as it was.
    plant: [{write: Trainer updates JobSet, keep: spec.suspend}]
  step: the JobSet of "train" is unsuspended
  seen: suspended

- scenario: SUS-05/round-trip
  <<: *stuck-flag
  step: '"train" is stopped'
  seen: its JobSet is active

- scenario: SUS-06/placement
  fault: Trainer's update of a JobSet leaves its jobs as they were.
  plant: [{write: Trainer updates JobSet, keep: spec.replicatedJobs}]
  step: the Pods of "train" have selector
  seen: no selector

- scenario: SUS-07/resumed-by-hand
  <<: *stuck-flag
  step: the JobSet of "train" is suspended
  seen: unsuspended
