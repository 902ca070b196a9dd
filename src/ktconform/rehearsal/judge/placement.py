"""Where a job's Pods run in a topology, against where Kueue assigned them."""

from collections import Counter, defaultdict

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, dig, labels_of, uid_of
from ktconform.rehearsal import topology
from ktconform.rehearsal.judge.rules import Rules
from ktconform.rehearsal.judge.scheduling import room_for
from ktconform.rehearsal.judge.views import JobView, assignments_of
from ktconform.rehearsal.topology import Domain
from ktconform.report.words import some


def misplacement(view: JobView) -> tuple[str, str] | None:
    """The code and the text of a fault."""
    assigned: dict[str, Counter[Domain]] = defaultdict(Counter)
    for assignment in assignments_of(view.holding):
        assigned[assignment.get("name", "")].update(topology.domains(assignment))
    for pods in _pod_sets(view) if assigned else ():
        room = assigned.get(_pod_set(pods[0])) if len(assigned) > 1 else next(iter(assigned.values()))
        level = _required(pods[0])
        if level and not any(assigned.values()):
            return "unplaced", f"its Pods must share one {level}, but it is admitted with no place in a topology"
        if room and not view.is_half and (stray := _take_places(pods, room)):
            wanted = some([_named(domain) for domain in room], 3)
            return "off-domain", f"a Pod runs on {_node_name(stray) or 'no node'}, off its assignment to {wanted}"
        values = {_node_labels(pod, view).get(level, "") for pod in pods} - {""}
        if len(values) > 1:
            return "split", f"its Pods must share one {level}, but run in {some(sorted(values), 3)}"
    return None


def _take_places(pods: list[Obj], room: Counter[Domain]) -> Obj | None:
    """Counts each Pod off the domain that it selects, and gives the first that selects none with a place left."""
    for pod in pods:
        selector = _selector(pod).items()
        domain = next((domain for domain, left in room.items() if left and set(domain) <= selector), None)
        if domain is None:
            return pod
        room[domain] -= 1
    return None


def lack_of_room(view: JobView) -> str:
    """Why the real nodes could not hold a job, which the copy's enlarged ones would hide; empty if they could."""
    for pods in _pod_sets(view) if view.nodes else ():
        level, selector = _required(pods[0]), own_selector(pods[0], view).items()
        nodes = [node for node in view.nodes.values() if selector <= labels_of(node).items()]
        if nodes and not any(room_for(pods[0], node) for node in nodes):
            return "its Pods request more than any of their nodes has"
        if nodes and level:
            room: dict[str | None, float] = defaultdict(float)
            for node in nodes:
                room[labels_of(node).get(level)] += room_for(pods[0], node)
            if len(pods) > (most := max(room.values())):
                return f"its {len(pods)} Pods must share one {level}, and none holds more than {most:.0f}"
    return ""


def whereabouts(view: JobView, rules: Rules, *, with_nodes: bool = True) -> str:
    """Where its Pods run, such as `rack=r1 (n1, n2)`. Empty for a job that has no place in a topology."""
    placed = [each for each in assignments_of(view.holding) if topology.assigned_levels(each)]
    flavors = {flavor for each in placed for flavor in each.get("flavors", {}).values()}
    levels = dict.fromkeys(level for flavor in sorted(flavors) for level in rules.levels.get(flavor, ()))
    nodes: dict[str, set[str]] = defaultdict(set)
    for pod in view.running if placed else ():
        if labels := _node_labels(pod, view):
            above = [level for level in levels if level in labels and level != topology.HOSTNAME]
            nodes[_named(tuple((level, labels[level]) for level in above))].add(_node_name(pod))
    told = []
    for domain, names in sorted(nodes.items()):
        listed = some(sorted(names), 4)
        told.append(f"{domain} ({listed})" if domain and with_nodes else domain or listed)
    return some(told, 4)


def own_selector(pod: Obj, view: JobView) -> dict[str, str]:
    """Its node selector but for its domain, which Kueue chooses anew each time."""
    chosen = {level for each in assignments_of(view.holding) for level in topology.assigned_levels(each)}
    return {key: value for key, value in _selector(pod).items() if key not in chosen}


def _pod_sets(view: JobView) -> list[list[Obj]]:
    """The running Pods, by pod set. Each Pod of a Deployment is one of its own."""
    found = defaultdict(list)
    for pod in view.running:
        found[uid_of(pod) if view.kind == "Deployment" else _pod_set(pod)].append(pod)
    return list(found.values())


def _pod_set(pod: Obj) -> str:
    return labels_of(pod).get(topology.POD_SET) or labels_of(pod).get(marks.REPLICATED_JOB, "")


def _required(pod: Obj) -> str:
    return str(dig(pod, "metadata.annotations", {}).get(topology.REQUIRED, ""))


def _selector(pod: Obj) -> dict[str, str]:
    return dict(dig(pod, "spec.nodeSelector", {}))


def _node_name(pod: Obj) -> str:
    return str(dig(pod, "spec.nodeName", ""))


def _node_labels(pod: Obj, view: JobView) -> dict[str, str]:
    return labels_of(view.nodes.get(_node_name(pod), {}))


def _named(domain: Domain) -> str:
    return " ".join(f"{level.rpartition('/')[2]}={value}" for level, value in domain)
