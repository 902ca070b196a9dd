"""A whole rehearsal: the runs, two at a time, and the record that is drawn from them."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from importlib.metadata import version

from ktconform.clusters.local.cluster import LocalCluster
from ktconform.errors import Outage
from ktconform.rehearsal import wording
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.inputs.settings import AllSettings
from ktconform.rehearsal.judge import cases, charts, compare
from ktconform.rehearsal.judge.answer import answer
from ktconform.rehearsal.judge.findings import Findings
from ktconform.rehearsal.judge.treatment import Treatment, prescribe
from ktconform.rehearsal.judge.verdicts import Evidence, Judge
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Check, Note, Path, Phase, Problem, Rehearsal, Setting
from ktconform.rehearsal.plan.configs import Setup, setup
from ktconform.rehearsal.plan.world import World, plan
from ktconform.rehearsal.request import Request, shown
from ktconform.rehearsal.stage.scripts import Production, Run
from ktconform.releases import installs
from ktconform.releases.cache import Say
from ktconform.releases.installs import Source
from ktconform.report.words import count
from ktconform.spec.versions import TITLES, Releases


def rehearse(request: Request, inventory: Inventory, new_settings: AllSettings | None, say: Say) -> Rehearsal:
    """`new_settings` replace those of the input once a controller is upgraded."""
    started, began = datetime.now(UTC), time.monotonic()
    world = plan(inventory, request.old)
    total = len(world.left_out) + sum(1 + len(job.stands_for) for job in world.jobs)
    grouped = f", {len(world.jobs)} of them standing for the rest" if any(job.stands_for for job in world.jobs) else ""
    say(f"Read {count(total, 'job')}{grouped}, and {count(len(world.judged), 'other object')}")
    unread = [found for each in inventory.settings.values() for found in charts.unread_values(each, request.new, say)]
    if world.jobs or world.judged or inventory.has_settings() or new_settings:
        old = _setups(request.old, inventory.settings, inventory, world, say)
        new = _setups(request.new, inventory.settings.overlaid(new_settings), inventory, world, say)
        LocalCluster([], request.kubernetes, say).prepare()
        clock = time.monotonic()
        evidence = _perform(
            Production(request, world, old, new, lambda text: say(f"{time.monotonic() - clock:4.0f} s  {text}"))
        )
    else:
        evidence = Evidence(Findings(None), [], Treatment())
    rehearsal = _record(request, inventory, world, evidence)
    rehearsal.configuration += unread
    rehearsal.started, rehearsal.seconds = started.isoformat(timespec="seconds"), round(time.monotonic() - began, 1)
    return rehearsal


def _setups(
    releases: Releases, settings: AllSettings, inventory: Inventory, world: World, say: Say
) -> dict[str, Setup]:
    fetched = installs.fetch([Source(name, release) for name, release in releases.items() if release], say)
    return {each.name: setup(each, settings[each.name], world.jobs, inventory.notes) for each in fetched}


def _perform(production: Production) -> Evidence:
    request = production.request
    phases: list[Phase] = ["upgrade"]
    phases += ["interval"] if request.interval else []
    phases += ["rollback"] if request.rollback else []
    control, treated = Run(production, None), Run(production, "remedy")
    runs = [Run(production, phase) for phase in phases]
    evidence = Evidence(control.findings, [run.findings for run in runs], Treatment())
    with ThreadPoolExecutor(2) as pool:
        try:
            pending = [pool.submit(run.perform) for run in (control, *runs)]
            pending[0].result()
            # Building a copy for the steps need not wait until it is known what they are.
            early = pool.submit(treated.perform) if request.remedy and _broken(evidence) else None
            if pending[1].result().complete and (checks := _broken(evidence)):
                evidence.treatment = prescribe(production.world, runs[0].findings, checks)
            if evidence.treatment and request.remedy:
                production.treatment.set_result(evidence.treatment)
                evidence.treated = treated.findings
                pending.append(early or pool.submit(treated.perform))
            else:
                _call_off(production, [treated])
            for each in pending:
                each.result()
        except KeyboardInterrupt:
            control.findings.outage = Outage("ktconform", "interrupted")
        finally:
            _call_off(production, [control, *runs, treated])
    return evidence


def _call_off(production: Production, runs: list[Run]) -> None:
    for run in runs:
        run.site.abandon()
    if not production.treatment.done():
        production.treatment.set_exception(Outage("ktconform", "there are no steps to rehearse"))


def _broken(evidence: Evidence) -> dict[Ref, list[Check]]:
    """The checks of the upgrade so far, if any is broken."""
    checks = compare.checks(evidence.control, evidence.runs[0])
    return checks if any(check.outcome == "broken" for each in checks.values() for check in each) else {}


def _record(request: Request, inventory: Inventory, world: World, evidence: Evidence) -> Rehearsal:
    judge = Judge(inventory, world, evidence)
    runs = [evidence.control, *evidence.runs, *filter(None, [evidence.treated])]
    if held := evidence.control.held_queues:
        what = "whatever keeps their jobs waiting, which is not in the input, by a hold on these queues"
        inventory.notes.add("substituted", what, *held)
    if any(job.state == "new" for job in world.jobs):
        inventory.notes.add("substituted", "the state of jobs that have no status, by the one that Kueue gives them")
    for name, settings in inventory.settings.items():
        if re.fullmatch(r"v\d+\.\d+\.\d+", settings.image_tag) and settings.image_tag != str(request.old[name]):
            what = f"{TITLES[name]} {settings.image_tag}, which the input's Deployment runs, by the release in --from"
            inventory.notes.add("substituted", what)
    outages = {str(run.outage): run.outage for run in runs if run.outage}
    rehearsal = Rehearsal.model_validate(
        {"from": shown(request.old), "to": shown(request.new), "objects": judge.verdicts()}
    )
    rehearsal.ktconform, rehearsal.kubernetes = version("ktconform"), f"v{request.kubernetes}"
    rehearsal.order = [name for step in request.steps() for name in step]
    rehearsal.phases = [run.phase for run in runs if run.phase]
    rehearsal.sources, rehearsal.limits = inventory.sources, wording.LIMITS
    rehearsal.configuration = _configuration(evidence.runs)
    rehearsal.notes = [Note(action=action, what=what, objects=objects) for action, what, objects in inventory.notes]
    rehearsal.problems = [Problem(part=each.part, cause=each.cause, log=each.log) for each in outages.values()]
    if evidence.treated:
        named = {job.ref: [str(each.ref) for each in (job, *job.stands_for)] for job in world.jobs}
        order = wording.order([name for step in request.steps("kueue-first") for name in step])
        remaining = judge.still_wrong()
        steps = evidence.treatment.steps(f"Upgrade {order}.", named)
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
