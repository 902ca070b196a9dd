"""The kind cluster that the user asked for: its configuration, node image and name."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from ktconform.errors import BadInput
from ktconform.kube.objects import Obj
from ktconform.layout import CLUSTERS
from ktconform.releases import documents
from ktconform.releases.catalogue import catalogue
from ktconform.releases.images import Reference
from ktconform.spec.versions import Version

_KUBEADM_SECONDS = 240
_NAME = re.compile(r"[a-z0-9][a-z0-9.-]{0,47}")


@dataclass(frozen=True)
class Shape:
    config: Obj
    node_image: str
    """Empty if the configuration names every node's image."""
    kubernetes: Version
    """As far as it can be told before the cluster runs."""
    name: str = ""
    keep: bool = False

    def config_text(self, timeout_scale: float) -> str:
        """The configuration, with kubeadm's wait stretched. kind applies only the patch for its own API version."""
        wait = f"{_KUBEADM_SECONDS * timeout_scale:.0f}s"
        patches = [
            {"apiVersion": "kubeadm.k8s.io/v1beta3", "kind": "ClusterConfiguration"}
            | {"apiServer": {"timeoutForControlPlane": wait}},
            {"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "InitConfiguration"}
            | {"timeouts": {"controlPlaneComponentHealthCheck": wait, "kubeletHealthCheck": wait}},
        ]
        own = self.config.get("kubeadmConfigPatches") or []
        return json.dumps({**self.config, "kubeadmConfigPatches": [*map(json.dumps, patches), *own]})


def choose(config: Path | None, node_image: str | None, kubernetes: str | None, name: str | None, keep: bool) -> Shape:
    if name is not None and not _NAME.fullmatch(name):
        raise BadInput(f"--kind-name {name!r}: use up to 48 lower-case letters, digits, dots and hyphens")
    document = _read(config or CLUSTERS / "kind" / "single-node.yaml")
    own = [str(node.get("image") or "") for node in document.get("nodes") or [{}]]
    image = node_image or ("" if all(own) and not kubernetes else _official(kubernetes))
    tag = Reference.parse(image or own[0]).tag
    try:
        version = Version.parse(tag)
    except ValueError:
        version = Version.parse(Reference.parse(_official(kubernetes)).tag)
    return Shape(document, image, version, name or "", keep)


def _official(kubernetes: str | None) -> str:
    known = catalogue()["kind"]
    wanted = (kubernetes or catalogue()["default"]["kubernetes"]).removeprefix("v")
    tag = f"v{wanted}" if re.fullmatch(r"\d+\.\d+\.\d+", wanted) else known["node_tags"].get(wanted)
    if not tag:
        choices = ", ".join(known["node_tags"])
        raise BadInput(f"unknown Kubernetes release {kubernetes!r}: choose from {choices}, or give --kind-node-image")
    return f"{known['node_image']}:{tag}"


def _read(path: Path) -> Obj:
    given = f"--kind-config {path}"
    try:
        found = documents.parse(path.read_bytes(), given)
    except OSError as error:
        raise BadInput(f"{given}: {error.strerror}") from error
    if len(found) != 1 or not isinstance(found[0], dict) or found[0].get("kind") != "Cluster":
        raise BadInput(f"{given}: not a kind configuration, which is one document with `kind: Cluster`")
    nodes = found[0].get("nodes") or []
    if not isinstance(nodes, list) or not all(isinstance(node, dict) for node in nodes):
        raise BadInput(f"{given}: `nodes` must be a list such as [{{role: control-plane}}]")
    return found[0]
