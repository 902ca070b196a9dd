"""Each object's outcome, from all the runs."""

from collections.abc import Iterable
from dataclasses import dataclass

from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.judge import cases, compare
from ktconform.rehearsal.judge.contention import Contention
from ktconform.rehearsal.judge.findings import Findings, Sighting
from ktconform.rehearsal.judge.remedy_plan import RemedyPlan
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import WORST_FIRST, Check, Remedy, Verdict
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.world import PlannedWorld
from ktconform.rehearsal.wording import PHASES, RAN_IN, UNFINISHED, occasion, outcome

_AS_BEFORE = "it behaves as it does without the upgrade"


@dataclass
class Evidence:
    control: Findings
    runs: list[Findings]
    """The upgrade, then the interval and the rollback if they were asked for."""
    remedy_plan: RemedyPlan
    remedied: Findings | None = None
    contention: Contention | None = None


class Judge:
    def __init__(self, inventory: Inventory, world: PlannedWorld, evidence: Evidence) -> None:
        self._inventory = inventory
        self._world = world
        self._evidence = evidence
        self._control = evidence.control
        self._checks = [compare.checks(evidence.control, run) for run in evidence.runs]
        if evidence.contention:
            self._checks.append({ref: [check] for ref, check in evidence.contention.checks.items()})
        self._after_steps = compare.checks(evidence.control, evidence.remedied) if evidence.remedied else {}

    def verdicts(self) -> list[Verdict]:
        """The verdicts, worst first. Also notes the gaps that only the runs could show."""
        rehearsed = {job.ref: self._of_job(job) for job in self._world.jobs}
        found = []
        for job in self._world.jobs:
            members = [self._of_member(member, rehearsed[job.ref], rehearsed) for member in job.stands_for]
            rehearsed[job.ref].stands_for = sum(bool(member.represented_by) for member in members)
            found += [rehearsed[job.ref], *members]
        found += [self._not_rehearsed(job.ref, job.obstacle) for job in self._world.left_out]
        others = self._world.judged | self._world.changes
        found += [self._of_object(ref).model_copy(update={"is_job": False}) for ref in others]
        self._note_gaps()
        return sorted(found, key=lambda each: (WORST_FIRST.index(each.outcome), not each.is_job))

    def still_wrong(self) -> list[str]:
        """What is broken, or was not tried, after the steps."""
        remedied = self._evidence.remedied
        if not (remedied and remedied.complete):
            return [remedied.runbook_error if remedied and remedied.runbook_error else UNFINISHED]
        wrong = []
        for ref, checks in self._after_steps.items():
            if broken := [check for check in checks if check.outcome == "broken"]:
                wrong.append(f"{ref}: {_summary(broken[0])}")
        return wrong + [f"{ref}: {why}" for ref, why in remedied.unbuilt.items() if ref not in self._control.unbuilt]

    def _not_rehearsed(self, ref: Ref, why: str = "") -> Verdict:
        place = self._inventory.places.get(ref)
        return Verdict(**ref._asdict(), outcome="not-rehearsed", summary=why, source=place.source if place else "")

    def _of_object(self, ref: Ref) -> Verdict:
        """The worst of its checks. Short of `broken`, that counts only if all were made."""
        verdict = self._not_rehearsed(ref)
        verdict.checks = [check for each in self._checks for check in each.get(ref, ())]
        worst = compare.worst(check.outcome for check in verdict.checks)
        if worst != "broken":
            verdict.summary = self._why_unfinished(ref) or ("" if verdict.checks else "nothing was tried")
        if not verdict.summary:
            deciding = next(check for check in verdict.checks if check.outcome == worst)
            verdict.outcome = worst
            verdict.summary = _AS_BEFORE if worst == "unaffected" else _summary(deciding)
            self._explain(ref, verdict)
        return verdict

    def _why_unfinished(self, ref: Ref) -> str:
        control, runs = self._control, self._evidence.runs
        for run in (control, *runs):
            if ref in run.unbuilt:
                return run.unbuilt[ref]
        for run in (*runs, control):
            if any(setting.stops_the_upgrade and not setting.phase for setting in run.settings):
                return "the upgrade cannot be completed"
        # A later phase that was cut short is reported as a problem, and takes nothing from what the upgrade has shown.
        if not all(run.complete for run in (control, *runs[:1])):
            return "the rehearsal was cut short"
        return ""

    def _explain(self, ref: Ref, verdict: Verdict) -> None:
        """Adds the lost fields, the controllers' errors, the known cases that fit, and the remedies."""
        evidence = self._evidence
        sightings = _sightings(ref, evidence.runs)
        lost_anyway = {path for sighting in _sightings(ref, [self._control]) for path in sighting.lost_fields}
        verdict.lost_fields = sorted({path for sighting in sightings for path in sighting.lost_fields} - lost_anyway)
        verdict.errors = list(dict.fromkeys(error for sighting in sightings for error in sighting.errors))

        fitting = cases.fitting("objects", [*verdict.errors, *(check.seen for check in verdict.checks)])
        verdict.explanations = [case.explanation for case in fitting]
        verdict.reports = [report for case in fitting for report in case.reports]

        after_steps = self._after_steps.get(ref, [])
        verdict.checks += after_steps
        was_tried = bool(evidence.remedied and evidence.remedied.complete and after_steps)
        is_saved = was_tried and all(check.outcome != "broken" for check in after_steps)
        verdict.remedies = [Remedy(text=text, rehearsed=is_saved) for text in evidence.remedy_plan.advice(ref)]
        if not (is_saved and verdict.remedies):
            verdict.remedies += [Remedy(text=case.remedy) for case in fitting if case.remedy]

    def _of_job(self, job: Job) -> Verdict:
        verdict, copy = self._of_object(job.ref), self._control.copies.get(job.ref)
        verdict.state = copy.state if copy and job.state == "new" else job.state
        if verdict.outcome not in ("broken", "not-rehearsed") and (why := self._why_it_never_starts(job)):
            verdict.outcome = "not-rehearsed"
            verdict.summary = f"it never gets a Pod, with or without the upgrade: {why}"
            what = "they never get a Pod, with or without the upgrade, so nothing shows what it does to them"
            self._inventory.notes.gap("never-started", what, *(each.ref for each in (job, *job.stands_for)))
        elif verdict.outcome == "unaffected" and (where := self._whereabouts(job)):
            verdict.summary += f"{RAN_IN}{where}"
        return verdict

    def _whereabouts(self, job: Job) -> str:
        return next((each.whereabouts for each in _sightings(job.ref, self._evidence.runs) if each.whereabouts), "")

    def _why_it_never_starts(self, job: Job) -> str:
        """Why a job never has a Pod; empty if it had one in some copy, or is not meant to have one."""
        runs = [self._control, *self._evidence.runs]
        views = [run.copies[job.ref] for run in runs if job.ref in run.copies]
        views += [sighting.view for sighting in _sightings(job.ref, runs) if sighting.view]
        if job.state in ("finished", "failed") or any(view.running for view in views):
            return ""
        faults = [fault.text for sighting in _sightings(job.ref, [self._control]) for fault in sighting.faults]
        if job.state == "idle" and not faults:
            return ""
        lacking = [f"the copy lacks {ref}" for ref in self._control.unbuilt if ref in self._world.judged]
        return "; ".join([*faults[:1], *lacking[:1]]) or f"it stays {views[-1].state if views else job.state}"

    def _of_member(self, member: Job, stood_in: Verdict, rehearsed: dict[Ref, Verdict]) -> Verdict:
        """The verdict of a group's member: the outcome of the job that stood for it, and none of its figures."""
        verdict = self._not_rehearsed(member.ref)
        # Whether a manifest runs or waits depends on the jobs before it, so another's state says nothing of its own.
        verdict.state = "" if member.state == "new" else member.state
        smaller = rehearsed.get(member.lower_bound) if member.lower_bound else stood_in
        if smaller is None or smaller.outcome != stood_in.outcome:
            below = f"{smaller.name}, which is {outcome(smaller.outcome)}" if smaller else "one that is not rehearsed"
            above = f"{stood_in.name}, which is {outcome(stood_in.outcome)}"
            verdict.summary = f"in size it lies between {below}, and {above}; rehearse it with fewer other jobs"
            return verdict
        verdict.outcome, verdict.represented_by = stood_in.outcome, stood_in.name
        like = f"it has the shape of {stood_in.name}, which is {outcome(stood_in.outcome)}"
        verdict.summary = _AS_BEFORE if verdict.outcome == "unaffected" else like
        return verdict

    def _note_gaps(self) -> None:
        notes, control, world = self._inventory.notes, self._control, self._world
        have_verdicts = {job.ref for job in world.jobs} | world.judged.keys()
        for ref, why in control.unbuilt.items():
            if ref not in have_verdicts:
                notes.gap("objects-not-rehearsed", why, ref)
        if (contention := self._evidence.contention) and contention.failure:
            notes.gap("contention", f"the jobs could not be made to compete: {contention.failure}")
        for run in (*self._evidence.runs, self._evidence.remedied):
            if run and run.phase and control.complete:
                for panic in sorted(set(run.panics) - set(control.panics)):
                    notes.gap("controller-panics", f"only {PHASES[run.phase]}, {panic}")


def _sightings(ref: Ref, runs: Iterable[Findings]) -> list[Sighting]:
    return [sighting for run in runs for sighting in run.sightings.get(ref, ())]


def _summary(check: Check) -> str:
    return f"{occasion(check)}: {check.seen}"
