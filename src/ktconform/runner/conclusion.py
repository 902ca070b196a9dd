"""From what a scenario saw to its outcome."""

import contextlib
import time
import traceback
from dataclasses import dataclass, field

from ktconform.errors import Outage
from ktconform.kube.api import SERVER
from ktconform.kube.errors import Refused
from ktconform.report.model import Finding, Known, Problem, ScenarioResult
from ktconform.runner import evidence
from ktconform.runner.plan import result_of
from ktconform.scenario import canary
from ktconform.scenario.findings import Broken
from ktconform.scenario.world import World
from ktconform.spec.model import Requirement, Spec, Symptom
from ktconform.spec.versions import Releases


@dataclass
class Conclusion:
    result: ScenarioResult
    namespace: str = ""
    problem: Problem | None = None
    files: dict[str, str] = field(default_factory=dict)
    """Evidence, by file name."""
    cpu_seconds: float = 0.0


def conclude(world: World, spec: Spec, error: Exception | None) -> Conclusion:
    """`error` is what ended the steps early. Evidence is gathered before anything is cleaned up."""
    result = result_of(spec, world.scenario, "could-not-test")
    conclusion = Conclusion(result, world.stage.namespace)
    for index, step in enumerate(result.steps[: world.steps_begun], 1):
        is_last = error is not None and index == world.steps_begun
        step.status = "passed" if not is_last else "failed" if isinstance(error, Broken) else "not-run"
    try:
        result.findings = _findings(world, error)
        if result.findings:
            result.health = _health(world)
        judge(result, spec.requirements[result.requirement], world.session.releases)
    except Exception as failure:
        conclusion.problem = _problem(failure)
        result.outcome, result.findings = "could-not-test", []
        result.reason = f"{conclusion.problem.part}: {conclusion.problem.cause}"
        for step in result.steps:
            step.status = "not-run" if step.status == "failed" else step.status
    result.seconds = round(world.stage.history.now(), 2)
    result.timeline = evidence.timeline(world)
    if result.outcome != "passed":
        result.manifests = world.stage.sent
        conclusion.files = evidence.gather(world, result)
    if not conclusion.problem and (world.session.clean_up or result.outcome != "passed"):
        with contextlib.suppress(Outage):
            world.stage.clean_up()
    return conclusion


def _findings(world: World, error: Exception | None) -> list[Finding]:
    if error and not isinstance(error, Broken):
        raise error
    if not error and world.steps_begun != len(world.scenario.steps):
        raise RuntimeError(f"only {world.steps_begun} of {len(world.scenario.steps)} steps ran")
    found = []
    if isinstance(error, Broken):
        found.append(
            Finding(
                step=world.step.text,
                line=world.step.line,
                invariant=error.invariant,
                object=error.look.object,
                expected=error.expected,
                seen=error.look.seen,
                at=round(world.stage.history.now(), 2),
                waited=round(error.waited, 1),
            )
        )
    for each in world.audit().breaches:
        if all(each.invariant != finding.invariant for finding in found):
            at = round(each.at, 2)
            found.append(
                Finding(invariant=each.invariant, object=each.object, expected=each.expected, seen=each.seen, at=at)
            )
    return found


def _health(world: World) -> str:
    """A finding counts only if every part that it could depend on answers now."""
    alive = list(world.drain(time.monotonic()))
    if world.scenario.needs & {"nodes", "containers"}:
        alive.append(canary.prove_scheduler(world.stage))
    return f"answered afterwards: {', '.join(alive)}; no API errors, no watch gaps"


def _problem(failure: Exception) -> Problem:
    if isinstance(failure, Outage):
        return Problem(part=failure.part, cause=failure.cause, log=failure.log)
    if isinstance(failure, Refused):
        return Problem(part=SERVER, cause=f"it refused a request that is no part of the rule: {failure}")
    log = "".join(traceback.format_exception(failure, limit=-6))
    return Problem(part="ktconform", cause=f"a defect in the suite: {failure!r}", log=log)


def judge(result: ScenarioResult, rule: Requirement, releases: Releases) -> None:
    """Sets the outcome from the findings. A record can excuse a finding that was made, and do nothing else."""
    recorded = [each for each in rule.known if result.id in each.scenarios and each.releases.holds(releases)]
    shown = []
    for finding in result.findings:
        if known := next((each for each in recorded if _shows(finding, each.symptoms)), None):
            finding.known = Known.of(known)
            shown.append(known)
    result.known_not_seen = [Known.of(each) for each in recorded if each not in shown]
    if not result.findings:
        result.outcome = "passed"
    elif rule.status == "proposed" and all(_shows(each, rule.declined) for each in result.findings):
        result.outcome = "not-implemented"
    else:
        result.outcome = "known-violation" if len(shown) == len(result.findings) else "violated"


def _shows(finding: Finding, symptoms: tuple[Symptom, ...]) -> bool:
    return any(each.matches(finding.step, finding.invariant, finding.seen) for each in symptoms)
