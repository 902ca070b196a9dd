"""Canaries: a few objects that wait for ever, by which each controller shows that it has caught up with its work."""

import math
import secrets
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ktconform.dialects import marks
from ktconform.dialects.apis import Dialect
from ktconform.errors import Outage
from ktconform.kube.api import Api, Resource
from ktconform.kube.errors import Refused
from ktconform.kube.history import History
from ktconform.kube.objects import Obj, describe, dig, owners_of, put, uid_of
from ktconform.kube.watch import await_object
from ktconform.model.blueprints import NOBODYS_SCHEDULER, blueprint
from ktconform.model.controllers import ADD_ONS
from ktconform.model.kinds import KINDS
from ktconform.observe.checks import Unproven
from ktconform.observe.retry import retrying
from ktconform.observe.snapshot import is_gated, is_suspended
from ktconform.observe.timeouts import Timeouts
from ktconform.spec.versions import TITLES, Range, Releases

NAME = "canary"
_PREFIX = f"ktconform-{NAME}"
"""Starts the name of each object and of its queue, as a rehearsal puts them beside a user's own."""
CONDITIONS = "status.conditions"
JOB_CONTROLLER = KINDS["Job"].status_by
_KUEUE = TITLES["kueue"]

Create = Callable[[Obj, bool], Obj]
"""Creates an object in the canaries' namespace, or only tries to if the second argument is true."""


class Canary(NamedTuple):
    """A change to an object that one controller is sure to undo, or to pass on."""

    part: str
    target: Obj
    path: str
    """A field of the status, which is cleared, or a field of the spec, which is given a wrong value."""
    value: str = ""
    job: Obj | None = None
    """If given, it is this job's queue that is changed, and the target must follow."""


def canary_object(kind: str, name: str) -> Obj:
    """An object that waits for ever: a job names a queue that is not there, and its Pods a scheduler that is not."""
    obj = blueprint(kind, name, {"schedulerName": NOBODYS_SCHEDULER})
    if KINDS[kind].held_by:
        obj["metadata"]["labels"] = {marks.QUEUE: _PREFIX}
    if KINDS[kind].held_by == "suspend":
        obj["spec"]["suspend"] = True
    if kind == "TrainJob":
        obj["spec"]["runtimeRef"] = {"kind": "TrainingRuntime", "name": f"{_PREFIX}-trainingruntime"}
    return obj


def answers(api: Api, canary: Canary, timeout: float) -> bool:
    """Whether the controller reacts to a change in time. It has then seen every earlier change to that kind too."""
    wanted, patch = canary.value, dict[str, object]()
    if canary.job:
        wanted = f"{_PREFIX}-{secrets.token_hex(4)}"
        put(patch, "metadata.labels", {marks.QUEUE: wanted})
    else:
        # An empty list, as a TrainJob's status may hold nothing else yet, and its CRD refuses one with no field.
        put(patch, canary.path, "wrong" if wanted else [] if canary.path == CONDITIONS else "")
    try:
        changed = api.patch(canary.job or canary.target, patch, subresource="" if wanted else "status").body
    except Refused as refusal:
        raise Unproven(canary.part, f"its canary, {describe(canary.target)}, cannot be changed: {refusal}") from refusal

    def has_reacted(obj: Obj | None) -> bool:
        return dig(obj, canary.path) == wanted if wanted else bool(dig(obj, canary.path))

    return await_object(api, canary.target, has_reacted, timeout, since=changed["metadata"]["resourceVersion"])


def prove_alive(api: Api, canaries: Iterable[Canary], timeout: float) -> list[str]:
    """The parts that answered. Status writes pass no webhook, so one dead controller cannot implicate another."""
    asked = [canary for canary in canaries if canary.path.startswith("status.")]
    for canary in asked:
        try:
            is_alive = answers(api, canary, timeout)
        except Unproven as refused:
            raise Outage(refused.part, refused.cause) from refused
        if not is_alive:
            cause = f"it did not restore the status of {describe(canary.target)} within {timeout:.0f} s"
            raise Outage(canary.part, cause)
    return [canary.part for canary in asked]


@dataclass
class _Question:
    """Asks one canary, once for all the threads that need its answer by then."""

    ask: Callable[[], object]
    lock: threading.Lock = field(default_factory=threading.Lock)
    asked_at: float = -math.inf
    failure: Outage | None = None

    def after(self, moment: float) -> None:
        with self.lock:
            if self.asked_at <= moment:
                self.asked_at, self.failure = time.monotonic(), None
                try:
                    self.ask()
                except Outage as outage:
                    # Those who have waited for this answer share its failure, and do not each sit through another.
                    self.asked_at, self.failure = time.monotonic(), outage
            if self.failure:
                raise self.failure


class Canaries:
    """A canary for each controller, and one for each of Kueue's work queues. Thread-safe."""

    def __init__(
        self, api: Api, dialect: Dialect, releases: Releases | None, timeouts: Timeouts, create: Create
    ) -> None:
        """Creates the controllers' canaries. Those of add-ons and Kueue's work queues are made when first asked.

        Without `releases`, only the questions that every release answers are asked.
        """
        self._api = api
        self._timeouts = timeouts
        self.stopped: frozenset[str] = frozenset()
        """The parts that a scenario has stopped on purpose."""
        self.restart(dialect, releases)
        self.queue_with(create)
        kinds = [kind.name for kind in KINDS.values() if kind.status_by and kind.name in dialect.api_versions()]
        self._own = {kind: self._make(kind) for kind in reversed(kinds) if kind not in self._add_ons}
        self._jobs: dict[str, Obj] = dict(self._own)

    def queue_with(self, create: Create) -> None:
        """Has the canaries of Kueue's work queues made by this function from now on."""
        self._create = create
        self._jobs = {}
        if "trainer" in self._dialect.versions:
            self._make("TrainingRuntime")

    def restart(self, dialect: Dialect, releases: Releases | None) -> None:
        """Forgets what Kueue manages. Call it whenever a controller is replaced or configured anew."""
        self._dialect, self._releases = dialect, releases
        self._by_kind: dict[str, Canary | None] = {}
        self._ignored: dict[str, Unproven] = {}
        self._alive = _Question(lambda: prove_alive(self._api, self, self._timeouts.canary))
        queued = [kind.name for kind in KINDS.values() if kind.canary and kind.name in dialect.api_versions()]
        self._queues = {kind: _Question(lambda kind=kind: self._ask_kueue(kind)) for kind in queued}  # type: ignore[misc]
        add_ons = [kind for kind in dialect.api_versions() if KINDS[kind].controller in ADD_ONS]
        self._add_ons = {kind: _Question(partial(self._ask_add_on, kind)) for kind in add_ons}
        self._events = _Question(self._ask_for_event)

    def __iter__(self) -> Iterator[Canary]:
        """The canaries of the controllers that should be running."""
        versions = self._dialect.api_versions()
        for kind, obj in self._own.items():
            if KINDS[kind].status_by not in self.stopped:
                yield Canary(KINDS[kind].status_by, obj | {"apiVersion": versions[kind]}, CONDITIONS)

    def _make(self, kind: str, name: str = "", *, dry_run: bool = False) -> Obj:
        obj = canary_object(kind, f"{_PREFIX}-{'trial' if dry_run else name or kind.lower()}")
        if dry_run and KINDS[kind].held_by == "suspend":
            obj["spec"]["suspend"] = False
        patience = self._timeouts.patience
        return retrying(lambda: self._create(obj, dry_run), lambda refusal: "not found" in refusal.message, patience)

    def await_notice(self) -> None:
        """Returns once each controller has written its canary's status, and has been seen to restore it."""
        seconds = self._timeouts.canary
        for part, target, *_ in self:
            since = target["metadata"]["resourceVersion"]
            is_noticed = dig(self._api.request("GET", self._api.path_of(target)).body, CONDITIONS)
            if not (
                is_noticed or await_object(self._api, target, lambda obj: dig(obj, CONDITIONS), seconds, since=since)
            ):
                raise Outage(part, f"it took no notice of {describe(target)} within {seconds:.0f} s")
        self._alive.after(time.monotonic())

    def after(self, moment: float, kinds: Collection[str] = ()) -> list[str]:
        """Returns once each controller has worked off all that it had queued at that monotonic time, and names them.

        The add-ons of `kinds` are asked too, and so are Kueue's work queues for them and for Events. Raises Unproven
        if a live Kueue leaves one of those unanswered, or if a controller is stopped.
        """
        self._alive.after(moment)
        if self.stopped:
            raise Unproven("scenario", f"nothing is at rest while {min(self.stopped)} is stopped")
        for kind, question in (*self._add_ons.items(), *self._queues.items(), ("Event", self._events)):
            if kind in kinds:
                question.after(moment)
        return [*(canary.part for canary in self), *(KINDS[kind].status_by for kind in self._add_ons if kind in kinds)]

    def _ask_add_on(self, kind: str) -> None:
        """Asks an add-on, once Kueue has answered: its writes pass Kueue's webhooks, so it could not answer alone."""
        part = KINDS[kind].status_by
        try:
            job = self._jobs[kind] = self._jobs.get(kind) or self._make(kind)
        except Refused as refusal:
            raise Outage(part, f"its canary was refused: {refusal.message}") from refusal
        prove_alive(self._api, [Canary(part, job, KINDS[kind].status_at)], self._timeouts.canary)

    def _ask_kueue(self, kind: str) -> None:
        """Asks one of Kueue's work queues. After a miss it is not waited for again until Kueue has caught up."""
        if kind in self._ignored and not self._has_caught_up(kind):
            raise self._ignored[kind]
        try:
            canary = self.of_kind(kind)
            if canary and not answers(self._api, canary, self._timeouts.canary):
                raise Unproven(_KUEUE, f"it did not answer its {kind} canary within {self._timeouts.canary:.0f} s")
            self._ignored.pop(kind, None)
        except Unproven as unanswered:
            prove_alive(self._api, self, self._timeouts.canary)
            self._ignored[kind] = unanswered
            raise

    def _ask_for_event(self) -> None:
        """Awaits Kueue's Event about a new Job. It may send them one by one, and on a busy cluster falls far behind."""
        if not self.of_kind("Job"):
            return
        job = self._make("Job", f"event-{secrets.token_hex(4)}")

        def is_kueues(event: Obj) -> bool:
            return dig(event, "involvedObject.uid") == uid_of(job) and event.get("reason") == "CreatedWorkload"

        if not self._first(self._api.resource("v1", "Event"), job, is_kueues, self._timeouts.limit):
            raise Unproven(_KUEUE, f"it sent no Event about {describe(job)} within {self._timeouts.limit:.0f} s")

    def _has_caught_up(self, kind: str) -> bool:
        job = self._jobs.get(kind)
        workload = job and self._workload_of(job, 0)
        if not (job and workload):
            return False
        labels = self._api.request("GET", self._api.path_of(job)).body["metadata"]["labels"]
        return bool(dig(workload, "spec.queueName") == labels[marks.QUEUE])

    def of_kind(self, kind: str) -> Canary | None:
        """The canary of Kueue's work queue for a kind; None if its webhook shows that it does not manage that."""
        if kind not in self._by_kind:
            try:
                self._by_kind[kind] = self._plant(kind) if self._is_managed(kind) else None
            except Refused as refusal:
                raise Unproven(_KUEUE, f"its {kind} canary was refused: {refusal.message}") from refusal
        return self._by_kind[kind]

    def _is_managed(self, kind: str) -> bool:
        only_in = KINDS[kind].canary_in
        if only_in and not (self._releases and Range.parse(only_in).holds(self._releases)):
            return False
        tried = self._make(kind, dry_run=True)
        annotations = dig(tried, f"{KINDS[kind].pod_template or 'spec.template'}.metadata.annotations", {})
        return is_suspended(tried) or is_gated(tried) or marks.PARENT in annotations

    def _plant(self, kind: str) -> Canary:
        job = self._jobs[kind] = self._jobs.get(kind) or self._make(kind)
        if not (workload := self._workload_of(job, self._timeouts.canary)):
            raise Unproven(_KUEUE, f"it made no Workload for the queued {describe(job)}")
        return Canary(_KUEUE, workload, "spec.queueName", _PREFIX, job if KINDS[kind].canary == "label" else None)

    def _workload_of(self, job: Obj, seconds: float) -> Obj | None:
        workloads = self._api.resource(self._dialect.versions["kueue"], "Workload")
        return self._first(workloads, job, lambda obj: uid_of(job) in (each["uid"] for each in owners_of(obj)), seconds)

    def _first(self, resource: Resource, beside: Obj, is_wanted: Callable[[Obj], bool], seconds: float) -> Obj | None:
        """Waits for an object in the namespace of another."""
        history = History(self._api)
        history.follow(resource, beside["metadata"]["namespace"])
        try:
            history.catch_up(self._timeouts.request)
            return history.wait(lambda: next(filter(is_wanted, history.live()), None), seconds)
        finally:
            history.close()
