"""What KWOK does for the simulated nodes and their Pods."""

import copy
import json
from collections.abc import Collection

from ktconform.kube.objects import dig, name_of, reach
from ktconform.releases.installs import Install

SILENCED = "KubeletSilenced"
"""A node whose Ready condition gives this reason is left as it is."""
_READY_REASON = '.status.conditions.[] | select( .type == "Ready" ) | .reason'


def stages(kwok: Install, names: Collection[str]) -> str:
    """KWOK's configuration, with these of the stages that it ships."""
    chosen = [copy.deepcopy(stage) for stage in kwok.manifests if name_of(stage) in names]
    for stage in chosen:
        if dig(stage, "spec.resourceRef.kind") == "Node":
            term = {"key": _READY_REASON, "operator": "NotIn", "values": [SILENCED]}
            reach(stage, "spec.selector").setdefault("matchExpressions", []).append(term)
    return "\n---\n".join(map(json.dumps, chosen))
