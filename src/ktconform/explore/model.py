"""`exploration.json`, the one record of an exploration."""

# ruff: noqa: RUF012 (pydantic copies defaults)

from typing import Literal

from ktconform.report.model import Component, Crash, Known, Problem, Record, Report, ScenarioResult, Settings, Usage

FILE = "exploration.json"
FORMAT = 1
FINDINGS = "findings"

CellWord = Literal["finding", "unconfirmed", "known", "could-not-test", "done", "refused", "no-target", "not-run"]
"""The gravest first."""
Comparison = Literal["regression", "fixed", "absent", "both", "unknown"]


class Seen(Record):
    """A sequence that broke an oracle."""

    title: str
    oracle: str
    """An invariant's id, a part of the epilogue, `scene` or `rests`."""
    seen: str
    kind: str
    state: str
    operations: list[str]
    settled: bool
    steps: list[str] = []


class Discovery(Seen):
    """A finding: the shortest sequence of one cause, confirmed as a feature."""

    id: str
    feature: str
    """Its file, relative to this one."""
    shown: int
    tries: int
    """Its feature broke for the same reason in `shown` of so many tries. Fewer than all is a race."""
    sightings: int
    seen_on: dict[str, list[str]]
    """By kind, the states from which a sequence showed it."""
    result: ScenarioResult
    """One of those tries."""
    same_as: str = ""
    """An earlier finding with this symptom, for which a controller logged the same error most often."""
    comparison: Comparison | None = None
    """How the releases of `against` fare: `regression` if only these newer ones show it, `fixed` if only these older
    ones do, and `absent` if neither set is the newer."""
    shown_against: int = 0


class Covered(Record):
    """A known violation that sequences ran into."""

    requirement: str
    known: Known
    sightings: int


class Cell(Record):
    kind: str
    state: str
    operation: str
    outcome: CellWord


class Exploration(Record):
    format: Literal[1]
    ktconform: str = ""
    started: str = ""
    seconds: float = 0.0
    components: list[Component] = []
    against: list[Component] = []
    settings: Settings = Settings()
    kinds: list[str] = []
    seed: int = 0
    minutes: float = 0.0
    shard: str = ""
    sequences: int = 0
    """Those of the sweep and the search that were judged."""
    trials: int = 0
    """Further runs, for shrinking and confirming."""
    untested: dict[str, int] = {}
    """How many sequences could not be judged, for each reason."""
    findings: list[Discovery] = []
    known: list[Covered] = []
    unrepeated: list[Seen] = []
    """Seen once, and never as a feature."""
    unexamined: list[Seen] = []
    """The exploration ended before these were confirmed."""
    cells: list[Cell] = []
    crashes: list[Crash] = []
    problems: list[Problem] = []
    usage: Usage | None = None
    memory: list[int] = []
    """The peak in bytes on each of the clusters that it used in turn."""
    rerun: list[str] = []
    """The arguments of `ktconform run` that choose the same releases."""
    folder: str = ""

    @property
    def exit_code(self) -> int:
        if self.findings or self.crashes:
            return 1
        is_mostly_unjudged = sum(self.untested.values()) >= self.sequences
        return 3 if self.problems or self.unexamined or is_mostly_unjudged else 0

    def as_report(self) -> Report:
        """The findings as the run of their features, from which a bug report can be drafted."""
        return Report(
            format=1,
            scenarios=[each.result for each in self.findings],
            ktconform=self.ktconform,
            cluster="local",
            components=self.components,
            settings=self.settings,
            rerun=[*self.rerun, "--features", f"{self.folder}/{FINDINGS}"],
            folder=self.folder,
        )
