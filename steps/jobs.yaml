# The traits of jobs that change while they run, of devices and LimitRanges. traits.yaml explains the fields.

elastic: {means: Whether a job may change its size while it runs., codec: text, any: metadata.annotations, key: kueue.x-k8s.io/elastic-job, needs: kueue}
Workload slices: {means: "The state of each Workload of an elastic job, oldest first, such as finished, admitted, pending.", of: [Job]}
update strategy: {means: How a StatefulSet replaces the Pods of an old revision., codec: text, StatefulSet: spec.updateStrategy.type}
restarts: {means: How often a JobSet starts all its Jobs again when one fails., codec: yaml, JobSet: spec.failurePolicy.maxRestarts, Runtime: spec.template.spec.failurePolicy.maxRestarts}

extended resources: {means: "Resources that a container both requests and is limited to, besides its others.", amounts: true}
claim template: {means: The scenario's template from which each Pod gets a claim of its own on devices.}
shared claim: {means: A claim on devices that all the Pods name.}

default requests: {means: What a LimitRange has a container request that does not say., codec: quantities, LimitRange: "spec.limits[type=Container].defaultRequest", amounts: true}
maximum: {means: The most that a LimitRange allows a container., codec: quantities, LimitRange: "spec.limits[type=Container].max", amounts: true}
