"""The comparison itself: a pure function of two reports."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ktconform.report import symptoms, words
from ktconform.report.model import Outcome, Report, ScenarioResult
from ktconform.report.verdict import RAN

Kind = Literal[
    "newly-broken",
    "no-longer-tested",
    "no-longer-applicable",
    "newly-known",
    "fixed",
    "gained",
    "newly-tested",
    "race",
    "still-broken",
    "unchanged",
]

BROKEN: frozenset[Outcome] = frozenset({"violated", "known-violation"})


@dataclass(frozen=True)
class Change:
    """One scenario in both runs. A side is None where that run does not have it."""

    kind: Kind
    old: ScenarioResult | None
    new: ScenarioResult | None

    @property
    def latest(self) -> ScenarioResult:
        result = self.new or self.old
        assert result is not None
        return result


@dataclass(frozen=True)
class Diff:
    old: Report
    new: Report
    changes: dict[Kind, list[Change]]
    """Every kind is a key."""

    @property
    def worse(self) -> list[str]:
        reasons = []
        if self.new.mismatch and not self.old.mismatch:
            reasons.append("the new releases cannot run a TrainJob together")
        if broken := self.changes["newly-broken"]:
            reasons.append(f"{words.count(len(broken), 'scenario')} newly broken")
        crashed = {crash.controller for crash in self.new.crashes} - {crash.controller for crash in self.old.crashes}
        return reasons + [f"{words.title_of(name)} crashed in the new run" for name in sorted(crashed)]

    @property
    def doubts(self) -> list[str]:
        """Why something could be worse without having been seen."""
        reasons = [f"in the new run, {problem.part}: {problem.cause}" for problem in self.new.problems]
        if lost := self.changes["no-longer-tested"]:
            reasons.append(f"{words.count(len(lost), 'scenario')} no longer tested")
        sides = {"old": self.old, "new": self.new}
        return reasons + [f"nothing ran in the {name} run" for name, side in sides.items() if not _something_ran(side)]

    @property
    def exit_code(self) -> int:
        return 1 if self.worse else 3 if self.doubts else 0


def compare(old: Report, new: Report) -> Diff:
    changes: dict[Kind, list[Change]] = defaultdict(list)
    same_programs = symptoms.ran_the_same_programs(old, new)
    for before, after in _pairs(old, new):
        kind = _kind(before, after, same_programs)
        if kind == "newly-known" and not before and after and profile_left_out(old, after):
            kind = "newly-tested"
        changes[kind].append(Change(kind, before, after))
    return Diff(old, new, changes)


def profile_left_out(report: Report, other: ScenarioResult) -> str:
    """The profile of another run's scenario, if this run had that profile and ran none of it."""
    profile = report.profile_of(other.requirement)
    return "" if any(result.profile == profile for result in report.scenarios) else profile


def _something_ran(report: Report) -> bool:
    return report.mismatch is not None or any(result.outcome in RAN for result in report.scenarios)


def _pairs(old: Report, new: Report) -> Iterator[tuple[ScenarioResult | None, ScenarioResult | None]]:
    """Matches scenarios by id, or else by alias, as either run may come from after ids were merged."""
    by_name = {name: each for each in new.scenarios for name in each.aliases} | {
        each.id: each for each in new.scenarios
    }
    paired = set()
    for before in old.scenarios:
        after = next((by_name[name] for name in (before.id, *before.aliases) if name in by_name), None)
        paired.add(after.id if after else None)
        yield before, after
    merged = {name: each for each in old.scenarios for name in each.aliases}
    yield from ((merged.get(after.id), after) for after in new.scenarios if after.id not in paired)


def _kind(old: ScenarioResult | None, new: ScenarioResult | None, same_programs: bool) -> Kind:
    ran_before = old is not None and old.outcome in RAN
    if new is None or new.outcome not in RAN:
        if not ran_before:
            return "unchanged"
        gone = new is not None and new.outcome == "not-applicable" and not new.controller_absent
        return "no-longer-applicable" if gone else "no-longer-tested"
    if new.outcome == "passed":
        return _kind_of_pass(old, new, same_programs)
    is_alike = old is not None and _broke_alike(old, new, same_programs)
    if old and old.outcome == "passed":
        return "race" if is_alike else "newly-broken"
    if new.outcome == "violated":
        return "still-broken" if is_alike else "newly-broken"
    if new.outcome == "known-violation":
        return "still-broken" if old and old.outcome in BROKEN and (is_alike or not old.findings) else "newly-known"
    if old and old.outcome in BROKEN:
        return "still-broken"
    return "unchanged" if ran_before else "newly-tested"


def _kind_of_pass(old: ScenarioResult | None, new: ScenarioResult, same_programs: bool) -> Kind:
    if old is None or old.outcome in ("skipped", "could-not-test") or old.controller_absent:
        return "newly-tested"
    if old.outcome in BROKEN:
        return "race" if _broke_alike(new, old, same_programs) else "fixed"
    return "unchanged" if old.outcome == "passed" else "gained"


def _broke_alike(old: ScenarioResult, new: ScenarioResult, same_programs: bool) -> bool:
    """The same test by which `--baseline` excuses a violation."""
    return symptoms.broke_alike(new, symptoms.entry_before(old, new, same_programs=same_programs))
