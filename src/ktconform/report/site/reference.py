"""The step reference: the definitions, joined to the steps that use them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ktconform.spec.model import Phrase, Scenario, Spec, Step, Term

NOTATION = "A step fills each slot. `[Words]` may be left out, and `(one|other)` or `one/other` is a choice."


@dataclass
class Entry:
    phrase: Phrase
    anchor: str
    scenarios: set[str] = field(default_factory=set)
    example: tuple[Scenario, Step] | None = None


class Reference:
    def __init__(self, spec: Spec, phrases: Sequence[Phrase], terms: Sequence[Term]) -> None:
        self.groups: dict[str, list[Entry]] = defaultdict(list)
        self.slots: dict[str, list[Term]] = defaultdict(list)
        self._patterns: list[tuple[re.Pattern[str], Entry]] = []
        self._by_text: dict[str, Entry | None] = {}
        for phrase in phrases:
            entry = Entry(phrase, self._free_anchor(phrase))
            self.groups[phrase.group].append(entry)
            self._patterns.append((re.compile(phrase.pattern), entry))
        for term in terms:
            self.slots[term.slot].append(term)
        for scenario in spec.each_scenario():
            for step in scenario.steps:
                if used := self.entry_of(step):
                    used.scenarios.add(scenario.id)
                    used.example = used.example or (scenario, step)

    def __len__(self) -> int:
        return len(self._patterns)

    def entry_of(self, step: Step) -> Entry | None:
        if step.text not in self._by_text:
            matching = (entry for pattern, entry in self._patterns if pattern.fullmatch(step.action))
            self._by_text[step.text] = next(matching, None)
        return self._by_text[step.text]

    def _free_anchor(self, phrase: Phrase) -> str:
        anchor = "-".join(["step", *re.findall(r"[a-z0-9]+", phrase.template.lower())])
        while any(entry.anchor == anchor for _, entry in self._patterns):
            anchor += "-"
        return anchor
