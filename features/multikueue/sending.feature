Feature: Sending a job to a worker
  With MultiKueue a job is queued in one cluster, the manager, and runs in another, a worker. The manager reserves quota of
  its own, offers the Workload to its workers, and sends a copy of the job to the one that admits it. Each worker here is a
  real cluster. In a step that starts "on the worker", a job's name means its copy there.

  Releases: Kueue from v0.15.0

  @MKW-01
  Rule: The manager uses a worker only through a kubeconfig that is there and points to no file
    Source: kueue#7439, kueue:pkg/controller/admissionchecks/multikueue/multikueuecluster.go

    @MKW-01/sound
    Scenario: One that holds all that it needs is used
      When a worker "east"
      Then the worker "east" has condition "Active=True"

    Scenario Outline: One that <flaw> is not
      When a worker "east" whose kubeconfig <flaw>
      Then the worker "east" keeps condition "Active=False (<reason>)"

      Examples:
        | id      | flaw         | reason             |
        | missing | is missing   | BadKubeConfig      |
        | file    | names a file | InsecureKubeConfig |

  @MKW-02
  Rule: The worker that admits a Workload is sent the job, and runs it under that Workload
    Source: kueue:pkg/controller/jobs/trainjob/trainjob_multikueue_adapter.go

    @MKW-02/trainjob
    Scenario: The worker's own Trainer runs the copy of a TrainJob
      Given a worker "east"
      And on the worker "east", a queue
      And on the worker "east", a runtime
      And a queue with admission check "MultiKueue"
      When a queued TrainJob "train" is created
      Then on the worker "east", "train" is running
      And on the worker "east", "train" has managedBy "trainer.kubeflow.org/trainjob-controller"
      And on the worker "east", "train" keeps 1 Workload
      And on the worker "east", the Workload of "train" has owner "TrainJob train" and label "kueue.x-k8s.io/multikueue-origin=multikueue"
      And the Workload of "train" has check "Ready" and worker "east"
      And the Workload of "train" is admitted

  @MKW-03
  Rule: A job that is sent to a worker does not run on the manager too
    Source: trainer#3681
    Known violation: The manager's Trainer runs the job as well
      Harm: work lost
      In: Trainer before v2.3.0
      Step: "train" gets no JobSet
      Seen: 1 JobSet
      Report: trainer#3632

    @MKW-03/trainjob
    Scenario: The manager has no JobSet and no Pod for a TrainJob that it has resumed
      Given a worker "east"
      And on the worker "east", a queue
      And on the worker "east", a runtime
      And a queue with admission check "MultiKueue"
      When a queued TrainJob "train" is created
      Then on the worker "east", "train" is running
      And "train" is unsuspended
      And "train" gets no JobSet
      And "train" gets no Pod

  @MKW-04
  Rule: The Workload is offered only with quota on the manager, and the job is sent only with quota on the worker
    Source: kueue:pkg/controller/admissionchecks/multikueue/workload.go

    @MKW-04/one-quota-then-the-other
    Scenario: Each quota lets the job go one step further
      Given a worker "east"
      And on the worker "east", a queue with quota "cpu=0"
      And a queue with quota "cpu=0" and admission check "MultiKueue"
      When a queued Job "train" is created
      Then "train" is waiting
      And on the worker "east", "train" gets no Workload
      When the queue is given quota "cpu=1"
      Then the Workload of "train" has nominated workers "east"
      And on the worker "east", the Workload of "train" is pending
      And on the worker "east", "train" has never been present
      And the Workload of "train" is reserved
      When on the worker "east", the queue is given quota "cpu=1"
      Then on the worker "east", "train" is running
      And the Workload of "train" is admitted

  @MKW-05
  Rule: The copy keeps the user's overrides, and is placed by the worker's flavor alone
    Source: kueue#10127, kueue:pkg/controller/jobs/trainjob/trainjob_multikueue_adapter.go
    Releases: Kueue from v0.17.0

    @MKW-05/selectors
    Scenario: The Pods select the user's label and the worker's, and not the manager's
      Given a worker "east"
      And on the worker "east", a flavor with node labels "pool=blue"
      And on the worker "east", a queue
      And on the worker "east", a runtime
      And a flavor with node labels "site=manager"
      And a queue with admission check "MultiKueue"
      When a queued TrainJob "train" is created with selector "team=vision"
      Then on the worker "east", the Pods of "train" have selector "team=vision, pool=blue"
      And on the worker "east", "train" has managers "example.com/user, kueue.x-k8s.io/manager"

  @MKW-06
  Rule: The job on the manager follows its copy to the end, and nothing is left on the worker
    Source: kueue:pkg/controller/admissionchecks/multikueue/workload.go

    Scenario Outline: A <kind> whose Pod <ends>
      Given a worker "east"
      And on the worker "east", a queue
      And on the worker "east", a runtime
      And a queue with admission check "MultiKueue"
      When a queued <kind> "train" is created
      Then "train" has had <progress>
      When on the worker "east", each Pod of "train" <ends>
      Then "train" is <state>
      And the Workload of "train" is finished
      And on the worker "east", "train" is gone
      And on the worker "east", the Workload of "train" is gone
      And on the worker "east", the Pods of "train" are gone

      Examples:
        | id        | kind     | progress              | ends     | state    |
        | succeeded | TrainJob | job status "active=1" | succeeds | complete |
        | failed    | Job      | active Pods 1         | fails    | failed   |

  @MKW-07
  Rule: Once one worker has the job, the others keep nothing of it
    Source: kueue:keps/693-multikueue/README.md

    @MKW-07/second-has-room-too
    Scenario: The offer is withdrawn from the second worker, which does not run the job when it has room
      Given a worker "east"
      And a worker "west"
      And on the worker "east", a queue with quota "cpu=0"
      And on the worker "west", a queue with quota "cpu=0"
      And a queue with admission check "MultiKueue"
      And a queued Job "train"
      And on the worker "west", the Workload of "train" is pending
      When on the worker "east", the queue is given quota "cpu=1"
      Then on the worker "west", the Workload of "train" is gone
      And on the worker "east", "train" is running
      When on the worker "west", the queue is given quota "cpu=1"
      Then on the worker "west", "train" has never been present
      And the Workload of "train" has worker "east"

  @MKW-14
  Rule: A TrainJob waits for its runtime to exist on the worker that admitted it
    The manager tries again at ever longer intervals, and at once if the Workload changes.

    Source: kueue:pkg/controller/jobs/trainjob/trainjob_multikueue_adapter.go

    @MKW-14/runtime-comes-later
    Scenario: It holds the worker's quota meanwhile, and starts once the runtime is made
      Given a worker "east"
      And on the worker "east", a queue
      And a queue with admission check "MultiKueue"
      When a queued TrainJob "train" is created
      Then on the worker "east", the Workload of "train" is admitted
      And the Workload of "train" keeps check "Pending"
      When on the worker "east", a runtime is created
      And on the worker "east", a queued TrainJob "probe" is tried
      And the Workload of "train" gains label "nudge=1"
      Then on the worker "east", "train" is running
      And the Workload of "train" is admitted

  @MKW-15
  Rule: A TrainJob does not start where the runtime of that name asks for more than was admitted
    The manager may send it to the same worker again and again, so the scenario ends by deleting it.

    Source: kueue#13047

    @MKW-15/larger-runtime
    Scenario: The worker finds the copy at odds with its Workload, and starts no Pod
      Given a worker "east"
      And on the worker "east", a queue
      And on the worker "east", a runtime with requests "cpu=2"
      And a queue with admission check "MultiKueue"
      When a queued TrainJob "train" is created
      Then on the worker "east", the Workload of "train" has had condition "Finished=True (OutOfSync)"
      When someone deletes "train"
      Then on the worker "east", "train" gets no Pod

  @MKW-16
  Rule: A job that the worker has of its own is not mistaken for the copy of one with its name
    Source: kueue#11877
    Known violation: The manager takes the worker's job for the copy, so its own never runs
      Harm: job stuck
      In: Kueue before v0.17.6, v0.18.2
      Step: the Workload of "train" has never been admitted
      Seen: admitted
      Report: kueue#11877

    @MKW-16/same-name
    Scenario: It runs on while the manager's job waits, and after that is deleted
      Given a worker "east"
      And on the worker "east", a queue
      And on the worker "east", a queued Job "own" with name "train"
      And on the worker "east", "own" is running
      And a queue with admission check "MultiKueue"
      When a queued Job "train" is created
      And on the worker "east", the Workload of "train" is admitted
      Then the Workload of "train" has never been admitted
      When someone deletes "train"
      Then on the worker "east", the Workload of "train" is gone
      And on the worker "east", "own" stays running
      And on the worker "east", the Pods of "own" are the original

  @MKW-17
  Rule: On a worker of an older release a job is charged once and keeps its overrides, if it is sent at all
    Source: kueue:pkg/controller/jobs/trainjob/trainjob_multikueue_adapter.go
    Expectation: ours
    Known violation: The worker does not see which Workload is the copy's, and admits a second one
      Harm: wrong share
      In: Kueue from v0.18.0
      Scenarios: charge
      Step: on the worker "old", "train" has never had 2 Workloads
      Seen: 2 Workloads
      Report: none known
    Known violation: The worker's Trainer has no field for the overrides, and drops them
      Harm: wrong placement
      In: Trainer from v2.2.0
      Scenarios: overrides
      Step: on the worker "old", "train" has never had no overrides
      Seen: no overrides
      Report: none known

    Background:
      Given a worker "old" with Kueue v0.15.0 and Trainer v2.1.0
      And on the worker "old", a queue
      And on the worker "old", a runtime
      And a queue with admission check "MultiKueue"

    @MKW-17/charge
    Scenario: A Job has one Workload there
      When a queued Job "train" is created
      Then on the worker "old", the Workload of "train" has been admitted
      And on the worker "old", "train" has never had 2 Workloads

    @MKW-17/overrides
    Scenario: A TrainJob's selector arrives
      When a queued TrainJob "train" is created with selector "team=vision"
      Then on the worker "old", the Workload of "train" has been admitted
      And on the worker "old", "train" has never had no overrides

  @MKW-18
  Rule: The worker places a job in the topology that it asks for, though the manager has no nodes
    Source: kueue#5361
    Releases: Kueue from v0.15.1

    @MKW-18/rack
    Scenario: Two Pods take the only rack of the worker that holds two
      Given a worker "east"
      And on the worker "east", a topology "dc" with levels "rack, kubernetes.io/hostname"
      And on the worker "east", a flavor with topology "dc"
      And on the worker "east", a queue
      And on the worker "east", the node "a1" in rack "a"
      And on the worker "east", the nodes "b1, b2" in rack "b"
      And on the worker "east", a runtime
      And a topology "dc" with levels "rack, kubernetes.io/hostname"
      And a flavor with topology "dc"
      And a queue with admission check "MultiKueue"
      When a queued TrainJob "train" is created with nodes 2 and required level "rack"
      Then on the worker "east", "train" has Pods on nodes "b1=1, b2=1"
      And the Workload of "train" has delayed topology "Ready"
      And the Workload of "train" is admitted

  @MKW-19
  Rule: A job is sent even if the name of its Workload is too long for a label
    With the feature gate WorkloadIdentifierAnnotations off, a label on the copy names its Workload. A label holds 63 characters.

    Source: kueue#13650
    Releases: Kueue from v0.18.0
    Known violation: The worker refuses the copy, and holds quota for it for ever
      Harm: job stuck
      In: Kueue before v0.19.1
      Step: on the worker "east", "train" is running
      Seen: there is none
      Report: kueue#13650

    @MKW-19/long-name
    Scenario: A Job with a name of 60 characters runs on the worker, under one Workload
      Given Kueue is configured to name a copy's Workload in a label
      And a worker "east"
      And on the worker "east", a queue
      And a queue with admission check "MultiKueue"
      When a queued Job "train" is created with name length 60
      Then on the worker "east", "train" is running
      And on the worker "east", "train" has 1 Workload
      And the Workload of "train" is admitted

  @MKW-20
  Rule: An elastic job grows on its worker without losing the Pods that it has
    Source: kueue#13575
    Releases: Kueue from v0.18.0
    Known violation: The replaced slice is marked as out of step, so the manager deletes the running copy
      Harm: work lost
      In: Kueue before v0.19.1
      Step: on the worker "east", the Pods of "train" have never been replaced
      Seen: a new one
      Report: kueue#13575
      Racy: Kueue's scheduler and its Job reconciler each mark the slice, and only the reconciler's mark is wrong

    @MKW-20/grown
    Scenario: It grows three times, and its first Pod stays
      Given a worker "east"
      And on the worker "east", a queue
      And a queue with admission check "MultiKueue"
      And a queued Job "train" with elastic "true", parallelism 1 and completions 9
      And "train" has active Pods 1
      When "train" is given parallelism 2
      Then on the worker "east", "train" has 2 Pods
      And on the worker "east", the Pods of "train" have never been replaced
      And on the worker "east", "train" has 2 running Pods
      And "train" has active Pods 2
      When "train" is given parallelism 3
      Then on the worker "east", "train" has 3 Pods
      And on the worker "east", the Pods of "train" have never been replaced
      And on the worker "east", "train" has 3 running Pods
      And "train" has active Pods 3
      When "train" is given parallelism 4
      Then on the worker "east", "train" has 4 Pods
      And on the worker "east", the Pods of "train" have never been replaced
      And on the worker "east", "train" has 4 running Pods
      And "train" has active Pods 4
