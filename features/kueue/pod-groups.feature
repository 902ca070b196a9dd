Feature: Groups of plain Pods
  A controller that Kueue does not know can still have its Pods admitted together: each names the group, and says how
  many Pods make it whole. Kueue cannot make a Pod, so it keeps the group's Workload while somebody else replaces them.

  Releases: Kueue from v0.6.0

  @GRP-01
  Rule: The Pods of a group share one Workload, which is named after the group and charged for them all
    Source: kueue#1319

    @GRP-01/two-shapes
    Scenario: A driver and a larger worker run on one Workload
      Given a queue
      When a queued Pod "driver" is created with Pod group "pair" and Pod group size 2
      And a queued Pod "worker" is created with Pod group "pair", Pod group size 2 and requests "cpu=2"
      Then the Workload of "driver" has name "pair" and charge "cpu=3"
      And the Workload of "worker" has name "pair"
      And "driver" is running
      And "worker" is running

  @GRP-02
  Rule: A group is not queued until it is whole
    Source: kueue#1319

    @GRP-02/incomplete
    Scenario: The first Pod is gated, with no Workload, until the second comes
      Given a queue
      When a queued Pod "one" is created with Pod group "pair" and Pod group size 2
      Then "one" gets no Workload
      And "one" is gated
      And "one" has event "ErrWorkloadCompose: *fewer"
      When a queued Pod "two" is created with Pod group "pair" and Pod group size 2
      Then "one" is running

  @GRP-03
  Rule: A group is admitted whole, or not at all
    Source: kueue#1319

    @GRP-03/room-for-one
    Scenario: Neither Pod starts until there is room for both
      Given a queue with quota "cpu=1"
      When a queued Pod "one" is created with Pod group "pair" and Pod group size 2
      And a queued Pod "two" is created with Pod group "pair" and Pod group size 2
      Then "one" stays waiting
      And "two" is gated
      When the queue is given quota "cpu=2"
      Then "one" is running
      And "two" is running

  @GRP-04
  Rule: A group keeps the quota of a failed Pod for its replacement
    Source: kueue#2234
    Releases: Kueue from v0.7.0

    @GRP-04/replaced
    Scenario: The replacement starts on the same Workload, and the failed Pod is let go
      Given a queue with quota "cpu=2"
      And a queued Pod "one" with Pod group "pair" and Pod group size 2
      And a queued Pod "two" with Pod group "pair" and Pod group size 2
      And "one" is running
      When the Pod "two" fails
      Then the Workload of "one" has condition "WaitingForReplacementPods=True" and charge "cpu=2"
      When a queued Pod "spare" is created with Pod group "pair" and Pod group size 2
      Then "spare" is running
      And "two" has no finalizer
      And the Workload of "one" is the original
      And the Workload of "one" has never been evicted

  @GRP-05
  Rule: A Pod too many is deleted, and never runs
    Source: kueue#1433

    @GRP-05/third
    Scenario: A third Pod in a running group of two goes, and the two run on
      Given a queue
      And a queued Pod "one" with Pod group "pair" and Pod group size 2
      And a queued Pod "two" with Pod group "pair" and Pod group size 2
      And "one" is running
      And "two" is running
      When a queued Pod "extra" is created with Pod group "pair" and Pod group size 2
      Then "extra" is gone
      And "extra" has never been running
      And "one" is running
      And "two" is running

  @GRP-06
  Rule: Evicting a group deletes all its Pods, and keeps its Workload for their replacements
    Source: kueue#1319, kueue#1667

    @GRP-06/drained
    Scenario: Draining the queue deletes both Pods and frees the quota
      Given a queue
      And a queued Pod "one" with Pod group "pair" and Pod group size 2
      And a queued Pod "two" with Pod group "pair" and Pod group size 2
      And "one" is running
      And "two" is running
      When the queue is given stop policy "HoldAndDrain"
      Then "one" is being deleted
      And "two" is being deleted
      And the Workload of "one" stays without quota
      And the Workload of "one" is the original

  @GRP-07
  Rule: A group gives back each Pod's quota as it succeeds, and finishes with the last
    Source: kueue#1319

    @GRP-07/succeeded
    Scenario: The Workload finishes with the second Pod, and not with the first
      Given a queue
      And a queued Pod "one" with Pod group "pair" and Pod group size 2
      And a queued Pod "two" with Pod group "pair" and Pod group size 2
      And the queue has usage "cpu=2"
      And "two" is running
      When the Pod "one" succeeds
      Then the queue has usage "cpu=1"
      And the Workload of "one" is admitted
      When the Pod "two" succeeds
      Then the Workload of "one" is finished
      And "one" has no finalizer
      And "two" has no finalizer

  @GRP-08
  Rule: A group whose failed Pods will not be replaced finishes once none is left running
    Source: kueue#1390
    Releases: Kueue from v0.7.0

    @GRP-08/failed
    Scenario: The Workload finishes after one failure and one success
      Given a queue
      And a queued Pod "one" with Pod group "pair", Pod group size 2 and retriable "false"
      And a queued Pod "two" with Pod group "pair" and Pod group size 2
      And "two" is running
      When the Pod "one" fails
      Then the Workload of "one" has condition "WaitingForReplacementPods=True"
      When the Pod "two" succeeds
      Then the Workload of "one" is finished

  @GRP-09
  Rule: A Pod cannot run on another job's quota by posing as one of its Pods
    PAR-30 is about what becomes of the other job. Here the Pod also names that job's pod set, so that it seems to fit.

    Source: kueue#13960, kueue#14630
    Known violation: The Pod joins the other job's Workload, and runs in a queue that is full
      Harm: Pods without quota
      In: Kueue before v0.18.6, v0.19.2
      Step: "intruder" has never been ungated
      Seen: ungated
      Report: kueue#13960

    @GRP-09/posing
    Scenario: The Pod stays gated
      Given a queue with quota "cpu=1"
      And a queued Job "victim"
      And "victim" is running
      When a queued Pod "intruder" is created with group of "victim" and Pod group role "main"
      Then "intruder" has never been ungated
      And "intruder" has event "WorkloadNameConflict"

  @GRP-10
  Rule: The end of a group does not finish another job's Workload of the same name
    Source: kueue#13960, kueue#14630
    Known violation: The other job's Workload is finished, and its Pods run on with no quota
      Harm: Pods without quota
      In: Kueue from v0.18.0 before v0.18.6, v0.19.2
      Step: the Workload of "victim" stays admitted
      Seen: finished
      Report: kueue#13960

    @GRP-10/deleted
    Scenario: The Job is still charged after a Pod that bore the name has gone
      Given a queue
      And a queued Job "victim"
      And "victim" is running
      And a Pod "intruder" with group of "victim"
      When someone deletes "intruder"
      Then the Workload of "victim" stays admitted
      And the queue has usage "cpu=1"
