Feature: What is true once the controllers are at rest
  Some faults are not a wrong change but a missing one: a job that is never started, or quota that is never given back.
  So every scenario that gets to its end is held to these rules too, once nothing changes any more. What is out of order
  then gets as long to mend as any expectation. Jobs that run on a worker, Pod groups and LeaderWorkerSets are not judged.

  Releases: Kueue from v0.15.0

  @INV-17
  Rule: At rest, a Workload has the queue, the priority class and the size that its job asks for
    Kueue may skip a priority class that a job first names after its reservation, and one that does not exist.

    Source: kueue:pkg/controller/jobframework/reconciler.go
    Expectation: ours
    Known violation: The new class never reaches the Workload (B14)
      Harm: wrong share
      In: Kueue before v0.15.3
      Scenarios: edited
      Invariant: INV-17
      Seen: names another priority class
      Report: kueue#8480

    @INV-17/edited
    Scenario: A waiting Job is given another queue, and a priority class
      Given a queue with quota "cpu=0"
      And a queue "other" with quota "cpu=0"
      And a priority class "high" with priority 100
      And a queued Job "train"
      And "train" stays waiting
      When "train" is given queue "other" and priority class "high"
      Then throughout, a Workload at rest has its job's queue, priority class and size

    @INV-17/resized
    Scenario: A waiting Job is given all three anew
      Given a queue with quota "cpu=0"
      And a queue "other" with quota "cpu=0"
      And a priority class "high" with priority 100
      And a queued Job "train" with parallelism 1 and completions 2
      And "train" stays waiting
      When "train" is given queue "other", priority class "high" and parallelism 2
      Then throughout, a Workload at rest has its job's queue, priority class and size

  @INV-18
  Rule: At rest, quota is held only for a job that exists, has not ended and wants Pods
    A job keeps its quota for as long as a Pod of its own has not ended.

    Source: kueue:pkg/controller/jobframework/reconciler.go

    @INV-18/ended
    Scenario: A Job succeeds
      Given a queue
      And a queued Job "train"
      When each Pod of "train" succeeds
      Then throughout, quota at rest is held only for a job that wants Pods

  @INV-19
  Rule: At rest, a job's running Pods request no more cpu than it is charged
    The charge is the reservation, less the Pods whose quota has been given back.

    Source: kueue:keps/78-dynamically-reclaiming-resources/README.md

    @INV-19/given-back
    Scenario: One of a Job's two Pods succeeds
      Given a queue
      And a queued Job "train" with parallelism 2 and completions 2
      And "train" has 2 running Pods
      When one Pod of "train" succeeds
      Then throughout, running Pods at rest are within their job's charge

  @INV-20
  Rule: At rest, an admitted job has been started, and an evicted one has been stopped and has given up its quota
    Source: kueue:pkg/controller/jobframework/reconciler.go

    @INV-20/admitted
    Scenario: A Job is admitted
      Given a queue
      When a queued Job "train" is created
      Then throughout, an admitted job is started, and an evicted one is stopped

  @INV-21
  Rule: At rest, a queued job that has lost its Workload has another
    A job that wants no Pods needs none, and nor does one that Kueue has given up as impossible to start.

    Source: kueue:pkg/controller/jobframework/reconciler.go

    @INV-21/resized
    Scenario: A running Job is given another size, which ends its first Workload
      Given a queue
      And a queued Job "train" with parallelism 1 and completions 2
      And "train" is running
      When "train" is given parallelism 2
      Then throughout, a queued job is never left without a Workload
