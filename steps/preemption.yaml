# Traits of cohorts, preemption and fair sharing. traits.yaml explains the fields.

weight: {means: "The weight of a queue, a LocalQueue or a cohort in fair sharing.", codec: text, ClusterQueue: spec.fairSharing.weight, LocalQueue: spec.fairSharing.weight, Cohort: spec.fairSharing.weight}
admission mode: {means: Whether a queue admits first from the LocalQueue that has used least., codec: text, ClusterQueue: spec.admissionScope.admissionMode}
recorded use: {means: "What a LocalQueue reports that it has used of late, against a bound: cpu>1 or cpu<1.", of: [LocalQueue]}
