- scenario: GRP-01/two-shapes
  fault: A group's Workload asks for nothing for the Pods of one shape.
  plant: [{write: Kueue creates Workload, set: {"pod.spec.containers[0].resources.requests.cpu": "0"}}]
  step: the Workload of "driver" has name
  seen: [cpu=1, cpu=2]

- scenario: GRP-02/incomplete
  fault: Every group is queued as soon as its first Pod comes.
  plant: [{write: anyone creates Pod, set: {"metadata.annotations[kueue.x-k8s.io/pod-group-fast-admission]": "true"}}]
  step: '"one" gets no Workload'
  seen: 1 Workload

- scenario: GRP-03/room-for-one
  fault: A group of two is charged as much as one Pod.
  plant: [{write: Kueue creates Workload, set: {"pod.spec.containers[0].resources.requests.cpu": 500m}}]
  step: '"one" stays waiting'
  seen: ungated

- scenario: GRP-04/replaced
  fault: Kueue cannot ungate a Pod that joins its group late.
  plant: [{write: Kueue updates Pod, if: $(metadata.name) == "spare", refuse: true}]
  step: '"spare" is running'
  seen: gated

- scenario: GRP-05/third
  fault: Kueue cannot delete a Pod.
  plant: [{write: Kueue deletes Pod, refuse: true}]
  step: '"extra" is gone'
  seen: the original

- scenario: GRP-06/drained
  fault: Kueue deletes only one Pod of an evicted group.
  plant: [{write: Kueue deletes Pod, if: $old(metadata.name) == "two", refuse: true}]
  step: '"two" is being deleted'
  seen: ungated

- scenario: GRP-07/succeeded
  fault: Kueue cannot mark a Workload as finished.
  plant: [{write: Kueue updates Workload/status, if: $is(Finished), refuse: true}]
  step: the Workload of "one" is finished
  seen: admitted

- scenario: GRP-08/failed
  fault: Every group is taken to be one whose Pods will be replaced.
  plant: [{write: anyone creates Pod, drop: "metadata.annotations[kueue.x-k8s.io/retriable-in-group]"}]
  step: the Workload of "one" is finished
  seen: admitted
