- scenario: MBY-01/default
  fault: The CRD gives managedBy no default.
  plant: [{crd: TrainJob spec.managedBy, drop: default}]
  step: '"train" as created has managedBy'
  seen: no managedBy

- scenario: MBY-02/third-party
  fault: The CRD allows any controller.
  plant: [{crd: TrainJob spec.managedBy, drop rule: ManagedBy must be}]
  <<: &accepted {step: the request is refused, seen: accepted}

- scenario: MBY-03/to-multikueue
  fault: The CRD lets managedBy change.
  plant: [{crd: TrainJob spec.managedBy, drop rule: immutable}]
  <<: *accepted

- scenario: MBY-05/empty
  fault: An empty managedBy means Trainer.
  plant:
  - {write: anyone creates TrainJob, if: $(spec.managedBy) == "", set: {spec.managedBy: trainer.kubeflow.org/trainjob-controller}}
  <<: *accepted

- scenario: MBY-06/kubeflow
  fault: A draft's name means Trainer.
  plant:
  - write: anyone creates TrainJob
    if: $(spec.managedBy) == "kubeflow.org/trainjob-controller"
    set: {spec.managedBy: trainer.kubeflow.org/trainjob-controller}
  <<: *accepted

- scenario: REF-01/no-reference
  fault: Neither the CRD nor a webhook requires the reference.
  plant: [{crd: TrainJob spec, drop: required}, bypass: Trainer *.trainjob.*, bypass: Kueue *trainjob.kb.io]
  <<: *accepted

- scenario: REF-02/defaults
  fault: The default kind is the namespaced one, and no webhook looks for the runtime.
  plant:
  - {write: anyone creates TrainJob, set: {spec.runtimeRef.kind: TrainingRuntime}}
  - bypass: Trainer validator.trainjob.*
  - bypass: Kueue vtrainjob.kb.io
  step: '"train" has runtime kind'
  seen: runtime kind "TrainingRuntime"

- scenario: REF-03/name
  fault: The CRD lets the reference change, and Trainer does not validate TrainJobs.
  plant: [{crd: TrainJob spec.runtimeRef, drop rule: immutable}, bypass: Trainer validator.trainjob.*]
  <<: *accepted

- scenario: REF-04/cluster
  <<: &unchecked
    <<: *accepted
    fault: No webhook looks for the runtime.
    plant: [bypass: Trainer validator.trainjob.*, bypass: Kueue vtrainjob.kb.io]

- scenario: REF-05/other-namespace
  <<: *unchecked

- scenario: REF-06/namespaced
  fault: The JobSet gets the cluster runtime's image, whichever kind was asked for.
  plant: [{write: Trainer writes JobSet, set: {"pod.spec.containers[0].image": "example.com/cluster:1"}}]
  step: the JobSet of "train" has image
  seen: example.com/cluster:1

- scenario: REF-07/kind
  <<: *unchecked

- scenario: REF-08/version
  fault: The CRD has the draft's field.
  plant: [{crd: TrainJob spec.runtimeRef.version, set: {type: string}}]
  <<: *accepted

- scenario: REF-09/held
  releases: older
  fault: Trainer cannot release a deleted runtime.
  plant: [{write: Trainer updates ClusterTrainingRuntime, if: $(metadata.deletionTimestamp) != null, refuse: true}]
  step: the runtime is gone
  seen: being deleted

- scenario: REF-10/snapshot
  fault: The old job's JobSet gets the edited image.
  plant: [{write: Trainer writes JobSet, set: {"pod.spec.containers[0].image": "example.com/train:2"}}]
  step: the JobSet of "train" has image
  seen: example.com/train:2

- scenario: REF-11/no-container
  fault: Trainer does not validate cluster runtimes.
  plant: [bypass: Trainer validator.clustertrainingruntime.*]
  <<: *accepted

- scenario: REF-12/cluster
  fault: Trainer does not validate TrainJobs.
  plant: [bypass: Trainer validator.trainjob.*]
  step: the request is accepted with a warning
  seen: accepted

- scenario: REF-13/limit
  fault: The CRD allows longer names.
  plant: [{crd: ClusterTrainingRuntime spec.template, drop rule: no more than 20 characters}]
  <<: *accepted
