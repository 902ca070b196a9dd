Feature: What a Workload may say
  The API server checks the Pod template of a Job, and not that of a Workload. Anybody's controller may write one, and a
  JobSet's templates reach it unchecked. So Kueue must refuse what no Pod could be made from, before it holds quota.

  Releases: Kueue

  @WKL-01
  Rule: A Workload cannot ask for less than none of a resource
    Source: kueue#13391
    Known violation: A negative amount is accepted
      Harm: missing check
      In: Kueue before v0.18.5, v0.19.1
      Scenarios: requests, limits, whole-pod
      Step: the request is refused
      Seen: accepted
      Report: kueue#13391

    Scenario Outline: A negative amount in <where> is refused, and zero is not
      When a queued Workload "train" is tried with <amounts> "memory=0"
      Then the request is accepted
      When a queued Workload "train" is tried with <amounts> "memory=-1"
      Then the request is refused because of "memory*greater than or equal to 0"

      Examples:
        | id       | where                  | amounts  |
        | requests | a container's requests | requests |
        | limits   | a container's limits   | limits   |

      Examples:
        Releases: Kueue from v0.15.0

        | id        | where                | amounts      |
        | whole-pod | a Pod's own requests | Pod requests |

  @WKL-02
  Rule: A container cannot ask for the resource "pods", by which Kueue counts Pods
    A limit with no request is charged as a request, so it must be refused likewise.

    Source: kueue#13391, kueue:pkg/webhooks/workload_webhook.go
    Known violation: Among the limits, it is accepted
      Harm: missing check
      In: Kueue before v0.18.5, v0.19.1
      Scenarios: limits
      Step: the request is refused
      Seen: accepted
      Report: kueue#13391

    Scenario Outline: It is refused among the <id>
      When a queued Workload "train" is tried with <id> "cpu=1, pods=1"
      Then the request is refused because of "<id>*reserved"

      Examples:
        | id       |
        | requests |
        | limits   |

  @WKL-03
  Rule: A Workload cannot give its Pods a label or an annotation that no Pod may have
    Source: kueue#13679
    Known violation: It is accepted, and so can hold quota for Pods that are never made
      Harm: missing check
      In: Kueue before v0.18.5, v0.19.1
      Scenarios: label, annotation
      Step: the request is refused
      Seen: accepted
      Report: kueue#13679

    Scenario Outline: A malformed <id> is refused, and a sound one is not
      When a queued Workload "train" is tried with Pod <id> "<sound>"
      Then the request is accepted
      When a queued Workload "train" is tried with Pod <id> "<malformed>"
      Then the request is refused because of "template.metadata.<id>s"

      Examples:
        | id         | sound          | malformed      |
        | label      | team=red-lions | team=red lions |
        | annotation | run-by=ann     | run by=ann     |

  @WKL-04
  Rule: A Workload cannot be marked as reserved unless it says what it was given
    The webhook of an older release has the same defect, and drops the connection, which cannot be told from an outage.

    Source: kueue#14014
    Releases: Kueue from v0.9.0
    Known violation: The webhook panics, and its refusal names no field
      Harm: wrong detail
      In: Kueue before v0.18.5, v0.19.1
      Step: the request is refused
      Seen: panic
      Report: kueue#14014

    @WKL-04/no-admission
    Scenario: The refusal names the missing field
      Given a queued Workload "train"
      When someone marks "train" as reserved, and records no admission
      Then the request is refused because of "status.admission: Required"

  @WKL-07
  Rule: A Workload that has been finished because its job is gone is not admitted afterwards
    Source: kueue:pkg/scheduler/scheduler.go
    Expectation: ours
    Releases: Kueue from v0.15.0
    Known violation: An admission that was under way overwrites the Finished condition
      Harm: wrong detail
      In: Kueue from v0.18.0
      Invariant: INV-11
      Seen: became unfinished
      Report: none known
      Racy: The job must go between the scheduler's choice of its Workload and the write of the admission.
      Explored: INV-11 "became unfinished" after delete or orphan of Job, JobSet, TrainJob, Pod, StatefulSet, Deployment
      Explored: INV-11 "became unfinished" after check-retry or check-rejected or drain or drain-local or deactivate or urgent-arrives or lender-returns or delete-pods of Pod, Deployment

    @WKL-07/at-once
    Scenario: A JobSet is deleted straight after its creation
      Given a queue
      And a queued JobSet "train"
      When someone deletes "train"
      Then the controllers come to rest, and inactive and finished Workloads stay out
      And the queue has usage "cpu=0"

  @WKL-09
  Rule: A Job that grows as it is admitted is charged for its new size
    Source: kueue:pkg/scheduler/scheduler.go
    Expectation: ours
    Releases: Kueue from v0.15.0
    Known violation: An admission that was under way is written with the old count, and the further Pods are never charged
      Harm: Pods without quota
      In: Kueue
      Step: the queue has usage "cpu=3"
      Seen: cpu=2
      Invariant: INV-07
      Seen: and its Workload reserves 2
      Report: none known
      Racy: The new count must reach the Workload between the scheduler's choice of it and the write of the admission.
      Explored: INV-07 "and its Workload reserves" after new then more-parallel of Job

    @WKL-09/at-once
    Scenario: Its parallelism is raised straight after its creation
      Given a queue with quota "cpu=8"
      And a queued Job "train" with parallelism 2 and completions 4
      When "train" is given parallelism 3
      Then "train" has 3 running Pods
      And the queue has usage "cpu=3"
