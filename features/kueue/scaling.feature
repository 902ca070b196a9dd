Feature: A StatefulSet that is scaled to zero, and back
  Zero is the only way to another size, as PAR-21 has it. Kueue keeps the Workload meanwhile, and puts it on hold.

  Releases: Kueue from v0.15.0

  @PAR-36
  Rule: A StatefulSet that comes back from zero with another size runs, and is charged, at that size
    Source: kueue:pkg/controller/jobs/statefulset/statefulset_reconciler.go
    Expectation: ours
    Known violation: The Workload keeps the old count, is finished as out of sync, and is never replaced
      Harm: job stuck
      In: Kueue from v0.17.7, v0.18.3
      Scenarios: larger
      Step: "db" has 3 running Pods
      Seen: 0 running Pods
      Report: none known
      Explored: INV-21 after no-replicas then more-replicas of StatefulSet
    Known violation: An admission that was under way overwrites the Finished condition
      Harm: wrong detail
      In: Kueue from v0.18.0
      Scenarios: larger
      Invariant: INV-11
      Seen: became unfinished
      Report: none known
      Racy: The Workload must be finished between the scheduler's choice of it and the write of the admission, as in WKL-07.
    Known violation: The Workload keeps the old count, and is charged for Pods that do not exist
      Harm: wrong share
      In: Kueue from v0.17.7, v0.18.3
      Scenarios: smaller
      Step: the queue has usage
      Seen: cpu=2
      Report: none known
      Explored: INV-17 "another number" after no-replicas then fewer-replicas of StatefulSet

    Scenario Outline: It had 2 Pods, and comes back with <size>
      Given a queue
      And a queued StatefulSet "db" with replicas 2
      And "db" has 2 running Pods
      And "db" is given replicas 0
      And "db" has 0 Pods
      And the controllers come to rest
      When "db" is given replicas <size>
      Then "db" has <size> running Pods
      And the queue has usage "cpu=<size>"

      Examples:
        | id      | size |
        | same    | 2    |
        | larger  | 3    |
        | smaller | 1    |

  @PAR-37
  Rule: A StatefulSet that is scaled to zero while it waits can be scaled up again
    Source: kueue:pkg/controller/jobs/statefulset/statefulset_webhook.go
    Expectation: ours
    Known violation: Only a Workload with quota is put on hold, and any other is taken for one that is still being deleted
      Harm: job stuck
      In: Kueue from v0.17.7, v0.18.3
      Step: the request is accepted
      Seen: still being deleted
      Report: none known
      Explored: lifts "still being deleted" after no-replicas of StatefulSet

    @PAR-37/waiting
    Scenario: Its queue has no quota all the while
      Given a queue with quota "cpu=0"
      And a queued StatefulSet "db" with replicas 2
      And "db" stays waiting
      And "db" is given replicas 0
      And "db" has 0 Pods
      And the controllers come to rest
      When "db" is given replicas 2
      Then the request is accepted

  @PAR-38
  Rule: A StatefulSet whose Workload is deleted gets another
    Kueue takes its finalizer off the Workload whenever it finds no Pod of the set, and never puts it back.

    Source: kueue:pkg/controller/jobs/statefulset/statefulset_reconciler.go
    Expectation: ours
    Known violation: A Workload without its finalizer goes unnoticed, and the Pods stay gated for ever
      Harm: job stuck
      In: Kueue from v0.17.7, v0.18.3
      Step: the Workload of "db" is replaced
      Seen: it is gone
      Report: none known
      Explored: INV-21 after delete-workload of StatefulSet

    @PAR-38/after-zero
    Scenario: It has been scaled to zero once, and now waits
      Given a queue
      And a queued StatefulSet "db" with replicas 2
      And "db" has 2 running Pods
      And "db" is given replicas 0
      And "db" has 0 Pods
      And the queue is given quota "cpu=0"
      And the controllers come to rest
      And "db" is given replicas 2
      And "db" has 2 gated Pods
      And the controllers come to rest
      When someone deletes the Workload of "db"
      Then the Workload of "db" is replaced

  @PAR-39
  Rule: A StatefulSet at zero gets no quota, whatever happens to its queue
    Source: kueue#12233
    Known violation: Stopping the queue overwrites the hold, so the Workload is admitted once the queue goes on
      Harm: wrong share
      In: Kueue from v0.17.7, v0.18.3
      Step: the queue keeps usage
      Seen: cpu=2
      Report: none known
      Racy: Kueue puts the Workload on hold again if it happens to look at the StatefulSet afterwards.
      Explored: INV-18 "wants no Pods" after no-replicas then hold or drain or drain-local or delete-local of StatefulSet

    @PAR-39/queue-held
    Scenario: Its queue is held for a while
      Given a queue
      And a queued StatefulSet "db" with replicas 2
      And "db" has 2 running Pods
      And "db" is given replicas 0
      And "db" has 0 Pods
      And the controllers come to rest
      When the queue is given stop policy "Hold"
      And the controllers come to rest
      And the queue is given stop policy "None"
      Then the queue keeps usage "cpu=0"
