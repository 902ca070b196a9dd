# All that `ktconform run --cluster existing` and `ktconform clean` need. Bind an identity to the three roles:
#   kubectl create clusterrolebinding ktconform --clusterrole ktconform --user NAME
#   kubectl create clusterrolebinding ktconform-extras --clusterrole ktconform-extras --user NAME
#   kubectl create clusterrolebinding ktconform-survey --clusterrole ktconform-survey --user NAME
# A run makes namespaces as it goes, so the rules cannot be confined to any.

# Checked before a run starts.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ktconform}
rules:
- {apiGroups: [""], resources: [namespaces, pods], verbs: [create, get, list, watch, patch, delete]}
- {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, patch]}
- {apiGroups: [""], resources: [events], verbs: [list, watch]}
- {apiGroups: [batch], resources: [jobs], verbs: [create, get, list, watch, patch, delete]}
- {apiGroups: [batch], resources: [cronjobs], verbs: [create, list, watch, delete]}
- {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [create, get, list, watch, patch, delete]}
- {apiGroups: [apps], resources: [replicasets], verbs: [list, watch]}
- apiGroups: [kueue.x-k8s.io]
  resources: [resourceflavors, clusterqueues, workloadpriorityclasses, admissionchecks, localqueues]
  verbs: [create, get, list, watch, patch, delete]
- {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [get, list, watch, patch, delete]}
- apiGroups: [trainer.kubeflow.org]
  resources: [clustertrainingruntimes, trainingruntimes, trainjobs]
  verbs: [create, get, list, watch, patch, delete]
- {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [create, get, list, watch, patch, delete]}
# Only where the suite's own job kind has been installed, from wrapper-kind.yaml.
- {apiGroups: [ktconform.example], resources: [wrappers], verbs: [create, list, watch, delete]}
# Scenarios play the kubelet and admission checks, and a controller shows that it is alive by restoring a status.
- {apiGroups: [""], resources: [pods/status], verbs: [patch]}
- {apiGroups: [batch], resources: [jobs/status], verbs: [patch]}
- {apiGroups: [apps], resources: [statefulsets/scale], verbs: [patch]}
- {apiGroups: [kueue.x-k8s.io], resources: [admissionchecks/status, localqueues/status, workloads/status], verbs: [patch]}
- {apiGroups: [trainer.kubeflow.org], resources: [trainjobs/status], verbs: [patch]}
- {apiGroups: [jobset.x-k8s.io], resources: [jobsets/status], verbs: [patch]}
# Scenarios with two users give them a Role in the scenario's own namespace.
- {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [create, delete]}
- {apiGroups: [""], resources: [users], resourceNames: [ktconform.example/alice, ktconform.example/bob], verbs: [impersonate]}
# The dialect that the controllers speak is read from these.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [workloads.kueue.x-k8s.io, trainjobs.trainer.kubeflow.org, jobsets.jobset.x-k8s.io]
  verbs: [get]
---
# Optional. A scenario that creates one of these kinds is skipped unless all of that kind's verbs are allowed.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ktconform-extras}
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [cohorts, topologies, provisioningrequestconfigs]
  verbs: [create, get, list, watch, patch, delete]
- {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [create]}
- {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [create, get, list, watch, patch, delete]}
- {apiGroups: [""], resources: [limitranges, resourcequotas], verbs: [create, get, list, watch, patch, delete]}
- {apiGroups: [resource.k8s.io], resources: [resourceclaimtemplates], verbs: [create, delete]}
- {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [create, get, list, watch, patch, delete]}
- {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets/status], verbs: [patch]}
- {apiGroups: [workload.codeflare.dev], resources: [appwrappers], verbs: [create, get, list, watch, patch, delete]}
- {apiGroups: [workload.codeflare.dev], resources: [appwrappers/status], verbs: [patch]}
# Scenarios play the autoscaler for their own requests, whose provisioning class no real one serves.
- {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests], verbs: [get, list, watch]}
- {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests/status], verbs: [patch]}
- {apiGroups: [""], resources: [podtemplates], verbs: [list, watch]}
---
# Optional. It finds controllers that have other names, and adds their log lines to the evidence.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ktconform-survey}
rules:
- {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [list]}
- {apiGroups: [""], resources: [services, pods/log], verbs: [get]}
