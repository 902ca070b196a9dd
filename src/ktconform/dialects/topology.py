"""Where Kueue has placed a pod set, in either API version."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ktconform.kube.objects import Obj, dig

HOSTNAME = "kubernetes.io/hostname"
WORKLOAD, SLICE_OF = "kueue.x-k8s.io/workload", "kueue.x-k8s.io/workload-slice-name"
"""The annotations by which a Pod names its Workload, and the first of a job whose Workloads replace each other."""
POD_SET = "kueue.x-k8s.io/podset"
"""The label by which a Pod names its pod set."""

Domain = tuple[tuple[str, str], ...]
"""The node labels that name one rack, node or the like, from the highest level down."""


def domains(assignment: Obj) -> Counter[Domain]:
    """How many Pods of a pod set are assigned to each domain. v1beta1 lists the domains, and v1beta2 packs them."""
    placed = assignment.get("topologyAssignment") or {}
    listed = [(each["values"], each["count"]) for each in placed.get("domains", [])]
    packed = [each for part in placed.get("slices", []) for each in _unpacked(part)]
    found: Counter[Domain] = Counter()
    for values, pods in (*listed, *packed):
        found[tuple(zip(placed["levels"], values, strict=True))] += pods
    return found


def all_domains(assignments: Iterable[Obj]) -> Counter[Domain]:
    return sum(map(domains, assignments), Counter())


def _unpacked(part: Obj) -> Iterator[tuple[list[str], int]]:
    counts = part["podCounts"]
    for index in range(part["domainCount"]):
        values = [_value(level, index) for level in part["valuesPerLevel"]]
        yield values, counts["individual"][index] if "individual" in counts else counts["universal"]


def _value(level: Obj, index: int) -> str:
    if packed := level.get("individual"):
        return f"{packed.get('prefix', '')}{packed['roots'][index]}{packed.get('suffix', '')}"
    return str(level["universal"])


def assigned_levels(assignment: Obj) -> list[str]:
    return list(dig(assignment, "topologyAssignment.levels", []))
