"""One scenario as its steps see it: the objects that it has named, and the answer to its last request."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from ktconform.dialects.kueue_config import MANAGE_ALL, without_integration
from ktconform.dialects.queues import honours_lending_limits
from ktconform.engine import refusals
from ktconform.engine.sandbox import Sandbox
from ktconform.engine.session import EXCLUDED_LABEL, WRAPPERS, Session
from ktconform.errors import Outage
from ktconform.kube.api import Reply
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, dig, uid_of
from ktconform.language.subjects import JOB, Copy, Created, Subject
from ktconform.model.blueprints import NOBODYS_SCHEDULER
from ktconform.model.kinds import KINDS
from ktconform.observe import invariants
from ktconform.observe.checks import Broken, CheckResult, Unproven
from ktconform.observe.invariants import multikueue
from ktconform.observe.snapshot import Snapshot, is_active, state_of
from ktconform.observe.timeouts import LOOP_TURNS
from ktconform.observe.waits import Claim, Drain, Observer
from ktconform.spec.model import Scenario, Step
from ktconform.spec.versions import Range

JUDGED_AT_REST = Range.parse("Kueue from v0.15.0")
"""Older releases have not been held to the invariants about rest, and may leave things otherwise by design."""


@dataclass(frozen=True)
class Answer:
    about: str
    refusal: Refused | None = None
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"refused: {self.refusal}" if self.refusal else "; ".join(["accepted", *self.warnings])


class World:
    def __init__(
        self, session: Session, scenario: Scenario, drain: Drain | None = None, beside: Sandbox | None = None
    ) -> None:
        self.drain = drain or self._ask_canaries
        self.session = session
        self.scenario = scenario
        self.dialect = session.dialect
        self.sandbox = Sandbox(session.connect(), session, scenario.id, scenario.resources, beside)
        self.observer = Observer(self.sandbox, self.drain)
        self.api = self.sandbox.api
        """The connection on which the scenario's user speaks."""
        self.named: dict[tuple[str, str], Created] = {}
        self.pod_spec: Obj = {"schedulerName": NOBODYS_SCHEDULER}
        self.is_excluded = False
        self.answer: Answer | None = None
        self.steps_begun = 0
        self.step_began = time.monotonic()
        self.mark = 0
        """The last revision before the latest When step."""
        self.workers: dict[str, World] = {}
        """The scenario on each of its worker clusters, by the name that it gives the worker."""
        self.at_rest = invariants.Audit()
        """How the state after the last step stands with the invariants about rest."""

    def _ask_canaries(self, moment: float) -> list[str]:
        alive = [part for each in self.sandbox.everywhere for part in each.ask_canaries(moment)]
        for each in self.sandbox.everywhere:
            if each is not self.sandbox:
                each.history.catch_up(each.timeouts.request)
        return alive

    def close(self) -> None:
        """Stops watching."""
        self.sandbox.history.close()
        for each in self.workers.values():
            each.close()

    def of_step(self) -> "World":
        """The scenario on the cluster that the present step speaks of."""
        return self.workers[self.step.worker] if self.step.worker else self

    @cached_property
    def namespace(self) -> str:
        """The scenario's namespace. It is made when first needed, so that it has all its labels from the start."""
        self.sandbox.open_namespace(self.sandbox.namespace, **({EXCLUDED_LABEL: "true"} if self.is_excluded else {}))
        return self.sandbox.namespace

    @property
    def step(self) -> Step:
        return self.scenario.steps[self.steps_begun - 1]

    def begin_step(self, text: str) -> None:
        self.steps_begun += 1
        self.step_began = time.monotonic()
        if self.step.text != text:
            raise RuntimeError(f"the spec has the step {self.step.text!r}, and pytest-bdd runs {text!r}")
        if self.step.keyword == "When":
            self.mark = self.observer.revision()
        for each in self.workers.values():
            each.begin_step(text)

    def made(self, name: str, group: str = JOB) -> Created:
        if (group, name) not in self.named:
            raise ValueError(f"the scenario has no {group} called {name!r}")
        return self.named[group, name]

    def watch(self, subject: Subject) -> Created:
        """Makes sure that the subject is in the history, and gives the object that it starts from."""
        made = self.made(subject.name, subject.group)
        if not subject.is_fixed(made):
            self.sandbox.follow(made.created["kind"])
            self.sandbox.follow(subject.below)
        return made

    def find(self, subject: Subject) -> list[Obj]:
        """The objects to act on, once there are any."""
        return self.await_any(subject) if subject.below else [self.made(subject.name, subject.group).latest]

    def await_any(self, subject: Subject) -> list[Obj]:
        """What the history has of the subject, once it has any."""
        made = self.watch(subject)
        self.observer.eventually(
            f"{subject.text} to exist", lambda snapshot: CheckResult(bool(subject.find(made, snapshot)), "none")
        )
        return subject.find(made, self.observer.snapshot())

    def hold(
        self, subject: Subject, wait: Callable[[str, Claim], object], claim: Claim, *, negated: bool = False
    ) -> None:
        """Waits on a claim in the given way, unless the subject is an answer that no wait can change."""
        made = self.made(subject.name, subject.group)
        if not subject.is_fixed(made):
            wait(self.step.text, claim)
            is_of_copy = isinstance(made, Copy) and not subject.below
            if negated and not is_of_copy and not subject.ever(made, self.observer.snapshot()):
                raise Broken(self.step.text, CheckResult(False, "there never was one", subject.text))
        elif bool(result := claim(self.observer.snapshot())) == negated:
            raise Broken(self.step.text, result)

    def settle(self) -> None:
        """Waits for rest after the last step, so that the invariants see all that follows from it."""
        self.step_began = time.monotonic()
        if self.sandbox.history.kinds and "kueue" in self.dialect.versions:
            self.at_rest = self.rest()
        else:
            self.sandbox.history.catch_up(self.sandbox.timeouts.request)
        for each in (self, *self.workers.values()):
            each.observer.confirm()

    def rest(self) -> invariants.Audit:
        """Waits for rest, and holds that state to the invariants about it.

        What is out of order gets the time of any expectation to mend, as a controller may be backing off.
        """
        if self.workers or not JUDGED_AT_REST.holds(self.session.releases):
            self.observer.rest()
            return invariants.Audit()

        def judged() -> invariants.Audit:
            deleted = {uid_of(made.created) for made in self.sandbox.made if made.deleted}
            settings = (each for each in self.sandbox.settings if uid_of(each.obj) not in deleted)
            return invariants.audit_at_rest([*self.sandbox.history.changes(), *settings], self._circumstances())

        for _ in range(LOOP_TURNS):
            self.observer.rest()
            if not (audit := judged()).breaches:
                return audit
            if not self.observer.comes_true(lambda: CheckResult(not judged().breaches, "")):
                self.observer.rest()
                return judged()
        raise Unproven("scenario", "its objects keep falling out of order, and mending")

    def audit(self) -> invariants.Audit:
        """Holds the whole history, shown to be complete, to the invariants."""
        sandbox, rested = self.sandbox, self.observer.revision()
        if self.observer.is_at_rest:
            changes = [change for change in sandbox.history.changes() if change.revision <= rested]
        else:
            changes = sandbox.history.catch_up(sandbox.timeouts.request)
        if "kueue" not in self.dialect.versions:
            return invariants.Audit()
        circumstances = self._circumstances()
        audit = invariants.audit([*changes, *sandbox.settings], circumstances)
        return self._with_workers(audit, circumstances) if self.workers else audit

    def _circumstances(self) -> invariants.Circumstances:
        sandbox, settings = self.sandbox, self.session.settings
        third_party = [
            kind.name for kind in KINDS.values() if kind.held_by == "third party" and WRAPPERS not in settings
        ]
        return invariants.Circumstances(
            own_revisions=sandbox.own_revisions,
            submitted={uid_of(made.created): made.submitted for made in sandbox.made},
            manage_all=MANAGE_ALL in settings,
            kinds_off=[*third_party, *(kind for kind in KINDS if without_integration(kind) in settings)],
            excluded=[sandbox.namespace] if self.is_excluded else [],
            lending_limits=honours_lending_limits(
                self.session.releases["kueue"], {gate.name: gate.on for gate in self.scenario.gates}
            ),
            settle=2 * sandbox.timeouts.quiet,
            grace=2 * sandbox.timeouts.patience,
        )

    def _with_workers(self, audit: invariants.Audit, circumstances: invariants.Circumstances) -> invariants.Audit:
        """Adds the audit of each worker's history, and that of all the histories together."""
        at_rest = self.observer.is_at_rest
        audits = {f' on the worker "{name}"': each.audit() for name, each in self.workers.items()}
        histories = {self.sandbox.scoped(name): each.sandbox.history.changes() for name, each in self.workers.items()}
        audits[""] = multikueue.audit(self.sandbox.history.changes(), histories, circumstances, at_rest=at_rest)
        for place, other in audits.items():
            audit.breaches += [replace(breach, object=breach.object + place) for breach in other.breaches]
            audit.occasions += other.occasions
        return audit

    def plainly(self, text: str) -> str:
        """The text, with generated names and uids replaced by the names that the scenario uses."""
        for (group, name), made in self.named.items():
            text = text.replace(uid_of(made.created), f"(uid of {name})") if group == JOB else text
        return text.replace(f"{self.sandbox.namespace}-", "")

    def request(self, about: str, send: Callable[[], Reply], is_passing: Callable[[Refused], bool]) -> Reply | None:
        """Makes a request of the scenario's. None if it is refused and the next step looks at the answer.

        Any other refusal breaks this step, unless it is the platform's, which says nothing about the rule.
        """
        self.sandbox.history.wait(
            lambda: not _has_stale_trainjob(self.observer.snapshot()), self.sandbox.timeouts.patience
        )
        try:
            reply = self._send(send, is_passing)
        except Refused as refusal:
            if refusal.is_unauthorized:
                raise Outage("permissions", refusal.message) from refusal
            if policy := self.policy_behind(refusal.message, refusal.code):
                raise refusals.Obstacle(f"{policy} refuses a request: {self.plainly(refusal.message)}") from refusal
            self.answer = Answer(about, refusal)
            if any(step.role == "answer" for step in self.scenario.steps[self.steps_begun :][:1]):
                return None
            seen = CheckResult(False, self.plainly(str(self.answer)), about)
            raise Broken("the request is accepted", seen) from refusal
        self.answer = Answer(about, warnings=reply.warnings)
        return reply

    def _send(self, send: Callable[[], Reply], is_passing: Callable[[Refused], bool]) -> Reply:
        try:
            return self.sandbox.retrying(send, is_passing)
        except Outage as outage:
            if refusal := self.session.canaries and refusals.of_stopped(outage, self.session.canaries.stopped):
                raise refusal from outage
            raise

    def policy_behind(self, message: str, code: int = 0) -> str:
        """The platform's policy that a refusal comes from, if it does."""
        kinds, planted = {obj["kind"] for obj in self.sandbox.sent}, [value for _, value in self.session.labels]
        return refusals.policy_behind(message, code, kinds, planted)

    def require_relevant_refusal(self) -> None:
        """Withholds the pass unless the refusal is a schema's, or that of a controller which the scenario needs."""
        refusal = self.answer and self.answer.refusal
        if refusal:
            refusers = refusals.controllers_behind(refusal.message, {obj["kind"] for obj in self.sandbox.sent})
            if not (refusers & self.scenario.controllers if refusers else refusal.is_invalid):
                raise Unproven(
                    "scenario", f"the refusal is not one that the rule is about: {self.plainly(str(refusal))}"
                )


def _has_stale_trainjob(snapshot: Snapshot) -> bool:
    """Whether a TrainJob has running Pods that its status does not count yet. Evicting it then is a race: ADM-40."""
    return any(
        state_of(each) == "active"
        and any(map(is_active, snapshot.below(uid_of(each), "Pod")))
        and not any(jobs.get("active") for jobs in dig(each, "status.jobsStatus", []))
        for each in snapshot.of_kind("TrainJob")
    )
