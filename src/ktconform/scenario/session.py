"""What every scenario of one phase is told about its cluster."""

from dataclasses import dataclass
from typing import NamedTuple

from ktconform.dialects.apis import Dialect
from ktconform.kube.access import Access
from ktconform.kube.api import Served
from ktconform.kube.objects import Obj
from ktconform.spec.versions import Releases

SCENARIO_LABEL = "ktconform.example/scenario"
EXCLUDED_LABEL = "ktconform.example/excluded"
HOLD = "ktconform.example/hold"
"""A finalizer of the suite's own."""
NOBODYS_SCHEDULER = "ktconform-none"

MANAGE_ALL = "to manage jobs that name no queue"
WITHOUT_JOBS = "without its Job integration"
WITHOUT_JOBSETS = "without its JobSet integration"
WRAPPERS = "to treat Wrappers as jobs"


@dataclass(frozen=True)
class Timeouts:
    """Every wait of a scenario, in seconds."""

    scale: float = 1.0

    @property
    def request(self) -> float:
        return 30 * self.scale

    @property
    def patience(self) -> float:
        """An expectation is given up only after this long with no change to the scenario's objects..."""
        return 15 * self.scale

    @property
    def limit(self) -> float:
        """...or this long in all, for objects that never come to rest."""
        return 60 * self.scale

    @property
    def quiet(self) -> float:
        """Rest that must follow the controllers' answers. Kueue and the Job controller batch events for 1 s."""
        return 1.5 * self.scale

    @property
    def echo(self) -> float:
        """For a controller to show that it is alive."""
        return 30 * self.scale


class Echo(NamedTuple):
    """A change to a canary object that one controller is sure to undo."""

    part: str
    target: Obj
    path: str
    """`status.conditions`, which is cleared, or a field of the spec, which is given a wrong value."""
    value: str = ""


@dataclass(frozen=True)
class Session:
    access: Access
    run: str
    releases: Releases
    dialect: Dialect
    settings: frozenset[str]
    """What holds of Kueue's configuration."""
    timeouts: Timeouts
    echoes: tuple[Echo, ...] = ()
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
