"""Hands the step definitions and the features to pytest-bdd."""

import pytest
from pytest_bdd import parsers, scenarios, step

from ktconform.language.phrases import definitions
from ktconform.layout import FEATURES

pytestmark = pytest.mark.usefixtures("world")

for definition in definitions():
    step(parsers.re(definition.phrase.pattern), converters=definition.converters)(definition.function)

scenarios(str(FEATURES), encoding="utf-8-sig")
