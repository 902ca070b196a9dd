"""What was removed, substituted or skipped on the way from the files to the copy."""

from collections.abc import Iterator
from typing import Literal

Action = Literal["removed", "substituted", "skipped"]


class Notes:
    def __init__(self) -> None:
        self._notes: dict[tuple[Action, str], dict[str, None]] = {}
        self.gaps: dict[tuple[str, str], dict[str, None]] = {}
        """The subjects of each gap, by its name and its text."""

    def gap(self, name: str, what: str, *subjects: object) -> None:
        """Records something that was not tried and could hide harm. `name` is the word that `--accept` takes."""
        self.gaps.setdefault((name, what), {}).update(dict.fromkeys(map(str, subjects)))

    def add(self, action: Action, what: str, *subjects: object) -> None:
        self._notes.setdefault((action, what), {}).update(dict.fromkeys(map(str, subjects)))

    def __iter__(self) -> Iterator[tuple[Action, str, list[str]]]:
        return ((action, what, list(subjects)) for (action, what), subjects in sorted(self._notes.items()))
