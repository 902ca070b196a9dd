apiVersion: v1
kind: Pod
metadata: {name: ($name), labels: ($labels)}
spec: ($values.pod)
