"""How far a series of Go builds is, and how long the rest will take at the pace so far."""

import time
from collections.abc import Callable, Mapping

from ktconform.releases.cache import Say

_SECONDS_BETWEEN_LINES = 30
_PRIOR_SECONDS = 20
"""The estimate counts so many seconds as built at the usual pace, so that the first packages do not swing it."""


class BuildProgress:
    def __init__(self, usual: Mapping[str, int], say: Say, clock: Callable[[], float] = time.monotonic) -> None:
        """`usual` has the seconds that each build usually takes, by its title."""
        self._usual = usual
        self._say = say
        self._clock = clock
        self._parts = dict.fromkeys(usual, 0.0)
        self._began: float | None = None
        self._said_at = 0.0

    def note(self, title: str, done: int, total: int) -> None:
        """Takes in how many of a build's packages are compiled. Says so at its start, and then twice a minute."""
        now = self._clock()
        self._began = now if self._began is None else self._began
        self._parts[title] = min(done / (total or 1), 1)
        if done and now - self._said_at < _SECONDS_BETWEEN_LINES:
            return
        self._said_at = now
        built = sum(self._usual[name] * part for name, part in self._parts.items())
        pace = (now - self._began + _PRIOR_SECONDS) / (built + _PRIOR_SECONDS)
        minutes = max(1, round((sum(self._usual.values()) - built) * pace / 60))
        scope = f" for all {len(self._usual)} programs" * (len(self._usual) > 1)
        self._say(f"Building {title} (once): {min(done, total)} of {total} packages; about {minutes} min left{scope}")
