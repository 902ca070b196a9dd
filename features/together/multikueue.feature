Feature: Handing a job to MultiKueue
  A job in a MultiKueue queue is to run on another cluster. Kueue sets its managedBy as it is created, because the field
  can never change afterwards, and the local controller would otherwise run it here as well.

  Releases: Kueue

  @MKQ-01
  Rule: A TrainJob in a MultiKueue queue is handed to MultiKueue
    Source: kueue:pkg/controller/jobs/trainjob/trainjob_controller.go, trainer#2198
    Releases: Kueue from v0.14.0

    Scenario Outline: One that names <whom> is handed over
      Given a queue with admission check "MultiKueue"
      When a queued TrainJob "train" is tried with <trait>
      Then "train" has managedBy "kueue.x-k8s.io/multikueue"

      Examples:
        | id       | whom          | trait                                                |
        | unset    | no controller | no managedBy                                         |
        | built-in | Trainer       | managedBy "trainer.kubeflow.org/trainjob-controller" |

  @MKQ-02
  Rule: So is a JobSet or a Job that names no controller, or its built-in one
    Source: kueue#2048, kueue#2401

    Scenario Outline: A <kind> is handed over
      Given a queue with admission check "MultiKueue"
      When a queued <kind> "unset" is tried
      And a queued <kind> "built-in" is tried with managedBy "<controller>"
      Then "unset" has managedBy "kueue.x-k8s.io/multikueue"
      And "built-in" has managedBy "kueue.x-k8s.io/multikueue"

      Examples:
        Releases: Kueue from v0.9.0

        | id     | kind   | controller                           |
        | jobset | JobSet | jobset.sigs.k8s.io/jobset-controller |

      Examples:
        Releases: Kueue from v0.15.0 with Kubernetes from v1.32.0

        | id  | kind | controller                   |
        | job | Job  | kubernetes.io/job-controller |

  @MKQ-03
  Rule: A job that names a third party's controller keeps it
    Source: kueue#2048, kueue#2401

    Scenario Outline: A third party's <kind> is not handed over
      Given a queue with admission check "MultiKueue"
      When a queued <kind> "train" is tried with managedBy "example.com/controller"
      Then "train" has managedBy "example.com/controller"

      Examples:
        Releases: Kueue from v0.9.0

        | id     | kind   |
        | jobset | JobSet |

      Examples:
        Releases: Kueue from v0.15.0 with Kubernetes from v1.32.0

        | id  | kind |
        | job | Job  |

  @MKQ-04
  Rule: In any other queue a job stays with its own controller
    Source: kueue:pkg/controller/jobframework/defaults.go
    Releases: Kueue from v0.14.0

    Scenario Outline: A TrainJob in <which> is Trainer's
      Given a queue "multi" with admission check "MultiKueue"
      And a queue "checked" with admission check "manual"
      When a TrainJob "train" is tried with queue "<queue>"
      Then "train" has managedBy "trainer.kubeflow.org/trainjob-controller"

      Examples:
        | id       | which                      | queue   |
        | ordinary | a queue with another check | checked |
        | missing  | a queue that is missing    | missing |

  @MKQ-05
  Rule: The choice is made once, on creation, after the default queue is applied
    Source: kueue:pkg/controller/jobs/trainjob/trainjob_webhook.go
    Releases: Kueue from v0.14.0

    @MKQ-05/default-queue
    Scenario: A TrainJob that names no queue is handed over by way of the default one
      Given a queue "default" with admission check "MultiKueue"
      When a TrainJob "train" is tried
      Then "train" has queue "default" and managedBy "kueue.x-k8s.io/multikueue"

    @MKQ-05/later-move
    Scenario: Moving a waiting TrainJob to a MultiKueue queue alters nothing
      Given a queue with quota "cpu=0"
      And a queue "multi" with quota "cpu=0" and admission check "MultiKueue"
      And a queued TrainJob "train"
      When "train" is given queue "multi"
      Then the Workload of "train" has queue "multi"
      And "train" has managedBy "trainer.kubeflow.org/trainjob-controller"
