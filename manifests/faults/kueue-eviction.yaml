- scenario: EVI-01/deactivated
  fault: Kueue cannot suspend a running Job.
  plant: [{write: Kueue updates Job, if: $(spec.suspend), refuse: true}]
  step: '"train" is stopped'
  seen: unsuspended with 1 running Pod

- scenario: EVI-03/slow-pods
  fault: The write that evicts a Workload also frees its quota.
  plant:
  - write: Kueue updates Workload/status
    if: $is(Evicted)
    drop: status.admission
    set: {"status.conditions[type=QuotaReserved].status": "False", "status.conditions[type=Admitted].status": "False"}
  step: the Workload of "train" keeps condition
  seen: no charge

- scenario: EVI-04/cleared
  fault: A new reservation leaves the Workload marked as preempted.
  plant: [{write: Kueue updates Workload/status, if: $was(Preempted), keep: "status.conditions[type=Preempted]"}]
  step: the Workload of "train" has condition "Evicted=False
  seen: Preempted=True

- scenario: EVI-05/preempted
  <<: &no-eviction
    fault: Kueue cannot mark a Workload as evicted.
    plant: [{write: Kueue updates Workload/status, if: $is(Evicted), refuse: true}]
    step: the Workload of "train" has condition "Evicted=True
    seen: no condition "Evicted"

- scenario: EVI-06/default
  fault: By default a queue preempts Workloads of lower priority.
  plant: [{write: anyone creates ClusterQueue, set: {spec.preemption.withinClusterQueue: LowerPriority}}]
  step: '"newcomer" stays waiting'
  seen: its Workload is admitted

- scenario: EVI-07/reclaimed
  <<: *no-eviction
  step: '"borrower" is stopped'
  seen: its Workload is admitted

- scenario: EVI-08/requeued
  fault: A preempted Workload is not queued again.
  plant: [{write: Kueue updates Workload/status, set: {"status.conditions[type=Requeued].status": "False"}}]
  step: the Workload of "train" has condition "Requeued=True
  seen: Requeued=False

- scenario: EVI-09/cluster-queue
  fault: Holding a queue also drains it.
  plant: [{write: anyone updates ClusterQueue, if: $(spec.stopPolicy) == "Hold", set: {spec.stopPolicy: HoldAndDrain}}]
  step: the Workload of "train" has never been evicted
  seen: evicted

- scenario: EVI-10/cluster-queue
  <<: *no-eviction

- scenario: EVI-11/retry
  <<: *no-eviction
  step: the Workload of "train" has had condition "Evicted=True

- scenario: EVI-12/rejected
  <<: &no-deactivation
    fault: Kueue cannot deactivate a Workload.
    plant: [{write: Kueue updates Workload, if: $(spec.active) == false, refuse: true}]
  step: the Workload of "train" is inactive
  seen: reserved

- scenario: EVI-13/limit
  <<: *no-deactivation
  step: the Workload of "train" has condition "Evicted=True
  seen: no condition "Evicted"

- scenario: EVI-14/timeout
  <<: *no-eviction
  step: the Workload of "train" has had condition "Evicted=True

- scenario: EVI-15/deleted
  fault: Kueue cannot delete a Pod.
  plant: [{write: Kueue deletes Pod, refuse: true}]
  step: '"train" is being deleted'
  seen: ungated

- scenario: EVI-16/deleted
  fault: Kueue stops a Job and leaves the flavor's selector on it, from where the new Workload takes it.
  plant: [{write: Kueue updates Job, if: $(spec.suspend), keep: pod.spec.nodeSelector}]
  step: the Workload of "train" has no selector
  seen: pool=blue

- scenario: EVI-19/parked
  fault: Kueue cannot take a Workload's quota away.
  plant: [{write: Kueue updates Workload/status, if: $was(QuotaReserved) && !$is(QuotaReserved), refuse: true}]
  step: the Workload of "db" is pending
  seen: admitted
