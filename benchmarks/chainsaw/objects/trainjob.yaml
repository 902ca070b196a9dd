apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: train, labels: ($labels)}
spec: "(merge({runtimeRef: {name: $namespace}}, $spec))"
