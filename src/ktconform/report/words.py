"""How outcomes, releases and figures are put into words, alike in every format."""

import posixpath
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from ktconform.report import fixes
from ktconform.report.model import Component, Known, Moment, Outcome, Report, StepRecord
from ktconform.report.verdict import RAN
from ktconform.spec.model import Step
from ktconform.spec.versions import TITLES

OUTCOMES: Mapping[Outcome, str] = {
    "violated": "violated",
    "could-not-test": "could not test",
    "known-violation": "known violation",
    "skipped": "skipped",
    "not-implemented": "not implemented",
    "not-applicable": "not applicable",
    "passed": "passed",
}
"""In the order in which a reader needs them."""

MEANINGS: Mapping[Outcome, str] = {
    "violated": "The rule broke while the cluster was healthy.",
    "could-not-test": "The environment failed, so nothing is known about the rule.",
    "known-violation": "The rule broke on a release that is recorded to break it, in the recorded way.",
    "skipped": "This cluster cannot offer what the scenario needs.",
    "not-implemented": "The rule is only proposed, and the release declined it in the recorded way.",
    "not-applicable": "These releases have no such feature.",
    "passed": "Every step was seen to hold.",
}

NO_REPORT = "no upstream report"
RACY = "racy: it shows on some runs only"
OURS = "this suite's own expectation; upstream has promised nothing"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sentence(text: str) -> str:
    return f"{capital(text).rstrip('.')}."


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def some(names: Sequence[str], limit: int) -> str:
    rest = len(names) - limit
    return ", ".join(names) if rest <= 1 else f"{', '.join(names[:limit])} and {rest:,} more"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def tally(counts: Mapping[Outcome, int]) -> str:
    """The outcomes, such as `310 passed, 2 violated, 60 known violations`."""
    order: list[Outcome] = ["passed", *(outcome for outcome in OUTCOMES if outcome != "passed")]
    return ", ".join(outcome_count(each, counts[each]) for each in order if counts.get(each)) or "none"


def outcome_count(outcome: Outcome, number: int) -> str:
    if outcome == "known-violation":
        return count(number, OUTCOMES[outcome])
    return f"{number:,} {'could not be tested' if outcome == 'could-not-test' else OUTCOMES[outcome]}"


def seconds(value: float) -> str:
    return f"{value:.1f} s" if value < 10 else f"{value:,.0f} s"


def title_of(name: str) -> str:
    return TITLES.get(name, name)


def release(component: Component) -> str:
    """A release, such as `Kueue v0.19.2`, with what really ran if that differs."""
    if component.claimed == "none":
        return f"no {title_of(component.name)}"
    observed = observed_instead(component)
    return f"{title_of(component.name)} {component.claimed}" + (f" (observed: {observed})" if observed else "")


def observed_instead(component: Component) -> str:
    """The release that was observed, if it is not the one claimed."""
    observed = component.observed or ""
    return "" if observed.removeprefix("v") == component.claimed.removeprefix("v") else observed


def releases(report: Report) -> str:
    return ", ".join(map(release, report.components)) or "releases not recorded"


def setting(report: Report) -> str:
    """The releases and the kind of cluster."""
    return releases(report) + (f" ({report.cluster} cluster)" if report.cluster else "")


def gates(report: Report) -> str:
    """The gates, such as `Kueue A=true,B=false; Trainer C=true`."""
    return "; ".join(
        f"{title_of(name)} {','.join(f'{gate}={str(is_on).lower()}' for gate, is_on in sorted(its.items()))}"
        for name, its in sorted(report.settings.gates.items())
    )


def kueue_config(report: Report) -> str:
    """Where Kueue's configuration came from, and the start of its digest; empty for the shipped one."""
    settings = report.settings
    return f"{settings.kueue_config_source} ({settings.kueue_config_digest[:19]})" if settings.kueue_config else ""


def shard(report: Report) -> str:
    if not (part := report.selection.shard):
        return ""
    return f"this is shard {part.index}/{part.count}, with {len(part.own):,} of {count(len(part.whole), 'scenario')}"


def selection(report: Report) -> str:
    """What was asked for, in a word or two."""
    every = {each.name for each in report.profiles}
    usual = {each.name for each in report.profiles if not each.needs}
    asked = every.intersection(report.selection.profiles) or usual
    if report.selection.only:
        return ", ".join(report.selection.only)
    if not every or asked == every:
        return "everything"
    return "the default profiles" if asked == usual else f"--profile {','.join(report.selection.profiles)}"


def newer_than_known(report: Report) -> list[str]:
    return [
        f"{title_of(each.name)} {each.claimed} is newer than any release this suite knows; the newest rules apply"
        for each in report.components
        if each.newer_than_known
    ]


def notes(report: Report) -> list[str]:
    """What a reader must know to weigh the verdict."""
    return [*newer_than_known(report), *_thin_baseline(report)]


def _thin_baseline(report: Report) -> Iterator[str]:
    if report.baseline:
        ran = {result.id for result in report.scenarios if result.outcome in RAN}
        shared = ran & {name for name, entry in report.baseline.scenarios.items() if entry.outcome in RAN}
        if 2 * len(shared) < len(ran):
            yield f"the baseline tested only {len(shared):,} of the {count(len(ran), 'scenario')} that ran here"


def cost(report: Report) -> str:
    """Wall time, beside the least that the cluster's own work allows."""
    wall, usage = f"{seconds(report.seconds)} wall", report.usage
    if usage is None:
        return wall if report.seconds else ""
    if usage.ready_seconds:
        wall += f" (cluster ready after {seconds(usage.ready_seconds)})"
    suite = f"suite {usage.suite_cpu_seconds:,.1f}"
    if usage.cluster_cpu_seconds is None:
        return f"{wall}; CPU-seconds: {suite}, cluster not measured"
    text = f"{wall}; CPU-seconds: cluster {usage.cluster_cpu_seconds:,.1f}, {suite}"
    if usage.cores:
        text += (
            f"; floor {seconds(usage.cluster_cpu_seconds / usage.cores)} (cluster CPU / {count(usage.cores, 'core')})"
        )
    return text


def defect(known: Known) -> str:
    """Its name. A catalogue label means nothing to a reader, and stays in the record."""
    return known.summary


def standing(known: Known) -> list[str]:
    """What there is to say about a known violation, after its upstream reports."""
    said = {NO_REPORT: not known.reports, fix(known): True, RACY: known.racy}
    return [text for text, holds in said.items() if holds]


def fix(known: Known) -> str:
    """A fix, such as `fixed in Kueue v0.19.1`. One that no release known to the suite has is only announced."""
    if not known.fixed_in:
        return "no fix"
    if fixes.is_announced_only(known.fixed_in):
        return f"fix announced for {known.fixed_in}, not yet tested"
    return f"fixed in {known.fixed_in}"


def moment(change: Moment) -> str:
    return f"{change.at:6.2f} s  {change.kind} {change.name}: {change.state}" + (
        f" ({change.note})" if change.note else ""
    )


def step_lines(steps: Iterable[Step | StepRecord]) -> Iterator[str]:
    """The steps, as a feature file has them."""
    for step in steps:
        yield f"  {step.keyword} {step.text}"
        widths = [max(map(len, column)) for column in zip_longest(*step.table, fillvalue="")]
        for row in step.table:
            yield f"    | {' | '.join(map(str.ljust, row, widths))} |"
        if step.doc_string:
            yield from (f"    {line}" for line in ('"""', *step.doc_string.splitlines(), '"""'))


def rerun(report: Report, scenario: str) -> str:
    """The command that runs one scenario again, into a folder that is not the report's own."""
    return shlex.join(["ktconform", "run", *report.rerun, "--only", scenario, "--out", report.rerun_out])


def draft_command(scenario: str, folder: str = "") -> str:
    """The command that drafts a bug report, from where the report's `folder` was named."""
    path = posixpath.join("." if folder.startswith("-") else "", folder, "report.json")
    return shlex.join(["ktconform", "bug", path, scenario])
