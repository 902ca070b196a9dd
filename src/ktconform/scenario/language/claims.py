"""What a step says of its subject, as a test of any scene."""

import re
from collections.abc import Callable

from ktconform.kube.objects import Obj, describe, is_deleting, uid_of
from ktconform.scenario.findings import Look
from ktconform.scenario.language import traits
from ktconform.scenario.language.codecs import matches
from ktconform.scenario.language.readers import READERS, look_for
from ktconform.scenario.language.states import OVER_TIME, STATES, portrait, refusal_of
from ktconform.scenario.language.subjects import Subject
from ktconform.scenario.scene import Scene, is_active, is_gated
from ktconform.scenario.waits import Claim
from ktconform.scenario.world import World

THINGS: dict[str, tuple[str, Callable[[Obj], bool]]] = {
    "Pod": ("Pod", bool),
    "running Pod": ("Pod", is_active),
    "gated Pod": ("Pod", is_gated),
    "Job": ("Job", bool),
    "JobSet": ("JobSet", bool),
    "Workload": ("Workload", bool),
    "snapshot": ("ConfigMap", bool),
}
THING = "|".join(THINGS)
COUNT = rf"\d+ (?:{THING})s?"
STATE = rf'(?:{"|".join([*STATES, *OVER_TIME])})(?: because of "[^"]+")?'


def _of_each(world: World, subject: Subject, test: Callable[[Obj, Scene], Look], *, of_any: bool = False) -> Claim:
    """True of every object that the subject means, of which there must be one; or, with `of_any`, of some."""
    made = world.watch(subject)

    def claim(scene: Scene) -> Look:
        looks = [(test(world.dialect.read(obj), scene), obj) for obj in subject.find(made, scene)]
        if not looks:
            return Look(False, "there is none", describe(made.created))
        look, obj = next((each for each in looks if bool(each[0]) == of_any), looks[0])
        return Look(look.holds, world.plainly(look.seen), describe(obj).replace("Override ", "TrainJob "))

    return claim


def being(world: World, subject: Subject, state: str, *, of_any: bool = False) -> Claim:
    state, _, cause = state.partition(" because of ")
    if state in OVER_TIME:
        return _over_time(world, subject, state)

    def test(obj: Obj, scene: Scene) -> Look:
        is_explained = not cause or matches(f"*{cause[1:-1]}*", refusal_of(obj, scene))
        return Look(STATES[state][1](obj, scene) and is_explained, portrait(obj, scene))

    return _of_each(world, subject, test, of_any=of_any)


def _over_time(world: World, subject: Subject, state: str) -> Claim:
    made = world.watch(subject)
    earlier = subject.find(made, world.observer.scene_at(world.mark)) if state == "unchanged" else []

    def claim(scene: Scene) -> Look:
        now, ever = subject.find(made, scene), subject.ever(made, scene)
        name = describe((now or ever or [made.created])[0])
        if state == "gone" and not now:
            now = [each for each in ever if uid_of(each) in scene.live]
        if not now:
            return Look(state == "gone" and bool(ever), "it is gone" if ever else "there never was one", name)
        is_first = uid_of(ever[0]) in scene.live
        seen = f"{'the original' if is_first else 'a new one'}, {world.plainly(portrait(now[0], scene))}"
        if state == "unchanged":
            same = list(map(_substance, now)) == list(map(_substance, earlier))
            return Look(same, "it is unchanged" if same else "it has changed", name)
        return Look({"gone": False, "the original": len(ever) == 1, "replaced": not is_first}[state], seen, name)

    return claim


def _substance(obj: Obj) -> object:
    return uid_of(obj), obj.get("spec") or {key: value for key, value in obj.items() if key != "metadata"}


def checked(qualities: str | None) -> str:
    """Raises ValueError for traits that cannot be looked for."""
    for trait in () if re.fullmatch(COUNT, qualities or "") else traits.parse(qualities):
        if not trait.codec and trait.name not in READERS:
            raise ValueError(f"the trait {trait.name!r} can be given, and not looked for")
    return qualities or ""


def having(world: World, subject: Subject, qualities: str, *, of_any: bool = False) -> Claim:
    if re.fullmatch(COUNT, qualities):
        number, _, thing = qualities.removesuffix("s").partition(" ")
        return counting(world, subject, thing, lambda count: count == int(number))
    wanted = traits.parse(qualities)
    if any(trait.name == "event" for trait in wanted):
        world.stage.follow("Event")

    def test(obj: Obj, scene: Scene) -> Look:
        looks = [look_for(obj, trait, scene, world.plainly) for trait in wanted]
        return Look(all(looks), " and ".join(look.seen for look in looks if all(looks) or not look))

    return _of_each(world, subject, test, of_any=of_any)


def counting(world: World, subject: Subject, thing: str, is_right: Callable[[int], bool]) -> Claim:
    kind, counts = THINGS[thing]
    made = world.watch(subject)
    world.stage.follow(kind)

    def claim(scene: Scene) -> Look:
        owners = subject.ever(made, scene)
        found = [each for owner in owners for each in scene.below(uid_of(owner), kind)]
        count = sum(counts(each) and not is_deleting(each) for each in found)
        seen = f"{count} {thing}{'' if count == 1 else 's'}"
        return Look(bool(owners) and is_right(count), seen, describe((owners or [made.created])[0]))

    return claim
