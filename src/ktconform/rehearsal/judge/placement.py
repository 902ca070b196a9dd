"""Where a job's Pods run in a topology, against where Kueue assigned them."""

from collections import Counter

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, dig, labels_of
from ktconform.rehearsal import topology
from ktconform.rehearsal.judge.looks import Look, assignments_of
from ktconform.rehearsal.judge.rules import Rules
from ktconform.rehearsal.kinds import KUEUE
from ktconform.rehearsal.topology import Domain
from ktconform.report.words import some


def misplacement(look: Look) -> tuple[str, str] | None:
    """The code and the text of a fault."""
    assignments = assignments_of(look.holding)
    assigned: dict[str, Counter[Domain]] = {}
    for assignment in assignments:
        assigned.setdefault(assignment.get("name", ""), Counter()).update(topology.domains(assignment))
    is_placed = any(assigned.values())
    racks: dict[tuple[str, str, str], set[str]] = {}
    for pod in look.running if assignments else ():
        pod_set = _pod_set(pod, assigned)
        level = dig(pod, "metadata.annotations", {}).get(topology.REQUIRED)
        if level and not is_placed:
            return "unplaced", f"its Pods must share one {level}, but it is admitted with no place in a topology"
        if not (room := assigned.get(pod_set)):
            continue
        domain = next((each for each in +room if dict(each).items() <= _selector(pod).items()), None)
        if domain is None:
            wanted = some([_named(each) for each in room], 3)
            return "off-domain", f"a Pod runs on {_node_name(pod) or 'no node'}, off its assignment to {wanted}"
        room[domain] -= 1
        if level and (value := _node_labels(pod, look).get(level)):
            racks.setdefault((_workload_name(pod), pod_set, level), set()).add(value)
    for (*_, level), values in racks.items():
        if len(values) > 1:
            return "split", f"its Pods must share one {level}, but run in {some(sorted(values), 3)}"
    return None


def whereabouts(look: Look, rules: Rules) -> str:
    """Such as `rack=r1 (n1, n2)`. Empty for a job that has no place in a topology."""
    placed = [each for each in assignments_of(look.holding) if topology.assigned_levels(each)]
    flavors = {flavor for each in placed for flavor in each.get("flavors", {}).values()}
    levels = dict.fromkeys(level for flavor in sorted(flavors) for level in rules.levels.get(flavor, ()))
    nodes: dict[str, set[str]] = {}
    for pod in look.running if placed else ():
        labels = _node_labels(pod, look)
        domain = tuple((level, labels[level]) for level in levels if level in labels and level != topology.HOSTNAME)
        if labels:
            nodes.setdefault(_named(domain), set()).add(_node_name(pod))
    listed = {domain: some(sorted(names), 4) for domain, names in sorted(nodes.items())}
    return some([f"{domain} ({names})" if domain else names for domain, names in listed.items()], 4)


def own_selector(pod: Obj, look: Look) -> dict[str, str]:
    """Its node selector but for its domain, which Kueue chooses anew each time."""
    chosen = {level for each in assignments_of(look.holding) for level in topology.assigned_levels(each)}
    return {key: value for key, value in _selector(pod).items() if key not in chosen}


def _pod_set(pod: Obj, assigned: dict[str, Counter[Domain]]) -> str:
    if len(assigned) == 1:
        return next(iter(assigned))
    return labels_of(pod).get(topology.POD_SET) or labels_of(pod).get(marks.REPLICATED_JOB, "")


def _workload_name(pod: Obj) -> str:
    """Each Pod of a Deployment has a Workload, and so a place, of its own."""
    return str(dig(pod, "metadata.annotations", {}).get(f"{KUEUE}/workload", ""))


def _selector(pod: Obj) -> dict[str, str]:
    return dict(dig(pod, "spec.nodeSelector", {}))


def _node_name(pod: Obj) -> str:
    return str(dig(pod, "spec.nodeName", ""))


def _node_labels(pod: Obj, look: Look) -> dict[str, str]:
    return labels_of(look.nodes.get(_node_name(pod), {}))


def _named(domain: Domain) -> str:
    return " ".join(f"{level.rpartition('/')[2]}={value}" for level, value in domain)
