Feature: A running job that is suspended by hand
  Kueue takes a flavor's placement back only as it suspends a job itself. Someone else may get there first.

  Releases: Kueue from v0.15.0

  @EVI-20
  Rule: A job that is suspended by hand as it is evicted loses its placement all the same
    Source: kueue:pkg/controller/jobframework/reconciler.go
    Expectation: ours
    Known violation: Kueue finds the job suspended, and leaves the flavor's selector on it
      Harm: wrong placement
      In: Kueue
      Invariant: INV-09
      Seen: still has the flavor's selector
      Report: none known
      Racy: The suspension must land before Kueue acts on the eviction.
      Explored: INV-09 "still has the flavor's selector" after suspend and deactivate or drain or drain-local or urgent-arrives or lender-returns or check-retry or check-rejected of Job, JobSet

    @EVI-20/deactivated
    Scenario: A JobSet is suspended straight after its Workload is deactivated
      Given a flavor with node labels "pool=blue"
      And a queue
      And a queued JobSet "train"
      And "train" stays running
      When someone deactivates the Workload of "train"
      And someone suspends "train"
      Then the controllers come to rest, and a job that lost its admission holds none of its placement

  @EVI-21
  Rule: A job that is stopped after its flavor has moved to other nodes runs again
    Source: kueue:pkg/controller/jobframework/reconciler.go, kueue:pkg/podset/podset.go
    Expectation: ours
    Known violation: The old selector clashes with the new one, and the Workload is finished though the job has not ended
      Harm: job stuck
      In: Kueue
      Scenarios: by-hand
      Step: "train" is running
      Seen: its Workload is finished
      Report: none known
      Explored: runs after relabel-flavor then suspend of Job, JobSet

    Background:
      Given a flavor with node labels "pool=blue"
      And a queue
      And a queued Job "train"
      And "train" stays running
      And the flavor is given node labels "pool=green"
      And the controllers come to rest

    @EVI-21/by-hand
    Scenario: Someone suspends it
      When someone suspends "train"
      Then the controllers come to rest
      And "train" is running

    @EVI-21/drained
    Scenario: Its queue is drained, and opened again
      When the queue is given stop policy "HoldAndDrain"
      Then "train" stays waiting
      When the queue is given stop policy "None"
      Then "train" is running
