- scenario: PAR-01/job
  <<: &no-job-defaults
    fault: Kueue's defaults are not applied to Jobs.
    plant: [bypass: Kueue mjob.kb.io]
    seen: unsuspended
  step: '"train" is suspended'

- scenario: PAR-02/jobset
  <<: &children-on-their-own
    fault: A JobSet's Jobs take its queue and do not name it as their controller, so Kueue queues them too.
    plant:
    - write: JobSet creates Job
      set: {"metadata.ownerReferences[0].controller": false, "metadata.labels[kueue.x-k8s.io/queue-name]": main}
  step: '"train" keeps 1 Workload'
  seen: 2 Workloads

- scenario: PAR-03/queued-child
  fault: A queued Job is suspended, whoever owns it.
  plant: [{write: anyone creates Job, set: {spec.suspend: true}}]
  step: '"child" is unsuspended'
  seen: suspended

- scenario: PAR-04/waiting-parent
  fault: Kueue cannot suspend a child.
  plant: [{write: Kueue updates Job, if: $(metadata.ownerReferences) != null, refuse: true}]
  step: '"child" is stopped'
  seen: unsuspended

- scenario: PAR-05/stays-suspended
  fault: A child's owner is forgotten after its creation, so Kueue resumes it and places it.
  plant: [{write: anyone updates Job/status, drop: metadata.ownerReferences}]
  step: '"child" stays suspended'
  seen: unsuspended

- scenario: PAR-06/through-jobset
  <<: *children-on-their-own
  step: the Jobs of "train" get no Workload
  seen: 1 Workload

- scenario: PAR-08/cronjob
  fault: A queued Job that has any owner is stored unsuspended.
  plant: [{write: anyone creates Job, if: $(metadata.ownerReferences) != null, set: {spec.suspend: false}}]
  step: '"child" as created is suspended'
  seen: unsuspended

- scenario: PAR-11/marked
  fault: Kueue's defaults are not applied to Deployments.
  plant: [bypass: Kueue mdeployment.kb.io]
  step: '"web" has Pod annotation'
  seen: no Pod annotation

- scenario: PAR-12/one-of-two
  fault: The Pods of a Deployment are not held back for their admission.
  plant: [bypass: Kueue mdeployment.kb.io]
  step: '"web" has 2 Workloads'
  seen: 0 Workloads

- scenario: PAR-13/marked
  fault: Kueue's defaults are not applied to StatefulSets.
  plant: [bypass: Kueue mstatefulset.kb.io]
  step: '"db" as created has Pod annotation'
  seen: no Pod annotation

- scenario: PAR-15/deployment
  <<: &always-marked
    fault: A queued Deployment is marked, whoever owns it.
    plant:
    - write: anyone creates Deployment
      set: {"pod.metadata.annotations[kueue.x-k8s.io/pod-suspending-parent]": deployment}
    seen: pod-suspending-parent=deployment
  step: '"child" has no Pod annotation'

- scenario: PAR-16/direct
  fault: A queued Pod is gated, whoever owns it.
  plant:
  - write: anyone creates Pod
    if: $(metadata.labels[kueue.x-k8s.io/queue-name]) != null
    set: {spec.schedulingGates: [name: kueue.x-k8s.io/admission]}
  step: '"child" is ungated'
  seen: gated

- scenario: PAR-17/marked
  fault: A Pod is gated only if it names a queue.
  plant:
  - {write: anyone creates Pod, if: "$(metadata.labels[kueue.x-k8s.io/queue-name]) == null", drop: spec.schedulingGates}
  step: '"marked" is gated'
  seen: ungated

- scenario: PAR-18/deployment
  fault: The parent's mark is set as a label too.
  plant:
  - {write: anyone creates Deployment, set: {"pod.metadata.labels[kueue.x-k8s.io/pod-suspending-parent]": deployment}}
  step: '"web" has Pod annotation'
  seen: pod-suspending-parent=deployment

- scenario: PAR-19/plain-pod
  fault: A queued Pod gets no finalizer.
  plant: [{write: anyone creates Pod, drop: metadata.finalizers}]
  step: '"train" has label'
  seen: no finalizer

- scenario: PAR-22/grows
  fault: No StatefulSet may change its replicas.
  plant: [{write: anyone updates StatefulSet, if: $(spec.replicas) != $old(spec.replicas), refuse: true}]
  step: '"db" is given replicas 2'
  seen: refused by a planted fault

- scenario: PAR-23/ready-deployment
  fault: Kueue does not validate Deployments.
  plant: [bypass: Kueue vdeployment.kb.io]
  step: the request is refused
  seen: accepted

- scenario: PAR-24/held
  <<: *no-job-defaults
  step: '"train" as created is suspended'

- scenario: PAR-25/child
  fault: A Job that has an owner is suspended, whatever its namespace.
  plant: [{write: anyone creates Job, if: $(metadata.ownerReferences) != null, set: {spec.suspend: true}}]
  step: the Jobs of "train" have never been suspended
  seen: suspended

- scenario: PAR-27/labelled
  <<: *no-job-defaults
  step: '"train" as created has queue'
  seen: no queue

- scenario: PAR-29/job
  fault: A queued Job is suspended though its integration is off.
  plant: [{write: anyone creates Job, set: {spec.suspend: true}}]
  step: '"train" is running'
  seen: suspended with 0

- scenario: PAR-31/corrected
  fault: Kueue's update of a Workload leaves it in its first queue.
  plant: [{write: Kueue updates Workload, keep: spec.queueName}]
  step: '"db" is running'
  seen: its Workload is pending

- scenario: PAR-33/deployment
  <<: *always-marked
  step: '"child" as created has no Pod annotation'
