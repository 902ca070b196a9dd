"""The runs of a rehearsal. Each has a cluster of its own, with a fresh copy of the world."""

import traceback
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ktconform.errors import Outage
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj
from ktconform.rehearsal import wording
from ktconform.rehearsal.judge import settings
from ktconform.rehearsal.judge.contention import Trace
from ktconform.rehearsal.judge.findings import Findings
from ktconform.rehearsal.judge.remedy_plan import RemedyPlan
from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Phase, Setting
from ktconform.rehearsal.plan.configs import Setup
from ktconform.rehearsal.plan.contention import Programme
from ktconform.rehearsal.plan.extras import Extras
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.world import PlannedWorld
from ktconform.rehearsal.request import Request
from ktconform.rehearsal.runbook import script
from ktconform.rehearsal.runs import audit, builder, changes, platform
from ktconform.rehearsal.runs.cluster import CalledOff, Rejection, UpgradableCluster
from ktconform.rehearsal.runs.contention import Contest
from ktconform.rehearsal.runs.copy import Copy
from ktconform.rehearsal.runs.disturber import Disturber
from ktconform.rehearsal.runs.helm import HelmFindings
from ktconform.rehearsal.runs.lockstep import Lockstep
from ktconform.rehearsal.runs.remedy import Operator, RunbookStopped
from ktconform.rehearsal.runs.upgrade import upgrade
from ktconform.releases.cache import Say
from ktconform.report.words import count


@dataclass
class SharedState:
    """What all the runs share."""

    request: Request
    world: PlannedWorld
    old: Mapping[str, Setup]
    new: Mapping[str, Setup]
    say: Say
    placed_jobs: "Future[list[Job]]" = field(default_factory=Future)
    """The jobs, once the control has shown where Kueue puts those that the input does not place."""
    remedy_plan: "Future[RemedyPlan]" = field(default_factory=Future)
    extras: Extras = field(default_factory=Extras)
    by_helm: HelmFindings = field(default_factory=HelmFindings)

    def runbook(self, remedy_plan: RemedyPlan) -> str:
        return script.render(self.request, self.world, remedy_plan, self.old, self.new)


class RehearsalRun:
    def __init__(self, shared: SharedState, phase: Phase | None) -> None:
        self._shared = shared
        self._request = shared.request
        self.findings = Findings(phase)
        self.cluster = UpgradableCluster(
            shared.old, self._request.kubernetes, self._request.timeout_scale, shared.extras
        )
        if phase != "remedy":
            self.cluster.stale_crds = shared.by_helm.stale
        self._copy = Copy(self.cluster, shared.world, self.findings)
        self._before_rollback: int | None = None
        """How many settings had been found when the rollback began."""

    def perform(self) -> Findings:
        findings = self.findings
        scripts = {
            "upgrade": self._upgrade,
            "interval": self._interval,
            "rollback": self._rollback,
            "remedy": self._remedy,
        }
        with self._ending():
            if findings.phase or self._shared.world.jobs or self._shared.world.judged:
                self._build()
                scripts.get(findings.phase or "", self._control)()
                self.cluster.check()
                findings.panics = audit.other_panics(self._copy)
                findings.setups, findings.complete = self.cluster.setups, True
        return findings

    @contextmanager
    def _ending(self) -> Iterator[None]:
        """Notes in the findings whatever ends the run, and stops its cluster."""
        findings = self.findings
        try:
            yield
        except CalledOff:
            pass
        except RunbookStopped as stop:
            findings.runbook_error = str(stop)
        except Rejection as rejection:
            if findings.phase:
                findings.settings.append(rejection.setting)
            else:
                cause = f"its restart failed, with no upgrade: {rejection.setting.summary}"
                findings.outage = Outage("the control run", cause, rejection.setting.error)
        except Outage as outage:
            findings.outage = self.cluster.failure() or outage
        except Refused as refusal:
            findings.outage = Outage("API server", f"it refused a write of the rehearsal's own: {refusal.message}")
        except Exception as error:
            findings.outage = Outage("ktconform", f"a defect of its own: {error!r}", traceback.format_exc())
        finally:
            for setting in findings.settings[self._before_rollback :] if self._before_rollback is not None else ():
                _blame_the_rollback(setting)
            findings.settings += self.cluster.corrected
            if findings.phase is None and not self._shared.placed_jobs.done():
                self._shared.placed_jobs.set_exception(CalledOff())
            if hasattr(self._copy, "observer"):
                self._copy.observer.close()
            self.cluster.stop()

    def _say(self, message: str) -> None:
        self._shared.say(f"{self.findings.phase or 'control':<8}  {message}")

    def _build(self) -> None:
        copy, world = self._copy, self._shared.world
        self.cluster.check()
        self._say("starting the old releases")
        self.findings.settings += self.cluster.start()
        self.cluster.check()
        self._say(f"rebuilding {count(len(world.jobs), 'job')}")
        builder.build_setting(copy)
        if self.findings.phase and builder.needs_placing(world.jobs):
            copy.world = replace(world, jobs=self._shared.placed_jobs.result())
        builder.Builder(copy).build()
        self.findings.held_queues = [str(Ref("LocalQueue", *queue)) for queue in copy.queues.held]
        if self.findings.phase is None:
            self._shared.placed_jobs.set_result(builder.placed_jobs(copy))

    def _step(self, names: list[str], setups: Mapping[str, Setup], verb: str = "upgrading") -> None:
        self._say(f"{verb} {wording.order(names)}")
        kueue = self.cluster.logs["kueue"].effective_settings() if "kueue" in names else None
        upgrade(self._copy, [setups[name] for name in names])
        if kueue and self.findings.phase == "upgrade":
            now, setup = self.cluster.logs["kueue"].effective_settings(), setups["kueue"]
            self.findings.settings += settings.changes(setup.config, kueue, now, setup.source)

    def _steps(self, steps: list[list[str]], setups: Mapping[str, Setup], verb: str = "upgrading") -> None:
        """Takes each step of an upgrade, with rest between two, as while a person checks the first."""
        for number, names in enumerate(steps):
            if number:
                self._copy.observer.until(None)
            self._step(names, setups, verb)

    def _disturb(self, before: dict[Ref, JobView], rewrite: Callable[[Obj], Obj] = lambda manifest: manifest) -> None:
        disturber = Disturber(self._copy, rewrite)
        self._say("leaving every job alone")
        disturber.leave_alone(before)
        platform.read_back(self._copy, rewrite)
        self._say("deleting Pods, freeing quota, resuming")
        disturber.start_all()
        self._say("evicting and re-admitting")
        disturber.evict()
        disturber.readmit()
        self._say("finishing, and submitting anew")
        disturber.finish()
        disturber.resubmit()
        platform.resubmit(self._copy, rewrite)
        if self._shared.world.changes and self.findings.phase != "rollback":
            self._say("submitting each job in turn, under the real quotas")
            disturber.submit_in_turn()
        self._say("done")

    def _control(self) -> None:
        """Restarts the same controllers, so that what any restart would do is not blamed on the upgrade."""
        self._steps(
            [[name for step in self._request.steps() for name in step]], dict(self.cluster.setups), "restarting"
        )
        self._disturb(self.findings.copies)

    def _upgrade(self) -> None:
        self.findings.settings += self._shared.by_helm.settings
        self._steps(self._request.steps(), self._shared.new)
        self.findings.override_field = self.cluster.dialect.override_field
        changes.make(self._copy)
        self._disturb(self.findings.copies)

    def _interval(self) -> None:
        copy, (first, second) = self._copy, self._request.steps()
        self._step(first, self._shared.new)
        self._say("disturbing every job")
        disturber = Disturber(copy)
        disturber.leave_alone(self.findings.copies)
        disturber.start_all()
        disturber.evict()
        disturber.resubmit()
        before = {job.ref: copy.view(job) for job in copy.jobs}
        self._step(second, self._shared.new)
        disturber = Disturber(copy)
        disturber.leave_alone(before, "next-step")
        disturber.readmit()
        self._say("done")

    def _rollback(self) -> None:
        old, steps = dict(self.cluster.setups), self._request.steps()
        self._steps(steps, self._shared.new)
        changes.make(self._copy)
        self._copy.observer.until(None)
        self._before_rollback = len(self.findings.settings)
        self._steps(steps[::-1], old, "rolling back")
        changes.undo(self._copy)
        self._disturb(self.findings.copies)

    def _remedy(self) -> None:
        remedy_plan = self._shared.remedy_plan.result()
        with Operator(self.cluster, self._shared.runbook(remedy_plan)) as operator:
            self._follow_runbook(operator, remedy_plan)
        copies = self.findings.copies
        kept = {ref: view for ref, view in copies.items() if ref not in remedy_plan.pause or view.is_paused}
        self._disturb(kept, remedy_plan.rewrite)

    def _follow_runbook(self, operator: Operator, remedy_plan: RemedyPlan) -> None:
        """Runs the script, and installs each release when it asks for that."""
        copy, new = self._copy, self._shared.new
        operator.show_installed(self.cluster.setups.values())
        self._say("running the runbook")
        for names in self._request.steps("kueue-first"):
            operator.run(expecting=script.YOUR_TURN)
            for ref in copy.uids.keys() & remedy_plan.delete:
                copy.observer.forget(copy.uids.pop(ref))
            copy.observer.until(None)
            self._step(names, new)
            operator.show_installed(new[name] for name in names)
        changes.make(copy)
        self._say("running the rest of the runbook")
        operator.run()


class ContentionRun(RehearsalRun):
    """A cluster that starts with the releases of `shared.old`, on which the jobs are submitted anew to compete."""

    def __init__(self, shared: SharedState) -> None:
        super().__init__(shared, "upgrade")

    def contest(self, programme: Programme, rewrite: Callable[[Obj], Obj], step: Lockstep, rounds: int) -> list[Trace]:
        """A trace for each round. It is empty if one could not be played to its end."""
        with self._ending():
            self.cluster.check()
            self.cluster.start()
            builder.build_setting(self._copy)
            return Contest(self._copy, programme, rewrite, step).play(rounds)
        return []


def _blame_the_rollback(setting: Setting) -> None:
    setting.phase, setting.summary = "rollback", f"Only in a rollback: {setting.summary}"
    if setting.effect == "left-behind":
        setting.remedy = f"The new release needs it, so leave it unless you have gone back. Then: {setting.remedy}"
