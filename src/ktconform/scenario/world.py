"""One scenario as its steps see it: the objects that it has named, and the answer to its last request."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ktconform.errors import Outage
from ktconform.kube.api import Api, Reply
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, uid_of
from ktconform.scenario import invariants
from ktconform.scenario.findings import Broken, Look
from ktconform.scenario.language.subjects import JOB, Subject
from ktconform.scenario.session import (
    EXCLUDED_LABEL,
    MANAGE_ALL,
    NOBODYS_SCHEDULER,
    WITHOUT_JOBS,
    WITHOUT_JOBSETS,
    WRAPPERS,
    Session,
)
from ktconform.scenario.stage import Made, Stage
from ktconform.scenario.waits import Claim, Drain, Observer
from ktconform.spec.model import Scenario, Step

ABOUT_THE_ANSWER = "the request "


@dataclass(frozen=True)
class Answer:
    about: str
    refusal: Refused | None = None
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"refused: {self.refusal}" if self.refusal else "; ".join(["accepted", *self.warnings])


class World:
    def __init__(self, session: Session, scenario: Scenario, drain: Drain) -> None:
        self.drain = drain
        self.session = session
        self.scenario = scenario
        self.dialect = session.dialect
        self.stage = Stage(Api(session.access, session.timeouts.request, session.served), session, scenario.id)
        self.observer = Observer(self.stage, drain)
        self.api = self.stage.api
        """The connection on which the scenario's user speaks."""
        self.named: dict[tuple[str, str], Made] = {}
        self.pod_spec: Obj = {"schedulerName": NOBODYS_SCHEDULER}
        self.is_excluded = False
        self.answer: Answer | None = None
        self.steps_begun = 0
        self.mark = 0
        """The last revision before the latest When step."""

    @cached_property
    def namespace(self) -> str:
        """Made when first needed, so that it has all its labels from the start."""
        self.stage.open_namespace(self.stage.namespace, **({EXCLUDED_LABEL: "true"} if self.is_excluded else {}))
        return self.stage.namespace

    @property
    def step(self) -> Step:
        return self.scenario.steps[self.steps_begun - 1]

    def begin_step(self, text: str) -> None:
        self.steps_begun += 1
        if self.step.text != text:
            raise RuntimeError(f"the spec has the step {self.step.text!r}, and pytest-bdd runs {text!r}")
        if self.step.keyword == "When":
            self.mark = self.observer.revision()

    def made(self, name: str, group: str = JOB) -> Made:
        if (group, name) not in self.named:
            raise ValueError(f"the scenario has no {group} called {name!r}")
        return self.named[group, name]

    def watch(self, subject: Subject) -> Made:
        made = self.made(subject.name, subject.group)
        if not subject.is_fixed(made):
            self.stage.follow(made.created["kind"])
            self.stage.follow(subject.below)
        return made

    def find(self, subject: Subject) -> list[Obj]:
        """The objects to act on, once there are any."""
        made = self.made(subject.name, subject.group)
        if not subject.below:
            return [made.latest]
        self.watch(subject)
        self.observer.eventually(
            f"{subject.text} to exist", lambda scene: Look(bool(subject.find(made, scene)), "none")
        )
        return subject.find(made, self.observer.scene())

    def hold(
        self, subject: Subject, wait: Callable[[str, Claim], object], claim: Claim, *, negated: bool = False
    ) -> None:
        """Waits on a claim in the given way, unless the subject is an answer that no wait can change."""
        if not subject.is_fixed(self.made(subject.name, subject.group)):
            wait(self.step.text, claim)
        elif bool(look := claim(self.observer.scene())) == negated:
            raise Broken(self.step.text, look)

    def audit(self) -> invariants.Audit:
        """Holds the whole history, shown to be complete, to the invariants."""
        stage, settings = self.stage, self.session.settings
        changes = stage.history.catch_up(stage.timeouts.request)
        if "kueue" not in self.dialect.versions:
            return invariants.Audit()
        is_off = {
            "Job": WITHOUT_JOBS in settings,
            "JobSet": WITHOUT_JOBSETS in settings,
            "Wrapper": WRAPPERS not in settings,
        }
        circumstances = invariants.Circumstances(
            own_revisions=stage.own_revisions,
            submitted={uid_of(made.created): made.submitted for made in stage.made},
            manage_all=MANAGE_ALL in settings,
            kinds_off=[kind for kind, off in is_off.items() if off],
            excluded=[stage.namespace] * self.is_excluded,
            settle=2 * stage.timeouts.quiet,
            grace=2 * stage.timeouts.patience,
        )
        return invariants.audit([*changes, *stage.settings], circumstances)

    def plainly(self, text: str) -> str:
        """With the names that the scenario uses."""
        for (group, name), made in self.named.items():
            text = text.replace(uid_of(made.created), f"(uid of {name})") if group == JOB else text
        return text.replace(f"{self.stage.namespace}-", "")

    def request(self, about: str, send: Callable[[], Reply], is_passing: Callable[[Refused], bool]) -> Reply | None:
        """None if it is refused and the next step looks at the answer. Any other refusal breaks this step."""
        try:
            reply = self.stage.retrying(send, is_passing)
        except Refused as refusal:
            if refusal.is_unauthorized:
                raise Outage("permissions", refusal.message) from refusal
            self.answer = Answer(about, refusal)
            following = self.scenario.steps[self.steps_begun :]
            if following and following[0].text.startswith(ABOUT_THE_ANSWER):
                return None
            raise Broken("the request is accepted", Look(False, self.plainly(str(self.answer)), about)) from refusal
        self.answer = Answer(about, warnings=reply.warnings)
        return reply
