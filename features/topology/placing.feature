Feature: Placing a job in a topology
  Training is only as fast as the links between its Pods. With a topology, Kueue does not just count quota: it chooses the
  nodes, so that a job sits in one rack or one block. A node here has room for one Pod, unless it is given more. A tie goes
  to the name that sorts first, so the right answer is never the first.

  Releases: Kueue from v0.14.0

  Background:
    Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
    And a flavor with topology "dc"
    And a queue

  @TAS-01
  Rule: A required level keeps all the Pods of a pod set in one of its domains
    Source: kueue:keps/2724-topology-aware-scheduling/README.md, kueue:pkg/cache/scheduler/tas_flavor_snapshot.go
    Releases: Kueue from v0.14.5
    Known violation: A TrainJob is given a place for one Pod, however many nodes it has (B9)
      Harm: job stuck
      In: Kueue before v0.14.6, v0.15.1
      Step: the Workload of "train" has required level "rack" and assignment
      Seen: assignment "a1=1"
      Report: kueue#8101

    @TAS-01/rack
    Scenario: Three Pods take the only rack that holds three
      Given the nodes "a1, a2" in rack "a"
      And the nodes "b1, b2, b3" in rack "b"
      When a queued TrainJob "train" is created with nodes 3 and required level "rack"
      Then the Workload of "train" has required level "rack" and assignment "b1=1, b2=1, b3=1"
      And "train" has Pods on nodes "b1=1, b2=1, b3=1"

  @TAS-02
  Rule: A job that fits no single domain waits in spite of free quota, until a new node makes room
    A change to any node of any topology retries every waiting job, so no other may change meanwhile.

    Source: kueue:pkg/cache/scheduler/tas_flavor_snapshot.go, kueue:pkg/controller/tas/resource_flavor.go

    @TAS-02/node-joins @needs-quiet-nodes
    Scenario: Three Pods wait beside two racks of two, and start when one rack grows
      Given the nodes "a1, a2" in rack "a"
      And the nodes "b1, b2" in rack "b"
      When a queued Job "train" is created with parallelism 3 and required level "rack"
      Then "train" stays waiting because of "topology *dc"
      When the node "b3" joins rack "b"
      Then "train" has Pods in racks "b=3"

  @TAS-03
  Rule: A preferred level that cannot be met yields to the next one up, and in the end to several blocks
    Source: kueue:keps/2724-topology-aware-scheduling/README.md

    Scenario Outline: <count> Pods that prefer a rack take <what>
      Given the node "a1" in rack "a" of block "west" with capacity "cpu=2"
      And the node "b1" in rack "b" of block "west" with capacity "cpu=2"
      And the node "c1" in rack "c" of block "east" with capacity "cpu=3"
      When a queued Job "train" is created with parallelism <count> and preferred level "rack"
      Then "train" has Pods in blocks "<blocks>"

      Examples:
        | id         | count | what        | blocks         |
        | one-block  | 4     | one block   | west=4         |
        | two-blocks | 7     | both blocks | east=3, west=4 |

  @TAS-04
  Rule: Of the domains that can hold a pod set, it gets the one with the least room
    That keeps the large gaps for large jobs.

    Source: kueue:keps/2724-topology-aware-scheduling/README.md

    @TAS-04/tightest
    Scenario: Three Pods take the rack for three, and not those for eight or five
      Given the node "a1" in rack "a" with capacity "cpu=8"
      And the node "b1" in rack "b" with capacity "cpu=3"
      And the node "c1" in rack "c" with capacity "cpu=5"
      When a queued Job "train" is created with parallelism 3 and required level "rack"
      Then "train" has Pods in racks "b=3"

  @TAS-05
  Rule: An unconstrained pod set goes wherever there is room, and uses up the smallest gaps first
    Source: kueue:keps/2724-topology-aware-scheduling/README.md, kueue:pkg/cache/scheduler/tas_flavor_snapshot.go
    Releases: Kueue from v0.15.0
    Known violation: One node that is too small for a Pod keeps the whole job out (TAS-D8)
      Harm: job stuck
      In: Kueue before v0.15.1
      Scenarios: small-node
      Step: "train" has Pods on nodes
      Seen: no Pods on nodes
      Report: kueue#8168

    @TAS-05/gaps
    Scenario: Seven Pods wait for six places, and five fill the small nodes before the large one
      Given the node "a1" in rack "a" with capacity "cpu=4"
      And the node "b1" in rack "b"
      And the node "c1" in rack "c" of block "west"
      When a queued Job "large" is created with parallelism 7 and unconstrained "true"
      Then "large" is waiting because of "topology *dc"
      When a queued Job "train" is created with parallelism 5 and unconstrained "true"
      Then "train" has Pods on nodes "a1=3, b1=1, c1=1"

    @TAS-05/small-node
    Scenario: A node that holds none of the Pods is passed over
      Given the node "a1" in rack "a"
      And the nodes "b1, b2" in rack "b" with capacity "cpu=2"
      When a queued Job "train" is created with parallelism 2, requests "cpu=2" and unconstrained "true"
      Then "train" has Pods on nodes "b1=1, b2=1"

  @TAS-06
  Rule: In a queue whose flavors all have a topology, a job that asks for nothing counts as unconstrained
    Source: kueue#4519, kueue:pkg/podset/podset.go

    @TAS-06/implied
    Scenario: A plain Job is assigned nodes, and its Pods are marked
      Given the node "a1" in rack "a"
      And the node "b1" in rack "b" of block "west"
      When a queued Job "train" is created with parallelism 2
      Then the Workload of "train" has assignment "a1=1, b1=1"
      And the Pods of "train" have unconstrained "true"
      And "train" has Pods on nodes "a1=1, b1=1"

  @TAS-07
  Rule: A Pod starts behind Kueue's gate, which gives way to the selector of its node, and leaves other gates alone
    Source: kueue:pkg/controller/tas/topology_ungater.go
    Releases: Kueue from v0.14.5

    @TAS-07/own-gate
    Scenario: The template has both gates and no node, and the Pod has its node and the runtime's gate
      Given the node "a1" in rack "a"
      And a runtime with gates "example.com/own"
      When a queued TrainJob "train" is created with required level "rack"
      Then the JobSet of "train" has gates "example.com/own, kueue.x-k8s.io/topology" and no selector "kubernetes.io/hostname"
      And the Pods of "train" have had gates "example.com/own, kueue.x-k8s.io/topology"
      And the Pods of "train" have gates "example.com/own" and selector "kubernetes.io/hostname=a1" among others

  @TAS-13
  Rule: Each slice of a pod set stays within one domain of the slice's level
    Source: kueue:keps/2724-topology-aware-scheduling/README.md

    @TAS-13/pairs
    Scenario: Two racks for three hold two pairs, and not three
      Given the node "a1" in rack "a" with capacity "cpu=3"
      And the node "b1" in rack "b" with capacity "cpu=3"
      When a queued Job "large" is created with parallelism 6, required level "block", slice level "rack" and slice size 2
      Then "large" is waiting because of "topology *dc"
      When a queued Job "train" is created with parallelism 4, required level "block", slice level "rack" and slice size 2
      Then "train" has Pods in racks "a=2, b=2"

  @TAS-14
  Rule: A pod set that is no whole number of slices is never admitted with only some of its Pods placed
    Kueue may refuse it, keep it waiting, or place all of it.

    Source: kueue:keps/2724-topology-aware-scheduling/README.md, kueue#15640
    Known violation: The Pods that are left over are charged, get no node, and stay gated (TAS-D2)
      Harm: job stuck
      In: Kueue before v0.19.6
      Step: the request is refused, or else "train" is placed whole or not at all
      Seen: 4 of its 5 Pods are assigned
      Report: kueue#15640

    @TAS-14/remainder
    Scenario: Five Pods ask for slices of two
      Given the node "a1" in rack "a" with capacity "cpu=6"
      When a queued Job "train" is created with parallelism 5, required level "block", slice level "rack" and slice size 2
      Then the request is refused, or else "train" is placed whole or not at all

  @TAS-15
  Rule: Slices within slices each keep to a domain of their own level
    Source: kueue#12290
    Releases: Kueue from v0.19.0

    @TAS-15/nested
    Scenario: Fours in a block, made of pairs in a rack, avoid the tightest block, which has only one pair
      Given the node "a1" in rack "a" with capacity "cpu=2"
      And the node "b1" in rack "b"
      And the node "c1" in rack "c"
      And the node "d1" in rack "d"
      And the node "e1" in rack "e" of block "north" with capacity "cpu=6"
      And the node "f1" in rack "f" of block "west" with capacity "cpu=6"
      When a queued Job "train" is created with parallelism 8, preferred level "block" and nested slices "block=4, rack=2"
      Then "train" has Pods in blocks "north=4, west=4"

  @TAS-34
  Rule: A job that states only limits is placed by them, also when Kueue takes it up a second time
    Source: kueue#9889
    Known violation: Once Kueue has put the job back in its queue, it forgets the limits
      Harm: job stuck
      In: Kueue from v0.15.4, v0.16.1 before v0.15.7, v0.16.4
      Step: "train" has Pods on nodes
      Seen: no Pods on nodes
      Step: the Workload of "train" has assignment
      Seen: assignment
      Report: kueue#9889

    @TAS-34/after-waiting
    Scenario: Two Pods with a limit of two CPUs wait for large nodes, and need a large spare
      Given the nodes "a1, a2" in rack "a"
      And a queued Job "train" with parallelism 2, no requests, limits "cpu=2" and required level "rack"
      And "train" is waiting
      When the nodes "b1, b2" join rack "b" with capacity "cpu=2"
      Then "train" has Pods on nodes "b1=1, b2=1"
      When the node "b3" joins rack "b"
      And the node "b4" joins rack "b" with capacity "cpu=2"
      And someone deletes the node "b2"
      Then the Workload of "train" has assignment "b1=1, b4=1"

  @TAS-45
  Rule: Pods that request zero of a resource are placed like any others
    Source: kueue#13487
    Known violation: The Pods are given a node, are then found not to fit there, and Kueue tries again without end
      Harm: job stuck
      In: Kueue from v0.19.0 before v0.19.1
      Step: the Workload of "train" has never been pending because of "no longer fits"
      Seen: no longer fits
      Report: kueue#13487

    @TAS-45/zero
    Scenario: Two Pods that request no CPU share a node
      Given the node "a1" in rack "a"
      When a queued Job "train" is created with parallelism 2, requests "cpu=0" and required level "rack"
      Then the Workload of "train" has never been pending because of "no longer fits"
      And "train" has Pods on nodes "a1=2"
