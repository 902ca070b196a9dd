"""The verdict: a pure fold over a report, which needs positive evidence to say "pass"."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from ktconform.report import symptoms
from ktconform.report.model import Baseline, Outcome, Report, ScenarioResult
from ktconform.report.symptoms import entry_of as entry_of

RAN: frozenset[Outcome] = frozenset({"passed", "violated", "known-violation", "not-implemented"})
"""The outcomes of a scenario that ran to a conclusion."""


@dataclass(frozen=True)
class Verdict:
    word: Literal["pass", "partial", "fail", "inconclusive"]
    exit_code: int
    reasons: tuple[str, ...]
    """Why it is not a plain pass, the gravest first."""
    counts: Counter[Outcome]
    excused: tuple[str, ...]
    """The violated scenarios that the baseline has too."""


def judge(report: Report) -> Verdict:
    counts = Counter(result.outcome for result in report.scenarios)
    excused = tuple(result.id for result in report.scenarios if _is_excused(result, report.baseline))
    failures, doubts = _failures(report, counts, len(excused)), _doubts(report, counts)
    skipped = any(result.outcome == "skipped" and not result.needs_containers for result in report.scenarios)
    skips = [_some(counts["skipped"], "scenario was skipped", "scenarios were skipped")] if skipped else []
    if failures:
        return Verdict("fail", 1, (*failures, *doubts), counts, excused)
    if doubts:
        return Verdict("inconclusive", 3, tuple(doubts), counts, excused)
    return Verdict("partial" if skips else "pass", 0, tuple(skips), counts, excused)


def baseline_from(earlier: Report, path: str, report: Report) -> Baseline:
    """The earlier results under today's ids. What a flag kept out of this run is left out, as it is not lost."""
    today = {name: result for result in report.scenarios for name in (*result.aliases, result.id)}
    baseline, same = Baseline(path=path, scenarios={}), symptoms.ran_the_same_programs(earlier, report)
    for old in earlier.scenarios:
        if new := today.get(old.id):
            baseline.scenarios[new.id] = symptoms.entry_before(old, new, same_programs=same)
        elif not _is_left_out(old, report):
            (baseline.elsewhere if report.selection.shard else baseline.scenarios)[old.id] = entry_of(old)
    return baseline


def _is_left_out(old: ScenarioResult, report: Report) -> bool:
    """A default run leaves out nothing, so that one which lacks a profile of its baseline is no pass."""
    asked, profile = report.selection.profiles, report.profile_of(old.requirement) or old.profile
    return bool(report.selection.only or (asked and profile and profile not in asked))


def has_regressed(result: ScenarioResult, baseline: Baseline | None) -> bool:
    """Whether it passed, and is now excused. A race that fell the other way in the baseline is no regression."""
    before = baseline.scenarios.get(result.id) if baseline else None
    if before is None or before.outcome != "passed" or result.outcome not in ("known-violation", "not-implemented"):
        return False
    return not symptoms.broke_alike(result, before)


def _is_excused(result: ScenarioResult, baseline: Baseline | None) -> bool:
    """Whether the baseline has the same violation. One at another step, or with another symptom, is new."""
    before = baseline.scenarios.get(result.id) if baseline else None
    return result.outcome == "violated" and before is not None and symptoms.broke_alike(result, before)


def _failures(report: Report, counts: Counter[Outcome], excused: int) -> list[str]:
    reasons = ["these releases cannot run a TrainJob together"] if report.mismatch else []
    if violated := counts["violated"] - excused:
        reasons.append(_some(violated, "scenario is violated", "scenarios are violated"))
    reasons += [f"{name} crashed" for name in dict.fromkeys(crash.controller for crash in report.crashes)]
    if worse := [each.id for each in report.scenarios if has_regressed(each, report.baseline)]:
        reasons.append(f"passed in the baseline, and no longer: {_listed(worse)}")
    if report.selection.strict:
        strict: tuple[Outcome, ...] = ("known-violation", "skipped")
        reasons += [
            f"--strict allows no {outcome} outcome, of which there are {counts[outcome]}"
            for outcome in strict
            if counts[outcome]
        ]
    return reasons


def _doubts(report: Report, counts: Counter[Outcome]) -> list[str]:
    reasons = [f"{problem.part}: {problem.cause}" for problem in report.problems]
    if untested := counts["could-not-test"]:
        reasons.append(_some(untested, "scenario could not be tested", "scenarios could not be tested"))
    elif not any(counts[outcome] for outcome in RAN):
        reasons.append("nothing ran")
    if named := _named_and_skipped(report):
        reasons.append(f"asked for by id, and skipped: {_listed(named)}")
    if report.baseline and (lost := _lost_coverage(report, report.baseline)):
        ran = {"", *(result.profile for result in report.scenarios)}
        absent = sorted({report.profile_of(name.partition("/")[0]) for name in lost} - ran)
        hint = f" (--profile default,{','.join(absent)} runs them, and --profile default does not ask for them)"
        reasons.append(f"tested in the baseline, and not now: {_listed(lost)}{hint if absent else ''}")
    return reasons


def _named_and_skipped(report: Report) -> list[str]:
    """The ids in `--only` that were skipped: for a requirement, if none of its scenarios ran."""
    words = {word.lower() for word in report.selection.only}
    tested = {each.requirement for each in report.scenarios if each.outcome in RAN}
    if shard := report.selection.shard:  # What other shards have is for the merge to judge.
        tested |= {name.partition("/")[0] for name in set(shard.whole) - set(shard.own)}
    return [
        each.id
        for each in report.scenarios
        if each.outcome == "skipped"
        and each.id in report.selection.named
        and (each.requirement not in tested or words & {name.lower() for name in (each.id, *each.aliases)})
    ]


def _lost_coverage(report: Report, baseline: Baseline) -> list[str]:
    """What ran in the baseline and not here. A feature that the release lacks is no loss; a controller is."""
    covered = {
        each.id
        for each in report.scenarios
        if each.outcome in RAN or (each.outcome == "not-applicable" and not each.controller_absent)
    }
    return [name for name, entry in baseline.scenarios.items() if entry.outcome in RAN and name not in covered]


def _some(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


def _listed(ids: list[str]) -> str:
    return ", ".join(ids[:5]) + (f" and {len(ids) - 5} more" if len(ids) > 5 else "")
