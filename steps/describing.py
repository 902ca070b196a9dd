"""Setting the scene."""

from collections.abc import Sequence

from ktconform.engine import manifests
from ktconform.engine.create import USERS, Creator
from ktconform.engine.world import World
from ktconform.language import manifests as own
from ktconform.language import needs
from ktconform.language import traits as traits_of
from ktconform.language.needs import Needs
from ktconform.language.phrases import phrase
from ktconform.language.subjects import DEFAULT_NAME, FIXTURES
from ktconform.language.traits import Trait
from ktconform.spec.model import Gate

HOW = "is created|is tried|is tried without strict validation"


@phrase("Kueue is configured {setting}", role="setup")
def kueue_is_configured(world: World, setting: str) -> None:
    """The scenario runs in a phase whose Kueue has that setting, or is skipped where none can be had."""
    if setting not in world.session.settings:
        raise ValueError(f"Kueue is not configured {setting} in this phase")


def _gate(controller: str, gate: str, switch: str) -> Needs:
    return Needs((controller.lower(),), gates=(Gate(controller.lower(), gate, switch == "on"),))


@phrase(
    '{controller} has the feature gate "{gate}" {switch}',
    role="setup",
    needs=_gate,
    controller="Kueue|Trainer",
    gate=r"\w+",
    switch="on|off",
)
def has_feature_gate() -> None:
    """The scenario runs in a phase with the gate set so. On an existing cluster it is skipped unless that is seen."""


@phrase("the namespace is excluded", role="setup")
def namespace_is_excluded(world: World) -> None:
    """The scenario's namespace is outside Kueue's namespace selector. This comes before any object."""
    if world.sandbox.made:
        raise ValueError("the namespace exists already")
    world.is_excluded = True


@phrase('the user is "{user}"', role="setup", user="|".join(USERS))
def the_user_is(world: World, user: str) -> None:
    """Later requests about TrainJobs are made in that user's name."""
    Creator(world).become(user)


@phrase('Pods run "{script}" in real containers', role="setup", needs=lambda: Needs(offers=("containers",)))
def pods_run(world: World, script: str) -> None:
    """The jobs and runtimes that follow run that shell command on a real node, and request cpu=10m."""
    Creator(world).use_containers(script)


@phrase('a {fixture}[ "{name}"][ is created][ with {traits}]', role="request", needs=needs.of_fixture)
def a_fixture(world: World, fixture: str, name: str, traits: Sequence[Trait]) -> None:
    """Creates a flavor, queue, runtime, namespaced runtime, priority class or node for this scenario alone.

    A queue is a ClusterQueue with a LocalQueue, over the flavors described so far or else a plain one.
    A runtime has one job "node" with one container "node". After a node, Pods are scheduled, on such nodes only.
    """
    Creator(world).fixture(FIXTURES[fixture], name or DEFAULT_NAME, traits)


@phrase('a {adjectives}{kind} "{name}"[ {how}][ with {traits}]', role="request", needs=needs.of_new_job, how=HOW)
def a_job(world: World, adjectives: str, kind: str, name: str, how: str, traits: Sequence[Trait]) -> None:
    """Creates a job of one Pod that requests cpu=1, or tries that with a dry run. It may be queued, suspended or both.

    A queued job names the queue that has no name. A TrainJob uses the runtime described last, or else a plain one,
    and its Pod traits go into an override of the manager example.com/user.
    """
    Creator(world).job(adjectives, kind, name, traits, dry_run="tried" in how, strict="strict" not in how)


def read_overrides(table: list[list[str]]) -> list[tuple[str, Sequence[Trait]]]:
    if table[0] != ["manager", "sets"]:
        raise ValueError("the columns must be 'manager' and 'sets'")
    return [(manager, traits_of.parse(sets)) for manager, sets in table[1:]]


def _trainjob(adjectives: str, name: str, how: str, traits: Sequence[Trait], datatable: list[list[str]]) -> Needs:
    return needs.total(
        [
            needs.of_new_job(adjectives, name, how, traits),
            *(needs.of_traits(row) for _, row in read_overrides(datatable)),
        ]
    )


@phrase(
    'a {adjectives}TrainJob "{name}"[ {how}] with[ {traits} and] these overrides:',
    role="request",
    needs=_trainjob,
    how=HOW,
    table=read_overrides,
)
def a_trainjob_with_overrides(
    world: World, adjectives: str, name: str, how: str, traits: Sequence[Trait], datatable: list[list[str]]
) -> None:
    """As above, with one override for each row, in whichever list the release has for them."""
    Creator(world).job(adjectives, "TrainJob", name, traits, read_overrides(datatable), dry_run="tried" in how)


@phrase("these manifests are applied:", role="request", needs=own.needs_of)
def manifests_are_applied(world: World, docstring: str) -> None:
    """Creates the objects in the doc string, or applies them over those of the same names.

    They go into the scenario's namespace, and later steps know each by its name. Cluster-wide ones get a prefix, as do
    the fields that name them. Pods are never scheduled, unless they name a scheduler.
    """
    manifests.apply(world, own.read(docstring))


@phrase('the manifests in "{file}" are applied', role="request", needs=own.needs_of)
def file_is_applied(world: World, file: str) -> None:
    """As above, from a file whose path starts at the feature's folder."""
    manifests.apply(world, own.read(folder=world.scenario.folder, file=file))
