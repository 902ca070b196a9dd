Feature: Taking a taint off a flavor
  Kueue v0.19.0 leaves the Job waiting, and v0.19.2 starts it.

  Scenario: A Job that the taint kept out starts
    Given a flavor with taints "pool=spot:NoSchedule"
    And a queue
    And a queued Job "train"
    And "train" stays waiting because of "untolerated taint"
    When the flavor is given no taints
    Then "train" is running
