Feature: While victims are slow to stop
  A preempted job keeps its quota until its Pods have gone. The scenarios play a Job's controller, so that this can take time.
  Kueue has each of these fixes behind a feature gate that is off by default, and is on here in the releases that know it.

  Releases: Kueue from v0.13.0 with Kubernetes from v1.32.0

  Background:
    Given Kueue is configured with its optional features

  @PRE-40
  Rule: A job whose first choice of victim is already taken preempts another, and does not wait its turn
    The gate is RecomputeAssignmentUponPreemptionTargetsOverlap.

    Source: kueue#13863
    Known violation: Two jobs pick the same victim, and the second is passed over for as long as that takes to stop
      Harm: wrong share
      In: Kueue before v0.19.1
      Step: the Workload of "quick" has been evicted
      Seen: admitted
      Report: kueue#13320

    @PRE-40/same-victim
    Scenario: A second lender gets its quota back while the first one's victim lingers
      Given a queue "first" with quota "cpu=1", cohort "shared" and reclaim "Any"
      And a queue "second" with quota "cpu=1", cohort "shared" and reclaim "Any"
      And a queue with quota "cpu=0" and cohort "shared"
      And a priority class "high" with priority 100
      And a queued Job "slow" with managedBy "ktconform.example/by-hand"
      And a queued Job "quick" with priority class "high"
      And "quick" is running
      And "slow" is unsuspended
      And the controller of "slow" reports 1 active Pod
      And "slow" keeps active Pods 1
      And a Job "first" with queue "first" and priority class "high"
      And the Workload of "slow" is evicted
      When a Job "second" is created with queue "second"
      Then the Workload of "quick" has been evicted
      When the controller of "slow" reports 0 active Pods
      Then "first" is running
      And "second" is running

  @PRE-41
  Rule: The quota that one victim frees is kept for the preemptor until its other victims have stopped
    The gate is PrioritizePreemptorWorkloads.

    Source: kueue#13797
    Known violation: A third job takes what the first victim freed, so the preemption was in vain
      Harm: work lost
      In: Kueue before v0.19.2
      Step: the Workload of "bystander" has never been admitted
      Seen: admitted
      Report: kueue#13797

    @PRE-41/bystander
    Scenario: A lender's waiting job does not slip in between two evictions
      Given a queue "lender" with quota "cpu=1" and cohort "shared"
      And a queue "rival" with quota "cpu=0" and cohort "shared"
      And a queue with quota "cpu=1", cohort "shared", preemption "LowerPriority", reclaim "Any" and preemption while borrowing "LowerPriority"
      And a priority class "high" with priority 100
      And a queued Job "slow" with managedBy "ktconform.example/by-hand"
      And a Job "quick" with queue "rival"
      And "quick" is running
      And "slow" is unsuspended
      And the controller of "slow" reports 1 active Pod
      And a Job "bystander" with queue "lender"
      And "bystander" stays waiting
      When a queued Job "urgent" is created with priority class "high" and requests "cpu=2"
      Then the Workload of "slow" is evicted
      And the Workload of "quick" has had condition "Requeued=True"
      And the Workload of "bystander" has never been admitted
      When the controller of "slow" reports 0 active Pods
      Then "urgent" is running
