"""The quick removal of our Namespaces, on a real API server."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ktconform.clusters.finalizing import NamespaceFinalizer
from ktconform.kube.api import NAMESPACES
from ktconform.kube.objects import name_of, uid_of

pytestmark = pytest.mark.cluster
UP = ["--trainer", "none"]
HOLD = {"finalizers": ["ktconform.example/hold"]}


def within(namespace, kind, version="v1", **metadata):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": "left", "namespace": namespace, **metadata}}


def deleted(api, name, *contents):
    namespace = api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}).body
    for obj in contents:
        api.create(obj)
    api.delete(namespace)
    return namespace


def finalized(api, *namespaces):
    """Those that are gone, long before Kubernetes would have begun."""
    with ThreadPoolExecutor(8) as pool:
        NamespaceFinalizer(api, pool).finish(set(map(uid_of, namespaces)), 0.1)
    return [name_of(each) for each in namespaces if api.get(NAMESPACES, name_of(each)) is None]


def test_only_a_namespace_that_is_seen_to_be_empty_is_finished(staging):
    api = staging.api
    api.create(within("default", "ConfigMap"))
    plain = deleted(api, "plain", within("plain", "ConfigMap"), within("plain", "ServiceAccount"))
    foreign = deleted(api, "foreign", within("foreign", "Secret", **HOLD))
    held = deleted(api, "held", within("held", "ConfigMap", **HOLD))
    deleted(api, "theirs", within("theirs", "ConfigMap", **HOLD))

    assert finalized(api, plain, foreign, held) == ["plain"]
    left = {each for each in staging.objects() if each.endswith("/left")}
    assert left == {"ConfigMap default/left", "Secret foreign/left", "ConfigMap held/left", "ConfigMap theirs/left"}
    assert not [each for each in staging.objects() if "plain" in each]


def test_with_a_second_api_server_it_is_left_to_kubernetes(staging):
    labels = {"apiserver.kubernetes.io/identity": "kube-apiserver"}
    with staging.holding(within("kube-system", "Lease", "coordination.k8s.io/v1", labels=labels)):
        assert finalized(staging.api, deleted(staging.api, "shared")) == []


def test_an_administrators_run_changes_nothing(staging, ktconform):
    def settled():
        return {name for name in staging.objects() if "kt-" in name or "ktconform-run" in name}

    ended = ktconform("run", *staging.flags, "--yes", "--only", "TOL-02,PAR-01/job,PAR-19")
    assert ended.code == 0, ended.said
    assert settled() == set()
