Feature: LeaderWorkerSets
  A LeaderWorkerSet serves a model that is too large for one node. It runs copies of a group, each a leader with its
  workers, and a group is of no use unless it is whole. So Kueue admits each group as one, and holds back its Pods with a
  scheduling gate.

  Releases: Kueue from v0.11.0

  @KND-01
  Rule: Each group has one Workload, and the StatefulSets that make its Pods have none
    Source: kueue#3515, kueue:pkg/controller/jobs/leaderworkerset/leaderworkerset_reconciler.go

    Background:
      Given a queue

    @KND-01/leader-and-workers
    Scenario: A leader with a template of its own is a pod set beside the workers
      When a queued LeaderWorkerSet "serve" is created with groups 2, group size 3 and leader template "example.com/lead:1"
      Then "serve" has running groups 2
      And "serve" keeps 2 Workloads
      And the Workloads of "serve" have jobs "leader, worker", count 1 for job "leader" and count 2 for job "worker"

    @KND-01/one-template
    Scenario: Without that, the group is one pod set
      When a queued LeaderWorkerSet "serve" is created with group size 2
      Then "serve" has running groups 1
      And the Workloads of "serve" have jobs "main" and count 2

  @KND-02
  Rule: A group is admitted whole, and does not wait for the other groups
    Source: kueue#3515

    @KND-02/one-of-two
    Scenario: With room for a group and a half, one group runs and none of the other
      Given a queue with quota "cpu=3"
      When a queued LeaderWorkerSet "serve" is created with groups 2 and group size 2
      Then "serve" has running groups 1
      And "serve" has 2 gated Pods
      And "serve" keeps 2 running Pods
      When the queue is given quota "cpu=4"
      Then "serve" has running groups 2

  @KND-03
  Rule: Workloads come and go with their groups, and the other groups are left alone
    Source: kueue#8671, kueue#8862

    Background:
      Given a queue
      And a queued LeaderWorkerSet "serve"
      And "serve" has running groups 1

    @KND-03/scaled
    Scenario: A second group is charged while it exists
      When "serve" is given groups 2
      Then "serve" has running groups 2
      And the queue has usage "cpu=2"
      When "serve" is given groups 1
      And the deleted Pods of "serve" end
      Then the "group 1" Workload of "serve" is gone
      And the queue has usage "cpu=1"
      And the "group 0" Workload of "serve" stays the original
      And the "group 0" Pods of "serve" are the original

    @KND-03/deleted
    Scenario: A deleted set leaves nothing
      When someone deletes "serve"
      And the deleted Pods of "serve" end
      Then the Pods of "serve" are gone
      And the Workloads of "serve" are gone
      And the queue has usage "cpu=0"

  @KND-04
  Rule: The groups of a queued set keep their size
    A Workload's pod sets are fixed, so a larger group would run Pods that nobody is charged for.

    Source: kueue#13279
    Known violation: The change is accepted
      Harm: missing check
      In: Kueue before v0.18.5, v0.19.1
      Step: the request is refused
      Seen: accepted
      Report: kueue#13279

    @KND-04/larger
    Scenario: A larger size is refused, though it is accepted for a set that names no queue
      Given a queue
      And a queued LeaderWorkerSet "serve"
      And "serve" has running groups 1
      And a LeaderWorkerSet "free"
      When "free" is given group size 2
      Then the request is accepted
      When "serve" is given group size 2
      Then the request is refused because of "size*immutable"

  @KND-05
  Rule: An evicted group gives up its Pods and its quota, and the Pods that replace them wait for a new admission
    Source: kueue#3515, kueue:pkg/controller/jobs/pod/pod_controller.go

    @KND-05/drained
    Scenario: The queue is drained, and then opened again
      Given a queue
      And a queued LeaderWorkerSet "serve" with group size 2
      And "serve" has running groups 1
      When the queue is given stop policy "HoldAndDrain"
      And the deleted Pods of "serve" end
      Then the Workload of "serve" is without quota
      And the Pods of "serve" are replaced
      And "serve" has 2 gated Pods
      And "serve" keeps 0 running Pods
      When the queue is given stop policy "None"
      Then "serve" has running groups 1

  @KND-06
  Rule: A leader and workers that form a pod set group share a domain, in the order of their ranks
    Source: kueue#5845
    Releases: Kueue from v0.14.0

    @KND-06/one-rack
    Scenario: They take the only rack that holds all three, with the leader on its first node
      Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
      And a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a"
      And the nodes "b1, b2" in rack "b"
      And the nodes "c1, c2, c3" in rack "c"
      When a queued LeaderWorkerSet "serve" is created with group size 3, required level "rack", pod set group "g" and leader template "example.com/lead:1"
      Then "serve" has Pods in racks "c=3"
      And "serve" has ranks on nodes "c1, c2, c3" in that order

  @KND-12
  Rule: An evicted group gives up its quota even if it has no Pods
    Source: kueue#14578
    Known violation: With no Pod to stop, the eviction is never completed
      Harm: wrong share
      In: Kueue before v0.19.6
      Step: the Workload of "serve" is without quota
      Seen: evicted
      Report: kueue#14578

    @KND-12/no-pods
    Scenario: Its Pods could never be made, as their service account is missing
      Given a queue
      And a queued LeaderWorkerSet "serve" with service account "missing"
      And the Workload of "serve" is admitted
      When the queue is given stop policy "HoldAndDrain"
      Then the Workload of "serve" is without quota
