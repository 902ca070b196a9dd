Feature: Kueue's override beside everyone else's
  Kueue places a TrainJob by writing an override of its own, and takes it back on eviction. It shares the list with the
  user and the platform. Each side must leave the other's entries alone, and the two together must add up to a Pod that
  can run where it was admitted.

  Releases: Kueue from v0.14.0

  @ADM-11 @founding
  Rule: Every new TrainJob gains one empty override of Kueue's, after all others
    Source: kueue#10127, trainer#2856, kueue#15210
    Also known as: KUE-01
    Releases: Kueue from v0.17.0 with Trainer from v2.2.0
    Known violation: Kueue's override is appended even where there is one, so an exported TrainJob is refused (O2, D16)
      Harm: job stuck
      In: Kueue before v0.19.4
      Scenarios: from-export
      Step: a TrainJob "copy" is tried
      Seen: Duplicate value
      Report: kueue#15210

    Scenario Outline: A <job> has it, last and empty
      When a <job> "train" is tried with selector "pool=blue" in override "example.com/alice"
      Then "train" has managers "example.com/alice, kueue.x-k8s.io/manager" in that order
      And Kueue's override of "train" has no jobs

      Examples:
        | id       | job             |
        | queued   | queued TrainJob |
        | unqueued | TrainJob        |

    @ADM-11/counts-toward-limit
    Scenario: It takes one of the sixteen places
      When a TrainJob "train" is tried with override count 15
      Then "train" has override count 16
      When a TrainJob "train" is tried with override count 16
      Then the request is refused because of "Too many"

    @ADM-11/from-export
    Scenario: A TrainJob made from the spec of a stored one has it once
      Given a suspended TrainJob "train" with selector "pool=blue" in override "example.com/alice"
      When a TrainJob "copy" is tried with the spec of "train"
      Then "copy" has managers "example.com/alice, kueue.x-k8s.io/manager"

  @ADM-12 @founding
  Rule: Admission writes each pod set's placement into Kueue's override
    Source: kueue#6597, kueue#10127

    @ADM-12/each-pod-set
    Scenario: Two jobs on two flavors each get their own labels and tolerations
      Given a flavor "blue" with node labels "pool=blue" and tolerations "pool=blue:NoSchedule"
      And a flavor "green" with node labels "pool=green" and tolerations "pool=green:NoSchedule"
      And a queue with quota "cpu=1"
      And a runtime with jobs "node, helper"
      When a queued TrainJob "train" is created
      Then Kueue's override of "train" has selector "pool=blue" for job "node" and tolerations "pool=blue:NoSchedule" for job "node"
      And Kueue's override of "train" has selector "pool=green" for job "helper" and tolerations "pool=green:NoSchedule" for job "helper"

  @ADM-13
  Rule: The placement is written no later than the TrainJob is resumed
    Today that takes two writes. One would do.

    Source: kueue#8296

    @ADM-13/order
    Scenario: The TrainJob is never unsuspended without its placement
      Given a flavor with node labels "pool=blue"
      And a queue with quota "cpu=0"
      And a queued TrainJob "train"
      And "train" is waiting
      When the queue is given quota "cpu=1"
      Then these come about in order:
        | Kueue's override of "train" has selector "pool=blue" |
        | "train" is unsuspended                               |

  @ADM-14 @founding
  Rule: Admission leaves other owners' overrides as they were
    Source: trainer#2856, kueue#14722, kueue#14836
    Known violation: Kueue drops fields newer than its Trainer library, and the charged job never starts (O8)
      Harm: job stuck
      In: Kueue with Trainer from v2.3.0
      Scenarios: grace-period, scheduler
      Step: the override "example.com/alice" of "train" is unchanged
      Seen: it has changed
      Invariant: INV-10
      Seen: another owner's override was changed
      Report: none known

    Scenario Outline: An override that sets <what> is the same after the start, time and all
      Given a flavor with node labels "pool=blue"
      And a queue with quota "cpu=0"
      And a queued TrainJob "train" with these overrides:
        | manager           | sets   |
        | example.com/alice | <sets> |
      And "train" is waiting
      When the queue is given quota "cpu=1"
      And "train" is unsuspended
      Then the override "example.com/alice" of "train" is unchanged
      And "train" is running

      Examples:
        Releases: Kueue from v0.14.5

        | id        | what                   | sets                                    |
        | placement | a selector and volumes | selector "zone=east" and volumes "data" |

      Examples:
        Releases: Trainer from v2.3.0

        | id           | what           | sets            |
        | grace-period | a grace period | grace period 60 |

      Examples:
        Releases: Trainer from v2.4.0

        | id        | what        | sets                        |
        | scheduler | a scheduler | scheduler "ktconform-other" |

  @ADM-15 @founding
  Rule: A user's override and Kueue's may name the same job, and their selectors combine
    Source: trainer#2871, trainer#2880
    Known violation: Trainer refuses Kueue's override as a duplicate, and the admitted job never starts (B35)
      Harm: job stuck
      In: Trainer before v2.1.0
      Step: "train" is running
      Seen: its Workload is admitted
      Report: trainer#2871

    @ADM-15/both-selectors
    Scenario: The Pods select both the user's label and the flavor's
      Given a flavor with node labels "pool=blue"
      And a queue
      When a queued TrainJob "train" is created with selector "zone=east"
      Then "train" is running
      And the JobSet of "train" has selector "zone=east, pool=blue"
      And the Pods of "train" have selector "zone=east, pool=blue"

  @ADM-16 @founding
  Rule: A flavor's tolerations add to those that the job was admitted with
    They do for a Job (TOL-12). For a TrainJob they travel in an override, and Trainer lets the last override's
    tolerations replace all others (MRG-07). Jobs that were made before admission hide the loss until one is made anew.

    Source: kueue#15161, kueue#15162
    Known violation: The flavor's tolerations replace the runtime's and the user's (O1)
      Harm: wrong placement
      In: Kueue before v0.19.4
      Scenarios: runtime, user, placed
      Step: the JobSet of "train" has tolerations "own=yes:NoSchedule, pool=spot:NoSchedule"
      Seen: tolerations "pool=spot:NoSchedule"
      Step: the Pods of "train" have node "spot"
      Seen: no node
      Report: kueue#15161

    Background:
      Given a flavor with tolerations "pool=spot:NoSchedule"
      And a queue with quota "cpu=0"

    Scenario Outline: The JobSet has the <id>'s toleration and the flavor's
      Given a runtime with <runtime's>
      And a queued TrainJob "train" with <user's>
      And "train" is waiting
      When the queue is given quota "cpu=1"
      And "train" is running
      Then the JobSet of "train" has tolerations "own=yes:NoSchedule, pool=spot:NoSchedule"

      Examples:
        | id      | runtime's                        | user's       |
        | runtime | tolerations "own=yes:NoSchedule" | no overrides |

      Examples:
        Releases: Trainer from v2.1.0

        | id   | runtime's      | user's                           |
        | user | no tolerations | tolerations "own=yes:NoSchedule" |

    @ADM-16/placed @needs-nodes
    Scenario: The Pod of a Job that is made anew still lands on a node with both taints
      Given a node "spot" with taints "own=yes:NoSchedule, pool=spot:NoSchedule"
      And a runtime with tolerations "own=yes:NoSchedule"
      And a queued TrainJob "train"
      And "train" is waiting
      And the queue is given quota "cpu=1"
      And the Pods of "train" have node "*"
      When someone deletes the Jobs of "train"
      And the Pods of "train" are replaced
      Then the Pods of "train" have node "spot"

  @ADM-17 @founding
  Rule: The placement reaches the JobSet, its Jobs and their Pods
    Source: kueue#6597

    Background:
      Given a flavor with node labels "pool=spot" and tolerations "pool=spot:NoSchedule"
      And a queue

    @ADM-17/every-level
    Scenario: Each has the flavor's label and toleration
      When a queued TrainJob "train" is created
      Then the JobSet of "train" has selector "pool=spot" and tolerations "pool=spot:NoSchedule"
      And the Jobs of "train" have selector "pool=spot" and tolerations "pool=spot:NoSchedule"
      And the Pods of "train" have selector "pool=spot" and tolerations "pool=spot:NoSchedule"

    @ADM-17/placed @needs-nodes
    Scenario: The Pod lands on the flavor's tainted node, and not on an open one beside it
      Given a node "open" with label "pool=other"
      And a node "spot" with label "pool=spot" and taints "pool=spot:NoSchedule"
      When a queued TrainJob "train" is created
      Then the Pods of "train" have node "spot"

  @ADM-21 @founding
  Rule: Eviction removes Kueue's placement, and nothing else
    Source: trainer#2856, trainer#2871
    Releases: Kueue from v0.14.5
    Known violation: Unless the Pods have a label of their own, JobSet refuses the change and keeps the placement (O15)
      Harm: job stuck
      In: Kueue
      Scenarios: jobset
      Step: the JobSet of "train" has selector "zone=east"
      Seen: pool=blue
      Report: none known
    Known violation: A user's override that bears Kueue's pod set label is taken for Kueue's, and lost
      Harm: wrong detail
      In: Kueue from v0.15.0 before v0.17.0
      Scenarios: lookalike
      Step: the override "example.com/alice" of "train" is unchanged
      Seen: it has changed
      Seen: it is gone
      Invariant: INV-10
      Seen: another owner's override was lost
      Report: trainer#2856

    Background:
      Given a flavor with node labels "pool=blue"
      And a queue

    Scenario Outline: The user's override <which> is as it was, and Kueue's is empty
      Given a queued TrainJob "train" with these overrides:
        | manager           | sets   |
        | example.com/alice | <sets> |
      And "train" has job status "active=1"
      When the queue is given stop policy "HoldAndDrain"
      And "train" is waiting
      Then the override "example.com/alice" of "train" is unchanged
      And Kueue's override of "train" has no jobs

      Examples:
        | id        | which                        | sets                                   |
        | trainjob  | with a selector              | selector "zone=east"                   |
        | lookalike | with Kueue's own label on it | Pod label "kueue.x-k8s.io/podset=node" |

    Scenario Outline: The JobSet of a job <which> loses the placement too
      Given a queued TrainJob "train" with <sets>
      And "train" has job status "active=1"
      And the JobSet of "train" has selector "pool=blue" among others
      When the queue is given stop policy "HoldAndDrain"
      And "train" is waiting
      Then the JobSet of "train" has selector "zone=east"

      Examples:
        | id              | which               | sets                                             |
        | jobset          | with no Pod labels  | selector "zone=east"                             |
        | jobset-labelled | with its own labels | selector "zone=east" and Pod label "team=vision" |

  @ADM-22
  Rule: Kueue notes in an annotation where its overrides begin
    This was the first of three ways of telling Kueue's overrides from the rest.

    Source: trainer#2856, kueue:pkg/controller/jobs/trainjob/trainjob_controller.go@v0.14.4
    Status: superseded
    Releases: Kueue before v0.15.0

    @ADM-22/index
    Scenario: The annotation is there while the job runs, and goes on eviction
      Given a queue
      When a queued TrainJob "train" is created
      Then "train" has annotation "kueue.x-k8s.io/trainjob-override-idx=0"
      When the queue is given stop policy "HoldAndDrain"
      Then "train" has no annotation "kueue.x-k8s.io/trainjob-override-idx"

  @ADM-23
  Rule: Kueue knows its overrides by a label
    This was the second way. ADM-21 records what it cost; managers are the third.

    Source: kueue#7389
    Status: superseded
    Releases: Kueue from v0.15.0 before v0.17.0

    @ADM-23/label
    Scenario: Kueue's override bears the pod set label, and there is no annotation
      Given a queue
      When a queued TrainJob "train" is created with selector "zone=east"
      Then Kueue's override of "train" has Pod label "kueue.x-k8s.io/podset=node"
      And "train" has no annotation "kueue.x-k8s.io/trainjob-override-idx"

  @ADM-24
  Rule: A job that is admitted again on another flavor has only that flavor's placement
    Source: kueue:pkg/controller/jobs/trainjob/trainjob_controller.go, jobset#1294
    Releases: Kueue from v0.14.5
    Known violation: The Jobs keep the old flavor's placement, so the Pods need a node that is in both (O4)
      Harm: wrong placement
      In: JobSet
      Scenarios: pods
      Step: the Pods of "train" have selector "zone=east"
      Seen: selector "pool=blue, zone=east"
      Report: jobset#1294

    Background:
      Given a flavor "blue" with node labels "pool=blue"
      And a flavor "east" with node labels "zone=east"
      And a queue
      And a queued TrainJob "train"
      And "train" has job status "active=1"
      And the Pods of "train" have selector "pool=blue"
      And the queue is given stop policy "HoldAndDrain"
      And "train" is waiting
      When the queue is given quota "cpu=0" for flavor "blue" and stop policy "None"
      And "train" is running

    @ADM-24/templates
    Scenario: Kueue's override and the JobSet select the new flavor alone
      Then Kueue's override of "train" has selector "zone=east"
      And the JobSet of "train" has selector "zone=east"
      And the Workload of "train" is the original

    @ADM-24/pods
    Scenario: The Pods select the new flavor alone
      Then the Pods of "train" have selector "zone=east"

  @ADM-25
  Rule: Starting the same admission twice does not repeat the placement
    Source: kueue#8269
    Releases: Kueue from v0.14.5
    Known violation: Kueue's overrides are doubled (B10)
      Harm: wrong detail
      In: Kueue before v0.14.8, v0.15.2
      Step: Kueue's override of "train" has jobs
      Seen: jobs "node, node
      Report: kueue#8269

    @ADM-25/suspended-by-hand
    Scenario: A job that is suspended by hand is resumed with one placement for each pod set
      Given a flavor with node labels "pool=blue"
      And a queue
      And a queued TrainJob "train"
      And "train" is running
      When someone suspends "train"
      Then "train" is running
      And Kueue's override of "train" has jobs "node"

  @ADM-33
  Rule: A TrainJob that spells out an empty or false value is managed like any other
    Client libraries write such values unasked. Kueue writes the whole TrainJob back without them, which Trainer takes
    for a change to an immutable field.

    Source: trainer#3888, kueue#14836
    Known violation: A TrainJob with an empty or false value is admitted and charged, and stays suspended for ever (O14, D1)
      Harm: job stuck
      In: Kueue before v0.18.7, v0.19.3 with Trainer from v2.2.0
      Scenarios: empty-variable, writable-mount
      Step: "train" is running
      Seen: suspended with 0 running Pods; its JobSet is suspended; its Workload is admitted
      Report: trainer#3888
    Known violation: A false value is dropped from the user's override (O14)
      Harm: wrong detail
      In: Kueue before v0.18.7, v0.19.3 with Trainer before v2.2.0
      Scenarios: writable-mount
      Invariant: INV-10
      Seen: another owner's override was changed
      Report: trainer#3888
    Known violation: Resumed by hand, a TrainJob with an empty value cannot be suspended again, and makes Pods without quota (O14)
      Harm: Pods without quota
      In: Kueue before v0.18.7, v0.19.3 with Trainer from v2.2.0
      Scenarios: resumed-by-hand
      Step: "train" is suspended
      Seen: unsuspended
      Invariant: INV-01
      Seen: had no admitted Workload
      Report: trainer#3888

    Scenario Outline: One with <what> starts
      Given a queue
      When a queued TrainJob "train" is created with <traits>
      Then "train" is running

      Examples:
        | id             | what              | traits         |
        | empty-variable | an empty variable | variables "X=" |

      Examples:
        Releases: Trainer from v2.1.0

        | id             | what                           | traits                                                                                                |
        | writable-mount | a mount that is not read-only  | volumes "data" and container field "volumeMounts: [{name: data, mountPath: /data, readOnly: false}]"  |

    @ADM-33/resumed-by-hand @disturbs-controllers
    Scenario: One that is resumed by hand while it waits is suspended again
      Given a queue with quota "cpu=0"
      And a queued TrainJob "train" with variables "X="
      And "train" is waiting
      When someone resumes "train"
      Then "train" is suspended

  @ADM-34
  Rule: Applying a TrainJob's unchanged manifest again does no harm
    GitOps tools do this all day. The patch replaces the whole list of overrides, and the manifest lacks Kueue's.

    Source: kueue#10127, kueue:pkg/controller/jobs/trainjob/trainjob_webhook.go
    Expectation: ours
    Known violation: Kueue's override is lost and never put back, so the job is admitted and never starts (O3)
      Harm: job stuck
      In: Kueue from v0.17.0
      Scenarios: waiting
      Step: "train" is running
      Seen: suspended with 0 running Pods; its JobSet is suspended; its Workload is admitted
      Report: none known
      Explored: INV-20 after placed then apply-again of TrainJob
    Known violation: The patch would drop Kueue's override, so it is refused though the job names no queue (D17)
      Harm: job stuck
      In: Kueue from v0.17.0 with Trainer from v2.2.0
      Scenarios: unqueued
      Step: the request is accepted
      Seen: can only be modified
      Report: none known

    @ADM-34/waiting
    Scenario: A waiting job still starts
      Releases: Kueue from v0.14.5

      Given a queue with quota "cpu=0"
      And a queued TrainJob "train" with selector "zone=east"
      And "train" is waiting
      When the manifest of "train" is applied again
      And the queue is given quota "cpu=1"
      Then "train" is running

    @ADM-34/unqueued
    Scenario: A running job that names no queue accepts it
      Given a TrainJob "train" with selector "zone=east"
      When the manifest of "train" is applied again
      Then the request is accepted

  @ADM-35
  Rule: A later override cannot move a job off the flavor that it is charged to
    Source: kueue:pkg/controller/jobs/trainjob/trainjob_controller.go, kueue#1264
    Expectation: ours
    Releases: Kueue from v0.14.5
    Known violation: An override after Kueue's wins, and the Pods run on another flavor's nodes (O10)
      Harm: wrong placement
      In: Kueue from v0.17.0
      Step: the Pods of "train" have never had selector
      Seen: selector "pool=gold"
      Invariant: INV-08
      Seen: a Pod selects pool=gold
      Report: none known

    @ADM-35/appended
    Scenario: No Pod selects the nodes that a late override asks for
      Given a flavor with node labels "pool=blue"
      And a queue with quota "cpu=0"
      And a queued TrainJob "train"
      And "train" is waiting
      When "train" gains selector "pool=gold" in override "example.com/late"
      And the queue is given quota "cpu=1"
      Then the Pods of "train" have never had selector "pool=gold"
