- scenario: LIM-01/default
  fault: A container that requests nothing is charged one CPU, whatever the range says.
  plant: [{write: Kueue updates Workload/status, set: {"status.admission.podSetAssignments[0].resourceUsage.cpu": "1"}}]
  step: the Workload of "silent" has charge
  seen: cpu=1

- scenario: LIM-03/maximum
  fault: The range's maximum is not held against a Workload.
  plant: [{write: anyone creates LimitRange, drop: "spec.limits[0].max"}]
  step: the Workload of "greedy" stays pending
  seen: admitted

- scenario: LIM-04/lower-default
  fault: The default is written into the Workload when it is made.
  plant:
  - {write: Kueue creates Workload, set: {"pod.spec.containers[0].resources.requests.cpu": "3"}}
  - {write: Kueue updates Workload, keep: spec.podSets}
  - {write: Kueue deletes Workload, refuse: true}
  step: the Workload of "train" has charge
  seen: no charge

- scenario: DEV-01/counted
  fault: A claim counts as one device, however many it is for.
  plant: [{write: anyone creates ResourceClaimTemplate, set: {"spec.spec.devices.requests[0].exactly.count": 1}}]
  step: the Workload of "train" has charge
  seen: example.com/gpus=2

- scenario: DEV-02/unmapped
  fault: A claim on devices that are not mapped is ignored.
  plant: [{write: anyone creates Job, drop: pod.spec.resourceClaims}]
  step: the Workload of "train" has never been admitted
  seen: admitted

- scenario: RTF-01/credits
  fault: The factor of an output is not applied.
  plant:
  - write: Kueue updates Workload/status
    set: {"status.admission.podSetAssignments[0].resourceUsage[example.com/credits]": "2"}
  step: the Workload of "train" has charge
  seen: example.com/credits=2

- scenario: ELA-01/grown
  fault: The slice that is replaced is never finished.
  plant: [{write: Kueue updates Workload/status, if: $is(Finished), refuse: true}]
  step: '"train" has Workload slices'
  seen: admitted, admitted

- scenario: ELA-02/past-quota
  fault: The Pods of a job that has grown start without a gate.
  plant: [{write: anyone creates Pod, drop: spec.schedulingGates}]
  invariant: INV-07
  seen: its Pods request cpu=2, and its Workload reserves 1

- scenario: ELA-03/shrunk
  fault: A smaller count does not reach the Workload.
  plant: [{write: Kueue updates Workload, if: "$(spec.podSets[0].count) == 1 && $old(spec.podSets[0].count) == 2", refuse: true}]
  step: '"next" is running'
  seen: its Workload is pending

- scenario: API-01/v1beta1
  fault: The older version refuses any change to an admitted Workload.
  plant: [{write: anyone updates Workload, if: 'request.requestKind.version == "v1beta1"', refuse: true}]
  step: through v1beta1, someone deactivates
  seen: refused

- scenario: API-02/admitted
  fault: A Workload's priority class is lost before the older version is made from it.
  plant:
  - {write: Kueue creates Workload, drop: spec.priorityClassRef}
  - {write: Kueue updates Workload, keep: spec.priorityClassRef}
  step: through v1beta1, the Workload of "train" reads
  seen: no priority class

- scenario: API-03/v1beta1
  fault: A queue that is written through the older version loses its cohort.
  plant: [{write: anyone updates ClusterQueue, if: 'request.requestKind.version == "v1beta1"', drop: [spec.cohort, spec.cohortName]}]
  step: the queue is unchanged
  seen: it has changed

- scenario: API-04/v1beta1
  fault: The older version's name for the cohort is not converted.
  plant: [{write: anyone creates ClusterQueue, drop: spec.cohort}]
  step: the Workload of "train" is admitted
  seen: pending
