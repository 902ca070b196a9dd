"""Setting the scene."""

from collections.abc import Sequence

from ktconform.runner.vocabulary import phrase
from ktconform.scenario.furnishing import USERS, Furnisher
from ktconform.scenario.language import traits as traits_of
from ktconform.scenario.language.subjects import DEFAULT_NAME, FIXTURES
from ktconform.scenario.language.traits import Trait
from ktconform.scenario.world import World

HOW = "is created|is tried|is tried without strict validation"


@phrase("Kueue is configured {setting}")
def kueue_is_configured(world: World, setting: str) -> None:
    """The scenario runs in a phase whose Kueue has that setting, or is skipped where none can be had."""
    if setting not in world.session.settings:
        raise ValueError(f"Kueue is not configured {setting} in this phase")


@phrase("the namespace is excluded")
def namespace_is_excluded(world: World) -> None:
    """The scenario's namespace is outside Kueue's namespace selector. This comes before any object."""
    if world.stage.made:
        raise ValueError("the namespace exists already")
    world.is_excluded = True


@phrase('the user is "{user}"', user="|".join(USERS))
def the_user_is(world: World, user: str) -> None:
    """Later requests about TrainJobs are made in that user's name."""
    Furnisher(world).become(user)


@phrase('Pods run "{script}" in real containers')
def pods_run(world: World, script: str) -> None:
    """The jobs and runtimes that follow run that shell command on a real node, and request cpu=10m."""
    Furnisher(world).use_containers(script)


@phrase('a {fixture}[ "{name}"][ is created][ with {traits}]')
def a_fixture(world: World, fixture: str, name: str, traits: Sequence[Trait]) -> None:
    """Creates a flavor, queue, runtime, namespaced runtime, priority class or node for this scenario alone.

    A queue is a ClusterQueue with a LocalQueue, over the flavors described so far or else a plain one.
    A runtime has one job "node" with one container "node". After a node, Pods are scheduled, on such nodes only.
    """
    Furnisher(world).fixture(FIXTURES[fixture], name or DEFAULT_NAME, traits)


@phrase('a {adjectives}{kind} "{name}"[ {how}][ with {traits}]', how=HOW)
def a_job(world: World, adjectives: str, kind: str, name: str, how: str, traits: Sequence[Trait]) -> None:
    """Creates a job of one Pod that requests cpu=1, or tries that with a dry run. It may be queued, suspended or both.

    A queued job names the queue that has no name. A TrainJob uses the runtime described last, or else a plain one,
    and its Pod traits go into an override of the manager example.com/user.
    """
    Furnisher(world).job(adjectives, kind, name, traits, dry_run="tried" in how, strict="strict" not in how)


def read_overrides(table: list[list[str]]) -> list[tuple[str, Sequence[Trait]]]:
    if table[0] != ["manager", "sets"]:
        raise ValueError("the columns must be 'manager' and 'sets'")
    return [(manager, traits_of.parse(sets)) for manager, sets in table[1:]]


@phrase('a {adjectives}TrainJob "{name}"[ {how}] with[ {traits} and] these overrides:', how=HOW, table=read_overrides)
def a_trainjob_with_overrides(
    world: World, adjectives: str, name: str, how: str, traits: Sequence[Trait], datatable: list[list[str]]
) -> None:
    """As above, with one override for each row, in whichever list the release has for them."""
    Furnisher(world).job(adjectives, "TrainJob", name, traits, read_overrides(datatable), dry_run="tried" in how)
