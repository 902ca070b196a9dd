"""What is handed to kind, and when a cluster is deleted. Scripts stand for `docker` and `kind`; no cluster runs."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest
import yaml
from tenacity import Retrying, stop_after_delay, wait_fixed

from ktconform.clusters import shipped
from ktconform.clusters.kind import claims, node_images, shape
from ktconform.clusters.kind.cluster import KindCluster
from ktconform.clusters.kind.controller import KindController
from ktconform.clusters.kind.engine import Engine
from ktconform.clusters.kind.node_images import LoadableImage
from ktconform.errors import BadInput, Outage
from ktconform.kube.objects import dig
from ktconform.language.suite import load_spec
from ktconform.releases import catalogue, images, manifests
from ktconform.releases.installs import Source
from ktconform.spec.model import Switch
from ktconform.spec.versions import CONTROLLERS, Version

# It holds every image.
DOCKER = "#!/bin/sh\ncase $1 in info) echo x86_64 ;; image) echo sha256:0123 ;; esac\n"
# A cluster is a file, and its creation never ends.
KIND = """#!/bin/sh
cd "$(dirname "$0")/clusters"
case $1 in
  get) ls ;;
  create) touch "$4"; exec sleep 600 ;;
  delete) rm "$4" ;;
esac
"""


def eventually(check):
    Retrying(stop=stop_after_delay(120), wait=wait_fixed(0.05), reraise=True)(check)


def test_the_node_image_follows_the_kubernetes_release():
    chosen = shape.choose(None, None, "1.33", None, keep=False)
    assert (chosen.node_image.partition(":")[0], chosen.kubernetes.line) == ("kindest/node", (1, 33))


def test_a_users_configuration_keeps_its_images_and_has_the_last_word(tmp_path):
    own = "kind: Cluster\r\nnodes: [{image: 'my/node:v1.32.1'}]\r\nkubeadmConfigPatches: [mine]\r\n"
    (tmp_path / "kind.yaml").write_text(f"---\n{own}---\n", encoding="utf-8-sig")
    chosen = shape.choose(tmp_path / "kind.yaml", None, None, None, keep=False)
    assert (chosen.node_image, str(chosen.kubernetes)) == ("", "v1.32.1")
    *ours, last = json.loads(chosen.config_text(timeout_scale=10))["kubeadmConfigPatches"]
    assert last == "mine"
    assert all("2400s" in patch for patch in ours)


@pytest.mark.cluster
@pytest.mark.parametrize("name", CONTROLLERS)
def test_a_releases_manifests_get_our_image_and_configuration(name, tmp_path):
    released = manifests.released(catalogue.program(name), catalogue.program(name).newest, print)
    controller = KindController(name, released, LoadableImage("given", "sha256:1", "loaded:1"), tmp_path / "log", 1.0)
    plain, changed = controller.manifests(), controller.manifests({"changed": True})
    container = manifests.manager(name, plain)
    assert (container["image"], container["imagePullPolicy"]) == ("loaded:1", "Never")
    assert yaml.safe_dump(shipped.configuration(plain)) == yaml.safe_dump(shipped.configuration(released))
    assert shipped.configuration(changed) == {"changed": True}
    before, after = (dig(manifests.deployment(name, each), "spec.template") for each in (plain, changed))
    assert before != after, "its Pod must be replaced"
    touched = {ours["kind"] for ours, theirs in zip(plain, released, strict=True) if ours != theirs}
    assert touched <= {"Namespace", "ConfigMap", "Deployment"}


@pytest.fixture
def engine(tmp_path, monkeypatch):
    """The folder that holds a file for each cluster."""
    for name, text in {"docker": DOCKER, "kind": KIND}.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    (tmp_path / "clusters").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("KIND_EXPERIMENTAL_PROVIDER", raising=False)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "clusters"


def ktconform(*words):
    command = [sys.executable, "-m", "ktconform", *words, "--cluster", "kind"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def cleaned():
    with ktconform("clean") as clean:
        said = clean.communicate()[1]
    assert clean.returncode == 0, said


@pytest.mark.cluster
@pytest.mark.parametrize(
    ("number", "flags", "left"),
    [(signal.SIGTERM, [], 0), (signal.SIGKILL, [], 0), (signal.SIGTERM, ["--kind-keep"], 1)],
    ids=["terminated", "killed", "kept"],
)
def test_an_interrupted_run_takes_its_cluster_with_it(number, flags, left, engine):
    def holds(count):
        assert len(list(engine.iterdir())) == count

    with ktconform("run", "--only", "PAIR-01", *flags) as run:
        try:
            eventually(lambda: holds(1))
            cleaned()
            holds(1)
        finally:
            run.send_signal(number)
            run.communicate()
    eventually(lambda: holds(left))
    cleaned()
    holds(left)


def test_clean_deletes_a_cluster_that_was_due_and_no_other(engine, monkeypatch, tmp_path):
    monkeypatch.setenv("KTCONFORM_CACHE", str(tmp_path / "cache"))
    for name in ("ktconform-lost", "ktconform-somebody-elses"):
        (engine / name).touch()
    claim = claims.Claim("ktconform-lost")
    claim.mark_due(Engine(print).identity)
    claim.release()
    cleaned()
    assert [each.name for each in engine.iterdir()] == ["ktconform-somebody-elses"]


@pytest.mark.parametrize(
    ("way", "mirror", "is_held", "is_asked", "outcome"),
    [
        ("go", "", False, False, "built"),
        ("go", "", True, False, "held"),
        ("go", "127.0.0.1:1", False, True, "error"),
        ("auto", "", False, True, "built"),
        ("images", "", False, True, "error"),
    ],
)
def test_the_source_says_whether_a_release_that_no_registry_has_is_built(
    way, mirror, is_held, is_asked, outcome, engine, tmp_path, monkeypatch
):
    def resolve(reference, *_, **__):
        asked.append(reference)
        raise Outage("registry", "it does not answer")

    asked, machine = [], images.architecture()
    monkeypatch.setattr(images, "resolve", resolve)
    (tmp_path / "docker").write_text(
        f"#!/bin/sh\ncase $1 in info) echo {machine} ;; *) echo 01; exit {+(not is_held)} ;; esac\n"
    )
    source = Source("kueue", catalogue.program("kueue").newest, way=way, mirror=mirror).as_official_image()
    try:
        found = "held" if node_images.unless_built(source, Engine(print), print) else "built"
    except Outage:
        found = "error"
    assert (found, bool(asked)) == (outcome, is_asked)


def test_a_kind_that_is_too_old_for_the_kubernetes_release_is_told_at_once(engine, tmp_path):
    newest = shape.choose(None, None, "1.37", None, keep=False).kubernetes
    (tmp_path / "kind").write_text("#!/bin/sh\necho kind v0.31.0 go1.25.5 linux/amd64\n")
    Engine(print).check_can_create(Version.parse("v1.36.1"))
    with pytest.raises(BadInput, match=r"needs kind v0\.32\.0 or later, and this is v0\.31\.0"):
        Engine(print).check_can_create(newest)
    (tmp_path / "kind").write_text("#!/bin/sh\necho kind v0.33.0 go1.26.8 linux/amd64\n")
    Engine(print).check_can_create(newest)


def test_no_controller_is_started_while_kueue_is_stopped():
    kwok = Source("kwok", catalogue.program("kwok").newest)
    cluster = KindCluster([], kwok, shape.choose(None, None, None, None, keep=False), print)
    scenarios = [each for each in load_spec().each_scenario() if each.switches]
    assert scenarios
    assert not any(map(cluster.obstacle, scenarios))
    switches = (Switch(("kueue", "trainer"), on=False), Switch(("trainer",), on=True))
    assert "while Kueue is stopped" in cluster.obstacle(replace(scenarios[0], switches=switches))


def test_a_reused_node_gets_an_image_again_if_its_tag_has_moved():
    held = {"docker.io/library/kueue:dev": "sha256:manifest-2", "sha256:id-2": "sha256:manifest-2"}
    held |= {"sha256:id-1": "sha256:manifest-1"}
    assert LoadableImage("kueue:dev", "sha256:id-2", "kueue:dev").is_among(held)
    assert not LoadableImage("kueue:dev", "sha256:id-1", "kueue:dev").is_among(held)
    assert not LoadableImage("kueue:new", "sha256:id-2", "kueue:new").is_among(held)


def test_an_image_goes_straight_into_nodes_that_are_too_new_for_kind(engine, tmp_path):
    refusal = "echo 'ERROR: unknown containerd config version: 4' >&2; exit 1"
    (tmp_path / "kind").write_text(f"#!/bin/sh\ncase $1 in get) echo one two ;; load) {refusal} ;; esac\n")
    (tmp_path / "docker").write_text(DOCKER.replace("esac", f'exec) cat > "{engine}/$4" ;; esac'))
    (tmp_path / "image.tar").write_text("layers")
    Engine(print).load(tmp_path / "image.tar", "ours")
    assert {each.name: each.read_text() for each in engine.iterdir()} == {"one": "layers", "two": "layers"}


def test_a_pod_names_a_podman_image_as_podman_stores_it(engine, tmp_path, monkeypatch):
    answers = "case $1$4 in info*) echo amd64 ;; *RepoTags*) echo localhost/kueue:candidate ;; *) echo 0123 ;; esac"
    (tmp_path / "podman").write_text(f"#!/bin/sh\n{answers}\n")
    (tmp_path / "podman").chmod(0o755)
    monkeypatch.setenv("KIND_EXPERIMENTAL_PROVIDER", "podman")
    assert node_images.find("kueue:candidate", Engine(print), print).name == "localhost/kueue:candidate"


def test_the_raised_rate_limits_are_spelt_for_each_version_of_kubeadm():
    patches = map(yaml.safe_load, shape.choose(None, None, None, None, keep=False).config["kubeadmConfigPatches"])
    limits = {each["apiVersion"].rpartition("/")[2]: each["scheduler"]["extraArgs"] for each in patches}
    assert {each["name"]: each["value"] for each in limits["v1beta4"]} == limits["v1beta3"]
