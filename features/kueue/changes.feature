Feature: Other changes to a queued job, its flavor and its priority
  A Workload is a copy of its job, made once. Whatever changes afterwards must either reach the copy or be refused.
  Otherwise a job waits for a reason that no longer exists, or runs on a reservation for something else.

  Releases: Kueue

  @TOL-17
  Rule: Changing the parallelism of a waiting Job keeps its place in the queue
    Source: kueue#1223
    Known violation: The Workload is made anew, at the back of the queue (B24)
      Harm: wrong share
      In: Kueue before v0.6.0
      Step: the Workload of "train" is the original
      Seen: a new one
      Report: kueue#1223

    @TOL-17/same-workload
    Scenario: The same Workload gets the new count
      Given a queue with quota "cpu=0"
      And a queued Job "train" with parallelism 3
      And "train" is waiting
      When "train" is given parallelism 2
      Then the Workload of "train" has count 2
      And the Workload of "train" is the original

  @TOL-18
  Rule: Changing the parallelism of a running Job stops it and queues it afresh
    Source: kueue:pkg/controller/jobframework/reconciler.go

    @TOL-18/grown
    Scenario: A Job that outgrows its quota waits on a new Workload
      Given a queue with quota "cpu=1"
      And a queued Job "train" with parallelism 1 and completions 4
      And "train" is running
      When "train" is given parallelism 2
      Then the Workload of "train" is replaced
      And the Workload of "train" has count 2
      And "train" is waiting
      And "train" has event "Stopped" and event "DeletedWorkload"

  @TOL-19
  Rule: An edit of the selector, affinity, labels or annotations does not by itself update the Workload
    This is how Kueue works today. TOL-26 says what users expect instead, and would replace it.

    Source: kueue#1264, kueue:pkg/util/equality/podset.go

    Background:
      Given a queue with quota "cpu=0"
      And a queued Job "train"
      And "train" is waiting

    @TOL-19/ignored
    Scenario: The Workload stays as it was
      When "train" gains selector "zone=east", affinity "disk=fast", Pod label "a=1" and Pod annotation "b=1"
      Then the Workload of "train" stays unchanged

    @TOL-19/carried-along
    Scenario: A later toleration edit brings the selector along
      Releases: Kueue from v0.6.0

      When "train" gains selector "zone=east"
      And "train" gains tolerations "pool=spot:NoSchedule"
      Then the Workload of "train" has tolerations "pool=spot:NoSchedule" and selector "zone=east"

  @TOL-20
  Rule: A selector that contradicts the flavor's fails the Workload for good
    Source: kueue#1180

    Scenario Outline: A <kind> whose selector changed while it was reserved never starts
      Given a flavor with node labels "pool=blue"
      And a queue with admission check "manual"
      And a queued <kind> "train"
      And the Workload of "train" is reserved
      When "train" is given selector "pool=green"
      And the Workload of "train" stays reserved
      And the check of "train" turns Ready
      Then the Workload of "train" has condition "Finished=True (FailedToStart)"
      And "train" gets no Pod

      Examples:
        | id  | kind |
        | job | Job  |

      Examples:
        Releases: Kueue from v0.11.0

        | id     | kind   |
        | jobset | JobSet |

  @TOL-21
  Rule: An edit of the job does not reactivate its Workload
    Source: kueue#8424
    Releases: Kueue from v0.6.0
    Known violation: Copying the edit sets the Workload active again (B11)
      Harm: wrong share
      In: Kueue before v0.14.8, v0.15.3
      Step: the Workload of "train" stays inactive
      Seen: pending
      Report: kueue#8424

    @TOL-21/toleration
    Scenario: A deactivated Workload takes the new toleration and stays inactive
      Given a queue with quota "cpu=0"
      And a queued Job "train"
      And "train" is waiting
      And someone deactivates the Workload of "train"
      When "train" gains tolerations "pool=spot:NoSchedule"
      Then the Workload of "train" has tolerations "pool=spot:NoSchedule"
      And the Workload of "train" stays inactive

  @TOL-22
  Rule: A job may change queue while it is suspended, and not while it runs
    Source: kueue:pkg/controller/jobframework/validation.go

    @TOL-22/move
    Scenario: A waiting Job moves to a queue with room, and then cannot move back
      Given a queue with quota "cpu=0"
      And a queue "roomy"
      And a queued Job "train"
      And "train" stays waiting
      When "train" is given queue "roomy"
      Then the Workload of "train" has queue "roomy"
      And "train" is running
      When "train" is given queue "main"
      Then the request is refused because of "queue-name*immutable"

    Scenario Outline: A running <kind> cannot move
      Given a queue
      And a queued <kind> "train"
      And "train" is running
      When "train" is given queue "other"
      Then the request is refused because of "queue-name*immutable"

      Examples:
        | id     | kind   |
        | jobset | JobSet |

      Examples:
        Releases: Kueue from v0.14.5

        | id       | kind     |
        | trainjob | TrainJob |

  @TOL-23
  Rule: A waiting job can be given a priority class, and cannot lose it
    Source: kueue#8480
    Releases: Kueue from v0.15.0
    Known violation: The new class never reaches the Workload (B14)
      Harm: wrong share
      In: Kueue before v0.15.3
      Scenarios: added
      Step: the Workload of "train" has priority 100
      Seen: priority 0
      Report: kueue#8480

    Background:
      Given a queue with quota "cpu=0"
      And a priority class "high" with priority 100

    @TOL-23/added
    Scenario: The Workload takes the class and its priority
      Given a queued Job "train"
      And "train" is waiting
      When "train" is given priority class "high"
      Then the Workload of "train" has priority 100 and priority class "high"

    @TOL-23/removed
    Scenario: Removing the class is refused
      Given a queued Job "train" with priority class "high"
      When "train" is given no priority class
      Then the request is refused because of "priority-class"

  @TOL-24
  Rule: A repeated variable does not keep a job from its Workload
    Kubernetes allows the repeat, and the last value counts. A Workload's schema does not allow it.

    Source: kueue#7425, kueue#9118
    Releases: Kueue from v0.13.0
    Known violation: No Workload can be made where a container repeats a name
      Harm: job stuck
      In: Kueue before v0.13.8, v0.14.3
      Scenarios: container
      Step: the Workload of "train" has variables
      Seen: there is none
      Report: kueue#7425
    Known violation: No Workload can be made where an init container repeats a name (B13)
      Harm: job stuck
      In: Kueue before v0.15.5, v0.16.2
      Scenarios: init-container
      Step: the Workload of "train" has variables
      Seen: there is none
      Report: kueue#9118

    Scenario Outline: The Workload has the last value of a variable that the <what> repeats
      Given a queue
      When a queued Job "train" is created with init containers "setup" and variables "A=1, A=2" for <what> "<name>"
      Then the Workload of "train" has variables "A=2" for <what> "<name>"
      And "train" is running

      Examples:
        | id             | what           | name  |
        | container      | container      | node  |
        | init-container | init container | setup |

  @TOL-25
  Rule: Editing a flavor retries the Workloads that it kept out
    Source: kueue#13687, kueue#13734
    Known violation: After its taint is removed, the Job waits until something else happens in the queue (B1)
      Harm: job stuck
      In: Kueue before v0.18.5, v0.19.1
      Scenarios: taint-removed
      Step: "train" is running
      Seen: its Workload is pending
      Report: kueue#13687
    Known violation: After its tolerations or labels are put right, the Job waits likewise (B2)
      Harm: job stuck
      In: Kueue before v0.18.5, v0.19.1
      Scenarios: toleration-added, label-corrected
      Step: "train" is running
      Seen: its Workload is pending
      Report: kueue#13734

    Scenario Outline: The Job starts, with nothing else happening, once the flavor <edit>
      Given a flavor with <before>
      And a queue
      And a queued Job "train" with selector "pool=spot"
      And "train" stays waiting
      When the flavor is given <after>
      Then "train" is running

      Examples:
        | id               | edit                 | before                        | after                              |
        | taint-removed    | loses its taint      | taints "pool=spot:NoSchedule" | no taints                          |
        | toleration-added | tolerates its taint  | taints "pool=spot:NoSchedule" | tolerations "pool=spot:NoSchedule" |
        | label-corrected  | gets the right label | node labels "pool=sopt"       | node labels "pool=spot"            |

  @TOL-26
  Rule: Correcting the selector of a waiting Job retries its admission
    The report that led to TOL-02 asked for this too, and only tolerations were fixed.

    Source: kueue#1264
    Expectation: ours
    Replaces: TOL-19
    Known violation: The Workload keeps the old selector, and the Job waits for ever (O9)
      Harm: job stuck
      In: Kueue
      Scenarios: waiting
      Step: "train" is running
      Seen: its Workload is pending
      Report: kueue#1264
    Known violation: A selector edit on a deactivated Job is undone (O9)
      Harm: wrong placement
      In: Kueue
      Scenarios: deactivated
      Step: "train" keeps selector
      Seen: selector "pool=sopt"
      Report: kueue#1264

    Background:
      Given a flavor with node labels "pool=spot"
      And a queue
      And a queued Job "train" with selector "pool=sopt"
      And "train" is waiting

    @TOL-26/waiting
    Scenario: The Job starts once its selector matches the flavor
      When "train" is given selector "pool=spot"
      Then "train" is running

    @TOL-26/deactivated
    Scenario: A deactivated Job keeps its corrected selector
      Releases: Kueue from v0.6.0

      Given someone deactivates the Workload of "train"
      And the Workload of "train" stays inactive
      When "train" is given selector "pool=spot"
      Then "train" keeps selector "pool=spot"

  @TOL-27
  Rule: A new value of a priority class reaches the Workloads that wait with it
    Source: kueue#8442
    Releases: Kueue from v0.15.0
    Known violation: The Workload keeps the old priority (B15)
      Harm: wrong share
      In: Kueue before v0.15.3
      Step: the Workload of "train" has priority 200
      Seen: priority 100
      Report: kueue#8442

    @TOL-27/raised
    Scenario: A waiting Workload gets the raised priority
      Given a queue with quota "cpu=0"
      And a priority class "high" with priority 100
      And a queued Job "train" with priority class "high"
      And "train" is waiting
      When the priority class "high" is given priority 200
      Then the Workload of "train" has priority 200

  @TOL-28
  Rule: A priority class that comes too late to count does not keep a job from starting
    A Workload that has reserved quota without a priority class can no longer be given one.

    Source: kueue#13871
    Releases: Kueue from v0.15.0
    Known violation: Kueue keeps trying to give the Workload the class, and never starts the job
      Harm: job stuck
      In: Kueue from v0.15.3 before v0.18.5, v0.19.1
      Step: "train" is running
      Seen: its Workload is admitted
      Report: kueue#13871

    @TOL-28/reserved
    Scenario: A Job is given its first priority class while it waits for a check
      Given a queue with admission check "manual"
      And a priority class "high" with priority 100
      And a queued Job "train"
      And the Workload of "train" is reserved
      When "train" is given priority class "high"
      And the Workload of "train" stays reserved
      And the check of "train" turns Ready
      Then "train" is running

  @TOL-29
  Rule: A suspended job that is taken out of its queue holds no quota there
    Source: kueue:pkg/controller/jobframework/reconciler.go
    Expectation: ours
    Releases: Kueue from v0.15.0
    Known violation: Kueue forgets the job and keeps its Workload, which holds quota until the job is deleted
      Harm: wrong share
      In: Kueue
      Scenarios: job, jobset
      Step: the request is refused, or else
      Seen: accepted, with
      Report: none known
      Explored: INV-20 "admitted" after unqueue of Job, JobSet, TrainJob, Pod
      Explored: INV-17 after unqueue of Job, JobSet, TrainJob, Pod

    Scenario Outline: A <kind> loses its queue's name while it waits for a check
      Given a queue with admission check "manual"
      And a queued <kind> "train"
      And the Workload of "train" stays reserved
      And the queue has field "status.reservingWorkloads: 1"
      When "train" is given no queue
      Then the request is refused, or else the queue has field "status.reservingWorkloads: 0"

      Examples:
        | id     | kind   |
        | job    | Job    |
        | jobset | JobSet |

  @TOL-30
  Rule: A waiting StatefulSet's new priority class is either refused or used
    Source: kueue:pkg/controller/jobs/statefulset/statefulset_reconciler.go
    Expectation: ours
    Releases: Kueue from v0.15.0
    Known violation: The class is accepted, and never reaches the Workload
      Harm: wrong share
      In: Kueue from v0.15.6, v0.16.2
      Step: the request is refused, or else
      Seen: accepted, with priority 0
      Report: none known
      Explored: INV-17 "another priority class" after high-class of StatefulSet

    @TOL-30/added
    Scenario: It is given its first class
      Given a queue with quota "cpu=0"
      And a priority class "high" with priority 100
      And a queued StatefulSet "db"
      And "db" stays waiting
      When "db" is given priority class "high"
      Then the request is refused, or else the Workload of "db" has priority 100
