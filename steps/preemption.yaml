# Traits of cohorts, preemption and fair sharing. traits.yaml explains the fields.

# Cohorts
parent: {means: The parent of a cohort., codec: text, scoped: true, Cohort: spec.parentName}
borrowing limit: {means: The most that a queue or a cohort borrows in each flavor. It comes after the quota., amounts: true}
lending limit: {means: The most that a queue or a cohort lends in each flavor. It comes after the quota., amounts: true}
borrowed: {means: The quota that a queue reports to have borrowed., partial: true, amounts: true, of: [ClusterQueue]}

# Preemption and order
preemption while borrowing: {means: Which jobs of other queues a queue preempts for a job that must borrow., codec: text, ClusterQueue: spec.preemption.borrowWithinCohort.policy}
priority threshold: {means: The highest priority that a queue preempts while borrowing., codec: yaml, ClusterQueue: spec.preemption.borrowWithinCohort.maxPriorityThreshold}
whenCanBorrow: {means: Whether a queue tries its next flavor before it borrows., codec: text, ClusterQueue: spec.flavorFungibility.whenCanBorrow}
whenCanPreempt: {means: Whether a queue tries its next flavor before it preempts., codec: text, ClusterQueue: spec.flavorFungibility.whenCanPreempt}
preference: {means: Whether a queue would rather borrow or preempt., codec: text, ClusterQueue: spec.flavorFungibility.preference}
queueing strategy: {means: Whether a job that does not fit holds back the rest of its queue., codec: text, ClusterQueue: spec.queueingStrategy}
Pod priority class: {means: Kubernetes's PriorityClass that the Pods name., codec: text, scoped: true, pod: spec.priorityClassName}
evictions: {means: How often a Workload has been evicted., of: [Workload]}

# Fair sharing
share: {means: The weighted share of its cohort that a queue reports., codec: yaml, ClusterQueue: status.fairSharing.weightedShare}
weight: {means: "The weight of a queue, a LocalQueue or a cohort in fair sharing.", codec: text, ClusterQueue: spec.fairSharing.weight, LocalQueue: spec.fairSharing.weight, Cohort: spec.fairSharing.weight}
admission mode: {means: Whether a queue admits first from the LocalQueue that has used least., codec: text, ClusterQueue: spec.admissionScope.admissionMode}
recorded use: {means: "What a LocalQueue reports that it has used of late, against a bound: cpu>1 or cpu<1.", of: [LocalQueue]}
