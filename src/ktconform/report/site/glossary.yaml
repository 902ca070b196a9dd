# The words of the features that mean something narrower than they seem to. Steps and their slots have a page of their own.
Queued: The job names a LocalQueue. That says nothing of whether it has been admitted.
Waiting: Kueue has made a Workload for the job and has not admitted it, and the job is held back.
Running: Nothing of Kueue's holds the job's Pods back. They need no node for that, and no container need have started.
Is tried: The request is a dry run. The webhooks answer it, and nothing is stored.
The queue: A ClusterQueue together with a LocalQueue that points at it.
Override: >-
  An entry in a TrainJob's `runtimePatches`, or on older releases in `podTemplateOverrides` or `podSpecOverrides`.
  Kueue places a TrainJob by writing one.
Placement: The node selector and the tolerations that a flavor adds to a job.
Charge: The quota that a Workload's admission takes from its queue.
Stays, keeps: It holds now, and goes on holding until the controllers have nothing left to do.
Invariant: A rule to which every scenario is held at every moment, whatever its own steps check.
Profile: A group of features with a verdict of its own.
Founding: The requirement comes from one of the five upstream threads with which the suite began.
Known violation: >-
  A scenario that breaks on certain releases in a recorded way. One defect may show in several scenarios, so a run
  counts more known violations than defects.
Witness: A release or a planted fault on which the rule fails, which shows that it can.
