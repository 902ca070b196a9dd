Feature: Asking for a topology
  A job asks for a topology in the annotations of its Pod templates, which no schema checks. A request that Kueue cannot
  follow must be refused while its author is still there to mend it, and must not wait in a queue for ever.

  Releases: Kueue from v0.14.0

  @TAS-09
  Rule: A TrainJob's request comes from its runtime's Pod template, or else from an override of that, and from nowhere else
    Source: kueue#7249, kueue:pkg/controller/jobs/trainjob/trainjob_controller.go
    Releases: Kueue from v0.14.5

    Background:
      Given a queue with quota "cpu=0"
      And a runtime with required level "block"

    @TAS-09/runtime
    Scenario: The runtime's level holds against an annotation on the TrainJob itself
      When a queued TrainJob "train" is created with annotation "kueue.x-k8s.io/podset-required-topology=rack"
      Then the Workload of "train" has required level "block"

    @TAS-09/override
    Scenario: An override's level replaces the runtime's
      When a queued TrainJob "train" is created with required level "rack"
      Then the Workload of "train" has required level "rack"

  @TAS-10
  Rule: A request that makes no sense is refused, whether or not the job names a queue
    What counts is the runtime and the overrides together.

    Source: kueue:pkg/controller/jobs/trainjob/trainjob_webhook.go, kueue:pkg/controller/jobframework/tas_validation.go
    Releases: Kueue from v0.14.5

    Scenario Outline: A TrainJob with <what> is refused
      Given a runtime
      When a TrainJob "train" is tried with <request>
      Then the request is refused because of "<reason>"

      Examples:
        | id          | what                      | request                              | reason                           |
        | no-label    | a level that is no label  | required level "a rack"              | podset-required-topology*a rack  |
        | level-alone | a slice level and no size | slice level "rack"                   | podset-slice-size*must be set    |
        | size-alone  | a slice size and no level | slice size 1                         | podset-slice-size*may not be set |
        | size-zero   | slices of no Pods         | slice level "rack" and slice size 0  | greater than or equal to 1       |
        | size-above  | a slice above its count   | slice level "rack" and slice size 2  | greater than pod set count       |
        | group-alone | a group and no level      | pod set group "all"                  | podset-group-name*may not be set |

    @TAS-10/halves
    Scenario: An override may repeat the runtime's kind of request, and may not add another kind
      Given a runtime with required level "block"
      When a TrainJob "sound" is tried with required level "rack", slice level "rack" and slice size 1
      Then the request is accepted
      When a TrainJob "train" is tried with preferred level "rack"
      Then the request is refused because of "more than one topology annotation"

  @TAS-17
  Rule: A group must be a pod set of one Pod and one other pod set, both with the same level
    Source: kueue#7061, kueue:pkg/controller/jobframework/tas_validation.go
    Releases: Kueue from v0.15.0
    Known violation: The groups of a TrainJob are not checked (TAS-D4)
      Harm: missing check
      In: Kueue
      Scenarios: trainjob
      Step: the request is refused
      Seen: accepted
      Report: none known

    @TAS-17/jobset
    Scenario: A JobSet's sound group is accepted, and each unsound one is refused
      When a queued JobSet "sound" is tried with required level "rack", pod set group "all" and jobs "leader, node"
      Then the request is accepted
      When a queued JobSet "unlike" is tried with required level "rack", pod set group "all", jobs "leader, node" and required level "block" for job "leader"
      Then the request is refused because of "topology consistent with"
      When a queued JobSet "three" is tried with required level "rack", pod set group "all" and jobs "leader, helper, node"
      Then the request is refused because of "exactly 2 pod sets"
      When a queued JobSet "leaderless" is tried with required level "rack", pod set group "all", parallelism 2, completions 2 and jobs "leader, node"
      Then the request is refused because of "at least one pod set has only 1 replica"

    @TAS-17/trainjob
    Scenario: A TrainJob whose group has two levels is refused
      Given a runtime with required level "rack", pod set group "all" and jobs "leader, node"
      When a queued TrainJob "train" is tried with required level "block" for job "leader"
      Then the request is refused because of "topology consistent with"

  @TAS-33
  Rule: A job that says that it is not unconstrained is either refused or run
    Source: kueue#15262
    Known violation: It is accepted, and waits for a level that it never named (TAS-D12)
      Harm: job stuck
      In: Kueue
      Step: the request is refused, or else "train" has 1 running Pod
      Seen: 0 running Pods
      Report: kueue#15262

    @TAS-33/false
    Scenario: A Job has unconstrained set to false
      Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
      And a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a"
      When a queued Job "train" is created with unconstrained "false"
      Then the request is refused, or else "train" has 1 running Pod

  @TAS-37
  Rule: A Workload is refused unless its slices have both a level and a size above zero
    Whoever writes a Workload directly meets none of the checks on jobs.

    Source: kueue#13737
    Known violation: A Workload's slices are not checked
      Harm: missing check
      In: Kueue before v0.19.1
      Step: the request is refused
      Seen: accepted
      Report: kueue#13737

    @TAS-37/edited
    Scenario: The slices of a waiting Workload are edited into three kinds of nonsense
      Given a queue with quota "cpu=0"
      And a queued Job "train" with slice level "rack" and slice size 1
      And "train" is waiting
      When the Workload of "train" is given field "spec.podSets[0].topologyRequest.podSetSliceSize: 0"
      Then the request is refused because of "podSetSliceSize*greater than 0"
      When the Workload of "train" is given no field "spec.podSets[0].topologyRequest.podSetSliceSize"
      Then the request is refused because of "podSetSliceSize*must be set"
      When the Workload of "train" is given no field "spec.podSets[0].topologyRequest.podSetSliceRequiredTopology"
      Then the request is refused because of "podSetSliceSize*may not be set"
