"""Running the scenarios of one release set's witnesses on one local cluster, with their faults and without."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

from ktconform.clusters.local.cluster import LocalCluster
from ktconform.errors import Outage
from ktconform.proof import schemas
from ktconform.proof.faults import Fault
from ktconform.proof.planting import Planter, under
from ktconform.proof.witnesses import Witness, release_sets
from ktconform.releases import catalogue
from ktconform.releases.cache import Say
from ktconform.releases.installs import Source
from ktconform.runner import plan
from ktconform.runner.conclusion import Conclusion
from ktconform.runner.phases import Phases
from ktconform.runner.vitals import Vitals
from ktconform.runner.workers import Workers
from ktconform.scenario.session import Session, Timeouts
from ktconform.spec.versions import CONTROLLERS

_GLANCE_SECONDS = 1.0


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
        sources = [Source(name, version) for name in CONTROLLERS if (version := releases[name])]
        kubernetes, scale = catalogue.kubernetes_release(None), self.timeouts.scale
        cluster = LocalCluster(sources, kubernetes, self.say, timeout_scale=scale, admission_policies=True)
        with cluster, Workers() as self._workers:
            self._vitals = Vitals(cluster)
            try:
                cluster.prepare()
                self._run_phases(cluster, witnesses)
            except Outage as outage:
                raise self._vitals.behind(outage) from None

    def _run_phases(self, cluster: LocalCluster, witnesses: Sequence[Witness]) -> None:
        phases, planter = Phases(cluster, self.timeouts), None
        for configuration in reversed(cluster.configurations()):
            here = [each for each in witnesses if plan.configuration_for(each.scenario, cluster) == configuration]
            if not here:
                continue
            session = phases.enter(configuration)
            if not planter:
                planter = Planter(cluster, session)
                planter.plant(_faults(witnesses))
            cluster_wide = {name: fault for name, fault in _faults(here).items() if fault.schema_changes}
            planter.change_schemas([])
            self._perform([each for each in trials_of(here) if each.fault not in cluster_wide], session)
            for faults in schemas.rounds(cluster_wide):
                planter.change_schemas(faults.values())
                self._perform([each for each in trials_of(here) if each.fault in faults], session)

    def _perform(self, trials: Sequence[Trial], session: Session) -> None:
        pool = ThreadPoolExecutor(self.at_once)
        running = {
            pool.submit(self._workers.perform, each.scenario, under(session, each.fault)): each for each in trials
        }
        try:
            while running:
                for future in wait(running, _GLANCE_SECONDS, FIRST_COMPLETED).done:
                    self.conclusions[running.pop(future)] = conclusion = future.result()
                    self.on_progress(len(self.conclusions))
                    if conclusion.problem and (outage := self._vitals.examine(session, conclusion.problem)):
                        raise outage
                if outage := self._vitals.glance():
                    raise outage
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _faults(witnesses: Iterable[Witness]) -> dict[str, Fault]:
    return {each.label: each.fault for each in witnesses if each.fault}
