"""Elastic jobs, which grow by a further Workload that takes over from the first, and shrink in place."""

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, dig, name_of


def _annotation(obj: Obj, key: str) -> str:
    return str(dig(obj, "metadata.annotations", {}).get(key, ""))


def is_elastic(obj: Obj) -> bool:
    """Whether a job is elastic, or a Workload is a slice of one."""
    return _annotation(obj, marks.ELASTIC) == "true"


def unreplaced(workloads: list[Obj]) -> list[Obj]:
    """These Workloads, without any slice that another of them takes over from."""
    replaced = {_annotation(each, marks.REPLACES) for each in workloads}
    return [each for each in workloads if f"{each['metadata'].get('namespace')}/{name_of(each)}" not in replaced]


def pods_held(workload: Obj, assignment: Obj) -> tuple[int, int]:
    """The Pods of a pod set for which quota is still held, and those for which it was reserved."""
    wanted = dig(workload, f"spec.podSets[name={assignment['name']}].count")
    reserved = assignment.get("count") or wanted or 1
    return min(wanted or 0, reserved) if is_elastic(workload) else reserved, reserved


def has_only_shrunk(before: Obj, workload: Obj) -> bool:
    """Whether it is a slice whose pod sets are as they were, but for counts that have fallen."""
    old, new = before["spec"]["podSets"], workload["spec"]["podSets"]
    if not is_elastic(workload) or len(old) != len(new):
        return False
    return all(
        was | {"count": 0} == now | {"count": 0} and now.get("count", 0) <= was.get("count", 0)
        for was, now in zip(old, new, strict=True)
    )
