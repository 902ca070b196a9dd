"""LeaderWorkerSet and AppWrapper as processes. These tests build both, so they run on demand."""

import ipaddress

import psutil
import pytest
import yaml

from ktconform.clusters import permissions

pytestmark = pytest.mark.on_demand
UP = ["--lws", "v0.9.0", "--appwrapper", "v1.2.2"]


def process_of(name):
    """The one that this test's own cluster started."""
    return next(each for each in psutil.Process().children(recursive=True) if f"/{name}-v" in each.exe())


def listening(name):
    return [each.laddr.ip for each in process_of(name).net_connections() if each.status == psutil.CONN_LISTEN]


def test_both_work_on_an_existing_cluster_and_listen_on_loopback_or_nothing(staging, ktconform):
    ended = ktconform("run", *staging.flags, "--yes", "--only", "KND-01/one-template,KND-07")
    assert (ended.code, set(ended.outcomes.values())) == (0, {"passed"}), ended.said
    assert (ended.component("lws")["claimed"], ended.component("appwrapper")["claimed"]) == ("v0.9.0", "v1.2.2")
    assert [ipaddress.ip_address(each).is_loopback for each in listening("lws")] == [True, True]
    assert listening("appwrapper") == []


def test_without_the_optional_role_their_scenarios_are_skipped(staging, ktconform, tmp_path):
    role = next(yaml.safe_load_all(permissions.RBAC.read_text()))
    binding = {
        "apiVersion": role["apiVersion"],
        "kind": "ClusterRoleBinding",
        "metadata": role["metadata"],
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role["metadata"]["name"]},
        "subjects": [{"kind": "User", "name": "tester"}],
    }
    with staging.holding(role, binding):
        ended = ktconform("run", *staging.flags_as("tester", tmp_path), "--yes", "--only", "KND-07,PAR-01/job")
    assert ended.outcomes == {"KND-07/two-jobs": "skipped", "PAR-01/job": "passed"}, ended.said
    assert any("ktconform-extras" in each["reason"] for each in ended.report["scenarios"])


def test_a_frozen_appwrapper_gives_no_pass_to_what_must_never_happen(staging, ktconform):
    frozen = process_of("appwrapper")
    frozen.suspend()
    try:
        ended = ktconform("run", *staging.flags, "--yes", "--only", "KND-11")
    finally:
        frozen.resume()
    (result,) = (each for each in ended.report["scenarios"] if each["requirement"] == "KND-11")
    assert (ended.code, result["outcome"]) == (3, "could-not-test")
    assert result["reason"].startswith("AppWrapper: it did not restore")
