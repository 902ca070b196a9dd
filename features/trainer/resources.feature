Feature: A TrainJob's size and settings reach its JobSet
  Kueue charges for what it expects Trainer to build. If the number of nodes or their resources land on the wrong job, or
  are dropped, training runs at the wrong size and the quota is wrong with it.

  @RES-01
  Rule: The TrainJob's number of nodes is the number of trainer Pods, all in one Job
    Source: trainer#2308

    @RES-01/three-nodes
    Scenario: Three nodes are three Pods of one Job
      Given a runtime with nodes 2
      When a TrainJob "train" is created with nodes 3
      Then the JobSet of "train" has replicas 1, parallelism 3 and completions 3
      And "train" has 3 running Pods

  @RES-02
  Rule: Without it the runtime's number is used, and without that one
    Source: trainer#2539

    Scenario Outline: A runtime with <what> gives <pods>
      Given a runtime with <traits>
      When a suspended TrainJob "train" is created
      Then the JobSet of "train" has parallelism <pods>

      Examples:
        | id        | what                                | traits                                     | pods |
        | runtime   | two nodes                           | nodes 2 and parallelism 5                  | 2    |
        | default   | a policy that names no number       | no nodes and parallelism 5                 | 1    |
        | no-policy | no policy and a parallelism of five | no field "spec.mlPolicy" and parallelism 5 | 5    |

  @RES-03
  Rule: Only the trainer job takes the trainer's settings
    Source: trainer#2539
    Known violation: Another job's completions are overwritten with its parallelism (D15)
      Harm: wrong detail
      In: Trainer
      Scenarios: completions
      Step: the JobSet of "train" has completions
      Seen: completions 2
      Report: none known

    Background:
      Given a runtime with jobs "node, helper", parallelism 2 for job "helper" and completions 6 for job "helper"

    @RES-03/settings
    Scenario: Another job keeps its parallelism, image and requests
      When a suspended TrainJob "train" is created with nodes 3, image "example.com/mine:1" and requests "cpu=4"
      Then the JobSet of "train" has parallelism 3, image "example.com/mine:1" and requests "cpu=4"
      And the JobSet of "train" has parallelism 2 for job "helper", image "example.com/train:1" for job "helper" and requests "cpu=1" for job "helper"

    @RES-03/completions
    Scenario: Another job keeps its completions
      When a suspended TrainJob "train" is created
      Then the JobSet of "train" has completions 6 for job "helper"

  @RES-04
  Rule: The resources per node land on the trainer's container alone
    Source: trainer#2308, trainer#3602
    Known violation: The resources per node are ignored on a runtime with no ML policy (D12)
      Harm: wrong detail
      In: Trainer from v2.3.0
      Scenarios: no-policy
      Step: the JobSet of "train" has requests "cpu=4"
      Seen: requests "cpu=1"
      Report: none known

    @RES-04/sidecar
    Scenario: A sidecar keeps its own
      Given a runtime with containers "node, sidecar" and requests "cpu=2" for container "sidecar"
      When a suspended TrainJob "train" is created with requests "cpu=4"
      Then the JobSet of "train" has requests "cpu=4" and requests "cpu=2" for container "sidecar"

    @RES-04/no-policy
    Scenario: They land on a runtime with no ML policy too
      Given a runtime with no field "spec.mlPolicy"
      When a suspended TrainJob "train" is created with requests "cpu=4"
      Then the JobSet of "train" has requests "cpu=4"

  @RES-05
  Rule: The resources per node merge with the runtime's by name
    Source: trainer#3551, trainer#3602
    Known violation: Naming one resource drops the runtime's others
      Harm: wrong detail
      In: Trainer before v2.3.0
      Step: the JobSet of "train" has requests
      Seen: requests "cpu=4"
      Report: trainer#3551

    @RES-05/merged
    Scenario: Asking for CPU keeps the runtime's memory and limits
      Given a runtime with requests "cpu=1, memory=2Gi" and limits "memory=2Gi"
      When a suspended TrainJob "train" is created with requests "cpu=4"
      Then the JobSet of "train" has requests "cpu=4, memory=2Gi" and limits "memory=2Gi"

  @RES-06
  Rule: The image, command and arguments replace the runtime's, and variables merge by name
    Source: trainer#2308

    @RES-06/settings
    Scenario: The trainer's container has the job's settings
      Given a runtime with command "old", arguments "a, b" and variables "A=1, B=1"
      When a suspended TrainJob "train" is created with image "example.com/mine:1", command "new", arguments "c" and variables "B=2, C=2"
      Then the JobSet of "train" has image "example.com/mine:1", command "new", arguments "c" and variables "A=1, B=2, C=2"

  @RES-07
  Rule: A Torch runtime tells the Pods how many they are
    Source: trainer#2308

    @RES-07/nodes
    Scenario: PET_NNODES is the job's number of nodes
      Given a runtime with framework "Torch"
      When a suspended TrainJob "train" is created with nodes 3
      Then the JobSet of "train" has variables "PET_NNODES=3" among others

  @RES-08
  Rule: A Torch job cannot set the variables that Trainer reserves
    Source: trainer#2307, trainer#3239
    Known violation: Reserved variables are checked only if the job also sets its processes per node
      Harm: missing check
      In: Trainer before v2.2.0
      Scenarios: reserved
      Step: the request is refused
      Seen: accepted
      Report: trainer#3239

    Background:
      Given a runtime with framework "Torch"

    @RES-08/reserved
    Scenario: PET_NNODES is refused
      When a TrainJob "train" is tried with variables "PET_NNODES=3"
      Then the request is refused because of "reserved envs"

    @RES-08/other
    Scenario: Any other variable is accepted
      When a TrainJob "train" is tried with variables "EPOCHS=3"
      Then the request is accepted

  @RES-09
  Rule: A negative number of nodes is refused
    Source: trainer#3805, trainer#3809
    Known violation: A TrainJob with a negative number of nodes is accepted, and no Job can be made (D6)
      Harm: missing check
      In: Trainer before v2.4.0
      Scenarios: negative
      Step: the request is refused
      Seen: accepted
      Report: trainer#3805
    Known violation: A runtime with a negative number of nodes is accepted (D6)
      Harm: missing check
      In: Trainer
      Scenarios: runtime
      Step: the request is refused
      Seen: accepted
      Report: none known

    @RES-09/negative
    Scenario: A TrainJob with minus one node is refused
      When a TrainJob "train" is tried with nodes -1
      Then the request is refused because of "numNodes"

    @RES-09/runtime
    Scenario: A runtime with minus one node is refused
      When a runtime is created with nodes -1
      Then the request is refused because of "numNodes"

    @RES-09/zero
    Scenario: A TrainJob with no nodes completes at once
      When a TrainJob "train" is created with nodes 0
      Then "train" is complete
      And "train" has 0 Pods

  @RES-10
  Rule: A Torch job with no trainer settings is told its size too
    Source: trainer#4082
    Known violation: PET_NNODES is left out
      Harm: wrong detail
      In: Trainer before v2.4.0
      Step: the JobSet of "train" has variables
      Seen: no variables
      Report: trainer#4082

    @RES-10/runtime-nodes
    Scenario: PET_NNODES is the runtime's number of nodes
      Given a runtime with framework "Torch" and nodes 2
      When a suspended TrainJob "train" is created
      Then the JobSet of "train" has variables "PET_NNODES=2" among others

  @RES-11
  Rule: The nodes are shared out among the trainer job's replicas
    Source: trainer#4250
    Releases: Trainer from v2.4.0

    @RES-11/shared
    Scenario: Four nodes on two replicas are two Jobs of two Pods
      Given a runtime with replicas 2 and nodes 2
      When a TrainJob "train" is created with nodes 4
      Then the JobSet of "train" has replicas 2 and parallelism 2
      And "train" has 4 running Pods

    @RES-11/indivisible
    Scenario: Three nodes on two replicas are refused
      Given a runtime with replicas 2 and nodes 2
      When a TrainJob "train" is tried with nodes 3
      Then the request is refused because of "divisible"

    @RES-11/torch
    Scenario: Torch takes one replica only
      Given a runtime with replicas 2, nodes 2 and framework "Torch"
      When a TrainJob "train" is tried with nodes 4
      Then the request is refused because of "must be 1"

  @RES-12
  Rule: The resources per node beat an override's, which beat the runtime's
    Source: trainer#3999
    Releases: Trainer from v2.4.0

    @RES-12/precedence
    Scenario: Each resource comes from the strongest that names it, and an override can size a sidecar
      Given a runtime with containers "node, sidecar" and requests "cpu=1, memory=1Gi, ephemeral-storage=1Gi"
      When a suspended TrainJob "train" is created with requests "cpu=3" and these overrides:
        | manager           | sets                                                                                           |
        | example.com/alice | requests "cpu=2, memory=2Gi" for container "node" and requests "cpu=5" for container "sidecar" |
      Then the JobSet of "train" has requests "cpu=3, memory=2Gi, ephemeral-storage=1Gi" and requests "cpu=5" for container "sidecar"

  @RES-13
  Rule: A node runs at least one process
    Source: trainer#3809
    Known violation: No processes at all are accepted
      Harm: missing check
      In: Trainer before v2.4.0
      Step: the request is refused
      Seen: accepted
      Report: trainer#3805

    @RES-13/zero
    Scenario: One process is accepted and none is not
      When a TrainJob "train" is tried with processes 1
      Then the request is accepted
      When a TrainJob "train" is tried with processes 0
      Then the request is refused because of "numProcPerNode"

  @RES-14
  Rule: With MPI, the resources per node go to the nodes and not to a launcher that only launches
    Source: trainer#4375
    Known violation: The launcher is sized, and the nodes are not
      Harm: wrong detail
      In: Trainer before v2.4.0
      Step: the JobSet of "train" has requests
      Seen: requests "cpu=1" for job "node" and requests "cpu=4" for job "launcher"
      Report: trainer#4375

    @RES-14/nodes
    Scenario: The nodes get four CPUs and the launcher keeps its one
      Given a runtime with framework "MPI with a launcher that only launches"
      When a suspended TrainJob "train" is created with nodes 3 and requests "cpu=4"
      Then the JobSet of "train" has requests "cpu=4" for job "node" and requests "cpu=1" for job "launcher"
