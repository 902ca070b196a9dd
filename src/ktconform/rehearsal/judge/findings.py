"""What one run saw. A run is one cluster's life: the control, or one in which something is upgraded."""

from collections import defaultdict
from dataclasses import dataclass, field

from ktconform.errors import Outage
from ktconform.kube.objects import Obj
from ktconform.rehearsal.judge.faults import Fault
from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Disturbance, Phase, Setting
from ktconform.rehearsal.plan.configs import Setup


@dataclass
class Sighting:
    """One object after one disturbance."""

    disturbance: Disturbance
    faults: list[Fault] = field(default_factory=list)
    view: JobView | None = None
    """A job's."""
    stored: Obj | None = None
    """Any other object, as it is read back."""
    errors: list[str] = field(default_factory=list)
    lost_fields: list[str] = field(default_factory=list)
    remark: str = ""
    whereabouts: str = ""
    """The domains and nodes that its Pods run in, if Kueue placed them in a topology."""

    @property
    def is_sound(self) -> bool:
        return all(fault.minor for fault in self.faults)


@dataclass
class Findings:
    phase: Phase | None
    """None for the control."""
    copies: dict[Ref, JobView] = field(default_factory=dict)
    """Each job as it was rebuilt."""
    unbuilt: dict[Ref, str] = field(default_factory=dict)
    """Objects of which no true copy could be made, and why."""
    sightings: dict[Ref, list[Sighting]] = field(default_factory=lambda: defaultdict(list))
    settings: list[Setting] = field(default_factory=list)
    override_field: str = ""
    """What the new Trainer calls a TrainJob's overrides."""
    held_queues: list[str] = field(default_factory=list)
    complete: bool = False
    """Every disturbance was tried."""
    outage: Outage | None = None
    panics: list[str] = field(default_factory=list)
    """Those of the controllers' panics that name no job."""
    runbook_error: str = ""
    """Why the runbook stopped."""
    setups: dict[str, Setup] = field(default_factory=dict)
    """What each controller ran with at the end."""
