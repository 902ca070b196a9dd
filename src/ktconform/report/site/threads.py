"""The founding threads, joined to the requirements that came of them."""

from dataclasses import dataclass
from pathlib import Path

from ktconform.files import read_yaml
from ktconform.spec.model import Requirement, Spec

_TONES = {"shipped": "good", "superseded": "neutral", "never shipped": "info"}


@dataclass(frozen=True)
class Part:
    asked: str
    shipped: str
    state: str
    ids: list[str]
    requirements: list[Requirement]

    @property
    def tone(self) -> str:
        return _TONES.get(self.state, "warn")


@dataclass(frozen=True)
class Thread:
    reference: str
    title: str
    summary: str
    parts: list[Part]
    others: list[Requirement]
    """Those that cite the thread, and are in none of its parts."""

    @property
    def page(self) -> str:
        return f"thread-{self.reference.replace('#', '-')}.html"

    @property
    def requirements(self) -> list[Requirement]:
        return [*(rule for part in self.parts for rule in part.requirements), *self.others]


def load(spec: Spec) -> list[Thread]:
    by_name = {name: rule for rule in spec.requirements.values() for name in (*rule.aliases, rule.id)}
    threads = []
    for entry in read_yaml(Path(__file__).with_name("threads.yaml")):
        parts = []
        for part in entry["parts"]:
            rules = {by_name[name].id: by_name[name] for name in part["requirements"] if name in by_name}
            parts.append(Part(part["asked"], part["shipped"], part["state"], part["requirements"], [*rules.values()]))
        placed = {rule.id for part in parts for rule in part.requirements}
        citing = [rule for rule in spec.requirements.values() if entry["reference"] in rule.sources]
        others = [rule for rule in citing if rule.id not in placed]
        threads.append(Thread(entry["reference"], entry["title"], entry["summary"], parts, others))
    return [thread for thread in threads if thread.requirements]
