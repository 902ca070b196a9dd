"""Each object's outcome, from all the runs."""

from collections.abc import Iterator
from dataclasses import dataclass

from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.judge import cases, compare
from ktconform.rehearsal.judge.findings import Findings
from ktconform.rehearsal.judge.treatment import Treatment
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import WORST_FIRST, Check, Remedy, Verdict
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.world import World
from ktconform.rehearsal.wording import UNFINISHED, occasion


@dataclass
class Evidence:
    control: Findings
    runs: list[Findings]
    """The upgrade, then the interval and the rollback if they were asked for."""
    treatment: Treatment
    treated: Findings | None = None


class Judge:
    def __init__(self, inventory: Inventory, world: World, evidence: Evidence) -> None:
        self._inventory = inventory
        self._world = world
        self._evidence = evidence
        self._checks = [compare.checks(evidence.control, run) for run in evidence.runs]
        self._after_steps = compare.checks(evidence.control, evidence.treated) if evidence.treated else {}

    def verdicts(self) -> list[Verdict]:
        found = [verdict for job in self._world.jobs for verdict in self._of_group(job)]
        found += [self._blank(job.ref, job.obstacle) for job in self._world.left_out]
        found += [self._of(ref).model_copy(update={"is_job": False}) for ref in self._world.judged]
        return sorted(found, key=lambda each: (WORST_FIRST.index(each.outcome), not each.is_job))

    def still_wrong(self) -> list[str]:
        """After the steps."""
        treated = self._evidence.treated
        if not (treated and treated.complete):
            return [UNFINISHED]
        untried = [f"{ref}: {why}" for ref, why in treated.unbuilt.items() if ref not in self._evidence.control.unbuilt]
        broken = {
            ref: f"{ref}: {_summary(check)}"
            for ref, checks in self._after_steps.items()
            for check in reversed(checks)
            if check.outcome == "broken"
        }
        return [*broken.values(), *untried]

    def _blank(self, ref: Ref, summary: str = "") -> Verdict:
        place = self._inventory.places.get(ref)
        source = place.source if place else ""
        return Verdict(**ref._asdict(), outcome="not-rehearsed", summary=summary, source=source)

    def _of_group(self, job: Job) -> Iterator[Verdict]:
        verdict, copy = self._of(job.ref), self._evidence.control.copies.get(job.ref)
        verdict.state = copy.state if copy and job.state == "new" else job.state
        verdict.stands_for = len(job.stands_for)
        if verdict.outcome == "already-broken" and (doubt := self._doubt(job)):
            verdict.outcome, verdict.summary = "not-rehearsed", doubt
        yield verdict
        shared = {"outcome": verdict.outcome, "state": verdict.state, "represented_by": job.ref.name}
        for member in job.stands_for:
            yield self._blank(member.ref, verdict.summary).model_copy(update=shared)

    def _doubt(self, job: Job) -> str:
        """A job that never runs in the control may be kept from it by what the copy lacks."""
        control = self._evidence.control
        looks = [sighting.look for sighting in control.sightings[job.ref] if sighting.look]
        if job.state in ("finished", "failed") or any(look.running for look in looks):
            return ""
        if refused := [ref for ref in control.unbuilt if ref in self._world.judged and ref.kind != "TrainingRuntime"]:
            return f"it never starts in the copy, which lacks {refused[0]}"
        if any(look.unschedulable for look in looks):
            return "no node of the copy suits its Pods"
        return ""

    def _of(self, ref: Ref) -> Verdict:
        evidence, verdict = self._evidence, self._blank(ref)
        checks = [check for each in self._checks for check in each.get(ref, ())]
        verdict.outcome = compare.worst(check.outcome for check in checks)
        if verdict.outcome != "broken" and (
            why := self._why_not_rehearsed(ref) or ("" if checks else "nothing was tried")
        ):
            verdict.outcome, verdict.summary, verdict.checks = "not-rehearsed", why, checks
            return verdict
        deciding = next(check for check in checks if check.outcome == verdict.outcome)
        verdict.summary = (
            "it behaves as it does without the upgrade" if deciding.outcome == "unaffected" else _summary(deciding)
        )
        verdict.checks = checks + self._after_steps.get(ref, [])
        sightings = [sighting for run in evidence.runs for sighting in run.sightings.get(ref, ())]
        lost_anyway = {path for sighting in evidence.control.sightings[ref] for path in sighting.lost_fields}
        verdict.lost_fields = sorted({path for sighting in sightings for path in sighting.lost_fields} - lost_anyway)
        verdict.errors = list(dict.fromkeys(error for sighting in sightings for error in sighting.errors))
        fitting = cases.fitting("objects", [*verdict.errors, *(check.seen for check in checks)])
        verdict.explanations = [case.explanation for case in fitting]
        verdict.reports = [report for case in fitting for report in case.reports]
        after = self._after_steps.get(ref, [])
        worked = bool(evidence.treated and evidence.treated.complete and after)
        worked = worked and all(check.outcome != "broken" for check in after)
        verdict.remedies = [Remedy(text=text, rehearsed=worked) for text in evidence.treatment.advice(ref)]
        if not (worked and verdict.remedies):
            verdict.remedies += [Remedy(text=case.remedy) for case in fitting if case.remedy]
        return verdict

    def _why_not_rehearsed(self, ref: Ref) -> str:
        for run in (self._evidence.control, *self._evidence.runs):
            if ref in run.unbuilt:
                return run.unbuilt[ref]
        for run in (*self._evidence.runs, self._evidence.control):
            if any(setting.effect == "refused" for setting in run.settings):
                return f"the {'rollback' if run.phase == 'rollback' else 'upgrade'} cannot be completed"
        if not all(run.complete for run in (self._evidence.control, *self._evidence.runs)):
            return "the rehearsal was cut short"
        return ""


def _summary(check: Check) -> str:
    return f"{occasion(check)}: {check.seen}"
