Feature: Fair sharing in a cohort
  With fair sharing on, a cohort's idle quota is divided among its borrowers by their weights, by preemption if need be.

  Releases: Kueue from v0.7.0

  Background:
    Given Kueue is configured for fair sharing in cohorts

  @PRE-26
  Rule: A queue reports as its share the thousandths of the cohort's quota that it borrows, over its weight
    Source: kueue:keps/1714-fair-sharing/README.md

    @PRE-26/share
    Scenario: Two CPUs of ten make 200, and half of that at twice the weight
      Given a queue "lender" with quota "cpu=10" and cohort "shared"
      And a queue with quota "cpu=0" and cohort "shared"
      When a Job "owner" is created with queue "lender"
      And a queued Job "borrower" is created with requests "cpu=2"
      Then the queue has share 200
      And the queue "lender" has usage "cpu=1" and share 0
      When the queue is given weight 2
      Then the queue has share 100

  @PRE-27
  Rule: Idle quota goes to the borrower with the smallest share, whatever the others' age and priority
    Source: kueue:keps/1714-fair-sharing/README.md

    @PRE-27/smallest-share
    Scenario: A queue that has borrowed nothing is served before one that has
      Given a queue "lender" with quota "cpu=2" and cohort "shared"
      And a queue "heavy" with quota "cpu=0" and cohort "shared"
      And a queue "light" with quota "cpu=0" and cohort "shared"
      And a priority class "high" with priority 100
      And a Job "holder" with queue "lender"
      And a Job "heavy-1" with queue "heavy"
      And "holder" is running
      And "heavy-1" is running
      And a Job "heavy-2" with queue "heavy" and priority class "high"
      And a second has passed since "heavy-2" was queued
      And a Job "light-1" with queue "light"
      And "light-1" stays waiting
      When each Pod of "holder" succeeds
      Then "light-1" is running
      And the Workload of "heavy-2" has never been admitted

  @PRE-28
  Rule: Borrowers preempt each other as far as their weights entitle them, and no further
    Source: kueue:keps/1714-fair-sharing/README.md
    Releases: Kueue from v0.9.0

    @PRE-28/weights
    Scenario: Four CPUs are split two and two, and one and three when the weights are
      Given a queue "lender" with quota "cpu=4" and cohort "shared"
      And a queue "early" with quota "cpu=0", cohort "shared" and reclaim "Any"
      And a queue "late" with quota "cpu=0", cohort "shared" and reclaim "Any"
      And a priority class "low" with priority -1
      And a Job "early-1" with queue "early"
      And a Job "early-2" with queue "early"
      And a Job "early-3" with queue "early"
      And a Job "early-4" with queue "early" and priority class "low"
      And the queue "early" has usage "cpu=4"
      When a Job "late-1" is created with queue "late"
      And a Job "late-2" is created with queue "late"
      And a Job "late-3" is created with queue "late"
      And a Job "late-4" is created with queue "late"
      Then the Workload of "early-4" has condition "Preempted=True (InCohortFairSharing)"
      And the queue "late" keeps usage "cpu=2"
      And the queue "early" has usage "cpu=2"
      When the queue "late" is given weight 3
      Then the queue "late" keeps usage "cpu=3"
      And the queue "early" has usage "cpu=1"

  @PRE-34
  Rule: From borrowers with equal shares a lender takes the lower job, and only that where it is enough
    The first scenario plays the lower Job's controller, so that its Pod can be slow to stop.

    Source: kueue#10131
    Expectation: ours
    Releases: Kueue from v0.13.0 with Kubernetes from v1.32.0
    Known violation: Kueue picks a subtree at random each time that it looks, and so preempts in both
      Harm: work lost
      In: Kueue
      Scenarios: one-victim
      Step: the Workload of "high" has never been evicted
      Seen: evicted
      Report: kueue#10131
      Racy: Kueue may pick the lower job's subtree every time, which is less likely with each round

    @PRE-34/one-victim
    Scenario: Between two subtrees, the higher job runs on while the lower one stops
      Given a cohort "left" with parent "root"
      And a cohort "right" with parent "root"
      And a queue with quota "cpu=2", cohort "root" and reclaim "Any"
      And a queue "left" with quota "cpu=0" and cohort "left"
      And a queue "right" with quota "cpu=0" and cohort "right"
      And a priority class "high" with priority 100
      And a Job "low" with queue "left" and managedBy "ktconform.example/by-hand"
      And a Job "high" with queue "right" and priority class "high"
      And "high" is running
      And "low" is unsuspended
      And the controller of "low" reports 1 active Pod
      And "low" keeps active Pods 1
      When a queued Job "owner" is created
      Then the Workload of "owner" has had condition "QuotaReserved=False*preemption"
      And the Workload of "high" has never been evicted
      And the Workload of "low" is evicted
      When the controller of "low" reports 0 active Pods
      Then "owner" is running

    @PRE-34/one-cohort
    Scenario: Between two queues of one cohort, the lower job stops
      Given a queue with quota "cpu=2", cohort "shared" and reclaim "Any"
      And a queue "left" with quota "cpu=0" and cohort "shared"
      And a queue "right" with quota "cpu=0" and cohort "shared"
      And a priority class "high" with priority 100
      And a Job "low" with queue "left"
      And a Job "high" with queue "right" and priority class "high"
      And "low" is running
      And "high" is running
      When a queued Job "owner" is created
      Then "owner" is running
      And the Workload of "high" has never been evicted

  @PRE-35
  Rule: A job is not preempted again and again for a newcomer that never starts
    Source: kueue#14543, kueue:site/content/en/docs/concepts/fair_sharing.md
    Releases: Kueue from v0.13.0
    Known violation: Kueue weighs the newcomer's queue without a job that it then spares, so the victim wins its place back each time
      Harm: work lost
      In: Kueue
      Scenarios: no-loop
      Step: the Workload of "victim" has never had evictions 2
      Seen: evictions 2
      Report: kueue#14543
      Racy: The newcomer ends the loop if a round that began before the victim was queued again finds the quota free

    Background:
      Given a queue "lender" with quota "cpu=6" and cohort "shared"
      And a queue "rival" with quota "cpu=0" and cohort "shared"
      And a queue with quota "cpu=0", cohort "shared", preemption "LowerPriority" and reclaim "Any"
      And a priority class "high" with priority 100
      And a Job "victim" with queue "rival" and requests "cpu=4"
      And "victim" is running

    @PRE-35/no-loop
    Scenario: The newcomer's share is below the victim's only if its queue's other job is left out
      Given a queued Job "own" with requests "cpu=2"
      And "own" is running
      When a queued Job "newcomer" is created with priority class "high" and requests "cpu=3"
      Then the Workload of "newcomer" has condition "QuotaReserved"
      And the Workload of "victim" has never had evictions 2

    @PRE-35/once
    Scenario: With no other job in its queue, the newcomer preempts once and starts
      When a queued Job "newcomer" is created with priority class "high" and requests "cpu=3"
      Then "newcomer" is running
      And the Workload of "victim" keeps evictions 1
