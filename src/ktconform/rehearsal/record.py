"""From what the runs saw to the record of a rehearsal."""

from importlib.metadata import version

from ktconform.rehearsal import wording
from ktconform.rehearsal.account import account, mark
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.judge import cases
from ktconform.rehearsal.judge.answer import answer
from ktconform.rehearsal.judge.findings import Findings
from ktconform.rehearsal.judge.settings import given_changes
from ktconform.rehearsal.judge.verdicts import Evidence, Judge
from ktconform.rehearsal.model import Item, Note, Path, Problem, Rehearsal, Setting
from ktconform.rehearsal.plan.world import PlannedWorld
from ktconform.rehearsal.request import Request, shown


def record(request: Request, inventory: Inventory, world: PlannedWorld, evidence: Evidence) -> Rehearsal:
    judge = Judge(inventory, world, evidence)
    runs = [evidence.control, *evidence.runs, *filter(None, [evidence.remedied])]
    if held := evidence.control.held_queues:
        what = "whatever keeps their jobs waiting, which is not in the input, by a hold on these queues"
        inventory.notes.add("substituted", what, *held)
    if any(job.state == "new" for job in world.jobs):
        inventory.notes.add("substituted", "the state of jobs that have no status, by the one that Kueue gives them")
    outages = {str(run.outage): run.outage for run in runs if run.outage}
    rehearsal = Rehearsal.model_validate(
        {"from": shown(request.old), "to": shown(request.new), "objects": judge.verdicts()}
    )
    rehearsal.ktconform, rehearsal.kubernetes = version("ktconform"), f"v{request.kubernetes}"
    rehearsal.order = [name for step in request.steps() for name in step]
    rehearsal.phases = [run.phase for run in runs if run.phase]
    for name, candidate in request.candidates.items():
        given = candidate.binary or candidate.image or candidate.manifests
        rehearsal.new[name] += f" (candidate {given})"
    rehearsal.sources, rehearsal.limits = inventory.sources, wording.LIMITS
    rehearsal.configuration = _configuration(evidence.runs)
    # Only Kueue logs what it loaded.
    for name in ("trainer", "jobset"):
        if inventory.new and request.new[name]:
            old = inventory.settings[name]
            rehearsal.configuration += given_changes(old, old.overlaid(inventory.new.settings[name]))
    for setting in rehearsal.configuration:
        if setting.effect == "refused-before":
            what = "the old release ran with the configuration that it ships; give production's as input"
            inventory.notes.gap("old-configuration-refused", what, setting.source)
    rehearsal.account = account(request, inventory, world, rehearsal.objects)
    mark(rehearsal.objects, rehearsal.account)
    if (contention := evidence.contention) and not contention.failure:
        rehearsal.account.append(
            Item(status="exercised", what=wording.CONTENDED, subjects=list(map(str, contention.jobs)))
        )
        if contention.timeout:
            seen = Setting(controller="kueue", effect="changed", field="waitForPodsReady", summary=contention.timeout)
            rehearsal.configuration.append(seen)
    rehearsal.notes = [Note(action=action, what=what, objects=objects) for action, what, objects in inventory.notes]
    rehearsal.problems = [Problem(part=each.part, cause=each.cause, log=each.log) for each in outages.values()]
    if evidence.remedied:
        named = {job.ref: [str(each.ref) for each in (job, *job.stands_for)] for job in world.jobs}
        order = wording.order([name for step in request.steps("kueue-first") for name in step])
        remaining = judge.still_wrong()
        steps = evidence.remedy_plan.steps(
            f"Upgrade {order}.{' Apply the changed objects.' * bool(world.changes)}", named
        )
        rehearsal.path = Path(steps=steps, works=not remaining, remaining=remaining)
    rehearsal.answer = answer(rehearsal)
    return rehearsal


def _configuration(runs: list[Findings]) -> list[Setting]:
    found = {(setting.effect, setting.summary): setting for run in runs for setting in run.settings}
    for setting in found.values():
        fitting = cases.fitting("configuration", [setting.summary, setting.error])
        setting.remedy = setting.remedy or " ".join(case.remedy for case in fitting)
        if setting.effect == "refused-before":
            setting.summary += " It cannot be the one in production, so the old release ran with the one that it ships."
            setting.remedy = "Give production's configuration as input, and this one with --to-config."
    return sorted(found.values(), key=lambda setting: list(wording.EFFECTS).index(setting.effect))
