@founding
Feature: Tolerations, and changing them
  A flavor's taints keep jobs off nodes that are not meant for them. Someone whose job is kept out adds the toleration,
  and expects it to start. Kueue must notice that edit, and must not mistake its own additions at admission for one.

  Releases: Kueue

  @TOL-01
  Rule: A flavor's taint keeps out a job that does not tolerate it
    Source: kueue:pkg/scheduler/flavorassigner/flavorassigner.go

    Background:
      Given a flavor with taints "pool=spot:NoSchedule"
      And a queue

    @TOL-01/untolerated
    Scenario: A Job with no toleration waits, and is told why
      When a queued Job "train" is created
      Then "train" stays waiting because of "untolerated taint*spot"

    @TOL-01/tolerated
    Scenario: A Job with the toleration runs
      When a queued Job "train" is created with tolerations "pool=spot:NoSchedule"
      Then "train" is running

  @TOL-02
  Rule: Changing the tolerations of a waiting Job retries its admission
    Source: kueue#1304
    Known violation: The Workload keeps the old tolerations, and the Job waits for ever (B23)
      Harm: job stuck
      In: Kueue before v0.6.0
      Scenarios: matching, unrelated
      Step: the Workload of "train" has tolerations
      Seen: no tolerations
      Report: kueue#1304
    Known violation: An edit that lands while the scheduler is trying the Workload is lost, and the job waits on
      Harm: job stuck
      In: Kueue from v0.19.0
      Scenarios: matching
      Step: "train" is running
      Seen: though Kueue has seen its change
      Racy: the scheduler files the edited Workload under its verdict on the old one; the scenario waits for rest first
      Report: none known

    Background:
      Given a flavor with taints "pool=spot:NoSchedule"
      And a queue
      And a queued Job "train"
      And "train" is waiting because of "untolerated taint"

    @TOL-02/matching
    Scenario: A matching toleration gets the Job admitted
      Given "train" stays waiting
      When "train" gains tolerations "pool=spot:NoSchedule"
      Then the Workload of "train" has tolerations "pool=spot:NoSchedule"
      And "train" is running
      And the Workload of "train" is the original
      And "train" has event "UpdatedWorkload"

    @TOL-02/unrelated
    Scenario: An unrelated toleration leaves the Job waiting
      When "train" gains tolerations "pool=gpu:NoSchedule"
      Then the Workload of "train" has tolerations "pool=gpu:NoSchedule"
      And "train" stays waiting because of "untolerated taint"
      And the Workload of "train" has never been admitted

  @TOL-03
  Rule: Changing the tolerations of a waiting JobSet retries its admission
    Source: kueue#1304
    Known violation: The Workload keeps the old tolerations, and the JobSet waits for ever (B23)
      Harm: job stuck
      In: Kueue before v0.6.0
      Step: the Workload of "train" has tolerations
      Seen: no tolerations
      Report: kueue#1304

    @TOL-03/matching
    Scenario: A matching toleration gets the JobSet admitted
      Given a flavor with taints "pool=spot:NoSchedule"
      And a queue
      And a queued JobSet "train"
      And "train" stays waiting because of "untolerated taint"
      When "train" gains tolerations "pool=spot:NoSchedule"
      Then the Workload of "train" has tolerations "pool=spot:NoSchedule"
      And the Pods of "train" have tolerations "pool=spot:NoSchedule"
      And the Workload of "train" is the original

  @TOL-04
  Rule: Changing the tolerations of a waiting TrainJob retries its admission
    Source: kueue#1304, kueue:pkg/controller/jobs/trainjob/trainjob_controller.go
    Releases: Kueue from v0.14.5

    Background:
      Given a flavor with taints "pool=spot:NoSchedule"
      And a queue
      And a queued TrainJob "train" with selector "zone=east"
      And "train" is waiting because of "untolerated taint"

    @TOL-04/matching
    Scenario: A matching toleration in the user's override gets the TrainJob admitted
      Given "train" stays waiting
      When "train" gains tolerations "pool=spot:NoSchedule"
      Then the Workload of "train" has tolerations "pool=spot:NoSchedule"
      And the Pods of "train" have tolerations "pool=spot:NoSchedule"
      And the Workload of "train" is the original

    @TOL-04/unrelated
    Scenario: An unrelated toleration leaves the TrainJob waiting
      When "train" gains tolerations "pool=gpu:NoSchedule"
      Then the Workload of "train" has tolerations "pool=gpu:NoSchedule"
      And "train" stays waiting because of "untolerated taint"

  @TOL-05
  Rule: Removing, altering or reordering the tolerations of a waiting Job is copied too
    Source: kueue#1304, kueue:pkg/util/equality/podset.go
    Known violation: The Workload keeps the old tolerations (B23)
      Harm: wrong detail
      In: Kueue before v0.6.0
      Scenarios: removed, altered, reordered
      Step: the Workload of "train" has tolerations
      Seen: tolerations "a=1:NoSchedule, b=1:NoSchedule"
      Report: kueue#1304

    Scenario Outline: The Workload follows when a toleration is <id>
      Given a queue with quota "cpu=0"
      And a queued Job "train" with tolerations "a=1:NoSchedule, b=1:NoSchedule"
      And "train" is waiting
      When "train" is given tolerations "<list>"
      Then the Workload of "train" has tolerations "<list>" in that order
      And the Workload of "train" is the original

      Examples:
        | id        | list                           |
        | removed   | a=1:NoSchedule                 |
        | altered   | a=1:NoSchedule, b=2:NoSchedule |
        | reordered | b=1:NoSchedule, a=1:NoSchedule |

  @TOL-06
  Rule: A toleration change while quota is reserved replaces the Workload
    The flavor was chosen for the old tolerations, so the choice and the checks are made again.

    Source: kueue#1304
    Known violation: A reserved Workload is kept after its Job's tolerations change (B23)
      Harm: wrong placement
      In: Kueue before v0.6.0
      Step: the Workload of "train" is replaced
      Seen: the original
      Report: kueue#1304

    @TOL-06/reserved
    Scenario: A new Workload has the toleration, and waits for its check
      Given a queue with admission check "manual"
      And a queued Job "train"
      And the Workload of "train" is reserved
      When "train" gains tolerations "pool=spot:NoSchedule"
      Then the Workload of "train" is replaced
      And the Workload of "train" has tolerations "pool=spot:NoSchedule" and check "Pending"
      And "train" has event "DeletedWorkload"

  @TOL-07
  Rule: A toleration change after admission stops the job
    Three releases did this, until it was found to delete Pods that other controllers had merely adjusted. See TOL-08.

    Source: kueue#1304, kueue#2239
    Status: superseded
    Releases: Kueue from v0.6.0 before v0.6.3

    @TOL-07/pod
    Scenario: A running Pod that gains a toleration is deleted
      Given a queue
      And a queued Pod "train"
      And "train" is running
      When "train" gains tolerations "pool=spot:NoSchedule"
      Then "train" is gone

  @TOL-08
  Rule: A toleration change after admission is ignored
    Source: kueue#2239
    Known violation: The job is stopped, and a plain Pod is deleted (B25)
      Harm: work lost
      In: Kueue from v0.6.0 before v0.6.3
      Scenarios: pod, jobset
      Step: the Workload of "train" stays unchanged
      Seen: it is gone
      Seen: it has changed
      Report: kueue#2239

    @TOL-08/pod
    Scenario: A running Pod that gains a toleration runs on
      Given a queue
      And a queued Pod "train"
      And "train" is running
      When "train" gains tolerations "pool=spot:NoSchedule"
      Then the Workload of "train" stays unchanged
      And "train" is running

    @TOL-08/jobset
    Scenario: A JobSet that is suspended and edited in one request is resumed on the same Workload
      Given a queue
      And a queued JobSet "train"
      And "train" is running
      When "train" is given suspend "true" and tolerations "pool=spot:NoSchedule"
      Then the Workload of "train" stays unchanged
      And "train" is running
      And "train" has tolerations "pool=spot:NoSchedule"

  @TOL-09
  Rule: A running job refuses a toleration edit
    The refusal comes from Kubernetes, JobSet or Trainer. Kueue relies on it.

    Source: kueue#1304, trainer:pkg/runtime/framework/plugins/jobset/jobset.go

    Scenario Outline: A running <kind> refuses it, and its Workload is untouched
      Given a queue
      And a queued <kind> "train"
      And "train" is running
      When "train" gains tolerations "pool=spot:NoSchedule"
      Then the request is refused because of "<cause>"
      And the Workload of "train" is unchanged

      Examples:
        | id     | kind   | cause              |
        | job    | Job    | field is immutable |
        | jobset | JobSet | field is immutable |

      Examples:
        Releases: Kueue from v0.14.5

        | id       | kind     | cause                |
        | trainjob | TrainJob | can only be modified |

  @TOL-10
  Rule: Kueue does not mistake its own additions for a user's change
    Source: kueue#1304

    @TOL-10/started
    Scenario: A started Job keeps its Workload, which has none of the flavor's placement
      Given a flavor with node labels "pool=spot" and tolerations "pool=spot:NoSchedule"
      And a queue
      When a queued Job "train" is created
      Then the Pods of "train" have selector "pool=spot" and tolerations "pool=spot:NoSchedule"
      And the Workload of "train" stays the original
      And the Workload of "train" has no selector and no tolerations
      And "train" has never had event "DeletedWorkload"

  @TOL-11
  Rule: A suspended job that holds quota matches its Workload with or without the flavor's tolerations
    Source: kueue#1304

    @TOL-11/flavors-own
    Scenario: Giving a reserved Job exactly the flavor's tolerations keeps its Workload through to the start
      Given a flavor with tolerations "pool=spot:NoSchedule"
      And a queue with admission check "manual"
      And a queued Job "train"
      And the Workload of "train" is reserved
      When "train" gains tolerations "pool=spot:NoSchedule"
      Then the Workload of "train" stays the original
      When the check of "train" turns Ready
      Then "train" is running
      And the Workload of "train" is the original

  @TOL-12
  Rule: Admission adds the flavor's tolerations and node labels to a job's own
    Source: kueue#1248

    Scenario Outline: The Pods of a <kind> have both
      Given a flavor with node labels "pool=spot" and tolerations "pool=spot:NoSchedule"
      And a queue
      When a queued <kind> "train" is created with selector "zone=east" and tolerations "own=yes:NoSchedule"
      Then "train" has selector "zone=east, pool=spot" and tolerations "own=yes:NoSchedule, pool=spot:NoSchedule" in that order
      And the Pods of "train" have selector "zone=east, pool=spot" and tolerations "own=yes:NoSchedule, pool=spot:NoSchedule"

      Examples:
        | id     | kind   |
        | job    | Job    |
        | jobset | JobSet |

  @TOL-13
  Rule: A toleration that the job has already is not added again
    Source: kueue#2498
    Known violation: The Job gets two copies (B26)
      Harm: wrong detail
      In: Kueue before v0.7.1
      Step: "train" has tolerations
      Seen: pool=spot:NoSchedule, pool=spot:NoSchedule
      Report: kueue#2498

    @TOL-13/one-copy
    Scenario: A toleration of both the Job and the flavor is there once
      Given a flavor with tolerations "pool=spot:NoSchedule"
      And a queue
      When a queued Job "train" is created with tolerations "pool=spot:NoSchedule"
      Then "train" is running
      And "train" has tolerations "pool=spot:NoSchedule"

  @TOL-14
  Rule: A toleration with no operator is the same as one with Equal
    Source: kueue#11147
    Known violation: The job gets both spellings (B12)
      Harm: wrong detail
      In: Kueue before v0.16.9, v0.17.4
      Scenarios: job, pod
      Step: "train" has tolerations
      Seen: pool=spot:NoSchedule, pool=spot:NoSchedule
      Report: kueue#11147

    Scenario Outline: A <kind> that omits the operator gets no second copy from the flavor
      Given a flavor with tolerations "pool=spot:NoSchedule"
      And a queue
      When a queued <kind> "train" is created with Pod field "spec.tolerations: [{key: pool, value: spot, effect: NoSchedule}]"
      Then "train" is running
      And "train" has tolerations "pool=spot:NoSchedule"

      Examples:
        | id  | kind |
        | job | Job  |
        | pod | Pod  |

  @TOL-15
  Rule: A flavor's own tolerations satisfy its own taints
    Source: kueue#3722
    Known violation: The Job waits, though admission would give it the toleration (B27)
      Harm: job stuck
      In: Kueue before v0.9.2
      Scenarios: own-taint
      Step: "train" is running
      Seen: untolerated taint
      Report: kueue#3722

    @TOL-15/own-taint
    Scenario: A plain Job runs on a flavor that tolerates its own taint
      Given a flavor with taints "pool=spot:NoSchedule" and tolerations "pool=spot:NoSchedule"
      And a queue
      When a queued Job "train" is created
      Then "train" is running

    @TOL-15/other-taint
    Scenario: It waits on one that tolerates some other taint
      Given a flavor with taints "pool=spot:NoSchedule" and tolerations "pool=gpu:NoSchedule"
      And a queue
      When a queued Job "train" is created
      Then "train" is waiting because of "untolerated taint"

  @TOL-16
  Rule: Stopping a job takes back all that admission added
    Source: kueue#2691, kueue:pkg/podset/podset.go

    Scenario Outline: A preempted <kind> has its own placement, labels and annotations again
      Given a flavor with node labels "pool=spot" and tolerations "pool=spot:NoSchedule"
      And a queue with quota "cpu=1", preemption "LowerPriority" and admission check "manual"
      And a priority class "high" with priority 100
      And a queued <kind> "train" with selector "zone=east", tolerations "own=yes:NoSchedule" and Pod label "own=yes"
      And the Workload of "train" is reserved
      And the check of "train" turns Ready with label "added=yes" and annotation "added=yes"
      And the Pods of "train" have selector "zone=east, pool=spot", label "added=yes" and annotation "added=yes"
      When a queued Job "urgent" is created with priority class "high"
      Then "train" is stopped
      And "train" has selector "zone=east", tolerations "own=yes:NoSchedule" and Pod label "own=yes"
      And "train" has no Pod label "added" and no Pod annotation "added"

      Examples:
        | id     | kind   |
        | job    | Job    |
        | jobset | JobSet |
