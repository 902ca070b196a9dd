"""Comparing contention on the old releases and the new. A difference counts only if it repeats."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import replace
from typing import Any

from ktconform.kube.objects import Obj
from ktconform.rehearsal.judge.contention import (
    Contention,
    Trace,
    events_until_difference,
    first_difference,
    timeout_seen,
)
from ktconform.rehearsal.judge.verdicts import Evidence
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan import contention
from ktconform.rehearsal.runs.scripts import ContentionRun, RehearsalRun, SharedState

_ROUNDS = 3


def compare(
    shared: SharedState, evidence: Evidence, pool: Executor, runs: list[RehearsalRun], pending: list[Future[Any]]
) -> Contention | None:
    """None if there is nothing to compare. What it starts is added to `runs` and `pending`, to be called off."""
    request, world, plan = shared.request, shared.world, evidence.remedy_plan
    if not ("kueue" in request.upgraded | request.reconfigured or world.changes):
        return None
    has_new_timeout = any(each.field.startswith("waitForPodsReady") for each in evidence.runs[0].settings)
    ages = contention.unready_ages(each["kueue"].config for each in (shared.old, shared.new)) if has_new_timeout else []
    copies = {ref: view for ref, view in evidence.control.copies.items() if ref not in plan.delete}
    if not (programme := contention.programme(world, copies, ages)):
        return None
    setting = list(({Ref.of(obj): obj for obj in world.setting} | world.changes).values())
    after = replace(
        shared,
        old=evidence.runs[0].setups,
        world=replace(world, setting=list(map(plan.rewrite, setting)), stored_versions={}),
    )

    def play(
        state: SharedState, rewrite: Callable[[Obj], Obj], programme: contention.Programme
    ) -> Future[Trace | None]:
        runs.append(run := ContentionRun(state))
        pending.append(played := pool.submit(run.contest, programme, rewrite))
        return played

    result = Contention([job.ref for job in programme.jobs])
    for number in range(_ROUNDS):
        shared.say("contest   the jobs compete for the real quota" + ", again" * bool(number))
        both = play(shared, lambda manifest: manifest, programme), play(after, plan.rewrite, programme)
        old, new = (each.result() for each in both)
        if not (old and new):
            failed = [run.findings for run in runs[-2:]]
            why = [str(each.outage or "") or " ".join(setting.summary for setting in each.settings) for each in failed]
            return Contention(result.jobs, failure=next(filter(None, why), "it was cut short"))
        found = first_difference(old, new)
        result.checks = {ref: check for ref, check in found.items() if not number or result.checks.get(ref) == check}
        result.timeout = result.timeout or timeout_seen(old, new)
        programme = replace(programme, ages=[], events=events_until_difference(old, new))
        if not result.checks:
            break
    return result
