Feature: Trees of cohorts
  A cohort may have a parent, quota of its own, and limits. Each subtree then borrows and lends as one queue does.

  Releases: Kueue from v0.13.0

  @PRE-15
  Rule: A queue can borrow all that its tree has, from cohorts and from queues, and nothing from another tree
    Source: kueue:keps/79-hierarchical-cohorts/README.md

    @PRE-15/whole-tree
    Scenario: A job takes one CPU from the root and two from a cousin, and the next finds none
      Given a cohort "root" with quota "cpu=1"
      And a cohort "left" with parent "root"
      And a cohort "right" with parent "root"
      And a queue "cousin" with quota "cpu=2" and cohort "right"
      And a queue "stranger" with quota "cpu=4" and cohort "elsewhere"
      And a queue with quota "cpu=0" and cohort "left"
      When a queued Job "three" is created with requests "cpu=3"
      Then "three" is running
      When a queued Job "fourth" is created
      Then "fourth" stays waiting

  @PRE-16
  Rule: A cohort's limits hold for all the queues below it together
    Source: kueue:keps/79-hierarchical-cohorts/README.md

    @PRE-16/borrowing
    Scenario: Two queues share the one CPU that their cohort may borrow
      Given a cohort "root" with quota "cpu=4"
      And a cohort "team" with parent "root", quota "cpu=0" and borrowing limit "cpu=1"
      And a queue with quota "cpu=0" and cohort "team"
      And a queue "sibling" with quota "cpu=0" and cohort "team"
      And a queued Job "first"
      And "first" is running
      When a Job "second" is created with queue "sibling"
      Then "second" stays waiting
      When each Pod of "first" succeeds
      Then "second" is running

    @PRE-16/lending
    Scenario: A queue outside the cohort gets the one CPU that it lends, of four that are idle
      Given a cohort "team" with parent "root", quota "cpu=0" and lending limit "cpu=1"
      And a queue "member" with quota "cpu=4" and cohort "team"
      And a queue with quota "cpu=0" and cohort "root"
      When a queued Job "two" is created with requests "cpu=2"
      And a queued Job "one" is created
      Then "one" is running
      And "two" stays waiting

  @PRE-17
  Rule: A queue reclaims what its cohort lent to another subtree, even with no quota of its own
    Source: kueue:keps/79-hierarchical-cohorts/README.md
    Releases: Kueue from v0.14.0

    @PRE-17/subtree
    Scenario: A TrainJob takes its team's CPU back from a job of higher priority
      Given Kueue is configured without fair sharing
      And a cohort "team" with parent "root" and quota "cpu=1"
      And a cohort "rivals" with parent "root"
      And a queue "rival" with quota "cpu=0" and cohort "rivals"
      And a queue with quota "cpu=0", cohort "team" and reclaim "Any"
      And a priority class "high" with priority 100
      And a Job "borrower" with queue "rival" and priority class "high"
      And "borrower" is running
      When a queued TrainJob "train" is created
      Then the Workload of "borrower" has condition "Preempted=True (InCohortReclamation)"
      And "train" is running

  @PRE-24
  Rule: While cohorts form a cycle their queues admit nothing and evict nothing, and they recover when it is broken
    Up to v0.19.2 a cycle crashes Kueue under fair sharing (kueue#13571), and hangs it if an admitted Workload in the tree
    changes (kueue#13774). Either would end the run for every other rule, so the scenario does neither.

    Source: kueue:keps/79-hierarchical-cohorts/README.md
    Known violation: With UnadmittedWorkloadsObservability on, the reason gives way to "pending evaluation", which never ends
      Harm: wrong detail
      In: Kueue from v0.19.0
      Gate: UnadmittedWorkloadsObservability
      Step: "next" stays waiting
      Seen: its Workload is pending (PendingEvaluation
      Report: none known

    @PRE-24/cycle @disturbs-controllers
    Scenario: A root is made the child of its own child, and then a root again
      Given Kueue is configured without fair sharing
      And a cohort "root" with quota "cpu=2"
      And a cohort "team" with parent "root"
      And a queue with quota "cpu=0" and cohort "team"
      And a queued Job "train"
      And "train" stays running
      When the cohort "root" is given parent "team"
      Then "train" stays running
      When a queued Job "next" is created
      Then "next" stays waiting because of "is inactive"
      When the cohort "root" is given no parent
      Then "next" is running
      And the Workload of "train" has never been evicted
