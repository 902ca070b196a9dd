"""`rehearsal.json`, the one record of a rehearsal."""

# ruff: noqa: RUF012 (pydantic copies defaults)

from typing import Any, Literal

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from ktconform.report.model import Record

FORMAT = 1
FILE = "rehearsal.json"

Outcome = Literal["unaffected", "changed", "broken", "already-broken", "not-rehearsed"]
Phase = Literal["upgrade", "interval", "rollback", "remedy"]
Disturbance = Literal[
    "left-alone",
    "replace-pod",
    "free-quota",
    "resume",
    "evict",
    "re-admit",
    "finish",
    "resubmit",
    "next-step",
    "in-turn",
    "contention",
]
Status = Literal["gap", "exercised", "irrelevant"]

WORST_FIRST: tuple[Outcome, ...] = ("broken", "not-rehearsed", "already-broken", "changed", "unaffected")
_LATER_FIELDS = ("gaps", "account", "phase", "corrected", "runbook", "corrections")


class _Extended(Record):
    """Leaves out the later fields when they are empty, so that a record without them is written as it was read."""

    @model_serializer(mode="wrap")
    def _without_empty(self, serialize: SerializerFunctionWrapHandler) -> Any:
        return {key: value for key, value in serialize(self).items() if value or key not in _LATER_FIELDS}


class Check(Record):
    """One disturbance of one object."""

    phase: Phase = "upgrade"
    disturbance: Disturbance
    outcome: Outcome
    seen: str
    control: str = ""
    """What the run with no upgrade showed, where that differs."""


class Remedy(Record):
    text: str
    rehearsed: bool = False
    """The object was sound after the steps of this rehearsal, which include this."""


class Verdict(_Extended):
    """What the upgrade does to one object."""

    kind: str
    namespace: str = ""
    name: str
    outcome: Outcome
    """The worst of its checks."""
    is_job: bool = True
    state: str = ""
    """A job's state before the upgrade: running, queued, paused, finished, failed or idle."""
    source: str = ""
    """The file that it came from."""
    summary: str = ""
    checks: list[Check] = []
    errors: list[str] = []
    """The controllers' own words."""
    lost_fields: list[str] = []
    explanations: list[str] = []
    """Known cases that fit what was seen. They never decide an outcome."""
    reports: list[str] = []
    """Upstream references, such as `kueue#11931`."""
    remedies: list[Remedy] = []
    represented_by: str = ""
    """The name of the job, of the same kind and namespace, that was rehearsed in its place and has the details."""
    stands_for: int = 0
    """For how many other jobs it was rehearsed."""
    gaps: list[str] = []
    """The names of the gaps that it is a subject of. Its outcome says nothing of what they leave untried."""


class Setting(_Extended):
    """Something that the upgrade does to a controller's configuration or installation."""

    controller: str
    effect: Literal["refused", "refused-before", "changed", "ignored", "left-behind"]
    """`refused` is by the new release and `refused-before` by the old. `left-behind` breaks a rollback."""
    field: str = ""
    summary: str
    error: str = ""
    source: str = ""
    remedy: str = ""
    phase: Literal["rollback"] | None = None
    """Set if only going back brings it about."""
    corrected: bool = False
    """It was refused, and the rehearsal went on with its remedy applied."""

    @property
    def stops_the_upgrade(self) -> bool:
        return self.effect == "refused" and not self.corrected


class Step(Record):
    text: str
    objects: list[str] = []
    command: str = ""


class Path(Record):
    """Steps around the upgrade, which were rehearsed on a fresh copy."""

    steps: list[Step]
    works: bool
    """Nothing was broken, or left untried, after them."""
    remaining: list[str] = []
    """What was still wrong."""


class Note(Record):
    action: Literal["removed", "substituted", "skipped"]
    what: str
    objects: list[str] = []


class Item(Record):
    """Files, objects or settings of the input that were all treated alike."""

    status: Status
    """A `gap` was not tried and could hide harm. What is `irrelevant` cannot change what the upgrade does."""
    what: str
    subjects: list[str] = []
    gap: str = ""
    """The gap's name, as `--accept` takes it."""
    accepted: bool = False


class Problem(Record):
    """A failure of the environment, for which the upgrade is not blamed."""

    part: str
    cause: str
    log: str = ""


class Answer(Record):
    word: Literal["safe", "safe-after-steps", "not-safe", "inconclusive"]
    summary: str
    exit_code: int


class Rehearsal(_Extended):
    format: int = FORMAT
    answer: Answer | None = None
    ktconform: str = ""
    started: str = ""
    seconds: float = 0.0
    old: dict[str, str] = Field({}, alias="from")
    """The release of each controller before the upgrade, or `none`."""
    new: dict[str, str] = Field({}, alias="to")
    kubernetes: str = ""
    order: list[str] = []
    """The controllers that were upgraded, first to last."""
    phases: list[Phase] = []
    sources: list[str] = []
    objects: list[Verdict]
    configuration: list[Setting] = []
    account: list[Item] = []
    """What became of everything in the input."""
    path: Path | None = None
    notes: list[Note] = []
    limits: list[str] = []
    """What a rehearsal cannot cover."""
    problems: list[Problem] = []
    runbook: str = ""
    """The text of `runbook.sh`, below its heading."""
    corrections: str = ""
    """The text of `corrections.yaml`."""
