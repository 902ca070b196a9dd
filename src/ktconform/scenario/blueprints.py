"""The plainest object of each kind, which steps then give traits."""

import copy
from functools import cache

from ktconform.dialects import marks
from ktconform.files import read_yaml
from ktconform.kube.objects import Obj, put
from ktconform.layout import MANIFESTS

MAIN = "node"
"""The name of the main job, pod set and container."""


@cache
def _blueprints() -> dict[str, Obj]:
    return dict(read_yaml(MANIFESTS / "blueprints.yaml"))


def blueprint(kind: str, name: str, pod_spec: Obj) -> Obj:
    """`pod_spec` says where the scenario's Pods may run, and under `container` what they run."""
    obj = {"kind": kind, "metadata": {"name": name}, **copy.deepcopy(_blueprints()[kind])}
    _place(obj, pod_spec)
    if kind in ("Deployment", "StatefulSet"):
        put(obj, "spec.selector.matchLabels", {"app": name})
        put(obj, "spec.template.metadata.labels", {"app": name})
    return obj


def _place(node: object, pod_spec: Obj) -> None:
    if isinstance(node, dict) and "containers" in node:
        node.update(copy.deepcopy(pod_spec))
        node["containers"][0].update(node.pop("container", {}))
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            _place(child, pod_spec)


def sibling_job(main: Obj, name: str) -> Obj:
    """Another replicated job like the main one, which is not the trainer."""
    job: Obj = copy.deepcopy(main) | {"name": name}
    if name != MAIN:
        job["template"].get("metadata", {}).get("labels", {}).pop(marks.TRAINER_STEP, None)
    return job
