Feature: Jobs that claim devices
  With dynamic resource allocation, a Pod's GPUs are not among its requests: it points to a claim on devices of some class.
  Kueue has to follow that pointer to charge for them. Whatever it cannot count it must hold back, or the dearest part of
  the cluster is free.

  Releases: Kueue from v0.14.0 with Kubernetes from v1.34.0

  @DEV-01
  Rule: Claimed devices are charged under the name to which their class is mapped
    Source: kueue:keps/2941-DRA/README.md
    Releases: Kueue from v0.18.0

    @DEV-01/counted
    Scenario: Two Pods with two GPUs each use up a quota of five
      Given Kueue is configured with its optional features
      And a queue with quota "cpu=16, example.com/gpus=5"
      And a claim template "pair" for the devices "gpu=2"
      When a queued Job "train" is created with parallelism 2 and claim template "pair"
      Then the Workload of "train" has charge "cpu=2, example.com/gpus=4"
      And "train" has 2 running Pods
      When a queued Job "late" is created with claim template "pair"
      Then the Workload of "late" is pending because of "example.com/gpus"

  @DEV-02
  Rule: A job whose devices Kueue cannot count is not admitted
    Source: kueue#10504
    Known violation: The claim is ignored, and the job runs on its other quota
      Harm: Pods without quota
      In: Kueue before v0.18.0
      Scenarios: unmapped, shared
      Step: the Workload of "train" has never been admitted
      Seen: admitted
      Report: kueue#10504

    Scenario Outline: A Job with <what> waits, and one without runs
      Given a queue
      And a claim template "lathe" for the devices "unmapped=1"
      When a queued Job "train" is created with <claim> "lathe"
      And a queued Job "plain" is created
      Then "plain" is running
      And the Workload of "train" has condition "QuotaReserved"
      And the Workload of "train" has never been admitted

      Examples:
        | id       | what                            | claim          |
        | unmapped | devices of a class not mapped   | claim template |
        | shared   | a claim that its Pods all share | shared claim   |

  @DEV-03
  Rule: Two extended resources of one quota are both charged, whichever containers request them
    Each resource takes the larger of its init containers' and its other containers' requests. Only then are they added.

    Source: kueue#14200
    Releases: Kueue from v0.19.0
    Known violation: They are added first, so the init container's devices hide behind the others
      Harm: Pods without quota
      In: Kueue before v0.19.2
      Step: the Workload of "train" has charge
      Seen: example.com/gpus=3
      Report: kueue#14200

    @DEV-03/init-container
    Scenario: An init container takes two small GPUs, and the main container three large ones
      Given Kueue is configured with its optional features
      And a queue with quota "cpu=1, example.com/gpus=8" and admission check "manual"
      And a device class "small" that provides "example.com/small-gpu"
      And a device class "large" that provides "example.com/large-gpu"
      When a queued Job "train" is created with extended resources "example.com/large-gpu=3", init containers "fetch" and extended resources "example.com/small-gpu=2" for init container "fetch"
      Then the Workload of "train" has charge "cpu=1, example.com/gpus=5"

  @DEV-04
  Rule: An extended resource is charged by the class from which the scheduler will take it
    Of several classes that provide one resource, that is the latest.

    Source: kueue#14124
    Releases: Kueue from v0.19.0
    Known violation: Any class that is mapped decides the quota
      Harm: wrong share
      In: Kueue before v0.19.1
      Step: the Workload of "train" has charge
      Seen: example.com/gpus=1
      Report: kueue#14124

    @DEV-04/superseded-class
    Scenario: A mapped class has been superseded by one that is not
      Given Kueue is configured with its optional features
      And a queue with quota "cpu=1, example.com/gpus=8, example.com/accelerator=8" and admission check "manual"
      And a device class "old" that provides "example.com/accelerator"
      And a device class "new" that provides "example.com/accelerator"
      When a queued Job "train" is created with extended resources "example.com/accelerator=1"
      Then the Workload of "train" has charge "cpu=1, example.com/accelerator=1"

  @DEV-05
  Rule: A job that is held back over a missing class is told which of its requests names it
    Source: kueue#13899
    Releases: Kueue from v0.19.0
    Known violation: The reason points to a request within the request, which does not exist
      Harm: wrong detail
      In: Kueue before v0.19.1
      Step: the Workload of "train" is pending because of
      Seen: devices.requests[1].devices.requests[0]
      Report: kueue#13899

    @DEV-05/second-request
    Scenario: The second request of a claim is for slices of a class that does not exist
      Given Kueue is configured with its optional features
      And a queue with quota "cpu=1, example.com/gpus=8, example.com/gpu-memory=8"
      And a claim template "mixed" for the devices "gpu=1, sliced=1"
      When a queued Job "train" is created with claim template "mixed"
      Then the Workload of "train" is pending because of "resourceClaims[0].devices.requests[1]: *sliced"

  @DEV-06
  Rule: A negative request for an extended resource does not pay for claimed devices
    Kubernetes would refuse such a Pod, but does not look into a JobSet's templates. Kueue's own check is turned off here.

    Source: kueue#14655
    Releases: Kueue from v0.19.0
    Known violation: The negative request is taken off the charge for the claim
      Harm: wrong share
      In: Kueue before v0.19.2
      Step: the Workload of "train" has charge
      Seen: example.com/gpus=1
      Report: kueue#14655

    @DEV-06/negative
    Scenario: A JobSet claims three GPUs and requests minus two
      Given Kueue is configured with its optional features
      And a queue with quota "cpu=1, example.com/gpus=8, example.com/small-gpu=8" and admission check "manual"
      And a device class "small" that provides "example.com/small-gpu"
      And a claim template "three" for the devices "gpu=3"
      When a queued JobSet "train" is created with claim template "three" and extended resources "example.com/small-gpu=-2"
      Then the Workload of "train" has charge "example.com/gpus=3" among others
