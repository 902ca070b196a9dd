import codecs
import json

import pytest
import yaml

from ktconform.errors import BadInput
from ktconform.releases import manifests

CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "workloads.kueue.x-k8s.io"},
    "spec": {"group": "kueue.x-k8s.io"},
}
NAMESPACE = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "vendor"}}
DEPLOYMENT = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "queueing", "namespace": "vendor", "annotations": {"built": "2026-01-02"}},
    "spec": {"template": {"spec": {"containers": [{"name": "manager", "image": "example.com/queueing:1"}]}}},
}
ALL = [NAMESPACE, CRD, DEPLOYMENT]
CLEAN = yaml.safe_dump_all(ALL)
EXPORTED = [{**obj, "metadata": {**obj["metadata"], "uid": "1", "resourceVersion": "2"}, "status": {}} for obj in ALL]


def offered(path):
    return manifests.offered("kueue", path, print)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-16"),
        f"---\n# a comment\n---\n{CLEAN}---\n".encode(),
        CLEAN.replace("'2026-01-02'", "2026-01-02").encode(),
        json.dumps({"apiVersion": "v1", "kind": "List", "items": EXPORTED}, indent="\t").encode(),
        yaml.safe_dump_all([CRD, DEPLOYMENT]).encode(),
    ],
    ids=["clean", "bom-crlf", "utf-16", "empty-documents", "bare-date", "exported-list", "no-namespace"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content, tmp_path):
    (tmp_path / "all.yaml").write_bytes(content)
    assert offered(tmp_path / "all.yaml") == ALL


def test_a_folder_is_read_at_any_depth_but_for_hidden_and_other_files(tmp_path):
    for name, obj in {"a.yaml": NAMESPACE, "b/crd.YML": CRD, "c.json": DEPLOYMENT, ".git/x.yaml": 1, "x.md": 2}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(obj))
    assert offered(tmp_path) == ALL


@pytest.mark.parametrize("given", [".", "kustomization.yaml"])
def test_a_kustomization_is_built(given, tmp_path):
    (tmp_path / "all.yaml").write_text(CLEAN)
    (tmp_path / "kustomization.yaml").write_text("resources: [all.yaml]\nnamePrefix: acme-\n")
    assert manifests.deployment("kueue", offered(tmp_path / given))["metadata"]["name"] == "acme-queueing"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.yaml": "a: [1"}, r"a\.yaml: line \d+: not valid YAML"),
        ({"a.yaml": "replicas: 1"}, r"a\.yaml: document 1 is not an object"),
        ({"a.yaml": yaml.safe_dump(DEPLOYMENT)}, "the CRD workloads.kueue.x-k8s.io is missing"),
        ({"a.yaml": yaml.safe_dump(CRD)}, "no Deployment"),
        ({"a.yaml": CLEAN.replace("  namespace: vendor\n", "")}, "names no namespace"),
        ({"a.yaml": yaml.safe_dump_all([CRD, {**DEPLOYMENT, "spec": None}])}, "Deployment queueing has no container"),
        ({"Chart.yaml": "name: kueue"}, "helm template"),
        ({"default/kustomization.yaml": ""}, "name the one to build"),
        ({"kustomization.yaml": "resources: [gone.yaml]"}, r"(?s)kustomize cannot build it.*gone\.yaml"),
    ],
)
def test_bad_manifests_name_the_cause(files, cause, tmp_path):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    with pytest.raises(BadInput, match=cause):
        offered(tmp_path)


def test_a_path_that_does_not_exist_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"--kueue-manifests .*gone: cannot read .*No such file"):
        offered(tmp_path / "gone")


def test_what_helm_prints_for_trainer_is_taken_as_helm_would_install_it(tmp_path):
    def made(kind, name, **metadata):
        return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, **metadata}}

    crd = CRD | {"metadata": {"name": "trainjobs.trainer.kubeflow.org"}, "spec": {"group": "trainer.kubeflow.org"}}
    hook = made("Job", "installer", namespace="vendor", annotations={"helm.sh/hook": "post-install"})
    subcharts = [made("Service", "a", labels={"helm.sh/chart": "jobset-0.13.0"}), made("Service", "lws-webhook")]
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all([crd, *subcharts, DEPLOYMENT, made("Role", "public"), hook]))
    found = manifests.offered("trainer", tmp_path / "all.yaml", print)
    assert found == [NAMESPACE, crd, DEPLOYMENT, made("Role", "public", namespace="vendor")]
