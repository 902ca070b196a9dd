# Many of these replace the nodes that Kueue assigns. `assign` gives their names the scenario's prefix.

- scenario: TAS-01/rack
  fault: The assignment takes nodes of both racks.
  plant:
  - <<: &assign
      write: Kueue updates Workload/status
      if: $(status.admission) != null
      compute: {"status.admission.podSetAssignments[0].topologyAssignment.slices[0].valuesPerLevel[0].individual.prefix": $(metadata.namespace) + "-"}
    set:
      &slices status.admission.podSetAssignments[0].topologyAssignment.slices:
      - {domainCount: 3, podCounts: {universal: 1}, valuesPerLevel: [{individual: {roots: [a1, a2, b1]}}]}
  step: the Workload of "train" has required level "rack" and assignment
  seen: assignment "a1=1, a2=1, b1=1"

- scenario: TAS-02/node-joins
  fault: The job is not admitted when the new node has made room.
  plant: &never-admitted [{write: Kueue updates Workload/status, if: $(status.admission) != null, refuse: true}]
  step: '"train" has Pods in racks'
  seen: no Pods in racks

- scenario: TAS-03/one-block
  fault: The assignment spans both blocks, though one has room.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 2, podCounts: {individual: [1, 3]}, valuesPerLevel: [{individual: {roots: [a1, c1]}}]}]}
  step: '"train" has Pods in blocks'
  seen: Pods in blocks "east=3, west=1"

- scenario: TAS-04/tightest
  fault: The assignment takes the emptiest rack.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 1, podCounts: {universal: 3}, valuesPerLevel: [{individual: {roots: [a1]}}]}]}
  step: '"train" has Pods in racks'
  seen: Pods in racks "a=3"

- scenario: TAS-05/gaps
  fault: The assignment fills the largest node first.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 2, podCounts: {individual: [4, 1]}, valuesPerLevel: [{individual: {roots: [a1, b1]}}]}]}
  step: '"train" has Pods on nodes'
  seen: Pods on nodes "a1=4, b1=1"

- scenario: TAS-06/implied
  fault: The Job is started without the mark of an unconstrained pod set.
  plant: [{write: Kueue updates Job, drop: "pod.metadata.annotations[kueue.x-k8s.io/podset-unconstrained-topology]"}]
  step: the Pods of "train" have unconstrained
  seen: no unconstrained

- scenario: TAS-07/own-gate
  fault: Kueue removes all of a Pod's gates.
  plant: [{write: Kueue updates Pod, drop: spec.schedulingGates}]
  step: the Pods of "train" have gates
  seen: no gates

- scenario: TAS-08/two-levels
  fault: A Pod is released with its rack, and without its block.
  plant: [{write: Kueue updates Pod, drop: spec.nodeSelector.block}]
  step: the Pods of "train" have selector
  seen: rack=a

- scenario: TAS-09/override
  fault: The Workload gets the runtime's level.
  plant: [{write: Kueue writes Workload, set: {"spec.podSets[0].topologyRequest.required": block}}]
  step: the Workload of "train" has required level
  seen: required level "block"

- scenario: TAS-10/halves
  fault: Kueue does not check TrainJobs.
  plant: [{bypass: Kueue vtrainjob.kb.io}]
  step: the request is refused
  seen: accepted

- scenario: TAS-11/eight
  fault: The ranks are dealt out to the assigned nodes in turn.
  plant: &in-turn
  - write: Kueue updates Pod
    if: $old(spec.schedulingGates) != null
    compute:
      spec.nodeSelector[kubernetes.io/hostname]: >-
        $(metadata.namespace) + ["-a1", "-a2", "-b1", "-b2"][int($(metadata.labels[batch.kubernetes.io/job-completion-index])) % 4]
  step: '"train" has ranks on nodes'
  occurrence: 1
  seen: ranks on nodes "a1, a2, b1, b2, a1, a2, b1, b2"

- scenario: TAS-12/jobset
  fault: Each Job's ranks are dealt out over both racks.
  plant: *in-turn
  step: '"train" has ranks on nodes'
  seen: ranks on nodes "a1, a2, b1, b2, a1, a2, b1, b2"

- scenario: TAS-13/pairs
  fault: The assignment fills one rack, and so splits a pair.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 2, podCounts: {individual: [3, 1]}, valuesPerLevel: [{individual: {roots: [a1, b1]}}]}]}
  step: '"train" has Pods in racks'
  seen: Pods in racks "a=3, b=1"

- scenario: TAS-15/nested
  fault: The assignment heeds only the outer slices.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 4, podCounts: {individual: [2, 1, 1, 4]}, valuesPerLevel: [{individual: {roots: [a1, b1, c1, e1]}}]}]}
  step: '"train" has Pods in blocks'
  seen: Pods in blocks "east=4, north=4"

- scenario: TAS-16/grouped
  fault: The leader is assigned the tightest rack for itself.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 1, podCounts: {universal: 1}, valuesPerLevel: [{individual: {roots: [a1]}}]}]}
  step: '"train" has Pods in racks'
  seen: Pods in racks "a=1, c=2"

- scenario: TAS-17/jobset
  fault: Kueue does not check JobSets.
  plant: [{bypass: Kueue vjobset.kb.io}]
  step: the request is refused because of "topology consistent with"
  seen: accepted

- scenario: TAS-18/does-not-ask
  fault: The job is given the first flavor, which has a topology.
  plant:
  - write: Kueue updates Workload/status
    if: $(status.admission) != null
    compute: {"status.admission.podSetAssignments[0].flavors.cpu": $(metadata.namespace) + "-racked"}
  step: the Workload of "train" has flavors
  seen: flavors "racked"

- scenario: TAS-19/malformed
  fault: A Topology may have the hostname at any level.
  plant: [{crd: Topology spec.levels, drop rule: lowest level}]
  step: the request is refused because of "lowest level"
  seen: accepted

- scenario: TAS-20/unfit
  fault: The cordoned node is assigned.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 2, podCounts: {universal: 1}, valuesPerLevel: [{individual: {roots: [cordoned, good]}}]}]}
  step: '"train" has Pods on nodes'
  seen: Pods on nodes "good=1, nowhere=1"

- scenario: TAS-21/selector
  fault: The tighter node is assigned, in spite of the selector.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 1, podCounts: {universal: 1}, valuesPerLevel: [{individual: {roots: [a1]}}]}]}
  step: the Workload of "train" has assignment
  seen: assignment "a1=1"

- scenario: TAS-22/ends
  fault: The job is not admitted when the other Pod has ended.
  plant: *never-admitted
  step: '"train" has Pods on nodes'
  seen: no Pods on nodes

- scenario: TAS-23/two-queues
  fault: The node never comes free for the second job.
  plant:
  - {write: Kueue updates Workload/status, if: '$(metadata.name).startsWith("job-second") && $(status.admission) != null', refuse: true}
  step: '"second" has Pods on nodes'
  seen: no Pods on nodes

- scenario: TAS-25/one-rack
  fault: Nobody is preempted while quota is free.
  plant: &never-evicted [{write: Kueue updates Workload/status, if: $is(Evicted), refuse: true}]
  step: the Workload of "victim" has had condition
  seen: no condition "Preempted"

- scenario: TAS-26/deleted
  fault: The spare is taken from another rack.
  plant: &other-rack
  - <<: *assign
    if: &swapping $old(status.unhealthyNodes) != null && $(status.unhealthyNodes) == null
    set: {*slices : [{domainCount: 2, podCounts: {universal: 1}, valuesPerLevel: [{individual: {roots: [a1, b1]}}]}]}
  step: the Workload of "train" has assignment
  seen: assignment "a1=1, b1=1"

- scenario: TAS-27/no-spare
  fault: The job is not evicted when no spare is found.
  plant: *never-evicted
  step: '"train" has Pods in racks "b=2"'
  seen: Pods in racks "a=2"

- scenario: TAS-28/unready
  fault: The assignment stays as it was when the Pod has failed.
  plant: &never-swapped
  - write: Kueue updates Workload/status
    if: $old(status.admission) != null
    keep: status.admission.podSetAssignments[0].topologyAssignment
  step: the Workload of "train" has assignment "a1=1, a3=1"
  seen: assignment "a1=1, a2=1"

- scenario: TAS-29/tainted
  fault: The assignment stays as it was when the Pod has failed.
  plant: *never-swapped
  step: the Workload of "train" has assignment "a1=1, a3=1"
  seen: assignment "a1=1, a2=1"

- scenario: TAS-30/other-rack
  fault: The job is given its old nodes again.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 2, podCounts: {universal: 1}, valuesPerLevel: [{individual: {roots: [a1, a2]}}]}]}
  step: '"train" has Pods in racks "b=2"'
  seen: Pods in racks "a=1, nowhere=1"

- scenario: TAS-31/job
  fault: The Job keeps the topology's gate when it is stopped.
  plant: [{write: Kueue updates Job, if: $old(pod.spec.schedulingGates) != null, keep: pod.spec.schedulingGates}]
  step: the Pods of "train" have no gates
  seen: gates "kueue.x-k8s.io/topology"

- scenario: TAS-34/after-waiting
  fault: The job is assigned the nodes that are too small for its limits.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 2, podCounts: {universal: 1}, valuesPerLevel: [{individual: {roots: [a1, a2]}}]}]}
  step: '"train" has Pods on nodes'
  seen: Pods on nodes "nowhere=2"

- scenario: TAS-35/odd-node
  fault: The leader is assigned the smallest node, which a worker needs.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 1, podCounts: {universal: 1}, valuesPerLevel: [{individual: {roots: [a1]}}]}]}
  step: '"train" has Pods on nodes'
  seen: Pods on nodes

- scenario: TAS-37/edited
  fault: Kueue does not check Workloads.
  plant: [{bypass: Kueue vworkload.kb.io}]
  step: the request is refused because of "podSetSliceSize*greater than 0"
  seen: accepted

- scenario: TAS-38/untainted
  fault: The job is not admitted when the taint is gone.
  plant: *never-admitted
  step: '"train" has Pods on nodes'
  seen: no Pods on nodes

- scenario: TAS-39/made-again
  fault: Whatever Kueue says of the second job, it is recorded as admitted.
  plant: &second-admitted
  - bypass: Kueue vworkload.kb.io
  - write: Kueue updates Workload/status
    if: $(metadata.name).startsWith("job-second")
    set:
      status.admission: {clusterQueue: none, podSetAssignments: [{name: main, count: 1}]}
      status.conditions:
      - {type: QuotaReserved, status: "True", reason: QuotaReserved, message: "", lastTransitionTime: "2000-01-01T00:00:00Z"}
      - {type: Admitted, status: "True", reason: Admitted, message: "", lastTransitionTime: "2000-01-01T00:00:00Z"}
  step: the Workload of "second" has never been admitted
  seen: admitted

- scenario: TAS-40/grown
  fault: The node is assigned as if the other Pod had its old size.
  plant:
  - <<: *assign
    set: {*slices : [{domainCount: 1, podCounts: {universal: 1}, valuesPerLevel: [{individual: {roots: [a1]}}]}]}
  step: the Workload of "train" has assignment
  seen: assignment "a1=1"

- scenario: TAS-41/namesake
  fault: The job is not admitted to the node.
  plant: *never-admitted
  step: '"train" has Pods on nodes'
  seen: no Pods on nodes

- scenario: TAS-42/nothing-left
  fault: The reason for waiting names no resource.
  plant:
  - write: Kueue updates Workload/status
    if: $(status.conditions[type=QuotaReserved].status) == "False"
    set: {"status.conditions[type=QuotaReserved].message": it does not fit}
  step: '"train" is waiting'
  seen: it does not fit

- scenario: TAS-43/prefix
  fault: The spare is taken from the rack with the longer name.
  plant: *other-rack
  step: the Workload of "train" has assignment
  seen: assignment "a1=1, b1=1"

- scenario: TAS-44/shared-node
  fault: Every job is given the same spare.
  plant:
  - <<: *assign
    if: *swapping
    set: {*slices : [{domainCount: 1, podCounts: {universal: 1}, valuesPerLevel: [{individual: {roots: [b1]}}]}]}
  invariant: INV-13
  seen: is booked for cpu=2

- scenario: TAS-45/zero
  fault: The job is not admitted.
  plant: *never-admitted
  step: '"train" has Pods on nodes'
  seen: no Pods on nodes

- scenario: TAS-46/no-spare
  fault: No Pod is held back for its node.
  plant: [{write: anyone creates Pod, drop: spec.schedulingGates}]
  step: '"train" keeps 1 gated Pod'
  seen: 0 gated Pods

- scenario: TAS-47/used-up
  fault: Whatever Kueue says of the second job, it is recorded as admitted.
  plant: *second-admitted
  step: the Workload of "second" has never been admitted
  seen: admitted

- scenario: INV-13/crowd
  fault: The second job is assigned the node that the first has filled.
  plant:
  - <<: *assign
    if: $(status.admission) != null && $(metadata.name).startsWith("job-second")
    set: {*slices : [{domainCount: 1, podCounts: {universal: 1}, valuesPerLevel: [{individual: {roots: [a1]}}]}]}
  invariant: INV-13
  seen: is booked for cpu=3, and has 2

- scenario: INV-14/uneven
  fault: Every Pod is released to the first node.
  plant:
  - write: Kueue updates Pod
    if: $old(spec.schedulingGates) != null
    compute: {"spec.nodeSelector[kubernetes.io/hostname]": $(metadata.namespace) + "-a1"}
  invariant: INV-14
  seen: which is assigned 2
