"""What users do to objects that exist."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace

from ktconform.kube.api import MERGE, Reply
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, describe, dig, is_deleting, merge_patch, name_of, put, uid_of
from ktconform.scenario.findings import Look
from ktconform.scenario.furnishing import Furnisher
from ktconform.scenario.lag import is_lag
from ktconform.scenario.language import writers
from ktconform.scenario.language.subjects import Subject
from ktconform.scenario.language.traits import RUNTIMES, Trait
from ktconform.scenario.scene import Scene
from ktconform.scenario.world import World


def write(world: World, obj: Obj, send: Callable[[Obj], Reply]) -> None:
    """`send` is given the object as it is stored, again after each lost race."""
    stored = obj

    def attempt() -> Reply:
        nonlocal stored
        stored = world.stage.api.request("GET", world.stage.api.path_of(obj)).body
        return send(stored)

    if reply := world.request(describe(obj), attempt, lambda refusal: is_lag(world, stored, refusal)):
        world.stage.wrote(reply.body, stored)
        if obj["kind"] in RUNTIMES:
            world.observer.rest()


def edit(world: World, obj: Obj, change: Callable[[Obj], object], subresource: str = "") -> None:
    """Sends only what `change` alters, and only if nobody else has written meanwhile."""

    def send(stored: Obj) -> Reply:
        before = world.dialect.read(stored)
        change(after := copy.deepcopy(before))
        patch = merge_patch(world.dialect.write(before), world.dialect.write(after))
        put(patch, "metadata.resourceVersion", stored["metadata"]["resourceVersion"])
        return world.api.patch(stored, patch, subresource=subresource)

    write(world, obj, send)


def give(world: World, subject: Subject, traits: Sequence[Trait], *, adding: bool = False) -> None:
    traits = [replace(trait, override=trait.override or subject.manager) for trait in traits]
    for obj in world.find(subject):
        edit(world, obj, lambda each: writers.give(each, each["kind"], traits, Furnisher(world), adding=adding))


def set_field(world: World, subject: Subject, path: str, value: object) -> None:
    for obj in world.find(subject):
        edit(world, obj, lambda each: put(each, path, value))


def apply_as(world: World, client: str, name: str, traits: Sequence[Trait]) -> None:
    """Server-side apply, without force, of these traits alone."""
    target = world.made(name).latest
    obj: Obj = {"kind": target["kind"], "metadata": {}, "spec": {}}
    writers.give(obj, obj["kind"], traits, Furnisher(world))
    spec = {key: value for key, value in world.dialect.write(obj)["spec"].items() if value}
    metadata = {"name": name_of(target), "namespace": world.namespace}
    body = {"apiVersion": target["apiVersion"], "kind": target["kind"], "metadata": metadata}
    write(
        world, target, lambda _: world.api.apply(body | ({"spec": spec} if spec else {}), manager=client, force=False)
    )


def apply_again(world: World, name: str) -> None:
    """What `kubectl apply` sends for an unchanged manifest of a custom resource: a merge patch, lists and all."""
    made = world.made(name)
    write(world, made.latest, lambda stored: world.api.patch(stored, {"spec": made.submitted["spec"]}))


def scale(world: World, name: str, replicas: int) -> None:
    obj = world.made(name).latest

    def send() -> Reply:
        return world.api.patch(obj, {"spec": {"replicas": replicas}}, subresource="scale", content_type=MERGE)

    if reply := world.request(describe(obj), send, lambda _: False):
        world.stage.wrote({**obj, "metadata": obj["metadata"] | reply.body["metadata"]})


def delete(world: World, subject: Subject, propagation: str = "Background") -> None:
    made = world.watch(subject)
    for obj in world.find(subject):

        def send(obj: Obj = obj) -> Reply:
            world.api.delete(obj, propagation)
            return Reply(obj)

        def is_on_record(scene: Scene, obj: Obj = obj) -> Look:
            return Look(is_deleting(scene.live.get(uid_of(obj), _DELETED)), "it is still there", describe(obj))

        world.request(describe(obj), send, _never)
        world.observer.eventually(f"{subject.text} is deleted", is_on_record)
    made.deleted = made.deleted or not subject.below
    if dig(made.created, "kind") in RUNTIMES:
        world.observer.rest()


_DELETED: Obj = {"metadata": {"deletionTimestamp": ""}}


def _never(_: Refused) -> bool:
    return False
