# What `ktconform rehearse` rehearses when it is given no files: one team, with six GPUs and more work than fits.
# It uses only fields that every supported release accepts, so it suits any --from.
apiVersion: v1
kind: Namespace
metadata: {name: lab}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ResourceFlavor
metadata: {name: reserved}
spec:
  nodeLabels: {example.com/capacity: reserved}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ClusterQueue
metadata: {name: lab}
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [nvidia.com/gpu]
    flavors:
    - name: reserved
      resources:
      - {name: nvidia.com/gpu, nominalQuota: 6}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: LocalQueue
metadata: {name: training, namespace: lab}
spec: {clusterQueue: lab}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: ClusterTrainingRuntime
metadata: {name: python}
spec:
  mlPolicy: {numNodes: 1}
  template:
    spec:
      replicatedJobs:
      - name: node
        template:
          metadata:
            labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
          spec:
            template:
              spec:
                containers:
                - {name: node, image: "example.com/python:3"}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: pretrain
  namespace: lab
  labels: {kueue.x-k8s.io/queue-name: training}
spec:
  runtimeRef: {name: python}
  trainer:
    numNodes: 1
    resourcesPerNode:
      limits: {nvidia.com/gpu: 4}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: score
  namespace: lab
  labels: {kueue.x-k8s.io/queue-name: training}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: score
        image: example.com/score:1
        resources:
          limits: {nvidia.com/gpu: 2}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: finetune
  namespace: lab
  labels: {kueue.x-k8s.io/queue-name: training}
spec:
  runtimeRef: {name: python}
  trainer:
    numNodes: 1
    resourcesPerNode:
      limits: {nvidia.com/gpu: 2}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: distil
  namespace: lab
  labels: {kueue.x-k8s.io/queue-name: training}
  annotations: {ktconform.example/state: paused}
spec:
  runtimeRef: {name: python}
  trainer:
    numNodes: 1
    resourcesPerNode:
      limits: {nvidia.com/gpu: 1}
