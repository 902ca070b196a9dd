"""The pytest plugin: it ties each test to its scenario in the spec, and turns what happened into an outcome."""

import re
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any

import pytest

from ktconform.clusters.base import Cluster
from ktconform.engine.outcome import conclude
from ktconform.engine.session import Session
from ktconform.engine.world import World
from ktconform.errors import BadInput, Outage
from ktconform.language.suite import load_spec
from ktconform.report.model import ScenarioResult
from ktconform.runner import plan
from ktconform.runner.fleet import Fleet
from ktconform.runner.phases import Phases
from ktconform.spec import profiles
from ktconform.spec.lint import known_tags
from ktconform.spec.model import Scenario, Spec

_SCENARIO = pytest.StashKey[Scenario]()
_PROFILES = pytest.StashKey[list[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("ktconform").addoption(
        "--profile", action="append", metavar="NAME,...", help="the profiles to run, or all (default: as ktconform run)"
    )


def pytest_configure(config: pytest.Config) -> None:
    try:
        tags = known_tags(load_spec())
        config.stash[_PROFILES] = profiles.resolve(config.getoption("--profile"))
    except BadInput as error:
        raise pytest.UsageError(str(error)) from error
    for tag in tags:
        config.addinivalue_line("markers", f"{tag}: a tag in the features")
    for name, profile in profiles.profiles().items():
        config.addinivalue_line("markers", f"profile-{name}: {profile.covers}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    spec = load_spec()
    for item in items:
        if scenario := _scenario_of(item, spec):
            item.stash[_SCENARIO] = scenario
            for tag in (*_own_markers(scenario, spec), *scenario.controllers):
                item.add_marker(tag)
    if left_out := dict.fromkeys(item for item in items if not _is_wanted(item, item.config)):
        items[0].config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]
    # Kueue restarts whenever the settings change.
    items.sort(key=lambda item: sorted(item.stash[_SCENARIO].settings) if _SCENARIO in item.stash else [])


def _own_markers(scenario: Scenario, spec: Spec) -> tuple[str, ...]:
    """The markers that name a scenario, its rule or its profile, unlike broad ones such as `kueue`."""
    rule = spec.requirements[scenario.requirement]
    return scenario.id, rule.id, *rule.aliases, f"profile-{scenario.profile}"


def _is_wanted(item: pytest.Item, config: pytest.Config) -> bool:
    """Without `--profile`, a scenario outside the default profiles runs only if a marker or a node id names it."""
    if not (scenario := item.stash.get(_SCENARIO, None)):
        return True
    if asked := config.stash[_PROFILES]:
        return scenario.profile in asked
    marked = set(re.findall(r"[^\s()]+", config.getoption("markexpr")))
    tests = {argument.partition("::")[2] for argument in config.args}
    return (
        scenario.profile in profiles.default_profiles()
        or not marked.isdisjoint(_own_markers(scenario, load_spec()))
        or not tests.isdisjoint({item.name, item.name.partition("[")[0]})
    )


def _scenario_of(item: pytest.Item, spec: Spec) -> Scenario | None:
    """The scenario of a test item. pytest-bdd turns tags into markers, and a row of Examples into a parameter."""
    tags = [marker.name for marker in item.iter_markers()]
    rows = [row for row in getattr(getattr(item, "callspec", None), "params", {}).values() if isinstance(row, dict)]
    ids = [*tags, *(f"{tag}/{row.get('id')}" for tag in tags for row in rows)]
    return next((spec.scenarios[name] for name in ids if name in spec.scenarios), None)


@pytest.fixture(scope="session")
def fleet(phases: Phases) -> Fleet:
    return Fleet(phases)


def controllers_for(items: list[pytest.Item], cluster: Cluster) -> set[str]:
    """Those that the scenarios among the items need, as far as they are to run."""
    scenarios = (item.stash[_SCENARIO] for item in items if _SCENARIO in item.stash)
    return {name for each in scenarios if not plan.ruling(load_spec(), each, cluster) for name in each.controllers}


@pytest.fixture
def world(request: pytest.FixtureRequest) -> Iterator[World]:
    scenario = request.node.stash[_SCENARIO]
    session = _enter(request.getfixturevalue("fleet"), scenario)
    turns = session.restarts.enter(scenario.switches) if session.restarts else None
    world = World(replace(session, turns=turns), scenario)
    yield world
    world.close()
    if turns:
        turns.restarts.leave(turns)


def _enter(fleet: Fleet, scenario: Scenario) -> Session:
    phases = fleet.phases
    if result := plan.ruling(load_spec(), scenario, phases.cluster):
        pytest.skip(f"{result.outcome}: {result.reason}")
    try:
        return fleet.enter(plan.configuration_for(scenario, phases.cluster), [scenario])
    except Outage as outage:
        pytest.exit(f"{outage}\n{outage.log}", 3)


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
    _tell_pytest(conclude(the_world, load_spec(), error).result)
    return None


def _tell_pytest(result: ScenarioResult) -> None:
    told = [f"{each.place}\n  {each.object}\n  expected {each.expected}\n  saw {each.seen}" for each in result.findings]
    if result.outcome in ("known-violation", "not-implemented"):
        summaries = (each.known.summary for each in result.findings if each.known)
        pytest.xfail("; ".join([f"{result.id} {result.outcome}", *dict.fromkeys(summaries)]))
    if result.outcome != "passed":
        pytest.fail("\n".join([f"{result.id} {result.outcome}: {result.reason or result.title}", *told]), pytrace=False)
