"""What a step says of its subject, as a test of any snapshot."""

import json
from collections.abc import Callable, Iterator

from ktconform.engine.world import World
from ktconform.kube.objects import Obj, describe, is_deleting, uid_of
from ktconform.language import traits
from ktconform.language.codecs import matches
from ktconform.language.needs import counted
from ktconform.language.readers import look_for
from ktconform.language.states import OVER_TIME, STATES, THINGS, portrait, refusal_of
from ktconform.language.subjects import Subject
from ktconform.observe.checks import CheckResult
from ktconform.observe.snapshot import Snapshot
from ktconform.observe.waits import Claim


def of_each(
    world: World, subject: Subject, test: Callable[[Obj, Snapshot], CheckResult], *, of_any: bool = False
) -> Claim:
    """A claim about every object that the subject means, of which there must be one; with `of_any`, about some."""
    made = world.watch(subject)

    def claim(snapshot: Snapshot) -> CheckResult:
        results = [(test(world.dialect.read(obj), snapshot), obj) for obj in subject.find(made, snapshot)]
        if not results:
            return CheckResult(False, "there is none", describe(made.created))
        result, obj = next((each for each in results if bool(each[0]) == of_any), results[0])
        return CheckResult(result.holds, world.plainly(result.seen), describe(obj).replace("Override ", "TrainJob "))

    return claim


def being(world: World, subject: Subject, state: str, *, of_any: bool = False) -> Claim:
    state, _, cause = state.partition(" because of ")
    if state in OVER_TIME:
        return _over_time(world, subject, state)

    def test(obj: Obj, snapshot: Snapshot) -> CheckResult:
        is_explained = not cause or matches(f"*{cause[1:-1]}*", refusal_of(obj, snapshot))
        return CheckResult(STATES[state][1](obj, snapshot) and is_explained, portrait(obj, snapshot))

    return of_each(world, subject, test, of_any=of_any)


def _over_time(world: World, subject: Subject, state: str) -> Claim:
    made = world.watch(subject)
    earlier = subject.find(made, world.observer.snapshot_at(world.mark)) if state == "unchanged" else []

    def claim(snapshot: Snapshot) -> CheckResult:
        now, ever = subject.find(made, snapshot), subject.ever(made, snapshot)
        name = describe((now or ever or [made.created])[0])
        if state == "gone" and not now:
            now = [each for each in ever if uid_of(each) in snapshot.live]
        if not now:
            return CheckResult(state == "gone" and bool(ever), "it is gone" if ever else "there never was one", name)
        is_first = uid_of(ever[0]) in snapshot.live
        seen = f"{'the original' if is_first else 'a new one'}, {world.plainly(portrait(now[0], snapshot))}"
        if state == "unchanged":
            same = list(map(_substance, now)) == list(map(_substance, earlier))
            return CheckResult(same, "it is unchanged" if same else world.plainly(_change(earlier, now)), name)
        return CheckResult({"gone": False, "the original": len(ever) == 1, "replaced": not is_first}[state], seen, name)

    return claim


def _change(earlier: list[Obj], now: list[Obj]) -> str:
    if list(map(uid_of, earlier)) != list(map(uid_of, now)):
        return "it has changed: a new one has taken its place"
    pairs = zip(earlier, now, strict=True)
    paths = dict.fromkeys(path for old, new in pairs for path in _differences(old.get("spec"), new.get("spec"), "spec"))
    return f"it has changed: {'; '.join(list(paths)[:3])}" if paths else "it has changed"


def _differences(old: object, new: object, path: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted({*old, *new}):
            yield from _differences(old.get(key), new.get(key), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(*pair, f"{path}[{index}]")
    elif old != new:
        yield f"{path} was {json.dumps(old)[:80]}, and is {json.dumps(new)[:80]}"


def _substance(obj: Obj) -> object:
    return uid_of(obj), obj.get("spec") or {key: value for key, value in obj.items() if key != "metadata"}


def having(world: World, subject: Subject, qualities: str, *, of_any: bool = False) -> Claim:
    if thing := counted(qualities):
        return counting(world, subject, thing, lambda count: count == int(qualities.split()[0]))
    wanted = traits.parse(qualities)
    if any(trait.name == "event" for trait in wanted):
        world.sandbox.follow("Event")

    def test(obj: Obj, snapshot: Snapshot) -> CheckResult:
        results = [look_for(obj, trait, snapshot, world.plainly) for trait in wanted]
        return CheckResult(all(results), " and ".join(result.seen for result in results if all(results) or not result))

    return of_each(world, subject, test, of_any=of_any)


def counting(world: World, subject: Subject, thing: str, is_right: Callable[[int], bool]) -> Claim:
    kind, counts = THINGS[thing]
    made = world.watch(subject)
    world.sandbox.follow(kind)

    def claim(snapshot: Snapshot) -> CheckResult:
        owners = subject.ever(made, snapshot)
        found = subject.under(made, snapshot, kind)
        count = sum(counts(each) and not is_deleting(each) for each in found)
        seen = f"{count} {thing}{'' if count == 1 else 's'}"
        return CheckResult(bool(owners or found) and is_right(count), seen, describe((owners or [made.created])[0]))

    return claim
