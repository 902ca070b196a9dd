Feature: Nodes that fail under a placed job
  In a large job some node is always about to fail. Its Pods are tied to it, so only Kueue can move them: it swaps that one node
  where it can, and starts the job again where it cannot. A node here has room for one Pod, unless it is given more.

  Releases: Kueue from v0.14.0

  Background:
    Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
    And a flavor with topology "dc"
    And a queue

  @TAS-26
  Rule: A spare node of the same domain takes over from one that is deleted, and the other Pods are not disturbed
    Source: kueue:pkg/controller/tas/node_controller.go

    @TAS-26/deleted
    Scenario: One Pod of a TrainJob moves within its rack, though another rack has a tighter node
      Releases: Kueue from v0.14.6, v0.15.1

      Given the nodes "a1, a2" in rack "a"
      And a runtime with Pod retries 1
      And a queued TrainJob "train" with nodes 2 and required level "rack"
      And "train" has Pods on nodes "a1=1, a2=1"
      And the node "a3" joins rack "a" with capacity "cpu=2"
      And the node "b1" joins rack "b"
      When someone deletes the node "a2"
      Then the Workload of "train" has assignment "a1=1, a3=1" and no unhealthy nodes
      When the Pod of "train" on the node "a2" fails
      Then "train" has Pods on nodes "a1=1, a3=1"
      And the Pods of "train" have never been being deleted
      And the Workload of "train" has never been evicted

  @TAS-27
  Rule: A job whose domain has no node to spare is evicted once, and moves as a whole
    Source: kueue:pkg/controller/tas/node_controller.go

    @TAS-27/no-spare
    Scenario: Both Pods move to the other rack
      Given the nodes "a1, a2" in rack "a"
      And a queued Job "train" with parallelism 2 and required level "rack"
      And "train" has Pods in racks "a=2"
      And the nodes "b1, b2" join rack "b"
      When someone deletes the node "a2"
      Then "train" has Pods in racks "b=2"
      And the Workload of "train" has eviction reasons "NodeFailures=1"

  @TAS-28
  Rule: An unready node keeps its place in the assignment for as long as the job's Pod runs there
    The node is cordoned as well, since no controller here keeps the next Pod off it.

    Source: kueue#13043, kueue:pkg/controller/tas/node_controller.go
    Known violation: After 30 seconds the node is swapped, though its Pod cannot move (TAS-D11)
      Harm: wrong placement
      In: Kueue from v0.17.0 before v0.19.0
      Step: the Workload of "train" has never had unhealthy nodes
      Seen: unhealthy nodes "a2"
      Report: kueue#13043

    @TAS-28/unready
    Scenario: A node that has long been unready is swapped when its Pod fails
      Given the nodes "a1, a2" in rack "a"
      And a queued Job "train" with parallelism 2, Pod retries 6 and required level "rack"
      And "train" has Pods on nodes "a1=1, a2=1"
      And the node "a3" joins rack "a"
      And someone cordons the node "a2"
      When the node "a2" turns unready
      Then the Workload of "train" has never had unhealthy nodes "a2"
      And the Workload of "train" has assignment "a1=1, a2=1"
      When the Pod of "train" on the node "a2" fails
      Then the Workload of "train" has assignment "a1=1, a3=1"

  @TAS-29
  Rule: A node that is tainted against the job keeps its place too, until the job's Pod there has ended
    Source: kueue:pkg/controller/tas/node_controller.go
    Releases: Kueue from v0.17.0

    @TAS-29/tainted
    Scenario: A tainted node is swapped when its Pod fails
      Given the nodes "a1, a2" in rack "a"
      And a queued Job "train" with parallelism 2, Pod retries 6 and required level "rack"
      And "train" has Pods on nodes "a1=1, a2=1"
      And the node "a3" joins rack "a"
      When the node "a2" gains taints "repair=due:NoSchedule"
      Then the Workload of "train" has never had unhealthy nodes "a2"
      And the Workload of "train" has assignment "a1=1, a2=1"
      When the Pod of "train" on the node "a2" fails
      Then the Workload of "train" has assignment "a1=1, a3=1"

  @TAS-32
  Rule: A node is not taken for failed because its hostname differs from its name
    Source: kueue#15575
    Known violation: Kueue looks for a node by the hostname, finds none, and evicts the job (TAS-D6)
      Harm: work lost
      In: Kueue from v0.15.7, v0.16.4 before v0.19.5
      Step: the Workload of "train" has never had unhealthy nodes
      Seen: unhealthy nodes "host-1"
      Report: kueue#15575

    @TAS-32/other-hostname
    Scenario: A job runs undisturbed on such a node
      Given the node "a1" in rack "a" with hostname "host-1"
      When a queued Job "train" is created with required level "rack"
      Then the Workload of "train" has had assignment "host-1=1"
      And the Workload of "train" has never had unhealthy nodes "*"
      And "train" has Pods on nodes "a1=1"

  @TAS-43
  Rule: A rack whose name merely starts with that of the job's rack has no spare nodes for it
    Source: kueue#14452
    Known violation: The spare is taken from the other rack, and the job straddles the two
      Harm: wrong placement
      In: Kueue before v0.19.2
      Step: the Workload of "train" has assignment "a1=1, a3=1"
      Seen: assignment "a1=1, b1=1"
      Report: kueue#14452

    @TAS-43/prefix
    Scenario: A job in rack-1 takes its spare there, though rack-10 has a tighter node
      Given the nodes "a1, a2" in rack "rack-1"
      And a queued Job "train" with parallelism 2 and required level "rack"
      And "train" has Pods on nodes "a1=1, a2=1"
      And the node "a3" joins rack "rack-1" with capacity "cpu=2"
      And the node "b1" joins rack "rack-10"
      When someone deletes the node "a2"
      Then the Workload of "train" has assignment "a1=1, a3=1"

  @TAS-44
  Rule: Jobs that lose the same node are not all given the same spare
    Source: kueue#14647
    Known violation: Jobs that are handled in one scheduling cycle do not see each other's choice
      Harm: wrong placement
      In: Kueue before v0.19.2
      Invariant: INV-13
      Seen: is booked for
      Report: kueue#14647
      Racy: each job is retried on a timer of its own, and two must fall into one cycle
    Known violation: A spare that was just given to one job is given to the next too, and the first job is then moved again
      Harm: wrong placement
      In: Kueue from v0.19.2
      Invariant: INV-13
      Seen: is booked for
      Report: none known
      Racy: it is rare, and has shown only on a busy machine

    @TAS-44/shared-node
    Scenario: Four jobs of one node move to four spares
      Given the node "a1" in rack "a" with capacity "cpu=4"
      And a queued Job "first" with required level "rack"
      And a queued Job "second" with required level "rack"
      And a queued Job "third" with required level "rack"
      And a queued Job "fourth" with required level "rack"
      And the queue has usage "cpu=4"
      And the nodes "b1, b2, b3, b4" join rack "b"
      When someone deletes the node "a1"
      Then the Workload of "first" has assignment "b*=1"
      And the Workload of "second" has assignment "b*=1"
      And the Workload of "third" has assignment "b*=1"
      And the Workload of "fourth" has assignment "b*=1"
      And throughout, no node is booked twice
