"""Hands the step definitions and the features to pytest-bdd."""

import pytest
from pytest_bdd import parsers, scenarios, step

from ktconform.engine.run import perform
from ktconform.engine.world import World
from ktconform.language.phrases import definitions
from ktconform.language.suite import our_suite
from ktconform.layout import FEATURES
from ktconform.spec.model import ON_WORKER

pytestmark = pytest.mark.usefixtures("world")

for definition in definitions():
    step(parsers.re(definition.phrase.pattern), converters=definition.converters)(definition.function)


@step(parsers.re(f"{ON_WORKER.pattern}.+"))
def on_a_worker(world: World) -> None:
    perform(our_suite(), world.step, world)


scenarios(str(FEATURES), encoding="utf-8-sig")
