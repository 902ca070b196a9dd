"""From what a scenario saw to its outcome."""

import contextlib
import graphlib
import re
import time
import traceback
from collections.abc import Collection
from dataclasses import dataclass, field

from ktconform.engine import evidence
from ktconform.engine.refusals import Obstacle
from ktconform.engine.sandbox import Sandbox
from ktconform.engine.session import SCENARIO_LABEL
from ktconform.engine.world import World
from ktconform.errors import Outage
from ktconform.kube.api import SERVER
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, describe, dig, name_of
from ktconform.kube.watch import await_object
from ktconform.model.blueprints import blueprint
from ktconform.observe.canaries import CONDITIONS
from ktconform.observe.checks import Broken, Unproven
from ktconform.report.model import Finding, Known, Outcome, Problem, ScenarioResult, StepRecord
from ktconform.spec.model import Requirement, Scenario, Spec, Symptom
from ktconform.spec.selection import names_of
from ktconform.spec.versions import Releases


@dataclass
class Conclusion:
    result: ScenarioResult
    namespace: str = ""
    problem: Problem | None = None
    files: dict[str, str] = field(default_factory=dict)
    """Evidence, by file name."""
    cpu_seconds: float = 0.0
    is_isolated: bool = False
    """The problem is this scenario's alone, and casts no doubt on the cluster."""

    def withhold(self, failure: BaseException) -> None:
        """Makes the outcome `could-not-test`, for this reason."""
        self.problem, self.is_isolated = _problem(failure), isinstance(failure, Unproven)
        self.result.outcome, self.result.findings, self.result.known_not_seen = "could-not-test", [], []
        self.result.reason = f"{self.problem.part}: {self.problem.cause}"
        for step in self.result.steps:
            step.status = "not-run" if step.status == "failed" else step.status


def result_of(spec: Spec, scenario: Scenario, outcome: Outcome, reason: str = "") -> ScenarioResult:
    """A scenario's entry in the report, before anything has been seen."""
    rule = spec.requirements[scenario.requirement]
    return ScenarioResult(
        id=scenario.id,
        requirement=rule.id,
        title=scenario.title,
        outcome=outcome,
        reason=reason,
        aliases=sorted(name for name in names_of(spec, scenario) if "/" in name and name != scenario.id),
        rule=rule.title,
        feature=rule.feature,
        file=scenario.file,
        line=scenario.line,
        sources=list(rule.sources),
        ours=rule.ours,
        steps=[
            StepRecord(
                keyword=step.keyword,
                text=step.text,
                line=step.line,
                table=list(map(list, step.table)),
                doc_string=_without_secrets(step.doc_string),
            )
            for step in scenario.steps
        ],
    )


def _without_secrets(doc_string: str | None) -> str | None:
    is_secret = doc_string and re.search(r"kind\W+Secret\b", doc_string)
    return "(not shown, as it holds a Secret)" if is_secret else doc_string


def abandoned(spec: Spec, scenario: Scenario, failure: BaseException) -> Conclusion:
    """The conclusion of a scenario that never came to one of its own."""
    conclusion = Conclusion(result_of(spec, scenario, "could-not-test"))
    conclusion.withhold(failure)
    return conclusion


def conclude(world: World, spec: Spec, error: BaseException | None) -> Conclusion:
    """Judges a scenario whose steps have ended, early if there is an `error`. Then gathers evidence, and cleans up."""
    result, session = result_of(spec, world.scenario, "could-not-test"), world.session
    conclusion, events = Conclusion(result, world.sandbox.namespace), []
    for index, step in enumerate(result.steps[: world.steps_begun], 1):
        is_last = error is not None and index == world.steps_begun
        step.status = "passed" if not is_last else "failed" if isinstance(error, Broken) else "not-run"
    try:
        if session.turns:
            session.turns.finish()
        result.findings = _findings(world, error)
        if result.findings:
            result.health = _health(world)
        judge(result, spec.requirements[result.requirement], session.releases, session.gates_on)
        if result.findings or _may_lack_pods(world):
            events = evidence.events_of(world)
        if result.outcome in ("violated", "passed"):
            _rule_out_policies(world, events, is_violated=bool(result.findings))
    except (Exception, SystemExit) as failure:
        conclusion.withhold(failure)
    result.seconds = round(world.sandbox.history.now(), 2)
    result.timeline = evidence.timeline(world)
    if result.outcome != "passed":
        result.manifests = world.sandbox.sent
        conclusion.files = evidence.gather(world, result, events)
    is_left = not session.clean_up if result.outcome == "passed" else session.keep
    if not is_left and (conclusion.is_isolated or not conclusion.problem):
        with contextlib.suppress(Outage):
            _break_cycles(world)
            for sandbox in world.sandbox.everywhere:
                sandbox.clean_up()
    return conclusion


def _break_cycles(world: World) -> None:
    """Ends any cycle of the scenario's Cohorts, as Kueue hangs if an admitted Workload in one ends (kueue#13774)."""
    sandbox = world.sandbox
    cohorts = {name_of(each): each for each in sandbox.existing() if each["kind"] == "Cohort"}
    parents = {name: [dig(each, "spec.parentName", "")] for name, each in cohorts.items()}
    try:
        graphlib.TopologicalSorter(parents).prepare()
    except graphlib.CycleError:
        for cohort in cohorts.values():
            with contextlib.suppress(Refused):
                sandbox.wrote(sandbox.api.patch(cohort, {"spec": {"parentName": None}}).body)
        world.observer.rest()


def _findings(world: World, error: BaseException | None) -> list[Finding]:
    """The step that broke and the invariants that did. With neither, whatever withholds the pass is raised."""
    if not error and world.steps_begun != len(world.scenario.steps):
        raise RuntimeError(f"only {world.steps_begun} of {len(world.scenario.steps)} steps ran")
    try:
        if not error:
            world.settle()
    except Unproven as unproven:
        error = unproven
    if error and (isinstance(error, Obstacle) or not isinstance(error, Broken | Unproven)):
        raise error
    found = [_broken_step(world, error)] if isinstance(error, Broken) else []
    for each in (*world.audit().breaches, *world.at_rest.breaches):
        if all(each.invariant != finding.invariant for finding in found):
            at = round(each.at, 2)
            found.append(
                Finding(invariant=each.invariant, object=each.object, expected=each.expected, seen=each.seen, at=at)
            )
    if error and not found:
        raise error
    return found


def _broken_step(world: World, error: Broken) -> Finding:
    return Finding(
        step=world.step.text,
        line=world.step.line,
        invariant=error.invariant,
        object=error.result.object + (f' on the worker "{world.step.worker}"' if world.step.worker else ""),
        expected=error.expected,
        seen=error.result.seen,
        at=round(world.sandbox.history.now(), 2),
        waited=round(error.waited, 1),
    )


def _health(world: World) -> str:
    """Says which parts answer now. A finding counts only if all that it could depend on do."""
    try:
        alive = list(world.drain(time.monotonic()))
    except Unproven as unanswered:
        return f"every controller answered afterwards, except that of {unanswered}; no API errors, no watch gaps"
    if world.scenario.needs & {"nodes", "containers"}:
        alive += {prove_scheduler(each.sandbox) for each in world.workers.values() or [world]}
    return f"answered afterwards: {', '.join(alive)}; no API errors, no watch gaps"


def prove_scheduler(sandbox: Sandbox) -> str:
    """Returns once the scheduler has said of a Pod that fits nowhere that it does not."""
    if not sandbox.has(("Namespace",), sandbox.namespace):
        sandbox.open_namespace(sandbox.namespace)
    unfit = blueprint("Pod", evidence.SCHEDULER_CANARY, {"nodeSelector": {SCENARIO_LABEL: "nowhere"}})
    created = sandbox.put(unfit, dry_run=False)
    seconds, since = sandbox.timeouts.canary, created["metadata"]["resourceVersion"]
    if not await_object(sandbox.api, created, lambda obj: bool(dig(obj, CONDITIONS)), seconds, since=since):
        raise Outage("scheduler", f"it took no notice of {describe(created)} within {seconds:.0f} s")
    return "scheduler"


def _may_lack_pods(world: World) -> bool:
    """Whether a policy of somebody else's cluster, and not the controllers, may be why there is no Pod."""
    history = world.sandbox.history
    has_pods = any(change.obj["kind"] == "Pod" for change in history.arrivals())
    return not world.session.disposable and history.follows("Pod") and not has_pods


def _rule_out_policies(world: World, events: list[Obj], *, is_violated: bool) -> None:
    """Raises Obstacle if a policy of the platform's could account for the outcome."""
    for event in events:
        if event.get("type") == "Warning" and (policy := world.policy_behind(message := event.get("message", ""))):
            raise Obstacle(f"{policy} refuses a controller's request: {world.plainly(message)}")
    if is_violated and world.sandbox.sway:
        raise Obstacle(world.sandbox.sway)
    if is_violated and (own := world.scenario.resources & world.session.policies.padded):
        raise Obstacle(f"a LimitRange or a ResourceQuota gives every container {min(own)}, which the scenario counts")


def _problem(failure: BaseException) -> Problem:
    if isinstance(failure, Outage):
        return Problem(part=failure.part, cause=failure.cause, log=failure.log)
    if isinstance(failure, Refused):
        return Problem(part=SERVER, cause=f"it refused a request that is no part of the rule: {failure}")
    log = "".join(traceback.format_exception(failure, limit=-6))
    return Problem(part="ktconform", cause=f"a defect in the suite or in a step: {failure!r}", log=log)


def judge(result: ScenarioResult, rule: Requirement, releases: Releases, gates_on: Collection[str] = ()) -> None:
    """Sets the outcome from the findings. A record can excuse a finding that was made, and do nothing else."""
    recorded = [each for each in rule.known if result.id in each.scenarios and each.applies(releases, gates_on)]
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
