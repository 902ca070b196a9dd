"""What other clients see and send."""

from collections.abc import Sequence

from ktconform.engine import update
from ktconform.engine.create import Creator
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, describe, put
from ktconform.language import needs, writers
from ktconform.language.phrases import phrase
from ktconform.language.readers import look_for, traits_in
from ktconform.language.subjects import Subject
from ktconform.language.traits import Trait
from ktconform.observe.checks import Broken, CheckResult

_VERSION = r"v\d+(?:alpha\d+|beta\d+)?"
_TABLE = {"Accept": "application/json;as=Table;g=meta.k8s.io;v=v1"}


def _through(world: World, version: str, subject: Subject) -> list[Obj]:
    """The subject's objects, addressed in that version of their API group."""
    return [each | {"apiVersion": f"{each['apiVersion'].partition('/')[0]}/{version}"} for each in world.find(subject)]


@phrase("through {version}, someone {verb} {subject}", role="request", version=_VERSION, verb="deactivates|reactivates")
def someone_switches_through(world: World, version: str, verb: str, subject: Subject) -> None:
    """Sets a Workload's active flag, as a client of that API version does."""
    for workload in _through(world, version, subject):
        update.edit(world, workload, lambda each: put(each, "spec.active", verb == "reactivates"))


@phrase("through {version}, {subject} gains {traits}", role="request", version=_VERSION)
def gains_through(world: World, version: str, subject: Subject, traits: Sequence[Trait]) -> None:
    """A patch in that API version, for which the server converts the whole object there and back."""
    for obj in _through(world, version, subject):
        update.edit(world, obj, lambda each: writers.give(each, each["kind"], traits, Creator(world), adding=True))


@phrase("through {version}, {subject} reads as having {qualities}", role="check", version=_VERSION)
def reads_through(world: World, version: str, subject: Subject, qualities: str) -> None:
    """Reads it once in that API version, so an earlier step must have waited for these traits."""
    if needs.counted(qualities):
        raise ValueError("traits can be read through an API version, and a count cannot")
    for obj in _through(world, version, subject):
        read = world.dialect.read(world.api.request("GET", world.api.path_of(obj)).body)
        for trait in traits_in(qualities):
            if not (result := look_for(read, trait, world.observer.snapshot(), world.plainly)):
                raise Broken(world.step.text, CheckResult(False, result.seen, describe(obj)))


@phrase('kubectl get {verb} "{word}" for {subject}', role="check", verb="shows|does not show")
def is_listed(world: World, verb: str, word: str, subject: Subject) -> None:
    """Whether a column of the server's table holds just this. It is read once, so an earlier step must have waited."""
    for obj in world.find(subject):
        table = world.api.request("GET", world.api.path_of(obj), None, None, _TABLE).body
        row = dict(zip((each["name"] for each in table["columnDefinitions"]), table["rows"][0]["cells"], strict=True))
        if (word in row.values()) != (verb == "shows"):
            seen = ", ".join(f"{column}={cell}" for column, cell in row.items())
            raise Broken(world.step.text, CheckResult(False, world.plainly(seen), describe(obj)))
