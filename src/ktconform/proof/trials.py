"""Running the scenarios of one release set's witnesses on one local cluster, with their faults and without."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from ktconform.clusters.local.cluster import LocalCluster
from ktconform.engine.outcome import Conclusion
from ktconform.engine.session import Session
from ktconform.errors import Outage
from ktconform.language.suite import our_suite
from ktconform.model.controllers import CONTROLLER_TABLE
from ktconform.observe.timeouts import Timeouts
from ktconform.proof import schemas
from ktconform.proof.faults import PlantedFault
from ktconform.proof.planting import Planter, under
from ktconform.proof.witnesses import Witness, release_sets
from ktconform.releases import catalogue
from ktconform.releases.cache import Say
from ktconform.releases.installs import Source
from ktconform.runner import plan, schedule
from ktconform.runner.fleet import Fleet
from ktconform.runner.health import HealthCheck
from ktconform.runner.phases import Phases
from ktconform.runner.pool import Pool, Task


@dataclass(frozen=True)
class Trial:
    scenario: str
    releases: str
    fault: str = ""


def red_trial(witness: Witness) -> Trial:
    """The one that must break."""
    return Trial(witness.scenario.id, witness.releases, witness.label if witness.sort == "fault" else "")


def green_trial(witness: Witness) -> Trial | None:
    """The one that must pass, on the same cluster. A real release has none."""
    if not witness.fault:
        return None
    return Trial(witness.scenario.id, witness.releases, witness.label if witness.sort == "supplied" else "")


def trials_of(witnesses: Iterable[Witness]) -> list[Trial]:
    """Those that must break come first, as they may wait out a timeout."""
    witnesses = list(witnesses)
    return list(dict.fromkeys([*map(red_trial, witnesses), *filter(None, map(green_trial, witnesses))]))


@dataclass
class Bench:
    timeouts: Timeouts
    at_once: int
    say: Say
    on_progress: Callable[[int], None] = lambda _: None
    conclusions: dict[Trial, Conclusion] = field(default_factory=dict)
    """What has been seen so far, which an outage leaves in place."""

    def run(self, release_set: str, witnesses: Sequence[Witness]) -> None:
        releases = release_sets()[release_set]
        sources = [Source(name, version) for name in CONTROLLER_TABLE if (version := releases[name])]
        kubernetes, scale = catalogue.kubernetes_release(None), self.timeouts.scale
        cluster = LocalCluster(sources, kubernetes, self.say, timeout_scale=scale, admission_policies=True)
        with cluster:
            health = HealthCheck(cluster)
            self._pool = Pool(our_suite(), self.at_once, health)
            try:
                cluster.prepare()
                cluster.provide(name for each in witnesses for name in each.scenario.controllers)
                self._run_phases(cluster, witnesses)
            except Outage as outage:
                raise health.behind(outage) from None

    def _run_phases(self, cluster: LocalCluster, witnesses: Sequence[Witness]) -> None:
        fleet, planter, planted = Fleet(Phases(cluster, self.timeouts)), None, set()
        for configuration in reversed(cluster.configurations()):
            here = [each for each in witnesses if plan.configuration_for(each.scenario, cluster) == configuration]
            if not here:
                continue
            session = fleet.enter(configuration, [each.scenario for each in here])
            if not planter:
                planter = Planter(cluster, session)
                planter.plant(_faults(witnesses))
            for worker, its_session in fleet.workers():
                if worker not in planted:
                    Planter(worker, its_session).plant(_faults(witnesses, workers=True))
                    planted.add(worker)
            cluster_wide = {name: fault for name, fault in _faults(here).items() if fault.schema_changes}
            planter.change_schemas([])
            self._perform([each for each in trials_of(here) if each.fault not in cluster_wide], session)
            for faults in schemas.rounds(cluster_wide):
                planter.change_schemas(faults.values())
                self._perform([each for each in trials_of(here) if each.fault in faults], session)

    def _perform(self, trials: Sequence[Trial], session: Session) -> None:
        scenarios = our_suite().spec.scenarios
        tasks = {Task(scenarios[each.scenario], under(session, each.fault).labels): each for each in trials}

        def record(task: Task, conclusion: Conclusion) -> None:
            self.conclusions[tasks[task]] = conclusion
            self.on_progress(len(self.conclusions))

        self._pool.run(session, sorted(tasks, key=lambda task: schedule.place_in_phase(task.scenario)), record)


def _faults(witnesses: Iterable[Witness], *, workers: bool = False) -> dict[str, PlantedFault]:
    parts = {each.label: each.fault.part_for(workers=workers) for each in witnesses if each.fault}
    return {label: fault for label, fault in parts.items() if fault.plant}
