"""Settings of a cluster under which a run would do harm, or would blame a controller for what they cause."""

import re
from collections.abc import Mapping

from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential

from ktconform.clusters.existing import selectors
from ktconform.clusters.existing.configuration import FRAMEWORKS, MANAGE_ALL, Configuration
from ktconform.errors import Outage
from ktconform.files import read_yaml
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.layout import MANIFESTS

_LONGEST_SCENARIO_SECONDS = 60
_ACCOUNT_SECONDS = 15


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


def check_pods_allowed(api: Api, namespace: str, timeout_scale: float) -> None:
    """A policy that refuses our Pods would otherwise look like controllers that make none. Nothing is stored."""
    spec = read_yaml(MANIFESTS / "blueprints.yaml")["Pod"]["spec"] | {"schedulerName": "ktconform-none"}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "probe", "namespace": namespace}, "spec": spec}
    try:
        Retrying(
            retry=retry_if_exception(lambda error: "error looking up service account" in str(error)),
            stop=stop_after_delay(_ACCOUNT_SECONDS * timeout_scale),
            wait=wait_exponential(0.02, max=1),
            reraise=True,
        )(api.create, pod, dry_run=True)
    except Refused as refusal:
        label = "--namespace-label pod-security.kubernetes.io/enforce=baseline"
        advice = f"add {label}" if "PodSecurity" in refusal.message else "--namespace-label may exempt our namespaces"
        raise Outage("cluster", f"it refuses the suite's Pods: {refusal.message}; {advice}") from refusal


def lacks(configuration: Configuration, steps: str) -> str:
    """Why a scenario needs another configuration, beyond the settings that it names."""
    for kind in FRAMEWORKS:
        is_queued = re.search(rf"\bqueued (?:suspended )?{kind}\b", steps)
        if is_queued and not configuration.integrates(kind) and f"without its {kind} integration" not in steps:
            return f"it needs Kueue configured with its {kind} integration"
    unqueued = re.search(rf'\ba (?:suspended )?(?:{"|".join(FRAMEWORKS)}) "', steps)
    if configuration.manages_unlabelled_jobs and unqueued and MANAGE_ALL not in steps:
        return "it needs Kueue configured to leave alone the jobs that name no queue"
    return ""
