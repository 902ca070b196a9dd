Feature: Asking an autoscaler for capacity
  Quota is only a promise, and on a cloud the nodes may not exist yet. With a provisioning check, Kueue asks the autoscaler
  for all of a job's Pods at once, and holds the job back until they have room. A request that asks for the wrong Pods
  buys the wrong machines, and a Pod that does not name its request cannot claim what was bought for it.

  Releases: Kueue from v0.13.0

  @PRV-01
  Rule: A provisioning check without its config keeps its queue inactive
    Source: kueue:keps/1136-provisioning-request-support/README.md

    @PRV-01/late-config
    Scenario: The check and the queue turn active when the config comes
      Given a provisioning check "capacity" without its config
      When a queue is created with checks "capacity"
      Then "capacity" has condition "Active=False (BadParametersRef)"
      And the queue has condition "Active=False (AdmissionCheckInactive)"
      When a provisioning config "capacity" is created
      Then "capacity" has condition "Active=True"
      And the queue has condition "Active=True"

  @PRV-02
  Rule: A job that has reserved quota waits on one request for all its Pods, and shows how that is going
    Source: kueue:pkg/controller/admissionchecks/provisioning/controller.go
    Releases: Kueue from v0.14.5

    @PRV-02/trainjob
    Scenario: The request has an entry for each pod set, on the flavor's nodes
      Given a flavor with node labels "pool=blue"
      And a provisioning check "capacity" with parameters "zone=east"
      And a queue with checks "capacity"
      And a runtime with jobs "helper, node" and replicas 2 for job "helper"
      When a queued TrainJob "train" is created
      Then the ProvisioningRequest of "train" has name "trainjob-train-*-capacity-1" and owner "Workload trainjob-train-*"
      And the ProvisioningRequest of "train" has provisioning class "by-hand.ktconform.example" and parameters "zone=east"
      And the ProvisioningRequest of "train" has Pod counts "2, 1" in that order
      And "train" has 2 PodTemplates
      And the PodTemplates of "train" have selector "pool=blue"
      When the autoscaler marks the request of "train" as Accepted, saying "ten minutes to go"
      Then the Workload of "train" has check "Pending" and check message "ten minutes to go"
      And "train" gets no Pod
      And the ProvisioningRequest of "train" is the original

  @PRV-03
  Rule: Once its capacity is provisioned a job starts, with Pods that claim it
    Source: kueue#5204
    Releases: Kueue from v0.14.5

    @PRV-03/trainjob
    Scenario: The Pods name the request, and select the nodes that the autoscaler chose
      Given a provisioning check "capacity" with selector from details "pool=group"
      And a queue with checks "capacity"
      And a queued TrainJob "train"
      When the autoscaler marks the request of "train" as Provisioned with details "group=fresh"
      Then "train" is running
      And the Pods of "train" have annotation "autoscaling.x-k8s.io/consume-provisioning-request=trainjob-train-*-capacity-1"
      And the Pods of "train" have annotation "autoscaling.x-k8s.io/provisioning-class-name=by-hand.ktconform.example"
      And the Pods of "train" have selector "pool=fresh"

  @PRV-04
  Rule: A job's own parameters join the config's, and win over them
    Source: kueue:keps/1788-pass-parameters-to-ProvReq/README.md
    Releases: Kueue from v0.14.5
    Known violation: A request whose parameter differs from the config's is taken for stale, and made anew without end
      Harm: job stuck
      In: Kueue
      Scenarios: replaced
      Step: the ProvisioningRequest of "train" has never been replaced
      Seen: a new one
      Report: none known

    @PRV-04/added
    Scenario: A parameter that the config lacks is added
      Given a provisioning check "capacity" with parameters "zone=east"
      And a queue with checks "capacity"
      When a queued TrainJob "train" is created with annotation "provreq.kueue.x-k8s.io/hours=4"
      Then the ProvisioningRequest of "train" keeps parameters "zone=east, hours=4"

    @PRV-04/replaced
    Scenario: A parameter that the config has is replaced, in a request that lasts
      Given a provisioning check "capacity" with parameters "zone=east, hours=1"
      And a queue with checks "capacity"
      When a queued Job "train" is created with annotation "provreq.kueue.x-k8s.io/hours=4"
      Then the ProvisioningRequest of "train" has had parameters "zone=east, hours=4"
      And the ProvisioningRequest of "train" has never been replaced

  @PRV-08
  Rule: Capacity is asked for only for the pod sets that use a managed resource
    Source: kueue:keps/1136-provisioning-request-support/README.md

    Background:
      Given a provisioning check "capacity" with managed resources "example.com/gpu"
      And a queue with quota "cpu=4, example.com/gpu=4" and checks "capacity"

    @PRV-08/helper
    Scenario: A helper without GPUs is left out of the request, and claims nothing
      Releases: Kueue from v0.14.5

      Given a runtime with jobs "helper, node" and extended resources "example.com/gpu=1"
      When a queued TrainJob "train" is created
      Then the ProvisioningRequest of "train" has Pod counts "1"
      When the autoscaler marks the request of "train" as Provisioned
      Then the "node" Pods of "train" have annotation "autoscaling.x-k8s.io/consume-provisioning-request=*"
      And the "helper" Pods of "train" have no annotation "autoscaling.x-k8s.io/consume-provisioning-request"

    @PRV-08/none
    Scenario: A Job without GPUs passes the check with no request
      When a queued Job "train" is created
      Then "train" is running
      And the Workload of "train" has check "Ready"
      And "train" gets no ProvisioningRequest

  @PRV-09
  Rule: Pod sets that are asked for as one all claim the capacity
    Source: kueue#5290
    Releases: Kueue from v0.14.5
    Known violation: Only the first of the merged pod sets names the request
      Harm: wrong placement
      In: Kueue
      Step: the "node" Pods of "train" have never had no annotation
      Seen: no annotation
      Report: kueue#14408

    @PRV-09/merged
    Scenario: A helper and a trainer that need the same nodes share an entry
      Given a provisioning check "capacity" with merge policy "IdenticalWorkloadSchedulingRequirements"
      And a queue with checks "capacity"
      And a runtime with jobs "helper, node" and replicas 2 for job "helper"
      When a queued TrainJob "train" is created
      Then the ProvisioningRequest of "train" has Pod counts "3"
      When the autoscaler marks the request of "train" as Provisioned
      Then "train" has 3 running Pods
      And the "helper" Pods of "train" have annotation "autoscaling.x-k8s.io/consume-provisioning-request=*"
      And the "node" Pods of "train" have never had no annotation "autoscaling.x-k8s.io/consume-provisioning-request"

  @PRV-11
  Rule: In a topology, a job reserves quota before its nodes exist, and is placed once they do
    Source: kueue:keps/2724-topology-aware-scheduling/README.md
    Releases: Kueue from v0.14.0

    @PRV-11/nodes-come-later
    Scenario: The assignment waits for the autoscaler
      Given a topology "dc" with levels "rack, kubernetes.io/hostname"
      And a flavor with topology "dc"
      And a provisioning check "capacity"
      And a queue with checks "capacity"
      When a queued Job "train" is created with parallelism 2 and required level "rack"
      Then the Workload of "train" is reserved
      And the Workload of "train" keeps delayed topology "Pending" and no assignment
      When the nodes "a1, a2" join rack "a"
      And the autoscaler marks the request of "train" as Provisioned
      Then the Workload of "train" has delayed topology "Ready" and assignment "a1=1, a2=1"
      And "train" has 2 running Pods

  @PRV-12
  Rule: A request is made once, even if its name has to be shortened
    Source: kueue#14916
    Known violation: Kueue does not recognise its own request, and deletes and makes it without end
      Harm: job stuck
      In: Kueue before v0.19.5
      Step: the ProvisioningRequest of "train" has never been replaced
      Seen: a new one
      Report: kueue#14916

    @PRV-12/long-check
    Scenario: The name of the check leaves no room for the Workload's
      Given a provisioning check "capacity", whose name has 240 characters
      And a queue with checks "capacity"
      When a queued Job "train" is created
      Then the ProvisioningRequest of "train" has been present
      And the ProvisioningRequest of "train" has never been replaced

  @PRV-13
  Rule: A pod set with no Pods is left out of the request
    Source: kueue#14210
    Known violation: The request has an entry for 0 Pods, so it is refused, and the job never starts
      Harm: job stuck
      In: Kueue before v0.18.5, v0.19.1
      Step: the ProvisioningRequest of "train" has Pod counts
      Seen: there is none
      Report: kueue#14210

    @PRV-13/idle-workers
    Scenario: A JobSet whose workers are scaled to zero asks for its leader alone
      Given a provisioning check "capacity"
      And a queue with checks "capacity"
      When a queued JobSet "train" is created with jobs "node, workers", completions 1 for job "workers" and parallelism 0 for job "workers"
      Then the ProvisioningRequest of "train" has Pod counts "1"
      When the autoscaler marks the request of "train" as Provisioned
      Then "train" has 1 running Pod

  @PRV-15
  Rule: An elastic job with no Pods is admitted without a request, and asks for capacity when it grows
    Source: kueue#14210
    Releases: Kueue from v0.18.0
    Known violation: Kueue keeps trying to make a request for 0 Pods, and the job is never admitted
      Harm: job stuck
      In: Kueue before v0.18.5, v0.19.1
      Step: the Workload of "train" is admitted
      Seen: reserved
      Report: kueue#14210

    @PRV-15/from-zero
    Scenario: A Job grows from no Pod to one
      Given a provisioning check "capacity"
      And a queue with checks "capacity"
      When a queued Job "train" is created with elastic "true", parallelism 0 and completions 9
      Then the Workload of "train" is admitted
      And "train" is unsuspended
      When "train" is given parallelism 1
      Then the ProvisioningRequest of "train" has Pod counts "1"
      When the autoscaler marks the request of "train" as Provisioned
      Then "train" is running
      And the Pods of "train" have annotation "autoscaling.x-k8s.io/consume-provisioning-request=*"
