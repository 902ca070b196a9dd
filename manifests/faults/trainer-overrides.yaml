- scenario: OWN-01/missing
  fault: The CRD gives a missing manager a default.
  plant: [{crd: "TrainJob spec.runtimePatches[].manager", set: {default: example.com/unknown}}]
  <<: &accepted {step: the request is refused, seen: accepted}

- scenario: OWN-02/bare-name
  <<: &unvalidated
    <<: *accepted
    fault: Trainer does not validate TrainJobs.
    plant: [bypass: Trainer validator.trainjob.*]

- scenario: OWN-03/two-users
  fault: The requesting user replaces the manager that was sent.
  plant: [{write: anyone creates TrainJob, compute: {"spec.runtimePatches[0].manager": request.userInfo.username}}]
  step: '"first" has overrides'
  seen: ktconform.example/alice

- scenario: OWN-04/twice
  fault: A manager's second override is dropped in silence.
  plant:
  - write: anyone creates TrainJob
    if: $(spec.runtimePatches[0].manager) == $(spec.runtimePatches[1].manager)
    drop: spec.runtimePatches[1]
  <<: *accepted

- scenario: OWN-05/limit
  fault: The CRD allows seventeen overrides.
  plant: [{crd: TrainJob spec.runtimePatches, set: {maxItems: 17}}]
  <<: *accepted

- scenario: OWN-06/conflict
  <<: &unowned
    <<: *accepted
    fault: What the first client applies is not recorded as its own.
    plant: [{write: anyone updates TrainJob, drop: "metadata.managedFields[manager=alice]"}]

- scenario: OWN-07/conflict
  releases: older
  <<: *unowned

- scenario: OWN-08/stamped
  fault: Trainer's defaults are not applied to TrainJobs.
  plant: [bypass: Trainer defaulter.*]
  step: the override "example.com/alice" of "train" has time
  seen: no time

- scenario: OWN-09/edited-only
  fault: An edit gives every override the new time.
  plant: [{write: anyone updates TrainJob, compute: {"spec.runtimePatches[1].time": "$(spec.runtimePatches[0].time)"}}]
  step: the override "example.com/bob" of "train" has time
  seen: 'time "'

- scenario: OWN-10/time-only
  fault: None of Trainer's webhooks sees TrainJobs.
  plant: [bypass: Trainer *.trainjob.*]
  step: the override "example.com/alice" of "train" has time
  seen: "2021"

- scenario: OWN-11/two-users
  supplied: A new override with no manager is named after the requesting user.
  plant:
  - write: anyone creates TrainJob
    if: $(spec.runtimePatches[0].manager) == null
    compute: {"spec.runtimePatches[0].manager": request.userInfo.username}
  step: a suspended TrainJob "train" is created
  seen: Required value

- scenario: OWN-12/absent
  fault: The CRD has the draft's list.
  plant:
  - crd: TrainJob spec.podTemplateOverrides
    set: &any-list {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  <<: *accepted

- scenario: OWN-13/edit
  <<: &guarded
    <<: *accepted
    supplied: A request is refused unless every override of another manager comes through it unchanged.
    plant:
    - write: anyone updates TrainJob
      if: >-
        $old(spec.runtimePatches).exists(before,
          before.manager != request.userInfo.username && !(before in $(spec.runtimePatches)))
      refuse: true

- scenario: OWN-13/remove
  <<: *guarded

- scenario: MRG-01/named-job
  fault: An override reaches a job that it does not name.
  plant: [{write: Trainer writes JobSet, compute: {"pod[1].spec.nodeSelector": $(pod.spec.nodeSelector)}}]
  step: the JobSet of "train" has selector
  seen: pool=blue

- scenario: MRG-02/two-jobs
  fault: An override reaches only the first job that it names.
  plant: [{write: Trainer writes JobSet, drop: "pod[1].spec.nodeSelector"}]
  step: the JobSet of "train" has selector
  seen: no selector

- scenario: MRG-03/both-apply
  <<: &selector-replaced
    fault: The later selector replaces the earlier one.
    plant: [{write: Trainer writes JobSet, drop: pod.spec.nodeSelector.pool}]
    step: the JobSet of "train" has selector
  seen: selector "zone=east"

- scenario: MRG-04/twice
  fault: A job that an override repeats is dropped in silence.
  plant:
  - write: anyone creates TrainJob
    if: $(spec.runtimePatches[0].trainingRuntimeSpec.template.spec.replicatedJobs[1].name) == "node"
    drop: spec.runtimePatches[0].trainingRuntimeSpec.template.spec.replicatedJobs[1]
  <<: *accepted

- scenario: MRG-05/reverse-and-older
  fault: The earlier override wins.
  plant: [{write: Trainer writes JobSet, set: {pod.spec.nodeSelector.pool: blue}}]
  step: the JobSet of "train" has selector
  seen: pool=blue

- scenario: MRG-06/by-key
  <<: *selector-replaced
  seen: selector "zone=west"

- scenario: MRG-07/replace-runtime
  fault: The runtime's tolerations are kept beside the override's.
  plant:
  - {write: Trainer writes JobSet, set: {"pod.spec.tolerations[key=runtime]": {key: runtime, value: "yes", effect: NoSchedule}}}
  step: the JobSet of "train" has tolerations
  seen: runtime=yes

- scenario: MRG-08/variables
  fault: An override's variables replace the runtime's.
  plant: [{write: Trainer writes JobSet, drop: "pod.spec.containers[name=sidecar].env[name=A]"}]
  step: the JobSet of "train" has variables
  seen: variables "B=2, C=2"

- scenario: MRG-09/both-gates
  fault: An override's gates replace the runtime's.
  plant: [{write: Trainer writes JobSet, drop: "pod.spec.schedulingGates[name=example.com/runtime]"}]
  step: the JobSet of "train" has gates
  seen: gates "example.com/user, example.com/both"

- scenario: MRG-10/labels
  fault: An override's Pod labels replace the runtime's.
  plant: [{write: Trainer writes JobSet, drop: pod.metadata.labels.kept}]
  step: the JobSet of "train" has Pod label
  seen: clash=user, new=user

- scenario: MRG-11/labels
  fault: The TrainJob's own label is copied to the JobSet.
  plant: [{write: Trainer writes JobSet, set: {metadata.labels.own: trainjob}}]
  step: the JobSet of "train" has label
  seen: own=trainjob

- scenario: MRG-12/jobs
  fault: The jobs take the order of the override.
  plant:
  - write: Trainer writes JobSet
    compute:
      spec.replicatedJobs[0]: $(spec.replicatedJobs[name=last])
      spec.replicatedJobs[2]: $(spec.replicatedJobs[name=first])
  step: the JobSet of "train" has selector
  seen: jobs "last, node, first"

- scenario: DIA-01/from-2-0
  fault: The CRD still has the oldest list.
  plant: [{crd: TrainJob spec.podSpecOverrides, set: *any-list}]
  <<: *accepted

- scenario: VAL-03/node
  <<: *unvalidated

- scenario: VAL-04/manager-only
  fault: An override that has nothing but a manager is refused.
  plant: [{write: anyone creates TrainJob, if: "$(spec.runtimePatches[0].trainingRuntimeSpec) == null", refuse: true}]
  step: the request is accepted
  seen: refused by a planted fault

- scenario: VAL-05/changed
  <<: *unvalidated

- scenario: VAL-06/edit
  fault: Trainer's update of a JobSet leaves its jobs as they were.
  plant: [{write: Trainer updates JobSet, keep: spec.replicatedJobs}]
  step: the JobSet of "train" has selector "pool=green"
  seen: pool=blue

- scenario: VAL-07/with-suspension
  <<: *unvalidated

- scenario: VAL-12/label
  fault: Any update of a running job that has overrides is refused.
  plant: [{write: anyone updates TrainJob, if: "!$(spec.suspend) && $(spec.runtimePatches) != null", refuse: true}]
  step: the request is accepted
  seen: refused by a planted fault

- scenario: VAL-14/trainer
  <<: *unvalidated
