"""The plainest object of each kind, which steps then give traits."""

import copy
import json
from collections.abc import Iterator
from typing import Any

from ktconform.model.kinds import KINDS

MAIN = "node"
"""The name of the main job, pod set and container."""
NOBODYS_SCHEDULER = "ktconform-none"


def blueprint(kind: str, name: str, pod_spec: dict[str, Any]) -> dict[str, Any]:
    """A new object. `pod_spec` says where its Pods may run, and under `container` what they run."""
    body = json.loads(json.dumps(KINDS[kind].blueprint).replace('"$NAME"', json.dumps(name)))
    obj = {"kind": kind, "metadata": {"name": name}, **body}
    for spec in pod_specs(obj):
        spec.update(copy.deepcopy(pod_spec))
        spec["containers"][0].update(spec.pop("container", {}))
    return obj


def pod_specs(node: Any) -> Iterator[dict[str, Any]]:
    """Every Pod's spec inside an object."""
    if isinstance(node, dict) and isinstance(node.get("containers"), list):
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from pod_specs(child)
