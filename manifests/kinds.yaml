# One record for each kind of object that the suite knows. docs/extending.md explains the fields.
# A rehearsal creates the kinds that it judges in this order.
# A blueprint is the plainest object of its kind, spelt for the newest releases. Its fields are kept old and few, as
# Kueue v0.5 drops those that it does not know. The image is never pulled.

Pod:
  api: v1
  rehearsal: job
  role: job
  words: [Pods]
  framework: pod
  held_by: gate
  children: [Workload]
  pod_template: ""
  canary: workload
  blueprint:
    spec: &pod
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers: &containers
      - {name: node, image: example.com/train:1, resources: {requests: {cpu: "1"}}}
Job:
  api: batch/v1
  rehearsal: job
  role: job
  words: [Jobs]
  framework: batch/job
  held_by: suspend
  children: [Pod]
  job_template: ""
  size: spec.parallelism
  status_by: controller manager
  canary: workload
  blueprint:
    spec: &job
      backoffLimit: 0
      template: {spec: *pod}
CronJob:
  api: batch/v1
  rehearsal: job
  role: job
  job_template: spec.jobTemplate
  blueprint:
    spec: {suspend: true, schedule: "@yearly", jobTemplate: {spec: *job}}
JobSet:
  controller: jobset
  rehearsal: job
  role: job
  words: [JobSet]
  framework: jobset.x-k8s.io/jobset
  held_by: suspend
  children: [Job]
  replicated_jobs: spec.replicatedJobs
  status_by: JobSet
  canary: workload
  blueprint:
    spec:
      replicatedJobs:
      - {name: node, replicas: 1, template: {spec: *job}}
TrainJob:
  controller: trainer
  rehearsal: job
  role: job
  framework: trainer.kubeflow.org/trainjob
  held_by: suspend
  children: [JobSet, ConfigMap]
  size: spec.trainer.numNodes
  status_by: Trainer
  canary: workload
  blueprint: {spec: {}}
Deployment:
  api: apps/v1
  rehearsal: job
  role: job
  framework: deployment
  held_by: each Pod
  children: [ReplicaSet]
  pod_template: spec.template
  size: spec.replicas
  blueprint:
    spec:
      replicas: 1
      selector: &selector {matchLabels: {app: $NAME}}
      template: &serving {metadata: {labels: {app: $NAME}}, spec: {containers: *containers}}
StatefulSet:
  api: apps/v1
  rehearsal: job
  role: job
  framework: statefulset
  held_by: Pod group
  children: [Pod]
  pod_template: spec.template
  size: spec.replicas
  canary: label
  canary_in: Kueue from v0.16.4
  blueprint:
    spec: {replicas: 1, serviceName: none, podManagementPolicy: Parallel, selector: *selector, template: *serving}
LeaderWorkerSet:
  controller: lws
  rehearsal: job
  role: job
  framework: leaderworkerset.x-k8s.io/leaderworkerset
  held_by: Pod group
  children: [StatefulSet]
  pod_template: spec.leaderWorkerTemplate.workerTemplate
  status_by: LeaderWorkerSet
  canary: workload
  canary_in: Kueue from v0.18.0
  blueprint:
    spec: {replicas: 1, leaderWorkerTemplate: {size: 1, workerTemplate: {spec: {containers: *containers}}}}
AppWrapper:
  controller: appwrapper
  rehearsal: job
  role: job
  framework: workload.codeflare.dev/appwrapper
  held_by: suspend
  children: [Job, Deployment, StatefulSet]
  made_on_start: true
  status_by: AppWrapper
  status_at: status.phase
  canary: workload
  blueprint:
    spec:
      components:
      - template: {apiVersion: batch/v1, kind: Job, metadata: {name: $NAME}, spec: *job}
Wrapper:
  api: ktconform.example/v1
  role: job
  held_by: third party

# Kinds whose operators never run. A rehearsal installs the released CRD, and tries Kueue's half.
RayJob:
  <<: &ray {api: ray.io/v1, rehearsal: job, module: github.com/ray-project/kuberay/ray-operator}
  framework: ray.io/rayjob
  crd: config/crd/bases/ray.io_rayjobs.yaml
  when_running: {rayClusterStatus: {state: ready}}
RayCluster:
  <<: *ray
  framework: ray.io/raycluster
  crd: config/crd/bases/ray.io_rayclusters.yaml
  when_running: {state: ready}
PyTorchJob:
  <<: &kubeflow
    api: kubeflow.org/v1
    rehearsal: job
    module: github.com/kubeflow/training-operator
    suspend_at: spec.runPolicy.suspend
    when_running: {conditions: [{type: Running, status: "True"}]}
  framework: kubeflow.org/pytorchjob
  crd: manifests/base/crds/kubeflow.org_pytorchjobs.yaml
TFJob: {<<: *kubeflow, framework: kubeflow.org/tfjob, crd: manifests/base/crds/kubeflow.org_tfjobs.yaml}
MPIJob:
  <<: *kubeflow
  api: kubeflow.org/v2beta1
  module: github.com/kubeflow/mpi-operator
  framework: kubeflow.org/mpijob
  crd: manifests/base/kubeflow.org_mpijobs.yaml

ReplicaSet: {api: apps/v1, role: child, children: [Pod], rehearsal: consulted}
Workload:
  controller: kueue
  rehearsal: consulted
  role: child
  words: [Workload, Workloads]
  children: [ProvisioningRequest]
  pod_template: "spec.podSets[{pod_set}].template"
ConfigMap: {api: v1, words: [snapshot]}
ProvisioningRequest: {api: autoscaling.x-k8s.io/v1, words: [ProvisioningRequest], children: [PodTemplate]}
PodTemplate: {api: v1, words: [PodTemplates], pod_template: template}

WorkloadPriorityClass:
  controller: kueue
  rehearsal: judged
  role: fixture
  words: [priority class]
  namespaced: false
  named_at: [labels.kueue.x-k8s.io/priority-class]
  blueprint: {value: 0}
Topology:
  controller: kueue
  rehearsal: judged
  role: fixture
  words: [topology]
  namespaced: false
  named_at: [topologyName]
  blueprint: {spec: {}}
ResourceFlavor:
  controller: kueue
  rehearsal: judged
  role: fixture
  words: [flavor]
  namespaced: false
  named_at: [flavors.name, onFlavors]
  blueprint: {spec: {}}
Cohort:
  controller: kueue
  rehearsal: judged
  role: fixture
  words: [cohort]
  namespaced: false
  named_at: [cohortName, spec.cohort, parentName]
  blueprint: {spec: {}}
ClusterQueue:
  controller: kueue
  rehearsal: judged
  role: fixture
  words: [queue]
  namespaced: false
  named_at: [clusterQueue]
  blueprint: {spec: {}}
LocalQueue:
  controller: kueue
  rehearsal: judged
  words: [LocalQueue]
  role: fixture
  status_by: Kueue
  blueprint: {spec: {clusterQueue: ktconform-none}}
AdmissionCheck:
  controller: kueue
  rehearsal: consulted
  namespaced: false
  named_at: [admissionChecks, admissionChecks.name]
  blueprint: {spec: {controllerName: ktconform.example/by-hand}}
ProvisioningRequestConfig:
  controller: kueue
  rehearsal: judged
  role: fixture
  words: [provisioning config]
  namespaced: false
  named_at: [parameters.name]
  blueprint:
    spec:
      provisioningClassName: by-hand.ktconform.example
      retryStrategy: {backoffLimitCount: 1, backoffBaseSeconds: 1, backoffMaxSeconds: 1}
MultiKueueCluster:
  controller: kueue
  role: fixture
  words: [worker]
  namespaced: false
MultiKueueConfig: {controller: kueue, namespaced: false}
ClusterTrainingRuntime:
  controller: trainer
  rehearsal: judged
  role: fixture
  words: [runtime]
  namespaced: false
  named_at: [runtimeRef.name]
  replicated_jobs: spec.template.spec.replicatedJobs
  blueprint: &runtime
    spec:
      mlPolicy: {numNodes: 1}
      template:
        spec:
          replicatedJobs:
          - name: node
            replicas: 1
            template:
              metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
              spec: *job
TrainingRuntime:
  controller: trainer
  rehearsal: judged
  role: fixture
  words: [namespaced runtime]
  replicated_jobs: spec.template.spec.replicatedJobs
  blueprint: *runtime
Node:
  api: v1
  rehearsal: consulted
  role: fixture
  words: [node]
  namespaced: false
  blueprint:
    status:
      capacity: &room {cpu: "64", memory: 256Gi, pods: "110"}
      allocatable: *room

Namespace: {api: v1, namespaced: false, rehearsal: support}
PriorityClass: {api: scheduling.k8s.io/v1, namespaced: false, named_at: [priorityClassName], rehearsal: support}
RuntimeClass: {api: node.k8s.io/v1, namespaced: false, named_at: [runtimeClassName], rehearsal: support}
LimitRange: {api: v1, rehearsal: support, blueprint: {spec: {limits: [{type: Container}]}}}
ResourceQuota: {api: v1}
DeviceClass: {api: resource.k8s.io/v1, namespaced: false, rehearsal: support}
ResourceClaimTemplate: {api: resource.k8s.io/v1, rehearsal: support}
ServiceAccount: {api: v1, rehearsal: consulted}
PersistentVolumeClaim: {api: v1, rehearsal: consulted}
Event: {api: v1}
Role: {api: rbac.authorization.k8s.io/v1}
RoleBinding: {api: rbac.authorization.k8s.io/v1}
