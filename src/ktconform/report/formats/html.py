"""The run as one HTML file."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import quote

from ktconform.report import account, defects, pages, timeline, words
from ktconform.report.defects import Defect
from ktconform.report.digest import MISMATCH, Digest
from ktconform.report.escape import plain
from ktconform.report.model import Known, Outcome, Report, ScenarioResult

_OPENED = 10
_RULES_IN_BANNER = 8


@dataclass(frozen=True)
class Group:
    title: str
    results: list[ScenarioResult]
    known: Known | None = None
    defect: Defect | None = None


@dataclass(frozen=True)
class Section:
    outcome: Outcome
    title: str
    meaning: str
    groups: list[Group]


def render(report: Report) -> str:
    digest = Digest(report)
    sections = _sections(digest)
    in_order = [result for section in sections for group in section.groups for result in group.results]
    return pages.render(
        "report.html",
        assets=["report.css", "report.js"],
        report=report,
        digest=digest,
        sections=sections,
        shares=_shares(digest),
        opened={result.id for result in digest.violations[:_OPENED]},
        anchors={result.requirement: result.id for result in reversed(in_order)},
        mismatch_title=words.sentence(MISMATCH),
        rules_in_banner=_RULES_IN_BANNER,
        account=account,
        defects=defects,
        labels=_labels,
        draw=timeline.draw,
        relative_link=_relative_link,
    )


def _sections(digest: Digest) -> list[Section]:
    def tolerated(outcome: Outcome) -> list[ScenarioResult]:
        return [result for result in digest.having(outcome) if not digest.has_regressed(result)]

    def standing(result: ScenarioResult) -> str:
        if digest.has_regressed(result):
            return "These passed in the baseline"
        return "Excused, as the baseline has them too" if digest.is_excused(result) else ""

    def section(outcome: Outcome, title: str, groups: list[Group]) -> Section:
        return Section(outcome, title, words.MEANINGS[outcome], groups)

    excused = [result for result in digest.having("violated") if digest.is_excused(result)]
    return [
        section("violated", "Violations", _grouped(digest.violations + excused, standing)),
        section("known-violation", "Known violations", _by_defect(digest.defects, tolerated("known-violation"))),
        section("could-not-test", "Could not test", _grouped(digest.having("could-not-test"), digest.reason)),
        section("skipped", "Skipped", _grouped(digest.having("skipped"), digest.reason)),
        section("not-implemented", "Not implemented", _grouped(tolerated("not-implemented"), _feature)),
        section("not-applicable", "Not applicable", _grouped(digest.having("not-applicable"), digest.reason)),
        section("passed", "Passed", _grouped(digest.having("passed"), _feature)),
    ]


def _feature(result: ScenarioResult) -> str:
    return result.feature


def _grouped(results: Iterable[ScenarioResult], title: Callable[[ScenarioResult], str]) -> list[Group]:
    groups = defaultdict(list)
    for result in results:
        groups[title(result)].append(result)
    return [Group(*group) for group in groups.items()]


def _by_defect(found: list[Defect], results: list[ScenarioResult]) -> list[Group]:
    """A group for each defect. A scenario that shows several is listed under the gravest."""
    left = {result.id: result for result in results}
    return [Group("", [left.pop(name) for name in each.ids if name in left], each.known, each) for each in found]


def _labels(result: ScenarioResult) -> str:
    """Catalogue labels, which are not shown and which a search still finds."""
    return " ".join(finding.known.label for finding in result.findings if finding.known and finding.known.label)


def _shares(digest: Digest) -> list[tuple[Outcome, float, float]]:
    """Each outcome's start and width in the bar, as percentages. One violation in thousands still shows."""
    counts = digest.verdict.counts
    weights = {each: max(counts[each], counts.total() / 100) for each in words.OUTCOMES if counts[each]}
    shares, start = [], 0.0
    for outcome, weight in weights.items():
        width = 100 * weight / sum(weights.values())
        shares.append((outcome, round(start, 2), round(width, 2)))
        start += width
    return shares


def _relative_link(folder: str) -> str:
    """A link to a path; empty for one that leaves the report's own folder."""
    path = PurePosixPath(plain(folder))
    return "" if path.is_absolute() or ".." in path.parts else f"./{quote(str(path))}/"
