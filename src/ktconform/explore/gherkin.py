"""A sighting as a feature file, which `ktconform run --features` takes."""

import tempfile
from dataclasses import replace
from pathlib import Path

from ktconform.explore.sequences import RULE
from ktconform.explore.sightings import Sighting
from ktconform.language.lint import suite_from
from ktconform.spec.model import Scenario

SLUG = "shortest"


def text_of(sighting: Sighting, name: str) -> str:
    """The text of the file `NAME.feature`. Its one scenario has the id `NAME/shortest`."""
    lines = [f"Feature: {sighting.title}", "  The scenario states the right behaviour, and fails.", ""]
    lines += [f"  @{name}/{SLUG}", f"  Scenario: {sighting.title}"]
    keywords = ["", *(step.keyword for step in sighting.script)]
    for step, before in zip(sighting.script, keywords, strict=False):
        lines.append(f"    {'And' if step.keyword == before else step.keyword} {step.text}")
    return "\n".join(lines) + "\n"


def scenario_of(sighting: Sighting) -> Scenario:
    """Its feature, read and linted as any user's is."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "finding.feature")
        path.write_text(text_of(sighting, path.stem), encoding="utf-8")
        [scenario] = suite_from([path]).spec.each_scenario()
    return replace(scenario, requirement=RULE)
