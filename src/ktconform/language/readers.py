"""Looking for a trait on an object."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from decimal import Decimal

from ktconform.dialects import overrides
from ktconform.kube.objects import Obj, dig, name_of, owners_of, quantity, uid_of
from ktconform.language.codecs import amounts, matches
from ktconform.language.states import COUNT
from ktconform.language.traits import REPLICATED, Trait, family, locate, parse
from ktconform.model.blueprints import MAIN
from ktconform.observe.checks import CheckResult
from ktconform.observe.snapshot import Snapshot

Reader = Callable[[Obj, Trait, Snapshot], list[str]]
_BY_START = ("condition", "event")


def checked(qualities: str | None) -> str:
    """The text of a count or of traits. Raises ValueError for traits that cannot be looked for."""
    for trait in traits_in(qualities):
        if not trait.codec and trait.name not in READERS:
            raise ValueError(f"the trait {trait.name!r} can be given, and not looked for")
    return qualities or ""


def traits_in(qualities: str | None) -> tuple[Trait, ...]:
    """The traits that the text names; none for a count, such as `2 Pods`."""
    return () if re.fullmatch(COUNT, qualities or "") else parse(qualities)


def look_for(obj: Obj, trait: Trait, snapshot: Snapshot, plainly: Callable[[str], str]) -> CheckResult:
    """Checks an object for traits. `plainly` turns names and uids into those that the scenario uses."""
    if trait.codec:
        place = locate(obj, obj["kind"], trait)
        if place.holder and dig(obj, place.holder) is None:
            container = trait.init_container or trait.container
            return CheckResult(
                False, f'nothing for {"container" if container else "job"} "{container or trait.job or MAIN}"'
            )
        value = dig(obj, place.path)
        value = value.get(place.key) if place.key and value else value
        found = [] if value is None or (place.key and not value) else trait.codec.decode(value)
    else:
        found = READERS[trait.name](obj, trait, snapshot)
    found = list(map(plainly, found))
    return CheckResult(_holds(trait, found), _show(trait, found) + _scope(trait))


def _wanted(trait: Trait) -> list[str]:
    if trait.name in _BY_START:
        return [f"{item}*" for item in trait.items]
    if trait.codec and trait.items and trait.definition["codec"] in ("yaml", "field", "quantities"):
        return trait.codec.decode(trait.codec.encode(trait.items))
    return trait.items


def _holds(trait: Trait, found: list[str]) -> bool:
    wanted = _wanted(trait)
    if trait.absent:
        patterns = [each for item in wanted for each in (item, f"{item}=*")] or ["*"]
        return not any(matches(each, item) for each in patterns for item in found)
    if trait.in_order:
        return len(wanted) == len(found) and all(map(matches, wanted, found))
    left = list(found)
    for each in wanted:
        item = next((item for item in left if matches(each, item)), None)
        if item is None:
            return False
        left.remove(item)
    return trait.is_partial or not left


def _show(trait: Trait, found: list[str]) -> str:
    """Describes what is there. Of a partial trait, it gives only the items whose keys were asked for."""
    keys = [item.partition("=")[0].partition(":")[0] for item in trait.items]
    if keys and trait.definition.get("partial") and trait.name != "owner":
        found = [item for item in found if any(matches(f"{key}*", item) for key in keys)]
        if not found:
            return f'no {trait.name} "{", ".join(keys)}"'
    if trait.is_field:
        path = (trait.value or "").partition(": ")[0]
        return f'{trait.name} "{path}: {found[0]}"' if found else f'no {trait.name} "{path}"'
    if len(found) == 1 and found[0].lstrip("-").isdigit():
        return f"{trait.name} {found[0]}"
    return f'{trait.name} "{", ".join(found)}"' if found else f"no {trait.name}"


def _scope(trait: Trait) -> str:
    """The part of the object that was looked at, in the step's words."""
    parts = {"job": trait.job, "container": trait.container, "init container": trait.init_container}
    return "".join(f' for {part} "{name}"' for part, name in parts.items() if name)


def _events(obj: Obj, _: Trait, snapshot: Snapshot) -> list[str]:
    about = (each for each in snapshot.of_kind("Event") if dig(each, "involvedObject.uid") == uid_of(obj))
    return [f"{each.get('reason')}: {each.get('message', '')}" for each in about]


def _jobs(obj: Obj, *_: object) -> list[str]:
    path = "spec.podSets" if obj["kind"] == "Workload" else REPLICATED[family(obj["kind"])]
    return [each["name"] for each in dig(obj, path, [])]


def _managers(obj: Obj, *_: object) -> list[str]:
    return [each.get("manager", "") for each in overrides.entries(obj)]


def _assignments(workload: Obj, trait: Trait) -> list[Obj]:
    return [each for each in dig(workload, "status.admission.podSetAssignments", []) if trait.job in ("", each["name"])]


def _total(shares: Iterable[tuple[str, str]]) -> list[str]:
    total: dict[str, Decimal] = defaultdict(Decimal)
    for resource, amount in shares:
        total[resource] += quantity(amount)
    return amounts(total)


def _usage(queue: Obj, trait: Trait, _: Snapshot) -> list[str]:
    flavors = (each for each in dig(queue, "status.flavorsUsage", []) if each["name"].endswith(trait.flavor))
    return _total((each["name"], each.get("total", 0)) for flavor in flavors for each in flavor["resources"])


READERS: dict[str, Reader] = {
    "event": _events,
    "jobs": _jobs,
    "managers": _managers,
    "overrides": lambda obj, *_: [each for each in _managers(obj) if each != overrides.KUEUE_MANAGER],
    "override count": lambda obj, *_: [str(len(_managers(obj)))],
    "name length": lambda obj, *_: [str(len(name_of(obj)))],
    "owner": lambda obj, _, snapshot: [
        f"{each['kind']} {each['name']}" for each in owners_of(obj) if each["uid"] in snapshot.last
    ],
    "charge": lambda obj, trait, _: _total(
        share for each in _assignments(obj, trait) for share in each.get("resourceUsage", {}).items()
    ),
    "flavors": lambda obj, trait, _: sorted(
        {name for each in _assignments(obj, trait) for name in each.get("flavors", {}).values()}
    ),
    "usage": _usage,
}


def reads(trait: str) -> Callable[[Reader], Reader]:
    """Defines how a trait with no path is looked for."""
    return lambda reader: READERS.setdefault(trait, reader)
