"""Comparing contention on the old releases and the new. A difference counts only if it repeats."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, as_completed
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
from ktconform.rehearsal.runs.lockstep import Lockstep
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

    def play(programme: contention.Programme, rounds: int) -> list[tuple[Trace, Trace]]:
        """Up to so many rounds on a fresh pair of clusters. There are none if a side fails."""
        runs.extend(sides := [ContentionRun(shared), ContentionRun(after)])
        rewrites: list[Callable[[Obj], Obj]] = [lambda manifest: manifest, plan.rewrite]
        for side, rewrite, step in zip(sides, rewrites, Lockstep.pair(), strict=True):
            pending.append(pool.submit(side.contest, programme, rewrite, step, rounds))
        if not next(as_completed(both := pending[-2:])).result():
            for side in sides:
                side.cluster.abandon()
        return list(zip(*(each.result() for each in both), strict=False))

    result, played = Contention([job.ref for job in programme.jobs]), 0
    while not played or (result.checks and played < _ROUNDS):
        shared.say("contest   the jobs compete for the real quota" + ", again" * bool(played))
        if not (rounds := play(programme, _ROUNDS - played)):
            failed = [run.findings for run in runs[-2:]]
            why = [str(each.outage or "") or " ".join(setting.summary for setting in each.settings) for each in failed]
            return Contention(result.jobs, failure=next(filter(None, why), "it was cut short"))
        for old, new in rounds:
            found = first_difference(old, new)
            result.checks = {ref: each for ref, each in found.items() if not played or result.checks.get(ref) == each}
            result.timeout = result.timeout or timeout_seen(old, new)
            programme, played = replace(programme, ages=[], events=events_until_difference(old, new)), played + 1
    return result
