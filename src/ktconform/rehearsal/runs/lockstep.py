"""Keeping the two sides of a contest in step, each on its own cluster and thread."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Lockstep:
    _to: "SimpleQueue[Any]"
    _from: "SimpleQueue[Any]"

    @classmethod
    def pair(cls) -> tuple["Lockstep", "Lockstep"]:
        there: SimpleQueue[Any] = SimpleQueue()
        back: SimpleQueue[Any] = SimpleQueue()
        return cls(there, back), cls(back, there)

    def exchange(self, ours: T, check: Callable[[], None]) -> T:
        """Waits for what the other side has at this point. `check` raises if there is no reason to wait any more."""
        self._to.put(ours)
        while True:
            with contextlib.suppress(Empty):
                theirs: T = self._from.get(timeout=1)
                return theirs
            check()
