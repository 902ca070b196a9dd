"""Where the ProvisioningRequest CRD comes from, and which releases are given the optional settings."""

import pytest

from ktconform.clusters.base import kueue_configurations
from ktconform.kube.objects import dig
from ktconform.releases import dependencies, provisioning
from ktconform.releases.installs import Source
from ktconform.spec.versions import Version

MODULE = "k8s.io/autoscaler/cluster-autoscaler/apis"
PSEUDO = "v0.0.0-20240830133931-adfbe7e45277"


@pytest.mark.parametrize(
    ("go_mod", "version"),
    [
        (f"require (\n\tk8s.io/api v0.34.1\n\t{MODULE} {PSEUDO}\n)\n", PSEUDO),
        (f"require {MODULE} v0.1.0 // indirect\n", "v0.1.0"),
        (f"require {MODULE}/extra v0.1.0\n// {MODULE} v0.2.0\n", "None"),
    ],
)
def test_the_version_is_the_one_that_go_mod_requires(go_mod, version):
    assert str(dependencies.required_version(go_mod, "k8s.io/autoscaler/cluster-autoscaler/apis")) == version


@pytest.mark.parametrize("source", [Source("kueue", Version(0, 12, 10)), Source("trainer", Version(2, 4, 0))])
def test_nothing_is_fetched_without_a_kueue_that_would_use_it(source):
    assert provisioning.crd([source], pytest.fail) == []


@pytest.mark.parametrize(
    ("path", "last_without", "first_with"),
    [
        ("featureGates.WorkloadValidateResourcesAreNonNegative", "v0.19.0", "v0.19.1"),
        ("resources.deviceClassMappings", "v0.17.8", "v0.18.0"),
        ("resources.transformations[input=example.com/card-memory].multiplyBy", "v0.15.8", "v0.16.0"),
    ],
)
def test_a_release_is_given_only_the_optional_settings_that_it_knows(path, last_without, first_with):
    optional = next(each for each in kueue_configurations() if each.name == "optional")
    shipped = {"apiVersion": "config.kueue.x-k8s.io/v1beta2"}
    assert dig(optional.over(shipped, Version.parse(last_without)), path) is None
    assert dig(optional.over(shipped, Version.parse(first_with)), path) is not None
