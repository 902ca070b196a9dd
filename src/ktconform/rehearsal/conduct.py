"""A whole rehearsal: the runs, two at a time, and then the contests."""

import contextlib
import time
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import UTC, datetime
from typing import Any

from ktconform.clusters.local.cluster import LocalCluster
from ktconform.errors import Outage
from ktconform.rehearsal import contests
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.inputs.settings import AllSettings
from ktconform.rehearsal.judge import charts, compare
from ktconform.rehearsal.judge.findings import Findings
from ktconform.rehearsal.judge.remedy_plan import RemedyPlan, plan_remedy
from ktconform.rehearsal.judge.verdicts import Evidence
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Check, Phase, Rehearsal
from ktconform.rehearsal.plan import extras
from ktconform.rehearsal.plan.configs import Setup, setup
from ktconform.rehearsal.plan.world import PlannedWorld, plan
from ktconform.rehearsal.record import record
from ktconform.rehearsal.request import Request
from ktconform.rehearsal.runbook import corrections
from ktconform.rehearsal.runs import api_versions, helm
from ktconform.rehearsal.runs.cluster import CalledOff
from ktconform.rehearsal.runs.scripts import RehearsalRun, SharedState
from ktconform.releases import installs, tools
from ktconform.releases.cache import Say
from ktconform.releases.installs import Source
from ktconform.report.words import count
from ktconform.spec.versions import Releases


def rehearse(request: Request, inventory: Inventory, new_settings: AllSettings | None, say: Say) -> Rehearsal:
    """Rehearses an upgrade. `new_settings` replace those of the input once a controller is upgraded."""
    started, began = datetime.now(UTC), time.monotonic()
    world = plan(inventory, request.old)
    total = len(world.left_out) + sum(1 + len(job.stands_for) for job in world.jobs)
    grouped = f", {len(world.jobs)} of them standing for the rest" if any(job.stands_for for job in world.jobs) else ""
    say(f"Read {count(total, 'job')}{grouped}, and {count(len(world.judged), 'other object')}")
    upgraded, told = charts.upgraded(inventory.settings.overlaid(new_settings), request.new, say)
    runbook = ""
    by_helm = helm.HelmFindings()
    if not any(setting.stops_the_upgrade for setting in told):
        by_helm = helm.try_charts(request, inventory.settings, upgraded, say)
    for place, why in by_helm.untried.items():
        inventory.notes.gap("helm", f"helm cannot install the old chart here: {why}", place)
    if any(setting.stops_the_upgrade and not setting.phase for setting in (*told, *by_helm.settings)):
        told += by_helm.settings
        evidence = Evidence(Findings(None), [Findings("upgrade", settings=told)], RemedyPlan())
    elif world.jobs or world.judged or world.changes or inventory.has_settings() or new_settings:
        old = _setups(request.old, inventory.settings.on(request.old, say), inventory, world, say)
        new = _setups(request.new, upgraded, inventory, world, say, request.candidates)
        api_versions.note_dropped(old, new, inventory)
        LocalCluster([], request.kubernetes, say).prepare()
        tools.tool("kubectl", say)
        further = extras.fetch(world, request.old, say)
        clock = time.monotonic()
        shared = SharedState(request, world, old, new, lambda text: say(f"{time.monotonic() - clock:4.0f} s  {text}"))
        shared.extras, shared.by_helm = further, by_helm
        evidence = _perform(shared)
        if evidence.runs[0].complete:
            runbook = shared.runbook(evidence.remedy_plan)
    else:
        evidence = Evidence(Findings(None), [], RemedyPlan())
    rehearsal = record(request, inventory, world, evidence)
    rehearsal.runbook, rehearsal.corrections = runbook, corrections.render(world, evidence.remedy_plan)
    rehearsal.configuration += [setting for setting in told if setting not in rehearsal.configuration]
    rehearsal.started, rehearsal.seconds = started.isoformat(timespec="seconds"), round(time.monotonic() - began, 1)
    return rehearsal


def _setups(
    releases: Releases,
    settings: AllSettings,
    inventory: Inventory,
    world: PlannedWorld,
    say: Say,
    candidates: Mapping[str, Source] | None = None,
) -> dict[str, Setup]:
    sources = {name: Source(name, release) for name, release in releases.items() if release} | dict(candidates or {})
    fetched = installs.fetch(list(sources.values()), say)
    return {each.name: setup(each, settings[each.name], world.jobs, inventory.notes) for each in fetched}


def _perform(shared: SharedState) -> Evidence:
    request = shared.request
    phases: list[Phase] = ["upgrade"]
    phases += ["interval"] if request.interval else []
    phases += ["rollback"] if request.rollback else []
    control, remedied = RehearsalRun(shared, None), RehearsalRun(shared, "remedy")
    runs = [RehearsalRun(shared, phase) for phase in phases]
    evidence = Evidence(control.findings, [run.findings for run in runs], RemedyPlan())
    pool, contest_pool = ThreadPoolExecutor(2), ThreadPoolExecutor(2)
    pending: list[Future[Any]] = []
    contending: list[RehearsalRun] = []
    try:
        pending += [pool.submit(run.perform) for run in (control, *runs)]
        controlling, upgrading = pending[:2]
        wait([controlling, upgrading], return_when=FIRST_COMPLETED)
        if control.findings.outage or any(
            each.stops_the_upgrade and not each.phase for each in runs[0].findings.settings
        ):
            # No job can be judged now. Only the upgrade may still have something to say, of the configuration.
            _call_off(shared, [control, *runs[1:]])
        controlling.result()
        # Building a copy for the steps need not wait until it is known what they are.
        while not _broken(evidence) and wait([upgrading], timeout=1).not_done:
            pass
        if request.remedy and _broken(evidence):
            pending.append(pool.submit(remedied.perform))
        if upgrading.result().complete:
            evidence.remedy_plan = plan_remedy(shared.world, runs[0].findings, _broken(evidence))
        if evidence.remedy_plan and request.remedy:
            shared.remedy_plan.set_result(evidence.remedy_plan)
            evidence.remedied = remedied.findings
            if len(pending) == 1 + len(runs):
                pending.append(pool.submit(remedied.perform))
        else:
            _call_off(shared, [remedied])
        if request.contention and control.findings.complete and runs[0].findings.complete:
            for each in pending[: 1 + len(runs)]:
                each.result()
            evidence.contention = contests.compare(shared, evidence, contest_pool, contending, pending)
        for each in pending:
            each.result()
    except KeyboardInterrupt:
        control.findings.outage = Outage("ktconform", "interrupted")
    finally:
        _wind_down(shared, [control, *runs, remedied, *contending], pending)
        pool.shutdown(wait=False)
        contest_pool.shutdown(wait=False)
    return evidence


def _wind_down(shared: SharedState, runs: list[RehearsalRun], pending: list[Future[Any]]) -> None:
    """Returns once every run has stopped its cluster. A second interruption must not cost the finished results."""
    while True:
        with contextlib.suppress(KeyboardInterrupt):
            _call_off(shared, runs)
            wait(pending)
            return


def _call_off(shared: SharedState, runs: list[RehearsalRun]) -> None:
    for run in runs:
        run.cluster.abandon()
    if not shared.remedy_plan.done():
        shared.remedy_plan.set_exception(CalledOff())


def _broken(evidence: Evidence) -> dict[Ref, list[Check]]:
    """The checks of the upgrade so far, if any is broken."""
    checks = compare.checks(evidence.control, evidence.runs[0])
    return checks if any(check.outcome == "broken" for each in checks.values() for check in each) else {}
