Feature: The life of a TrainJob
  Kueue frees quota when a TrainJob says that it has ended, and people stop watching it. So the status must follow the
  JobSet, and an ending must be final: a job that comes back to life runs uncharged and overwrites its own results.

  @LIF-01
  Rule: A TrainJob controls one JobSet of its own name, which goes when it does
    Source: trainer#2295

    @LIF-01/owned
    Scenario: Deleting the job removes its JobSet and Pods
      Given a TrainJob "train"
      And "train" is running
      And the JobSet of "train" has name "train", owner "TrainJob train" and field "metadata.ownerReferences[0].controller: true"
      When someone deletes "train"
      Then the JobSet of "train" is gone
      And the Pods of "train" are gone

  @LIF-02
  Rule: A TrainJob's name is an RFC 1035 label
    Source: trainer#2734, trainer#2767
    Releases: Trainer from v2.0.0-rc.2

    Scenario Outline: A name <flaw> is refused
      When a TrainJob "train" is tried with <trait>
      Then the request is refused because of "metadata.name"

      Examples:
        | id       | flaw                     | trait          |
        | digit    | that starts with a digit | name "1abc"    |
        | too-long | of 64 characters         | name length 64 |

  @LIF-03
  Rule: A job completes when its JobSet does
    Source: trainer#2322

    @LIF-03/all-pods
    Scenario: It is complete once all of its Pods have succeeded, and no sooner
      Given a TrainJob "train" with nodes 2
      And "train" has 2 running Pods
      When one Pod of "train" succeeds
      Then "train" has never been complete
      When each Pod of "train" succeeds
      Then "train" has condition "Complete=True (AllJobsCompleted)"

  @LIF-04
  Rule: A job fails when its JobSet does
    Source: trainer#2322

    Scenario Outline: One failed Pod fails a job <how>
      Given a runtime with <policy>
      And a TrainJob "train"
      When one Pod of "train" fails
      Then "train" has condition "Failed=True (<reason>)"

      Examples:
        | id          | how                   | policy                                                      | reason             |
        | no-policy   | with no policy        | no field "spec.template.spec.failurePolicy"                 | FailedJobs         |
        | no-restarts | with no restarts left | field "spec.template.spec.failurePolicy: {maxRestarts: 0}"  | ReachedMaxRestarts |

  @LIF-05
  Rule: A TrainJob reports its JobSet's counts of Jobs
    Kueue reads them to know when an evicted job has stopped.

    Source: trainer#2802
    Known violation: A TrainJob's counts of Jobs are never filled in
      Harm: wrong detail
      In: Trainer before v2.1.0
      Step: "train" has job status "suspended=1
      Seen: no job status
      Report: trainer#2802

    @LIF-05/counts
    Scenario: The counts follow one Job of two Pods from suspension to success
      Given a suspended TrainJob "train" with nodes 2
      And "train" has job status "suspended=1, active=0"
      When someone resumes "train"
      And "train" has 2 running Pods
      Then "train" has job status "suspended=0, active=1, ready=0"
      When each Pod of "train" turns ready
      Then "train" has job status "active=1, ready=1"
      When each Pod of "train" succeeds
      Then "train" has job status "active=0, succeeded=1, failed=0"

  @LIF-06
  Rule: An unfinished job gets a deleted JobSet back
    Source: trainer#2295

    @LIF-06/remade
    Scenario: The JobSet is made anew
      Given a TrainJob "train"
      And "train" is running
      When someone deletes the JobSet of "train"
      Then the JobSet of "train" is replaced

  @LIF-07
  Rule: A complete job is never run again
    Source: trainer#2981, trainer#3013
    Known violation: The JobSet is made anew and runs, while the job stays complete
      Harm: work lost
      In: Trainer from v2.1.0 before v2.2.0
      Step: the JobSet of "train" has never been replaced
      Seen: a new one
      Report: trainer#2981

    @LIF-07/stays-complete
    Scenario: Its deleted JobSet stays gone
      Given a TrainJob "train"
      And each Pod of "train" succeeds
      And "train" stays complete
      When someone deletes the JobSet of "train"
      And "train" gains label "nudge=1"
      Then the JobSet of "train" has never been replaced
      And "train" is complete

  @LIF-08
  Rule: A failed job is never run again
    Source: trainer#3737, trainer#3779, trainer#3891
    Known violation: The JobSet is made anew and runs, and the failure is forgotten (D2)
      Harm: work lost
      In: Trainer from v2.1.0 before v2.4.0
      Step: the JobSet of "train" has never been replaced
      Seen: a new one
      Report: trainer#3779

    @LIF-08/stays-failed
    Scenario: Its JobSet stays gone after a clean-up
      Given a TrainJob "train"
      And each Pod of "train" fails
      And "train" stays failed
      When someone deletes the JobSet of "train"
      And "train" gains label "nudge=1"
      Then the JobSet of "train" has never been replaced
      And "train" is failed

  @LIF-09
  Rule: A JobSet that cannot be written is reported as an event, and not as a condition
    Source: trainer#2621, trainer#2731
    Releases: Trainer from v2.0.0-rc.2

    @LIF-09/event
    Scenario: A failure policy for a job that does not exist draws a warning
      Given a runtime with field "spec.template.spec.failurePolicy.rules: [{name: r, action: FailJobSet, targetReplicatedJobs: [ghost]}]"
      When a TrainJob "train" is created
      Then "train" has event "TrainJobResourcesCreationFailed"
      And "train" keeps no condition
      And "train" has 0 JobSets

  @LIF-10
  Rule: A job that passes its deadline fails for good, and loses its JobSet
    Source: trainer#3258
    Releases: Trainer from v2.2.0

    @LIF-10/exceeded
    Scenario: The job fails and its JobSet stays gone
      Given a suspended TrainJob "train" with deadline 2
      And "train" is stopped
      And "train" has condition "Suspended=True"
      When someone resumes "train"
      Then "train" has condition "Failed=True (DeadlineExceeded)"
      And the JobSet of "train" is gone
      When "train" gains label "nudge=1"
      Then the JobSet of "train" stays gone

  @LIF-11
  Rule: The deadline does not run while a job is suspended, and starts afresh when it resumes
    Source: trainer#3258
    Releases: Trainer from v2.2.0

    @LIF-11/suspended
    Scenario: A suspended job outlives a later one with a longer deadline, and fails only after resuming
      Given a suspended TrainJob "train" with deadline 3
      And "train" has condition "Suspended=True"
      When a TrainJob "clock" is created with deadline 4
      And "clock" is failed
      Then "train" has never been failed
      When someone resumes "train"
      Then "train" has had condition "Suspended=False (Resumed)" and no condition "Failed"
      And "train" has condition "Failed=True (DeadlineExceeded)"

  @LIF-12
  Rule: A deadline is at least one second, and cannot change
    Source: trainer#3258
    Releases: Trainer from v2.2.0
    Known violation: A deadline can be added and removed, as only a changed value is checked (D10)
      Harm: missing check
      In: Trainer
      Scenarios: added, removed
      Step: the request is refused
      Seen: accepted
      Report: none known

    Scenario Outline: A deadline of <seconds> is refused
      When a TrainJob "train" is tried with deadline <seconds>
      Then the request is refused because of "activeDeadlineSeconds"

      Examples:
        | id       | seconds |
        | zero     | 0       |
        | negative | -1      |

    Scenario Outline: A deadline cannot be <id>
      Given a suspended TrainJob "train" with <before>
      When "train" is given <after>
      Then the request is refused because of "immutable"

      Examples:
        | id      | before       | after        |
        | changed | deadline 600 | deadline 900 |
        | added   | no deadline  | deadline 900 |
        | removed | deadline 600 | no deadline  |

  @LIF-13
  Rule: A name that is too long for the job's Pods is refused
    Source: trainer#4389
    Known violation: A TrainJob with too long a name is accepted, and no JobSet can be made
      Harm: missing check
      In: Trainer before v2.4.0
      Scenarios: too-long
      Step: the request is refused
      Seen: accepted
      Report: trainer#4389

    @LIF-13/longest
    Scenario: A name of 48 characters runs on the plain runtime
      When a TrainJob "train" is created with name length 48
      Then "train" is running

    @LIF-13/too-long
    Scenario: A name of 49 characters is refused
      When a TrainJob "train" is tried with name length 49
      Then the request is refused because of "metadata.name*too long"

  @LIF-14
  Rule: A deleted job's name can be used again at once
    Deleting a job and submitting it again is how people change one. A finalizer stands in for a slow garbage collector.

    Source: trainer#3960
    Expectation: ours
    Releases: Trainer from v2.3.0
    Known violation: A job of a reused name is refused until the old one's snapshot has been collected (D13)
      Harm: job stuck
      In: Trainer from v2.4.0
      Step: the request is accepted
      Seen: owned by another object
      Report: none known

    @LIF-14/reuse
    Scenario: The old job's snapshot does not stand in the way
      Given a suspended TrainJob "train"
      And the snapshot of "train" gains finalizer "ktconform.example/hold"
      And "train" is stopped
      When someone deletes "train"
      And the snapshot of "train" is being deleted
      And a suspended TrainJob "train" is tried
      Then the request is accepted
