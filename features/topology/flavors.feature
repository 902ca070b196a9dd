Feature: Topologies and the flavors that name them
  An administrator describes the levels in a Topology, and names that in a flavor. Queues mix such flavors with plain ones, and
  all of them are edited, deleted and made again while jobs run. A node here has room for one Pod.

  Releases: Kueue from v0.14.0

  @TAS-08
  Rule: Without the hostname as a level, a Pod selects each level, and a rack is known by its block as well as its name
    Source: kueue:keps/2724-topology-aware-scheduling/README.md, kueue:pkg/controller/tas/topology_ungater.go

    @TAS-08/two-levels
    Scenario: Racks of two and three that share a name hold three Pods, and not four
      Given a topology "dc" with levels "block, rack"
      And a flavor with topology "dc"
      And a queue
      And the nodes "a1, a2" in rack "a" of block "east"
      And the nodes "a3, a4, a5" in rack "a" of block "west"
      When a queued Job "large" is created with parallelism 4 and required level "rack"
      Then "large" is waiting because of "topology *dc"
      When a queued Job "train" is created with parallelism 3 and required level "rack"
      Then the Workload of "train" has assignment "west/a=3"
      And the Pods of "train" have selector "block=west, rack=a" among others and no selector "kubernetes.io/hostname"
      And "train" has Pods in blocks "west=3"

  @TAS-18
  Rule: In a mixed queue, a job gets a flavor with a topology if it asks for one of its levels, and only then
    Source: kueue:pkg/scheduler/flavorassigner/tas_flavorassigner.go

    Background:
      Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
      And a flavor "racked" with topology "dc"
      And a flavor "plain"
      And the node "a1" in rack "a"

    @TAS-18/asks
    Scenario: A job that asks passes over the plain flavor, and waits if its level is unknown
      Given a queue with flavors "plain, racked"
      When a queued Job "lost" is created with required level "aisle"
      Then "lost" is waiting because of "does not contain the requested level"
      When a queued Job "train" is created with required level "rack"
      Then the Workload of "train" has flavors "racked" and assignment "a1=1"

    @TAS-18/does-not-ask
    Scenario: A job that does not ask passes over the flavor with a topology
      Given a queue with flavors "racked, plain"
      When a queued Job "train" is created
      Then the Workload of "train" has flavors "plain" and no assignment

  @TAS-19
  Rule: A queue works only while its Topology exists, which is kept while in use and must be well formed
    Source: kueue:keps/2724-topology-aware-scheduling/README.md

    @TAS-19/lifetime
    Scenario: A job waits for the Topology, which then cannot be taken from under it
      Given a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a"
      When a queued Job "train" is created with required level "rack"
      Then the queue has condition "Active=False (TopologyNotFound)"
      And "train" is waiting
      When a topology "dc" is created with levels "block, rack, kubernetes.io/hostname"
      Then "train" has Pods on nodes "a1=1"
      And the topology "dc" has finalizer "kueue.x-k8s.io/resource-in-use"
      When someone deletes the topology "dc"
      Then the topology "dc" stays being deleted

    @TAS-19/malformed
    Scenario: The hostname is no level above another, and a flavor with a topology is none without a node label
      When a topology "dc" is created with levels "kubernetes.io/hostname, rack"
      Then the request is refused because of "lowest level"
      When a flavor is created with topology "dc" and no node labels
      Then the request is refused because of "at least one nodeLabel"

  @TAS-31
  Rule: A job that moves to a flavor without a topology leaves the topology's gate behind
    Source: kueue:pkg/podset/podset.go, jobset#1294
    Releases: Kueue from v0.14.5
    Known violation: The Jobs of a JobSet keep the gate, and no assignment ever releases their Pods (TAS-D7)
      Harm: job stuck
      In: JobSet
      Scenarios: trainjob
      Step: the Pods of "train" have no gates
      Seen: gates "kueue.x-k8s.io/topology"
      Report: jobset#1294

    Scenario Outline: A <kind> is drained from the racks, and admitted again on a plain flavor
      Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
      And a flavor "racked" with topology "dc"
      And a flavor "plain"
      And a queue with flavors "racked"
      And the node "a1" in rack "a"
      And a queued <kind> "train"
      And "train" has Pods on nodes "a1=1"
      And the queue is given stop policy "HoldAndDrain"
      And the Workload of "train" is without quota
      And "train" has 0 Pods
      When the queue is given flavors "plain" and stop policy "None"
      Then the Workload of "train" has flavors "plain" and no assignment
      And the Pods of "train" have no gates
      And "train" has Pods on nodes "a1=1"

      Examples:
        | id       | kind     |
        | job      | Job      |
        | trainjob | TrainJob |

  @TAS-38
  Rule: Lifting the taint of a flavor with a topology retries the jobs that it kept out
    Source: kueue#13656, kueue#9427
    Releases: Kueue from v0.17.0
    Known violation: The job goes on waiting until something else happens
      Harm: job stuck
      In: Kueue before v0.19.1
      Step: "train" has Pods on nodes
      Seen: no Pods on nodes
      Report: kueue#13656

    @TAS-38/untainted @needs-quiet-nodes
    Scenario: A job that does not tolerate the taint starts once it is gone
      Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
      And the node "a1" in rack "a"
      And a flavor with taints "pool=spot:NoSchedule" and topology "dc"
      And a queue
      And a queued Job "train" with required level "rack"
      And "train" stays waiting because of "untolerated taint"
      When the flavor is given no taints
      Then "train" has Pods on nodes "a1=1"

  @TAS-39
  Rule: The nodes of running jobs stay taken when their flavor is deleted and made again
    Source: kueue#13612
    Known violation: The new flavor starts with all its nodes free, and books them a second time
      Harm: wrong placement
      In: Kueue before v0.19.1
      Step: the Workload of "second" has never been admitted
      Seen: admitted
      Invariant: INV-13
      Seen: is booked for cpu=2
      Report: kueue#13612

    @TAS-39/made-again
    Scenario: A second job waits for the only node
      Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
      And a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a"
      And a queued Job "first" with required level "rack"
      And "first" has Pods on nodes "a1=1"
      And the flavor has finalizer "kueue.x-k8s.io/resource-in-use"
      And someone deletes the flavor
      And the flavor is given no finalizer
      And the queue has condition "Active=False (FlavorNotFound)"
      When a flavor is created with topology "dc"
      And the queue has condition "Active=True"
      And a queued Job "second" is created with required level "rack"
      Then the Workload of "second" has never been admitted
      And "second" is waiting because of "topology *dc"
