"""The scenarios that an existing cluster can run only with the role ktconform-extras, or with a further CRD."""

import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from ktconform.clusters import permissions
from ktconform.files import yaml_documents

pytestmark = pytest.mark.cluster
UP = ["--trainer", "none"]
ONLY = ["--only", "PRV-07,PRV-14,LIM-04,DEV-02/unmapped,ELA-04,API-01/v1beta1", "--yes"]
PLAIN = {"ELA-04/collected", "API-01/v1beta1"}


@pytest.fixture(scope="module")
def identity(staging, tmp_path_factory):
    for role in yaml_documents(permissions.RBAC.read_bytes()):
        staging.api.create(role)

    def with_roles(user, *names):
        for name in names:
            binding = {"kind": "ClusterRoleBinding", "metadata": {"name": f"{user}-{name}"}}
            binding |= {"roleRef": {"kind": "ClusterRole", "name": name}, "subjects": [{"kind": "User", "name": user}]}
            staging.api.create(binding | {"apiVersion": role["apiVersion"]})
        return staging.flags_as(user, tmp_path_factory.mktemp(user))

    return with_roles


def reasons(ended):
    return {each["id"]: each["reason"] for each in ended.report["scenarios"] if each["outcome"] == "skipped"}


def test_with_the_role_they_pass_and_leave_nothing(staging, identity, ktconform):
    flags = identity("full", "ktconform", permissions.EXTRA_ROLE)
    before = staging.objects().keys()
    ended = ktconform("run", *flags, *ONLY)
    assert set(ended.outcomes.values()) == {"passed"}, ended.said
    assert staging.objects().keys() == before


def test_without_the_role_they_are_skipped_and_name_it(identity, ktconform):
    ended = ktconform("run", *identity("plain", "ktconform"), *ONLY)
    assert {ended.outcomes[each] for each in PLAIN} == {"passed"}, ended.said
    assert reasons(ended).keys() == ended.outcomes.keys() - PLAIN
    assert all(permissions.EXTRA_ROLE in reason for reason in reasons(ended).values())


def test_without_the_crd_provisioning_is_skipped_and_says_so(staging, ktconform):
    api = staging.api
    crds = api.resource("apiextensions.k8s.io/v1", "CustomResourceDefinition")
    api.delete(api.get(crds, "provisioningrequests.autoscaling.x-k8s.io"))
    for attempt in Retrying(stop=stop_after_delay(60), wait=wait_fixed(0.2), reraise=True):
        with attempt:
            assert "autoscaling.x-k8s.io" not in permissions.served_groups(api)
    ended = ktconform("run", *staging.flags, "--only", "PRV-07,API-02", "--yes")
    assert ended.outcomes == {"PRV-07/revoked": "skipped", "API-02/admitted": "passed"}, ended.said
    assert "does not serve" in reasons(ended)["PRV-07/revoked"]
