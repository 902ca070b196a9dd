"""What users do to objects that exist."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace

from ktconform.engine.create import Creator
from ktconform.engine.lag import is_lag
from ktconform.engine.world import World
from ktconform.kube.api import MERGE, Reply
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, describe, dig, is_deleting, merge_patch, name_of, put, uid_of
from ktconform.language import writers
from ktconform.language.subjects import Subject
from ktconform.language.traits import Trait
from ktconform.model.kinds import RUNTIMES
from ktconform.observe.checks import CheckResult
from ktconform.observe.snapshot import Snapshot


def write(world: World, obj: Obj, send: Callable[[Obj], Reply]) -> None:
    """Makes a request about an object. `send` is given it as it is stored, again after each lost race."""
    stored = obj

    def attempt() -> Reply:
        nonlocal stored
        stored = world.sandbox.api.request("GET", world.sandbox.api.path_of(obj)).body
        return send(stored)

    if reply := world.request(describe(obj), attempt, lambda refusal: is_lag(world, stored, refusal)):
        world.sandbox.wrote(reply.body, stored)
        if obj["kind"] in RUNTIMES:
            world.observer.rest()


def edit(world: World, obj: Obj, change: Callable[[Obj], object], subresource: str = "") -> None:
    """Sends only what `change` alters, and only if nobody else has written meanwhile."""

    def send(stored: Obj) -> Reply:
        before = world.dialect.read(stored)
        change(after := copy.deepcopy(before))
        patch = merge_patch(*(world.sandbox.policies.fit(world.dialect.write(each)) for each in (before, after)))
        put(patch, "metadata.resourceVersion", stored["metadata"]["resourceVersion"])
        return world.api.patch(stored, patch, subresource=subresource)

    write(world, obj, send)


def give(world: World, subject: Subject, traits: Sequence[Trait], *, adding: bool = False) -> None:
    traits = [replace(trait, override=trait.override or subject.manager) for trait in traits]
    for obj in world.find(subject):
        edit(world, obj, lambda each: writers.give(each, each["kind"], traits, Creator(world), adding=adding))


def set_field(world: World, subject: Subject, path: str, value: object) -> None:
    for obj in world.find(subject):
        edit(world, obj, lambda each: put(each, path, value))


def apply_as(world: World, client: str, name: str, traits: Sequence[Trait]) -> None:
    """Applies these traits alone, on the server's side and without force."""
    target = world.made(name).latest
    obj: Obj = {"kind": target["kind"], "metadata": {}, "spec": {}}
    writers.give(obj, obj["kind"], traits, Creator(world))
    spec = {key: value for key, value in world.dialect.write(obj)["spec"].items() if value}
    metadata = {"name": name_of(target), "namespace": world.namespace}
    body = {"apiVersion": target["apiVersion"], "kind": target["kind"], "metadata": metadata}
    write(
        world, target, lambda _: world.api.apply(body | ({"spec": spec} if spec else {}), manager=client, force=False)
    )


def apply(world: World, manifest: Obj) -> None:
    """Applies a user's manifest, on the server's side, over the object that it made before."""
    same = (made.latest for made in reversed(world.sandbox.made) if made.latest["kind"] == manifest["kind"])
    target = next(each for each in same if name_of(each) == name_of(manifest))
    own = {key: value for key, value in target["metadata"].items() if key == "namespace"}
    body = world.sandbox.spell({**manifest, "metadata": manifest["metadata"] | own})

    def send(_: Obj) -> Reply:
        reply = world.api.apply(body)
        is_stored_version = body["apiVersion"] == target["apiVersion"]
        return (
            reply
            if is_stored_version
            else replace(reply, body=world.api.request("GET", world.api.path_of(target)).body)
        )

    write(world, target, send)


def apply_again(world: World, name: str) -> None:
    """What `kubectl apply` sends for an unchanged manifest of a custom resource: a merge patch, lists and all."""
    made = world.made(name)
    spec = world.sandbox.policies.fit(made.submitted)["spec"]
    write(world, made.latest, lambda stored: world.api.patch(stored, {"spec": spec}))


def scale(world: World, name: str, replicas: int) -> None:
    obj = world.made(name).latest

    def send() -> Reply:
        return world.api.patch(obj, {"spec": {"replicas": replicas}}, subresource="scale", content_type=MERGE)

    if reply := world.request(describe(obj), send, lambda _: False):
        world.sandbox.wrote({**obj, "metadata": obj["metadata"] | reply.body["metadata"]})


def delete(world: World, subject: Subject, propagation: str = "Background") -> None:
    made = world.watch(subject)
    for obj in world.find(subject):

        def send(obj: Obj = obj) -> Reply:
            world.api.delete(obj, propagation)
            return Reply(obj)

        def is_on_record(snapshot: Snapshot, obj: Obj = obj) -> CheckResult:
            return CheckResult(
                is_deleting(snapshot.live.get(uid_of(obj), _DELETED)), "it is still there", describe(obj)
            )

        world.request(describe(obj), send, _never)
        world.observer.eventually(f"{subject.text} is deleted", is_on_record)
    made.deleted = made.deleted or not subject.below
    if dig(made.created, "kind") in RUNTIMES:
        world.observer.rest()


_DELETED: Obj = {"metadata": {"deletionTimestamp": ""}}


def _never(_: Refused) -> bool:
    return False
