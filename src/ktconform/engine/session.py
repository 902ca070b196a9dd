"""What every scenario of one phase is told about its cluster."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ktconform.clusters.local.workers import Credentials
from ktconform.dialects.apis import Dialect
from ktconform.engine.policies import Policies
from ktconform.engine.restarts import Restarts, Turns
from ktconform.kube.access import Access
from ktconform.kube.api import Api, Served
from ktconform.kube.history import SharedWatches
from ktconform.observe.canaries import Canaries
from ktconform.observe.timeouts import Timeouts
from ktconform.spec.versions import Releases

SCENARIO_LABEL = "ktconform.example/scenario"
EXCLUDED_LABEL = "ktconform.example/excluded"
HOLD = "ktconform.example/hold"
"""A finalizer of the suite's own."""

WRAPPERS = "to treat Wrappers as jobs"


@dataclass(frozen=True)
class Session:
    access: Access
    run: str
    releases: Releases
    dialect: Dialect
    settings: frozenset[str]
    """What holds of Kueue's configuration."""
    timeouts: Timeouts
    canaries: Canaries | None = None
    clean_up: bool = True
    """Whether a scenario that passed removes its objects."""
    disposable: bool = False
    namespace_labels: tuple[tuple[str, str], ...] = ()
    labels: tuple[tuple[str, str], ...] = ()
    """For its namespaces and every other cluster-wide object."""
    container_image: str = ""
    container_node_labels: tuple[tuple[str, str], ...] = ()
    served: Served | None = None
    """Discovery, done once for all."""
    api: Api | None = None
    """Connections that scenarios share."""
    watches: SharedWatches | None = None
    policies: Policies = field(default_factory=Policies)
    keep: bool = False
    """Whether a scenario that did not pass leaves its objects."""
    restarts: Restarts | None = None
    turns: Turns | None = None
    """This scenario's place among those that share the restarts."""
    title: str = ""
    """Which worker it is, if the cluster is one."""
    workers: Mapping[tuple[str, str], "Worker"] = field(default_factory=dict)
    """By the id of a scenario, and the name that it gives the worker."""
    gates_on: frozenset[str] = frozenset()
    """Kueue's feature gates that are known to have been turned on."""

    def connect(self) -> Api:
        return self.api or Api(self.access, self.timeouts.request, self.served)


@dataclass(frozen=True)
class Worker:
    """A running cluster to which the manager can send jobs."""

    session: Session
    credentials: Credentials
    secrets_namespace: str
    """Where on the manager Kueue looks for kubeconfigs."""
