"""Whether the controllers are alive, judged by what they do to a few objects that wait for ever."""

from collections.abc import Iterable
from functools import partial

from ktconform.errors import Outage
from ktconform.kube.api import JSON_PATCH, Api
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, describe, dig
from ktconform.kube.watch import await_object
from ktconform.scenario.blueprints import blueprint
from ktconform.scenario.session import SCENARIO_LABEL, Echo
from ktconform.scenario.stage import Stage

CONDITIONS = "status.conditions"
JOB_CONTROLLER = "controller manager"


def answers(api: Api, echo: Echo, timeout: float) -> bool:
    """Whether the controller undoes a change in time. It has then seen every earlier change to that kind too.

    Scenarios share the canaries. A change that another one has under way is ahead of our own objects in the
    controller's queue, so it proves nothing; the next one does, whoever makes it.
    """
    for _ in range(2):
        changed, is_ours = _disturb(api, echo)
        since = changed["metadata"]["resourceVersion"]
        if not (
            _is_undone(echo, changed) or await_object(api, changed, partial(_is_undone, echo), timeout, since=since)
        ):
            return False
        if is_ours:
            break
    return True


def _disturb(api: Api, echo: Echo) -> tuple[Obj, bool]:
    pointer = "/" + echo.path.replace(".", "/")
    patch = [{"op": "remove", "path": pointer}]
    if echo.value:
        patch = [{"op": "test", "path": pointer, "value": echo.value}, {"op": "add", "path": pointer, "value": "wrong"}]
    try:
        try:
            return api.patch(
                echo.target, patch, subresource="" if echo.value else "status", content_type=JSON_PATCH
            ).body, True
        except Refused as refusal:
            # A patch that does not apply is the one 422 that names no field.
            if refusal.code != 422 or " is invalid" in refusal.message:
                raise
            return api.request("GET", api.path_of(echo.target)).body, False
    except Refused as refusal:
        raise Outage(echo.part, f"its canary, {describe(echo.target)}, cannot be changed: {refusal}") from refusal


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


def drain(api: Api, echoes: Iterable[Echo], timeout: float) -> list[str]:
    """Returns once each controller, in the order in which a change passes through them, has worked off its queue."""
    echoes = list(echoes)
    for echo in echoes:
        # A live Kueue that ignores this change breaks a rule, which is for that rule's scenario to say.
        if echo.path != CONDITIONS:
            answers(api, echo, timeout / 3)
    return prove_alive(api, echoes, timeout)


def prove_scheduler(stage: Stage) -> str:
    """The scheduler says of a Pod that fits nowhere that it does not."""
    pod = blueprint("Pod", "scheduler-canary", {"nodeSelector": {SCENARIO_LABEL: "nowhere"}})
    created = stage.create(pod).body
    seconds, since = stage.timeouts.echo, created["metadata"]["resourceVersion"]
    if not await_object(stage.api, created, lambda obj: bool(dig(obj, CONDITIONS)), seconds, since=since):
        raise Outage("scheduler", f"it took no notice of {describe(created)} within {seconds:.0f} s")
    return "scheduler"
