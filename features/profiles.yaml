# A profile is the folder of its name. One with `needs` is left out of the default run, and asked for with --profile.
kueue:
  title: Kueue
  covers: Queueing, changing and evicting Jobs, Pods and their parents, and what is always true of them
  files: [invariants.feature, invariants-at-rest.feature]
trainer:
  title: Trainer
  covers: A TrainJob's overrides, its JobSet and its life, without Kueue
together:
  title: Kueue with Trainer
  covers: Admitting, placing and charging a TrainJob
topology:
  title: Topology
  covers: Placing Pods by block, rack and node
preemption:
  title: Preemption
  covers: Preemption, cohorts, borrowing and fair sharing
provisioning:
  title: Provisioning
  covers: Admission that waits for an autoscaler to provide capacity
restarts:
  title: Restarts
  covers: Jobs and quota while a controller is down, and after it is back
multikueue:
  title: MultiKueue
  covers: Jobs that are queued in one cluster and run in another
  needs: worker clusters
kinds:
  title: Other kinds
  covers: LeaderWorkerSet and AppWrapper, under their released controllers
  needs: further builds
