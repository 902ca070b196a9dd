"""Which scenarios run under which of Kueue's configurations, and in what order."""

from collections.abc import Sequence

from ktconform.clusters.base import Cluster
from ktconform.dialects.kueue_config import MANAGE_ALL, KueueConfiguration
from ktconform.layout import FEATURES
from ktconform.runner import pairing, plan
from ktconform.runner.footprints import Footprint
from ktconform.spec.model import Scenario

Phase = tuple[KueueConfiguration, list[Scenario]]

_PHASES_FOR_TWO = 4
_WORKERS_FOR_TWO = 16


def phases(scenarios: Sequence[Scenario], cluster: Cluster, fill: int = 0) -> list[Phase]:
    """Each configuration that is asked for, with its scenarios in the given order as far as may be.

    The main one follows the other plain ones, as its many objects need not be removed. Those with feature gates come
    last, so that a gate which a release refuses costs no other result. A short phase is brought up to `fill` scenarios
    with some of Trainer's own, to which Kueue's configuration makes no difference.
    """
    main, *others = cluster.configurations()
    found: list[Phase] = [(configuration, []) for configuration in (*others, main)]
    trial = [each for each in scenarios if each.id == pairing.TRIAL]
    for scenario in sorted((each for each in scenarios if each not in trial), key=place_in_phase):
        configuration = plan.configuration_for(scenario, cluster)
        if all(configuration != each for each, _ in found):
            found.append((configuration, []))
        next(its for each, its in found if each == configuration).append(scenario)
    plain = [its for _, its in found[: len(others) + 1]]
    first_in_need = next((its for its in plain if any(map(pairing.depends_on_it, its))), plain[-1])
    first_in_need[:0] = trial
    for configuration, its in found[: len(others)]:
        if its and _leaves_unqueued_jobs_alone(configuration) and not has_workers(its):
            for scenario in [each for each in plain[-1] if _is_filler(each)][::-1][: max(fill - len(its), 0)]:
                plain[-1].remove(scenario)
                its.append(scenario)
    return [(configuration, its) for configuration, its in found if its]


def has_workers(scenarios: Sequence[Scenario]) -> bool:
    return any("workers" in each.needs for each in scenarios)


def _leaves_unqueued_jobs_alone(configuration: KueueConfiguration) -> bool:
    return MANAGE_ALL not in configuration.settings and not configuration.trainer_gates


def _is_filler(scenario: Scenario) -> bool:
    """Whether it is one of ours that has no need of Kueue."""
    return "kueue" not in scenario.controllers and not scenario.needs and scenario.folder.is_relative_to(FEATURES)


def lanes(planned: Sequence[Phase], cluster: Cluster, workers: int) -> tuple[list[Phase], list[Phase]]:
    """The phases for the cluster itself, and those that are worth a second one.

    Restarts and short phases leave the cores idle. Where there are many of them, they run beside the main phase.
    """
    main = cluster.configurations()[0]
    its = next((its for configuration, its in planned if configuration == main), [])
    restarts = [each for each in its if each.switches and not Footprint.of(each).topology]
    side = [phase for phase in planned if phase[0] != main]
    place = sum(configuration in cluster.configurations() for configuration, _ in side)
    side[place:place] = [(main, restarts)] if restarts else []
    if len(side) < _PHASES_FOR_TWO or not _WORKERS_FOR_TWO <= workers < len(its):
        return list(planned), []
    return [(main, [each for each in its if each not in restarts])], side


def place_in_phase(scenario: Scenario) -> tuple[bool, ...]:
    """A key that puts together what can run together. Restarts come first, while there is little to reload."""
    footprint = Footprint.of(scenario)
    return not scenario.switches, not footprint.quiet_nodes, not footprint.topology
