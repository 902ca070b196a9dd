"""Stopping and starting controllers for scenarios that share a cluster."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ktconform.errors import Outage
from ktconform.spec.model import Switch


@dataclass(eq=False)
class Turns:
    """One running scenario's way through its stops and starts. Most scenarios have none."""

    restarts: "Restarts"
    script: tuple[Switch, ...]
    done: int = 0
    is_waiting: bool = False

    def take(self) -> None:
        """Returns once the next stop or start has been made."""
        self.restarts.wait_for(self)

    def finish(self) -> None:
        """Goes through what is left of the script, so that every controller runs again."""
        while self.done < len(self.script):
            self.take()


class Restarts:
    """Makes a stop or start only when every running scenario waits for one, and once for all that have the same script.

    Those scenarios then run to their end before another script begins, so none is disturbed after its own first stop.
    """

    def __init__(self, perform: Callable[[Switch], object]) -> None:
        self._perform = perform
        self._changed = threading.Condition()
        self._running: list[Turns] = []
        self._is_switching = False
        self._outage: Outage | None = None

    def enter(self, script: Sequence[Switch]) -> Turns | None:
        """Lets a scenario start, unless a script is under way or the scenario would hold one up."""
        with self._changed:
            ahead = [each for each in self._running if each.done < len(each.script)]
            if self._is_switching or any(each.done or not script for each in ahead):
                return None
            self._running.append(Turns(self, _completed(script)))
            return self._running[-1]

    def leave(self, turns: Turns) -> None:
        with self._changed:
            self._running.remove(turns)
            self._changed.notify_all()

    def abort(self, outage: Outage) -> None:
        """Ends every wait with this outage, now and later."""
        with self._changed:
            self._outage = self._outage or outage
            self._changed.notify_all()

    def wait_for(self, turns: Turns) -> None:
        with self._changed:
            turns.is_waiting = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._outage or not turns.is_waiting or self._leader() is turns)
            if self._outage:
                raise self._outage
            if not turns.is_waiting:
                return
            self._is_switching = True
        try:
            self._perform(turns.script[turns.done])
        except Outage as outage:
            self.abort(outage)
            raise
        with self._changed:
            for each in [each for each in self._running if (each.script, each.done) == (turns.script, turns.done)]:
                each.done, each.is_waiting = each.done + 1, False
            self._is_switching = False
            self._changed.notify_all()

    def _leader(self) -> Turns | None:
        """The scenario that is to make the next switch: of those that are furthest on, the first."""
        if self._is_switching or not all(each.is_waiting for each in self._running):
            return None
        return max(self._running, key=lambda each: each.done)


def _completed(script: Sequence[Switch]) -> tuple[Switch, ...]:
    """The script, followed by a start of whatever it leaves stopped."""
    is_on = {name: switch.on for switch in script for name in switch.controllers}
    stopped = tuple(name for name, on in is_on.items() if not on)
    return (*script, Switch(stopped, on=True)) if stopped else tuple(script)
