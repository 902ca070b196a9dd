"""Which scenarios run under which of Kueue's configurations, and in what order."""

from collections.abc import Sequence

from ktconform.clusters.base import Cluster
from ktconform.dialects.kueue_config import KueueConfiguration
from ktconform.runner import pairing, plan
from ktconform.spec.model import Scenario

Phase = tuple[KueueConfiguration, list[Scenario]]


def phases(scenarios: Sequence[Scenario], cluster: Cluster) -> list[Phase]:
    """Each configuration that is asked for, with its scenarios in the given order as far as may be.

    The main one follows the other plain ones, as its many objects need not be removed. Those with feature gates come
    last, so that a gate which a release refuses costs no other result.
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
    return [(configuration, its) for configuration, its in found if its]


def place_in_phase(scenario: Scenario) -> tuple[bool, bool]:
    """A key by which restarts come first, while there is little to reload, and then what must run one at a time."""
    return not scenario.switches, "quiet nodes" not in scenario.needs
