"""`report.json`, the one record of a run."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from ktconform.spec.model import KnownViolation

FORMAT = 1

Outcome = Literal[
    "passed", "violated", "known-violation", "not-implemented", "not-applicable", "skipped", "could-not-test"
]
ProfileWord = Literal["pass", "partial", "fail", "inconclusive", "skipped", "not-applicable", "not-run"]


class Record(BaseModel):
    """Fields that a later release adds within a format are kept."""

    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True)


class Component(Record):
    """A controller, or Kubernetes itself."""

    name: str
    """`kueue`, `trainer`, `jobset` or `kubernetes`."""
    claimed: str
    """The release whose rules apply, or `none`."""
    observed: str | None = None
    """The release that the program or the cluster itself gives, if any."""
    origin: str = ""
    """What really ran: a Go module, a binary or an image."""
    digest: str | None = None
    newer_than_known: bool = False
    """It is newer than any release that the suite knows, and is held to the newest rules."""


class StepRecord(Record):
    keyword: str
    text: str
    line: int = 0
    table: list[list[str]] = []
    doc_string: str | None = None
    status: Literal["passed", "failed", "not-run"] = "not-run"


class Known(Record):
    """A recorded violation."""

    label: str = ""
    summary: str
    releases: str = ""
    fixed_in: str = ""
    reports: list[str] = []
    """References such as `kueue#15161`; empty if no upstream report is known."""
    racy: bool = False
    harm: str = ""
    """What it does to a user, such as `job stuck`; empty if that is not recorded."""

    @classmethod
    def of(cls, known: KnownViolation) -> Self:
        return cls(
            label=known.label,
            summary=known.summary,
            releases=str(known.releases),
            fixed_in=known.releases.ends,
            reports=list(known.reports),
            racy=known.racy,
            harm=known.harm,
        )


class Finding(Record):
    """A step or an invariant that did not hold."""

    step: str = ""
    line: int = 0
    invariant: str = ""
    object: str = ""
    expected: str
    seen: str
    at: float = 0.0
    """Seconds since the scenario began."""
    waited: float = 0.0
    known: Known | None = None

    @property
    def place(self) -> str:
        return self.invariant or self.step


class Moment(Record):
    """A change to one of a scenario's objects."""

    at: float
    kind: str
    name: str
    state: str
    """From then on: `pending`, `reserved`, `admitted`, `evicted`, `inactive`, `suspended`, `gated`, `active`,
    `finished`, `failed` or `deleted`."""
    note: str = ""


class Generated(Record):
    """A name or a uid that a cluster made up, and how to find its like on another."""

    value: str
    field: str
    """`name` or `uid`."""
    resource: str
    namespace: str = ""
    pattern: str
    """A regular expression for the object's name."""
    index: int = 0
    """Among the objects with such a name, oldest first."""


class Request(Record):
    """A write that a step made."""

    step: int
    """From 1."""
    method: str
    resource: str
    """As kubectl takes it."""
    namespace: str = ""
    name: str = ""
    subresource: str = ""
    options: dict[str, str] = {}
    """Its query, its content type, and the user whom it impersonates."""
    body: Any = None
    generated: list[Generated] = []
    refusal: str = ""


class Look(Record):
    """The fields on which a check depends, and what kubectl would have printed for them."""

    step: int
    resource: str
    namespace: str = ""
    pattern: str
    fields: str
    """A JSONPath template, for each object whose name matches `pattern`."""
    lines: list[str] = []
    """Sorted."""
    changed: bool | None = None
    """In place of `lines`: whether they differed from those before the latest When step."""
    is_answer: bool = False
    """It is of the answer to a dry run, and `pattern` is the very name."""


class Setup(Record):
    """What a scenario needs beyond the controllers as they ship."""

    settings: list[str] = []
    kueue_config: dict[str, Any] = {}
    frameworks_on: list[str] = []
    frameworks_off: list[str] = []
    gates: dict[str, dict[str, bool]] = {}
    nodes: bool = False


class Transcript(Record):
    """What it takes to go through a scenario by hand."""

    requests: list[Request] = []
    looks: list[Look] = []
    by_hand: list[int] = []
    """The steps that act by other means than a request, such as stopping a controller."""
    setup: Setup = Setup()


class ScenarioResult(Record):
    id: str
    requirement: str
    title: str
    outcome: Outcome
    seconds: float = 0.0
    aliases: list[str] = []
    rule: str = ""
    """The requirement's title."""
    feature: str = ""
    profile: str = ""
    """Empty in a user's feature."""
    file: str = ""
    line: int = 0
    sources: list[str] = []
    ours: bool = False
    """Upstream has promised nothing; the expectation is this suite's."""
    reason: str = ""
    """Why it is not applicable, was skipped or could not be tested."""
    controller_absent: bool = False
    """It is not applicable because a controller was declared `none`."""
    needs_containers: bool = False
    """It was skipped because the local cluster never runs containers. That alone makes no verdict partial."""
    steps: list[StepRecord] = []
    findings: list[Finding] = []
    known_not_seen: list[Known] = []
    """Violations that are recorded for these releases, and did not show."""
    health: str = ""
    """How the cluster was shown to be healthy when the scenario broke."""
    timeline: list[Moment] = []
    manifests: list[dict[str, Any]] = []
    """What a scenario that broke had created, in order."""
    transcript: Transcript | None = None
    """Of a scenario that broke on one cluster."""
    logged: list[str] = []
    """The errors that the controllers logged most often about its objects."""
    evidence: str = ""
    """A folder, relative to the report."""


class Problem(Record):
    """A failure of the environment."""

    part: str
    cause: str
    log: str = ""


class Crash(Record):
    """A controller that panicked."""

    controller: str
    trace: str
    scenario: str = ""
    """The scenario on whose objects it did; empty if that is not known."""


class Mismatch(Record):
    """The releases were seen not to run a TrainJob together."""

    summary: str
    working_pairs: list[str] = []


class Settings(Record):
    """What the controllers were set to by the user, or on an existing cluster. Empty is what the releases ship."""

    gates: dict[str, dict[str, bool]] = {}
    """Feature gates, by controller."""
    kueue_config: dict[str, Any] | None = None
    """Without the settings of credential plugins."""
    kueue_config_source: str = ""
    kueue_config_digest: str = ""
    """Of the content, whatever its layout."""


class Shard(Record):
    """One part of a run that is split with `--shard`."""

    index: int
    """From 1."""
    count: int
    whole: list[str]
    """The scenarios of all shards together, in order."""
    own: list[str]


class Profile(Record):
    """A group of rules with a verdict of its own."""

    name: str
    title: str = ""
    covers: str = ""
    needs: str = ""
    """What keeps it out of the default run; empty if it is in it."""
    verdict: ProfileWord = "not-run"
    """`partial` if some of its scenarios were skipped or not selected, and none of the rest failed."""
    counts: dict[Outcome, int] = {}
    size: int = 0
    """How many scenarios it has, selected or not."""
    requirements: list[str] = []


class Selection(Record):
    only: list[str] = []
    named: list[str] = []
    """The scenarios that `only` names by id, rather than by prefix."""
    profiles: list[str] = []
    """Those that `--profile` names; empty without that flag."""
    strict: bool = False
    shard: Shard | None = None


class BaselineEntry(Record):
    outcome: Outcome
    places: list[str] = []
    """The steps and invariants that did not hold."""
    races: list[str] = []
    """The summaries of racy known violations that happened not to show."""
    symptoms: dict[str, list[str]] = {}
    """What was seen at each place, without what differs from run to run."""
    defects: list[str] = []
    """The summaries of the known violations that showed."""


class Baseline(Record):
    """The part of an earlier report that this run was judged against."""

    path: str
    scenarios: dict[str, BaselineEntry]
    elsewhere: dict[str, BaselineEntry] = {}
    """In a shard, the entries that are left to the other shards."""


class Usage(Record):
    ready_seconds: float = 0.0
    suite_cpu_seconds: float = 0.0
    cluster_cpu_seconds: float | None = None
    peak_memory_bytes: int | None = None
    cores: int = 0
    workers: int = 0


class Report(Record):
    format: Literal[1]
    scenarios: list[ScenarioResult]
    ktconform: str = ""
    started: str = ""
    seconds: float = 0.0
    cluster: str = ""
    """`local`, `kind` or `existing`."""
    components: list[Component] = []
    dialect: str = ""
    settings: Settings = Settings()
    selection: Selection = Selection()
    profiles: list[Profile] = []
    """All that the suite has, whether they ran or not."""
    baseline: Baseline | None = None
    mismatch: Mismatch | None = None
    problems: list[Problem] = []
    crashes: list[Crash] = []
    usage: Usage | None = None
    rerun: list[str] = []
    """The arguments of `ktconform run` that choose the same cluster and releases."""
    folder: str = ""
    """The `--out` to which it was written."""
    rerun_out: str = "kt-rerun"
    """The `--out` of a rerun, which is never this run's own."""

    def profile_of(self, requirement: str) -> str:
        """The profile in which this run's suite has a requirement; empty if it has it in none."""
        return next((each.name for each in self.profiles if requirement in each.requirements), "")
