Feature: What is always true of a topology
  The record of every scenario is held to these two rules as well, wherever Kueue has assigned nodes. The scenarios here make
  sure that each is put to the test. A node here has room for one Pod, unless it is given more.

  Releases: Kueue from v0.14.0

  Background:
    Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
    And a flavor with topology "dc"
    And a queue

  @INV-13
  Rule: Kueue never assigns a node more than it has
    A node counts with the most that it has ever had, and one that is not on record is not judged. Nor is a topology that
    ends above the hostname. Pods that Kueue did not place are left out of the sum.

    Source: kueue:pkg/cache/scheduler/tas_flavor_snapshot.go

    @INV-13/crowd
    Scenario: Two jobs fill two nodes, and a third waits
      Given the node "a1" in rack "a" with capacity "cpu=2"
      And the node "b1" in rack "b"
      And a queued Job "first" with parallelism 2 and required level "rack"
      And "first" is running
      When a queued Job "second" is created with required level "rack"
      And "second" is running
      And a queued Job "third" is created with parallelism 2 and required level "rack"
      And "third" is waiting
      Then throughout, no node is booked twice

  @INV-14
  Rule: Kueue releases a Pod only to a domain that is assigned to its pod set, and has a place left there
    The Pod's node selector says where it goes. An assignment that has only just been changed or withdrawn still counts.

    Source: kueue:pkg/controller/tas/topology_ungater.go

    @INV-14/uneven
    Scenario: Three Pods are released to a node for two and a node for one
      Given the node "a1" in rack "a" with capacity "cpu=2"
      And the node "a2" in rack "a"
      When a queued Job "train" is created with parallelism 3 and required level "rack"
      And "train" has 3 running Pods
      Then throughout, Pods sit where they were assigned
