Feature: Waiting for a spare node
  With the gate TASFailedNodeReplacementFailFast off, a job that has lost a node is not evicted. It waits for a spare, and its
  Pods have only so many retries to last that long.

  Releases: Kueue from v0.14.0

  @TAS-46
  Rule: A Pod that replaces one on a failed node stays gated for as long as there is no spare
    Source: kueue#14119
    Known violation: The Pod is released to the failed node, where it can never start
      Harm: job stuck
      In: Kueue before v0.19.1
      Step: "train" keeps 1 gated Pod
      Seen: 0 gated Pods
      Report: kueue#14119

    @TAS-46/no-spare
    Scenario: The only node is deleted, and the Job makes a new Pod
      Given Kueue is configured to wait for spare nodes
      And a topology "dc" with levels "block, rack, kubernetes.io/hostname"
      And a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a"
      And a queued Job "train" with Pod retries 1 and required level "rack"
      And "train" has Pods on nodes "a1=1"
      And someone deletes the node "a1"
      And the Workload of "train" keeps unhealthy nodes "a1"
      When the Pod of "train" on the node "a1" fails
      And "train" has 2 Pods
      Then "train" keeps 1 gated Pod
