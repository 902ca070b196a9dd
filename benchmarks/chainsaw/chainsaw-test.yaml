# Twenty scenarios as Chainsaw tests. Each description is the scenario's id.
# What an object merges is bound as a JSON literal, as Chainsaw's merge() takes no YAML mapping.
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: tol-01-tolerated}
spec:
  description: TOL-01/tolerated
  steps:
  - try:
    - create:
        file: objects/flavor.yaml
        bindings: [{name: spec, value: {nodeTaints: [{key: pool, value: spot, effect: NoSchedule}]}}]
    - create: {file: objects/queue.yaml, bindings: [{name: cpu, value: '16'}, {name: preemption, value: Never}]}
    - create:
        file: objects/job.yaml
        bindings:
        - name: name
          value: train
        - name: labels
          value: {kueue.x-k8s.io/queue-name: main}
        - name: pod
          value: '(`{"tolerations": [{"key": "pool", "operator": "Equal", "value": "spot", "effect": "NoSchedule"}]}`)'
    - assert: {resource: {apiVersion: batch/v1, kind: Job, metadata: {name: train}, spec: {suspend: false}}}
    - assert: {resource: {apiVersion: v1, kind: Pod, metadata: {labels: {batch.kubernetes.io/job-name: train}}}}
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: tol-02-matching}
spec:
  description: TOL-02/matching
  steps:
  - try:
    - create:
        file: objects/flavor.yaml
        bindings: [{name: spec, value: {nodeTaints: [{key: pool, value: spot, effect: NoSchedule}]}}]
    - create: {file: objects/queue.yaml, bindings: [{name: cpu, value: '16'}, {name: preemption, value: Never}]}
    - create:
        file: objects/job.yaml
        bindings:
        - name: name
          value: train
        - name: labels
          value: {kueue.x-k8s.io/queue-name: main}
        - name: pod
          value: (`{}`)
    - assert:
        resource:
          apiVersion: kueue.x-k8s.io/v1beta2
          kind: Workload
          status:
            (conditions[?type == 'QuotaReserved']):
            - status: 'False'
              (contains(message, 'untolerated taint')): true
    - patch:
        resource:
          apiVersion: batch/v1
          kind: Job
          metadata: {name: train}
          spec: {template: {spec: {tolerations: [{key: pool, operator: Equal, value: spot, effect: NoSchedule}]}}}
    - assert:
        resource:
          apiVersion: kueue.x-k8s.io/v1beta2
          kind: Workload
          spec:
            podSets:
            - template: {spec: {tolerations: [{key: pool, operator: Equal, value: spot, effect: NoSchedule}]}}
    - assert: {resource: {apiVersion: batch/v1, kind: Job, metadata: {name: train}, spec: {suspend: false}}}
    - assert: {resource: {apiVersion: v1, kind: Pod, metadata: {labels: {batch.kubernetes.io/job-name: train}}}}
    - assert: {resource: {apiVersion: v1, kind: Event, reason: UpdatedWorkload}}
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: tol-12-job}
spec:
  description: TOL-12/job
  steps:
  - try:
    - create:
        file: objects/flavor.yaml
        bindings:
        - name: spec
          value:
            nodeLabels: {pool: spot}
            tolerations: [{key: pool, operator: Equal, value: spot, effect: NoSchedule}]
    - create: {file: objects/queue.yaml, bindings: [{name: cpu, value: '16'}, {name: preemption, value: Never}]}
    - create:
        file: objects/job.yaml
        bindings:
        - name: name
          value: train
        - name: labels
          value: {kueue.x-k8s.io/queue-name: main}
        - name: pod
          value: >-
            (`{"nodeSelector": {"zone": "east"}, "tolerations": [{"key": "own", "operator": "Equal", "value": "yes",
            "effect": "NoSchedule"}]}`)
    - assert:
        resource:
          apiVersion: batch/v1
          kind: Job
          metadata: {name: train}
          spec:
            template:
              spec:
                nodeSelector: {zone: east, pool: spot}
                (tolerations[?key == 'own' || key == 'pool']):
                - key: own
                  operator: Equal
                  value: 'yes'
                  effect: NoSchedule
                - key: pool
                  operator: Equal
                  value: spot
                  effect: NoSchedule
    - assert:
        resource:
          apiVersion: v1
          kind: Pod
          spec:
            nodeSelector: {zone: east, pool: spot}
            (tolerations[?key == 'own' || key == 'pool']):
            - key: own
              operator: Equal
              value: 'yes'
              effect: NoSchedule
            - key: pool
              operator: Equal
              value: spot
              effect: NoSchedule
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: tol-13-one-copy}
spec:
  description: TOL-13/one-copy
  steps:
  - try:
    - create:
        file: objects/flavor.yaml
        bindings: [{name: spec, value: {tolerations: [{key: pool, operator: Equal, value: spot, effect: NoSchedule}]}}]
    - create: {file: objects/queue.yaml, bindings: [{name: cpu, value: '16'}, {name: preemption, value: Never}]}
    - create:
        file: objects/job.yaml
        bindings:
        - name: name
          value: train
        - name: labels
          value: {kueue.x-k8s.io/queue-name: main}
        - name: pod
          value: '(`{"tolerations": [{"key": "pool", "operator": "Equal", "value": "spot", "effect": "NoSchedule"}]}`)'
    - assert: {resource: {apiVersion: batch/v1, kind: Job, metadata: {name: train}, spec: {suspend: false}}}
    - assert: {resource: {apiVersion: v1, kind: Pod, metadata: {labels: {batch.kubernetes.io/job-name: train}}}}
    - assert:
        resource:
          apiVersion: batch/v1
          kind: Job
          metadata: {name: train}
          spec: {template: {spec: {tolerations: [{key: pool, operator: Equal, value: spot, effect: NoSchedule}]}}}
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: tol-15-own-taint}
spec:
  description: TOL-15/own-taint
  steps:
  - try:
    - create:
        file: objects/flavor.yaml
        bindings:
        - name: spec
          value:
            nodeTaints: [{key: pool, value: spot, effect: NoSchedule}]
            tolerations: [{key: pool, operator: Equal, value: spot, effect: NoSchedule}]
    - create: {file: objects/queue.yaml, bindings: [{name: cpu, value: '16'}, {name: preemption, value: Never}]}
    - create:
        file: objects/job.yaml
        bindings:
        - name: name
          value: train
        - name: labels
          value: {kueue.x-k8s.io/queue-name: main}
        - name: pod
          value: (`{}`)
    - assert: {resource: {apiVersion: batch/v1, kind: Job, metadata: {name: train}, spec: {suspend: false}}}
    - assert: {resource: {apiVersion: v1, kind: Pod, metadata: {labels: {batch.kubernetes.io/job-name: train}}}}
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: evi-05-preempted}
spec:
  description: EVI-05/preempted
  steps:
  - try:
    - create: {file: objects/flavor.yaml, bindings: [{name: spec, value: {}}]}
    - create: {file: objects/queue.yaml, bindings: [{name: cpu, value: '1'}, {name: preemption, value: LowerPriority}]}
    - create:
        resource:
          apiVersion: kueue.x-k8s.io/v1beta2
          kind: WorkloadPriorityClass
          metadata: {name: ($namespace)}
          value: 100
    - create:
        file: objects/job.yaml
        bindings:
        - name: name
          value: train
        - name: labels
          value: {kueue.x-k8s.io/queue-name: main}
        - name: pod
          value: (`{}`)
    - assert: {resource: {apiVersion: batch/v1, kind: Job, metadata: {name: train}, spec: {suspend: false}}}
    - assert: {resource: {apiVersion: v1, kind: Pod, metadata: {labels: {batch.kubernetes.io/job-name: train}}}}
    - create:
        file: objects/job.yaml
        bindings:
        - name: name
          value: urgent
        - name: labels
          value: {kueue.x-k8s.io/queue-name: main, kueue.x-k8s.io/priority-class: ($namespace)}
        - name: pod
          value: (`{}`)
    - assert:
        resource:
          apiVersion: kueue.x-k8s.io/v1beta2
          kind: Workload
          status: {'(conditions[?type == ''Evicted''])': [{status: 'True', reason: Preempted}]}
    - assert: {resource: {apiVersion: batch/v1, kind: Job, metadata: {name: train}, spec: {suspend: true}}}
    - error: {resource: {apiVersion: v1, kind: Pod, metadata: {labels: {batch.kubernetes.io/job-name: train}}}}
    - assert: {resource: {apiVersion: batch/v1, kind: Job, metadata: {name: urgent}, spec: {suspend: false}}}
    - assert: {resource: {apiVersion: v1, kind: Pod, metadata: {labels: {batch.kubernetes.io/job-name: urgent}}}}
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: par-01-job}
spec:
  description: PAR-01/job
  steps:
  - try:
    - create:
        file: objects/job.yaml
        bindings:
        - name: name
          value: train
        - name: labels
          value: {kueue.x-k8s.io/queue-name: main}
        - name: pod
          value: (`{}`)
        dryRun: true
        expect: [{check: {spec: {suspend: true}}}]
    - create:
        file: objects/job.yaml
        bindings: [{name: name, value: free}, {name: labels, value: {}}, {name: pod, value: '(`{}`)'}]
        dryRun: true
        expect: [{check: {spec: {suspend: false}}}]
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: par-19-plain-pod}
spec:
  description: PAR-19/plain-pod
  steps:
  - try:
    - create:
        file: objects/pod.yaml
        bindings: [{name: name, value: train}, {name: labels, value: {kueue.x-k8s.io/queue-name: main}}]
        dryRun: true
        expect:
        - check:
            metadata: {labels: {kueue.x-k8s.io/managed: 'true'}, finalizers: [kueue.x-k8s.io/managed]}
            spec: {'(schedulingGates[?name == ''kueue.x-k8s.io/admission''] | length(@))': 1}
    - create:
        file: objects/pod.yaml
        bindings: [{name: name, value: free}, {name: labels, value: {}}]
        dryRun: true
        expect: [{check: {(metadata.labels || metadata.finalizers || spec.schedulingGates || 'none'): none}}]
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: adm-01-suspended}
spec:
  description: ADM-01/suspended
  steps:
  - try:
    - create: {file: objects/runtime.yaml, bindings: [{name: nodes, value: 1}, {name: pod, value: '(`{}`)'}]}
    - create:
        file: objects/trainjob.yaml
        bindings:
        - name: labels
          value: {kueue.x-k8s.io/queue-name: main}
        - name: spec
          value: '(`{"suspend": false}`)'
        dryRun: true
        expect: [{check: {spec: {suspend: true}}}]
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: adm-05-three-nodes}
spec:
  description: ADM-05/three-nodes
  steps:
  - try:
    - create: {file: objects/runtime.yaml, bindings: [{name: nodes, value: 1}, {name: pod, value: '(`{}`)'}]}
    - create:
        file: objects/trainjob.yaml
        bindings:
        - name: labels
          value: {kueue.x-k8s.io/queue-name: main}
        - name: spec
          value: '(`{"trainer": {"numNodes": 3}}`)'
    - assert: {resource: {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, spec: {podSets: [{count: 3}]}}}
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: adm-15-both-selectors}
spec:
  description: ADM-15/both-selectors
  steps:
  - try:
    - create: {file: objects/flavor.yaml, bindings: [{name: spec, value: {nodeLabels: {pool: blue}}}]}
    - create: {file: objects/queue.yaml, bindings: [{name: cpu, value: '16'}, {name: preemption, value: Never}]}
    - create: {file: objects/runtime.yaml, bindings: [{name: nodes, value: 1}, {name: pod, value: '(`{}`)'}]}
    - create:
        file: objects/trainjob.yaml
        bindings:
        - name: labels
          value: {kueue.x-k8s.io/queue-name: main}
        - name: spec
          value: >-
            (`{"runtimePatches": [{"manager": "example.com/user", "trainingRuntimeSpec": {"template": {"spec":
            {"replicatedJobs": [{"name": "node", "template": {"spec": {"template": {"spec": {"nodeSelector": {"zone":
            "east"}}}}}}]}}}}]}`)
    - assert:
        resource:
          apiVersion: trainer.kubeflow.org/v1alpha1
          kind: TrainJob
          metadata: {name: train}
          spec: {suspend: false}
    - assert: {resource: {apiVersion: v1, kind: Pod}}
    - assert:
        resource:
          apiVersion: jobset.x-k8s.io/v1alpha2
          kind: JobSet
          metadata: {name: train}
          spec: {replicatedJobs: [{template: {spec: {template: {spec: {nodeSelector: {zone: east, pool: blue}}}}}}]}
    - assert: {resource: {apiVersion: v1, kind: Pod, spec: {nodeSelector: {zone: east, pool: blue}}}}
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: adm-17-every-level}
spec:
  description: ADM-17/every-level
  steps:
  - try:
    - create:
        file: objects/flavor.yaml
        bindings:
        - name: spec
          value:
            nodeLabels: {pool: spot}
            tolerations: [{key: pool, operator: Equal, value: spot, effect: NoSchedule}]
    - create: {file: objects/queue.yaml, bindings: [{name: cpu, value: '16'}, {name: preemption, value: Never}]}
    - create: {file: objects/runtime.yaml, bindings: [{name: nodes, value: 1}, {name: pod, value: '(`{}`)'}]}
    - create:
        file: objects/trainjob.yaml
        bindings: [{name: labels, value: {kueue.x-k8s.io/queue-name: main}}, {name: spec, value: '(`{}`)'}]
    - assert:
        resource:
          apiVersion: jobset.x-k8s.io/v1alpha2
          kind: JobSet
          metadata: {name: train}
          spec:
            replicatedJobs:
            - template:
                spec:
                  template:
                    spec:
                      nodeSelector: {pool: spot}
                      (tolerations[?key == 'pool']): [{key: pool, operator: Equal, value: spot, effect: NoSchedule}]
    - assert:
        resource:
          apiVersion: batch/v1
          kind: Job
          spec:
            template:
              spec:
                nodeSelector: {pool: spot}
                (tolerations[?key == 'pool']): [{key: pool, operator: Equal, value: spot, effect: NoSchedule}]
    - assert:
        resource:
          apiVersion: v1
          kind: Pod
          spec:
            nodeSelector: {pool: spot}
            (tolerations[?key == 'pool']): [{key: pool, operator: Equal, value: spot, effect: NoSchedule}]
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: mrg-03-both-apply}
spec:
  description: MRG-03/both-apply
  steps:
  - try:
    - create: {file: objects/runtime.yaml, bindings: [{name: nodes, value: 1}, {name: pod, value: '(`{}`)'}]}
    - create:
        file: objects/trainjob.yaml
        bindings:
        - name: labels
          value: {}
        - name: spec
          value: >-
            (`{"suspend": true, "runtimePatches": [{"manager": "example.com/alice", "trainingRuntimeSpec": {"template":
            {"spec": {"replicatedJobs": [{"name": "node", "template": {"spec": {"template": {"spec": {"nodeSelector":
            {"pool": "blue"}}}}}}]}}}}, {"manager": "example.com/bob", "trainingRuntimeSpec": {"template": {"spec":
            {"replicatedJobs": [{"name": "node", "template": {"spec": {"template": {"spec": {"nodeSelector": {"zone":
            "east"}}}}}}]}}}}]}`)
    - assert:
        resource:
          apiVersion: jobset.x-k8s.io/v1alpha2
          kind: JobSet
          metadata: {name: train}
          spec: {replicatedJobs: [{template: {spec: {template: {spec: {nodeSelector: {zone: east, pool: blue}}}}}}]}
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: mrg-06-by-key}
spec:
  description: MRG-06/by-key
  steps:
  - try:
    - create:
        file: objects/runtime.yaml
        bindings:
        - name: nodes
          value: 1
        - name: pod
          value: '(`{"nodeSelector": {"zone": "east", "pool": "blue"}}`)'
    - create:
        file: objects/trainjob.yaml
        bindings:
        - name: labels
          value: {}
        - name: spec
          value: >-
            (`{"suspend": true, "runtimePatches": [{"manager": "example.com/user", "trainingRuntimeSpec": {"template":
            {"spec": {"replicatedJobs": [{"name": "node", "template": {"spec": {"template": {"spec": {"nodeSelector":
            {"zone": "west"}}}}}}]}}}}]}`)
    - assert:
        resource:
          apiVersion: jobset.x-k8s.io/v1alpha2
          kind: JobSet
          metadata: {name: train}
          spec: {replicatedJobs: [{template: {spec: {template: {spec: {nodeSelector: {pool: blue, zone: west}}}}}}]}
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: mby-02-third-party}
spec:
  description: MBY-02/third-party
  steps:
  - try:
    - create: {file: objects/runtime.yaml, bindings: [{name: nodes, value: 1}, {name: pod, value: '(`{}`)'}]}
    - create:
        file: objects/trainjob.yaml
        bindings: [{name: labels, value: {}}, {name: spec, value: '(`{"managedBy": "example.com/controller"}`)'}]
        dryRun: true
        expect: [{check: {'(contains($error || '''', ''ManagedBy must be''))': true}}]
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: mby-03-to-multikueue}
spec:
  description: MBY-03/to-multikueue
  steps:
  - try:
    - create: {file: objects/runtime.yaml, bindings: [{name: nodes, value: 1}, {name: pod, value: '(`{}`)'}]}
    - create:
        file: objects/trainjob.yaml
        bindings: [{name: labels, value: {}}, {name: spec, value: '(`{"suspend": true}`)'}]
    - patch:
        resource:
          apiVersion: trainer.kubeflow.org/v1alpha1
          kind: TrainJob
          metadata: {name: train}
          spec: {managedBy: kueue.x-k8s.io/multikueue}
        expect: [{check: {'(contains($error || '''', ''immutable''))': true}}]
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: own-04-twice}
spec:
  description: OWN-04/twice
  steps:
  - try:
    - create: {file: objects/runtime.yaml, bindings: [{name: nodes, value: 1}, {name: pod, value: '(`{}`)'}]}
    - create:
        file: objects/trainjob.yaml
        bindings:
        - name: labels
          value: {}
        - name: spec
          value: >-
            (`{"runtimePatches": [{"manager": "example.com/alice", "trainingRuntimeSpec": {"template": {"spec":
            {"replicatedJobs": [{"name": "node", "template": {"spec": {"template": {"spec": {"nodeSelector": {"pool":
            "blue"}}}}}}]}}}}, {"manager": "example.com/alice", "trainingRuntimeSpec": {"template": {"spec":
            {"replicatedJobs": [{"name": "node", "template": {"spec": {"template": {"spec": {"nodeSelector": {"zone":
            "east"}}}}}}]}}}}]}`)
        dryRun: true
        expect: [{check: {'(contains($error || '''', ''Duplicate value''))': true}}]
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: ref-02-defaults}
spec:
  description: REF-02/defaults
  steps:
  - try:
    - create: {file: objects/runtime.yaml, bindings: [{name: nodes, value: 1}, {name: pod, value: '(`{}`)'}]}
    - create:
        file: objects/trainjob.yaml
        bindings: [{name: labels, value: {}}, {name: spec, value: '(`{}`)'}]
        dryRun: true
        expect: [{check: {spec: {runtimeRef: {kind: ClusterTrainingRuntime, apiGroup: trainer.kubeflow.org}}}}]
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: sus-04-resume}
spec:
  description: SUS-04/resume
  steps:
  - try:
    - create: {file: objects/runtime.yaml, bindings: [{name: nodes, value: 1}, {name: pod, value: '(`{}`)'}]}
    - create:
        file: objects/trainjob.yaml
        bindings: [{name: labels, value: {}}, {name: spec, value: '(`{"suspend": true}`)'}]
    - assert: {resource: {apiVersion: batch/v1, kind: Job, spec: {suspend: true}}}
    - assert:
        resource:
          apiVersion: trainer.kubeflow.org/v1alpha1
          kind: TrainJob
          metadata: {name: train}
          status: {'(conditions[?type == ''Suspended''])': [{status: 'True'}]}
    - patch:
        resource:
          apiVersion: trainer.kubeflow.org/v1alpha1
          kind: TrainJob
          metadata: {name: train}
          spec: {suspend: false}
    - assert:
        resource: {apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, metadata: {name: train}, spec: {suspend: false}}
    - assert:
        resource:
          apiVersion: trainer.kubeflow.org/v1alpha1
          kind: TrainJob
          metadata: {name: train}
          spec: {suspend: false}
    - assert: {resource: {apiVersion: v1, kind: Pod}}
    - assert:
        resource:
          apiVersion: trainer.kubeflow.org/v1alpha1
          kind: TrainJob
          metadata: {name: train}
          status: {'(conditions[?type == ''Suspended''])': [{status: 'False', reason: Resumed}]}
---
apiVersion: chainsaw.kyverno.io/v1alpha1
kind: Test
metadata: {name: res-01-three-nodes}
spec:
  description: RES-01/three-nodes
  steps:
  - try:
    - create: {file: objects/runtime.yaml, bindings: [{name: nodes, value: 2}, {name: pod, value: '(`{}`)'}]}
    - create:
        file: objects/trainjob.yaml
        bindings: [{name: labels, value: {}}, {name: spec, value: '(`{"trainer": {"numNodes": 3}}`)'}]
    - assert:
        resource:
          apiVersion: jobset.x-k8s.io/v1alpha2
          kind: JobSet
          metadata: {name: train}
          spec: {replicatedJobs: [{replicas: 1, template: {spec: {parallelism: 3, completions: 3}}}]}
    - assert:
        resource: {apiVersion: v1, kind: Pod, metadata: {labels: {batch.kubernetes.io/job-completion-index: '0'}}}
    - assert:
        resource: {apiVersion: v1, kind: Pod, metadata: {labels: {batch.kubernetes.io/job-completion-index: '1'}}}
    - assert:
        resource: {apiVersion: v1, kind: Pod, metadata: {labels: {batch.kubernetes.io/job-completion-index: '2'}}}
