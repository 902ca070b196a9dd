- scenario: PRV-01/late-config
  fault: A check without its config is given another reason for being inactive.
  plant: [{write: Kueue updates AdmissionCheck/status, set: {"status.conditions[type=Active].reason": Unknown}}]
  step: '"capacity" has condition "Active=False'
  seen: Active=False (Unknown)

- scenario: PRV-02/trainjob
  fault: The request asks for one Pod of the first pod set, however many it has.
  plant: [{write: Kueue creates ProvisioningRequest, set: {"spec.podSets[0].count": 1}}]
  step: the ProvisioningRequest of "train" has Pod counts
  seen: Pod counts "1, 1"

- scenario: PRV-03/trainjob
  fault: What the check wants added to the Pods is lost.
  plant: [{write: Kueue updates Workload/status, drop: "status.admissionChecks[0].podSetUpdates"}]
  step: the Pods of "train" have annotation "autoscaling.x-k8s.io/consume
  seen: no annotation

- scenario: PRV-04/added
  fault: The job's parameters do not reach its Workload.
  plant: [{write: Kueue creates Workload, drop: "metadata.annotations[provreq.kueue.x-k8s.io/hours]"}]
  step: the ProvisioningRequest of "train" keeps parameters
  seen: parameters "zone=east"

- scenario: PRV-05/twice
  fault: The config's limit on retries is not kept.
  plant: [{write: anyone creates ProvisioningRequestConfig, set: {spec.retryStrategy.backoffLimitCount: 5}}]
  step: the Workload of "train" is inactive
  seen: reserved

- scenario: PRV-06/before-and-after
  fault: An expired booking counts as a failure after admission too.
  plant:
  - write: anyone updates ProvisioningRequest/status
    if: $is(Provisioned)
    set: {"status.conditions[type=BookingExpired].type": Failed}
  step: '"train" stays running'
  seen: suspended

- scenario: PRV-07/revoked
  fault: Kueue cannot deactivate a Workload.
  plant: [{write: Kueue updates Workload, if: $(spec.active) == false, refuse: true}]
  step: the Workload of "train" is inactive
  seen: [admitted, reserved]

- scenario: PRV-08/helper
  fault: Capacity is asked for whatever the resources.
  plant: [{write: anyone creates ProvisioningRequestConfig, drop: spec.managedResources}]
  step: the ProvisioningRequest of "train" has Pod counts
  seen: Pod counts "1, 1"

- scenario: PRV-10/evicted
  fault: Kueue cannot delete a request.
  plant: [{write: Kueue deletes ProvisioningRequest, refuse: true}]
  step: the ProvisioningRequest of "train" is gone
  seen: the original

- scenario: PRV-11/nodes-come-later
  fault: Kueue cannot add the nodes to a reservation that it holds.
  plant:
  - write: Kueue updates Workload/status
    if: $(status.admission.podSetAssignments[0].topologyAssignment) != null
    refuse: true
  step: the Workload of "train" has delayed topology "Ready"
  seen: delayed topology "Pending"
