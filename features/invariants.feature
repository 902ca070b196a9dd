Feature: What is always true
  A step looks at one moment, and the worst faults last for one: a Pod that ran for a second without quota. So every change
  to every scenario's objects is recorded, and the whole record is held to these rules, whatever the steps say.
  If the record has a gap, the scenario does not pass. The scenarios here make sure that each rule is put to the test.

  Releases: Kueue

  @INV-01
  Rule: No Pod of a queued job starts unless its topmost job is admitted
    A stop is allowed the time that it takes to reach the Jobs, whether it follows an eviction or undoes a resumption by hand.

    Source: kueue:pkg/controller/jobframework/reconciler.go

    Scenario Outline: The Pods of a <kind> wait for its admission
      Given a queue with quota "cpu=0"
      And a queued <kind> "train"
      And "train" is waiting
      When the queue is given quota "cpu=1"
      And "train" is running
      Then throughout, no Pod starts without admission

      Examples:
        | id  | kind |
        | job | Job  |
        | pod | Pod  |

      Examples:
        Releases: Kueue from v0.14.0

        | id       | kind     |
        | trainjob | TrainJob |

  @INV-02
  Rule: Kueue resumes only a topmost job whose Workload is admitted
    Children are resumed by their own controllers. An eviction may race with a start.

    Source: kueue:pkg/controller/jobframework/reconciler.go

    @INV-02/after-check
    Scenario: A Job that is reserved for a while is resumed after its check
      Given a queue with admission check "manual"
      And a queued Job "train"
      And the Workload of "train" stays reserved
      When the check of "train" turns Ready
      And "train" is running
      Then throughout, Kueue resumes only admitted top-level jobs

  @INV-03
  Rule: A topmost job has one unfinished Workload at most, and its descendants have none
    A Deployment has one for each Pod, and a LeaderWorkerSet one for each group. A Workload that is being deleted does not
    count. Nor does the slice of an elastic job that its next slice is to replace.

    Source: kueue#3803

    @INV-03/resized
    Scenario: A Job with a queued child has one Workload before and after a resize
      Given a queue
      And a queued Job "train" with parallelism 1 and completions 4
      And "train" is running
      And a queued suspended Job "child" with owner "train"
      When "train" is given parallelism 2
      And the Workload of "train" has count 2
      Then throughout, a job has one Workload at most and its descendants have none

  @INV-04
  Rule: An admitted Workload holds quota, and was admitted with every check ready
    A check may turn afterwards, until the admission is cleared.

    Source: kueue:pkg/workload/workload.go

    @INV-04/checked
    Scenario: A Workload goes from reserved to admitted by way of its check
      Given a queue with admission check "manual"
      And a queued Job "train"
      And the Workload of "train" stays reserved
      When the check of "train" turns Ready
      And "train" is running
      Then throughout, admission comes with quota and passed checks

  @INV-05
  Rule: While a Workload holds quota, its pod sets, queue and admission do not change
    A topology may be filled in later, and an elastic job's counts may fall.

    Source: kueue:pkg/workload/workload.go

    @INV-05/to-the-end
    Scenario: A reservation is the same from before its check until the Job has started
      Given a flavor with node labels "pool=blue"
      And a queue with admission check "manual"
      And a queued Job "train"
      And the Workload of "train" is reserved
      When "train" gains Pod label "late=yes"
      And the check of "train" turns Ready with label "added=yes"
      And "train" is running
      Then throughout, a reservation does not change while it is held

  @INV-06
  Rule: Reservations stay within a queue's quota and what it may borrow
    Lowering a quota evicts nobody, so the highest that it has been counts. Reclaimed Pods and inactive Workloads do not.

    Source: kueue:pkg/scheduler/flavorassigner/flavorassigner.go

    @INV-06/crowd
    Scenario: Three Jobs take turns at two CPUs, one of them borrowed
      Given a queue "lender" with quota "cpu=1" and cohort "shared"
      And a queue with quota "cpu=1" and cohort "shared"
      And a queued Job "first"
      And a queued Job "second"
      And "first" is running
      And "second" is running
      When a queued Job "third" is created
      And the Workload of "third" has condition "QuotaReserved"
      And each Pod of "first" succeeds
      And "third" is running
      Then throughout, reservations stay within quota

  @INV-07
  Rule: A job's running Pods request no more than its Workload reserves
    Pods that are ending or whose Job is deleted do not count, nor does a resize that Kueue has yet to notice, unless the job
    is elastic.

    Source: kueue#8135, kueue#8101, trainer#3551
    Known violation: The runtime's memory is requested and not charged (O5)
      Harm: Pods without quota
      In: Kueue with Trainer from v2.3.0
      Scenarios: merged-requests
      Invariant: INV-07
      Seen: and its Workload reserves 0
      Report: none known

    @INV-07/job
    Scenario: A Job of three Pods stays within its reservation
      Given a queue
      When a queued Job "train" is created with parallelism 3 and requests "cpu=2"
      And "train" has 3 running Pods
      Then throughout, Pods request no more than is reserved for them

    @INV-07/merged-requests
    Scenario: So does a TrainJob that names only some of its runtime's resources
      Releases: Kueue from v0.14.0

      Given a queue with quota "cpu=4, memory=8Gi"
      And a runtime with requests "cpu=1, memory=8Gi"
      When a queued TrainJob "train" is created with requests "cpu=2"
      And "train" is running
      Then throughout, Pods request no more than is reserved for them

  @INV-08
  Rule: A started Pod selects every node label of its flavors
    A flavor that was edited after the admission does not count.

    Source: kueue:pkg/podset/podset.go

    @INV-08/two-labels
    Scenario: The Pods of a Job select both labels of their flavor
      Given a flavor with node labels "pool=blue, zone=east"
      And a queue
      When a queued Job "train" is created with parallelism 2
      And "train" has 2 running Pods
      Then throughout, Pods select the nodes of their flavors

  @INV-09
  Rule: An evicted job that has lost its admission holds none of its placement
    This is of the topmost job alone. ADM-21 and ADM-24 say what should become of the JobSet and the Jobs below it.

    Source: kueue:pkg/podset/podset.go

    Scenario Outline: A preempted <kind> is put back as it was before its quota passes on
      Given a flavor with node labels "pool=blue" and tolerations "pool=blue:NoSchedule"
      And a queue with quota "cpu=1" and preemption "LowerPriority"
      And a priority class "high" with priority 100
      And a queued <kind> "train"
      And "train" is running
      When a queued Job "urgent" is created with priority class "high"
      And "urgent" is running
      Then throughout, a job that lost its admission holds none of its placement

      Examples:
        | id  | kind |
        | job | Job  |

      Examples:
        Releases: Kueue from v0.14.5

        | id       | kind     |
        | trainjob | TrainJob |

  @INV-10
  Rule: Kueue never changes another owner's override, nor the number of its own
    Source: trainer#2856, kueue#10127
    Releases: Kueue from v0.14.5

    @INV-10/round-trip
    Scenario: Two owners' overrides come through an admission and an eviction
      Given a flavor with node labels "pool=blue"
      And a queue
      And a queued TrainJob "train" with these overrides:
        | manager           | sets                               |
        | example.com/alice | selector "zone=east"               |
        | example.com/bob   | tolerations "pool=spot:NoSchedule" |
      And "train" is running
      When the queue is given stop policy "HoldAndDrain"
      And "train" is waiting
      Then throughout, Kueue leaves the overrides of others as they are

  @INV-11
  Rule: An inactive or finished Workload gains no reservation, and a finished one stays finished
    An admission that was already under way may race with a deactivation.

    Source: kueue#7913, kueue#1252

    @INV-11/inactive
    Scenario: An inactive Workload is passed over when there is room
      Releases: Kueue from v0.6.0

      Given a queue with quota "cpu=0"
      And a queued Job "train"
      And "train" is waiting
      And someone deactivates the Workload of "train"
      And the Workload of "train" stays inactive
      When the queue is given quota "cpu=2"
      And a queued Job "later" is created
      And "later" is running
      Then throughout, inactive and finished Workloads stay out
      And the Workload of "train" is without quota

    @INV-11/finished
    Scenario: A finished Workload stays so when its Job and its queue change
      Given a queue
      And a queued Job "train"
      And each Pod of "train" succeeds
      And the Workload of "train" is finished
      When "train" gains label "nudge=1"
      And the queue is given quota "cpu=2"
      Then throughout, inactive and finished Workloads stay out

  @INV-12
  Rule: What Kueue does not manage it does not suspend, gate, label or give a Workload
    The empty override of ADM-11 is the one thing that it adds.

    Source: kueue#7703, kueue#13375

    @INV-12/unqueued
    Scenario: A Job and a Pod that name no queue run beside a full one
      Given a queue with quota "cpu=0"
      When a Job "job" is created
      And a Pod "pod" is created
      And "job" has 1 Pod
      Then throughout, what Kueue does not manage it does not touch
