"""What is found out about an existing cluster, and what stops a run, before anything is created."""

import contextlib
import json

import pytest
import yaml

from ktconform.clusters.existing.cluster import ExistingCluster
from ktconform.clusters.existing.survey import CONFIG_MAPS
from ktconform.clusters.shipped import CONFIG_KEY
from ktconform.kube.objects import merged
from ktconform.spec.versions import Version

pytestmark = pytest.mark.cluster
UP = ["--trainer", "none"]
CONFIGURATION = {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration"}


@contextlib.contextmanager
def stated(staging, changes):
    """Only the ConfigMap changes. None empties it."""
    config_map = staging.api.get(CONFIG_MAPS, "kueue-manager-config", "kueue-system")
    text = yaml.safe_dump(merged(yaml.safe_load(config_map["data"][CONFIG_KEY]), changes)) if changes else None
    staging.api.patch(config_map, {"data": {CONFIG_KEY: text}})
    try:
        yield
    finally:
        staging.api.patch(config_map, {"data": config_map["data"]})


@pytest.fixture
def refused(staging, ktconform):
    def run(*flags, answer="y\n"):
        before = staging.objects()
        ended = ktconform("run", *staging.flags, "--only", "TOL-02", *flags, answer=answer)
        assert staging.objects() == before
        return ended

    return run


@pytest.mark.parametrize("answer", ["n\n", ""])
def test_the_plan_is_shown_and_silence_is_no(answer, staging, refused):
    ended = refused(answer=answer)
    assert ended.code == 2
    for part in (staging.api.server, "identity ktconform", "Kueue v0.19.2, as given", "not confirmed"):
        assert part in ended.said


def test_missing_crds(refused):
    ended = refused("--trainer", "v2.4.0", "--jobset", "v0.13.0")
    assert ended.code == 3
    assert "lacks the CRD trainjobs.trainer.kubeflow.org" in ended.said
    assert "--trainer none" in ended.said


def test_missing_permissions(staging, refused, tmp_path):
    ended = refused(*staging.flags_as("intern", tmp_path))
    assert ended.code == 3
    assert "intern may not create, get, list, watch, patch, delete namespaces" in ended.said
    assert "rbac.yaml" in ended.said


def test_a_release_that_cannot_be_found_must_be_given(staging, ktconform):
    ended = ktconform("run", *staging.flags[:6], "--trainer", "none", "--yes")
    assert (ended.code, "as in --kueue" in ended.said) == (2, True)


def test_block_admission_stops_the_run_whatever_the_user_says(staging, refused, tmp_path):
    (tmp_path / "harmless.yaml").write_text(json.dumps(CONFIGURATION))
    with stated(staging, {"waitForPodsReady": {"timeout": "10m", "blockAdmission": True}}):
        ended = refused("--yes", "--kueue-config", "harmless.yaml")
    assert (ended.code, "blockAdmission" in ended.said) == (3, True)


def test_a_configuration_that_cannot_be_read_is_in_the_plan(staging, refused):
    with stated(staging, None):
        assert "Kueue config cannot be read" in refused(answer="n\n").said


def test_namespaces_that_must_opt_in(staging, refused):
    with stated(staging, {"managedJobsNamespaceSelector": {"matchLabels": {"batch": "on"}}}):
        ended = refused()
        assert (ended.code, "add --namespace-label batch=on" in ended.said) == (3, True)
        assert "not confirmed" in refused("--namespace-label", "batch=on", answer="n\n").said


def test_a_policy_against_our_pods_is_no_violation(staging, ktconform):
    label = "pod-security.kubernetes.io/enforce=restricted"
    before = staging.objects()
    ended = ktconform("run", *staging.flags, "--only", "TOL-02", "--yes", "--namespace-label", label)
    assert (ended.code, "it refuses the suite's Pods" in ended.said) == (3, True)
    assert staging.objects() == before


@pytest.mark.parametrize(("tag", "release"), [("v0.18.2-acme.4", "v0.18.2-acme.4"), ("v4.21.0", None)])
def test_a_vendors_controller_is_found_behind_its_webhook(tag, release, staging):
    """Nothing runs this Deployment, and its webhook has no rules."""

    def named(api_version, kind, **fields):
        return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "acme", "namespace": "default"}, **fields}

    labels, image = {"app": "acme"}, f"registry.example/acme/batch:{tag}"
    pod = {"schedulerName": "none", "containers": [{"name": "main", "image": image}]}
    pod["volumes"] = [{"name": "settings", "configMap": {"name": "acme"}}]
    template = {"metadata": {"labels": labels}, "spec": pod}
    service = {"name": "acme", "namespace": "default", "path": "/validate-kueue-x-k8s-io-v1beta2-workload"}
    hook = {"name": "a.acme.example", "clientConfig": {"service": service}}
    hook |= {"sideEffects": "None", "admissionReviewVersions": ["v1"]}
    said = []
    claimed = {"trainer": None} | ({} if release else {"kueue": Version.parse("v0.19.0")})
    cluster = ExistingCluster(staging.access, claimed, said.append, confirm=lambda: None)
    with staging.holding(
        named("v1", "ConfigMap", data={"any-name": yaml.safe_dump(CONFIGURATION)}),
        named("v1", "Service", spec={"selector": labels, "ports": [{"port": 443}]}),
        named("apps/v1", "Deployment", spec={"selector": {"matchLabels": labels}, "template": template}),
        named("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", webhooks=[hook]),
    ):
        cluster.prepare()
    kueue = cluster.components()[0]
    assert (kueue.claimed, kueue.observed) == (release or "v0.19.0", release)
    assert kueue.origin == f"image {image} in Deployment default/acme"
    assert "ConfigMap default/acme" in said[0]
    assert "Deployment integration" in cluster.lacks('a queued Deployment "serve"')
    assert not cluster.lacks('a queued Job "train"')
