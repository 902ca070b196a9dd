"""The worker clusters of a phase, which run only while scenarios need them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from multiprocessing.pool import ThreadPool

from ktconform.clusters import shipped
from ktconform.clusters.local.cluster import LocalCluster
from ktconform.clusters.local.workers import Credentials, Sources
from ktconform.dialects.kueue_config import KueueConfiguration
from ktconform.engine.session import Session, Worker
from ktconform.errors import Outage
from ktconform.language.workers import wanted_by
from ktconform.observe.timeouts import AcrossClusters
from ktconform.runner.phases import Phases
from ktconform.runner.pool import watching
from ktconform.spec.model import Scenario

Berth = tuple[Sources, int]
"""The first, second or later worker that runs these programs. Scenarios share it."""


@dataclass
class _Member:
    title: str
    cluster: LocalCluster
    phases: Phases
    credentials: Credentials | None = None


class Fleet:
    """A cluster under one configuration after another, with the workers that the scenarios of each ask for."""

    def __init__(self, phases: Phases) -> None:
        self.phases = phases
        self._members: dict[Berth, _Member] = {}
        self._configuration: KueueConfiguration | None = None
        self._watches = ExitStack()

    def enter(self, configuration: KueueConfiguration, scenarios: Sequence[Scenario]) -> Session:
        """Returns once the cluster and these scenarios' workers have been seen to work. They start side by side."""
        manager = self.phases.cluster
        if not isinstance(manager, LocalCluster):
            return self.phases.enter(configuration)
        berths = {(each, name): berth for each in scenarios for name, berth in _berths(each, manager)}
        with_nodes = {berth for (scenario, _), berth in berths.items() if "nodes" in scenario.needs}
        needed = list(dict.fromkeys(berths.values()))
        self._muster(manager, needed, with_nodes, is_new_phase=configuration != self._configuration)
        self._configuration = configuration
        if not needed:
            return self.phases.enter(configuration)
        with ThreadPool(len(needed)) as threads:
            starting = threads.map_async(lambda berth: self._start(manager, berth, configuration), needed, 1)
            session = self.phases.enter(configuration)
            started = dict(zip(needed, starting.get(), strict=True))
        timeouts, install = AcrossClusters(session.timeouts.scale), manager.controllers["kueue"].install
        namespace = shipped.deployment(install.name, install.manifests)["metadata"]["namespace"]
        workers = {
            berth: Worker(
                self._watches.enter_context(watching(replace(its, timeouts=timeouts))), credentials, namespace
            )
            for berth, (its, credentials) in started.items()
        }
        by_name = {(scenario.id, name): workers[berth] for (scenario, name), berth in berths.items()}
        return replace(session, timeouts=timeouts, workers=by_name)

    def workers(self) -> Iterator[tuple[LocalCluster, Session]]:
        """Those that are running."""
        return ((each.cluster, each.phases.session) for each in self._members.values() if each.phases.session)

    def _muster(
        self, manager: LocalCluster, needed: list[Berth], with_nodes: set[Berth], *, is_new_phase: bool
    ) -> None:
        """Stops the workers that are of no more use, and fetches what the missing ones need."""
        self._watches.close()
        for berth, member in list(self._members.items()):
            if (is_new_phase and berth not in needed) or (berth in with_nodes and "nodes" not in member.cluster.offers):
                member.phases.leave()
                manager.workers.remove(self._members.pop(berth).title, manager.host.folder)
        for berth in needed:
            if berth not in self._members:
                title = manager.workers.add(berth[0], with_nodes=berth in with_nodes)
                cluster = manager.workers.running[title]
                self._members[berth] = _Member(title, cluster, Phases(cluster, self.phases.timeouts))

    def _start(
        self, manager: LocalCluster, berth: Berth, configuration: KueueConfiguration
    ) -> tuple[Session, Credentials]:
        """Starts a worker under the manager's configuration. Another release may not know its gates."""
        member = self._members[berth]
        if berth[0] != manager.workers.managers:
            configuration = replace(configuration, kueue_gates={}, trainer_gates={})
        try:
            session = member.phases.enter(configuration)
            member.credentials = member.credentials or Credentials.granted_by(member.cluster)
        except Outage as outage:
            raise Outage(f"{outage.part} on {member.title}", outage.cause, outage.log) from outage
        return replace(session, title=member.title), member.credentials


def _berths(scenario: Scenario, manager: LocalCluster) -> Iterator[tuple[str, Berth]]:
    taken = Counter[Sources]()
    for wanted in wanted_by(scenario):
        sources = manager.workers.sources(wanted.kueue, wanted.trainer)
        taken[sources] += 1
        yield wanted.name, (sources, taken[sources])
