Feature: What Kueue's own account may do
  Kueue writes its certificate into its own webhooks and CRDs. An account that could change anybody's could switch off
  the cluster's other admission controls.

  Releases: Kueue

  @WKL-06
  Rule: Kueue may change no webhooks or CRDs but its own
    Source: kueue#13610
    Known violation: Its role covers every one in the cluster
      Harm: missing check
      In: Kueue before v0.18.5, v0.19.1
      Scenarios: webhooks, crds
      Step: Kueue may not update
      Seen: it is allowed
      Report: kueue#13610

    Background:
      Given Kueue is configured with the roles that it ships

    @WKL-06/webhooks
    Scenario: Another product's webhooks are out of its reach
      Then Kueue may not update the validating webhooks "policy.example.com"
      And Kueue may not update the mutating webhooks "policy.example.com"

    @WKL-06/crds
    Scenario: It may update the CRD of Workloads, and not that of TrainJobs
      Releases: Kueue from v0.15.0

      Then Kueue may update the CRD "workloads.kueue.x-k8s.io"
      And Kueue may not update the CRD "trainjobs.trainer.kubeflow.org"
