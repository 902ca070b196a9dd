"""A scenario's worker clusters: its sandbox on each, and the manager's connection to it."""

import contextlib
from dataclasses import replace

from ktconform.clusters.local.forwarder import Forwarder
from ktconform.dialects import multikueue
from ktconform.engine.create import Creator
from ktconform.engine.session import Worker
from ktconform.engine.world import World
from ktconform.errors import Outage
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, condition, describe, is_true, name_of, uid_of
from ktconform.language.subjects import JOB, Copy, Created, Subject
from ktconform.language.workers import wanted_by
from ktconform.model.kinds import JOB_KINDS
from ktconform.observe.checks import CheckResult, Unproven
from ktconform.observe.invariants import Audit
from ktconform.observe.snapshot import Snapshot
from ktconform.observe.timeouts import LOST_WORKER_SECONDS


class WorkerWorld(World):
    """A scenario as the steps that start `on the worker` see it. There, a job of the manager's means its copy."""

    def __init__(self, manager: World, worker: Worker, name: str) -> None:
        session = replace(worker.session, labels=manager.session.labels, keep=manager.session.keep)
        super().__init__(session, manager.scenario, beside=manager.sandbox)
        self.steps_begun = manager.steps_begun
        self.link = Forwarder(worker.credentials.port)
        self.was_briefly_cut = False
        self._manager = manager
        self._name = name

    def made(self, name: str, group: str = JOB) -> Created:
        if group != JOB or (group, name) in self.named:
            return super().made(name, group)
        original = self._manager.made(name)
        return Copy(original.submitted, original.created, original.created)

    def find(self, subject: Subject) -> list[Obj]:
        is_copy = isinstance(self.made(subject.name, subject.group), Copy)
        return self.await_any(subject) if is_copy else super().find(subject)

    def await_connection(self, expected: str, *statuses: str) -> None:
        """Waits until the manager gives its connection to this worker one of these statuses."""
        record = self._manager.made(self._name, multikueue.CLUSTER).created
        self._manager.sandbox.follow(multikueue.CLUSTER)

        def claim(snapshot: Snapshot) -> CheckResult:
            status = condition(snapshot.live.get(uid_of(record), {}), "Active").get("status")
            return CheckResult(status in statuses, f"Active={status}" if status else "no status", describe(record))

        self._manager.observer.eventually(expected, claim)

    def cut(self, *, briefly: bool) -> None:
        """Returns once the manager has noticed. After a brief cut its next attempt, 5 s later, finds the worker."""
        self.link.cut()
        self.await_connection("the manager notices that the worker is lost", "False")
        if briefly:
            self.link.restore()
            self.was_briefly_cut = True

    def require_brief_cut(self) -> None:
        """Withholds any outcome if a slow machine made a long break of one that was to be short."""
        name, lost_at = self.sandbox.scoped(self._name), None
        for change in self._manager.sandbox.history.changes() if self.was_briefly_cut else ():
            if (change.obj["kind"], name_of(change.obj)) != (multikueue.CLUSTER, name):
                continue
            if condition(change.obj, "Active").get("status") == "False":
                lost_at = lost_at or change.at
            elif is_true(change.obj, "Active") and lost_at:
                if (seconds := change.at - lost_at) > LOST_WORKER_SECONDS - 1:
                    raise Unproven("scenario", f"the break that was to be brief lasted {seconds:.0f} s")
                lost_at = None

    def audit(self) -> Audit:
        self.require_brief_cut()
        return super().audit()

    def close(self) -> None:
        """Has the manager forget the worker, which it would otherwise go on watching or dialling."""
        super().close()
        if (record := self._manager.named.get((multikueue.CLUSTER, self._name))) and not self.sandbox.is_aborted:
            with contextlib.suppress(Outage, Refused):
                self._manager.sandbox.api.delete(record.created)
        self.link.close()


def join(world: World, name: str, *, has_kubeconfig: bool = True, self_contained: bool = True) -> None:
    """Opens the scenario's namespace on a worker, and tells the manager of that worker."""
    sandbox, worker = world.sandbox, world.session.workers[world.scenario.id, name]
    if not world.workers:
        names = [sandbox.scoped(each.name) for each in wanted_by(world.scenario)]
        metadata = {"name": sandbox.scoped(multikueue.CONFIG_NAME)}
        sandbox.create({"kind": multikueue.CONFIG, "metadata": metadata, "spec": {"clusters": names}})
    there = world.workers[name] = WorkerWorld(world, worker, name)
    for kind in JOB_KINDS.intersection(each.kind for each in world.scenario.creates):
        there.sandbox.follow(kind)
    assert there.namespace == world.namespace
    if has_kubeconfig:
        kubeconfig = worker.credentials.kubeconfig(there.link.port, self_contained=self_contained)
        metadata = {"name": sandbox.scoped(name), "namespace": worker.secrets_namespace}
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"kubeconfig": kubeconfig}}
        sandbox.create(secret)
    Creator(world).create(multikueue.CLUSTER, name, multikueue.cluster(world.dialect, sandbox.scoped(name)))
    there.await_connection("Kueue reports on the worker", "True", "False")


def outlast_timeout(world: World, job: str) -> None:
    """Returns once the job's Workload has been admitted for longer than a worker may be lost."""
    subject, history = Subject.parse(f'the Workload of "{job}"'), world.sandbox.history
    made = world.watch(subject)

    def is_admitted(snapshot: Snapshot) -> CheckResult:
        return CheckResult(any(is_true(each, "Admitted") for each in subject.find(made, snapshot)), "not admitted")

    world.observer.eventually(f"{subject.text} is admitted", is_admitted)
    uid = uid_of(world.find(subject)[0])
    since = min(each.at for each in history.changes() if uid_of(each.obj) == uid and is_true(each.obj, "Admitted"))
    history.wait(lambda: False, max(since + LOST_WORKER_SECONDS + 1 - history.now(), 0))
