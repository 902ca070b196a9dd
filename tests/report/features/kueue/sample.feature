Feature: Toleration changes <b>
  A waiting job is judged by its `Workload`; see kueue#1304.

  <script>window.hacked=1</script> stays text.

  @TOL-02 @founding
  Rule: Changing the tolerations of a waiting job retries its admission
    Source: kueue#1304
    Also known as: OLD-01
    Known violation: Stale tolerations are kept (B23)
      In: Kueue before v0.6.0
      Scenarios: matching
      Step: the Workload of "train" is admitted
      Seen: pending
      Report: kueue#1304

    Background:
      Given a queue with:
        | cpu | taint     |
        | 1   | pool=spot |

    Scenario Outline: A <id> toleration leaves the job <state>
      Then the Workload of "train" is <state>

      Examples:
        | id        | state    |
        | matching  | admitted |
        | unrelated | pending  |

  @OWN-01
  Rule: Every entry names a manager
    Releases: Trainer from v2.2.0

    @OWN-01/queued @needs-nodes
    Scenario: An entry without a manager is refused
      Then a queued TrainJob is refused

  @OWN-11
  Rule: A missing manager becomes the requesting user
    Source: trainer#3020
    Status: proposed
    Replaces: OWN-01
    Declined:
      Step: a TrainJob is accepted
      Seen: Required value

    @OWN-11/two-users
    Scenario: Each user's entry gets their own name
      Then a TrainJob is accepted
