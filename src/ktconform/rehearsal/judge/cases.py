"""`clusters/upgrade-cases.yaml`: explanations for what was seen."""

import re
from dataclasses import dataclass, field
from functools import cache

from ktconform.files import read_yaml
from ktconform.layout import CLUSTERS


@dataclass(frozen=True)
class Case:
    seen: str
    explanation: str = ""
    reports: list[str] = field(default_factory=list)
    remedy: str = ""


@cache
def _cases(section: str) -> list[Case]:
    return [Case(**entry) for entry in read_yaml(CLUSTERS / "upgrade-cases.yaml")[section]]


def fitting(section: str, texts: list[str]) -> list[Case]:
    return [case for case in _cases(section) if any(re.search(case.seen, text) for text in texts)]
