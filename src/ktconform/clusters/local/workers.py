"""The further local clusters to which a MultiKueue manager sends its jobs."""

import base64
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from ktconform.clusters import shipped
from ktconform.dialects.launch import LOOPBACK, check_local
from ktconform.errors import BadInput, Outage
from ktconform.files import yaml_documents
from ktconform.layout import MANIFESTS
from ktconform.releases import catalogue
from ktconform.releases.installs import Source
from ktconform.report.model import Component
from ktconform.spec.versions import CONTROLLERS, TITLES, Version

if TYPE_CHECKING:
    from ktconform.clusters.local.cluster import LocalCluster

T = TypeVar("T")
Sources = tuple[Source, ...]

MANAGER = "system:serviceaccount:kube-system:multikueue"
"""The user as whom a manager speaks on a worker."""
MEMORY_LIMIT = "600MiB"
_TOKEN_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Credentials:
    """What lets a manager into one worker."""

    port: int
    authority: Path
    token: str = field(repr=False)

    @classmethod
    def granted_by(cls, worker: "LocalCluster") -> "Credentials":
        """Gives the manager an account on a worker that has started."""
        account, *_ = objects = yaml_documents((MANIFESTS / "multikueue-worker.yaml").read_bytes())
        shipped.install(worker.api, objects)
        request = {"spec": {"expirationSeconds": _TOKEN_SECONDS}}
        token = worker.api.request("POST", worker.api.path_of(account, "token"), request).body["status"]["token"]
        return cls(urlsplit(worker.api.server).port or 0, worker.host.folder / "ca.crt", token)

    def kubeconfig(self, port: int, *, self_contained: bool = True) -> str:
        """One that reaches the worker by way of `port`. Unless self-contained, it names the authority's file."""
        inline = {"certificate-authority-data": base64.b64encode(self.authority.read_bytes()).decode()}
        trust = inline if self_contained else {"certificate-authority": str(self.authority)}
        return json.dumps(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": "worker",
                "contexts": [{"name": "worker", "context": {"cluster": "worker", "user": "manager"}}],
                "users": [{"name": "manager", "user": {"token": self.token}}],
                "clusters": [{"name": "worker", "cluster": {"server": f"https://{LOOPBACK}:{port}", **trust}}],
            }
        )


class Workers:
    """The workers of one local cluster, which answers for their processes as for its own."""

    def __init__(self, sources: Sequence[Source], build: Callable[[Sources], "LocalCluster"]) -> None:
        """`sources` are the manager's, and `build` makes a cluster like it with other ones."""
        self.managers: Sources = tuple(each for each in sources if each.name in CONTROLLERS)
        self.release: Callable[[str, Version], Source] = Source
        """Says where a release comes from."""
        self.running: dict[str, LocalCluster] = {}
        """By a title such as `worker 1`."""
        self._usual = self.managers
        self._build = build
        self._count = 0
        self._old_logs: dict[str, Path] = {}

    def choose(self, kueue: str | None, trainer: str | None) -> None:
        """Has the workers for which a scenario names no releases run these, in place of the manager's."""
        if catalogue.NONE in (kueue, trainer):
            raise BadInput("--worker-kueue and --worker-trainer each need a release: a worker runs both")
        self._usual = self.sources(kueue, trainer)
        for each in self._usual:
            check_local(each.name, each.version)

    def sources(self, kueue: str | None, trainer: str | None) -> Sources:
        """What a worker runs: these releases, and the usual one of any that is not given. JobSet follows Trainer."""
        versions = catalogue.choose(kueue or None, trainer or None, None)
        given = {"kueue": kueue, "trainer": trainer, "jobset": trainer}
        kept = {each.name: each for each in self._usual if not given[each.name]}
        new = {name: self.release(name, version) for name, version in versions.items() if version and given[name]}
        return tuple((kept | new)[name] for name in versions if name in kept | new)

    def components(self) -> list[Component]:
        """The releases that were chosen for the workers, where they are not the manager's."""
        others = (each for each in self._usual if each not in self.managers)
        return [Component(name=f"workers' {TITLES[each.name]}", claimed=str(each.version)) for each in others]

    def add(self, sources: Sources, *, with_nodes: bool) -> str:
        """Fetches what one more worker needs, and gives its title. It is not started."""
        worker = self._build(sources)
        worker.offers = frozenset({"nodes"} if with_nodes else ())
        worker.expects_nodes = with_nodes
        worker.prepare()
        self._count += 1
        self.running[title := f"worker {self._count}"] = worker
        return title

    def remove(self, title: str, folder: Path) -> None:
        """Stops a worker, whose logs move to that folder."""
        worker = self.running.pop(title)
        for part, log in worker.logs().items():
            self._old_logs[f"{part} on {title}"] = log.rename(folder / f"{title.replace(' ', '-')}-{log.name}")
        worker.stop()

    def failure(self) -> Outage | None:
        for title, worker in list(self.running.items()):
            if outage := worker.failure():
                return Outage(f"{outage.part} on {title}", outage.cause, outage.log)
        return None

    def logs(self) -> dict[str, Path]:
        return self._old_logs | dict(self._of_each(lambda worker: worker.logs()))

    def pids(self) -> dict[str, int]:
        return dict(self._of_each(lambda worker: worker.pids()))

    def _of_each(self, ask: Callable[["LocalCluster"], Mapping[str, T]]) -> Iterator[tuple[str, T]]:
        for title, worker in list(self.running.items()):
            yield from ((f"{part} on {title}", value) for part, value in ask(worker).items())

    def stop(self) -> None:
        while self.running:
            self.running.popitem()[1].stop()
