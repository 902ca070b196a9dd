Feature: AppWrappers
  An AppWrapper holds the manifests of several jobs that belong together, and creates them once it is resumed. Kueue
  queues the wrapper alone, for all the Pods inside. Each of the wrapped kinds is one that Kueue could queue by itself.

  Releases: Kueue from v0.11.0

  @KND-07
  Rule: An AppWrapper is admitted as one, creates nothing before that, and passes its placement on
    Source: kueue#3953, kueue:pkg/controller/jobs/appwrapper/appwrapper_controller.go

    @KND-07/two-jobs
    Scenario: Two wrapped jobs wait while there is room for one, and then run on their flavor
      Given a flavor with node labels "pool=blue"
      And a queue with quota "cpu=1"
      When a queued AppWrapper "pack" is created with contents "Job, Deployment"
      Then "pack" is waiting
      And the Workload of "pack" has jobs "pack-0, pack-1"
      And "pack" gets no Pod
      When the queue is given quota "cpu=2"
      Then "pack" has 2 running Pods
      And the Pods of "pack" have selector "pool=blue"
      And "pack" keeps 1 Workload

  @KND-08
  Rule: What an AppWrapper wraps is not queued a second time, even if it names a queue
    This is PAR-15, PAR-16 and PAR-33, with the parent that they were written for.

    Source: kueue#3803

    @KND-08/three-kinds
    Scenario: A Job, a Deployment and a StatefulSet run on the wrapper's admission
      Given a queue with quota "cpu=3"
      When a queued AppWrapper "pack" is created with contents "queued Job, queued Deployment, queued StatefulSet"
      Then "pack" has 3 running Pods
      And "pack" gets no gated Pod
      And the Pods of "pack" have never had label "kueue.x-k8s.io/managed=true"
      And "pack" keeps 1 Workload

  @KND-09
  Rule: An evicted AppWrapper keeps its quota until what it created is gone, and creates it anew on its next admission
    Source: kueue#3953, appwrapper:internal/controller/appwrapper/appwrapper_controller.go

    @KND-09/drained
    Scenario: The queue is drained, and then opened again
      Given a flavor with node labels "pool=blue"
      And a queue
      And a queued AppWrapper "pack"
      And "pack" is running
      And "pack" has placement "pool=blue"
      When the queue is given stop policy "HoldAndDrain"
      Then these come about in order:
        | the Jobs of "pack" are gone             |
        | the Workload of "pack" is without quota |
      And "pack" has no placement
      And the queue has usage "cpu=0"
      When the queue is given stop policy "None"
      Then the Jobs of "pack" are replaced
      And "pack" is running

  @KND-10
  Rule: An AppWrapper's Workload finishes once all its Jobs have succeeded
    Source: kueue#3953

    @KND-10/two-jobs
    Scenario: It is admitted after the first of two, and finished after the second
      Given a queue
      And a queued AppWrapper "pack" with contents "Job, Job"
      And "pack" has 2 running Pods
      When one Pod of "pack" succeeds
      Then the Workload of "pack" stays admitted
      When each Pod of "pack" succeeds
      Then "pack" has stage "Succeeded"
      And the Workload of "pack" is finished
      And the queue has usage "cpu=0"

  @KND-11
  Rule: A wrapped TrainJob never starts without quota
    A TrainJob's Pod template is in its runtime, where AppWrapper does not look. So the wrapper seems to need no Pods, and
    must not be admitted for nothing. Today it gets no Workload, and AppWrapper's own webhook refuses it where that runs.

    Source: appwrapper:pkg/utils/utils.go
    Expectation: ours

    @KND-11/no-quota
    Scenario: In a queue with no quota, the wrapper is never resumed
      Given a queue with quota "cpu=0"
      And a runtime
      When a queued AppWrapper "pack" is created with contents "TrainJob"
      Then the request is refused, or else "pack" is never started
