"""The ways in which a step holds a claim against a history. Each ends on a watch event or a named bound."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from ktconform.kube.history import History
from ktconform.scenario.findings import Broken, Look
from ktconform.scenario.scene import Scene
from ktconform.scenario.stage import Stage

Claim = Callable[[Scene], Look]
Drain = Callable[[float], list[str]]
"""`Rounds.after`, wherever that runs."""
_NEVER = (-1.0, -1.0)


class Observer:
    def __init__(self, stage: Stage, drain: Drain) -> None:
        self._drain = drain
        self._stage = stage
        self._history = stage.history
        self._timeouts = stage.timeouts
        self._scene = Scene()
        self._applied = 0
        self._rested_at = _NEVER

    def scene(self) -> Scene:
        for change in self._history.arrivals(self._applied):
            self._scene.apply(change)
            self._applied += 1
        return self._scene

    def revision(self) -> int:
        return max((change.revision for change in self._history.arrivals()), default=0)

    def scene_at(self, revision: int) -> Scene:
        scene = Scene()
        for change in self._history.changes():
            if change.revision <= revision:
                scene.apply(change)
        return scene

    def _last_change(self) -> float:
        """When the scenario's objects last changed. Events are only talk."""
        return next((each.at for each in reversed(self._history.arrivals()) if each.obj["kind"] != "Event"), 0.0)

    def _until_quiet(self, probe: Callable[[], Look], quiet: float, since: float, deadline: float) -> Look:
        """The probe's first true answer, or its last once nothing has changed for `quiet` seconds after `since`."""
        while True:
            left = min(max(since, self._last_change()) + quiet, deadline) - self._history.now()
            look = self._history.wait(probe, max(left, 0))
            if look or left <= 0:
                return look

    def rest(self, probe: Callable[[], Look] = lambda: Look(False, "")) -> Look:
        """Returns once the controllers have done all that they are going to do, or as soon as the probe holds.

        That is when the objects are quiet before and after each controller has worked off its queue.
        """
        now, quiet = self._history.now, self._timeouts.quiet
        deadline = now() + self._timeouts.limit
        while (self._last_change(), self._stage.last_write) != self._rested_at:
            if look := self._until_quiet(probe, quiet, 0, min(deadline, now() + self._timeouts.patience)):
                return look
            mark = (self._last_change(), self._stage.last_write)
            self._drain(self._history.began + max(mark))
            if look := self._history.wait(probe, quiet):
                return look
            self._history.catch_up(self._timeouts.request)
            if self._last_change() == mark[0]:
                self._rested_at = mark
            elif now() >= deadline:
                break
        return probe()

    def _await(self, expected: str, probe: Callable[[], Look]) -> None:
        began = self._history.now()
        deadline = began + self._timeouts.limit
        while not self._until_quiet(probe, self._timeouts.patience, began, deadline):
            before = self._last_change()
            self._rested_at = _NEVER
            if look := self.rest(probe):
                return
            if self._last_change() == before or self._history.now() >= deadline:
                raise Broken(expected, look, self._history.now() - began)

    def eventually(self, expected: str, claim: Claim) -> None:
        self._await(expected, lambda: claim(self.scene()))

    def once(self, expected: str, claim: Claim, since: int = 0) -> "_Search":
        """It holds now, has held at some moment, or comes to."""
        search = _Search(self._history, claim, since)
        self._await(expected, lambda: search() or Look(False, (now := claim(self.scene())).seen, now.object))
        return search

    def steadily(self, expected: str, claim: Claim) -> None:
        """It holds, and goes on holding at every change until the controllers are at rest."""
        self.eventually(expected, claim)
        since = max((change.revision for change in self._history.arrivals(0, self._applied)), default=0)
        self.never(expected, lambda scene: replace(look := claim(scene), holds=not look), since)

    def never(self, expected: str, claim: Claim, since: int = 0) -> None:
        """It has held at no moment, and does not before the controllers are at rest."""
        began, search = self._history.now(), _Search(self._history, claim, since)
        if search() or self.rest(search):
            # Watches of different kinds arrive out of step, so only a complete history can convict.
            self._history.catch_up(self._timeouts.request)
            if look := search() or self.rest(search):
                raise Broken(expected, look, self._history.now() - began)

    def in_order(self, claims: list[tuple[str, Claim]], since: int) -> None:
        """After revision `since`, each comes to hold no earlier than the one before it."""
        searches = [(text, self.once(text, claim, since)) for text, claim in claims]
        self._history.catch_up(self._timeouts.request)
        for (first, earlier), (second, later) in pairwise(searches):
            if not (earlier() and later()) or later.revision < earlier.revision:
                raise Broken(f"{first}, and then {second}", Look(False, f"{second} came first"))


class _Search:
    """The first moment after a revision at which a claim held, in the cluster's order."""

    def __init__(self, history: History, claim: Claim, since: int) -> None:
        self._history = history
        self._claim = claim
        self._since = since
        self._arrived = 0
        self._look = Look(False, "")
        self.revision = math.inf

    def __call__(self) -> Look:
        """Only the moments from the earliest new change onwards are looked at again."""
        new = self._history.arrivals(self._arrived)
        self._arrived += len(new)
        start = min((change.revision for change in new), default=math.inf)
        if start < self.revision:
            self._look, self.revision, scene = Look(False, ""), math.inf, Scene()
            for change in self._history.changes():
                scene.apply(change)
                if change.revision >= start and change.revision > self._since and (look := self._claim(scene)):
                    self._look, self.revision = look, change.revision
                    break
        return self._look
