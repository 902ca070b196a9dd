@founding
Feature: managedBy
  MultiKueue runs a TrainJob on another cluster, and leaves a copy behind that nobody must run. managedBy says whose job
  it is. If the field could be mistyped, changed or ignored, a job would run twice or not at all.

  @MBY-01
  Rule: A TrainJob is Trainer's to run unless it says otherwise
    Source: trainer#2260, trainer#2415, trainer#2198

    @MBY-01/default
    Scenario: The field is filled in, and the job runs
      When a TrainJob "train" is created with no managedBy
      Then "train" as created has managedBy "trainer.kubeflow.org/trainjob-controller"
      And "train" is running

  @MBY-02
  Rule: The only other controller is MultiKueue
    Source: trainer#2198, trainer#2260

    @MBY-02/multikueue
    Scenario: MultiKueue is accepted
      When a TrainJob "train" is tried with managedBy "kueue.x-k8s.io/multikueue"
      Then "train" has managedBy "kueue.x-k8s.io/multikueue"

    @MBY-02/third-party
    Scenario: A third party is refused
      When a TrainJob "train" is tried with managedBy "example.com/controller"
      Then the request is refused because of "ManagedBy must be"

  @MBY-03
  Rule: A job's controller cannot change
    Source: trainer#2198

    Scenario Outline: <what> is refused, even while the job is suspended
      Given a suspended TrainJob "train" with <before>
      When "train" is given <after>
      Then the request is refused because of "spec.managedBy*immutable"

      Examples:
        | id              | what                        | before                                | after                                                |
        | to-multikueue   | Handing a job to MultiKueue | no managedBy                          | managedBy "kueue.x-k8s.io/multikueue"                |
        | from-multikueue | Handing it back             | managedBy "kueue.x-k8s.io/multikueue" | managedBy "trainer.kubeflow.org/trainjob-controller" |
        | removed         | Removing the field          | managedBy "kueue.x-k8s.io/multikueue" | no managedBy                                         |

  @MBY-04
  Rule: Trainer leaves MultiKueue's jobs alone
    Source: trainer#3632, trainer#3681, trainer#2198
    Known violation: Trainer runs a job that is MultiKueue's
      Harm: work lost
      In: Trainer before v2.3.0
      Step: "remote" gets no JobSet
      Seen: 1 JobSet
      Report: trainer#3632

    @MBY-04/left-alone
    Scenario: It gets nothing, while a later job of Trainer's own gets its JobSet
      When a TrainJob "remote" is created with managedBy "kueue.x-k8s.io/multikueue"
      And a suspended TrainJob "local" is created
      Then "local" has 1 JobSet
      And "remote" gets no JobSet
      And "remote" gets no snapshot
      And "remote" keeps no field "status"

  @MBY-05
  Rule: The draft's empty value is not accepted
    A comment in the API still says that it is. Only leaving the field out gives the default.

    Source: trainer#2198
    Status: superseded

    @MBY-05/empty
    Scenario: An empty managedBy is refused
      When a TrainJob "train" is tried with managedBy ""
      Then the request is refused because of "ManagedBy must be"

  @MBY-06
  Rule: The drafts' names for Trainer's controller are not accepted
    Source: trainer#2198, trainer#2415
    Status: superseded

    Scenario Outline: <name> is refused
      When a TrainJob "train" is tried with managedBy "<name>"
      Then the request is refused because of "ManagedBy must be"

      Examples:
        | id                | name                                               |
        | kubeflow          | kubeflow.org/trainjob-controller                   |
        | training-operator | training-operator.kubeflow.org/trainjob-controller |
