"""The account of one scenario that broke: what was promised, what was seen, and what to do next."""

from collections.abc import Iterator
from pathlib import Path

from ktconform.report import words
from ktconform.report.escape import one_line
from ktconform.report.model import BaselineEntry, Finding, Report, ScenarioResult
from ktconform.spec import links

Row = tuple[str, str]

_FINDINGS = 3
_MOMENTS = 6
_LONGEST = 600


def findings_of(result: ScenarioResult) -> list[Finding]:
    """Those that nothing excuses come first."""
    return sorted(result.findings, key=lambda finding: finding.known is not None)


def headline(result: ScenarioResult) -> str:
    """One line on why the scenario did not pass."""
    for finding in findings_of(result):
        return one_line(f"expected {finding.expected}; saw {finding.seen}", _LONGEST)
    return one_line(result.reason or words.OUTCOMES[result.outcome], _LONGEST)


def line_of(result: ScenarioResult) -> int:
    """The line of the failing step, or else of the scenario."""
    return next((finding.line for finding in findings_of(result) if finding.line), result.line)


def step_of(result: ScenarioResult, finding: Finding) -> str:
    """The failing step, with its keyword."""
    written = (step for step in result.steps if step.text == finding.step and finding.line in (0, step.line))
    return next((f"{step.keyword} {step.text}" for step in written), finding.step)


def rows(report: Report, result: ScenarioResult, out: Path | None = None) -> list[Row]:
    """Labelled lines, few enough for one screen."""
    findings = findings_of(result)
    found: list[Row] = [("rule", result.rule if result.rule != result.title else "")]
    for finding in findings[:_FINDINGS]:
        found += _finding_rows(result, finding)
    before = report.baseline.scenarios.get(result.id) if report.baseline else None
    found += [
        ("also", words.some([finding.place for finding in findings[_FINDINGS:]], _FINDINGS)),
        ("reason", result.reason),
        ("baseline", _before(before, findings) if before else ""),
        ("written", f"{result.file}:{line_of(result)}" if result.file else ""),
        ("history", _history(result)),
        *(("logged", line) for line in result.logged[:1]),
        ("cluster", result.health),
        *(("source", links.url(source) or source) for source in result.sources[:2]),
        ("source", words.OURS if result.ours else ""),
        ("evidence", str(out / result.evidence) if out and result.evidence else result.evidence),
    ]
    shortened = [(label, one_line(text, _LONGEST)) for label, text in found if text]
    return [*shortened, ("rerun", words.rerun(report, result.id))]


def text(report: Report, result: ScenarioResult) -> str:
    return "\n".join(f"{label:<10} {value}" for label, value in rows(report, result))


def _finding_rows(result: ScenarioResult, finding: Finding) -> Iterator[Row]:
    yield ("invariant", finding.invariant) if finding.invariant else ("step", step_of(result, finding))
    yield "object", finding.object
    yield "expected", finding.expected
    waited = f", after waiting {words.seconds(finding.waited)}" if finding.waited else ""
    yield "last seen" if waited else "seen", one_line(finding.seen, _LONGEST - len(waited)) + waited
    if known := finding.known:
        yield "known", "; ".join([words.defect(known), *known.reports, *words.standing(known)])


def _before(entry: BaselineEntry, findings: list[Finding]) -> str:
    """The baseline's outcome, with what it saw where this run broke."""
    seen = [each for finding in findings for each in entry.symptoms.get(finding.place, [])]
    return words.OUTCOMES[entry.outcome] + (f", having seen {seen[0]}" if seen else "")


def _history(result: ScenarioResult) -> str:
    """The last changes before it broke."""
    broke = next((finding.at for finding in findings_of(result) if finding.at), float("inf"))
    before = [moment for moment in result.timeline if moment.at <= broke]
    told = [
        f"+{moment.at:.1f}s {moment.kind} {moment.state}" + (f" ({one_line(moment.note, 50)})" if moment.note else "")
        for moment in before[-_MOMENTS:]
    ]
    earlier = len(before) - len(told)
    return "; ".join([words.count(earlier, "earlier change"), *told] if earlier else told)
