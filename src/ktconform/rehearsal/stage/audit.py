"""The suite's invariants and the controllers' logs, held against all that happened to the copy since the upgrade."""

from collections import defaultdict

from ktconform.kube.objects import name_of, uid_of
from ktconform.observe.invariants import Circumstances, check
from ktconform.rehearsal.judge.faults import PANIC, Fault
from ktconform.rehearsal.judge.looks import Look
from ktconform.rehearsal.stage.copy import Copy
from ktconform.spec.versions import TITLES

_OWNED = ("Workload", "JobSet", "Job", "Pod")
_JUDGED_AT_REST = ("INV-07", "INV-12")
"""The charge is compared with the Pods in each look, and what Kueue manages is compared with the control."""


class Auditor:
    def __init__(self, copy: Copy) -> None:
        self._copy = copy
        self._reported: set[tuple[str, str]] = set()

    def new_breaches(self) -> dict[str, list[Fault]]:
        """By the job's uid. Only a job that Kueue has given a Workload is held to them."""
        copy, lookout = self._copy, self._copy.lookout
        managed = {
            uid for uid, look in lookout.looks.items() if lookout.objects.ever_below(uid_of(look.job), "Workload")
        }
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
            if is_new and breach.root in managed and breach.invariant not in _JUDGED_AT_REST:
                self._reported.add(key)
                found[breach.root].append(Fault(breach.invariant, f"{breach.seen} ({breach.invariant})"))
        return found

    def new_panics(self, look: Look) -> list[Fault]:
        """Those that name the job, or anything that it has ever owned."""
        scene, uid = self._copy.lookout.objects, uid_of(look.job)
        family = [look.job, *(obj for kind in _OWNED for obj in scene.ever_below(uid, kind))]
        names = {(obj["metadata"]["namespace"], name_of(obj)) for obj in family}
        found = []
        for controller, log in self._copy.site.logs.items():
            code, panics = f"{PANIC} {controller}", log.panics()
            if named := sorted(names & panics.keys()):
                self._copy.blamed.update(named)
                if (uid, code) not in self._reported:
                    self._reported.add((uid, code))
                    found.append(Fault(code, f"{TITLES[controller]} panics on it: {panics[named[0]]}"))
        return found


def other_panics(copy: Copy) -> list[str]:
    """Those that were laid to no job."""
    return [
        f"{TITLES[controller]} panics: {panic}"
        for controller, log in copy.site.logs.items()
        for about, panic in log.panics().items()
        if about not in copy.blamed
    ]
