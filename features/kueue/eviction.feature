Feature: Eviction, preemption and deactivation
  Quota is only worth having if it can be taken back. Whatever the cause of an eviction, the job must really stop, its
  quota must pass on, and it must come back exactly when it should.

  Releases: Kueue

  @EVI-01
  Rule: Deactivating a Workload stops its job and frees its quota
    Source: kueue#1252, kueue#3593
    Releases: Kueue from v0.6.0

    @EVI-01/deactivated
    Scenario: The Job stops, and the next one starts
      Given a queue with quota "cpu=1"
      And a queued Job "train"
      And "train" is running
      And a queued Job "next"
      And "next" is waiting
      When someone deactivates the Workload of "train"
      Then the Workload of "train" is evicted
      And "train" is stopped
      And the Workload of "train" is without quota
      And "next" is running

  @EVI-02
  Rule: A deactivated Workload stays out until it is reactivated, and then queues as the same object
    Source: kueue#1252, kueue#14879
    Releases: Kueue from v0.10.0
    Known violation: A Workload that Kueue itself deactivated is never queued again (O12)
      Harm: job stuck
      In: Kueue before v0.19.3
      Scenarios: after-rejection
      Step: the Workload of "train" is reserved
      Seen: pending
      Report: kueue#14879
      Explored: runs "AdmissionCheckRejected" after check-rejected then reactivate of Job, JobSet, TrainJob, Pod, StatefulSet, Deployment
      Explored: runs "in Rejected state" after check-rejected then reactivate of Job, JobSet, TrainJob, StatefulSet, Deployment

    @EVI-02/by-hand
    Scenario: One that was deactivated by hand comes back
      Given a queue
      And a queued Job "train"
      And "train" is running
      When someone deactivates the Workload of "train"
      Then the Workload of "train" has condition "Requeued=False (Deactivated)"
      And "train" stays stopped
      When someone reactivates the Workload of "train"
      Then the Workload of "train" has condition "Requeued=True (Reactivated)"
      And "train" is running
      And the Workload of "train" is the original

    @EVI-02/after-rejection
    Scenario: One that was deactivated by a rejected check comes back
      Given a queue with admission check "manual"
      And a queued Job "train"
      And the Workload of "train" has check "Pending" and charge "cpu=1"
      And the check of "train" turns Rejected
      And the Workload of "train" is inactive
      And the Workload of "train" stays without quota
      When someone reactivates the Workload of "train"
      Then the Workload of "train" is reserved

  @EVI-03
  Rule: An evicted job keeps its quota until it has no active Pods
    The scenario plays the Job's controller, so that the Pods can be slow to stop. Older releases drop that field.

    Source: kueue:pkg/controller/jobframework/reconciler.go
    Releases: Kueue from v0.8.0 with Kubernetes from v1.32.0

    @EVI-03/slow-pods
    Scenario: The quota is freed only when the last Pod is gone
      Given a queue
      And a queued Job "train" with managedBy "ktconform.example/by-hand"
      And "train" is unsuspended
      And the controller of "train" reports 1 active Pod
      And "train" keeps active Pods 1
      When the queue is given stop policy "HoldAndDrain"
      Then "train" is suspended
      And the Workload of "train" keeps condition "Evicted=True" and charge "cpu=1"
      When the controller of "train" reports 0 active Pods
      Then the Workload of "train" is without quota

  @EVI-04
  Rule: A new reservation clears the eviction
    Source: kueue:pkg/workload/workload.go
    Releases: Kueue from v0.7.0

    @EVI-04/cleared
    Scenario: A preempted Workload that is admitted again no longer says that it is evicted
      Given a queue with quota "cpu=1" and preemption "LowerPriority"
      And a priority class "high" with priority 100
      And a queued Job "train"
      And "train" is running
      And a queued Job "urgent" with priority class "high"
      And "urgent" is running
      When each Pod of "urgent" succeeds
      Then the Workload of "train" has condition "Evicted=False (QuotaReserved)" and condition "Preempted=False (QuotaReserved)"

  @EVI-05
  Rule: A job of higher priority preempts a lower one, where the queue allows it
    Source: kueue#1942

    Background:
      Given a queue with quota "cpu=1" and preemption "LowerPriority"
      And a priority class "high" with priority 100
      And a queued Job "train"
      And "train" is running
      When a queued Job "urgent" is created with priority class "high"

    @EVI-05/preempted
    Scenario: The lower one stops and the higher one runs
      Then the Workload of "train" has condition "Evicted=True (Preempted)"
      And "train" is stopped
      And "urgent" is running

    @EVI-05/explained
    Scenario: The victim is told who preempted it, and from where
      Releases: Kueue from v0.11.0

      Then the Workload of "train" has condition "Preempted=True (InClusterQueue)*(uid of urgent)"

  @EVI-06
  Rule: Nothing is preempted by default, nor for an equal priority
    Source: kueue:pkg/scheduler/preemption/preemption.go

    Scenario Outline: A newcomer <case> waits
      Given a queue with quota "cpu=1" and <policy>
      And a priority class "new" with priority <priority>
      And a queued Job "train"
      And "train" is running
      When a queued Job "newcomer" is created with priority class "new"
      Then "newcomer" stays waiting
      And the Workload of "train" has never been evicted

      Examples:
        | id             | case                                | policy                     | priority |
        | default        | of higher priority in a plain queue | no preemption              | 100      |
        | equal-priority | of equal priority                   | preemption "LowerPriority" | 0        |

  @EVI-07
  Rule: A queue takes back the quota that it lent to its cohort
    Source: kueue:pkg/scheduler/preemption/preemption.go

    Background:
      Given a queue "lender" with quota "cpu=1", cohort "shared" and reclaim "Any"
      And a queue with quota "cpu=0" and cohort "shared"
      And a queued Job "borrower"
      And "borrower" is running
      When a Job "owner" is created with queue "lender"

    @EVI-07/reclaimed
    Scenario: The borrower stops and the lender's job runs
      Then "borrower" is stopped
      And "owner" is running

    @EVI-07/explained
    Scenario: The borrower is told why
      Releases: Kueue from v0.8.1

      Then the Workload of "borrower" has condition "Preempted=True (InCohortReclamation)"

  @EVI-08
  Rule: A preempted job queues again by itself
    Source: kueue:pkg/controller/jobframework/reconciler.go
    Releases: Kueue from v0.7.0

    @EVI-08/requeued
    Scenario: It waits, and runs on the same Workload when there is room
      Given a queue with quota "cpu=1" and preemption "LowerPriority"
      And a priority class "high" with priority 100
      And a queued Job "train"
      And "train" is running
      When a queued Job "urgent" is created with priority class "high"
      Then "train" is waiting
      And the Workload of "train" has condition "Requeued=True (Preempted)"
      When the queue is given quota "cpu=2"
      Then "train" is running
      And the Workload of "train" is the original

  @EVI-09
  Rule: Holding a queue stops new admissions and leaves running jobs alone
    Source: kueue#1299, kueue#2173

    Scenario Outline: A newcomer to a held <queue> waits beside a job that runs on
      Given a queue
      And a queued Job "train"
      And "train" is running
      When the <queue> is given stop policy "Hold"
      And the <queue> has condition "Active=False (Stopped)"
      And a queued Job "newcomer" is created
      Then "newcomer" stays waiting because of "is inactive"
      And the Workload of "train" has never been evicted
      And "train" is running

      Examples:
        Releases: Kueue from v0.6.0

        | id            | queue |
        | cluster-queue | queue |

      Examples:
        Releases: Kueue from v0.8.0

        | id          | queue      |
        | local-queue | LocalQueue |

  @EVI-10
  Rule: Draining a queue evicts its jobs, and lifting that queues them again
    Source: kueue#1299, kueue#2173

    Scenario Outline: A job stops when its <queue> is drained, and runs again afterwards
      Given a queue
      And a queued Job "train"
      And "train" is running
      When the <queue> is given stop policy "HoldAndDrain"
      Then the Workload of "train" has condition "Evicted=True (<kind>Stopped)"
      And "train" is waiting
      When the <queue> is given stop policy "None"
      Then the Workload of "train" has condition "Requeued=True (<kind>Restarted)"
      And "train" is running

      Examples:
        Releases: Kueue from v0.7.0

        | id            | queue | kind         |
        | cluster-queue | queue | ClusterQueue |

      Examples:
        Releases: Kueue from v0.8.0

        | id          | queue      | kind       |
        | local-queue | LocalQueue | LocalQueue |

  @EVI-11
  Rule: A check that asks for a retry evicts the job, and is asked again
    Source: kueue#3323
    Releases: Kueue from v0.8.3

    @EVI-11/retry
    Scenario: The Job stops, and its check is pending once more
      Given a queue with admission check "manual"
      And a queued Job "train"
      And the Workload of "train" is reserved
      And the check of "train" turns Ready
      And "train" is running
      When the check of "train" turns Retry
      Then the Workload of "train" has had condition "Evicted=True (AdmissionCheck)"
      And the Workload of "train" has check "Pending"
      And "train" is stopped

  @EVI-12
  Rule: A check that rejects a job deactivates it
    Source: kueue#2363
    Releases: Kueue from v0.8.0

    Background:
      Given a queue with admission check "manual"
      And a queued Job "train"
      And the Workload of "train" is reserved
      When the check of "train" turns Rejected

    @EVI-12/rejected
    Scenario: The Workload is inactive and loses its quota
      Then the Workload of "train" is inactive
      And the Workload of "train" is without quota
      And "train" has 0 Pods

    @EVI-12/explained
    Scenario: The eviction names the check as its cause
      Releases: Kueue from v0.10.0

      Then the Workload of "train" has condition "Evicted=True (DeactivatedDueToAdmissionCheck)"

  @EVI-13
  Rule: A job that is admitted for longer than its limit is deactivated
    Source: kueue#3191
    Releases: Kueue from v0.9.0

    @EVI-13/limit
    Scenario: The Job with the limit stops, and one without runs on
      Given a queue
      And a queued Job "unlimited"
      And "unlimited" is running
      When a queued Job "train" is created with time limit 2
      Then the Workload of "train" has condition "Evicted=True (*MaximumExecutionTimeExceeded"
      And the Workload of "train" is inactive
      And "train" is stopped
      And "unlimited" is running

  @EVI-14
  Rule: A job whose Pods stay unready is evicted, and retried up to a limit
    Source: kueue#1709, kueue#11855

    Background:
      Given Kueue is configured to evict jobs whose Pods stay unready, and retry them once
      And a queue
      When a queued Job "train" is created

    @EVI-14/timeout
    Scenario: The Job is evicted when its time is up
      Then the Workload of "train" has had condition "Evicted=True (PodsReadyTimeout)"
      When someone deletes "train"
      Then "train" is gone

    @EVI-14/limit
    Scenario: After its one retry it is deactivated
      Releases: Kueue from v0.7.0

      Then the Workload of "train" has had retries 1
      And the Workload of "train" is inactive
      And "train" is stopped

  @EVI-15
  Rule: Evicting a running Pod deletes it
    Source: kueue:pkg/controller/jobs/pod/pod_controller.go

    @EVI-15/deleted
    Scenario: A preempted Pod is marked as a target, and deleted
      Given a queue with quota "cpu=1" and preemption "LowerPriority"
      And a priority class "high" with priority 100
      And a queued Pod "train" with finalizer "ktconform.example/hold"
      And "train" is running
      When a queued Job "urgent" is created with priority class "high"
      Then "train" has condition "TerminationTarget=True"
      And "train" is being deleted

  @EVI-16
  Rule: Deleting the Workload of a running job stops the job and queues it afresh
    Source: kueue:pkg/controller/jobframework/reconciler.go

    @EVI-16/deleted
    Scenario: The new Workload has none of the old one's placement
      Given a flavor with node labels "pool=blue"
      And a queue
      And a queued Job "train"
      And "train" is running
      When someone deletes the Workload of "train"
      Then the Workload of "train" is replaced
      And the Workload of "train" has no selector
      And "train" has event "Stopped"
      And "train" is running

  @EVI-17
  Rule: A Workload that is orphaned from its job finishes, and frees its quota
    Source: kueue#11596
    Known violation: An orphaned Workload holds its quota for ever (B18)
      Harm: wrong share
      In: Kueue before v0.18.0
      Step: the queue has usage "cpu=0"
      Seen: usage "cpu=1"
      Report: kueue#11596

    @EVI-17/orphaned
    Scenario: The quota is free once the Job has been deleted without its dependents
      Given a queue
      And a queued Job "train"
      And "train" is running
      And the queue has usage "cpu=1"
      When someone deletes "train" and orphans what it owns
      Then the queue has usage "cpu=0"
      And the Workload of "train" has condition "Finished=True (OwnerNotFound)"

  @EVI-18
  Rule: A finished Workload keeps its record of admission
    Source: kueue#7724, kueue#8612
    Known violation: A finished Workload's record of admission is erased (B19)
      Harm: wrong detail
      In: Kueue from v0.15.0 before v0.15.3
      Step: the Workload of "train" keeps
      Seen: QuotaReserved=False
      Report: kueue#8612

    @EVI-18/kept
    Scenario: It still says what was reserved
      Given a queue
      And a queued Job "train"
      When each Pod of "train" succeeds
      Then the Workload of "train" is finished
      And the Workload of "train" keeps condition "QuotaReserved=True" and charge "cpu=1"

  @EVI-19
  Rule: A StatefulSet that is scaled to zero parks its Workload without quota
    Source: kueue#12233
    Releases: Kueue from v0.17.7, v0.18.3

    @EVI-19/parked
    Scenario: The same Workload is admitted again when it is scaled up
      Given a queue
      And a queued StatefulSet "db"
      And "db" is running
      When "db" is given replicas 0
      Then the Workload of "db" is pending because of "OnHold"
      And "db" has no field "status.currentReplicas" and field "status.replicas: 0"
      When "db" is given replicas 1
      Then "db" is running
      And the Workload of "db" is the original
