# A write by MultiKueue is the manager's on a worker, and its fault is planted on the workers.
- scenario: MKW-01/file
  fault: Kueue calls every worker active.
  plant: [{write: Kueue updates MultiKueueCluster/status, set: {"status.conditions[type=Active].status": "True"}}]
  step: the worker "east" keeps condition
  seen: Active=True

- scenario: MKW-02/trainjob
  fault: The copy does not say which Workload is its own.
  plant:
  - write: MultiKueue creates TrainJob
    drop: "metadata.annotations[kueue.x-k8s.io/prebuilt-workload-name]"
  step: on the worker "east", "train" keeps 1 Workload
  seen: 2 Workloads

- scenario: MKW-04/one-quota-then-the-other
  fault: The manager admits the Workload as it offers it, with no word from a worker.
  plant:
  - write: Kueue updates Workload/status
    if: $(status.nominatedClusterNames) != null
    set: {"status.admissionChecks[0].state": Ready}
  step: the Workload of "train" is reserved
  seen: admitted

- scenario: MKW-05/selectors
  fault: The copy is sent with the manager's placement.
  plant: [{write: MultiKueue creates TrainJob, set: {pod.spec.nodeSelector.site: manager}}]
  step: on the worker "east", the Pods of "train" have selector
  seen: site=manager

- scenario: MKW-06/succeeded
  fault: The copy's progress does not reach the manager's TrainJob.
  plant: [{write: Kueue updates TrainJob/status, if: $(status.jobsStatus) != null, refuse: true}]
  step: '"train" has had job status'
  seen: no job status

- scenario: MKW-07/second-has-room-too
  fault: The manager cannot withdraw its offer from a worker.
  plant: [{write: MultiKueue deletes Workload, refuse: true}]
  step: on the worker "west", the Workload of "train" is gone
  seen: the original

- scenario: MKW-08/deleted
  fault: The manager cannot delete the copy.
  plant: [{write: MultiKueue deletes JobSet, refuse: true}]
  step: on the worker "east", "train" is gone
  seen: the original

- scenario: MKW-11/lost
  fault: The manager never gives a lost worker's job up.
  plant: [{write: Kueue updates Workload/status, if: "$(status.admissionChecks[0].state) == 'Retry'", refuse: true}]
  step: the Workload of "train" has been evicted
  seen: admitted

- scenario: MKW-12/short-break
  fault: The manager gives the job up when it next looks at it.
  plant: &given-up
  - write: Kueue updates Workload/status
    if: $(metadata.labels[nudge]) != null && $is(Admitted) && !$is(Evicted) && $old(status.schedulingStats) == null
    set: {"status.admissionChecks[0].state": Retry}
  step: the Workload of "train" has never been evicted
  seen: evicted

- scenario: RST-09/manager
  fault: The restarted manager gives the job up when it first looks at it.
  plant: *given-up
  step: the Workload of "train" has never been evicted
  seen: evicted

- scenario: MKW-14/runtime-comes-later
  fault: The copy is refused even once its runtime is there.
  plant: [{write: MultiKueue creates TrainJob, refuse: true}]
  step: on the worker "east", "train" is running
  seen: there is none

- scenario: MKW-15/larger-runtime
  fault: The copy is not held to the Workload that was admitted for it, and starts.
  plant:
  - write: MultiKueue creates TrainJob
    drop: "metadata.annotations[kueue.x-k8s.io/prebuilt-workload-name]"
  step: on the worker "east", the Workload of "train" has had condition
  seen: no condition

- scenario: INV-16/two-with-room
  fault: The manager cannot delete the copy or its Workload, so it runs on after the manager's quota is freed.
  plant:
  - {write: MultiKueue deletes Job, refuse: true}
  - {write: MultiKueue deletes Workload, if: $old(metadata.ownerReferences) != null, refuse: true}
  invariant: INV-16
  seen: no quota on the manager

- scenario: MKW-18/rack
  fault: The manager never learns that the worker has placed the job.
  plant:
  - write: Kueue updates Workload/status
    if: $(status.admission.podSetAssignments[0].delayedTopologyRequest) != null
    set: {"status.admission.podSetAssignments[0].delayedTopologyRequest": Pending}
  step: the Workload of "train" has delayed topology
  seen: Pending

- scenario: MKW-20/grown
  fault: The replaced slice is marked as out of step with its job, so the manager removes the copy.
  plant:
  - write: Kueue updates Workload/status
    if: $is(Finished)
    set: {"status.conditions[type=Finished].reason": OutOfSync}
  step: on the worker "east", the Pods of "train" have never been replaced
  occurrence: 1
  seen: a new one
