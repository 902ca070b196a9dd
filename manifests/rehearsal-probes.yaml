# A rehearsal clears the conditions of these, and a controller that restores them has caught up with its work.
# Each gets the apiVersion that the cluster stores. Kueue never manages kube-system.
kind: ClusterQueue
metadata: {name: ktconform-probe}
spec: {}
---
kind: ClusterTrainingRuntime
metadata: {name: ktconform-probe}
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
                restartPolicy: Never
                containers:
                - {name: node, image: example.com/probe}
---
kind: Job
metadata: {name: ktconform-probe, namespace: kube-system}
spec:
  suspend: true
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: node, image: example.com/probe}
---
kind: JobSet
metadata: {name: ktconform-probe-set, namespace: kube-system}
spec:
  suspend: true
  replicatedJobs:
  - name: node
    template:
      spec:
        template:
          spec:
            containers:
            - {name: node, image: example.com/probe}
---
kind: TrainJob
metadata: {name: ktconform-probe, namespace: kube-system}
spec:
  suspend: true
  runtimeRef: {name: ktconform-probe}
