Feature: What may hold a job back, and what may not
  Between its creation and its start, a job can be held by others than the scheduler, and can be edited while it is held.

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

  @WKL-06
  Rule: A priority class that comes too late for the Workload does not keep the job from starting
    A Workload that holds quota cannot gain a priority class. Its job can, as long as it is suspended.

    Source: kueue#13871
    Releases: Kueue from v0.15.0
    Known violation: Kueue tries to change the Workload for ever, and the admitted Job stays suspended
      Harm: job stuck
      In: Kueue from v0.15.3 before v0.18.5, v0.19.1
      Step: "train" is running
      Seen: its Workload is admitted
      Report: kueue#13871

    @WKL-06/reserved
    Scenario: A Job that is given a class while it waits for a check runs once the check passes
      Given a queue with admission check "manual"
      And a priority class "high" with priority 100
      And a queued Job "train"
      And the Workload of "train" is reserved
      When "train" is given priority class "high"
      And the Workload of "train" stays reserved
      And the check of "train" turns Ready
      Then "train" is running
