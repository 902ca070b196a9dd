@founding
Feature: Several overrides on one job
  A user's override and Kueue's usually aim at the same job of the runtime. Whether both may, and which wins, decides
  where the Pods land. Trainer 2.0 refused the second, so that such TrainJobs were admitted and never started.

  @MRG-01
  Rule: An override reaches the job that it names, and no other
    Source: trainer#2614

    @MRG-01/named-job
    Scenario: The other job keeps its template
      Given a runtime with jobs "node, helper"
      When a suspended TrainJob "train" is created with selector "pool=blue" for job "node"
      Then the JobSet of "train" has selector "pool=blue" for job "node" and no selector for job "helper"

  @MRG-02
  Rule: One override may name several jobs
    Source: trainer#2614

    @MRG-02/two-jobs
    Scenario: Both named jobs change, and a third does not
      Given a runtime with jobs "node, helper, spare"
      When a suspended TrainJob "train" is created with these overrides:
        | manager           | sets                                                                          |
        | example.com/alice | selector "pool=blue" for job "node" and selector "pool=blue" for job "helper" |
      Then the JobSet of "train" has selector "pool=blue" for job "node" and selector "pool=blue" for job "helper"
      And the JobSet of "train" has no selector for job "spare"

  @MRG-03
  Rule: Several overrides may name the same job, and all apply
    Source: trainer#2871, trainer#2880
    Known violation: A second override for a job is refused as a duplicate
      Harm: job stuck
      In: Trainer before v2.1.0
      Step: a suspended TrainJob
      Seen: Duplicate value
      Report: trainer#2871

    @MRG-03/both-apply
    Scenario: Two selectors are combined
      When a suspended TrainJob "train" is created with these overrides:
        | manager           | sets                 |
        | example.com/alice | selector "pool=blue" |
        | example.com/bob   | selector "zone=east" |
      Then the JobSet of "train" has selector "pool=blue, zone=east"

  @MRG-04
  Rule: One override cannot name the same job twice
    Trainer 2.1 has no such check.

    Source: trainer#2614, trainer#3309
    Releases: Trainer before v2.1.0 or Trainer from v2.2.0

    @MRG-04/twice
    Scenario: A repeated job is refused where two different jobs are not
      Given a runtime with jobs "node, helper"
      When a TrainJob "train" is tried with jobs "node, helper" in override "example.com/alice"
      Then the request is accepted
      When a TrainJob "train" is tried with jobs "node, node" in override "example.com/alice"
      Then the request is refused because of "Duplicate value"

  @MRG-05
  Rule: On a clash the later override wins
    Only the order of the list counts, and neither the manager's name nor the time.

    Source: trainer#2880
    Releases: Trainer from v2.1.0

    Scenario Outline: <last> wins when listed after <first>
      When a suspended TrainJob "train" is created with these overrides:
        | manager | sets                                                  |
        | <first> | selector "pool=blue" and time "<first time>"          |
        | <last>  | selector "pool=green" and time "2021-01-01T00:00:00Z" |
      Then the JobSet of "train" has selector "pool=green"

      Examples:
        | id                | first       | last        | first time           |
        | alphabetical      | a.example/m | z.example/m | 2020-01-01T00:00:00Z |
        | reverse-and-older | z.example/m | a.example/m | 2022-01-01T00:00:00Z |

  @MRG-06
  Rule: Selectors merge by key, and the override beats the runtime
    Source: trainer#2614

    @MRG-06/by-key
    Scenario: One key is replaced and the other is kept
      Given a runtime with selector "pool=blue, zone=east"
      When a suspended TrainJob "train" is created with selector "zone=west"
      Then the JobSet of "train" has selector "pool=blue, zone=west"

  @MRG-07
  Rule: Tolerations are replaced whole by the last override that sets any
    This is Trainer's design. ADM-16 shows what it does to a job when Kueue adds a flavor's tolerations.

    Source: trainer#2614, kueue#15161

    Background:
      Given a runtime with tolerations "runtime=yes:NoSchedule"

    @MRG-07/replace-runtime
    Scenario: An override's tolerations replace the runtime's
      When a suspended TrainJob "train" is created with tolerations "user=yes:NoSchedule"
      Then the JobSet of "train" has tolerations "user=yes:NoSchedule"

    @MRG-07/replace-earlier
    Scenario: A later override's replace an earlier one's, and an empty list clears nothing
      Releases: Trainer from v2.1.0

      When a suspended TrainJob "train" is created with these overrides:
        | manager           | sets                               |
        | example.com/alice | tolerations "alice=yes:NoSchedule" |
        | example.com/bob   | tolerations "bob=yes:NoSchedule"   |
        | example.com/carol | Pod field "spec.tolerations: []"   |
      Then the JobSet of "train" has tolerations "bob=yes:NoSchedule"

    @MRG-07/untouched
    Scenario: An override that sets no tolerations leaves the runtime's
      When a suspended TrainJob "train" is created with selector "pool=blue"
      Then the JobSet of "train" has selector "pool=blue" and tolerations "runtime=yes:NoSchedule"

  @MRG-08
  Rule: Volumes and variables merge by name, and mounts by path
    Source: trainer#2614

    @MRG-08/volumes-and-mounts
    Scenario: New volumes and mounts join the runtime's, and a mount on the same path replaces it
      Given a runtime with volumes "code, data" and mounts "code:/code, data:/data"
      When a suspended TrainJob "train" is created with these overrides:
        | manager           | sets                                                                                |
        | example.com/alice | volumes "fast, cache" and mounts "fast:/data, cache:/cache" for container "node"    |
      Then the JobSet of "train" has volumes "code, data, fast, cache" and mounts "code:/code, fast:/data, cache:/cache"

    @MRG-08/variables
    Scenario: New variables join a sidecar's, and one of the same name replaces it
      Given a runtime with containers "node, sidecar" and variables "A=1, B=1" for container "sidecar"
      When a suspended TrainJob "train" is created with variables "B=2, C=2" for container "sidecar"
      Then the JobSet of "train" has variables "A=1, B=2, C=2" for container "sidecar"

  @MRG-09
  Rule: Scheduling gates merge by name
    Source: trainer#2700
    Releases: Trainer from v2.0.0-rc.1

    @MRG-09/both-gates
    Scenario: The runtime's gates and the override's are all there, once each
      Given a runtime with gates "example.com/runtime, example.com/both"
      When a suspended TrainJob "train" is created with gates "example.com/user, example.com/both"
      Then the JobSet of "train" has gates "example.com/runtime, example.com/user, example.com/both"

  @MRG-10
  Rule: Pod labels and annotations merge by key
    Source: trainer#2785
    Releases: Trainer from v2.1.0

    Scenario Outline: Each <what> of the override is laid over the runtime's
      Given a runtime with <what> "kept=runtime, clash=runtime"
      When a suspended TrainJob "train" is created with <what> "clash=user, new=user"
      Then the JobSet of "train" has <what> "kept=runtime, clash=user, new=user"

      Examples:
        | id          | what           |
        | labels      | Pod label      |
        | annotations | Pod annotation |

  @MRG-11
  Rule: The JobSet's labels and annotations are the runtime's, overlaid by those that the TrainJob asks for
    Source: trainer#2248, trainer#3309

    Scenario Outline: A JobSet <what> is merged, and the TrainJob's own is not copied
      Given a runtime with JobSet <what> "kept=runtime, clash=runtime"
      When a suspended TrainJob "train" is created with JobSet <what> "clash=user" and <what> "own=trainjob"
      Then the JobSet of "train" has <what> "kept=runtime, clash=user" and no <what> "own"

      Examples:
        | id          | what       |
        | labels      | label      |
        | annotations | annotation |

  @MRG-12
  Rule: Overrides keep the runtime's order of jobs and of init containers
    Source: trainer#3709, trainer:pkg/runtime/core/trainingruntime.go
    Known violation: Overriding init containers changes the order in which they run (D14)
      Harm: wrong detail
      In: Trainer
      Scenarios: init-containers
      Step: the JobSet of "train" has init containers
      Seen: init containers "b, c, a"
      Report: none known

    @MRG-12/jobs
    Scenario: Jobs that are overridden in reverse keep their places
      Given a runtime with jobs "first, node, last"
      When a suspended TrainJob "train" is created with these overrides:
        | manager           | sets                                                                         |
        | example.com/alice | selector "pool=blue" for job "last" and selector "pool=red" for job "first"  |
      Then the JobSet of "train" has selector "pool=red" for job "first" and jobs "first, node, last" in that order

    @MRG-12/init-containers
    Scenario: Init containers that are overridden in reverse keep their places
      Given a runtime with init containers "a, b, c"
      When a suspended TrainJob "train" is created with these overrides:
        | manager           | sets                                                                              |
        | example.com/alice | variables "X=1" for init container "c" and variables "X=1" for init container "a" |
      Then the JobSet of "train" has init containers "a, b, c" in that order
