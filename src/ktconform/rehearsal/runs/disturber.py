"""Doing to every job what will be done to it sooner or later, and noting what follows."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, dig, labels_of, name_of, uid_of
from ktconform.rehearsal import kinds
from ktconform.rehearsal.judge.faults import TOO_LARGE, UNDERCHARGED, Fault, faults
from ktconform.rehearsal.judge.findings import Sighting
from ktconform.rehearsal.judge.placement import whereabouts
from ktconform.rehearsal.judge.rules import rules
from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Disturbance
from ktconform.rehearsal.parts import components
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.runs.audit import Auditor
from ktconform.rehearsal.runs.builder import hold, is_decided
from ktconform.rehearsal.runs.copy import Copy, each
from ktconform.rehearsal.runs.logs import shortened
from ktconform.rehearsal.trees import copied, missing

_MOST_WAVES = 5
"""A Job with more completions than this for each Pod that it runs at once is not driven to its end."""


@dataclass
class _Trial:
    job: Job
    disturbance: Disturbance
    before: JobView
    refusal: str = ""

    @property
    def uid(self) -> str:
        return uid_of(self.before.job)


class Disturber:
    def __init__(self, copy: Copy, rewrite: Callable[[Obj], Obj] = lambda manifest: manifest) -> None:
        self._copy = copy
        self._rewrite = rewrite
        self._auditor = Auditor(copy)
        self._rules = rules(copy.setting, copy.cluster.setups["kueue"].config if "kueue" in copy.cluster.setups else {})
        # A job that was admitted before its flavor changed rightly keeps the node selector that it was given then.
        were = rules(copy.unchanged.setting, {}).node_labels if copy.unchanged else self._rules.node_labels
        kept = {name: dict(now.items() & were.get(name, now).items()) for name, now in self._rules.node_labels.items()}
        self._earlier_rules = replace(self._rules, node_labels=kept)

    def leave_alone(self, before: dict[Ref, JobView], called: Disturbance = "left-alone") -> None:
        copy = self._copy
        copy.observer.until(None)
        self._record([_Trial(job, called, before[job.ref]) for job in copy.jobs if job.ref in before])

    def start_all(self) -> None:
        """Frees quota for those that wait, resumes the paused, and takes a Pod from each that runs."""
        copy = self._copy
        trials = []
        for job in copy.jobs:
            view, was = copy.view(job), copy.findings.copies[job.ref]
            if view.has_ended or view.gone:
                continue
            if was.is_paused or view.is_paused:
                trials.append(_Trial(job, "resume", view))
            elif not (was.running and view.running):
                trials.append(_Trial(job, "free-quota", view))
            elif self._is_sound(job) and job.ref.kind not in ("Pod", *kinds.HALVES):
                trials.append(_Trial(job, "replace-pod", view))
        for job in copy.jobs:
            for pod in copy.view(job).running if job.unready else ():
                with copy.failing_alone(job.ref):
                    copy.set_ready(pod, True)
        copy.queues.widen()
        if any(trial.before.is_serving for trial in trials):
            # The Pod that replaces one queues anew, and must find the same room in every run.
            copy.cluster.canaries.catch_up()
        self._run(trials)

    def evict(self) -> None:
        copy = self._copy
        stoppable = [job for job in copy.jobs if job.ref.kind in kinds.SUSPENDABLE or job.ref in copy.queued]
        running = [job for job in stoppable if job.ref.kind != "Pod" and copy.view(job).running and self._is_sound(job)]
        self._run([_Trial(job, "evict", copy.view(job)) for job in running])

    def readmit(self) -> None:
        copy = self._copy
        evicted = [job for job in copy.jobs if any(s.disturbance == "evict" for s in copy.findings.sightings[job.ref])]
        self._run([_Trial(job, "re-admit", copy.view(job)) for job in evicted])

    def finish(self) -> None:
        copy = self._copy
        views = [(job, copy.view(job)) for job in copy.jobs]
        self._run([_Trial(job, "finish", view) for job, view in views if view.running and _can_finish(view)])
        copy.observer.finishing.clear()

    def resubmit(self) -> None:
        """Submits each manifest under another name, with the queues held so that admission races with nothing."""
        copy = self._copy
        hold(copy)
        jobs = [job for job in copy.world.jobs if job.ref not in copy.findings.unbuilt]

        def submit(job: Job) -> Obj | Sighting | None:
            with copy.failing_alone(job.ref):
                return self._submit_anew(job)
            return None

        trials = []
        for job, created in zip(jobs, each(submit, jobs), strict=True):
            if isinstance(created, Sighting):
                copy.findings.sightings[job.ref].append(created)
            elif created:
                copy.observer.wrote(created, roots=True)
                trials.append(_Trial(job, "resubmit", copy.observer.views[uid_of(created)]))
        copy.observer.until({trial.uid: lambda view: view.is_built for trial in trials})
        copy.queues.release()
        self._run(trials)

    def submit_in_turn(self) -> None:
        """Empties the queues, gives them their real quota, and submits the queued jobs anew, one at a time.

        Those that ran come first and the paused ones last, each lot by priority and then in the input's order.
        """
        copy, observer = self._copy, self._copy.observer
        was = {job.ref: copy.findings.copies[job.ref] for job in copy.jobs}
        turns = sorted((job for job in copy.jobs if was[job.ref].open_workloads), key=lambda job: _turn(was[job.ref]))
        views = dict(observer.views)
        each(lambda view: copy.cluster.api.delete(view.job), views.values())
        observer.until(dict.fromkeys(views, lambda view: view.gone and not (view.workloads or view.pods)))
        copy.queues.narrow()
        hold(copy)
        copy.queues.release()
        copy.cluster.canaries.catch_up()
        trials = []
        for job in turns:
            with copy.failing_alone(job.ref):
                trials += self._take_turn(job, len(was[job.ref].open_workloads))
        observer.until(None)
        self._record(trials)

    def _take_turn(self, job: Job, workloads: int) -> list[_Trial]:
        copy, observer = self._copy, self._copy.observer
        if any(not each.is_sound and each.view is None for each in copy.findings.sightings[job.ref]):
            # Its manifest was seen to be refused.
            return []
        created = copy.submit(job, renamed(renamed(self._rewrite(job.manifest))))
        observer.wrote(created, roots=True)
        trial = _Trial(job, "in-turn", observer.views[uid_of(created)])
        observer.until({trial.uid: lambda view: len(view.open_workloads) >= workloads and is_decided(view)})
        return [trial]

    def _submit_anew(self, job: Job) -> Obj | Sighting:
        """Submits a job again. One that stalled a controller, or has no Pods to judge by, is only tried."""
        manifest = renamed(self._rewrite(job.manifest))
        stalls = job.ref not in self._copy.uids and manifest["spec"] == job.manifest["spec"]
        only_try = job.state == "idle" or stalls
        try:
            created = self._copy.submit(job, manifest, dry_run=only_try)
            if job.ref.kind == "CronJob":
                template = manifest["spec"].get("jobTemplate", {})
                metadata = dig(template, "metadata", {}) | {
                    key: manifest["metadata"][key] for key in ("name", "namespace")
                }
                made = {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": template.get("spec")}
                return self._copy.submit(job, made)
        except Refused as refusal:
            return Sighting("resubmit", [refused(refusal.message.replace(name_of(manifest), job.ref.name))])
        return Sighting("resubmit", remark="accepted") if only_try else created

    def _is_sound(self, job: Job) -> bool:
        """Whether it can be disturbed further: not if it is out of Kueue's hands, or half stopped."""
        view = self._copy.view(job)
        return not view.is_suspended and (bool(view.holding) or job.ref not in self._copy.queued)

    def _run(self, trials: list[_Trial]) -> None:
        copy = self._copy

        def act(trial: _Trial) -> list[Obj]:
            with copy.failing_alone(trial.job.ref):
                return self._act(trial)
            return []

        copy.observer.wrote(*(obj for written in each(act, trials) for obj in written))
        by_uid = {trial.uid: trial for trial in trials if not (trial.refusal or trial.job.ref in copy.findings.unbuilt)}

        def is_there(view: JobView) -> bool:
            trial = by_uid[uid_of(view.job)]
            with copy.failing_alone(trial.job.ref):
                is_told = not view.running or view.reports_pods
                return is_told and all(_may_stay(fault) for fault in self._faults(trial, view))
            return True

        copy.observer.until(dict.fromkeys(by_uid, is_there))
        self._record(trials)

    def _act(self, trial: _Trial) -> list[Obj]:
        copy, view = self._copy, trial.before
        try:
            if trial.disturbance in ("evict", "resume", "re-admit"):
                return copy.set_paused(view, trial.disturbance == "evict")
            if trial.disturbance == "finish":
                copy.observer.finishing.add(trial.uid)
            elif trial.disturbance == "replace-pod":
                copy.delete_untracked(max(view.running, key=name_of))
        except Refused as refusal:
            # A Workload goes with its Pod.
            trial.refusal = "" if refusal.code == 404 else refusal.message
        return []

    def _faults(self, trial: _Trial, view: JobView) -> list[Fault]:
        queued = trial.job.ref in self._copy.queued or bool(view.workloads)
        if trial.job.state == "idle":
            queued = queued or kinds.QUEUE_LABEL in labels_of(view.job)
        is_earlier = trial.disturbance in ("left-alone", "replace-pod", "evict", "next-step")
        return faults(trial.disturbance, trial.before, view, queued, self._earlier_rules if is_earlier else self._rules)

    def _record(self, trials: list[_Trial]) -> None:
        copy = self._copy
        breaches = self._auditor.new_breaches()
        for trial in trials:
            if stuck := copy.observer.stuck.get(trial.uid):
                copy.give_up(trial.job.ref, stuck)
            if trial.job.ref not in copy.findings.unbuilt:
                with copy.failing_alone(trial.job.ref):
                    copy.findings.sightings[trial.job.ref].append(self._sighting(trial, breaches.get(trial.uid, [])))

    def _sighting(self, trial: _Trial, breaches: list[Fault]) -> Sighting:
        copy = self._copy
        view = copy.observer.views[trial.uid]
        if trial.refusal:
            found = [refused(trial.refusal)]
        elif trial.uid in copy.observer.flipping:
            found = [Fault("flips", "it is suspended and resumed over and over")]
        else:
            found = self._faults(trial, view)
        sighting = Sighting(trial.disturbance, found + breaches + self._auditor.new_panics(view), view)
        # A job that is admitted once the nodes are enlarged may be given one node where it would need several.
        was_placed = trial.disturbance in ("left-alone", "replace-pod")
        sighting.whereabouts = whereabouts(view, self._rules, with_nodes=was_placed)
        if not view.gone:
            sighting.lost_fields = self._lost(trial, view)
        if not sighting.is_sound:
            sighting.errors = copy.errors_about(view)
        return sighting

    def _lost(self, trial: _Trial, view: JobView) -> list[str]:
        """The user's fields that are gone. Kueue may replace a list of tolerations, which the Pods then show."""
        wanted = self._rewrite(trial.job.manifest)["spec"]
        lost = missing(wanted, view.job["spec"], "spec") if view.kind == trial.job.ref.kind else ()
        return [path for path in lost if ".tolerations" not in path and not path.endswith(".suspend")]


def refused(message: str) -> Fault:
    return Fault("refused", f"it is refused: {shortened(message)}")


def _turn(view: JobView) -> tuple[bool, bool, int]:
    return not view.holding, view.is_paused, -dig(view.open_workloads[0], "spec.priority", 0)


def _may_stay(fault: Fault) -> bool:
    """Whether no wait would mend it."""
    return fault.code.startswith((UNDERCHARGED, TOO_LARGE))


def _can_finish(view: JobView) -> bool:
    sizes = [(job["spec"].get("completions") or 1, job["spec"].get("parallelism", 1)) for job in view.batch_jobs]
    # An AppWrapper learns of its Jobs' end only by a timer.
    can_end = not (view.is_serving or view.is_half or view.kind == "AppWrapper")
    return can_end and all(total <= _MOST_WAVES * at_once for total, at_once in sizes)


def renamed(manifest: Obj) -> Obj:
    """A copy under a name as long as the old, unless that is short, as releases differ in the longest they take."""

    def other(name: str) -> str:
        mark = hashlib.sha256(name.encode()).hexdigest()[:4]
        return f"{name}-{mark}" if len(name) < 20 else name[:-4] + mark

    result = copied(manifest)
    for obj in (result, *components(result)):
        if name := dig(obj, "metadata.name"):
            obj["metadata"]["name"] = other(name)
        if dig(obj, "spec.manualSelector"):
            del obj["spec"]["manualSelector"]
            obj["spec"].pop("selector", None)
    if group := labels_of(result).get(kinds.POD_GROUP_LABEL):
        result["metadata"]["labels"][kinds.POD_GROUP_LABEL] = other(group)
    return dict(result)
