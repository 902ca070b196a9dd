- scenario: INV-01/job
  fault: A queued Job is stored unsuspended, and Kueue cannot stop it before it has a Pod.
  plant:
  - bypass: Kueue mjob.kb.io
  - {write: Kueue updates Job, if: $(status.active) == null && !$old(spec.suspend), refuse: true}
  invariant: INV-01
  seen: had no admitted Workload

- scenario: INV-02/after-check
  fault: Kueue's last write in stopping a Job that is not admitted resumes it, once.
  plant:
  - bypass: Kueue mjob.kb.io
  - write: Kueue updates Job
    if: $old(spec.suspend) && $old(metadata.labels[resumed]) == null
    set: {spec.suspend: false, "metadata.labels[resumed]": once}
  invariant: INV-02
  seen: resumed with no admitted Workload

- scenario: INV-03/resized
  fault: A child's owner is forgotten after its creation, so Kueue gives it a Workload.
  plant: [{write: anyone updates Job/status, drop: metadata.ownerReferences}]
  invariant: INV-03
  seen: has a Workload of its own

- scenario: INV-04/checked
  fault: The write that admits a Workload leaves its check pending.
  plant:
  - write: Kueue updates Workload/status
    if: $is(Admitted) && !$was(Admitted)
    set: {"status.admissionChecks[0].state": Pending}
  invariant: INV-04
  seen: admitted while a check was Pending

- scenario: INV-05/to-the-end
  fault: The write that admits a Workload changes what was reserved for it.
  plant:
  - bypass: Kueue vworkload.kb.io
  - write: Kueue updates Workload/status
    if: $is(Admitted)
    set: {"status.admission.podSetAssignments[0].resourceUsage.cpu": "2"}
  invariant: INV-05
  seen: the admission of a Workload changed

- scenario: INV-06/crowd
  fault: The third Workload is given two CPUs where one is free.
  plant:
  - write: Kueue updates Workload/status
    if: $(metadata.name).startsWith("job-third")
    set: {"status.admission.podSetAssignments[0].resourceUsage.cpu": "2"}
  invariant: INV-06
  seen: cpu=3 is reserved, against a quota of 2

- scenario: INV-07/job
  fault: Half of what a Job requests is reserved for it.
  plant: [{write: Kueue updates Workload/status, set: {"status.admission.podSetAssignments[0].resourceUsage.cpu": "3"}}]
  invariant: INV-07
  seen: its Workload reserves 3

- scenario: INV-08/two-labels
  fault: Kueue starts a Job with one of its flavor's two labels.
  plant: [{write: Kueue updates Job, drop: pod.spec.nodeSelector.zone}]
  invariant: INV-08
  seen: selects nothing for zone

- scenario: INV-09/job
  fault: Kueue stops a Job and leaves the flavor's selector on it.
  plant: [{write: Kueue updates Job, if: $(spec.suspend), keep: pod.spec.nodeSelector}]
  invariant: INV-09
  seen: still has the flavor's selector

- scenario: INV-10/round-trip
  fault: Kueue's write alters a user's override.
  plant: [{write: Kueue updates TrainJob, set: {pod.spec.nodeSelector.zone: west}}]
  invariant: INV-10
  seen: another owner's override was changed

- scenario: INV-12/unqueued
  fault: A Job that names no queue is labelled as managed.
  plant: [{write: anyone creates Job, set: {"metadata.labels[kueue.x-k8s.io/managed]": "true"}}]
  invariant: INV-12
  seen: an unmanaged Job was labelled

- scenario: INV-17/edited
  fault: A job's new queue does not reach its Workload.
  plant: [{write: Kueue updates Workload, keep: spec.queueName}]
  invariant: INV-17
  seen: names another queue

- scenario: INV-18/ended
  fault: The Workload of a job that has ended is never finished.
  plant: [{write: Kueue updates Workload/status, if: $is(Finished), refuse: true}]
  invariant: INV-18
  seen: that has ended

- scenario: INV-19/given-back
  fault: Kueue gives back the quota of a Pod that still runs.
  plant:
  - write: Kueue updates Workload/status
    if: $(status.reclaimablePods) != null
    set: {"status.reclaimablePods[0].count": 2}
  invariant: INV-19
  seen: more than it is charged

- scenario: INV-20/admitted
  fault: Kueue's start of the Job never gets through.
  plant: [{write: Kueue updates Job, if: $old(spec.suspend) && !$(spec.suspend), refuse: true}]
  invariant: INV-20
  seen: stays suspended

- scenario: INV-21/resized
  fault: A job that has been queued once gets no second Workload.
  plant: [{write: Kueue creates Workload, if: "$(spec.podSets[0].count) == 2", refuse: true}]
  invariant: INV-21
  seen: left without a Workload
