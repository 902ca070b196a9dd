# The configurations that Kueue is run with, as changes to the one that its release ships.
# A scenario that says "Given Kueue is configured <setting>" runs under the first one that lists the setting.
# `local_settings` are never read from a user's file or an existing cluster, so their scenarios are skipped there.
# Changes are spelt for the newest release; the dialects package respells them for older ones.

- name: main
  settings:
  - to ignore excluded namespaces
  - to treat Wrappers as jobs
  - without fair sharing
  local_settings:
  - with the roles that it ships
  frameworks_on: [pod, deployment, statefulset, leaderworkerset.x-k8s.io/leaderworkerset]
  changes: &common
    # As shipped, Kueue reconciles one TrainJob at a time, and dozens of scenarios would queue behind each other.
    # Older releases do the same with queues; the figures for its own kinds are those that v0.19.2 ships.
    controller: &side-by-side
      groupKindConcurrency:
        TrainJob.trainer.kubeflow.org: 8
        JobSet.jobset.x-k8s.io: 4
        LocalQueue.kueue.x-k8s.io: 5
        ClusterQueue.kueue.x-k8s.io: 5
        Workload.kueue.x-k8s.io: 10
    managedJobsNamespaceSelector:
      matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kueue-system]}
      - {key: ktconform.example/excluded, operator: DoesNotExist}
    integrations:
      externalFrameworks: [Wrapper.v1.ktconform.example]

- name: manage-all
  settings:
  - to ignore excluded namespaces
  - to treat Wrappers as jobs
  - to manage jobs that name no queue
  - without its JobSet integration
  - without fair sharing
  frameworks_on: &serving [pod, deployment, statefulset]
  frameworks_off: [jobset.x-k8s.io/jobset]
  changes:
    <<: *common
    manageJobsWithoutQueueName: true

# The workers run it too. It comes early, while the manager's memory leaves room for them.
# A manager connects only to a worker that serves every kind that it manages. observe/timeouts.py knows the timeout.
- &multikueue
  name: multikueue
  settings:
  - without fair sharing
  local_settings:
  - as a MultiKueue manager
  frameworks_only: [batch/job, jobset.x-k8s.io/jobset, trainer.kubeflow.org/trainjob]
  changes:
    controller: *side-by-side
    multiKueue: {workerLostTimeout: 12s}

- <<: *multikueue
  name: multikueue-by-labels
  settings:
  - without fair sharing
  local_settings:
  - as a MultiKueue manager
  - to name a copy's Workload in a label
  kueue_gates: {WorkloadIdentifierAnnotations: false}

# On its own, so that the short timeout can evict nobody else's job on a slow machine.
- name: impatient
  settings:
  - to evict jobs whose Pods stay unready, and retry them once
  - without fair sharing
  changes:
    waitForPodsReady:
      timeout: 1s
      blockAdmission: false
      requeuingStrategy: {backoffLimitCount: 1, backoffBaseSeconds: 1}

- name: without-jobs
  settings:
  - without its Job integration
  - without fair sharing
  frameworks_off: [batch/job]

# Both kinds: among the queues of a cohort, and among the LocalQueues of a queue, whose use is forgotten in seconds.
- name: fair-sharing
  settings:
  - for fair sharing
  - for fair sharing in cohorts
  changes:
    controller: *side-by-side
    fairSharing:
      preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]
    admissionFairSharing: {usageHalfLifeTime: 3s, usageSamplingInterval: 1s}

# Every other gate and setting that a rule needs, together, as each configuration costs a restart.
- name: optional
  settings:
  - without fair sharing
  local_settings:
  - with its optional features
  - to wait for spare nodes
  frameworks_on: *serving
  changes:
    controller: *side-by-side
    featureGates:
      TASFailedNodeReplacementFailFast: false
      WorkloadValidateResourcesAreNonNegative: false
      RecomputeAssignmentUponPreemptionTargetsOverlap: true
      PrioritizePreemptorWorkloads: true
    resources:
      deviceClassMappings:
      - name: example.com/gpus
        deviceClassNames: [gpu.ktconform.example, large.ktconform.example, small.ktconform.example, old.ktconform.example]
      - name: example.com/gpu-memory
        deviceClassNames: [sliced.ktconform.example]
        sources:
        - counter: {name: memory, driver: sliced.ktconform.example, deviceSelector: {cel: {expression: "true"}}}
      transformations:
      - {input: example.com/half-card, strategy: Replace, outputs: {example.com/credits: 5}}
      - {input: example.com/voucher, strategy: Replace, outputs: {example.com/gpus: -2}}
      - {input: example.com/card-memory, strategy: Retain, multiplyBy: example.com/cards, outputs: {example.com/all-memory: 1}}
  only_in:
    featureGates.RecomputeAssignmentUponPreemptionTargetsOverlap: Kueue from v0.19.1
    featureGates.PrioritizePreemptorWorkloads: Kueue from v0.19.2
    featureGates.TASFailedNodeReplacementFailFast: Kueue from v0.14.0
    featureGates.WorkloadValidateResourcesAreNonNegative: Kueue from v0.19.1
    resources.deviceClassMappings[name=example.com/gpu-memory].sources: Kueue from v0.19.0
    resources.deviceClassMappings: Kueue from v0.18.0
    resources.transformations[input=example.com/card-memory].multiplyBy: Kueue from v0.16.0
    resources: Kueue from v0.10.0
