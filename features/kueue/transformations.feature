Feature: Charging one resource as another
  An administrator can have Kueue turn what Pods request into what queues count, such as parts of a GPU into credits.
  The Pods are not changed, so a slip in this arithmetic shows nowhere but in who gets to run.

  Releases: Kueue from v0.10.0

  Background:
    Given Kueue is configured with its optional features

  @RTF-01
  Rule: A replaced resource is charged as its outputs alone
    Source: kueue:keps/2937-resource-transformer/README.md

    @RTF-01/credits
    Scenario: Two half cards cost ten credits
      Given a queue with quota "cpu=1, example.com/credits=20" and admission check "manual"
      When a queued Job "train" is created with extended resources "example.com/half-card=2"
      Then the Workload of "train" has charge "cpu=1, example.com/credits=10"

  @RTF-02
  Rule: A negative output does not pay for claimed devices
    Source: kueue#14032
    Releases: Kueue from v0.18.0 with Kubernetes from v1.34.0
    Known violation: The output is taken off the charge for the claim
      Harm: Pods without quota
      In: Kueue before v0.18.5, v0.19.1
      Step: the Workload of "train" has charge
      Seen: example.com/gpus=1
      Report: kueue#14032

    @RTF-02/voucher
    Scenario: A voucher for two GPUs leaves a claim on three as it is
      Given a queue with quota "cpu=1, example.com/gpus=8" and admission check "manual"
      And a claim template "three" for the devices "gpu=3"
      When a queued Job "train" is created with claim template "three" and extended resources "example.com/voucher=1"
      Then the Workload of "train" has charge "cpu=1, example.com/gpus=3"

  @RTF-03
  Rule: A multiplier scales the outputs, and not the resource that is retained
    Source: kueue#14032
    Releases: Kueue from v0.16.0
    Known violation: The retained resource is multiplied too
      Harm: wrong share
      In: Kueue before v0.18.5, v0.19.1
      Step: the Workload of "train" has charge
      Seen: example.com/card-memory=8
      Report: kueue#14032

    @RTF-03/per-card
    Scenario: Two cards of 4 each are charged 8 in all, and still 4 for each
      Given a queue with quota "cpu=1, example.com/cards=9, example.com/card-memory=9, example.com/all-memory=9"
      When a queued Job "train" is created with extended resources "example.com/cards=2, example.com/card-memory=4"
      Then the Workload of "train" has charge "cpu=1, example.com/cards=2, example.com/card-memory=4, example.com/all-memory=8"
