"""Fair sharing in Kueue's configuration, as each release spells it and as a user's file has it."""

import pytest

from ktconform.clusters.base import kueue_configurations
from ktconform.clusters.existing.configuration import Configuration
from ktconform.spec.versions import Version

FAIR = next(each for each in kueue_configurations() if "for fair sharing" in each.settings)


def head(version):
    return {"apiVersion": f"config.kueue.x-k8s.io/{version}"}


@pytest.mark.parametrize(
    ("kueue", "version", "sections", "enable"),
    [
        ("v0.6.3", "v1beta1", [], None),
        ("v0.7.0", "v1beta1", ["fairSharing"], True),
        ("v0.12.0", "v1beta1", ["fairSharing", "admissionFairSharing"], True),
        ("v0.15.0", "v1beta2", ["fairSharing", "admissionFairSharing"], None),
    ],
)
def test_a_release_gets_only_the_sections_that_it_knows(kueue, version, sections, enable):
    config = FAIR.over(head(version), Version.parse(kueue))
    assert [name for name in config if name.endswith("airSharing")] == sections
    assert config.get("fairSharing", {}).get("enable") is enable


@pytest.mark.parametrize(
    ("version", "content", "settings"),
    [
        ("v1beta1", {"fairSharing": {"enable": False}}, ["without fair sharing"]),
        ("v1beta1", {"fairSharing": {"enable": True}}, ["for fair sharing in cohorts"]),
        ("v1beta2", {"fairSharing": {"preemptionStrategies": ["LessThanInitialShare"]}}, []),
        (
            "v1beta2",
            {"fairSharing": {}, "admissionFairSharing": {"usageHalfLifeTime": "168h", "usageSamplingInterval": "5m"}},
            ["for fair sharing in cohorts"],
        ),
    ],
)
def test_a_users_file_offers_only_the_fair_sharing_that_the_scenarios_count_on(version, content, settings):
    offered = Configuration(head(version) | content, "mine.yaml").settings({})
    assert [each for each in offered if "fair sharing" in each] == settings
