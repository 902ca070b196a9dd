Feature: What is always true of a tree of cohorts
  Every scenario's whole history is held to this rule, whatever its steps say.

  Releases: Kueue from v0.13.0

  @INV-15
  Rule: No reservation takes quota that a queue or a cohort does not lend, or more than a cohort may borrow
    Kueue may not have seen an edit yet, so any mix of the settings that the tree has had counts. Evicted Workloads do not.

    Source: kueue:keps/79-hierarchical-cohorts/README.md, kueue:keps/1224-lending-limit/README.md

    @INV-15/limits
    Scenario: Two Jobs take turns at the one CPU that another subtree lends
      Given a cohort "owners" with parent "root", quota "cpu=0" and lending limit "cpu=1"
      And a cohort "guests" with parent "root", quota "cpu=0" and borrowing limit "cpu=3"
      And a queue "lender" with quota "cpu=4", lending limit "cpu=2" and cohort "owners"
      And a queue with quota "cpu=0" and cohort "guests"
      And a queued Job "first"
      And "first" is running
      When a queued Job "second" is created
      And the Workload of "second" has condition "QuotaReserved"
      And each Pod of "first" succeeds
      And "second" is running
      Then throughout, reservations stay within the limits of a tree of cohorts
