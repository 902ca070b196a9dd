Feature: Deployments, StatefulSets and Pods under a parent
  A Deployment or a StatefulSet has no suspend flag, so Kueue holds back its Pods with a scheduling gate. It marks the
  template to say that the parent asked for this. A Pod's owners alone cannot say so: the Deployment may itself be part
  of a larger job that is already admitted, and its Pods would then queue a second time.

  Releases: Kueue

  @PAR-11 @founding
  Rule: A queued Deployment marks its template as suspended by the parent
    Source: kueue#3803
    Releases: Kueue from v0.10.0

    @PAR-11/marked
    Scenario: The template names the parent's kind and the queue, and that of an unqueued Deployment does not
      When a queued Deployment "web" is tried
      And a Deployment "free" is tried
      Then "web" has Pod annotation "kueue.x-k8s.io/pod-suspending-parent=deployment" and Pod label "kueue.x-k8s.io/queue-name=main"
      And "free" has no Pod annotation "kueue.x-k8s.io/*" and no Pod label "kueue.x-k8s.io/*"

    @PAR-11/managed
    Scenario: The template is labelled as managed
      Releases: Kueue from v0.11.4

      When a queued Deployment "web" is tried
      Then "web" has Pod label "kueue.x-k8s.io/managed=true"

  @PAR-12 @founding
  Rule: Each Pod of a queued Deployment is gated and admitted separately
    Source: kueue#2813
    Releases: Kueue from v0.9.0

    @PAR-12/one-of-two
    Scenario: With room for one Pod of two, the other stays gated until there is more
      Given a queue with quota "cpu=1"
      When a queued Deployment "web" is created with replicas 2
      Then "web" has 2 Workloads
      And "web" keeps 1 running Pod
      And "web" has 1 gated Pod
      When the queue is given quota "cpu=2"
      Then "web" has 2 running Pods

  @PAR-13 @founding
  Rule: A queued StatefulSet marks its template in the same way
    Source: kueue#3803
    Releases: Kueue from v0.10.0

    @PAR-13/marked
    Scenario: The template names the parent's kind, and its Pods are gated and name the queue
      Given a queue with quota "cpu=0"
      When a queued StatefulSet "db" is created
      Then "db" as created has Pod annotation "kueue.x-k8s.io/pod-suspending-parent=statefulset"
      And the Pods of "db" are gated
      And the Pods of "db" have queue "main"

    @PAR-13/unqueued
    Scenario: An unqueued StatefulSet is not marked
      When a StatefulSet "db" is tried
      Then "db" has no Pod annotation "kueue.x-k8s.io/*" and no Pod label "kueue.x-k8s.io/*"

  @PAR-14 @founding
  Rule: A queued StatefulSet has one Workload for all its replicas
    Source: kueue#3001, kueue#4799
    Releases: Kueue from v0.9.0
    Known violation: Only the Pods own the Workload, so it goes when they are replaced (B17)
      Harm: work lost
      In: Kueue before v0.14.6, v0.15.1
      Scenarios: owned
      Step: the Workload of "db" has owner
      Seen: owner "Pod db-
      Report: kueue#4799

    Background:
      Given a queue
      When a queued StatefulSet "db" is created with replicas 2
      Then "db" has 2 running Pods

    @PAR-14/one-workload
    Scenario: The Workload counts both Pods
      Then "db" keeps 1 Workload
      And the Workload of "db" has count 2

    @PAR-14/owned
    Scenario: The StatefulSet is among the Workload's owners
      Then the Workload of "db" has owner "StatefulSet db"

  @PAR-15 @founding
  Rule: A Deployment or StatefulSet under a managed owner is left unmarked, even if it names a queue
    Source: kueue#3765, kueue#3803
    Releases: Kueue from v0.9.0
    Known violation: The template gains the queue, and its Pods are queued a second time (B29)
      Harm: wrong share
      In: Kueue before v0.10.0
      Scenarios: deployment, statefulset
      Step: "child" has no Pod annotation
      Seen: kueue.x-k8s.io/queue-name=main
      Report: kueue#3765

    Scenario Outline: The template of a <kind> under a queued Job has none of Kueue's marks
      Given a queue
      And a queued Job "parent"
      And "parent" is running
      When a queued <kind> "child" is tried with owner "parent"
      Then "child" has no Pod annotation "kueue.x-k8s.io/*" and no Pod label "kueue.x-k8s.io/*"

      Examples:
        | id          | kind        |
        | deployment  | Deployment  |
        | statefulset | StatefulSet |

  @PAR-16 @founding
  Rule: Pods below a managed owner are not gated
    Source: kueue#3803, kueue#3778
    Known violation: Kueue looks no higher than the ReplicaSet, and gates the Pods (B30)
      Harm: job stuck
      In: Kueue before v0.10.0
      Scenarios: through-replicaset, manage-all
      Step: "child" has 1 running Pod
      Seen: 0 running Pods
      Step: "child" gets no gated Pod
      Seen: 1 gated Pod
      Report: kueue#3803

    Background:
      Given a queue
      And a queued Job "parent"

    @PAR-16/direct
    Scenario: A queued Pod of a queued Job is left as it is
      Given "parent" is running
      When a queued Pod "child" is tried with owner "parent"
      Then "child" is ungated
      And "child" has no label "kueue.x-k8s.io/managed"

    @PAR-16/through-replicaset
    Scenario: So is the Pod of a Deployment of a queued Job, though its template names a queue
      Releases: Kueue from v0.9.0

      Given "parent" is running
      When a Deployment "child" is created with owner "parent", no requests and Pod label "kueue.x-k8s.io/queue-name=main"
      Then "child" has 1 running Pod
      And "child" gets no gated Pod
      And "child" gets no Workload

    @PAR-16/manage-all
    Scenario: So it is where Kueue manages every job
      Releases: Kueue from v0.9.0

      Given Kueue is configured to manage jobs that name no queue
      And "parent" is running
      When a Deployment "child" is created with owner "parent" and no requests
      Then "child" has 1 running Pod
      And "child" gets no gated Pod
      And "child" gets no Workload

  @PAR-17 @founding
  Rule: The parent's mark alone gets a Pod gated
    It is heeded before the Pod's owners or its namespace are looked at.

    Source: kueue#3803
    Releases: Kueue from v0.10.0

    @PAR-17/marked
    Scenario: A marked Pod is gated, and an unmarked one is not
      When a Pod "marked" is tried with annotation "kueue.x-k8s.io/pod-suspending-parent=deployment"
      And a Pod "free" is tried
      Then "marked" is gated
      And "free" is ungated

    @PAR-17/managed-owner
    Scenario: It is gated under a managed owner
      Given a queued Job "parent"
      When a Pod "marked" is tried with owner "parent" and annotation "kueue.x-k8s.io/pod-suspending-parent=deployment"
      Then "marked" is gated

    @PAR-17/excluded
    Scenario: It is gated in an excluded namespace
      Given Kueue is configured to ignore excluded namespaces
      And the namespace is excluded
      When a Pod "marked" is tried with annotation "kueue.x-k8s.io/pod-suspending-parent=deployment"
      Then "marked" is gated

  @PAR-18 @founding
  Rule: The parent's mark is not a label
    It was merged as one, and became an annotation before any release.

    Source: kueue#3803, kueue#3815, kueue#3817
    Status: superseded
    Releases: Kueue from v0.10.0

    Scenario Outline: A queued <kind> has the annotation and no such label
      When a queued <kind> "web" is tried
      Then "web" has Pod annotation "kueue.x-k8s.io/pod-suspending-parent=<id>" and no Pod label "kueue.x-k8s.io/pod-suspending-parent"

      Examples:
        | id          | kind        |
        | deployment  | Deployment  |
        | statefulset | StatefulSet |

  @PAR-19 @founding
  Rule: A queued Pod is gated, labelled and given a finalizer
    Source: kueue:pkg/controller/jobs/pod/pod_webhook.go

    @PAR-19/plain-pod
    Scenario: A queued Pod gets all three, and one that names no queue gets none
      When a queued Pod "train" is tried
      And a Pod "free" is tried
      Then "train" is gated
      And "train" has label "kueue.x-k8s.io/managed=true" and finalizer "kueue.x-k8s.io/managed"
      And "free" has no gates, no label and no finalizer

  @PAR-20
  Rule: A Pod that its parent suspends gets no finalizer
    Source: kueue#8530
    Releases: Kueue from v0.10.0
    Known violation: The Pod gets Kueue's finalizer, and can be left terminating (B16)
      Harm: job stuck
      In: Kueue before v0.14.8, v0.15.3
      Step: the Pods of "web" have never had finalizer
      Seen: kueue.x-k8s.io/managed
      Report: kueue#8530

    @PAR-20/deployment
    Scenario: The Pod of a queued Deployment runs without one
      Given a queue
      When a queued Deployment "web" is created
      Then "web" is running
      And the Pods of "web" have never had finalizer "kueue.x-k8s.io/managed"

  @PAR-21
  Rule: A queued StatefulSet scales only to or from zero, and its placement and requests are frozen
    Its one Workload cannot grow or move.

    Source: kueue#3487, kueue#4081
    Releases: Kueue from v0.10.0
    Known violation: A change of placement is accepted (B32)
      Harm: missing check
      In: Kueue before v0.10.2
      Scenarios: selector, tolerations
      Step: the request is refused
      Seen: accepted
      Report: kueue#4081
    Known violation: The scale subresource is not checked, and the Pods and the Workload then disagree
      Harm: Pods without quota
      In: Kueue
      Scenarios: scale-subresource
      Step: the request is refused
      Seen: accepted
      Report: none known

    Background:
      Given a queue
      And a queued StatefulSet "db"
      And "db" is running

    Scenario Outline: A change of its <id> is refused
      When "db" is given <change>
      Then the request is refused because of "<field>"

      Examples:
        | id          | change                             | field                   |
        | replicas    | replicas 2                         | spec.replicas           |
        | selector    | selector "pool=blue"               | spec.nodeSelector       |
        | tolerations | tolerations "pool=spot:NoSchedule" | spec.tolerations        |
        | requests    | requests "cpu=2"                   | spec.containers         |

    @PAR-21/to-zero
    Scenario: It scales to zero
      When "db" is given replicas 0
      Then "db" has 0 Pods

    @PAR-21/scale-subresource
    Scenario: Scaling it as kubectl does is refused too
      When "db" is scaled to 2 through its scale subresource
      Then the request is refused because of "replicas"

  @PAR-22
  Rule: A StatefulSet that Kueue does not manage scales freely
    Source: kueue#3991
    Releases: Kueue from v0.9.0
    Known violation: An unmanaged StatefulSet is held to the limits of a queued one (B31)
      Harm: job stuck
      In: Kueue before v0.9.3, v0.10.1
      Step: "db" is given replicas 2
      Seen: spec.replicas
      Report: kueue#3991

    @PAR-22/grows
    Scenario: It grows from one Pod to two
      Given a StatefulSet "db"
      And "db" has 1 running Pod
      When "db" is given replicas 2
      Then "db" has 2 running Pods

  @PAR-23
  Rule: A queued Deployment or StatefulSet keeps a queue, and changes it only while no Pod is ready
    Source: kueue#3528, kueue#3520
    Releases: Kueue from v0.10.0

    Scenario Outline: A waiting <kind> may change its queue, and may not drop it
      Given a queue with quota "cpu=0"
      And a queued <kind> "web"
      And "web" is waiting
      When "web" is given no queue
      Then the request is refused because of "queue-name"
      When "web" is given queue "other"
      Then the request is accepted

      Examples:
        | id                 | kind       |
        | waiting-deployment | Deployment |

      Examples:
        Releases: Kueue from v0.11.0

        | id                  | kind        |
        | waiting-statefulset | StatefulSet |

    Scenario Outline: A <kind> with a ready Pod may not change its queue
      Given a queue
      And a queued <kind> "web"
      And each Pod of "web" turns ready
      And "web" has ready replicas 1
      When "web" is given queue "other"
      Then the request is refused because of "queue-name"

      Examples:
        | id                | kind        |
        | ready-deployment  | Deployment  |
        | ready-statefulset | StatefulSet |

  @PAR-30
  Rule: A Pod group cannot take over another job's Workload by sharing its name
    Source: kueue#13960
    Releases: Kueue from v0.6.0
    Known violation: The other job's Workload is deleted (B6)
      Harm: work lost
      In: Kueue before v0.18.6, v0.19.2
      Step: the Workload of "victim" stays unchanged
      Seen: it is gone
      Seen: it has changed
      Report: kueue#13960

    @PAR-30/same-name
    Scenario: The Pod stays gated, and the other job runs on
      Given a queue
      And a queued Job "victim"
      And "victim" is running
      When a queued Pod "intruder" is created with group of "victim"
      Then the Workload of "victim" stays unchanged
      And "intruder" has event "WorkloadNameConflict"
      And "intruder" is gated
      And "victim" is running

  @PAR-31
  Rule: A StatefulSet whose queue is corrected is admitted through the new one
    Upstream gained a test for this in v0.16.4. Which change fixed it is not known.

    Source: kueue#9830
    Releases: Kueue from v0.11.0
    Known violation: The Pod and its Workload stay in the missing queue
      Harm: job stuck
      In: Kueue before v0.16.4
      Step: "db" is running
      Seen: LocalQueue missing doesn't exist
      Report: kueue#9830

    @PAR-31/corrected
    Scenario: One that was scaled up from zero on a missing queue runs once it names a real one
      Given a queue
      And a StatefulSet "db" with queue "missing" and replicas 0
      And "db" is given replicas 1
      And "db" is waiting
      When "db" is given queue "main"
      Then "db" is running
      And the Workload of "db" has queue "main"

  @PAR-32
  Rule: A change of queue on an admitted StatefulSet is refused, or takes effect
    While the queue was named in the template, a change of it replaced the Pods, and the Workload with them.

    Source: kueue#14266
    Releases: Kueue from v0.11.0
    Known violation: With no Pod ready, a StatefulSet's change of queue is accepted, and never reaches the Workload
      Harm: wrong share
      In: Kueue from v0.15.6, v0.16.2
      Step: the request is refused, or else
      Seen: accepted, with queue "main"
      Report: kueue#14266
      Explored: INV-17 "another queue" after move of StatefulSet

    @PAR-32/unready
    Scenario: Its Workload never stays in a queue that it no longer names
      Given a queue
      And a queue "other"
      And a queued StatefulSet "db"
      And "db" is running
      When "db" is given queue "other"
      Then the request is refused, or else the Workload of "db" has queue "other"

  @PAR-33 @founding
  Rule: What a third party's job contains is that job's business
    This is the case that the parent's mark was made for. An AppWrapper is admitted as a whole by its own controller, and
    then creates Deployments and StatefulSets. A Wrapper, a kind of the suite's own, stands in its place here.

    Source: kueue#3803, kueue#3778
    Releases: Kueue from v0.10.0

    Background:
      Given Kueue is configured to treat Wrappers as jobs

    Scenario Outline: A queued <kind> in a queued Wrapper runs unmarked, with no Workload
      Given a queued Wrapper "app"
      When a queued <kind> "child" is created with owner "app"
      Then "child" as created has no Pod annotation "kueue.x-k8s.io/*" and no Pod label "kueue.x-k8s.io/*"
      And "child" is running
      And "child" gets no Workload

      Examples:
        | id          | kind        |
        | deployment  | Deployment  |
        | statefulset | StatefulSet |

    Scenario Outline: Where Kueue manages every job, a <kind> is gated on its own and not in a Wrapper
      Given Kueue is configured to manage jobs that name no queue
      And a Wrapper "app"
      When a <kind> "child" is created with owner "app"
      And a <kind> "alone" is created
      Then "alone" has 1 gated Pod
      And "child" is running
      And "child" gets no gated Pod
      And "child" gets no Workload

      Examples:
        | id                     | kind        |
        | manage-all-deployment  | Deployment  |
        | manage-all-statefulset | StatefulSet |

    Scenario Outline: In an excluded namespace a <kind> runs, in a Wrapper or on its own
      Given Kueue is configured to manage jobs that name no queue
      And Kueue is configured to ignore excluded namespaces
      And the namespace is excluded
      And a Wrapper "app"
      When a <kind> "child" is created with owner "app"
      And a <kind> "alone" is created
      Then "alone" is running
      And "child" is running
      And "child" gets no gated Pod
      And "child" gets no Workload

      Examples:
        | id                   | kind        |
        | excluded-deployment  | Deployment  |
        | excluded-statefulset | StatefulSet |

  @PAR-35
  Rule: A new revision of a waiting StatefulSet releases none of its Pods
    Source: kueue:pkg/controller/jobs/statefulset/statefulset_reconciler.go
    Releases: Kueue from v0.10.0
    Expectation: ours
    Known violation: The Pods of the old revision lose their gate, and may run until Kueue deletes them
      Harm: Pods without quota
      In: Kueue
      Step: the Pods of "db" have never had no gates
      Seen: gates "kueue.x-k8s.io/topology"
      Seen: no gates
      Invariant: INV-01
      Seen: its StatefulSet had no admitted Workload
      Report: none known
      Explored: INV-01 after new-image or label-pods of StatefulSet when pending, reserved, inactive
      Explored: INV-08 after new then new-image or label-pods of StatefulSet

    @PAR-35/new-image
    Scenario: Its image is changed while its queue has no quota
      A rolling update races with Kueue to delete the old Pods, so this one keeps them.

      Given a queue with quota "cpu=0"
      And a queued StatefulSet "db" with replicas 2 and update strategy "OnDelete"
      And "db" has 2 gated Pods
      And "db" stays waiting
      When "db" is given image "example.com/train:2"
      Then the Pods of "db" have never had no gates "kueue.x-k8s.io/admission"
      And "db" gets no running Pod
