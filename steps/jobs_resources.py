"""LimitRanges and devices."""

from collections.abc import Sequence
from dataclasses import replace

from ktconform.engine.create import Creator
from ktconform.engine.world import World
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj
from ktconform.language import needs, writers
from ktconform.language import traits as traits_of
from ktconform.language.codecs import pairs
from ktconform.language.needs import Needs
from ktconform.language.phrases import phrase
from ktconform.language.subjects import JOB
from ktconform.language.traits import Trait
from ktconform.language.writers import Surroundings, writes
from ktconform.model.blueprints import blueprint

_CLAIM_FIELDS = {"claim template": "resourceClaimTemplateName", "shared claim": "resourceClaimName"}


def _device_class(name: str) -> str:
    """Kueue's configuration maps classes by name, so theirs cannot carry a scenario's prefix."""
    return f"{name}.ktconform.example"


@phrase('a LimitRange "{name}" with {traits}', role="request", needs=lambda name: needs.of_creation("LimitRange", name))
def a_limit_range(world: World, name: str, traits: Sequence[Trait]) -> None:
    """Creates one for the containers of the scenario's namespace, and gives the controllers time to see it."""
    limits, creator = blueprint("LimitRange", name, {}), Creator(world)
    writers.give(limits, "LimitRange", traits, creator)
    creator.create(JOB, name, limits)
    world.observer.rest()


@phrase(
    'a claim template "{name}" for the devices "{devices}"',
    role="request",
    needs=lambda name: needs.of_creation("ResourceClaimTemplate", name),
)
def a_claim_template(world: World, name: str, devices: str) -> None:
    """Creates a ResourceClaimTemplate for so many devices of each class, written class=count.

    With its optional features Kueue counts the classes gpu, large, small and old as example.com/gpus, and the memory
    of the class sliced as example.com/gpu-memory.
    """
    requests = [
        {"name": sort, "exactly": {"deviceClassName": _device_class(sort), "count": int(count)}}
        for sort, count in pairs(devices.split(", ")).items()
    ]
    template = blueprint("ResourceClaimTemplate", name, {}) | {"spec": {"spec": {"devices": {"requests": requests}}}}
    Creator(world).create(JOB, name, template)


@phrase(
    'a device class "{name}" that provides "{resource}"',
    role="request",
    needs=lambda: Needs(offers=("device classes",)),
)
def a_device_class(world: World, name: str, resource: str) -> None:
    """Containers may request its devices as that extended resource. Scenarios that name the same class share it."""
    device_class = blueprint("DeviceClass", _device_class(name), {}) | {"spec": {"extendedResourceName": resource}}
    try:
        world.sandbox.create(device_class)
    except Refused as refusal:
        if refusal.reason != "AlreadyExists":
            raise
    world.observer.rest()


@writes("claim template")
@writes("shared claim")
def _claim(job: Obj, kind: str, trait: Trait, around: Surroundings) -> None:
    claims = f"[{{name: devices, {_CLAIM_FIELDS[trait.name]}: {trait.value}}}]"
    writers.give(job, kind, traits_of.parse(f'Pod field "spec.resourceClaims: {claims}"'), around)


@writes("extended resources")
def _extended_resources(job: Obj, kind: str, trait: Trait, around: Surroundings) -> None:
    writers.give(job, kind, [replace(trait, name=name) for name in ("requests", "limits")], around, adding=True)
