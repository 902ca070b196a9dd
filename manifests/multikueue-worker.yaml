# Who a MultiKueue manager is on a local worker cluster, and all that it may do there.
apiVersion: v1
kind: ServiceAccount
metadata: {name: multikueue, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ktconform-multikueue}
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads, workloads/status]
  verbs: &verbs [get, list, watch, create, update, patch, delete]
- {apiGroups: [batch], resources: [jobs], verbs: *verbs}
- {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: *verbs}
- {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: *verbs}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ktconform-multikueue}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ktconform-multikueue}
subjects:
- {kind: ServiceAccount, name: multikueue, namespace: kube-system}
