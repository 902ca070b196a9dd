"""The worker clusters that a scenario asks for."""

import re
from typing import NamedTuple

from ktconform.spec.model import WORKER_NAME, Scenario

MANAGING = "as a MultiKueue manager"
"""The setting that every scenario with a worker needs."""
RELEASE = r"v\d+\.\d+\.\d+"
_ASKING = re.compile(rf'a worker "({WORKER_NAME})"(?: with Kueue ({RELEASE}) and Trainer ({RELEASE}))?')


class Wanted(NamedTuple):
    name: str
    kueue: str
    trainer: str
    """The releases, or empty for the usual ones."""


def wanted_by(scenario: Scenario) -> list[Wanted]:
    asking = (_ASKING.match(step.text) for step in scenario.steps)
    return [Wanted(*match.groups("")) for match in asking if match]
