Feature: Kueue and Trainer understand each other
  Kueue starts a TrainJob by writing its placement into the TrainJob's list of overrides. That list has had three
  names, and each release of Kueue knows one. Nothing checks at installation that the two agree. If they do not, either
  TrainJobs hold quota and never start, or they start on nodes that they were not given.

  This scenario runs before any other that queues a TrainJob. If the placement never arrives, the run says that the
  pair is mismatched, and skips the others.

  Releases: Kueue from v0.14.0

  @PAIR-01 @founding
  Rule: An admitted TrainJob starts, on the nodes of its flavor
    Catalogue rows B37 and B38 are the two ways in which a mismatched pair fails. Neither is ever excused.

    Source: kueue#11931, kueue#14722, kueue#10127

    @PAIR-01/first-trainjob
    Scenario: A queued TrainJob gets Pods that select its flavor
      Given a flavor with node labels "pool=blue"
      And a queue
      When a queued TrainJob "train" is created
      Then the Workload of "train" has been admitted
      And Kueue's override of "train" has had selector "pool=blue"
      And the Pods of "train" have had selector "pool=blue"
