Feature: What a TrainJob is charged
  Kueue works out a TrainJob's Pods with its own copy of Trainer's library, which is older than the Trainer beside it.
  Where the two disagree, quota is a fiction: too much charged starves other teams, and too little overfills the nodes.

  Releases: Kueue from v0.14.0

  @ADM-05
  Rule: The trainer's pod set counts every node
    Source: kueue#8135, kueue#8101
    Known violation: The trainer's pod set counts one node, however many there are (B9)
      Harm: Pods without quota
      In: Kueue before v0.14.6, v0.15.1
      Step: the Workload of "train" has count 3
      Seen: count 1
      Report: kueue#8101

    @ADM-05/three-nodes
    Scenario: Three nodes on a runtime of one are counted as three
      When a queued TrainJob "train" is created with nodes 3
      Then the Workload of "train" has count 3

  @ADM-06
  Rule: The pod sets have the TrainJob's settings, and not the runtime's
    Source: kueue#6997
    Known violation: Kueue replaces the runtime's requests where Trainer merges them, and charges too little (O5)
      Harm: Pods without quota
      In: Kueue with Trainer from v2.3.0
      Scenarios: merged
      Step: the Workload of "train" has requests
      Seen: requests "cpu=2"
      Report: none known
    Known violation: Requests in an override are not charged (O16)
      Harm: Pods without quota
      In: Kueue
      Scenarios: override
      Step: the Workload of "train" has requests
      Seen: requests "cpu=1"
      Report: none known
    Known violation: An MPI job's requests are charged to its launcher, and not to its nodes (O17)
      Harm: Pods without quota
      In: Kueue
      Scenarios: mpi
      Step: the Workload of "train" has requests
      Seen: requests "cpu=1" for job "node" and requests "cpu=4" for job "launcher"
      Report: none known

    @ADM-06/settings
    Scenario: The pod set has the job's requests, image and command
      When a queued TrainJob "train" is created with requests "cpu=4", image "example.com/mine:1" and command "train"
      Then the Workload of "train" has requests "cpu=4", image "example.com/mine:1" and command "train"

    @ADM-06/merged
    Scenario: It keeps the runtime's memory, as the Pods will
      Releases: Trainer from v2.3.0

      Given a runtime with requests "cpu=1, memory=8Gi"
      When a queued TrainJob "train" is created with requests "cpu=2"
      Then the JobSet of "train" has requests "cpu=2, memory=8Gi"
      And the Workload of "train" has requests "cpu=2, memory=8Gi"

    @ADM-06/override
    Scenario: It has the requests of an override, as the Pods will
      Releases: Trainer from v2.4.0

      When a queued TrainJob "train" is created with requests "cpu=4" for container "node"
      Then the JobSet of "train" has requests "cpu=4"
      And the Workload of "train" has requests "cpu=4"

    @ADM-06/mpi
    Scenario: With MPI, the nodes are charged for the resources per node, as their Pods will ask
      Releases: Trainer from v2.4.0

      Given a runtime with framework "MPI with a launcher that only launches"
      When a queued TrainJob "train" is created with nodes 3 and requests "cpu=4"
      Then the JobSet of "train" has requests "cpu=4" for job "node" and requests "cpu=1" for job "launcher"
      And the Workload of "train" has requests "cpu=4" for job "node" and requests "cpu=1" for job "launcher"

  @ADM-28
  Rule: Each pod set is charged its count times its requests
    Source: kueue#8135
    Known violation: Only one node is charged (B9)
      Harm: Pods without quota
      In: Kueue before v0.14.6, v0.15.1
      Step: the Workload of "train" has charge
      Seen: charge "cpu=2"
      Invariant: INV-07
      Seen: its Workload reserves 3
      Report: kueue#8101

    @ADM-28/sum
    Scenario: Three nodes of two CPUs and a helper of one are charged seven
      Given a queue
      And a runtime with jobs "node, helper"
      When a queued TrainJob "train" is created with nodes 3 and requests "cpu=2"
      Then "train" has 4 running Pods
      And the Workload of "train" has charge "cpu=6" for job "node" and charge "cpu=1" for job "helper"
      And the queue has usage "cpu=7"

  @ADM-29
  Rule: A job of the runtime that has succeeded gives its quota back early
    Source: kueue:pkg/controller/jobs/trainjob/trainjob_controller.go
    Releases: Kueue from v0.14.5

    @ADM-29/helper-done
    Scenario: The queue's usage falls while the trainer runs on
      Given a queue
      And a runtime with jobs "helper, node"
      And a queued TrainJob "train"
      And the queue has usage "cpu=2"
      When each "helper" Pod of "train" succeeds
      Then the Workload of "train" has reclaimable Pods 1 for job "helper"
      And the queue has usage "cpu=1"
      And "train" is running

  @ADM-32
  Rule: A trainer job of several replicas is charged for its nodes in all
    Source: trainer#4250, kueue:pkg/controller/jobs/trainjob/trainjob_controller.go
    Releases: Trainer from v2.4.0

    @ADM-32/two-replicas
    Scenario: Four nodes on two replicas are four Pods, charged as four
      Given a queue
      And a runtime with replicas 2 and nodes 2
      When a queued TrainJob "train" is created with nodes 4
      Then "train" has 4 running Pods
      And the Workload of "train" has count 4 and charge "cpu=4"

  @ADM-39
  Rule: A TrainJob that restarts pays again for the Jobs that had succeeded, and can still be evicted
    Source: kueue#14609
    Releases: Kueue from v0.14.5
    Known violation: The quota of the Job that succeeded is not taken back
      Harm: Pods without quota
      In: Kueue
      Scenarios: charged
      Step: the queue has usage "cpu=2"
      Seen: cpu=1
      Report: kueue#14609
      Explored: INV-19 "more than it is charged" after half-done or half-done-jobset or pod-succeeds then pod-fails or delete-pods or delete-jobs or delete-jobset of JobSet, TrainJob
    Known violation: Kueue no longer stops the job, or stops it and never ends the eviction
      Harm: Pods without quota
      In: Kueue
      Scenarios: drained
      Step: "train" is suspended
      Seen: unsuspended with 2 running Pods
      Invariant: INV-20
      Seen: still holds its quota
      Report: kueue#14609
      Explored: INV-20 "still holds its quota" after half-done or half-done-jobset or pod-succeeds then pod-fails or delete-pods or delete-jobs or delete-jobset of JobSet, TrainJob

    Background:
      Given a queue with quota "cpu=2"
      And a runtime with jobs "first, node" and restarts 1
      And a queued TrainJob "train"
      And "train" has 2 running Pods
      And each "first" Pod of "train" succeeds
      And the Workload of "train" has reclaimable Pods 1 for job "first"
      And the queue has usage "cpu=1"
      When each "node" Pod of "train" fails
      And "train" has 2 running Pods

    @ADM-39/charged
    Scenario: Both Pods count against the queue after the restart
      Then the queue has usage "cpu=2"

    @ADM-39/drained
    Scenario: Draining the queue stops it after the restart
      When the queue is given stop policy "HoldAndDrain"
      Then "train" is suspended

  @ADM-41
  Rule: A running TrainJob that is given its first trainer settings runs no Pod without quota
    Trainer should refuse them, as VAL-11 has it. Where it does not, the job no longer matches its Workload.

    Source: kueue:pkg/controller/jobs/trainjob/trainjob_controller.go
    Expectation: ours
    Releases: Kueue from v0.15.0
    Known violation: Kueue drops the Workload, JobSet refuses the suspension along with the new settings, and the Pods run on
      Harm: Pods without quota
      In: Kueue
      Step: the request is refused, or else
      Seen: accepted, with
      Report: none known
      Explored: INV-19 "no quota is held" after more-nodes or larger-requests or new-image of TrainJob

    @ADM-41/nodes
    Scenario: It ran at its runtime's size, and asks for two nodes
      Given a queue
      And a queued TrainJob "train"
      And "train" is running
      And "train" has job status "active=1"
      When "train" is given nodes 2
      Then the request is refused, or else the queue has usage "cpu=2"
