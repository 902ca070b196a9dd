"""The suite's invariants, held against all that happened to the copy since the upgrade."""

from collections import defaultdict

from ktconform.kube.objects import uid_of
from ktconform.rehearsal.judge.faults import Fault
from ktconform.rehearsal.stage.copy import Copy
from ktconform.scenario.invariants import Circumstances, check

_JUDGED_AT_REST = ("INV-07", "INV-12")
"""The charge is compared with the Pods in each look, and what Kueue manages is compared with the control."""
_WITHIN_QUOTA = "INV-06"


class Auditor:
    def __init__(self, copy: Copy) -> None:
        self._copy = copy
        self._reported: set[tuple[str, str]] = set()
        has_cohorts = any(ref.kind == "Cohort" for ref in copy.world.judged)
        # The invariant knows only the quota of ClusterQueues.
        self._ignored = (*_JUDGED_AT_REST, *([_WITHIN_QUOTA] if has_cohorts else []))

    def new_breaches(self) -> dict[str, list[Fault]]:
        """By the job's uid. Only a job that Kueue has given a Workload is held to them."""
        copy, lookout = self._copy, self._copy.lookout
        managed = {uid for uid, look in lookout.looks.items() if lookout.scene.ever_below(uid_of(look.job), "Workload")}
        given = Circumstances(
            own_revisions=copy.own_revisions,
            submitted=copy.submitted,
            manage_all=True,
            settle=10 * copy.site.scale,
        )
        found = defaultdict(list)
        for breach in check(lookout.history.catch_up(copy.site.api.timeout), given):
            key = (breach.root, breach.invariant)
            is_new = breach.revision > lookout.began and key not in self._reported
            if is_new and breach.root in managed and breach.invariant not in self._ignored:
                self._reported.add(key)
                found[breach.root].append(Fault(breach.invariant, f"{breach.seen} ({breach.invariant})"))
        return found
