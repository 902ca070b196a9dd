"""What is known of a scenario before it starts: whether it applies, whether it can run here, and in which phase."""

from ktconform.clusters.base import Cluster
from ktconform.dialects.kueue_config import KueueConfiguration
from ktconform.report.model import Outcome, ScenarioResult, StepRecord
from ktconform.spec.model import Scenario, Spec
from ktconform.spec.selection import names_of
from ktconform.spec.versions import TITLES

_NEEDS = {
    "nodes": "it needs simulated Nodes",
    "containers": "it needs real containers, which only --cluster kind runs",
    "disturbance": "it would disturb a shared controller",
}


def result_of(spec: Spec, scenario: Scenario, outcome: Outcome, reason: str = "") -> ScenarioResult:
    rule = spec.requirements[scenario.requirement]
    return ScenarioResult(
        id=scenario.id,
        requirement=rule.id,
        title=scenario.title,
        outcome=outcome,
        reason=reason,
        aliases=sorted(name for name in names_of(spec, scenario) if "/" in name and name != scenario.id),
        rule=rule.title,
        feature=rule.feature,
        file=scenario.file,
        line=scenario.line,
        sources=list(rule.sources),
        ours=rule.ours,
        steps=[
            StepRecord(keyword=step.keyword, text=step.text, line=step.line, table=list(map(list, step.table)))
            for step in scenario.steps
        ],
    )


def ruling(spec: Spec, scenario: Scenario, cluster: Cluster) -> ScenarioResult | None:
    """The result of a scenario that is not to run; None if it is."""
    if absent := sorted(TITLES[name] for name in scenario.controllers if cluster.releases[name] is None):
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
    if lacking := sorted(scenario.needs - cluster.offers):
        return _NEEDS[lacking[0]]
    if not any(scenario.settings <= set(each.settings) for each in cluster.configurations()):
        return f"it needs Kueue configured {' and '.join(sorted(scenario.settings))}"
    return cluster.lacks("\n".join(step.text for step in scenario.steps))


def configuration_for(scenario: Scenario, cluster: Cluster) -> KueueConfiguration:
    return next(each for each in cluster.configurations() if scenario.settings <= set(each.settings))
