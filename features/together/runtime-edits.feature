Feature: A queued TrainJob whose runtime is edited
  Trainer runs a job from a snapshot of its runtime, and Kueue reads the live one. ADM-36 has the edit by itself.

  Releases: Kueue from v0.15.0 with Trainer from v2.3.0

  @ADM-42
  Rule: A TrainJob that queues again after an edit of its runtime is free of its last placement
    Source: kueue:pkg/controller/jobs/trainjob/trainjob_controller.go, kueue:pkg/controller/jobframework/reconciler.go
    Expectation: ours
    Known violation: Kueue drops the Workload before it has taken back the flavor's selector, which the next Workload then asks for
      Harm: job stuck
      In: Kueue
      Step: "train" is running
      Seen: doesn't match node affinity
      Report: none known
      Explored: runs "match node affinity" after relabel-flavor and runtime-nodes or runtime-requests or runtime-image of TrainJob

    @ADM-42/moved-flavor
    Scenario: Its flavor has moved to other nodes by the time that its queue is drained and opened
      Given a flavor with node labels "pool=blue"
      And a queue
      And a runtime
      And a queued TrainJob "train"
      And "train" is running
      When the flavor is given node labels "pool=green"
      And the runtime is given nodes 2
      And the controllers come to rest
      And the queue is given stop policy "HoldAndDrain"
      Then "train" stays waiting
      When the queue is given stop policy "None"
      Then "train" is running

  @ADM-43
  Rule: A TrainJob that has lost its snapshot can still be started and stopped
    Source: trainer:pkg/runtime/core/trainingruntime.go
    Expectation: ours
    Known violation: Trainer takes a new snapshot of the edited runtime, and JobSet refuses the suspension along with the edit
      Harm: Pods without quota
      In: Trainer
      Scenarios: running
      Step: "train" has 0 running Pods
      Seen: 1 running Pod
      Report: none known
      Explored: INV-19 "no quota is held" after delete-snapshot and runtime-image or runtime-requests or runtime-nodes of TrainJob
    Known violation: Trainer takes a new snapshot of the edited runtime, and JobSet refuses to resume with the edit
      Harm: job stuck
      In: Trainer
      Scenarios: waiting
      Step: "train" is running
      Seen: field is immutable
      Seen: its JobSet is suspended; its Workload is admitted
      Report: none known
      Explored: runs "its JobSet is suspended" after delete-snapshot and runtime-image or runtime-requests or runtime-nodes of TrainJob

    Background:
      Given a runtime

    @ADM-43/running
    Scenario: It runs, and its queue is drained
      Given a queue
      And a queued TrainJob "train"
      And "train" is running
      When the runtime is given image "example.com/train:2"
      And the controllers come to rest
      And someone deletes the snapshot of "train"
      And the controllers come to rest
      And the queue is given stop policy "HoldAndDrain"
      Then "train" has 0 running Pods

    @ADM-43/waiting
    Scenario: It waits, and gets its quota
      Given a queue with quota "cpu=0"
      And a queued TrainJob "train"
      And "train" stays waiting
      When the runtime is given image "example.com/train:2"
      And the controllers come to rest
      And someone deletes the snapshot of "train"
      And the controllers come to rest
      And the queue is given quota "cpu=1"
      Then "train" is running
