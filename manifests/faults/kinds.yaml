- scenario: KND-01/leader-and-workers
  fault: The second group gets no Workload.
  plant: [{write: Kueue creates Workload, if: "$(metadata.name).contains('-serve-1-')", refuse: true}]
  step: '"serve" has running groups'
  seen: running groups 0

- scenario: KND-02/one-of-two
  fault: Only a group's leader is held back for its admission.
  plant:
  - write: anyone creates Pod
    if: $(metadata.labels[leaderworkerset.sigs.k8s.io/worker-index]) == '1'
    drop: spec.schedulingGates
  invariant: INV-01
  seen: no admitted Workload

- scenario: KND-03/scaled
  fault: The Workload of a group that is gone is never deleted.
  plant: [&kept {write: Kueue deletes Workload, refuse: true}]
  step: the "group 1" Workload of "serve" is gone
  seen: the original

- scenario: KND-04/larger
  fault: Kueue does not check a change to a LeaderWorkerSet.
  plant: [bypass: Kueue vleaderworkerset.kb.io]
  step: the request is refused
  seen: accepted

- scenario: KND-05/drained
  fault: An evicted group is never relieved of its quota.
  plant: [{write: Kueue updates Workload/status, if: $old(status.admission) != null && $(status.admission) == null, refuse: true}]
  step: the Workload of "serve" is without quota
  seen: evicted

- scenario: KND-06/one-rack
  fault: The leader and the workers are placed apart, whatever group they name.
  plant:
  - write: anyone creates LeaderWorkerSet
    drop:
    - spec.leaderWorkerTemplate.leaderTemplate.metadata.annotations[kueue.x-k8s.io/podset-group-name]
    - spec.leaderWorkerTemplate.workerTemplate.metadata.annotations[kueue.x-k8s.io/podset-group-name]
  step: '"serve" has Pods in racks'
  seen: a=1

- scenario: KND-07/two-jobs
  fault: The first of the wrapped jobs is not told its placement.
  plant: [{write: Kueue updates AppWrapper, drop: "spec.components[0].podSetInfos"}]
  step: the Pods of "pack" have selector
  seen: no selector

- scenario: KND-08/three-kinds
  fault: A queued Deployment has its Pods gated, whoever owns it.
  plant:
  - write: anyone creates Deployment
    set: {"pod.metadata.annotations[kueue.x-k8s.io/pod-suspending-parent]": deployment}
  step: '"pack" has 3 running Pods'
  seen: 2 running Pods

- scenario: KND-09/drained
  fault: An AppWrapper keeps its placement when it is suspended.
  plant: [{write: Kueue updates AppWrapper, if: $(spec.suspend) == true, keep: spec.components}]
  step: '"pack" has no placement'
  seen: pool=blue

- scenario: KND-10/two-jobs
  fault: The Workload of an AppWrapper is never finished.
  plant: [{write: Kueue updates Workload/status, if: $is(Finished), refuse: true}]
  step: the Workload of "pack" is finished
  seen: admitted

- scenario: KND-11/no-quota
  fault: An AppWrapper is stored as it was sent, unsuspended.
  plant: [bypass: Kueue mappwrapper.kb.io]
  step: the request is refused, or else
  seen: unsuspended

- scenario: KND-13/one-more
  fault: A group beyond the set's own number gets no Workload.
  plant: [{write: Kueue creates Workload, if: "$(metadata.name).contains('-serve-2-')", refuse: true}]
  step: the "group 2" Workload of "serve" is admitted
  seen: there is none

- scenario: KND-18/missing-priority-class
  fault: The Workload of a group that is gone is never deleted.
  plant: [*kept]
  step: '"serve" has 1 Workload'
  seen: 10 Workloads
