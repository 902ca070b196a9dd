"""Runs on a cluster that was started separately, by an identity that has only the roles that we ship."""

import subprocess
import sys

import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from ktconform.clusters import lease, permissions
from ktconform.clusters.base import RUN_LABEL
from ktconform.errors import Outage
from ktconform.files import yaml_documents
from ktconform.kube.api import NAMESPACES, Api
from ktconform.kube.objects import name_of

pytestmark = pytest.mark.cluster
UP = []
SAMPLE = "PAIR-01,OWN-01,OWN-11,MRG-01,TOL-02,PAR-01,PAR-11,PAR-21,REF-10,MBY-04,LIF-14,ADM-17"


@pytest.fixture(scope="module")
def tester(staging, tmp_path_factory):
    for role in yaml_documents(permissions.RBAC.read_bytes()):
        staging.api.create(role)
    binding = {"apiVersion": role["apiVersion"], "kind": "ClusterRoleBinding", "metadata": {"name": "tester"}}
    binding["roleRef"] = {"kind": "ClusterRole", "name": "ktconform"}
    staging.api.create(binding | {"subjects": [{"kind": "User", "name": "tester"}]})
    return staging.flags_as("tester", tmp_path_factory.mktemp("tester"))


@pytest.mark.parametrize(
    "only", [["--only", SAMPLE], pytest.param([], marks=pytest.mark.on_demand)], ids=["some", "all"]
)
def test_the_outcomes_are_those_of_a_local_run_and_nothing_changes(only, staging, tester, ktconform):
    local = ktconform("run", *only)
    before = staging.objects()
    existing = ktconform("run", *tester, *only, answer="y\n")
    assert (local.code, existing.code) == (0, 0), existing.said
    assert "identity tester" in existing.said
    ran = {name: outcome for name, outcome in existing.outcomes.items() if outcome != "skipped"}
    racy = {
        each["id"]
        for each in local.report["scenarios"] + existing.report["scenarios"]
        if any(known["racy"] for known in each.get("known_not_seen", []))
    }
    assert {name for name in ran if ran[name] != local.outcomes[name]} <= racy
    assert len(ran) > 0.7 * len(local.outcomes)
    assert staging.objects() == before


def test_clean_removes_a_killed_runs_objects_and_spares_a_live_runs(staging, tester, ktconform, tmp_path):
    api = staging.api
    patiently = Retrying(stop=stop_after_delay(120), wait=wait_fixed(0.1), reraise=True)

    def objects_with_live_account():
        """Kubernetes gives a namespace its ServiceAccount a moment after the namespace is made."""
        found = staging.objects().keys()
        assert f"ServiceAccount {lease.marker_name('live')}/default" in found
        return found

    def busy_namespace():
        namespaces = {name_of(each) for each in api.list(NAMESPACES, labelSelector=f"{RUN_LABEL},{RUN_LABEL}!=live")}
        workloads = api.list(api.resource("kueue.x-k8s.io/v1beta2", "Workload"))
        (found, *_) = {each["metadata"]["namespace"] for each in workloads if "admission" in each.get("status", {})}
        assert found in namespaces
        return found

    with lease.RunLease(staging.access, "live", print):
        before = patiently(objects_with_live_account)
        command = [sys.executable, "-m", "ktconform", "run", *tester, "--only", "founding", "--yes"]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as run:
            try:
                namespace = patiently(busy_namespace)
            finally:
                run.kill()
        metadata = {"name": "held", "namespace": namespace, "finalizers": ["ktconform.example/hold"]}
        spec = {"schedulerName": "none", "containers": [{"name": "c", "image": "none"}]}
        api.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})

        assert "Would remove what run" in ktconform("clean", *tester, "--dry-run").said
        assert "deletionTimestamp" not in api.get(NAMESPACES, namespace)["metadata"]
        cleaned = ktconform("clean", *tester)
        assert cleaned.code == 0, cleaned.said
        assert "Run live is alive" in cleaned.said
        assert staging.objects().keys() == before


def test_a_run_on_another_machine_is_alive_only_while_it_shows_a_pulse(staging, monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(lease, "_machine", lambda: "another")
        run = lease.RunLease(staging.access, "far", print)
    with run:
        assert lease.is_alive(staging.api, "far", print)
        run._leaving.set()
        monkeypatch.setattr(lease, "SILENCE_SECONDS", 4)
        assert not lease.is_alive(staging.api, "far", print)


def test_a_dropped_connection_does_not_end_the_clean_up(staging, monkeypatch):
    drops, delete = [Outage("API server", "no answer to DELETE: EOF")], Api.delete

    def drop_once(api, obj):
        if drops:
            raise drops.pop()
        delete(api, obj)

    monkeypatch.setattr(Api, "delete", drop_once)
    with lease.RunLease(staging.access, "dropped", print):
        assert staging.api.get(NAMESPACES, lease.marker_name("dropped"))
    assert (drops, staging.api.get(NAMESPACES, lease.marker_name("dropped"))) == ([], None)
