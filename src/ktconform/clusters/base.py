"""What a run needs from a cluster, whichever kind it is."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Self

from ktconform.dialects.kueue_config import KueueConfiguration
from ktconform.errors import Outage
from ktconform.files import read_yaml
from ktconform.kube.access import Access
from ktconform.layout import CLUSTERS
from ktconform.model.controllers import ADD_ONS
from ktconform.releases import processes
from ktconform.report.model import Component, Settings
from ktconform.spec.model import Scenario, Switch
from ktconform.spec.versions import TITLES, Releases

RUN_LABEL = "ktconform.example/run"
"""On every namespace and cluster-scoped object that a run creates, with the run's id."""


@cache
def kueue_configurations() -> list[KueueConfiguration]:
    return [KueueConfiguration(**entry) for entry in read_yaml(CLUSTERS / "kueue-configurations.yaml")]


class Cluster(ABC):
    """A cluster to test on. A run calls `prepare`, `provide`, `start`, `configure` for a later phase, and `stop`."""

    kind: str
    offers: frozenset[str]
    """Of `nodes`, `quiet nodes`, `containers`, `disturbance` and `restarts`."""
    disposable: bool
    """It is thrown away afterwards, so scenarios need not delete their namespaces."""
    is_configurable: bool = True
    """A run may restart its controllers with other feature gates."""
    releases: Releases
    """Known after `prepare`. It includes `kubernetes`."""
    expects_nodes: bool = True
    """Unset before `prepare`, it spares the local cluster KWOK, which acts only on simulated Nodes."""
    add_ons: tuple[str, ...] = ()
    """Those that take part. Known after `provide`."""
    access: Access
    """Known after `start`."""
    namespace_labels: tuple[tuple[str, str], ...] = ()
    container_image: str = ""
    """An image with a POSIX shell, where `containers` is on offer. Known after `start`."""
    container_node_labels: tuple[tuple[str, str], ...] = ()
    """What a Pod must select so that a real kubelet runs it, and no simulated one."""
    advice: str = ""
    """What the user might change if Kueue takes no notice of a Job in our namespaces."""
    gates: Mapping[str, dict[str, bool]] = MappingProxyType({})
    """By controller, the feature gates that are known to be set now. Any other is at its default, or out of sight."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @abstractmethod
    def prepare(self) -> None:
        """Checks the request and fetches what is needed. Nothing is started or created yet."""

    def add_on_obstacle(self, add_on: str) -> str:
        """Why an add-on cannot take part here; empty if it can."""
        return "" if add_on in self.releases else f"it needs {TITLES[add_on]}, which this cluster does not have"

    def provide(self, controllers: Iterable[str]) -> None:
        """Fetches the add-ons among the controllers that the scenarios need, so that they start with the rest."""
        needed = set(controllers)
        self.add_ons = tuple(name for name in ADD_ONS if name in needed)

    def configurations(self) -> list[KueueConfiguration]:
        """Those that this cluster can run. The first serves scenarios that ask for nothing."""
        return kueue_configurations()

    def obstacle(self, scenario: Scenario) -> str:
        """Why a scenario cannot run here, beyond `offers` and `configurations`; usually empty."""
        return ""

    @abstractmethod
    def start(self, run: str, configuration: KueueConfiguration) -> None:
        """Returns once the controllers' webhooks answer. `run` is the value of RUN_LABEL."""

    @abstractmethod
    def configure(self, configuration: KueueConfiguration) -> None:
        """Restarts Kueue with another configuration, and Trainer if its gates change."""

    def second(self, *, with_workers: bool = False) -> "Cluster | None":
        """Another like this one, if it is cheap to have, beside any worker clusters. Ask before `start`."""
        return None

    def switch(self, switch: Switch) -> None:
        """Stops controllers, or starts them and waits for their webhooks. Only where `restarts` is on offer."""
        raise NotImplementedError

    def settings(self) -> Settings:
        """The configuration and gates that the user gave, or that the cluster was found to have."""
        return Settings()

    @abstractmethod
    def components(self) -> list[Component]:
        """What runs, as far as it is known. It may be asked at any time, even after a failure."""

    def failure(self) -> Outage | None:
        """A part that is known to have died, if this kind of cluster can tell. Quick, and safe from any thread."""
        return None

    def logs(self) -> dict[str, Path]:
        """Files that grow with each part's log."""
        return {}

    def pids(self) -> dict[str, int]:
        """The parts that are processes on this machine."""
        return {}

    def keep(self) -> list[str]:
        """In place of `stop`: leaves the cluster and the run's objects. Says how to look at them and to remove them."""
        flags = shlex.join(["--kubeconfig", self.access.kubeconfig, "--context", self.access.context])
        told = [f"To look: kubectl {flags} -n NAMESPACE get all,workloads"]
        if not self.disposable:
            told.append(f"To remove the objects: ktconform clean --cluster existing {flags}")
        if self.is_configurable:
            pid = processes.leave_running()
            told.append(f"To end it: kill {pid}. It ends by itself after {processes.KEPT_HOURS} hours")
        return told

    @abstractmethod
    def stop(self) -> None:
        """Leaves nothing behind. Safe at any point, and twice."""
