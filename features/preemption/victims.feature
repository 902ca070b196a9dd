Feature: Whom a queue preempts
  A preemption throws work away, so a queue must stop the fewest and least important jobs that will do, and none in vain.

  Releases: Kueue

  @PRE-01
  Rule: The lowest priorities give way first, and no more of them than the newcomer needs
    Source: kueue:site/content/en/docs/concepts/preemption.md

    Scenario Outline: A <kind> that needs two CPUs stops only the lowest job that frees two
      Given a queue with quota "cpu=4" and preemption "LowerPriority"
      And a priority class "middle" with priority 2
      And a priority class "upper" with priority 3
      And a priority class "top" with priority 4
      And a queued Job "lowest"
      And a queued Job "middle" with priority class "middle" and requests "cpu=2"
      And a queued Job "upper" with priority class "upper"
      And "lowest" is running
      And "middle" is running
      And "upper" is running
      When a queued <kind> "urgent" is created with priority class "top" and requests "cpu=2"
      Then "urgent" is running
      And the Workload of "lowest" has never been evicted
      And the Workload of "upper" has never been evicted
      And "middle" is waiting

      Examples:
        | id  | kind |
        | job | Job  |

      Examples:
        Releases: Kueue from v0.14.0

        | id       | kind     |
        | trainjob | TrainJob |

  @PRE-02
  Rule: Of two victims with one priority, the one that has run for less time is taken
    Source: kueue:pkg/scheduler/preemption/common/ordering.go

    @PRE-02/latest
    Scenario: The job that was admitted later stops
      Given a queue with quota "cpu=2" and preemption "LowerPriority"
      And a priority class "high" with priority 100
      And a queued Job "earlier"
      And a second has passed since "earlier" was admitted
      And a queued Job "later"
      And "later" is running
      When a queued Job "urgent" is created with priority class "high"
      Then "urgent" is running
      And the Workload of "earlier" has never been evicted
      And "later" is waiting

  @PRE-03
  Rule: No job is stopped for a newcomer that would still not fit
    Source: kueue:pkg/scheduler/preemption/preemption.go

    @PRE-03/in-vain
    Scenario: The only lower job frees too little, and runs on
      Given a queue with quota "cpu=2" and preemption "LowerPriority"
      And a priority class "middle" with priority 50
      And a priority class "high" with priority 100
      And a queued Job "low"
      And a queued Job "high" with priority class "high"
      And "low" is running
      And "high" is running
      When a queued Job "newcomer" is created with priority class "middle" and requests "cpu=2"
      Then the Workload of "low" has never been evicted
      And "newcomer" stays waiting

  @PRE-04
  Rule: Under LowerOrNewerEqualPriority a job preempts an equal that is newer, and never one that is older
    Source: kueue#710

    @PRE-04/overtaken
    Scenario: A big job waits for an older one, and then evicts the small one that slipped past it
      Given a queue with quota "cpu=3" and preemption "LowerOrNewerEqualPriority"
      And a queued Job "older" with requests "cpu=2"
      And "older" is running
      And a queued Job "big" with requests "cpu=3"
      And a second has passed since "big" was queued
      When a queued Job "small" is created
      Then "small" is running
      And the Workload of "older" has never been evicted
      When each Pod of "older" succeeds
      Then "big" is running
      And "small" stays waiting

  @PRE-05
  Rule: A TrainJob takes its priority from Kueue's class, failing that from its Pods' class, and otherwise has 0
    Source: kueue:keps/973-workload-priority/README.md
    Releases: Kueue from v0.14.0

    @PRE-05/sources
    Scenario: Three TrainJobs name both classes, the Pods' alone, and neither
      Given a queue with quota "cpu=0"
      And a priority class "batch" with priority 7
      And these manifests are applied:
        """
        apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        metadata: {name: pods}
        value: 500
        """
      When a queued TrainJob "neither" is created
      And a runtime "classed" is created with Pod priority class "pods"
      And a queued TrainJob "pods-alone" is created
      And a queued TrainJob "both" is created with priority class "batch"
      Then the Workload of "neither" has priority 0
      And the Workload of "pods-alone" has priority 500 and priority class "pods"
      And the Workload of "both" has priority 7 and priority class "batch"

  @PRE-06
  Rule: A running job whose priority is lowered can be preempted by one that was waiting
    Source: kueue#7289
    Releases: Kueue from v0.15.0

    @PRE-06/lowered
    Scenario: It gives way as soon as it is the lower of the two
      Given a queue with quota "cpu=1" and preemption "LowerPriority"
      And a priority class "low" with priority -1
      And a priority class "high" with priority 100
      And a queued Job "train" with priority class "high"
      And "train" is running
      And a queued Job "next"
      And "next" stays waiting
      When "train" is given priority class "low"
      Then the Workload of "train" has priority -1
      And "next" is running
      And the Workload of "train" has condition "Evicted=True (Preempted)"

  @PRE-07
  Rule: A quota on the number of Pods is preempted for like any other
    Source: kueue:pkg/scheduler/preemption/preemption.go

    @PRE-07/pods
    Scenario: There is CPU to spare, and room for one Pod
      Given a queue with quota "cpu=16, pods=1" and preemption "LowerPriority"
      And a priority class "high" with priority 100
      And a queued Job "train"
      And "train" is running
      When a queued Job "urgent" is created with priority class "high"
      Then the Workload of "train" has condition "Evicted=True (Preempted)"
      And "urgent" is running

  @PRE-25
  Rule: A preempted job can be sent to another queue
    Source: kueue:pkg/controller/jobframework/reconciler.go
    Expectation: ours
    Releases: Kueue from v0.14.0
    Known violation: The new queue of an evicted job is accepted and ignored, so it waits beside an empty queue
      Harm: job stuck
      In: Kueue
      Step: the Workload of "train" has queue "other"
      Seen: queue "main"
      Report: none known

    @PRE-25/preempted
    Scenario: A TrainJob that lost its place starts in a queue with room
      Given a queue with quota "cpu=1" and preemption "LowerPriority"
      And a queue "other"
      And a priority class "high" with priority 100
      And a queued TrainJob "train"
      And "train" is running
      And a queued Job "urgent" with priority class "high"
      And "urgent" is running
      And "train" stays waiting
      When "train" is given queue "other"
      Then the Workload of "train" has queue "other"
      And "train" is running

  @PRE-33
  Rule: A suspended job's new queue is either refused or used
    Source: kueue:pkg/controller/jobframework/reconciler.go
    Expectation: ours
    Releases: Kueue from v0.7.0
    Known violation: The new queue of a job that is evicted, or holds quota, is accepted and ignored
      Harm: job stuck
      In: Kueue
      Scenarios: drained-job, drained-trainjob, reserved
      Step: the request is refused, or else the Workload of "train" has queue "other"
      Seen: accepted, with queue "main"
      Report: none known
      Explored: INV-17 "another queue" after move of Job, JobSet, TrainJob, Pod when pending, reserved, evicted, inactive
      Explored: INV-17 "another queue" after new or suspend or resume then move of Job, JobSet, TrainJob, Pod
      Explored: INV-17 "another queue" after is-given-queue-other-and-priority-class-high or is-given-queue-other-priority-class-high-and-parallelism-2 of Job

    Scenario Outline: A <kind> is moved after its queue was drained
      Given a queue
      And a queue "other"
      And a queued <kind> "train"
      And "train" is running
      And the queue is given stop policy "HoldAndDrain"
      And "train" is waiting
      When "train" is given queue "other"
      Then the request is refused, or else the Workload of "train" has queue "other"

      Examples:
        | id          | kind |
        | drained-job | Job  |

      Examples:
        Releases: Kueue from v0.14.0

        | id               | kind     |
        | drained-trainjob | TrainJob |

    @PRE-33/reserved
    Scenario: A Job is moved while it holds quota and waits for a check
      Given a queue with admission check "manual"
      And a queue "other"
      And a queued Job "train"
      And the Workload of "train" is reserved
      When "train" is given queue "other"
      Then the request is refused, or else the Workload of "train" has queue "other"

  @PRE-42
  Rule: A Pod that is preempted before it has started is queued again
    A Pod that runs is deleted when it is preempted. One that is still gated is kept.

    Source: kueue:pkg/controller/jobframework/reconciler.go
    Expectation: ours
    Releases: Kueue from v0.15.0
    Known violation: Kueue expects the Pod to be deleted and does not requeue its Workload, so it stays gated for ever
      Harm: job stuck
      In: Kueue from v0.19.0
      Step: the Workload of "train" is reserved
      Seen: pending
      Report: none known
      Explored: runs "gated" after urgent-arrives or lender-returns of Pod, Deployment

    @PRE-42/reserved
    Scenario: It held quota and waited for a check, and the urgent job has left again
      Given a queue with quota "cpu=1", preemption "LowerPriority" and admission check "manual"
      And a priority class "high" with priority 100
      And a queued Pod "train"
      And the Workload of "train" stays reserved
      And a queued Job "urgent" with priority class "high"
      And the Workload of "urgent" is reserved
      When someone deletes "urgent"
      Then the Workload of "train" is reserved
