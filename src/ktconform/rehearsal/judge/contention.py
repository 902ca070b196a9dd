"""Whether a job gets quota when it is submitted in its turn, into queues with their real limits."""

import re

from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.wording import WOULD_WAIT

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
