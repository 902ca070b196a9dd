Feature: Choosing between borrowing, preempting and the next flavor
  A queue tries its flavors in order. Its policies say whether one in which a job would borrow or preempt ends the search.

  Releases: Kueue

  Background:
    Given a flavor "first"
    And a flavor "second"

  @PRE-18
  Rule: A job borrows in an earlier flavor, unless its queue says to look for one where it need not
    Source: kueue:keps/582-preempt-based-on-flavor-order/README.md

    @PRE-18/default
    Scenario: By default it borrows in the first, with its own quota idle in the second
      Given a queue "lender" with quota "cpu=1" and cohort "shared"
      And a queue with quota "cpu=0", quota "cpu=1" for flavor "second" and cohort "shared"
      When a queued Job "train" is created
      Then the Workload of "train" has flavors "first"

    @PRE-18/try-next
    Scenario: Under TryNextFlavor one job uses the queue's own quota, and the next, which must borrow, the first flavor
      Given a queue "lender" with quota "cpu=1" and cohort "shared"
      And a queue with quota "cpu=0", quota "cpu=1" for flavor "second", cohort "shared" and whenCanBorrow "TryNextFlavor"
      When a queued Job "train" is created
      Then the Workload of "train" has flavors "second"
      When a queued Job "next" is created
      Then the Workload of "next" has flavors "first"

  @PRE-19
  Rule: A job takes a later flavor that has room, unless its queue says to preempt in the earlier one
    Source: kueue:keps/582-preempt-based-on-flavor-order/README.md

    @PRE-19/default
    Scenario: By default nobody is preempted
      Given a queue with quota "cpu=1" and preemption "LowerPriority"
      And a priority class "high" with priority 100
      And a queued Job "train"
      And the Workload of "train" has flavors "first"
      When a queued Job "urgent" is created with priority class "high"
      Then the Workload of "urgent" has flavors "second"
      And the Workload of "train" has never been evicted

    @PRE-19/stop-search
    Scenario: Under MayStopSearch the newcomer takes the first flavor, and its victim moves to the second
      Releases: Kueue from v0.15.0

      Given a queue with quota "cpu=1", preemption "LowerPriority" and whenCanPreempt "MayStopSearch"
      And a priority class "high" with priority 100
      And a queued Job "train"
      And "train" is running
      When a queued Job "urgent" is created with priority class "high"
      Then the Workload of "urgent" has flavors "first"
      And the Workload of "train" has flavors "second"

  @PRE-20
  Rule: A queue's preference decides between preempting in one flavor and borrowing in another, where both can be done
    Source: kueue:site/content/en/docs/concepts/cluster_queue.md, kueue#13616
    Releases: Kueue from v0.15.0
    Known violation: Each preference does what the other one says
      Harm: work lost
      In: Kueue before v0.16.2
      Scenarios: preempt, borrow
      Step: the Workload of "urgent" has flavors "first"
      Seen: flavors "second"
      Step: the Workload of "urgent" has flavors "second"
      Seen: flavors "first"
      Report: kueue#9464
    Known violation: A job waits for a flavor in which it has nobody to preempt, beside one in which it could borrow
      Harm: job stuck
      In: Kueue from v0.16.2 before v0.18.5, v0.19.1
      Scenarios: no-victim
      Step: the Workload of "next" has flavors "second"
      Seen: no flavors
      Report: kueue#13616

    Scenario Outline: Under <preference> the newcomer gets the <flavor> flavor
      Given a queue "lender" with quota "cpu=0", quota "cpu=1" for flavor "second" and cohort "shared"
      And a queue with quota "cpu=0", quota "cpu=1" for flavor "first", cohort "shared", preemption "LowerPriority", whenCanBorrow "TryNextFlavor" and preference "<preference>"
      And a priority class "high" with priority 100
      And a queued Job "train"
      And "train" is running
      And the Workload of "train" has flavors "first"
      When a queued Job "urgent" is created with priority class "high"
      Then the Workload of "urgent" has flavors "<flavor>"

      Examples:
        | id      | preference              | flavor |
        | preempt | PreemptionOverBorrowing | first  |
        | borrow  | BorrowingOverPreemption | second |

    @PRE-20/no-victim
    Scenario: With nobody to preempt it borrows, however far up the tree the idle quota is
      Given a cohort "root" with quota "cpu=0" and quota "cpu=1" for flavor "second"
      And a cohort "team" with parent "root"
      And a queue "sibling" with quota "cpu=0", quota "cpu=1" for flavor "first" and cohort "team"
      And a queue with quota "cpu=0", quota "cpu=1" for flavor "first", borrowing limit "cpu=0" for flavor "first", cohort "team", preemption "LowerPriority", whenCanBorrow "TryNextFlavor" and preference "PreemptionOverBorrowing"
      And a queued Job "train"
      And the Workload of "train" has flavors "first"
      When a queued Job "next" is created
      Then the Workload of "next" has flavors "second"
