# The plainest object of each kind, spelt for the newest releases. Scenarios add what they are about.
# Fields are kept old and few: Kueue v0.5 drops those that it does not know. The image is never pulled.

Pod:
  spec: &pod
    restartPolicy: Never
    terminationGracePeriodSeconds: 1
    containers: &containers
    - {name: node, image: example.com/train:1, resources: {requests: {cpu: "1"}}}
Job:
  spec: &job
    backoffLimit: 0
    template: {spec: *pod}
CronJob:
  spec: {suspend: true, schedule: "@yearly", jobTemplate: {spec: *job}}
JobSet:
  spec:
    replicatedJobs:
    - {name: node, replicas: 1, template: {spec: *job}}
Deployment:
  spec:
    replicas: 1
    template: &serving {spec: {containers: *containers}}
StatefulSet:
  spec: {replicas: 1, serviceName: none, podManagementPolicy: Parallel, template: *serving}
Wrapper: {}

TrainJob:
  spec: {}
ClusterTrainingRuntime: &runtime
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
TrainingRuntime: *runtime

ResourceFlavor:
  spec: {}
ClusterQueue:
  spec: {}
LocalQueue:
  spec: {}
AdmissionCheck:
  spec: {controllerName: ktconform.example/by-hand}
WorkloadPriorityClass:
  value: 0

Node:
  status:
    capacity: &room {cpu: "64", memory: 256Gi, pods: "110"}
    allocatable: *room
