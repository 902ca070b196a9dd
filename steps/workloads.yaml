# The traits of Workloads, and of what keeps them out. traits.yaml explains the fields.

admission gates: {means: The controllers that must each let go of a job before Kueue considers it., codec: text, any: metadata.annotations, key: kueue.x-k8s.io/admission-gated-by, needs: kueue}
Pod overhead: {means: What a Pod is charged on top of its containers., codec: quantities, pod: spec.overhead, amounts: true}
Pod requests: {means: The resource requests of a Pod as a whole., codec: quantities, pod: spec.resources.requests, amounts: true}
