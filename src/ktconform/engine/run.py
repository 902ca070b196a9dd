"""The one function that runs a scenario."""

from collections.abc import Callable

from ktconform.engine.outcome import Conclusion, conclude
from ktconform.engine.session import Session
from ktconform.engine.transcript import Recorder
from ktconform.engine.world import World
from ktconform.language.phrases import call_with
from ktconform.language.suite import Suite
from ktconform.observe.checks import Broken, CheckResult
from ktconform.spec.model import Scenario, Step


def run_scenario(
    suite: Suite, scenario: Scenario, session: Session, on_start: Callable[[World], object] = lambda _: None
) -> Conclusion:
    """Runs the steps in a sandbox of their own, holds the history to the invariants, and gives the outcome.

    It is safe from any thread, and whatever a step raises becomes part of the outcome.
    """
    world, error = World(session, scenario), None
    recorder = Recorder(world)
    on_start(world)
    try:
        for step in scenario.steps:
            world.begin_step(step.text)
            perform(suite, step, world)
    except (Exception, SystemExit) as raised:
        error = raised
    try:
        recorder.stop()
        conclusion = conclude(world, suite.spec, error)
        recorder.attach(suite, conclusion.result)
        return conclusion
    finally:
        world.close()


def perform(suite: Suite, step: Step, world: World) -> None:
    """Runs one step. A user's check may also fail by a plain `assert`, or by returning something false."""
    [definition] = suite.vocabulary.matching(step)
    is_check = definition.role in ("check", "answer")
    try:
        returned = call_with(definition.function, definition.arguments(step) | {"world": world.of_step()})
    except AssertionError as failed:
        if isinstance(failed, Broken) or not is_check:
            raise
        returned = CheckResult(False, str(failed) or "an assertion of the step failed")
    if is_check and returned is not None and not returned:
        seen = returned if isinstance(returned, CheckResult) else CheckResult(False, f"the step returned {returned!r}")
        raise Broken(step.text, seen)
