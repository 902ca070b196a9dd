"""Runs, arranged by their pair of releases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from ktconform.errors import BadInput
from ktconform.report import defects, profiles, words
from ktconform.report.digest import Digest
from ktconform.report.model import Known, Outcome, Report, Selection
from ktconform.report.verdict import RAN
from ktconform.spec.model import Spec
from ktconform.spec.versions import Version

Standing = Literal["conforms", "works", "partial", "separate", "fails", "mismatched", "inconclusive"]

STANDINGS: dict[Standing, tuple[str, str, str]] = {
    "conforms": ("good", "✅", "the profiles that ran pass, and no scenario broke"),
    "works": ("good", "✅", "the profiles that ran pass, and only known violations broke"),
    "partial": ("warn", "🟡", "no new violation was seen, but scenarios were skipped or not selected"),
    "separate": ("neutral", "➖", "no new violation was seen, but this Kueue does not queue TrainJobs"),  # noqa: RUF001
    "fails": ("bad", "❌", "a rule broke in a way that is not recorded, or a controller crashed"),
    "mismatched": ("bad", "⛔", "the two were seen not to run a TrainJob together"),
    "inconclusive": ("doubt", "⚠️", "the environment failed, or nothing ran"),
}
"""The tone, mark and meaning of each."""

NOT_RUN = "not run"
_AXES = ("kueue", "trainer")


@dataclass(frozen=True)
class Run:
    path: Path
    kueue: str
    trainer: str
    digest: Digest
    standing: Standing

    @property
    def pair(self) -> str:
        return f"{heading('kueue', self.kueue)}, {heading('trainer', self.trainer)}"

    @property
    def figures(self) -> str:
        """Counts that fit a cell. What a mismatched pair fails to do is not worth counting."""
        counts = self.digest.verdict.counts
        untold = ("not-applicable", "not-implemented")
        shown: dict[Outcome, int] = {each: counts[each] for each in counts if each not in untold}
        return "" if self.standing == "mismatched" or not shown else words.tally(shown)

    @property
    def profiles(self) -> str:
        return profiles.in_brief(self.digest.standings)

    @property
    def circumstances(self) -> list[str]:
        """All that sets it apart from another run of its pair."""
        report = self.digest.report
        return [
            *(words.release(each) for each in report.components if each.name not in _AXES),
            *(words.release(each) for each in report.components if each.name in _AXES and words.observed_instead(each)),
            *([f"{report.cluster} cluster"] if report.cluster else []),
            *([f"only {words.some(report.selection.only, 5)}"] if report.selection.only else []),
            *([f"profiles {', '.join(report.selection.profiles)}"] if report.selection.profiles else []),
        ]


@dataclass(frozen=True)
class Table:
    runs: list[Run]
    """By Kueue, then by Trainer, oldest first."""

    @cached_property
    def kueues(self) -> list[str]:
        return sorted({run.kueue for run in self.runs}, key=_age)

    @cached_property
    def trainers(self) -> list[str]:
        return sorted({run.trainer for run in self.runs}, key=_age)

    def cell(self, kueue: str, trainer: str) -> list[Run]:
        return [run for run in self.runs if (run.kueue, run.trainer) == (kueue, trainer)]

    def distinction(self, run: Run) -> str:
        """What sets it apart; empty unless its cell has other runs."""
        others = [other for other in self.cell(run.kueue, run.trainer) if other is not run]
        own = [each for each in run.circumstances if any(each not in other.circumstances for other in others)]
        return ", ".join(own) or (str(run.path) if others else "")

    @property
    def legend(self) -> list[Standing]:
        return [standing for standing in STANDINGS if any(run.standing == standing for run in self.runs)]

    @cached_property
    def comparable(self) -> list[Run]:
        return [run for run in self.runs if run.standing != "mismatched"]

    @cached_property
    def defects(self) -> list[tuple[Known, list[str], list[str]]]:
        """Each known violation that showed, with its scenarios, and how it stands in each of the `comparable` runs."""
        known: dict[str, Known] = {}
        scenarios = defaultdict(set)
        for defect in (defect for run in self.comparable for defect in run.digest.defects):
            known.setdefault(words.defect(defect.known), defect.known)
            scenarios[words.defect(defect.known)].update(defect.ids)
        return [
            (each, sorted(scenarios[name]), [_seen(run, each, scenarios[name]) for run in self.comparable])
            for name, each in sorted(known.items(), key=lambda item: defects.gravity(item[1]))
        ]


def arrange(reports: Iterable[tuple[Path, Report]], spec: Spec) -> Table:
    joint = {each.id for each in spec.each_scenario() if each.controllers >= set(_AXES)}
    runs = [_run(path, report, joint) for path, report in reports]
    return Table(sorted(runs, key=lambda run: (_age(run.kueue), _age(run.trainer))))


def heading(axis: str, release: str) -> str:
    return f"no {words.title_of(axis)}" if release == "none" else f"{words.title_of(axis)} {release}"


def gravest(exit_codes: Sequence[int]) -> int:
    return 1 if 1 in exit_codes else max(exit_codes)


def _run(path: Path, report: Report, joint: set[str]) -> Run:
    claimed = {component.name: component.claimed for component in report.components}
    for axis in _AXES:
        if axis not in claimed:
            raise BadInput(f"{path}: it does not record its {words.title_of(axis)} release, so it has no cell")
    # A cell is about the releases, and not about what one pipeline chose to excuse or to forbid.
    selection = Selection(only=report.selection.only, profiles=report.selection.profiles)
    digest = Digest(report.model_copy(update={"baseline": None, "selection": selection}))
    both = all(claimed[axis] != "none" for axis in _AXES)
    return Run(path, claimed["kueue"], claimed["trainer"], digest, _standing(digest, joint if both else set()))


def _standing(digest: Digest, joint: set[str]) -> Standing:
    report, verdict = digest.report, digest.verdict
    if report.mismatch:
        return "mismatched"
    if verdict.exit_code:
        return "fails" if verdict.word == "fail" else "inconclusive"
    lacking = (
        each.word == "partial" or (each.word == "not-run" and not each.profile.needs) for each in digest.standings
    )
    if verdict.word == "partial" or report.selection.only or any(lacking):
        return "partial"
    if {result.outcome for result in report.scenarios if result.id in joint} == {"not-applicable"}:
        return "separate"
    return "works" if verdict.counts["known-violation"] else "conforms"


def _seen(run: Run, known: Known, scenarios: set[str]) -> str:
    if any(words.defect(defect.known) == words.defect(known) for defect in run.digest.defects):
        return "shows"
    outcomes = {result.outcome for result in run.digest.report.scenarios if result.id in scenarios}
    if outcomes & RAN:
        return "not seen"
    return "not applicable" if outcomes == {"not-applicable"} else "not tested"


def _age(release: str) -> tuple[tuple[int, ...], bool, list[int], str]:
    """A key that sorts releases: a pre-release before its release, and `none` before all."""
    try:
        version = Version.parse(release)
    except ValueError:
        return (), False, [], release
    return (*version.line, version.patch), not version.pre, list(map(int, re.findall(r"\d+", version.pre))), release
