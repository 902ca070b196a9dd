"""The one answer, and the exit code. Safety needs positive evidence."""

from ktconform.rehearsal.model import Answer, Rehearsal, Verdict
from ktconform.rehearsal.wording import objects
from ktconform.report.words import count

_CULPRITS = {
    "upgrade": "As it stands, the upgrade",
    "interval": "The interval between the two upgrades",
    "rollback": "Rolling back",
}


def answer(rehearsal: Rehearsal) -> Answer:
    jobs = [each for each in rehearsal.objects if each.is_job]
    broken = [each for each in rehearsal.objects if each.outcome == "broken"]
    untried = [each for each in jobs if each.outcome == "not-rehearsed"]
    caveat = f" {objects(untried)} could not be rehearsed." if untried else ""
    if stops := [each.summary for each in rehearsal.configuration if each.effect in ("refused", "left-behind")]:
        harm = f" {_harm(broken)}" if broken else ""
        return Answer(word="not-safe", summary=" ".join(stops) + harm, exit_code=1)
    if broken:
        path = rehearsal.path
        if path and path.works and not untried and not rehearsal.problems:
            done = f"With the {count(len(path.steps), 'step')} below, rehearsed on a fresh copy, nothing breaks."
            if {"interval", "rollback"} & {
                check.phase for each in broken for check in each.checks if check.outcome == "broken"
            }:
                done += " They do not make the interval or a rollback safe."
            return Answer(word="safe-after-steps", summary=f"{_harm(broken)} {done}", exit_code=1)
        return Answer(word="not-safe", summary=_harm(broken) + caveat, exit_code=1)
    if rehearsal.problems:
        problem = rehearsal.problems[0]
        return Answer(
            word="inconclusive", summary=f"The rehearsal failed. {problem.part}: {problem.cause}", exit_code=3
        )
    if not jobs:
        summary = "The input has no job to rehearse." + " The new releases start." * bool(rehearsal.phases)
        return Answer(word="inconclusive", summary=summary, exit_code=3)
    if untried:
        rest = " The upgrade breaks none of the others." if len(untried) < len(jobs) else ""
        return Answer(word="inconclusive", summary=caveat.strip() + rest, exit_code=3)
    summary = f"The upgrade breaks {'no job' if len(jobs) == 1 else f'none of the {len(jobs):,} jobs'}."
    for outcome, told in (("changed", "Changed by it"), ("already-broken", "Broken with or without it")):
        if some := [each for each in rehearsal.objects if each.outcome == outcome]:
            summary += f" {told}: {objects(some)}."
    return Answer(word="safe", summary=summary, exit_code=0)


def _harm(broken: list[Verdict]) -> str:
    phases = {(each.kind, each.namespace, each.name): _breaking_phases(each) or {"upgrade"} for each in broken}
    told = []
    for phase, culprit in _CULPRITS.items():
        if hit := [
            each for each in broken if phase in phases[each.kind, each.namespace, each.represented_by or each.name]
        ]:
            told.append(f"{culprit} breaks {objects(hit)}.")
    return " ".join(told)


def _breaking_phases(verdict: Verdict) -> set[str]:
    return {check.phase for check in verdict.checks if check.outcome == "broken"}
