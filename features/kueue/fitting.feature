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
