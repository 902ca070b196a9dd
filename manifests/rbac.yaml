# All that `ktconform run --cluster existing` and `ktconform clean` need. Bind other identities to the same two roles.
# A run makes namespaces as it goes, so the rules cannot be confined to any. It checks the first role before it starts.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ktconform}
rules:
- apiGroups: [""]
  resources: [namespaces, pods, configmaps, serviceaccounts, limitranges, persistentvolumeclaims]
  verbs: [create, get, list, watch, patch, delete]
- {apiGroups: [""], resources: [pods/status], verbs: [patch]}
- {apiGroups: [""], resources: [events], verbs: [list, watch]}
- {apiGroups: [batch], resources: [jobs], verbs: [create, get, list, watch, patch, delete]}
- {apiGroups: [apps], resources: [deployments, replicasets, statefulsets], verbs: [create, get, list, watch, patch, delete]}
- {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [create, get, list, watch, patch, delete]}
- apiGroups: [kueue.x-k8s.io]
  resources: [resourceflavors, clusterqueues, workloadpriorityclasses, admissionchecks, localqueues, workloads]
  verbs: [create, get, list, watch, patch, delete]
- apiGroups: [trainer.kubeflow.org]
  resources: [clustertrainingruntimes, trainingruntimes, trainjobs]
  verbs: [create, get, list, watch, patch, delete]
- {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [create, get, list, watch, patch, delete]}
