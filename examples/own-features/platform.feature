Feature: Our team's queue
  These scenarios use the platform's own manifests, and the steps in steps.py.

  Background:
    Given the manifests in "queues.yaml" are applied

  Scenario: A Job of ours runs on the GPU flavor
    When these manifests are applied:
      """
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: tune
        namespace: vision
        labels: {kueue.x-k8s.io/queue-name: vision}
      spec:
        parallelism: 2
        template:
          spec:
            restartPolicy: Never
            containers:
            - name: main
              image: example.com/tune:1
              resources: {limits: {example.com/gpu: 1}}
      """
    Then "tune" has 2 running Pods
    And the Workload of "tune" has flavors "gpu" and charge "example.com/gpu=2"
    And the Pods of "tune" never tolerate more than 3 taints

  Scenario: Cutting the quota keeps the next Job waiting
    When the quota of the queue "research" is cut to nothing
    And a Job "late" is created with queue "vision", no requests and limits "example.com/gpu=1"
    Then "late" stays waiting because of "insufficient quota"
