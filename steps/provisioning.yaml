# The traits of provisioning checks. traits.yaml explains the fields.

# Configs and requests
provisioning class: {means: "The class of a provisioning config or a ProvisioningRequest, which starts as one that no autoscaler serves.", codec: text, ProvisioningRequestConfig: spec.provisioningClassName, ProvisioningRequest: spec.provisioningClassName}
parameters: {means: What a provisioning config or a ProvisioningRequest tells the autoscaler., codec: pairs, ProvisioningRequestConfig: spec.parameters, ProvisioningRequest: spec.parameters}
managed resources: {means: The resources for whose sake a provisioning config asks for capacity., codec: words, ProvisioningRequestConfig: spec.managedResources}
merge policy: {means: Which pod sets a provisioning config asks for as one., codec: text, ProvisioningRequestConfig: spec.podSetMergePolicy}
selector from details: {means: "The node labels that a provisioning config takes from the autoscaler's details, each written label=detail."}
details: {means: What the autoscaler says of the capacity that it has found., codec: pairs, ProvisioningRequest: status.provisioningClassDetails}
Pod counts: {means: The Pods that each entry of a ProvisioningRequest asks for., of: [ProvisioningRequest]}

# Queues and Workloads
checks: {means: The provisioning checks of a queue.}
check message: {means: What a Workload's admission check has to say., of: [Workload]}
check retries: {means: How often a Workload's admission check has had it queued again., codec: yaml, Workload: "status.admissionChecks[0].retryCount"}
delayed topology: {means: "Whether the nodes of a pod set are still to be assigned: Pending, or Ready.", codec: text, Workload: "status.admission.podSetAssignments[{pod_set}].delayedTopologyRequest"}
