Feature: Changing a LeaderWorkerSet
  A set serves for months, so it is changed while it runs or waits. A new image rolls through its groups one by one, and
  may add some for a while. None of that may get a Pod past its queue, or leave one stuck in front of it.

  Releases: Kueue from v0.11.0

  @KND-13
  Rule: A group that a rolling update adds is admitted like any other
    Source: kueue#8801
    Known violation: The added group gets no Workload, so its Pods stay gated and the update stalls
      Harm: job stuck
      In: Kueue before v0.15.4, v0.16.1
      Step: the "group 2" Workload of "serve" is admitted
      Seen: there is none
      Report: kueue#8769

    @KND-13/one-more
    Scenario: A surge of one group runs beside the two that serve
      Given a queue
      And a queued LeaderWorkerSet "serve" with groups 2 and surge 1
      And "serve" has running groups 2
      And each Pod of "serve" turns ready
      And "serve" has ready replicas 2
      When "serve" is given image "example.com/train:2"
      Then the "group 2" Workload of "serve" is admitted
      And "serve" has running groups 3

  @KND-14
  Rule: A surge that is given in percent is admitted too
    Source: kueue#14405
    Known violation: A percentage is read as no surge, so the added group gets no Workload and the update stalls
      Harm: job stuck
      In: Kueue before v0.19.7
      Step: the "group 2" Workload of "serve" is admitted
      Seen: there is none
      Report: kueue#14405

    @KND-14/half
    Scenario: A surge of half adds one group to two
      Given a queue
      And a queued LeaderWorkerSet "serve" with groups 2 and surge "50%"
      And "serve" has running groups 2
      And each Pod of "serve" turns ready
      And "serve" has ready replicas 2
      When "serve" is given image "example.com/train:2"
      Then the "group 2" Workload of "serve" is admitted
      And "serve" has running groups 3

  @KND-15
  Rule: A rolling update starts no Pod of a group that has not been admitted
    Source: kueue#16329
    Known violation: The gated Pods of the old template are let go, with no quota
      Harm: Pods without quota
      In: Kueue from v0.16.8, v0.17.3 before v0.19.7
      Step: "serve" gets no running Pod
      Seen: 1 running Pod
      Invariant: INV-01
      Seen: no admitted Workload
      Report: kueue#16329

    @KND-15/waiting
    Scenario: A set that waits for quota gets a new image, and goes on waiting
      Given a queue with quota "cpu=0"
      And a queued LeaderWorkerSet "serve" with groups 2
      And "serve" has 2 gated Pods
      And "serve" stays waiting
      When "serve" is given image "example.com/train:2"
      Then "serve" has had condition "UpdateInProgress=True"
      And "serve" gets no running Pod

  @KND-16
  Rule: A gated Pod that does not name its set's queue is given it
    Pods from before Kueue v0.18 may lack the label, and Kueue would never start them.

    Source: kueue#14602
    Known violation: A Pod that is already marked as managed is passed over
      Harm: job stuck
      In: Kueue from v0.16.8, v0.17.3 before v0.18.6, v0.19.2
      Step: the Pods of "serve" have queue
      Seen: no queue
      Report: kueue#14602

    @KND-16/label-lost
    Scenario: The label is taken off a waiting Pod, which gets it back and runs
      Given a queue with quota "cpu=0"
      And a queued LeaderWorkerSet "serve"
      And the Pods of "serve" have queue "main" and label "kueue.x-k8s.io/managed=true"
      And "serve" is waiting
      When the Pods of "serve" are given no queue
      Then the Pods of "serve" have queue "main"
      When the queue is given quota "cpu=1"
      Then "serve" has running groups 1

  @KND-17
  Rule: A set's new queue and its admission gate reach a Workload in one write
    Between two writes, the Workload would stand in the new queue with a gate that its set does not have, or the reverse.

    Source: kueue#14144
    Releases: Kueue from v0.19.0
    Known violation: The queue is written first, and the gate afterwards
      Harm: wrong detail
      In: Kueue before v0.19.1
      Step: the Workload of "serve" has never had queue
      Seen: queue "other" and admission gate
      Report: kueue#14144

    @KND-17/moved-and-opened
    Scenario: A gated set is moved to another queue as its gate is lifted
      Given a queue with quota "cpu=0"
      And a queue "other"
      And a queued LeaderWorkerSet "serve" with admission gate "example.com/approval" and service account "missing"
      And the Workload of "serve" keeps admission gate "example.com/approval"
      When "serve" is given queue "other" and no admission gate
      Then the Workload of "serve" is admitted
      And the Workload of "serve" has never had queue "other" and admission gate "example.com/approval"

  @KND-18
  Rule: The Workloads of groups that are gone are removed, even while another's cannot be changed
    Source: kueue#14286
    Releases: Kueue from v0.17.0
    Known violation: The update that fails calls off the deletions, each time that they are tried
      Harm: wrong share
      In: Kueue before v0.18.5, v0.19.1
      Step: "serve" has 1 Workload
      Seen: Workloads
      Report: kueue#14286

    @KND-18/missing-priority-class
    Scenario: A set is scaled from ten groups to one as it is given a priority class that does not exist
      Given a queue with quota "cpu=0"
      And a priority class "low" with priority 1
      And a queued LeaderWorkerSet "serve" with groups 10, priority class "low" and service account "missing"
      And "serve" has 10 Workloads
      When "serve" is given groups 1 and priority class "missing"
      Then "serve" has 1 Workload
      And the "group 0" Workload of "serve" has priority 1
