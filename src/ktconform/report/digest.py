"""A report, sorted into what a reader asks about. Every format for people starts here."""

from collections import defaultdict
from functools import cached_property

from ktconform.report import profiles, words
from ktconform.report.defects import Defect as Defect
from ktconform.report.defects import Harm, by_harm, gather, kinds_in_run, tally
from ktconform.report.model import Known, Outcome, Report, ScenarioResult
from ktconform.report.verdict import has_regressed, judge

MISMATCH = "these releases cannot run a TrainJob together"
_UNDESCRIBED = Known(summary="The report does not describe the defect")


class Digest:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.verdict = judge(report)
        self._excused = frozenset(self.verdict.excused)

    @cached_property
    def standings(self) -> list[profiles.Standing]:
        return profiles.standings(self.report)

    def having(self, outcome: Outcome) -> list[ScenarioResult]:
        return [result for result in self.report.scenarios if result.outcome == outcome]

    def is_excused(self, result: ScenarioResult) -> bool:
        return result.id in self._excused

    def has_regressed(self, result: ScenarioResult) -> bool:
        """Whether it passed in the baseline, and now fails in a way that would otherwise be tolerated."""
        return has_regressed(result, self.report.baseline)

    def fails_the_run(self, result: ScenarioResult) -> bool:
        if result.outcome == "violated":
            return not self.is_excused(result)
        strictly = self.report.selection.strict and result.outcome in ("known-violation", "skipped")
        return strictly or self.has_regressed(result)

    @cached_property
    def violations(self) -> list[ScenarioResult]:
        """The scenarios to show in full: violations that no baseline excuses, and regressions from it."""
        new = [result for result in self.having("violated") if not self.is_excused(result)]
        return new + [result for result in self.report.scenarios if self.has_regressed(result)]

    @cached_property
    def broken_rules(self) -> dict[str, str]:
        """The titles of the requirements that those violations break, by id."""
        return {result.requirement: result.rule or result.title for result in self.violations}

    @cached_property
    def defects(self) -> list[Defect]:
        """The known violations that showed, the gravest first."""
        return gather(
            (known, result.id, kinds_in_run(result, step))
            for result in self.having("known-violation")
            for known, step in [(each.known, each.step) for each in result.findings if each.known]
            or [(_UNDESCRIBED, "")]
        )

    @cached_property
    def harms(self) -> list[Harm]:
        return by_harm(self.defects)

    @property
    def defects_in_brief(self) -> str:
        scenarios = words.count(self.verdict.counts["known-violation"], "scenario")
        return f"{words.count(len(self.defects), 'defect')}, in {scenarios}: {tally(self.defects)}"

    @cached_property
    def unseen(self) -> list[Defect]:
        """The defects that are recorded for these releases, and showed in no scenario."""
        shown = [each.known for result in self.report.scenarios for each in result.findings]
        missed = ((known, result.id, ()) for result in self.report.scenarios for known in result.known_not_seen)
        return [defect for defect in gather(missed) if defect.known not in shown]

    def by_reason(self, outcome: Outcome) -> dict[str, list[str]]:
        """Scenario ids by reason, the commonest first."""
        groups = defaultdict(list)
        for result in self.having(outcome):
            groups[self.reason(result)].append(result.id)
        return dict(sorted(groups.items(), key=lambda group: -len(group[1])))

    def reason(self, result: ScenarioResult) -> str:
        """Why it did not run. A mismatched pair is explained once, and not for each scenario that it stops."""
        mismatch = self.report.mismatch
        if mismatch and mismatch.summary and mismatch.summary in result.reason:
            return "the releases are a mismatched pair"
        return result.reason or "no reason is recorded"

    @cached_property
    def conclusion(self) -> str:
        """What the verdict rests on. A pass never hides what it tolerated, or that it is a shard's."""
        return "; ".join(filter(None, [self._grounds(), words.shard(self.report)]))

    def _grounds(self) -> str:
        counts = self.verdict.counts
        if self.verdict.exit_code:
            return "; ".join(self.verdict.reasons)
        tolerated = []
        if counts["known-violation"]:
            known = words.outcome_count("known-violation", counts["known-violation"])
            is_alike = len(self.defects) == counts["known-violation"]
            tolerated.append(known if is_alike else f"{known} ({words.count(len(self.defects), 'defect')})")
        if self._excused:
            tolerated.append(f"{words.count(len(self._excused), 'violation')} that the baseline has too")
        found = f"no violation beyond {' and '.join(tolerated)}" if tolerated else "no violation"
        passing = [each.profile.name for each in self.standings if each.word == "pass"]
        if passing:
            named = f"the profile {passing[0]} passes" if len(passing) == 1 else f"{len(passing)} profiles pass"
            found = f"{named}, with {found}"
        return "; ".join(filter(None, [found, *self.verdict.reasons, self._left_out()]))

    def _left_out(self) -> str:
        """What a pass does not cover, beyond what the user's own `--only` leaves out."""
        selection, parts = self.report.selection, []
        absent = [each.profile.name for each in self.standings if each.word == "not-run"]
        if absent and not (selection.only or selection.shard):
            parts.append(f"the profile{'s' if absent[1:] else ''} {words.listed(absent)}")
        if (never := sum(each.needs_containers for each in self.report.scenarios)) and not self.verdict.reasons:
            parts.append(f"{words.count(never, 'scenario')} that need{'s' if never == 1 else ''} real containers")
        return f"not run: {', and '.join(parts)}" if parts else ""
