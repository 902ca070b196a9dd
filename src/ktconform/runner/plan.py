"""What is known of a scenario before it starts: whether it applies, whether it can run here, and in which phase."""

from dataclasses import replace

from ktconform.clusters.base import Cluster
from ktconform.dialects.kueue_config import KueueConfiguration, first_with
from ktconform.engine.outcome import result_of
from ktconform.model.controllers import ADD_ONS
from ktconform.report.model import ScenarioResult
from ktconform.spec.model import Scenario, Spec
from ktconform.spec.versions import TITLES

_NEEDS = {
    "nodes": "it needs simulated Nodes",
    "containers": "it needs real containers, which only --cluster kind runs",
    "quiet nodes": "it needs a cluster whose other Nodes do not change",
    "restarts": "it stops a controller, which only a local or a kind cluster allows",
    "device classes": "it adds DeviceClasses with extended resources, which only the local cluster allows",
    "workers": "it needs worker clusters, which only the local cluster starts",
    "disturbance": "it would disturb a shared controller",
}


def ruling(spec: Spec, scenario: Scenario, cluster: Cluster) -> ScenarioResult | None:
    """The result of a scenario that is not to run; None if it is."""
    declared_none = {name for name, release in cluster.releases.items() if release is None}
    if absent := sorted(TITLES[name] for name in scenario.controllers & declared_none):
        result = result_of(spec, scenario, "not-applicable", f"it needs {' and '.join(absent)}, declared none")
        result.controller_absent = True
        return result
    for wanted in scenario.releases:
        if not wanted.holds(cluster.releases):
            return result_of(spec, scenario, "not-applicable", f"the feature is in {wanted}")
    if reason := _obstacle(scenario, cluster):
        return result_of(spec, scenario, "skipped", reason)
    return None


def _obstacle(scenario: Scenario, cluster: Cluster) -> str:
    for name in ADD_ONS:
        if name in scenario.controllers and (reason := cluster.add_on_obstacle(name)):
            return reason
    if lacking := sorted(scenario.needs - cluster.offers):
        return _NEEDS["workers" if "workers" in lacking else lacking[0]]
    if not first_with(scenario.settings, cluster.configurations()):
        return f"it needs Kueue configured {' and '.join(sorted(scenario.settings))}"
    if not cluster.is_configurable:
        for controller, name, on in sorted(scenario.gates):
            if cluster.gates.get(controller, {}).get(name) != on:
                return f"it needs {TITLES[controller]}'s feature gate {name} to be set {'on' if on else 'off'}"
    return cluster.obstacle(scenario)


def configuration_for(scenario: Scenario, cluster: Cluster) -> KueueConfiguration:
    """The first that has the scenario's settings, with the feature gates that it asks for."""
    found = first_with(scenario.settings, cluster.configurations())
    assert found
    if not (scenario.gates and cluster.is_configurable):
        return found
    asked = {
        name: {gate.name: gate.on for gate in sorted(scenario.gates) if gate.controller == name} for name in TITLES
    }
    return replace(
        found, kueue_gates=found.kueue_gates | asked["kueue"], trainer_gates=found.trainer_gates | asked["trainer"]
    )
