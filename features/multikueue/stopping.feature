Feature: Stopping a job that runs on a worker
  A job can be ended on either cluster, and the other must follow. Otherwise Pods run that nobody has quota for, or quota is
  held for Pods that are gone.

  Releases: Kueue from v0.15.0

  Background:
    Given a worker "east"
    And on the worker "east", a queue with quota "cpu=1" and preemption "LowerPriority"

  @MKW-08
  Rule: A job that is deleted on the manager is removed from its worker, with its charge
    Source: kueue:pkg/controller/admissionchecks/multikueue/workload.go

    @MKW-08/deleted
    Scenario: The copy, its Pod and its Workload go
      Given a queue with admission check "MultiKueue"
      And a queued JobSet "train"
      And on the worker "east", "train" is running
      And on the worker "east", the queue has usage "cpu=1"
      When someone deletes "train"
      Then on the worker "east", "train" is gone
      And on the worker "east", the Pods of "train" are gone
      And on the worker "east", the Workload of "train" is gone
      And on the worker "east", the queue has usage "cpu=0"

  @MKW-09
  Rule: A job that the manager evicts leaves its worker, and is sent anew when it has quota again
    Source: kueue#8151
    Known violation: The copy runs on, and the evicted Workload never gives its quota back
      Harm: job stuck
      In: Kueue before v0.15.3
      Step: on the worker "east", "train" is gone
      Seen: the original
      Report: kueue#8151

    @MKW-09/drained
    Scenario: The manager's queue is drained, and then opened
      Given a queue with admission check "MultiKueue"
      And a queued Job "train"
      And "train" has active Pods 1
      When the queue is given stop policy "HoldAndDrain"
      Then on the worker "east", "train" is gone
      And on the worker "east", the Workload of "train" is gone
      And the Workload of "train" is without quota
      When the queue is given stop policy "None"
      Then on the worker "east", "train" is running
      And the Workload of "train" is admitted

  @MKW-10
  Rule: A job that its worker preempts is evicted on the manager, and moves to a worker that has room
    The manager must act on the eviction itself. The timeout for a lost worker, which is short here, is 15 minutes by default.

    Source: kueue#8477, kueue#9670, kueue#11378
    Known violation: The manager goes on calling the job admitted until it takes the worker for lost
      Harm: job stuck
      In: Kueue before v0.16.0
      Step: the Workload of "train" has event
      Seen: event
      Report: kueue#8477

    @MKW-10/preempted
    Scenario: The worker's own urgent Job pushes it to the second worker
      Given a worker "west"
      And on the worker "west", a queue with quota "cpu=0"
      And a queue with admission check "MultiKueue"
      And a queued Job "train"
      And "train" has active Pods 1
      And on the worker "west", the Workload of "train" is gone
      And on the worker "west", the queue is given quota "cpu=1"
      And on the worker "east", a priority class "high" with priority 100
      When on the worker "east", a queued Job "urgent" is created with priority class "high"
      Then the Workload of "train" has had condition "Evicted=True (AdmissionCheck)"
      And the Workload of "train" has event "MultiKueue: Workload evicted on worker"
      And on the worker "west", "train" is running
      And the Workload of "train" has worker "west"
      And on the worker "east", "train" is gone
      And on the worker "east", the Workload of "train" is gone

  @MKW-13
  Rule: A job whose copy is deleted on the worker is sent once more
    The worker marks the Workload of a deleted copy as finished, unless that is removed first. A finalizer on the copy
    lets the manager see the mark every time.

    Source: kueue#14997, kueue:pkg/controller/admissionchecks/multikueue/workload.go
    Known violation: The manager takes the deletion for the job's end, and its Job counts Pods that exist nowhere
      Harm: job stuck
      In: Kueue from v0.18.0 before v0.19.3
      Scenarios: copy
      Step: the Workload of "train" has been evicted
      Seen: finished
      Report: kueue#14997
    Known violation: A new copy runs, while the manager's Workload stays evicted for ever
      Harm: job stuck
      In: Kueue before v0.15.3
      Scenarios: workload, copy
      Step: the Workload of "train" is admitted
      Seen: evicted
      Report: kueue#8151
      Racy: the eviction ends if the manager has seen the old copy stop

    Background:
      Given a queue with admission check "MultiKueue"
      And a queued Job "train"
      And "train" has active Pods 1

    @MKW-13/workload
    Scenario: A new copy runs after the old one's Workload is deleted
      When on the worker "east", someone deletes the Workload of "train"
      Then the Workload of "train" has been evicted
      And on the worker "east", the Pods of "train" are replaced
      And the Workload of "train" is admitted

    @MKW-13/copy
    Scenario: A new copy runs after the old one is deleted
      Given on the worker "east", "train" gains finalizer "ktconform.example/hold"
      When on the worker "east", someone deletes "train"
      And on the worker "east", "train" stays being deleted
      And on the worker "east", "train" is given no finalizer "ktconform.example/hold"
      Then the Workload of "train" has been evicted
      And on the worker "east", the Pods of "train" are replaced
      And the Workload of "train" is admitted

  @INV-16
  Rule: A job runs on one worker at most, and only while it has quota there and on the manager
    Every scenario with a worker is held to this, and each cluster's own record to the other invariants. A stop is allowed the
    time that it takes to reach the worker. The manager does not answer for a worker that it cannot reach.

    Source: kueue:keps/693-multikueue/README.md

    @INV-16/two-with-room
    Scenario: Two workers have room for a Job, which is deleted once it runs
      Given a worker "west"
      And on the worker "west", a queue
      And a queue with admission check "MultiKueue"
      When a queued Job "train" is created
      And "train" keeps active Pods 1
      Then throughout, a job runs on one worker at most, under quota there and on the manager
      When someone deletes "train"
      Then throughout, a job runs on one worker at most, under quota there and on the manager
