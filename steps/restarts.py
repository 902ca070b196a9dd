"""Stopping and starting controllers."""

from ktconform.engine.world import World
from ktconform.language.needs import Needs
from ktconform.language.phrases import phrase
from ktconform.spec.model import Switch

_SWITCHES = {"stopped": (False,), "started again": (True,), "restarted": (False, True)}


def _switches(controllers: str, how: str) -> Needs:
    names = tuple(controllers.lower().split(" and "))
    return Needs(names, offers=("restarts",), switches=tuple(Switch(names, on) for on in _SWITCHES[how]))


@phrase(
    "{controllers} is/are {how}",
    role="request",
    needs=_switches,
    controllers="Kueue|Trainer|JobSet|Trainer and JobSet",
    how="|".join(_SWITCHES),
)
def controller_is_switched(world: World, how: str) -> None:
    """Kills the controller's process, or starts it and waits until it works.

    Scenarios that stop and start the same controllers share those moments, and no other scenario runs meanwhile.
    While one is stopped nothing is at rest, so a step that says "stays" or "never" must come later.
    """
    assert world.session.turns
    for _ in _SWITCHES[how]:
        world.session.turns.take()
    world.sandbox.last_write = world.sandbox.history.now()
