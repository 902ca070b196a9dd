Feature: Placing a job in a topology
  Training is only as fast as the links between its Pods. With a topology, Kueue does not just count quota: it chooses the
  nodes, so that a job sits in one rack or one block. A node here has room for one Pod, unless it is given more.

  Releases: Kueue from v0.14.0

  Background:
    Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
    And a flavor with topology "dc"
    And a queue

  @TAS-01
  Rule: A required level keeps all the Pods of a pod set in one of its domains
    Source: kueue:keps/2724-topology-aware-scheduling/README.md
    Releases: Kueue from v0.14.6, v0.15.1

    @TAS-01/rack
    Scenario: Three Pods take the only rack that holds three
      Given the nodes "a1, a2" in rack "a"
      And the nodes "b1, b2, b3" in rack "b"
      When a queued TrainJob "train" is created with nodes 3 and required level "rack"
      Then the Workload of "train" has required level "rack" and assignment "b1=1, b2=1, b3=1"
      And "train" has Pods on nodes "b1=1, b2=1, b3=1"
