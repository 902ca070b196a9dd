Feature: What fits a queue, and what it is charged
  A job that waits though there is room wastes nodes, and one that is charged for Pods that will never run again keeps
  others waiting. Each of these rules was once broken in a way that nothing reported.

  Releases: Kueue

  @FIT-01
  Rule: A request for none of a resource needs no quota for it
    Source: kueue#8241
    Known violation: The Job waits because the queue does not cover the resource (B20)
      Harm: job stuck
      In: Kueue before v0.16.0
      Scenarios: zero
      Step: "train" is running
      Seen: memory unavailable
      Report: kueue#8241

    Background:
      Given a queue with quota "cpu=1"

    @FIT-01/zero
    Scenario: A Job that asks for no memory runs on a queue that covers only CPU
      When a queued Job "train" is created with requests "cpu=1, memory=0"
      Then "train" is running

    @FIT-01/some
    Scenario: A Job that asks for some waits
      When a queued Job "train" is created with requests "cpu=1, memory=1Gi"
      Then "train" is waiting because of "memory unavailable"

  @FIT-02
  Rule: A flavor is judged by its own labels, and not by those of the others in its group
    Source: kueue#12449
    Known violation: A Job that selects a label of each flavor fits neither (B21)
      Harm: job stuck
      In: Kueue before v0.17.6, v0.18.2
      Step: "train" is running
      Seen: doesn't match node affinity
      Report: kueue#12449

    @FIT-02/both-labels
    Scenario: A Job that selects both flavors' labels gets the first
      Given a flavor "first" with node labels "pool=blue"
      And a flavor "second" with node labels "zone=east"
      And a queue
      When a queued Job "train" is created with selector "pool=blue, zone=east"
      Then "train" is running
      And the Workload of "train" has flavors "first"

  @FIT-03
  Rule: An index that has failed for good gives its quota back
    Source: kueue#13486
    Known violation: The failed index is charged until the whole Job ends (B7)
      Harm: wrong share
      In: Kueue before v0.19.1
      Step: the Workload of "train" has reclaimable Pods
      Seen: no reclaimable Pods
      Report: kueue#13486

    @FIT-03/failed-index
    Scenario: One failed Pod of three is no longer charged
      Given a queue
      And a queued Job "train" with field "spec.completionMode: Indexed", field "spec.backoffLimitPerIndex: 0", field "spec.backoffLimit: 9", parallelism 3 and completions 3
      And "train" has 3 running Pods
      When one Pod of "train" fails
      Then the Workload of "train" has reclaimable Pods 1
      And the queue has usage "cpu=2"

  @FIT-04
  Rule: A deleted queue that still has running jobs says that it is terminating
    Source: kueue#13757
    Known violation: The queue goes on saying that it is active (B8)
      Harm: wrong detail
      In: Kueue before v0.19.1
      Step: the queue has condition
      Seen: Active=True
      Report: kueue#13757

    @FIT-04/terminating
    Scenario: The queue is inactive, and its job runs on
      Given a queue
      And a queued Job "train"
      And "train" is running
      And the queue keeps usage "cpu=1" and finalizer "kueue.x-k8s.io/resource-in-use"
      When someone deletes the queue
      Then the queue has condition "Active=False (Terminating)"
      And "train" is running

  @FIT-05
  Rule: A deleted queue goes on counting what its jobs use
    Source: kueue#13757
    Known violation: The queue's usage stays as it was when the queue was deleted
      Harm: wrong detail
      In: Kueue before v0.18.5, v0.19.1
      Step: the queue has usage "cpu=1"
      Seen: usage "cpu=2"
      Report: kueue#13757

    @FIT-05/one-ends
    Scenario: The usage falls when one of two Jobs ends
      Given a queue
      And a queued Job "short"
      And a queued Job "long"
      And the queue keeps usage "cpu=2" and finalizer "kueue.x-k8s.io/resource-in-use"
      When someone deletes the queue
      And the queue stays being deleted
      And each Pod of "short" succeeds
      Then the Workload of "short" is finished
      And the queue has usage "cpu=1"

  @FIT-06
  Rule: A negative amount earns a queue no quota
    A Pod's overhead is the one amount in a Workload that may be negative and not be refused.

    Source: kueue#13391
    Known violation: The amount is taken off the queue's usage, and other jobs are admitted on it
      Harm: Pods without quota
      In: Kueue before v0.18.5, v0.19.1
      Step: the Workload of "train" has never been admitted
      Seen: admitted
      Report: kueue#13391

    @FIT-06/overhead
    Scenario: A full queue stays full
      Given a queue with quota "cpu=1"
      And a queued Job "first"
      And "first" is running
      And a queued Workload "odd" with Pod overhead "cpu=-5"
      And "odd" is admitted
      When a queued Job "train" is created
      Then the Workload of "train" has never been admitted
      And "train" is waiting because of "insufficient unused quota"

  @FIT-07
  Rule: A request that is too large to count does not fit
    Source: kueue#14112
    Known violation: An amount beyond 64 bits is read as none, and the Job runs uncharged
      Harm: Pods without quota
      In: Kueue before v0.18.5, v0.19.1
      Step: the Workload of "train" has never been admitted
      Seen: admitted
      Invariant: INV-07
      Seen: its Workload reserves 0
      Report: kueue#14112

    @FIT-07/beyond-64-bits
    Scenario: A Job that asks for 100 exabytes waits
      Given a queue with quota "cpu=1, memory=8Gi"
      When a queued Job "train" is created with requests "cpu=1, memory=100E"
      Then the Workload of "train" has never been admitted
      And "train" is waiting because of "insufficient quota for memory"

  @FIT-08
  Rule: Requests whose sum is too large to count do not fit
    Kueue adds up the pod sets of a group, to find one flavor for them all.

    Source: kueue#14108
    Releases: Kueue from v0.13.0
    Known violation: The sum turns negative, and the Workload is admitted
      Harm: Pods without quota
      In: Kueue before v0.18.0
      Step: "train" is pending
      Seen: admitted
      Invariant: INV-06
      Seen: is reserved, against a quota
      Report: kueue#14108
    Known violation: The sum turns negative and a later check stops it, so the Workload is told that another took its place
      Harm: wrong detail
      In: Kueue from v0.18.0 before v0.18.5, v0.19.1
      Step: "train" is pending
      Seen: no longer fits
      Report: kueue#14108

    @FIT-08/grouped
    Scenario: Two pod sets of 5 exbibytes each are refused for want of quota
      Given a queue with quota "memory=8Gi"
      When a queued Workload "train" is created with requests "memory=5Ei", pod set group "pair", requests "memory=5Ei" for job "leader" and pod set group "pair" for job "leader"
      Then "train" is pending because of "insufficient quota for memory"

  @FIT-09
  Rule: A Job gives back the quota of the Pods that have succeeded, and no more
    Source: kueue:keps/78-dynamically-reclaiming-resources/README.md
    Releases: Kueue from v0.15.0
    Known violation: Parallelism beyond the completions was never charged, and is given back all the same
      Harm: Pods without quota
      In: Kueue
      Scenarios: spare-parallelism
      Step: the queue keeps usage "cpu=1"
      Seen: cpu=0
      Report: none known
      Explored: INV-19 "more than it is charged" after pod-succeeds and more-parallel of Job

    Scenario Outline: One of two Pods succeeds, with parallelism <parallelism>
      Given a queue
      And a queued Job "train" with parallelism <parallelism> and completions 2
      And "train" has 2 running Pods
      And the queue has usage "cpu=2"
      When one Pod of "train" succeeds
      Then the queue keeps usage "cpu=1"

      Examples:
        | id                | parallelism |
        | exact             | 2           |
        | spare-parallelism | 3           |
