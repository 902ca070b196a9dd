"""A verdict for each profile. It is the run's own verdict on that part, and a pass needs the whole profile."""

from collections import Counter
from dataclasses import dataclass

from ktconform.report import words
from ktconform.report.model import Outcome, Profile, ProfileWord, Report, ScenarioResult
from ktconform.report.verdict import RAN, Verdict, judge
from ktconform.spec.model import Spec
from ktconform.spec.profiles import profiles


@dataclass(frozen=True)
class Standing:
    """How one profile came out in a run."""

    profile: Profile
    word: ProfileWord
    counts: Counter[Outcome]
    remarks: tuple[str, ...] = ()

    @property
    def said(self) -> str:
        return self.word.replace("-", " ")

    @property
    def figures(self) -> str:
        return "; ".join(filter(None, [words.tally(self.counts) if self.counts else "", *self.remarks]))


def describe(report: Report, spec: Spec) -> None:
    """Adds the profiles of the spec to a fresh report, whether they ran or not. A user's features have none."""
    for name, profile in profiles().items():
        if own := [each for each in spec.each_scenario() if each.profile == name]:
            rules = list(dict.fromkeys(each.requirement for each in own))
            told = {"title": profile.title, "covers": profile.covers, "needs": profile.needs}
            report.profiles.append(Profile(name=name, size=len(own), requirements=rules, **told))
    for result in report.scenarios:
        if scenario := spec.scenarios.get(result.id):
            result.profile = scenario.profile
            is_never_run = report.cluster == "local" and "containers" in scenario.needs
            result.needs_containers = result.outcome == "skipped" and is_never_run


def record_verdicts(report: Report) -> None:
    """Stores each profile's verdict, for programs that read report.json. Nothing of ours reads it back."""
    for standing in standings(report):
        standing.profile.verdict, standing.profile.counts = standing.word, dict(standing.counts)


def standings(report: Report) -> list[Standing]:
    return [_standing(report, profile) for profile in report.profiles]


def not_run(found: list[Standing]) -> str:
    """The profiles that did not run, and how to run them; empty if all did."""
    absent = [each.profile for each in found if each.word == "not-run"]
    listed = ", ".join(each.name + (f" (needs {each.needs})" if each.needs else "") for each in absent)
    flag = f"--profile {','.join(each.name for each in absent)}"
    return listed and f"{listed}. Run {'it' if len(absent) == 1 else 'them'} with {flag}, or all with --profile all"


def in_brief(found: list[Standing]) -> str:
    """The verdicts on one line, such as `pass: kueue, trainer; not run: kinds`."""
    by_word: dict[str, list[str]] = {}
    for each in found:
        by_word.setdefault(each.said, []).append(each.profile.name)
    return "; ".join(f"{word}: {', '.join(names)}" for word, names in by_word.items())


def _standing(report: Report, profile: Profile) -> Standing:
    own = [result for result in report.scenarios if result.profile == profile.name]
    if not own:
        return Standing(profile, "not-run", Counter())
    verdict = judge(_part(report, profile, own))
    counts = verdict.counts
    remarks = [f"only {len(own):,} of its {profile.size:,} scenarios"] if len(own) < profile.size else []
    if verdict.word != "fail" and not any(counts[outcome] for outcome in (*RAN, "could-not-test")):
        return Standing(profile, "skipped" if counts["skipped"] else "not-applicable", counts, tuple(remarks))
    word: ProfileWord = "partial" if verdict.word == "pass" and (remarks or not counts["passed"]) else verdict.word
    if word != "fail" and any(not crash.scenario for crash in report.crashes):
        word, remarks = "inconclusive", [*remarks, "a controller crashed, on no scenario that is known"]
    if counts["skipped"] and all(result.needs_containers for result in own if result.outcome == "skipped"):
        remarks.append("the local cluster runs no containers")
    return Standing(profile, word, counts, (*remarks, *_beyond_the_counts(verdict)))


def _part(report: Report, profile: Profile, own: list[ScenarioResult]) -> Report:
    """The report as if only this profile had run. An outage shows in the scenarios that it stopped."""
    ids, rules, baseline = {result.id for result in own}, set(profile.requirements), report.baseline
    if baseline:
        entries = {name: entry for name, entry in baseline.scenarios.items() if name.partition("/")[0] in rules}
        baseline = baseline.model_copy(update={"scenarios": entries})
    return report.model_copy(
        update={
            "scenarios": own,
            "baseline": baseline,
            "problems": [],
            "crashes": [crash for crash in report.crashes if crash.scenario in ids],
            "mismatch": report.mismatch if any(result.outcome == "violated" for result in own) else None,
        }
    )


def _beyond_the_counts(verdict: Verdict) -> list[str]:
    """The reasons that a tally of outcomes does not give. Those that it does start with their count."""
    excused = [f"{words.count(len(verdict.excused), 'violation')} that the baseline has too"] if verdict.excused else []
    return [*(reason for reason in verdict.reasons if not reason[0].isdigit()), *excused]
