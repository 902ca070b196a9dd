"""Trying orders on a local cluster. Each shift has a new one, so that nothing builds up over the hours."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ktconform.clusters.local.cluster import LocalCluster
from ktconform.engine.outcome import Conclusion
from ktconform.engine.session import Session
from ktconform.errors import Outage
from ktconform.explore.ledger import Order
from ktconform.explore.player import Player
from ktconform.explore.sequences import SUITE, Sequence
from ktconform.explore.shrinking import Trial
from ktconform.explore.sightings import Sighting
from ktconform.observe.timeouts import Timeouts
from ktconform.report.model import Crash, Usage
from ktconform.report.words import step_lines
from ktconform.runner import logs
from ktconform.runner.health import HealthCheck
from ktconform.runner.logged import errors_in
from ktconform.runner.meter import Meter
from ktconform.runner.phases import Phases
from ktconform.runner.pool import Pool, Task

_ORDERS_OF_A_SHIFT = 600


@dataclass
class Shifts:
    new_cluster: Callable[[], LocalCluster]
    timeouts: Timeouts
    workers: int
    controllers: frozenset[str] = frozenset()
    """Those that the orders may need."""
    tick: Callable[[], object] = lambda: None
    prepare: Callable[[LocalCluster, Session], Session] = lambda _, session: session
    """Called on each cluster once it works."""
    crashes: list[Crash] = field(default_factory=list)
    usages: list[Usage] = field(default_factory=list)

    def work(self, take: Callable[[], Order | None]) -> None:
        """Runs one shift. It ends once `take` has nothing to give, and nothing is under way."""
        with self.new_cluster() as cluster:
            health, meter, feed = HealthCheck(cluster), Meter(cluster, self.workers), _Feed(take, self.workers)
            self.usages.append(meter.usage)

            def tick() -> None:
                meter.sample()
                self.tick()

            try:
                cluster.prepare()
                cluster.provide(self.controllers)
                session = Phases(cluster, self.timeouts).enter(cluster.configurations()[0])
                Pool(SUITE, self.workers, health, tick).run(self.prepare(cluster, session), feed, feed.on_done)
            except Outage as outage:
                raise health.behind(outage) from None
            finally:
                meter.sample(final=True)
                self._read_logs(cluster, feed)

    def _read_logs(self, cluster: LocalCluster, feed: "_Feed") -> None:
        lines, crashes = logs.scan(cluster.logs(), {name: name for name in feed.scripts})
        for conclusion in feed.broken:
            conclusion.files |= lines.get(conclusion.namespace, {})
            conclusion.result.logged = errors_in(conclusion.files)
        for crash in crashes:
            if all(_gist(each) != _gist(crash) for each in self.crashes):
                self.crashes.append(crash.model_copy(update={"scenario": feed.scripts.get(crash.scenario, "")}))


def _gist(crash: Crash) -> list[str]:
    """The places in the controller's source that a trace names."""
    return [word for word in crash.trace.split() if ".go:" in word]


class _Feed(Iterator[Task]):
    """Orders as tasks, no more at a time than can run. It may have more after it has said that it has none."""

    def __init__(self, take: Callable[[], Order | None], workers: int) -> None:
        self._take = take
        self._workers = workers
        self._left = _ORDERS_OF_A_SHIFT
        self._open: dict[int, Order] = {}
        self.scripts: dict[str, str] = {}
        """By namespace, the steps that ran there."""
        self.broken: list[Conclusion] = []
        """The features that broke."""

    def __next__(self) -> Task:
        if not (self._left and len(self._open) < self._workers and (order := self._take())):
            raise StopIteration
        what = order.what
        task = Task(what.scenario, play=Player(what)) if isinstance(what, Sequence) else Task(what)
        self._open[id(task)], self._left = order, self._left - 1
        return task

    def on_done(self, task: Task, conclusion: Conclusion) -> None:
        player, findings = task.play, conclusion.result.findings
        self.scripts[conclusion.namespace] = "\n".join(step_lines(conclusion.result.steps))
        if isinstance(player, Player):
            trial = Trial(conclusion, Sighting.of(player, findings[0]) if findings else None, player.effects)
        else:
            trial = Trial(conclusion)
            self.broken += [conclusion] * bool(findings)
        self._open.pop(id(task)).tell(trial)
