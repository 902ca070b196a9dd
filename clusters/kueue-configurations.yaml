# The configurations that Kueue is run with, as changes to the one that its release ships.
# A scenario that says "Given Kueue is configured <setting>" runs under the first one that lists the setting.
# Changes are spelt for the newest release; the dialects package respells them for older ones.

- name: main
  settings:
  - to ignore excluded namespaces
  - to treat Wrappers as jobs
  - without fair sharing
  frameworks_on: &serving [pod, deployment, statefulset]
  changes: &common
    # As shipped, Kueue reconciles one TrainJob at a time, and dozens of scenarios would queue behind each other.
    controller: &side-by-side
      groupKindConcurrency: {TrainJob.trainer.kubeflow.org: 8, JobSet.jobset.x-k8s.io: 4}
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
  frameworks_on: *serving
  frameworks_off: [jobset.x-k8s.io/jobset]
  changes:
    <<: *common
    manageJobsWithoutQueueName: true

# On its own, so that the short timeout can evict nobody else's job on a slow machine.
- name: impatient
  settings:
  - to evict jobs whose Pods stay unready, and retry them once
  changes:
    waitForPodsReady:
      timeout: 1s
      blockAdmission: false
      requeuingStrategy: {backoffLimitCount: 1, backoffBaseSeconds: 1}

- name: without-jobs
  settings:
  - without its Job integration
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
    admissionFairSharing: {usageHalfLifeTime: 20s, usageSamplingInterval: 1s}
