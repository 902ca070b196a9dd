Feature: Suspending and resuming a TrainJob
  Suspension is the only lever that Kueue has on a TrainJob. Trainer's Suspended condition merely repeats the flag, and
  turns even when the JobSet has refused the change, so these rules look at the JobSet and the Pods.

  @SUS-01
  Rule: A TrainJob is not suspended unless it asks to be
    Source: trainer#2322

    @SUS-01/default
    Scenario: It runs, and says nothing of suspension
      When a TrainJob "train" is created with no suspend
      Then "train" as created has suspend "false"
      And "train" is running
      And "train" has never had condition "Suspended"

  @SUS-02
  Rule: A job that is created suspended gets a suspended JobSet and no Pods
    Source: trainer#2295

    @SUS-02/no-pods
    Scenario: The JobSet and its Jobs exist, suspended
      When a suspended TrainJob "train" is created
      Then the JobSet of "train" is suspended
      And the Jobs of "train" are suspended
      And "train" gets no Pod

  @SUS-03
  Rule: A suspended job says so
    Source: trainer#2322

    @SUS-03/condition
    Scenario: The Suspended condition is true
      When a suspended TrainJob "train" is created
      Then "train" has condition "Suspended=True (Suspended)"

  @SUS-04
  Rule: Resuming starts the Pods and turns the condition
    Source: trainer#2322

    @SUS-04/resume
    Scenario: A resumed job runs
      Given a suspended TrainJob "train"
      And "train" is stopped
      And "train" has condition "Suspended=True"
      When someone resumes "train"
      Then the JobSet of "train" is unsuspended
      And "train" is running
      And "train" has condition "Suspended=False (Resumed)"

  @SUS-05
  Rule: Suspending a running job removes its Pods and keeps its JobSet
    Source: trainer#2295, trainer#3008

    @SUS-05/round-trip
    Scenario: The Pods go, and return on resuming
      Given a TrainJob "train"
      And the JobSet of "train" has job status "active=1"
      When someone suspends "train"
      Then "train" is stopped
      And the JobSet of "train" has job status "active=0"
      When someone resumes "train"
      Then "train" is running
      And the JobSet of "train" is the original

  @SUS-06
  Rule: Placement that is added while a job is suspended reaches its Pods
    Source: trainer#2683, jobset#590
    Releases: Trainer from v2.0.0-rc.1

    @SUS-06/placement
    Scenario: The Pods have the late selector and toleration
      Given a suspended TrainJob "train"
      And "train" is stopped
      When "train" gains selector "pool=spot" and tolerations "pool=spot:NoSchedule"
      And someone resumes "train"
      Then the Pods of "train" have selector "pool=spot" and tolerations "pool=spot:NoSchedule"

  @SUS-07
  Rule: The TrainJob decides whether its JobSet is suspended
    Source: trainer#2431

    @SUS-07/resumed-by-hand
    Scenario: A JobSet that is resumed by hand is suspended again
      Given a suspended TrainJob "train"
      And "train" is stopped
      When someone resumes the JobSet of "train"
      Then the JobSet of "train" is suspended

    @SUS-07/suspended-by-hand
    Scenario: A JobSet that is suspended by hand is resumed again
      Given a TrainJob "train"
      And "train" is running
      When someone suspends the JobSet of "train"
      Then the JobSet of "train" is unsuspended

  @SUS-08
  Rule: A running JobSet is not rewritten
    Source: trainer#2248

    @SUS-08/left-alone
    Scenario: Neither a label changed by hand nor an edit of the runtime makes Trainer write it
      Given a runtime with JobSet label "team=runtime"
      And a TrainJob "train"
      And "train" is running
      And the JobSet of "train" is given label "team=by-hand"
      When the runtime is given image "example.com/train:2"
      And "train" gains label "nudge=1"
      Then the JobSet of "train" keeps label "team=by-hand"
      And the JobSet of "train" is unchanged

  @SUS-09
  Rule: Suspending and resuming still work after the runtime is edited
    Source: trainer#3387, trainer#3580
    Known violation: Trainer sends the new image, JobSet refuses it, and the suspension never changes
      Harm: job stuck
      In: Trainer before v2.3.0
      Scenarios: resume, suspend, queued
      Step: "train" is running
      Seen: its JobSet is suspended
      Step: "train" is stopped
      Seen: its JobSet is active
      Report: trainer#3387

    Background:
      Given a runtime with image "example.com/train:1"

    @SUS-09/resume
    Scenario: A suspended job resumes with the image that it was made with
      Given a suspended TrainJob "train"
      And the Jobs of "train" are suspended
      When the runtime is given image "example.com/train:2"
      And someone resumes "train"
      Then "train" is running
      And the Pods of "train" have image "example.com/train:1"

    @SUS-09/suspend
    Scenario: A running job stops
      Given a TrainJob "train"
      And "train" has 1 running Pod
      When the runtime is given image "example.com/train:2"
      And someone suspends "train"
      Then "train" is stopped

    @SUS-09/queued
    Scenario: A job that waited for quota starts with the image that it was made with
      Releases: Kueue from v0.14.0

      Given a queue with quota "cpu=0"
      And a queued TrainJob "train"
      And "train" is waiting
      When the runtime is given image "example.com/train:2"
      And the queue is given quota "cpu=1"
      Then "train" is running
      And the Pods of "train" have image "example.com/train:1"

  @SUS-10
  Rule: A TrainJob is listed as suspended only while it is
    Every queued TrainJob starts suspended, so this is what its owner reads for the whole of its run.

    Source: trainer#3666
    Expectation: ours
    Known violation: The State column names the last condition, even one that is false
      Harm: wrong detail
      In: Trainer
      Step: kubectl get does not show
      Seen: State=Suspended
      Report: trainer#3666

    @SUS-10/listed
    Scenario: The listing follows a resumption
      Given a suspended TrainJob "train"
      And "train" is stopped
      And "train" has condition "Suspended=True"
      And kubectl get shows "Suspended" for "train"
      When someone resumes "train"
      And "train" has condition "Suspended=False"
      Then kubectl get does not show "Suspended" for "train"
