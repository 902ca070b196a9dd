"""Making the changes to queues, flavors and runtimes that `--to-config` holds."""

import contextlib
from dataclasses import replace

from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, merge_patch
from ktconform.rehearsal import kinds
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Setting
from ktconform.rehearsal.plan.stand_ins import made
from ktconform.rehearsal.plan.world import PlannedWorld
from ktconform.rehearsal.runs.cluster import Rejection
from ktconform.rehearsal.runs.copy import Copy
from ktconform.rehearsal.runs.logs import shortened


def make(copy: Copy) -> None:
    """Writes each over what is there. From then on the copy's world is the changed one."""
    world = copy.world
    if not world.changes:
        return
    for ref, obj in world.changes.items():
        _write(copy, ref, obj)
    copy.unchanged = world
    setting = {Ref.of(obj): obj for obj in world.setting} | world.changes
    _become(copy, replace(world, setting=list(setting.values()), judged=world.judged | world.changes))


def undo(copy: Copy) -> None:
    """Writes the changed objects back as they were. The new ones stay."""
    if world := copy.unchanged:
        for obj in world.setting:
            if Ref.of(obj) in world.changes and "apiVersion" in obj:
                _write(copy, Ref.of(obj), obj)
        copy.unchanged = None
        _become(copy, world)


def _become(copy: Copy, world: PlannedWorld) -> None:
    copy.world = world
    copy.queues.follow(copy.setting)
    copy.cluster.canaries.catch_up()


def _write(copy: Copy, ref: Ref, obj: Obj) -> None:
    api = copy.cluster.api
    try:
        if stored := api.get(api.resource(obj["apiVersion"], ref.kind), ref.name, ref.namespace):
            patch = merge_patch({"spec": stored.get("spec", {})}, {"spec": obj.get("spec", {})})
            copy.patch(obj, patch | {key: value for key, value in obj.items() if key != "spec"})
            return
        with contextlib.suppress(Refused):
            if ref.namespace:
                api.create(made(Ref("Namespace", "", ref.namespace)))
        api.create(obj)
    except Refused as refusal:
        raise Rejection(
            Setting(
                controller="trainer" if ref.kind in kinds.RUNTIMES else "kueue",
                effect="refused",
                field=str(ref),
                summary=f"The change to {ref} is refused.",
                error=shortened(refusal.message),
                remedy="Correct it. To change a field that is immutable, add an object under a new name.",
            )
        ) from None
