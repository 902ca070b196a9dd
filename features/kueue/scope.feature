Feature: Which jobs Kueue manages
  An operator says what Kueue manages: which namespaces, which kinds, and whether a job must name a queue. The worst
  mistake is half-way, where a webhook suspends a job that no controller will ever resume.

  Releases: Kueue

  @PAR-24
  Rule: Where Kueue manages every job, one that names no queue is held until it does
    Source: kueue:pkg/controller/jobframework/defaults.go

    @PAR-24/held
    Scenario: The Job is suspended, and runs once it is given a queue
      Given Kueue is configured to manage jobs that name no queue
      And a queue
      When a Job "train" is created
      Then "train" as created is suspended
      And the Workload of "train" has no queue
      And "train" has 0 Pods
      When "train" is given queue "main"
      Then "train" has been running

  @PAR-25
  Rule: Where Kueue manages every job, those in an excluded namespace are untouched, and so are their children
    Source: kueue#3712, kueue#7703, kueue#7649
    Releases: Kueue from v0.10.0
    Known violation: The children are suspended, and their Pods deleted (B34)
      Harm: work lost
      In: Kueue before v0.13.10, v0.14.5
      Scenarios: child, jobset, trainjob
      Step: the Jobs of "train" have never been suspended
      Seen: suspended
      Invariant: INV-12
      Seen: an unmanaged Job was suspended
      Seen: an unmanaged JobSet was suspended
      Report: kueue#7649

    Background:
      Given Kueue is configured to manage jobs that name no queue
      And Kueue is configured to ignore excluded namespaces
      And the namespace is excluded

    @PAR-25/child
    Scenario: A Job and a Job that it controls both run
      When a Job "train" is created
      And a Job "child" is created with owner "train"
      Then the Jobs of "train" have never been suspended
      And "train" has 2 running Pods
      And "train" gets no Workload

    Scenario Outline: A <kind> runs, with none of its Jobs suspended
      When a <kind> "train" is created
      Then the Jobs of "train" have never been suspended
      And "train" is running
      And "train" gets no Workload

      Examples:
        | id       | kind     |
        | jobset   | JobSet   |
        | trainjob | TrainJob |

  @PAR-26
  Rule: Naming a queue earns no Workload in an excluded namespace
    Source: kueue#5638, kueue#7493
    Releases: Kueue from v0.15.0

    @PAR-26/no-workload
    Scenario: A queued Job there is ignored
      Given Kueue is configured to ignore excluded namespaces
      And the namespace is excluded
      And a queue
      When a queued suspended Job "train" is created
      Then "train" gets no Workload

  @PAR-27
  Rule: A queue called default takes the jobs of its namespace that name none
    Source: kueue#3610, kueue#5451
    Releases: Kueue from v0.12.0

    Background:
      Given a queue "default" with quota "cpu=0"

    @PAR-27/labelled
    Scenario: A Job is labelled and waits, and one that names another queue keeps it
      When a Job "train" is created
      And a Job "named" is tried with queue "other"
      Then "train" as created has queue "default"
      And "train" is waiting
      And "named" has queue "other"

    @PAR-27/kept
    Scenario: The label cannot then be removed
      Releases: Kueue from v0.12.2

      Given a Job "train"
      When "train" is given no queue
      Then the request is refused because of "queue-name"

  @PAR-28
  Rule: The default queue is applied neither to children nor in an excluded namespace
    Source: kueue#3795, kueue#13374, kueue#13375
    Releases: Kueue from v0.12.0
    Known violation: A Job in an excluded namespace is labelled and suspended, and then ignored for good (B3)
      Harm: job stuck
      In: Kueue before v0.18.5, v0.19.1
      Scenarios: excluded
      Step: "train" has no queue
      Seen: queue "default"
      Report: kueue#13374

    Scenario Outline: A <kind> is labelled and its Jobs are not
      Given a queue "default"
      When a <kind> "train" is created
      Then "train" has queue "default"
      And the Jobs of "train" have no queue
      And "train" is running

      Examples:
        | id     | kind   |
        | jobset | JobSet |

      Examples:
        Releases: Kueue from v0.14.0

        | id       | kind     |
        | trainjob | TrainJob |

    @PAR-28/excluded
    Scenario: A Job in an excluded namespace is left as it is
      Given Kueue is configured to ignore excluded namespaces
      And the namespace is excluded
      And a queue "default"
      When a Job "train" is tried
      Then "train" has no queue
      And "train" is unsuspended

  @PAR-29
  Rule: A kind whose integration is off passes through unchanged
    The JobSet that is really created is suspended. Otherwise its controller and Kueue would fight over its Jobs for ever.

    Source: kueue#10315
    Known violation: With the Job integration off, its webhook refuses every Job (B36)
      Harm: job stuck
      In: Kueue from v0.17.0 before v0.17.1
      Scenarios: job
      Step: a queued Job
      Seen: mjob.kb.io
      Report: kueue#10315

    @PAR-29/jobset
    Scenario: A queued JobSet is not suspended, and it is its Jobs that get Workloads
      Releases: Kueue from v0.11.4

      Given Kueue is configured without its JobSet integration
      And Kueue is configured to manage jobs that name no queue
      When a queued JobSet "eager" is tried
      And a queued suspended JobSet "train" is created
      Then "eager" is unsuspended
      And the Workloads of "train" have owner "Job train-node-0"
      And the Workloads of "train" have never had owner "JobSet train"

    @PAR-29/job
    Scenario: A queued Job runs with no Workload
      Given Kueue is configured without its Job integration
      When a queued Job "train" is created
      Then "train" is running
      And "train" gets no Workload

  @PAR-34
  Rule: A queued job in an excluded namespace is not held back
    Kueue will never admit it there, so whatever holds it back does so for ever.

    Source: kueue#13375, kueue:pkg/controller/jobframework/defaults.go
    Expectation: ours
    Releases: Kueue from v0.15.0
    Known violation: A queued job in an excluded namespace is suspended, and nothing resumes it (O11)
      Harm: job stuck
      In: Kueue
      Scenarios: job, trainjob
      Step: "train" as created is unsuspended
      Seen: suspended
      Invariant: INV-12
      Seen: was suspended
      Report: none known
    Known violation: A queued Deployment's Pods are gated in an excluded namespace, and nothing ungates them (O11)
      Harm: job stuck
      In: Kueue
      Scenarios: deployment
      Step: "web" has 1 running Pod
      Seen: 0 running Pods
      Invariant: INV-12
      Seen: an unmanaged Pod was gated
      Report: none known

    Background:
      Given Kueue is configured to ignore excluded namespaces
      And the namespace is excluded
      And a queue

    Scenario Outline: A queued <kind> runs
      When a queued <kind> "train" is created
      Then "train" as created is unsuspended
      And "train" is running

      Examples:
        | id       | kind     |
        | job      | Job      |
        | trainjob | TrainJob |

    @PAR-34/deployment
    Scenario: The Pods of a queued Deployment run
      When a queued Deployment "web" is created
      Then "web" has 1 Pod
      And "web" has 1 running Pod
