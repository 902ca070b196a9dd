Feature: Queueing and admitting a TrainJob
  A TrainJob waits in a queue like any other job: suspended until it is admitted, stopped when it is evicted, and forgotten
  when it ends. Every one of those changes passes through four controllers on its way to the Pods, and back.

  Releases: Kueue from v0.14.0

  @ADM-01
  Rule: A queued TrainJob is stored suspended, whatever it asked for
    Source: kueue#6597

    @ADM-01/suspended
    Scenario: One that asks to run at once is suspended
      When a queued TrainJob "train" is tried with suspend "false"
      Then "train" is suspended

  @ADM-02
  Rule: A TrainJob that names no queue is left alone
    Source: kueue#6597

    @ADM-02/unqueued
    Scenario: It runs with no Workload, beside a full queue
      Given a queue with quota "cpu=0"
      When a TrainJob "train" is created
      Then "train" as created is unsuspended
      And "train" is running
      And "train" gets no Workload

  @ADM-03
  Rule: A queued TrainJob gets one Workload, which it controls
    Source: kueue#6597

    @ADM-03/workload
    Scenario: The Workload names the job and its queue
      Given a queue with quota "cpu=0"
      When a queued TrainJob "train" is created
      Then the Workload of "train" has name "trainjob-train-*", queue "main" and owner "TrainJob train"
      And the Workload of "train" has label "kueue.x-k8s.io/job-uid=(uid of train)" and finalizer "kueue.x-k8s.io/resource-in-use"
      And "train" has event "CreatedWorkload"
      And "train" keeps 1 Workload

  @ADM-04
  Rule: The Workload has one pod set for each job of the runtime
    Source: kueue#6997

    @ADM-04/pod-sets
    Scenario: Three jobs are three pod sets of the same names
      Given a runtime with jobs "first, node, last"
      When a queued TrainJob "train" is created
      Then the Workload of "train" has jobs "first, node, last" in that order

  @ADM-07
  Rule: The runtime's and the user's placement decide which flavor fits
    Source: kueue#6997, kueue:pkg/scheduler/flavorassigner/flavorassigner.go

    Background:
      Given a flavor "open" with node labels "pool=open"
      And a flavor "runtime-only" with node labels "pool=spot" and taints "runtime=yes:NoSchedule"
      And a flavor "user-only" with node labels "pool=spot" and taints "user=yes:NoSchedule"
      And a queue
      And a runtime with selector "pool=spot" and tolerations "runtime=yes:NoSchedule"

    @ADM-07/runtime
    Scenario: The runtime's selector and toleration pick the second flavor
      When a queued TrainJob "train" is created
      Then the Workload of "train" has flavors "runtime-only"

    @ADM-07/user
    Scenario: The user's selector adds to the runtime's, and the user's tolerations replace them
      When a queued TrainJob "train" is created with selector "zone=east" and tolerations "user=yes:NoSchedule"
      Then the Workload of "train" has selector "pool=spot, zone=east" and tolerations "user=yes:NoSchedule"
      And the Workload of "train" has flavors "user-only"

  @ADM-08
  Rule: A TrainJob that does not fit waits without Pods
    Source: kueue#6597

    @ADM-08/too-big
    Scenario: It is suspended down to its Jobs, and the queue counts it
      Given a queue with quota "cpu=1"
      When a queued TrainJob "train" is created with requests "cpu=2"
      Then "train" is waiting because of "insufficient quota"
      And the queue has waiting Workloads 1
      And "train" gets no Pod

  @ADM-09
  Rule: A TrainJob whose queue does not exist waits for it
    Source: kueue:pkg/controller/core/workload_controller.go

    @ADM-09/late-queue
    Scenario: It starts once the queue is made
      Given a queued TrainJob "train"
      And "train" is waiting because of "doesn't exist"
      When a queue is created
      Then "train" is running

  @ADM-10
  Rule: Admission starts a TrainJob, and a reservation alone does not
    Source: kueue#6597

    @ADM-10/after-check
    Scenario: It holds quota and stays suspended until its check passes
      Given a queue with admission check "manual"
      And a queued TrainJob "train"
      And the Workload of "train" is reserved
      And "train" has never been unsuspended
      When the check of "train" turns Ready
      Then "train" is running
      And "train" has event "Started"

  @ADM-18
  Rule: Started Pods say what they were admitted as
    Source: kueue#7249, kueue#9348
    Releases: Kueue from v0.14.5

    Background:
      Given a queue
      When a queued TrainJob "train" is created

    @ADM-18/workload
    Scenario: They name their pod set and their Workload
      Then the Pods of "train" have label "kueue.x-k8s.io/podset=node" and annotation "kueue.x-k8s.io/workload=trainjob-train-*"

    @ADM-18/queues
    Scenario: They name both of their queues
      Releases: Kueue from v0.17.0

      Then the Pods of "train" have label "kueue.x-k8s.io/local-queue-name=main, kueue.x-k8s.io/cluster-queue-name=main"

  @ADM-19
  Rule: What an admission check adds to the pod sets is written with the flavor's placement
    Source: kueue#1180
    Releases: Kueue from v0.14.5

    @ADM-19/updates
    Scenario: The check's selector, label and annotation reach the Pods
      Given a flavor with node labels "pool=blue"
      And a queue with admission check "manual"
      And a queued TrainJob "train"
      And the Workload of "train" is reserved
      When the check of "train" turns Ready with selector "block=7", label "added=yes" and annotation "added=yes"
      Then Kueue's override of "train" has selector "pool=blue, block=7", Pod label "added=yes" and Pod annotation "added=yes"
      And the Pods of "train" have selector "pool=blue, block=7" and label "added=yes"

  @ADM-20
  Rule: An evicted TrainJob gives up its quota only once it has stopped
    Deactivation is the exception: that quota can be reserved again before the Jobs have stopped.

    Source: kueue#6597
    Releases: Kueue from v0.14.5

    @ADM-20/order
    Scenario: It is suspended, goes idle, loses its placement, and only then its quota
      Given a flavor with node labels "pool=blue"
      And a queue
      And a queued TrainJob "train"
      And "train" keeps job status "active=1"
      And the queue has usage "cpu=1"
      When the queue is given stop policy "HoldAndDrain"
      Then these come about in order:
        | "train" is suspended                     |
        | "train" has job status "active=0"        |
        | Kueue's override of "train" has no jobs  |
        | the Workload of "train" is without quota |
        | the queue has usage "cpu=0"              |

    @ADM-20/real-container @needs-containers
    Scenario: A real container is really stopped
      Given Pods run "sleep 3600" in real containers
      And a queue
      And a queued TrainJob "train"
      And the Pods of "train" have field "status.phase: Running"
      When the queue is given stop policy "HoldAndDrain"
      Then the Pods of "train" are gone
      And "train" is waiting
      And the queue has usage "cpu=0"

  @ADM-26
  Rule: Resuming a waiting TrainJob by hand is undone
    Source: kueue:pkg/controller/jobframework/reconciler.go

    @ADM-26/undone
    Scenario: It is suspended again
      Given a queue with quota "cpu=0"
      And a queued TrainJob "train"
      And "train" is waiting
      When someone resumes "train"
      Then "train" is waiting
      And the Workload of "train" has never been admitted

  @ADM-27
  Rule: The queue's name is not copied to the JobSet
    Until Kueue 0.17.2 it was, by design (catalogue row B22).

    Source: kueue#10829
    Releases: Kueue from v0.17.2

    @ADM-27/not-copied
    Scenario: The JobSet names no queue
      When a queued TrainJob "train" is created
      Then the JobSet of "train" has no queue

  @ADM-30
  Rule: A TrainJob that ends finishes its Workload and frees its quota
    Source: kueue:pkg/controller/jobs/trainjob/trainjob_controller.go

    Scenario Outline: The next job starts when the first one's Pod <ends>
      Given a queue with quota "cpu=1"
      And a queued TrainJob "train"
      And "train" is running
      And a queued Job "next"
      And "next" is waiting
      When each Pod of "train" <ends>
      Then the Workload of "train" has condition "Finished=True (<reason>)" and no finalizer
      And "train" has event "FinishedWorkload"
      And "next" is running

      Examples:
        | id        | ends     | reason    |
        | succeeded | succeeds | Succeeded |
        | failed    | fails    | Failed    |

    @ADM-30/real-container @needs-containers
    Scenario: A real container runs to its end, and the quota is free again
      Given Pods run "sleep 1" in real containers
      And a queue
      When a queued TrainJob "train" is created
      Then the Pods of "train" have had field "status.containerStatuses[0].state.terminated.exitCode: 0"
      And "train" is complete
      And the Workload of "train" is finished
      And the queue has usage "cpu=0"

  @ADM-31
  Rule: Deleting a TrainJob removes its Workload and frees its quota
    Source: kueue:pkg/controller/jobframework/reconciler.go

    @ADM-31/deleted
    Scenario: The Workload and the Pods go, and the queue is empty
      Given a queue
      And a queued TrainJob "train"
      And "train" is running
      And the queue has usage "cpu=1"
      When someone deletes "train"
      Then the Workload of "train" is gone
      And the Pods of "train" are gone
      And the queue has usage "cpu=0"

  @ADM-36
  Rule: Editing a runtime neither stops a running TrainJob nor changes its charge
    Trainer runs a job from a snapshot of its runtime. Kueue reads the live one.

    Source: trainer#3580
    Expectation: ours
    Releases: Trainer from v2.3.0
    Known violation: A runtime edit stops a running job, which comes back charged for requests that it does not make (O6)
      Harm: work lost
      In: Kueue
      Step: the Workload of "train" stays unchanged
      Seen: it is gone
      Seen: it has changed
      Invariant: INV-07
      Seen: its Pods request cpu=4, and its Workload reserves 1
      Report: none known
      Explored: INV-07 after the-runtime-is-given-containers-other of TrainJob

    @ADM-36/smaller-runtime
    Scenario: The job runs on, on the same Workload, after the runtime's requests are lowered
      Given a queue
      And a runtime with requests "cpu=4"
      And a queued TrainJob "train"
      And "train" is running
      When the runtime is given requests "cpu=1"
      And "train" gains annotation "nudge=1"
      Then the Workload of "train" stays unchanged
      And "train" is running

  @ADM-37
  Rule: A TrainJob frees its quota when it ends, even if its runtime is gone
    Source: trainer#3923
    Expectation: ours
    Releases: Trainer from v2.3.0
    Known violation: Kueue cannot work out the job's pod sets, and the finished job holds its quota (O7)
      Harm: wrong share
      In: Kueue
      Scenarios: running
      Step: the Workload of "train" is finished
      Seen: admitted
      Report: none known
    Known violation: A waiting job whose runtime is gone is admitted, and can never be started (O7)
      Harm: job stuck
      In: Kueue
      Scenarios: waiting
      Step: "train" is running
      Seen: suspended with 0 running Pods
      Report: trainer#3923
      Explored: INV-20 "stays suspended" after delete-runtime of TrainJob

    @ADM-37/running
    Scenario: A running job that completes finishes its Workload
      Given a queue
      And a runtime
      And a queued TrainJob "train"
      And "train" is running
      When someone deletes the runtime
      And each Pod of "train" succeeds
      Then "train" is complete
      And the Workload of "train" is finished

    @ADM-37/waiting
    Scenario: A waiting job starts from its snapshot
      Given a queue with quota "cpu=0"
      And a runtime
      And a queued TrainJob "train"
      And "train" is waiting
      When someone deletes the runtime
      And the queue is given quota "cpu=1"
      Then "train" is running

  @ADM-38
  Rule: Resuming a TrainJob by hand does not cost it its flavor's placement
    The resumption may land after Kueue has last looked at the job, and the admission before it looks again.

    Source: kueue:pkg/controller/jobframework/reconciler.go
    Expectation: ours
    Known violation: Kueue finds the job unsuspended and admitted, and never places it
      Harm: wrong placement
      In: Kueue
      Step: the Pods of "train" have selector
      Seen: no selector
      Invariant: INV-08
      Seen: a Pod selects nothing for pool
      Report: none known
      Racy: It shows only if the resumption and the admission fall between two of Kueue's looks at the job.
      Explored: INV-08 after resume of Job, JobSet, TrainJob

    @ADM-38/at-once
    Scenario: It is resumed straight after its creation
      Given a flavor with node labels "pool=blue"
      And a queue
      When a queued TrainJob "train" is created
      And someone resumes "train"
      Then the Workload of "train" is admitted
      And "train" is running
      And the Pods of "train" have selector "pool=blue"

  @ADM-40
  Rule: A TrainJob that is evicted as it starts is stopped down to its Jobs
    Kueue takes its override back as soon as the TrainJob's status counts no active Job, which is also so before the
    status has caught up. In every other scenario, a request waits until the status counts the Pods that run.

    Source: kueue:pkg/controller/jobs/trainjob/trainjob_controller.go
    Releases: Kueue from v0.14.0 with Trainer from v2.1.0
    Known violation: Trainer's update empties the Pod template's metadata and is refused, so the JobSet runs on without quota
      Harm: Pods without quota
      In: Kueue
      Step: "train" is waiting
      Seen: its JobSet is active; its Workload is pending
      Report: none known
      Racy: Trainer must meet the suspension and the loss of the override in one look at the TrainJob, as on a busy cluster

    @ADM-40/before-pods
    Scenario: Its queue is drained while a ResourceQuota keeps its Pods back
      Given these manifests are applied:
        """
        apiVersion: v1
        kind: ResourceQuota
        metadata: {name: ration}
        spec: {hard: {count/pods: "0"}}
        """
      And "ration" has field "status.used: {count/pods: '0'}"
      And a queue
      And a queued TrainJob "train"
      And the Jobs of "train" are unsuspended
      When the queue is given stop policy "HoldAndDrain"
      Then "train" is waiting
