"""Objects of our own that wait for ever, by which a controller shows that it has caught up with its work."""

import contextlib

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from ktconform.dialects import marks
from ktconform.dialects.apis import Dialect
from ktconform.files import yaml_documents
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, uid_of
from ktconform.layout import MANIFESTS
from ktconform.rehearsal import kinds
from ktconform.scenario import canary
from ktconform.scenario.session import Echo
from ktconform.spec.versions import TITLES

_PARTS = {
    "ClusterQueue": TITLES["kueue"],
    "TrainJob": TITLES["trainer"],
    "JobSet": TITLES["jobset"],
    "Job": canary.JOB_CONTROLLER,
}


class Probes:
    def __init__(self, api: Api, seconds: float) -> None:
        self._api = api
        self._seconds = seconds
        self._manifests = {
            obj["kind"]: obj for obj in yaml_documents((MANIFESTS / "rehearsal-probes.yaml").read_bytes())
        }
        self._versions: dict[str, str] = {}
        self._queued: Obj | None = None
        self._echo_of_queued: Echo | None = None

    def create(self, dialect: Dialect) -> None:
        self.speak(dialect)
        for kind in self._manifests:
            if kind in self._versions:
                self._create(self._probe(kind))

    def speak(self, dialect: Dialect) -> None:
        self._versions = dialect.api_versions()
        self._echo_of_queued = None

    def _probe(self, kind: str, **metadata: object) -> Obj:
        manifest = self._manifests[kind]
        return {**manifest, "apiVersion": self._versions[kind], "metadata": manifest["metadata"] | metadata}

    def _create(self, obj: Obj) -> Obj:
        """A webhook's cache may not have the runtime yet."""
        retry = retry_if_exception_type(Refused)
        attempts = Retrying(retry=retry, stop=stop_after_delay(self._seconds), wait=wait_fixed(0.1), reraise=True)
        return attempts(self._api.create, obj).body

    def queue_trainjob(self, namespace: str) -> None:
        """Kueue takes TrainJobs one at a time, so its backlog there needs a probe of its own."""
        if {"TrainJob", "Workload"} <= self._versions.keys():
            name = "ktconform-queued-probe"
            self._queued = self._create(
                self._probe("TrainJob", name=name, namespace=namespace, labels={marks.QUEUE: name})
            )

    def try_writes(self) -> None:
        """An Outage if a webhook does not answer. A refusal is an answer."""
        for kind in self._manifests:
            if kind in self._versions:
                with contextlib.suppress(Refused):
                    self._api.create(self._probe(kind, name="ktconform-trial"), dry_run=True)

    def _echoes(self) -> list[Echo]:
        return [
            Echo(part, self._probe(kind), canary.CONDITIONS) for kind, part in _PARTS.items() if kind in self._versions
        ]

    def answers(self, part: str, seconds: float) -> bool:
        return all(canary.answers(self._api, echo, seconds) for echo in self._echoes() if echo.part == part)

    def drain(self, workloads: list[Obj]) -> None:
        """Returns once every controller has answered. One that does not is an Outage."""
        if self._queued and not self._echo_of_queued:
            for workload in workloads:
                if any(
                    owner["uid"] == uid_of(self._queued) for owner in workload["metadata"].get("ownerReferences", [])
                ):
                    queue = self._queued["metadata"]["labels"][kinds.QUEUE_LABEL]
                    self._echo_of_queued = Echo(TITLES["kueue"], workload, "spec.queueName", queue)
        # Kueue may have stopped minding TrainJobs, which is for the jobs' own results to show.
        if self._echo_of_queued and not canary.answers(self._api, self._echo_of_queued, self._seconds / 2):
            self._queued = self._echo_of_queued = None
        canary.prove_alive(self._api, self._echoes(), self._seconds)
