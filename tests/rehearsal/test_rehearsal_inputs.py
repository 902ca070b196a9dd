"""Files as people have them."""

import io
import json
import os
import sys

import pytest
import yaml
from productions import QUEUE, configuration, exported, job, obj, queues, text, trainjob

from ktconform.errors import BadInput
from ktconform.rehearsal.inputs import documents, sources
from ktconform.rehearsal.inputs.inventory import read
from ktconform.rehearsal.kinds import Ref

OBJECTS = [*queues(), job("score")]
CLEAN = yaml.safe_dump_all(OBJECTS)
CONFIG = configuration("batch/job")
JOB = """\
apiVersion: batch/v1
kind: Job
metadata:
  name: score
  labels:
    team: {label}
spec:
  template:
    spec:
      containers:
      - name: main
        image: example.com/work
"""


def refusal(*paths):
    with pytest.raises(BadInput) as caught:
        read(paths)
    return str(caught.value)


def notes(inventory):
    return "\n".join(f"{action}: {what}: {objects}" for action, what, objects in inventory.notes)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN.encode("utf-8-sig"), id="mark"),
        pytest.param(CLEAN.replace("\n", "\r\n").encode("utf-16"), id="PowerShell"),
        pytest.param(("\ufeff" + CLEAN).encode("utf-16-be"), id="big-endian"),
        pytest.param("---\n# nothing\n---\n" + CLEAN + "---\n", id="empty documents"),
        pytest.param(text(*OBJECTS), id="JSON List"),
        pytest.param(json.dumps(OBJECTS, indent="\t"), id="JSON array with tabs"),
        pytest.param("\n".join(map(json.dumps, OBJECTS)), id="JSON lines"),
        pytest.param(yaml.safe_dump(json.loads(text(*OBJECTS))), id="YAML List"),
        pytest.param(CLEAN + "---\n" + CLEAN, id="twice"),
    ],
)
def test_an_ordinary_file_reads_like_a_clean_one(saved, content):
    assert read([saved(content, "other")]).objects == read([saved(CLEAN)]).objects
    assert len(read([saved(CLEAN)]).objects) == 4


def test_standard_input_and_folders(saved, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text(job("piped")).encode())))
    saved(CLEAN, "repo/deep/jobs.YML")
    saved("# Notes", "repo/README.md")
    saved("on: push", "repo/ci.yaml")
    saved(text(job("hidden")), "repo/.git/old.json")
    inventory = read(["-", str(tmp_path / "repo")])
    assert [ref.name for ref in inventory.objects if ref.kind == "Job"] == ["piped", "score"]
    assert "README.md" in notes(inventory)
    assert "ci.yaml" in notes(inventory)


@pytest.mark.parametrize(
    ("written", "value"),
    [("y", True), ("n", False), ("on", True), ("1e3", 1000), ("0755", 493), ("1_000", 1000), ("1.10", 1.1), ("~", None)]
    + [(word, word) for word in ("12:30", "2024-01-01", "=", "None", "1.2.3", "0x", "-", "1e999")]
    + [('"y"', "y"), ("'1e3'", "1e3"), ("!!str 5", "5")],
)
def test_scalars_are_typed_as_kubernetes_types_them(written, value):
    [(document, _)] = documents.documents("file", f"key: [{written} ]" if written != "-" else "key: ['-']")
    assert document["key"] == [value]
    assert type(document["key"][0]) is type(value)


def test_empty_is_not_absent(inventory_of):
    spec = {"namespaceSelector": {}, "stopPolicy": "None"}
    trainer = {"env": [{"name": "EMPTY", "value": ""}]}
    inventory = inventory_of(obj("kueue.x-k8s.io/v1beta2", "ClusterQueue", "q", spec), trainjob("t", trainer=trainer))
    assert inventory.objects[Ref("ClusterQueue", "", "q")]["spec"] == spec
    assert inventory.objects[Ref("TrainJob", "team", "t")]["spec"]["trainer"]["env"] == trainer["env"]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (JOB.format(label="y"), 6, "read by Kubernetes as a boolean"),
        (JOB.format(label="1e3"), 6, "read by Kubernetes as a number"),
        (JOB.format(label="${TEAM}"), 6, "unfilled placeholder"),
        (JOB.format(label="{{ .Values.team }}"), 6, "unfilled {{ ... }} template"),
        (JOB.format(label="a\n    team: b"), 7, "appears twice"),
        (JOB.format(label="a") * 2, 13, "put --- between objects"),
        (JOB.format(label="a\n\tb: c"), 7, "not tabs"),
        (JOB.format(label="*missing"), 6, "alias"),
        (JOB.format(label="!Ref x"), 6, "means nothing to Kubernetes"),
        (JOB.format(label="a").replace("kind: Job", "kind: job"), 1, "is it a Job"),
        (JOB.format(label="a").partition("spec:")[0], 1, "cut short"),
        (JOB.format(label="a") + "---\n" + JOB.format(label="b"), 14, "the two differ"),
        (JOB.format(label="caf\xe9").encode("latin-1"), 6, "not UTF-8"),
        (text(job("score"))[:200], 12, "not valid YAML or JSON"),
        ("Name:         score\nNamespace:    team\nLabels:       <none>\n", 1, "kubectl describe"),
        ("NAME    STATE\nscore   Running\n", 1, "a table from `kubectl get`"),
        ("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", 1, "kustomize build"),
        ("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n", 1, "a recipe"),
        (JOB.format(label="a").replace("kind: Job", "kind: Job."), 2, "ASCII letters"),
        ("apiVersion: kueue.x-k8s.io/v1beta2\nkind: ClusterQeue\nmetadata: {name: q}\n", 1, "is it a ClusterQueue"),
        ("apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Config\n", 2, "is it a Configuration"),
        ("```yaml\n" + JOB.format(label="a") + "```\n", 1, "Markdown fence"),
        ("colour: blue\n", 1, "no Kubernetes object"),
    ],
)
def test_a_broken_file_is_refused_with_its_line_and_cause(saved, content, line, cause):
    path = saved(content)
    message = refusal(path)
    assert message.startswith(f"{path}:{line}: ")
    assert cause in message


def test_a_shell_variable_in_a_command_is_no_placeholder(inventory_of):
    assert inventory_of(trainjob("t", trainer={"command": ["sh", "-c", "echo ${RANK}"]})).objects


def test_limits(saved, tmp_path):
    bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n"
    bomb += "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 8)}]\n" for n in range(1, 30))
    assert "aliases expand" in refusal(saved(bomb))
    assert "nested more than 100" in refusal(saved("[" * 100_000 + "]" * 100_000))
    assert "nested more than 100" in refusal(saved("a: " + "{a: " * 200 + "1" + "}" * 200))
    os.truncate(saved(""), sources.MAX_BYTES + 1)
    assert "larger than 256 MiB" in refusal(str(tmp_path / "input.yaml"))
    assert "cannot read it" in refusal(str(tmp_path / "absent.yaml"))


def test_secrets_and_environment_values_are_not_kept(inventory_of):
    manifest = trainjob("t", trainer={"env": [{"name": "TOKEN", "value": "hunter2"}]})
    manifest["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(manifest)}
    secret = obj("v1", "Secret", "token", labels={QUEUE: "gpus"}, stringData={"token": "hunter2"})
    inventory = inventory_of(*exported(manifest, "running"), secret)
    assert "hunter2" not in repr([inventory.objects, inventory.foreign, list(inventory.notes)])
    assert "Secrets are never loaded" in notes(inventory)


def test_an_error_does_not_quote_a_value(saved):
    assert "hunter2" not in refusal(saved('kind: Secret\nstringData:\n  token: "hunter2\n  other: x: hunter2\n'))


CHART = {"managerConfig": {"controllerManagerConfigYaml": yaml.safe_dump(CONFIG)}}


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(yaml.safe_dump(CONFIG), id="bare"),
        pytest.param(text(obj("v1", "ConfigMap", "x-7f8g9", data={"any.yaml": yaml.safe_dump(CONFIG)})), id="renamed"),
        pytest.param("USER-SUPPLIED VALUES:\n" + yaml.safe_dump(CHART), id="helm get values"),
        pytest.param(yaml.safe_dump({"global": {}, "queueing": CHART}), id="umbrella chart"),
        pytest.param(
            text(obj("argoproj.io/v1alpha1", "Application", "a", {"chart": "kueue", "helm": {"valuesObject": CHART}})),
            id="Argo CD",
        ),
    ],
)
def test_the_configuration_is_found_by_content(saved, content):
    assert read([saved(content)]).settings["kueue"].config == CONFIG


def test_gates_come_from_the_deployment_or_from_helm(saved, inventory_of):
    container = {"name": "manager", "image": "example.com/kueue:v0.15.0", "args": ["--feature-gates=A=true,B=false"]}
    deployment = obj("apps/v1", "Deployment", "x", {"template": {"spec": {"containers": [container]}}})
    inventory = inventory_of(deployment)
    assert inventory.settings["kueue"].gates == {"A": True, "B": False}
    assert not inventory.objects
    values = "controllerManager:\n  featureGates:\n  - {name: A, enabled: true}\n"
    assert read([saved(values)]).settings["kueue"].gates == {"A": True}


def test_two_configurations_are_ambiguous(saved):
    message = refusal(saved(text(CONFIG), "one.json"), saved(text(configuration("pod")), "two.json"))
    assert "one.json" in message
    assert "two.json" in message
    assert "--to-config" in message
