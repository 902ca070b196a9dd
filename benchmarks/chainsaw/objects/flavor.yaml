apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: ($namespace)}
spec: ($spec)
