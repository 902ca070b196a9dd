Feature: Which overrides are accepted, and when they may change
  A TrainJob that is accepted and can never run fails in silence: it has no condition to say so. And an override that
  changes under running Pods would make the TrainJob a false account of them. So mistakes must be refused at the door,
  and edits must wait until the job is suspended and idle.

  @DIA-01
  Rule: Another release's list of overrides is an unknown field
    The list has been podSpecOverrides, podTemplateOverrides and runtimePatches, all under one API version. A manifest
    written for another release loses its overrides with only a warning, unless the client asks for strict validation.

    Source: trainer#3309, trainer#2785

    Scenario Outline: <list> is refused when strict, and otherwise dropped with a warning
      When a TrainJob "train" is tried with field "spec.<list>: [{targetJobs: [{name: node}]}]"
      Then the request is refused because of "400*unknown field*<list>"
      When a TrainJob "train" is tried without strict validation with field "spec.<list>: [{targetJobs: [{name: node}]}]"
      Then the request is accepted with a warning about "unknown field*<list>"
      And "train" has no overrides

      Examples:
        Releases: Trainer from v2.1.0

        | id       | list             |
        | from-2-0 | podSpecOverrides |

      Examples:
        Releases: Trainer before v2.1.0 or Trainer from v2.2.0

        | id       | list                 |
        | from-2-1 | podTemplateOverrides |

  @DIA-02
  Rule: An override that is added to a suspended job reaches its JobSet, or is refused
    JobSet lets only placement, labels and annotations change. Trainer accepts more than that, and the TrainJob then
    says that it has resumed while its JobSet stays suspended.

    Source: trainer#2683, jobset:pkg/webhooks/jobset_webhook.go
    Expectation: ours
    Releases: Trainer from v2.0.0-rc.1
    Known violation: A late override that JobSet will refuse is accepted, and wedges the job (D9)
      Harm: missing check
      In: Trainer
      Scenarios: affinity, volume
      Step: the request is refused, or else
      Seen: accepted, with no affinity
      Seen: accepted, with no volumes
      Report: none known

    Background:
      Given a suspended TrainJob "train"
      And "train" is stopped

    Scenario Outline: A late <id> reaches the JobSet
      When "train" gains <trait>
      Then the JobSet of "train" has <trait>

      Examples:
        | id         | trait                              |
        | selector   | selector "pool=blue"               |
        | toleration | tolerations "pool=spot:NoSchedule" |
        | gate       | gates "example.com/late"           |

      Examples:
        Releases: Trainer from v2.1.0

        | id    | trait                   |
        | label | Pod label "team=vision" |

    Scenario Outline: A late <id> is applied or refused
      When "train" gains <trait>
      Then the request is refused, or else the JobSet of "train" has <trait>

      Examples:
        | id     | trait          |
        | volume | volumes "data" |

      Examples:
        Releases: Trainer from v2.1.0

        | id       | trait                |
        | affinity | affinity "pool=blue" |

  @VAL-01
  Rule: An override for a job that the runtime lacks is refused
    Source: trainer#2614, trainer#3948
    Known violation: An override for a missing job is accepted, and no JobSet is ever made (D3)
      Harm: missing check
      In: Trainer from v2.3.0
      Step: the request is refused
      Seen: accepted
      Report: trainer#3948

    @VAL-01/missing-job
    Scenario: A misspelt job is named in the refusal
      When a TrainJob "train" is tried with selector "pool=blue" for job "ghost"
      Then the request is refused because of "doesn't exist in the runtime job template"

  @VAL-02
  Rule: An override for a container that the job lacks is refused
    Source: trainer#2614, trainer#3948
    Known violation: An override for a missing container adds one with no image, and no Job can be made (D4)
      Harm: missing check
      In: Trainer
      Scenarios: container, init-container
      Step: the request is refused
      Seen: accepted
      Report: trainer#3948

    Scenario Outline: A misspelt <what> is refused
      When a TrainJob "train" is tried with variables "X=1" for <what> "ghost"
      Then the request is refused because of "doesn't exist in the runtime job"

      Examples:
        | id             | what           |
        | container      | container      |
        | init-container | init container |

  @VAL-03
  Rule: An override cannot set the variables of the trainer or of an initializer
    The TrainJob has fields of its own for those.

    Source: trainer#2614

    Background:
      Given a runtime with containers "node, sidecar, dataset-initializer, model-initializer"

    Scenario Outline: Variables for <id> are refused
      When a TrainJob "train" is tried with variables "X=1" for container "<id>"
      Then the request is refused because of "must not have envs"

      Examples:
        | id                  |
        | node                |
        | dataset-initializer |
        | model-initializer   |

    @VAL-03/sidecar
    Scenario: Variables for a sidecar are accepted
      When a TrainJob "train" is tried with variables "X=1" for container "sidecar"
      Then the request is accepted

  @VAL-04
  Rule: An override of the older lists names its jobs
    Source: trainer#2614

    @VAL-04/no-targets
    Scenario: An override with no jobs is refused
      Releases: Trainer before v2.2.0

      When a TrainJob "train" is tried with overrides "example.com/alice"
      Then the request is refused because of "targetJobs*Required value"

    @VAL-04/manager-only
    Scenario: A runtime patch may have nothing but a manager
      Releases: Trainer from v2.2.0

      When a TrainJob "train" is tried with overrides "example.com/alice"
      Then the request is accepted

  @VAL-05
  Rule: Overrides cannot change while the job stays unsuspended
    Source: trainer#2679, trainer#2683
    Releases: Trainer from v2.0.0-rc.1

    Scenario Outline: An override of a running job cannot be <id>
      Given a runtime with jobs "node, helper, spare"
      And a TrainJob "train" with these overrides:
        | manager           | sets                                  |
        | example.com/alice | selector "pool=blue"                  |
        | example.com/bob   | selector "pool=blue" for job "helper" |
      When "train" is given <change>
      Then the request is refused because of "can only be modified when the TrainJob is suspended"

      Examples:
        | id        | change                                                               |
        | changed   | selector "pool=green" in override "example.com/alice"                |
        | added     | selector "pool=blue" for job "spare" in override "example.com/carol" |
        | removed   | overrides "example.com/alice"                                        |
        | reordered | overrides "example.com/bob, example.com/alice"                       |

  @VAL-06
  Rule: Overrides can be edited while the job is suspended and idle
    Source: trainer#2683
    Known violation: Overrides are immutable
      Harm: job stuck
      In: Trainer before v2.0.0-rc.1
      Step: "train" is given
      Seen: immutable
      Report: trainer#2679

    @VAL-06/edit
    Scenario: The JobSet follows the edit
      Given a suspended TrainJob "train" with selector "pool=blue"
      And the JobSet of "train" has selector "pool=blue"
      When "train" is given selector "pool=green"
      Then the JobSet of "train" has selector "pool=green"

  @VAL-07
  Rule: No edit passes while a Job has active Pods
    Source: trainer#2683
    Releases: Trainer from v2.1.0

    @VAL-07/with-suspension
    Scenario: An edit in the request that suspends is refused, and passes once the job has stopped
      Given a TrainJob "train" with selector "pool=blue"
      And "train" has job status "active=1"
      When "train" is given suspend "true" and selector "pool=green"
      Then the request is refused because of "is still active"
      When someone suspends "train"
      And "train" has job status "active=0"
      And "train" is given selector "pool=green"
      Then the JobSet of "train" has selector "pool=green"

  @VAL-08
  Rule: One request may edit the overrides and resume the job
    Source: trainer#3043, trainer#3469, trainer#3489
    Releases: Trainer from v2.0.0-rc.1
    Known violation: An edit in the request that resumes is refused
      Harm: job stuck
      In: Trainer before v2.2.1
      Step: "train" is given
      Seen: can only be modified
      Report: trainer#3043

    @VAL-08/edit-and-resume
    Scenario: The Pods start with the new selector
      Given a suspended TrainJob "train"
      And "train" is stopped
      When "train" is given selector "pool=blue" and suspend "false"
      Then the Pods of "train" have selector "pool=blue"

  @VAL-09
  Rule: What is taken out of a suspended job's overrides stops having effect
    Source: trainer#2683, jobset#1294
    Releases: Trainer from v2.0.0-rc.1
    Known violation: JobSet adds the new placement to its Jobs' old one, so the Pods have both (D8)
      Harm: wrong placement
      In: JobSet
      Scenarios: pods
      Step: the Pods of "train" have selector "zone=east"
      Seen: selector "pool=blue, zone=east"
      Report: jobset#1294

    @VAL-09/jobset
    Scenario: A removed override leaves the JobSet
      Given a runtime with selector "arch=any"
      And a suspended TrainJob "train" with selector "pool=blue"
      And the JobSet of "train" has selector "arch=any, pool=blue"
      When "train" is given no overrides
      Then the JobSet of "train" has selector "arch=any"

    @VAL-09/pods
    Scenario: A selector that was swapped for another is not on the next Pods
      Given a TrainJob "train" with selector "pool=blue"
      And "train" is running
      And someone suspends "train"
      And "train" is stopped
      When "train" is given selector "zone=east"
      And the JobSet of "train" has selector "zone=east"
      And someone resumes "train"
      Then the Pods of "train" have selector "zone=east"

  @VAL-10
  Rule: The frozen fields of an override cannot change, even while the job is suspended
    These are the fields that JobSet would refuse to change, such as the service account.

    Source: trainer#3309
    Releases: Trainer from v2.2.0
    Known violation: A frozen field can be added and removed, as only a changed value is checked (D10)
      Harm: missing check
      In: Trainer
      Scenarios: added, removed
      Step: the request is refused
      Seen: accepted
      Report: none known

    Scenario Outline: A service account cannot be <id>
      Given a suspended TrainJob "train" with selector "pool=blue" and <before>
      When "train" is given <after>
      Then the request is refused because of "immutable"

      Examples:
        | id      | before                  | after                    |
        | changed | service account "first" | service account "second" |
        | added   | no service account      | service account "second" |
        | removed | service account "first" | no service account       |

  @VAL-11
  Rule: The trainer's and the initializers' settings cannot change
    Source: trainer#3157, trainer#3995
    Known violation: A change to the trainer's settings is accepted, and the JobSet refuses it and stays suspended
      Harm: missing check
      In: Trainer before v2.2.0
      Scenarios: nodes, initializer, added, removed
      Step: the request is refused
      Seen: accepted
      Report: trainer#3157
    Known violation: The trainer's settings can be added and removed, as only a changed value is checked (D10)
      Harm: missing check
      In: Trainer from v2.2.0
      Scenarios: added, removed
      Step: the request is refused
      Seen: accepted
      Report: none known
      Explored: runs "its JobSet is suspended" after more-nodes or larger-requests or new-image of TrainJob

    Scenario Outline: A suspended job is refused <what>
      Given a suspended TrainJob "train" with <before>
      When "train" is given <after>
      Then the request is refused because of "immutable"

      Examples:
        | id      | what                       | before                  | after                   |
        | nodes   | another number of nodes    | nodes 1                 | nodes 2                 |
        | added   | its first trainer settings | no field "spec.trainer" | nodes 2                 |
        | removed | the removal of them all    | nodes 2                 | no field "spec.trainer" |

    @VAL-11/initializer
    Scenario: A suspended job is refused another dataset
      Given a runtime with jobs "dataset-initializer, node"
      And the runtime is given containers "dataset-initializer" for job "dataset-initializer"
      And the runtime is given volumes "initializer" for job "dataset-initializer" and mounts "initializer:/workspace" for job "dataset-initializer" for container "dataset-initializer"
      And a suspended TrainJob "train" with field "spec.initializer.dataset.storageUri: s3://example/first"
      When "train" is given field "spec.initializer.dataset.storageUri: s3://example/second"
      Then the request is refused because of "immutable"

  @VAL-12
  Rule: An unrelated update of a running job passes
    Source: trainer#2683

    @VAL-12/label
    Scenario: A new label leaves the overrides as they were
      Given a TrainJob "train" with selector "pool=blue"
      And "train" is running
      When "train" gains label "team=vision"
      Then the request is accepted
      And "train" is unchanged

  @VAL-13
  Rule: Malformed tolerations and mounts in an override are refused
    Source: trainer#3961
    Known violation: Malformed tolerations and mounts are accepted, and no Job can be made
      Harm: missing check
      In: Trainer before v2.4.0
      Scenarios: operator, effect, exists-with-value, no-key, seconds, empty-path, repeated-path
      Step: the request is refused
      Seen: accepted
      Report: trainer#3961

    Scenario Outline: A toleration with <flaw> is refused
      When a TrainJob "train" is tried with Pod field "spec.tolerations: [<toleration>]"
      Then the request is refused because of "tolerations[0]"

      Examples:
        | id                | flaw                       | toleration                                         |
        | operator          | an unknown operator        | {key: a, operator: Like}                           |
        | effect            | an unknown effect          | {key: a, effect: NoEntry}                          |
        | exists-with-value | a value for Exists         | {key: a, operator: Exists, value: b}               |
        | no-key            | no key and no Exists       | {operator: Equal, value: b}                        |
        | seconds           | a time but no NoExecute    | {key: a, effect: NoSchedule, tolerationSeconds: 5} |

    Scenario Outline: Mounts with <flaw> are refused
      When a TrainJob "train" is tried with volumes "a, b" and mounts "<mounts>" for container "node"
      Then the request is refused because of "mountPath"

      Examples:
        | id            | flaw            | mounts           |
        | empty-path    | an empty path   | a:               |
        | repeated-path | a repeated path | a:/data, b:/data |

    @VAL-13/well-formed
    Scenario: Well-formed ones are accepted
      When a TrainJob "train" is tried with tolerations "a=b:NoSchedule", volumes "a, b" and mounts "a:/a, b:/b" for container "node"
      Then the request is accepted

  @VAL-14
  Rule: Resource claims are refused while their feature gate is off
    Source: trainer#4027
    Releases: Trainer from v2.4.0

    Scenario Outline: A claim in <place> is refused
      When a TrainJob "train" is tried with <claim>
      Then the request is refused because of "<cause>"

      Examples:
        | id        | place         | claim                                                                                     | cause                    |
        | trainer   | the trainer   | field "spec.trainer.resourceClaimsPerNode: [{name: gpu, resourceClaimTemplateName: gpu}]" | feature gate is disabled |
        | override  | an override   | Pod field "spec.resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]"            | feature gate is disabled |
        | resources | the resources | field "spec.trainer.resourcesPerNode.claims: [{name: gpu}]"                               | 422*claims               |

  @VAL-15
  Rule: A suspended job's last Pod annotation can be taken out of its overrides
    Source: trainer#2785
    Expectation: ours
    Releases: Trainer from v2.1.0
    Known violation: Trainer's write of the JobSet is refused for its empty metadata, so no later change reaches the JobSet
      Harm: job stuck
      In: Trainer
      Step: the JobSet of "train" has no Pod annotation "team"
      Seen: Pod annotation "team=a"
      Report: none known
      Explored: runs "must be of type object" after no-overrides of TrainJob

    @VAL-15/last-annotation
    Scenario: The annotation leaves the JobSet
      Given a suspended TrainJob "train" with Pod annotation "team=a"
      And the JobSet of "train" has Pod annotation "team=a"
      When "train" is given no overrides
      Then the JobSet of "train" has no Pod annotation "team"
