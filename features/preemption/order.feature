Feature: Who is admitted next
  When there is not room for all, the order decides who waits. Kueue tells ages apart by whole seconds.

  Releases: Kueue

  @PRE-21
  Rule: A job that does not fit blocks those behind it in a StrictFIFO queue, and in no other
    Source: kueue:site/content/en/docs/concepts/cluster_queue.md

    @PRE-21/strict
    Scenario: A small job waits with room to spare, until the big one is withdrawn
      Given a queue with quota "cpu=1" and queueing strategy "StrictFIFO"
      And a queued Job "big" with requests "cpu=2"
      And "big" is waiting
      And a second has passed since "big" was queued
      When a queued Job "small" is created
      Then "small" stays waiting
      When someone deletes "big"
      Then "small" is running

    @PRE-21/default
    Scenario: By default the small job passes
      Given a queue with quota "cpu=1"
      And a queued Job "big" with requests "cpu=2"
      And "big" is waiting
      And a second has passed since "big" was queued
      When a queued Job "small" is created
      Then "small" is running

  @PRE-22
  Rule: A queue admits the highest priority first, and within a priority the oldest
    Source: kueue:site/content/en/docs/concepts/cluster_queue.md
    Releases: Kueue from v0.6.0

    @PRE-22/three-of-four
    Scenario: With room for three, the newest job starts for its priority, and the newest of the rest waits
      Given a queue with quota "cpu=3" and stop policy "Hold"
      And a priority class "high" with priority 100
      And a queued Job "first"
      And a second has passed since "first" was queued
      And a queued Job "second"
      And a second has passed since "second" was queued
      And a queued Job "third"
      And a second has passed since "third" was queued
      And a queued Job "urgent" with priority class "high"
      And "urgent" stays waiting
      When the queue is given stop policy "None"
      Then "urgent" is running
      And "first" is running
      And "second" is running
      And "third" stays waiting

  @PRE-23
  Rule: Quota that comes free goes to a job that need not borrow, whatever the age and priority of one that would
    Source: kueue:site/content/en/docs/concepts/cluster_queue.md

    @PRE-23/owner-first
    Scenario: The owner's plain job starts before an older and higher borrower
      Given a queue with quota "cpu=1" and cohort "shared"
      And a queue "other" with quota "cpu=0" and cohort "shared"
      And a priority class "high" with priority 100
      And a queued Job "holder"
      And "holder" is running
      And a Job "borrower" with queue "other" and priority class "high"
      And a second has passed since "borrower" was queued
      And a queued Job "owner"
      And "owner" stays waiting
      When each Pod of "holder" succeeds
      Then "owner" is running
      And the Workload of "borrower" has never been admitted
