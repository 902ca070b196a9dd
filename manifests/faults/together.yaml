# On a TrainJob, pod[n] is the Pod template of override n. Kueue's override comes after the user's.

- scenario: PAIR-01/first-trainjob
  fault: Kueue's writes to a TrainJob's overrides are lost, as with a Trainer that calls the list something else.
  plant: [{write: Kueue updates TrainJob, keep: spec.runtimePatches}]
  step: Kueue's override of "train" has had selector
  seen: nothing for job

- scenario: ADM-01/suspended
  fault: A queued TrainJob is stored unsuspended.
  plant: [{write: anyone creates TrainJob, set: {spec.suspend: false}}]
  step: '"train" is suspended'
  seen: unsuspended

- scenario: ADM-02/unqueued
  fault: Every TrainJob is stored suspended.
  plant: [{write: anyone creates TrainJob, set: {spec.suspend: true}}]
  step: '"train" as created is unsuspended'
  seen: suspended

- scenario: ADM-03/workload
  fault: The Workload is not labelled with its job's uid.
  plant: [{write: Kueue writes Workload, drop: "metadata.labels[kueue.x-k8s.io/job-uid]"}]
  step: the Workload of "train" has label
  seen: no label

- scenario: ADM-04/pod-sets
  fault: The Workload lacks the last job's pod set.
  plant: [{write: Kueue writes Workload, drop: "spec.podSets[name=last]"}]
  step: the Workload of "train" has jobs
  seen: jobs "first, node"

- scenario: ADM-07/runtime
  fault: The Workload lacks the runtime's selector.
  plant: [{write: Kueue writes Workload, drop: pod.spec.nodeSelector}]
  step: the Workload of "train" has flavors
  seen: flavors "open"

- scenario: ADM-08/too-big
  fault: The JobSet of a waiting TrainJob is never suspended.
  plant: [{write: anyone writes JobSet, set: {spec.suspend: false}}]
  step: '"train" is waiting'
  seen: its JobSet is active

- scenario: ADM-09/late-queue
  fault: A Workload that was once inadmissible is left without quota.
  plant:
  - write: Kueue updates Workload/status
    if: $is(QuotaReserved)
    drop: [status.admission, "status.conditions[type=Admitted]"]
    keep: "status.conditions[type=QuotaReserved]"
  step: '"train" is running'
  seen: its Workload is pending

- scenario: ADM-10/after-check
  fault: Kueue cannot resume an admitted TrainJob.
  plant: [{write: Kueue updates TrainJob, if: "!$(spec.suspend)", refuse: true}]
  step: '"train" is running'
  seen: its Workload is admitted

- scenario: ADM-11/queued
  fault: A new TrainJob gets no override of Kueue's.
  plant: [{write: anyone creates TrainJob, drop: "spec.runtimePatches[manager=kueue.x-k8s.io/manager]"}]
  step: '"train" has managers'
  seen: managers "example.com/alice"

- scenario: ADM-12/each-pod-set
  fault: Kueue gives the second pod set the first one's flavor label.
  plant:
  - write: Kueue updates TrainJob
    set:
      spec.runtimePatches[0].trainingRuntimeSpec.template.spec.replicatedJobs[name=helper].template.spec.template.spec.nodeSelector.pool: blue
  step: Kueue's override of "train" has selector "pool=green"
  seen: pool=blue

- scenario: ADM-13/order
  fault: Kueue's first write resumes the TrainJob, and holds no placement.
  plant: [{write: Kueue updates TrainJob, if: $old(spec.suspend), set: {spec.suspend: false}, keep: spec.runtimePatches}]
  step: these come about in order
  seen: nothing for job

- scenario: ADM-14/placement
  fault: Kueue's write alters a user's override.
  plant: [{write: Kueue updates TrainJob, set: {pod.spec.nodeSelector.zone: west}}]
  step: the override "example.com/alice" of "train" is unchanged
  seen: it has changed

- scenario: ADM-15/both-selectors
  fault: Kueue's selector replaces the user's on the JobSet.
  plant: [{write: Trainer writes JobSet, if: $(pod.spec.nodeSelector.pool) != null, drop: pod.spec.nodeSelector.zone}]
  step: the JobSet of "train" has selector
  seen: selector "pool=blue"

- scenario: ADM-17/every-level
  fault: JobSet does not pass tolerations on to its Jobs.
  plant: [{write: JobSet writes Job, drop: pod.spec.tolerations}]
  step: the Jobs of "train" have selector
  seen: no tolerations

- scenario: ADM-18/workload
  fault: Kueue's override does not name the Workload.
  plant: [{write: Kueue updates TrainJob, drop: "pod.metadata.annotations[kueue.x-k8s.io/workload]"}]
  step: the Pods of "train" have label
  seen: annotation

- scenario: ADM-19/updates
  fault: Kueue's override lacks the check's selector.
  plant: [{write: Kueue updates TrainJob, drop: pod.spec.nodeSelector.block}]
  step: Kueue's override of "train" has selector
  seen: selector "pool=blue"

- scenario: ADM-20/order
  fault: The write that evicts a Workload also frees its quota.
  plant:
  - write: Kueue updates Workload/status
    if: $is(Evicted)
    drop: status.admission
    set: {"status.conditions[type=QuotaReserved].status": "False", "status.conditions[type=Admitted].status": "False"}
  step: these come about in order
  seen: is without quota came first

- scenario: ADM-21/trainjob
  fault: Once Kueue's placement is written, it cannot be taken back.
  plant: [{write: Kueue updates TrainJob, if: "$old(pod[1].spec.nodeSelector) != null", keep: spec.runtimePatches}]
  step: Kueue's override of "train" has no jobs
  seen: jobs "node"

- scenario: ADM-22/index
  releases: older
  supplied: The annotation is set when Kueue resumes a TrainJob, and removed when it suspends one.
  plant:
  - {write: Kueue updates TrainJob, if: "!$(spec.suspend)", set: {"metadata.annotations[kueue.x-k8s.io/trainjob-override-idx]": "0"}}
  - {write: Kueue updates TrainJob, if: $(spec.suspend), drop: "metadata.annotations[kueue.x-k8s.io/trainjob-override-idx]"}
  step: '"train" has annotation'
  seen: annotation

- scenario: ADM-23/label
  releases: older
  fault: Kueue's override bears no pod set label.
  plant: [{write: Kueue updates TrainJob, drop: "spec.podTemplateOverrides[1].metadata.labels[kueue.x-k8s.io/podset]"}]
  step: Kueue's override of "train" has Pod label
  seen: nothing for job "node"

- scenario: ADM-26/undone
  fault: Kueue cannot suspend a TrainJob.
  plant: [{write: Kueue updates TrainJob, if: "$(spec.suspend) && !$old(spec.suspend)", refuse: true}]
  step: '"train" is waiting'
  seen: unsuspended

- scenario: ADM-27/not-copied
  fault: The JobSet is given the queue's name.
  plant: [{write: Trainer writes JobSet, set: {"metadata.labels[kueue.x-k8s.io/queue-name]": main}}]
  step: the JobSet of "train" has no queue
  seen: queue "main"

- scenario: ADM-29/helper-done
  fault: Kueue's count of reclaimable Pods is lost.
  plant: [{write: Kueue updates Workload/status, drop: status.reclaimablePods}]
  step: the Workload of "train" has reclaimable Pods
  seen: no reclaimable Pods

- scenario: ADM-30/succeeded
  fault: Kueue cannot finish a Workload.
  plant: [{write: Kueue updates Workload/status, if: $is(Finished), refuse: true}]
  step: the Workload of "train" has condition "Finished
  seen: no condition "Finished"

- scenario: ADM-31/deleted
  fault: Kueue cannot remove its finalizer from a Workload.
  plant: [{write: Kueue updates Workload, if: $(metadata.finalizers) == null, refuse: true}]
  step: the Workload of "train" is gone
  seen: the original

- scenario: ADM-32/two-replicas
  fault: Each replica is charged for all the nodes.
  plant: [{write: Kueue updates Workload/status, set: {"status.admission.podSetAssignments[0].resourceUsage.cpu": "8"}}]
  step: the Workload of "train" has count 4
  seen: cpu=8

- scenario: MKQ-01/unset
  <<: &never-handed-over
    fault: Every TrainJob is left to Trainer.
    plant: [{write: anyone creates TrainJob, set: {spec.managedBy: trainer.kubeflow.org/trainjob-controller}}]
    seen: trainjob-controller
  step: '"train" has managedBy'

- scenario: MKQ-02/jobset
  fault: Kueue's defaults are not applied to JobSets.
  plant: [bypass: Kueue mjobset.kb.io]
  step: '"unset" has managedBy'
  seen: no managedBy

- scenario: MKQ-03/jobset
  fault: Every JobSet is handed to MultiKueue.
  plant: [{write: anyone creates JobSet, set: {spec.managedBy: kueue.x-k8s.io/multikueue}}]
  step: '"train" has managedBy'
  seen: multikueue

- scenario: MKQ-04/ordinary
  fault: Every TrainJob is handed to MultiKueue.
  plant: [{write: anyone creates TrainJob, set: {spec.managedBy: kueue.x-k8s.io/multikueue}}]
  step: '"train" has managedBy'
  seen: multikueue

- scenario: MKQ-05/default-queue
  <<: *never-handed-over
  step: '"train" has queue'
