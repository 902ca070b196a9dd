"""The geometry of a scenario's timeline: a lane for each object, and a bar for each of its states.

Controllers act within milliseconds and a step may then wait for half a minute, so a linear scale would show nothing.
Every change gets some room instead, and a long pause only a little more. Positions are percentages of the width.
"""

import math
import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise

from ktconform.report.model import Finding, Moment

_OWNERS_FIRST = ("TrainJob", "JobSet", "Job", "Pod")
_LANES_OF_A_KIND = 4
_LAST_CHANGE = 84.0
_BETWEEN_TICKS = 15.0
_LONGEST_PAUSE = 9.0


@dataclass(frozen=True)
class Bar:
    x: float
    width: float
    moment: Moment
    label: str


@dataclass(frozen=True)
class Lane:
    kind: str
    name: str
    bars: list[Bar]
    at_fault: bool


@dataclass(frozen=True)
class Picture:
    lanes: list[Lane]
    left_out: Counter[str]
    """How many objects of each kind have no lane."""
    ticks: list[tuple[float, float]]
    """Positions, with the seconds that they stand for."""
    broke: float | None
    states: list[str]


def draw(moments: list[Moment], finding: Finding | None = None) -> Picture:
    """Lays out a timeline. `moments` are in the cluster's order, which their arrival times may not follow."""
    times = list(accumulate((max(moment.at, 0.0) for moment in moments), max))
    broke_at = finding.at if finding and finding.at else None
    if broke_at is not None and broke_at > times[-1]:
        times.append(broke_at)
    places = _places(times)
    by_object: dict[tuple[str, str], list[tuple[float, Moment]]] = {}
    for place, moment in zip(places, moments, strict=False):
        by_object.setdefault((moment.kind, moment.name), []).append((place, moment))
    blamed = set(re.split(r"[\s/,\"]+", finding.object)) if finding else set()
    lanes = [Lane(kind, name, _bars(changes), {kind, name} <= blamed) for (kind, name), changes in by_object.items()]
    shown, left_out = _few(lanes)
    broke = None if broke_at is None else places[max(bisect_right(times, broke_at) - 1, 0)]
    states = list(dict.fromkeys(bar.moment.state for lane in shown for bar in lane.bars))
    return Picture(shown, left_out, _ticks(places, times), broke, states)


def _places(times: list[float]) -> list[float]:
    room = (0.3 + math.sqrt(min(later - earlier, _LONGEST_PAUSE)) for earlier, later in pairwise(times))
    offsets = [0.0, *accumulate(room)]
    return [round(offset / (offsets[-1] or 1) * _LAST_CHANGE, 2) for offset in offsets]


def _bars(changes: list[tuple[float, Moment]]) -> list[Bar]:
    ends = [*(place for place, _ in changes[1:]), 100.0]
    before = ["", *(moment.state for _, moment in changes)]
    return [
        Bar(place, round(end - place, 2), moment, _label(moment, previous))
        for (place, moment), end, previous in zip(changes, ends, before, strict=False)
    ]


def _label(moment: Moment, previous_state: str) -> str:
    if moment.note and moment.state == previous_state:
        return moment.note
    return f"{moment.state}: {moment.note}" if moment.note else moment.state


def _few(lanes: list[Lane]) -> tuple[list[Lane], Counter[str]]:
    """Owners above what they own, and the Workload under the topmost. The object at fault is never left out."""
    present = dict.fromkeys(lane.kind for lane in lanes if lane.kind != "Workload")
    kinds = sorted(present, key=lambda kind: _OWNERS_FIRST.index(kind) if kind in _OWNERS_FIRST else -1)
    kinds.insert(1, "Workload")
    shown: list[Lane] = []
    seen: Counter[str] = Counter()
    left_out: Counter[str] = Counter()
    for lane in sorted(lanes, key=lambda lane: kinds.index(lane.kind)):
        seen[lane.kind] += 1
        if seen[lane.kind] <= _LANES_OF_A_KIND or lane.at_fault:
            shown.append(lane)
        else:
            left_out[lane.kind] += 1
    return shown, left_out


def _ticks(places: list[float], times: list[float]) -> list[tuple[float, float]]:
    """The axis's ticks, placed from the right so that the end always has one."""
    ticks: list[tuple[float, float]] = []
    for place, time in zip(reversed(places), reversed(times), strict=True):
        if not ticks or ticks[-1][0] - place >= _BETWEEN_TICKS:
            ticks.append((place, time))
    return ticks[::-1]
