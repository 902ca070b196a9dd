"""What the features must go on holding, from one release of the suite to the next."""

import re
from pathlib import Path

import pytest

from ktconform.language.phrases import definitions
from ktconform.language.suite import load_spec
from ktconform.observe.invariants import INVARIANTS
from ktconform.spec.selection import names_of

HERE = Path(__file__).parent


def test_every_released_id_still_selects_a_scenario_and_every_id_is_listed():
    spec = load_spec()
    released = set((HERE / "released-ids.txt").read_text().split())
    assert released <= {name for each in spec.each_scenario() for name in names_of(spec, each)}
    assert spec.scenarios.keys() <= released


@pytest.mark.parametrize("step", (HERE / "released-steps.txt").read_text().splitlines())
def test_a_released_phrase_still_has_one_meaning(step):
    assert sum(bool(re.fullmatch(each.phrase.pattern, step)) for each in definitions()) == 1


def test_every_catalogued_defect_is_recorded_but_those_that_are_no_violation():
    """B22 is an intended change, B37 and B38 are mismatched pairs, and O13 takes an upgrade."""
    recorded = {
        label for rule in load_spec().requirements.values() for each in rule.known for label in each.label.split(", ")
    }
    catalogue = {f"{letter}{n}" for letter, last in (("B", 38), ("D", 17), ("O", 17)) for n in range(1, last + 1)}
    assert catalogue - recorded == {"B22", "B37", "B38", "O13"}


def test_each_invariant_is_a_requirement_that_puts_itself_to_the_test():
    for name, (words, _) in INVARIANTS.items():
        for scenario in load_spec().requirements[name].scenarios:
            assert f"throughout, {words}" in [step.text for step in scenario.steps]
