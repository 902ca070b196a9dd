"""The suite's invariants and the controllers' logs, held against all that happened to the copy since the upgrade."""

from collections import defaultdict

from ktconform.clusters.gates import in_force
from ktconform.dialects.queues import honours_lending_limits
from ktconform.kube.objects import name_of, uid_of
from ktconform.observe.invariants import Circumstances, check
from ktconform.rehearsal.judge.faults import PANIC, Fault
from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.runs.copy import Copy
from ktconform.spec.versions import TITLES

_OWNED = ("Workload", "JobSet", "Job", "Pod")
_JUDGED_AT_REST = ("INV-07", "INV-12")
"""The charge is compared with the Pods in each view, and what Kueue manages is compared with the control."""


class Auditor:
    def __init__(self, copy: Copy) -> None:
        self._copy = copy
        self._reported: set[tuple[str, str]] = set()

    def new_breaches(self) -> dict[str, list[Fault]]:
        """New breaches of invariants, by the job's uid. Only a job that has had a Workload is held to them."""
        copy, observer = self._copy, self._copy.observer
        managed = {
            uid for uid, view in observer.views.items() if observer.objects.ever_below(uid_of(view.job), "Workload")
        }
        kueue = copy.cluster.setups.get("kueue")
        given = Circumstances(
            own_revisions=copy.own_revisions,
            submitted=copy.submitted,
            manage_all=True,
            lending_limits=not kueue
            or honours_lending_limits(kueue.install.version, in_force(kueue.config) | kueue.gates),
            settle=10 * copy.cluster.scale,
        )
        found = defaultdict(list)
        for breach in check(observer.history.catch_up(copy.cluster.api.timeout), given):
            key = (breach.root, breach.invariant)
            is_new = breach.revision > observer.began and key not in self._reported
            if is_new and breach.root in managed and breach.invariant not in _JUDGED_AT_REST:
                self._reported.add(key)
                found[breach.root].append(Fault(breach.invariant, f"{breach.seen} ({breach.invariant})"))
        return found

    def new_panics(self, view: JobView) -> list[Fault]:
        """Those that name the job, or anything that it has ever owned."""
        snapshot, uid = self._copy.observer.objects, uid_of(view.job)
        family = [view.job, *(obj for kind in _OWNED for obj in snapshot.ever_below(uid, kind))]
        names = {(obj["metadata"]["namespace"], name_of(obj)) for obj in family}
        found = []
        for controller, log in self._copy.cluster.logs.items():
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
        for controller, log in copy.cluster.logs.items()
        for about, panic in log.panics().items()
        if about not in copy.blamed
    ]
