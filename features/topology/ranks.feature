Feature: Ranks and groups in a topology
  Neighbouring ranks exchange the most data, so it matters which Pod gets which of the assigned nodes. A leader and its workers
  are two pod sets, which can ask as a group to be placed together. A node here has room for one Pod, unless it is given more.

  Releases: Kueue from v0.14.0

  Background:
    Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
    And a flavor with topology "dc"
    And a queue

  @TAS-11
  Rule: Pods take the assigned nodes in the order of their ranks, and one that is replaced takes the same node again
    Source: kueue#3591, kueue:pkg/controller/tas/topology_ungater.go
    Releases: Kueue from v0.14.6, v0.15.1

    @TAS-11/eight
    Scenario: Eight ranks fill four nodes from the first to the last
      Given the nodes "a1, a2" in rack "a" with capacity "cpu=2"
      And the nodes "b1, b2" in rack "b" with capacity "cpu=2"
      And a runtime with Pod retries 4
      When a queued TrainJob "train" is created with nodes 8 and required level "block"
      Then "train" has ranks on nodes "a1, a1, a2, a2, b1, b1, b2, b2" in that order
      When the Pod of "train" on the node "b2" fails
      And the Pod of "train" on the node "a1" fails
      Then "train" has 12 Pods
      And "train" has ranks on nodes "a1, a1, a2, a2, b1, b1, b2, b2" in that order

  @TAS-12
  Rule: The ranks of a replicated job count on from each of its Jobs to the next
    Source: kueue#3591, kueue:pkg/controller/tas/topology_ungater.go
    Known violation: Kueue takes a TrainJob's two Jobs for one, and then deals their Pods out as they come (TAS-D1)
      Harm: wrong placement
      In: Kueue with Trainer from v2.4.0
      Scenarios: trainjob
      Step: the Workload of "train" has Job count 2
      Seen: Job count 1
      Report: none known

    Background:
      Given the nodes "a1, a2" in rack "a" with capacity "cpu=2"
      And the nodes "b1, b2" in rack "b" with capacity "cpu=2"

    @TAS-12/jobset
    Scenario: Each of a JobSet's two Jobs has a rack
      When a queued JobSet "train" is created with replicas 2, parallelism 4, completions 4, required level "block", slice level "rack" and slice size 4
      Then the Workload of "train" has Job count 2
      And "train" has ranks on nodes "a1, a1, a2, a2, b1, b1, b2, b2" in that order

    @TAS-12/trainjob
    Scenario: Each of a TrainJob's two Jobs has a rack
      Releases: Trainer from v2.4.0

      Given a runtime with replicas 2 and nodes 2
      When a queued TrainJob "train" is created with nodes 8, required level "block", slice level "rack" and slice size 4
      Then the Workload of "train" has Job count 2
      And "train" has ranks on nodes "a1, a1, a2, a2, b1, b1, b2, b2" in that order

  @TAS-16
  Rule: Two pod sets that name one group are placed in the same domain, in rank order, and otherwise each by itself
    Source: kueue#5845, kueue:keps/2724-topology-aware-scheduling/README.md
    Known violation: Kueue expects the workers' ranks to start at 1, finds a 0, and deals the Pods out as they come (TAS-D3)
      Harm: wrong placement
      In: Kueue
      Scenarios: ranks
      Step: "train" has ranks on nodes
      Seen: ranks on nodes
      Report: kueue#8635
      Racy: Pods that are dealt out as they come may fall into rank order by chance

    @TAS-16/grouped
    Scenario: A leader and two trainers take the rack for three
      Releases: Kueue from v0.14.6, v0.15.1

      Given the node "a1" in rack "a"
      And the nodes "b1, b2" in rack "b"
      And the nodes "c1, c2, c3" in rack "c"
      And a runtime with required level "rack", pod set group "all" and jobs "leader, node"
      When a queued TrainJob "train" is created with nodes 2
      Then "train" has Pods in racks "c=3"

    @TAS-16/apart
    Scenario: Without the group, each takes the tightest rack for itself
      Given the node "a1" in rack "a"
      And the nodes "b1, b2" in rack "b"
      And the nodes "c1, c2, c3" in rack "c"
      When a queued JobSet "train" is created with required level "rack", jobs "leader, node", parallelism 2 and completions 2
      Then "train" has Pods in racks "a=1, b=2"

    @TAS-16/ranks
    Scenario: The eight workers of a group follow their leader in rank order
      Given the nodes "a1, a2, a3, a4, a5, a6, a7, a8, a9" in rack "a"
      When a queued JobSet "train" is created with required level "rack", pod set group "all", jobs "leader, node", parallelism 8 and completions 8
      And "train" has Pods in racks "a=9"
      Then "train" has ranks on nodes "a2, a3, a4, a5, a6, a7, a8, a9" for job "node" in that order

  @TAS-35
  Rule: The leader of a group is put where it leaves its workers enough room
    Source: kueue#13766
    Known violation: The leader takes a place that a worker needs, and a group that fits is not placed
      Harm: job stuck
      In: Kueue before v0.19.1
      Step: "train" has Pods on nodes
      Seen: no Pods on nodes
      Report: kueue#13766

    @TAS-35/odd-node
    Scenario: A leader of one CPU goes to the node of three, so that four workers of two fit
      Given the node "a1" in rack "a" with capacity "cpu=2"
      And the node "a2" in rack "a" with capacity "cpu=4"
      And the node "a3" in rack "a" with capacity "cpu=3"
      When a queued JobSet "train" is created with required level "rack", pod set group "all", jobs "leader, node", parallelism 4, completions 4 and requests "cpu=2"
      Then "train" has Pods on nodes "a3=1" for job "leader" and Pods on nodes "a1=1, a2=2, a3=1" for job "node"

  @TAS-36
  Rule: A leader that requests nothing is placed with its group
    Source: kueue#13859
    Known violation: The leader is given no flavor, so it runs anywhere, or the whole group is turned away
      Harm: job stuck
      In: Kueue before v0.19.1
      Step: the Workload of "train" has never been pending because of "no TAS flavor"
      Seen: no TAS flavor assigned
      Step: the Workload of "train" has assignment
      Seen: no assignment
      Report: kueue#13859
    Known violation: The leader is given a flavor and a node, is then found not to fit there, and Kueue tries again without end
      Harm: job stuck
      In: Kueue from v0.19.1
      Step: the Workload of "train" has never been pending because of "no longer fits"
      Seen: no longer fits
      Report: none known

    @TAS-36/no-requests
    Scenario: The leader joins its two workers in the rack that they fill
      Given the node "a1" in rack "a"
      And the nodes "b1, b2" in rack "b"
      When a queued JobSet "train" is created with required level "rack", pod set group "all", jobs "leader, node", parallelism 2, completions 2 and no requests for job "leader"
      Then the Workload of "train" has never been pending because of "no longer fits"
      And the Workload of "train" has never been pending because of "no TAS flavor"
      And the Workload of "train" has assignment "b*=1" for job "leader"
      And "train" has Pods in racks "b=3"
