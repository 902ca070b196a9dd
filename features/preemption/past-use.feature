Feature: Fair sharing among the LocalQueues of a queue
  A queue may admit first from the LocalQueue that has used least of late. Here Kueue records that use every second, and
  halves it every three. An admission also counts at once, as a second of running would: a fifth of what the job requests.

  Releases: Kueue from v0.15.0

  Background:
    Given Kueue is configured for fair sharing

  @PRE-29
  Rule: The LocalQueue that has used least is served first, whatever the others' age and priority
    Source: kueue:keps/4136-admission-fair-sharing/README.md

    @PRE-29/least-use
    Scenario: An idle LocalQueue's job starts before an older and higher one from a busy LocalQueue
      Given a queue with quota "cpu=2" and admission mode "UsageBasedAdmissionFairSharing"
      And a LocalQueue "idle"
      And a priority class "high" with priority 100
      And a queued Job "busy-1"
      And the LocalQueue has recorded use "cpu>0.1"
      And the queue is given stop policy "Hold"
      And the queue has condition "Active=False"
      And a queued Job "busy-2" with priority class "high"
      And a second has passed since "busy-2" was queued
      And a Job "idle-1" with queue "idle"
      And "idle-1" stays waiting
      When the queue is given stop policy "None"
      Then "idle-1" is running
      And the Workload of "busy-2" has never been admitted

  @PRE-30
  Rule: A LocalQueue's use is divided by its weight, and a weight of 0 puts it last
    Source: kueue:keps/4136-admission-fair-sharing/README.md, kueue#13481
    Known violation: A LocalQueue of weight 0 that has used nothing goes first
      Harm: wrong share
      In: Kueue before v0.18.5, v0.19.1
      Scenarios: zero
      Step: "plain-1" is running
      Seen: its Workload is pending
      Report: kueue#13481

    @PRE-30/heavier
    Scenario: Ten times the use at a hundred times the weight counts for less
      Given a queue with quota "cpu=12" and admission mode "UsageBasedAdmissionFairSharing"
      And a LocalQueue "heavy" with weight 100
      And a priority class "high" with priority 100
      And a Job "heavy-1" with queue "heavy" and requests "cpu=10"
      And a queued Job "plain-1"
      And the LocalQueue "heavy" has recorded use "cpu>2"
      And the LocalQueue has recorded use "cpu>0.2"
      And the queue is given stop policy "Hold"
      And the queue has condition "Active=False"
      And a queued Job "plain-2" with priority class "high"
      And a Job "heavy-2" with queue "heavy"
      And "heavy-2" stays waiting
      When the queue is given stop policy "None"
      Then "heavy-2" is running
      And the Workload of "plain-2" has never been admitted

    @PRE-30/zero
    Scenario: With no use on either side, the LocalQueue of weight 0 waits
      Given a queue with quota "cpu=1", admission mode "UsageBasedAdmissionFairSharing" and stop policy "Hold"
      And a LocalQueue "weightless" with weight 0
      And a priority class "high" with priority 100
      And a Job "weightless-1" with queue "weightless" and priority class "high"
      And "weightless-1" is waiting
      And a queued Job "plain-1"
      And "plain-1" stays waiting
      When the queue is given stop policy "None"
      Then "plain-1" is running
      And the Workload of "weightless-1" has never been admitted

  @PRE-31
  Rule: A LocalQueue's recorded use rises towards what its jobs hold, and falls once they end
    Source: kueue:keps/4136-admission-fair-sharing/README.md

    @PRE-31/rise-and-fall
    Scenario: The use of a job of ten CPUs passes five, and later drops below three
      Given a queue with admission mode "UsageBasedAdmissionFairSharing"
      When a queued Job "train" is created with requests "cpu=10"
      Then "train" is running
      And the LocalQueue has recorded use "cpu>5"
      When each Pod of "train" succeeds
      Then the LocalQueue has recorded use "cpu<3"

  @PRE-32
  Rule: Each admission counts at once, so that one LocalQueue cannot take all the room in a burst
    Source: kueue#5933
    Known violation: The queue is not sorted again once an admission is on record, so the burst goes on
      Harm: wrong share
      In: Kueue
      Scenarios: burst
      Step: "late-1" is running
      Seen: its Workload is pending
      Report: none known
      Racy: It takes a round of the scheduler that lasts until the first admission has been written, as on a busy cluster

    @PRE-32/burst
    Scenario: With room for two, each LocalQueue gets one, though both of the older jobs are from the same
      Given a queue with quota "cpu=2", admission mode "UsageBasedAdmissionFairSharing" and stop policy "Hold"
      And a LocalQueue "late"
      And a queued Job "burst-1"
      And a second has passed since "burst-1" was queued
      And a queued Job "burst-2"
      And a second has passed since "burst-2" was queued
      And a Job "late-1" with queue "late"
      And "late-1" stays waiting
      When the queue is given stop policy "None"
      Then "burst-1" is running
      And "late-1" is running
      And the Workload of "burst-2" has never been admitted

    @PRE-32/reserved
    Scenario: The same holds of reservations that wait for a check
      Given a queue with quota "cpu=2", admission mode "UsageBasedAdmissionFairSharing", admission check "manual" and stop policy "Hold"
      And a LocalQueue "late"
      And a queued Job "burst-1"
      And a queued Job "burst-2"
      And a second has passed since "burst-1" was queued
      And a second has passed since "burst-2" was queued
      And a Job "late-1" with queue "late"
      And "late-1" stays waiting
      When the queue is given stop policy "None"
      Then the Workload of "late-1" is reserved

  @PRE-36
  Rule: Use is recorded however little of it each second adds
    With a half-life of days, as in production, a second of a whole CPU or GPU is as small as this.

    Source: kueue#13761
    Known violation: Less than a thousandth of a unit is dropped at each sample, so the use stays 0 for ever
      Harm: wrong share
      In: Kueue before v0.18.5, v0.19.1
      Step: the LocalQueue has recorded use "cpu>0"
      Seen: recorded use "cpu=0"
      Report: kueue#13761

    @PRE-36/tiny
    Scenario: A job of a thousandth of a CPU shows in the record
      Given a queue with admission mode "UsageBasedAdmissionFairSharing"
      When a queued Job "train" is created with requests "cpu=1m"
      Then "train" is running
      And the LocalQueue has recorded use "cpu>0"

  @PRE-37
  Rule: A job that is withdrawn before its admission is not held against its LocalQueue
    Source: kueue#14153
    Known violation: What a reservation adds to a LocalQueue's use stays for ever if the job is never admitted
      Harm: wrong share
      In: Kueue before v0.18.6, v0.19.2
      Step: the Workload of "urgent" is reserved
      Seen: pending
      Report: kueue#14153

    @PRE-37/withdrawn
    Scenario: Neither LocalQueue has run anything, so priority decides
      Given a queue with quota "cpu=1", admission mode "UsageBasedAdmissionFairSharing" and admission check "manual"
      And a LocalQueue "other"
      And a priority class "high" with priority 100
      And a queued Job "withdrawn"
      And the Workload of "withdrawn" is reserved
      And someone deletes "withdrawn"
      And the Workload of "withdrawn" is gone
      And the queue is given stop policy "Hold"
      And the queue has condition "Active=False"
      And a queued Job "urgent" with priority class "high"
      And a Job "plain" with queue "other"
      And "plain" stays waiting
      When the queue is given stop policy "None"
      Then the Workload of "urgent" is reserved

  @PRE-38
  Rule: What a job's admission counts for fades like other use, also when a check came first
    Source: kueue#13795
    Known violation: An admission that waited for a check counts against its LocalQueue for ever
      Harm: wrong share
      In: Kueue before v0.18.5, v0.19.1
      Step: the Workload of "past-2" is reserved
      Seen: pending
      Report: kueue#13795

    @PRE-38/after-check
    Scenario: Once a big job's use has faded below a small steady one's, its LocalQueue is served first
      Given a queue with quota "cpu=1200", admission mode "UsageBasedAdmissionFairSharing" and admission check "manual"
      And a LocalQueue "steady"
      And a priority class "high" with priority 100
      And a Job "steady-1" with queue "steady" and requests "cpu=165"
      And a queued Job "past-1" with requests "cpu=1000"
      And the Workload of "steady-1" is reserved
      And the check of "steady-1" turns Ready
      And the Workload of "past-1" is reserved
      And the check of "past-1" turns Ready
      And "past-1" is running
      And the LocalQueue has recorded use "cpu>135"
      And each Pod of "past-1" succeeds
      And the Workload of "past-1" is finished
      And the LocalQueue has recorded use "cpu<135"
      And the LocalQueue "steady" has recorded use "cpu>135"
      And the queue is given stop policy "Hold"
      And the queue has condition "Active=False"
      And a Job "steady-2" with queue "steady", priority class "high" and requests "cpu=1000"
      And a queued Job "past-2" with requests "cpu=1000"
      And "past-2" stays waiting
      When the queue is given stop policy "None"
      Then the Workload of "past-2" is reserved

  @PRE-39
  Rule: Admissions by a queue that does not share by use leave no lasting debt
    Source: kueue#13851
    Known violation: Each admission by a plain queue counts against its LocalQueue for ever
      Harm: wrong share
      In: Kueue before v0.18.5, v0.19.1
      Step: "past-2" is running
      Seen: its Workload is pending
      Report: kueue#13851

    @PRE-39/plain-queue
    Scenario: A queue is made anew to share by use, and serves first the LocalQueue whose use has faded
      Given a queue with quota "cpu=1000"
      And a LocalQueue "past"
      And a priority class "high" with priority 100
      And a Job "past-1" with queue "past" and requests "cpu=1000"
      And "past-1" is running
      And each Pod of "past-1" succeeds
      And the Workload of "past-1" is finished
      And someone deletes the LocalQueue
      And someone deletes the queue
      And the queue is gone
      And a queue with quota "cpu=1200" and admission mode "UsageBasedAdmissionFairSharing"
      And a queued Job "steady-1" with requests "cpu=165"
      And the LocalQueue has recorded use "cpu>135"
      And the LocalQueue "past" has recorded use "cpu<135"
      And the queue is given stop policy "Hold"
      And the queue has condition "Active=False"
      And a queued Job "steady-2" with priority class "high" and requests "cpu=1000"
      And a Job "past-2" with queue "past" and requests "cpu=1000"
      And "past-2" stays waiting
      When the queue is given stop policy "None"
      Then "past-2" is running
