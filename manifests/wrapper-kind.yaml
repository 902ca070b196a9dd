# A third-party job kind, in the part that AppWrapper plays. Kueue is told that some other controller queues it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: wrappers.ktconform.example}
spec:
  group: ktconform.example
  scope: Namespaced
  names: {kind: Wrapper, plural: wrappers}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ktconform-wrapper-reader}
rules:
- {apiGroups: [ktconform.example], resources: [wrappers], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ktconform-wrapper-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ktconform-wrapper-reader}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts"}
