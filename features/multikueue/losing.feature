Feature: Losing touch with a worker
  A manager cannot tell a worker that has died from one that it cannot reach. It waits for a set time, here 12 seconds, before
  it gives the worker's jobs up. Moving a job too soon throws its work away.

  Releases: Kueue from v0.15.0

  Background:
    Given a worker "east"
    And a worker "west"
    And on the worker "east", a queue
    And on the worker "west", a queue with quota "cpu=0"
    And a queue with admission check "MultiKueue"
    And a queued Job "train"
    And "train" has active Pods 1

  @MKW-11
  Rule: When a worker stays out of reach past the timeout, its job is evicted and runs on another
    Source: kueue:keps/693-multikueue/README.md, kueue#12999
    Known violation: The job runs on the second worker, while the manager's Workload stays evicted for ever
      Harm: job stuck
      In: Kueue before v0.15.3
      Step: the Workload of "train" has worker "west"
      Seen: no worker
      Step: the Workload of "train" is admitted
      Seen: evicted
      Report: kueue#8151

    @MKW-11/lost
    Scenario: The job moves to the second worker
      Given on the worker "west", the Workload of "train" is gone
      And on the worker "west", the queue is given quota "cpu=1"
      When the connection to the worker "east" is cut
      Then the worker "east" has condition "Active=False"
      And the Workload of "train" has been evicted
      And on the worker "west", "train" is running
      And the Workload of "train" has worker "west"
      And the Workload of "train" is admitted

  @MKW-12
  Rule: A short break in the connection leaves a job running, however long it has run
    Source: kueue#12999
    Known violation: The timeout is counted from the check's last change, and not from the break
      Harm: work lost
      In: Kueue before v0.17.8, v0.18.4
      Step: the Workload of "train" has never been evicted
      Seen: evicted
      Report: kueue#12999
      Racy: the manager must look at the job during the break, a whole timeout after it last wrote the check

    @MKW-12/short-break
    Scenario: The manager looks at the job during the break, and lets it be
      Given "train" has been admitted for longer than a worker may be lost
      When the connection to the worker "east" breaks for a moment
      And the Workload of "train" gains label "nudge=1"
      Then the worker "east" has condition "Active=True"
      And the Workload of "train" has never been evicted
      And on the worker "east", the Pods of "train" are the original
      And on the worker "east", "train" is running

  @RST-09
  Rule: A job goes on running on its worker while the manager's Kueue restarts, and its end is still reported
    Source: kueue#12999
    Known violation: The job is evicted because its worker is not yet connected again
      Harm: work lost
      In: Kueue before v0.17.8, v0.18.4
      Step: the Workload of "train" has never been evicted
      Seen: evicted
      Report: kueue#12999
      Racy: another worker must be connected first, and the job's check be older than the timeout

    @RST-09/manager
    Scenario: The same Pod runs, and its success completes the Job
      When Kueue is restarted
      And the Workload of "train" gains label "nudge=1"
      Then the Workload of "train" has never been evicted
      And on the worker "east", the Pods of "train" are the original
      When on the worker "east", each Pod of "train" succeeds
      Then "train" is complete
      And the Workload of "train" is finished
