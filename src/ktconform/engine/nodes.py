"""Racks of simulated nodes, and what befalls them."""

from collections.abc import Sequence

from ktconform.clusters.kwok_stages import SILENCED
from ktconform.dialects.topology import HOSTNAME
from ktconform.engine import update
from ktconform.engine.create import Creator
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, dig, put, reach
from ktconform.language import writers
from ktconform.language.subjects import Subject
from ktconform.language.traits import Trait
from ktconform.model.blueprints import blueprint
from ktconform.observe.checks import CheckResult
from ktconform.observe.snapshot import Snapshot

BLOCK, RACK = "block", "rack"
"""The node labels of the two levels above the hostname."""
_LONG_AGO = "2000-01-01T00:00:00Z"


def own_nodes(around: writers.Surroundings) -> dict[str, str]:
    """The label by which a flavor with a topology keeps to the racks of its own scenario."""
    return {"ktconform.example/site": around.scoped("site")}


def set_capacity(node: Obj, amounts: dict[str, str]) -> None:
    for field in ("capacity", "allocatable"):
        put(node, f"status.{field}", dig(node, f"status.{field}", {}) | amounts)


def add(world: World, names: Sequence[str], block: str, rack: str, traits: Sequence[Trait]) -> None:
    """Creates nodes that are ready from the start, which spares Kueue a second event for each."""
    creator = Creator(world)
    block = creator.scoped(block) if block in names else block
    for name in names:
        node = blueprint("Node", creator.scoped(name), {})
        reach(node, "metadata.labels").update({BLOCK: block, RACK: rack, HOSTNAME: creator.scoped(name)})
        node["metadata"]["labels"] |= own_nodes(creator)
        node["status"]["conditions"] = [_readiness("True", "KubeletReady")]
        set_capacity(node, {"cpu": "1"})
        writers.give(node, "Node", traits, creator)
        creator.create("Node", name, node)
    for name in names:
        creator.use_node(name)


def _readiness(status: str, reason: str) -> Obj:
    return {"type": "Ready", "status": status, "reason": reason, "lastTransitionTime": _LONG_AGO}


def turn_unready(world: World, name: str) -> None:
    conditions = [_readiness("False", SILENCED)]
    node = world.made(name, "Node").latest
    update.edit(world, node, lambda each: put(each, "status.conditions", conditions), "status")


def _pods_on(world: World, job: str, node: str) -> list[Obj]:
    """The job's Pods on one node, once its kubelet has reported them as running."""
    subject = Subject.parse(f'the Pods of "{job}"')
    made, name = world.watch(subject), world.sandbox.scoped(node)

    def there(snapshot: Snapshot) -> list[Obj]:
        return [pod for pod in subject.find(made, snapshot) if node_of(pod) == name]

    world.observer.eventually("a Pod on the node", lambda snapshot: CheckResult(bool(there(snapshot)), "none"))
    return there(world.observer.snapshot())


def end_pods(world: World, job: str, node: str, phase: str) -> None:
    """Ends the job's Pods on one node. The end is dated long ago, so that a Job replaces them with no back-off."""
    status = {"phase": phase, "conditions": [_readiness("False", "PodCompleted")]}
    for pod in _pods_on(world, job, node):
        update.edit(world, pod, lambda each: each["status"].update(status), "status")


def resize_pods(world: World, job: str, node: str, requests: dict[str, str]) -> None:
    """Resizes the job's Pods on one node in place. That needs a kubelet which reports their resources."""

    def report(pod: Obj) -> None:
        pod["status"]["containerStatuses"][0]["resources"] = dig(pod, "spec.containers[0].resources")

    for pod in _pods_on(world, job, node):
        update.edit(world, pod, report, "status")
        update.edit(world, pod, lambda each: put(each, "spec.containers[0].resources.requests", requests), "resize")


def node_of(pod: Obj) -> str:
    """The node on which a Pod has started; empty until it has."""
    return str(dig(pod, "spec.nodeName", "")) if dig(pod, "status.phase") == "Running" else ""
