"""The interface for steps of your own. `docs/your-features.md` has an example."""

from collections.abc import Callable

from ktconform.engine import claims, manifests
from ktconform.engine import update as updates
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, dig
from ktconform.language.needs import Needs, of_creation
from ktconform.language.phrases import Function, phrase
from ktconform.language.subjects import Subject
from ktconform.observe.checks import CheckResult
from ktconform.observe.waits import Claim

__all__ = [
    "CheckResult", "Needs", "Obj", "Subject", "World",
    "action", "apply", "check", "dig", "eventually", "never", "of_creation", "steadily", "update",
]  # fmt: skip

Test = Callable[[Obj], CheckResult | bool]


def action(
    template: str, *, needs: Callable[..., Needs] | None = None, **choices: str
) -> Callable[[Function], Function]:
    """Defines a step that makes a request. One that creates an object says so in `needs`, with `of_creation`."""
    return phrase(template, role="request", needs=needs, table=None, **choices)


def check(
    template: str, *, needs: Callable[..., Needs] | None = None, **choices: str
) -> Callable[[Function], Function]:
    """Defines a step that checks the cluster, with `eventually`, `steadily` or `never`."""
    return phrase(template, role="check", needs=needs, table=None, **choices)


def apply(world: World, *objects: Obj) -> None:
    """Creates the objects in the scenario's namespace, or applies them over those of the same names."""
    manifests.apply(world, objects)


def update(world: World, subject: Subject, change: Callable[[Obj], object]) -> None:
    """Lets `change` alter each object that the subject means, in place, and sends the difference."""
    for obj in world.find(subject):
        updates.edit(world, obj, change)


def eventually(world: World, subject: Subject, test: Test) -> None:
    """Waits until there is such an object, and the test holds of each."""
    world.hold(subject, world.observer.eventually, _claim(world, subject, test))


def steadily(world: World, subject: Subject, test: Test) -> None:
    """Waits likewise, and then requires the test to hold at every change until the controllers are at rest."""
    world.hold(subject, world.observer.steadily, _claim(world, subject, test))


def never(world: World, subject: Subject, test: Test) -> None:
    """Requires that there has been such an object, and that the test held of none until the controllers are at rest."""
    world.hold(subject, world.observer.never, _claim(world, subject, test, of_any=True), negated=True)


def _claim(world: World, subject: Subject, test: Test, *, of_any: bool = False) -> Claim:
    def tested(obj: Obj, _: object) -> CheckResult:
        result = test(obj)
        return result if isinstance(result, CheckResult) else CheckResult(bool(result), f"the test gave {result!r}")

    return claims.of_each(world, subject, tested, of_any=of_any)
