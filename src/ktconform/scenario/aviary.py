"""The canaries: a few suspended jobs in a namespace of their own, which wait for ever on a queue with no quota."""

from collections.abc import Callable

from ktconform.dialects import marks
from ktconform.errors import Outage
from ktconform.kube.api import Api
from ktconform.kube.objects import Obj, describe, dig, owners_of, put, uid_of
from ktconform.scenario.blueprints import blueprint
from ktconform.scenario.canary import CONDITIONS, JOB_CONTROLLER, prove_alive
from ktconform.scenario.session import NOBODYS_SCHEDULER, WITHOUT_JOBS, Echo, Session
from ktconform.scenario.stage import Stage

NAME = "canary"
_KUEUE_HAS_TRAINJOBS = (0, 14)


class Aviary:
    def __init__(self, session: Session, advice: str) -> None:
        self._session = session
        self._advice = advice
        self._stage = Stage(Api(session.access, session.timeouts.request, session.served), session, NAME)
        self._stage.open_namespace(self._stage.namespace)
        self._by_status: list[Echo] = []
        self._queued: list[Obj] = []
        present = session.dialect.versions
        if "kueue" in present:
            self._plant("Kueue", "LocalQueue", {"spec.clusterQueue": self._stage.scoped("none")})
        if "trainer" in present:
            runtime = self._create("TrainingRuntime", NAME, {})
            self._plant("Trainer", "TrainJob", {"spec.runtimeRef": {"kind": runtime["kind"], "name": NAME}})
        if "jobset" in present:
            self._plant("JobSet", "JobSet", {})
        self._plant(JOB_CONTROLLER, "Job", {})

    def remove(self) -> None:
        """A Namespace that still holds a Workload takes twice as long to go."""
        self._stage.clean_up()
        self._stage.history.close()

    def _create(self, kind: str, name: str, fields: Obj) -> Obj:
        obj = blueprint(kind, name, {"schedulerName": NOBODYS_SCHEDULER})
        for path, value in fields.items():
            put(obj, path, value)
        return self._stage.retrying(
            lambda: self._stage.create(obj), lambda refusal: "not found" in refusal.message
        ).body

    def _plant(self, part: str, kind: str, fields: Obj) -> None:
        if kind != "LocalQueue":
            fields = fields | {"spec.suspend": True}
        is_queued = kind in ("Job", "TrainJob") and "kueue" in self._session.dialect.versions
        created = self._create(
            kind, kind.lower(), fields | ({"metadata.labels": {marks.QUEUE: NAME}} if is_queued else {})
        )
        self._stage.follow(kind)
        self._by_status.append(Echo(part, _address(created), CONDITIONS))
        self._queued += [created] * is_queued

    def _await(self, find: Callable[[Obj], object], seconds: float) -> Obj | None:
        history = self._stage.history
        return history.wait(lambda: next(filter(find, history.live()), None), seconds)

    def echoes(self, settings: frozenset[str]) -> tuple[Echo, ...]:
        """Those that work under these settings, each tried once."""
        seconds = self._session.timeouts.echo
        for echo in self._by_status:
            uid = uid_of(echo.target)
            if not self._await(lambda obj: uid_of(obj) == uid and dig(obj, CONDITIONS), seconds):  # noqa: B023
                cause = f"it took no notice of {describe(echo.target)} within {seconds:.0f} s"
                raise Outage(echo.part, cause)
        by_spec = list(filter(None, (self._through_workload(job, settings) for job in self._queued)))
        prove_alive(self._stage.api, self._by_status, seconds)
        return (*by_spec, *self._by_status)

    def _through_workload(self, job: Obj, settings: frozenset[str]) -> Echo | None:
        """Kueue has one work queue for each kind of job. Each puts right the queue name of a pending Workload."""
        kueue, is_plain = self._session.releases["kueue"], job["kind"] == "Job"
        if WITHOUT_JOBS in settings if is_plain else not kueue or kueue.line < _KUEUE_HAS_TRAINJOBS:
            return None
        timeouts = self._session.timeouts

        def is_its_workload(obj: Obj) -> bool:
            return obj["kind"] == "Workload" and any(each["uid"] == uid_of(job) for each in owners_of(obj))

        workload = self._await(is_its_workload, timeouts.echo if is_plain else timeouts.patience)
        if is_plain and not workload:
            raise Outage("Kueue", f"it made no Workload for the queued {describe(job)}. {self._advice}".strip())
        return Echo("Kueue", _address(workload), "spec.queueName", NAME) if workload else None


def _address(obj: Obj) -> Obj:
    metadata = {key: obj["metadata"][key] for key in ("name", "namespace", "uid")}
    return {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "metadata": metadata}
