"""Which scenarios run under which of Kueue's configurations, and in what order."""

from collections.abc import Sequence

from ktconform.clusters.base import Cluster
from ktconform.dialects.kueue_config import KueueConfiguration
from ktconform.runner import pairing, plan
from ktconform.spec.model import Scenario

Phase = tuple[KueueConfiguration, list[Scenario]]


def phases(scenarios: Sequence[Scenario], cluster: Cluster) -> list[Phase]:
    """The main configuration comes last. Each phase keeps the given order, but for the pair's trial."""
    main, *others = cluster.configurations()
    trial = [each for each in scenarios if each.id == pairing.TRIAL]
    found: list[Phase] = [(configuration, []) for configuration in (*others, main)]
    for configuration, its in found:
        its += (
            each for each in scenarios if each not in trial and plan.configuration_for(each, cluster) == configuration
        )
    next((its for _, its in found if any(map(pairing.depends_on_it, its))), found[-1][1])[:0] = trial
    return [(configuration, its) for configuration, its in found if its]
