Feature: Restarts of the controllers
  Kueue holds its queues, the quota in use and its picture of the nodes in memory, and rebuilds them when it starts.
  Pods are rescheduled and controllers crash, so a restart must cost no job its place. Here a restart kills the process
  and starts it again, with no leader election. For an upgrade, use `ktconform rehearse`.

  Releases: Kueue

  @RST-01
  Rule: A running job does not notice a restart of Kueue
    Source: kueue:pkg/controller/core/workload_controller.go

    Scenario Outline: A <kind> keeps its Pods, its Workload and its charge
      Given a queue with quota "cpu=2"
      And a queued <kind> "train"
      And "train" is running
      And the queue has usage "cpu=1"
      When Kueue is restarted
      And a queued Job "fresh" is created
      Then "fresh" is running
      And "train" stays unchanged
      And the <children> of "train" are unchanged
      And the Pods of "train" are unchanged
      And the Workload of "train" is admitted
      And the Workload of "train" has never been evicted
      And the Workload of "train" is the original
      And the queue has usage "cpu=2"

      Examples:
        | id  | kind | children  |
        | job | Job  | Workloads |

      Examples:
        Releases: Kueue from v0.14.0

        | id       | kind     | children |
        | trainjob | TrainJob | Jobs     |

  @RST-02
  Rule: After a restart, what was taken is still taken, and waiting jobs have the same order
    Source: kueue#9029
    Known violation: A job that waits for a topology is forgotten until its queue changes
      Harm: job stuck
      In: Kueue from v0.14.0 before v0.15.4, v0.16.1
      Scenarios: rack
      Step: "next" has Pods on nodes
      Seen: no Pods on nodes
      Report: kueue#9029
      Racy: It depends on whether Kueue tries the job before it has read the topology.

    @RST-02/quota
    Scenario: Nobody gets in until the holder ends, and then the higher priority does
      Given a queue with quota "cpu=1"
      And a queue "other"
      And a priority class "high" with priority 100
      And a queued Job "holder"
      And "holder" is running
      And a queued Job "routine"
      And a queued Job "urgent" with priority class "high"
      And "routine" is waiting
      And "urgent" is waiting
      When Kueue is restarted
      And a Job "fresh" is created with queue "other"
      Then "fresh" is running
      And the Workload of "urgent" has never been admitted
      When each Pod of "holder" succeeds
      Then "urgent" is running
      And the Workload of "routine" has never been admitted

    @RST-02/rack
    Scenario: A job that waited for a rack starts when another is added
      Releases: Kueue from v0.14.0

      Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
      And a flavor with topology "dc"
      And a queue
      And the node "a1" in rack "a"
      And a queued Job "holder" with required level "rack"
      And "holder" has Pods on nodes "a1=1"
      And a queued Job "next" with required level "rack"
      And "next" is waiting
      When Kueue is restarted
      Then the Workload of "next" has never been admitted
      When the node "b1" joins rack "b"
      Then "next" has Pods on nodes "b1=1"

  @RST-03
  Rule: A job that ends while Kueue is down gives up its quota afterwards
    Source: kueue:pkg/controller/jobframework/reconciler.go

    @RST-03/ended
    Scenario: Its Workload finishes, and the next job starts
      Given a queue with quota "cpu=1"
      And a queued Job "train"
      And "train" is running
      And a queued Job "next"
      And "next" is waiting
      When Kueue is stopped
      And each Pod of "train" succeeds
      And Kueue is started again
      Then the Workload of "train" is finished
      And "next" is running

  @RST-04
  Rule: No job slips past the queue while Kueue is down
    Source: kueue:config/components/webhook/manifests.yaml

    Scenario Outline: A <case> is refused
      Given a queue
      And <scene>
      When Kueue is stopped
      And a <job> "train" is created
      Then the request is refused because of "failed calling webhook*.kb.io"

      Examples:
        | id        | case                    | job        | scene            |
        | job       | queued Job              | queued Job | a flavor "spare" |
        | plain-job | Job that names no queue | Job        | a flavor "spare" |

      Examples:
        Releases: Kueue from v0.14.0

        | id       | case            | job             | scene     |
        | trainjob | queued TrainJob | queued TrainJob | a runtime |

  @RST-05
  Rule: A preemption that a restart interrupts is carried through once
    The victim is a JobSet, and its controller is stopped, so that it is caught between being told to stop and stopping.

    Source: kueue:pkg/controller/jobframework/reconciler.go

    @RST-05/half-way
    Scenario: The newcomer starts only after the victim has stopped
      Given a queue with quota "cpu=1" and preemption "LowerPriority"
      And a priority class "high" with priority 100
      And a queued JobSet "train"
      And "train" has job status "active=1"
      When JobSet is stopped
      And a queued Job "urgent" is created with priority class "high"
      And the Workload of "train" is evicted
      And Kueue is restarted
      And the Workload of "train" has condition "QuotaReserved=True"
      And JobSet is started again
      Then these come about in order:
        | the Jobs of "train" are suspended    |
        | the Workload of "urgent" is admitted |
      And "urgent" is running
      And "train" stays waiting
      And the Workload of "train" is the original

  @RST-06
  Rule: A node that is lost while Kueue is down is swapped afterwards
    Source: kueue:pkg/controller/tas/node_controller.go
    Releases: Kueue from v0.14.0
    Known violation: Kueue learns of a lost node only by seeing it go, so the job stays assigned to it
      Harm: job stuck
      In: Kueue before v0.17.0
      Step: the Workload of "train" has assignment "a1=1, a3=1"
      Seen: assignment "a1=1, a2=1"
      Report: none known
    Known violation: The new Pod is sent to the lost node before Kueue has noticed the loss, and waits for it for ever
      Harm: job stuck
      In: Kueue from v0.17.0
      Step: "train" has Pods on nodes "a1=1, a3=1"
      Seen: a1=1, nowhere=1
      Report: none known
      Racy: as Kueue starts, it must come to the gated Pod before it comes to the node

    @RST-06/lost
    Scenario: The job moves to the spare node of its rack, without an eviction
      Given a topology "dc" with levels "block, rack, kubernetes.io/hostname"
      And a flavor with topology "dc"
      And a queue
      And the nodes "a1, a2" in rack "a"
      And a queued Job "train" with parallelism 2, required level "rack" and Pod retries 3
      And "train" has Pods on nodes "a1=1, a2=1"
      And the node "a3" joins rack "a"
      When Kueue is stopped
      And someone deletes the node "a2"
      And the Pod of "train" on the node "a2" fails
      And Kueue is started again
      Then the Workload of "train" has assignment "a1=1, a3=1"
      And "train" has Pods on nodes "a1=1, a3=1"
      And the Workload of "train" has never been evicted

  @RST-07
  Rule: A request for capacity that is answered while Kueue is down admits its job, and is not made again
    Source: kueue:pkg/controller/admissionchecks/provisioning/controller.go
    Releases: Kueue from v0.13.0

    @RST-07/answered
    Scenario: The job starts on the one request
      Given a provisioning check "capacity"
      And a queue with checks "capacity"
      And a queued Job "train"
      And the ProvisioningRequest of "train" is present
      When Kueue is stopped
      And the autoscaler marks the request of "train" as Provisioned
      And Kueue is started again
      Then "train" is running
      And the ProvisioningRequest of "train" stays the original

  @RST-08
  Rule: A LocalQueue's recorded use outlasts a restart, and goes on fading
    Source: kueue#12891
    Releases: Kueue from v0.15.0
    Known violation: Kueue starts again from what the LocalQueue uses at that moment
      Harm: wrong share
      In: Kueue before v0.17.7, v0.18.3
      Step: the recorded use of the LocalQueue falls
      Seen: it does not fall
      Report: kueue#12891
    Known violation: The finished Workload is admitted again
      Harm: wrong detail
      In: Kueue before v0.15.1
      Invariant: INV-11
      Seen: a finished Workload became unfinished
      Report: kueue#8198

    @RST-08/fading
    Scenario: It falls from where it was, and not to nothing
      Given Kueue is configured for fair sharing
      And a queue with quota "cpu=100000000" and admission mode "UsageBasedAdmissionFairSharing"
      And a queued Job "train" with requests "cpu=100000000"
      And "train" is running
      And the LocalQueue has recorded use "cpu>1000000"
      And each Pod of "train" succeeds
      And the Workload of "train" is finished
      When Kueue is restarted
      Then the recorded use of the LocalQueue falls
      And the LocalQueue keeps recorded use "cpu>0"

  @RST-10
  Rule: A restart of Trainer and JobSet rewrites no running job
    Source: trainer:pkg/runtime/framework/plugins/jobset/jobset.go
    Releases: Kueue from v0.14.0 with Trainer from v2.1.0

    @RST-10/trainjob
    Scenario: The JobSet, its Jobs and its Pods are as they were
      Given a queue
      And a queued TrainJob "train"
      And "train" is running
      And "train" has job status "active=1"
      When Trainer and JobSet are restarted
      Then the JobSet of "train" stays unchanged
      And the Jobs of "train" are unchanged
      And the Pods of "train" are unchanged
      And the Workload of "train" has never been evicted

  @RST-11
  Rule: A TrainJob that is admitted while Trainer is down starts when Trainer is back
    Source: kueue:pkg/controller/jobs/trainjob/trainjob_controller.go
    Releases: Kueue from v0.14.0

    @RST-11/admitted
    Scenario: It gets its Pods, under the same Workload
      Given a queue with quota "cpu=0"
      And a queued TrainJob "train"
      And "train" is waiting
      When Trainer and JobSet are stopped
      And the queue is given quota "cpu=1"
      Then the Workload of "train" is admitted
      When Trainer and JobSet are started again
      Then "train" is running
      And the Workload of "train" is the original
