"""Racks of nodes."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from ktconform.dialects import marks
from ktconform.dialects.topology import all_domains
from ktconform.engine import claims, nodes, update
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, condition, dig, is_deleting, labels_of, name_of, put, reach, uid_of
from ktconform.language import needs, writers
from ktconform.language.codecs import pairs
from ktconform.language.needs import Needs
from ktconform.language.phrases import phrase
from ktconform.language.readers import reads
from ktconform.language.subjects import Subject
from ktconform.language.traits import Trait
from ktconform.language.writers import Surroundings, writes
from ktconform.observe.checks import CheckResult
from ktconform.observe.snapshot import Snapshot, is_active, is_gated

_NOWHERE = "nowhere"
_RANK_LABELS = (
    "jobset.sigs.k8s.io/job-index",
    "batch.kubernetes.io/job-completion-index",
    "leaderworkerset.sigs.k8s.io/group-index",
    "apps.kubernetes.io/pod-index",
)


def _new_nodes(names: str) -> Needs:
    return needs.total(needs.of_fixture("node", name) for name in names.split(", "))


def _node(node: str) -> Subject:
    return Subject.parse(f'the node "{node}"')


def _of_node(node: str) -> Needs:
    return needs.of_subject(_node(node))


@phrase(
    'the node/nodes "{names}" in/joins/join rack "{rack}"[ of block "{block}"][ with {traits}]',
    role="request",
    needs=_new_nodes,
)
def nodes_in_rack(world: World, names: str, rack: str, block: str, traits: Sequence[Trait]) -> None:
    """Creates ready nodes with room for one Pod each, and the labels block, rack and kubernetes.io/hostname.

    The block is "east" unless one is named. Pods that are described from here on are scheduled, on such nodes only.
    A block that is named after one of these nodes gets the node's whole name, with the scenario's prefix.
    """
    nodes.add(world, names.split(", "), block or "east", rack, traits)


@phrase('someone cordons the node "{node}"', role="request", needs=_of_node)
def someone_cordons(world: World, node: str) -> None:
    """The node takes no new Pods, and keeps those that it has."""
    update.set_field(world, _node(node), "spec.unschedulable", True)


@phrase('the node "{node}" turns unready', role="request", needs=_of_node)
def node_turns_unready(world: World, node: str) -> None:
    """Its Ready condition is false, and dated long ago. Its Pods are left as they are."""
    nodes.turn_unready(world, node)


@phrase(
    'the Pod of "{name}" on the node "{node}" {outcome}',
    role="request",
    needs=lambda name, node: needs.of_job(name) + _of_node(node),
    outcome="fails|succeeds",
)
def pod_on_node_ends(world: World, name: str, node: str, outcome: str) -> None:
    """Writes the status that a kubelet would, or Kubernetes after the loss of the node."""
    nodes.end_pods(world, name, node, "Failed" if outcome == "fails" else "Succeeded")


@phrase(
    'the Pod of "{name}" on the node "{node}" is resized to "{requests}"',
    role="request",
    needs=lambda name, node: needs.of_job(name) + _of_node(node),
)
def pod_is_resized(world: World, name: str, node: str, requests: str) -> None:
    """Changes the requests of its first container in place."""
    nodes.resize_pods(world, name, node, pairs(requests.split(", ")))


@phrase('the request is refused, or else "{name}" is placed whole or not at all', role="answer", needs=needs.of_job)
def refused_or_placed_whole(world: World, name: str) -> None:
    """If the job is accepted, Kueue decides on its Workload, and never assigns nodes to only some of its Pods."""
    assert world.answer
    world.require_relevant_refusal()
    if world.answer.refusal:
        return
    subject = Subject.parse(f'the Workload of "{name}"')

    def is_decided(workload: Obj, _: Snapshot) -> CheckResult:
        return CheckResult(bool(condition(workload, "QuotaReserved")), "Kueue has not decided on it")

    def is_placed_in_part(workload: Obj, _: Snapshot) -> CheckResult:
        assignments = dig(workload, "status.admission.podSetAssignments", [])
        placed, count = all_domains(assignments).total(), sum(each["count"] for each in assignments)
        return CheckResult(placed != count, f"accepted, and {placed} of its {count} Pods are assigned")

    world.observer.eventually(world.step.text, claims.of_each(world, subject, is_decided))
    world.observer.never(world.step.text, claims.of_each(world, subject, is_placed_in_part, of_any=True))


@writes("levels")
def _give_levels(topology: Obj, _: str, trait: Trait, __: Surroundings) -> None:
    put(topology, "spec.levels", [{"nodeLabel": label} for label in trait.items])


@reads("levels")
def _levels(topology: Obj, *_: object) -> list[str]:
    return [level["nodeLabel"] for level in dig(topology, "spec.levels", [])]


@writes("topology")
def _give_topology(flavor: Obj, _: str, trait: Trait, around: Surroundings) -> None:
    put(flavor, "spec.topologyName", around.scoped(trait.items[0]))
    reach(flavor, "spec.nodeLabels").update(nodes.own_nodes(around))


@writes("capacity")
def _give_capacity(node: Obj, _: str, trait: Trait, __: Surroundings) -> None:
    nodes.set_capacity(node, pairs(trait.items))


@writes("nested slices")
def _give_nested_slices(obj: Obj, kind: str, trait: Trait, around: Surroundings) -> None:
    layers = [{"topology": level, "size": int(size)} for level, size in pairs(trait.items).items()]
    # The JSON has no space after a comma, so it is one item of the trait.
    value = "kueue.x-k8s.io/podset-slice-required-topology-constraints=" + json.dumps(layers, separators=(",", ":"))
    writers.give(obj, kind, [Trait(trait.text, "Pod annotation", value, job=trait.job)], around)


def _counted(places: Iterable[str]) -> list[str]:
    return [f"{place}={count}" for place, count in sorted(Counter(places).items())]


@reads("assignment")
def _assignment(workload: Obj, trait: Trait, _: Snapshot) -> list[str]:
    assignments = dig(workload, "status.admission.podSetAssignments", [])
    assigned = all_domains(each for each in assignments if trait.job in ("", each["name"]))
    return _counted("/".join(value for _, value in domain) for domain in assigned.elements())


@reads("unhealthy nodes")
def _unhealthy_nodes(workload: Obj, *_: object) -> list[str]:
    return [node["name"] for node in dig(workload, "status.unhealthyNodes", [])]


@reads("eviction reasons")
def _eviction_reasons(workload: Obj, *_: object) -> list[str]:
    evictions = dig(workload, "status.schedulingStats.evictions", [])
    return _counted(each["reason"] for each in evictions for _ in range(each["count"]))


def _pods(job: Obj, trait: Trait, snapshot: Snapshot) -> list[Obj]:
    """Those that run, or are yet to."""
    pods = [job] if job["kind"] == "Pod" else snapshot.below(uid_of(job), "Pod")
    of_job = (pod for pod in pods if trait.job in ("", labels_of(pod).get(marks.REPLICATED_JOB)))
    return [pod for pod in of_job if is_active(pod) or (is_gated(pod) and not is_deleting(pod))]


@reads("Pods on nodes")
def _pods_on_nodes(job: Obj, trait: Trait, snapshot: Snapshot) -> list[str]:
    return _counted(nodes.node_of(pod) or _NOWHERE for pod in _pods(job, trait, snapshot))


@reads("Pods in racks")
@reads("Pods in blocks")
def _pods_in_domains(job: Obj, trait: Trait, snapshot: Snapshot) -> list[str]:
    level = nodes.RACK if trait.name == "Pods in racks" else nodes.BLOCK
    domain = {name_of(each): labels_of(each).get(level) for each in snapshot.last.values() if each["kind"] == "Node"}
    return _counted(domain.get(nodes.node_of(pod)) or _NOWHERE for pod in _pods(job, trait, snapshot))


def _rank(pod: Obj) -> list[int]:
    """A LeaderWorkerSet's leader has its group's index as its Pod index, and comes before its workers."""
    labels = labels_of(pod)
    if worker := labels.get("leaderworkerset.sigs.k8s.io/worker-index"):
        labels["apps.kubernetes.io/pod-index"] = worker
    return [int(labels.get(label, 0)) for label in _RANK_LABELS]


@reads("ranks on nodes")
def _ranks_on_nodes(job: Obj, trait: Trait, snapshot: Snapshot) -> list[str]:
    return [nodes.node_of(pod) or _NOWHERE for pod in sorted(_pods(job, trait, snapshot), key=_rank)]
