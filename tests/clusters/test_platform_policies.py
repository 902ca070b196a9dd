"""Runs on a cluster with the policies that managed platforms have. Each is coped with, or named."""

import base64
import contextlib
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from ktconform.clusters.base import RUN_LABEL
from ktconform.clusters.local.pki import Authority
from ktconform.engine.policies import Policies
from ktconform.engine.refusals import policy_behind
from ktconform.kube.api import NAMESPACES
from ktconform.kube.errors import Refused
from ktconform.kube.objects import name_of
from ktconform.kube.watch import Watch
from ktconform.model.blueprints import blueprint

UP = []
ADMISSION = "admissionregistration.k8s.io/v1"
SAMPLE = (
    "TOL-01,TOL-03,TOL-10,TOL-12,TOL-18,ADM-17/every-level,ADM-28,ADM-06/settings,INV-07/job,PAR-04,PAR-14,PAR-16/direct,"
    "PAR-19,RES-05,FIT-01,EVI-05,PAR-12"
)
OURS = {"namespaceSelector": {"matchExpressions": [{"key": RUN_LABEL, "operator": "Exists"}]}}


@pytest.mark.parametrize(
    ("message", "code", "policy"),
    [
        ('admission webhook "vjob.kb.io" denied the request: immutable', 403, ""),
        ('admission webhook "validator.trainjob.trainer.kubeflow.org" denied the request: no', 403, ""),
        ('Job.batch "train" is invalid: spec.template: field is immutable', 422, ""),
        ('admission webhook "validate.kyverno.svc-fail" denied the request: immutable', 400, "the webhook"),
        ('admission webhook "vpolicy.kb.io" denied the request: no', 403, "the webhook"),
        (
            "is forbidden: ValidatingAdmissionPolicy 'gitops' with binding 'b' denied request: no",
            422,
            'Policy "gitops"',
        ),
        ('pods "a" is forbidden: exceeded quota: team, requested: cpu=1', 403, 'ResourceQuota "team"'),
        ('pods "a" is forbidden: maximum cpu usage per Container is 500m, but limit is 1', 403, "a LimitRange"),
        ("Forbidden", 403, "an admission plugin"),
    ],
)
def test_a_refusal_is_put_down_to_whoever_made_it(message, code, policy):
    found = policy_behind(message, code)
    assert policy in found if policy else not found


@pytest.mark.parametrize(
    ("stated", "limit"),
    [
        ({"requests": {"memory": "1Gi"}}, "1Gi"),
        ({"requests": {"memory": "1Gi"}, "limits": {"memory": "2Gi"}}, "2Gi"),
        ({"requests": {"memory": "0"}}, None),
    ],
)
def test_a_scenarios_own_request_gets_a_limit_only_if_the_default_one_is_too_low(stated, limit):
    policies = Policies({"limits": {"cpu": "500m", "memory": "512Mi"}}).apart_from({"memory"})
    (container,) = policies.fit(blueprint("Pod", "one", {"container": {"resources": stated}}))["spec"]["containers"]
    assert container["resources"]["limits"].get("memory") == limit
    assert container["resources"]["requests"]["memory"] == stated["requests"]["memory"]


@contextlib.contextmanager
def in_each_new_namespace(api, *objects):
    def furnish(namespace, deleted):
        for obj in () if deleted else objects:
            with contextlib.suppress(Refused):
                api.create(obj | {"apiVersion": "v1", "metadata": {"name": "team", "namespace": name_of(namespace)}})

    with contextlib.closing(Watch(api, NAMESPACES, furnish, print, labelSelector=RUN_LABEL)):
        yield


@contextlib.contextmanager
def injecting(staging, folder, patch):
    class Injector(BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            change = {"patchType": "JSONPatch", "patch": base64.b64encode(json.dumps(patch).encode()).decode()}
            review["response"] = {"uid": review.pop("request")["uid"], "allowed": True, **change}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(review).encode())

        def log_message(self, *_):
            pass

    authority, context = Authority(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    (folder / "pair.pem").write_bytes(b"".join(authority.serving_pair()))
    context.load_cert_chain(folder / "pair.pem")
    ThreadingHTTPServer.request_queue_size = 128
    with ThreadingHTTPServer(("127.0.0.1", 0), Injector) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        client = {
            "url": f"https://127.0.0.1:{server.server_port}",
            "caBundle": base64.b64encode(authority.certificate).decode(),
        }
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
        hook = {"name": "mesh.example.com", "clientConfig": client, "rules": [rule], "sideEffects": "None", **OURS}
        hooks = {"webhooks": [hook | {"admissionReviewVersions": ["v1"]}], "metadata": {"name": "mesh"}}
        with staging.holding({"apiVersion": ADMISSION, "kind": "MutatingWebhookConfiguration", **hooks}):
            yield
        server.shutdown()


def untested(ended):
    assert "violated" not in ended.outcomes.values(), ended.said
    return {each["id"]: each["reason"] for each in ended.report["scenarios"] if each["outcome"] == "could-not-test"}


@pytest.mark.cluster
def test_limits_a_quota_a_sidecar_and_a_toleration_are_coped_with(staging, ktconform, tmp_path):
    defaults = {"default": {"cpu": "500m", "memory": "512Mi"}, "defaultRequest": {"cpu": "100m", "memory": "256Mi"}}
    limits = {"kind": "LimitRange", "spec": {"limits": [{"type": "Container", **defaults}]}}
    quota = {"kind": "ResourceQuota", "spec": {"hard": {"limits.cpu": "32", "requests.memory": "64Gi"}}}
    small = {"cpu": "100m", "memory": "64Mi"}
    sidecar = {"name": "proxy", "image": "example.com/proxy:1", "resources": {"requests": small, "limits": small}}
    patch = [
        {"op": "add", "path": "/spec/containers/-", "value": sidecar},
        {"op": "add", "path": "/spec/tolerations/-", "value": {"key": "team", "value": "a", "effect": "NoSchedule"}},
    ]
    with in_each_new_namespace(staging.api, limits, quota), injecting(staging, tmp_path, patch):
        ended = ktconform("run", *staging.flags, "--yes", "--only", SAMPLE, "--workers", 24)
    reasons = untested(ended)
    assert reasons.keys() == {"PAR-12/one-of-two"}, ended.said
    assert 'adds the container "proxy"' in reasons["PAR-12/one-of-two"]


@pytest.mark.cluster
def test_a_quota_that_is_too_small_is_named_and_one_that_wants_amounts_stated_gets_them(staging, ktconform):
    quota = {"kind": "ResourceQuota", "spec": {"hard": {"limits.cpu": "3", "limits.memory": "8Gi"}}}
    with in_each_new_namespace(staging.api, quota):
        ended = ktconform("run", *staging.flags, "--yes", "--only", "TOL-01,ADM-17/every-level,ADM-28,INV-07/job")
    reasons = untested(ended)
    assert (ended.code, reasons.keys()) == (3, {"ADM-28/sum", "INV-07/job"}), ended.said
    assert all('ResourceQuota "team"' in reason for reason in reasons.values())


@pytest.mark.cluster
def test_a_policys_refusal_passes_no_step_that_wants_a_controllers(staging, ktconform):
    rule = {
        "apiGroups": ["*"],
        "apiVersions": ["*"],
        "operations": ["UPDATE"],
        "resources": ["trainjobs", "configmaps"],
    }
    only_accounts = {"expression": "request.userInfo.username.startsWith('system:')", "message": "is immutable"}
    head = {"apiVersion": ADMISSION, "metadata": {"name": "gitops"}}
    spec = {"matchConstraints": {"resourceRules": [rule]}, "validations": [only_accounts]}
    policy = head | {"kind": "ValidatingAdmissionPolicy", "spec": spec}
    binding = head | {
        "kind": "ValidatingAdmissionPolicyBinding",
        "spec": {"policyName": "gitops", "validationActions": ["Deny"]},
    }
    probe = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "probe", "namespace": "default"}}

    def is_allowed():
        with contextlib.suppress(Refused):
            return staging.api.patch(probe, {"data": {"a": "b"}})

    with staging.holding(probe, policy, binding):
        Retrying(retry=retry_if_result(bool), stop=stop_after_delay(60), wait=wait_fixed(0.1))(is_allowed)
        ended = ktconform("run", *staging.flags, "--yes", "--only", "DIA-02/volume,OWN-13,LIF-12/added,TOL-01")
    reasons = untested(ended)
    assert (ended.code, reasons.keys()) == (3, {"DIA-02/volume", "OWN-13/edit", "OWN-13/remove", "LIF-12/added"})
    assert all('ValidatingAdmissionPolicy "gitops"' in reason for reason in reasons.values())
