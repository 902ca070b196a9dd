@founding
Feature: runtimeRef
  A TrainJob says almost nothing itself: its runtime supplies the images, the jobs and the Pods. So the reference must
  mean one runtime, for the whole life of the job, and never one from another team's namespace.

  @REF-01
  Rule: A TrainJob names its runtime
    Source: trainer#2223, trainer#2198

    Scenario Outline: A TrainJob with <what> is refused
      When a suspended TrainJob "train" is tried with <trait>
      Then the request is refused because of "spec.runtimeRef*Required value"

      Examples:
        | id           | what                     | trait                      |
        | no-reference | no reference             | no field "spec.runtimeRef" |
        | no-name      | a reference with no name | no runtime                 |

  @REF-02
  Rule: A reference means a cluster runtime unless it says otherwise
    Source: trainer#2198, trainer#2201, trainer#2260

    @REF-02/defaults
    Scenario: The kind and the group are filled in
      When a TrainJob "train" is tried with no runtime kind and no runtime group
      Then "train" has runtime kind "ClusterTrainingRuntime" and runtime group "trainer.kubeflow.org"

  @REF-03
  Rule: The reference cannot change, even while the job is suspended
    Source: trainer#2304, trainer#2198

    Scenario Outline: Another <id> is refused, though that runtime exists
      Given a runtime "other"
      And a namespaced runtime "first"
      And a runtime "first"
      And a suspended TrainJob "train"
      When "train" is given <change>
      Then the request is refused because of "spec.runtimeRef*immutable"

      Examples:
        | id   | change                         |
        | name | runtime "other"                |
        | kind | runtime kind "TrainingRuntime" |

  @REF-04
  Rule: The runtime must exist first
    Where Kueue is installed, either product's webhook may be the one that refuses.

    Source: trainer#2248, kueue:pkg/controller/jobs/trainjob/trainjob_webhook.go
    Also known as: KUE-02

    Scenario Outline: A TrainJob is refused until its <runtime> exists
      When a TrainJob "train" is tried with runtime "late" and runtime kind "<kind>"
      Then the request is refused because of "late*not found"
      When a <runtime> "late" is created
      And a TrainJob "train" is tried with runtime "late" and runtime kind "<kind>"
      Then the request is accepted

      Examples:
        | id         | runtime            | kind                   |
        | cluster    | runtime            | ClusterTrainingRuntime |
        | namespaced | namespaced runtime | TrainingRuntime        |

  @REF-05
  Rule: A namespaced runtime serves its own namespace only
    Source: trainer#2198

    Background:
      Given a namespaced runtime with namespace "other"

    @REF-05/other-namespace
    Scenario: A runtime that works in its namespace is not found from another
      When a TrainJob "neighbour" is tried with namespace "other"
      Then the request is accepted
      When a TrainJob "train" is tried
      Then the request is refused because of "not found"

    @REF-05/no-namespace-field
    Scenario: A reference cannot name a namespace
      When a TrainJob "train" is tried with field "spec.runtimeRef.namespace: other"
      Then the request is refused because of "unknown field*runtimeRef.namespace"

  @REF-06
  Rule: The kind decides between two runtimes of one name
    Source: trainer#2198

    Scenario Outline: A <kind> is used when it is asked for
      Given a runtime "same" with image "example.com/cluster:1"
      And a namespaced runtime "same" with image "example.com/namespaced:1"
      When a suspended TrainJob "train" is created with runtime kind "<kind>"
      Then the JobSet of "train" has image "example.com/<id>:1"

      Examples:
        | id         | kind                   |
        | cluster    | ClusterTrainingRuntime |
        | namespaced | TrainingRuntime        |

  @REF-07
  Rule: No other kind or group is a runtime
    Source: trainer#2307

    Scenario Outline: An unknown <id> is refused
      When a TrainJob "train" is tried with <trait>
      Then the request is refused because of "unsupported runtime" or "runtime*not found"

      Examples:
        | id    | trait                       |
        | kind  | runtime kind "OtherRuntime" |
        | group | runtime group "example.com" |

  @REF-08
  Rule: The drafts' version fields do not exist
    Drafts gave the reference a version or an apiVersion, and made TrainingRuntime the default. REF-02 is what shipped.

    Source: trainer#2198
    Status: superseded

    Scenario Outline: The field <name> is unknown
      When a TrainJob "train" is tried with field "spec.runtimeRef.<name>: v1alpha1"
      Then the request is refused because of "unknown field*runtimeRef.<name>"

      Examples:
        | id          | name       |
        | version     | version    |
        | api-version | apiVersion |

  @REF-09
  Rule: A runtime in use outlives its deletion until its last job is gone
    From Trainer 2.3 the snapshot of REF-10 takes the place of this.

    Source: trainer#2608, trainer#2625, trainer#3716
    Status: superseded
    Releases: Trainer before v2.3.0

    @REF-09/held
    Scenario: The runtime goes when its job does
      Given a runtime
      And a suspended TrainJob "train"
      And the runtime has finalizer "trainer.kubeflow.org/resource-in-use"
      When someone deletes the runtime
      Then the runtime stays being deleted
      When someone deletes "train"
      Then the runtime is gone

  @REF-10
  Rule: A job keeps its runtime as it was when the job began
    Source: trainer#3580
    Releases: Trainer from v2.3.0

    @REF-10/snapshot
    Scenario: A later edit reaches new jobs, and not even a remade JobSet of the old one
      Given a runtime with image "example.com/train:1"
      And a suspended TrainJob "train"
      And the snapshot of "train" has name "train-runtime-snapshot" and owner "TrainJob train"
      And "train" is stopped
      When the runtime is given image "example.com/train:2"
      And a suspended TrainJob "later" is created
      And the JobSet of "later" has image "example.com/train:2"
      And someone deletes the JobSet of "train"
      Then the JobSet of "train" is replaced
      And the JobSet of "train" has image "example.com/train:1"

  @REF-11
  Rule: A runtime's trainer job has a container called node, and a fit number of replicas
    Source: trainer#2533, trainer#2722, trainer#4250, trainer#3686
    Known violation: An update of a namespaced runtime is not checked (D7)
      Harm: missing check
      In: Trainer before v2.4.0
      Scenarios: update-namespaced
      Step: the request is refused
      Seen: accepted
      Report: trainer#3686

    Scenario Outline: A new runtime with <flaw> is refused
      When a runtime is created with <trait>
      Then the request is refused because of "<cause>"

      Examples:
        Releases: Trainer from v2.1.0

        | id           | flaw                     | trait              | cause              |
        | no-container | no container called node | containers "other" | required container |

      Examples:
        Releases: Trainer before v2.4.0

        | id           | flaw         | trait      | cause            |
        | two-replicas | two replicas | replicas 2 | always must be 1 |

      Examples:
        Releases: Trainer from v2.4.0

        | id          | flaw        | trait      | cause                      |
        | no-replicas | no replicas | replicas 0 | greater than or equal to 1 |

    Scenario Outline: A <runtime> cannot lose that container later
      Releases: Trainer from v2.1.0

      Given a <runtime>
      When the <runtime> is given containers "other"
      Then the request is refused because of "required container"

      Examples:
        | id                | runtime            |
        | update-cluster    | runtime            |
        | update-namespaced | namespaced runtime |

  @REF-12
  Rule: Using a deprecated runtime draws a warning
    Source: trainer#2791, trainer#3966
    Releases: Trainer from v2.1.0

    Scenario Outline: A TrainJob on a deprecated <runtime> is accepted with a warning
      Given a <runtime> with label "trainer.kubeflow.org/support=deprecated"
      When a TrainJob "train" is tried
      Then the request is accepted with a warning about "is deprecated"

      Examples:
        | id      | runtime |
        | cluster | runtime |

      Examples:
        Releases: Trainer from v2.4.0

        | id         | runtime            |
        | namespaced | namespaced runtime |

  @REF-13
  Rule: A runtime's job has a name of twenty characters at most
    Source: trainer#4394
    Releases: Trainer from v2.4.0

    @REF-13/limit
    Scenario: Twenty characters are accepted and twenty-one are not
      When a runtime "fits" is created with jobs "node, twenty-characters-ok"
      Then the request is accepted
      When a runtime "long" is created with jobs "node, twenty-one-characters"
      Then the request is refused because of "no more than 20 characters"

  @REF-14
  Rule: A job carries on from its snapshot when its runtime is deleted
    Source: trainer#3923, trainer#3960
    Releases: Trainer from v2.3.0
    Known violation: Every update is checked against the live runtime, and refused (D5)
      Harm: job stuck
      In: Trainer before v2.4.0
      Step: someone resumes
      Seen: not found
      Report: trainer#3923
    Known violation: Kueue's webhook refuses every update of a TrainJob whose runtime is gone, queued or not (O7)
      Harm: job stuck
      In: Kueue from v0.14.0 with Trainer from v2.4.0
      Step: someone resumes
      Seen: vtrainjob.kb.io
      Report: none known

    @REF-14/resume
    Scenario: A suspended job can still be resumed
      Given a runtime
      And a suspended TrainJob "train"
      And "train" is stopped
      When someone deletes the runtime
      And someone resumes "train"
      Then "train" is running
