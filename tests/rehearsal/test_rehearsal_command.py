"""The command, short of starting a cluster, and what it writes."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import jsonschema
import pytest
from productions import job, obj, text

from ktconform.layout import SUITE
from ktconform.rehearsal.model import Check, Note, Rehearsal, Remedy, Setting, Step, Verdict
from ktconform.rehearsal.model import Path as Steps
from ktconform.rehearsal.render import markdown, outputs
from ktconform.rehearsal.wording import UNFINISHED

UPGRADE = ("--from", "kueue=v0.19.0", "--to", "kueue=v0.19.2")
CRD = "CustomResourceDefinition"
KEPT = Path(__file__).parent / "kept" / "rehearsal-format-1.json"
SCHEMA = SUITE / "docs" / "schemas" / "rehearsal.schema.json"


def test_bad_input_exits_2_and_writes_nothing(rehearse, saved, tmp_path):
    path = saved("kind: Job\nkind: Job\n")
    result = rehearse(*UPGRADE, path)
    assert result.code == 2
    assert f"{path}:2: " in result.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("x.yaml",), "--from"), ((*UPGRADE, "--interval"), "there is none"), (("--to-config", "absent"), "cannot read")],
)
def test_wrong_usage(rehearse, arguments, cause):
    result = rehearse(*arguments)
    assert result.code == 2
    assert cause in result.err


@pytest.mark.parametrize("content", ["", text(), text(obj("v1", "Service", "web", {"ports": []}))])
def test_an_input_with_nothing_to_rehearse_is_no_success(rehearse, saved, content):
    result = rehearse(*UPGRADE, saved(content))
    assert (result.code, result.record["answer"]["word"]) == (3, "inconclusive")


def test_a_dry_run_shows_the_sample(rehearse):
    result = rehearse("--dry-run")
    assert result.code == 0
    assert "paused TrainJob lab/distil" in result.words


def test_the_published_schema_is_current(rehearse):
    assert rehearse("--schema").out == SCHEMA.read_text(), f"run: ktconform rehearse --schema > {SCHEMA}"


@pytest.mark.parametrize(("remaining", "said"), [(UNFINISHED, "are not proven"), ("Job a/b: stuck", "are not enough")])
def test_steps_that_an_outage_cut_short_are_not_said_to_fail(rehearse, saved, remaining, said):
    record = json.loads(KEPT.read_text())
    record["path"] |= {"works": False, "remaining": [remaining]}
    assert said.upper() in rehearse("--show", saved(json.dumps(record), "rehearsal.json")).words


def test_a_kept_record_opens_whole(rehearse, tmp_path):
    kept = json.loads(KEPT.read_text())
    jsonschema.validate(kept, json.loads(SCHEMA.read_text()))
    outputs.write_all(outputs.load(KEPT), tmp_path)
    assert json.loads((tmp_path / "rehearsal.json").read_text()) == kept
    shown = rehearse("--show", KEPT)
    assert shown.words.startswith("NOT SAFE")
    assert "STEPS, AS REHEARSED" in shown.words
    assert all(len(line) <= 80 for line in shown.out.splitlines() if "$ kubectl" not in line and " " in line.strip())
    for page in ("rehearsal.html", "rehearsal.md"):
        assert "kueue runtime patch not found" in (tmp_path / page).read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": 1, "objects": [{"ki', "truncated"),
        ('{"format": 2}', "newer"),
        ('{"format": 1}', "objects is missing"),
    ],
)
def test_a_record_that_cannot_be_read(rehearse, saved, content, cause):
    result = rehearse("--show", saved(content))
    assert result.code == 2
    assert cause in result.err


def test_text_from_files_and_controllers_stays_text(rehearse, tmp_path):
    nasty = "<script>alert(1)</script> [x](y) \x1b[2J"
    check = Check(disturbance="evict", outcome="broken", seen=nasty, control=nasty)
    told = {"summary": nasty, "explanations": [nasty], "remedies": [Remedy(text=nasty)], "checks": [check]}
    rehearsal = Rehearsal(
        objects=[Verdict(kind="Job", name=nasty, outcome="broken", **told)],
        configuration=[Setting(controller="kueue", effect="changed", summary=nasty, remedy=nasty)],
        notes=[Note(action="skipped", what=nasty, objects=[nasty])],
        path=Steps(steps=[Step(text=nasty, objects=[nasty])], works=False, remaining=[nasty]),
        sources=[nasty],
    )
    outputs.write_all(rehearsal, tmp_path)
    page, written = outputs.html(rehearsal), markdown.render(rehearsal)
    assert "<script>alert" not in page
    assert "&lt;script&gt;alert" in page
    assert "<script>" not in written
    assert "[x](y)" not in written
    assert "\x1b" not in page + written + rehearse("--show", tmp_path).out


@pytest.fixture
def context(saved):
    """A server with two pages of Jobs, which forbids Nodes and notes each request."""
    asked = []

    def kinds(*names):
        return {"resources": [{"name": f"{name.lower()}s", "kind": name, "namespaced": True} for name in names]}

    batch = {"groupVersion": "batch/v1"}
    answers = {
        "/apis": {"groups": [{"name": "batch", "preferredVersion": batch, "versions": [batch]}]},
        "/api/v1": kinds("Node", "Secret"),
        "/apis/batch/v1": kinds("Job"),
        "/apis/batch/v1/jobs?limit=500": {"items": [job("first")], "metadata": {"continue": "more"}},
        "/apis/batch/v1/jobs?limit=500&continue=more": {"items": [job("second")], "metadata": {}},
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in answers else 403)
            self.end_headers()
            self.wfile.write(json.dumps(answers.get(self.path, {"message": "forbidden"})).encode())

        def log_request(self, *_):
            asked.append(f"{self.command} {self.path}")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cluster = {"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}
        config = {"clusters": [cluster], "contexts": [{"name": "prod", "context": {"cluster": "c"}}]}
        yield saved(json.dumps(config | {"current-context": "prod"}), "kubeconfig"), asked, answers
        server.shutdown()


def test_an_export_from_a_context_only_reads(rehearse, context):
    kubeconfig, asked, _ = context
    result = rehearse(*UPGRADE, "--dry-run", "--kubeconfig", kubeconfig, "--context", "prod")
    assert "Job team/first" in result.words
    assert "Job team/second" in result.words
    assert "kinds that this context may not read: Node" in result.words
    assert all(request.startswith("GET ") and "secret" not in request for request in asked)


def test_an_export_from_a_context_finds_the_jobs_of_other_frameworks(rehearse, context):
    kubeconfig, _, answers = context
    ray = {"groupVersion": "ray.io/v1"}
    answers["/apis"]["groups"].append({"name": "ray.io", "preferredVersion": ray, "versions": [ray]})
    answers["/apis/ray.io/v1"] = {"resources": [{"name": "rayjobs", "kind": "RayJob", "namespaced": True}]}
    answers["/apis/ray.io/v1/rayjobs?limit=500"] = {"items": [obj("ray.io/v1", "RayJob", "tune")], "metadata": {}}
    result = rehearse(*UPGRADE, "--dry-run", "--kubeconfig", kubeconfig, "--context", "prod")
    assert "other-kinds - RayJob team/tune" in result.words


def test_an_export_from_a_context_names_the_platforms_policies_and_not_the_releases_own(rehearse, context):
    kubeconfig, _, answers = context
    group, kind = "admissionregistration.k8s.io", "MutatingWebhookConfiguration"
    version = {"groupVersion": f"{group}/v1"}
    answers["/apis"]["groups"].append({"name": group, "preferredVersion": version, "versions": [version]})
    answers[f"/apis/{group}/v1"] = {"resources": [{"name": "hooks", "kind": kind, "namespaced": False}]}
    hooks = [{"name": "a.example.com", "rules": [{"resources": ["pods"]}]}]
    names = ("sidecars", "kueue-mutating-webhook-configuration")
    items = [{"metadata": {"name": name}, "webhooks": hooks} for name in names]
    answers[f"/apis/{group}/v1/hooks?limit=500"] = {"items": items, "metadata": {}}
    result = rehearse(*UPGRADE, "--dry-run", "--kubeconfig", kubeconfig, "--context", "prod")
    assert f"policies - {kind} sidecars: it may change" in result.words


def test_a_context_shows_its_release_and_its_stored_versions(rehearse, context):
    kubeconfig, _, answers = context
    for group, kind, plural in (("apps", "Deployment", "deployments"), ("apiextensions.k8s.io", CRD, "crds")):
        version = {"groupVersion": f"{group}/v1"}
        answers["/apis"]["groups"].append({"name": group, "preferredVersion": version, "versions": [version]})
        answers[f"/apis/{group}/v1"] = {"resources": [{"name": plural, "kind": kind, "namespaced": group == "apps"}]}
    pod = {"spec": {"containers": [{"name": "manager", "image": "example.com/kueue:v0.19.0"}]}}
    manager = obj("apps/v1", "Deployment", "kueue", {"template": pod})
    answers["/apis/apps/v1/deployments?limit=500"] = {"items": [manager], "metadata": {}}
    name = "workloads.kueue.x-k8s.io"
    crd = obj("apiextensions.k8s.io/v1", CRD, name, namespace="", status={"storedVersions": ["v1beta1"]})
    answers["/apis/apiextensions.k8s.io/v1/crds"] = {"items": [crd]}
    answers[f"/apis/apiextensions.k8s.io/v1/crds/{name}"] = crd
    said = rehearse("--dry-run", "--kubeconfig", kubeconfig, "--context", "prod").words
    assert said.startswith("UPGRADE Kueue v0.19.0 to")
    assert f"stored in: {CRD} {name}" in said


def test_a_context_must_be_named_and_must_show_its_jobs(rehearse, context):
    kubeconfig, asked, answers = context
    assert rehearse(*UPGRADE, "--dry-run", "--kubeconfig", kubeconfig).code == 2
    assert not asked
    del answers["/apis/batch/v1/jobs?limit=500"]
    result = rehearse(*UPGRADE, "--dry-run", "--kubeconfig", kubeconfig, "--context", "prod")
    assert result.code == 2
    assert "cannot list jobs" in result.err
