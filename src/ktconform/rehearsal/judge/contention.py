"""Who gets quota in queues with their real limits, with and without the upgrade."""

import math
import re
from dataclasses import dataclass, field
from itertools import takewhile

from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Check
from ktconform.rehearsal.wording import WOULD_WAIT

URGENT_COPY = " (urgent copy)"
_OVER_THE_LIMIT = re.compile(r"insufficient quota for \S+ in flavor ([^\s,]+)")
_IN_USE = re.compile(r"insufficient unused quota for \S+ in flavor ([^\s,]+)")
_UNCOVERED = "unavailable in ClusterQueue"


def never_fits(view: JobView) -> bool:
    """Whether, by Kueue's own account, no flavor would have room for it even if no other job ran."""
    over, busy = (set(pattern.findall(view.why_waiting)) for pattern in (_OVER_THE_LIMIT, _IN_USE))
    return _UNCOVERED in view.why_waiting or (bool(over) and over >= busy)


def new_wait(control: JobView, view: JobView) -> list[str]:
    """Says so if more of it waits than without the change."""
    if len(view.open_workloads) - len(view.holding) <= len(control.open_workloads) - len(control.holding):
        return []
    why = view.why_waiting or "behind the jobs before it"
    return [f"{WOULD_WAIT} ({why}), where without the change: {control}"]


@dataclass(frozen=True)
class Moment:
    event: str
    lots: dict[Ref, str]
    """How each job stands once the cluster has come to rest after it, such as `waits`."""


@dataclass(frozen=True)
class Trace:
    """One contest."""

    moments: list[Moment]
    evicted_after: float | None = None
    """The seconds after which a Job with an unready Pod was seen evicted; infinite if never, and None if not tried."""


@dataclass
class Contention:
    """What the contests showed."""

    jobs: list[Ref]
    checks: dict[Ref, Check] = field(default_factory=dict)
    """The differences that showed every time."""
    timeout: str = ""
    failure: str = ""
    """Why a contest did not come to its end."""


def first_difference(old: Trace, new: Trace) -> dict[Ref, Check]:
    """The jobs that fare differently, at the first moment when any does. All that follows is an effect of that."""
    for was, now in zip(old.moments, new.moments, strict=False):
        if was.event != now.event:
            break
        lots = {ref: (was.lots.get(ref, "is refused"), now.lots.get(ref, "is refused")) for ref in was.lots | now.lots}
        if differing := {ref: pair for ref, pair in lots.items() if pair[0] != pair[1]}:
            # What befalls an urgent copy is told of its original, unless that has something of its own to tell.
            in_order = sorted(differing.items(), key=lambda each: not each[0].name.endswith(URGENT_COPY))
            return dict(_told(now.event, ref, *pair) for ref, pair in in_order)
    return {}


def events_until_difference(old: Trace, new: Trace) -> int:
    """How many events a repetition needs, to show the first difference again."""
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(old.moments, new.moments, strict=False))
    return len(list(alike)) + 1


def _told(event: str, ref: Ref, before: str, after: str) -> tuple[Ref, Check]:
    who = "the copy" if ref.name.endswith(URGENT_COPY) else "it"
    seen = f"{event}, {who} {after}, where without the upgrade it {before}"
    return ref._replace(name=ref.name.removesuffix(URGENT_COPY)), Check(
        disturbance="contention", outcome="changed", seen=seen
    )


def timeout_seen(old: Trace, new: Trace) -> str:
    """A sentence on what was seen of a Job whose Pod stays unready; empty if there was no difference."""
    if old.evicted_after is None or new.evicted_after is None or old.evicted_after == new.evicted_after:
        return ""
    was, now = (
        "never evicted" if each == math.inf else f"evicted once that had lasted {each / 60:.0f} min"
        for each in (old.evicted_after, new.evicted_after)
    )
    return f"A Job whose Pod stayed unready was {now}; without the upgrade it was {was}."
