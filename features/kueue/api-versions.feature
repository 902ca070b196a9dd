Feature: Each served version of Kueue's API
  Kueue stores one version of its objects and converts to the other, while dashboards and scripts move over in their own
  time. Each version has its own schema and its own validation rules, so what works through one can fail through the other.

  Releases: Kueue from v0.15.0

  @API-01
  Rule: A running job can be paused and let go on through either version
    Source: kueue#10594
    Known violation: A rule of the older schema trips over a Workload that has no priority class (odh-dashboard#7271)
      Harm: job stuck
      In: Kueue from v0.16.0 before v0.16.7, v0.17.2
      Scenarios: v1beta1
      Step: through v1beta1, someone deactivates
      Seen: priorityClassSource
      Report: kueue#10594

    Scenario Outline: Its Workload is deactivated and reactivated through <id>
      Given a queue
      And a queued Job "train"
      And "train" is running
      When through <id>, someone deactivates the Workload of "train"
      Then "train" is stopped
      And the Workload of "train" is without quota
      When through <id>, someone reactivates the Workload of "train"
      Then "train" is running

      Examples:
        | id      |
        | v1beta1 |
        | v1beta2 |

  @API-02
  Rule: An admission reads the same through either version
    Source: kueue:apis/kueue/v1beta1/workload_conversion.go

    @API-02/admitted
    Scenario: Both show the Workload's priority and charge, and the queue's usage
      Given a queue
      And a priority class "high" with priority 100
      When a queued Job "train" is created with priority class "high"
      And the Workload of "train" is admitted
      And the queue has usage "cpu=1"
      Then through v1beta1, the Workload of "train" reads as having priority class "high", priority 100 and charge "cpu=1"
      And through v1beta2, the Workload of "train" reads as having priority class "high", priority 100 and charge "cpu=1"
      And through v1beta1, the queue reads as having usage "cpu=1"
      And through v1beta2, the queue reads as having usage "cpu=1"

  @API-03
  Rule: A change through either version loses nothing that it does not name
    Source: kueue:apis/kueue/v1beta1/clusterqueue_conversion.go

    Scenario Outline: A queue and a Workload are labelled through <id>
      Given a queue with cohort "shared", preemption "LowerPriority" and admission check "manual"
      And a priority class "high" with priority 100
      And a queued Job "train" with priority class "high"
      And the Workload of "train" is reserved
      When through <id>, the Workload of "train" gains label "seen=yes"
      Then the Workload of "train" has label "seen=yes", priority class "high" and check "Pending"
      And the Workload of "train" is unchanged
      When through <id>, the queue gains label "seen=yes"
      Then the queue has label "seen=yes" and preemption "LowerPriority"
      And the queue is unchanged

      Examples:
        | id      |
        | v1beta1 |
        | v1beta2 |

  @API-04
  Rule: A queue that is written in either version joins its cohort
    Source: kueue:apis/kueue/v1beta1/clusterqueue_conversion.go

    Scenario Outline: A queue with no quota of its own, written in <id>, borrows
      Given a flavor "plain"
      And a queue "lender" with cohort "shared"
      When these manifests are applied:
        """
        apiVersion: kueue.x-k8s.io/<id>
        kind: ClusterQueue
        metadata: {name: borrower}
        spec:
          <field>: shared
          namespaceSelector: {}
          resourceGroups:
          - coveredResources: [cpu]
            flavors: [{name: plain, resources: [{name: cpu, nominalQuota: 0}]}]
        ---
        apiVersion: kueue.x-k8s.io/<id>
        kind: LocalQueue
        metadata: {name: borrower}
        spec: {clusterQueue: borrower}
        """
      And a Job "train" is created with queue "borrower"
      Then the Workload of "train" is admitted

      Examples:
        | id      | field      |
        | v1beta1 | cohort     |
        | v1beta2 | cohortName |
