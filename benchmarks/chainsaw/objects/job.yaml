apiVersion: batch/v1
kind: Job
metadata: {name: ($name), labels: ($labels)}
spec:
  backoffLimit: 0
  template:
    spec: (merge($values.pod, $pod))
