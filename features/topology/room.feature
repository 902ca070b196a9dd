Feature: Which nodes have room
  An assignment is a promise that the Pods will fit. If Kueue counts a node that they cannot use, or a place that is taken, they
  hold quota and never start. If it overlooks one, machines stand idle. A node here has room for one Pod, unless it is given more.

  Releases: Kueue from v0.14.0

  Background:
    Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"

  @TAS-20
  Rule: Kueue passes over a node that is unready, cordoned, outside the flavor, missing a level, or tainted against the job
    Source: kueue:pkg/cache/scheduler/tas_flavor_snapshot.go

    @TAS-20/unfit
    Scenario: Of six nodes one counts, and a second for a job that tolerates its taint
      Given the nodes "unready, cordoned, good" in rack "a" with label "pool=blue"
      And the node "outside" in rack "a" with label "pool=green"
      And the node "rackless" in rack "a" with label "pool=blue" and no label "rack"
      And the node "tainted" in rack "a" with label "pool=blue" and taints "own=yes:NoSchedule"
      And the node "unready" turns unready
      And someone cordons the node "cordoned"
      And a flavor with node labels "pool=blue" and topology "dc"
      And a queue
      When a queued Job "plain" is created with parallelism 2 and required level "block"
      Then "plain" is waiting because of "fit only 1 out of 2"
      When a queued Job "train" is created with parallelism 2, required level "block" and tolerations "own=yes:NoSchedule"
      Then "train" has Pods on nodes "good=1, tainted=1"

  @TAS-21
  Rule: A job is assigned only nodes that its own selector and required affinity allow
    Source: kueue#4989, kueue#7899
    Releases: Kueue from v0.14.5

    Background:
      Given a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a"
      And the node "b1" in rack "b" with label "disk=ssd" and capacity "cpu=2"

    @TAS-21/selector
    Scenario: An override's selector rules out the tighter node
      When a queued TrainJob "train" is created with required level "rack" and selector "disk=ssd"
      Then the Workload of "train" has assignment "b1=1"
      And "train" has Pods on nodes "b1=1"

    @TAS-21/affinity
    Scenario: A runtime's affinity rules out the tighter node
      Given a runtime with affinity "disk=ssd"
      When a queued TrainJob "train" is created with required level "rack"
      Then the Workload of "train" has assignment "b1=1"
      And "train" has Pods on nodes "b1=1"

  @TAS-22
  Rule: A Pod from outside Kueue fills its node too, and when it ends the jobs behind it are tried again
    Source: kueue#8709, kueue:pkg/controller/tas/non_tas_usage_controller.go
    Known violation: Nothing is retried, and the job waits beside a free node (TAS-D10)
      Harm: job stuck
      In: Kueue before v0.18.5, v0.19.1
      Step: "train" has Pods on nodes
      Seen: no Pods on nodes
      Report: kueue#8709

    @TAS-22/ends @needs-quiet-nodes
    Scenario: A job waits for the only node until a Pod with no queue has succeeded there
      Given a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a"
      And a Job "other"
      And "other" keeps Pods on nodes "a1=1"
      When a queued Job "train" is created with required level "rack"
      Then "train" stays waiting because of "topology *dc"
      When the Pod of "other" on the node "a1" succeeds
      Then "train" has Pods on nodes "a1=1"

  @TAS-23
  Rule: A place on a node belongs to one job at a time, whatever their queues and flavors
    Source: kueue:pkg/cache/scheduler/tas_flavor_snapshot.go, kueue#11210
    Known violation: Each of two flavors books the nodes that they share (TAS-D9)
      Harm: wrong placement
      In: Kueue before v0.18.0
      Scenarios: two-flavors
      Step: the Workload of "second" has never been admitted
      Seen: admitted
      Invariant: INV-13
      Seen: is booked for cpu=2
      Report: kueue#11210

    Background:
      Given a flavor "one" with topology "dc"
      And a queue with cohort "all"
      And the node "a1" in rack "a"
      And a queued Job "first" with required level "rack"
      And "first" has Pods on nodes "a1=1"

    @TAS-23/two-queues
    Scenario: The job of a second queue of the cohort gets the node when the first has ended
      Given a queue "other" with cohort "all"
      When a queued Job "second" is created with queue "other" and required level "rack"
      Then "second" stays waiting because of "topology *dc"
      When the Pod of "first" on the node "a1" succeeds
      Then "second" has Pods on nodes "a1=1"

    @TAS-23/two-flavors
    Scenario: The job of a second flavor over the same node waits
      Given a flavor "two" with topology "dc"
      And a queue "other" with flavors "two"
      When a queued Job "second" is created with queue "other" and required level "rack"
      Then the Workload of "second" has never been admitted
      And "second" is waiting because of "topology *dc"

  @TAS-24
  Rule: A pod set that is done gives back its nodes along with its quota
    Source: kueue#15219
    Releases: Kueue from v0.14.5
    Known violation: The quota comes back, and the next job waits beside an empty node (TAS-D5)
      Harm: wrong share
      In: Kueue before v0.19.4
      Step: "next" has Pods on nodes
      Seen: no Pods on nodes
      Report: kueue#15219

    @TAS-24/helper-done
    Scenario: A new job takes the node of a helper that has succeeded
      Given a flavor with topology "dc"
      And a queue
      And the nodes "a1, a2" in rack "a"
      And a runtime with required level "rack" and jobs "helper, node"
      And a queued TrainJob "train"
      And "train" has Pods on nodes "a1=1" for job "helper" and Pods on nodes "a2=1" for job "node"
      And the Pod of "train" on the node "a1" succeeds
      And the queue has usage "cpu=1"
      When a queued Job "next" is created with required level "rack"
      Then "next" has Pods on nodes "a1=1"

  @TAS-25
  Rule: A more important job preempts to get nodes, though quota is free, and clears no more than one domain
    Source: kueue#4171, kueue:pkg/scheduler/preemption/preemption.go

    @TAS-25/one-rack
    Scenario: Of two jobs in two racks, only the less important one makes way
      Given a flavor with topology "dc"
      And a queue with preemption "LowerPriority"
      And a priority class "middle" with priority 10
      And a priority class "high" with priority 100
      And the nodes "a1, a2" in rack "a"
      And a queued Job "spared" with priority class "middle", parallelism 2 and required level "rack"
      And "spared" has Pods in racks "a=2"
      And the nodes "b1, b2" in rack "b"
      And a queued Job "victim" with required level "rack"
      And "victim" has Pods in racks "b=1"
      When a queued Job "urgent" is created with priority class "high", parallelism 2 and required level "rack"
      Then the Workload of "victim" has had condition "Preempted=True (InClusterQueue)"
      And "urgent" has Pods in racks "b=2"
      And the Workload of "spared" has never been evicted

  @TAS-30
  Rule: After an eviction, a job gets a fresh assignment and keeps nothing of the old one
    Source: kueue:pkg/controller/jobs/trainjob/trainjob_controller.go, kueue:pkg/controller/tas/topology_ungater.go
    Releases: Kueue from v0.14.6, v0.15.1

    @TAS-30/other-rack
    Scenario: A drained TrainJob whose rack has lost a node comes back in the other rack
      Given a flavor with topology "dc"
      And a queue
      And the nodes "a1, a2" in rack "a"
      And the nodes "b1, b2, b3" in rack "b"
      And a queued TrainJob "train" with nodes 2 and required level "rack"
      And "train" has Pods in racks "a=2"
      And the queue is given stop policy "HoldAndDrain"
      And someone cordons the node "a1"
      And the Workload of "train" is without quota
      And "train" has 0 Pods
      When the queue is given stop policy "None"
      Then "train" has Pods in racks "b=2"
      And the Jobs of "train" have gates "kueue.x-k8s.io/topology"

  @TAS-40
  Rule: A Pod from outside Kueue that is resized in place counts with its new size
    Source: kueue#13822
    Known violation: Kueue goes on counting the old size, and assigns a place that is taken
      Harm: wrong placement
      In: Kueue from v0.14.8, v0.15.3 before v0.19.1
      Step: the Workload of "train" has assignment
      Seen: assignment "a1=1"
      Report: kueue#13822

    @TAS-40/grown
    Scenario: A job avoids the node that a growing Pod has filled
      Given a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a" with capacity "cpu=2"
      And a Job "other"
      And "other" keeps Pods on nodes "a1=1"
      And the node "b1" joins rack "b" with capacity "cpu=2"
      When the Pod of "other" on the node "a1" is resized to "cpu=2"
      And the Pods of "other" keep requests "cpu=2"
      And a queued Job "train" is created with required level "rack"
      Then the Workload of "train" has assignment "b1=1"

  @TAS-41
  Rule: A node counts even if its block has the same name as it
    Source: kueue#14232
    Known violation: The node is taken for its own block, and is never used
      Harm: job stuck
      In: Kueue before v0.19.1
      Step: "train" has Pods on nodes
      Seen: no Pods on nodes
      Report: kueue#14232

    @TAS-41/namesake
    Scenario: A job runs on the only node, after which the block is named
      Given a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a" of block "a1"
      When a queued Job "train" is created with required level "rack"
      Then "train" has Pods on nodes "a1=1"

  @TAS-42
  Rule: A job that waits for a node is told which resource is short, even where nothing at all is left
    Source: kueue#13400
    Releases: Kueue from v0.19.0
    Known violation: A node with nothing left is missing from the explanation
      Harm: wrong detail
      In: Kueue before v0.19.1
      Step: "train" is waiting because of
      Seen: doesn't allow to fit any of 1 pod(s))
      Report: kueue#13400

    @TAS-42/nothing-left
    Scenario: The only node has nothing to give
      Given a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a" with capacity "cpu=0, memory=0, pods=0"
      When a queued Job "train" is created with required level "rack"
      Then "train" is waiting because of "excluded: resource *cpu"

  @TAS-47
  Rule: A node of which every resource is used up has no room
    Source: kueue#13487
    Known violation: With nothing left of any resource, the node counts as wholly free, and is booked again
      Harm: wrong placement
      In: Kueue from v0.19.0 before v0.19.1
      Step: the Workload of "second" has never been admitted
      Seen: admitted
      Invariant: INV-13
      Seen: is booked for cpu=2
      Report: kueue#13487

    @TAS-47/used-up
    Scenario: The first job takes all that the only node has, and the second waits
      Given a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a" with capacity "cpu=1, memory=0, pods=1"
      And a queued Job "first" with required level "rack"
      And the Workload of "first" has assignment "a1=1"
      When a queued Job "second" is created with required level "rack"
      Then the Workload of "second" has never been admitted
      And "second" is waiting because of "topology *dc"
