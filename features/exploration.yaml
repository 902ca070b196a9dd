# What `ktconform explore` puts together: a job called "train" in a state, operations on it, and an epilogue.
# Every step is one of the vocabulary's own. docs/exploring.md explains the fields.

# What a job of each kind is created with, unless its state gives the same trait.
described:
  Job: [parallelism 2, completions 4]
  StatefulSet: [replicas 2]

states:
  running:
    given: &plain [&flavor 'a flavor with node labels "pool=blue"', &queue 'a queue with quota "cpu=8" and preemption "LowerPriority"']
    steps: [&running '"train" is running']
  waiting:
    given: [*flavor, 'a queue with quota "cpu=0" and preemption "LowerPriority"']
    steps: [&waiting '"train" is waiting']
    lifted_by: [raise-quota]
  reserved:
    given: &checked [*flavor, 'a queue with quota "cpu=8", preemption "LowerPriority" and admission check "manual"']
    steps: [&reserved 'the Workload of "train" is reserved']
    lifted_by: [drop-check]
  drained:
    kinds: &outlives-eviction [suspend, Pod group, each Pod]
    given: *plain
    steps: [*running, 'the queue is given stop policy "HoldAndDrain"', *waiting]
    lifted_by: [open-queue]
  inactive:
    kinds: [suspend, Pod group]
    given: *plain
    steps: [*running, 'someone deactivates the Workload of "train"', 'the Workload of "train" is without quota']
    lifted_by: [reactivate]
  scaled-to-zero:
    kinds: [StatefulSet, Deployment]
    given: *plain
    steps: [*running, '"train" is given replicas 0', '"train" has 0 running Pods']
    lifted_by: [replicas-back]
  new:
    given: *plain
    at_once: true
  half-done:
    kinds: [TrainJob]
    given: [*flavor, *queue, 'a runtime with jobs "first, node" and restarts 1']
    steps: &first-succeeds
    - '"train" has 2 running Pods'
    - each "first" Pod of "train" succeeds
    - the Workload of "train" has reclaimable Pods 1 for job "first"
  half-done-jobset:
    kinds: [JobSet]
    given: *plain
    described: ['jobs "first, node"', restarts 1]
    steps: *first-succeeds
  preempted:
    kinds: *outlives-eviction
    given: [*flavor, *queue, &top 'a priority class "top" with priority 1000']
    steps: [*running, &urgent 'a queued Job "urgent" is created with priority class "top" and requests "cpu=8"', *waiting]
    lifted_by: [urgent-leaves]
  checked:
    kinds: [suspend, gate, Pod group]
    given: *checked
    steps: [*reserved, 'the check of "train" turns Ready with selector "block=7"', *running]
    lifted_by: [drop-check]
  untolerated:
    given: ['a flavor with node labels "pool=blue" and taints "pool=blue:NoSchedule"', *queue]
    steps: [*waiting]
    lifted_by: [untaint]
  classed:
    given: [*flavor, *queue, &low 'a priority class "low" with priority 10']
    described: [priority class "low"]
    steps: [*running]
  elastic:
    kinds: [Job]
    releases: Kueue from v0.18.0
    given: *plain
    described: [elastic "true"]
    steps: [*running]
  regrown:
    kinds: [Job]
    releases: Kueue from v0.18.0
    given: *plain
    described: [elastic "true", parallelism 1]
    steps:
    - '"train" stays running'
    - '"train" is given parallelism 2'
    - '"train" keeps 2 running Pods'
    - someone deletes the finished Workloads of "train"
  outgrown:
    kinds: [Job]
    releases: Kueue from v0.18.0
    given: [*flavor, 'a queue with quota "cpu=1" and preemption "LowerPriority"', *low]
    described: [elastic "true", priority class "low", parallelism 1]
    steps: ['"train" stays running', '"train" is given parallelism 2', '"train" has Workload slices "admitted, pending" in that order']
    lifted_by: [raise-quota]
  nearly-done:
    kinds: [Job]
    given: *plain
    described: [completions 2]
    steps: [&two '"train" has 2 running Pods', one Pod of "train" succeeds, the Workload of "train" has reclaimable Pods 1]
  complete:
    kinds: [JobSet, TrainJob]
    given: *plain
    steps: [*running, each Pod of "train" succeeds, '"train" is complete']
  shrunk-to-fit:
    kinds: [Job]
    given: [*flavor, 'a queue with quota "cpu=1" and preemption "LowerPriority"']
    described: ['annotation "kueue.x-k8s.io/job-min-parallelism=1"']
    steps: [*running]
    lifted_by: [raise-quota]
  ordered:
    kinds: [TrainJob]
    given: [*flavor, *queue, 'a runtime with jobs "first, node" and dependency "first" for job "node"']
    steps: [*running, each "first" Pod of "train" turns ready, *two]
  in-order:
    kinds: [JobSet]
    given: *plain
    described: ['jobs "first, node"', 'field "spec.startupPolicy.startupPolicyOrder: InOrder"']
    steps: [*running, each "first" Pod of "train" turns ready, *two]
  replicated:
    kinds: [JobSet]
    given: *plain
    described: [replicas 2]
    steps: [*two, one Pod of "train" succeeds, the Workload of "train" has reclaimable Pods 1]
  overridden:
    kinds: [TrainJob]
    given: *plain
    described: ['Pod label "team=a"', 'tolerations "team=a:NoSchedule"']
    steps: [*running]
  mpi:
    kinds: [TrainJob]
    given: [*flavor, *queue, 'a runtime with framework "MPI with a launcher that only launches"']
    steps: [*running]
  borrowing:
    given:
    - *flavor
    - a queue with quota "cpu=0", cohort "shared" and preemption "LowerPriority"
    - a queue "lender" with quota "cpu=8", cohort "shared" and reclaim "Any"
    steps: [*running]
    lifted_by: [raise-quota]
  gated:
    releases: Kueue from v0.19.0
    given: *plain
    described: [admission gates "example.com/approval"]
    steps: [the Workload of "train" stays pending]
    kinds: [suspend, gate, Pod group]
    lifted_by: [lift-gate]
  placed:
    given:
    - a topology "dc" with levels "block, rack, kubernetes.io/hostname"
    - a flavor with topology "dc"
    - *queue
    - the nodes "a1, a2" in rack "a" with capacity "cpu=8"
    described: [required level "rack"]
    steps: [*running]

operations:
  # The job itself
  move: {given: ['a queue "other"'], steps: ['"train" is given queue "other"']}
  unqueue: {steps: ['"train" is given no queue'], open_ended: true}
  resume: {kinds: [suspend], steps: [someone resumes "train"]}
  suspend: {kinds: [suspend], steps: [someone suspends "train"]}
  new-image: {steps: ['"train" is given image "example.com/train:2"']}
  larger-requests: {steps: ['"train" is given requests "cpu=2"']}
  more-parallel: {kinds: [Job, JobSet], steps: ['"train" is given parallelism 3']}
  less-parallel: {kinds: [Job], steps: ['"train" is given parallelism 1']}
  none-parallel: {kinds: [Job], steps: ['"train" is given parallelism 0'], lifted_by: [more-parallel]}
  more-nodes: {kinds: [TrainJob], steps: ['"train" is given nodes 2']}
  more-replicas: {kinds: [JobSet, StatefulSet, Deployment], steps: ['"train" is given replicas 3']}
  fewer-replicas: {kinds: [StatefulSet, Deployment], steps: ['"train" is given replicas 1']}
  no-replicas: {kinds: [StatefulSet, Deployment], steps: ['"train" is given replicas 0'], lifted_by: [replicas-back]}
  replicas-back: {only_lifts: true, kinds: [StatefulSet, Deployment], only_if: ['"train" has replicas 0'], steps: ['"train" is given replicas 2']}
  high-class: {given: [&high 'a priority class "high" with priority 100'], steps: ['"train" is given priority class "high"']}
  no-class: {states: [classed], steps: ['"train" is given no priority class']}
  time-limit: {steps: ['"train" is given time limit 3600']}
  lift-gate: {only_lifts: true, states: [gated], steps: ['"train" is given no admission gates']}
  select: {not_in: [placed], steps: ['"train" gains selector "zone=east"']}
  tolerate: {steps: ['"train" gains tolerations "pool=blue:NoSchedule"']}
  label-pods: {steps: ['"train" gains Pod label "late=yes"']}
  apply-again: {kinds: [JobSet, TrainJob], steps: [the manifest of "train" is applied again]}
  delete: {steps: [someone deletes "train"]}
  orphan: {steps: [someone deletes "train" and orphans what it owns], open_ended: true}

  # Overrides and the runtime
  late-override: {kinds: [TrainJob], not_in: [placed], steps: ['"train" gains selector "disk=fast" in override "example.com/late"']}
  no-overrides: {kinds: [TrainJob], steps: ['"train" is given no overrides']}
  runtime-image: {kinds: [TrainJob], given: [a runtime], steps: ['the runtime is given image "example.com/train:2"']}
  runtime-requests: {kinds: [TrainJob], given: [a runtime], steps: [the runtime is given requests "cpu=2"]}
  runtime-nodes: {kinds: [TrainJob], given: [a runtime], steps: [the runtime is given nodes 2]}
  delete-snapshot: {kinds: [TrainJob], steps: [someone deletes the snapshot of "train"]}
  delete-runtime: {kinds: [TrainJob], given: [a runtime], steps: [someone deletes the runtime], open_ended: true}

  # What is below the job
  pods-ready: {only_if: [*running], steps: [each Pod of "train" turns ready]}
  pod-fails: {only_if: [*running], steps: [one Pod of "train" fails]}
  pod-succeeds: {only_if: [*running], steps: [one Pod of "train" succeeds]}
  pods-succeed: {only_if: [*running], steps: [each Pod of "train" succeeds]}
  lone-pod-fails: {kinds: [Pod], only_if: [*running], steps: [the Pod "train" fails]}
  lone-pod-succeeds: {kinds: [Pod], only_if: [*running], steps: [the Pod "train" succeeds]}
  delete-pods: {steps: [someone deletes the Pods of "train"]}
  delete-jobs: {steps: [someone deletes the Jobs of "train"]}
  delete-jobset: {steps: [someone deletes the JobSet of "train"]}
  suspend-jobset: {steps: [someone suspends the JobSet of "train"]}
  suspend-jobs: {steps: [someone suspends the Jobs of "train"]}
  delete-workload: {steps: [someone deletes the Workload of "train"]}
  deactivate: {steps: [someone deactivates the Workload of "train"], lifted_by: [reactivate]}
  reactivate: {only_lifts: true, only_if: ['the Workload of "train" is inactive'], steps: [someone reactivates the Workload of "train"]}

  # Admission checks
  check-ready: {states: &with-check [reserved, checked], only_if: &asked ['the Workload of "train" has check "Pending"'], steps: [the check of "train" turns Ready]}
  check-retry: {states: *with-check, only_if: &holding ['the Workload of "train" has condition "QuotaReserved=True"'], steps: [the check of "train" turns Retry]}
  check-rejected: {states: *with-check, only_if: *holding, steps: [the check of "train" turns Rejected], lifted_by: [reactivate]}
  drop-check: {only_lifts: true, states: *with-check, steps: [the queue is given no field "spec.admissionChecksStrategy"]}

  # The queue, and other jobs in it
  drain: {steps: [the queue is given stop policy "HoldAndDrain"], lifted_by: [open-queue]}
  hold: {steps: [the queue is given stop policy "Hold"], lifted_by: [open-queue]}
  open-queue: {only_lifts: true, steps: [the queue is given stop policy "None"]}
  drain-local: {steps: [the LocalQueue is given stop policy "HoldAndDrain"], lifted_by: [open-local]}
  open-local: {only_lifts: true, only_if: ['the LocalQueue has stop policy "HoldAndDrain"'], steps: [the LocalQueue is given stop policy "None"]}
  delete-local: {steps: [someone deletes the LocalQueue], lifted_by: [new-local]}
  new-local: {only_lifts: true, only_if: [the LocalQueue is gone], steps: [a LocalQueue "main"]}
  cut-quota: {steps: [the queue is given quota "cpu=0"], lifted_by: [raise-quota]}
  raise-quota: {only_lifts: true, steps: [the queue is given quota "cpu=12"]}
  delete-queue: {steps: [someone deletes the queue], open_ended: true}
  urgent-arrives: {not_in: [preempted], once: true, given: [*top], steps: [*urgent], lifted_by: [urgent-leaves]}
  urgent-leaves: {only_lifts: true, only_if: ['"urgent" is present'], steps: [someone deletes "urgent"]}
  lender-returns: {states: [borrowing], once: true, steps: ['a queued Job "owner" is created with queue "lender" and requests "cpu=8"']}
  raise-class: {states: [classed], steps: [the priority class "low" is given priority 2000]}
  delete-class: {states: [classed], steps: [someone deletes the priority class "low"], open_ended: true}

  # The flavor and its nodes
  taint: {steps: [the flavor is given taints "pool=blue:NoSchedule"], lifted_by: [untaint]}
  untaint: {only_lifts: true, steps: [the flavor is given no taints]}
  flavor-tolerates: {steps: [the flavor is given tolerations "pool=blue:NoSchedule"]}
  relabel-flavor: {not_in: [placed], steps: [the flavor is given node labels "pool=green"]}
  lose-node: {states: [placed], steps: [someone deletes the node "a1"], open_ended: true}
  unready-node: {states: [placed], steps: [the node "a1" turns unready], open_ended: true}
  cordon: {states: [placed], steps: [someone cordons the node "a1"], open_ended: true}

  # The controllers
  restart-kueue: {steps: [Kueue is restarted]}
  restart-trainer: {kinds: [JobSet, TrainJob], steps: [Trainer and JobSet are restarted]}

# Once every hindrance is lifted, unless an operation was open-ended. `title` says what a failure means.
epilogue:
  runs:
    title: does not run, though nothing hinders it
    only_if: ['"train" is present']
    unless: ['"train" is complete', '"train" is failed']
    steps: [*running, the controllers come to rest]
  is-deleted: {title: cannot be deleted, steps: [someone deletes "train"]}
  goes: {title: does not go when it is deleted, steps: ['"train" is gone']}
  pods-go: {title: leaves Pods behind, steps: [the Pods of "train" are gone]}
  workload-goes: {title: leaves its Workload behind, steps: [the Workload of "train" is gone]}

# The features' other requests are operations too, but for those that start with these words.
left_out:
- the controller of     # These play a controller whose work a real one does here, or have a guarded entry above.
- the autoscaler
- the check of
- each
- the deleted Pods
- the Pod of
- someone marks
- someone deletes the finished
