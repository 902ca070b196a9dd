"""Whether the controllers are alive, judged by what they do to a few objects that wait for ever."""

import math
import threading
import time
from collections.abc import Iterable
from functools import partial

from ktconform.errors import Outage
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, describe, dig, name_of, put
from ktconform.kube.watch import await_object
from ktconform.scenario.blueprints import blueprint
from ktconform.scenario.session import SCENARIO_LABEL, Echo, Session
from ktconform.scenario.stage import Stage

CONDITIONS = "status.conditions"
JOB_CONTROLLER = "controller manager"


def answers(api: Api, echo: Echo, timeout: float) -> bool:
    """Whether the controller undoes a change in time. It has then seen every earlier change to that kind too."""
    # An empty list, as a TrainJob's status may hold nothing else yet, and its CRD refuses one with no field.
    patch: Obj = {} if echo.value else {"status": {"conditions": []}}
    if echo.value:
        put(patch, echo.path, "wrong")
    try:
        changed = api.patch(echo.target, patch, subresource="" if echo.value else "status").body
    except Refused as refusal:
        raise Outage(echo.part, f"its canary, {describe(echo.target)}, cannot be changed: {refusal}") from refusal
    return await_object(api, changed, partial(_is_undone, echo), timeout, since=changed["metadata"]["resourceVersion"])


def _is_undone(echo: Echo, obj: Obj | None) -> bool:
    return bool(obj and (dig(obj, echo.path) == echo.value if echo.value else dig(obj, echo.path)))


def prove_alive(api: Api, echoes: Iterable[Echo], timeout: float) -> list[str]:
    """The parts that answered. Status writes pass no webhook, so one dead controller cannot implicate another."""
    alive = []
    for echo in echoes:
        if echo.path == CONDITIONS:
            if not answers(api, echo, timeout):
                cause = f"it did not restore the status of {describe(echo.target)} within {timeout:.0f} s"
                raise Outage(echo.part, cause)
            alive.append(echo.part)
    return alive


class Rounds:
    """Puts the question to every canary, once for all the scenarios that need it by then. Safe from any thread."""

    def __init__(self, session: Session) -> None:
        self._api = Api(session.access, session.timeouts.request, session.served)
        self._echoes = session.echoes
        self._timeout = session.timeouts.echo
        self._ignored: set[str] = set()
        self._lock = threading.Lock()
        self._began = -math.inf
        self._outcome: list[str] | Outage = []

    def after(self, moment: float) -> list[str]:
        """Returns once each controller has worked off all that it had queued at that monotonic time, and names them."""
        with self._lock:
            if self._began <= moment:
                self._began = time.monotonic()
                try:
                    self._outcome = self._ask()
                except Outage as outage:
                    # Those who have waited for this round share its failure, and do not each sit through another.
                    self._began, self._outcome = time.monotonic(), outage
            if isinstance(self._outcome, Outage):
                raise self._outcome
            return self._outcome

    def _ask(self) -> list[str]:
        alive = prove_alive(self._api, self._echoes, self._timeout)
        for echo in self._echoes:
            if echo.value:
                self._drain_jobs(echo)
        return alive

    def _read(self, obj: Obj) -> Obj | None:
        return self._api.get(
            self._api.resource(obj["apiVersion"], obj["kind"]), name_of(obj), obj["metadata"]["namespace"]
        )

    def _drain_jobs(self, echo: Echo) -> None:
        """A live Kueue that ignores this change breaks a rule, which is for that rule's scenario to say.

        It is then not waited for again until it has caught up.
        """
        name = name_of(echo.target)
        if name in self._ignored and not _is_undone(echo, self._read(echo.target)):
            return
        self._ignored.discard(name)
        try:
            is_answered = answers(self._api, echo, self._timeout)
        except Outage as outage:
            if outage.part != echo.part:
                raise
            return
        if not is_answered:
            self._ignored.add(name)
            prove_alive(self._api, self._echoes, self._timeout)


def prove_scheduler(stage: Stage) -> str:
    """The scheduler says of a Pod that fits nowhere that it does not."""
    pod = blueprint("Pod", "scheduler-canary", {"nodeSelector": {SCENARIO_LABEL: "nowhere"}})
    created = stage.create(pod).body
    seconds, since = stage.timeouts.echo, created["metadata"]["resourceVersion"]
    if not await_object(stage.api, created, lambda obj: bool(dig(obj, CONDITIONS)), seconds, since=since):
        raise Outage("scheduler", f"it took no notice of {describe(created)} within {seconds:.0f} s")
    return "scheduler"
