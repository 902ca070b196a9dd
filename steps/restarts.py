"""Stopping and starting controllers."""

from decimal import Decimal

from ktconform.engine.world import World
from ktconform.kube.objects import dig, quantity
from ktconform.language.needs import Needs
from ktconform.language.phrases import phrase
from ktconform.language.subjects import Subject
from ktconform.observe.checks import CheckResult
from ktconform.observe.snapshot import Snapshot
from ktconform.spec.model import Switch

_CPU_USED = "status.fairSharing.admissionFairSharingStatus.consumedResources.cpu"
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


@phrase("the recorded use of {subject} falls", role="check")
def recorded_use_falls(world: World, subject: Subject) -> None:
    """The LocalQueue comes to report less use of cpu than it does as this step begins."""
    made = world.watch(subject)

    def used(snapshot: Snapshot) -> Decimal:
        return sum((quantity(dig(each, _CPU_USED, 0)) for each in subject.find(made, snapshot)), Decimal())

    before = used(world.observer.snapshot())
    world.observer.eventually(
        world.step.text, lambda snapshot: CheckResult(used(snapshot) < before, "it does not fall", subject.text)
    )
