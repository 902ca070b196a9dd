"""Whether the controllers are alive, judged by what they do to a few objects that wait for ever."""

import secrets
from collections.abc import Iterable

from ktconform.errors import Outage
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, describe, dig, put
from ktconform.kube.watch import await_object
from ktconform.scenario.blueprints import blueprint
from ktconform.scenario.session import SCENARIO_LABEL, Echo
from ktconform.scenario.stage import Stage

CONDITIONS = "status.conditions"
JOB_CONTROLLER = "controller manager"


def answers(api: Api, echo: Echo, timeout: float) -> bool:
    """Whether the controller undoes a change in time. It has then seen every earlier change to that kind too."""
    patch: Obj = {}
    if echo.path == CONDITIONS:
        patch, subresource = {"status": {"conditions": None}}, "status"
    else:
        put(patch, echo.path, f"wrong-{secrets.token_hex(4)}")
        subresource = ""
    try:
        changed = api.patch(echo.target, patch, subresource=subresource).body
    except Refused as refusal:
        raise Outage(echo.part, f"its canary, {describe(echo.target)}, cannot be changed: {refusal}") from refusal

    def is_undone(obj: Obj | None) -> bool:
        return bool(obj and (dig(obj, echo.path) == echo.value if echo.value else dig(obj, echo.path)))

    return await_object(api, changed, is_undone, timeout, since=changed["metadata"]["resourceVersion"])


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
