- scenario: PRE-01/job
  fault: Kueue records the middle Workload as the highest of the three.
  plant: [{write: Kueue creates Workload, if: $(spec.priority) == 2, set: {spec.priority: 4}}]
  step: the Workload of "lowest" has never been evicted
  seen: evicted

- scenario: PRE-02/latest
  fault: Kueue records the later admission as long ago.
  plant:
  - write: Kueue updates Workload/status
    if: $(metadata.name).startsWith("job-later") && $is(QuotaReserved)
    set: {"status.conditions[type=QuotaReserved].lastTransitionTime": "2000-01-01T00:00:00Z"}
  step: the Workload of "earlier" has never been evicted
  seen: evicted

- scenario: PRE-03/in-vain
  fault: Kueue judges the newcomer by half of its size.
  plant:
  - write: Kueue writes Workload
    if: $(metadata.name).startsWith("job-newcomer")
    set: {"pod.spec.containers[0].resources.requests.cpu": "1"}
  step: the Workload of "low" has never been evicted
  seen: evicted

- scenario: PRE-04/overtaken
  fault: A queue preempts only lower priorities, whatever it says.
  plant: [{write: anyone creates ClusterQueue, set: {spec.preemption.withinClusterQueue: LowerPriority}}]
  step: '"big" is running'
  seen: its Workload is pending

- scenario: PRE-05/sources
  fault: A Workload gets no priority from its Pods' class.
  plant: [{write: Kueue writes Workload, if: $(spec.priority) == 500, set: {spec.priority: 0}}]
  step: the Workload of "pods-alone" has priority 500
  seen: priority 0

- scenario: PRE-06/lowered
  fault: Kueue's update of a Workload leaves its priority as it was.
  plant: [{write: Kueue updates Workload, keep: spec.priority}]
  step: the Workload of "train" has priority -1
  seen: priority 100

- scenario: PRE-07/pods
  fault: A queue counts twice the Pods that its quota names.
  plant: [{write: anyone creates ClusterQueue, set: {"spec.resourceGroups[0].flavors[0].resources[1].nominalQuota": "2"}}]
  step: the Workload of "train" has condition "Evicted=True
  seen: no condition "Evicted"

- scenario: PRE-08/own-flavors
  fault: A queue does not report what it has borrowed.
  plant: [{write: Kueue updates ClusterQueue/status, set: {"status.flavorsReservation[0].resources[0].borrowed": "0"}}]
  step: the queue has borrowed
  seen: cpu=0

- scenario: PRE-09/limit
  fault: A queue's borrowing limit is lost.
  plant: [{write: anyone creates ClusterQueue, drop: &borrowing "spec.resourceGroups[0].flavors[0].resources[0].borrowingLimit"}]
  step: '"three" stays waiting'
  seen: its Workload is admitted

- scenario: PRE-10/limit
  fault: A queue's lending limit is lost.
  plant: [{write: anyone creates ClusterQueue, drop: "spec.resourceGroups[0].flavors[0].resources[0].lendingLimit"}]
  step: '"two" stays waiting'
  seen: its Workload is admitted

- scenario: PRE-11/queue
  fault: Kueue's webhook does not check a queue.
  plant: [{bypass: Kueue vclusterqueue.kb.io}]
  step: the request is refused because of "must be nil when cohort is empty"
  seen: accepted

- scenario: PRE-12/policy
  fault: A queue that reclaims from lower priorities reclaims from any.
  plant: [{write: anyone creates ClusterQueue, set: {spec.preemption.reclaimWithinCohort: Any}}]
  step: '"owner" stays waiting'
  seen: its Workload is admitted

- scenario: PRE-13/borrower-first
  fault: A queue never takes back what it lent.
  plant: [{write: anyone creates ClusterQueue, set: {spec.preemption.reclaimWithinCohort: Never}}]
  step: the Workload of "own" has never been evicted
  seen: evicted

- scenario: PRE-14/threshold
  fault: A queue's priority threshold is lost.
  plant: [{write: anyone updates ClusterQueue, drop: spec.preemption.borrowWithinCohort.maxPriorityThreshold}]
  step: the Workload of "victim" has never been evicted
  seen: evicted

- scenario: PRE-15/whole-tree
  fault: A cohort's own quota is lost.
  plant: [{write: anyone creates Cohort, drop: spec.resourceGroups}]
  step: '"three" is running'
  seen: its Workload is pending

- scenario: PRE-16/borrowing
  fault: A cohort's borrowing limit is lost.
  plant: [{write: anyone creates Cohort, drop: *borrowing}]
  step: '"second" stays waiting'
  seen: its Workload is admitted

- scenario: PRE-17/subtree
  fault: A queue reclaims only from lower priorities, whatever it says.
  plant: [{write: anyone creates ClusterQueue, set: {spec.preemption.reclaimWithinCohort: LowerPriority}}]
  step: the Workload of "borrower" has condition "Preempted=True
  seen: no condition "Preempted"

- scenario: PRE-18/try-next
  <<: &default-search
    fault: A queue searches its flavors in the default way, whatever it says.
    plant: [{write: anyone creates ClusterQueue, set: {spec.flavorFungibility: {whenCanBorrow: MayStopSearch, whenCanPreempt: TryNextFlavor}}}]
  step: the Workload of "train" has flavors
  seen: flavors "first"

- scenario: PRE-19/stop-search
  <<: *default-search
  step: the Workload of "urgent" has flavors
  seen: flavors "second"

- scenario: PRE-20/preempt
  <<: *default-search
  step: the Workload of "urgent" has flavors
  seen: flavors "second"

- scenario: PRE-21/strict
  fault: A strict queue lets jobs pass.
  plant: [{write: anyone creates ClusterQueue, set: {spec.queueingStrategy: BestEffortFIFO}}]
  step: '"small" stays waiting'
  seen: its Workload is admitted

- scenario: PRE-22/three-of-four
  fault: Kueue records every priority as 0.
  plant: [{write: Kueue writes Workload, set: {spec.priority: 0}}]
  step: '"urgent" is running'
  seen: its Workload is pending

- scenario: PRE-23/owner-first
  fault: A queue's quota counts as that of another in its cohort.
  plant:
  - write: anyone creates ClusterQueue
    compute: {"spec.resourceGroups[0].flavors[0].resources[0].nominalQuota": '$(metadata.name).endsWith("-other") ? "1" : "0"'}
  step: '"owner" is running'
  seen: its Workload is pending

- scenario: PRE-24/cycle
  fault: Kueue does not notice the parent that closes a cycle.
  plant: [{write: anyone updates Cohort, keep: spec.parentName}]
  step: '"next" stays waiting'
  seen: its Workload is admitted

- scenario: PRE-26/share
  <<: &no-queue-weight
    fault: A queue's weight is lost.
    plant: [{write: anyone updates ClusterQueue, drop: spec.fairSharing}]
  step: the queue has share 100
  seen: share 200

- scenario: PRE-27/smallest-share
  fault: The share of the queue that has borrowed most counts for a tenth.
  plant: [{write: anyone creates ClusterQueue, if: $(metadata.name).endsWith("-heavy"), set: {spec.fairSharing.weight: "10"}}]
  step: '"light-1" is running'
  seen: its Workload is pending

- scenario: PRE-28/weights
  <<: *no-queue-weight
  step: the queue "late" keeps usage "cpu=3"
  seen: cpu=2

- scenario: PRE-29/least-use
  <<: &no-admission-mode
    fault: A queue admits by priority and age, whatever its admission mode.
    plant: [{write: anyone creates ClusterQueue, drop: spec.admissionScope}]
  step: '"idle-1" is running'
  seen: its Workload is pending

- scenario: PRE-30/heavier
  fault: A LocalQueue's weight is lost.
  plant: [{write: anyone creates LocalQueue, drop: spec.fairSharing}]
  step: '"heavy-2" is running'
  seen: its Workload is pending

- scenario: PRE-31/rise-and-fall
  fault: A LocalQueue's recorded use stays at what its job held.
  plant:
  - write: Kueue updates LocalQueue/status
    if: $(status.fairSharing.admissionFairSharingStatus) != null
    set: {status.fairSharing.admissionFairSharingStatus.consumedResources: {cpu: "10"}}
  step: the LocalQueue has recorded use "cpu<3"
  seen: cpu=10

- scenario: PRE-32/reserved
  <<: *no-admission-mode
  step: the Workload of "late-1" is reserved
  seen: pending

- scenario: PRE-34/one-cohort
  fault: Kueue records the higher Workload as the lowest.
  plant: [{write: Kueue writes Workload, if: $(spec.priority) == 100, set: {spec.priority: -1}}]
  step: the Workload of "high" has never been evicted
  seen: evicted

- scenario: PRE-35/once
  fault: The victim is on record as evicted twice.
  plant: [{write: Kueue updates Workload/status, if: $is(Evicted), set: {"status.schedulingStats.evictions[0].count": 2}}]
  step: the Workload of "victim" keeps evictions 1
  seen: evictions 2

- scenario: PRE-36/tiny
  fault: A LocalQueue's recorded use is rounded down to nothing.
  plant: [{write: Kueue updates LocalQueue/status, if: $(status.fairSharing.admissionFairSharingStatus) != null, set: {status.fairSharing.admissionFairSharingStatus.consumedResources: {cpu: "0"}}}]
  step: the LocalQueue has recorded use
  seen: cpu=0

- scenario: PRE-37/withdrawn
  fault: The LocalQueue of the withdrawn job counts as having used more than any other.
  plant: [{write: anyone creates LocalQueue, if: $(metadata.name) == "main", set: {spec.fairSharing.weight: "0"}}]
  step: the Workload of "urgent" is reserved
  seen: pending

- scenario: PRE-38/after-check
  fault: The use of the LocalQueue that went through a check counts a thousandfold.
  plant: [{write: anyone creates LocalQueue, if: $(metadata.name) == "main", set: {spec.fairSharing.weight: 1m}}]
  step: the Workload of "past-2" is reserved
  seen: pending

- scenario: PRE-39/plain-queue
  fault: The use of the LocalQueue that served a plain queue counts a thousandfold.
  plant: [{write: anyone creates LocalQueue, if: $(metadata.name) == "past", set: {spec.fairSharing.weight: 1m}}]
  step: '"past-2" is running'
  seen: its Workload is pending

- scenario: INV-15/limits
  fault: The second Workload is given two CPUs where one is lent.
  plant:
  - write: Kueue updates Workload/status
    if: $(metadata.name).startsWith("job-second")
    set: {"status.admission.podSetAssignments[0].resourceUsage.cpu": "2"}
  invariant: INV-15
  seen: where the limits allow 1
