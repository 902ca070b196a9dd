"""The account while it is being written."""

from collections.abc import Collection

from ktconform.rehearsal.gaps import GAPS
from ktconform.rehearsal.model import Item, Status


class Account:
    """The account while it is written. A subject can be in several gaps, and otherwise keeps its first entry."""

    def __init__(self) -> None:
        self._gaps: dict[tuple[str, str], dict[str, None]] = {}
        self._names: dict[str, set[str]] = {}
        self._others: dict[str, tuple[Status, str]] = {}

    def __contains__(self, subject: str) -> bool:
        return subject in self._names or subject in self._others

    def gaps_of(self, subject: object) -> set[str]:
        return self._names.get(str(subject), set())

    def gap(self, name: str, what: str, *subjects: object) -> None:
        self._gaps.setdefault((name, what), {}).update(dict.fromkeys(map(str, subjects)))
        for subject in subjects:
            self._names.setdefault(str(subject), set()).add(name)

    def exercised(self, what: str, *subjects: object) -> None:
        for subject in subjects:
            self._others.setdefault(str(subject), ("exercised", what))

    def irrelevant(self, what: str, *subjects: object) -> None:
        for subject in subjects:
            self._others.setdefault(str(subject), ("irrelevant", what))

    def items(self, accepted: Collection[str]) -> list[Item]:
        """The gaps, then what was exercised, then the rest."""
        order = {name: position for position, name in enumerate(GAPS)}
        gaps = [
            Item(status="gap", gap=name, what=what, subjects=list(subjects), accepted=name in accepted)
            for (name, what), subjects in self._gaps.items()
        ]
        gaps.sort(key=lambda item: order.get(item.gap, len(order)))
        others: dict[tuple[Status, str], Item] = {}
        for subject, (status, what) in self._others.items():
            if subject not in self._names:
                others.setdefault((status, what), Item(status=status, what=what)).subjects.append(subject)
        return gaps + sorted(others.values(), key=lambda item: item.status)
