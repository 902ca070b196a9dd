- scenario: TOL-01/untolerated
  fault: Every Workload tolerates every taint.
  plant: [{write: Kueue writes Workload, set: {pod.spec.tolerations: [{operator: Exists}]}}]
  step: '"train" stays waiting'
  seen: its Workload is admitted

- scenario: TOL-02/matching
  <<: &stale-copy
    fault: Kueue's update of the Workload leaves its pod sets as they were.
    plant: [{write: Kueue updates Workload, keep: spec.podSets}]
    step: the Workload of "train" has tolerations
    seen: no tolerations

- scenario: TOL-03/matching
  <<: *stale-copy

- scenario: TOL-04/matching
  <<: *stale-copy

- scenario: TOL-05/reordered
  <<: *stale-copy
  seen: a=1:NoSchedule, b=1:NoSchedule

- scenario: TOL-06/reserved
  <<: &kept-workload
    fault: Kueue cannot delete a Workload that no longer matches its Job.
    plant: [{write: Kueue deletes Workload, refuse: true}]
    step: the Workload of "train" is replaced
    seen: the original

- scenario: TOL-07/pod
  supplied: A new toleration also changes the Pod's image, which Kueue does compare with the Workload.
  plant: &counts-as-a-change
  - write: anyone updates Pod
    if: $(spec.tolerations[key=pool]) != null
    set: {"spec.containers[0].image": "example.com/train:2"}
  step: '"train" is gone'
  seen: the original

- scenario: TOL-08/pod
  fault: A new toleration leaves a running Pod unequal to its Workload, so Kueue stops it.
  plant: *counts-as-a-change
  step: the Workload of "train" stays unchanged
  seen: [it is gone, it has changed]

- scenario: TOL-09/trainjob
  fault: Trainer does not validate TrainJobs.
  plant: [bypass: Trainer validator.trainjob.*]
  step: the request is refused
  seen: accepted

- scenario: TOL-10/started
  fault: The flavor's selector finds its way into the Workload, as if it were the user's.
  plant: [{write: Kueue creates Workload, set: {pod.spec.nodeSelector.pool: spot}}]
  step: the Workload of "train" has no selector
  seen: pool=spot

- scenario: TOL-11/flavors-own
  fault: Kueue expects one toleration more than the flavor's on a reserved Job, and so replaces its Workload.
  plant:
  - write: Kueue updates Workload/status
    set: {"status.admissionChecks[0].podSetUpdates": [{name: main, tolerations: [{key: more, operator: Exists}]}]}
  step: the Workload of "train" stays the original
  seen: [it is gone, a new one]

- scenario: TOL-12/job
  fault: The flavor's tolerations replace the Job's own.
  plant: [{write: Kueue updates Job, drop: "pod.spec.tolerations[key=own]"}]
  step: '"train" has selector'
  seen: tolerations "pool=spot:NoSchedule"

- scenario: TOL-13/one-copy
  fault: Kueue's start gives the Job a second copy of its toleration.
  plant:
  - {write: Kueue updates Job, compute: {pod.spec.tolerations: $old(pod.spec.tolerations) + $old(pod.spec.tolerations)}}
  step: '"train" has tolerations'
  seen: pool=spot:NoSchedule, pool=spot:NoSchedule

- scenario: TOL-15/other-taint
  fault: A flavor's taint counts as tolerated, whichever taint the flavor tolerates.
  plant: [{write: Kueue writes Workload, set: {pod.spec.tolerations: [{key: pool, operator: Exists}]}}]
  step: '"train" is waiting'
  seen: its Workload is admitted

- scenario: TOL-16/job
  fault: Kueue stops a Job and leaves the flavor's tolerations on it.
  plant: [{write: Kueue updates Job, if: $(spec.suspend), keep: pod.spec.tolerations}]
  step: '"train" has selector'
  seen: pool=spot:NoSchedule

- scenario: TOL-18/grown
  <<: *kept-workload

- scenario: TOL-19/carried-along
  fault: Kueue's update of the Workload copies the tolerations alone.
  plant: [{write: Kueue updates Workload, keep: pod.spec.nodeSelector}]
  step: the Workload of "train" has tolerations
  seen: no selector

- scenario: TOL-20/job
  fault: Kueue cannot finish a Workload whose Job failed to start.
  plant: [{write: Kueue updates Workload/status, if: $is(Finished), refuse: true}]
  step: the Workload of "train" has condition "Finished
  seen: no condition "Finished"

- scenario: TOL-22/move
  fault: Kueue does not validate Jobs.
  plant: [bypass: Kueue vjob.kb.io]
  step: the request is refused
  seen: accepted

- scenario: TOL-22/jobset
  fault: Kueue does not validate JobSets.
  plant: [bypass: Kueue vjobset.kb.io]
  step: the request is refused
  seen: accepted

- scenario: TOL-22/trainjob
  fault: Kueue does not validate TrainJobs.
  plant: [bypass: Kueue vtrainjob.kb.io]
  step: the request is refused
  seen: accepted
