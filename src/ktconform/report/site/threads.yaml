# The upstream threads that the suite grew from. Each part goes from what was asked for, to what shipped, to the
# requirements that hold a release to it. A requirement that names the thread as a source is listed without being here.

- reference: trainer#2856
  title: A manager for each override
  summary: >-
    Kueue places a TrainJob by adding an override to it, and has to take that override back when it evicts the job.
    The list that it shares with the user did not say which entry was whose.
  parts:
  - asked: An optional `manager` on each override, so that a controller can find its own entries.
    shipped: >-
      Trainer v2.2.0 replaced the list with `runtimePatches` (trainer#3309). The manager is required there, and is the
      list's key: each manager has one entry, which server-side apply tracks on its own.
    state: shipped differently
    requirements: [OWN-01, OWN-04, OWN-05, OWN-06, OWN-07]
  - asked: That Kueue can undo its own placement and nobody else's, without remembering a position in an annotation.
    shipped: >-
      Kueue v0.14 used the annotation, and v0.15 and v0.16 a label inside the entry. From v0.17.0 it keeps one entry
      under its own name (kueue#10127), fills it on admission and empties it on eviction.
    state: shipped
    requirements: [ADM-11, ADM-14, ADM-21]
  - asked: That a user and a controller can both override the same job, which a follow-up made explicit (trainer#2871).
    shipped: >-
      Trainer v2.0 refused a second entry for a job. From v2.1.0 entries apply in order (trainer#2880). Selectors
      combine, but the last list of tolerations replaces the others, so a flavor's can displace the user's (kueue#15161).
    state: shipped with a defect
    requirements: [MRG-03, MRG-05, MRG-06, MRG-07, ADM-15, ADM-16]

- reference: trainer#3020
  title: A default for the manager
  summary: >-
    The pull request that added a manager to overrides had to decide what an entry without one gets. The answer
    changed twice before any release had the field.
  parts:
  - asked: In a draft, that a missing manager becomes the name of the user who sent the request.
    shipped: >-
      No release does this. An entry without a manager is refused, a bare user name is no valid manager, and the value
      is stored as it was sent. The draft's rule runs all the same, and reports `not-implemented` until it holds.
    state: never shipped
    requirements: [OWN-11, OWN-01, OWN-02, OWN-03]
  - asked: As merged, an optional `podTemplateOverrides[].manager` that defaults to `trainer.kubeflow.org/unknown`.
    shipped: trainer#3309 replaced the whole list before the next release, so no release has that field.
    state: superseded
    requirements: [OWN-12]
  - asked: That an entry can be traced to its owner, and stays that owner's.
    shipped: >-
      Each entry carries the time of its last change, which Trainer maintains (trainer#3363). Nothing checks who is
      writing, so whoever may update the TrainJob may edit any manager's entry.
    state: shipped in part
    requirements: [OWN-08, OWN-09, OWN-10, OWN-13]

- reference: trainer#2198
  title: A runtime to build on, and a controller to run it
  summary: >-
    A revision of the TrainJob design that narrowed two fields before any code existed: which runtime a job is built
    from, and which controller acts on it.
  parts:
  - asked: A reference that identifies exactly one runtime. Drafts gave it a version, and made the namespaced kind the default.
    shipped: >-
      `runtimeRef` has a name, a group and a kind, and no version or namespace. The kind defaults to
      `ClusterTrainingRuntime`. The runtime must exist first, and the reference cannot change.
    state: shipped differently
    requirements: [REF-01, REF-02, REF-03, REF-04, REF-05, REF-06, REF-07, REF-08]
  - asked: A `managedBy` that is empty, the built-in controller's name or MultiKueue's, and that cannot change.
    shipped: >-
      The field is immutable and takes two values. The built-in name ended up as
      `trainer.kubeflow.org/trainjob-controller`; the drafts' names and the empty string are refused.
    state: shipped differently
    requirements: [MBY-01, MBY-02, MBY-03, MBY-05, MBY-06]
  - asked: That Trainer leaves a job alone when MultiKueue manages it.
    shipped: The field was accepted and ignored (trainer#3632) until Trainer v2.3.0 (trainer#3681).
    state: shipped
    requirements: [MBY-04]

- reference: kueue#1304
  title: A toleration added while a job waits
  summary: >-
    Kueue decides on a job by its Workload, which is a copy. When a user added the toleration that a waiting job lacked,
    the copy stayed as it was, and the job waited for good.
  parts:
  - asked: That a change to a waiting job's tolerations reaches its Workload, and admission is tried again.
    shipped: >-
      From Kueue v0.6.0 a pending Workload is updated in place. One that has reserved quota and is not yet admitted is
      replaced. Kueue v0.5 does neither.
    state: shipped
    requirements: [TOL-01, TOL-02, TOL-03, TOL-04, TOL-05, TOL-06]
  - asked: That the tolerations which Kueue adds for a flavor are not taken for a user's change.
    shipped: A job that has quota matches its Workload with or without them, and loses them again when it is stopped.
    state: shipped
    requirements: [TOL-10, TOL-11, TOL-12, TOL-16]
  - asked: That a running job is compared in the same way.
    shipped: >-
      Kueue v0.6.0 to v0.6.2 stopped an admitted job whose tolerations changed. From v0.6.3 that change is ignored
      (kueue#2239).
    state: superseded
    requirements: [TOL-07, TOL-08, TOL-09]

- reference: kueue#3803
  title: Only the top of an ownership tree is queued
  summary: >-
    A Deployment or StatefulSet has no switch to suspend it, so Kueue holds back its Pods instead. When such an object
    itself belongs to a queued job, its Pods were queued a second time.
  parts:
  - asked: That a queued Deployment or StatefulSet tells Kueue to hold its Pods, by marking their template.
    shipped: >-
      From Kueue v0.10.0 the template gets the annotation `kueue.x-k8s.io/pod-suspending-parent`, and a Pod that
      carries it is gated.
    state: shipped
    requirements: [PAR-11, PAR-12, PAR-13, PAR-14, PAR-17]
  - asked: That nothing below a managed owner is suspended or charged on its own.
    shipped: From Kueue v0.10.0 such an object is left unmarked, and its Pods are not gated, as already held for child Jobs.
    state: shipped
    requirements: [PAR-02, PAR-03, PAR-15, PAR-16]
  - asked: A label as the mark, and a fixed list of owner kinds.
    shipped: Both were changed before the release (kueue#3815, kueue#3817).
    state: superseded
    requirements: [PAR-18]
