Feature: When capacity fails, lapses or is no longer needed
  An autoscaler may find no machines, hold them only for a while, or take them away. Each of these must reach the job:
  otherwise it sits on its quota with nowhere to run. A request that outlives its job keeps machines that nobody uses.

  Releases: Kueue from v0.13.0

  @PRV-05
  Rule: A failed request is made again as often as the config allows, and then the job is deactivated
    Source: kueue#3375
    Releases: Kueue from v0.15.0

    @PRV-05/twice
    Scenario: With a limit of one retry, the second failure is the last
      Given a provisioning check "capacity"
      And a queue with checks "capacity"
      And a queued Job "train"
      When the autoscaler marks the request of "train" as Failed
      Then the Workload of "train" has had condition "Evicted=True (AdmissionCheck)"
      And the ProvisioningRequest of "train" has name "*-capacity-2"
      And the Workload of "train" has check retries 1
      When the autoscaler marks the request of "train" as Failed
      Then the Workload of "train" is inactive
      And the Workload of "train" has condition "Evicted=True (DeactivatedDueToAdmissionCheck)"
      And "train" gets no Pod

  @PRV-06
  Rule: An expired booking is a failure for a job that waits, and nothing to one that runs
    Source: kueue#2445

    @PRV-06/before-and-after
    Scenario: The first expiry brings a new request, and the second leaves the Pods running
      Given a provisioning check "capacity"
      And a queue with checks "capacity"
      And a queued Job "train"
      When the autoscaler marks the request of "train" as BookingExpired
      Then the ProvisioningRequest of "train" has name "*-capacity-2"
      When the autoscaler marks the request of "train" as Provisioned
      And "train" is running
      And the autoscaler marks the request of "train" as BookingExpired
      Then "train" stays running
      And the Pods of "train" are the original

  @PRV-07
  Rule: A running job whose capacity is revoked is deactivated
    Source: kueue#2196

    @PRV-07/revoked
    Scenario: Its Pods are stopped
      Given a provisioning check "capacity"
      And a queue with checks "capacity"
      And a queued Job "train"
      And the autoscaler marks the request of "train" as Provisioned
      And "train" is running
      When the autoscaler marks the request of "train" as CapacityRevoked
      Then the Workload of "train" is inactive
      And "train" is stopped

  @PRV-10
  Rule: A request goes when its job ends or is evicted, and the next reservation makes its own
    Source: kueue#12522
    Known violation: The request of a finished job stays
      Harm: wrong share
      In: Kueue before v0.17.7, v0.18.3
      Scenarios: finished
      Step: the ProvisioningRequest of "train" is gone
      Seen: the original
      Report: kueue#12522

    Background:
      Given a provisioning check "capacity"
      And a queue with checks "capacity"
      And a queued Job "train"
      And the autoscaler marks the request of "train" as Provisioned
      And "train" is running

    @PRV-10/finished
    Scenario: A Job that succeeds leaves no request
      When each Pod of "train" succeeds
      Then the Workload of "train" is finished
      And the ProvisioningRequest of "train" is gone
      And the PodTemplates of "train" are gone

    @PRV-10/evicted
    Scenario: A Job that is drained and let back in waits for a new request
      Releases: Kueue from v0.19.0

      When the queue is given stop policy "HoldAndDrain"
      Then the ProvisioningRequest of "train" is gone
      And the PodTemplates of "train" are gone
      And the Workload of "train" is without quota
      When the queue is given stop policy "None"
      Then the ProvisioningRequest of "train" is replaced
      And the ProvisioningRequest of "train" has name "*-capacity-1"
      And the Workload of "train" stays reserved

  @PRV-14
  Rule: An error in making the request is forgotten once the request is made
    Source: kueue#13874
    Known violation: The check goes on reporting the error
      Harm: wrong detail
      In: Kueue before v0.18.5, v0.19.1
      Step: the Workload of "train" has no check message
      Seen: Error creating PodTemplate
      Report: kueue#13874

    @PRV-14/rationed
    Scenario: A ResourceQuota forbids the request's PodTemplate for a while
      Given these manifests are applied:
        """
        apiVersion: v1
        kind: ResourceQuota
        metadata: {name: ration}
        spec: {hard: {count/podtemplates: "0"}}
        """
      And "ration" has field "status.used: {count/podtemplates: '0'}"
      And a provisioning check "capacity"
      And a queue with checks "capacity"
      And a queued Job "train"
      And the Workload of "train" has check message "Error creating PodTemplate*"
      When someone deletes "ration"
      Then "train" has 1 ProvisioningRequest
      And the Workload of "train" has no check message
