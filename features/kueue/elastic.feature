Feature: Elastic jobs
  An elastic job changes size without being stopped. To grow, it gets a further Workload, a slice, that takes over from
  the last one when it is admitted. The job is never suspended meanwhile, so only a gate on each new Pod stands between
  it and quota that it has not been given.

  Releases: Kueue from v0.18.0

  @ELA-01
  Rule: An elastic job grows without losing its Pods, and pays only for its new size
    Source: kueue:keps/77-dynamically-sized-jobs/README.md

    @ELA-01/grown
    Scenario: It goes from one Pod to two in a quota of two
      Given a queue with quota "cpu=2"
      And a queued Job "train" with elastic "true", parallelism 1 and completions 9
      And "train" stays running
      When "train" is given parallelism 2
      Then "train" has 2 running Pods
      And "train" has Workload slices "finished, admitted" in that order
      And the queue has usage "cpu=2"
      And the Pods of "train" have never been replaced

  @ELA-02
  Rule: The Pods by which an elastic job outgrows its quota wait until there is more
    Source: kueue#11977
    Known violation: The new Pods are ungated on the strength of the old slice
      Harm: Pods without quota
      In: Kueue before v0.18.3
      Step: "train" has never had 2 running Pods
      Seen: 2 running Pods
      Invariant: INV-07
      Seen: its Pods request cpu=2, and its Workload reserves 1
      Report: kueue#11977

    @ELA-02/past-quota
    Scenario: A second Pod stays gated in a quota of one
      Given a queue with quota "cpu=1"
      And a queued Job "train" with elastic "true", parallelism 1 and completions 9
      And "train" stays running
      When "train" is given parallelism 2
      Then "train" has Workload slices "admitted, pending" in that order
      And "train" has 2 Pods
      And "train" has never had 2 running Pods
      When the queue is given quota "cpu=2"
      Then "train" has 2 running Pods

  @ELA-03
  Rule: An elastic job that shrinks keeps its Workload, and gives up the quota that it has shed
    Source: kueue:keps/77-dynamically-sized-jobs/README.md

    @ELA-03/shrunk
    Scenario: A waiting Job gets the CPU that is freed
      Given a queue with quota "cpu=2"
      And a queued Job "train" with elastic "true", parallelism 2 and completions 9
      And "train" has 2 running Pods
      And a queued Job "next"
      And "next" is waiting
      When "train" is given parallelism 1
      Then "next" is running
      And "train" has 1 running Pod
      And the Workload of "train" is the original
      And the Workload of "train" has never been evicted

  @ELA-04
  Rule: An elastic job can still grow when its first slice is gone
    Source: kueue#14139
    Known violation: New Pods name the first slice, and stay gated without it
      Harm: job stuck
      In: Kueue before v0.18.5, v0.19.1
      Step: "train" has 3 running Pods
      Seen: 2 running Pods
      Report: kueue#14139

    @ELA-04/collected
    Scenario: The finished slice is deleted between two steps of growth
      Given a queue
      And a queued Job "train" with elastic "true", parallelism 1 and completions 9
      And "train" stays running
      And "train" is given parallelism 2
      And "train" keeps 2 running Pods
      And "train" has Workload slices "finished, admitted" in that order
      When someone deletes the finished Workloads of "train"
      And "train" is given parallelism 3
      Then "train" has 3 running Pods

  @ELA-05
  Rule: A change of priority class reaches every live slice of an elastic job
    Source: kueue#13871
    Known violation: The slices keep the old priority
      Harm: wrong share
      In: Kueue before v0.18.5, v0.19.1
      Step: the Workloads of "train" have priority 100
      Seen: priority 1
      Report: kueue#13871

    @ELA-05/two-slices
    Scenario: Both the admitted slice and the one that waits behind it are raised
      Given a queue with quota "cpu=1"
      And a priority class "low" with priority 1
      And a priority class "high" with priority 100
      And a queued Job "train" with elastic "true", priority class "low", parallelism 1 and completions 9
      And "train" is running
      And "train" is given parallelism 2
      And "train" has Workload slices "admitted, pending" in that order
      When "train" is given priority class "high"
      Then the Workloads of "train" have priority 100

  @ELA-06
  Rule: A slice that is being evicted lets no more Pods start
    Source: kueue#13923
    Known violation: Pods are ungated for as long as the evicted slice holds its quota
      Harm: Pods without quota
      In: Kueue before v0.18.5, v0.19.1
      Step: "late" has never been ungated
      Seen: ungated
      Report: kueue#13923

    @ELA-06/late-pod
    Scenario: A Job's controller makes a Pod before it has noticed the eviction
      Given a queue
      And a queued Job "train" with elastic "true", managedBy "ktconform.example/by-hand", parallelism 2 and completions 9
      And "train" is unsuspended
      And the controller of "train" makes the Pod "early"
      And "early" is ungated
      And the controller of "train" reports 1 active Pod
      And "train" keeps active Pods 1
      When the queue is given stop policy "HoldAndDrain"
      And "train" is suspended
      And the controller of "train" makes the Pod "late"
      Then "late" has never been ungated
      And "train" has Workload slices "evicted"

  @ELA-07
  Rule: The Pods by which an elastic job grows wait for the admission checks of their slice
    Source: kueue#14210
    Known violation: They are ungated as soon as the slice has reserved quota
      Harm: missing check
      In: Kueue before v0.18.5, v0.19.1
      Step: "train" has never had 2 running Pods
      Seen: 2 running Pods
      Invariant: INV-07
      Seen: its Pods request cpu=2, and its Workload reserves 1
      Report: kueue#14210

    @ELA-07/unanswered
    Scenario: The first slice has passed its check, and the second has not
      Given a queue with admission check "manual"
      And a queued Job "train" with elastic "true", parallelism 1 and completions 9
      And the Workload of "train" is reserved
      And the check of "train" turns Ready
      And "train" stays running
      When "train" is given parallelism 2
      Then "train" has Workload slices "reserved" among others
      And "train" has 2 Pods
      And "train" has never had 2 running Pods

  @ELA-08
  Rule: An elastic job that grows as soon as it has started gets its new Pods
    The other rules let the controllers come to rest before a job grows, so that they do not run into this.

    Source: kueue:pkg/controller/elasticjobs/elastic_job_ungater.go, kueue:pkg/workloadslicing/workloadslicing.go
    Known violation: Of two slices that were made in the same second, the older may count as the latest, and the new Pod stays gated
      Harm: job stuck
      In: Kueue from v0.18.5, v0.19.1
      Step: "train" has 2 running Pods
      Seen: 1 running Pod
      Report: none known
      Racy: their uids break the tie, and Kueue must look for gated Pods before it has finished the older slice

    @ELA-08/at-once
    Scenario: It grows at once, and the quota for it comes later
      Given a queue with quota "cpu=1"
      And a queued Job "train" with elastic "true", parallelism 1 and completions 9
      And the Workload of "train" is admitted
      When "train" is given parallelism 2
      And "train" keeps Workload slices "admitted, pending" in that order
      And the queue is given quota "cpu=2"
      Then "train" has 2 running Pods

  @ELA-09
  Rule: An elastic job that ends while it waits to grow gives back its quota
    Source: kueue:pkg/workloadslicing/workloadslicing.go, kueue:pkg/controller/jobframework/reconciler.go
    Expectation: ours
    Known violation: Only the slice that waits is finished, and the admitted one holds its quota until the job is deleted
      Harm: wrong share
      In: Kueue
      Step: the queue has usage "cpu=0"
      Seen: usage "cpu=1"
      Report: none known
      Explored: INV-18 "has ended" after outgrown of Job
      Explored: INV-18 "has ended" after elastic or regrown then more-parallel of Job

    @ELA-09/failed
    Scenario: Its one running Pod fails
      Given a queue with quota "cpu=1"
      And a queued Job "train" with elastic "true", parallelism 1 and completions 9
      And "train" stays running
      And "train" is given parallelism 2
      And "train" keeps Workload slices "admitted, pending" in that order
      When one Pod of "train" fails
      Then "train" is failed
      And the queue has usage "cpu=0"

  @ELA-10
  Rule: An elastic job that is evicted while it waits to grow is stopped
    Source: kueue:pkg/workloadslicing/workloadslicing.go
    Expectation: ours
    Known violation: The evicted slice is finished as if the waiting one had replaced it, and its Pods run on
      Harm: Pods without quota
      In: Kueue
      Step: "train" has 0 running Pods
      Seen: 1 running Pod
      Report: none known
      Explored: INV-19 "no quota is held" after outgrown of Job
      Explored: INV-19 "no quota is held" after elastic or regrown then more-parallel of Job

    @ELA-10/drained
    Scenario: Its queue is drained
      Given a queue with quota "cpu=1"
      And a queued Job "train" with elastic "true", parallelism 1 and completions 9
      And "train" stays running
      And "train" is given parallelism 2
      And "train" keeps Workload slices "admitted, pending" in that order
      When the queue is given stop policy "HoldAndDrain"
      Then "train" has 0 running Pods

  @ELA-11
  Rule: An elastic job that has grown, and is suspended by hand, is resumed like any other
    Source: kueue:pkg/controller/jobs/job/job_controller.go
    Expectation: ours
    Known violation: Kueue writes the new slice's name into a Pod template that can no longer change, so the job holds quota and stays suspended
      Harm: job stuck
      In: Kueue
      Invariant: INV-20
      Seen: an admitted Job stays suspended
      Report: none known
      Explored: INV-20 "stays suspended" after regrown or outgrown then suspend of Job
      Explored: INV-20 "stays suspended" after elastic then more-parallel then suspend of Job

    @ELA-11/grown
    Scenario: It went from one Pod to two
      Given a queue
      And a queued Job "train" with elastic "true", parallelism 1 and completions 9
      And "train" stays running
      And "train" is given parallelism 2
      And "train" keeps 2 running Pods
      When someone suspends "train"
      Then the controllers come to rest
      And "train" has 2 running Pods

  @ELA-12
  Rule: An elastic job that has grown, and queues again, is free of its last placement
    Source: kueue:pkg/controller/jobframework/reconciler.go
    Expectation: ours
    Known violation: The new slice is made from the running job, so it asks for the flavor's selector ever after
      Harm: job stuck
      In: Kueue
      Step: "train" is running
      Seen: doesn't match node affinity
      Report: none known
      Explored: runs "match node affinity" after regrown or outgrown then relabel-flavor of Job
      Explored: runs "match node affinity" after elastic then relabel-flavor and more-parallel of Job

    @ELA-12/moved-flavor
    Scenario: Its flavor moves to other nodes while its queue is drained
      Given a flavor with node labels "pool=blue"
      And a queue
      And a queued Job "train" with elastic "true", parallelism 1 and completions 9
      And "train" stays running
      And "train" is given parallelism 2
      And "train" keeps 2 running Pods
      When the queue is given stop policy "HoldAndDrain"
      Then "train" has 0 running Pods
      And the controllers come to rest
      When the flavor is given node labels "pool=green"
      And the queue is given stop policy "None"
      Then "train" is running
