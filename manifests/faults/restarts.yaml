- scenario: RST-01/job
  fault: The queue's usage leaves out the job that ran before the restart.
  plant:
  - write: Kueue updates ClusterQueue/status
    if: $(status.admittedWorkloads) == 2
    set: {"status.flavorsUsage[0].resources[0].total": "1"}
  step: the queue has usage "cpu=2"
  seen: usage "cpu=1"

- scenario: RST-02/quota
  fault: The waiting jobs are in the reverse order of their priorities.
  plant: [{write: Kueue writes Workload, if: $(spec.priority) == 100, set: {spec.priority: -100}}]
  step: '"urgent" is running'
  seen: its Workload is pending

- scenario: RST-03/ended
  fault: Kueue cannot finish the Workload of a job that has ended.
  plant: [{write: Kueue updates Workload/status, if: $is(Finished), refuse: true}]
  step: the Workload of "train" is finished
  seen: admitted

- scenario: RST-04/job
  fault: Kueue's webhooks are skipped while it is down.
  plant: [{bypass: "Kueue ?job.kb.io"}]
  step: the request is refused
  seen: accepted

- scenario: RST-05/half-way
  fault: The victim's quota is freed once it is told to stop, and before it has.
  plant:
  - write: Kueue updates Workload/status
    if: $is(Evicted)
    set: {"status.conditions[type=QuotaReserved].status": "False", "status.conditions[type=Admitted].status": "False"}
  invariant: INV-07
  seen: its Workload reserves 0

- scenario: RST-07/answered
  fault: Kueue cannot pass the answer on to the Workload's check.
  plant: [{write: Kueue updates Workload/status, if: "$(status.admissionChecks[0].state) == 'Ready'", refuse: true}]
  step: '"train" is running'
  seen: its Workload is reserved

- scenario: RST-08/fading
  fault: Once its jobs have ended, a LocalQueue's use stays as it was.
  plant:
  - write: Kueue updates LocalQueue/status
    if: $old(status.admittedWorkloads) == 0 && $(status.admittedWorkloads) == 0 && $old(status.fairSharing) != null
    keep: status.fairSharing
  step: the recorded use of the LocalQueue falls
  seen: it does not fall

- scenario: RST-11/admitted
  fault: Kueue's start of the TrainJob never gets through.
  plant: [{write: Kueue updates TrainJob, if: $old(spec.suspend) && !$(spec.suspend), refuse: true}]
  step: '"train" is running'
  seen: its Workload is admitted
