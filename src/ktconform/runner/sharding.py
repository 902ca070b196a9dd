"""Splitting a selection into even parts, alike on every machine."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from ktconform.clusters.base import kueue_configurations
from ktconform.dialects.kueue_config import first_with
from ktconform.errors import BadInput
from ktconform.report.model import Shard
from ktconform.spec.model import Scenario, Spec

Unit = list[Scenario]
"""Scenarios that must run together."""


def take(spec: Spec, selected: Sequence[Scenario], index: int, count: int) -> tuple[list[Scenario], Shard]:
    """The scenarios of one shard, counted from 1, and its entry in the report."""
    parts = split(spec, selected, count)
    if not all(parts):
        raise BadInput(f"--shard {index}/{count}: the selection is too small for more than {sum(map(bool, parts))}")
    own = parts[index - 1]
    return own, Shard(index=index, count=count, whole=[each.id for each in selected], own=[each.id for each in own])


def split(spec: Spec, selected: Sequence[Scenario], count: int) -> list[list[Scenario]]:
    """Parts of equal size, each in the selection's order.

    Each of Kueue's configurations costs a restart, so its scenarios fill one part before they go on to the next.
    """
    room = [len(range(index, len(selected), count)) for index in range(count)]
    part_of: dict[str, int] = {}
    for units in _by_configuration(_units(spec, selected)):
        part = room.index(max(room))
        for unit in units:
            if room[part] < len(unit):
                part = room.index(max(room))
            room[part] -= len(unit)
            part_of |= {each.id: part for each in unit}
    return [[each for each in selected if part_of[each.id] == index] for index in range(count)]


def _units(spec: Spec, selected: Sequence[Scenario]) -> list[Unit]:
    """What a shard gets whole: each scenario, or a rule with the one that it replaces and depends on."""
    replaced = {rule.replaces for rule in spec.requirements.values()}
    units = defaultdict(list)
    for each in selected:
        rule = spec.requirements[each.requirement]
        units[rule.replaces or (rule.id if rule.id in replaced else each.id)].append(each)
    # The hash mixes the features, some of which are much slower than others.
    return sorted(units.values(), key=lambda unit: (-len(unit), hashlib.sha256(unit[0].id.encode()).digest()))


def _by_configuration(units: Sequence[Unit]) -> list[list[Unit]]:
    """Groups units by configuration, the smallest group first, while every part has room for it."""
    groups = defaultdict(list)
    for unit in units:
        serving = first_with(unit[0].settings, kueue_configurations())
        groups[serving.name if serving else "", unit[0].gates].append(unit)
    return sorted(groups.values(), key=len)
