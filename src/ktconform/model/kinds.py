"""The kinds of object that the suite knows, from `manifests/kinds.yaml`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ktconform.files import read_yaml
from ktconform.layout import MANIFESTS
from ktconform.model.controllers import CONTROLLER_TABLE


@dataclass(frozen=True)
class Kind:
    name: str
    api: str = ""
    """Its API version. A kind of a controller under test names the `controller` instead, and has the stored version."""
    controller: str = ""
    namespaced: bool = True
    role: Literal["job", "child", "fixture", ""] = ""
    """A step creates a job by its kind, and a fixture by its word. A child is made for a job."""
    words: Sequence[str] = ()
    """What steps call it: `the queue` for a fixture, and otherwise `the Pods of "train"`."""
    framework: str = ""
    """The name of its integration in Kueue's configuration."""
    held_by: Literal["suspend", "gate", "each Pod", "Pod group", "third party", ""] = ""
    """How it is kept from running until it is admitted; empty if Kueue does not manage it."""
    children: Sequence[str] = ()
    made_on_start: bool = False
    """It has no children while it is suspended."""
    replicated_jobs: str | None = None
    job_template: str | None = None
    pod_template: str | None = None
    """Where its templates are. An empty path is the object itself."""
    size: str = ""
    """The field that says how many Pods it has."""
    named_at: Sequence[str] = ()
    """The ends of the paths at which other objects name a cluster-wide one."""
    status_by: str = ""
    """The part of the cluster that restores its conditions, which makes it that part's canary."""
    status_at: str = "status.conditions"
    """What that part restores, where a job that waits has no conditions."""
    canary: Literal["workload", "label", ""] = ""
    """How Kueue's work queue for it is asked: by a wrong queue on its Workload, or by a new one on its own label."""
    canary_in: str = ""
    """The releases that answer that question, unless all do."""
    rehearsal: Literal["job", "judged", "support", "consulted", ""] = ""
    """What a rehearsal does with one: disturbs it, compares it, only creates it, or only reads it."""
    suspend_at: str = "spec.suspend"
    module: str = ""
    crd: str = ""
    """For a kind whose operator never runs: the Go module that Kueue is built against, and the CRD's file in it."""
    when_running: dict[str, Any] = field(default_factory=dict)
    """The status with which that operator would say that the job's Pods are ready."""
    blueprint: dict[str, Any] = field(default_factory=dict)

    @property
    def group(self) -> str:
        return CONTROLLER_TABLE[self.controller].group if self.controller else self.api.rpartition("/")[0]


class _Table(dict[str, Kind]):
    def __missing__(self, name: str) -> Kind:
        """An empty record, as a user's manifest may hold any kind."""
        return Kind(name)


KINDS = _Table({name: Kind(name, **each) for name, each in read_yaml(MANIFESTS / "kinds.yaml").items()})
JOB_KINDS = frozenset(kind.name for kind in KINDS.values() if kind.role in ("job", "child"))
"""Jobs and what is made for them. Every change to these is recorded."""
SUSPENDABLE = tuple(kind.name for kind in KINDS.values() if kind.held_by == "suspend")
RUNTIMES = ("ClusterTrainingRuntime", "TrainingRuntime")


def descendants(kind: str) -> set[str]:
    """The kinds that controllers make below an object of this kind."""
    return {each for child in KINDS[kind].children for each in (child, *descendants(child))}
