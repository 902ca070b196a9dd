"""Settings of a cluster under which a run would do harm, or would blame a controller for what they cause."""

from collections.abc import Mapping

from ktconform.clusters.existing import selectors
from ktconform.clusters.existing.configuration import FRAMEWORKS, Configuration
from ktconform.dialects.kueue_config import MANAGE_ALL, without_integration
from ktconform.errors import Outage
from ktconform.spec.model import Scenario

_LONGEST_SCENARIO_SECONDS = 60


def check_readiness(configuration: Configuration, timeout_scale: float) -> None:
    if configuration.blocks_admission:
        cause = "our Pods never turn ready, so they would halt admission for everyone on this cluster"
        raise Outage("Kueue", f"{configuration.source} turns on waitForPodsReady.blockAdmission; {cause}")
    if (seconds := configuration.evicts_unready_after) and seconds < _LONGEST_SCENARIO_SECONDS * timeout_scale:
        cause = "our Pods never turn ready, so their jobs would be evicted in the middle of a scenario"
        raise Outage("Kueue", f"{configuration.source} sets waitForPodsReady.timeout to {seconds:g} s; {cause}")


def check_managed(configuration: Configuration, labels: Mapping[str, str]) -> None:
    selector = configuration.namespace_selector
    if selectors.matches(selector, labels):
        return
    needed = selectors.wanted(selector, labels)
    if "kubernetes.io/metadata.name" not in needed and selectors.matches(selector, {**labels, **needed}):
        advice = "add " + " ".join(f"--namespace-label {key}={value}" for key, value in needed.items())
    else:
        advice = "no label that --namespace-label could add would change that"
    cause = f"managedJobsNamespaceSelector in {configuration.source} leaves out the namespaces of a run"
    raise Outage("Kueue", f"{cause}; {advice}")


def obstacle(configuration: Configuration, scenario: Scenario) -> str:
    """Why a scenario needs another configuration, beyond the settings that it names; usually empty."""
    jobs = [each for each in scenario.creates if each.kind in FRAMEWORKS]
    for kind in (job.kind for job in jobs if job.queued):
        if not configuration.integrates(kind) and without_integration(kind) not in scenario.settings:
            return f"it needs Kueue configured with its {kind} integration"
    has_unqueued = not all(job.queued for job in jobs)
    if configuration.manages_unlabelled_jobs and has_unqueued and MANAGE_ALL not in scenario.settings:
        return "it needs Kueue configured to leave alone the jobs that name no queue"
    return ""
