Feature: Jobs under a LimitRange
  The API server applies a namespace's LimitRanges to Pods, and Kueue decides before there are any. So it has to foresee
  the defaults, or it charges for other Pods than will run; and the bounds, or it admits a job whose Pods are all refused.

  Releases: Kueue

  @LIM-01
  Rule: A container that requests nothing is charged the range's default
    Source: kueue:pkg/workload/resources.go

    @LIM-01/default
    Scenario: Only the Job that does not say gets the default
      Given a queue
      And a LimitRange "house" with default requests "cpu=2"
      When a queued Job "silent" is created with no requests
      And a queued Job "modest" is created with requests "cpu=1"
      Then the Workload of "silent" has charge "cpu=2"
      And the Pods of "silent" have requests "cpu=2"
      And the Workload of "modest" has charge "cpu=1"

  @LIM-02
  Rule: A container that gives only limits is charged those, whatever the range's default
    Kubernetes copies limits to missing requests before it looks at a LimitRange.

    Source: kueue#15039
    Known violation: It is charged the default, and its Pod requests the limit
      Harm: Pods without quota
      In: Kueue before v0.19.3
      Step: the Workload of "train" has never had charge
      Seen: cpu=1
      Invariant: INV-07
      Seen: its Pods request cpu=3, and its Workload reserves 1
      Report: kueue#15039

    @LIM-02/limits-only
    Scenario: The charge is what the Pod requests
      Given a queue
      And a LimitRange "house" with default requests "cpu=1"
      When a queued Job "train" is created with no requests and limits "cpu=3"
      Then the Pods of "train" have requests "cpu=3"
      And the Workload of "train" has never had charge "cpu=1"
      And the Workload of "train" has charge "cpu=3"

  @LIM-03
  Rule: A job whose Pods the range would refuse is not admitted
    Source: kueue:pkg/workload/resources.go

    @LIM-03/maximum
    Scenario: A Job at the maximum runs, and one above it waits
      Given a queue
      And a LimitRange "house" with maximum "cpu=2"
      When a queued Job "greedy" is created with requests "cpu=3" and limits "cpu=3"
      And a queued Job "modest" is created with requests "cpu=2" and limits "cpu=2"
      Then "modest" is running
      And the Workload of "greedy" stays pending because of "LimitRange"

  @LIM-04
  Rule: A change to the range reaches the jobs that wait
    Source: kueue:pkg/controller/core/workload_controller.go

    @LIM-04/lower-default
    Scenario: A lower default lets a Job fit its quota
      Given a queue with quota "cpu=2"
      And a LimitRange "house" with default requests "cpu=3"
      And a queued Job "train" with no requests
      And "train" stays waiting
      When "house" is given default requests "cpu=2"
      Then the Workload of "train" has charge "cpu=2"
