import pytest
import yaml

from ktconform.clusters.base import kueue_configurations
from ktconform.clusters.existing import suitability
from ktconform.clusters.existing.configuration import Configuration
from ktconform.dialects.kueue_config import EVICTS_UNREADY
from ktconform.errors import Outage
from ktconform.spec.versions import Version

LABELS = {"kubernetes.io/metadata.name": "kt-sample"}


def configured(text, version="v1beta2"):
    return Configuration({"apiVersion": f"config.kueue.x-k8s.io/{version}", **yaml.safe_load(text)}, "ConfigMap a/b")


@pytest.mark.parametrize(
    ("version", "text", "blocks"),
    [
        ("v1beta1", "waitForPodsReady: {enable: true}", True),
        ("v1beta1", "waitForPodsReady: {enable: true, blockAdmission: null}", True),
        ("v1beta1", "waitForPodsReady: {enable: true, blockAdmission: false}", False),
        ("v1beta1", "waitForPodsReady: {enable: false, blockAdmission: true}", False),
        ("v1beta2", "waitForPodsReady: {timeout: 5m}", False),
        ("v1beta2", "waitForPodsReady: {timeout: 5m, blockAdmission: true}", True),
        ("v1beta2", "waitForPodsReady: null", False),
    ],
)
def test_block_admission_has_each_api_versions_default(version, text, blocks):
    assert configured(text, version).blocks_admission == blocks


def test_a_readiness_timeout_shorter_than_a_scenario_is_refused():
    suitability.check_readiness(configured("waitForPodsReady: {timeout: 1m30s}"), timeout_scale=1)
    with pytest.raises(Outage, match="timeout to 90 s"):
        suitability.check_readiness(configured("waitForPodsReady: {timeout: 1m30s}"), timeout_scale=2)


@pytest.mark.parametrize(
    ("selector", "advice"),
    [
        ("{matchLabels: {managed: 'true'}}", "add --namespace-label managed=true$"),
        ("{matchExpressions: [{key: team, operator: In, values: [ml, web]}]}", "add --namespace-label team=ml$"),
        ("{matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [ml]}]}", "no label"),
    ],
)
def test_a_selector_that_leaves_us_out_names_the_label_to_add(selector, advice):
    with pytest.raises(Outage, match=advice):
        suitability.check_managed(configured(f"managedJobsNamespaceSelector: {selector}"), LABELS)


@pytest.mark.parametrize("ours", kueue_configurations(), ids=lambda each: each.name)
def test_the_settings_of_our_own_configurations_are_recognised(ours):
    shipped = configured("integrations: {frameworks: [batch/job, jobset.x-k8s.io/jobset]}").content
    found = Configuration(ours.over(shipped, Version.parse("v0.19.2")), "")
    # A cluster with so short a readiness timeout is refused.
    assert set(found.settings(LABELS)) == set(ours.settings) - {EVICTS_UNREADY}
