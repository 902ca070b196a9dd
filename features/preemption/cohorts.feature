Feature: Borrowing in a cohort
  Queues in a cohort use each other's idle quota, within the limits that each sets, and the lender can have it back.

  Releases: Kueue

  @PRE-08
  Rule: A queue borrows idle quota from its cohort, in its own flavors only
    Source: kueue:site/content/en/docs/concepts/cluster_queue.md

    @PRE-08/own-flavors
    Scenario: One job borrows, and the next waits beside a flavor that only the lender lists
      Given a flavor "common"
      And a flavor "private"
      And a queue "lender" with quota "cpu=1" and cohort "shared"
      And a queue with flavors "common", quota "cpu=0" and cohort "shared"
      When a queued Job "first" is created
      Then "first" is running
      And the queue has borrowed "cpu=1" for flavor "common"
      When a queued Job "second" is created
      Then "second" stays waiting

  @PRE-09
  Rule: A borrowing limit caps what a queue takes beyond its quota
    Source: kueue:site/content/en/docs/concepts/cluster_queue.md

    @PRE-09/limit
    Scenario: With a quota of one and a limit of one, three CPUs are too many and two are not
      Given a queue "lender" with quota "cpu=4" and cohort "shared"
      And a queue with quota "cpu=1", borrowing limit "cpu=1" and cohort "shared"
      When a queued Job "three" is created with requests "cpu=3"
      Then "three" stays waiting
      When a queued Job "two" is created with requests "cpu=2"
      Then "two" is running

  @PRE-10
  Rule: A lending limit keeps the rest of a queue's quota for its own jobs
    Source: kueue:keps/1224-lending-limit/README.md
    Releases: Kueue from v0.9.0

    @PRE-10/limit
    Scenario: Of four CPUs one is lent, and three are there for the owner
      Given a queue "lender" with quota "cpu=4", lending limit "cpu=1" and cohort "shared"
      And a queue with quota "cpu=0" and cohort "shared"
      When a queued Job "two" is created with requests "cpu=2"
      Then "two" stays waiting
      When a queued Job "one" is created
      Then "one" is running
      When a Job "owner" is created with queue "lender" and requests "cpu=3"
      Then "owner" is running

  @PRE-11
  Rule: Limits and policies that could have no effect are refused
    Source: kueue:pkg/webhooks/clusterqueue_webhook.go, kueue:pkg/webhooks/cohort_webhook.go
    Releases: Kueue from v0.15.0

    @PRE-11/queue
    Scenario: A queue takes none of them, and takes the same settings where they make sense
      Given a queue with quota "cpu=2"
      When the queue is given borrowing limit "cpu=1"
      Then the request is refused because of "must be nil when cohort is empty"
      When the queue is given lending limit "cpu=1"
      Then the request is refused because of "must be nil when cohort is empty"
      When the queue is given cohort "shared" and lending limit "cpu=3"
      Then the request is refused because of "less than or equal to the nominalQuota"
      When the queue is given reclaim "Never" and preemption while borrowing "LowerPriority"
      Then the request is refused because of "reclaimWithinCohort=Never"
      When the queue is given whenCanBorrow "MayStopSearch" and preference "PreemptionOverBorrowing"
      Then the request is refused because of "preference*TryNextFlavor"
      When the queue is given cohort "shared", borrowing limit "cpu=1" and lending limit "cpu=2"
      And the queue is given reclaim "Any" and preemption while borrowing "LowerPriority"
      And the queue is given whenCanBorrow "TryNextFlavor" and preference "PreemptionOverBorrowing"
      Then the request is accepted

    @PRE-11/cohort
    Scenario: A cohort has a borrowing limit only if it has a parent
      Given a cohort with quota "cpu=2"
      When the cohort is given borrowing limit "cpu=1"
      Then the request is refused because of "must be nil when parent is empty"
      When the cohort is given parent "root" and borrowing limit "cpu=1"
      Then the request is accepted

  @PRE-12
  Rule: A lender reclaims from a borrower of its own priority under Any, and not under LowerPriority
    Source: kueue:site/content/en/docs/concepts/preemption.md
    Releases: Kueue from v0.8.1

    @PRE-12/policy
    Scenario: The lender's job waits until the policy is widened
      Given a queue "lender" with quota "cpu=1", cohort "shared" and reclaim "LowerPriority"
      And a queue with quota "cpu=0" and cohort "shared"
      And a queued Job "borrower"
      And "borrower" is running
      When a Job "owner" is created with queue "lender"
      Then "owner" stays waiting
      And the Workload of "borrower" has never been evicted
      When the queue "lender" is given reclaim "Any"
      Then the Workload of "borrower" has condition "Preempted=True (InCohortReclamation)"
      And "owner" is running

  @PRE-13
  Rule: A queue preempts those who borrow before its own jobs, and never a queue that keeps within its quota
    Source: kueue:pkg/scheduler/preemption/common/ordering.go

    @PRE-13/borrower-first
    Scenario: Of three lower jobs the borrower stops, though it is the highest of them
      Given Kueue is configured without fair sharing
      And a queue with quota "cpu=2", cohort "shared", preemption "LowerPriority" and reclaim "Any"
      And a queue "modest" with quota "cpu=1" and cohort "shared"
      And a queue "greedy" with quota "cpu=0" and cohort "shared"
      And a priority class "middle" with priority 50
      And a priority class "high" with priority 100
      And a queued Job "own"
      And a Job "neighbour" with queue "modest"
      And a Job "borrower" with queue "greedy" and priority class "middle"
      And "own" is running
      And "neighbour" is running
      And "borrower" is running
      When a queued Job "urgent" is created with priority class "high"
      Then "urgent" is running
      And the Workload of "own" has never been evicted
      And the Workload of "neighbour" has never been evicted
      And "borrower" is waiting

  @PRE-14
  Rule: A job that would borrow preempts in other queues only if its queue says so, and up to the priority that it names
    Source: kueue:keps/1337-preempt-within-cohort-while-borrowing/README.md
    Releases: Kueue from v0.9.0

    @PRE-14/threshold
    Scenario: The victim is safe with no policy and below the threshold, and stops once that reaches it
      Given Kueue is configured without fair sharing
      And a queue "lender" with quota "cpu=1" and cohort "shared"
      And a queue "rival" with quota "cpu=0" and cohort "shared"
      And a queue with quota "cpu=0", cohort "shared" and reclaim "Any"
      And a priority class "five" with priority 5
      And a priority class "high" with priority 100
      And a Job "victim" with queue "rival" and priority class "five"
      And "victim" is running
      When a queued Job "urgent" is created with priority class "high"
      Then "urgent" stays waiting
      When the queue is given preemption while borrowing "LowerPriority" and priority threshold 4
      Then the Workload of "victim" has never been evicted
      When the queue is given priority threshold 5
      Then the Workload of "victim" has condition "Preempted=True (InCohortReclaimWhileBorrowing)"
      And "urgent" is running
