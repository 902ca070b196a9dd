Feature: Admission gates
  A job may name controllers that must each let go of it before Kueue considers it at all.

  Releases: Kueue

  @WKL-05
  Rule: Lifting a job's admission gate lets it start, and an event says that its Workload was told
    Source: kueue#14120
    Releases: Kueue from v0.19.0
    Known violation: A StatefulSet gets no event
      Harm: wrong detail
      In: Kueue before v0.19.1
      Scenarios: statefulset
      Step: "train" has event
      Seen: no event
      Report: kueue#14120

    Scenario Outline: A gated <kind> waits in an empty queue until the gate is lifted
      Given a queue
      And a queued <kind> "train" with admission gates "example.com/approval"
      And the Workload of "train" stays pending
      When "train" is given no admission gates
      Then "train" is running
      And "train" has event "UpdatedWorkload: *AdmissionGatedBy"

      Examples:
        | id          | kind        |
        | job         | Job         |
        | statefulset | StatefulSet |

  @WKL-08
  Rule: A gated Workload in a stopped queue comes to rest
    Source: kueue:pkg/controller/core/workload_controller.go
    Expectation: ours
    Releases: Kueue from v0.19.0
    Known violation: Kueue gives the gate and the queue as the reason by turns, and writes the Workload without end
      Harm: wrong detail
      In: Kueue
      Step: the controllers come to rest
      Seen: goes round in a loop
      Report: none known
      Racy: Each write sets off the next, and the loop may end, or pause for long enough to count as rest.
      Explored: rests after gated then hold or drain or drain-local or delete-local or delete-queue of Job, JobSet, TrainJob, Pod, StatefulSet

    @WKL-08/held
    Scenario: Its queue is held
      Given a queue
      And a queued Job "train" with admission gates "example.com/approval"
      And the Workload of "train" stays pending
      When the queue is given stop policy "Hold"
      Then the controllers come to rest
