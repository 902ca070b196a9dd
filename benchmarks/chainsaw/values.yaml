# The Pod of manifests/blueprints.yaml. No scheduler takes it, as in the scenarios.
pod:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  schedulerName: ktconform-none
  containers:
  - {name: node, image: example.com/train:1, resources: {requests: {cpu: "1"}}}
