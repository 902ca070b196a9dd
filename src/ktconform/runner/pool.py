"""Scenarios side by side, each on a thread of its own. Runs and proofs both hand out their work here."""

import contextlib
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ktconform.engine.outcome import Conclusion, abandoned
from ktconform.engine.restarts import Turns
from ktconform.engine.run import run_scenario
from ktconform.engine.session import Session
from ktconform.engine.world import World
from ktconform.errors import Outage
from ktconform.kube.history import SharedWatches
from ktconform.language.suite import Suite
from ktconform.model.kinds import JOB_KINDS
from ktconform.runner.footprints import Footprint
from ktconform.runner.health import HealthCheck
from ktconform.spec.model import Scenario

_GLANCE_SECONDS = 1.0
_STOP_SECONDS = 2.0


@dataclass(frozen=True)
class Task:
    scenario: Scenario
    labels: tuple[tuple[str, str], ...] = ()
    """For its namespace and its cluster-wide objects."""
    play: Callable[[Suite, Scenario, Session, Callable[[World], object]], Conclusion] | None = None
    """Runs in place of `run_scenario`. The scenario then only says what it needs."""

    @cached_property
    def footprint(self) -> Footprint:
        return Footprint.of(self.scenario)


@dataclass(eq=False)
class _Running:
    task: Task
    turns: Turns | None = None
    thread: threading.Thread | None = None
    world: World | None = None


class _Waiting:
    """The tasks that have not started. One that must wait lets those go first that will not hold it up."""

    def __init__(self, tasks: Iterable[Task], session: Session) -> None:
        self._new = iter(tasks)
        self._passed_over: list[Task] = []
        self._restarts = session.restarts

    def next_beside(self, running: list[_Running]) -> _Running | None:
        ahead = {each.task.footprint for each in running}
        for task in self._in_order():
            if any(map(task.footprint.clashes_with, ahead)):
                ahead.add(task.footprint)
                continue
            turns = self._restarts.enter(task.scenario.switches) if self._restarts else None
            if turns or not self._restarts:
                self._passed_over.remove(task)
                return _Running(task, turns)
        return None

    def _in_order(self) -> Iterator[Task]:
        yield from self._passed_over
        for task in self._new:
            self._passed_over.append(task)
            yield task


class Pool:
    def __init__(self, suite: Suite, workers: int, health: HealthCheck, tick: Callable[[], object] = lambda: None):
        """`tick` is called about once a second."""
        self._suite = suite
        self._workers = workers
        self._health = health
        self._tick = tick

    def run(self, session: Session, tasks: Iterable[Task], on_done: Callable[[Task, Conclusion], object]) -> None:
        """Takes each task only when there is room for it. Raises Outage once a part of the cluster has failed."""
        waiting, running = _Waiting(tasks, session), list[_Running]()
        ended: queue.SimpleQueue[tuple[_Running, Conclusion]] = queue.SimpleQueue()
        glanced_at = time.monotonic()
        with watching(session) as session, _stopping(running):
            while True:
                while len(running) < self._workers and (each := waiting.next_beside(running)):
                    running.append(each)
                    self._start(each, session, ended)
                if not running:
                    return
                with contextlib.suppress(queue.Empty):
                    done, conclusion = ended.get(timeout=_GLANCE_SECONDS)
                    if done in running:
                        running.remove(done)
                        if done.turns:
                            done.turns.restarts.leave(done.turns)
                        on_done(done.task, conclusion)
                        self._examine(session, conclusion)
                if time.monotonic() - glanced_at >= _GLANCE_SECONDS:
                    glanced_at = time.monotonic()
                    self._glance(session, running, ended)

    def _start(self, each: _Running, session: Session, ended: "queue.SimpleQueue[tuple[_Running, Conclusion]]") -> None:
        task = each.task

        def work() -> None:
            own = replace(session, labels=task.labels or session.labels, turns=each.turns)
            play = task.play or run_scenario
            try:
                conclusion = play(self._suite, task.scenario, own, lambda world: setattr(each, "world", world))
            except BaseException as error:
                conclusion = abandoned(self._suite.spec, task.scenario, error)
            ended.put((each, conclusion))

        each.thread = threading.Thread(target=work, name=task.scenario.id, daemon=True)
        each.thread.start()

    def _examine(self, session: Session, conclusion: Conclusion) -> None:
        if conclusion.problem and not conclusion.is_isolated:
            gap = session.watches and session.watches.gap
            if outage := self._health.examine(session, conclusion.problem) or gap:
                raise outage

    def _glance(
        self, session: Session, running: list[_Running], ended: "queue.SimpleQueue[tuple[_Running, Conclusion]]"
    ) -> None:
        """Looks for a dead part of the cluster, and gives up on any scenario that hangs."""
        if outage := self._health.glance():
            raise outage
        limit = session.timeouts.step
        for each in running:
            if (world := each.world) and time.monotonic() - world.step_began > limit:
                hang = Outage("scenario", f"it hangs: a step has not ended after {limit:.0f} s: {world.step.text}")
                world.sandbox.abort(hang)
                ended.put((each, abandoned(self._suite.spec, each.task.scenario, hang)))
        self._tick()


@contextlib.contextmanager
def watching(session: Session) -> Iterator[Session]:
    """Shares one watch of each kind of job, on a cluster of our own. Elsewhere scenarios watch only their own."""
    if not session.disposable:
        yield session
        return
    api, versions = session.connect(), session.dialect.api_versions()
    served = (api.served(versions[kind]).get(kind) for kind in sorted(JOB_KINDS & versions.keys()))
    with contextlib.closing(SharedWatches(api, filter(None, served))) as watches:
        yield replace(session, watches=watches)


@contextlib.contextmanager
def _stopping(running: list[_Running]) -> Iterator[None]:
    """Ends the scenarios that are still under way, so that they create nothing during the clean-up."""
    try:
        yield
    finally:
        for each in running:
            if each.turns:
                each.turns.restarts.abort(Outage("the run", "it has ended"))
            if each.world:
                each.world.sandbox.abort(Outage("the run", "it has ended"))
        deadline = time.monotonic() + _STOP_SECONDS
        for each in running:
            if each.thread:
                each.thread.join(max(deadline - time.monotonic(), 0))
