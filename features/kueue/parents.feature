Feature: Suspension belongs to the topmost job
  Jobs come in trees: a TrainJob owns a JobSet, which owns Jobs, which own Pods. Kueue can manage every one of those kinds.
  If it queued more than the top of a tree, the same Pods would be charged twice, or wait on their own parent's quota for
  ever. If it trusted any owner reference, anyone could skip the queue by claiming a parent.

  Releases: Kueue

  @PAR-01 @founding
  Rule: A queued job with no managed owner is stored suspended
    Source: kueue:pkg/controller/jobframework/defaults.go

    Scenario Outline: A queued <kind> is suspended, and one that names no queue is not
      When a queued <kind> "train" is tried with suspend "false"
      And a <kind> "free" is tried with suspend "false"
      Then "train" is suspended
      And "free" is unsuspended

      Examples:
        | id     | kind   |
        | job    | Job    |
        | jobset | JobSet |

  @PAR-02 @founding
  Rule: Only the top of a tree gets a Workload
    Source: kueue#3803, kueue:pkg/controller/jobframework/reconciler.go

    Background:
      Given a queue

    Scenario Outline: A running <kind> and all below it have one Workload between them
      When a queued <kind> "train" is created
      Then "train" is running
      And "train" keeps 1 Workload
      And the Workload of "train" has owner "<kind> train"

      Examples:
        | id     | kind   |
        | jobset | JobSet |

      Examples:
        Releases: Kueue from v0.14.0

        | id       | kind     |
        | trainjob | TrainJob |

    @PAR-02/queued-child
    Scenario: A child gets none, though it names a queue itself
      Given a queued Job "parent"
      And "parent" is running
      When a queued suspended Job "child" is created with owner "parent"
      Then "child" gets no Workload

  @PAR-03 @founding
  Rule: The child of a managed job is not suspended when it is created
    Source: kueue#1846
    Known violation: The child is suspended, and nothing will resume it (B28)
      Harm: job stuck
      In: Kueue before v0.7.0
      Step: "child" is unsuspended
      Seen: suspended
      Report: kueue#1846

    @PAR-03/queued-child
    Scenario: It is stored as it was sent, though it names a queue
      Given a queue
      And a queued Job "parent"
      And "parent" is running
      When a queued Job "child" is tried with owner "parent"
      Then "child" is unsuspended

  @PAR-04 @founding
  Rule: A child is kept suspended while its ancestor is not admitted
    Source: kueue:pkg/controller/jobframework/reconciler.go

    @PAR-04/waiting-parent
    Scenario: A child that is resumed under a waiting parent is suspended again
      Given a queue with quota "cpu=0"
      And a queued Job "parent"
      And "parent" is waiting
      And a queued suspended Job "child" with owner "parent"
      When someone resumes "child"
      Then "child" is stopped
      And "child" has event "Suspended: Kueue managed child job"

    @PAR-04/admitted-parent
    Scenario: A child that is resumed under an admitted parent runs on
      Given a queue
      And a queued Job "parent"
      And "parent" is running
      And a queued suspended Job "child" with owner "parent" and no requests
      When someone resumes "child"
      Then "child" stays running

  @PAR-05 @founding
  Rule: Kueue neither resumes a child nor places it
    Both are for the child's owner to do.

    Source: kueue:pkg/controller/jobframework/reconciler.go

    @PAR-05/stays-suspended
    Scenario: A suspended child is left so when its parent is admitted
      Given a flavor with node labels "pool=blue"
      And a queue with quota "cpu=0"
      And a queued Job "parent"
      And "parent" is waiting
      And a queued suspended Job "child" with owner "parent"
      When the queue is given quota "cpu=8"
      And "parent" is running
      And "child" gains label "nudge=1"
      Then "child" stays suspended
      And "child" has no selector

  @PAR-06
  Rule: The search for an ancestor passes through kinds whose integration is off
    Source: kueue#4824
    Releases: Kueue from v0.14.0

    @PAR-06/through-jobset
    Scenario: The Jobs of a TrainJob get no Workload, though Kueue does not manage the JobSet between
      Given Kueue is configured without its JobSet integration
      And Kueue is configured to manage jobs that name no queue
      And a queue
      When a queued TrainJob "train" is created
      Then "train" has been running
      And the Jobs of "train" get no Workload

  @PAR-07
  Rule: An owner that names no queue does not shield a child that does
    Source: kueue#4808, kueue#4824
    Known violation: The child is suspended, and gets no Workload (B33)
      Harm: job stuck
      In: Kueue before v0.11.4
      Step: "child" has 1 Workload
      Seen: 0 Workloads
      Report: kueue#4808

    @PAR-07/own-workload
    Scenario: The child is queued on its own, and runs
      Given a queue
      And a suspended Job "parent"
      When a queued Job "child" is created with owner "parent"
      Then "child" has 1 Workload
      And "child" is running

  @PAR-08
  Rule: An owner of a kind that Kueue does not know is ignored
    Source: kueue#5252
    Known violation: The Job of a CronJob is not queued
      Harm: Pods without quota
      In: Kueue from v0.11.0 before v0.11.5
      Step: a queued Job "child"
      Seen: refused
      Step: "child" as created is suspended
      Seen: unsuspended
      Step: "child" has 1 Workload
      Seen: 0 Workloads
      Report: kueue#5252

    @PAR-08/cronjob
    Scenario: The queued Job of a CronJob is suspended, admitted and run
      Given a queue
      And a CronJob "nightly"
      When a queued Job "child" is created with owner "nightly"
      Then "child" as created is suspended
      And "child" has 1 Workload
      And "child" is running

  @PAR-09
  Rule: An owner reference with the right name and the wrong uid confers nothing
    Source: kueue#13802
    Known violation: The name alone lets a Job skip the queue (B4)
      Harm: Pods without quota
      In: Kueue from v0.7.0 before v0.18.6, v0.19.2
      Step: "child" is suspended
      Seen: unsuspended
      Report: kueue#13802

    @PAR-09/wrong-uid
    Scenario: The supposed child is suspended like any queued Job
      Given a queue
      And a queued Job "parent"
      And "parent" is running
      When a queued Job "child" is tried with stale owner "parent"
      Then "child" is suspended

  @PAR-10
  Rule: A child whose owner is missing is refused, unless it is being deleted
    Source: kueue#13857, kueue#10009
    Releases: Kueue from v0.11.4
    Known violation: Its finalizer cannot be removed, so the child and its namespace never go (B5)
      Harm: job stuck
      In: Kueue before v0.18.5, v0.19.1
      Scenarios: deployment, statefulset
      Step: "child" is given no finalizer
      Seen: not found
      Report: kueue#10009

    @PAR-10/missing-owner
    Scenario: A new Job whose owner does not exist is refused
      When a queued Job "child" is tried with missing owner "ghost"
      Then the request is refused because of "ghost*not found"

    Scenario Outline: A <kind> that outlives its owner can finish being deleted
      Given a suspended Job "parent"
      And a <kind> "child" with owner "parent", replicas 0 and finalizer "ktconform.example/hold"
      When someone deletes "parent"
      And "child" stays being deleted
      And "child" is given no finalizer
      Then "child" is gone

      Examples:
        | id          | kind        |
        | deployment  | Deployment  |
        | statefulset | StatefulSet |
