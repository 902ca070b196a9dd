"""The pytest plugin: it ties each test to its scenario in the spec, and turns what happened into an outcome."""

import os
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest
from pytest_bdd.scenario import scenario_wrapper_template_registry

from ktconform.errors import BadInput, Outage
from ktconform.layout import FEATURES
from ktconform.report.model import ScenarioResult
from ktconform.runner import plan, workers
from ktconform.runner.collector import CHANNEL
from ktconform.runner.conclusion import Conclusion, conclude
from ktconform.runner.phases import Phases
from ktconform.scenario.canary import Rounds
from ktconform.scenario.session import Session
from ktconform.scenario.waits import Drain
from ktconform.scenario.world import World
from ktconform.spec.lint import known_tags
from ktconform.spec.model import Scenario
from ktconform.spec.reader import load_spec

_SCENARIO = pytest.StashKey[Scenario]()
_GIVEN = pytest.StashKey[tuple[Session, Drain]]()
_CONCLUSION = pytest.StashKey[Conclusion]()


def pytest_configure(config: pytest.Config) -> None:
    try:
        tags = known_tags(load_spec())
    except BadInput as error:
        raise pytest.UsageError(str(error)) from error
    for tag in tags:
        config.addinivalue_line("markers", f"{tag}: a tag in the features")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    spec = load_spec()
    for item in items:
        template = scenario_wrapper_template_registry.get(getattr(item, "obj", print))
        if template and template.rule and Path(template.feature.filename).is_relative_to(FEATURES):
            rule = next(tag for tag in template.rule.tags if tag in spec.requirements)
            row = getattr(getattr(item, "callspec", None), "params", {}).get("_pytest_bdd_example")
            name = f"{rule}/{row['id']}" if row else next(tag for tag in template.tags if tag in spec.scenarios)
            item.stash[_SCENARIO] = scenario = spec.scenarios[name]
            for tag in (name, *spec.requirements[rule].aliases, *scenario.controllers):
                item.add_marker(tag)
    # Kueue restarts whenever the settings change.
    items.sort(key=lambda item: sorted(item.stash[_SCENARIO].settings) if _SCENARIO in item.stash else [])


@pytest.fixture
def world(request: pytest.FixtureRequest) -> Iterator[World]:
    scenario = request.node.stash[_SCENARIO]
    session, drain = request.node.stash.get(_GIVEN, None) or _enter(request.getfixturevalue("phases"), scenario)
    world = World(session, scenario, drain)
    yield world
    world.stage.history.close()


def _enter(phases: Phases, scenario: Scenario) -> tuple[Session, Drain]:
    if result := plan.ruling(load_spec(), scenario, phases.cluster):
        pytest.skip(f"{result.outcome}: {result.reason}")
    try:
        session = phases.enter(plan.configuration_for(scenario, phases.cluster))
    except Outage as outage:
        pytest.exit(f"{outage}\n{outage.log}", 3)
    return session, Rounds(session).after


def pytest_bdd_before_step(request: pytest.FixtureRequest, step: Any) -> None:
    if _SCENARIO in request.node.stash:
        request.getfixturevalue("world").begin_step(step.name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    if _SCENARIO not in item.stash or not isinstance(item, pytest.Function):
        return (yield)
    error: Exception | None = None
    try:
        yield
    except Exception as raised:
        error = raised
    the_world = item.funcargs["world"]
    assert isinstance(the_world, World)
    item.stash[_CONCLUSION] = conclusion = conclude(the_world, load_spec(), error)
    if _GIVEN not in item.stash:
        _tell_pytest(conclusion.result)
    return None


def _tell_pytest(result: ScenarioResult) -> None:
    told = [f"{each.place}\n  {each.object}\n  expected {each.expected}\n  saw {each.seen}" for each in result.findings]
    if result.outcome in ("known-violation", "not-implemented"):
        summaries = (each.known.summary for each in result.findings if each.known)
        pytest.xfail("; ".join([f"{result.id} {result.outcome}", *dict.fromkeys(summaries)]))
    if result.outcome != "passed":
        pytest.fail("\n".join([f"{result.id} {result.outcome}: {result.reason or result.title}", *told]), pytrace=False)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool | None:
    """Under `ktconform run`, this process runs nothing itself. It forks for each scenario that it is sent."""
    if CHANNEL not in os.environ or session.testsfailed:
        return None
    items = {item.stash[_SCENARIO].id: item for item in session.items}

    def perform(name: str, given: Session, drain: Drain) -> Conclusion:
        item = items[name]
        item.stash[_GIVEN] = given, drain
        item.ihook.pytest_runtest_setup(item=item)
        item.ihook.pytest_runtest_call(item=item)
        return item.stash[_CONCLUSION]

    workers.serve(int(os.environ[CHANNEL]), perform)
    return True
