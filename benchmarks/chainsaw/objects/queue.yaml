apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: ($namespace)}
spec:
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ($namespace)}}
  preemption: {withinClusterQueue: ($preemption)}
  resourceGroups:
  - coveredResources: [cpu]
    flavors: [{name: ($namespace), resources: [{name: cpu, nominalQuota: ($cpu)}]}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: main}
spec: {clusterQueue: ($namespace)}
