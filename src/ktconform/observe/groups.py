"""The groups of a LeaderWorkerSet, each of which is admitted apart from the others."""

import re

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, labels_of, name_of

_GROUP = "leaderworkerset.sigs.k8s.io/group-index"
_RANK = "leaderworkerset.sigs.k8s.io/worker-index"
_WORKLOAD_NAME = re.compile(r"leaderworkerset-.+-(\d+)-[0-9a-f]{5}")


def group_of(obj: Obj) -> str:
    """The index of the group that a Pod or a Workload belongs to; empty if it belongs to none."""
    if obj["kind"] == "Workload":
        named = _WORKLOAD_NAME.fullmatch(name_of(obj))
        return named[1] if named else ""
    return labels_of(obj).get(_GROUP, "")


def parts_of(obj: Obj) -> set[str]:
    """The parts of its job that an object belongs to: a replicated job, or `group 0` with `leader` or `worker`."""
    labels = labels_of(obj)
    parts = {labels.get(marks.REPLICATED_JOB, "")}
    if group := group_of(obj):
        parts.add(f"group {group}")
    if _RANK in labels:
        parts.add("leader" if labels[_RANK] == "0" else "worker")
    return parts
